"""Stochastic, Newton, subgradient, proximal and coordinate methods, on their own."""

import numpy as np
import pytest
from sklearn.linear_model import Lasso

from coursekit import L1, optimize, trace
from coursekit.linear.solvers.lasso import minimise_quadratic
from coursekit.optimize import DivergenceWarning

rng = np.random.default_rng(0)
X = rng.normal(size=(40, 6)) + rng.normal(size=(40, 1))
Y = X[:, 0] - 2 * X[:, 1] + rng.normal(size=40)
H, START = X.T @ X / 40, np.zeros(6)
RATE = 1 / np.linalg.eigvalsh(H)[-1]
LASSO = Lasso(0.2, fit_intercept=False, tol=1e-14).fit(X, Y).coef_


def gradient(a, rows=slice(None)):
    return X[rows].T @ (X[rows] @ a - Y[rows]) / len(Y[rows])


@pytest.mark.parametrize(
    "steps",
    [
        lambda: optimize.ista(gradient, L1(0.2).prox, START, RATE),
        lambda: optimize.fista(gradient, L1(0.2).prox, START, RATE),
        lambda: optimize.coordinate_descent(lambda a, j: gradient(a)[j], H.diagonal(), 0.2, START),
    ],
)
def test_reaches_the_lasso_with_its_zeros(steps):
    run = trace(steps())
    assert run.stop.reason == "converged"
    np.testing.assert_array_equal(run[0].point, START)
    np.testing.assert_allclose(run[-1].point, LASSO, atol=1e-6)
    np.testing.assert_array_equal(run[-1].point == 0, LASSO == 0)
    assert (LASSO == 0).any()


def test_ista_only_descends_and_fista_is_ahead():
    def values(method):
        points = trace(method(gradient, L1(0.2).prox, START, RATE, max_iter=12))["point"]
        return ((points @ X.T - Y) ** 2).mean(axis=1) / 2 + 0.2 * np.abs(points).sum(axis=1)

    assert (np.diff(values(optimize.ista)) < 0).all()
    assert values(optimize.fista)[-1] < values(optimize.ista)[-1]


def test_a_decaying_subgradient_comes_close_but_makes_no_zero():
    rate = optimize.root_decay(2 * RATE)
    run = trace(optimize.subgradient_descent(lambda a: gradient(a) + 0.2 * np.sign(a), START, rate))
    np.testing.assert_allclose(run[-1].point, LASSO, atol=0.01)
    assert run[-1].point.all()


def test_the_sign_flip_spares_a_free_coordinate():
    run = trace(optimize.sign_flip_descent(lambda x: x + 3, [0, 1], [1, 1], 0.5, max_iter=1))
    assert run[0].flipped.tolist() == [False, True]
    assert run[1].point.tolist() == [-1, 0]


def test_an_epoch_sees_every_row_once():
    run = trace(optimize.stochastic_descent(gradient, 40, START, 0.01, 16, 2, random_state=0))
    assert run["epoch"].tolist() == [0, 0, 0, 1, 1, 1, 2]
    epochs = np.concatenate(run[:6]["rows"]).reshape(2, 40)
    assert (np.sort(epochs) == np.arange(40)).all()
    assert (epochs[0] != epochs[1]).any()
    np.testing.assert_allclose(run[1].point, -0.01 * gradient(START, run[0].rows))


def test_one_whole_batch_is_gradient_descent():
    batch = trace(optimize.stochastic_descent(gradient, 40, START, RATE, 40, n_epochs=5))
    plain = trace(optimize.gradient_descent(gradient, START, RATE, max_iter=5))
    np.testing.assert_allclose(batch["point"], plain["point"])


def test_rows_that_fit_at_the_start_are_not_taken_for_a_calm_before_divergence():
    y = np.append(np.full(99, 1e-12), 1.0)
    steps = optimize.stochastic_descent(lambda x, i: x - y[i].mean(), 100, 0.0, 0.1, random_state=0)
    assert trace(steps).stop.reason == "finished"


def test_newton_solves_a_quadratic_at_once_and_squares_the_error_otherwise():
    run = trace(optimize.newton(gradient, lambda a: H, START))
    assert len(run) == 2
    np.testing.assert_allclose(run[1].point, np.linalg.lstsq(X, Y)[0])
    errors = trace(optimize.newton(lambda x: np.exp(x) - 1, np.exp, 1.0))["point"]
    assert (errors[1:] < errors[:-1] ** 2).all()


def test_newton_says_when_it_has_no_curvature():
    assert trace(optimize.newton(lambda x: 1.0, lambda x: 0.0, 0.0)).stop.reason == "stalled"


@pytest.mark.parametrize(
    "steps",
    [
        lambda: optimize.ista(gradient, L1(0.2).prox, START, 3 * RATE),
        lambda: optimize.fista(gradient, L1(0.2).prox, START, 3 * RATE),
        lambda: optimize.sign_flip_descent(gradient, 0.0, START, 3 * RATE),
        lambda: optimize.stochastic_descent(gradient, 40, START, 2.0, random_state=0),
    ],
)
def test_a_large_rate_diverges_and_says_so(steps):
    with pytest.warns(DivergenceWarning, match="Lower the learning rate"):
        assert trace(steps()).stop.reason == "diverged"


@pytest.mark.parametrize("seed", range(20))
def test_the_inner_solver_meets_the_optimality_conditions(seed):
    rng = np.random.default_rng(seed)
    table = rng.normal(size=(rng.integers(3, 30), 15))
    table += 10 ** rng.uniform(-1, 2) * rng.normal(size=(len(table), 1))
    hessian, slope = table.T @ table, table.T @ rng.normal(size=len(table))
    l1 = 10 ** rng.uniform(-4, 0, 15)
    point = minimise_quadratic(hessian, slope, np.zeros(15), l1)
    slope = slope + hessian @ point
    np.testing.assert_allclose(slope[point != 0], -(l1 * np.sign(point))[point != 0], atol=1e-8)
    assert (np.abs(slope) <= l1 + 1e-8).all()


@pytest.mark.parametrize(
    ("curvatures", "strength", "message"),
    [
        (-1.0, 0.0, "curvatures must be .* at least 0"),
        (np.nan, 0.0, "curvatures must be a finite"),
        ([1, 1, 1], 0.0, r"curvatures has shape \(3,\)"),
        (1.0, [0, 1, 1], r"strength has shape \(3,\)"),
    ],
)
def test_coordinate_descent_refuses_what_has_no_minimum_or_no_place(curvatures, strength, message):
    with pytest.raises(ValueError, match=message):
        trace(optimize.coordinate_descent(lambda x, j: -x[j], curvatures, strength, [1.0, 1.0]))
