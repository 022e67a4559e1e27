"""The solver for smooth losses: Newton's method with a line search, and room for an L1 penalty."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from coursekit.linear.objective import Objective
from coursekit.losses import Huber, Squared
from coursekit.optimize.cholesky import Submatrix
from coursekit.optimize.quadratic import factorise, minimise_quadratic


@dataclass(frozen=True, eq=False)
class Solution:
    """Where a solver ended, and whether that is the minimum.

    At a kink the scores do not say how hard a row pulls, so the solver gives the `pulls` too.
    """

    point: np.ndarray
    converged: bool
    pulls: np.ndarray | None = None


Search: TypeAlias = Generator[np.ndarray, None, Solution]
Mover: TypeAlias = Callable[[np.ndarray, np.ndarray], np.ndarray]


def proximal_newton(
    objective: Objective, point: np.ndarray, tol: float, max_steps: int = 10_000
) -> Search:
    """Yield better and better points, until one is within a share `tol` of the minimum.

    Each move goes to the minimum of the L1 penalty plus a quadratic model of the rest.
    """
    score, l1, sparse = objective.score(point), objective.penalty.l1, objective.penalty.l1.any()
    value = first_value = objective.value(point, score)
    modelled_at = None
    for _ in range(max_steps):
        gradient = objective.smooth_gradient(point, score)
        if modelled_at is None or _curvature_has_changed(objective, modelled_at, score):
            best_move, modelled_at = quadratic_model(objective, score), score
        move = best_move(point, gradient)
        promised = -np.vdot(gradient, move)
        if sparse:
            promised -= (l1 * (np.abs(point + move) - np.abs(point))).sum()
        if abs(promised) <= tol * value + 1e-26 * first_value:
            yield point + move
            return Solution(point + move, converged=True)
        found = line_search(partial(_value_and_score, objective), point, move, value, promised)
        if found is None:  # rounding errors have the last word
            return Solution(point, converged=abs(promised) <= 1e-7 * value + 1e-18 * first_value)
        point, value, score = found
        yield point
    return Solution(point, converged=False)


def quadratic_model(objective: Objective, score: np.ndarray) -> Mover:
    """The best move from a point with a given gradient, if the curvature stayed as at `score`."""
    hessian = objective.hessian(objective.curvature(score))
    if not objective.penalty.l1.any():
        solve = factorise(hessian)
        return lambda point, gradient: -solve(gradient)
    l1, system = np.tile(objective.penalty.l1, objective.n_scores), Submatrix(hessian)

    def best_move(point: np.ndarray, gradient: np.ndarray) -> np.ndarray:
        best = minimise_quadratic(system, gradient.ravel(), point.ravel(), l1)
        return best.reshape(point.shape) - point

    return best_move


def _curvature_has_changed(objective: Objective, before: np.ndarray, now: np.ndarray) -> bool:
    if isinstance(objective.loss, Squared):
        return False
    if isinstance(objective.loss, Huber):
        return not np.array_equal(objective.curvature(before), objective.curvature(now))
    # A score that moves by δ changes the curvature of the others by a factor of about exp(δ).
    return np.abs(now - before).max() > 0.05


def _value_and_score(objective: Objective, point: np.ndarray) -> tuple[float, np.ndarray]:
    score = objective.score(point)
    return objective.value(point, score), score


def line_search(
    evaluate: Callable[[np.ndarray], tuple[float, np.ndarray]],
    point: np.ndarray,
    move: np.ndarray,
    value: float,
    promised: float,
) -> tuple[np.ndarray, float, np.ndarray] | None:
    """Shorten the move until it keeps a part of its promise.

    `evaluate` gives a point's value and a by-product. Returns the new point with both.
    """
    share = 1.0
    while share > 1e-18:
        trial = point + share * move
        trial_value, by_product = evaluate(trial)
        if trial_value < value - 1e-4 * share * max(promised, 0.0):
            return trial, trial_value, by_product
        # The parabola through both values, with the promised slope, is lowest at this part.
        excess = trial_value - value + share * promised
        part = share * promised / (2 * excess) if excess > 0 else 0.5
        share *= min(max(0.05, part), 0.5)
    return None
