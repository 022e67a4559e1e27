"""grades.csv: writing it, and noticing when someone has changed a score in it."""

from itertools import count, filterfalse
from pathlib import Path

from coursekit.errors import CoursekitError
from coursekit.grading.classroom.intake.deadlines import UNKNOWN
from coursekit.grading.classroom.intake.roster import Student, spellings
from coursekit.grading.classroom.results.decisions import MARKS, means_excused
from coursekit.grading.classroom.results.grades import REVIEW, Grade
from coursekit.grading.classroom.results.output import Output
from coursekit.grading.classroom.results.record import Answer, Entry, HandIn, Item, Record
from coursekit.grading.classroom.tables import Table, as_text, number, plain_text, read_table, spell

GRADES = "grades.csv"


def write_grades(output: Output, record: Record, grades: list[Grade]) -> Path:
    """One row for each student. The columns on lateness are there only if someone is late."""
    _keep_dropped_scores(output, grades)
    rows = [["student", "score", "max_score", "status", *record.questions]]
    for grade in grades:
        marks = ["" if grade.status == REVIEW else spell(a.score) for a in grade.answers.values()]
        rows.append(
            [as_text(grade.name), spell(grade.score), spell(record.max_score), grade.status, *marks]
        )
    if any(grade.days_late for grade in grades):
        rows[0] += ["days_late", "deduction"]
        for row, grade in zip(rows[1:], grades, strict=True):
            row.append("late" if grade.days_late == UNKNOWN else spell(grade.days_late))
            row.append("" if grade.score is None else spell(grade.deduction))
    return output.write(GRADES, Table(rows).to_bytes())


def _rows(path: Path) -> dict[int, dict[str, str]]:
    """The lines of a file of grades, however it has been sorted and saved since."""
    table = read_table(path, ("student", "score"))
    if (header := table.find_header("student", "score")) is None:
        raise CoursekitError(f"{path} has no student and score columns. Restore or move it.")
    return table.records(header)


def record_of_scores(path: Path, name: str) -> Record:
    """A file with the columns student, score and max_score, as a record with one question."""
    rows = _rows(path)
    if not (top := next(filter(None, (number(r.get("maxscore", "")) for r in rows.values())), 0)):
        raise CoursekitError(f"{path} needs a max_score column, with a number above 0 in it.")
    entries: dict[str, Entry] = {}
    for line, row in rows.items():
        student, text, score = plain_text(row["student"]), row["score"], number(row["score"])
        is_excused = means_excused(text) or means_excused(row.get("status", ""))
        if row["maxscore"] and number(row["maxscore"]) != top:
            raise CoursekitError(f"{path}, line {line}: max_score is not {top:g}, as it is above.")
        if not student or student.casefold() in entries:
            raise CoursekitError(
                f"{path}, line {line}: the student {student!r} is blank or repeated."
            )
        if text and not is_excused and (score is None or score > top):
            raise CoursekitError(
                f"{path}, line {line}: {text!r} is not a number from 0 to {top:g}."
            )
        # A blank score with a status may be a paper that waits for review, so it is not missing.
        papers = [HandIn(student, "", {"score": Answer(score)}, needs_review=score is None)]
        entries[student.casefold()] = Entry(
            Student(student, frozenset(spellings(student))),
            papers if text or row.get("status") else [],
            is_excused=is_excused,
        )
    return Record(name, {"score": Item(top)}, list(entries.values()))


def _scores(path: Path) -> dict[str, str]:
    return {plain_text(r["student"]): r["score"] for r in _rows(path).values() if r["score"]}


def _keep_dropped_scores(output: Output, grades: list[Grade]) -> None:
    """Grading only the late papers into the same folder must not wipe out the class."""
    path = output.place(GRADES)
    kept = {grade.name.strip() for grade in grades if grade.status != REVIEW}
    if path.exists() and (dropped := _scores(path).keys() - kept):
        copies = (output.folder / f"grades.old{n}.csv" for n in count(1))
        copy = path.rename(next(filterfalse(Path.exists, copies)))
        output.notes.append(
            f"This run has no score for {len(dropped)} graded before, such as {min(dropped)}. "
            f"The earlier grades are kept in {copy.name}."
        )


def disputed(output: Output, record: Record, grades: list[Grade]) -> dict[str, str]:
    """The students who have another score in an edited file of grades, each with a note."""
    notes, by_name = {}, {grade.name: grade for grade in grades}
    for path in output.edited(GRADES):
        for name, score in _scores(path).items():
            for grade in (by_name[student.name] for student in record.everyone.called(name)):
                if not grade.is_decided and spell(number(score)) != (spell(grade.score) or None):
                    notes[grade.name] = (
                        f"{name} has {score} in the edited {path.name}, which is not the grader's "
                        f"score, so neither counts. Put the right one in {MARKS}, as "
                        f"`{name}, total, {score.replace(',', '.')}`, or delete {path.name}."
                    )
    return notes
