"""What gradient boosting and XGBoost share: a starting score, plus a sum of trees."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from coursekit.ensembles.boosting_rounds import draw_rows, has_value
from coursekit.ensembles.leaf_values import best_constant
from coursekit.inputs import prediction_data, require_two_classes
from coursekit.losses import (
    Absolute,
    CrossEntropy,
    Exponential,
    Hinge,
    Huber,
    Logistic,
    Loss,
    MulticlassExponential,
    MulticlassHinge,
    Squared,
    ZeroOne,
    sigmoid,
    softmax,
)
from coursekit.tracing import Step
from coursekit.tracing.estimator import SteppedEstimator
from coursekit.trees.inputs import held_out_data, require_squarable, tree_data
from coursekit.trees.tree import Tree, sum_trees

# Losses that want a score for each class, and those whose scores stand for odds.
MANY_SCORES = (CrossEntropy, MulticlassExponential, MulticlassHinge)
WITH_ODDS = (Logistic, CrossEntropy, Exponential, MulticlassExponential)


@dataclass(frozen=True, eq=False)
class BoostingStep(Step):
    """One round. It adds one tree or, with a score for each class, one tree for each class."""

    round: int
    trees: tuple[Tree, ...]

    @property
    def tree(self) -> Tree:
        """The round's tree. Its values are what it adds to the score: η is already in them."""
        self._require_one_tree()
        return self.trees[0]

    def _part(self, k: int, *columns: str, **others: Any) -> Self:
        if len(self.trees) == 1:
            raise ValueError("This round has only one tree: use the step as it is.")
        parts = {name: getattr(self, name)[:, k] for name in columns}
        return replace(self, trees=(self.trees[k],), **parts, **others)

    def _require_one_tree(self) -> None:
        if len(self.trees) > 1:
            raise AttributeError(
                f"This round grew {len(self.trees)} trees, one for each class. "
                "Choose one with step.for_class(k), where k is a position in model.classes_."
            )


class Booster(SteppedEstimator):
    """`initial_score_` plus the trees in `estimators_`, a list with one tuple for each round."""

    random_state: Any

    def _begin(
        self, X: Any, y: Any, sample_weight: Any, loss: Loss
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Check the data, settle on `loss_`, and return X, y as that loss wants it, and weights."""
        X, y, weights = tree_data(self, X, y, sample_weight)
        require_squarable("The largest sample weight", weights.max(), 1e40)
        self.loss_ = self._loss_for_data(loss)
        self.estimators_: list[tuple[Tree, ...]] = []
        y = self._encode(y)
        self.initial_score_ = self._initial_score(y, weights)
        return X, y, weights

    def _loss_for_data(self, loss: Loss) -> Loss:
        if isinstance(loss, (Hinge, *WITH_ODDS, *MANY_SCORES)):
            raise ValueError(f"{type(loss).__name__} is a loss for classes. Use a classifier.")
        return loss

    def _encode(self, y: np.ndarray) -> np.ndarray:
        return y

    def _initial_score(self, y: np.ndarray, weights: np.ndarray) -> Any:
        return best_constant(self.loss_, y, weights)

    def _start(self, n_rows: int) -> np.ndarray:
        return np.full((n_rows, *np.shape(self.initial_score_)), self.initial_score_)

    def _n_threads(self) -> int:
        return 1

    def _tree_sum(self, X: np.ndarray, first: int = 0) -> np.ndarray:
        rounds, n_scores = self.estimators_[first:], np.size(self.initial_score_)
        n_threads = self._n_threads()
        sums = [_add_up([trees[k] for trees in rounds], X, n_threads) for k in range(n_scores)]
        return np.column_stack(sums) if n_scores > 1 else sums[0]

    def _scores(self, X: ArrayLike) -> np.ndarray:
        return self._tree_sum(prediction_data(self, X, allow_nan=True)) + self.initial_score_

    def _generator(self) -> np.random.Generator:
        if isinstance(self.random_state, np.random.Generator):
            return self.random_state
        return np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))

    def _samples(
        self, weights: np.ndarray, subsample: float
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each round, the rows to learn from, and weights that are 0 for all other rows."""
        if subsample == 1:
            return repeat((np.flatnonzero(weights).astype(np.uint32), weights))
        return draw_rows(weights, subsample, self._generator())

    def monitor(self, X: ArrayLike, y: ArrayLike) -> Callable[[], float]:
        """The mean loss on (X, y), from running scores: each call costs only the new trees."""
        rows, y = held_out_data(self, X, y)
        truth, scores, counted = self._encode(y), self._start(len(rows)), 0
        loss = self.loss_ if has_value(self.loss_) else self._stand_in_loss()

        def running_loss() -> float:
            nonlocal scores, counted
            scores, counted = scores + self._tree_sum(rows, counted), len(self.estimators_)
            return float(loss.value(truth, scores).mean())

        return running_loss

    def _stand_in_loss(self) -> Loss:
        """What to monitor when the user's loss gives only derivatives."""
        return Squared()

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each feature's share of the total gain of all splits."""
        check_is_fitted(self)
        total = np.zeros(self.n_features_in_)
        for trees in self.estimators_:
            for tree in trees:
                np.add.at(total, tree.feature, self._gains(tree))  # a leaf's gain is 0
        return total / (total.sum() or 1.0)

    def _gains(self, tree: Any) -> np.ndarray:
        return tree.gain

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class BoostedRegressor(RegressorMixin, Booster):
    """A booster whose score is its prediction."""

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The starting score plus what every tree adds."""
        return self._scores(X)


class BoostedClassifier(ClassifierMixin, Booster):
    """A booster with one score for two classes, and otherwise one score for each class."""

    def _loss_for_data(self, loss: Loss) -> Loss:
        require_two_classes(self)
        name = type(loss).__name__
        if isinstance(loss, Squared | Absolute | Huber):
            raise ValueError(f"{name} is a loss for numbers. Use a regressor, or another loss.")
        if isinstance(loss, ZeroOne):
            raise ValueError("The 0–1 loss has no slope to follow. Use the logistic loss.")
        if len(self.classes_) == 2:
            return loss
        if isinstance(loss, Hinge):
            return MulticlassHinge(loss.margin)
        return {Logistic: CrossEntropy(), Exponential: MulticlassExponential()}.get(
            type(loss), loss
        )

    def _has_one_score(self) -> bool:
        return len(self.classes_) == 2 and not isinstance(self.loss_, MANY_SCORES)

    def _encode(self, y: np.ndarray) -> np.ndarray:
        return 2.0 * y - 1 if self._has_one_score() else y

    def _initial_score(self, y: np.ndarray, weights: np.ndarray) -> Any:
        """The scores that give each class its share of the rows; 0 for a loss without odds."""
        logs = np.log(np.bincount(y.clip(min=0).astype(int), weights))
        if not isinstance(self.loss_, WITH_ODDS):
            logs[:] = 0.0
        if self._has_one_score():
            return float(logs[1] - logs[0]) / self._odds_per_score()
        return (logs - logs.mean()) / self._odds_per_score()

    def _odds_per_score(self) -> int:
        """The exponential loss is least at half the log-odds."""
        return 2 if isinstance(self.loss_, Exponential | MulticlassExponential) else 1

    def _stand_in_loss(self) -> Loss:
        return Logistic() if self._has_one_score() else CrossEntropy()

    def _gives_probabilities(self) -> bool:
        return True

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """With two classes, a score that is positive for the second. With more, one for each."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1:] == (2,) else scores

    @available_if(lambda model: model._gives_probabilities())
    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The sigmoid of the log-odds or, with more than two classes, the softmax of the scores."""
        log_odds = self.decision_function(X) * self._odds_per_score()
        if log_odds.ndim == 2:
            return softmax(log_odds)
        return np.column_stack([sigmoid(-log_odds), sigmoid(log_odds)])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class with the highest score. A score of 0 goes to the positive class."""
        scores = self.decision_function(X)
        return self.classes_[scores.argmax(axis=1) if scores.ndim == 2 else 1 * (scores >= 0)]


def _add_up(trees: list[Tree], X: np.ndarray, n_threads: int) -> np.ndarray:
    # Once a class is learned its trees are single leaves, which need not look at the rows.
    constant, asking = 0.0, []
    for tree in trees:
        if len(tree.left) == 1:
            constant += tree.value.item()
        else:
            asking.append(tree)
    return constant + sum_trees(asking, X, n_outputs=1, n_threads=n_threads)[:, 0]
