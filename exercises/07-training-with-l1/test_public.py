"""The public tests of training with L1."""

import numpy as np

from coursekit import L1
from coursekit.optimize import coordinate_descent, ista
from coursekit.penalties import soft_threshold

NO_RATE = "The threshold is the learning rate times the strength, not the strength alone."
NO_PENALTY = "The penalty is missing: soft-threshold after each gradient step."

SHRINK_SLIPS = {
    "Negative entries have lost their sign.": lambda h, t: np.abs(soft_threshold(h, t)),
    "Small entries cross zero, where they should stop.": lambda h, t: h - t * np.sign(h),
    "Large entries must shrink too.": lambda h, t: h * (np.abs(h) > t),
}


def test_shrink(answer, rng):
    for threshold in (1.0, 2.5):
        h = threshold * np.array([-3, -0.5, 0, 0.25, 1, rng.integers(2, 9)])
        answer.matches(soft_threshold, h, threshold, slips=SHRINK_SLIPS)


def visits(gradient, start, strength, rate, n_steps):
    points = [start]
    for _ in range(n_steps):  # a step at a time, so that the run cannot stop early
        *_, last = ista(gradient, L1(strength).prox, points[-1], rate, 1, 0)
        points.append(last.point)
    return points


def three_steps(a0, strength):
    return visits(lambda a: a - 1, a0, strength, 0.5, 3)


def test_by_hand(answer, given):
    slips = {
        NO_RATE: lambda a0, strength: three_steps(a0, 2 * strength),
        NO_PENALTY: lambda a0, strength: three_steps(a0, 0),
    }
    answer.equals(three_steps, given.a0, given.strength, slips=slips)


def table(rng, n, d):
    X = rng.integers(2, 5, (n, d)) * np.resize([1.0, -1.0], d)
    X[:, -1] = np.resize([0.1, -0.1], n)  # a weak feature, which the penalty holds at 0
    return X, rng.integers(10, 20, n).astype(float)


def loss_gradient(X, y):
    return lambda a: (X.dot(a) - y).dot(X) / len(y)


def run(X, y, strength, rate, n_steps):
    return visits(loss_gradient(X, y), np.zeros(X.shape[1]), strength, rate, n_steps)


ISTA_SLIPS = {
    NO_RATE: lambda X, y, strength, rate, n: run(X, y, strength / rate, rate, n),
    NO_PENALTY: lambda X, y, strength, *rest: run(X, y, 0, *rest),
    "The start is missing: it is step 0.": lambda *args: run(*args)[1:],
    "The 1/n is missing from the gradient: the loss is a mean.": lambda X, y, strength, rate, n: (
        run(X, y, strength / len(y), rate * len(y), n)
    ),
}


def test_lasso_ista(answer, rng):
    for n, d, *options in ((4, 2, 0.8, 0.02, 2), (12, 4, 1.5, 0.01, 8)):
        answer.matches(run, *table(rng, n, d), *options, slips=ISTA_SLIPS)


def one_sweep(a, X, y, strength, frozen=False):
    slope, curvatures = loss_gradient(X, y), np.mean(X**2, axis=0)
    steps = coordinate_descent(
        lambda z, j: slope(a if frozen else z)[j], curvatures, strength, a, 1
    )
    return list(steps)[-1].point


SWEEP_SLIPS = {
    "Each update must use the coefficients that have already moved.": (
        lambda *args: one_sweep(*args, frozen=True)
    ),
    "The threshold must be divided by the second derivative too.": (
        lambda a, X, y, strength: one_sweep(a, X, y, strength * np.mean(X**2, axis=0))
    ),
}


def test_sweep(answer, rng):
    for a, strength in (rng.choice([-0.5, 0.25, 0.5], 3), 0.5), (rng.integers(-2, 3, 5), 0.8):
        answer.matches(one_sweep, a, *table(rng, 4 * len(a), len(a)), strength, slips=SWEEP_SLIPS)
