"""The estimator of AdaBoost. The algorithm is in `ensembles/adaboost.py`."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import accuracy_score
from sklearn.utils.validation import check_is_fitted

from coursekit.checks import check_number
from coursekit.docstrings import shared_docs
from coursekit.ensembles.adaboost import AdaBoostStep, adaboost, winners
from coursekit.ensembles.estimators.additive import ScoringClassifier
from coursekit.ensembles.estimators.base_learners import (
    check_base_learner,
    class_columns,
    seeded_clone,
    weight_arguments,
)
from coursekit.inputs import require_two_classes
from coursekit.losses import softmax
from coursekit.tracing import Steps
from coursekit.tracing.driver import relay
from coursekit.trees.inputs import LARGEST_SEED, seed_from, tree_data
from coursekit.trees.stump import StumpSearch
from coursekit.trees.tree import Tree, sum_trees


@shared_docs()
class AdaBoostClassifier(ScoringClassifier):
    r"""A weighted vote of base learners: :math:`s(x) = \sum_t \alpha_t h_t(x)`, with
    :math:`\alpha_t = \ln\frac{1 - \varepsilon_t}{\varepsilon_t} + \ln(K - 1)` for K classes.

    This is AdaBoost (Freund and Schapire, 1997) and, past two classes, SAMME (Zhu et al., 2009).
    The score estimates the log-odds; scikit-learn's is divided by the sum of the α. X may hold NaN
    if the base learner accepts it, as the default does.

    Parameters
    ----------
    n_estimators : int, default=50
        The most rounds to run. A perfect base learner ends the fit, and so does a useless one.
    learning_rate : float, default=1.0
        Multiplies every α. Above 2 the loss would rise at each round, so that is refused.
    estimator : classifier, optional
        The base learner: any classifier or pipeline whose `fit` takes `sample_weight`. Its weights
        are scaled to the same sum in every round, so that a penalty keeps its strength. The default
        is the stump with the least weighted error. scikit-learn's default minimises the Gini
        impurity, like `DecisionTreeClassifier(max_depth=1)`.
    random_state : int, RandomState or None, default=None
        Seeds the copies of `estimator`. If it is None, they keep the seed that `estimator` has.

    Attributes
    ----------
    estimators_ : list
        The base learner of each round: a `Tree`, or a fitted copy of `estimator`.
    alphas_, errors_ : list of float
        The vote weight α and the weighted error ε of each base learner.
    estimator_weights_, estimator_errors_ : ndarray of shape (n_rounds,)
        The same two as arrays, under scikit-learn's names.
    feature_importances_ : ndarray of shape (n_features,)
        The importances of the base learners, averaged with the weights α. A stump gives all its
        importance to its one feature.
    $classes_
    $fitted

    Examples
    --------
    >>> from coursekit.datasets import load_adaboost_toy
    >>> X, y = load_adaboost_toy()
    >>> model = AdaBoostClassifier(n_estimators=3)
    >>> [round(step.alpha, 2) for step in model.steps(X, y)]
    [0.85, 1.3, 1.85]
    >>> model.score(X, y)
    1.0
    """

    def __init__(
        self,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        *,
        estimator: Any = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.estimator = estimator
        self.random_state = random_state

    def _steps(self, X: Any, y: Any, sample_weight: Any) -> Steps[AdaBoostStep]:
        if hasattr(self.n_estimators, "fit"):  # scikit-learn's first argument is the base learner
            raise ValueError("Pass the base learner by name: AdaBoostClassifier(estimator=...).")
        n_rounds = check_number("n_estimators", self.n_estimators, at_least=1, whole=True)
        rate = check_number("learning_rate", self.learning_rate, above=0, at_most=2)
        X, labels, weights = tree_data(self, X, y, sample_weight)
        require_two_classes(self)
        n_classes = len(self.classes_)
        fit: Callable[[np.ndarray], tuple[Any, np.ndarray]]
        if self.estimator is None:
            fit = StumpSearch(X, labels, n_classes).best
        else:
            fit = self._copy_fitter(X, self.classes_[labels], weights)
        self.estimators_ = []
        self.alphas_: list[float] = []
        self.errors_: list[float] = []
        return (yield from relay(adaboost(fit, weights, n_classes, n_rounds, rate), self._keep))

    def _copy_fitter(
        self, X: np.ndarray, y: np.ndarray, first_weights: np.ndarray
    ) -> Callable[[np.ndarray], tuple[Any, np.ndarray]]:
        check_base_learner("estimator", self.estimator, classifies=True)
        kept = first_weights > 0
        X_kept, y_kept = (X, y) if kept.all() else (X[kept], y[kept])
        seeded = self.random_state is not None
        rng = np.random.default_rng(seed_from(self.random_state)) if seeded else None

        def fit(weights: np.ndarray) -> tuple[Any, np.ndarray]:
            learner = seeded_clone(self.estimator, int(rng.integers(LARGEST_SEED)) if rng else None)
            scaled = weights[kept] / weights.sum() * first_weights.sum()
            learner.fit(X_kept, y_kept, **weight_arguments(learner, scaled))
            return learner, kept & (np.ravel(learner.predict(X)) != y)

        return fit

    def _keep(self, step: AdaBoostStep) -> None:
        self.estimators_.append(step.stump)
        self.errors_.append(step.error)
        self.alphas_.append(step.alpha)

    @property
    def estimator_weights_(self) -> np.ndarray:
        """Each base learner's α."""
        return np.array(self.alphas_)

    @property
    def estimator_errors_(self) -> np.ndarray:
        """Each base learner's ε."""
        return np.array(self.errors_)

    @property
    def feature_importances_(self) -> np.ndarray:
        """The importances of the base learners, averaged with the weights α."""
        check_is_fitted(self)
        total = np.zeros(self.n_features_in_)
        for learner, alpha in zip(self.estimators_, self.alphas_, strict=True):
            if isinstance(learner, Tree):
                total[learner.feature[0]] += alpha * (learner.n_nodes > 1)
            else:
                total += alpha * learner.feature_importances_
        return total / (total.sum() or 1.0)

    def _sum(self, X: np.ndarray, learners: slice = slice(None)) -> np.ndarray:
        """The total α that each class gets."""
        voters, alphas = self.estimators_[learners], self.alphas_[learners]
        if isinstance(self.estimators_[0], Tree):
            return sum_trees(voters, X, alphas, len(self.classes_))
        votes = np.zeros((len(X), len(self.classes_)))
        for learner, alpha in zip(voters, alphas, strict=True):
            votes += alpha * class_columns(learner, "predict", X, self.classes_)
        return votes

    def _scores(self, total: np.ndarray) -> np.ndarray:
        return total[:, 1] - total[:, 0] if len(self.classes_) == 2 else total

    def _probabilities(self, total: np.ndarray) -> np.ndarray:
        return softmax(total)

    def _validation_loss(self, total: np.ndarray, y: np.ndarray) -> float:
        return float(np.mean(winners(total) != y))

    def staged_score(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Iterator[float]:
        """`score` after each round.

        Parameters
        ----------
        $X
        $y
        $sample_weight

        Yields
        ------
        float
            The accuracy of the model of the first 1, 2, 3, … rounds.
        """
        for predicted in self.staged_predict(X):
            yield float(accuracy_score(y, predicted, sample_weight=sample_weight))
