"""A hyperplane, and the distances of points from it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from coursekit.geometry.points import as_points, documented


@dataclass(frozen=True, eq=False)
class Hyperplane:
    r"""The points where :math:`a \cdot x + b = 0`. The normal `a` points to the positive side.

    Parameters
    ----------
    a : array-like of shape (n_features,)
        The normal vector. It must not be 0.
    b : float
        The intercept.

    Examples
    --------
    >>> Hyperplane([3, 4], -5).distance([(3, 4), (0, 0)])
    array([ 4., -1.])
    """

    a: np.ndarray
    b: float

    def __post_init__(self) -> None:
        # Also takes a fitted two-class model's coef_ and intercept_, whatever their shapes.
        a, b = np.array(self.a, dtype=np.float64).squeeze(), np.squeeze(self.b)
        if a.ndim > 1 or b.ndim or not (np.isfinite(a).all() and np.isfinite(b)):
            raise ValueError("A hyperplane needs one finite vector a and one finite number b.")
        if not a.any():
            raise ValueError("The normal a is 0, which gives no hyperplane.")
        self.__dict__.update(a=np.atleast_1d(a), b=float(b))

    @classmethod
    def between(cls, c: ArrayLike, d: ArrayLike) -> Self:
        r"""Halfway from d to c: :math:`a = c - d`, :math:`b = (\|d\|^2 - \|c\|^2) / 2`.

        Parameters
        ----------
        c, d : array-like of shape (n_features,)
            Two different points.

        Returns
        -------
        Hyperplane
            It has c on its positive side and d on its negative side.

        Examples
        --------
        >>> Hyperplane.between([3, 1], [1, 1])
        Hyperplane(a=array([2., 0.]), b=-4.0)
        """
        c, d = np.asarray(c, dtype=np.float64), np.asarray(d, dtype=np.float64)
        return cls.through((c + d) / 2, normal=c - d)

    @classmethod
    def through(cls, point: np.ndarray, normal: np.ndarray) -> Self:
        """The hyperplane with this normal that holds this point.

        Parameters
        ----------
        point : ndarray of shape (n_features,)
            A point of the hyperplane.
        normal : ndarray of shape (n_features,)
            The normal vector a.

        Returns
        -------
        Hyperplane
            Its score is 0 at the point.
        """
        # At the midpoint, −(c − d)·(c + d)/2 is (‖d‖² − ‖c‖²)/2 with no large squares to cancel.
        return cls(normal, -float(normal @ point))

    @documented
    def score(self, X: ArrayLike) -> np.ndarray:
        """The score a·x + b, which is positive on the side that `a` points to.

        Parameters
        ----------
        $X

        Returns
        -------
        ndarray of shape (n_samples,)
            The score of each row.
        """
        points = as_points("X", X)
        if points.shape[1] != len(self.a):
            raise ValueError(f"X has {points.shape[1]} columns but the normal has {len(self.a)}.")
        return points @ self.a + self.b

    @documented
    def distance(self, X: ArrayLike) -> np.ndarray:
        """The signed distance (a·x + b)/‖a‖.

        Parameters
        ----------
        $X

        Returns
        -------
        ndarray of shape (n_samples,)
            The distance of each row, with a minus sign on the negative side.
        """
        return self.score(X) / np.linalg.norm(self.a)
