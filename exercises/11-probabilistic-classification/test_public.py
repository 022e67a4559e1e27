"""The public tests of logistic regression. A check cell or `coursekit check FILE` runs them."""

from pathlib import Path

import numpy as np

from coursekit.grading.references import bin_means
from coursekit.losses import Logistic, sigmoid
from coursekit.optimize import newton

PENGUINS = np.loadtxt(Path(__file__).parent / "data/penguins.csv", delimiter=",", skiprows=1)
LOSS = Logistic()
CURVATURE = "The second derivative is p(1 − p), and it must be computed again at each point."


def losses(y, score):
    return LOSS.value(2 * y - 1, score)


LOSS_SLIPS = {
    "That formula is for labels −1 and +1. With y = 0 it ignores the score.": LOSS.value,
    "This is the log-likelihood: change its sign.": lambda y, score: -losses(y, score),
    "The two classes are swapped.": lambda y, score: losses(1 - y, score),
    "Return the loss of each example, not the mean.": lambda y, score: losses(y, score).mean(),
}


def test_log_loss(answer, rng):
    for size in (2, 6):
        answer.matches(losses, np.arange(size) % 2, rng.uniform(0.5, 3, size), slips=LOSS_SLIPS)


def test_log_loss_at_extreme_scores(answer):
    y, score = np.array([0, 0, 1, 1, 0]), np.array([40.0, 800, -800, 800, -800])
    answer.slip(
        "An exponential overflowed, or a probability was rounded to 0 or 1. "
        "Take the larger term out of the logarithm.",
        when=not np.isfinite(answer(y, score)).all(),
    )
    capped = {"Clipping the probability limits the loss: work from the score.": answer}
    too_small = np.max(answer(y, score)) < 750
    answer.matches(losses, y, score, slips=capped if too_small else LOSS_SLIPS)


def run(X, y, n_steps, curvature=LOSS.hessian, factors=(1, 1)):
    design, signs = np.insert(X, 0, 1.0, axis=1), 2 * y - 1

    def gradient(point):
        return factors[0] * np.mean(design.T * LOSS.gradient(signs, design @ point), axis=1)

    def hessian(point):
        return factors[1] * np.einsum(
            "i,ij,ik", curvature(signs, design @ point) / len(y), design, design
        )

    steps = list(newton(gradient, hessian, np.zeros(design.shape[1]), n_steps, tol=0))
    steps += steps[-1:] * (n_steps + 1 - len(steps))  # a run that ends early stays where it is
    return [{"point": s.point, "gradient": s.gradient, "hessian": s.hessian} for s in steps]


def intercepts(males, **changes):
    steps = run(np.empty((20, 0)), 1 * (np.arange(20) < males), 2, **changes)
    return [step["point"][0] for step in steps]


def only_p(y, score):
    return sigmoid(score)


def as_at_the_start(y, score):
    return np.full(len(y), 0.25)


HAND_SLIPS = {
    "The sign is wrong: the derivative is p minus the fraction of 1s, and we subtract it.": (
        lambda males: intercepts(males, factors=(-1, 1))
    ),
    "This is gradient descent at rate 1: divide by the second derivative.": (
        lambda males: intercepts(males, curvature=lambda y, score: np.ones(len(y)))
    ),
    CURVATURE: lambda males: intercepts(males, curvature=as_at_the_start),
}


def test_by_hand(answer, given):
    answer.equals(intercepts, given.males, slips=HAND_SLIPS)


def ones_placed_last(*args):
    return [
        {key: np.roll(value, -1, axis=tuple(range(value.ndim))) for key, value in step.items()}
        for step in run(*args)
    ]


def in_place(extra):
    def wrong(X, y, n_steps):
        last = run(X, y, n_steps + extra)[-1]["point"]
        return [step | {"point": last} for step in run(X, y, n_steps)]

    return wrong


SAME_ARRAY = "Every step holds the same array: `-=` changes it in place, so make a new one."
RUN_SLIPS = {
    SAME_ARRAY: in_place(extra=1),
    SAME_ARRAY + " Or store a copy.": in_place(extra=0),
    "The column of ones is placed last. Put it first: θ = (b, a₁, …).": ones_placed_last,
    "The last step is missing: n updates visit n + 1 points.": lambda *args: run(*args)[:-1],
    "The start is missing: it is step 0.": lambda *args: run(*args)[1:],
    "The sign is wrong: the gradient uses p − y.": lambda *args: run(*args, factors=(-1, 1)),
    "The 1/n is missing from the gradient.": lambda X, y, n: run(X, y, n, factors=(len(y), 1)),
    "The 1/n is missing from the Hessian.": lambda X, y, n: run(X, y, n, factors=(1, len(y))),
    "The 1/n is missing from both derivatives.": lambda X, y, n: run(X, y, n, factors=[len(y)] * 2),
    "The factor 1 − p is missing from the Hessian.": lambda *args: run(*args, curvature=only_p),
    CURVATURE: lambda *args: run(*args, curvature=as_at_the_start),
}


def test_newton_run(answer, rng):
    X = np.array([[-1.0], [0], [1], [rng.integers(2, 5)]])
    for n_steps in (1, 3):
        answer.matches(run, X, np.array([0, 1, 0, 1]), n_steps, slips=RUN_SLIPS)


def test_newton_run_on_penguins(answer, rng):
    table = rng.permutation(PENGUINS)[:200]
    answer.matches(run, table[:, :2] / [1, 1000], table[:, 2].astype(int), 4, slips=RUN_SLIPS)


def binned(p, y, n_bins, right=False, closed=True):
    return bin_means(p, y, np.arange(1, n_bins + (not closed)) / n_bins, right)


BIN_SLIPS = {
    "The arrays are swapped: the predictions come first.": lambda *args: binned(*args)[::-1],
    "A probability of 1 has a bin of its own: put it in the last one.": (
        lambda *args: binned(*args, closed=False)
    ),
    "A probability on an edge belongs to the upper bin.": lambda *args: binned(*args, right=True),
    "This is each bin's accuracy. Calibration compares p with the fraction of class 1.": (
        lambda p, y, n_bins: binned(p, y == (p >= 0.5), n_bins)
    ),
}


def test_reliability(answer, rng):
    y = np.array([0, 0, 1, 1, 0])
    answer.matches(binned, np.array([0.1, 0.2, 0.3, 0.7, 0.9]), y, 2, slips=BIN_SLIPS)
    for last in (0.9, 1.0):
        p = np.array([rng.choice([0.05, 0.1, 0.2]), 0.5, 0.6, 0.8, last])
        answer.matches(binned, p, y, 4, slips=BIN_SLIPS)
