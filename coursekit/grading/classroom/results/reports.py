"""grades.csv, a feedback page for each student, and the class summary."""

from collections import Counter
from itertools import count, filterfalse
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader

from coursekit.errors import CoursekitError
from coursekit.grading.assignment import Assignment
from coursekit.grading.classroom.grader import Result
from coursekit.grading.classroom.results.output import Output, file_names
from coursekit.grading.classroom.tables import Table, as_text, number, read_table

GRADES = "grades.csv"
_PAGES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    trim_blocks=True,
)
_PAGES.filters["g"] = "{:g}".format


def write_reports(
    output: Output, assignment: Assignment, results: list[tuple[str, Result]]
) -> Path:
    """Write them all, and return the path of the grades."""

    def page(name: str, template: str, **values: Any) -> Path:
        text = _PAGES.get_template(template).render(assignment=assignment, **values)
        return output.write(name, text.encode(errors="replace"))

    papers = []
    for (student, result), name in zip(results, file_names([s for s, _ in results]), strict=True):
        path = page(f"feedback/{name}.html", "feedback.html", student=student, result=result)
        papers.append((student, path.name, result))
    wrong = [mark for _, result in results for mark in result.marks if not mark.passed]
    misses = Counter(dict.fromkeys(assignment.questions, 0))
    misses.update(mark.question for mark in wrong)
    page(
        "summary.html",
        "summary.html",
        papers=sorted(papers, key=lambda paper: bool(paper[2].marks)),
        scores=[result.score for _, result in results if result.marks],
        misses=misses,
        slips=Counter((mark.question, mark.slip) for mark in wrong if mark.slip),
    )
    _keep_dropped_scores(output, results)
    return output.write(GRADES, _grades(assignment, results))


def _scores(path: Path) -> dict[str, str]:
    """The scores in a file of grades, however it has been sorted and saved since."""
    table = read_table(path, ("student", "score"))
    if (header := table.find_header("student", "score")) is None:
        raise CoursekitError(f"{path} has lost its student or score column. Restore or move it.")
    return {row["student"]: row["score"] for row in table.records(header).values() if row["score"]}


def _keep_dropped_scores(output: Output, results: list[tuple[str, Result]]) -> None:
    """Grading only the late papers into the same folder must not wipe out the class."""
    path = output.place(GRADES)
    graded = {as_text(student).strip() for student, result in results if result.marks}
    if path.exists() and (dropped := _scores(path).keys() - graded):
        copies = (output.folder / f"grades.old{n}.csv" for n in count(1))
        copy = path.rename(next(filterfalse(Path.exists, copies)))
        output.notes.append(
            f"This run has no score for {len(dropped)} graded before, such as {min(dropped)}. "
            f"The earlier grades are kept in {copy.name}."
        )


def overruled(output: Output, results: list[tuple[str, Result]]) -> dict[str, str]:
    """The students whose score is another in an edited file of grades, each with a note."""
    return {
        student: f"{student} has {score} in the edited {path.name}, which is not the grader's "
        "score, so enter their grade in the sheet yourself."
        for path in output.edited(GRADES)
        for scores in [_scores(path)]
        for student, result in results
        if (score := scores.get(as_text(student).strip()))
        and (result.score is None or number(score) != float(f"{result.score:g}"))
    }


def _grades(assignment: Assignment, results: list[tuple[str, Result]]) -> bytes:
    rows = [["student", "score", "max_score", "status", *assignment.questions]]
    for student, result in results:
        score, status = (f"{result.score:g}", "graded") if result.marks else ("", "needs review")
        marks = [f"{mark.score:g}" for mark in result.marks] or [""] * len(assignment.questions)
        rows.append([as_text(student), score, f"{assignment.max_score:g}", status, *marks])
    return Table(rows, ",", "\r\n", start="").to_bytes()
