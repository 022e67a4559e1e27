"""`coursekit gradebook`: one row for each student, over the results of a term."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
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


@dataclass(frozen=True)
class Row:
    """Each score is a percentage, or else the reason that there is none."""

    student: str
    scores: dict[str, float | str]
    rule: Rule

    @property
    def waiting_for(self) -> str:
        reasons = ((name, s) for name, s in self.scores.items() if isinstance(s, str))
        return "; ".join(f"{name}: {reason}" for name, reason in reasons if reason != EXCUSED)

    @cached_property
    def outcome(self) -> tuple[float | None, list[str]]:
        """The total, and the assignments that were dropped."""
        numbers = {name: None if isinstance(s, str) else s for name, s in self.scores.items()}
        return (None, []) if self.waiting_for else self.rule.total(numbers)

    def cells(self) -> list[str]:
        total, dropped = self.outcome
        status = "incomplete" if self.waiting_for else EXCUSED if total is None else "complete"
        values = [self.student, total, status, *self.scores.values(), "; ".join(dropped)]
        return [as_text(v) if isinstance(v, str) else spell(v and round(v, 2)) for v in values]


def write_gradebook(sources: list[Path], out: Path, rule: Rule, missing_as_zero: bool) -> list[str]:
    """Write the table and its page, and return what the instructor needs to be told."""
    paths = [path.resolve() for path in (*sources, out)]
    if out.suffix.lower() != ".csv" or len(set(paths)) < len(paths):
        raise CoursekitError("Give each of the results once, and another .csv file as --out.")
    records: dict[str, Record] = {}
    graded: dict[str, list[Grade]] = {}
    notes: list[str] = []
    for source in sources:
        record, grades = _read(source, notes)
        name = next(name for name in (record.name, source.name, str(source)) if name not in records)
        records[name], graded[name] = record, grades
    rule = checked_rule(rule, dict(zip(records, sources, strict=True)))
    # A paper that fits nobody may be the one that seems to be missing.
    zeroed = {
        name
        for name, grades in graded.items()
        if missing_as_zero and not any(g.entry.is_stranger and g.status == REVIEW for g in grades)
    }
    students = _join(graded, notes)
    rows = [
        Row(student, {n: _percentage(records[n], own.get(n), n in zeroed) for n in records}, rule)
        for student, own in students.items()
    ]
    totals = _distribution("Total", [row.outcome[0] for row in rows])
    page = render(
        "term.html",
        rows=rows,
        rule=rule,
        totals=totals,
        distributions=[_distribution(name, [row.scores[name] for row in rows]) for name in records],
        slips=_recurring_slips(records, students),
    )
    header = ["student", "total", "status", *map(as_text, records), "dropped"]
    output = Output(out.resolve().parent)
    table = output.write(out.name, Table([header, *map(Row.cells, rows)]).to_bytes())
    shown = output.write(f"{out.stem}.html", page)
    notes += [f"No total: {row.student}: {row.waiting_for}" for row in rows if row.waiting_for]
    if not missing_as_zero and any(MISSING in row.scores.values() for row in rows):
        notes.append("To count missing work as 0, add --missing-as-zero.")
    if len(records) > 1 and (once := [name for name, own in students.items() if len(own) == 1]):
        notes.append(f"In only one of the results, perhaps misspelled: {', '.join(once)}.")
    done = f"Totals for {len(totals['scores'])} of {len(rows)}: see {table} and {shown.name}."
    return [*notes, *output.notes, done]


def _distribution(name: str, values: list[Any]) -> dict[str, Any]:
    scores = [value for value in values if isinstance(value, int | float)]
    return {"name": name, "scores": scores, "bins": histogram(scores)}


def _percentage(record: Record, grade: Grade | None, missing_as_zero: bool) -> float | str:
    """The score as a percentage, or why there is none."""
    if grade and grade.score is not None:
        return 100 * grade.score / record.max_score
    if grade and (grade.status != REVIEW or grade.entry.hand_ins or grade.for_staff):
        return grade.status
    return 0 if missing_as_zero else MISSING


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
