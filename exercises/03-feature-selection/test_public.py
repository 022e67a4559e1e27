"""The public tests of feature selection. A check cell or `coursekit check FILE` runs them."""

from pathlib import Path

import numpy as np

from coursekit.grading.references import entry_order, out_of_fold
from coursekit.grading.testing import shown_as
from coursekit.losses import Squared
from coursekit.optimize import coordinate_descent

DIABETES = np.loadtxt(Path(__file__).parent / "data/diabetes.csv", delimiter=",", skiprows=1)


def raw_start(X, y):
    """The largest entry of the gradient at the model that has only an intercept."""
    return np.linalg.norm(Squared().gradient(y, np.full(len(y), y.mean())) @ X, np.inf) / len(y)


def scale(X):
    return X / X.std(axis=0)


def start(X, y):
    return raw_start(scale(X), y)


START_SLIPS = {
    "The 1/n is missing: a covariance is a mean over the examples.": lambda X, y: (
        len(y) * start(X, y)
    ),
    "The columns are not standardised, so the result depends on their units.": raw_start,
    "A negative covariance counts as much as a positive one: take absolute values.": (
        lambda X, y: max(np.cov(column, y, ddof=0)[0, 1] for column in scale(X).T)
    ),
    "That is the largest correlation. Do not rescale y.": (lambda X, y: start(X, scale(y))),
}


def test_largest_strength(answer, rng):
    for n, sign in ((4, 1), (7, -1)):
        X = rng.normal(10, [3, 8], (n, 2)).round(1)
        y = (50 + sign * 4 * X[:, 0] + rng.normal(size=n)).round(1)
        answer.matches(start, X, y, slips=START_SLIPS)


def minimum(gram, covariances, strength, n_sweeps):
    def slope(a, j):
        return gram[j] @ a - covariances[j]

    *_, last = coordinate_descent(slope, gram.diagonal(), strength, 0 * covariances, n_sweeps)
    return last.point


def milestones(c1, c2, rho):
    gram, covariances = np.array([[1, rho], [rho, 1]]), np.array([c1, c2], dtype=float)
    at_one, at_zero = (minimum(gram, covariances, strength, 100) for strength in (1, 0))
    # The last part of the path is straight, so two points on it tell where a₂ left zero.
    return c1, at_zero[1] / (at_zero[1] - at_one[1]), *at_one


HAND_SLIPS = {
    "Feature 2 does not enter at c₂: p₂ decreases as a₁ grows.": (
        lambda c1, c2, rho: [c1, c2, *milestones(c1, c2, rho)[2:]]
    ),
    "Once both features have entered, p₁ and p₂ depend on both: solve for them together.": (
        lambda c1, c2, rho: [*milestones(c1, c2, rho)[:2], c1 - 1, c2 - 1]
    ),
    "This treats the features as uncorrelated, but each p depends on both coefficients.": (
        lambda c1, c2, rho: [c1, c2, c1 - 1, c2 - 1]
    ),
    "Those coefficients are least squares. For the lasso, p₁ and p₂ equal λ, not 0.": (
        lambda c1, c2, rho: [*milestones(c1, c2, rho)[:2], *milestones(c1 + 1, c2 + 1, rho)[2:]]
    ),
}


def test_by_hand(answer, given):
    answer.equals(milestones, given.c1, given.c2, given.rho, slips=HAND_SLIPS)


def ranking(coefs):
    return entry_order(coefs)


ORDER_SLIPS = {
    "A feature can enter with a negative coefficient.": lambda coefs: ranking(coefs.clip(0)),
    "This ranks the last row's coefficients by size, and not by when they entered.": (
        lambda coefs: ranking(coefs[-1:])
    ),
    "Of features that enter together, the larger in absolute value comes first.": (
        lambda coefs: ranking(np.sign(coefs))
    ),
    "The columns are counted from 0.": lambda coefs: ranking(coefs) + 1,
}


def test_entry_order(answer, rng):
    simple = np.array([[0.0, 0, 0], [1, 0, 0], [2, -1, 0], [2, -3, 4]])
    answer.matches(ranking, simple[:, rng.permutation(3)], slips=ORDER_SLIPS)
    # A tie, a feature that leaves and returns, and one that never enters.
    awkward = np.array([[0.0, 1, 0, -2], [0, 0, 0, -3], [0, -1, 2, -3]])
    answer.matches(ranking, awkward, slips=ORDER_SLIPS)


def lasso(strength):
    def fit(X, y):
        X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
        centred = X - X.mean(axis=0)
        a = minimum(centred.T @ centred / len(y), y @ centred / len(y), strength, 10)
        return a, y.mean() - X.mean(axis=0) @ a

    return shown_as(f"<the lasso at λ = {strength}>", fit)


def errors(fit, X, y, folds, spread=lambda X: X.std(axis=0), on_training=False):
    def predictor(X, y):
        a, b = fit(X / spread(X), y)
        return lambda rows: rows / spread(X) @ a + b

    if on_training:
        parts = [(X[folds != k], y[folds != k]) for k in np.unique(folds)]
        return np.array([np.mean((predictor(X, y)(X) - y) ** 2) for X, y in parts])
    losses = 2 * Squared().value(y, out_of_fold(predictor, X, y, folds))
    return np.bincount(folds, losses) / np.bincount(folds)


FOLD_SLIPS = {
    "Data leakage: compute the mean and the standard deviation without the held-out fold.": (
        lambda fit, X, *rest: errors(fit, X, *rest, spread=lambda _: X.std(axis=0))
    ),
    "The features are not standardised.": lambda *args: errors(*args, spread=lambda _: 1),
    "These are training errors. Measure on the held-out fold.": (
        lambda *args: errors(*args, on_training=True)
    ),
    "Return mean squared errors, with no square root.": lambda *args: np.sqrt(errors(*args)),
}


def validates_on_patients(answer, rng, n_rows, n_folds, columns, strength):
    patients = rng.choice(DIABETES, n_rows, replace=False)
    X, y, folds = patients[:, columns], patients[:, -1], rng.permutation(n_rows) % n_folds
    answer.matches(errors, lasso(strength), X, y, folds, slips=FOLD_SLIPS, rtol=1e-5)


def test_cross_validate(answer, rng):
    validates_on_patients(answer, rng, 12, 2, [2, 8], 2.0)
    validates_on_patients(answer, rng, 30, 3, [2, 3, 6, 8], 5.0)
