"""What the searches share: they ask a function for values alone, and count how often."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from coursekit.optimize.gradient import Function, Point
from coursekit.tracing import Step, Stop


@dataclass(frozen=True, eq=False)
class SearchStep(Step):
    """What a search has cost so far, in `evaluations` of the function, and what it has found."""

    iteration: int
    evaluations: int = field(kw_only=True)
    best_point: Point = field(kw_only=True)
    best_value: float = field(kw_only=True)


class Tally:
    """A function that counts its calls and remembers its lowest point.

    Where the function is undefined (NaN), its value counts as infinite, so searches keep away.
    """

    def __init__(self, function: Function) -> None:
        self.function = function
        self.evaluations = 0
        self.best_point: Point = None
        self.best_value = math.inf

    def __call__(self, point: Point) -> float:
        value = _as_value(self.function(point.copy() if np.ndim(point) else float(point)))
        self.evaluations += 1
        if self.best_point is None or value < self.best_value:
            self.best_point, self.best_value = point, value
        return value

    @property
    def so_far(self) -> dict[str, Any]:
        """The fields that every `SearchStep` has, by name."""
        return {
            "evaluations": self.evaluations,
            "best_point": self.best_point,
            "best_value": self.best_value,
        }

    def finish(self) -> Stop:
        """The ending of a search that has spent its budget."""
        if self.best_value == math.inf:
            raise ValueError(
                f"The function was NaN or infinite at all {self.evaluations:,} points tried. "
                "Search where it is defined."
            )
        message = f"The lowest of {self.evaluations:,} values tried is {self.best_value:.6g}."
        return Stop("finished", message)


def as_bounds(bounds: ArrayLike) -> tuple[Point, Point]:
    """The corners of a box: floats for one (low, high) pair, arrays for a list of pairs."""
    box = np.array(bounds, dtype=np.float64)
    if not (box.size and box.ndim in (1, 2) and box.shape[-1] == 2 and np.isfinite(box).all()):
        raise ValueError(
            f"bounds must be a finite (low, high) pair, or one for each coordinate; got {bounds!r}."
        )
    low, high = box.T
    if np.any(low > high):
        raise ValueError(f"In bounds, each low must be at most its high; got {bounds!r}.")
    return low, high


def _as_value(result: Any) -> float:
    if result is None:
        raise TypeError("The function returned None. Is its `return` missing?")
    if np.size(result) != 1:
        raise ValueError(
            f"The function must return one number, not an array of shape {np.shape(result)}. "
            "Take the sum or the mean."
        )
    value = float(np.asarray(result).item())
    return math.inf if math.isnan(value) else value
