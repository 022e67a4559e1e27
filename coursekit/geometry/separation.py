"""Can a hyperplane separate two classes, which one does it best, and by how much?"""

from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from coursekit.geometry.closest import closest_points
from coursekit.geometry.hyperplane import Hyperplane
from coursekit.geometry.points import EPSILON, documented, split_classes


@dataclass(frozen=True, eq=False)
class Separability:
    """An answer with its evidence. It is true in an `if` when the classes are separable.

    Attributes
    ----------
    separable : bool
        Whether a hyperplane separates the classes.
    hyperplane : Hyperplane or None
        If so, one that has the positive class strictly on its positive side, and the other class
        strictly on its negative side.
    point : ndarray or None
        If not, a point that lies in both hulls.
    c_weights, d_weights : ndarray or None
        That point is `c_weights @ C` and also `d_weights @ D`, where `C, D = split_classes(X, y)`.
    """

    separable: bool
    hyperplane: Hyperplane | None = None
    point: np.ndarray | None = None
    c_weights: np.ndarray | None = None
    d_weights: np.ndarray | None = None

    def __bool__(self) -> bool:
        return self.separable


@documented
def separability(X: ArrayLike, y: ArrayLike) -> Separability:
    r"""Find a and b with :math:`y_i (a \cdot x_i + b) > 0` for all rows, or a point in both hulls.

    Exactly one of the two exists. Hulls that touch, or are closer than the rounding of X, are
    not separable. The hyperplane is just evidence: `separating_hyperplane` gives the best one.

    Parameters
    ----------
    $two_classes

    Returns
    -------
    Separability
        The answer, with the hyperplane or the point.

    Examples
    --------
    >>> square = [(0, 0), (0, 1), (1, 0), (1, 1)]
    >>> separability(square, [0, 0, 0, 1]).separable
    True
    >>> separability(square, [0, 1, 1, 0]).point  # XOR: the diagonals cross
    array([0.5, 0.5])
    """
    C, D = split_classes(X, y)
    origin, unit = _common_units(np.vstack([C, D]))  # the answer does not depend on units
    for step in closest_points((C - origin) / unit, (D - origin) / unit):
        if step.lower_bound > step.distance / 2:
            plane = Hyperplane.through((C[step.c_row] + D[step.d_row]) / 2, normal=step.a / unit)
            if _clearly_separates(plane, C, D):
                return Separability(True, plane)
    c, d = step.c_weights @ C, step.d_weights @ D
    rounding = 8 * EPSILON * np.linalg.norm((abs(c) + abs(d)) / unit * (step.a != 0))
    if step.distance > 1e-9 + rounding:
        raise ValueError(
            "Rounding hides whether these classes are separable: some values of X are vastly "
            "larger than others in their column. Drop those rows, or take logarithms."
        )
    return Separability(False, None, (c + d) / 2, step.c_weights, step.d_weights)


@documented
def separating_hyperplane(X: ArrayLike, y: ArrayLike) -> Hyperplane:
    r"""The separator with the widest margin, from the closest points c and d of the two hulls:
    :math:`a = c - d` and :math:`b = (\|d\|^2 - \|c\|^2) / 2`.

    Parameters
    ----------
    $two_classes

    Returns
    -------
    Hyperplane
        The positive class lies on its positive side. If there is none, an error says so.

    Examples
    --------
    >>> separating_hyperplane([(0, 0), (1, 1), (3, 1), (4, 0)], [0, 0, 1, 1])
    Hyperplane(a=array([2., 0.]), b=-4.0)
    """
    C, D = split_classes(X, y)
    last = deque(closest_points(C, D), maxlen=1)[0]
    if last.lower_bound > 0.999 * last.distance and _clearly_separates(last.hyperplane, C, D):
        return last.hyperplane
    if separability(X, y):
        raise ValueError(
            "The classes are separable, but the columns differ so much in size that rounding hides "
            "the widest margin. Standardise them, or use separability(X, y).hyperplane."
        )
    raise ValueError(
        "No hyperplane separates the classes, because their hulls meet. "
        "separability(X, y).point lies in both."
    )


@documented
def margin(X: ArrayLike, y: ArrayLike, hyperplane: Hyperplane | None = None) -> float:
    r"""The distance to the nearest row: :math:`\min_i y_i (a \cdot x_i + b) / \|a\|`, with y = ±1.

    Parameters
    ----------
    $two_classes
    hyperplane : Hyperplane, optional
        By default the one with the widest margin, which is half the distance between the hulls.

    Returns
    -------
    float
        The geometric margin. It is negative if a row is on the wrong side.

    Examples
    --------
    >>> margin([[0], [1], [5]], [0, 0, 1]), margin([[0], [1], [5]], [0, 0, 1], Hyperplane([1], -2))
    (2.0, 1.0)
    """
    C, D = split_classes(X, y)
    plane = hyperplane or separating_hyperplane(X, y)
    return float(min(plane.distance(C).min(), -plane.distance(D).max()))


def hulls_surely_meet(C: np.ndarray, D: np.ndarray) -> bool:
    """A quick look for a point in both hulls, in one call of a library. False proves nothing."""
    from scipy.optimize import nnls  # the rest of this package needs NumPy alone

    points = np.vstack([C, D])
    widths = np.ptp(points, axis=0)
    points = (points - points[0]) / np.where(widths > 0, widths, 1)
    signs = np.repeat([1.0, -1.0], [len(C), len(D)])
    # Weights ≥ 0 whose two combinations are equal, and which sum to 1 on each side.
    equations = np.vstack([points.T * signs, signs > 0, signs < 0])
    wanted = np.append(np.zeros(len(widths)), (1, 1))
    try:
        weights = nnls(equations, wanted)[0]
    except RuntimeError:  # it ran out of iterations
        return False
    return bool(abs(equations @ weights - wanted).max() < 1e-13)


def _common_units(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's middle and typical distance from it. Medians, so outliers squash nothing."""
    origin = np.median(points, axis=0)
    typical = [np.median(away[away > 0]) if away.any() else 1 for away in abs(points - origin).T]
    return origin, 2 ** np.round(np.log2(typical))  # dividing by a power of 2 is exact


def _clearly_separates(plane: Hyperplane, C: np.ndarray, D: np.ndarray) -> bool:
    """Whether every row is on its own side by more than the rounding of its score."""
    return all(
        np.all(sign * plane.score(rows) > EPSILON * (abs(rows) @ abs(plane.a) + abs(plane.b)))
        for sign, rows in ((1, C), (-1, D))
    )
