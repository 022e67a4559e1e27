"""Ensembles that add up the outputs of their base learners: bagging and all kinds of boosting."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if

from coursekit.docstrings import shared_docs
from coursekit.inputs import prediction_data
from coursekit.tracing.estimator import SteppedEstimator
from coursekit.trees.inputs import held_out_data

staged_docs = shared_docs(
    yields_stages="""
        $takes_X

        Yields
        ------
        ndarray
            What the model of the first 1, 2, 3, … rounds would return.
        """
)


@shared_docs()
class AdditiveEnsemble(SteppedEstimator):
    """A subclass writes `_sum` and `_validation_loss`."""

    estimators_: list[Any]

    def _sum(self, X: np.ndarray, learners: slice = slice(None)) -> np.ndarray:
        """The total output of `estimators_[learners]` for each row of a checked X."""
        raise NotImplementedError

    def _validation_loss(self, total: np.ndarray, y: np.ndarray) -> float:
        """The loss of the `total` of all base learners. Classes are positions in `classes_`."""
        raise NotImplementedError

    def _total(self, X: ArrayLike) -> np.ndarray:
        return self._sum(prediction_data(self, X, allow_nan=True))

    def _running_total(self, X: np.ndarray) -> Callable[[int], np.ndarray]:
        """A function of n that sums the first n base learners, by adding only the new ones."""
        total: Any = 0.0
        n_added = 0

        def total_of(n: int) -> np.ndarray:
            nonlocal total, n_added
            total, n_added = total + self._sum(X, slice(n_added, n)), n
            return total

        return total_of

    def _staged_totals(self, X: ArrayLike) -> Iterator[np.ndarray]:
        total_of = self._running_total(prediction_data(self, X, allow_nan=True))
        return (total_of(n).copy() for n in range(1, len(self.estimators_) + 1))

    def monitor(self, X: ArrayLike, y: ArrayLike) -> Callable[[], float]:
        """A function that gives the loss on (X, y). Each call costs only the new base learners.

        Gradient boosting and XGBoost use their own loss. Bagging and AdaBoost use the error rate
        or the mean squared error.

        $returns_monitor
        """
        rows, truth = held_out_data(self, X, y)
        total_of = self._running_total(rows)
        return lambda: self._validation_loss(total_of(len(self.estimators_)), truth)

    def __sklearn_tags__(self) -> Tags:
        tags, base = super().__sklearn_tags__(), getattr(self, "estimator", None)
        has_tags = hasattr(base, "__sklearn_tags__") and not isinstance(base, type)
        tags.input_tags.allow_nan = get_tags(base).input_tags.allow_nan if has_tags else True
        return tags


@staged_docs
class ScoringClassifier(ClassifierMixin, AdditiveEnsemble):
    """A boosted classifier. A subclass turns the total into `_scores` and `_probabilities`."""

    def _scores(self, total: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _probabilities(self, total: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _gives_probabilities(self) -> bool:
        return True

    def _labels(self, total: np.ndarray) -> np.ndarray:
        scores = self._scores(total)
        return self.classes_[scores.argmax(axis=1) if scores.ndim == 2 else 1 * (scores >= 0)]

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The score s(x), to which every round adds.

        $returns_scores
        """
        return self._scores(self._total(X))

    @available_if(lambda model: model._gives_probabilities())
    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The sigmoid of the log-odds or, with more than two classes, the softmax of the scores.

        $returns_probabilities
        """
        return self._probabilities(self._total(X))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class with the highest score. A score of 0 goes to the positive class.

        $returns_labels
        """
        return self._labels(self._total(X))

    def staged_decision_function(self, X: ArrayLike) -> Iterator[np.ndarray]:
        """`decision_function` after each round.

        $yields_stages
        """
        yield from map(self._scores, self._staged_totals(X))

    @available_if(lambda model: model._gives_probabilities())
    def staged_predict_proba(self, X: ArrayLike) -> Iterator[np.ndarray]:
        """`predict_proba` after each round.

        $yields_stages
        """
        yield from map(self._probabilities, self._staged_totals(X))

    def staged_predict(self, X: ArrayLike) -> Iterator[np.ndarray]:
        """`predict` after each round.

        $yields_stages
        """
        yield from map(self._labels, self._staged_totals(X))
