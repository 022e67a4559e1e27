"""The estimators of random forests. The algorithm is in `ensembles/forest.py`."""

from typing import Any

from coursekit.docstrings import shared_docs
from coursekit.ensembles.estimators.bagged import BaggedClassifier, BaggedEnsemble, BaggedRegressor
from coursekit.ensembles.estimators.bagging import BAGGING_DOCS
from coursekit.trees.decision_tree import keep_parameters
from coursekit.trees.params import TREE_DOCS, tree_parameters

docs = shared_docs(
    **BAGGING_DOCS,
    **TREE_DOCS,
    parameters="""
        n_estimators : int, default=100
            The number of trees, B.
        $max_depth
        $min_samples_split
        $min_samples_leaf
        $min_weight_fraction_leaf
        $max_features
        $max_leaf_nodes
        $min_impurity_decrease
        $ccp_alpha
        $sampling
        """,
)


class Forest(BaggedEnsemble):
    """Bagged trees, whose hyperparameters are the forest's own."""

    def _tree_params(self) -> dict[str, Any]:
        return tree_parameters(self)


@docs
class RandomForestClassifier(Forest, BaggedClassifier):
    r"""The mean probabilities of B trees, :math:`p(x) = \frac{1}{B} \sum_b p_b(x)`. Each grows on
    a bootstrap sample, and each node draws `max_features` features to try (Breiman, 2001).

    X may hold NaN.

    $sample_weights

    Parameters
    ----------
    $parameters
    $classification_criterion
    $class_weight

    Attributes
    ----------
    $classifier_attributes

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
        ccp_alpha: float = 0.0,
        class_weight: dict[Any, float] | str | None = None,
        max_samples: float | None = None,
        bootstrap: bool = True,
        oob_score: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        keep_parameters(self, locals())


@docs
class RandomForestRegressor(Forest, BaggedRegressor):
    r"""The mean of B regression trees. If each has variance :math:`\sigma^2` and any two have
    correlation :math:`\rho`, the mean has variance :math:`\rho\sigma^2 + (1 - \rho)\sigma^2 / B`.

    A lower `max_features` lowers :math:`\rho`. As in scikit-learn, the default tries them all.
    X may hold NaN.

    $sample_weights

    Parameters
    ----------
    $parameters
    $regression_criterion

    Attributes
    ----------
    $regressor_attributes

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
        ccp_alpha: float = 0.0,
        max_samples: float | None = None,
        bootstrap: bool = True,
        oob_score: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        keep_parameters(self, locals())
