"""Marks the answers of one paper."""

import textwrap
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import Any

from coursekit.grading.assignment import Question
from coursekit.grading.comparing import as_code
from coursekit.grading.doubts import (
    SAVED_CHECK,
    doubt,
    loops_all_end,
    out_of_order,
    run_differently,
)
from coursekit.grading.reading.borrowing import borrowed
from coursekit.grading.reading.paper import Paper
from coursekit.grading.reading.statements import Statement
from coursekit.grading.running.kernel import Call, Kernel, Runner
from coursekit.grading.running.limits import is_overdue
from coursekit.grading.running.plain import AnswerError
from coursekit.grading.running.run import Run
from coursekit.grading.suite import Failure, Suite
from coursekit.grading.testing import Answer

BUDGET = 5  # times the sum of its questions' limits, for all that one paper does
GRACE = 3  # times its limit, for an answer that is slow but cannot be in an endless loop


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
    doubt: str = ""  # why a person must look at this failure
    remarks: str = ""  # what else a check has to tell the student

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
        verdict, details = ("PASSED", "") if self.passed else ("FAILED", self.feedback)
        if self.passed and self.form_only:
            verdict, details = "NOT MARKED YET", "Its form is fine. The grader marks it."
        details = textwrap.indent("\n".join(filter(None, [details, self.remarks])), "    ")
        return f"{verdict} {self.question}\n{details}".rstrip()


def used_by(name: str, statements: list[Statement], questions: Collection[str]) -> set[str]:
    """The other questions whose answers these statements use."""
    return {read for s in statements for read in s.reads if read in questions} - {name}


@dataclass(frozen=True)
class Marker:
    """With a `solution`, an answer that calls an earlier, wrong one is given the right one."""

    suite: Suite
    runner: Runner
    seed: int
    solution: Paper | None = None

    def mark_paper(self, paper: Paper, numbers: dict[str, Any]) -> list[Mark]:
        """Run the paper, and test every answer on the way."""
        marks: list[Mark] = []
        proven: dict[str, list[Statement] | None] = {}
        with closing(self._run(paper)) as run:
            for name, question in self.suite.assignment.questions.items():
                mark, proven[name] = self._mark(paper, run, question, numbers, proven)
                marks.append(mark)
        return marks

    def test(
        self,
        kernel: Kernel,
        question: Question,
        needs: list[Statement],
        numbers: dict[str, Any],
        supplied: Collection[str] = (),
    ) -> Mark:
        """The answer as it now stands in the kernel. Checks and the grader both come here."""
        name, marks = question.name, question.marks
        source = "\n".join(s.source for s in needs if name in s.binds | s.changes)[:5000]
        kernel.guard.seconds = question.seconds * (GRACE if loops_all_end(needs) else 1)
        before, kernel.calls = kernel.guard.used, []
        failure = self._failure(kernel, question, needs, numbers, supplied)
        used, message = kernel.guard.used - before, failure.message if failure else ""
        remarks = "" if self.solution else _remarks(kernel, question, used, message)
        mark = Mark(name, marks, marks, source=source, remarks=remarks)
        if failure is None:
            return replace(mark, form_only=self.suite.form_only(name))
        score = question.score(failure.earned)
        return replace(
            mark, score=score, message=failure.message, slip=failure.slip, hidden=failure.hidden
        )

    def _failure(
        self,
        kernel: Kernel,
        question: Question,
        needs: list[Statement],
        numbers: dict[str, Any],
        supplied: Collection[str],
    ) -> Failure | None:
        value, origin, missing = None, "", None
        try:
            value, origin = kernel.look_up(question.name, record=not self.solution)
        except AnswerError as error:
            missing = Failure(str(error))
        if library := borrowed(question, needs, supplied, origin):
            return Failure(
                f"This answer relies on `{library}`. The question asks for your own version, "
                "so it gets no marks.",
                "The answer calls a library's version.",
            )
        answer = Answer(question.name, value)
        failure = missing or self.suite.run(answer, numbers, self.seed)
        form = "" if callable(value) else answer.wrong_form(question.form)
        if failure and failure.hidden and form:  # its check has said so, too
            return Failure(form, earned=failure.earned)
        return failure

    def _run(self, paper: Paper) -> Run:
        limits = [question.seconds for question in self.suite.assignment.questions.values()]
        return Run(paper.statements, self.runner, max(limits, default=0), BUDGET * sum(limits))

    def _mark(
        self,
        paper: Paper,
        run: Run,
        question: Question,
        numbers: dict[str, Any],
        proven: dict[str, list[Statement] | None],
    ) -> tuple[Mark, list[Statement] | None]:
        """The best try at one question and, if it passed, its statements.

        Among equal tries, the first gives the feedback.
        """
        name, tries = question.name, []
        for moment in paper.moments(name):
            needs = paper.needs(name, moment)
            # An answer that passed may be spoiled by now: a new version, or a helper's name reused.
            wrong = {
                other
                for other, then in proven.items()
                if then is None or (self.solution and then != paper.needs(other, moment))
            }
            suspects = used_by(name, needs, wrong)
            # Reading can miss an indirect call, so any wrong function that is used is replaced.
            used = used_by(name, paper.statements[:moment], wrong)
            replaced = set(filter(self.solution.is_function, used)) if self.solution else set()
            options = [replaced, set()] if replaced & suspects else [set(), replaced]
            for supplied in options[: 1 + bool(replaced)]:
                with self._right(supplied) as functions:
                    run.supply(functions, retry=needs)
                    mark = self._try(paper, run, question, numbers, moment, supplied)
                if mark.passed:
                    return mark, needs
                tries.append(mark if self.solution else mark.blaming(suspects))
            if any(mark.hidden for mark in tries) and not paper.is_function(name):
                break  # or a list of guesses would earn a value that only hidden tests judge
        best = max(tries, key=lambda mark: mark.score)
        doubts = [mark.doubt for mark in tries if mark.doubt]
        if name in paper.passed and not any(mark.hidden for mark in tries):
            doubts.append(SAVED_CHECK)
        return (replace(best, doubt=doubts[0]) if doubts else best), None

    def _try(
        self,
        paper: Paper,
        run: Run,
        question: Question,
        numbers: dict[str, Any],
        moment: int,
        supplied: set[str],
    ) -> Mark:
        name = question.name
        needs = paper.needs(name, moment, supplied)
        kernel = run.to(moment)
        mark = self.test(kernel, question, needs, numbers, supplied)
        if mark.passed:
            run.is_fresh = False
            return mark
        if not run.is_fresh:
            # Earlier tests may have spoiled the paper's state, and it could now quote hidden ones.
            is_settled = is_overdue(kernel.guard.verdict) and not question.partial
            run.close()
            kernel = run.to(moment)
            if not is_settled:
                mark = self.test(kernel, question, needs, numbers, supplied)
        related = paper.related(name, moment, supplied)
        faults = {s: run.faults[s] for s in [*needs, *related] if s in run.faults}
        run.close()
        if mark.passed:
            return mark
        message = mark.message
        if message.startswith(f"`{name}` is not defined"):
            message = "" if faults else f"No cell defines `{name}`. Was it deleted or renamed?"
        if not mark.hidden:
            message = "\n".join(filter(None, [next(iter(faults.values()), ""), message]))
        why = doubt(mark.message, related, faults) or out_of_order(paper, needs, faults)
        why = why or run_differently(message, needs, paper.statements[:moment])
        if supplied and "'tuple' object has no attribute" in message:
            why = "may be right, but it needs the named fields of an earlier answer that is wrong."
        if borrowed(question, needs, supplied, surely=True):
            why = ""  # it would get no marks on any machine
        elif library := borrowed(question, needs, supplied):
            why = f"is next to code that uses `{library}`. Is that only for a comparison?"
        if why and mark.hidden:  # students see this at once, so it must not quote a hidden test
            why = "fails a hidden test, and the cause may be this machine."
        return replace(mark, message=message, doubt=why)

    @contextmanager
    def _right(self, names: set[str]) -> Iterator[dict[str, Any]]:
        """The solution's versions run in a process of their own, so their source stays there."""
        if not (names and self.solution):
            yield {}
            return
        with closing(self._run(self.solution)) as run:
            kernel = run.to(max(self.solution.moments(name)[0] for name in names))
            yield {n: (kernel.look_up(n)[0], self.solution.parameters(n)) for n in names}


def call_in(message: str, name: str, calls: list[Call]) -> Call | None:
    """The call that the feedback shows or, if it shows none, the last."""
    for call in reversed(calls if f"{name}(" in message else []):
        if f"{name}({', '.join(map(as_code, call.arguments))})" in message:
            return call
    return calls[-1] if calls else None


def _remarks(kernel: Kernel, question: Question, used: float, message: str) -> str:
    lines = []
    if (call := call_in(message, question.name, kernel.calls)) and call.printed:
        lines += ["It printed:", textwrap.indent(call.printed, "  | ", lambda _: True)]
    if used > question.seconds / 3 and not kernel.guard.verdict:
        lines.append(
            f"Warning: it took {used:.1f} s, and the limit for a call is {question.seconds:g} s. "
            "The grader may be slower and has more tests, so make it faster."
        )
    return "\n".join(lines)
