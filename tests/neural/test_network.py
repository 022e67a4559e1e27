import warnings

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.datasets import make_moons
from sklearn.linear_model import Ridge
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from coursekit import NeuralNetworkClassifier, NeuralNetworkRegressor, datasets, trace
from coursekit.losses import CrossEntropy, Logistic, Squared
from coursekit.neural import ACTIVATIONS, forward
from coursekit.neural.network import flatten, random_layers
from coursekit.neural.training import Batch, NetworkObjective
from coursekit.optimize import DivergenceWarning, adam, gradient_descent, momentum

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture
def curve():
    X = np.random.default_rng(0).normal(size=(120, 2))
    return X, np.sin(X[:, 0]) + X[:, 0] * X[:, 1]


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("hidden", [[], [4], [4, 3, 2]])
def test_backpropagation_matches_finite_differences(activation, hidden):
    rng = np.random.RandomState(0)
    for loss, y, n_scores in [
        (Squared(), rng.normal(size=(7, 1)), 1),
        (Logistic(), rng.choice([-1.0, 1.0], (7, 1)), 1),
        (CrossEntropy(), rng.randint(3, size=7), 3),
    ]:
        widths = [3, *hidden, n_scores]
        objective = NetworkObjective(widths, ACTIVATIONS[activation], loss, l2=0.3)
        batch = Batch(rng.normal(size=(7, 3)), y, rng.uniform(size=7))
        point = flatten(random_layers(widths, rng))
        numeric = approx_fprime(point, lambda p, f, b: f(p, b)[0], 1e-7, objective, batch)
        np.testing.assert_allclose(objective(point, batch)[1], numeric, atol=1e-5)


@pytest.mark.parametrize(
    ("solver", "theirs"),
    [
        ("adam", {"epsilon": 1e-12}),
        ("stochastic", {"solver": "sgd", "momentum": 0}),
        ("momentum", {"solver": "sgd", "nesterovs_momentum": False}),
    ],
)
def test_from_the_same_start_it_follows_scikit_learns_network(curve, solver, theirs):
    X, y = curve
    X, y = StandardScaler().fit_transform(X), (y - y.mean()) / y.std()
    shared = {"hidden_layer_sizes": (5, 4), "learning_rate_init": 0.01, "random_state": 0}
    ours = NeuralNetworkRegressor(solver=solver, l2=0.01, max_iter=30, **shared).fit(X, y)
    # The same seed draws the same start.
    peer = MLPRegressor(alpha=0.01 * len(X), max_iter=30, **shared, **theirs).fit(X, y)
    np.testing.assert_allclose(ours.loss_curve_, peer.loss_curve_, rtol=1e-4)
    np.testing.assert_allclose(ours.predict(X), peer.predict(X), atol=1e-4)


def test_without_a_hidden_layer_it_is_ridge_regression(curve):
    X, y = StandardScaler().fit_transform(curve[0]), curve[1] + 1000
    settings = {"solver": "stochastic", "learning_rate_init": 0.5, "tol": 0, "random_state": 0}
    model = NeuralNetworkRegressor((), l2=0.2, **settings).fit(X, y)
    np.testing.assert_allclose(model.predict(X), Ridge(0.2 * len(X)).fit(X, y).predict(X))


@pytest.mark.parametrize("name", ["digits", "breast_cancer", "wine"])
def test_defaults_on_raw_data_match_a_scaled_peer(name):
    X, X_test, y, y_test = train_test_split(*getattr(datasets, f"load_{name}")(), random_state=0)
    ours = NeuralNetworkClassifier(random_state=0).fit(X, y)
    peer = make_pipeline(StandardScaler(), MLPClassifier(random_state=0)).fit(X, y)
    assert ours.score(X_test, y_test) >= peer.score(X_test, y_test) - 0.025
    expected = log_loss(y_test, ours.predict_proba(X_test))
    assert ours.monitor(X_test, y_test)() == pytest.approx(expected)


def test_defaults_do_not_learn_a_small_noisy_table_by_heart():
    X, X_test, y, y_test = train_test_split(*datasets.load_diabetes(), random_state=1)
    line = Ridge().fit(X, y).score(X_test, y_test)
    assert NeuralNetworkRegressor(random_state=0).fit(X, y).score(X_test, y_test) > line - 0.15


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("solver", ["adam", "momentum"])
@pytest.mark.parametrize(("n_rows", "n_columns"), [(200, 500), (60, 2000)])
def test_the_default_rate_works_on_many_correlated_columns(solver, n_rows, n_columns):
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(n_rows, 2))
    X = factors @ rng.normal(size=(2, n_columns)) + 0.3 * rng.normal(size=(n_rows, n_columns))
    for kind, y in (NeuralNetworkRegressor, X[:, 0]), (NeuralNetworkClassifier, X[:, 0] > 0):
        model = kind(solver=solver, max_iter=50, random_state=0).fit(X, y)
        assert model.score(X, y) > 0.8
        assert model.loss_ < model.loss_curve_[0]


def test_a_run_that_settles_above_its_start_has_not_converged():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 1)) + 0.3 * rng.normal(size=(100, 300))
    model = NeuralNetworkRegressor(learning_rate_init=0.02, n_iter_no_change=4, random_state=0)
    with pytest.warns(DivergenceWarning, match="has risen from"):
        assert model.fit(X, X[:, 0]).stop_.reason == "diverged"


def test_defaults_fit_the_curve_of_a_small_data_set():
    X, y = make_moons(100, noise=0.1, random_state=0)
    assert NeuralNetworkClassifier(random_state=0).fit(X, y).score(X, y) >= 0.98


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1, 1.7e9), (1e200, 0)])
def test_units_and_offsets_never_matter(curve, scale, offset):
    X, y = curve
    model = NeuralNetworkRegressor(max_iter=20, random_state=0)
    expected = model.fit(X, y).predict(X)
    moved = model.fit(X * scale + offset, y * scale + offset).predict(X * scale + offset)
    np.testing.assert_allclose((moved - offset) / scale, expected, atol=1e-3)


def test_a_constant_column_is_ignored_and_a_constant_target_is_predicted(curve):
    X, y = np.column_stack([curve[0], np.full(120, 0.1)]), curve[1]
    model = NeuralNetworkRegressor(max_iter=5, random_state=0).fit(X, y)
    np.testing.assert_array_equal(model.predict(X + [0, 0, 50]), model.predict(X))
    np.testing.assert_allclose(model.fit(X, np.full(120, 7.0)).predict(X), 7.0)


def test_weights_count_in_mini_batches():
    y = np.tile([0, 1], 200)
    model = NeuralNetworkClassifier((3,), batch_size=20, random_state=0)
    model.fit(np.zeros((400, 1)), y, sample_weight=1 + 2 * y)
    assert model.predict_proba([[0]])[0, 1] == pytest.approx(0.75, abs=0.03)


@pytest.mark.parametrize("batch_size", [1, 7, 119])
def test_an_epochs_loss_counts_every_row_once(curve, batch_size):
    still = NeuralNetworkRegressor(learning_rate_init=1e-12, max_iter=2, random_state=0)
    expected = still.fit(*curve).loss_curve_
    still.set_params(batch_size=batch_size)
    np.testing.assert_allclose(still.fit(*curve).loss_curve_, expected)


def test_a_step_holds_the_network_of_its_epoch(curve):
    X, y = curve
    model = NeuralNetworkRegressor((5, 3), batch_size=32, max_iter=6, random_state=0)
    run = trace(model.steps(X, y))
    assert run["epoch"].tolist() == [1, 2, 3, 4, 5, 6]
    assert run["gradient_norms"].shape == (6, 3)
    assert run.stop.reason == "max_iter"
    shown = forward(run[2].layers, ACTIVATIONS["relu"], X)[-1][:, 0]
    np.testing.assert_allclose(shown, model.set_params(max_iter=3).fit(X, y).predict(X))
    with pytest.raises(ValueError, match="read-only"):
        run[0].layers[0].coef[0] = 0


@pytest.mark.parametrize("optimiser", [gradient_descent, momentum, adam])
def test_noisy_gradients_do_not_end_a_run(optimiser):
    slopes = iter([0.0, 1e-3, -1.0, 10.0, -100.0, 0.0, 1.0])
    run = trace(optimiser(lambda x: next(slopes), 0.0, 0.1, max_iter=6, tol=None))
    assert (len(run), run.stop.reason) == (7, "max_iter")


def test_a_rate_that_is_too_high_is_named(curve):
    model = NeuralNetworkRegressor((), solver="stochastic", learning_rate_init=3, random_state=0)
    with pytest.warns(DivergenceWarning, match="learning_rate_init"):
        assert model.fit(*curve).stop_.reason == "diverged"
    with warnings.catch_warnings(action="ignore"), pytest.raises(ValueError, match="first epoch"):
        model.set_params(batch_size=1, learning_rate_init=1e6).fit(*curve)


@pytest.mark.parametrize(
    "setting",
    [
        {"hidden_layer_sizes": (4, 0)},
        {"activation": "bent"},
        {"solver": "lbfgs"},
        {"l2": -1},
        {"batch_size": 0},
        {"learning_rate_init": "fast"},
        {"max_iter": 0},
    ],
)
def test_a_bad_setting_is_named(curve, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        NeuralNetworkRegressor(**setting).fit(*curve)
