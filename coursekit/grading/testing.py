"""What an assignment's tests work with: the `answer` fixture, and `shown_as`."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from coursekit.grading.comparing import as_code, first_difference, show
from coursekit.grading.running.execution import copied
from coursekit.grading.running.plain import AnswerError, Opaque

Function = Callable[..., Any]
Slips = Mapping[str, Function]


class WrongAnswer(AssertionError):
    """The feedback on a wrong answer, and the known slip that it matches, if any."""

    def __init__(self, message: str, slip: str = "") -> None:
        super().__init__(message)
        self.slip = slip


def shown_as(text: str, function: Function) -> Function:
    """`function`, to be passed to an answer, and printed as `text` in the feedback."""
    labelled: Any = partial(function)
    labelled.shown_as = text
    return labelled


class Answer:
    """The student's function or variable. Arguments and results are copied as plain data."""

    def __init__(self, name: str, value: Any) -> None:
        self.name, self._value = name, value

    @property
    def value(self) -> Any:
        """What the student's variable holds."""
        if isinstance(self._value, Opaque) and self._value.kind == "ellipsis":
            raise WrongAnswer(f"Not answered yet: `{self.name}` is still `...`")
        return self._value

    def __call__(self, *args: Any, **options: Any) -> Any:
        """Call the student's function."""
        if not callable(self.value):
            raise WrongAnswer(f"`{self.name}` should be a function, but is {show(self.value)}.")
        return self.value(*args, **options)

    def matches(
        self,
        reference: Function,
        *args: Any,
        slips: Slips | None = None,
        rtol: float = 1e-6,
        atol: float = 1e-9,
    ) -> None:
        """Require that the student's function and `reference` agree on these arguments."""
        try:
            received = self(*args)
        except AnswerError as error:
            if str(error).startswith("Not answered"):
                raise
            raise WrongAnswer(f"{self._call(args)}\n{error}") from None
        self._compare(received, reference, args, slips or {}, (rtol, atol), reveal=True)

    def equals(
        self,
        reference: Function,
        *args: Any,
        slips: Slips | None = None,
        rtol: float = 0.0,
        atol: float = 0.006,
    ) -> None:
        """Require that the student's variable holds `reference(*args)`, to two decimals.

        The feedback says where the work goes wrong, and keeps the right value to itself.
        """
        self._compare(self.value, reference, args, slips or {}, (rtol, atol), reveal=False)

    def slip(self, sentence: str, *, when: Any) -> None:
        """Fail with this named slip if `when` is true. For tests that have no reference."""
        if when:
            raise WrongAnswer("", sentence)

    def _compare(
        self,
        received: Any,
        reference: Function,
        args: tuple[Any, ...],
        slips: Slips,
        tolerances: tuple[float, float],
        reveal: bool,
    ) -> None:
        difference = first_difference(_result(reference, args), received, *tolerances)
        if difference is None:
            return
        lines = [self._call(args)] if reveal else []
        if difference.where:
            place = ", ".join(difference.where)
            is_counted = not all(part.startswith("field") for part in difference.where)
            lines.append(f"It first goes wrong at {place}{' (counting from 0)' * is_counted}.")
        if reveal:
            lines.append(f"  expected: {show(difference.expected)}")
        lines += [f"  received: {show(difference.received)}", difference.remark]
        if received is None and reveal:
            lines.append("It returned None. Is a `return` missing?")
        named = (s for s, wrong in slips.items() if _explains(wrong, args, received, tolerances))
        raise WrongAnswer("\n".join(filter(None, lines)), next(named, ""))

    def _call(self, args: tuple[Any, ...]) -> str:
        """The call as a student can paste it. Their parameters may have any names."""
        return f"{self.name}({', '.join(map(as_code, args))})"


def _result(function: Function, args: tuple[Any, ...]) -> Any:
    """Each function gets its own copy of the arrays, so that none can spoil them for the next."""
    return copied(function(*(a.copy() if isinstance(a, np.ndarray) else a for a in args)))


def _explains(
    slip: Function, args: tuple[Any, ...], received: Any, tolerances: tuple[float, float]
) -> bool:
    try:
        return first_difference(_result(slip, args), received, *tolerances) is None
    except (ArithmeticError, ValueError, AnswerError):  # a wrong formula may fail on this input
        return False
