"""Fit a base learner of any kind on a bagging sample, and read its outputs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from coursekit.ensembles.estimators.base_learners import class_columns, seeded_clone
from coursekit.ensembles.sampling import Sample
from coursekit.trees.tree import LEAF, Tree


@dataclass(frozen=True, eq=False)
class CopyFitter:
    """Fits a copy of any scikit-learn-style model on a sample."""

    estimator: Any
    X: np.ndarray
    y: np.ndarray  # numbers, or positions in `classes`
    classes: np.ndarray | None
    scales: np.ndarray | float

    def __call__(self, sample: Sample) -> Any:
        rows = np.flatnonzero(sample.counts)
        X, y = _select(self.X, sample.features), self.y
        if self.classes is not None:
            if np.ptp(y[rows]) == 0:  # many models refuse a single class
                return _constant_tree(np.arange(len(self.classes)) == y[rows[0]])
            y = self.classes[y]
        learner = seeded_clone(self.estimator, sample.seed)
        takes_weights = has_fit_parameter(learner, "sample_weight")
        if np.ndim(self.scales) and not takes_weights:
            raise ValueError(
                f"{type(learner).__name__} takes no sample_weight, so its rows can only be "
                "repeated. Give weights that are whole numbers."
            )
        # Repeated rows are better than weights: a model may count rows, or hold some out.
        if takes_weights and (np.ndim(self.scales) or sample.counts.sum() > 2 * len(y)):
            learner.fit(X[rows], y[rows], sample_weight=(sample.counts * self.scales)[rows])
        else:
            rows = rows.repeat(sample.counts[rows])
            learner.fit(X[rows], y[rows])
        return learner


def _constant_tree(value: np.ndarray) -> Tree:
    leaf = np.full(1, LEAF, np.int32)
    return Tree(leaf, np.zeros(1), np.zeros(1, bool), leaf, value.astype(float)[np.newaxis])


def learner_outputs(
    learner: Any, features: np.ndarray, X: np.ndarray, classes: np.ndarray | None
) -> np.ndarray:
    """One column of numbers, or one column for each of the whole ensemble's classes."""
    if isinstance(learner, Tree):
        return learner.predict(X)  # a bare tree reads all the columns of X
    X = _select(X, features)
    if classes is None:
        return np.reshape(learner.predict(X), (len(X), 1))
    method = "predict_proba" if hasattr(learner, "predict_proba") else "predict"
    return class_columns(learner, method, X, classes)


def _select(X: np.ndarray, features: np.ndarray) -> np.ndarray:
    return X if np.array_equal(features, np.arange(X.shape[1])) else X[:, features]
