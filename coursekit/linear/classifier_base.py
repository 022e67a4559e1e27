"""What the perceptron and the linear classifier share: class weights, and how they predict."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin

from coursekit.inputs import class_factors, prediction_data, require_two_classes, training_data
from coursekit.linear.base import linear_score, winning_class
from coursekit.linear.docs import documented
from coursekit.tracing.estimator import SteppedEstimator


class LinearScoreClassifier(ClassifierMixin, SteppedEstimator):
    """A classifier that predicts from linear scores. A subclass calls `_keep` before each step."""

    class_weight: Any

    def _training_data(
        self, X: Any, y: Any, sample_weight: Any
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        X, labels, weights = training_data(self, X, y, sample_weight, order=None)
        require_two_classes(self)
        if self.class_weight is not None:
            weights = weights * class_factors(self, labels, weights)
            if not (totals := np.bincount(labels, weights)).all():
                raise ValueError(
                    f"class_weight leaves the class {self.classes_.tolist()[totals.argmin()]!r} no "
                    "weight. Give it a positive one, or drop its rows."
                )
        return X, labels, weights

    def _keep(self, coef: np.ndarray, intercept: Any) -> None:
        self.coef_, self.intercept_ = np.array(coef, ndmin=2), np.array(intercept, ndmin=1)

    @documented
    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The score ⟨a, x⟩ + b of each example.

        Parameters
        ----------
        $X

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_classes)
            One score for two classes, and one for each class if there are more.
        """
        score = linear_score(prediction_data(self, X, order=None), self.coef_, self.intercept_)
        return score[:, 0] if len(self.coef_) == 1 else score

    @documented
    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class with the highest score. With two classes, a score of 0 is positive.

        Parameters
        ----------
        $X

        Returns
        -------
        ndarray of shape (n_samples,)
            A label from `classes_` for each example.
        """
        winners = winning_class(self.decision_function(X))
        return self.classes_[winners]
