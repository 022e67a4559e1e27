"""The public tests of regularization. A check cell or `coursekit check FILE` runs them."""

from pathlib import Path

import numpy as np

from coursekit import ElasticNet
from coursekit.grading.references import ridge
from coursekit.losses import Squared

DIABETES = np.loadtxt(Path(__file__).parent / "data/diabetes.csv", delimiter=",", skiprows=1)
FACTORS = [(0, 1), (1, 0), (1, 1), (10, 0)]  # λ₁ and λ₂ of each penalty, in units of the strength


def coefficients(c, v, strength, l2_factor=1):
    penalties = [ElasticNet(l1 * strength, l2 * l2_factor * strength) for l1, l2 in FACTORS]
    return tuple(float(penalty.prox(c / v, 1 / v)) for penalty in penalties)


HAND_SLIPS = {
    "A coefficient has the sign of its covariance.": lambda c, *rest: coefficients(-c, *rest),
    "The derivative of ½λa² is λa: the ½ cancels the 2.": lambda *args: coefficients(*args, 2),
    "Where a is negative, the derivative of λ|a| is −λ: the penalty moves c towards zero.": (
        lambda c, v, strength: [(c - l1 * strength) / (v + l2 * strength) for l1, l2 in FACTORS]
    ),
    "max(c − λ, 0) is for a positive c. Shrink |c|, and then put the sign back.": (
        lambda c, v, strength: [c / (v + strength), 0, 0, 0]
    ),
    "The lasso stops at zero: it never changes the sign of a coefficient.": (
        lambda c, v, strength: [*coefficients(c, v, strength)[:3], (c + 10 * strength) / v]
    ),
}


def test_by_hand(answer, given):
    answer.equals(coefficients, given.c, given.v, given.strength, slips=HAND_SLIPS)


def value(X, y, a, b, l1, l2):
    return Squared().value(y, X @ a + b).mean() + ElasticNet(l1, l2).value(a)


OBJECTIVE_SLIPS = {
    "The loss is a mean over the examples, not a sum.": (
        lambda X, y, a, b, l1, l2: len(y) * value(X, y, a, b, l1 / len(y), l2 / len(y))
    ),
    "The ½ is missing from the L2 penalty.": lambda *args: value(*args[:5], 2 * args[5]),
    "The ½ is missing from the loss.": lambda *args: value(*args) + value(*args[:4], 0, 0),
    "The intercept is never penalised.": (
        lambda *args: value(*args) + ElasticNet(*args[4:]).value(args[3])
    ),
    "The L1 penalty adds up absolute values: negative coefficients count too.": (
        lambda X, y, a, b, l1, l2: value(X, y, a, b, 0, l2) + l1 * a.sum()
    ),
}


def test_objective(answer, rng):
    for n, l1, l2 in ((3, 0.7, 0.3), (5, 0.2, 1.5)):
        X, y = rng.normal(0, 2, (n, 2)).round(1), rng.normal(0, 5, n).round(1)
        a, b = rng.integers(1, 4, 2) * np.array([1.0, -1]), float(rng.integers(4, 8))
        answer.matches(value, X, y, a, b, l1, l2, slips=OBJECTIVE_SLIPS)


def fit(X, y, strength):
    return ridge(X, y, strength)


def through_the_origin(X, y, strength):
    """With each row mirrored, the best intercept is 0."""
    return fit(np.vstack([X, -X]), np.append(y, -y), strength)[0]


def with_a_penalised_intercept(X, y, strength):
    theta = through_the_origin(np.column_stack([np.ones(len(X)), X]), y, strength)
    return theta[1:], theta[0]


RIDGE_SLIPS = {
    "The 1/n is missing, which makes the penalty n times too weak.": (
        lambda X, y, strength: fit(X, y, strength / len(y))
    ),
    "The strength λ is missing from the diagonal.": lambda X, y, strength: fit(X, y, 1),
    "The intercept has been penalised. Centre the data, and find b afterwards.": (
        with_a_penalised_intercept
    ),
    "The mean of y is the intercept for centred columns only: subtract the score of X's mean.": (
        lambda X, y, strength: (fit(X, y, strength)[0], y.mean())
    ),
}


def test_ridge(answer, rng):
    for n, d, strength in ((4, 1, 0.5), (5, 2, 3.0)):
        X = rng.normal(3, 2, (n, d)).round(2)
        y = (2 * X.sum(axis=1) + rng.normal(10, 1, n)).round(2)
        answer.matches(fit, X, y, strength, slips=RIDGE_SLIPS, atol=1e-6)


def errors(X, y, X_valid, y_valid, strengths, like=None):
    """Standardising a feature has the same effect as multiplying its penalty by its variance."""
    variances = (X if like is None else like).var(axis=0)
    models = [fit(X, y, strength * variances) for strength in strengths]
    return np.sqrt([2 * Squared().value(y_valid, X_valid @ a + b).mean() for a, b in models])


def raw_errors(X, *rest):
    return errors(X, *rest, like=np.array([[-1], [1]]))


def scaled_apart(X, y, X_valid, *rest):
    moved = (X_valid - X_valid.mean(axis=0)) / X_valid.std(axis=0) * X.std(axis=0)
    return errors(X, y, moved + X.mean(axis=0), *rest)


def scaled_together(X, y, X_valid, *rest):
    return errors(X, y, X_valid, *rest, like=np.vstack([X, X_valid]))


ERROR_SLIPS = {
    "The features are not standardised, so the penalty depends on their units.": raw_errors,
    "Scale X_valid with the training set's mean and standard deviation.": scaled_apart,
    "The validation examples have leaked into the standardisation.": scaled_together,
    "The square root is missing from the RMSE.": lambda *args: errors(*args) ** 2,
    "This is the training error, which always prefers the weakest penalty.": (
        lambda X, y, X_valid, y_valid, strengths: errors(X, y, X, y, strengths)
    ),
}


def validates_on_patients(answer, rng, n_rows, columns, strengths):
    X, y = DIABETES[:, columns], DIABETES[:, -1]
    train, valid = rng.permutation(len(y))[: 2 * n_rows].reshape(2, -1)
    answer.matches(errors, X[train], y[train], X[valid], y[valid], strengths, slips=ERROR_SLIPS)


def test_validation_errors(answer, rng):
    validates_on_patients(answer, rng, 6, [2, 3], np.array([0.1, 10]))
    validates_on_patients(answer, rng, 20, [0, 2, 4, 8], np.array([0.01, 0.3, 5]))
