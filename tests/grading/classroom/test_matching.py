"""The right grade reaches the right student, and a doubtful one reaches nobody."""

import pytest

from coursekit.grading.classroom.intake.matching import ClassList, match, with_rows
from coursekit.grading.classroom.intake.roster import read_roster
from coursekit.grading.classroom.intake.submissions import Submission, find_submissions
from coursekit.grading.classroom.platforms.sheets import read_sheet
from coursekit.grading.classroom.results.output import exclusive
from coursekit.grading.numbers import draw_numbers
from coursekit.grading.reading.cells import read_cells

GROUPS = """Identifier,Full name,Status,Group,Grade,Maximum Grade
Participant 1,Student 1,Submitted,Team B,{},30.00
Participant 2,Student 2,Submitted,Team B,{},30.00
Participant 3,Student 3,Submitted,Team A,{},30.00
"""
GERMAN = GROUPS.replace("Participant ", "Teilnehmer/in").replace(
    "Identifier,Full name,Status,Group,Grade,Maximum Grade",
    "ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung",
)
SPLIT = """LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,Halves (77),Current Score
    Points Possible,,,,,,30.00,(read only)
One,Student,1,s1,one,A,{},
Two,Student,501,s2,two,A,{},
Three,Student,502,s3,three,A,{},
"""
ROSTER = "username,name\nalee,Ann Lee\nalee2,Ann Lee-Smith\nbo,Bo Ng\nbo2,Bo Ng\n"


@pytest.mark.parametrize("text", [GROUPS, GERMAN])
def test_each_member_gets_their_own_teams_grade(grade, saved, notebook, tmp_path, text):
    saved("in/Team A_1_assignsubmission_file/hw.ipynb", notebook())
    saved("in/Team B_2_assignsubmission_file/hw.ipynb", notebook({"is_small": None}))
    scores = grade("--sheet", saved("sheet.csv", text.format("", "", "")))
    assert scores == {"Student 1": "7", "Student 2": "7", "Student 3": "15"}
    assert (tmp_path / "out/sheet-filled.csv").read_text("utf-8") == text.format(14, 14, 30)


def test_a_team_may_use_any_members_numbers(grade, saved, notebook, assignment):
    start = draw_numbers(read_cells(assignment.solution), "s", "halves\nstudent 2")["start"]
    paper = notebook({"numbers": f"start = {start}  # given: do not change"})
    saved("in/Team B_2_assignsubmission_file/hw.ipynb", paper)
    scores = grade("--roster", saved("roster.csv", GROUPS.format("", "", "")), "--seed", "s")
    assert scores == {"Student 1": "15", "Student 2": "15", "Student 3": ""}


@pytest.mark.parametrize("text", [GROUPS, GERMAN])
def test_the_number_of_an_unknown_group_is_no_participants(saved, text):
    students = read_sheet(saved("sheet.csv", text.format("", "", "")), "halves").students
    assert ClassList(students).owners(Submission("Team C", "moodle:1")) == []


def test_a_scale_is_not_filled(grade, saved, notebook, tmp_path):
    saved("in/A B_11_assignsubmission_file/hw.ipynb", notebook())
    for header in ("Identifier,Full name,Status,Grade,Scale", "Identifiant,Nom,Statut,Note,Barème"):
        sheet = saved("sheet.csv", f'{header}\nParticipant 11,A B,Submitted,,"3\n2\n1"\n')
        scores = grade("--sheet", sheet)
        assert "scale: 3, 2, 1" in grade.said
        assert scores == {"A B": "15"}
        assert not (tmp_path / "out/sheet-filled.csv").exists()


def test_canvas_with_split_names_as_roster_and_sheet(grade, saved, notebook, tmp_path):
    saved("in/team_1_501_9001_exercise.ipynb.txt", notebook())
    saved("in/threestudent_502_link.html", "<html>")
    sheet = saved("sheet.csv", SPLIT.format("", "", ""))
    scores = grade("--sheet", sheet, "--roster", sheet)
    assert scores == {"one": "", "two": "15", "three": ""}
    assert (tmp_path / "out/sheet-filled.csv").read_text() == SPLIT.format("", 30, "")


def test_a_number_that_starts_a_files_name_is_no_user(saved, tmp_path):
    saved("in/onestudent_1_501_9001_exercise.ipynb", "")
    students = read_roster(saved("sheet.csv", SPLIT.format("", "", "")))
    assert find_submissions(tmp_path / "in", None, students)[0].platform_id == "canvas:1"


@pytest.mark.parametrize(
    "text",
    [
        "Identifiant,Nom complet,Courriel,Statut,Note,Note maximale\n"
        "Participant11,A B,a@b.org,Remis,,20\n",
        "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung\n"
        'Teilnehmer/in11,A B,a@b.org,Abgegeben,,"20,00"\n',
        "ID,氏名,メールアドレス,ステータス,評点,最大評点\n参加者11,A B,a@b.org,提出済み,,20.00\n",
    ],
)
def test_a_translated_worksheet_is_a_roster(saved, text):
    (student,) = read_roster(saved("roster.csv", text))
    assert student.name == "a@b.org"
    assert ClassList([student]).owners(Submission("A B", "moodle:11")) == [student]


@pytest.mark.parametrize(
    ("name", "owner"),
    [
        *[(name, "alee") for name in ("ALee", "alee (2)", "alee-Copy1", "Copy of alee", "alee_3")],
        *[(name, "alee") for name in ("hw5_lee_ann_final", "05-halves Ann Lee", "alee@x.org")],
        ("ann_lee_smith_v2", "alee2"),
        ("bo_hw5", "bo"),
        *[
            (name, None)
            for name in ("ann_lee_jones", "bo_ng", "alee_bo", "alee3", "alee_2", "exercise")
        ],
    ],
)
def test_renamed_files(saved, name, owner):
    everyone = ClassList(read_roster(saved("roster.csv", ROSTER)))
    found = everyone.owners(Submission(name), "05-halves")
    assert [student.name for student in found] == ([owner] if owner else [])


def test_an_address_at_another_domain_is_another_person(saved):
    everyone = ClassList(read_roster(saved("roster.csv", "email\nabc@one.org\n")))
    assert everyone.called("ABC@one.org")
    assert not everyone.called("abc@two.org")


def test_a_second_hand_in_is_never_a_second_student():
    names = ["ann", "Ann (1)", "ann_v2", "bo (1)", "exercise", "exercise (1)", "s_1", "s_2"]
    _, strangers = match(list(map(Submission, names)), [])
    assert {student.name: len(papers) for student, papers in strangers.items()} == {
        "ann": 3,
        **dict.fromkeys(["bo", "exercise", "exercise (1)", "s_1", "s_2"], 1),
    }


def test_two_users_with_one_students_name_are_both_in_doubt(saved):
    papers = [Submission("Ann Lee", "moodle:1"), Submission("Ann Lee", "moodle:2")]
    own, strangers = match(papers, read_roster(saved("roster.csv", ROSTER)))
    assert not any(own.values())
    assert [student.name for student in strangers] == ["Ann Lee (1)", "Ann Lee (2)"]


def test_namesakes_find_their_rows_by_address(saved):
    text = "Identifier,Full name,Email address,Grade\n"
    text += "Participant 1,Bo Ng,bo2@x.org,\nParticipant 2,Bo Ng,bo@x.org,\n"
    rows = read_sheet(saved("sheet.csv", text), "halves").students
    students = with_rows(read_roster(saved("roster.csv", ROSTER)), rows)
    assert [student.sheet_id for student in students] == ["", "", "moodle:2", "moodle:1"]


def test_only_one_grader_writes_to_a_folder(grade, saved, notebook, tmp_path):
    saved("in/a.ipynb", notebook())
    with exclusive(tmp_path / "out"):
        assert "Another coursekit command" in grade(status=1)
    assert grade() == {"a": "15"}
