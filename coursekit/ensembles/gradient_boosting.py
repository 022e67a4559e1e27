"""Gradient boosting: gradient descent on the predictions, with a small tree as each step."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from sklearn.base import is_classifier

from coursekit.checks import check_choice, check_number
from coursekit.ensembles import leaf_values
from coursekit.ensembles.boosting import (
    WITH_ODDS,
    BoostedClassifier,
    BoostedRegressor,
    Booster,
    BoostingStep,
)
from coursekit.ensembles.boosting_rounds import (
    checked,
    choose_loss,
    divergence,
    finished,
    mean_loss,
)
from coursekit.losses import (
    Absolute,
    Exponential,
    Hinge,
    Huber,
    Logistic,
    Loss,
    MulticlassHinge,
    Squared,
)
from coursekit.optimize.stopping import StoppingRule
from coursekit.tracing import Steps
from coursekit.trees.decision_tree import keep_parameters
from coursekit.trees.grower import TreeGrower
from coursekit.trees.settings import LARGEST_SEED, settings_of
from coursekit.trees.tree import LEAF, Tree


@dataclass(frozen=True, eq=False)
class GradientBoostingStep(BoostingStep):
    """One round: the `residuals` that the `tree` was fitted to, and the `scores` after it.

    `loss` is the mean training loss of those scores, or NaN for a loss that has no `value`.
    """

    residuals: np.ndarray
    scores: np.ndarray
    loss: float

    def for_class(self, k: int) -> "GradientBoostingStep":
        """The part of a round that belongs to the class `model.classes_[k]`."""
        return self._part(k, "residuals", "scores")


def pseudo_residuals(loss: Loss, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """rᵢ = −∂ℓ/∂s: the way downhill for each row's score. With the squared loss, yᵢ − sᵢ."""
    return -checked("gradients", loss.gradient(y, scores), scores)


def boost(scores: np.ndarray, tree_outputs: np.ndarray, learning_rate: float) -> np.ndarray:
    """ŷ ← ŷ + η f(x). The rate shrinks the new tree, and leaves the old prediction whole."""
    return scores + learning_rate * tree_outputs


class GradientBoosting(Booster):
    """The rounds of gradient boosting, for the regressor and the classifier alike."""

    LOSSES: ClassVar[Mapping[str, Loss]]

    def __init__(
        self,
        loss: str | Loss = "squared",
        *,
        n_estimators: int = 100,
        learning_rate: float = 0.1,
        subsample: float = 1.0,
        init: str | None = None,
        max_depth: int | None = 3,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        max_features: float | str | None = None,
        max_leaf_nodes: int | None = None,
        random_state: Any = None,
    ) -> None:
        keep_parameters(self, locals())

    def _steps(self, X: Any, y: Any, sample_weight: Any) -> Steps[GradientBoostingStep]:
        n_rounds = check_number("n_estimators", self.n_estimators, at_least=1, whole=True)
        rate = check_number("learning_rate", self.learning_rate, above=0)
        subsample = check_number("subsample", self.subsample, above=0, at_most=1)
        X, y, weights = self._begin(
            X, y, sample_weight, choose_loss("loss", self.loss, self.LOSSES)
        )
        grower = TreeGrower(X, **settings_of(self))
        seeds = self._generator().spawn(1)[0] if grower.draws_features else None
        samples, watch = self._samples(weights, subsample), StoppingRule(n_rounds, tol=0)
        scores = self._start(len(X))
        residuals = pseudo_residuals(self.loss_, y, scores)

        for t, (_, drawn) in zip(range(1, n_rounds + 1), samples, strict=False):
            if stop := divergence(watch, t - 1, residuals, weights):
                return stop
            seed = int(seeds.integers(LARGEST_SEED)) if seeds else None
            trees, outputs = self._fit_trees(grower, y, scores, residuals, drawn, seed)
            scores = boost(scores, outputs, rate)
            self.estimators_.append(tuple(replace(f, value=rate * f.value) for f in trees))
            loss = mean_loss(self.loss_, y, scores, weights)
            yield GradientBoostingStep(t, self.estimators_[-1], residuals, scores, loss)
            residuals = pseudo_residuals(self.loss_, y, scores)
        return divergence(watch, n_rounds, residuals, weights) or finished(n_rounds)

    def _fit_trees(
        self,
        grower: TreeGrower,
        y: np.ndarray,
        scores: np.ndarray,
        residuals: np.ndarray,
        weights: np.ndarray,
        seed: int | None,
    ) -> tuple[list[Tree], np.ndarray]:
        """A tree for each column of residuals, and the trees' outputs on the training rows."""
        loss, trees, outputs = self.loss_, [], np.empty((len(y), scores[0].size))
        rows = slice(None) if weights.all() else np.flatnonzero(weights)
        at = leaf_values.Position(loss, y[rows], scores[rows], weights[rows])
        for k, column in enumerate(residuals.reshape(outputs.shape).T):
            tree, leaves = grower.grow_with_leaves(column, weights, seed)
            steps = self._leaf_values(at, column[rows], leaves[rows], tree.n_nodes, k)
            if steps is not None:
                np.copyto(tree.value[:, 0], steps, where=tree.feature == LEAF)
            trees.append(tree)
            outputs[:, k] = tree.value[:, 0][leaves]
        return trees, outputs.reshape(scores.shape)

    def _leaf_values(
        self, at: leaf_values.Position, residuals: np.ndarray, leaves: np.ndarray, size: int, k: int
    ) -> np.ndarray | None:
        """Better values for the leaves than their mean residuals, if this loss has any."""
        if isinstance(at.loss, WITH_ODDS):
            steps = leaf_values.newton_steps(at, residuals, leaves, size, k)
            return leaf_values.without_overshoot(at, steps, leaves, k, min(self.learning_rate, 1))
        # The hinge's minimum is at its kink. Shrunk steps towards it would never get there, so no
        # residual would ever change. Plain subgradient steps do cross it.
        if is_classifier(self) or type(at.loss) is Squared:
            return None
        if isinstance(at.loss, Absolute):
            return leaf_values.medians(at.y - at.scores, at.weights, leaves, size)
        return leaf_values.line_search(at, leaves, size)

    def _initial_score(self, y: np.ndarray, weights: np.ndarray) -> Any:
        best = super()._initial_score(y, weights)
        return best if check_choice("init", self.init, [None, "zero"]) is None else best - best

    def _gains(self, tree: Any) -> np.ndarray:
        return tree.weight * tree.gain  # an exact tree's gain is for each unit of weight


class GradientBoostingRegressor(BoostedRegressor, GradientBoosting):
    r"""A sum of small trees, each fitted to the residuals of those before it (Friedman, 2001).

    .. math:: r_i = -\frac{\partial \ell(y_i, \hat y_i)}{\partial \hat y_i}, \qquad
              \hat y \leftarrow \hat y + \eta f(x)

    The tree f is grown on the rᵢ by least squares. Each leaf then takes the value that minimises
    the loss of its rows: their mean residual for the squared loss, their median error for the
    absolute loss, and the result of a line search for any other. X may hold NaN. To stop early,
    fit with the hook `EarlyStopping`.

    Parameters
    ----------
    loss : str or Loss
        "squared", "absolute", "huber" or a `Loss` with a gradient. "huber" is `Huber(delta=1)`,
        in the units of y; scikit-learn's sets δ from a quantile of the errors instead.
    n_estimators : int
        The number of rounds.
    learning_rate : float
        η. Above 1 each tree overshoots, and the predictions ping-pong. With the squared loss
        they fly apart above 2, and the fit then stops and says so.
    subsample : float
        The chance that a row takes part in a round.
    init : None or "zero"
        Start from the constant with the least loss, or from 0.
    max_depth, min_samples_split, min_samples_leaf, max_features, max_leaf_nodes
        As for `DecisionTreeRegressor`.
    random_state : int, RandomState or None
        Seeds the sampling of rows and features.

    Examples
    --------
    >>> model = GradientBoostingRegressor(n_estimators=3, learning_rate=0.5)
    >>> [step.residuals.tolist() for step in model.steps([[1], [2]], [0, 8])]
    [[-4.0, 4.0], [-2.0, 2.0], [-1.0, 1.0]]
    >>> model.predict([[1], [2]])
    array([0.5, 7.5])
    """

    LOSSES = {
        **dict.fromkeys(("squared", "squared_error"), Squared()),
        **dict.fromkeys(("absolute", "absolute_error"), Absolute()),
        "huber": Huber(),
    }


class GradientBoostingClassifier(BoostedClassifier, GradientBoosting):
    r"""Gradient boosting of a score for two classes, or of one score for each of K classes.

    With the logistic and exponential losses a leaf takes one Newton step,
    :math:`\sum_i r_i / \sum_i h_i`, times :math:`(K - 1)/K` for K scores (Friedman, 2001),
    halved if it would raise the leaf's loss. With the hinge loss, or a loss of your own, a leaf
    is the mean of its residuals. The other parameters are those of `GradientBoostingRegressor`.

    Parameters
    ----------
    loss : str or Loss
        "logistic" (also "log_loss"), "exponential", "hinge" or a `Loss`, which gets two classes
        as −1 and +1. Past two classes each named loss takes its multiclass form. A hinge gives no
        probabilities; a loss of your own has its scores read as log-odds.

    Examples
    --------
    >>> model = GradientBoostingClassifier(n_estimators=1, learning_rate=1)
    >>> model.fit([[1], [2]], ["no", "yes"]).decision_function([[1], [2]])
    array([-2.,  2.])
    """

    LOSSES = {
        **dict.fromkeys(("logistic", "log_loss"), Logistic()),
        "exponential": Exponential(),
        "hinge": Hinge(),
    }

    def __init__(
        self,
        loss: str | Loss = "logistic",
        *,
        n_estimators: int = 100,
        learning_rate: float = 0.1,
        subsample: float = 1.0,
        init: str | None = None,
        max_depth: int | None = 3,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        max_features: float | str | None = None,
        max_leaf_nodes: int | None = None,
        random_state: Any = None,
    ) -> None:
        keep_parameters(self, locals())

    def _gives_probabilities(self) -> bool:
        return not (self.loss == "hinge" or isinstance(self.loss, Hinge | MulticlassHinge))
