"""A check cell, `coursekit check` and the grader give one verdict, and never a doubtful zero."""

import json
import random
import re
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from coursekit.grading.assignment import Question, find_assignment
from coursekit.grading.checking import check_file
from coursekit.grading.classroom import batch
from coursekit.grading.classroom.grader import Grader
from coursekit.grading.handout import handout_cells, notebook_text
from coursekit.grading.reading.cells import Cell
from coursekit.grading.running.kernel import run_here
from coursekit.grading.running.processes import Sandbox
from coursekit.grading.trying import answer_cell
from tests.grading.styles import ASSIGNMENT, SOLUTION, styled_paper

IN_IPYTHON = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config
shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
shell.showtraceback = lambda *args, **options: None
for paper in json.load(sys.stdin):
    shell.reset()
    print("\\nNEXT PAPER")
    for source in paper:
        shell.run_cell(source, store_history=True)
"""


@pytest.fixture(scope="module")
def grader_of_5(isolation):
    with closing(Sandbox(ASSIGNMENT.data, ["numpy.random"], [])) as sandbox:
        yield Grader(ASSIGNMENT, sandbox)


def test_the_grader_agrees_with_ipython(grader_of_5, tmp_path):
    rng = random.Random(0)
    papers = [styled_paper(rng) for _ in range(30)]
    code = [[cell.source for cell in cells if cell.is_code] for cells, _ in papers]
    words = [sys.executable, "-c", IN_IPYTHON]
    done = subprocess.run(
        words, input=json.dumps(code), cwd=ASSIGNMENT.folder, capture_output=True, text=True
    )
    outputs = done.stdout.split("\nNEXT PAPER\n")[1:]
    for number, ((cells, deserved), output) in enumerate(zip(papers, outputs, strict=True)):
        passed = set(re.findall(r"PASSED (\w+)", output))
        # Only the grader has the right `descent_step` to give to a loop that calls a wrong one.
        excused = set() if "descent_step" in passed else {"descend"} - passed
        marks = grader_of_5.mark(cells, grader_of_5.default_numbers)
        assert {mark.question: mark.score for mark in marks} == deserved, "\n".join(code[number])
        assert {mark.question for mark in marks if mark.passed} - excused == passed, output
        assert not any(mark.doubt for mark in marks)
        if number < 3:
            (tmp_path / "hw.ipynb").write_text(notebook_text(cells), encoding="utf-8")
            assert {m.question for m in check_file(tmp_path / "hw.ipynb") if m.passed} == passed


LOOP = """
def descend(gradient, start, rate, n_steps):
    steps = []
    for _ in range(n_steps + 1):
        steps.append({"point": start, "gradient": gradient(start)})
        # REPORT
        start = descent_step(start, gradient(start), rate)
    return steps
"""
SCALED = """
from sklearn.preprocessing import StandardScaler
def predict_diabetes(X, y, X_new):
    scaler = StandardScaler().fit(X)
    Z, a = scaler.transform(X), np.zeros(X.shape[1])
    for _ in range(2000):
        a = a - 0.2 * Z.T @ (Z @ a + y.mean() - y) / len(y)
    return scaler.transform(X_new) @ a + y.mean()
"""
SOLVED = """
from scipy.sparse.linalg import lsqr
def predict_diabetes(X, y, X_new):
    weights = lsqr(np.c_[X, np.ones(len(X))], y, atol=0, btol=0, iter_lim=500)[0]
    return X_new @ weights[:-1] + weights[-1]
"""


@pytest.fixture
def marks_of_5(grader_of_5):
    def run(**answers):
        cells = handout_cells(ASSIGNMENT)
        for name, source in answers.items():
            at = answer_cell(SOLUTION, name)
            cells[at] = Cell(cells[at].label, source)
        return {m.question: m for m in grader_of_5.mark(cells, grader_of_5.default_numbers)}

    return run


def test_an_answer_that_changes_its_arguments_takes_the_blame(marks_of_5):
    step = "def descent_step(point, slope, rate):\n    point -= rate * slope\n    return point"
    marks = marks_of_5(descent_step=step, descend=LOOP)
    assert (marks["descent_step"].score, marks["descend"].score) == (0, 3)
    assert "in place" in marks["descent_step"].slip


def test_an_answer_that_needs_the_fields_of_a_wrong_one_is_in_doubt(isolation):
    assignment = find_assignment("13-decision-trees")
    source = """from collections import namedtuple
def best_split(x, y):
    return namedtuple("Split", "threshold gain")(x.min(), 0)
def tree_predict(x, y, depth, at):
    if depth == 0 or len(set(x)) == 1:
        return y.mean()
    left = x <= (threshold := best_split(x, y).threshold)
    side = left == (at <= threshold)
    return tree_predict(x[side], y[side], depth - 1, at)"""
    with closing(Sandbox(assignment.data, ["numpy.random"], [])) as sandbox:
        grader = Grader(assignment, sandbox)
        *_, split, tree = grader.mark([Cell("", source)], grader.default_numbers)
    assert not (split.passed or split.doubt)
    assert "named fields" in tree.doubt


def test_a_library_may_scale_the_columns_but_not_solve(marks_of_5):
    assert marks_of_5(predict_diabetes=SCALED)["predict_diabetes"].score == 3
    solved = marks_of_5(predict_diabetes=SOLVED)["predict_diabetes"]
    assert solved.score == 0
    assert "scipy.sparse.linalg.lsqr" in solved.message


def test_newer_syntax_is_no_zero(marks_of_5):
    mark = marks_of_5(descend=LOOP.replace("# REPORT", 'print(f"{steps[-1]["point"]}")'))["descend"]
    assert mark.passed if sys.version_info >= (3, 12) else "may need Python 3.12" in mark.doubt


SLOW = "def halve(x):\n    for _ in range(10**12):\n        open('spin', 'w').close()"


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"halve": "import absent\nhalve = lambda x: absent.half(x)"}, "'absent'"),
        ({"halve": "def halve(x):\n    from numpy import absent"}, "'absent'"),
        (
            {
                "by_hand": "from absent import bar\nxs = []\nby_hand = xs\n"
                "for v in bar([10, 5]):\n    xs.append(v)"
            },
            "'absent'",
        ),
        ({"halve": SLOW}, "slow on this machine"),
        ({"halve": "def halve(x):\n    import os; os.fork()"}, "does not allow"),
        ({"halve": "halve = lambda x: open('logs/halve.txt', 'w') and x / 2"}, "file or folder"),
        ({"halve": "halve = lambda x: min(np.Inf, 0.5) * x"}, "older version"),
        ({"halve": ["%run mine.py", "halve = lambda x: cut(x)"]}, "`%run`"),
        ({"by_hand": ["by_hand = _", "10, 5"]}, "order in which"),
        ({"by_hand": "import asyncio\nby_hand = await asyncio.sleep(0.01, [10, 5])"}, "not allow"),
        (
            {
                "by_hand": "import warnings\nwarnings.simplefilter('error')\n"
                "try:\n    by_hand = np.log(0)\nexcept RuntimeWarning:\n    by_hand = 10, 5"
            },
            "catches a warning",
        ),
        (
            {
                "by_hand": "import coursekit\nif __name__ == '__main__':\n"
                "    by_hand = 10, 5\n    print(coursekit.losses)"
            },
            "only for a comparison",
        ),
        ({"halve": "from statsmodels.absent import cut\nhalve = lambda x: cut(x)"}, ""),
        ({"halve": ["%run mine.py", "halve = lambda x: x"]}, ""),
        ({"halve": "import absent\nhalve = lambda x: x"}, ""),
        ({"halve": "import absent\nhalve = lambda x: x\nabsent.plot(halve(1))"}, ""),
        ({"halve": "def halve(x):\n    print(f'{x}', 't')\n    return x /"}, ""),
    ],
)
def test_a_failure_is_in_doubt_if_the_machine_may_cause_it(
    grader, paper, fast_forward, changes, why
):
    (failed,) = [mark for mark in grader.mark(paper(changes), {"start": 10}) if not mark.passed]
    assert why in failed.doubt if why else not failed.doubt


def with_saved_check(content, name):
    notebook = json.loads(content)
    (cell,) = [c for c in notebook["cells"] if "".join(c["source"]) == f'check("{name}")']
    cell["outputs"] = [{"output_type": "stream", "name": "stdout", "text": [f"PASSED {name}\n"]}]
    return json.dumps(notebook)


def test_a_saved_pass_earns_a_review_and_never_a_mark(
    isolation, command, assignment, notebook, tmp_path
):
    (papers := tmp_path / "papers").mkdir()
    for student, name, source in [
        ("public", "halve", "halve = lambda x: x"),
        ("hidden", "is_small", "is_small = lambda x: x <= 1"),
    ]:
        (papers / f"{student}.ipynb").write_text(with_saved_check(notebook({name: source}), name))
    command("grade", assignment.folder, papers, "--out", tmp_path / "out")
    grades = (tmp_path / "out" / "grades.csv").read_text()
    assert "hidden,7,15,graded" in grades
    assert "public,,15,needs review" in grades
    assert "says PASSED" in (tmp_path / "out" / "summary.html").read_text()


def test_the_next_run_finds_a_library_that_has_been_installed(
    isolation, command, assignment, notebook, tmp_path, monkeypatch
):
    source = "import knives\nhalve = lambda x: x / knives.PARTS"
    (tmp_path / "a.ipynb").write_bytes(notebook({"halve": source}))
    words = ["grade", assignment.folder, tmp_path / "a.ipynb", "--out", tmp_path / "out"]
    assert "No module named 'knives'" in command(*words)
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages" / "knives.py").write_text("PARTS = 2")
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    command(*words)
    assert "a,15,15,graded" in (tmp_path / "out" / "grades.csv").read_text()


def test_a_result_of_the_old_method_opens_but_is_not_trusted(
    isolation, command, assignment, notebook, tmp_path, monkeypatch
):
    (tmp_path / "a.ipynb").write_bytes(notebook())
    words = ["grade", assignment.folder, tmp_path / "a.ipynb", "--out", tmp_path / "out"]
    monkeypatch.setattr(batch, "METHOD", "")
    command(*words)
    (stored,) = [p for p in (tmp_path / "out").rglob("*.json") if re.fullmatch(r"\w{32}", p.stem)]
    zero = {"score": 0, "max_score": 1, "message": "", "slip": "", "hidden": False, "source": ""}
    marks = [zero | {"question": name} for name in assignment.questions]
    stored.write_text(json.dumps({"format": 1, "marks": marks, "note": "", "for_staff": ""}))
    assert batch._load(stored).score == 0
    monkeypatch.undo()
    command(*words)
    assert "a,15,15,graded" in (tmp_path / "out" / "grades.csv").read_text()


def test_a_list_of_guesses_does_not_earn_a_hidden_value(
    isolation, make_assignment, paper, tmp_path
):
    assignment = make_assignment(tmp_path)
    public = assignment.public_tests.read_text().replace("test_by_hand", "by_hand")
    assignment.public_tests.write_text(public)
    assignment.hidden_tests.write_text("from test_public import by_hand as test_by_hand")
    questions = assignment.questions | {"by_hand": Question("by_hand", 4, form=[0, 0])}
    grader = Grader(replace(assignment, all_questions=questions), run_here)
    for changes, score in [
        ({"by_hand": ["by_hand = 10, 5", "check('by_hand')", "by_hand = 10, 6"]}, 0),
        ({"check by_hand": None, "end": "by_hand = 0"}, 4),
    ]:
        assert grader.mark(paper(changes), {"start": 10})[2].score == score
