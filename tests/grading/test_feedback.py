"""What a student sees from a check, and what an author sees from the proof."""

import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from coursekit.errors import CoursekitError
from coursekit.grading.assignment import find_assignment, load_assignment
from coursekit.grading.checking import Check
from coursekit.grading.comparing import first_difference
from coursekit.grading.handout import generate, is_current
from coursekit.grading.proof import prove
from coursekit.grading.running.execution import copied
from coursekit.grading.testing import Answer, WrongAnswer


@pytest.fixture
def check(assignment, capsys, monkeypatch):
    monkeypatch.chdir(assignment.folder)

    def run(name, *inputs):
        namespace = {"__name__": "__main__", "_ih": list(inputs)}
        for source in inputs:
            exec(source, namespace)
        Check("halves", namespace)(name)
        return capsys.readouterr().out

    return run


def test_a_check_shows_the_input_both_results_and_the_slip(check):
    lines = check("halve", "halve = lambda x: 2 * x").splitlines()
    x = eval(lines[1], {"np": np, "halve": lambda x: x})
    assert eval(lines[2].partition("expected:")[2]) == list(x / 2)
    assert eval(lines[3].partition("received:")[2]) == list(x * 2)
    assert lines[4].strip() == "Likely slip: It doubles."


def test_a_check_names_the_first_step_and_field(check):
    source = "halvings = lambda x, n: [dict(t=t, x=x / (t + 1)) for t in range(n)]"
    assert "step 2, field 'x'" in check("halvings", source)


def test_only_positions_are_counted_from_0():
    for expected, received, place in [
        ({"a": 1}, {"a": 2}, "at field 'a'.\n"),
        ([{"a": 1}], [{"a": 2}], "at step 0, field 'a' (counting from 0).\n"),
    ]:
        with pytest.raises(WrongAnswer) as caught:
            Answer("x", received).equals(lambda value: value, expected)
        assert place in str(caught.value)


def test_a_check_points_to_the_earlier_answer(
    check, paper, command, assignment, notebook, tmp_path
):
    loop, wrong, right = paper()[3].source, "halve = lambda x: x", "halve = lambda x: x / 2"
    assert "Fix `halve` first" in check("halvings", wrong, loop)
    assert check("halvings", wrong, loop, right) == "PASSED halvings\n"
    assert "Fix" not in check("halvings", right, loop.replace("t=t", "t=0"))
    assert "Fix" not in check("halvings", wrong, "halvings = lambda x, n: []")
    (tmp_path / "hw.ipynb").write_bytes(
        notebook({"halve": wrong, "by_hand": None, "is_small": None})
    )
    output = command("check", tmp_path / "hw.ipynb", "--assignment", assignment.folder, status=1)
    assert output.count("Fix") == output.count("FAILED halvings\n    Fix `halve` first") == 1


def test_a_check_outlives_a_change_of_folder(assignment, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(assignment.folder)
    check = Check("halves", {"halve": lambda x: x / 2})
    monkeypatch.chdir(tmp_path)
    check("halve")
    assert capsys.readouterr().out == "PASSED halve\n"


# Libraries choose by sys.platform, so only coursekit's own imports are refused.
LIKE_WINDOWS = """
import builtins, os, signal, socket, sys
import numpy.random, psutil, pytest
real = builtins.__import__
def refusing(name, importer=None, *args, **options):
    if name in ("resource", "fcntl", "pwd", "grp", "termios", "tty", "pty", "posix"):
        if (importer or {}).get("__name__", "").startswith("coursekit"):
            sys.exit(f"{importer['__name__']} imports {name}")
    return real(name, importer, *args, **options)
builtins.__import__ = refusing
del os.fork, os.geteuid, os.chown, os.killpg, os.O_PATH, os.WNOHANG
del socket.AF_UNIX, socket.send_fds, socket.recv_fds, signal.SIGALRM
import coursekit.grading.running.child
from coursekit.cli import main
from coursekit.grading import checker
halve = lambda x: x / 2
checker("halves")("halve")
main(["check", sys.argv[1], "--assignment", "halves"])
"""


def test_checks_need_nothing_that_windows_lacks(assignment, tmp_path):
    (tmp_path / "hw.py").write_text("halve = lambda x: x / 2")
    words = [sys.executable, "-c", LIKE_WINDOWS, tmp_path / "hw.py"]
    done = subprocess.run(words, cwd=assignment.folder, capture_output=True, text=True)
    assert done.stdout.count("PASSED halve\n") == 2, done.stderr


def test_a_check_by_hand_uses_the_given_numbers_and_keeps_the_answer(check):
    given = "start = 246  # given: do not change"
    assert "PASSED" in check("by_hand", given, "start = 0", "by_hand = [246, 123]")
    wrong = check("by_hand", given, "by_hand = [246, 7]")
    assert "step 1" in wrong
    assert "123" not in wrong


def test_a_check_follows_the_latest_version(check):
    borrowed = "from coursekit.errors import CoursekitError as halve"
    assert "your own version" in check("halve", borrowed)
    assert "PASSED" in check("halve", borrowed, "def halve(x):\n    return x / 2")
    timed = "get_ipython().run_cell_magic('time', '', 'halve = lambda x: x / 2')"
    kernel = (
        "from unittest.mock import Mock as get_ipython\nglobals().update(halve=lambda x: x / 2)"
    )
    assert "PASSED" in check("halve", borrowed, kernel, timed)
    assert "Run the cell" in check("halve")


def test_check_works_in_a_released_folder(command, assignment, notebook, tmp_path):
    command("release", assignment.folder, "--out", tmp_path / "renamed")
    path = tmp_path / "renamed" / "mine.ipynb"
    path.write_bytes(notebook({"is_small": "import os\ndef is_small(x):\n    os._exit(0)"}))
    output = command("check", path, status=1)
    assert "3 of 4" in output
    assert "called exit" in output
    assert "student's copy" in command("release", tmp_path / "renamed", status=1)


@pytest.mark.parametrize(
    ("expected", "received", "agree"),
    [
        (np.ones(3), np.ones((3, 1)), False),
        (np.ones(3), 1.0, False),
        (1.0, np.nan, False),
        (0.0, None, False),
        (1.0, "1.0", False),
        ([1, 2], [1, 2, 3], False),
        ([1, 2], "12", False),
        (np.ones((2, 2)), [[1, 1], [1]], False),
        ({"a": 1}, {"b": 1}, False),
        ({"a": 1, "b": 2}, (1, 2), True),
        (1.0, np.ones(1), True),
        (np.array(["a", "b"]), ["a", "b"], True),
        (np.array([0.5, 1]), pd.Series([0.5, 1], index=[7, 3]), True),
        ([{"a": 1}, {"a": 2}], pd.DataFrame({"a": [1, 2]}), True),
        (None, None, True),
    ],
)
def test_comparison(expected, received, agree):
    assert (first_difference(copied(expected), copied(received), 1e-6, 0) is None) == agree


def test_the_proof_finds_weak_tests(tmp_path):
    shutil.copytree(find_assignment("05").folder, tmp_path / "copy")
    assignment = load_assignment(tmp_path / "copy")
    source = assignment.public_tests.read_text().replace(", slips=HAND_SLIPS", "")
    assignment.public_tests.write_text(source + "\ndef test_descent_step(answer): pass")
    assignment.hidden_tests.unlink()
    assignment.exercise.unlink()
    faults = {name: " ".join(found.faults) for name, found in prove(assignment).items()}
    assert "blank answer gets marks" in faults["descent_step"]
    assert "constant answer gets marks" in faults["descent_step"]
    assert "is not named" in faults["by_hand"]
    assert "out of date" in faults["exercise.ipynb"]
    assert not faults["descend"]


@pytest.mark.parametrize(
    "source",
    [
        "def halve(x):\n    ### BEGIN SOLUTION\n    return x / 2",
        "def halve(x):\n    ### begin solution\n    return x / 2\n    ### END SOLUTION",
        "def halve(x):\n    return x / 2",
    ],
)
def test_a_mistyped_marker_never_leaks_the_solution(make_assignment, notebook, tmp_path, source):
    assignment = make_assignment(tmp_path)
    assignment.solution.write_bytes(notebook({"halve": source}))
    with pytest.raises(CoursekitError, match="solution.ipynb"):
        generate(assignment)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"imports": 'check = checker("05-gradient-descent")'}, r'Write checker\("halves"\)'),
        ({"numbers": "start, end = 1, 2  ### ONE OF [1, 2]"}, "NAME = 1"),
        ({"numbers": "start = 1  ### one of [1, 2]"}, "NAME = 1"),
    ],
)
def test_a_half_edited_copy_is_refused(make_assignment, notebook, tmp_path, changes, cause):
    assignment = make_assignment(tmp_path)
    assignment.solution.write_bytes(notebook(changes))
    with pytest.raises(CoursekitError, match=cause):
        generate(assignment)


def test_a_short_name_is_never_guessed(make_assignment, tmp_path):
    for name in ("05-halves", "05-thirds"):
        make_assignment(tmp_path / "exercises" / name)
    assert find_assignment("thirds", tmp_path).folder.name == "05-thirds"
    with pytest.raises(CoursekitError, match="05-halves or 05-thirds"):
        find_assignment("05", tmp_path)


def test_generate_keeps_an_edited_exercise(make_assignment, notebook, tmp_path):
    assignment = make_assignment(tmp_path)
    assignment.solution.write_bytes(notebook({"end": "# new"}))
    generate(assignment)
    assert not list(tmp_path.glob("instructor/exercise-*"))
    edited = assignment.exercise.read_text().replace("raise NotImplementedError", "return 1")
    assignment.exercise.write_text(edited)
    generate(assignment)
    assert is_current(assignment)
    assert [path.read_text() for path in tmp_path.glob("instructor/exercise-*")] == [edited]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("format = 3", "newer coursekit"),
        ("format = ", "not valid TOML"),
        ("format = 1\n[questions]\nq = { points = 2 }", "marks = 2"),
        ("format = 1\n[questions]\nq = { marks = 0 }", "positive"),
        ("format = 1\n[questions]\nscore = {}", "cannot name a question"),
    ],
)
def test_bad_settings_are_named(tmp_path, settings, cause):
    (tmp_path / "assignment.toml").write_text(settings)
    with pytest.raises(CoursekitError, match=cause):
        load_assignment(tmp_path)
