"""The public tests of training a linear regression."""

from pathlib import Path

import numpy as np

from coursekit.losses import Squared
from coursekit.optimize import gradient_descent

AMES = np.loadtxt(Path(__file__).parent / "data/ames.csv", delimiter=",", skiprows=1)
UPHILL = "The sign is wrong: the derivative of the loss is s − y, and descent subtracts it."


def slope(theta, X, y):
    return np.mean(Squared().gradient(y, X.dot(theta))[:, None] * X, axis=0)


def table(rng, n, d):
    return np.c_[np.ones(n), rng.integers(1, 5, (n, d))], rng.integers(30, 60, n).astype(float)


GRADIENT_SLIPS = {
    UPHILL: lambda *args: -slope(*args),
    "The 1/n is missing: the objective is a mean.": lambda theta, X, y: len(y) * slope(theta, X, y),
    "A factor 2 is left over: the loss's ½ cancels it.": lambda *args: 2 * slope(*args),
}


def test_gradient(answer, rng):
    for n, d in ((3, 1), (4, 2), (20, 6)):
        answer.matches(
            slope, rng.integers(-2, 3, d + 1) / 2, *table(rng, n, d), slips=GRADIENT_SLIPS
        )


def visits(X, y, batches, rate, speed):
    upcoming = iter([*batches, batches[0]])  # the last point has a gradient too

    def on_next_batch(theta):
        rows = next(upcoming)
        return np.sign(rate) * slope(theta, X[rows], y[rows])

    start, n_steps = np.zeros(X.shape[1]), len(batches)
    run = gradient_descent(
        on_next_batch, start, lambda t: abs(rate) / (1 + speed * t), n_steps, None
    )
    return [step.point for step in run]


def two_updates(y1, y2, eta, batches=([0], [1])):
    return tuple(visits(np.array([[1, 2], [1, -1]]), np.array([y1, y2]), batches, eta, 0)[-1])


HAND_SLIPS = {
    UPHILL: lambda y1, y2, eta: two_updates(y1, y2, -eta),
    "The second residual must come from the updated line, not from the start.": (
        lambda y1, y2, eta: two_updates(y1, y2, 2 * eta, batches=[[0, 1]])
    ),
}


def test_by_hand(answer, given):
    answer.equals(two_updates, given.y1, given.y2, given.eta, slips=HAND_SLIPS)


LOOP_SLIPS = {
    "The learning rate never decays.": lambda *args: visits(*args[:4], 0),
    "Count t from 0: the first update uses the full rate.": lambda X, y, batches, rate, speed: (
        visits(X, y, batches, rate / (1 + speed), speed / (1 + speed))
    ),
    "Each update reads the whole table, where it should read its batch.": (
        lambda X, y, batches, *rest: visits(X, y, [slice(None)] * len(batches), *rest)
    ),
    "The start is missing: it is step 0.": lambda *args: visits(*args)[1:],
    "The list holds one array many times: -= changes it in place, so write theta = theta - …": (
        lambda X, y, batches, *rest: visits(X, y, batches, *rest)[-1:] * (len(batches) + 1)
    ),
}


def test_mini_batch(answer, rng):
    for n, d, n_batches, rate, speed in ((5, 1, 2, 0.02, 0.5), (22, 3, 6, 0.01, 2.0)):
        batches = np.array_split(rng.permutation(n), n_batches)
        answer.matches(visits, *table(rng, n, d), batches, rate, speed, slips=LOOP_SLIPS)


def houses():
    return AMES[:, :-1], AMES[:, -1] / 1000


def nears_the_minimum(answer, X, y, rng):
    n, d = X.shape
    fixed = np.random.default_rng(0)  # the same batches each time, so that luck decides nothing
    batches = [rows for _ in range(5) for rows in np.split(fixed.permutation(n), range(32, n, 32))]
    X = X[:, rng.permutation(d)]
    theta = np.asarray(answer(X, y, batches), dtype=float)
    assert theta.shape == (d + 1,), f"Return b and {d} coefficients; the shape is {theta.shape}."
    answer.slip(
        "The run diverged. Standardise the columns and, if you have, lower the rate.",
        when=not np.abs(theta).max() < 1e6 * y.max(),
    )
    residuals = y - theta[0] - X @ theta[1:]
    answer.slip(
        "The predictions vary far more than the prices. Is each coefficient converted back to "
        "the raw feature, by dividing it by the feature's standard deviation?",
        when=residuals.std() > 20 * y.std(),
    )
    answer.slip(
        "The mean prediction is far from the mean price. Put b first, and convert it too.",
        when=abs(residuals.mean()) > 3 * y.std(),
    )
    least = np.linalg.lstsq(np.c_[np.ones(n), X], y)[1][0]
    excess = residuals @ residuals / least - 1
    assert excess <= 0.02, (
        f"The loss is {excess:.1%} above the minimum; the target is 2%. On standardised columns, "
        "a learning rate that stays high is too noisy, and one that falls too fast is too slow."
    )


def test_fit_houses(answer, rng):
    X, y = houses()
    nears_the_minimum(answer, X, y, rng)
    nears_the_minimum(answer, X, 2 * y, rng)
