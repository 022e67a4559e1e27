"""L-BFGS (Liu and Nocedal, 1989), for when a Hessian costs as much as many gradients.

On the digits table it takes about an eighth of the time of Newton's method.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from coursekit.linear.objective import LARGEST_HESSIAN, LinearObjective, gram
from coursekit.linear.solvers.cholesky import Solve, factorise
from coursekit.linear.solvers.iterate import Evaluation, Iterate, evaluate, line_search

MEMORY = 6  # the number of past moves that correct the preconditioner


class Correction(NamedTuple):
    """A past move s, the change y that it made to the gradient, and ⟨s, y⟩."""

    move: np.ndarray
    change: np.ndarray
    curvature: float


def lbfgs(objective: LinearObjective, start: np.ndarray, tol: float) -> Iterator[Iterate]:
    """Move along −H⁻¹g, where H is a rough Hessian, corrected by how the gradient has changed.

    It claims the minimum only if the L2 penalty proves it. Otherwise it ends when it is close, and
    leaves the proof to Newton's method.
    """
    current, history = evaluate(objective, start), deque[Correction](maxlen=MEMORY)
    preconditioner = _Preconditioner(objective, current.score)
    for t in range(300 if start.size <= LARGEST_HESSIAN else 100_000):
        solve = preconditioner.at_step(t, current.score, history)
        move = -two_loop_recursion(current.gradient, history, solve)
        decrease = -np.vdot(current.gradient, move)
        is_close = not decrease > 1e-4 * tol * current.value
        if is_close or not (found := line_search(objective, current, move, decrease)):
            return
        move, change = found.point - current.point, found.gradient - current.gradient
        if (curvature := float(np.vdot(move, change))) > 0:
            history.append(Correction(move, change, curvature))
        current = found
        yield Iterate(found.point, found.value, _gap_bound(objective, found) <= tol * found.value)


def two_loop_recursion(
    gradient: np.ndarray, history: Sequence[Correction], preconditioner: Solve
) -> np.ndarray:
    """H⁻¹g, for the H that is nearest to the preconditioner and explains the past changes."""
    vector, alphas = gradient.copy(), []
    for past in reversed(history):
        alphas.append(np.vdot(past.move, vector) / past.curvature)
        vector -= alphas[-1] * past.change
    vector = preconditioner(vector)
    for past in history:
        vector += (alphas.pop() - np.vdot(past.change, vector) / past.curvature) * past.move
    return vector


def _gap_bound(objective: LinearObjective, at: Evaluation) -> float:
    """With a curvature of at least λ, the objective is at most ‖g‖² / 2λ above its minimum."""
    l2 = objective.penalty.l2[1:]
    if not l2.min(initial=1) > 1e-100:
        return np.inf
    # The intercept has no penalty. Its curvature is the loss's, which is small only with the loss.
    least = np.append(min(l2.min(initial=1), 0.01 * min(at.value, 1)), l2)
    return float(np.vdot(at.gradient, at.gradient / least)) / 2


class _Preconditioner:
    """A rough Hessian that improves as the run goes on.

    It starts as a diagonal. When the moves have cost as much as the Gram matrix XᵀWX, it becomes a
    multiple of that. Later, and ever more rarely, it is rebuilt from the true curvatures. With
    the diagonal alone, a fit to the one-hot adult table takes over six times as long.
    """

    def __init__(self, objective: LinearObjective, score: np.ndarray) -> None:
        self.objective, self.has_blocks = objective, False
        width = objective.design.shape[1]
        self.gram_step = min(width**2 // 6000, 100) if width <= LARGEST_HESSIAN else math.inf
        self.build_step = self.gram_step + (3 if objective.n_scores == 1 else 5)
        curvatures = objective.loss.hessian(objective.y, score)
        self.curvature = (objective.weights @ curvatures).mean()
        diagonal = self.curvature + objective.penalty.l2
        self.solve: Solve = lambda vector: vector / diagonal

    def at_step(self, t: int, score: np.ndarray, history: deque[Correction]) -> Solve:
        """The function v ↦ H⁻¹v. New blocks clear the history, which they make out of date."""
        objective = self.objective
        if t == self.gram_step:
            self.gram = gram(objective.design, objective.weights)
            ridge = np.diag(0.3 * self.curvature + objective.penalty.l2)
            inverse = np.linalg.inv(self.curvature * self.gram + ridge)
            self.solve = lambda vector: vector @ inverse
        if t == self.build_step:
            self.solve, self.has_blocks, self.build_step = (
                self._block_inverse(score),
                True,
                2 * t + 3,
            )
            history.clear()
        if self.has_blocks or not history:
            return self.solve
        last = history[-1]  # the last move shows how far the curvature has fallen
        scale = last.curvature / np.vdot(last.change, self.solve(last.change))
        return lambda vector: scale * self.solve(vector)

    def _block_inverse(self, score: np.ndarray) -> Solve:
        """Solve with the Hessian. With several classes, only with each class's own block of it."""
        objective, ridge = self.objective, np.diag(self.objective.penalty.l2)
        curvatures = objective.loss.hessian(objective.y, score).T * objective.weights
        if objective.n_scores == 1:
            return factorise(gram(objective.design, curvatures) + ridge)
        solves = []
        for row in curvatures:
            # Most examples are far from a class's boundary. The Gram matrix stands in for them.
            near = row * (row > 0.3 * row.mean())
            far = 3 * (row.sum() - near.sum()) * self.gram
            solves.append(factorise(gram(objective.design, near) + far + ridge))

        def solve_by_class(vector: np.ndarray) -> np.ndarray:
            solution = np.array([solve(row) for solve, row in zip(solves, vector, strict=True)])
            # The classes' rows sum to 0 at the minimum. The blocks miss some curvature.
            return (solution - solution.sum(axis=0) / len(solves)) / 1.15

        return solve_by_class
