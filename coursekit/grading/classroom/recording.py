"""Turns an assignment, and each graded paper, into what the record keeps of them."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path

from coursekit.grading.assignment import Assignment
from coursekit.grading.classroom.grader import Result, papers_of
from coursekit.grading.classroom.intake.submissions import Submission
from coursekit.grading.classroom.results.record import Answer, HandIn, Item, digest, save_parts
from coursekit.grading.handout import SOLUTION, manual_cells
from coursekit.grading.manual import Part, model_answers, written_answers
from coursekit.grading.reading.cells import Unreadable, named_assignment, parse_cells, read_cells


def items_of(assignment: Assignment, out: Path) -> dict[str, Item]:
    """The questions, each with the solution's answer."""
    solution, written = read_cells(assignment.solution), model_answers(assignment)
    solved = [cell.source for cell in solution if cell.is_code and SOLUTION.search(cell.source)]
    items = {}
    for name, places in manual_cells(assignment, solution).items():
        question, model = (
            assignment.manual[name],
            Answer(written=save_parts(out, written[name].parts)),
        )
        texts = (
            SOLUTION.sub("", c.source).strip() for c in solution[: places[0] + 1] if not c.is_code
        )
        *_, text = "", *filter(None, texts)
        items[name] = Item(question.marks, True, list(question.rubric), model, text)
    for name, question in assignment.questions.items():
        own = (
            code for code in solved if re.search(rf"^(def |class )?{name}\b", code, re.MULTILINE)
        )
        source = SOLUTION.sub(lambda block: block[2].rstrip(), "\n".join(own))
        items[name] = Item(question.marks, model=Answer(source=source))
    return {name: items[name] for name in assignment.all_questions}


def best_result(results: list[Result]) -> Result | None:
    """A group's paper is graded with each member's numbers, since it may have used any of them."""
    return max(results, key=lambda r: (bool(r.marks), r.score or 0, len(r.certain)), default=None)


def hand_in_of(
    assignment: Assignment, submission: Submission, result: Result | None, out: Path
) -> HandIn:
    """A hand-in, with its marks if the assignment has tests, and with its written answers."""
    contents = set()
    for file in submission.files:
        with suppress(Unreadable):
            contents.add(hashlib.sha256(file.read()).hexdigest())
    needs_review = result is not None and result.score is None
    result = result or Result()
    answers = {
        mark.question: Answer(mark.score, mark.message, mark.slip, mark.hidden, mark.source)
        for mark in result.marks or result.certain
    }
    note = result.note
    try:
        for name, parts in _written(assignment, submission).items():
            answers[name] = Answer(written=save_parts(out, parts))
    except Unreadable as error:
        note, needs_review = note if needs_review else str(error), True
    return HandIn(
        submission.student, digest(sorted(contents)), answers, needs_review, note, result.for_staff
    )


def _written(assignment: Assignment, submission: Submission) -> dict[str, tuple[Part, ...]]:
    """The answers in all of a student's notebooks, so that no work is missed."""
    if not assignment.manual:
        return {}
    papers = [
        (name, content)
        for name, content in papers_of(submission)
        if named_assignment(parse_cells(name, content)) in (None, assignment.name)
    ]
    papers = [paper for paper in papers if paper[0].lower().endswith(".ipynb")] or papers
    if not papers:
        raise Unreadable(f"There is no notebook or script for {assignment.name}.")
    found = [written_answers(assignment, name, content) for name, content in papers]
    return {
        name: sum(dict.fromkeys(answers[name].parts for answers in found), ())
        for name in assignment.manual
    }
