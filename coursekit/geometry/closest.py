"""The closest points of two convex hulls, in any dimension."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from coursekit.checks import check_number
from coursekit.geometry.hyperplane import Hyperplane
from coursekit.geometry.points import EPSILON, as_points
from coursekit.tracing import Step, Steps, Stop


@dataclass(frozen=True, eq=False)
class ClosestPointsStep(Step):
    """A point in each of two hulls, and bounds on the distance between the hulls.

    Attributes
    ----------
    iteration : int
        The number of updates so far.
    c, d : ndarray
        The current points in the hulls of C and of D.
    a : ndarray
        The difference c − d, free of the rounding that subtracting them would bring.
    distance : float
        The length of `a`, which is an upper bound on the distance between the hulls.
    lower_bound : float
        The distance along `a` between the rows `c_row` and `d_row`, or 0 if they overlap.
    c_row, d_row : int
        The row of each set that reaches furthest along `a` towards the other set.
    c_weights, d_weights : ndarray
        The convex combinations: `c` is `c_weights @ C`, and `d` is `d_weights @ D`.
    """

    iteration: int
    c: np.ndarray
    d: np.ndarray
    a: np.ndarray
    distance: float
    lower_bound: float
    c_row: int
    d_row: int
    c_weights: np.ndarray
    d_weights: np.ndarray

    @property
    def hyperplane(self) -> Hyperplane:
        """The hyperplane halfway between c and d. There is none where they coincide."""
        return Hyperplane.through((self.c + self.d) / 2, normal=self.a)


def closest_points(
    C: ArrayLike, D: ArrayLike, max_iter: int = 100_000, tol: float = 1e-9
) -> Steps[ClosestPointsStep]:
    r"""Minimise :math:`\|c - d\|` over c in the hull of the rows C and d in the hull of the rows D.

    Look along a = c − d for the row of each set that reaches furthest towards the other. Add that
    pair to the few that make up c and d, and take the convex combination of them with the shortest
    difference. This is Wolfe's minimum-norm-point algorithm on the differences. The distance falls
    at every step and no set of pairs can come back, so the algorithm ends.

    Parameters
    ----------
    C, D : array-like of shape (n_points, n_features)
        Two sets of points, one point in each row.
    max_iter : int, default=100_000
        The largest number of updates.
    tol : float, default=1e-9
        The run ends when the lower bound is within this fraction of the distance.

    Yields
    ------
    ClosestPointsStep
        The start, and then the two points after each update.

    Examples
    --------
    >>> *_, last = closest_points([(3, 0), (3, 4), (5, 2)], [(0, 0), (1, 1), (0, 3)])
    >>> last.c, last.d, round(last.distance, 9)
    (array([3., 1.]), array([1., 1.]), 2.0)
    """
    _check_limits(max_iter, tol)
    C, D, origin = _centred(C, D)
    pairs, weights, a = np.array([[0, 0]]), np.ones(1), C[0] - D[0]
    for t in range(max_iter + 1):
        i, j = int((C @ a).argmin()), int((D @ a).argmax())
        step = _describe(t, C, D, origin, pairs, weights, a, i, j)
        yield step
        if step.distance <= _rounding_error(C, D, pairs, weights):
            return Stop("converged", "The hulls meet: c and d are one point, to within rounding.")
        if step.lower_bound >= (1 - tol) * step.distance:
            return Stop("converged", f"The hulls are {step.distance:.6g} apart.")
        pairs, weights = np.vstack([pairs, (i, j)]), np.append(weights, 0)
        a, weights = shortest_combination(C[pairs[:, 0]] - D[pairs[:, 1]], weights)
        pairs, weights = pairs[weights > 0], weights[weights > 0]
        if not np.linalg.norm(a) < step.distance:
            return Stop("stalled", f"Rounding allows no closer pair. {_bracket(step)}")
    return Stop("max_iter", f"Stopped at max_iter={max_iter}. {_bracket(step)}")


def shortest_combination(vectors: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Improve a convex combination of a few vectors, and return it with its new weights.

    Head for the shortest combination with weights of any sign. If a weight reaches 0 on the way,
    stop there, let that vector go, and aim again with the others.
    """
    used = np.ones(len(vectors), dtype=bool)
    while True:
        target = np.zeros(len(vectors))
        shortest, target[used] = _shortest_affine_combination(vectors[used])
        falling = np.flatnonzero(target < 0)
        if len(falling) == 0:
            return shortest, target
        step_sizes = weights[falling] / (weights[falling] - target[falling])
        weights = np.maximum(weights + step_sizes.min() * (target - weights), 0)
        used[falling[step_sizes.argmin()]] = False


def _shortest_affine_combination(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The shortest combination whose weights sum to 1: a least-squares problem."""
    origin, edges = vectors[0], vectors[1:] - vectors[0]
    if len(edges) == 0:
        return origin, np.ones(1)
    Q, R = np.linalg.qr(edges.T)
    if len(edges) > len(origin) or not R.diagonal().all():  # the newest vector adds no direction
        shortest, weights = _shortest_affine_combination(vectors[:-1])
        return shortest, np.append(weights, 0)
    along = -np.linalg.solve(R, Q.T @ origin)
    shortest = origin + along @ edges
    # A short result of long vectors is mostly rounding error. A second projection removes it.
    return shortest - Q @ (Q.T @ shortest), np.append(1 - along.sum(), along)


def _describe(
    t: int,
    C: np.ndarray,
    D: np.ndarray,
    origin: np.ndarray,
    pairs: np.ndarray,
    weights: np.ndarray,
    a: np.ndarray,
    i: int,
    j: int,
) -> ClosestPointsStep:
    c, d = origin + weights @ C[pairs[:, 0]], origin + weights @ D[pairs[:, 1]]
    distance = float(np.linalg.norm(a))
    lower_bound = float(np.clip((C[i] - D[j]) @ a / distance, 0, distance)) if distance else 0.0
    c_weights = np.bincount(pairs[:, 0], weights, len(C))
    d_weights = np.bincount(pairs[:, 1], weights, len(D))
    return ClosestPointsStep(t, c, d, a, distance, lower_bound, i, j, c_weights, d_weights)


def _rounding_error(C: np.ndarray, D: np.ndarray, pairs: np.ndarray, weights: np.ndarray) -> float:
    sizes = np.linalg.norm(C[pairs[:, 0]], axis=1) + np.linalg.norm(D[pairs[:, 1]], axis=1)
    return float(16 * EPSILON * (weights @ sizes))


def _check_limits(max_iter: int, tol: float) -> None:
    check_number("max_iter", max_iter, at_least=0, whole=True)
    check_number("tol", tol, at_least=0, below=1)


def _bracket(step: ClosestPointsStep) -> str:
    return f"The distance is between {step.lower_bound:.9g} and {step.distance:.9g}."


def _centred(C: ArrayLike, D: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    C, D = as_points("C", C), as_points("D", D)
    if C.shape[1] != D.shape[1]:
        raise ValueError(f"C has {C.shape[1]} columns but D has {D.shape[1]}. They must match.")
    origin = np.median(np.vstack([C, D]), axis=0)  # far from 0, dot products would lose digits
    C, D = C - origin, D - origin
    spread = max(abs(C).max(), abs(D).max())
    if spread and not 1e-120 < spread < 1e120:
        raise ValueError(f"Squares of lengths near {spread:.0e} do not fit a float. Rescale them.")
    return C, D, origin
