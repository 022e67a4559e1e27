"""Fills in the grade sheet that was downloaded from Moodle or Canvas, and changes nothing else."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from coursekit.errors import CoursekitError
from coursekit.grading.classroom.intake.dates import year_first
from coursekit.grading.classroom.intake.roster import IDENTITIES, Student, platform_id, student_of
from coursekit.grading.classroom.platforms import canvas, moodle
from coursekit.grading.classroom.tables import (
    Row,
    Table,
    cell_at,
    heading,
    number,
    read_table,
    set_cell,
    spell,
)

Record = dict[str, str]


@dataclass
class Sheet:
    """`rows` and `records` hold each student's cells, by position and by English title.

    `maximum` is the top grade as the sheet spells it. `scale` has the labels that Moodle uses in
    its place.
    """

    table: Table
    rows: dict[str, Row]
    records: dict[str, Record]
    column: int
    maximum: str
    scale: str = ""

    @property
    def students(self) -> list[Student]:
        """Everyone in the sheet, under their full name."""
        found = {key: student_of(record, "") for key, record in self.records.items()}
        names = {
            key: student.full_name or self.records[key].get("identifier", key)
            for key, student in found.items()
        }
        uses = Counter(map(str.casefold, names.values()))
        for key, name in names.items():
            if uses[name.casefold()] > 1:
                names[key] = f"{name} ({key.partition(':')[2]})"
        return [replace(student, name=names[key], sheet_id=key) for key, student in found.items()]

    def fill(
        self, scores: dict[Student, float | None], max_score: float, entered: dict[str, list[float]]
    ) -> list[str]:
        """Enter the scores on the sheet's scale, and say which could not be. None is "excused".

        Of the grades that are there already, only one that was `entered` earlier is replaced.
        """
        unscaled = f"The sheet gives no top grade, so scores are entered out of {max_score:g}."
        notes = [] if self.maximum else [unscaled]
        has_comma = "," in self.maximum or ("." not in self.maximum and self.table.separator == ";")
        for student, score in scores.items():
            grade = score and round(score * (number(self.maximum) or max_score) / max_score, 2)
            text = "EX" if grade is None else spell(grade).replace(".", "," if has_comma else ".")
            who = f"{student.name} ({text})"
            if grade is None and not student.sheet_id.startswith("canvas:"):
                notes += [f"Excuse {student.name} in Moodle's gradebook."] * bool(student.sheet_id)
                continue
            if not (row := self.rows.get(student.sheet_id)):
                notes.append(f"{who} does not have one row of their own in the sheet.")
                continue
            present, ours = cell_at(row, self.column), entered.setdefault(student.sheet_id, [])
            if present == text or (grade is not None and number(present) == grade):
                continue
            if present and number(present) not in ours:
                notes.append(f"{who} already has {present!r} in the sheet, which is kept.")
                continue
            if present:
                notes.append(f"{who} had {present} from an earlier run, which is replaced.")
            set_cell(row, self.column, text)
            if grade is not None and grade not in ours:
                ours.append(grade)
        return notes


def read_sheet(path: Path, assignment: str, column: str | None = None) -> Sheet:
    """The sheet, with the column that holds this assignment's grades."""
    table = read_table(path, IDENTITIES)
    from_canvas = canvas.find_columns(table)
    if not (columns := from_canvas or moodle.find_columns(table)):
        raise CoursekitError(
            f"{path} is neither a Moodle grading worksheet (with an Identifier column) nor a "
            "Canvas gradebook (with Student and ID columns)."
        )
    header, titles = table.rows[columns[0]], columns[1]
    lines = table.records(*columns)
    ids = {line: key for line, record in lines.items() if (key := platform_id(record))}
    if not ids:
        raise CoursekitError(f"{path} lists no students.")
    key, count = Counter(ids.values()).most_common(1)[0]
    if count > 1:
        raise CoursekitError(f"{path} has {count} rows for {key}. Remove all but one.")
    rows = {key: table.rows[line - 1] for line, key in ids.items()}
    records = {key: lines[line] for line, key in ids.items()}
    if from_canvas:
        at = _canvas_column(path, header, column or re.sub(r"^\d+-", "", assignment))
        # "Points Possible", in any language: a row with a number, above the students.
        above = (table.rows[line - 1] for line in takewhile(lambda line: line not in ids, lines))
        maxima = [cell for row in above if re.search(r"\d", cell := cell_at(row, at))][:1]
    else:
        names = list(map(heading, header)) if column else titles
        if (name := heading(column or "grade")) not in names:
            raise CoursekitError(f"Say with --column which column of {path} to fill in: {header}.")
        at = names.index(name)
        times = year_first([each.get(moodle.SUBMITTED, "") for each in records.values()])
        for each, time in zip(records.values(), times, strict=True):
            each[moodle.SUBMITTED] = time
        maxima = [each["maximumgrade"] for each in records.values() if each.get("maximumgrade")]
    if maxima and not number(maxima[0]):
        raise CoursekitError(f"{path}: the top grade is {maxima[0]!r}, not a number above 0.")
    if len(set(map(number, maxima))) > 1:
        raise CoursekitError(f"{path}: the top grade differs from row to row.")
    scale = ", ".join(next(iter(records.values())).get("scale", "").splitlines())
    return Sheet(table, rows, records, at, maxima[0] if maxima else "", scale)


def _canvas_column(path: Path, header: Row, wanted: str) -> int:
    graded, name = canvas.assignment_columns(header), heading(wanted)
    columns = [at for at, title in enumerate(header) if heading(title) == name]
    columns = columns or [at for at in graded if graded[at] == name]
    within = re.compile(rf"{name}(?!\d)")  # "hw1" is not part of "hw10"
    columns = columns or [at for at in graded if within.search(graded[at])]
    if len(columns) != 1:
        choices = ", ".join(repr(header[at]) for at in graded) or "none; create it in Canvas first"
        raise CoursekitError(f"Say with --column which column of {path} to fill in: {choices}.")
    return columns[0]
