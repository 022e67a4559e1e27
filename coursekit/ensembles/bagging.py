"""Bagging: one algorithm, fitted on many samples of the data, and averaged."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import is_classifier, is_regressor
from sklearn.utils import Tags, get_tags

from coursekit.ensembles.bag import Bag, BaggingStep, BagOfClassifiers, BagOfRegressors
from coursekit.ensembles.bag_members import FitClone, GrowTree, count_threads
from coursekit.ensembles.sampling import Sample
from coursekit.trees import DecisionTreeClassifier, DecisionTreeRegressor, TreeGrower
from coursekit.trees.decision_tree import keep_parameters
from coursekit.trees.settings import count_features, settings_of

__all__ = ["BaggingClassifier", "BaggingRegressor", "BaggingStep"]


class Bagging(Bag):
    """A bag of copies of any model."""

    estimator: Any
    max_features: float | str | None

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 10,
        *,
        max_samples: float | None = None,
        max_features: float | str | None = 1.0,
        bootstrap: bool = True,
        bootstrap_features: bool = False,
        disjoint: bool = False,
        oob_score: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        keep_parameters(self, locals())

    def _features_per_member(self) -> int:
        return count_features(self.max_features, self.n_features_in_)

    def _member_maker(self, X: np.ndarray, y: np.ndarray, scales: Any) -> Callable[[Sample], Any]:
        classes = getattr(self, "classes_", None)
        tree = DecisionTreeRegressor if classes is None else DecisionTreeClassifier
        base = tree() if self.estimator is None else self.estimator
        if type(base) is tree and getattr(base, "class_weight", None) is None:
            settings = settings_of(base)
            settings["max_features"] = count_features(
                settings["max_features"], self._features_per_member()
            )
            n_classes = 0 if classes is None else len(classes)
            grower = TreeGrower(X, n_classes, n_threads=count_threads(self.n_jobs), **settings)
            return GrowTree(grower, y.astype(np.float64), scales)
        wanted, is_other = ("classifier", is_regressor)
        if classes is None:
            wanted, is_other = ("regressor", is_classifier)
        is_model = hasattr(base, "fit") and hasattr(base, "predict") and not isinstance(base, type)
        if not is_model or (hasattr(base, "__sklearn_tags__") and is_other(base)):
            raise ValueError(f"estimator must be a {wanted}, like {tree.__name__}(); got {base!r}.")
        return FitClone(base, X, y, classes, scales)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if hasattr(self.estimator, "__sklearn_tags__") and not isinstance(self.estimator, type):
            tags.input_tags.allow_nan = get_tags(self.estimator).input_tags.allow_nan
        return tags


class BaggingClassifier(Bagging, BagOfClassifiers):
    r"""The mean probabilities of B models, :math:`p(x) = \frac{1}{B} \sum_b p_b(x)`, each fitted
    on its own sample of the rows (Breiman, 1996).

    A whole-number `sample_weight` k acts as k copies of the row, before sampling. If any weight
    is fractional, rows are sampled evenly and carry their weights into the members.

    Parameters
    ----------
    estimator : model or None
        Any scikit-learn-style classifier; by default a full-grown tree. With coursekit's own
        trees, each member is a bare `Tree` that reads all the columns of X.
    n_estimators : int
        The number of members, B.
    max_samples : int, float or None
        The draws for each member: a number, a share of the rows, or as many as there are rows.
    max_features : int, float, "sqrt" or "log2"
        How many features each member gets.
    bootstrap, bootstrap_features : bool
        Whether rows, and features, are drawn with replacement.
    disjoint : bool
        Draw nothing twice: deal the rows into B folds, and give each member one.
    oob_score : bool
        Keep `oob_decision_function_`, each row's answer from the members that never saw it (NaN
        if there are none), and `oob_score_`, the accuracy on the rows that have an answer.
    n_jobs : int or None
        Threads for our trees, or else joblib's workers. They never change a seeded result.
    random_state : int, RandomState or None
        Seeds the samples and the members.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [3], [4], [5]], list("aaabbb")
    >>> model = BaggingClassifier(n_estimators=3, disjoint=True, random_state=0)
    >>> sum(step.counts for step in model.steps(X, y))
    array([1, 1, 1, 1, 1, 1])
    """


class BaggingRegressor(Bagging, BagOfRegressors):
    r"""The mean of B models, :math:`f(x) = \frac{1}{B} \sum_b f_b(x)`, each fitted on a sample.

    The parameters are those of `BaggingClassifier`. `oob_score` keeps `oob_prediction_` and its
    R², `oob_score_`.

    Examples
    --------
    >>> X, y = np.arange(40.0).reshape(-1, 1), np.arange(40.0)
    >>> BaggingRegressor(n_estimators=30, oob_score=True, random_state=0).fit(X, y).oob_score_
    0.99...
    """
