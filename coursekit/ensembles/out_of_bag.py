"""Evaluate bagging on rows that its base learners never saw: scores and feature importances."""

from collections.abc import Callable
from typing import Any

import numpy as np


class OutOfBag:
    """For each training row, a running average over the base learners that never saw it."""

    def __init__(self, n_rows: int, n_outputs: int) -> None:
        self.totals, self.n_voters = np.zeros((n_rows, n_outputs)), np.zeros((n_rows, 1))

    def add(self, rows: np.ndarray, outputs: np.ndarray) -> None:
        self.totals[rows] += outputs
        self.n_voters[rows] += 1

    def average(self) -> np.ndarray:
        """NaN for a row that every base learner saw."""
        return self.totals / np.where(self.n_voters > 0, self.n_voters, np.nan)


def mean_loss(outputs: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The mean squared error of numbers, or the error rate if y holds positions of classes."""
    losses = (outputs[:, 0] - y) ** 2 if y.dtype.kind == "f" else outputs.argmax(axis=1) != y
    return float(np.average(losses, weights=weights))


def score_where_known(outputs: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    """R² or accuracy on the rows that have an answer. NaN if there are none."""
    known = ~np.isnan(outputs[:, 0]) & (weights > 0)
    if not known.any():
        return np.nan
    y, weights = y[known], weights[known]
    loss = mean_loss(outputs[known], y, weights)
    if y.dtype.kind != "f":
        return 1 - loss
    if np.ptp(y) == 0:
        return float(loss == 0)
    return 1 - loss / float(np.average((y - np.average(y, weights=weights)) ** 2, weights=weights))


def rise_when_shuffled(
    predict: Callable[[np.ndarray], np.ndarray], X: np.ndarray, y: np.ndarray, rng: Any
) -> np.ndarray:
    """For each feature, the error with its column shuffled minus the error without."""
    shuffled, errors = X.copy(), []
    for feature in range(X.shape[1]):
        shuffled[:, feature] = rng.permutation(X[:, feature])
        errors.append(mean_loss(predict(shuffled), y))
        shuffled[:, feature] = X[:, feature]
    return np.array(errors) - mean_loss(predict(X), y)
