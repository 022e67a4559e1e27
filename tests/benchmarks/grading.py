"""Grades a class of papers in mixed styles, verifies every mark, and times nbgrader beside it.

    python -m tests.benchmarks.grading [--nbgrader PATH/TO/bin/nbgrader]

nbgrader lives in an environment of its own, with NumPy, pandas and scikit-learn. It grades a sample
of the ordinary papers, because an endless loop or a duplicated cell would stop it.
"""

import argparse
import csv
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from coursekit.course import bundled_course
from coursekit.grading.assignment import read_toml
from coursekit.grading.handout import handout_cells, notebook_text
from coursekit.grading.reading.cells import Cell, read_cells
from coursekit.grading.trying import answer_cell
from tests.grading.styles import ASSIGNMENT, SOLUTION, styled_paper

BLANK = handout_cells(ASSIGNMENT)
EXAMPLES = read_toml(ASSIGNMENT.solution.with_name("proof.toml"))
COURSEKIT = [sys.executable, "-m", "coursekit"]
CLUTTER = [
    "%matplotlib inline",
    "%pip install nothing\n!ls",
    "print('x' * 20_000_000)",
    "for for for",
    "import sys\nsys.exit()",
    "import os\nos._exit(0)",
    "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()",
    "name = input()",
]
RUNAWAYS = ["while True: pass", "return np.ones(10**10)", "raise SystemExit", "return input()"]


def ordinary_paper(rng):
    """The cells of a paper, and the mark that each question deserves."""
    cells, marks = list(SOLUTION), {}
    for name, question in ASSIGNMENT.questions.items():
        at = answer_cell(SOLUTION, name)
        solution = SOLUTION[at].source
        old, new, _ = rng.choice(EXAMPLES[name]["slips"])
        answers = [solution, EXAMPLES[name]["right"], solution.replace(old, new), BLANK[at].source]
        choice = rng.choices(range(4), weights=[4, 3, 2, 1])[0]
        source = answers[choice]
        if name == "descent_step" and choice == 1:  # later answers expect an array from it
            source += "\n_listed = descent_step\ndescent_step = lambda *a: np.array(_listed(*a))"
        cells[at], marks[name] = Cell("", source), question.marks if choice < 2 else 0
    return cells, marks


def varied_paper(rng, kind, handout):
    """A paper in any style, written on the student's own handout."""
    cells, marks = styled_paper(rng, handout, blank=["descend"] * (kind == "runaway"))
    if kind == "messy":
        at = answer_cell(SOLUTION, rng.choice(list(marks)))
        for source in [*rng.sample(CLUTTER, 2), BLANK[at].source]:
            cells.insert(rng.randrange(2, len(cells)), Cell("", source))
        cells.append(Cell("", "by_hand = descend = None"))
    if kind == "runaway":
        at = next(at for at, cell in enumerate(cells) if cell.source == 'check("descend")')
        cells.insert(at, Cell("", f"def descend(*args):\n    {rng.choice(RUNAWAYS)}"))
    if not marks["by_hand"] and any("by_hand = Out[" in cell.source for cell in cells):
        marks = {}  # it may have been right in the order that its student ran it: a person decides
    return cells, {} if kind == "truncated" else marks


def write_class(folder, papers):
    folder.mkdir()
    for student, (cells, marks) in papers.items():
        text = notebook_text(cells)
        (folder / f"{student}.ipynb").write_text(text if marks else text[:500], encoding="utf-8")


def timed(command, **options):
    """Seconds of CPU, with those of every process that it started, and seconds on the clock."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2]), time.perf_counter() - started


def time_coursekit(folder, papers, *options):
    write_class(folder, papers)
    out = folder.with_suffix(".out")
    seconds = timed([*COURSEKIT, "grade", ASSIGNMENT.name, folder, "--out", out, *options])
    with (out / "grades.csv").open(encoding="utf-8") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    faults = []
    for student, (_, marks) in papers.items():
        given = {
            name: float(cell) for name in ASSIGNMENT.questions if (cell := rows[student][name])
        }
        if given != marks:
            faults.append(f"{student} deserves {marks}, and got {given}")
    assert not faults, "\n".join(faults)
    return seconds


def nbgrader_text(cells):
    """The same paper, with each check cell holding the same public and hidden tests."""
    notebook = json.loads(notebook_text(cells))
    tests = "\n".join(
        path.read_text() for path in (ASSIGNMENT.public_tests, ASSIGNMENT.hidden_tests)
    )
    notebook["cells"][1]["source"] = (
        f"import sys, types, numpy as np\nsys.path.append({str(bundled_course())!r})\n"
        "from coursekit.grading.testing import Answer, copied\n"
        "tests = sys.modules['test_public'] = types.ModuleType('test_public')\n"
        f"tests.__file__ = {str(ASSIGNMENT.public_tests)!r}\n"
        f"exec({tests!r}, vars(tests))"
    )
    for name, question in ASSIGNMENT.questions.items():
        at = answer_cell(SOLUTION, name)
        second = "np.random.default_rng(0)"
        second = "types.SimpleNamespace(**globals())" if name == "by_hand" else second
        notebook["cells"][at + 1]["source"] = (
            "for title, test in list(vars(tests).items()):\n"
            f"    if (title + '_').startswith('test_{name}_'):\n"
            f"        answer = Answer({name!r}, copied({name}))\n"
            f"        answer.in_place = {question.in_place}\n"
            f"        test(answer, {second})\n"
            "        assert not answer.held_failure()"
        )
        common = {"schema_version": 3, "task": False}
        answer = {"grade_id": name, "solution": True, "grade": False, "locked": False}
        test = {"grade_id": f"test_{name}", "solution": False, "grade": True, "locked": True}
        notebook["cells"][at]["metadata"] = {"nbgrader": common | answer}
        notebook["cells"][at + 1]["metadata"] = {
            "nbgrader": common | test | {"points": question.marks}
        }
    return json.dumps(notebook)


def time_nbgrader(program, folder, papers):
    for path, cells in [("source", SOLUTION)] + [
        (f"submitted/{s}", p[0]) for s, p in papers.items()
    ]:
        (folder / path / "hw").mkdir(parents=True)
        (folder / path / "hw" / "hw.ipynb").write_text(nbgrader_text(cells), encoding="utf-8")
    options = {"cwd": folder, "env": os.environ | {"PATH": f"{program.parent}:{os.defpath}"}}
    timed([program, "generate_assignment", "hw"], **options)
    seconds = timed([program, "autograde", "hw"], **options)
    timed([program, "export"], **options)
    with (folder / "grades.csv").open() as file:
        others = [
            row["student_id"]
            for row in csv.DictReader(file)
            if float(row["score"]) != sum(papers[row["student_id"]][1].values())
        ]
    print(f"nbgrader gives another total on {len(others)} of {len(papers)} papers:", *others)
    return seconds


def report(title, count, seconds):
    cpu, clock = seconds
    print(f"{title}: {count} papers, {cpu:.1f} s of CPU ({cpu / count:.2f} each), {clock:.1f} s")


def time_class(folder, rng):
    """Release to 300 students, each with their own numbers, and grade what they hand in."""
    kinds = ["styled"] * 220 + ["messy"] * 70 + ["runaway"] * 6 + ["truncated"] * 4
    students = {f"{kind}{n:03}": kind for n, kind in enumerate(kinds)}
    (folder / "class.csv").write_text("\n".join(["username", *students]))
    personal = ["--roster", folder / "class.csv", "--seed", "a phrase for the benchmark"]
    timed([*COURSEKIT, "release", ASSIGNMENT.name, "--out", folder / "handout", *personal])
    papers = {
        student: varied_paper(
            rng, kind, read_cells(next(folder.glob(f"handout/{student}/*.ipynb")))
        )
        for student, kind in students.items()
    }
    report("coursekit, whole class", len(papers), time_coursekit(folder / "all", papers, *personal))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nbgrader", type=Path)
    parser.add_argument("--sample", type=int, default=8, help="papers for nbgrader")
    parser.add_argument("--only-sample", action="store_true")
    arguments, rng = parser.parse_args(), random.Random(0)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # neither side should compile at each start
    sample = {f"ordinary{n:03}": ordinary_paper(rng) for n in range(arguments.sample)}
    with tempfile.TemporaryDirectory() as scratch:
        if not arguments.only_sample:
            time_class(Path(scratch), rng)
        report("coursekit, sample", len(sample), time_coursekit(Path(scratch, "sample"), sample))
        if arguments.nbgrader:
            seconds = time_nbgrader(arguments.nbgrader.absolute(), Path(scratch, "peer"), sample)
            report("nbgrader, sample", len(sample), seconds)


if __name__ == "__main__":
    main()
