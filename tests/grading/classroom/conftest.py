"""An instructor's folder, with papers in `in` and results in `out`."""

import csv

import pytest

from coursekit.grading.assignment import load_assignment
from coursekit.grading.handout import generate
from coursekit.grading.reading.cells import Cell

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def table(tmp_path):
    def read(name, key="student"):
        with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
            return {row[key]: row for row in csv.DictReader(file)}

    return read


@pytest.fixture
def grade(command, assignment, tmp_path, table, isolation):
    """Returns the scores, or the error. What the command printed is in `grade.said`."""

    def run(*options, status=0, folder=assignment.folder, source="in", out="out"):
        words = ["grade", folder, tmp_path / source, *options, "--out", tmp_path / out]
        run.said = command(*words, status=status)
        if status:
            return run.said
        return {name: row["score"] for name, row in table(f"{out}/grades.csv").items()}

    return run


@pytest.fixture(scope="session")
def essay(notebook):
    """A paper with an answer to the written question."""

    def write(text, changes=None):
        question, answer = (Cell("", words, is_code=False) for words in ("Say why.", text))
        return notebook((changes or {}) | {"why": [question, answer, 'check("why")']})

    return write


@pytest.fixture(scope="session")
def written(make_assignment, essay, tmp_path_factory):
    """The small assignment, with a written question for 5 more marks."""
    folder = make_assignment(tmp_path_factory.mktemp("written") / "halves").folder
    with (folder / "assignment.toml").open("a") as file:
        file.write("why = { marks = 5, manual = true }\n")
    (folder / "instructor/solution.ipynb").write_bytes(essay(f"{BEGIN}\nIt shrinks.\n{END}"))
    (folder / "instructor/rubric.toml").write_text(
        '[why]\n"Says that it shrinks." = 3\n"Gives the limit." = 2\n"Confuses signs." = -0.5\n'
    )
    generate(assignment := load_assignment(folder))
    return assignment
