"""The estimators of gradient boosting. The algorithm is in `ensembles/gradient_boosting.py`."""

from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar

import numpy as np
from sklearn.base import is_classifier

from coursekit.checks import check_choice
from coursekit.docstrings import shared_docs
from coursekit.ensembles.boosting_checks import choose_loss, mean_loss
from coursekit.ensembles.boosting_steps import GradientBoostingStep, Round
from coursekit.ensembles.estimators.booster import (
    BOOSTER_DOCS,
    BoostedClassifier,
    BoostedRegressor,
    Booster,
)
from coursekit.ensembles.gradient_boosting import ResidualTrees, pseudo_residuals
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
from coursekit.tracing import Steps
from coursekit.trees.decision_tree import keep_parameters
from coursekit.trees.exact.grower import TreeGrower
from coursekit.trees.inputs import LARGEST_SEED
from coursekit.trees.params import TREE_DOCS, tree_parameters

docs = shared_docs(
    **BOOSTER_DOCS,
    **TREE_DOCS,
    parameters="""
        $n_rounds
        learning_rate : float, default=0.1
            η. Above 1 each tree overshoots, and the predictions oscillate. With the squared loss
            they diverge above 2, and the fit then stops and says so.
        $subsample
        init : None or "zero", default=None
            Start from the constant with the least loss, or from 0.
        $max_depth
        $min_samples_split
        $min_samples_leaf
        $max_features
        $max_leaf_nodes
        $ccp_alpha
        $random_state
        """,
)


class GradientBoosting(Booster):
    """What the regressor and the classifier share."""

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
        ccp_alpha: float = 0.0,
        random_state: Any = None,
    ) -> None:
        keep_parameters(self, locals())

    def _steps(self, X: Any, y: Any, sample_weight: Any) -> Steps[GradientBoostingStep]:
        X, y, weights = self._begin(
            X, y, sample_weight, choose_loss("loss", self.loss, self.LOSSES)
        )
        loss, grower = self.loss_, TreeGrower(X, **tree_parameters(self))
        seeds = self._generator().spawn(1)[0] if grower.draws_features else None

        def draw_seed() -> int | None:
            return int(seeds.integers(LARGEST_SEED)) if seeds else None

        def to_step(done: Round) -> GradientBoostingStep:
            value = mean_loss(loss, y, done.scores, weights)
            return GradientBoostingStep(
                done.number, done.trees, done.derivatives, done.scores, value
            )

        trees = ResidualTrees(grower, loss, y, is_classifier(self), self.learning_rate, draw_seed)
        residuals_at = partial(pseudo_residuals, loss, y)
        return (yield from self._boost(y, weights, residuals_at, trees.fit, to_step))

    def _initial_score(self, y: np.ndarray, weights: np.ndarray) -> Any:
        best = super()._initial_score(y, weights)
        return best if check_choice("init", self.init, [None, "zero"]) is None else best - best

    def _gains(self, tree: Any) -> np.ndarray:
        return tree.weight * tree.gain  # an exact tree's gain is for each unit of weight


@docs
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
    loss : str or Loss, default="squared"
        "squared", "absolute", "huber" or a `Loss` with a gradient. "huber" is `Huber(delta=1)`,
        in the units of y; scikit-learn's sets δ from a quantile of the errors instead.
    $parameters

    Attributes
    ----------
    $booster_attributes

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


@docs
class GradientBoostingClassifier(BoostedClassifier, GradientBoosting):
    r"""Gradient boosting of a score for two classes, or of one score for each of K classes.

    With the logistic and exponential losses a leaf takes one Newton step,
    :math:`\sum_i r_i / \sum_i h_i`, times :math:`(K - 1)/K` for K scores (Friedman, 2001),
    halved if it would raise the leaf's loss. With the hinge loss, or a loss of your own, a leaf
    is the mean of its residuals.

    Parameters
    ----------
    loss : str or Loss, default="logistic"
        "logistic" (also "log_loss"), "exponential", "hinge" or a `Loss`, which gets two classes
        as −1 and +1. Past two classes each named loss takes its multiclass form. A hinge gives no
        probabilities; a loss of your own has its scores read as log-odds.
    $parameters

    Attributes
    ----------
    $classes_
    $booster_attributes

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
        ccp_alpha: float = 0.0,
        random_state: Any = None,
    ) -> None:
        keep_parameters(self, locals())

    def _gives_probabilities(self) -> bool:
        return not (self.loss == "hinge" or isinstance(self.loss, Hinge | MulticlassHinge))
