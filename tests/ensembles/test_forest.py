"""Random forests: real data, importances, workers and edge cases."""

import numpy as np
import pandas as pd
import pytest
from dask.distributed import Client, LocalCluster
from joblib import parallel_config
from sklearn import ensemble, tree
from sklearn.inspection import permutation_importance
from sklearn.model_selection import train_test_split

import coursekit
from coursekit import RandomForestClassifier, RandomForestRegressor, datasets, parallel
from coursekit.ensembles.estimators import bagged

rng = np.random.default_rng(0)
X = np.c_[rng.normal(size=900), rng.integers(2, size=900), rng.normal(size=900)]
y = 2 * X[:, 0] + 2 * X[:, 1] + rng.normal(size=900)  # the last column is noise


@pytest.mark.parametrize(("name", "kind"), [("ames", "Regressor"), ("adult", "Classifier")])
@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("DecisionTree", {"min_samples_leaf": 10}),
        ("Bagging", {"n_estimators": 10, "max_samples": 0.3}),
        ("RandomForest", {"n_estimators": 20, "max_features": "sqrt"}),
    ],
)
def test_held_out_error_is_within_noise_of_scikit_learns(name, kind, family, settings):
    table, target = getattr(datasets, f"load_{name}")()
    table = pd.get_dummies(table).to_numpy(float)
    target = np.log(target.to_numpy()) if name == "ames" else pd.factorize(target)[0]
    train, test, y_train, y_test = train_test_split(table, target, test_size=0.5, random_state=0)
    losses = []
    for module in (coursekit, tree if family == "DecisionTree" else ensemble):
        model = getattr(module, family + kind)(random_state=0, **settings).fit(train, y_train)
        losses.append((model.predict(test) - y_test) ** 2)
    excess = losses[0] - losses[1]
    assert excess.mean() <= 3 * excess.std() / np.sqrt(len(excess))


def test_importances_and_the_bias_of_the_impurity():
    forest = RandomForestRegressor(40, random_state=0).fit(X[:400], y[:400])
    theirs = ensemble.RandomForestRegressor(40, random_state=0).fit(X[:400], y[:400])
    np.testing.assert_allclose(forest.feature_importances_, theirs.feature_importances_, atol=0.02)
    assert forest.feature_importances_[2] > 0.04  # credit for fitting noise

    held_out = forest.permutation_importances(X[400:], y[400:], random_state=0)
    scoring = "neg_mean_squared_error"
    expected = permutation_importance(forest, X[400:], y[400:], scoring=scoring, random_state=0)
    np.testing.assert_allclose(held_out, expected.importances_mean, rtol=0.1, atol=0.05)
    # Shuffling x in a term βx adds 2β² Var x to the squared error.
    out_of_bag = forest.oob_permutation_importances(X[:400], y[:400], random_state=0)
    np.testing.assert_allclose(out_of_bag, [8, 2, 0], rtol=0.25, atol=0.1)
    with pytest.raises(ValueError, match="had 400 rows"):
        forest.oob_permutation_importances(X[400:], y[400:])


def test_fewer_features_at_each_node_make_the_trees_less_alike():
    def correlation(max_features):
        forest = RandomForestRegressor(15, max_features=max_features, max_depth=3, random_state=0)
        return np.corrcoef(forest.fit(X, y).member_predictions(X)).mean()

    assert correlation(1) < correlation(2) < correlation(3)


def forest_answers(n_jobs):
    forest = RandomForestClassifier(21, oob_score=True, n_jobs=n_jobs, random_state=7).fit(X, y > 1)
    return forest.predict_proba(X + 0.1), forest.oob_decision_function_


@pytest.fixture
def threads_for_small_tables(monkeypatch):
    monkeypatch.setattr(bagged, "CELLS_FOR_THREADS", 0)
    monkeypatch.setattr(bagged, "CELLS_PER_THREAD_TASK", 2 * X.size)


def test_a_small_forest_starts_no_threads(monkeypatch):
    monkeypatch.delattr(parallel, "ThreadPoolExecutor")
    np.testing.assert_equal(forest_answers(2), forest_answers(None))


@pytest.mark.parametrize("n_jobs", [2, 5, -1])
def test_workers_never_change_a_seeded_result(n_jobs, threads_for_small_tables):
    np.testing.assert_equal(forest_answers(n_jobs), forest_answers(None))


def test_a_forest_grows_on_a_dask_cluster():
    options = {"host": "127.0.0.1", "protocol": "tcp", "scheduler_port": 0, "processes": False}
    options |= {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster):
        with parallel_config(backend="dask"):
            answers = forest_answers(-1)
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) >= 2
    np.testing.assert_equal(answers, forest_answers(None))


def test_a_hook_stops_a_parallel_fit(threads_for_small_tables):
    forest = RandomForestRegressor(20, n_jobs=2, random_state=0)
    forest.fit(X, y, hooks=[lambda step: step.member == 3])
    first_three = RandomForestRegressor(3, random_state=0).fit(X, y)
    np.testing.assert_array_equal(forest.predict(X), first_three.predict(X))


@pytest.mark.parametrize("kind", [RandomForestClassifier, coursekit.BaggingClassifier])
@pytest.mark.parametrize(
    "x", [1e-9 * np.arange(1, 5), 1_700_000_000 + np.arange(4), [7, 7, np.nan, np.nan]]
)
def test_units_offsets_and_gaps_never_hide_a_split(kind, x):
    model = kind(n_estimators=100, random_state=0).fit(np.c_[x], [0, 0, 1, 1])
    assert model.predict(np.c_[x]).tolist() == [0, 0, 1, 1]


def test_balanced_class_weights_even_out_a_rare_class():
    forest = RandomForestClassifier(class_weight="balanced", random_state=0)
    np.testing.assert_allclose(forest.fit(X * 0, y > 4).predict_proba(X[:1]), 0.5, atol=0.02)
