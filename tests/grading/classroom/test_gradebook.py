"""Totals, worked by hand."""

import pytest

from coursekit.grading.classroom.term.totals import Rule


@pytest.mark.parametrize(
    ("rule", "scores", "total", "dropped"),
    [
        (Rule({}), [50, 100, 90], 80, []),
        (Rule({"c": 2}), [50, 100, 90], 82.5, []),
        (Rule({}, 1), [50, 100, 90], 95, ["a"]),
        (Rule({}, 1), [None, 100, 90], 100, ["c"]),
        (Rule({}, 2), [None, None, 90], 90, []),
        (Rule({"b": 3}, 1), [50, 50, 100], 75, ["b"]),
        (Rule({"c": 2}, 1, ["c"]), [90, 100, 40], 70, ["a"]),
        (Rule({"a": 0}, 1), [0, 100, 40], 100, ["c"]),
        (Rule({}), [None] * 3, None, []),
    ],
)
def test_rules(rule, scores, total, dropped):
    assert rule.total(dict(zip("abc", scores, strict=True))) == (total, dropped)


@pytest.fixture
def total(command, saved, table, tmp_path):
    quiz = saved("quiz.csv", "student,score,max_score\nAnn Lee,5,10\n=Bo,EX,10\nCy,,10\n")
    exam = saved("exam.csv", 'Student;Score;Max score\n"Lee, Ann";37,5;50\n=Bo;20;50\nCy;50;50\n')

    def run(*options, status=0):
        said = command(
            "gradebook", quiz, exam, "--out", tmp_path / "term.csv", *options, status=status
        )
        return said if status else {name: row["total"] for name, row in table("term.csv").items()}

    return run


def test_missing_work_is_0_only_on_request(total):
    assert total("--weight", "exam=3") == {"'=Bo": "40", "Ann Lee": "68.75", "Cy": ""}
    assert total("--missing-as-zero") == {"'=Bo": "40", "Ann Lee": "62.5", "Cy": "50"}


def test_an_edited_gradebook_is_kept(total, saved, table):
    total()
    edited = saved("term.csv", "student,total\nAnn Lee,99\n")
    total()
    assert edited.read_text() == "student,total\nAnn Lee,99\n"
    assert table("term.new1.csv")["Ann Lee"]["total"] == "62.5"


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["--weight", "test=2"], 1, "not one of quiz, exam"),
        (["--weight", "exam=-2"], 2, "NAME=NUMBER"),
        (["--drop", 2], 1, "would leave none"),
    ],
)
def test_bad_rules(total, options, status, cause):
    assert cause in total(*options, status=status)


def test_a_paper_that_fits_nobody_keeps_missing_work_open(
    grade, saved, notebook, command, table, tmp_path
):
    saved("in/someone.ipynb", notebook())
    assert grade("--roster", saved("roster.csv", "ann")) == {"ann": "", "someone": ""}
    total = ["gradebook", tmp_path / "out", "--out", tmp_path / "term.csv", "--missing-as-zero"]
    command(*total)
    assert table("term.csv")["ann"]["total"] == ""
    saved("out/marks.csv", "student,question,mark\nsomeone,,excused")
    command(*total)
    assert {name: row["total"] for name, row in table("term.csv").items()} == {"ann": "0"}
