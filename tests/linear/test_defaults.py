"""The default penalty, class weights, the choice of a solver, and what the core depends on."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from coursekit import L1, L2, LinearClassifier, LinearRegressor

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("load", [load_breast_cancer, load_wine])
@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 5}], ids=str)
@pytest.mark.parametrize("weighted", [False, True])
def test_the_default_is_scikit_learns_on_raw_data(load, class_weight, weighted):
    X, y = load(return_X_y=True)
    weights = np.arange(len(y)) % 4 if weighted else None
    ours = LinearClassifier(class_weight=class_weight).fit(X, y, weights)
    peer = LogisticRegression(solver="newton-cholesky", tol=1e-12, class_weight=class_weight)
    expected = peer.fit(X, y, weights).predict_proba(X)
    np.testing.assert_allclose(ours.predict_proba(X), expected, atol=1e-4)


def test_the_weighted_hinge_is_scikit_learns_svm():
    X, y = load_breast_cancer(return_X_y=True)
    ours = LinearClassifier("hinge", class_weight="balanced").fit(scale(X), y)
    peer = SVC(kernel="linear", class_weight="balanced", tol=1e-8).fit(scale(X), y)
    np.testing.assert_allclose(ours.coef_, peer.coef_, atol=1e-4)


def test_the_penalty_that_was_used_is_shown():
    X, y = [[0], [1], [2], [3]], [0, 1, 0, 1]
    assert LinearClassifier().fit(X, y).penalty_ == L2(1 / 4)
    assert LinearClassifier().fit(X, y, [1, 2, 3, 4]).penalty_ == L2(1 / 10)
    assert LinearClassifier(penalty=None).fit(X, y).penalty_ is None
    model = LinearRegressor(penalty=L1(0.5)).fit(X, y)
    assert model.set_params(penalty__strength=2).penalty_ == L1(0.5)


@pytest.mark.parametrize("class_weight", [{0: 0}, {0: -1}, {"cat": 2}, "equal"], ids=str)
def test_a_bad_class_weight_is_refused(class_weight):
    with pytest.raises(ValueError, match="class_weight"):
        LinearClassifier(class_weight=class_weight).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize(
    ("model", "n_rows", "name"),
    [
        (LinearRegressor(), 200, "normal equations"),
        (LinearRegressor(penalty=L1(0.1)), 200, "coordinate descent"),
        (LinearRegressor(penalty=L1(0.1)), 30, "working set"),
        (LinearRegressor("absolute"), 200, "interior-point"),
        (LinearRegressor(penalty=L2(9), solver="gradient"), 200, "solver='gradient'"),
        (LinearClassifier(), 400, "L-BFGS"),
    ],
)
def test_the_ending_names_the_solver(model, n_rows, name):
    X, y = load_digits(return_X_y=True)
    assert name in model.fit(scale(X[:n_rows]), y[:n_rows]).stop_.message


def test_the_default_lasso_runs_the_coordinate_update_of_the_book(monkeypatch):
    from coursekit.linear.solvers import lasso
    from coursekit.optimize import coordinate

    monkeypatch.setattr(lasso, "coordinate_sweeps", lasso.coordinate_sweeps.py_func)
    monkeypatch.setattr(coordinate, "soft_threshold", lambda a, threshold: 0.0)
    assert not LinearRegressor(penalty=L1(0.1)).fit([[0], [1]], [0, 9]).coef_.any()


def test_the_core_needs_numpy_alone():
    program = """
import sys
sys.modules.update(dict.fromkeys(["sklearn", "scipy", "pandas", "numba"]))
import numpy as np
from coursekit import L1, geometry, losses, optimize
from coursekit.linear.least_squares import normal_equations
from coursekit.linear.perceptron import perceptron
X, y = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]), np.array([0, 1, 1])
assert np.allclose(normal_equations(X, X @ [1, 2], np.ones(3), np.zeros(2)), [1, 2])
assert list(perceptron(X, y, np.ones(3)))[-1].coef[1] > 0
assert geometry.margin(X, y) == 0.5
assert list(optimize.ista(lambda x: x - 1, L1(2.0).prox, 4.0, 0.5))[-1].point == 0
assert list(optimize.expectation_maximisation(X[:, 1], y))
assert list(optimize.stochastic_descent(lambda x, rows: x, 3, 1.0, 1.0))[-1].point == 0
"""
    subprocess.run([sys.executable, "-c", program], check=True)
