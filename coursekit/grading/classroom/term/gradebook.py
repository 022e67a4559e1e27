"""`coursekit gradebook`: one row for each student, over the results of a term."""

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from coursekit.errors import CoursekitError
from coursekit.grading.classroom.intake.matching import same_people
from coursekit.grading.classroom.intake.roster import Student
from coursekit.grading.classroom.results.grades import (
    EXCUSED,
    REVIEW,
    Grade,
    grades_of,
    plain_grades,
)
from coursekit.grading.classroom.results.grades_file import GRADES, disputed, record_of_scores
from coursekit.grading.classroom.results.output import Output, assignment_in
from coursekit.grading.classroom.results.pages import histogram, render
from coursekit.grading.classroom.results.record import (
    Record,
    load_record,
)
from coursekit.grading.classroom.results.reports import slips_of
from coursekit.grading.classroom.tables import Table, as_text, spell
from coursekit.grading.classroom.term.totals import Rule, checked_rule

MISSING = "missing"


def write_gradebook(sources: list[Path], out: Path, rule: Rule, missing_as_zero: bool) -> list[str]:
    """Write the table and its page, and return what the instructor needs to be told."""
    if out.suffix.lower() != ".csv" or out.resolve() in map(Path.resolve, sources):
        raise CoursekitError("--out must be a .csv file, and not one of the results.")
    records: dict[str, Record] = {}
    graded: dict[str, list[Grade]] = {}
    notes: list[str] = []
    for source in sources:
        record, grades = _read(source, notes)
        name = record.name if record.name not in records else source.name
        if name in records or [other.resolve() for other in sources].count(source.resolve()) > 1:
            raise CoursekitError(f"{source} is given twice.")
        records[name], graded[name] = record, grades
    rule = checked_rule(rule, dict(zip(records, sources, strict=True)))
    # A paper that fits nobody may be the one that seems to be missing.
    in_doubt = {
        n for n, own in graded.items() for g in own if g.entry.is_stranger and g.status == REVIEW
    }
    rows = [["student", "total", "status", *records, "dropped"]]
    students, totals, unsettled = _join(graded, notes), [], {}
    for student, own in students.items():
        cells: dict[str, Any] = {}
        for name, record in records.items():
            cells[name] = _percentage(record, own.get(name))
            if cells[name] == MISSING and missing_as_zero and name not in in_doubt:
                cells[name] = 0
        total, dropped = None, list[str]()
        waiting = [f"{n}: {c}" for n, c in cells.items() if isinstance(c, str) and c != EXCUSED]
        if waiting:
            unsettled[student] = "; ".join(waiting)
        else:
            total, dropped = rule.total({n: None if c == EXCUSED else c for n, c in cells.items()})
        totals += [] if total is None else [total]
        status = "incomplete" if waiting else EXCUSED if total is None else "complete"
        rows.append(
            [student, _cell(total), status, *map(_cell, cells.values()), "; ".join(dropped)]
        )

    def distribution(name: str, scores: list[Any]) -> dict[str, Any]:
        scores = [score for score in scores if not isinstance(score, str)]
        return {"name": name, "scores": scores, "bins": histogram(scores)}

    page = render(
        "term.html",
        size=len(students),
        rule=rule,
        totals=distribution("Total", totals),
        distributions=[
            distribution(n, [_percentage(records[n], g) for g in graded[n]]) for n in records
        ],
        slips=_recurring_slips(records, students),
        unsettled=unsettled,
    )
    output = Output(out.resolve().parent)
    table = output.write(out.name, Table([list(map(as_text, row)) for row in rows]).to_bytes())
    shown = output.write(f"{out.stem}.html", page)
    notes += [f"No total: {student}: {why}" for student, why in unsettled.items()]
    if not missing_as_zero and any(f": {MISSING}" in why for why in unsettled.values()):
        notes.append("To count missing work as 0, add --missing-as-zero.")
    done = f"Totals for {len(totals)} of {len(students)}: see {table} and {shown.name}."
    return [*notes, *output.notes, done]


def _percentage(record: Record, grade: Grade | None) -> float | str:
    """The score as a percentage, or why there is none."""
    if grade and grade.score is not None:
        return 100 * grade.score / record.max_score
    is_missing = not grade or (
        grade.status == REVIEW and not (grade.entry.hand_ins or grade.for_staff)
    )
    return grade.status if grade and not is_missing else MISSING


def _cell(value: float | str | None) -> str:
    return value if isinstance(value, str) else spell(value and round(value, 2))


def _read(source: Path, notes: list[str]) -> tuple[Record, list[Grade]]:
    """The grades in a folder of results as they now stand, or in a file of scores."""
    if source.is_file():
        record = record_of_scores(source, source.stem)
        return record, plain_grades(record)
    output = Output(source)
    if not (saved := load_record(source)):  # version 0.1.0 kept the students in grades.csv only
        versions = [
            path for path in (*output.edited(GRADES), output.place(GRADES)) if path.exists()
        ]
        if not versions:
            raise CoursekitError(f"{source} holds no results. Give the --out of `coursekit grade`.")
        saved = record_of_scores(versions[-1], assignment_in(source) or source.name)
    grades = grades_of(source, saved)
    in_dispute = disputed(output, saved, grades)
    notes += [f"{saved.name}: {note}" for note in in_dispute.values()]
    return saved, [
        replace(g, status=REVIEW, score=None, for_staff=in_dispute[g.name])
        if g.name in in_dispute
        else g
        for g in grades
    ]


def _join(graded: dict[str, list[Grade]], notes: list[str]) -> dict[str, dict[str, Grade]]:
    """Each student's grades, under the name that they have where they first appear."""
    people: dict[Student, dict[str, Grade]] = {}
    for assignment, grades in graded.items():
        own = {
            g.entry.student: g for g in grades if not (g.entry.is_stranger and g.status == EXCUSED)
        }
        by_name = {known.name.casefold(): known for known in people}
        same = {s: by_name[s.name.casefold()] for s in own if s.name.casefold() in by_name}
        rest = [s for s in own if s not in same and not own[s].entry.is_stranger]
        renamed = same_people(rest, people.keys() - same.values())
        for student, known in list(renamed.items())[:1]:
            notes.append(
                f"{assignment} has {len(renamed)} under another name, such as {student.name} "
                f"for {known.name}."
            )
        same |= renamed
        for student, grade in own.items():
            people.setdefault(same.get(student, student), {})[assignment] = grade
    return {s.name: people[s] for s in sorted(people, key=lambda s: s.name.casefold())}


def _recurring_slips(
    records: dict[str, Record], students: dict[str, dict[str, Grade]]
) -> list[dict[str, Any]]:
    places: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for student, own in students.items():
        for assignment, grade in own.items():
            for _, slip in slips_of(records[assignment], grade):
                places[slip][assignment].add(student)
    slips: list[dict[str, Any]] = []
    for text, where in places.items():
        times = Counter(student for names in where.values() for student in names)
        again = sum(count > 1 for count in times.values())
        slips.append(
            {"text": text, "places": sorted(where), "students": len(times), "again": again}
        )
    return sorted(slips, key=lambda slip: (-len(slip["places"]), -slip["students"]))
