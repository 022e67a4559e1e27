"""Random forests: bagged trees whose every node may only choose among a few random features."""

from collections.abc import Callable
from typing import Any

import numpy as np

from coursekit.ensembles.bag import Bag, BagOfClassifiers, BagOfRegressors
from coursekit.ensembles.bag_members import GrowTree, count_threads
from coursekit.ensembles.sampling import Sample
from coursekit.trees import TreeGrower
from coursekit.trees.decision_tree import keep_parameters
from coursekit.trees.settings import settings_of


class Forest(Bag):
    """A bag of trees that holds their settings itself."""

    def _member_maker(self, X: np.ndarray, y: np.ndarray, scales: Any) -> Callable[[Sample], Any]:
        n_classes, n_threads = len(getattr(self, "classes_", ())), count_threads(self.n_jobs)
        grower = TreeGrower(X, n_classes, n_threads=n_threads, **settings_of(self))
        return GrowTree(grower, y.astype(np.float64), scales)


class RandomForestClassifier(Forest, BagOfClassifiers):
    r"""The mean probabilities of B trees, :math:`p(x) = \frac{1}{B} \sum_b p_b(x)`. Each grows on
    a bootstrap sample, and each node draws `max_features` features to try (Breiman, 2001).

    The trees' parameters are those of `DecisionTreeClassifier`, and the others are those of
    `BaggingClassifier`, which also says how weights are sampled. `estimators_` is a list of
    `Tree`. X may hold NaN.

    Examples
    --------
    >>> from coursekit.datasets import load_wine
    >>> X, y = load_wine()
    >>> forest = RandomForestClassifier(oob_score=True, random_state=0).fit(X, y)
    >>> forest.oob_score_ > 0.95
    True
    >>> "proline" in X.columns[forest.feature_importances_ > 0.1]
    True
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = "sqrt",
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        class_weight: dict[Any, float] | str | None = None,
        max_samples: float | None = None,
        bootstrap: bool = True,
        oob_score: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        keep_parameters(self, locals())


class RandomForestRegressor(Forest, BagOfRegressors):
    r"""The mean of B regression trees. If each has variance :math:`\sigma^2` and any two have
    correlation :math:`\rho`, the mean has variance :math:`\rho\sigma^2 + (1 - \rho)\sigma^2 / B`.

    A lower `max_features` lowers :math:`\rho`. As in scikit-learn, the default tries them all.
    The parameters are those of `DecisionTreeRegressor` and `BaggingRegressor`.

    Examples
    --------
    >>> from coursekit.datasets import load_diabetes
    >>> X, y = load_diabetes()
    >>> forest = RandomForestRegressor(max_features=3, oob_score=True, random_state=0)
    >>> scores = [step.oob_score for step in forest.steps(X, y)]
    >>> round(scores[-1], 1), scores[-1] > scores[4]
    (0.4, True)
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = 1.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        max_samples: float | None = None,
        bootstrap: bool = True,
        oob_score: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        keep_parameters(self, locals())
