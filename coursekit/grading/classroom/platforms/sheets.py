"""Fills in the grade sheet that was downloaded from Moodle or Canvas, and changes nothing else."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from coursekit.errors import CoursekitError
from coursekit.grading.classroom.intake.roster import PARTICIPANT, Student, identify, spellings
from coursekit.grading.classroom.intake.submissions import Submission
from coursekit.grading.classroom.tables import Table, cell_at, heading, number, read_table

Row = list[str]
_PERSONAL = ("student", "id", "sisuserid", "sisloginid", "fullname", "emailaddress", "idnumber")


@dataclass
class Sheet:
    """`maximum` is the assignment's top grade as the sheet spells it, if it says."""

    table: Table
    column: int
    maximum: str
    rows: dict[Student, Row]

    def fill(self, scores: list[tuple[Submission, float | None]], max_score: float) -> list[str]:
        """Enter the scores on the sheet's scale, and say which could not be entered."""
        unscaled = f"The sheet gives no top grade, so scores are entered out of {max_score:g}."
        notes = [] if self.maximum else [unscaled]
        students = identify(
            [submission for submission, _ in scores], list(self.rows), trust_names=False
        )
        papers = Counter(students)
        has_comma = "," in self.maximum or ("." not in self.maximum and self.table.separator == ";")
        for student, (submission, score) in zip(students, scores, strict=True):
            if score is None:  # it still counts above, as a rival to the student's other paper
                continue
            grade = round(score * (number(self.maximum) or max_score) / max_score, 2)
            who = f"{submission.student} ({grade:g})"
            if student is None or papers[student] > 1:
                notes.append(f"{who} does not have one row of their own in the sheet.")
                continue
            row = self.rows[student]
            if not (present := cell_at(row, self.column)):
                row += [""] * (self.column + 1 - len(row))
                row[self.column] = f"{grade:g}".replace(".", "," if has_comma else ".")
            elif number(present) != grade:
                notes.append(f"{who} already has {present!r} in the sheet, which is kept.")
        return notes


def read_sheet(path: Path, assignment: str, column: str | None = None) -> Sheet:
    """The sheet, with the column that holds this assignment's grades."""
    table = read_table(path)
    rows = [row for row in table.rows if "".join(row).strip()]
    for at, row in enumerate(rows):
        if {"student", "id"} <= set(map(heading, row)):
            return _canvas(path, table, row, rows[at + 1 :], column or assignment, bool(column))
        if "identifier" in (titles := list(map(heading, row))):
            return _moodle(path, table, row, rows[at + 1 :], titles.index("identifier"), column)
    for at, row in enumerate(rows[:-1]):
        # In any language, Moodle's first column holds a word and a number.
        ids = next(n for n, cell in enumerate(row) if cell.strip())
        is_header = sum(map(bool, row)) > 2 and not PARTICIPANT.fullmatch(cell_at(row, ids))
        if is_header and PARTICIPANT.fullmatch(cell_at(rows[at + 1], ids)):
            return _moodle(path, table, row, rows[at + 1 :], ids, column)
    raise CoursekitError(
        f"{path} is neither a Moodle grading worksheet (with an Identifier column) nor a Canvas "
        "gradebook (with Student and ID columns)."
    )


def _student(header: Row, row: Row, platform_id: str) -> Student:
    names = [cell_at(row, at) for at, title in enumerate(header) if heading(title) in _PERSONAL]
    names = names or [cell_at(row, 1), *(cell for cell in row[2:4] if "@" in cell)]
    return Student(platform_id, frozenset({platform_id}.union(*map(spellings, names))))


def _sheet(
    path: Path, table: Table, column: int, top: str, rows: list[tuple[Student, Row]]
) -> Sheet:
    if not rows:
        raise CoursekitError(f"{path} lists no students.")
    if top and not number(top):
        raise CoursekitError(f"{path}: the top grade is {top!r}, not a number above 0.")
    for name, count in Counter(student.name for student, _ in rows).items():
        if count > 1:
            raise CoursekitError(f"{path} has {count} rows for {name}. Remove all but one.")
    return Sheet(table, column, top, dict(rows))


def _canvas(
    path: Path, table: Table, header: Row, body: list[Row], wanted: str, exact: bool
) -> Sheet:
    titles = list(map(heading, header))
    graded = {
        at: heading(match[1])
        for at, title in enumerate(header)
        if (match := re.fullmatch(r"(.*)\(\d+\)", title.strip()))
    }
    name = heading(wanted if exact else re.sub(r"^\d+-", "", wanted))
    columns = [at for at, title in enumerate(titles) if title == name]
    columns = columns or [at for at in graded if graded[at] == name]
    within = re.compile(rf"{name}(?!\d)")  # "hw1" is not part of "hw10"
    columns = columns or [at for at in graded if within.search(graded[at])]
    if len(columns) != 1:
        choices = ", ".join(repr(header[at]) for at in graded) or "none; create it in Canvas first"
        raise CoursekitError(f"Say with --column which column of {path} to fill in: {choices}.")
    ids = titles.index("id")
    # "Points Possible", in any language: a row with no student's id and with a number.
    above = takewhile(lambda row: not number(cell_at(row, ids)), body)
    tops = [cell for row in above if re.search(r"\d", cell := cell_at(row, columns[0]))]
    rows = [
        (_student(header, row, f"canvas:{int(user)}"), row)
        for row in body
        if (user := number(cell_at(row, ids)))
    ]
    return _sheet(path, table, columns[0], tops[0] if tops else "", rows)


def _moodle(
    path: Path, table: Table, header: Row, body: list[Row], ids: int, wanted: str | None
) -> Sheet:
    titles = list(map(heading, header))
    rows = [
        (_student(header, row, f"moodle:{match[1]}"), row)
        for row in body
        if (match := PARTICIPANT.fullmatch(cell_at(row, ids)))
    ]
    if "maximumgrade" in titles:
        top = titles.index("maximumgrade")
    else:  # translated: the last column with one number on every row, just right of the grade
        cells = [{number(cell_at(row, at)) for _, row in rows} for at in range(len(header))]
        top = max((at for at, seen in enumerate(cells) if len(seen) == 1 and all(seen)), default=0)
    name = heading(wanted or "grade")
    if name not in titles and (wanted or not top or "maximumgrade" in titles):
        raise CoursekitError(f"Say with --column which column of {path} to fill in: {header}.")
    tops = [cell_at(row, top) for _, row in rows if top]
    if len({number(cell) for cell in tops if cell}) > 1:
        raise CoursekitError(f"{path}: the column {header[top]!r} differs from row to row.")
    column = titles.index(name) if name in titles else top - 1
    return _sheet(path, table, column, next(filter(None, tops), ""), rows)
