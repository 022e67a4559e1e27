"""Sets of points, checked: a row for each point."""

import numpy as np
from numpy.typing import ArrayLike

from coursekit.docstrings import shared_docs

EPSILON = float(np.finfo(np.float64).eps)
documented = shared_docs(
    two_classes="""
        $X
        y : array-like of shape (n_samples,)
            The label of each example. There must be two, and the larger one is the positive class.
        """,
    points="""
        points : array-like of shape (n_points, 2)
            Points in the plane, one in each row.
        """,
)


def as_points(name: str, points: ArrayLike) -> np.ndarray:
    """A non-empty table of finite floats."""
    try:
        table = np.asarray(points, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name} must be a table of numbers ({error}). Encode or drop the other columns."
        ) from None
    if table.size == 0:
        raise ValueError(f"{name} is empty. A hull needs at least one point.")
    if table.ndim != 2:
        raise ValueError(
            f"{name} must have a row for each point, but has shape {table.shape}. "
            "For points on a line, use reshape(-1, 1)."
        )
    if not np.isfinite(table).all():
        raise ValueError(f"{name} contains NaN or infinity. Fill or drop those rows.")
    return table


@documented
def split_classes(X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Split the rows of X into those of the positive class and those of the negative class.

    Parameters
    ----------
    $two_classes

    Returns
    -------
    C : ndarray
        The rows of the positive class.
    D : ndarray
        The rows of the negative class.

    Examples
    --------
    >>> split_classes([[0], [1], [2]], ["no", "yes", "no"])[0]
    array([[1.]])
    """
    points, labels = as_points("X", X), np.ravel(y)
    if len(labels) != len(points):
        raise ValueError(f"X has {len(points)} rows but y has {len(labels)}. Give one label each.")
    if any(map(_is_missing, set(labels.tolist()))):
        raise ValueError("y contains NaN or None. Drop the rows that have no label.")
    classes = np.unique(labels)
    if len(classes) != 2:
        raise ValueError(
            f"A hyperplane separates two classes, but y has {len(classes)}. "
            "Keep the rows of two classes, or pass y == label for one against the rest."
        )
    return points[labels == classes[1]], points[labels == classes[0]]


def _is_missing(label: object) -> bool:
    """None is missing, and so is a value that does not equal itself: NaN, or the NA of pandas."""
    equals_itself = label == label
    return label is None or not (equals_itself is True or equals_itself is np.True_)
