"""Target encoding with cross-fitting: no example's own target enters its feature."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from coursekit.checks import check_lengths, check_number
from coursekit.tracing import Step, Steps, Stop


@dataclass(frozen=True, eq=False)
class EncodingStep(Step):
    """The encoding of one fold.

    Attributes
    ----------
    held_out : ndarray of shape (n_samples,)
        True for the examples of this fold.
    means : ndarray of shape (n_categories,)
        The smoothed mean target of each category in the other folds. The categories are sorted.
    encoded : ndarray of shape (n_samples,)
        The new feature so far. It is NaN in the folds that are still to come.
    """

    held_out: np.ndarray
    means: np.ndarray
    encoded: np.ndarray


def target_encoding(
    categories: ArrayLike, y: ArrayLike, folds: ArrayLike, smoothing: float = 1.0
) -> Steps[EncodingStep]:
    r"""Replace each category by its smoothed mean target in the other folds.

    A category with :math:`n_c` examples there, whose targets sum to :math:`S_c`, becomes
    :math:`(S_c + m \bar y) / (n_c + m)`, where :math:`\bar y` is the mean target of those folds.

    Parameters
    ----------
    categories : array-like of shape (n_samples,)
        The category of each example. Categories are compared and sorted as text, so a missing
        value is one more category.
    y : array-like of shape (n_samples,)
        The targets: numbers, or 0 and 1 for two classes.
    folds : array-like of shape (n_samples,)
        The number of each example's fold.
    smoothing : float, default=1.0
        The weight m of the overall mean, counted in examples. It must be above 0.

    Yields
    ------
    EncodingStep
        One step for each fold. The last one holds the whole feature.

    Examples
    --------
    >>> *_, last = target_encoding(["a", "b", "a", "b"], [2, 6, 4, 12], folds=[1, 1, 2, 2])
    >>> last.encoded
    array([ 6., 10.,  3.,  5.])
    """
    codes, y, folds = _checked(categories, y, folds, smoothing)  # a code is 0, 1, 2, ...
    encoded = np.full(len(y), np.nan)
    for fold in np.unique(folds):
        held_out, others = folds == fold, folds != fold
        counts = np.bincount(codes, weights=others)  # one entry for each category
        sums = np.bincount(codes, weights=others * y)
        means = (sums + smoothing * np.mean(y[others])) / (counts + smoothing)
        encoded = np.where(held_out, means[codes], encoded)
        yield EncodingStep(held_out, means, encoded)
    return Stop("finished", "Every fold is encoded.")


def _checked(
    categories: Any, y: Any, folds: Any, smoothing: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    check_number("smoothing", smoothing, above=0)
    names, y, folds = np.asarray(categories, dtype=str), np.array(y, dtype=float), np.array(folds)
    if {names.ndim, y.ndim, folds.ndim} != {1}:
        raise ValueError(
            "categories, y and folds must be vectors, with one entry for each example."
        )
    check_lengths(categories=names, y=y, folds=folds)
    if not (np.isfinite(y).all() and (folds == folds).all()):  # only NaN differs from itself
        raise ValueError("y and folds must have no missing or infinite values.")
    if len(np.unique(folds)) < 2:
        raise ValueError("There must be at least two folds: each is encoded from the others.")
    _, codes = np.unique(names, return_inverse=True)
    return codes, y, folds
