"""Checks of parameters, with errors that name the parameter and what it may be."""

import math
from collections.abc import Collection, Sized
from numbers import Integral, Real
from typing import Any


def check_number(
    name: str,
    value: Any,
    *,
    above: float | None = None,
    at_least: float | None = None,
    below: float | None = None,
    at_most: float | None = None,
    whole: bool = False,
) -> Any:
    """Return `value` as a plain int or float, if it is a finite number within the bounds."""
    number: Any = value
    if (
        isinstance(value, Integral if whole else Real)
        and not isinstance(value, bool)
        and math.isfinite(number)
        and (above is None or number > above)
        and (at_least is None or number >= at_least)
        and (below is None or number < below)
        and (at_most is None or number <= at_most)
    ):
        return int(number) if whole else float(number)
    bounds = {"above": above, "at least": at_least, "below": below, "at most": at_most}
    wanted = " and ".join(f"{words} {at:g}" for words, at in bounds.items() if at is not None)
    kind = "a whole number" if whole else "a finite number"
    raise ValueError(f"{name} must be {kind}{', ' + wanted if wanted else ''}; got {value!r}.")


def check_choice(name: str, value: Any, choices: Collection[Any]) -> Any:
    """Return `value`, if it is one of the choices."""
    if value not in list(choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")
    return value


def check_lengths(**columns: Sized) -> None:
    """Require one entry for each example in every column, and at least one example."""
    lengths = {name: len(column) for name, column in columns.items()}
    if len(set(lengths.values())) != 1 or 0 in lengths.values():
        raise ValueError(f"These must have the same length, of at least 1; got {lengths}.")
