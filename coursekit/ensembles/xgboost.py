"""XGBoost: each tree minimises a second-order expansion of the loss, plus a penalty on itself."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from typing import Any, ClassVar

import numpy as np

from coursekit.checks import check_number
from coursekit.ensembles.boosting_checks import checked, choose_loss
from coursekit.ensembles.boosting_steps import Round
from coursekit.ensembles.estimators.booster import BoostedClassifier, BoostedRegressor, Booster
from coursekit.ensembles.gradient_boosting import FittedTrees
from coursekit.ensembles.sampling import Subsample
from coursekit.ensembles.xgboost_step import XGBoostStep
from coursekit.losses import CrossEntropy, Logistic, Loss, Squared
from coursekit.tracing import Steps
from coursekit.trees.histogram.binning import MOST_BINS
from coursekit.trees.histogram.gain import Rules
from coursekit.trees.histogram.grower import ALL_FEATURES, GrownTree, HistogramGrower

BUILT_IN = (Squared, Logistic, CrossEntropy)


@dataclass(frozen=True)
class Objective(Loss):
    """A loss in the library's form: a function of (y, scores) that returns (g, h)."""

    function: Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
    classifies: bool

    def derivatives(self, y: np.ndarray, score: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        result = self.function(y.clip(min=0) if self.classifies else y, score)  # 0/1, not −1/+1
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise ValueError("The objective must return two arrays: (gradients, hessians).")
        return result

    def gradient(self, y: np.ndarray, score: np.ndarray) -> np.ndarray:
        return checked("gradients", self.derivatives(y, score)[0], score, finite=False)


def expansion(loss: Loss, y: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """gᵢ and hᵢ: the first and second derivatives of each row's loss at its present score."""
    if type(loss) in BUILT_IN:
        g, h = loss.derivatives(y, scores)
        # The K trees of a round ignore each other. Twice the diagonal bounds the softmax's whole
        # Hessian, so together they do not overshoot. The library does the same.
        return (g, 2 * h) if type(loss) is CrossEntropy else (g, h)
    g, h = loss.derivatives(y.copy(), scores.copy())
    return checked("gradients", g, scores), checked("hessians", h, scores)


def require_curvature(g: np.ndarray, h: np.ndarray, is_first_round: bool) -> None:
    """Refuse a loss whose parabolas have no minimum."""
    if h.min() < 0 or (is_first_round and g.any() and not h.any()):
        raise ValueError(
            "XGBoost divides by the loss's second derivative, which here is "
            f"{'negative for some rows' if h.min() < 0 else '0 for every row'}. Use a smooth "
            "convex loss, or gradient boosting, which needs only the gradient."
        )


class XGBoost(Booster):
    """The rounds of XGBoost, for the regressor and the classifier alike."""

    OBJECTIVES: ClassVar[Mapping[str | None, Loss]]

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        learning_rate: float = 0.3,
        max_depth: int | None = 6,
        reg_lambda: float = 1.0,
        gamma: float = 0.0,
        min_child_weight: float = 1.0,
        subsample: float = 1.0,
        colsample_bytree: float = 1.0,
        colsample_bylevel: float = 1.0,
        max_bin: int = 256,
        objective: Any = None,
        base_score: float | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.reg_lambda = reg_lambda
        self.gamma = gamma
        self.min_child_weight = min_child_weight
        self.subsample = subsample
        self.colsample_bytree = colsample_bytree
        self.colsample_bylevel = colsample_bylevel
        self.max_bin = max_bin
        self.objective = objective
        self.base_score = base_score
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _steps(self, X: Any, y: Any, sample_weight: Any) -> Steps[XGBoostStep]:
        X, y, weights = self._begin(X, y, sample_weight, self._loss())
        if sample_weight is None:
            weights = np.broadcast_to(1.0, len(X))  # the same ones, in no memory
        loss, y, barred = self.loss_, y.copy(), self._barred_features(X.shape[1])

        def fit_trees(derivatives: Any, scores: np.ndarray, sample: Subsample) -> FittedTrees:
            g, h = derivatives
            if type(loss) not in BUILT_IN:
                require_curvature(g, h, not self.estimators_)
            if sample_weight is not None or self.subsample < 1:
                g, h = (g.T * sample.weights).T, (h.T * sample.weights).T
            grown, outputs = _grow_trees(grower, X, g, h, sample.rows, barred, 1.0)
            return FittedTrees(tuple(each.tree for each in grown), outputs, (g, h, grown))

        def to_step(done: Round) -> XGBoostStep:
            g, h, grown = done.details
            objective = loss, y, done.scores, weights
            return XGBoostStep(done.number, done.trees, g, h, done.scores, grown, objective)

        with closing(self._grower(X, weights)) as grower:
            derivatives_at = partial(expansion, loss, y)
            return (yield from self._boost(y, weights, derivatives_at, fit_trees, to_step))

    def _gradients(self, derivatives: Any) -> np.ndarray:
        gradients, _ = derivatives
        return gradients

    def _loss(self) -> Loss:
        if callable(self.objective) and not isinstance(self.objective, type | Loss):
            return Objective(self.objective, isinstance(self, BoostedClassifier))
        return choose_loss("objective", self.objective, self.OBJECTIVES)

    def _grower(self, X: np.ndarray, weights: np.ndarray) -> HistogramGrower:
        depth = 0 if self.max_depth is None else self.max_depth
        rules = Rules(
            check_number("reg_lambda", self.reg_lambda, at_least=0),
            check_number("gamma", self.gamma, at_least=0),
            check_number("min_child_weight", self.min_child_weight, at_least=0),
            check_number("max_depth", depth, at_least=0, whole=True),
        )
        max_bin = check_number("max_bin", self.max_bin, at_least=2, at_most=MOST_BINS, whole=True)
        return HistogramGrower(X, weights, max_bin, rules, self._n_threads())

    def _barred_features(self, n_features: int) -> Iterator[np.ndarray]:
        """For each tree, the features that it may not use at each depth."""
        by_tree = check_number("colsample_bytree", self.colsample_bytree, above=0, at_most=1)
        by_level = check_number("colsample_bylevel", self.colsample_bylevel, above=0, at_most=1)
        if by_tree == by_level == 1:
            return repeat(ALL_FEATURES)
        random = self._generator().spawn(1)[0]  # apart from the stream that draws rows
        per_tree = max(1, int(by_tree * n_features))
        per_level = max(1, int(by_level * per_tree))

        def draw() -> np.ndarray:
            n_levels = min(self.max_depth or 32, 32)  # deeper levels use the same draws again
            features = np.tile(random.permutation(n_features), (n_levels, 1))
            features[:, :per_tree] = random.permuted(features[:, :per_tree], axis=1)
            return features[:, per_level:].copy()

        return (draw() for _ in repeat(None))


def _grow_trees(
    grower: HistogramGrower,
    X: np.ndarray,
    g: np.ndarray,
    h: np.ndarray,
    rows: np.ndarray,
    barred: Iterator[np.ndarray],
    rate: float,
) -> tuple[tuple[GrownTree, ...], np.ndarray]:
    """A tree for each column of g, and what they add to the scores."""
    if g.ndim == 2:
        columns = zip(g.T.copy(), h.T.copy(), strict=True)
        parts = [_grow_trees(grower, X, *column, rows, barred, rate) for column in columns]
        return tuple(grown[0] for grown, _ in parts), np.column_stack([part[1] for part in parts])
    change = np.empty(len(X))
    grown = grower.grow(g, h, rows, next(barred), rate, change)
    return (grown,), change if len(rows) == len(X) else grown.tree.predict(X).ravel()


class XGBoostRegressor(BoostedRegressor, XGBoost):
    r"""XGBoost for numbers. `gamma` is the γ of the paper: half the library's `gamma`.

    Each round expands the loss to second order and grows a tree (Chen and Guestrin, 2016). With
    G and H the sums of gᵢ and hᵢ over a node's rows, a leaf has the weight
    :math:`w = -G/(H + \lambda)`, and a node takes its best split if the gain

    .. math:: \frac12 \left[ \frac{G_L^2}{H_L + \lambda} + \frac{G_R^2}{H_R + \lambda}
              - \frac{(G_L + G_R)^2}{H_L + H_R + \lambda} \right] - \gamma

    is positive. The library reports 2 × (this gain + γ). X may hold NaN: each split learns where
    gaps go, and if training had none in that feature they follow the side with the larger H.
    To stop early, fit with the hook `EarlyStopping`.

    Parameters
    ----------
    n_estimators : int
        The number of rounds.
    learning_rate : float
        η, which multiplies every leaf weight.
    max_depth : int or None
        0 or None sets no limit.
    reg_lambda : float
        λ, the penalty on squared leaf weights.
    gamma : float
        γ, the price of a leaf.
    min_child_weight : float
        The least H of a leaf. A root that has less gets the weight 0, as in the library.
    subsample : float
        The chance that a row takes part in a round.
    colsample_bytree, colsample_bylevel : float
        The share of the features that a tree may use, and the share of those that a level may.
    max_bin : int
        At most 256. A feature with fewer distinct values than this has every threshold tried.
    objective : str, Loss, callable or None
        "reg:squarederror" (also "squared" or None), a `Loss` with a hessian, or a function of
        (y, scores) that returns (gradients, hessians).
    base_score : float or None
        The prediction before any tree. None takes the constant with the least loss.
    n_jobs : int or None
        Threads for large tables; None is one and −1 is all. It never changes the result.
    random_state : int, RandomState or None
        Seeds the sampling of rows and columns.

    Examples
    --------
    >>> X, y = [[1], [2], [3], [4]], [-10, 7, 8, -7]
    >>> model = XGBoostRegressor(n_estimators=1, max_depth=2, learning_rate=1, base_score=0)
    >>> [round(split.gain, 2) for split in next(model.steps(X, y)).splits]
    [32.6, 41.75]
    >>> model.predict(X)
    array([-5. ,  5. ,  5. , -3.5])
    """

    OBJECTIVES = dict.fromkeys((None, "reg:squarederror", "squared"), Squared())

    def _initial_score(self, y: np.ndarray, weights: np.ndarray) -> Any:
        if self.base_score is None:
            return super()._initial_score(y, weights)
        return check_number("base_score", self.base_score)


class XGBoostClassifier(BoostedClassifier, XGBoost):
    r"""XGBoost for classes. `gamma` is the γ of the paper: half the library's `gamma`.

    With two classes the score is the log-odds, and a row with probability p and label y in
    {0, 1} has :math:`g = p - y` and :math:`h = p(1 - p)`. With more, each round grows a tree for
    each class from the softmax, with :math:`h = 2p(1 - p)` as in the library. The trees, and the
    parameters not listed here, are those of `XGBoostRegressor`.

    Parameters
    ----------
    objective : str, Loss, callable or None
        "binary:logistic" (also "logistic" or None), which turns into the softmax past two classes;
        "multi:softprob" (also "multi:softmax" or "softmax"); a `Loss` with a hessian, which gets
        two classes as −1 and +1; or a function of (y, scores) that gets classes as 0, 1, … and
        returns (gradients, hessians). Probabilities read the scores of your own loss as log-odds.
    base_score : float or None
        The probability of the second class before any tree. With the softmax, any number starts
        all classes level. None starts from each class's share of the rows, or level with a loss
        of your own.

    Examples
    --------
    >>> model = XGBoostClassifier(min_child_weight=0)
    >>> model.fit([[7], [7], [np.nan], [np.nan]], ["no", "no", "yes", "yes"]).predict([[np.nan]])
    array(['yes'], dtype='<U3')
    """

    OBJECTIVES = {
        **dict.fromkeys((None, "binary:logistic", "logistic"), Logistic()),
        **dict.fromkeys(("multi:softprob", "multi:softmax", "softmax"), CrossEntropy()),
    }

    def _initial_score(self, y: np.ndarray, weights: np.ndarray) -> Any:
        if self.base_score is None:
            return super()._initial_score(y, weights)
        if not self._has_one_score():
            return np.full(len(self.classes_), check_number("base_score", self.base_score))
        p = check_number("base_score", self.base_score, above=0, below=1)
        return math.log(p / (1 - p)) / self._odds_per_score()
