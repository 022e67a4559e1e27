"""A small private assignment that needs only NumPy, and papers to hand in for it."""

from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

from coursekit.cli import main
from coursekit.grading.assignment import load_assignment
from coursekit.grading.classroom.grader import open_grader
from coursekit.grading.classroom.intake.submissions import File, Submission
from coursekit.grading.handout import generate, notebook_text
from coursekit.grading.reading.cells import Cell
from coursekit.grading.running.isolation import landlock_version
from coursekit.grading.running.watchdog import Watchdog

SETTINGS = """format = 1
name = "halves"
[questions]
halve = { marks = 1 }
halvings = { marks = 2 }
by_hand = { marks = 4 }
is_small = { marks = 8 }
"""
PUBLIC = """
import numpy as np

def half(x, by=2):
    return np.divide(x, by)

def run(x, n):
    return [{"t": t, "x": half(x, 2**t)} for t in range(n)]

def test_halve(answer, rng):
    for size in (2, 3):
        x = rng.integers(1, 9, size) * 1.0
        answer.matches(half, x, slips={"It doubles.": lambda x: half(x, 0.5)})

def test_halvings(answer):
    for n in (3, 4):
        answer.matches(run, np.array([8.0]), n)

def test_by_hand(answer, given):
    answer.equals(lambda x: [x, half(x)], given.start)

def test_is_small(answer):
    for x in (0.5, 7.0):
        answer.matches(lambda x: x < 1, x)
"""
HIDDEN = """
def test_is_small_at_the_edge(answer):
    answer.matches(lambda x: x < 1, 1.0)
"""
BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
SOLUTION = {
    "imports": "import numpy as np\nfrom coursekit.grading import checker\n"
    'check = checker("halves")',
    "halve": f"def halve(x):\n    {BEGIN}\n    return np.asarray(x) / 2\n    {END}",
    "check halve": 'check("halve")',
    "halvings": f"def halvings(x, n):\n    {BEGIN}\n    for t in range(n):\n"
    f"        yield dict(t=t, x=x)\n        x = halve(x)\n    {END}",
    "check halvings": 'check("halvings")',
    "numbers": "start = 10  ### ONE OF range(11, 1000)",
    "by_hand": f"{BEGIN}\nby_hand = [start, start / 2]\n{END}",
    "check by_hand": 'check("by_hand")',
    "is_small": f"def is_small(x):\n    {BEGIN}\n    return x < 1\n    {END}",
    "check is_small": 'check("is_small")',
}


def cells_of(changes=None):
    """The solution with some cells replaced: by text, by a Cell, by a list of them, or by None."""
    parts = []
    for change in (SOLUTION | (changes or {})).values():
        parts += change if isinstance(change, list) else [] if change is None else [change]
    return [
        Cell(f"cell {n}", getattr(part, "source", part), getattr(part, "is_code", True))
        for n, part in enumerate(parts, start=1)
    ]


@pytest.fixture(scope="session")
def paper():
    return cells_of


@pytest.fixture(scope="session")
def notebook():
    return lambda changes=None: notebook_text(cells_of(changes)).encode()


@pytest.fixture(scope="session")
def make_assignment(notebook):
    def make(folder):
        (folder / "instructor").mkdir(parents=True)
        (folder / "assignment.toml").write_text(SETTINGS)
        (folder / "test_public.py").write_text(PUBLIC)
        (folder / "instructor" / "test_hidden.py").write_text(HIDDEN)
        (folder / "instructor" / "solution.ipynb").write_bytes(notebook())
        generate(assignment := load_assignment(folder))
        return assignment

    return make


@pytest.fixture(scope="session")
def assignment(make_assignment, tmp_path_factory):
    return make_assignment(tmp_path_factory.mktemp("private") / "halves")


@pytest.fixture(scope="session")
def isolation():
    if not landlock_version():
        pytest.skip("This system has no Landlock.")


@pytest.fixture(scope="module")
def grader(assignment, isolation):
    with open_grader(assignment, [], disposable=False) as grader:
        yield grader


@pytest.fixture
def grade(grader, tmp_path):
    def run(files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
        submission = Submission("student", "", tuple(File(tmp_path / name) for name in files))
        return grader.grade(submission, grader.default_numbers)

    return run


@pytest.fixture
def fast_forward(monkeypatch):
    """Stands in for the clock: a process that makes a file `spin` or `doze` is soon overdue."""
    inspect = Watchdog._inspect_time

    def hurried(watchdog):
        verdict, channel = inspect(watchdog), watchdog._channel
        with suppress(psutil.Error):
            folder = Path(watchdog._process.cwd())
            if channel.is_waiting and (folder / "spin").exists():
                channel.seconds_serving += 11
            if channel.is_waiting and (folder / "doze").exists() and watchdog.idle:
                watchdog.idle += 31
        return verdict

    monkeypatch.setattr(Watchdog, "_inspect_time", hurried)


@pytest.fixture
def command():
    def run(*words, status=0):
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run
