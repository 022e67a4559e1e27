"""The estimators of bagging. The algorithm is in `ensembles/bagging.py`."""

from typing import Any

from sklearn.base import is_classifier

from coursekit.docstrings import shared_docs
from coursekit.ensembles.estimators.bagged import BaggedClassifier, BaggedEnsemble, BaggedRegressor
from coursekit.ensembles.estimators.base_learners import check_base_learner
from coursekit.trees.decision_tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    keep_parameters,
)
from coursekit.trees.params import count_features, tree_parameters

BAGGING_DOCS = {
    "sample_weights": """
        A whole-number `sample_weight` k acts as k copies of the row, before sampling. If any weight
        is fractional, rows are sampled evenly and carry their weights into the base learners.
        """,
    "sampling": """
        max_samples : int, float or None, default=None
            How many rows are drawn for each base learner: a number, a fraction of the rows, or by
            default as many as there are rows.
        bootstrap : bool, default=True
            Whether rows are drawn with replacement.
        oob_score : bool, default=False
            Whether to evaluate each row with the base learners that never saw it.
        $n_jobs
        $random_state
        """,
    "bagged_attributes": """
        estimators_ : list
            The base learners. With coursekit's own trees, each is a bare `Tree` that reads all the
            columns of X.
        estimators_samples_ : list of ndarray
            The rows that were drawn for each base learner, with their repeats.
        estimators_features_ : list of ndarray
            The features that each base learner could use.
        sampler_ : Sampler
            What draws those samples again, so that they need not be stored.
        feature_importances_ : ndarray of shape (n_features,)
            Each feature's fraction of the impurity that the splits removed. Only for bare trees.
        $fitted
        """,
    "classifier_attributes": """
        $classes_
        oob_decision_function_ : ndarray of shape (n_samples, n_classes)
            With `oob_score`, each row's mean probabilities from the base learners that never saw
            it, or NaN if there are none.
        oob_score_ : float
            With `oob_score`, the accuracy on the rows that have such probabilities.
        $bagged_attributes
        """,
    "regressor_attributes": """
        oob_prediction_ : ndarray of shape (n_samples,)
            With `oob_score`, each row's mean prediction from the base learners that never saw it,
            or NaN if there are none.
        oob_score_ : float
            With `oob_score`, the R² on the rows that have such a prediction.
        $bagged_attributes
        """,
}
docs = shared_docs(
    **BAGGING_DOCS,
    parameters="""
        estimator : model, optional
            The base learner: any model in scikit-learn's style. By default, a fully grown tree.
        n_estimators : int, default=10
            The number of base learners, B.
        max_features : int, float, "sqrt" or "log2", default=1.0
            How many features each base learner gets: a number, a fraction, or a rule.
        bootstrap_features : bool, default=False
            Whether features are drawn with replacement.
        disjoint : bool, default=False
            Draw no row twice: divide the rows into B folds, and give each base learner one.
        $sampling
        """,
)


class Bagging(BaggedEnsemble):
    """What the classifier and the regressor share."""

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

    def _features_per_learner(self) -> int:
        return count_features(self.max_features, self.n_features_in_)

    def _tree_params(self) -> dict[str, Any] | None:
        tree = DecisionTreeClassifier if is_classifier(self) else DecisionTreeRegressor
        base = tree() if self.estimator is None else self.estimator
        if type(base) is not tree or getattr(base, "class_weight", None) is not None:
            check_base_learner("estimator", base, is_classifier(self))
            return None
        params = tree_parameters(base)
        per_node = count_features(params["max_features"], self._features_per_learner())
        return params | {"max_features": per_node}


@docs
class BaggingClassifier(Bagging, BaggedClassifier):
    r"""The mean probabilities of B models, :math:`p(x) = \frac{1}{B} \sum_b p_b(x)`, each fitted
    on its own sample of the rows (Breiman, 1996).

    $sample_weights

    Parameters
    ----------
    $parameters

    Attributes
    ----------
    $classifier_attributes

    Examples
    --------
    >>> X, y = [[0], [1], [2], [3], [4], [5]], list("aaabbb")
    >>> model = BaggingClassifier(n_estimators=3, disjoint=True, random_state=0)
    >>> sum(step.counts for step in model.steps(X, y))
    array([1, 1, 1, 1, 1, 1])
    """


@docs
class BaggingRegressor(Bagging, BaggedRegressor):
    r"""The mean of B models, :math:`f(x) = \frac{1}{B} \sum_b f_b(x)`, each fitted on a sample.

    $sample_weights

    Parameters
    ----------
    $parameters

    Attributes
    ----------
    $regressor_attributes

    Examples
    --------
    >>> X, y = [[i] for i in range(40)], list(range(40))
    >>> BaggingRegressor(n_estimators=30, oob_score=True, random_state=0).fit(X, y).oob_score_
    0.99...
    """
