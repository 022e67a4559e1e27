"""Decision trees as estimators."""

from copy import copy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from coursekit.inputs import class_factors, prediction_data
from coursekit.tracing import Steps, Stop
from coursekit.tracing.skipping import SkippingEstimator
from coursekit.trees.grower import TreeGrower
from coursekit.trees.importance import impurity_importances
from coursekit.trees.inputs import tree_data
from coursekit.trees.settings import seed_from, settings_of
from coursekit.trees.steps import Growth, TreeStep, best_first, first_splits
from coursekit.trees.text import Names
from coursekit.trees.tree import Tree


class DecisionTree(SkippingEstimator):
    """What the classifier and the regressor share: everything but the impurity."""

    random_state: Any

    def _steps(self, X: Any, y: Any, sample_weight: Any) -> Steps[TreeStep]:
        X, y, weights = tree_data(self, X, y, sample_weight)
        targets, weights = y.astype(np.float64), weights * class_factors(self, y, weights)
        n_classes = len(getattr(self, "classes_", ()))
        grower = TreeGrower(X, n_classes, **settings_of(self))
        seed = seed_from(self.random_state) if grower.draws_features else None
        # Compiled code grows the whole tree at once. The steps then reveal its splits in order.
        self.grown_ = tree = best_first(grower.grow(targets, weights, seed, last=True))
        names = getattr(self, "feature_names_in_", None)
        growth = Growth(X, targets, weights, grower.rules[0], names, tree)
        for n_splits in range(tree.n_leaves):
            self.n_splits_ = n_splits
            yield TreeStep(n_splits, growth)
        return Stop("finished", "Every leaf is pure, or has no split that the settings allow.")

    def steps(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Steps[TreeStep]:
        """Start from one leaf and split it, then always the leaf whose split helps the most."""
        # A step may consult X much later. If nobody sees the steps, X needs no copy.
        return super().steps(copy(X) if self._watched else X, y, sample_weight)

    @property
    def tree_(self) -> Tree:
        """The tree as it stands."""
        check_is_fitted(self)
        return first_splits(self.grown_, self.n_splits_)

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each feature's share of the impurity that the splits removed."""
        return impurity_importances([self.tree_], self.n_features_in_)

    def get_depth(self) -> int:
        """The most questions that any row is asked."""
        return self.tree_.depth

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        return self.tree_.n_leaves

    def apply(self, X: ArrayLike) -> np.ndarray:
        """The leaf that each row reaches."""
        rows = prediction_data(self, X, allow_nan=True)
        return first_splits(self.grown_, self.n_splits_).apply(rows)

    def to_text(self, feature_names: Names = None, max_depth: int | None = None) -> str:
        """The rules as an indented list, with the columns' names if `fit` was given a frame."""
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


class DecisionTreeClassifier(ClassifierMixin, DecisionTree):
    r"""A tree whose every split has the largest gain, :math:`I - s\,I_L - (1 - s)\,I_R`.

    Here :math:`s` is the share of the node's weight that goes left, and the impurity is Gini's,
    :math:`I = \sum_k p_k (1 - p_k)`, or the entropy, :math:`I = -\sum_k p_k \log_2 p_k`. A leaf
    answers with the shares :math:`p_k` of its classes. Thresholds lie halfway between values, and
    the first feature wins a tie. X may hold NaN: each split learns a side for it.

    Parameters
    ----------
    criterion : {"gini", "entropy", "log_loss"}
        The impurity. "log_loss" is another name for the entropy.
    max_depth, max_leaf_nodes : int or None
        Limits on the size of the tree.
    min_samples_split, min_samples_leaf : int or float
        The fewest rows that a node needs to be split, and that a leaf may hold, whatever their
        weights. A float is a share of all the rows.
    min_weight_fraction_leaf : float
        The smallest share of the total weight that a leaf may hold.
    max_features : int, float, "sqrt", "log2" or None
        How many features each node draws at random. It draws more if none of them can split it.
    min_impurity_decrease : float
        A split is made only if its gain times the node's share of the weight reaches this.
    class_weight : dict, "balanced" or None
        Multiplies the weights of each class's rows.
    random_state : int, RandomState or None
        Seeds the draws of `max_features`. Nothing else is random.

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
        class_weight: dict[Any, float] | str | None = None,
        random_state: Any = None,
    ) -> None:
        keep_parameters(self, locals())

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The share of each class in the leaf that each row reaches."""
        return self._leaf_values(X)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The heaviest class of the leaf that each row reaches."""
        winners = self._leaf_values(X).argmax(axis=1)
        return self.classes_[winners]


class DecisionTreeRegressor(RegressorMixin, DecisionTree):
    r"""A tree whose leaves answer with their mean, and whose splits lower the variance the most.

    A split that sends the share :math:`s` of a node's weight left lowers its variance by
    :math:`s(1 - s)(\bar y_L - \bar y_R)^2`. The parameters are those of `DecisionTreeClassifier`,
    except that `criterion` is "squared_error" (or "variance", which means the same).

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
        random_state: Any = None,
    ) -> None:
        keep_parameters(self, locals())

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The mean target of the leaf that each row reaches."""
        return self._leaf_values(X)[:, 0]


def keep_parameters(model: Any, arguments: dict[str, Any]) -> None:
    """Store each argument of `__init__` under its own name, as scikit-learn expects."""
    for name, value in arguments.items():
        if name != "self":
            setattr(model, name, value)
