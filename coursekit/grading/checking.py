"""The public tests, for students: in a notebook's check cell, or on a saved file."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from coursekit.errors import CoursekitError
from coursekit.grading.assignment import SETTINGS, Assignment, find_assignment, load_assignment
from coursekit.grading.manual import reminder
from coursekit.grading.marking import Mark, Marker
from coursekit.grading.numbers import printed_numbers
from coursekit.grading.reading.cells import Cell, named_assignment, read_cells
from coursekit.grading.reading.paper import Paper
from coursekit.grading.running.execution import copied
from coursekit.grading.running.plain import AnswerError
from coursekit.grading.suite import Suite, with_suite


def _numbers(assignment: Assignment, cells: list[Cell]) -> dict[str, Any]:
    shipped = read_cells(assignment.exercise) if assignment.exercise.is_file() else []
    return printed_numbers(shipped) | printed_numbers(cells)


def live_checker(assignment_name: str, namespace: dict[str, Any]) -> Callable[[str], None]:
    """`check`, for the notebook whose variables are `namespace`."""
    assignment = find_assignment(assignment_name)  # now, before any cell changes folder
    with_suite(assignment, lambda suite: None, hidden=False)  # so that the first check is quick
    return lambda name: print(
        reminder(name) if name in assignment.manual else _check_live(assignment, name, namespace)
    )


def _check_live(assignment: Assignment, name: str, namespace: dict[str, Any]) -> Mark:
    questions = assignment.questions
    if name not in questions:
        raise CoursekitError(f"{name!r} is not one of: {', '.join(questions)}.")
    history = [Cell(f"input {n}", code) for n, code in enumerate(namespace.get("_ih", []))]
    # Only the objects in the kernel are run. The history tells where they came from.
    start = Cell("start", "\n".join(f"{question} = ..." for question in questions))
    now = Cell("now", "\n".join(f"check({question!r})" for question in questions))
    paper, numbers = Paper([start, *history, now], questions), _numbers(assignment, history)

    @contextmanager
    def look_up(program: Any, answer: str, *_: Any) -> Iterator[tuple[Any, str]]:
        if answer not in namespace:
            raise AnswerError(f"`{answer}` is not defined. Run the cell with your answer first.")
        yield copied(namespace[answer]), ""

    def work(suite: Suite) -> Mark:
        marker = Marker(suite, look_up, secrets.randbits(32))
        mark = marker.mark(paper, questions[name], numbers, set())
        used = set() if mark.passed else paper.readings(name)[0].uses
        return mark.blaming(
            {
                other
                for other in used
                if not marker.mark(paper, questions[other], numbers, set()).passed
            }
        )

    return with_suite(assignment, work, hidden=False)


def check_file(path: Path, assignment_name: str | None = None) -> list[Mark]:
    """How each answer in a saved notebook or script does, read as the grader will read it."""
    from coursekit.grading.running.processes import Processes  # a browser has no processes

    cells = read_cells(path)
    if assignment_name:
        assignment = find_assignment(assignment_name)
    elif named := named_assignment(cells):
        assignment = find_assignment(named, near=path.parent)
    elif (path.parent / SETTINGS).is_file():
        assignment = load_assignment(path.parent)
    else:
        raise CoursekitError(f"{path} does not name its assignment. Add --assignment NAME.")
    paper = Paper(cells, assignment.questions)

    def work(suite: Suite) -> list[Mark]:
        marker = Marker(suite, Processes(assignment.data), secrets.randbits(32))
        return marker.mark_paper(paper, _numbers(assignment, cells))

    return with_suite(assignment, work, hidden=False)
