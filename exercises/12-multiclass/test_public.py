"""The public tests of many classes. A check cell or `coursekit check FILE` runs them."""

from pathlib import Path

import numpy as np

from coursekit.losses import CrossEntropy, MulticlassHinge, softmax
from coursekit.optimize import gradient_descent

DIGITS = np.loadtxt(Path(__file__).parent / "data/digits.csv", delimiter=",", skiprows=1)
UPHILL = "The sign is wrong: the gradient is p minus the one-hot label, and a step subtracts it."

SOFTMAX_SLIPS = {
    "The whole table sums to 1. Each row should: use axis=1 and keepdims=True.": (
        lambda scores: softmax((scores - scores.max(axis=1)[:, None]).ravel()).reshape(scores.shape)
    ),
    "The rows share one total. Each needs its own: use axis=1 and keepdims=True.": (
        lambda scores: softmax(scores.ravel()).reshape(scores.shape)
    ),
    "The columns sum to 1. It is the rows that should.": lambda scores: softmax(scores.T).T,
    "The lowest score has the highest probability: the exponent is s, not −s.": lambda scores: (
        softmax(-scores)
    ),
}


def test_softmax(answer, rng):
    for shape in ((2, 3), (4, 2)):
        answer.matches(softmax, rng.normal(size=shape).round(2), slips=SOFTMAX_SLIPS)


def test_softmax_at_extreme_scores(answer):
    scores = np.array([[900.0, 901, 899], [-900, -901, -902], [900, 0, -900]])
    answer.slip(
        "The exponentials overflowed or all became 0. Subtract each row's own largest score first.",
        when=not np.isfinite(answer(scores)).all(),
    )
    answer.matches(softmax, scores)


def coefficients(u, v, x, label):
    return -x * CrossEntropy().gradient(np.array([label]), np.log([[1, u, v]]))[0]


HAND_SLIPS = {
    UPHILL: lambda u, v, x, label: coefficients(u, v, -x, label),
    "The factor x is missing: these are the changes of the intercepts.": (
        lambda u, v, x, label: coefficients(u, v, 1, label)
    ),
    "The classes do not start with equal probabilities: the intercepts count in the scores.": (
        lambda u, v, x, label: coefficients(1, 1, x, label)
    ),
}


def test_by_hand(answer, given):
    answer.equals(coefficients, given.u, given.v, given.x, given.label, slips=HAND_SLIPS)


def hinge(y, scores, margin):
    return MulticlassHinge(margin).value(y, scores)


def summed_over_classes(y, scores, margin):
    shortfalls = margin + scores - scores[np.arange(len(y)), y][:, None]
    return shortfalls.clip(0).sum(axis=1) - margin


HINGE_SLIPS = {
    "The inner maximum includes the true class. Leave that class out.": (
        lambda y, scores, margin: hinge(y, scores, 0) + margin
    ),
    "The margin is fixed at 1: use the argument.": lambda y, scores, margin: hinge(y, scores, 1),
    "The outer maximum is missing: a loss is never negative.": (
        lambda y, scores, margin: hinge(y, scores, margin + 1000) - 1000
    ),
    "Replacing the true class's score by 0 fails if the others are negative: use −inf.": (
        lambda y, scores, margin: hinge(y, np.c_[scores, np.zeros(len(y))], margin)
    ),
    "The true score was overwritten with −inf before it was used: mask a copy of the scores.": (
        lambda y, scores, margin: np.full(len(y), np.inf)
    ),
    "This adds a term for every other class. Only the highest counts.": summed_over_classes,
}


def test_multiclass_hinge(answer, rng):
    scores = np.array([[5.0, 1, 2], [3, 2.5, 2.25], [1, 4, 2]])
    for shift, margin in ((0, 1.0), (0, rng.choice([1.5, 2.0])), (-9, 1.0), (0, 0.0)):
        answer.matches(hinge, np.array([0, 0, 2]), scores + shift, margin, slips=HINGE_SLIPS)


def trained(X, y, rate, n_steps, intercept=1.0):
    design = np.insert(X, 0, intercept, axis=1)

    def gradient(point):
        return np.sign(rate) * CrossEntropy().gradient(y, design @ point.T).T @ design / len(y)

    start = np.zeros((y.max() + 1, design.shape[1]))
    *_, last = gradient_descent(gradient, start, abs(rate), n_steps, tol=None)
    return last.point[:, 1:], last.point[:, 0]


TRAINING_SLIPS = {
    UPHILL: lambda X, y, rate, n_steps: trained(X, y, -rate, n_steps),
    "The 1/n is missing.": lambda X, y, rate, n_steps: trained(X, y, rate * len(y), n_steps),
    "The intercepts are never updated.": lambda *args: trained(*args, intercept=0.0),
    "A is transposed: it has a row for each class.": (
        lambda *args: tuple(part.T for part in trained(*args))
    ),
}


def test_train_softmax(answer, rng):
    X = np.array([[1.0, 0], [0, 2], [-1, -1], [rng.integers(2, 5), 1]])
    for rate, n_steps in (0.5, 1), (0.3, 5):
        answer.matches(trained, X, np.array([0, 1, 2, 0]), rate, n_steps, slips=TRAINING_SLIPS)


def test_train_softmax_on_digits(answer, rng):
    table = rng.permutation(DIGITS)[:150]
    answer.matches(
        trained, table[:, :-1] / 16, table[:, -1].astype(int), 0.5, 50, slips=TRAINING_SLIPS
    )
