"""Descent on one coordinate at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from coursekit.compiling import jitable
from coursekit.optimize.docs import documented
from coursekit.optimize.gradient import Point, as_point
from coursekit.optimize.stopping import StoppingRule
from coursekit.optimize.subgradient import per_coordinate
from coursekit.penalties import soft_threshold
from coursekit.tracing import Step, Steps, Stop


@dataclass(frozen=True, eq=False)
class CoordinateStep(Step):
    """The point after `iteration` updates, the `coordinate` to move next, and its slope."""

    iteration: int
    point: np.ndarray
    sweep: int
    coordinate: int
    slope: float


@jitable
def coordinate_minimum(value: float, slope: float, curvature: float, strength: float) -> float:
    """The z that minimises slope·(z − value) + ½·curvature·(z − value)² + strength·|z|."""
    if curvature == 0:  # a column of zeros: only the penalty matters
        return 0.0 if strength else value
    return soft_threshold(value - slope / curvature, strength / curvature)


@documented
def coordinate_descent(
    partial_derivative: Callable[[np.ndarray, int], float],
    curvatures: Any,
    strength: Any,
    start: Point,
    max_iter: int = 1000,
    tol: float = 1e-8,
) -> Steps[CoordinateStep]:
    r"""Minimise :math:`f(x) + \lambda \|x\|_1` over each coordinate in turn:
    :math:`x_j \leftarrow S(x_j - \partial_j f(x) / c_j,\ \lambda / c_j)` (S soft-thresholds).

    Parameters
    ----------
    partial_derivative : callable
        `partial_derivative(point, j)` returns ∂ⱼf at the point.
    curvatures : float or array-like
        The second derivatives cⱼ, or upper bounds on them.
    $strength
    $start
    max_iter : int, default=1000
        The largest number of sweeps. A sweep updates every coordinate once.
    tol : float, default=1e-8
        The run has converged when the moves of a sweep, times cⱼ, have a norm of at most `tol`.

    Yields
    ------
    CoordinateStep
        The start, and then the point after each update. Its fields are `iteration`, `point`,
        `sweep`, the `coordinate` to move next, and the `slope` along it.

    Examples
    --------
    >>> target = np.array([3.0, 0.5])
    >>> run = coordinate_descent(lambda x, j: x[j] - target[j], 1.0, 1.0, start=[1.0, 1.0])
    >>> [step.point.tolist() for step in run][:3]
    [[1.0, 1.0], [2.0, 1.0], [2.0, 0.0]]
    """
    stopping = StoppingRule(max_iter, tol, cure="Check the curvatures")
    point = np.ravel(as_point(start))
    strength = per_coordinate("strength", strength, point)
    curvatures = per_coordinate("curvatures", curvatures, point)
    stop = None
    for t in count():
        sweep, j = divmod(t, len(point))
        if j == 0:
            before = point
        slope = float(partial_derivative(point, j))
        yield CoordinateStep(t, point, sweep, j, slope)
        if stop or not max_iter:
            break
        point = point.copy()
        point[j] = coordinate_minimum(point[j], slope, curvatures[j], strength[j])
        if j == len(point) - 1:
            stop = stopping.check(sweep + 1, curvatures * (before - point))
    return stop or Stop("max_iter", "Stopped at max_iter=0.")
