"""A quick first try at the linear SVM on a narrow table: round off the hinge, then sharpen it.

Each row pulls with a share of its weight, between 0 and 1. In a stage, the row's wish is its last
share + its shortfall from the margin / blur, and its share is that wish, clipped. The objective
then has no kink, and Newton's method solves it. The next stage starts from the new shares (the
method of multipliers) with less blur, and holds those of the rows that are far from the margin.
"""

from typing import NamedTuple

import numpy as np

from coursekit.compiling import compiled
from coursekit.linear.dual_hinge import verdict
from coursekit.linear.objective import Objective
from coursekit.linear.products import add_products, dot, new_block
from coursekit.linear.proximal_newton import Search, Solution
from coursekit.optimize.cholesky import solve_once

FIRST_BLUR, LEAST_BLUR = 0.4, 1e-6  # in margins
SHARPENING = 12
FEW = 6  # rows for each column: fewer would not keep the point in place

vectorised = compiled(error_model="numpy", fastmath=True)


class Near(NamedTuple):
    """The rows whose shares may change, and the pull of all the others."""

    rows: np.ndarray
    columns: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    far_pull: np.ndarray

    def only(self, kept: np.ndarray, shares: np.ndarray) -> "Near":
        """Hold the shares of the rows that are not `kept`."""
        pull = self.far_pull + self.columns @ (self.weights * self.y * shares * ~kept)
        rows = kept.nonzero()[0]
        columns = self.columns.take(rows, axis=1)
        return Near(self.rows[rows], columns, self.y[rows], self.weights[rows], pull)


def rounded_hinge(objective: Objective, margin: float, tol: float) -> Search:
    """Yield points until the dual proves one within a share `tol` of the minimum, or give up."""
    y, weights, point = objective.y, objective.weights, objective.origin()
    columns, l2 = np.ascontiguousarray(objective.design.T), objective.penalty.l2
    near = every = Near(np.arange(len(y)), columns, y, weights, np.zeros(len(point)))
    shares = all_shares = np.zeros(len(y))
    shortfall, blur = np.full(len(y), float(margin)), FIRST_BLUR * margin
    block, few = new_block(len(point), min(len(y), 264)), FEW * len(point)
    for _ in range(30):
        point, wishes = point.copy(), shares + shortfall / blur
        if not _newton(*near[1:], l2, blur, block, point, wishes):
            break
        yield point
        all_shares[near.rows] = shares = np.minimum(np.maximum(wishes, 0.0), 1.0)
        shortfall = margin - near.y * (point @ near.columns)
        gap = near.weights @ (shortfall * ((shortfall > 0) - shares))
        if gap <= tol / 2 * (margin * (weights @ all_shares) - point @ (l2 * point) / 2):
            near, shares, shortfall = every, all_shares, margin - y * objective.score(point)
            if solution := verdict(objective, margin, point, weights * shares, shortfall, tol):
                return solution
            blur = np.abs(shortfall[shares != (shortfall > 0)]).max(initial=blur / 3) * 3
        if len(shares) > 2 * few:
            distance = np.abs(shortfall) * (shares == (shortfall > 0))
            kept = distance <= blur
            if np.count_nonzero(kept) < few:
                kept = distance <= np.partition(distance, few)[few]
            near, shares, shortfall = near.only(kept, shares), shares[kept], shortfall[kept]
        blur = max(blur / SHARPENING, LEAST_BLUR * margin)
    return Solution(point, converged=False)


@vectorised
def _newton(
    columns: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    far_pull: np.ndarray,
    l2: np.ndarray,
    blur: float,
    block: np.ndarray,
    point: np.ndarray,
    wishes: np.ndarray,
) -> bool:
    """Take the point and its wishes to the minimum of one stage, in place. False if that fails."""
    width, n_rows = columns.shape
    pulls, rise, downhill = np.empty(n_rows), np.empty(n_rows), np.empty(width)
    for _ in range(30 + 2 * width):
        for i in range(n_rows):
            pulls[i], rise[i] = weights[i] * y[i] * _share(wishes[i]), 0.0
        for j in range(width):
            downhill[j] = dot(pulls, columns[j]) + far_pull[j] - l2[j] * point[j]
        hessian, n_bent = _hessian(columns, weights, l2, blur, block, wishes)
        move, bend = solve_once(hessian, downhill), 0.0
        for j in range(width):
            bend += l2[j] * move[j] * move[j]
            for i in range(n_rows):
                rise[i] += move[j] * columns[j, i]
        for i in range(n_rows):
            rise[i] *= -y[i] / blur
        step, n_crossed = _step(weights, blur, wishes, rise, dot(downhill, move), bend), 0
        for j in range(width):
            point[j] += step * move[j]
        for i in range(n_rows):
            before, after = wishes[i], wishes[i] + step * rise[i]
            n_crossed += ((before > 0) != (after > 0)) | ((before < 1) != (after < 1))
            wishes[i] = after
        # If no wish crossed 0 or 1, the quadratic was exact. Among many rows, a few do no harm.
        if n_bent and n_crossed <= (max(0, n_bent - width) // 12 if step > 0.8 else 0):
            return True
    return False


@vectorised
def _share(wish: float) -> float:
    return min(max(wish, 0.0), 1.0)


@vectorised
def _hessian(
    columns: np.ndarray,
    weights: np.ndarray,
    l2: np.ndarray,
    blur: float,
    block: np.ndarray,
    wishes: np.ndarray,
) -> tuple[np.ndarray, int]:
    """λ₂I + Σ wᵢxᵢxᵢᵀ / blur over the rows whose wish is not clipped, and how many those are."""
    bent, n_bent = np.empty(len(wishes), np.uint64), 0
    for i in range(len(wishes)):
        bent[np.uint64(n_bent)] = i
        n_bent += (wishes[i] > 0) & (wishes[i] < 1)
    hessian, roots = np.zeros((len(columns), len(columns))), np.empty(block.shape[1])
    for first in range(0, n_bent, len(roots)):
        rows = bent[first : min(first + len(roots), n_bent)]
        for k in range(len(rows)):
            roots[k] = np.sqrt(weights[rows[k]] / blur)
        for j in range(len(columns)):
            for k in range(len(rows)):
                block[j, k] = roots[k] * columns[j, rows[k]]
        add_products(hessian, block, len(rows))
    for j in range(len(columns)):
        hessian[j, j] += l2[j] if n_bent else l2[max(j, 1)]  # the intercept needs some curvature
    return hessian, n_bent


@vectorised
def _step(
    weights: np.ndarray, blur: float, wishes: np.ndarray, rise: np.ndarray, fall: float, bend: float
) -> float:
    """How much of a move to take, given the objective's rate of `fall` and the penalty's `bend`.

    This is Newton's method again, on the slope along the move.
    """
    low, high, step = 0.0, 1.0, 1.0
    for _ in range(40):
        slope, curvature = step * bend - fall, bend
        for i in range(len(wishes)):
            wish, pull = wishes[i] + step * rise[i], weights[i] * blur * rise[i]
            slope += pull * (_share(wish) - _share(wishes[i]))
            curvature += pull * rise[i] * ((wish > 0) & (wish < 1))
        if abs(slope) <= 0.02 * fall or (slope < 0 and step == 1):
            break
        low, high = (step, high) if slope < 0 else (low, step)
        step -= slope / curvature
        if not low < step < high:
            step = low + (high - low) / 3
    return step
