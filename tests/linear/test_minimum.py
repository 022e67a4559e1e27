"""`solver="auto"` reaches the minimum: against other solvers, and by optimality conditions."""

import numpy as np
import pytest
from scipy import optimize, sparse
from sklearn import linear_model, svm

from coursekit import L1, L2, ElasticNet, LinearClassifier, LinearRegressor, datasets, losses

pytestmark = pytest.mark.filterwarnings("error")
LOSSES = {
    ("squared", 0): losses.Squared(),
    ("absolute", 0): losses.Absolute(),
    ("huber", 0): losses.Huber(),
    ("logistic", 2): losses.Logistic(),
    ("hinge", 2): losses.Hinge(),
    ("exponential", 2): losses.Exponential(),
    ("logistic", 3): losses.CrossEntropy(),
    ("hinge", 3): losses.MulticlassHinge(),
    ("exponential", 3): losses.MulticlassExponential(),
}
KINKED = [case for case in LOSSES if case[0] in ("absolute", "hinge")]
SMOOTH = [case for case in LOSSES if case not in KINKED]
PENALTIES = [None, L1(0.05), L2(0.05), ElasticNet(0.05, 0.05)]
TALL, WIDE, LARGE = (90, 5), (16, 40), (4000, 20)


def raw_data(shape, n_classes, seed=0, decades=3):
    """Correlated columns, far from 0 and in unlike units, with uneven weights."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=shape) + rng.normal(size=(shape[0], 1))
    signal = X[:, :2] @ rng.normal(size=(2, 3)) + 2 * rng.normal(size=(shape[0], 3))
    y = signal[:, :n_classes].argmax(axis=1) if n_classes else 1000 + 3 * signal[:, 0]
    units = 10 ** rng.uniform(-decades, decades, shape[1])
    weights = rng.uniform(0.1, 2, shape[0])
    return (X + 20) * units, y, weights / weights.sum()


class Fit:
    """A fitted model, with its objective written out again."""

    def __init__(self, case, penalty, X, y, weights):
        name, n_classes = case
        self.model = (LinearClassifier if n_classes else LinearRegressor)(name, penalty)
        self.model.fit(X, y, weights)
        assert self.model.stop_.reason == "converged"
        self.loss, self.y = LOSSES[case], 2.0 * y - 1 if n_classes == 2 else y
        self.X, self.weights = X, weights
        self.l1, self.l2 = penalty.strengths() if penalty else (0, 0)
        self.coef = np.atleast_2d(self.model.coef_)
        self.value = self.value_at(self.coef, self.model.intercept_)

    def score(self, coef, intercept):
        return np.squeeze(self.X @ coef.T + intercept)

    def value_at(self, coef, intercept):
        mean_loss = self.weights @ self.loss.value(self.y, self.score(coef, intercept))
        return mean_loss + self.l1 * np.abs(coef).sum() + self.l2 / 2 * (coef**2).sum()

    def assert_stationary(self):
        score = self.score(self.coef, self.model.intercept_)
        pulls = np.atleast_2d(self.loss.gradient(self.y, score).T) * self.weights
        slope = pulls @ (self.X - self.weights @ self.X) + self.l2 * self.coef
        on_zeros = np.maximum(np.abs(slope) - self.l1, 0)
        excess = np.where(self.coef == 0, on_zeros, slope + self.l1 * np.sign(self.coef))
        assert np.abs(excess / self.X.std(axis=0)).max() < 1e-5
        assert np.abs(pulls.sum(axis=1)).max() < 1e-5

    def linear_programme(self):
        """HiGHS's minimum, with the L2 term replaced by its tangent at our coefficients.

        The tangent lies below the term, so this is a lower bound, which only the minimum attains.
        """
        n, spread = len(self.y), self.X.std(axis=0)
        Z = np.column_stack([np.ones(n), (self.X - self.X.mean(axis=0)) / spread])
        if isinstance(self.loss, losses.Absolute):
            rows, A, b = np.tile(np.arange(n), 2), np.vstack([Z, -Z]), np.append(self.y, -self.y)
        elif isinstance(self.loss, losses.Hinge):
            rows, A, b = np.arange(n), -self.y[:, None] * Z, -np.ones(n)
        else:
            rows, rivals = np.nonzero(self.y[:, None] != np.arange(3))
            lead = np.eye(3)[rivals] - np.eye(3)[self.y[rows]]
            A, b = (lead[:, :, None] * Z[rows, None]).reshape(2 * n, -1), -np.ones(2 * n)
        l1 = np.tile(np.append(0, self.l1 / spread), len(self.coef))
        tangent = np.insert(self.l2 * self.coef / spread, 0, 0, axis=1).ravel()
        costs = np.concatenate([l1 + tangent, l1 - tangent, self.weights])
        matrix = sparse.hstack([A, -A, -sparse.eye(n, format="csr")[rows]])
        # A convex function's local minimum is its minimum, so a small box around ours will do.
        ours = np.insert(self.coef * spread, 0, 0, axis=1)
        ours[:, 0] = self.model.intercept_ + self.coef @ self.X.mean(axis=0)
        sides = np.maximum(np.append(ours, -ours), 0)
        reach = 0.01 if self.l2 else np.inf
        bounds = [(max(side - reach, 0), side + reach) for side in sides] + [(0, None)] * n
        result = optimize.linprog(1e4 * costs, matrix, b, bounds=bounds)
        return result.fun / 1e4 - self.l2 / 2 * (self.coef**2).sum()


@pytest.mark.parametrize("penalty", PENALTIES, ids=repr)
@pytest.mark.parametrize("case", SMOOTH, ids=str)
def test_smooth_losses_meet_the_optimality_conditions(case, penalty):
    separable_when_wide = case[1] and not penalty
    for shape in [TALL, LARGE] if separable_when_wide else [TALL, LARGE, WIDE]:
        for seed, decades in [(0, 3), (1, 0)]:
            Fit(case, penalty, *raw_data(shape, case[1], seed, decades)).assert_stationary()


@pytest.mark.parametrize("penalty", PENALTIES, ids=repr)
@pytest.mark.parametrize("case", KINKED, ids=str)
def test_kinked_losses_match_a_linear_programme(case, penalty):
    for shape in TALL, WIDE:
        for seed, decades in [(0, 2), (1, 0)]:
            fit = Fit(case, penalty, *raw_data(shape, case[1], seed, decades))
            assert fit.value == pytest.approx(fit.linear_programme(), rel=1e-6, abs=1e-9)


def test_of_many_best_intercepts_the_svm_takes_the_middle():
    model = LinearClassifier("hinge", L2(10.0)).fit([[4], [6]], [0, 1])
    assert model.decision_function([[4], [5], [6]]) == pytest.approx([-0.1, 0, 0.1], abs=1e-6)


@pytest.mark.parametrize("case", LOSSES, ids=str)
def test_l1_gives_exact_zeros(case):
    X, y, weights = raw_data(WIDE, case[1], decades=0)
    coef = Fit(case, L1(0.05), X, y, weights).coef
    assert 0 < np.count_nonzero(coef) <= len(X) * len(coef)
    assert np.abs(coef[coef != 0]).min() > 1e-6
    assert not Fit(case, L1(100.0), X, y, weights).coef.any()


@pytest.mark.parametrize(
    ("case", "penalty", "peer"),
    [
        (("squared", 0), None, linear_model.LinearRegression()),
        (("squared", 0), L1(1.0), linear_model.Lasso(1.0, tol=1e-12, max_iter=10**5)),
        (
            ("squared", 0),
            ElasticNet(1.0, 1.0),
            linear_model.ElasticNet(2.0, tol=1e-12, max_iter=10**5),
        ),
        (("absolute", 0), L1(0.2), linear_model.QuantileRegressor(alpha=0.1)),
    ],
)
def test_raw_diabetes_against_scikit_learn(case, penalty, peer):
    X, y = (part.to_numpy() for part in datasets.load_diabetes())
    fit = Fit(case, penalty, X, y, np.full(len(y), 1 / len(y)))
    peer.fit(X, y)
    assert fit.value == pytest.approx(fit.value_at(peer.coef_, peer.intercept_), rel=1e-8)
    np.testing.assert_array_equal(fit.model.coef_ == 0, peer.coef_ == 0)


def test_multiclass_hinge_is_no_worse_than_crammer_and_singer():
    X, y = (part.to_numpy() for part in datasets.load_wine())
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    fit = Fit(("hinge", 3), L2(0.1), X, y, np.full(len(y), 1 / len(y)))
    peer = svm.LinearSVC(C=10 / len(y), multi_class="crammer_singer", random_state=0).fit(X, y)
    theirs = fit.value_at(peer.coef_, peer.intercept_)
    assert 0.9 * theirs < fit.value <= theirs  # theirs also penalises the intercept


def test_huber_on_prices_in_dollars():
    X, y = datasets.load_ames()
    X = X.select_dtypes("number").to_numpy(float)
    Fit(
        ("huber", 0), L2(0.01), X, y.to_numpy(float), np.full(len(y), 1 / len(y))
    ).assert_stationary()


@pytest.mark.parametrize("seed", [1, 2, 35, 48, 63])
def test_a_vanishing_penalty_on_wild_units_does_not_blow_up(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(15, 40)) * 10 ** rng.uniform(-7, 7, 40), np.minimum(np.arange(15), 2)
    model = LinearClassifier("hinge", L1(1e-10))
    *_, last = model.steps(X, y)
    assert last.objective < 1e-8
    np.testing.assert_array_equal(model.predict(X), y)
