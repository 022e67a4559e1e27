"""The tree structure: its prediction routine and its text."""

import numpy as np
import pandas as pd
import pytest

from coursekit import DecisionTreeClassifier, DecisionTreeRegressor
from coursekit.trees import LEAF, TreeGrower, entropy, gini, sum_trees


def walk(tree, row):
    node = 0
    while tree.feature[node] != LEAF:
        x = row[tree.feature[node]]
        left = tree.missing_left[node] if np.isnan(x) else x <= tree.threshold[node]
        node = tree.left[node] + (not left)
    return tree.value[node]


def test_impurities_of_known_mixtures():
    proportions = np.array([0.5, 0.25, 0.25, 0])
    assert (gini(proportions), entropy(proportions)) == (0.625, 1.5)


def test_a_sum_of_trees_equals_walking_each_row_down_each():
    rng = np.random.default_rng(0)
    X = np.where(rng.random((2100, 3)) < 0.2, np.nan, rng.normal(size=(2100, 3)))
    grower = TreeGrower(X[:60], n_classes=3)
    labels = [rng.integers(3, size=60), np.zeros(60), rng.integers(3, size=60)]
    trees, scales = [grower.grow(y, np.ones(60)) for y in labels], [0.5, 2, -1]
    expected = [sum(s * walk(t, row) for s, t in zip(scales, trees, strict=True)) for row in X]
    np.testing.assert_allclose(sum_trees(trees, X, scales), expected)
    np.testing.assert_array_equal(sum_trees([], X, n_outputs=3), np.zeros((2100, 3)))
    with pytest.raises(ValueError, match="at least 3 columns"):
        sum_trees(trees, X[:, :2])
    with pytest.raises(ValueError, match="2 outputs"):
        sum_trees(trees, X, n_outputs=2)


@pytest.mark.parametrize(
    "pair",
    [(0.1, 0.2), (1, np.nextafter(1, 2)), (1 / 3, 0.7), (-1e308, 1e308), (0, 5e-324), (1e-9, 2e-9)],
)
def test_the_shown_rule_is_the_applied_rule(pair):
    model = DecisionTreeClassifier().fit(np.c_[list(pair)], ["low", "high"])
    shown = float(str(model.tree_).removeprefix("x[0] ≤ "))
    asked = np.c_[[*pair, shown, np.nextafter(shown, np.inf)]]
    assert model.predict(asked).tolist() == ["low", "high", "low", "high"]


def test_the_text_names_features_classes_and_missing():
    X = pd.DataFrame({"age": [0.1, 0.1, 0.2, 0.2, 0.2], "mass": [7, 7, 7, 7, np.nan]})
    model = DecisionTreeClassifier().fit(X, list("aabcd"))
    assert model.to_text().splitlines() == [
        "age ≤ 0.15: a",
        "age > 0.15 or missing",
        "    mass is present: b (p = 0.5)",
        "    mass is missing: d",
    ]
    assert model.to_text(max_depth=1).splitlines()[1] == "age > 0.15 or missing: …"
    assert str(model.tree_) == "x[0] ≤ 0.15, … (3 leaves)"
    assert DecisionTreeRegressor().fit([[1], [1]], [2, 3]).to_text() == "always: 2.5"
    with pytest.raises(ValueError, match="2 feature names"):
        model.to_text(["age"])


def test_threads_add_up_the_same_sums():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6001, 3))
    grower = TreeGrower(X[:400])
    trees = [grower.grow(rng.normal(size=400), np.ones(400)) for _ in range(10)]
    expected = sum(tree.predict(X) for tree in trees)
    np.testing.assert_array_equal(sum_trees(trees, X, n_threads=3), expected)
