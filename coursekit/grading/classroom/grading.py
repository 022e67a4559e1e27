"""`coursekit grade`, from the downloads to the folder of results."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from coursekit.errors import CoursekitError
from coursekit.grading.assignment import Assignment
from coursekit.grading.classroom.batch import Job, grade_all
from coursekit.grading.classroom.grader import Result
from coursekit.grading.classroom.intake.deadlines import Timing
from coursekit.grading.classroom.intake.matching import match, with_rows
from coursekit.grading.classroom.intake.roster import Student, read_roster
from coursekit.grading.classroom.intake.submissions import Submission, find_submissions
from coursekit.grading.classroom.platforms import moodle
from coursekit.grading.classroom.platforms.sheets import Sheet, read_sheet
from coursekit.grading.classroom.recording import best_result, hand_in_of, items_of
from coursekit.grading.classroom.release import class_numbers
from coursekit.grading.classroom.results.decisions import note_papers
from coursekit.grading.classroom.results.grades import grades_of
from coursekit.grading.classroom.results.output import claim, exclusive, write_whole
from coursekit.grading.classroom.results.record import (
    Entry,
    HandIn,
    Record,
    load_record,
    save_record,
)
from coursekit.grading.classroom.results.reports import SHEET, write_reports
from coursekit.grading.numbers import printed_numbers
from coursekit.grading.reading.cells import read_cells


def grade_class(
    assignment: Assignment,
    sources: list[Path],
    out: Path,
    *,
    roster: Path | None = None,
    seed: str | None = None,
    sheet: Path | None = None,
    column: str | None = None,
    workers: int = 1,
    disposable: bool = False,
) -> list[str]:
    """Grade these downloads, the earliest first, and say what needs the instructor."""
    sources, out = [source.resolve() for source in sources], out.resolve()
    if out in sources:
        raise CoursekitError("--out must not be the folder of submissions itself.")
    grade_sheet = read_sheet(sheet, assignment.name, column) if sheet else None
    enrolled = read_roster(roster) if roster else []
    students = with_rows(enrolled, grade_sheet.students if grade_sheet else [])
    submissions = [
        replace(submission, download=n)
        for n, source in enumerate(sources)
        for submission in find_submissions(source, out, students)
    ]
    listed, strangers = match(submissions, students, assignment.name)
    names = {student.name for student in enrolled}
    handed_in = {
        student: own
        for student, own in sorted((listed | strangers).items(), key=lambda p: p[0].name.casefold())
        if own or student.name in names or not names
    }
    entries = [Entry(s, is_stranger=bool(names) and s.name not in names) for s in handed_in]
    numbers = class_numbers(assignment, enrolled, seed) if seed else {}
    private = [path for path in (*sources, roster, sheet) if path]

    with exclusive(out):
        claim(out, assignment.name)
        record = Record(
            assignment.name, items_of(assignment, out), entries, sheet.name if sheet else "", column
        )
        grades_of(out, record)  # a fault in the files of decisions is reported before the slow part
        if earlier := load_record(out):  # new decisions are about the papers that were there
            note_papers(out, earlier)

        results = _run_tests(assignment, handed_in, numbers, out, private, workers, disposable)
        papers = {one: hand_in_of(assignment, one, results.get(one), out) for one in submissions}
        for entry in entries:
            own_papers = {one: papers[one] for one in handed_in[entry.student]}
            entry.hand_ins.extend(_timed(entry.student, own_papers, grade_sheet, earlier))
        if sheet:
            write_whole(out / SHEET, sheet.read_bytes())
        save_record(out, record)
        notes = write_reports(out, record)
    if earlier and earlier.sheet and not sheet:
        notes.insert(0, f"Without --sheet, the filled copy of {earlier.sheet} is now out of date.")
    return notes


def _run_tests(
    assignment: Assignment,
    handed_in: dict[Student, list[Submission]],
    numbers: dict[str, dict[str, Any]],
    out: Path,
    private: list[Path],
    workers: int,
    disposable: bool,
) -> dict[Submission, Result | None]:
    """The result of each hand-in, unless all the questions are marked by hand."""
    if not assignment.questions:
        return {}
    default = printed_numbers(read_cells(assignment.solution))
    jobs: dict[tuple[Submission, str], Job] = {}
    for student, submissions in handed_in.items():
        own = numbers.get(student.name, default)
        jobs |= {(submission, repr(own)): (submission, own) for submission in submissions}
    graded = grade_all(assignment, list(jobs.values()), out, private, workers, disposable)
    results = defaultdict(list)
    for (submission, _), result in zip(jobs, graded, strict=True):
        results[submission].append(result)
    return {submission: best_result(found) for submission, found in results.items()}


def _timed(
    student: Student, papers: dict[Submission, HandIn], sheet: Sheet | None, earlier: Record | None
) -> list[HandIn]:
    """A student's different hand-ins, each with what the platform says or once said of its time."""
    before = earlier.by_name.get(student.name) if earlier else None
    remembered = {paper.digest: paper.timing for paper in before.hand_ins} if before else {}
    row = sheet.records.get(student.sheet_id, {}) if sheet else {}
    has_paper = [one for one in papers if one.has_paper] or list(papers)
    in_order = sorted(has_paper, key=lambda one: (one.download, bool(one.late)))
    distinct: dict[str, HandIn] = {}
    for one in in_order:
        paper, timing = papers[one], Timing(late=one.late)
        # Moodle's worksheet has the time of the last hand-in only.
        if one.platform_id.startswith("moodle:") and paper.digest == papers[in_order[-1]].digest:
            timing = Timing(*moodle.timing(row))
        timing = remembered.get(paper.digest, timing) if timing == Timing() else timing
        order = 2 * one.download + bool(one.late)
        if (same := distinct.get(paper.digest)) and same.timing.late is False:
            timing = same.timing  # work that was on time stays so if it is handed in again
        distinct[paper.digest] = replace(paper, timing=timing, order=order)
    return list(distinct.values())
