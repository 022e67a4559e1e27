"""Evaluating a classifier: its errors at every threshold, and the uncertainty of a metric."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from coursekit.checks import check_lengths, check_number
from coursekit.tracing import Step, Steps, Stop


@dataclass(frozen=True, eq=False)
class ThresholdStep(Step):
    """The confusion matrix when every score at or above a threshold is predicted positive.

    Attributes
    ----------
    threshold : float
        The lowest score that is predicted positive.
    tp, fp, fn, tn : int
        The numbers of true positives, false positives, false negatives and true negatives.
    """

    threshold: float
    tp: int
    fp: int
    fn: int
    tn: int

    @property
    def precision(self) -> float:
        """TP / (TP + FP). By convention it is 1 while nothing is predicted positive."""
        return self.tp / (self.tp + self.fp) if self.tp + self.fp else 1.0

    @property
    def recall(self) -> float:
        """TP / (TP + FN), which is also called the true positive rate."""
        return self.tp / (self.tp + self.fn)

    @property
    def false_positive_rate(self) -> float:
        """FP / (FP + TN)."""
        return self.fp / (self.fp + self.tn)


def threshold_sweep(y: ArrayLike, scores: ArrayLike) -> Steps[ThresholdStep]:
    """Lower the threshold past each score in turn, and keep the confusion matrix up to date.

    The steps are the points of the ROC curve and of the precision-recall curve.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        The true labels, of two classes. The label that sorts last is the positive class, as it is
        for the classifiers. To choose another, pass ``y == label``.
    scores : array-like of shape (n_samples,)
        A score or a probability for each example. A high one stands for the positive class.

    Yields
    ------
    ThresholdStep
        One step for an infinite threshold, then one for each different score, from high to low.

    Examples
    --------
    >>> [step.recall for step in threshold_sweep([1, 0, 1], [0.9, 0.6, 0.3])]
    [0.0, 0.5, 0.5, 1.0]
    """
    positive, scores = _checked(y, scores)
    order = np.argsort(-scores)
    positive, scores = positive[order], scores[order]
    tp, fp, fn, tn = 0, 0, int(np.sum(positive)), int(np.sum(~positive))
    yield ThresholdStep(np.inf, tp, fp, fn, tn)  # nothing is predicted positive yet
    for i, score in enumerate(scores):
        if positive[i]:
            tp, fn = tp + 1, fn - 1
        else:
            fp, tn = fp + 1, tn - 1
        # Examples with equal scores cross the threshold together.
        if i == len(scores) - 1 or scores[i + 1] < score:
            yield ThresholdStep(float(score), tp, fp, fn, tn)
    return Stop("finished", "Every example is predicted positive.")


def _checked(y: Any, scores: Any) -> tuple[np.ndarray, np.ndarray]:
    y, scores = np.asarray(y), np.asarray(scores, dtype=float)
    if y.ndim != 1 or scores.ndim != 1:
        raise ValueError(
            f"y and scores must be vectors; got the shapes {y.shape} and {scores.shape}. "
            "From predict_proba, pass the column of the positive class: [:, 1]."
        )
    check_lengths(y=y, scores=scores)
    if not (np.isfinite(scores).all() and (y == y).all()):  # only NaN differs from itself
        raise ValueError("y and scores must have no missing or infinite values.")
    if len(classes := np.unique(y)) != 2:
        raise ValueError(f"y must have exactly two classes, but it has {len(classes)}.")
    return y == classes[1], scores


@dataclass(frozen=True, eq=False)
class BootstrapStep(Step):
    """One bootstrap sample.

    Attributes
    ----------
    drawn : ndarray of shape (n_samples,)
        The positions of the examples that were drawn. Some appear several times.
    value : float
        The metric on these examples.
    """

    drawn: np.ndarray
    value: float


def bootstrap(
    metric: Callable[..., float],
    *columns: ArrayLike,
    n_resamples: int = 1000,
    random_state: int | None = None,
) -> Steps[BootstrapStep]:
    """Compute a metric again and again, on n examples drawn with replacement from the n given.

    Parameters
    ----------
    metric : callable
        A function of the columns that returns a number, such as ``recall_score``.
    *columns : array-like of shape (n_samples,)
        Usually the true labels and the predictions. The same examples are drawn from every
        column, so a comparison of two models is paired.
    n_resamples : int, default=1000
        How many samples to draw.
    random_state : int, optional
        The seed of the draws.

    Yields
    ------
    BootstrapStep
        One step for each sample.

    Examples
    --------
    >>> correct = [1] * 80 + [0] * 20
    >>> values = [step.value for step in bootstrap(np.mean, correct, random_state=0)]
    >>> float(np.std(values).round(2))  # the standard error of an accuracy of 0.8
    0.04
    """
    arrays = _as_arrays(columns, n_resamples)
    n, rng = len(arrays[0]), np.random.default_rng(random_state)
    for _ in range(n_resamples):
        drawn = rng.integers(n, size=n)  # with replacement
        sample = [array[drawn] for array in arrays]
        yield BootstrapStep(drawn, float(metric(*sample)))
    return Stop("finished", "Every sample is drawn.")


def _as_arrays(columns: tuple[Any, ...], n_resamples: int) -> list[np.ndarray]:
    check_number("n_resamples", n_resamples, at_least=1, whole=True)
    arrays = {f"column {k}": np.asarray(column) for k, column in enumerate(columns, start=1)}
    if not arrays or any(array.ndim == 0 for array in arrays.values()):
        raise ValueError("After the metric, pass its arrays. Give n_resamples by its name.")
    check_lengths(**arrays)
    return list(arrays.values())
