"""Two simple methods for a function that is not differentiable everywhere."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from coursekit.checks import check_number
from coursekit.optimize.docs import documented
from coursekit.optimize.gradient import (
    Function,
    GradientStep,
    Point,
    Schedule,
    as_point,
    as_schedule,
    evaluate,
    gradient_descent,
)
from coursekit.optimize.stopping import StoppingRule
from coursekit.tracing import Steps


@dataclass(frozen=True, eq=False)
class SignFlipStep(GradientStep):
    """A gradient step. `flipped` marks the coordinates that the update will stop at 0."""

    flipped: Any


@documented
def subgradient_descent(
    subgradient: Function,
    start: Point,
    learning_rate: float | Schedule,
    max_iter: int = 1000,
    tol: float = 1e-8,
) -> Steps[GradientStep]:
    r"""Gradient descent with any subgradient :math:`g \in \partial f(x)` in the gradient's place:
    :math:`x \leftarrow x - \eta g`.

    The slope does not shrink near a non-differentiable minimum, so a constant rate jumps across it
    for ever. A decaying rate, such as `root_decay(1.0)`, comes ever closer but does not land on it.

    Parameters
    ----------
    subgradient : callable
        A function that takes a point and returns any subgradient of f there.
    $start
    $learning_rate
    $max_iter
    $tol

    Yields
    ------
    GradientStep
        The start, and then the point after each update. Its `gradient` is the subgradient.

    Examples
    --------
    >>> [step.point for step in subgradient_descent(np.sign, 1.25, 0.5, max_iter=5)]
    [1.25, 0.75, 0.25, -0.25, 0.25, -0.25]
    """
    return gradient_descent(subgradient, start, learning_rate, max_iter, tol)


@documented
def sign_flip_descent(
    gradient: Function,
    strength: Any,
    start: Point,
    learning_rate: float | Schedule,
    max_iter: int = 1000,
    tol: float = 1e-8,
) -> Steps[SignFlipStep]:
    r"""The easy trick for :math:`f(x) + \lambda \|x\|_1`: take the step
    :math:`x \leftarrow x - \eta (\nabla f(x) + \lambda\, \mathrm{sign}(x))`, and set to 0 any
    coordinate whose sign flips.

    It makes zeros but does not keep them: at 0 the penalty's slope is taken as 0, so nothing
    holds the coordinate there.

    Parameters
    ----------
    $gradient
    $strength
    $start
    $learning_rate
    $max_iter
    $tol

    Yields
    ------
    SignFlipStep
        The start, and then the point after each update. Its fields are `iteration`, `point`,
        `gradient`, `learning_rate` and `flipped`, which marks the coordinates that the next
        update sets to 0.

    Examples
    --------
    >>> [step.point for step in sign_flip_descent(lambda x: x - 1, 2.0, 0.5, 0.5, max_iter=4)]
    [0.5, 0.0, 0.5, 0.0, 0.5]
    """
    rate_at, stopping = as_schedule(learning_rate), StoppingRule(max_iter, tol)
    point, t = as_point(start), 0
    strength = per_coordinate("strength", strength, point)
    while True:
        slope, rate = evaluate(gradient, point) + strength * np.sign(point), rate_at(t)
        moved = point - rate * slope
        flipped = (np.sign(moved) * np.sign(point) < 0) & (strength > 0)
        yield SignFlipStep(t, point, slope, rate, flipped)
        if stop := stopping.check(t, slope):
            return stop
        point = like(point, np.where(flipped, 0.0, moved))
        t += 1


def per_coordinate(name: str, numbers: Any, point: Point) -> np.ndarray:
    """A number of at least 0 for each coordinate of the point. One number serves them all."""
    for value in np.unique(numbers).tolist():
        check_number(name, value, at_least=0)
    try:
        return np.broadcast_to(np.array(numbers, dtype=float), np.shape(point))
    except ValueError:
        raise ValueError(
            f"{name} has shape {np.shape(numbers)} but the point has shape {np.shape(point)}. "
            "Give one number, or one for each coordinate."
        ) from None


def like(point: Point, value: Any) -> Point:
    """`value` as a plain float if the point is one."""
    return value if np.ndim(point) else float(value)
