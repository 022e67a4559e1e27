"""`coursekit grade`, from the submissions to the files of results."""

from collections import Counter
from pathlib import Path

from coursekit.errors import CoursekitError
from coursekit.grading.assignment import Assignment
from coursekit.grading.classroom.batch import Job, grade_all
from coursekit.grading.classroom.grader import Result
from coursekit.grading.classroom.intake.roster import identify, read_roster
from coursekit.grading.classroom.intake.submissions import find_submissions
from coursekit.grading.classroom.platforms.sheets import read_sheet
from coursekit.grading.classroom.release import class_numbers
from coursekit.grading.classroom.results.output import Output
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
    output = Output(out, assignment.name)
    grade_sheet = read_sheet(sheet, assignment.name, column) if sheet else None
    students = read_roster(roster) if roster else []
    submissions = find_submissions(source, skip=out)
    owners = identify(submissions, students)
    numbers = class_numbers(assignment, students, seed) if seed else {}
    default = printed_numbers(read_cells(assignment.solution))

    jobs: list[Job] = []
    results: list[tuple[str, Result]] = []
    for submission, owner in zip(submissions, owners, strict=True):
        if numbers and default and owner is None:
            note = "The name fits no one student of the roster, so their numbers are unknown."
            results.append((submission.student, Result(note=note)))
        else:
            jobs.append((submission, numbers.get(owner, default) if owner else default))
    private = [path for path in (source, roster, sheet) if path]
    graded = grade_all(assignment, jobs, out, private, workers, disposable)
    pairs = [(submission, result) for (submission, _), result in zip(jobs, graded, strict=True)]
    results += [(submission.student, result) for submission, result in pairs]
    handed_in = Counter(owners)
    results += [(s.name, Result(note="No file.")) for s in students if not handed_in[s]]
    results.sort(key=lambda pair: pair[0].casefold())

    grades = write_reports(output, assignment, results)
    notes = [f"Needs review: {name}: {r.explanation}" for name, r in results if not r.marks]
    done = f"Graded {len(results) - len(notes)} of {len(results)}: see {grades} and summary.html."
    notes += [f"{s.name} has {n} submissions." for s, n in handed_in.items() if s and n > 1]
    if sheet and grade_sheet:
        by_hand = overruled(output, results)
        scores = [(s, None if s.student in by_hand else r.score) for s, r in pairs]
        notes += [*by_hand.values(), *grade_sheet.fill(scores, assignment.max_score)]
        filled = output.write(f"{sheet.stem}-filled.csv", grade_sheet.table.to_bytes())
        notes.append(f"The sheet to upload is {filled}.")
    return [*notes, *output.notes, done]
