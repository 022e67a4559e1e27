"""XGBoost against the library of that name, and against an example worked by hand."""

import pickle
import threading

import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.model_selection import train_test_split

from coursekit import EarlyStopping, XGBoostClassifier, XGBoostRegressor, trace
from coursekit.datasets import load_adult, load_ames
from coursekit.ensembles.estimators import xgboost as estimators
from coursekit.losses import Absolute, CrossEntropy, Logistic, Loss, Squared
from coursekit.trees.histogram.grower import HistogramGrower

WORKED = [[1], [2], [3], [4]], [-10, 7, 8, -7]


def worked_step(**settings):
    model = XGBoostRegressor(1, learning_rate=1, max_depth=2, base_score=0, **settings)
    return model, next(model.steps(*WORKED))


def coarse_table(n_classes=0, n_rows=1500, missing=0.0):
    rng = np.random.default_rng(0)
    X = rng.integers(0, 9, (n_rows, 5)).astype(float)
    y = np.sin(X[:, 0]) + X[:, 1] * X[:, 2] / 20 + rng.normal(size=n_rows) / 2
    X[rng.random(X.shape) < missing] = np.nan
    return X, pd.qcut(y, n_classes, labels=False) if n_classes else y


def log_cosh(y, scores):
    return np.tanh(scores - y), 1 / np.cosh(scores - y) ** 2


def test_the_worked_example():
    model, step = worked_step()
    assert step.gradients.tolist() == [10, -7, -8, 7]
    assert step.hessians.tolist() == [1, 1, 1, 1]
    assert step.splits["gain"] == pytest.approx([32.6, 41.75])
    root = step.splits[0]
    assert (root.feature, root.threshold) == (0, 1.5)
    assert (root.G_left, root.H_left, root.G_right, root.H_right) == (10, 1, -8, 3)
    assert step.nodes["weight"].tolist() == [-0.4, -5, 2, 5, -3.5]
    assert step.rows(2).tolist() == [1, 2, 3]
    assert model.predict(WORKED[0]).tolist() == step.scores.tolist() == [-5, 5, 5, -3.5]
    assert step.loss == pytest.approx((25 + 4 + 9 + 12.25) / 8)


def test_a_high_price_leaves_one_leaf_and_shows_the_split_that_it_refused():
    model, step = worked_step(gamma=35)
    assert model.predict(WORKED[0]).tolist() == [-0.4] * 4
    assert len(step.splits) == 0
    [refused] = step.rejected
    assert (refused.threshold, refused.gain, refused.taken) == (1.5, pytest.approx(-2.4), False)


def test_candidates_say_which_ones_the_rules_forbid():
    _, step = worked_step(min_child_weight=2)
    assert step.candidates()["allowed"].tolist() == [False, True, False]
    assert step.candidates()["taken"].tolist() == [False, True, False]
    with pytest.raises(ValueError, match="node must be .* below 3"):
        step.candidates(node=3)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"reg_lambda": 0.0, "min_child_weight": 10},
        {"gamma": 0.7, "max_depth": 0},
        {"reg_alpha": 2.5},
    ],
)
@pytest.mark.parametrize("missing", [0.0, 0.15])
def test_training_predictions_agree_with_the_library(n_classes, settings, missing):
    X, y = coarse_table(n_classes, missing=missing)
    weights = np.random.default_rng(1).uniform(0.5, 2, len(y))
    settings = {"n_estimators": 15, "max_depth": 4, "gamma": 0.0, **settings}
    settings["base_score"] = 0.4 if n_classes == 3 else None  # its default changed in version 3.1
    ours = (XGBoostClassifier if n_classes else XGBoostRegressor)(**settings).fit(X, y, weights)
    peer = (xgboost.XGBClassifier if n_classes else xgboost.XGBRegressor)(n_jobs=1, **settings)
    peer.set_params(gamma=2 * ours.gamma).fit(X, y, sample_weight=weights)
    method = "predict_proba" if n_classes else "predict"
    np.testing.assert_allclose(getattr(ours, method)(X), getattr(peer, method)(X), atol=1e-4)


def test_the_library_reports_twice_our_gain_plus_gamma():
    X, y = coarse_table()
    step = next(XGBoostRegressor(max_depth=3, gamma=4).steps(X, y))
    peer = xgboost.XGBRegressor(n_estimators=1, max_depth=3, gamma=8, n_jobs=1).fit(X, y)
    splits = peer.get_booster().trees_to_dataframe().query("Feature != 'Leaf'")
    assert np.sort(2 * (step.splits["gain"] + 4)) == pytest.approx(np.sort(splits["Gain"]), 1e-4)


def test_a_loss_of_ones_own_as_a_function_or_a_class():
    class LogCosh(Loss):
        def gradient(self, y, score):
            return log_cosh(y, score)[0]

        def hessian(self, y, score):
            return log_cosh(y, score)[1]

    X, y = coarse_table()
    settings = {"n_estimators": 10, "max_depth": 3, "base_score": 1.0}
    peer = xgboost.XGBRegressor(objective=log_cosh, n_jobs=1, **settings).fit(X, y)
    for objective in (log_cosh, LogCosh()):
        ours = XGBoostRegressor(objective=objective, **settings).fit(X, y)
        np.testing.assert_allclose(ours.predict(X), peer.predict(X), atol=1e-4)
        start = ours.set_params(base_score=None).fit(X, y).initial_score_
        assert log_cosh(y, start)[0].sum() == pytest.approx(0, abs=1e-8)


def test_a_classifiers_function_gets_labels_0_and_1():
    def logistic(y, scores):
        p = 1 / (1 + np.exp(-scores))
        return p - y, p * (1 - p)

    X, y = coarse_table(2)
    own, built_in = (XGBoostClassifier(5, objective=o, base_score=0.5) for o in (logistic, None))
    stopper = EarlyStopping(X, y)
    own.fit(X, y, hooks=[stopper])
    np.testing.assert_allclose(own.predict_proba(X), built_in.fit(X, y).predict_proba(X))
    assert stopper.losses[-1] == pytest.approx(log_loss(y, built_in.predict_proba(X)))


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"objective": Absolute()}, "0 for every row.*gradient boosting"),
        ({"objective": lambda y, s: (s - y, -np.ones(4))}, "negative"),
        ({"objective": lambda y, s: (s - y, np.ones(3))}, r"hessians of shape \(3,\)"),
        ({"objective": lambda y, s: (s * np.nan, s + 1)}, "not finite"),
        ({"objective": lambda y, s: s - y}, "two arrays"),
        ({"objective": "binary:logistic"}, "objective must be one of"),
        ({"objective": Squared}, "an instance of Loss"),
        ({"reg_lambda": -1}, "reg_lambda"),
        ({"reg_alpha": -1}, "reg_alpha"),
        ({"gamma": -1}, "gamma"),
        ({"max_bin": 257}, "max_bin.*256"),
        ({"colsample_bytree": 0}, "colsample_bytree"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        XGBoostRegressor(**settings).fit(*WORKED)


def test_a_step_of_many_classes_has_a_part_for_each():
    X, y = coarse_table(3)
    step = pickle.loads(pickle.dumps(trace(XGBoostClassifier(2).steps(X, y))[1]))
    with pytest.raises(AttributeError, match="for_class"):
        step.candidates()
    part = step.for_class(2)
    assert part.tree is step.trees[2]
    for node in part.nodes[:4]:
        assert pytest.approx(step.gradients[part.rows(node.node), 2].sum(), abs=1e-9) == node.G
    assert part.candidates()["gain"].max() == part.splits[0].gain


def test_column_sampling_by_tree_and_by_level():
    X = np.random.default_rng(0).normal(size=(600, 8))
    model = XGBoostRegressor(12, colsample_bytree=0.5, colsample_bylevel=0.5, random_state=0)
    used = []
    for step in model.steps(X, X.sum(axis=1)):
        splits = step.splits.to_frame().assign(depth=step.tree.depths[step.splits["node"]])
        assert splits.groupby("depth")["feature"].nunique().max() == 2
        used.append(set(splits["feature"]))
    assert max(map(len, used)) == 4
    assert len(set.union(*used)) == 8
    assert len({c.feature for c in step.candidates() if c.allowed}) == 2


def test_row_sampling_grows_from_the_sample_and_moves_every_row():
    X, y = coarse_table()
    model = XGBoostRegressor(3, subsample=0.3, random_state=0)
    run = trace(model.steps(X, y))
    assert all(380 < len(step.rows()) == step.nodes[0].H < 520 for step in run)
    assert set(run[0].rows()) != set(run[1].rows())
    np.testing.assert_allclose(run[-1].scores, model.predict(X))


def test_threads_change_nothing_and_end_with_the_fit(monkeypatch):
    X, y = coarse_table(3, missing=0.1)
    monkeypatch.setattr(estimators, "CELLS_FOR_THREADS", 0)
    threads, grow, before = set(), HistogramGrower.grow, threading.active_count()
    monkeypatch.setattr(
        HistogramGrower, "grow", lambda *task: threads.add(threading.get_ident()) or grow(*task)
    )
    settings = {"subsample": 0.7, "colsample_bylevel": 0.5, "random_state": 0}
    one, three = (XGBoostClassifier(5, n_jobs=n, **settings).fit(X, y) for n in (1, 3))
    assert len(threads) > 1 and threading.active_count() == before
    np.testing.assert_array_equal(one.predict_proba(X), three.predict_proba(X))


@pytest.mark.parametrize("scale", [0.2, 7.5])
def test_scale_pos_weight_agrees_with_the_library(scale):
    X, y = coarse_table(2)
    weights = np.random.default_rng(1).uniform(0.5, 2, len(y))
    settings = {"n_estimators": 10, "max_depth": 3, "base_score": 0.5, "scale_pos_weight": scale}
    ours = XGBoostClassifier(**settings).fit(X, y, weights)
    peer = xgboost.XGBClassifier(n_jobs=1, **settings).fit(X, y, sample_weight=weights)
    np.testing.assert_allclose(ours.predict_proba(X), peer.predict_proba(X), atol=1e-4)
    step = next(ours.set_params(base_score=None).steps(X, y))
    assert ours.initial_score_ == pytest.approx(np.log(scale))  # the classes have equal sizes
    assert step.hessians[y == 1] / step.hessians[y == 0] == pytest.approx(scale)
    with pytest.raises(ValueError, match="scale_pos_weight needs two classes"):
        ours.fit(*coarse_table(3))


def test_reg_alpha_moves_each_sum_of_gradients_towards_zero():
    _, step = worked_step(reg_alpha=7.5)  # the root's sides have G = 10 and −8, and H = 1 and 3
    assert step.splits[0].gain == pytest.approx((2.5**2 / 2 + 0.5**2 / 4) / 2)
    assert step.nodes["weight"].tolist() == [0, -1.25, 0.125, 2.5, 0]
    assert step.candidates()["gain"].max() == step.splits[0].gain


def test_an_unseen_missing_value_follows_the_heavier_side():
    for y in ([0, 0, 0, 9], [9, 0, 0, 0]):
        model = XGBoostRegressor(1, learning_rate=1, reg_lambda=0).fit(WORKED[0], y)
        assert model.predict([[np.nan]]) == pytest.approx([0])


def test_a_tree_thousands_of_levels_deep():
    X, y = np.eye(1500), 1.005 ** np.arange(1500)
    model = XGBoostRegressor(1, max_depth=None, learning_rate=1, reg_lambda=0, base_score=0)
    model = pickle.loads(pickle.dumps(model.fit(X, y)))
    assert model.estimators_[0][0].depth == 1499
    np.testing.assert_allclose(model.predict(X), y)


def test_held_out_error_on_ames_is_within_noise_of_the_librarys():
    X, y = load_ames()
    X, y = pd.get_dummies(X).to_numpy(float), np.log(y)
    models = XGBoostRegressor(50), xgboost.XGBRegressor(n_estimators=50, n_jobs=1)
    errors = []
    for seed in range(10):  # on one split the two differ by some 2%, either way
        X_fit, X_test, y_fit, y_test = train_test_split(X, y, test_size=0.4, random_state=seed)
        fits = [model.fit(X_fit, y_fit) for model in models]
        errors.append([root_mean_squared_error(y_test, fit.predict(X_test)) for fit in fits])
    ours, theirs = np.mean(errors, axis=0)
    assert ours == pytest.approx(theirs, rel=0.02)


def test_held_out_loss_on_adult_is_within_noise_of_the_librarys():
    X, y = load_adult()
    X, y = pd.get_dummies(X).to_numpy(float), pd.factorize(y)[0]
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.4, random_state=0)
    models = XGBoostClassifier(50), xgboost.XGBClassifier(n_estimators=50, n_jobs=1)
    ours, theirs = (log_loss(y_test, m.fit(X, y).predict_proba(X_test)) for m in models)
    assert ours == pytest.approx(theirs, rel=0.01)


@pytest.mark.parametrize("loss", [Logistic(), CrossEntropy()])
def test_fused_derivatives_equal_the_separate_ones(loss):
    scores = np.array([-800.0, -40, -1, 0, 2, 40, 800] * 2)
    y = np.repeat([-1.0, 1.0], 7)
    if isinstance(loss, CrossEntropy):
        y, scores = np.arange(14) % 3, np.outer(scores, [1, 0, -0.5])
    separate = loss.gradient(y, scores), loss.hessian(y, scores)
    np.testing.assert_allclose(loss.derivatives(y, scores), separate, rtol=1e-12, atol=1e-300)
