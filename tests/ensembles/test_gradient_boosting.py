"""Gradient boosting against scikit-learn's, and against direct minimization in each leaf."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from sklearn import ensemble
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.model_selection import train_test_split

from coursekit import GradientBoostingClassifier, GradientBoostingRegressor, trace
from coursekit.datasets import load_adult, load_ames
from coursekit.losses import Absolute, Hinge, Huber, Logistic, Loss, Squared, ZeroOne
from coursekit.optimize.stopping import DivergenceWarning


class Pinball(Loss):
    """The loss whose best constant is the 90th percentile."""

    def value(self, y, score):
        return np.maximum(0.9 * (y - score), 0.1 * (score - y))

    def gradient(self, y, score):
        return np.where(y > score, -0.9, 0.1)


def table(n_classes=0, n_rows=400):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 4)).astype(np.float32).astype(float)
    y = np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2] + rng.normal(size=n_rows) / 2
    weights = rng.uniform(0.5, 2, n_rows)
    return X, pd.qcut(y, n_classes, labels=False) if n_classes else y, weights


@pytest.mark.parametrize(
    "loss, n_classes",
    [
        ("squared_error", 0),
        ("absolute_error", 0),
        ("log_loss", 2),
        ("log_loss", 3),
        ("exponential", 2),
    ],
)
def test_agrees_with_scikit_learn(loss, n_classes):
    X, y, weights = table(n_classes)
    kind = "GradientBoostingClassifier" if n_classes else "GradientBoostingRegressor"
    settings = {"loss": loss, "n_estimators": 25, "min_samples_leaf": 8}
    if loss == "absolute_error":  # at a residual of exactly 0 the two take different subgradients
        settings["init"] = "zero"
    ours = (GradientBoostingClassifier if n_classes else GradientBoostingRegressor)(**settings)
    peer = getattr(ensemble, kind)(random_state=0, **settings).fit(X, y, weights)
    ours.fit(X, y, weights)
    for method in ("decision_function", "predict_proba") if n_classes else ("predict",):
        np.testing.assert_allclose(getattr(ours, method)(X), getattr(peer, method)(X), atol=1e-8)
    np.testing.assert_allclose(ours.feature_importances_, peer.feature_importances_, atol=1e-8)


@pytest.mark.parametrize("loss", [Squared(), Absolute(), Huber(0.3), Pinball()])
def test_the_start_and_every_leaf_minimise_the_loss(loss):
    X, y, weights = table()
    model = GradientBoostingRegressor(loss, n_estimators=2, learning_rate=1, max_depth=2)
    first, second = trace(model.steps(X, y, weights))
    np.testing.assert_array_equal(second.residuals, -loss.gradient(y, first.scores))
    assert second.loss == pytest.approx(
        np.average(loss.value(y, model.predict(X)), weights=weights)
    )
    leaves = second.tree.apply(X)
    cases = [(weights, np.full(len(y), model.initial_score_))]
    cases += [(weights * (leaves == leaf), second.scores) for leaf in set(leaves)]
    for share, scores in cases:

        def total(move, share=share, scores=scores):
            return share @ loss.value(y, scores + move)

        assert total(0) <= minimize_scalar(total, bounds=(-1, 1)).fun + 1e-9


@pytest.mark.parametrize("rate", [0.5, 1.0, 1.5, 2.0])
def test_perfect_trees_multiply_the_residuals_by_one_minus_the_rate(rate):
    model = GradientBoostingRegressor(n_estimators=6, learning_rate=rate, init="zero")
    run = trace(model.steps([[1], [2]], [3, 8]))
    np.testing.assert_allclose(run["residuals"], np.outer((1 - rate) ** np.arange(6), [3, 8]))
    assert run.stop.reason == "finished"


@pytest.mark.parametrize("n_rounds", [6, 5000])
def test_a_rate_above_two_is_stopped_and_explained(n_rounds):
    X, y, _ = table()
    model = GradientBoostingRegressor(n_estimators=n_rounds, learning_rate=3)
    with pytest.warns(DivergenceWarning, match="Lower the learning rate"):
        model.fit(X, y)
    assert model.stop_.reason == "diverged"
    assert np.isfinite(model.predict(X)).all()


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_hinge_keeps_learning_and_gives_no_probabilities(n_classes):
    X, y, _ = table(n_classes)
    model = GradientBoostingClassifier("hinge", n_estimators=200)
    losses = trace(model.steps(X, y))["loss"]
    assert losses[-1] < 0.7 * losses[30] < 0.7 * losses[0]
    assert model.score(X, y) > 0.85
    assert not hasattr(model, "predict_proba")


@pytest.mark.parametrize("loss", ["logistic", "exponential"])
def test_probabilities_of_many_classes_settle_at_their_shares(loss):
    X, y = np.repeat([[0], [1]], 6, axis=0), [0, 0, 0, 1, 1, 2, 0, 1, 2, 2, 2, 2]
    model = GradientBoostingClassifier(loss, learning_rate=0.5).fit(X, y)
    np.testing.assert_allclose(6 * model.predict_proba([[0], [1]]), [[3, 2, 1], [1, 1, 4]])


def test_newton_steps_never_raise_the_loss():
    # Beside a rare class the loss is almost straight, and a plain Newton step is about 500.
    X, y = np.repeat([[0.0], [1.0]], [2000, 4], axis=0), np.repeat([0, 1], [2002, 2])
    model = GradientBoostingClassifier(n_estimators=20, learning_rate=1)
    losses = trace(model.steps(X, y))["loss"]
    assert losses[0] < log_loss(y, np.full(len(y), y.mean()))
    assert (np.diff(losses) <= 1e-12).all()
    assert model.predict_proba([[1]])[0] == pytest.approx([0.5, 0.5])


def test_a_step_of_many_classes_has_a_part_for_each():
    X, y, _ = table(3)
    model = GradientBoostingClassifier()
    part = next(model.steps(X, y)).for_class(1)
    assert part.residuals == pytest.approx((y == 1) - np.mean(y == 1))
    assert part.scores == pytest.approx(model.initial_score_[1] + part.tree.predict(X)[:, 0])


def test_sampling_is_seeded_and_moves_every_row():
    X, y, _ = table()
    runs = []
    for seed in (0, 0, 1):
        model = GradientBoostingRegressor(
            "absolute", n_estimators=5, subsample=0.5, max_features=2, random_state=seed
        )
        runs.append(trace(model.steps(X, y))[-1])
        np.testing.assert_allclose(runs[-1].scores, model.predict(X))
        assert 160 < runs[-1].tree.weight[0] < 240
    assert runs[0].loss == runs[1].loss != runs[2].loss


@pytest.mark.parametrize(
    "model, message",
    [
        (GradientBoostingClassifier(ZeroOne()), "no gradient"),
        (GradientBoostingClassifier(Huber()), "Use a regressor"),
        (GradientBoostingRegressor(Logistic()), "Use a classifier"),
        (GradientBoostingRegressor(Hinge()), "Use a classifier"),
        (GradientBoostingRegressor("cubic"), "loss must be one of 'squared'"),
        (GradientBoostingRegressor(learning_rate=0), "learning_rate"),
        (GradientBoostingRegressor(init="mean"), "init"),
    ],
)
def test_bad_settings_are_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*table(3))


def test_a_gradient_with_the_wrong_sign_is_named():
    class Uphill(Loss):
        def gradient(self, y, score):
            return y - score

    with pytest.raises(ValueError, match="sign of its gradient"):
        GradientBoostingRegressor(Uphill()).fit(*table())


@pytest.mark.parametrize("load", [load_ames, load_adult])
def test_held_out_error_is_within_noise_of_scikit_learns(load):
    X, y = load()
    X = pd.get_dummies(X).to_numpy(float)
    y = np.log(y) if load is load_ames else pd.factorize(y)[0]
    size = 1500 if load is load_ames else 6000
    X, X_test, y, y_test = train_test_split(X, y, train_size=size, random_state=0)
    settings = {"n_estimators": 30, "learning_rate": 0.3, "random_state": 0}
    if load is load_ames:
        models = (GradientBoostingRegressor, ensemble.GradientBoostingRegressor)
        guesses = [model(**settings).fit(X, y).predict(X_test) for model in models]
        errors = [root_mean_squared_error(y_test, guess) for guess in guesses]
    else:
        models = (GradientBoostingClassifier, ensemble.GradientBoostingClassifier)
        errors = [log_loss(y_test, m(**settings).fit(X, y).predict_proba(X_test)) for m in models]
    assert errors[0] == pytest.approx(errors[1], rel=0.04 if load is load_ames else 0.01)
