"""Writes everything that follows from a record and the instructor's decisions."""

from collections import Counter
from functools import partial
from pathlib import Path

from coursekit.grading.classroom.intake.deadlines import DEADLINE, read_deadline
from coursekit.grading.classroom.platforms.sheets import read_sheet
from coursekit.grading.classroom.results.decisions import note_papers, start_marks
from coursekit.grading.classroom.results.grades import (
    EXCUSED,
    GRADED,
    REVIEW,
    UNMARKED,
    Grade,
    grades_of,
)
from coursekit.grading.classroom.results.grades_file import disputed, write_grades
from coursekit.grading.classroom.results.output import (
    STATE,
    Output,
    file_names,
    read_state,
    write_state,
)
from coursekit.grading.classroom.results.pages import histogram, render
from coursekit.grading.classroom.results.record import Record, load_parts
from coursekit.grading.classroom.results.similarity import likely_copies
from coursekit.grading.classroom.tables import Table, as_text

SHEET = Path(STATE, "sheet.csv")  # a copy, so that `coursekit mark` can fill it in too
_FILLED = "filled-1.json"


def write_reports(folder: Path, record: Record) -> list[str]:
    """Write the grades, the pages and the grade sheet, and say what needs the instructor."""
    output = Output(folder)
    start_marks(folder)
    note_papers(folder, record)
    grades = grades_of(folder, record)
    parts_of = partial(load_parts, folder)
    pages = {}
    for grade, name in zip(grades, file_names([grade.name for grade in grades]), strict=True):
        page = render("feedback.html", record=record, grade=grade, parts_of=parts_of)
        pages[grade.name] = output.write(f"feedback/{name}.html", page).name
    pairs = likely_copies(record, grades, parts_of)
    rows = [
        [as_text(p.first), as_text(p.second), " ".join(p.answers), str(p.evidence)] for p in pairs
    ]
    output.write(
        "similar.csv", Table([["student", "other", "questions", "evidence"], *rows]).to_bytes()
    )
    scores = [grade.score for grade in grades if grade.score is not None]
    summary = render(
        "summary.html",
        record=record,
        grades=sorted(
            grades, key=lambda grade: [REVIEW, UNMARKED, GRADED, EXCUSED].index(grade.status)
        ),
        pages=pages,
        scores=scores,
        bins=histogram([100 * score / record.max_score for score in scores]),
        questions=_hardest_first(record, grades),
        slips=Counter(slip for grade in grades for slip in slips_of(record, grade)),
        pairs=pairs,
    )
    output.write("summary.html", summary)
    path = write_grades(output, record, grades)

    notes = [f"Needs review: {g.name}: {g.explanation}" for g in grades if g.status == REVIEW]
    if unmarked := sum(grade.status == UNMARKED for grade in grades):
        notes.append(f"To mark by hand: {unmarked}. Run `coursekit mark {folder}`.")
    notes += _on_lateness(folder, grades)
    if pairs:
        notes.append(f"Pairs of papers that may be copies: {len(pairs)}. See summary.html.")
    in_dispute = disputed(output, record, grades)
    notes += in_dispute.values()
    if record.sheet:
        notes += _fill_sheet(output, record, [g for g in grades if g.name not in in_dispute])
    done = sum(grade.status in (GRADED, EXCUSED) for grade in grades)
    return [*notes, *output.notes, f"Graded {done} of {len(grades)}: see {path} and summary.html."]


def slips_of(record: Record, grade: Grade) -> list[tuple[str, str]]:
    """The questions on which a named slip cost this student marks, each with the slip."""
    return [
        (name, answer.slip)
        for name, answer in grade.answers.items()
        if answer.slip and (answer.score or 0) < record.questions[name].marks
    ]


def _hardest_first(record: Record, grades: list[Grade]) -> list[tuple[str, list[float]]]:
    """Each question, with the part of its marks that each marked answer earned."""
    shares = {
        name: [score / item.marks for g in grades if (score := g.answers[name].score) is not None]
        for name, item in record.questions.items()
    }
    return sorted(shares.items(), key=lambda pair: sum(pair[1]) / len(pair[1]) if pair[1] else 2)


def _on_lateness(folder: Path, grades: list[Grade]) -> list[str]:
    deadline, notes = read_deadline(folder / DEADLINE), []
    if late := sum(bool(grade.days_late) for grade in grades):
        rule = "The rule is in" if deadline.deducts else "Nothing is deducted without a rule in"
        notes.append(f"Late: {late}. {rule} {folder / DEADLINE}.")
    untimed = {g.name: g.hand_in.timing.at for g in grades if g.hand_in and g.days_late is None}
    if deadline.deducts and untimed:
        name, at = next(iter(untimed.items()))
        cause = "the download gives no time, and no Moodle --sheet does"
        if at:
            cause = f"the sheet's {at!r} is unclear" if deadline.due else f"{DEADLINE} has no `due`"
        notes.append(
            f"Not known to be late or on time: {len(untimed)}, such as {name}, "
            f"because {cause}. They lose nothing."
        )
    return notes


def _fill_sheet(output: Output, record: Record, grades: list[Grade]) -> list[str]:
    sheet = read_sheet(output.folder / SHEET, record.name, record.column)
    if sheet.scale:
        return [
            f"{record.sheet} is not filled in, because Moodle would read points as labels of its "
            f"scale: {sheet.scale}. Set the grade type to Point, and download the worksheet again."
        ]
    settled = {g.entry.student: g.score for g in grades if g.status in (GRADED, EXCUSED)}
    entered = read_state(output.folder, _FILLED) or {}
    notes = sheet.fill(settled, record.max_score, entered)
    write_state(output.folder, _FILLED, entered)
    filled = output.write(f"{Path(record.sheet).stem}-filled.csv", sheet.table.to_bytes())
    return [*notes, f"The sheet to upload is {filled}."]
