"""Gradient descent."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from coursekit.checks import check_number
from coursekit.optimize.docs import documented
from coursekit.optimize.stopping import StoppingRule
from coursekit.tracing import Step, Steps

Point: TypeAlias = Any  # a float or an array of floats: the same arithmetic serves both
Function: TypeAlias = Callable[[Point], Any]
Schedule: TypeAlias = Callable[[int], float]


@documented
@dataclass(frozen=True, eq=False)
class GradientStep(Step):
    """Where the descent stands after `iteration` updates, and what it is about to apply.

    Attributes
    ----------
    $gradient_fields
    """

    iteration: int
    point: Point
    gradient: Point
    learning_rate: float


@documented
def gradient_descent(
    gradient: Function,
    start: Point,
    learning_rate: float | Schedule,
    max_iter: int = 1000,
    tol: float | None = 1e-8,
) -> Steps[GradientStep]:
    r"""Walk downhill: :math:`x \leftarrow x - \eta \nabla f(x)`.

    Parameters
    ----------
    $gradient
    $start
    $learning_rate
    $max_iter
    $tol

    Yields
    ------
    GradientStep
        The start, and then the point after each update. A run that diverges ends with a warning.

    Examples
    --------
    >>> [step.point for step in gradient_descent(lambda x: 2 * x, 4.0, 0.25, max_iter=4)]
    [4.0, 2.0, 1.0, 0.5, 0.25]
    """
    rate_at, stopping = as_schedule(learning_rate), StoppingRule(max_iter, tol)
    point, t = as_point(start), 0
    while True:
        slope, rate = evaluate(gradient, point), rate_at(t)
        yield GradientStep(t, point, slope, rate)
        if stop := stopping.check(t, slope):
            return stop
        point = point - rate * slope
        t += 1


def as_schedule(learning_rate: float | Schedule) -> Schedule:
    """A rate as a function of the iteration, whether or not it changes."""
    if callable(learning_rate):
        return lambda t: check_number(f"learning_rate({t})", learning_rate(t), at_least=0)
    rate = check_number("learning_rate", learning_rate, above=0)
    return lambda t: rate


def as_point(start: Point) -> Point:
    """A float, or a float array that the caller cannot change afterwards."""
    point = np.array(start, dtype=np.float64)
    if point.size == 0 or not np.isfinite(point).all():
        raise ValueError(f"start must hold finite numbers; got {start!r}.")
    return point if point.ndim else float(point)


def evaluate(gradient: Function, point: Point) -> Point:
    """Call the user's gradient, and check that it has the point's shape."""
    try:
        result = gradient(point.copy() if isinstance(point, np.ndarray) else point)
    except OverflowError:  # plain floats raise where arrays give inf
        return point * math.inf
    if result is None:
        raise TypeError("The gradient function returned None. Is its `return` missing?")
    slope = np.array(result, dtype=np.float64)
    if slope.shape != np.shape(point):
        raise ValueError(
            f"The gradient has shape {slope.shape} but the point has shape {np.shape(point)}. "
            "Return one partial derivative for each coordinate."
        )
    return slope if slope.ndim else float(slope)
