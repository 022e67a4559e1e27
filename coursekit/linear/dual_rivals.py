"""A quick first try at the multiclass SVM: ascent on its dual (Crammer and Singer, 2001).

Each row shares its weight out among the classes, and class k's coefficients are
aₖ = Σᵢ (wᵢ [k = yᵢ] − shareᵢₖ) xᵢ / λ. At the minimum a class has a share only if it is on top: if
no other has a higher score plus handicap. So shares move from low classes to high ones.
"""

import numpy as np
from scipy.linalg.lapack import dgesv

from coursekit.compiling import compiled
from coursekit.linear.objective import Objective
from coursekit.linear.proximal_newton import Search, Solution
from coursekit.losses.multiclass import one_hot


def rival_ascent(objective: Objective, margin: float, tol: float) -> Search:
    """Yield points until the dual proves one within a share `tol` of the minimum, or give up."""
    weights, l2 = objective.weights, objective.penalty.l2
    own = np.ascontiguousarray(one_hot(objective.y, objective.n_scores))
    shares, handicap = weights[:, None] * own, margin * ~own
    # The free intercepts are penalised for leaving their last values, as in `dual_ascent`.
    give = np.append((1 / l2[1:]).mean(), 1 / l2[1:])
    table, point = np.ascontiguousarray(objective.design), objective.origin()
    curvature = 2 * np.einsum("ij,ij,j->i", table, table, give)
    live, imbalance, precision = np.ones_like(own), np.zeros(len(point)), 0.1 * margin
    effort = own.size * (100 + point.size) + 100_000  # scores: about what the other solver costs
    overhead = effort // 40  # of a round, so that rounds which get nowhere are few
    while effort > 0:
        point = point.copy()
        state = table, np.flatnonzero(live.any(1)), live, handicap, curvature, shares, point
        effort -= overhead + int(_trade(*state, give, imbalance, precision, effort))
        if precision < 1e-3 * margin:
            _level_ties(table, give, handicap, shares, point, imbalance)
        yield point
        score = objective.score(point)
        behind = (score + handicap).max(axis=1, keepdims=True) - (score + handicap)
        gap = np.vdot(shares, behind) + np.abs(imbalance) @ (margin + 2 * np.abs(point[:, 0]))
        if gap <= tol * objective.value(point, score):
            return Solution(point, converged=_pins_intercepts(shares > 1e-6 * weights[:, None]))
        worst = behind[shares > 0].max()
        live = behind <= 2 * worst + 1e-9 * margin
        live[live.sum(axis=1) == 1] = False
        precision = max(worst / 10, 1e-13 * margin)
    return Solution(point, converged=False)


def _ties(has_share: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For each further class with a share in a row: the row, that class, the row's first such
    class, and the signs with which the two enter the difference of their scores."""
    rows, classes = has_share.nonzero()
    firsts = has_share.argmax(axis=1)[rows]
    rows, classes, firsts = (part[classes != firsts] for part in (rows, classes, firsts))
    unit = np.eye(has_share.shape[1])
    return rows, classes, firsts, unit[classes] - unit[firsts]


def _pins_intercepts(has_share: np.ndarray) -> bool:
    """Do ties link all classes? If not, many intercepts tie: the other solver takes the middle."""
    signs = _ties(has_share)[-1]
    return bool(np.linalg.matrix_rank(signs.T @ signs) == has_share.shape[1] - 1)


def _level_ties(
    table: np.ndarray,
    give: np.ndarray,
    handicap: np.ndarray,
    shares: np.ndarray,
    point: np.ndarray,
    imbalance: np.ndarray,
) -> None:
    """The classes that share a row are level on it. Try to solve for that, in place."""
    rows, classes, firsts, signs = _ties(shares > 0)
    n_ties, n_classes = signs.shape
    if not 0 < n_ties <= min(point.size, 2000):
        return
    X = table[rows]
    pushes = X[:, 1:] * give[1:]
    system = np.block(  # the last unknowns are the intercepts' moves, which sum to 0
        [[(pushes @ X[:, 1:].T) * (signs @ signs.T), signs], [signs.T, np.ones((n_classes,) * 2)]]
    )
    lead = (signs * (X @ point.T + handicap[rows])).sum(axis=1)
    *_, answer, failed = dgesv(system.T, np.append(lead, imbalance), overwrite_a=True)
    moves, new = answer[:n_ties], shares.copy()
    new[rows, classes] += moves
    np.subtract.at(new, (rows, firsts), moves)
    if not failed and (new >= 0).all():
        shares[:] = new
        imbalance -= moves @ signs
        point -= np.column_stack([answer[n_ties:], (signs.T * moves) @ pushes])


@compiled(fastmath={"reassoc", "contract"})
def _trade(
    table: np.ndarray,
    active: np.ndarray,
    live: np.ndarray,
    handicap: np.ndarray,
    curvature: np.ndarray,
    shares: np.ndarray,
    point: np.ndarray,
    give: np.ndarray,
    imbalance: np.ndarray,
    precision: float,
    effort: int,
) -> int:
    """Row by row, pass a share from the lowest class that has one to the highest `live` class.

    Works in place, and returns how many scores it worked out.
    """
    n_classes, width = point.shape
    n_active, spent, far, draw, tops = len(active), 0, np.inf, 1, np.empty(n_classes)
    while spent < effort:
        worst, place, spent = 0.0, 0, spent + 1
        for k in range(n_classes):  # until each class gets back as much as it gives
            point[k, 0] += imbalance[k] * give[0]
            worst = max(worst, abs(imbalance[k]) * give[0])
        while place < n_active:
            draw = (draw * 1664525 + 1013904223) & 0xFFFFFFFF
            pick = place + (draw * (n_active - place) >> 32)
            i, active[pick] = active[pick], active[place]
            high, low, highest, lowest = 0, 0, -np.inf, np.inf
            for k in range(n_classes):
                if live[i, k]:
                    top = handicap[i, k]
                    for j in range(width):
                        top += point[k, j] * table[i, j]
                    tops[k], spent = top, spent + 1
                    if top > highest:
                        high, highest = k, top
                    if top < lowest and shares[i, k] > 0:
                        low, lowest = k, top
            n_live = 0
            for k in range(n_classes):  # set aside the classes that are far behind
                live[i, k] &= (shares[i, k] > 0) | (tops[k] >= highest - far)
                n_live += live[i, k]
            if highest > lowest:
                move = min((highest - lowest) / curvature[i], shares[i, low])
                for k, push in ((low, move), (high, -move)):
                    shares[i, k] -= push
                    imbalance[k] += push
                    for j in range(width):
                        point[k, j] += push * give[j] * table[i, j]
                worst = max(worst, highest - lowest)
            if n_live > 1:
                active[place], place = i, place + 1
            else:
                n_active -= 1
                active[place] = active[n_active]
        if worst <= precision:
            break
        far = worst
    return spent
