"""What the methods behind `solver="auto"` yield, and the line search that they share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from coursekit.linear.objective import LinearObjective

SAFETY = 100  # a method that only estimates its distance from the minimum aims this much closer


@dataclass(frozen=True, eq=False)
class Iterate:
    """A point, the objective's `value` there, and whether that is the minimum.

    Where the loss is not differentiable, the scores do not determine its subgradient. The method
    then gives the `score_gradients` that prove the minimum.
    """

    point: np.ndarray
    value: float
    converged: bool = False
    score_gradients: np.ndarray | None = None
    solver: str = ""


# From an objective, a start and `tol`: iterates, until one is within that fraction of the minimum.
Method: TypeAlias = Callable[[LinearObjective, np.ndarray, float], Iterator[Iterate]]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A point with its scores, the objective's value, and the gradient of all but the L1 part."""

    point: np.ndarray
    score: np.ndarray
    value: float
    gradient: np.ndarray


def evaluate(objective: LinearObjective, point: np.ndarray) -> Evaluation:
    """Make one pass over the examples."""
    score = objective.score(point)
    value, gradient = objective.value(point, score), objective.smooth_gradient(point, score)
    return Evaluation(point, score, value, gradient)


def line_search(
    objective: LinearObjective, current: Evaluation, move: np.ndarray, decrease: float
) -> Evaluation | None:
    """Shorten the move until the objective falls by a part of the predicted `decrease`.

    None if no step size achieves that, as happens when only rounding errors are left.
    """
    step_size = 1.0
    while step_size > 1e-18:
        with np.errstate(over="ignore", invalid="ignore"):  # a wild trial is simply refused
            trial = evaluate(objective, current.point + step_size * move)
        if trial.value < current.value - 1e-4 * step_size * max(decrease, 0.0):
            return trial
        # Go to the minimum of the parabola that has both values and the predicted slope.
        excess = trial.value - current.value + step_size * decrease
        factor = step_size * decrease / (2 * excess) if excess > 0 else 0.5
        step_size *= min(max(0.05, factor), 0.5)
    return None
