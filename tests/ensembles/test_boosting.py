"""What both boosters promise on awkward input."""

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.metrics import log_loss

from coursekit import (
    EarlyStopping,
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    XGBoostClassifier,
    XGBoostRegressor,
    trace,
)
from coursekit.ensembles.sampling import draw_rows
from coursekit.optimize.stopping import DivergenceWarning

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

CLASSIFIERS = [
    XGBoostClassifier(min_child_weight=0),
    XGBoostClassifier(min_child_weight=0, reg_lambda=0, objective="softmax"),
    GradientBoostingClassifier(),
    GradientBoostingClassifier("exponential"),
]
REGRESSORS = [
    XGBoostRegressor(),
    *(GradientBoostingRegressor(loss) for loss in ("squared", "absolute", "huber")),
]
HINGE = GradientBoostingClassifier("hinge")


def each(models):
    return pytest.mark.parametrize("model", models, ids=lambda model: "".join(repr(model).split()))


def column(*values):
    return np.array(values, dtype=float)[:, None]


def noisy(model, n_rows=200):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 3))
    y = X[:, 0] + X[:, 1] ** 2 + rng.normal(size=n_rows)
    return X, 1 * (y > 1) if is_classifier(model) else y


def scores(model, X):
    return model.decision_function(X) if is_classifier(model) else model.predict(X)


@each([*CLASSIFIERS, HINGE])
@pytest.mark.parametrize(
    "X",
    [
        1e-9 * column(1, 2, 3, 4),
        1700000000 + column(0, 1, 2, 3),
        column(-1.7e308, 1.6e308, 1.7e308, 1.79e308),
        column(1, 1, np.nextafter(1, 2), 2),
        column(7, 7, np.nan, np.nan),
        np.hstack([column(*[np.nan] * 4), column(3, 3, 3, 3), column(1, 2, 3, 4)]),
    ],
    ids=["tiny", "offset", "huge", "neighbours", "gaps", "useless-columns"],
)
def test_finds_the_signal(model, X):
    assert clone(model).fit(X, [0, 0, 1, 1]).predict(X).tolist() == [0, 0, 1, 1]


@each(REGRESSORS[:3])
@pytest.mark.parametrize("scale, offset", [(1e-12, 0), (1e12, 0), (1, 1.7e9)])
def test_the_units_of_y_do_not_matter(model, scale, offset):
    X, y = noisy(model)
    model = clone(model).set_params(n_estimators=10)
    moved = (model.fit(X, scale * y + offset).predict(X) - offset) / scale
    np.testing.assert_allclose(moved, model.fit(X, y).predict(X), atol=1e-5)


@each(REGRESSORS)
def test_a_constant_target_and_a_single_row(model):
    for X in (column(1, 2, 3), column(1)):
        fitted = clone(model).fit(X, [0.1] * len(X))
        assert fitted.predict(column(0, 5)) == pytest.approx([0.1, 0.1], rel=1e-14)
        assert fitted.feature_importances_.tolist() == [0]


@each(CLASSIFIERS)
def test_the_shown_rule_is_the_applied_rule(model):
    model = clone(model).fit(column(0.1, 0.2), [0, 1])
    threshold = float(model.estimators_[0][0].rule().split("≤")[1])
    assert model.predict(column(threshold, np.nextafter(threshold, 1))).tolist() == [0, 1]


@each(CLASSIFIERS)
def test_rows_that_cannot_be_told_apart_share_a_probability(model):
    model = clone(model).fit([[5, 1], [5, 1], [5, 1], [5, 2]], [0, 0, 1, 1])
    assert model.predict_proba([[5, 1]])[0] == pytest.approx([2 / 3, 1 / 3], abs=0.01)


@each(CLASSIFIERS)
def test_long_runs_stay_finite(model):
    X, y = column(*range(6)), [0, 0, 1, 0, 1, 1]
    model = clone(model).set_params(n_estimators=2000, learning_rate=1).fit(X, y)
    assert np.isfinite(model.decision_function(X)).all()
    assert model.predict(X).tolist() == y


@each(CLASSIFIERS)
def test_one_class_is_refused(model):
    with pytest.raises(ValueError, match="only one class, 'a'"):
        clone(model).fit(column(1, 2, 3), ["a"] * 3)


@each(CLASSIFIERS[:3])
def test_a_sample_that_lacks_a_class_keeps_the_columns_aligned(model):
    X, y = column(*range(9)), list("aaaabcccc")
    model = clone(model).set_params(subsample=0.5, random_state=0).fit(X, y)
    assert model.predict_proba(X).sum(axis=1) == pytest.approx(np.ones(9))
    assert model.classes_[model.predict_proba(X).argmax(axis=1)].tolist() == y


@each([*CLASSIFIERS, HINGE, *REGRESSORS])
def test_whole_weights_are_copies(model):
    X, y = noisy(model, n_rows=500)
    weights = np.random.default_rng(1).integers(0, 4, len(y))
    model = clone(model).set_params(n_estimators=8)
    copied = scores(model.fit(X.repeat(weights, axis=0), y.repeat(weights)), X)
    np.testing.assert_allclose(scores(model.fit(X, y, weights), X), copied, atol=1e-8)


@each(REGRESSORS)
def test_a_row_of_weight_zero_is_no_row_even_under_sampling(model):
    X, y = noisy(model)
    kept = np.arange(len(y)) % 3 > 0
    model = clone(model).set_params(n_estimators=5, subsample=0.6, random_state=0)
    expected = model.fit(X[kept], y[kept]).predict(X)
    model.fit(X, np.where(kept, y, 1e30), 1.0 * kept)
    np.testing.assert_allclose(model.predict(X), expected, atol=1e-9)


def test_each_copy_of_a_row_gets_its_own_draw():
    draws = draw_rows(np.array([10.0, 0.0, 1.0]), 0.5, np.random.default_rng(0))
    drawn = np.array([next(draws).weights for _ in range(2000)])
    assert drawn.mean(axis=0) == pytest.approx([5, 0, 0.5], rel=0.05)
    assert drawn.var(axis=0) == pytest.approx([2.5, 0, 0.25], rel=0.1)


@each([XGBoostClassifier(), GradientBoostingClassifier(learning_rate=0.5)])
def test_early_stopping_follows_the_log_loss_and_keeps_the_best_round(model):
    X, y = noisy(model)
    model = clone(model)
    expected = [
        log_loss(y[120:], model.predict_proba(X[120:])) for _ in model.steps(X[:120], y[:120])
    ]
    stopper = EarlyStopping(X[120:], y[120:], patience=5)
    model.fit(X[:120], y[:120], hooks=[stopper])
    assert stopper.losses == pytest.approx(expected[: len(stopper.losses)])
    assert len(model.estimators_) == np.argmin(stopper.losses) + 1 == len(stopper.losses) - 5


def test_xgboost_that_flies_apart_says_so():
    model = XGBoostRegressor(2000, learning_rate=4)
    with pytest.warns(DivergenceWarning, match="learning rate"):
        run = trace(model.steps(*noisy(model)))
    assert run.stop.reason == "diverged"
    assert np.isfinite(run["loss"]).all()


@pytest.mark.parametrize("kind", [GradientBoostingRegressor, XGBoostRegressor])
def test_a_short_run_that_ends_above_its_start_has_diverged(kind):
    X = np.arange(20.0).reshape(-1, 1)
    with pytest.warns(DivergenceWarning, match="the loss rose from"):
        model = kind(n_estimators=2, learning_rate=4).fit(X, X[:, 0])
    assert model.stop_.reason == "diverged"
