"""The classroom solvers do what their chapters say."""

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from coursekit import L1, L2, ElasticNet, LinearClassifier, LinearRegressor, datasets, trace
from coursekit.linear import SeparationWarning
from coursekit.linear.estimators import SOLVERS
from coursekit.optimize import DivergenceWarning

pytestmark = pytest.mark.filterwarnings("error")
RAW, Y = (part.to_numpy() for part in datasets.load_diabetes())
X = (RAW - RAW.mean(axis=0)) / RAW.std(axis=0)
TARGETS = {0: Y / 50, 2: Y > 140, 3: np.digitize(Y, [100, 180])}
LOSSES = [(name, 0) for name in ("squared", "absolute", "huber")] + [
    (name, n_classes) for name in ("logistic", "hinge", "exponential") for n_classes in (2, 3)
]


@pytest.mark.parametrize("solver", SOLVERS)
def test_the_intercept_is_free(solver):
    model = LinearRegressor(penalty=L2(1), solver=solver, batch_size=4)
    if solver == "stochastic":
        model.set_params(max_iter=1000, random_state=0)
    model.fit([[-1], [-1], [1], [1]], [998, 998, 1002, 1002])
    np.testing.assert_allclose([*model.coef_, model.intercept_], [1, 1000], atol=1e-6)


@pytest.mark.parametrize("solver", SOLVERS[1:])
@pytest.mark.parametrize(("loss", "n_classes"), LOSSES)
def test_a_solver_nears_the_minimum_or_is_refused_by_name(solver, loss, n_classes):
    kind = LinearClassifier if n_classes else LinearRegressor
    data = X[:60, :3], TARGETS[n_classes][:60], np.arange(60) % 3
    for penalty in (L2(0.2), ElasticNet(0.05, 0.2)):
        best = trace(kind(loss, penalty).steps(*data))[-1].objective
        model = kind(loss, penalty, solver, max_iter=300, batch_size=20, random_state=0)
        try:
            run = trace(model.steps(*data))
        except ValueError as error:
            assert f"solver={solver!r} does not fit loss={loss!r} with an " in str(error)
            assert solver != "subgradient"
        else:
            assert solver == "closed_form" or not (run[0].coef.any() or run[0].intercept.any())
            slack = 1e-8 if run.stop.reason == "converged" else 0.03
            assert run[-1].objective == pytest.approx(best, rel=slack)


@pytest.mark.parametrize(("loss", "n_classes"), LOSSES)
def test_a_step_shows_the_gradient_that_is_applied(loss, n_classes):
    kind = LinearClassifier if n_classes else LinearRegressor
    model = kind(loss, ElasticNet(0.1, 0.1), "subgradient", max_iter=4, learning_rate=0.1)
    y = TARGETS[n_classes]
    *_, step, after = model.steps(X, y)
    np.testing.assert_allclose(after.coef, step.coef - 0.1 * step.gradient)
    np.testing.assert_allclose(after.intercept, step.intercept - 0.1 * step.intercept_gradient)

    def objective(h):
        model._keep(step.coef + h * direction, step.intercept + h)
        return model.monitor(X, y)() + model.penalty.value(model.coef_)

    direction = np.random.default_rng(0).normal(size=step.coef.shape)
    slope = np.vdot(step.gradient, direction) + np.sum(step.intercept_gradient)
    assert objective(0) == pytest.approx(step.objective)
    assert (objective(1e-7) - objective(-1e-7)) / 2e-7 == pytest.approx(slope, rel=1e-5)


def test_zeros_on_diabetes_at_strength_10():
    def late_zeros(solver):
        model = LinearRegressor(penalty=L1(10), solver=solver, learning_rate=0.05)
        return set((trace(model.steps(X, Y))["coef"][-100:] == 0).sum(axis=1))

    assert (LinearRegressor(penalty=L1(10)).fit(X, Y).coef_ == 0).sum() == 6
    assert late_zeros("subgradient") == {0}
    assert late_zeros("sign_flip") == {2, 3}
    assert late_zeros("proximal") == late_zeros("fista") == late_zeros("coordinate") == {6}
    with pytest.warns(ConvergenceWarning, match="does not settle"):
        LinearRegressor(penalty=L1(10), solver="sign_flip").fit(X, Y)


def test_raw_surfaces_crawl_or_diverge_and_standardising_cures_it():
    surface, price = datasets.make_apartments()
    with pytest.warns(ConvergenceWarning, match="standardise"):
        LinearRegressor(solver="gradient").fit(surface, price)
    model = LinearRegressor(solver="gradient", learning_rate=0.1)
    with pytest.warns(DivergenceWarning, match="Lower the learning rate"):
        model.fit(surface, price)
    assert model.fit((surface - surface.mean()) / surface.std(), price).stop_.reason == "converged"


def test_coordinate_descent_moves_the_coordinate_that_it_names():
    run = trace(LinearRegressor(solver="coordinate", max_iter=2).steps(X[:, :2], Y))
    assert run["coordinate"].tolist() == [-1, 0, 1, -1, 0, 1, -1]
    assert run[1].intercept == pytest.approx(Y.mean())
    assert np.diff(run["coef"], axis=0)[1:3].astype(bool).tolist() == [[True, False], [False, True]]


def test_a_batch_names_rows_of_the_table_as_given():
    model = LinearRegressor(solver="stochastic", batch_size=2, max_iter=1, random_state=0)
    first = next(model.steps(X[:6], Y[:6], [0, 0, 1, 1, 0, 1]))
    assert set(first.rows) < {2, 3, 5}
    np.testing.assert_allclose(first.gradient, -Y[first.rows] @ X[first.rows] / 2)


@pytest.mark.parametrize("solver", ["gradient", "newton"])
def test_on_separable_classes_the_coefficients_keep_growing(solver):
    with pytest.warns(SeparationWarning):
        run = trace(
            LinearClassifier(penalty=None, solver=solver).steps(
                [[-2], [-1], [1], [2]], [0, 0, 1, 1]
            )
        )
    assert len(run) > 10
    assert (np.diff(run["coef"][:, 0]) > 0).all()
