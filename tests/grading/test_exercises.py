"""The proof of every bundled question. Select one assignment with `-k SLUG`."""

from contextlib import closing
from functools import cache

import pytest

from coursekit.course import bundled_course
from coursekit.grading.assignment import load_assignment
from coursekit.grading.classroom.grader import Grader
from coursekit.grading.proof import prove
from coursekit.grading.reading.cells import read_cells
from coursekit.grading.running.processes import Sandbox

SETTINGS = sorted((bundled_course() / "exercises").glob("*/assignment.toml"))
ASSIGNMENTS = {path.parent.name: load_assignment(path.parent) for path in SETTINGS}
PARTS = [
    (slug, part)
    for slug, assignment in ASSIGNMENTS.items()
    for part in [*assignment.questions, "exercise.ipynb"]
]


@cache
def faults(slug):
    return prove(ASSIGNMENTS[slug], seeds=(1,))


@pytest.mark.parametrize(("slug", "part"), PARTS)
def test_is_sound(slug, part):
    assert not faults(slug)[part].faults, "\n".join(faults(slug)[part].faults)


@pytest.mark.parametrize("slug", ASSIGNMENTS)
def test_solution_runs_from_top_to_bottom_and_passes_its_checks(slug, capsys, monkeypatch):
    assignment = ASSIGNMENTS[slug]
    assert assignment.name == slug
    monkeypatch.chdir(assignment.folder)
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setattr("coursekit.grading.checking.secrets.randbits", lambda bits: 0)
    namespace = {"__name__": "__main__", "_ih": []}
    for cell in read_cells(assignment.solution):
        if cell.is_code:
            namespace["_ih"].append(cell.source)
            exec(cell.source, namespace)
    printed = capsys.readouterr().out
    for name in assignment.questions:
        assert f"PASSED {name}\n" in printed, printed


@pytest.fixture(scope="module")
def sandbox(isolation, tmp_path_factory):
    modules = ["numpy.random", "coursekit.ensembles.adaboost", "coursekit.datasets"]
    with closing(Sandbox(tmp_path_factory.mktemp("none") / "data", modules, [])) as sandbox:
        yield sandbox


@pytest.mark.parametrize("slug", ASSIGNMENTS)
def test_solution_gets_full_marks_in_the_sandbox(slug, sandbox):
    grader = Grader(ASSIGNMENTS[slug], sandbox)
    marks = grader.mark(read_cells(ASSIGNMENTS[slug].solution), grader.default_numbers)
    assert [str(mark) for mark in marks if not mark.passed] == []
