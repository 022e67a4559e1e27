"""Lateness comes from the platform, and costs only what a rule says."""

from datetime import datetime

import pytest

from coursekit.errors import CoursekitError
from coursekit.grading.classroom.intake.dates import read_moment, year_first
from coursekit.grading.classroom.intake.deadlines import Deadline, Timing, read_deadline
from coursekit.grading.classroom.platforms import moodle
from coursekit.grading.classroom.platforms.gradescope import late_tests
from coursekit.grading.classroom.platforms.sheets import read_sheet

DUE = datetime(2027, 3, 1, 18)


@pytest.mark.parametrize(
    "text",
    [
        "Monday, 15 March 2027, 6:05 PM",
        "lundi 15 mars 2027, 18:05",
        "Montag, 15. März 2027, 18:05",
        "2027年 03月 15日(月曜日) 18:05",
        "3/15/27 6:05 PM",
        "15.03.2027 18:05",
        "2027-03-15T18:05",
    ],
)
def test_spellings_of_a_time(text):
    assert read_moment(text) == datetime(2027, 3, 15, 18, 5)


def test_a_day_lasts_until_its_end_and_is_never_guessed():
    for text in ("2027-03-05", "2027/03/05", "5 March 2027"):
        assert read_moment(text) == datetime(2027, 3, 5, 23, 59, 59)
    with pytest.raises(ValueError, match="day or its month first"):
        read_moment("05/03/2027")
    assert year_first(["5/3/27", "-", "25/3/27 9:00"]) == ["2027-03-05", "-", "2027-03-25 9:00"]
    assert year_first(["5/3/2027", "3/25/2027"]) == ["2027-05-03", "2027-03-25"]
    assert year_first(["05.03.2027"]) == ["2027-03-05"]
    for unclear in (["5/3/2027"], ["25/3/2027", "3/25/2027"]):
        assert year_first(unclear) == unclear


@pytest.mark.parametrize(
    ("at", "lost"),
    [
        ("01 18:00", 0),
        ("01 18:10", 0),
        ("01 18:11", 15),
        ("02 18:00", 15),
        ("02 18:01", 25),
        ("04 18:01", 100),
    ],
)
def test_each_day_begun_counts(at, lost):
    rule = Deadline(DUE, grace_minutes=10, percent=5, percent_per_day=10, last_day=3)
    assert 100 * rule.share_lost(rule.days_late(Timing(f"2027-03-{at}"))) == pytest.approx(lost)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("percent_a_day = 1", "not one of"),
        ('percent = "ten"', "must be a number"),
        ("percent = nan", "must be a number"),
        ("percent = 110", "over 100"),
        ('counts = "first"', '"last" or "best"'),
        ("due = 2027-03-01T18:00:00Z", "without a time zone"),
    ],
)
def test_bad_rules(saved, text, cause):
    with pytest.raises(CoursekitError, match=cause):
        read_deadline(saved("deadline.toml", text))


def test_a_translated_worksheet_gives_the_time_and_moodles_own_extension(saved):
    text = (
        "ID;Vollständiger Name;Status;Bewertung;Bestwertung;Änderbar;Abgabe;Bewertet\n"
        "Teilnehmer/in1;A B;Abgegeben - 1 Tag später - Verlängert bis: Mittwoch, 3. März 2027, "
        "18:00;;20,00;Ja;Donnerstag, 4. März 2027, 19:30;-\n"
    )
    (row,) = read_sheet(saved("sheet.csv", text), "halves").records.values()
    assert Deadline(DUE).days_late(Timing(*moodle.timing(row))) == 2


def test_canvas_says_that_it_is_late_but_not_how_late(grade, saved, notebook, table):
    saved("in/ann_LATE_501_9001_hw.ipynb", notebook())
    saved("in/bo_502_9002_hw.ipynb", notebook())
    assert grade() == {"ann": "15", "bo": "15"}
    assert "Late: 1. Nothing is deducted" in grade.said
    assert [row["days_late"] for row in table("out/grades.csv").values()] == ["late", "0"]
    saved("out/deadline.toml", "percent = 20")
    assert grade() == {"ann": "12", "bo": "15"}
    saved("out/extensions.csv", "student,due\nann,March 5, 2027")
    assert grade()["ann"] == ""
    saved("out/extensions.csv", "student,due\n")
    saved("out/deadline.toml", "percent_per_day = 10")
    assert grade()["ann"] == ""
    saved("out/marks.csv", "student,question,mark\nann,days late,3")
    assert grade()["ann"] == "10.5"


def test_which_hand_in_counts(grade, saved, notebook, tmp_path):
    saved("in/ann_501_9001_hw.ipynb", notebook({"halve": "halve = lambda x: x"}))
    saved("later/ann_LATE_501_9005_hw-1.ipynb", notebook())
    assert grade(tmp_path / "later") == {"ann": ""}
    for rule, score in (
        ('"best"', "15"),
        ('"best"\npercent = 20', "14"),
        ('"last"\npercent = 20', "12"),
    ):
        saved("out/deadline.toml", f"counts = {rule}")
        assert grade(tmp_path / "later") == {"ann": score}


def test_the_same_paper_in_two_downloads_is_late_only_if_it_is_in_both(
    grade, saved, notebook, tmp_path
):
    for name in (
        "in/ann_501_9001",
        "later/ann_LATE_501_9005",
        "in/bo_LATE_502_9002",
        "later/bo_502_9002",
    ):
        saved(f"{name}_hw.ipynb", notebook())
    saved("out/deadline.toml", 'percent = 20\ncounts = "last"')
    assert grade(tmp_path / "later") == {"ann": "15", "bo": "15"}


def test_gradescope_deducts_by_its_own_dates():
    metadata = {
        "created_at": "2027-03-03T01:00:00.365935-08:00",
        "assignment": {"due_date": "2027-03-02T08:00:00.000000+00:00"},
        "users": [{"email": "a@example.org"}],
    }
    rule = Deadline(percent_per_day=10)
    assert [test["score"] for test in late_tests(metadata, rule, 20, 15)] == [0, -4]
    assert [test["score"] for test in late_tests(metadata, rule, 20, 1)] == [0, -1]
    assert [test["score"] for test in late_tests(metadata, Deadline(), 20, 15)] == [0, 0]
    metadata["users"][0]["assignment"] = {"due_date": "2027-03-04T00:00:00-08:00"}
    assert late_tests(metadata, rule, 20, 15) == []
