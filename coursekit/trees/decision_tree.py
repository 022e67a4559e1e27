"""Decision trees as estimators."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin, clone
from sklearn.utils import Bunch, Tags
from sklearn.utils.validation import check_is_fitted

from coursekit.docstrings import shared_docs
from coursekit.inputs import class_factors, prediction_data
from coursekit.tracing import Steps, Stop, trace
from coursekit.tracing.estimator import SteppedEstimator
from coursekit.trees.exact.grower import TreeGrower
from coursekit.trees.importance import impurity_importances
from coursekit.trees.inputs import seed_from, tree_data
from coursekit.trees.params import TREE_DOCS, tree_parameters
from coursekit.trees.pruning import cost_complexity_pruning
from coursekit.trees.steps import Replay, TreeStep, first_splits
from coursekit.trees.text import Names
from coursekit.trees.tree import Tree, text_docs

docs = shared_docs(
    **TREE_DOCS,
    size_limits="""
        $max_depth
        $min_samples_split
        $min_samples_leaf
        $min_weight_fraction_leaf
        $max_features
        $max_leaf_nodes
        $min_impurity_decrease
        $ccp_alpha
        """,
    tree_seed="""
        random_state : int, RandomState or None, default=None
            The seed for the draws of `max_features`. Nothing else is random.
        """,
    tree_attributes="""
        tree_ : Tree
            The fitted tree.
        feature_importances_ : ndarray of shape (n_features,)
            Each feature's fraction of the impurity that the splits removed.
        n_splits_ : int
            The number of splits in `tree_`.
        grown_ : Tree
            The finished tree. During `steps`, `tree_` has only its first `n_splits_` splits.
        $fitted
        """,
    replay="""
        The tree is grown, and pruned, before its first step. The steps are a replay of its splits
        in the order in which they were made: always the one that lowered the impurity the most.
        """,
)


@docs
class DecisionTree(SteppedEstimator):
    """What the classifier and the regressor share: everything but the impurity."""

    random_state: Any

    def _steps(self, X: Any, y: Any, sample_weight: Any) -> Steps[TreeStep]:
        X, y, weights = tree_data(self, X, y, sample_weight)
        targets, weights = y.astype(np.float64), weights * class_factors(self, y, weights)
        grower = TreeGrower(X, len(getattr(self, "classes_", ())), **tree_parameters(self))
        seed = seed_from(self.random_state) if grower.draws_features else None
        self.grown_, leaves = grower.grow_with_leaves(targets, weights, seed)  # runs `grow_tree`

        names = getattr(self, "feature_names_in_", None)
        replay = Replay(grower.table, grower.params, targets, weights, names, self.grown_, leaves)
        del grower  # and with it the memory that the tree grew in
        for n_splits in range(self.grown_.n_leaves):
            self.n_splits_ = n_splits
            yield TreeStep(n_splits, replay)
        return Stop("finished", "Every leaf is pure, or has no split that the parameters allow.")

    def cost_complexity_pruning_path(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Bunch:
        """Grow an unpruned tree, and find each `ccp_alpha` at which it loses a branch.

        This estimator does not change. For the trees themselves, see
        `coursekit.trees.cost_complexity_pruning`.

        Parameters
        ----------
        $X
        $y
        $sample_weight

        Returns
        -------
        Bunch
            `ccp_alphas` rises from 0. `impurities` holds the mean impurity of the leaves that are
            left at each of those values.
        """
        unpruned = clone(self).set_params(ccp_alpha=0.0).fit(X, y, sample_weight)
        path = trace(cost_complexity_pruning(unpruned.tree_))
        return Bunch(ccp_alphas=path["alpha"], impurities=path["impurity"])

    @property
    def tree_(self) -> Tree:
        """The tree as it is at this step."""
        check_is_fitted(self)
        return first_splits(self.grown_, self.n_splits_)

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each feature's fraction of the impurity that the splits removed."""
        return impurity_importances([self.tree_], self.n_features_in_)

    def get_depth(self) -> int:
        """Measure the depth of the tree.

        Returns
        -------
        int
            The largest number of splits between the root and a leaf.
        """
        return self.tree_.depth

    def get_n_leaves(self) -> int:
        """Count the leaves.

        Returns
        -------
        int
            One more than the number of splits.
        """
        return self.tree_.n_leaves

    def apply(self, X: ArrayLike) -> np.ndarray:
        """Find the leaf that each example reaches.

        Parameters
        ----------
        $X

        Returns
        -------
        ndarray of shape (n_samples,)
            The number of each leaf in `tree_`.
        """
        rows = prediction_data(self, X, allow_nan=True)
        return first_splits(self.grown_, self.n_splits_).apply(rows)

    @text_docs
    def to_text(self, feature_names: Names = None, max_depth: int | None = None) -> str:
        """Write the rules as an indented list, with the column names that `fit` was given.

        Parameters
        ----------
        $feature_names
        $shown_depth

        Returns
        -------
        $text
        """
        if feature_names is None:
            feature_names = getattr(self, "feature_names_in_", None)
        return self.tree_.to_text(feature_names, getattr(self, "classes_", None), max_depth)

    def _leaf_values(self, X: ArrayLike) -> np.ndarray:
        leaves = self.apply(X)
        return self.grown_.value.take(leaves, axis=0)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


@docs
class DecisionTreeClassifier(ClassifierMixin, DecisionTree):
    r"""A tree whose every split has the largest gain, :math:`I - q\,I_L - (1 - q)\,I_R`.

    Here :math:`q` is the fraction of the node's weight that goes left. The impurity is Gini's,
    :math:`I = \sum_k p_k (1 - p_k)`, or the entropy, :math:`I = -\sum_k p_k \log_2 p_k`. A leaf
    predicts the proportions :math:`p_k` of its classes. Thresholds lie halfway between values, and
    the first feature wins a tie. X may hold NaN: each split learns a side for missing values.

    Parameters
    ----------
    $classification_criterion
    $size_limits
    $class_weight
    $tree_seed

    Attributes
    ----------
    $classes_
    $tree_attributes

    Notes
    -----
    $replay

    Examples
    --------
    >>> X, y = [[1], [2], [3], [4]], ["no", "no", "yes", "yes"]
    >>> model = DecisionTreeClassifier()
    >>> [(step.rule, round(step.gain, 3)) for step in model.steps(X, y)]
    [('no split yet', 0.0), ('x[0] ≤ 2.5', 0.5)]
    >>> print(model.to_text(["hours"]))
    hours ≤ 2.5: no
    hours > 2.5 or missing: yes
    """

    def __init__(
        self,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        class_weight: dict[Any, float] | str | None = None,
        random_state: Any = None,
    ) -> None:
        keep_parameters(self, locals())

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Give the class proportions in the leaf that each example reaches.

        $returns_probabilities
        """
        return self._leaf_values(X)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the class with the most weight in the leaf that each example reaches.

        $returns_labels
        """
        winners = self._leaf_values(X).argmax(axis=1)
        return self.classes_[winners]


@docs
class DecisionTreeRegressor(RegressorMixin, DecisionTree):
    r"""A tree whose leaves predict their mean, and whose splits lower the variance the most.

    A split that sends the fraction :math:`q` of a node's weight left lowers its variance by
    :math:`q(1 - q)(\bar y_L - \bar y_R)^2`. Thresholds, ties and missing values are treated as in
    `DecisionTreeClassifier`.

    Parameters
    ----------
    $regression_criterion
    $size_limits
    $tree_seed

    Attributes
    ----------
    $tree_attributes

    Notes
    -----
    $replay

    Examples
    --------
    >>> model = DecisionTreeRegressor(max_depth=1).fit([[1], [2], [3], [4]], [1, 3, 10, 12])
    >>> model.predict([[0], [100]])
    array([ 2., 11.])
    """

    def __init__(
        self,
        *,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        random_state: Any = None,
    ) -> None:
        keep_parameters(self, locals())

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the mean training target in the leaf that each example reaches.

        $returns_numbers
        """
        return self._leaf_values(X)[:, 0]


def keep_parameters(model: Any, arguments: dict[str, Any]) -> None:
    """Store each argument of `__init__` under its own name, as scikit-learn expects."""
    for name, value in arguments.items():
        if name != "self":
            setattr(model, name, value)
