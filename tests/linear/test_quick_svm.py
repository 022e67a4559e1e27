"""The two quick solvers for the binary SVM prove the minimum that the interior-point one finds."""

import numpy as np
import pytest

from coursekit.linear.dual_hinge import dual_ascent
from coursekit.linear.interior_point import interior_point
from coursekit.linear.problem import Problem
from coursekit.linear.rounded_hinge import rounded_hinge
from coursekit.losses import Hinge

pytestmark = pytest.mark.filterwarnings("error")
TABLES = {
    "plain": lambda X: X,
    "rare categories": lambda X: 1.0 * (np.linspace(0, 3, X.shape[1]) < X),
    "units": lambda X: X * np.logspace(-2, 3, X.shape[1]),
}


def svm(table, l2, margin, seed):
    rng = np.random.default_rng(seed)
    X = TABLES[table](rng.normal(size=(1500, 12)) + rng.normal(size=(1500, 1)))
    signal = (X - X.mean(axis=0)) / X.std(axis=0) @ rng.normal(size=12) + rng.normal(size=1500)
    y, weights = np.sign(signal - 1), rng.uniform(0.1, 2, 1500)
    return Problem.of(X, y, weights, Hinge(margin), (0.0, l2)).conditioned()[0]


def finish(search):
    while True:
        try:
            next(search)
        except StopIteration as end:
            return end.value


def assert_finds_the_minimum(solver, objective):
    found = finish(solver(objective, objective.loss.margin, 1e-10))
    expected = finish(interior_point(objective, 1e-10))
    assert found.converged
    assert objective.value(found.point) == pytest.approx(objective.value(expected.point), rel=1e-9)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(("l2", "margin"), [(0.1, 1.0), (1e-4, 1.0), (1e-3, 30.0)])
@pytest.mark.parametrize("seed", range(2))
def test_rounded_hinge(table, l2, margin, seed):
    assert_finds_the_minimum(rounded_hinge, svm(table, l2, margin, seed))


@pytest.mark.parametrize("seed", range(3))
def test_dual_ascent(seed):
    assert_finds_the_minimum(dual_ascent, svm("plain", 0.1, 1.0, seed))
