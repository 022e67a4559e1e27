"""Gradient descent with momentum, also called the heavy-ball method."""

from dataclasses import dataclass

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
)
from coursekit.optimize.stopping import StoppingRule
from coursekit.tracing import Steps


@dataclass(frozen=True, eq=False)
class MomentumStep(GradientStep):
    """A gradient step, with the velocity that the update is about to follow."""

    velocity: Point


@documented
def momentum(
    gradient: Function,
    start: Point,
    learning_rate: float | Schedule,
    beta: float = 0.9,
    max_iter: int = 1000,
    tol: float | None = 1e-8,
) -> Steps[MomentumStep]:
    r"""Descent with momentum: :math:`v \leftarrow \beta v + \nabla f(x)`, then
    :math:`x \leftarrow x - \eta v` (Polyak, 1964).

    Parameters
    ----------
    $gradient
    $start
    $learning_rate
    beta : float, default=0.9
        The fraction β of the velocity that is kept from one step to the next.
    $max_iter
    $tol

    Yields
    ------
    MomentumStep
        The start, and then the point after each update. Its fields are `iteration`, `point`,
        `gradient`, `learning_rate` and `velocity`.

    Examples
    --------
    >>> [step.point for step in momentum(lambda x: 2 * x, 4.0, 0.125, beta=0.5, max_iter=2)]
    [4.0, 3.0, 1.75]
    """
    check_number("beta", beta, at_least=0, below=1)
    rate_at, stopping = as_schedule(learning_rate), StoppingRule(max_iter, tol)
    point, t = as_point(start), 0
    velocity: Point = 0.0
    while True:
        slope, rate = evaluate(gradient, point), rate_at(t)
        velocity = beta * velocity + slope
        yield MomentumStep(t, point, slope, rate, velocity)
        # A zero gradient is not convergence while the velocity still moves the point.
        if stop := stopping.check(t, slope if np.any(slope) else velocity):
            return stop
        point = point - rate * velocity
        t += 1
