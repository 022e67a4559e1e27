"""A quick first try at the linear SVM on a wide table: ascent on its dual (Hsieh et al., 2008).

The coefficients are a = Σ αᵢyᵢxᵢ / λ, with each αᵢ between 0 and the row's weight. On columns of
like size a few passes find the αs. On others they crawl, and the interior-point solver takes over.
"""

import numpy as np
from scipy.linalg.lapack import dgesv

from coursekit.compiling import compiled
from coursekit.linear.objective import Objective
from coursekit.linear.proximal_newton import Search, Solution


def dual_ascent(objective: Objective, margin: float, tol: float) -> Search:
    """Yield points until the dual proves one within a share `tol` of the minimum, or give up."""
    y, weights, l2 = objective.y, objective.weights, objective.penalty.l2
    # The free intercept is penalised for leaving its last value, which in the end costs nothing.
    give = 1 / np.append(l2[1:].max(), l2[1:])
    point, alphas, rows = objective.origin(), np.zeros(len(y)), np.arange(len(y))
    table, precision = np.ascontiguousarray(objective.design), 0.1
    effort = 30 * len(y) + table.size + 100_000  # visits to rows: about what the other solver costs
    while effort > 0:
        point = point.copy()
        state = table, rows, y, weights, alphas, point, give, float(alphas @ y)
        effort -= len(y) + 1000 + int(_ascend(*state, margin, precision, effort))
        if precision < 0.1:
            _put_on_margin(objective, margin, alphas, point)
        yield point
        shortfall = margin - y * objective.score(point)
        if solution := verdict(objective, margin, point, alphas, shortfall, tol):
            return solution
        settled = np.where(shortfall > 0, alphas == weights, alphas == 0)
        worst = np.abs(shortfall[~settled]).max(initial=0.0)
        rows = (~settled | (np.abs(shortfall) <= 2 * worst + 1e-9 * margin)).nonzero()[0]
        precision = max(worst / 30, 1e-13)
    return Solution(point, converged=False)


def verdict(
    objective: Objective,
    margin: float,
    point: np.ndarray,
    alphas: np.ndarray,
    shortfall: np.ndarray,
    tol: float,
) -> Solution | None:
    """The solution, if the αs prove the point to be within a share `tol` of the minimum."""
    weights, l2 = objective.weights, objective.penalty.l2
    hinges = weights @ np.maximum(shortfall, 0.0)
    unbalanced = l2 * point - (alphas * objective.y) @ objective.design
    gap = hinges - alphas @ shortfall + unbalanced[1:] @ (unbalanced[1:] / l2[1:]) / 2
    gap += abs(unbalanced[0]) * (margin + 2 * abs(point[0]))
    if not gap <= tol * (hinges + objective.penalty.value(point)):
        return None
    # With no row on the margin, many intercepts tie: the interior-point solver takes the middle.
    on_margin = np.abs(alphas / weights - 0.5) < 0.5 - 1e-6
    return Solution(point, converged=bool(on_margin.any()))


def _put_on_margin(
    objective: Objective, margin: float, alphas: np.ndarray, point: np.ndarray
) -> None:
    """Rows whose α is between its bounds lie on the margin. Try to solve for that, in place."""
    free = ((alphas > 0) & (alphas < objective.weights)).nonzero()[0]
    if not 0 < len(free) <= len(point):
        return
    rows, y = objective.design[free], objective.y[free]
    pushes = rows[:, 1:] / objective.penalty.l2[1:]
    system = np.ones((len(free) + 1, len(free) + 1))  # the last unknown is the intercept's move
    system[:-1, :-1], system[-1, -1] = pushes @ rows[:, 1:].T, 0.0
    *_, moves, failed = dgesv(system, np.append(margin * y - rows @ point, -(alphas @ objective.y)))
    new = alphas[free] + y * moves[:-1]
    if not failed and ((new >= 0) & (new <= objective.weights[free])).all():
        alphas[free] = new
        point += np.append(moves[-1], moves[:-1] @ pushes)


@compiled(fastmath={"reassoc", "contract"})
def _ascend(
    table: np.ndarray,
    active: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    alphas: np.ndarray,
    point: np.ndarray,
    give: np.ndarray,
    imbalance: float,
    margin: float,
    precision: float,
    effort: int,
) -> int:
    """Set each α in turn to its best value, in place. Returns how many visits to rows it took."""
    n_active, visits, far, draw = len(active), 0, np.inf, 1
    while visits < effort:
        worst, k = abs(imbalance) * give[0], 0
        point[0] += imbalance * give[0]  # until Σ αᵢyᵢ = 0, as a free intercept requires
        visits += n_active + 1
        while k < n_active:
            draw = (draw * 1664525 + 1013904223) & 0xFFFFFFFF  # a fixed order would converge slowly
            pick = k + (draw * (n_active - k) >> 32)
            i, active[pick] = active[pick], active[k]
            row, score = table[i], 0.0
            for j in range(len(point)):
                score += point[j] * row[j]
            shortfall = margin - y[i] * score
            if alphas[i] != (weights[i] if shortfall > 0 else 0.0):
                curvature = 0.0
                for j in range(len(point)):
                    curvature += give[j] * row[j] ** 2
                new = min(max(alphas[i] + shortfall / curvature, 0.0), weights[i])
                push, alphas[i] = (new - alphas[i]) * y[i], new
                for j in range(len(point)):
                    point[j] += push * give[j] * row[j]
                imbalance, worst = imbalance + push, max(worst, abs(shortfall))
            elif abs(shortfall) > far:  # at its bound and far from the margin: set it aside
                n_active -= 1
                active[k] = active[n_active]
                continue
            active[k], k = i, k + 1
        if worst <= precision * margin:
            break
        far = worst
    return visits
