"""The quick solvers prove the same minimum that the plain ones find."""

from collections import deque

import numpy as np
import pytest

from coursekit import L2, ElasticNet
from coursekit.linear.problem import Problem
from coursekit.linear.solvers.dispatch import minimise
from coursekit.linear.solvers.interior_point import interior_point
from coursekit.linear.solvers.lbfgs import lbfgs
from coursekit.linear.solvers.preconditioning import precondition
from coursekit.linear.solvers.proximal_newton import proximal_newton
from coursekit.linear.solvers.svm import smoothed_hinge
from coursekit.linear.solvers.working_set import working_set
from coursekit.losses import CrossEntropy, Exponential, Hinge, Logistic, MulticlassHinge

pytestmark = pytest.mark.filterwarnings("error")
TABLES = {
    "plain": lambda X: X,
    "rare categories": lambda X: 1.0 * (np.linspace(0, 3, X.shape[1]) < X),
    "units": lambda X: X * np.logspace(-2, 2, X.shape[1]),
}


def posed(table, loss, penalty, shape=(1500, 12)):
    rng = np.random.default_rng(0)
    X = TABLES[table](rng.normal(size=shape) + rng.normal(size=(shape[0], 1)))
    signal = (X - X.mean(axis=0)) / X.std(axis=0) @ rng.normal(size=shape[1])
    signal += rng.normal(size=len(X))
    n_scores = 3 if isinstance(loss, CrossEntropy | MulticlassHinge) else 1
    y = np.digitize(signal, [-1, 1]) if n_scores == 3 else np.sign(signal - 1)
    problem = Problem.of(X, y, rng.uniform(0.1, 2, len(X)), loss, penalty, n_scores)
    return precondition(problem).objective


def assert_same_minimum(objective, quick, plain):
    found = next(step for step in quick(objective, objective.origin(), 1e-8) if step.converged)
    expected = deque(plain(objective, objective.origin(), 1e-9), maxlen=1)[0]
    assert found.value == pytest.approx(objective.value(found.point), rel=1e-10)
    assert found.value == pytest.approx(objective.value(expected.point), rel=1e-8)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(("l2", "margin"), [(0.1, 1.0), (1e-4, 1.0), (1e-3, 30.0)])
def test_smoothed_hinge(table, l2, margin):
    assert_same_minimum(posed(table, Hinge(margin), L2(l2)), smoothed_hinge, interior_point)


@pytest.mark.parametrize("table", ["plain", "rare categories"])
@pytest.mark.parametrize("loss", [Logistic(), Exponential(), CrossEntropy()], ids=repr)
def test_lbfgs(table, loss):
    assert_same_minimum(posed(table, loss, L2(1e-3)), lbfgs, proximal_newton)


@pytest.mark.parametrize("loss", [Logistic(), Hinge(), CrossEntropy(), MulticlassHinge()], ids=repr)
def test_a_working_set(loss):
    objective = posed("plain", loss, ElasticNet(0.02, 0.01), shape=(40, 90))
    assert_same_minimum(objective, lambda *problem: working_set(minimise, *problem), minimise)
