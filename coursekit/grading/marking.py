"""Marks the answers of one paper."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from typing import Any

from coursekit.grading.assignment import Question
from coursekit.grading.reading.borrowing import borrowed
from coursekit.grading.reading.paper import Paper, Reading
from coursekit.grading.running.execution import Program
from coursekit.grading.running.plain import AnswerError
from coursekit.grading.suite import Failure, Suite
from coursekit.grading.testing import Answer

# Given statements, a name, ready-made names and seconds: that name's value, and any fault so far.
Runner = Callable[[Program, str, dict[str, Any], int], AbstractContextManager[tuple[Any, str]]]


@dataclass(frozen=True)
class Mark:
    """The outcome of one question: all of its marks, or fewer and the reason."""

    question: str
    score: float
    max_score: float
    message: str = ""
    slip: str = ""
    hidden: bool = False  # it passed the public tests, and failed a hidden one
    source: str = ""
    form_only: bool = False  # its tests are all hidden, and a check has seen only its form

    @property
    def passed(self) -> bool:
        return self.score == self.max_score

    @property
    def feedback(self) -> str:
        slip = f"Likely slip: {self.slip}" if self.slip else ""
        return "\n".join(filter(None, [self.message, slip]))

    def blaming(self, earlier: set[str]) -> "Mark":
        """This failure, with the wrong answers that may be its only cause."""
        advice = [
            f"Fix `{name}` first. This answer uses it, and may itself be right."
            for name in sorted(earlier)
        ]
        return replace(self, message="\n".join(filter(None, [*advice, self.message])))

    def __str__(self) -> str:
        if self.passed and self.form_only:
            return f"NOT MARKED YET {self.question}\n    Its form is fine. The grader marks it."
        if self.passed:
            return f"PASSED {self.question}"
        return f"FAILED {self.question}\n    " + self.feedback.replace("\n", "\n    ")


def program_of(reading: Reading) -> Program:
    """The statements of a reading, as plain data."""
    return [(statement.cell, statement.line, statement.source) for statement in reading.statements]


@dataclass(frozen=True)
class Marker:
    """With a `solution`, an answer that calls an earlier, wrong one is given the right one."""

    suite: Suite
    run: Runner
    seed: int
    solution: Paper | None = None

    def mark_paper(self, paper: Paper, numbers: dict[str, Any]) -> list[Mark]:
        """Every question, in order."""
        marks: list[Mark] = []
        wrong: set[str] = set()
        for question in self.suite.assignment.questions.values():
            marks.append(self.mark(paper, question, numbers, wrong))
            is_doubtful = self.solution and len(paper.readings(question.name)) > 1
            if not marks[-1].passed or is_doubtful:  # a later answer may call the other version
                wrong.add(question.name)
        return marks

    def mark(
        self, paper: Paper, question: Question, numbers: dict[str, Any], wrong: set[str]
    ) -> Mark:
        """One question. Any fair reading of the answer may earn it; the first gives feedback."""
        name, marks = question.name, question.marks
        attempts = [(reading, set[str]()) for reading in paper.readings(name)]
        if not attempts:
            return Mark(name, 0, marks, f"No cell defines `{name}`. Was it deleted or renamed?")
        suspects = wrong & set().union(*(reading.uses for reading, _ in attempts))
        if self.solution and (replaced := set(filter(self.solution.is_function, suspects))):
            attempts[:0] = [(reading, replaced) for reading in paper.readings(name, replaced)]
        failed: list[Mark] = []
        for reading, supplied in attempts:
            own = [s.source for s in reading.statements if name in s.binds | s.changes]
            source = "\n".join(own)[:5000]
            failure = self._attempt(question, reading, supplied, numbers)
            if failure is None:
                return Mark(name, marks, marks, source=source, form_only=self.suite.form_only(name))
            score = question.score(failure.earned)
            failed.append(
                Mark(name, score, marks, failure.message, failure.slip, failure.hidden, source)
            )
        return failed[0] if self.solution else failed[0].blaming(suspects)

    def _attempt(
        self, question: Question, reading: Reading, supplied: set[str], numbers: dict[str, Any]
    ) -> Failure | None:
        if library := borrowed(question, reading.statements, supplied):
            return Failure(
                f"This answer relies on `{library}`. The question asks for your own version, "
                "so it gets no marks.",
                "The answer calls a library's version.",
            )
        with ExitStack() as running:
            try:
                right = {name: running.enter_context(self._right(name))[0] for name in supplied}
                value, fault = running.enter_context(
                    self.run(program_of(reading), question.name, right, question.seconds)
                )
            except AnswerError as error:
                return Failure(str(error))
            failure = self.suite.run(Answer(question.name, value), numbers, self.seed)
        if failure and fault:
            return replace(failure, message=f"{fault}\n{failure.message}")
        return failure

    def _right(self, name: str) -> AbstractContextManager[tuple[Any, str]]:
        """The solution's version runs in a process of its own, so that its source stays there."""
        assert self.solution
        seconds = self.suite.assignment.questions[name].seconds
        return self.run(program_of(self.solution.readings(name)[0]), name, {}, seconds)
