"""Releasing, grading and exporting, as an instructor does."""

import csv
import json
import os
import subprocess
import sys
import sysconfig
import zipfile

import pytest
from click.testing import CliRunner

from coursekit.cli import main
from coursekit.grading.classroom import batch
from coursekit.grading.classroom.grader import Grader
from coursekit.grading.classroom.intake.submissions import File, Submission
from coursekit.grading.classroom.platforms.gradescope import results_json
from coursekit.grading.numbers import draw_numbers, printed_numbers
from coursekit.grading.reading.cells import Cell, read_cells

pytestmark = pytest.mark.usefixtures("isolation")


@pytest.fixture
def papers(tmp_path, notebook):
    (tmp_path / "papers").mkdir()
    for name, changes in {"a": {}, "b": {"halve": "halve = lambda x: 2 * x"}, "c": {}}.items():
        (tmp_path / "papers" / f"{name}.ipynb").write_bytes(notebook(changes))
    return tmp_path / "papers"


@pytest.fixture
def grade(command, assignment, tmp_path):
    def run(source, *options, status=0):
        words = ["grade", assignment.folder, source, "--out", tmp_path / "out", *options]
        return command(*words, status=status)

    return run


def scores(tmp_path, name="grades.csv"):
    with (tmp_path / "out" / name).open(encoding="utf-8") as file:
        return {row["student"]: row["score"] for row in csv.DictReader(file)}


def test_grades_feedback_and_summary(grade, papers, notebook, tmp_path):
    markup = {"halve": "def halve(x):\n    return '<script>alert(1)</script>'"}
    (papers / "=1+1<b>.ipynb").write_bytes(notebook(markup))
    (papers / "d.pdf").write_bytes(b"%PDF")
    assert "Needs review: d: No notebook" in grade(papers, "--jobs", 2)
    assert (tmp_path / "out" / "grades.csv").read_text().splitlines() == [
        "student,score,max_score,status,halve,halvings,by_hand,is_small",
        "'=1+1<b>,14,15,graded,0,2,4,8",
        "a,15,15,graded,1,2,4,8",
        "b,14,15,graded,0,2,4,8",
        "c,15,15,graded,1,2,4,8",
        "d,,15,needs review,,,,",
    ]
    pages = {path.name: path.read_text() for path in (tmp_path / "out").rglob("*.html")}
    assert not any("<script" in page or "<b>" in page for page in pages.values())
    assert pages["_1_1_b_.html"].count("&lt;script&gt;") == 2
    assert "It doubles." in pages["b.html"]
    assert "<td>It doubles.</td><td>1</td>" in pages["summary.html"]


def test_a_run_resumes_and_edits_are_kept(grade, papers, notebook, tmp_path, monkeypatch):
    in_parallel, runs = batch._in_parallel, []

    def interrupted(grader, jobs, workers):
        runs.append([submission.student for submission, _ in jobs.values()])
        for result in in_parallel(grader, jobs, 1):
            yield result
            if len(runs) == 1:
                raise KeyboardInterrupt

    monkeypatch.setattr(batch, "_in_parallel", interrupted)
    grade(papers, status=1)
    grade(papers)
    assert scores(tmp_path) == {"a": "15", "b": "14", "c": "15"}
    sheet = tmp_path / "out" / "grades.csv"
    sheet.write_text(sheet.read_text().replace("b,14", "b,14.5"))
    (papers / "b.ipynb").write_bytes(notebook())
    assert "was edited, so it is kept" in grade(papers)
    assert runs == [["a", "b", "c"], ["b", "c"], ["b"]]
    assert (scores(tmp_path)["b"], scores(tmp_path, "grades.new1.csv")["b"]) == ("14.5", "15")


def test_later_runs_lose_no_grade(grade, command, make_assignment, papers, tmp_path):
    grade(papers)
    grades = tmp_path / "out" / "grades.csv"
    (papers / "c.ipynb").unlink()
    assert "kept in grades.old1.csv" in grade(papers)
    assert scores(tmp_path, "grades.old1.csv") == scores(tmp_path) | {"c": "15"}

    grades.write_text(grades.read_text().replace(",", ";").replace("b;14", "b;14,5"))
    text = "Identifier,Full name,Grade,Maximum Grade\nParticipant 1,a,{},15\nParticipant 2,b,,15\n"
    (tmp_path / "sheet.csv").write_text(text.format(""))
    assert "b has 14,5 in the edited" in grade(papers, "--sheet", tmp_path / "sheet.csv")
    assert (tmp_path / "out" / "sheet-filled.csv").read_text() == text.format(15)

    other = make_assignment(tmp_path / "other").folder
    (other / "assignment.toml").write_text('format = 1\nname = "other"\n[questions]\nhalve = {}')
    output = command("grade", other, papers, "--out", tmp_path / "out", status=1)
    assert "holds the results of halves" in output


def test_a_release_never_shares_a_folder_with_the_solution(command, assignment):
    for out in (assignment.folder, assignment.folder.parent):
        assert "holds the solution" in command("release", assignment.folder, "--out", out, status=1)


def test_gradescope_shows_no_score_of_a_paper_under_review(grader, papers):
    files = File(papers / "a.ipynb"), File(papers / "b.ipynb")
    results = results_json(
        grader.assignment, grader.grade(Submission("", "", files), grader.default_numbers)
    )
    assert results["output"] == "NOT GRADED, needs review. Several files could be the paper."
    (test,) = results["tests"]
    assert test["visibility"] == "hidden"
    assert "a.ipynb: 15; b.ipynb: 14" in test["output"]


def test_a_paper_that_crashes_the_grader_touches_no_other(grade, papers, tmp_path, monkeypatch):
    real = Grader.grade
    monkeypatch.setattr(
        Grader, "grade", lambda self, s, n: os._exit(1) if s.student == "b" else real(self, s, n)
    )
    grade(papers, "--jobs", 2)
    assert scores(tmp_path) == {"a": "15", "b": "", "c": "15"}


def test_broken_tests_stop_the_run(command, make_assignment, papers, tmp_path):
    broken = make_assignment(tmp_path / "broken")
    broken.hidden_tests.write_text("def test_halve_typo(answer):\n    undefined")
    output = command("grade", broken.folder, papers, "--out", tmp_path / "out", status=1)
    assert "the solution itself fails" in output


def test_a_moodle_download_fills_its_sheet(grade, notebook, tmp_path):
    with zipfile.ZipFile(tmp_path / "moodle.zip", "w") as archive:
        archive.writestr("Élève One_11_assignsubmission_file_/hw (1).ipynb", notebook())
        archive.writestr("Student Two_12_assignsubmission_file_/hw.ipynb", "{")
    text = (
        "Identifier,Full name,Grade,Maximum Grade\n"
        "Participant 11,Élève One,{},100.00\nParticipant 12,Student Two,,100.00\n"
    )
    (tmp_path / "sheet.csv").write_text(text.format(""))
    grade(tmp_path / "moodle.zip", "--sheet", tmp_path / "sheet.csv")
    assert scores(tmp_path) == {"Élève One": "15", "Student Two": ""}
    assert (tmp_path / "out" / "sheet-filled.csv").read_text() == text.format(100)
    assert (tmp_path / "sheet.csv").read_text() == text.format("")


def test_release_then_grade_with_personal_numbers(command, grade, assignment, tmp_path):
    (tmp_path / "roster.csv").write_text("username\nhonest\ncopier\nabsent\n")
    personal = ["--roster", tmp_path / "roster.csv", "--seed", "hush-hush"]
    release = ["release", assignment.folder, "--out", tmp_path / "release", *personal]
    command(*release)
    files = list((tmp_path / "release" / "honest").rglob("*"))
    assert {path.name for path in files} == {"assignment.toml", "exercise.ipynb", "test_public.py"}
    for secret in ("SOLUTION", "hush-hush", "start / 2", "ONE OF", "at_the_edge"):
        assert not any(secret in path.read_text() for path in files)
    path = tmp_path / "release" / "honest" / "exercise.ipynb"
    start = printed_numbers(read_cells(path))["start"]
    path.write_text(path.read_text().replace("by_hand = ...", f"by_hand = {[start, start / 2]}"))
    assert "nothing was written" in command(*release, status=1)

    (tmp_path / "papers").mkdir()
    for name in ("honest", "copier", "stranger"):
        (tmp_path / "papers" / f"{name}.ipynb").write_bytes(path.read_bytes())
    grade(tmp_path / "papers", *personal)
    assert scores(tmp_path) == {"honest": "4", "copier": "", "stranger": "", "absent": ""}
    assert "--seed are not those" in grade(tmp_path / "papers")
    assert scores(tmp_path)["honest"] == ""


def test_numbers_stay_the_same_in_every_release():
    """The index is HMAC-SHA256("s", "a\\nx") modulo 1000, as `openssl dgst -hmac` gives it."""
    assert draw_numbers([Cell("", "x = 0  ### ONE OF range(1000)")], "s", "a") == {"x": 750}


# Stands in for uv, which would download packages: the new environment borrows this one's.
UV = f"""#!/bin/sh
[ "$1" = venv ] || exit 0
"{sys.executable}" -m venv --without-pip "$4"
echo "{sysconfig.get_path("purelib")}" > "$(echo "$4"/lib/*/site-packages)/borrowed.pth"
"""


def test_gradescope_scripts_on_a_copy_of_its_layout(command, assignment, notebook, tmp_path):
    (tmp_path / "roster.csv").write_text("username\none\ntwo\n")
    personal = ["--roster", tmp_path / "roster.csv", "--seed", "hush-hush"]
    command("export", "gradescope", assignment.folder, "--out", tmp_path / "a.zip", *personal)
    root = tmp_path / "autograder"
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        assert sum(name.endswith("solution.ipynb") for name in archive.namelist()) == 1
        assert {"ipywidgets", "tqdm", "xgboost-cpu", "numba"} <= {
            line.partition("==")[0] for line in archive.read("requirements.txt").decode().split()
        }
        archive.extractall(root / "source")
    (root / "source" / "run_autograder").rename(root / "run_autograder")
    (root / "submission").mkdir()
    group = [{"email": f"{name}@example.org"} for name in ("stranger", "two", "One")]
    (root / "submission_metadata.json").write_text(json.dumps({"users": group}))
    (tmp_path / "uv").write_text(UV)
    (tmp_path / "uv").chmod(0o755)
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "COURSEKIT_ENGINE": f"{tmp_path}/engine"}

    def results():
        subprocess.run(["bash", root / "run_autograder"], env=env, check=True)
        return json.loads((root / "results" / "results.json").read_text())

    assert "did not finish" in results()["output"]
    subprocess.run(["bash", root / "source" / "setup.sh"], env=env, check=True)
    assert "needs review" in results()["output"]
    command("release", assignment.folder, "--out", tmp_path / "release", *personal)
    own = printed_numbers(read_cells(tmp_path / "release" / "one" / "exercise.ipynb"))
    given = f"start = {own['start']}  # given: do not change"
    changes = {"numbers": given, "is_small": "is_small = lambda x: x <= 1"}
    (root / "submission" / "hw.ipynb").write_bytes(notebook(changes))
    tests = results()["tests"]
    assert [t["score"] for t in tests if t["visibility"] == "after_published"] == [1, 2, 4, 0]
    assert {(t["status"], t["output"]) for t in tests if t["visibility"] == "visible"} == {
        ("passed", "")
    }


def test_output_that_the_terminal_cannot_spell(assignment, tmp_path):
    (tmp_path / "Łucja.pdf").write_bytes(b"%PDF")
    words = ["grade", assignment.folder, tmp_path / "Łucja.pdf", "--out", tmp_path / "out"]
    result = CliRunner(charset="cp1252").invoke(main, list(map(str, words)), catch_exceptions=False)
    assert r"Needs review: \u0141ucja" in result.output
