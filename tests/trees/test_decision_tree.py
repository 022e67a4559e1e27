"""Decision trees against scikit-learn's, their steps, and their edge cases."""

import pickle

import numpy as np
import pytest
from sklearn import tree as peer

from coursekit import DecisionTreeClassifier, DecisionTreeRegressor, Recorder, trace

KINDS = [DecisionTreeClassifier, DecisionTreeRegressor]


def table(n_classes=0, missing=0.0, n=500):
    """Values that float32 holds exactly, and weights that keep gains from tying."""
    rng = np.random.default_rng(n_classes)
    X = rng.normal(size=(n, 5)).astype(np.float32).astype(float)
    X[:, 3] = X[:, 3] > 0.5
    y = X[:, 0] * X[:, 1] + X[:, 3] + rng.normal(size=n)
    X[:, :3][rng.random((n, 3)) < missing] = np.nan
    y = np.digitize(y, np.linspace(-1, 2, n_classes + 1)[1:-1]) if n_classes else y
    return X, y, rng.uniform(0.5, 2, n)


@pytest.mark.parametrize("missing", [0, 0.15])
@pytest.mark.parametrize(
    ("criterion", "n_classes"),
    [("squared_error", 0), ("gini", 2), ("gini", 4), ("entropy", 2), ("entropy", 4)],
)
@pytest.mark.parametrize(
    "limits",
    [
        {"max_depth": 3, "min_samples_leaf": 10},
        {"max_leaf_nodes": 9, "min_samples_leaf": 0.03},
        {"min_samples_split": 90, "min_samples_leaf": 10},
        {"min_weight_fraction_leaf": 0.06},
        {"min_impurity_decrease": 0.012, "min_samples_leaf": 10},
    ],
)
def test_agrees_with_scikit_learn_where_no_gains_tie(criterion, n_classes, missing, limits):
    X, y, w = table(n_classes, missing)
    kind, answer = KINDS[not n_classes], "predict_proba" if n_classes else "predict"
    ours = kind(criterion=criterion, **limits).fit(X, y, w)
    theirs = getattr(peer, kind.__name__)(criterion=criterion, random_state=0, **limits)
    theirs.fit(X, y, w)
    np.testing.assert_allclose(getattr(ours, answer)(X), getattr(theirs, answer)(X), atol=1e-12)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-12)
    assert (ours.get_depth(), ours.get_n_leaves()) == (theirs.get_depth(), theirs.get_n_leaves())


@pytest.mark.parametrize("class_weight", ["balanced", {0: 5, 2: 0.5}])
def test_class_weights_agree_with_scikit_learn(class_weight):
    X, y, w = table(3)
    w = None if class_weight == "balanced" else w  # round class weights alone would tie gains
    limits = {"max_depth": 2, "class_weight": class_weight}
    ours, theirs = DecisionTreeClassifier(**limits), peer.DecisionTreeClassifier(**limits)
    np.testing.assert_allclose(
        ours.fit(X, y, w).predict_proba(X), theirs.fit(X, y, w).predict_proba(X)
    )


def test_after_k_splits_the_model_is_the_best_first_tree_of_k_plus_one_leaves():
    X, y, w = table()
    model = DecisionTreeRegressor(max_depth=8)
    for step in model.steps(X, y, w):
        assert model.get_n_leaves() == step.n_splits + 1
        np.testing.assert_array_equal(step.tree.predict(X)[:, 0], model.predict(X))
        if step.n_splits == 0:
            np.testing.assert_allclose(model.predict(X), np.average(y, weights=w))
        elif step.n_splits < 12:
            theirs = peer.DecisionTreeRegressor(max_depth=8, max_leaf_nodes=step.n_splits + 1)
            np.testing.assert_allclose(model.predict(X), theirs.fit(X, y, w).predict(X))


def test_steps_outlive_changes_to_the_callers_arrays_and_pickle():
    X, y, w = table(n=40)
    model, recorder = DecisionTreeRegressor(), Recorder()
    runs = [trace(model.steps(X, y, w)), model.fit(X, y, w, hooks=[recorder]) and recorder.trace]
    expected = runs[0][2].candidates().gain
    X[:], y[:], w[:] = 0, 0, 1
    for run in (*runs, pickle.loads(pickle.dumps(runs[0]))):
        np.testing.assert_array_equal(run[2].candidates().gain, expected)
        assert run[2].gain == pytest.approx(expected.max())


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "x", [1e-9 * np.arange(1, 5), 1_700_000_000 + np.arange(4), [7, 7, np.nan, np.nan]]
)
def test_units_offsets_and_missing_never_hide_a_split(kind, x):
    assert kind(max_depth=1).fit(np.c_[x], [0, 0, 1, 1]).predict(np.c_[x]).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize(("unit", "offset", "weight"), [(1e-12, 0, 1e200), (1, 2**40, 1e-200)])
def test_the_units_of_targets_and_weights_never_matter(unit, offset, weight):
    X, y, w = table()
    y, model = np.round(y * 64), DecisionTreeRegressor(max_depth=5)
    expected = model.fit(X, y, w).apply(X)
    np.testing.assert_array_equal(model.fit(X, y * unit + offset, w * weight).apply(X), expected)


@pytest.mark.parametrize(("criterion", "n_classes"), [("gini", 2), ("gini", 4), ("entropy", 4)])
def test_wildly_uneven_weights_still_give_pure_leaves(criterion, n_classes):
    X, y, _ = table(n_classes, n=200)
    w = 10.0 ** np.random.default_rng(0).uniform(-30, 30, 200)
    assert DecisionTreeClassifier(criterion=criterion).fit(X, y, w).score(X, y) == 1


def test_nothing_to_split_on():
    model = DecisionTreeClassifier().fit([[5, 1], [5, 1], [5, 1], [5, 2]], [0, 0, 1, 1])
    assert model.predict_proba([[5, 1]]).tolist() == [[2 / 3, 1 / 3]]


def test_one_class_one_row_and_a_constant_target():
    assert DecisionTreeClassifier().fit([[1], [2]], ["a", "a"]).predict_proba([[9]]) == [[1]]
    assert DecisionTreeRegressor().fit([[np.nan]], [4]).predict([[0]]) == [4]
    model = DecisionTreeRegressor().fit(np.c_[range(7)], [0.1] * 7)
    assert (model.get_n_leaves(), model.predict([[0]]), model.feature_importances_) == (1, 0.1, 0)


def test_a_split_without_gain_opens_the_way_to_xor():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert DecisionTreeClassifier().fit(X, y).predict(X).tolist() == y


@pytest.mark.parametrize("x", [[0, 0, 1], [0, 1, 2]])
def test_a_missing_value_that_training_never_showed_follows_the_heavier_side(x):
    model = DecisionTreeClassifier()
    assert model.fit(np.c_[x], [0, 0, 1]).predict([[np.nan]]) == 0
    assert model.fit(np.c_[x], [0, 0, 1], [1, 1, 5]).predict([[np.nan]]) == 1


def test_a_node_draws_more_features_when_those_it_drew_are_constant():
    X, y = np.c_[np.zeros((6, 9)), range(6)], [0, 1, 0, 1, 0, 1]
    assert DecisionTreeClassifier(max_features=1, random_state=0).fit(X, y).score(X, y) == 1


def test_a_tree_thousands_of_levels_deep_fits_pickles_prints_and_predicts():
    X, y = np.c_[range(3000)], np.arange(3000) % 2
    model = pickle.loads(pickle.dumps(DecisionTreeClassifier().fit(X, y)))
    assert model.get_depth() == 2999
    np.testing.assert_array_equal(model.predict(X), y)
    lines = model.to_text().splitlines()
    assert len(lines) == 2 * 2999
    assert max(map(len, lines)) < 150


@pytest.mark.parametrize(
    "setting",
    [
        {"criterion": "squared_error"},
        {"max_depth": 0},
        {"max_depth": 2.5},
        {"max_features": 3},
        {"max_features": "auto"},
        {"max_leaf_nodes": 1},
        {"min_samples_leaf": 0},
        {"min_samples_split": 1},
        {"min_weight_fraction_leaf": 0.6},
        {"min_impurity_decrease": -1},
        {"class_weight": {0: -1}},
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        DecisionTreeClassifier(**setting).fit([[0, 1], [1, 0]], [0, 1])
