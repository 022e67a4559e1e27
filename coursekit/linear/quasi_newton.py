"""A head start for large smooth problems, on which one Hessian costs as much as many gradients."""

from collections.abc import Callable
from itertools import islice
from typing import TypeAlias

import numpy as np

from coursekit.compiling import compiled
from coursekit.linear.objective import Objective, gram
from coursekit.linear.products import dot
from coursekit.linear.proximal_newton import Search, Solution, line_search
from coursekit.linear.standardised import Standardised
from coursekit.losses import Huber
from coursekit.optimize.quadratic import factorise

Inverse: TypeAlias = Callable[[np.ndarray], np.ndarray]
MEMORY = 30  # how many moves are remembered
ROWS_PER_COLUMN = 40  # in the sample for a rough Hessian
MOVE, CHANGE, ROUGH_CHANGE = range(3)  # of a move: itself, the gradient's change, and R⁻¹ of that


def quasi_newton(objective: Objective, tol: float) -> Search:
    """L-BFGS (Liu and Nocedal, 1989): correct a rough Hessian R by how the gradient has changed.

    It claims the minimum only if an L2 penalty proves it. Otherwise it gives up once it is close,
    or has spent what Newton's method would have, and leaves the rest to that.
    """
    point, evaluate = _start(objective), objective.value_and_gradient
    value, gradient = evaluate(point)
    if point.any():
        yield point
    history, patience = np.empty((MEMORY, 3, point.size)), _patience(objective)
    l2 = objective.penalty.l2[1:]
    floor = np.append(l2.min(initial=0.01), l2)  # the least curvature along each coefficient
    close = 1e-7 if floor[0] < 1e-5 and point.size < 2000 else 1e-15
    for t in range(20 + min(point.size // 2, objective.n_scores * len(objective.y) // 5)):
        # A loss near 0 has a curvature near 0, which for the intercept may be below the floor.
        if floor[0] and np.vdot(gradient, gradient / floor) / 2 <= tol * min(value, 100 * value**2):
            return Solution(point, converged=True)
        if t in (0, patience):
            inverse = _diagonal(objective, gradient) if t < patience else _sampled(objective, point)
            rough, n_seen = inverse(gradient), 0
        move = -_corrected(gradient.ravel(), rough.ravel(), history, n_seen).reshape(point.shape)
        promised = -np.vdot(gradient, move)
        found = promised > close * value and line_search(evaluate, point, move, value, promised)
        if not found:
            break
        before = point, gradient, rough
        point, value, gradient = found
        yield point
        rough = inverse(gradient)
        moved, change = point - before[0], gradient - before[1]
        if np.vdot(moved, change) > 0:
            history[n_seen % MEMORY] = moved.ravel(), change.ravel(), (rough - before[2]).ravel()
            n_seen += 1
    return Solution(point, converged=False)


@compiled(error_model="numpy")
def _corrected(
    gradient: np.ndarray, rough: np.ndarray, history: np.ndarray, n_seen: int
) -> np.ndarray:
    """H⁻¹g from R⁻¹g, for the H that is nearest to R and explains the remembered changes."""
    left, result, shares = gradient.copy(), rough.copy(), np.empty(MEMORY)
    oldest, scale = max(0, n_seen - MEMORY), 1.0
    for t in range(n_seen - 1, oldest - 1, -1):
        past = history[t % MEMORY]
        bend = dot(past[MOVE], past[CHANGE])
        if t == n_seen - 1:
            scale = bend / dot(past[CHANGE], past[ROUGH_CHANGE])
        share = shares[t % MEMORY] = dot(past[MOVE], left) / bend
        for j in range(len(result)):
            left[j] -= share * past[CHANGE, j]
            result[j] -= share * past[ROUGH_CHANGE, j]
    for j in range(len(result)):
        result[j] *= scale
    for t in range(oldest, n_seen):
        past = history[t % MEMORY]
        share = shares[t % MEMORY] - dot(past[CHANGE], result) / dot(past[MOVE], past[CHANGE])
        for j in range(len(result)):
            result[j] += share * past[MOVE, j]
    return result


def _start(objective: Objective) -> np.ndarray:
    """On a tall table, the rough minimum of a sample, if it also suits a second one. Else 0."""
    origin = objective.origin()
    stride = len(objective.y) // (100 * origin.shape[-1])
    if stride < 8:
        return origin
    *_, point = origin, *islice(quasi_newton(objective.on_every(stride), 1e-3), 8)
    other = objective.on_every(stride + 1)
    return point if other.value(point) < other.value(origin) else origin


def _is_wide(objective: Objective) -> bool:
    design = objective.design
    return isinstance(design, Standardised) and design.shape[1] > len(design)


def _patience(objective: Objective) -> float:
    """How many moves to try with no matrix: as many as a sampled Hessian would cost."""
    n_rows, width = objective.design.shape
    if _is_wide(objective):
        return np.inf
    cost = int(min(1, ROWS_PER_COLUMN * width / n_rows) * width / (10 * objective.n_scores**0.5))
    usual = 100 if isinstance(objective.loss, Huber) else 25  # moves that a fit without one takes
    return cost if cost > usual else 0


def _bends(objective: Objective, point: np.ndarray) -> np.ndarray:
    """Each row's weighted curvature, roughly. All classes share one, their mean."""
    if isinstance(objective.loss, Huber) and not point.any():
        return objective.weights  # as the fit improves, most rows will come onto the parabola
    bends = objective.loss.hessian(objective.y, objective.score(point))
    return objective.weights * bends.reshape(len(bends), -1).mean(axis=1)


def _sampled(objective: Objective, point: np.ndarray) -> Inverse:
    """Invert the Hessian of a sample of the rows."""
    (n_rows, width), at_start = objective.design.shape, not point.any()
    stride = max(1, n_rows // (ROWS_PER_COLUMN * width))
    sample = objective.on_every(stride if at_start else min(stride, 12))
    bends = _bends(sample, point)
    matrix, bend = gram(sample.design, bends), bends.sum()
    diagonal = matrix.ravel()[:: width + 1]
    if stride > 1:  # rare values go unsampled
        diagonal[:] = np.maximum(diagonal, bend if at_start else bend / 2) + 0.01 * bend
    if at_start and not isinstance(objective.loss, Huber):
        matrix *= 0.5  # the curvature is at its highest at 0
    diagonal += objective.penalty.l2
    solve = factorise(matrix)
    return lambda vector: solve(vector.T).T


def _diagonal(objective: Objective, gradient: np.ndarray) -> Inverse:
    """A rate for each coefficient, of the right size along the first move."""
    l2, bends = objective.penalty.l2, _bends(objective, objective.origin())
    rates = 1 / (bends.sum() + l2)
    if _is_wide(objective):  # then moves are combinations of the rows, never where only λ curves
        rates = np.append((1 / l2[1:]).sum() / len(bends), 1 / l2[1:])
    move = rates * gradient
    curvature = (bends @ objective.score(move) ** 2).sum() + np.vdot(move, l2 * move)
    rates *= np.vdot(gradient, move) / curvature if curvature else 1.0
    return lambda vector: rates * vector
