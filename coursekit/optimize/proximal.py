"""A gradient step on the smooth part of a function, then the proximal operator of the rest."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from coursekit.checks import check_number
from coursekit.optimize.docs import documented
from coursekit.optimize.gradient import Function, GradientStep, Point, as_point, evaluate
from coursekit.optimize.stopping import StoppingRule
from coursekit.optimize.subgradient import like
from coursekit.tracing import Steps

Prox: TypeAlias = Callable[[Point, float], Point]


@dataclass(frozen=True, eq=False)
class ProximalStep(GradientStep):
    """`gradient` is that of the smooth part. The prox shrinks the point `gradient_step`."""

    gradient_step: Point


@documented
def ista(
    gradient: Function,
    prox: Prox,
    start: Point,
    learning_rate: float,
    max_iter: int = 1000,
    tol: float = 1e-8,
) -> Steps[ProximalStep]:
    r"""Proximal gradient descent on :math:`f + r`:
    :math:`x \leftarrow \mathrm{prox}_{\eta r}(x - \eta \nabla f(x))`.

    Parameters
    ----------
    $proximal

    Yields
    ------
    ProximalStep
        The start, and then the point after each update. Its fields are `iteration`, `point`,
        `gradient`, `learning_rate` and `gradient_step`, the point x − η∇f(x) that the prox is
        about to shrink.

    Examples
    --------
    >>> from coursekit import L1
    >>> [step.point for step in ista(lambda x: x - 1, L1(2.0).prox, 4.0, 0.5)]
    [4.0, 1.5, 0.25, 0.0]
    """
    rate = check_number("learning_rate", learning_rate, above=0)
    stopping = StoppingRule(max_iter, tol)
    point, t = as_point(start), 0
    while True:
        slope = evaluate(gradient, point)
        gradient_step = point - rate * slope
        yield ProximalStep(t, point, slope, rate, gradient_step)
        shrunk = like(point, prox(gradient_step, rate))
        if stop := stopping.check(t, (point - shrunk) / rate):
            return stop
        point = shrunk
        t += 1


@dataclass(frozen=True, eq=False)
class FistaStep(ProximalStep):
    """A proximal step whose gradient is taken at `lookahead`, a little beyond the point."""

    lookahead: Point


@documented
def fista(
    gradient: Function,
    prox: Prox,
    start: Point,
    learning_rate: float,
    max_iter: int = 1000,
    tol: float = 1e-8,
) -> Steps[FistaStep]:
    r"""ISTA with momentum (Beck and Teboulle, 2009). Each step starts from
    :math:`z = x_t + \frac{m_t - 1}{m_{t+1}} (x_t - x_{t-1})`, where
    :math:`m_{t+1} = (1 + \sqrt{1 + 4 m_t^2}) / 2`.

    Parameters
    ----------
    $proximal

    Yields
    ------
    FistaStep
        The start, and then the point after each update. It has the fields of a step of `ista`,
        and `lookahead`, the point z.

    Examples
    --------
    >>> from coursekit import L1
    >>> [round(step.point, 2) for step in fista(lambda x: x - 1, L1(2.0).prox, 4.0, 0.25)][:5]
    [4.0, 2.75, 1.81, 0.91, 0.14]
    """
    rate = check_number("learning_rate", learning_rate, above=0)
    stopping = StoppingRule(max_iter, tol)
    point = lookahead = as_point(start)
    m, t = 1.0, 0
    while True:
        slope = evaluate(gradient, lookahead)
        gradient_step = lookahead - rate * slope
        yield FistaStep(t, point, slope, rate, gradient_step, lookahead)
        shrunk = like(point, prox(gradient_step, rate))
        # The look-ahead may rest on the minimum while the point does not yet.
        move = lookahead - shrunk if np.any(lookahead != shrunk) else point - shrunk
        if stop := stopping.check(t, move / rate):
            return stop
        next_m = (1 + math.sqrt(1 + 4 * m**2)) / 2
        lookahead = shrunk + (m - 1) / next_m * (shrunk - point)
        point, m, t = shrunk, next_m, t + 1
