"""`coursekit grade`, from the submissions to the files of results."""

from dataclasses import replace
from pathlib import Path

from coursekit.errors import CoursekitError
from coursekit.grading.assignment import Assignment
from coursekit.grading.classroom.batch import Job, grade_all
from coursekit.grading.classroom.grader import Result
from coursekit.grading.classroom.intake.matching import match, with_rows
from coursekit.grading.classroom.intake.roster import read_roster
from coursekit.grading.classroom.intake.submissions import find_submissions
from coursekit.grading.classroom.platforms.sheets import read_sheet
from coursekit.grading.classroom.release import class_numbers
from coursekit.grading.classroom.results.output import Output, exclusive
from coursekit.grading.classroom.results.reports import overruled, write_reports
from coursekit.grading.numbers import printed_numbers
from coursekit.grading.reading.cells import read_cells


def grade_class(
    assignment: Assignment,
    source: Path,
    out: Path,
    *,
    roster: Path | None = None,
    seed: str | None = None,
    sheet: Path | None = None,
    column: str | None = None,
    workers: int = 1,
    disposable: bool = False,
) -> list[str]:
    """Grade every submission in `source`, and return what the instructor needs to be told."""
    source, out = source.resolve(), out.resolve()
    if source == out:
        raise CoursekitError("--out must not be the folder of submissions itself.")
    # Everything that could be refused is read before the slow part.
    grade_sheet = read_sheet(sheet, assignment.name, column) if sheet else None
    enrolled = read_roster(roster) if roster else []
    students = with_rows(enrolled, grade_sheet.students if grade_sheet else [])
    handed_in, strangers = match(find_submissions(source, out, students), students, assignment.name)
    own = class_numbers(assignment, enrolled, seed) if seed else {}
    default = printed_numbers(read_cells(assignment.solution))
    handed_in |= strangers
    names = {student.name for student in enrolled}
    papers = {
        student: replace(hand_ins[0], files=tuple(f for one in hand_ins for f in one.files))
        for student, hand_ins in handed_in.items()
        if hand_ins
    }
    jobs: list[Job] = [(paper, own.get(s.name, default)) for s, paper in papers.items()]
    private = [path for path in (source, roster, sheet) if path]
    with exclusive(out):
        output = Output(out, assignment.name)
        graded = grade_all(assignment, jobs, out, private, workers, disposable)
        by_student = {s: Result(note="No file.") for s in students if s.name in names or not names}
        for (student, paper), result in zip(papers.items(), graded, strict=True):
            team = [r for p, r in zip(papers.values(), graded, strict=True) if p == paper]
            by_student[student] = max(team, key=lambda r: -1 if r.score is None else r.score)
            if names and student.name not in names:
                score = "" if result.score is None else f"It scores {result.score:g}."
                by_student[student] = Result(
                    [], "The name fits no one student of the roster.", score
                )
        results = sorted(
            ((s.name, r) for s, r in by_student.items()), key=lambda p: p[0].casefold()
        )
        grades = write_reports(output, assignment, results)
        notes = [f"Needs review: {name}: {r.explanation}" for name, r in results if r.score is None]
        done = (
            f"Graded {len(results) - len(notes)} of {len(results)}: see {grades} and summary.html."
        )
        if grade_sheet and grade_sheet.scale:
            notes.append(
                f"The sheet is not filled: Moodle grades on the scale {grade_sheet.scale}."
            )
        elif sheet and grade_sheet:
            by_hand = overruled(output, results)
            scores = {
                s: r.score
                for s, r in by_student.items()
                if r.score is not None and s.name not in by_hand
            }
            notes += [*by_hand.values(), *grade_sheet.fill(scores, assignment.max_score)]
            filled = output.write(f"{sheet.stem}-filled.csv", grade_sheet.table.to_bytes())
            notes.append(f"The sheet to upload is {filled}.")
    return [*notes, *output.notes, done]
