"""What an assignment's tests work with: the `answer` fixture, and `shown_as`."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from coursekit.grading.comparing import (
    Difference,
    as_code,
    first_difference,
    form_of,
    fraction_right,
    show,
)
from coursekit.grading.running.execution import copied
from coursekit.grading.running.plain import AnswerError, Opaque
from coursekit.grading.running.watching import WATCH

Function = Callable[..., Any]
Slips = Mapping[str, Function]
EARLY_ROUNDING = "This is close. If you rounded on the way, keep more digits until the end."
SWAPPED = "The two results are swapped."
WHOLE_NUMBERS = (
    "The result is an array of whole numbers, which drops the fraction of whatever is stored in "
    "it. Create the array with `dtype=float`."
)
IN_PLACE = (
    "The function changes {} in place, so its caller's copy changes too. `a -= b` and "
    "`a[i] = b` do that. Write `a = a - b`, or work on `a.copy()`."
)


class WrongAnswer(AssertionError):
    """The feedback on a wrong answer, the slip that it matches, and the fraction that is right."""

    def __init__(self, message: str, slip: str = "", earned: float = 0.0) -> None:
        super().__init__(message)
        self.slip, self.earned = slip, earned


@dataclass(frozen=True)
class _Trial:
    """What the answer gave for some arguments, as evidence for or against each slip."""

    args: tuple[Any, ...]
    received: Any
    slips: Slips
    tolerances: tuple[float, float]

    def agrees(self, value: Any) -> bool:
        return first_difference(value, self.received, *self.tolerances) is None

    def allows(self, slip: str) -> bool:
        try:
            return slip not in self.slips or self.agrees(_result(self.slips[slip], self.args))
        except Exception:  # a wrong formula may fail on this input
            return False


def shown_as(text: str, function: Function) -> Function:
    """`function`, to be passed to an answer, and printed as `text` in the feedback."""
    labelled: Any = partial(function)
    labelled.shown_as = text
    return labelled


class Answer:
    """The student's function or variable. Arguments and results are copied as plain data."""

    def __init__(self, name: str, value: Any, names_slips: bool = True) -> None:
        self.name, self._value, self._names_slips = name, value, names_slips
        self.in_place, self.confirms_slips = True, True  # the suite sets them from the assignment
        self._trials: list[_Trial] = []
        self._held: tuple[WrongAnswer, list[str]] | None = None

    @property
    def value(self) -> Any:
        """What the student's variable holds."""
        if isinstance(self._value, Opaque) and self._value.kind == "ellipsis":
            raise WrongAnswer(f"Not answered yet: `{self.name}` is still `...`")
        return self._value

    def __call__(self, *args: Any, **options: Any) -> Any:
        """Call the student's function."""
        result, changed = self._watched(args, options)
        if changed:
            raise WrongAnswer("", IN_PLACE.format(f"its argument number {changed[0] + 1}"))
        return result

    def matches(
        self,
        reference: Function,
        *args: Any,
        slips: Slips | None = None,
        rtol: float = 1e-6,
        atol: float = 1e-9,
    ) -> None:
        """Require that the student's function and `reference` agree on these arguments.

        One input can fit a slip by chance. So a failure that fits one is held until the test
        ends, and the slip is named only if it explains the other calls too.
        """
        try:
            received, changed = self._watched(args, {})
        except AnswerError as error:
            if str(error).startswith("Not answered"):
                raise
            raise WrongAnswer(f"{self._call(args)}\n{error}") from None
        trial = _Trial(args, received, slips or {}, (rtol, atol))
        if self.confirms_slips:
            self._trials.append(trial)
        if self._held:
            return
        if changed:
            name = _parameters(reference, args)[changed[0]]
            which = f"`{name}`" if name else f"its argument number {changed[0] + 1}"
            raise WrongAnswer(self._call(args), IN_PLACE.format(which))
        expected = _result(reference, args)
        if difference := first_difference(expected, received, rtol, atol):
            lines = [self._call(args), *_described(difference, reveal=True)]
            if received is None:
                lines.append("It returned None. Is a `return` missing?")
            failure = WrongAnswer("\n".join(lines), _general_slip(expected, trial, difference))
            if not (suspects := self._suspects(trial)):
                raise failure
            self._held = failure, suspects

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
        trial = _Trial(args, self.value, slips or {}, (rtol, atol))
        expected = _result(reference, args)
        if difference := first_difference(expected, self.value, rtol, atol):
            slip = " Or: ".join(self._suspects(trial)) or _general_slip(expected, trial, difference)
            if not slip and _is_close(expected, self.value, atol):
                slip = EARLY_ROUNDING
            message = "\n".join(_described(difference, reveal=False))
            raise WrongAnswer(message, slip, fraction_right(expected, self.value, rtol, atol))

    def slip(self, sentence: str, *, when: Any) -> None:
        """Fail with this named slip if `when` is true. For tests that have no reference."""
        if when:
            raise WrongAnswer("", sentence)

    def held_failure(self) -> WrongAnswer | None:
        """The failure that `matches` has held back, with the slips that explain every call."""
        if not self._held:
            return None
        (failure, suspects), self._held = self._held, None
        true = (slip for slip in suspects if all(trial.allows(slip) for trial in self._trials))
        failure.slip = " Or: ".join(true) or failure.slip
        return failure

    def wrong_form(self, example: Any) -> str:
        """What is wrong with the answer's form, if anything. `example` may be None."""
        try:
            found = form_of(self.value)
        except WrongAnswer as blank:
            return str(blank)
        if example is not None and found != form_of(example):
            return f"Its form should be {form_of(example)}, and is {found[:400]}."
        if found == "None" or "..." in found or isinstance(self.value, Opaque):
            return f"`{self.name}` is not a finished answer: it is {found[:400]}."
        return ""

    def _watched(self, args: tuple[Any, ...], options: dict[str, Any]) -> tuple[Any, list[int]]:
        if not callable(self.value):
            raise WrongAnswer(f"`{self.name}` should be a function, but is {show(self.value)}.")
        if self.in_place:
            return self.value(*args, **options), []
        return self.value(*args, **options, **{WATCH: True})

    def _suspects(self, trial: _Trial) -> list[str]:
        return list(filter(trial.allows, trial.slips)) if self._names_slips else []

    def _call(self, args: tuple[Any, ...]) -> str:
        """The call as a student can paste it. Their parameters may have any names."""
        return f"{self.name}({', '.join(map(as_code, args))})"


def _result(function: Function, args: tuple[Any, ...]) -> Any:
    """Each function gets its own copy of the arrays, so that none can spoil them for the next."""
    return copied(function(*(a.copy() if isinstance(a, np.ndarray) else a for a in args)))


def _parameters(reference: Function, args: tuple[Any, ...]) -> list[str]:
    """The name of each argument, or "" where the reference gives it none."""
    parameters = inspect.signature(reference).parameters.values()
    names = [p.name if p.kind is p.POSITIONAL_OR_KEYWORD else "" for p in parameters]
    return (names + [""] * len(args))[: len(args)]


def _described(difference: Difference, reveal: bool) -> list[str]:
    lines = []
    if difference.where:
        place = ", ".join(difference.where)
        is_counted = not all(part.startswith("field") for part in difference.where)
        lines.append(f"It first goes wrong at {place}{' (counting from 0)' * is_counted}.")
    if reveal:
        lines.append(f"  expected: {show(difference.expected)}")
    return [*lines, f"  received: {show(difference.received)}", *filter(None, [difference.remark])]


def _general_slip(expected: Any, trial: _Trial, difference: Difference) -> str:
    """A slip that can be recognised in any question."""
    if isinstance(expected, tuple) and len(expected) == 2 and trial.agrees(expected[::-1]):
        return SWAPPED
    got, wanted = difference.received, difference.expected
    is_whole = isinstance(got, np.ndarray | np.integer) and got.dtype.kind == "i"
    are_real = isinstance(wanted, np.ndarray | float) and np.asarray(wanted).dtype.kind == "f"
    is_truncated = is_whole and are_real and got.shape == np.shape(wanted) and np.any(wanted % 1)
    return WHOLE_NUMBERS if is_truncated else ""


def _is_close(expected: Any, received: Any, atol: float) -> bool:
    """Within what rounding each step to the asked precision can add up to, and no further."""
    bounds = ((0.02, 2.5 * atol), (0, 40 * atol))
    return all(first_difference(expected, received, *bound) is None for bound in bounds)
