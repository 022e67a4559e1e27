"""The solver for piecewise losses: absolute, Huber and hinge.

It is a primal-dual interior-point method with Mehrotra's predictor and corrector (1992). A barrier
smooths each non-differentiable point, and each Newton step shrinks the barrier as far as it can.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from coursekit.linear.objective import LinearObjective
from coursekit.linear.solvers.cholesky import Solve, factorise
from coursekit.linear.solvers.iterate import SAFETY, Iterate
from coursekit.linear.solvers.piecewise import MulticlassHingeTerms, PiecewiseTerms, ScalarTerms
from coursekit.losses import Hinge, Huber, MulticlassHinge
from coursekit.losses.multiclass import one_hot


def interior_point(objective: LinearObjective, start: np.ndarray, tol: float) -> Iterator[Iterate]:
    """Follow the central path to the minimum. The method cannot use a start, and begins at 0."""
    point, tol = objective.origin(), max(tol / SAFETY, 1e-14)
    score = objective.score(point)
    first = best = lowest = Iterate(point, objective.value(point, score))
    if first.value == 0:
        yield Iterate(point, 0.0, True, 0 * objective.score_gradients(score))
        return
    system, infeasibility, least_error, steps_without_progress = _System(objective), 1.0, np.inf, 0
    while least_error > tol and steps_without_progress < 8:
        move, step_size = system.newton_step(point, score)
        point, infeasibility = point + step_size * move, infeasibility * (1 - step_size)
        score = objective.score(point)
        value = objective.value(point, score)
        if not value <= 1e12 * first.value:  # rounding errors have taken over
            break
        current = Iterate(point, value, False, system.loss_terms.gradients() * (value > 0))
        yield current
        # The duality gap bounds the distance to the minimum once the duals are feasible. Rounding
        # can spoil it, but no point is nearer to the minimum than to a lower one already seen.
        distance = max(abs(system.duality_gap()), value - lowest.value)
        error = max(distance / (value + 1e-5 * first.value), infeasibility) if value else 0.0
        has_progressed = error < 0.9 * least_error or error > 1e-6
        steps_without_progress = 0 if has_progressed else steps_without_progress + 1
        if error < least_error:
            best, least_error = current, error
        if value < lowest.value:
            lowest = current
    converged = least_error <= max(tol, 1e-7)
    point = system.with_exact_zeros((best if converged else lowest).point)
    yield Iterate(point, objective.value(point), converged, best.score_gradients)


class _Step(NamedTuple):
    move: np.ndarray
    step_size: float


class _System:
    """The terms of the loss and of the L1 penalty, and the Newton step that moves them together."""

    def __init__(self, objective: LinearObjective) -> None:
        self.objective, self.loss_terms = objective, _loss_terms(objective)
        self.terms: list[PiecewiseTerms] = [self.loss_terms]
        l1 = np.tile(objective.penalty.l1, objective.n_scores)
        self.penalised = np.flatnonzero(l1)  # entries of a flattened point
        if len(self.penalised):
            scale = self.loss_terms.scale
            self.l1_terms = ScalarTerms(l1[self.penalised], 0.0, low=-1.0, rise=2.0, scale=scale)
            self.terms.append(self.l1_terms)
        self.total_weight = sum(len(terms.dual) * terms.weights.sum() for terms in self.terms)

    def duality_gap(self, step_size: float = 0.0) -> float:
        return sum(terms.duality_gap(step_size) for terms in self.terms)

    def newton_step(self, point: np.ndarray, score: np.ndarray) -> _Step:
        """A move of the point, and how much of it to take. The duals and slacks take theirs."""
        hessian = self.objective.hessian(self.loss_terms.linearise(score.T))
        if len(self.penalised):
            curvature = self.l1_terms.linearise(point.ravel()[self.penalised])
            hessian[self.penalised, self.penalised] += curvature
        solve, gap = factorise(hessian), self.duality_gap()
        predictor = self._direction(solve, point, barrier=None)
        centring = (max(self.duality_gap(predictor.step_size), 0.0) / gap) ** 3
        move, longest = self._direction(solve, point, centring * gap / self.total_weight)
        for terms in self.terms:
            terms.advance(0.995 * longest)
        if move.ndim == 2:  # adding one number to every intercept changes nothing, but costs digits
            move[:, 0] -= move[:, 0].mean()
        return _Step(move, 0.995 * longest)

    def _direction(self, solve: Solve, point: np.ndarray, barrier: float | None) -> _Step:
        """Newton's move for this barrier, and the longest step that keeps all terms feasible."""
        objective = self.objective
        gradient = self.loss_terms.aim(barrier) @ objective.design + objective.penalty.l2 * point
        if len(self.penalised):
            gradient.flat[self.penalised] += self.l1_terms.aim(barrier)
        move = -solve(gradient)
        self.loss_terms.follow(objective.score(move).T)
        if len(self.penalised):
            self.l1_terms.follow(move.ravel()[self.penalised])
        return _Step(move, min(terms.longest_step() for terms in self.terms))

    def with_exact_zeros(self, point: np.ndarray) -> np.ndarray:
        """Where both pieces of |a| keep a positive dual, the coefficient is 0: make it exact."""
        if not len(self.penalised):
            return point
        value, terms = self.objective.value(point), self.l1_terms
        evidence = np.abs(point.ravel()[self.penalised]) / terms.scale / terms.dual.min(axis=0)
        for allowance, threshold in product((1e-9, 1e-7), (1e2, 1.0, 1e-2, 1e-4, 1e-6)):
            cleaned = point.copy()
            cleaned.flat[self.penalised[evidence < threshold]] = 0.0
            if self.objective.value(cleaned) <= value * (1 + allowance):
                return cleaned
        return point


def _loss_terms(objective: LinearObjective) -> ScalarTerms | MulticlassHingeTerms:
    loss, y, weights = objective.loss, objective.y, objective.weights
    if isinstance(loss, MulticlassHinge):
        return MulticlassHingeTerms(weights, one_hot(y, objective.n_scores).T, loss.margin)
    if isinstance(loss, Hinge):
        low = np.minimum(-y, 0.0)
        return ScalarTerms(weights, loss.margin * y, low, rise=1.0, scale=loss.margin)
    scale = float(weights @ np.abs(y))
    if isinstance(loss, Huber):
        # No best fit misses by more than this, so a larger δ changes nothing but the rounding.
        delta = min(loss.delta, 1e6 * np.abs(y).max())
        return ScalarTerms(weights, y, low=-delta, rise=2 * delta, scale=scale, is_huber=True)
    return ScalarTerms(weights, y, low=-1.0, rise=2.0, scale=scale)
