"""L-BFGS (Liu and Nocedal, 1989), for when a Hessian costs as much as many gradients."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from coursekit.linear.objective import LinearObjective, gram
from coursekit.linear.solvers.cholesky import Solve, factorise
from coursekit.linear.solvers.iterate import Iterate, evaluate, line_search

MEMORY = 10  # the number of past moves that correct the preconditioner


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
    current, interval = evaluate(objective, start), _refresh_interval(objective)
    gradient = objective.smooth_gradient(start, current.score)
    history: deque[Correction] = deque(maxlen=MEMORY)
    preconditioner = _diagonal_inverse(objective, current.score)
    for t in range(1, 30 + 10 * interval):
        if t % interval == 0:
            preconditioner = _block_inverse(objective, current.score)
            history.clear()
        move = -two_loop_recursion(gradient, history, preconditioner)
        decrease = -np.vdot(gradient, move)
        if not decrease > 1e-4 * tol * current.value:
            return
        if not (found := line_search(objective, current, move, decrease)):
            return
        new_gradient = objective.smooth_gradient(found.point, found.score)
        move, change = found.point - current.point, new_gradient - gradient
        if (curvature := float(np.vdot(move, change))) > 0:
            history.append(Correction(move, change, curvature))
        current, gradient = found, new_gradient
        converged = _gap_bound(objective, gradient, current.value) <= tol * current.value
        yield Iterate(current.point, current.value, converged)


def two_loop_recursion(
    gradient: np.ndarray, history: Sequence[Correction], preconditioner: Solve
) -> np.ndarray:
    """H⁻¹g, for the H that is nearest to the preconditioner and explains the past changes."""
    vector, alphas = gradient.copy(), []
    for past in reversed(history):
        alphas.append(np.vdot(past.move, vector) / past.curvature)
        vector -= alphas[-1] * past.change
    vector = preconditioner(vector)
    if history:
        last = history[-1]
        vector *= last.curvature / np.vdot(last.change, preconditioner(last.change))
    for past in history:
        vector += (alphas.pop() - np.vdot(past.change, vector) / past.curvature) * past.move
    return vector


def _gap_bound(objective: LinearObjective, gradient: np.ndarray, value: float) -> float:
    """With a curvature of at least λ, the objective is at most ‖g‖² / 2λ above its minimum."""
    l2 = objective.penalty.l2[1:]
    if not l2.min(initial=1) > 1e-100:
        return np.inf
    # The intercept has no penalty. Its curvature is the loss's, which is small only with the loss.
    least = np.append(min(l2.min(initial=1), 0.01 * min(value, 1)), l2)
    return float(np.vdot(gradient, gradient / least)) / 2


def _refresh_interval(objective: LinearObjective) -> int:
    """About how many moves cost as much as one new preconditioner."""
    return 4 + objective.design.shape[1] // 12


def _diagonal_inverse(objective: LinearObjective, score: np.ndarray) -> Solve:
    """Divide by the diagonal of the Hessian, as it is at 0 for standardised columns."""
    curvature = (objective.weights @ objective.loss.hessian(objective.y, score)).mean()
    return lambda vector: vector / (curvature + objective.penalty.l2)


def _block_inverse(objective: LinearObjective, score: np.ndarray) -> Solve:
    """Solve with the Hessian. With several classes, only with each class's own block of it."""
    curvatures = objective.loss.hessian(objective.y, score).T * objective.weights
    ridge = np.diag(objective.penalty.l2)
    solves = [factorise(gram(objective.design, row) + ridge) for row in np.atleast_2d(curvatures)]
    if objective.n_scores == 1:
        return solves[0]

    def solve_by_class(vector: np.ndarray) -> np.ndarray:
        solution = np.array([solve(row) for solve, row in zip(solves, vector, strict=True)])
        return solution - solution.mean(axis=0)  # at the minimum, the classes' rows sum to 0

    return solve_by_class
