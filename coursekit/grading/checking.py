"""The public tests, for students: in a notebook's check cell, or on a saved file."""

import secrets
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from coursekit.errors import CoursekitError
from coursekit.grading.assignment import SETTINGS, Assignment, find_assignment, load_assignment
from coursekit.grading.manual import reminder
from coursekit.grading.marking import Mark, Marker, call_in, used_by
from coursekit.grading.numbers import printed_numbers
from coursekit.grading.reading.cells import Cell, named_assignment, read_cells
from coursekit.grading.reading.paper import Paper
from coursekit.grading.running.kernel import Call, Kernel, kernel_here, run_here
from coursekit.grading.suite import Suite, with_suite


def _numbers(assignment: Assignment, cells: list[Cell]) -> dict[str, Any]:
    shipped = read_cells(assignment.exercise) if assignment.exercise.is_file() else []
    return printed_numbers(shipped) | printed_numbers(cells)


def _bring_data(assignment: Assignment) -> None:
    """A notebook that was downloaded alone still reads `data/`. No file there is replaced."""
    for source in filter(Path.is_file, assignment.data.rglob("*")):
        if not (copy := source.relative_to(assignment.folder)).exists():
            with suppress(OSError):  # the cell that reads it will then name the missing file
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, copy)


class Check:
    """The `check` of the notebook whose variables are `namespace`."""

    def __init__(self, assignment_name: str, namespace: dict[str, Any]) -> None:
        self._assignment = find_assignment(assignment_name)  # now, before any cell changes folder
        self._namespace = namespace
        _bring_data(self._assignment)
        self.arguments: tuple[Any, ...] = ()  # of the last failing call that was too long to print
        with_suite(self._assignment, lambda suite: None, hidden=False)  # the first check is quicker

    def __call__(self, name: str) -> None:
        """Run the public tests of one question, and print the outcome."""
        assignment = self._assignment
        if name not in assignment.all_questions:
            raise CoursekitError(f"{name!r} is not one of: {', '.join(assignment.all_questions)}.")
        if name in assignment.manual:
            print(reminder(name))
        else:
            print(with_suite(assignment, lambda suite: self._mark(suite, name), hidden=False))

    def _mark(self, suite: Suite, name: str) -> Mark:
        questions = self._assignment.questions
        # Only the objects in the kernel are run. The history tells where they came from.
        inputs = enumerate(self._namespace.get("_ih", []))
        history = [Cell(f"input {n}", code) for n, code in inputs]
        paper, numbers = Paper(history, questions), _numbers(self._assignment, history)
        marker, now = Marker(suite, run_here, secrets.randbits(32)), len(paper.statements)

        def test(question: str, kernel: Kernel) -> Mark:
            return marker.test(kernel, questions[question], paper.needs(question, now), numbers)

        mark = test(name, kernel := kernel_here(self._namespace))
        if mark.passed:
            return mark
        used = used_by(name, paper.needs(name, now), questions)
        wrong = {other for other in used if not test(other, kernel_here(self._namespace)).passed}
        return self._offer_call(mark, kernel.calls).blaming(wrong)

    def _offer_call(self, mark: Mark, calls: list[Call]) -> Mark:
        """Keep the arguments of a failing call that cannot be typed, and say how to use them."""
        name = mark.question
        if mark.message.startswith("Not answered"):
            return mark
        shown = [line for line in mark.message.split("\n") if line.startswith(f"{name}(")]
        if not (call := call_in(mark.message, name, calls)) or (shown and "<" not in shown[0]):
            return mark
        self.arguments = call.arguments
        offer = f"To try that call yourself, run: {name}(*check.arguments)"
        return replace(mark, remarks=f"{offer}\n{mark.remarks}".strip())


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
