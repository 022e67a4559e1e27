"""Cost-complexity pruning against scikit-learn's, and against a search of all subtrees."""

import pickle

import numpy as np
import pytest
from sklearn import tree as peer

from coursekit import DecisionTreeClassifier, DecisionTreeRegressor, trace
from coursekit.trees import LEAF, cost_complexity_pruning


def table(kind, n=300):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 4)).astype(np.float32).astype(float)
    y = X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(size=n)
    y = np.digitize(y, [-0.7, 0.7]) if kind is DecisionTreeClassifier else y
    return X, y, rng.uniform(0.5, 2, n)


@pytest.mark.parametrize(
    ("kind", "criterion"),
    [
        (DecisionTreeRegressor, "squared_error"),
        (DecisionTreeClassifier, "gini"),
        (DecisionTreeClassifier, "entropy"),
    ],
)
def test_the_path_and_the_pruned_trees_agree_with_scikit_learn(kind, criterion):
    X, y, w = table(kind)
    limits = {"criterion": criterion, "min_samples_leaf": 8}
    ours, theirs = kind(**limits), getattr(peer, kind.__name__)(**limits, random_state=0)
    path, expected = (model.cost_complexity_pruning_path(X, y, w) for model in (ours, theirs))
    assert not hasattr(ours, "tree_")
    np.testing.assert_allclose(path.ccp_alphas, expected.ccp_alphas, atol=1e-12)
    np.testing.assert_allclose(path.impurities, expected.impurities, atol=1e-12)
    for alpha in path.ccp_alphas * 1.001:
        for model in (ours, theirs):
            model.set_params(ccp_alpha=alpha).fit(X, y, w)
        np.testing.assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-12)
        np.testing.assert_allclose(
            ours.feature_importances_, theirs.feature_importances_, atol=1e-9
        )
        assert ours.get_n_leaves() == theirs.get_n_leaves()


def lowest_cost(tree, alpha, node=0):
    as_leaf, left = (
        tree.weight[node] / tree.weight[0] * tree.impurity[node] + alpha,
        tree.left[node],
    )
    if left == LEAF:
        return as_leaf
    return min(as_leaf, lowest_cost(tree, alpha, left) + lowest_cost(tree, alpha, left + 1))


@pytest.mark.parametrize("seed", range(10))
def test_each_step_has_the_lowest_cost_of_all_subtrees(seed):
    rng = np.random.default_rng(seed)  # small whole numbers give ties, and splits without gain
    X, y = rng.choice([0, 1, 2, np.nan], (50, 3)), rng.integers(3, size=50)
    full = DecisionTreeRegressor().fit(X, y).tree_
    run = pickle.loads(pickle.dumps(trace(cost_complexity_pruning(full))))
    assert (np.diff(run["alpha"]) >= 0).all() and run[-1].n_leaves == 1
    for step in run:
        assert step.tree.n_leaves == step.n_leaves == step.is_split.sum() + 1
        assert step.impurity == pytest.approx(np.mean((step.tree.predict(X)[:, 0] - y) ** 2))
        cost = step.impurity + step.alpha * step.n_leaves
        assert cost == pytest.approx(lowest_cost(full, step.alpha))


def test_an_alpha_from_the_path_gives_that_steps_tree_and_replays_only_its_splits():
    X, y, w = table(DecisionTreeRegressor, n=40)
    for pruned in trace(cost_complexity_pruning(DecisionTreeRegressor().fit(X, y, w).tree_))[::5]:
        model = DecisionTreeRegressor(ccp_alpha=pruned.alpha)
        run = trace(model.steps(X, y, w))
        assert len(run) == pruned.n_leaves
        np.testing.assert_array_equal(model.apply(X), pruned.tree.apply(X))
        assert run[-1].weight == pytest.approx(w[run[-1].rows].sum())


def test_a_negative_alpha_is_refused():
    with pytest.raises(ValueError, match="ccp_alpha"):
        DecisionTreeRegressor(ccp_alpha=-1).fit([[0], [1]], [0, 1])
