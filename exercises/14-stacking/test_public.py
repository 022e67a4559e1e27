"""The public tests of stacking. A check cell or `coursekit check FILE` runs them."""

import numpy as np

from coursekit.ensembles.voting import weighted_average
from coursekit.grading.references import out_of_fold, ridge
from coursekit.grading.testing import shown_as

LEAK = "The base learner predicts examples that it was trained on, so their targets leak."


def both_votes(probabilities, weights):
    favourites = probabilities == probabilities.max(axis=1, keepdims=True)
    return weighted_average(favourites, weights), weighted_average(probabilities, weights)


VOTE_SLIPS = {
    "Every base learner counts the same; use the weights.": lambda p, w: both_votes(
        p, np.ones(len(w))
    ),
    "These are totals; divide by the sum of the weights.": lambda p, w: tuple(
        fractions * w.sum() for fractions in both_votes(p, w)
    ),
    "The hard vote comes first, then the soft one.": lambda p, w: both_votes(p, w)[::-1],
}


def test_vote(answer, rng):
    for rows in (
        [[0.4, 0.6], [0.45, 0.55], [0.9, 0.1]],
        [[0.5, 0.3, 0.2], [0.1, 0.2, 0.7]],
        [[0.2, 0.7, 0.1], [0.6, 0.1, 0.3]],  # the last class gets no hard vote
    ):
        weights = rng.permutation(2.0 ** np.arange(len(rows)))
        answer.matches(both_votes, np.array(rows), weights, slips=VOTE_SLIPS)


def best_blend(sigma_1, sigma_2, rho, power=0.5):
    products = np.outer([sigma_1, sigma_2], [sigma_1, sigma_2]) * [[1, rho], [rho, 1]]
    weights = np.linalg.inv(products).sum(axis=0)
    return {"a": weights[1] / weights.sum(), "rmse": weights.sum() ** -power}


HAND_SLIPS = {
    "This is the mean squared error; take its root.": lambda *args: best_blend(*args, power=1),
    "This ignores the correlation.": lambda one, two, rho: best_blend(one, two, 0),
    "This is the first base learner's weight, but a is the second's.": lambda one, two, rho: (
        best_blend(two, one, rho)
    ),
}


def test_by_hand(answer, given):
    answer.equals(best_blend, given.sigma_1, given.sigma_2, given.rho, slips=HAND_SLIPS)


def nearest(X, y):
    return lambda rows: y[np.abs(np.asarray(rows)[:, :1] - X[:, 0]).argmin(axis=1)]


def line(X, y):
    return lambda rows: np.polyval(np.polyfit(X[:, 0], y, 1), np.asarray(rows)[:, 0])


LEARNERS = [shown_as("<the nearest row>", nearest), shown_as("<a line>", line)]


def column_of(fit, X, y, fold):
    return out_of_fold(fit, X, y, fold)


COLUMN_SLIPS = {
    LEAK: lambda fit, X, y, fold: fit(X, y)(X),
    "The predictions are in the order of the folds; put each back at its row.": lambda *args: (
        column_of(*args)[args[-1].argsort(kind="stable")]
    ),
}


def problem(rng, size, n_folds):
    X = rng.permutation(np.arange(size) ** 1.5).round(1)[:, None]
    y = (X[:, 0] + rng.normal(0, 3, size)).round(2)
    return X, y, np.arange(size) % n_folds


def test_out_of_fold(answer, rng):
    for fit, size, n_folds in ((LEARNERS[0], 4, 2), (LEARNERS[1], 7, 3)):
        answer.matches(column_of, fit, *problem(rng, size, n_folds), slips=COLUMN_SLIPS)
    X, y, fold = problem(rng, 8, 2)
    answer.matches(column_of, LEARNERS[1], X, y.astype(int), fold, slips=COLUMN_SLIPS)


def stacked(fits, X, y, fold, X_new, inputs=column_of, intercept=1):
    a, b = ridge(np.transpose([inputs(fit, X, y, fold) for fit in fits]), y, strength=0)
    return intercept * b + sum(a_m * fit(X, y)(X_new) for a_m, fit in zip(a, fits, strict=True))


STACK_SLIPS = {
    LEAK: lambda *args: stacked(*args, inputs=COLUMN_SLIPS[LEAK]),
    "The predictions leave out the intercept.": lambda *args: stacked(*args, intercept=0),
}


def test_stack(answer, rng):
    for size in (9, 12):
        X_new = rng.uniform(0, 20, (2, 1))
        answer.matches(stacked, LEARNERS, *problem(rng, size, 3), X_new, slips=STACK_SLIPS)
