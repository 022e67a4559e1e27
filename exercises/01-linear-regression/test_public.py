"""The public tests of linear regression. A check cell or `coursekit check FILE` runs them."""

from pathlib import Path

import numpy as np

from coursekit.grading.references import ridge
from coursekit.losses import Absolute, Huber, Squared

XS = np.array([0.0, 2, 4, 6])
PENGUINS = np.loadtxt(Path(__file__).parent / "data/penguins.csv", delimiter=",", skiprows=1)


def fit(X, y):
    return ridge(X, y, strength=0)


def line_and_objective(y):
    (a,), b = fit(XS[:, None], y)
    return a, b, Squared().value(y, a * XS + b).mean()


def scaled(*factors):
    return lambda y: np.multiply(line_and_objective(y), factors)


HAND_SLIPS = {
    "The ½ of the squared loss is missing from the objective.": scaled(1, 1, 2),
    "The objective is a mean: divide the sum by the four examples.": scaled(1, 1, 4),
}


def test_by_hand(answer, given):
    y = np.array([given.y1, given.y2, given.y3, given.y4], dtype=float)
    answer.equals(line_and_objective, y, slips=HAND_SLIPS)


def objective(X, y, a, b, delta):
    return Huber(delta).value(y, X @ a + b).mean()


def pieces_that_do_not_meet(X, y, a, b, delta):
    far = Absolute().value(y, X @ a + b) > delta
    return objective(X, y, a, b, delta) + 0.5 * delta**2 * far.mean()


def signed_residuals(X, y, a, b, delta):
    score = X @ a + b
    return np.where(y < score, Squared().value(y, score), Huber(delta).value(y, score)).mean()


HUBER_SLIPS = {
    "This is the sum of the losses, and the objective is their mean.": (
        lambda X, *rest: len(X) * objective(X, *rest)
    ),
    "The intercept is missing from the score.": (
        lambda X, y, a, b, delta: objective(X, y, a, 0, delta)
    ),
    "The linear piece needs its −½δ, or the two pieces do not meet.": pieces_that_do_not_meet,
    "Compare the absolute value of the residual with δ: it can be negative.": signed_residuals,
}


def test_huber_objective(answer, rng):
    for d, delta in ((1, 2.0), (2, 3.0)):
        X, a = rng.integers(1, 6, (3, d)).astype(float), rng.integers(1, 4, d).astype(float)
        b, residuals = float(rng.integers(1, 4)), np.array([1, 11, -rng.integers(5, 8)])
        answer.matches(objective, X, X @ a + b + residuals, a, b, delta, slips=HUBER_SLIPS)
    X, y = np.array([[1.0], [2], [3]]), np.array([4.0, 0, 13])
    answer.matches(objective, X, y, np.ones(1), 1.0, 4.0, slips=HUBER_SLIPS)


def one_column_at_a_time(X, y):
    a = np.array([fit(column[:, None], y)[0][0] for column in X.T])
    return a, y.mean() - X.mean(axis=0) @ a


def split_at_the_wrong_end(X, y):
    a, b = fit(X, y)
    return np.append(b, a[:-1]), a[-1]


def ones_placed_last(X, y):
    a, b = fit(X, y)
    return np.append(a[1:], b), a[0]


WRONG_END = "The intercept is read from the wrong end of θ: it goes with the column of ones. "
FIT_SLIPS = {
    "The order is (a, b): the coefficients first.": lambda X, y: fit(X, y)[::-1],
    WRONG_END + "You put that column first.": split_at_the_wrong_end,
    WRONG_END + "You put that column last.": ones_placed_last,
    "The column of ones is missing, so the model has no intercept.": (
        lambda X, y: (np.linalg.lstsq(X, y, rcond=None)[0], 0.0)
    ),
    "c/v holds for a single feature. Correlated columns must be solved for together.": (
        one_column_at_a_time
    ),
}


def test_least_squares(answer, rng):
    for n, d in ((5, 2), (4, 1), (7, 3)):
        X = rng.normal(3, 2, (n, d)).round(2)
        y = (X.sum(axis=1) + rng.normal(20, 1, n)).round(2)
        answer.matches(fit, X, y, slips=FIT_SLIPS, atol=1e-6)


def resists_typing_errors(answer, rng, tilt=0.0, among=slice(None)):
    fixed = np.random.default_rng(1)  # the same penguins each time, so that luck decides nothing
    x, y = fixed.permutation(PENGUINS).T
    y = y + tilt * (x - 170)
    typed = y[:200].copy()
    typed[fixed.choice(np.argsort(x[:200], kind="stable")[among], 10, replace=False)] *= 10
    order = rng.permutation(200)
    line = answer(x[order], typed[order])
    if isinstance(line, tuple | list) and line:
        line = np.hstack(line)  # `least_squares` gives the slope as an array of one number
    assert np.shape(line) == (2,), f"Return two numbers, (a, b), and not {line!r}."

    def rmse(a, b):
        return np.sqrt(np.mean((y[200:] - a * x[200:] - b) ** 2))

    error, target = rmse(*line), 1.1 * rmse(*fit(x[:200, None], y[:200]))
    answer.slip("The order is (a, b): the slope first.", when=rmse(*line[::-1]) <= target < error)
    answer.slip(
        "The line is too high, as when the outliers still have much weight. Refit with the "
        "new weights, and keep δ near the size of a typical residual.",
        when=error > target and np.mean(line[0] * x + line[1] - y) > 150,
    )
    assert error <= target, f"The RMSE is {error:.0f} g; the target is {target:.0f} g."


def test_robust_line(answer, rng):
    # The errors are anywhere, then among the shortest flippers, then among the longest.
    for among in slice(None), slice(20), slice(-20, None):
        resists_typing_errors(answer, rng, among=among)
