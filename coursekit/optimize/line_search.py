"""Gradient descent that finds its own step size by backtracking line search."""

from dataclasses import dataclass

import numpy as np

from coursekit.checks import check_number
from coursekit.optimize.docs import documented
from coursekit.optimize.gradient import (
    Function,
    GradientStep,
    Point,
    as_point,
    evaluate,
)
from coursekit.optimize.stopping import StoppingRule
from coursekit.tracing import Steps, Stop


@dataclass(frozen=True, eq=False)
class BacktrackingStep(GradientStep):
    """A gradient step, with the function's value and the rates that were tried and refused."""

    value: float
    rejected: tuple[float, ...]


@documented
def backtracking(
    function: Function,
    gradient: Function,
    start: Point,
    learning_rate: float = 1.0,
    max_iter: int = 1000,
    tol: float = 1e-6,
) -> Steps[BacktrackingStep]:
    r"""Gradient descent that halves :math:`\eta` at each step until
    :math:`f(x - \eta g) \le f(x) - \frac12 \eta \|g\|^2`, where :math:`g = \nabla f(x)`.

    Parameters
    ----------
    $function
    $gradient
    $start
    learning_rate : float, default=1.0
        The step size that is tried first at each step.
    $max_iter
    tol : float, default=1e-6
        The run has converged when the norm of the gradient is at most `tol`.

    Yields
    ------
    BacktrackingStep
        The start, and then the point after each update. Its fields are `iteration`, `point`,
        `gradient`, `learning_rate`, `value` and `rejected`, the rates that were too large.

    Examples
    --------
    >>> first = next(backtracking(lambda x: x**2 + 3, lambda x: 2 * x, 4.0, learning_rate=1.6))
    >>> first.rejected, first.learning_rate
    ((1.6, 0.8), 0.4)
    """
    first_rate = check_number("learning_rate", learning_rate, above=0)
    stopping = StoppingRule(max_iter, tol)
    point, t = as_point(start), 0
    while True:
        value, slope = float(function(point)), evaluate(gradient, point)
        rate, rejected = first_rate, []
        while rate > 0 and not falls_enough(function, point, value, slope, rate):
            rejected.append(rate)
            rate = rate / 2
        yield BacktrackingStep(t, point, slope, rate, value, tuple(rejected))
        if stop := stopping.check(t, slope):
            return stop
        if np.array_equal(point - rate * slope, point):
            return _stalled(t)
        point = point - rate * slope
        t += 1


def falls_enough(function: Function, point: Point, value: float, slope: Point, rate: float) -> bool:
    """The Armijo condition: f falls by at least half of what its tangent predicts."""
    predicted = rate * np.vdot(slope, slope)
    try:
        return bool(function(point - rate * slope) <= value - predicted / 2)
    except (OverflowError, ValueError):  # the trial left the range where the function is defined
        return False


def _stalled(t: int) -> Stop:
    why = "the point is a minimum to within rounding, or the gradient is not this function's"
    return Stop("stalled", f"No rate lowers the function at step {t}: {why}.")
