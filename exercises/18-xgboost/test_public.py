"""The public tests of XGBoost. A check cell or `coursekit check FILE` runs them."""

import numpy as np

from coursekit.grading import references
from coursekit.losses import Logistic

NO_HALF = "The 1/2 in front of the bracket is missing, as it is in the library's gain."
NO_GAMMA = "The penalty gamma for the extra leaf is not subtracted."
NO_LAMBDA = "Lambda is missing from the denominators."
COUNTS_ROWS = "H counts the examples; it should add up their Hessians."
UPHILL = "The weights have the wrong sign: w = -G / (H + lambda), and g is minus the residual."


def tree(x, g, h, depth, reg_lambda, gamma):
    return references.tree(x, g, h, depth, reg_lambda, gamma, x)


def scanned(x, g, h, reg_lambda, gamma, scale=1, extra=0):
    thresholds, gains = references.split_gains(x, g, h, reg_lambda)
    return thresholds[gains.argmax()], scale * gains.max() + extra - gamma


def first_split(y, reg_lambda, gamma, scale=1, sign=1):
    examples = np.array([1, 2, 2]), -np.array(y), np.ones(3)
    left, right, _ = sign * tree(*examples, 1, reg_lambda, -np.inf)
    return {"gain": scanned(*examples, reg_lambda, gamma, scale)[1], "left": left, "right": right}


HAND_SLIPS = {
    NO_HALF: lambda *args: first_split(*args, scale=2),
    NO_GAMMA: lambda y, reg_lambda, gamma: first_split(y, reg_lambda, 0),
    NO_LAMBDA: lambda y, reg_lambda, gamma: first_split(y, 0, gamma),
    UPHILL: lambda *args: first_split(*args, sign=-1),
}


def test_by_hand(answer, given):
    y = given.y1, given.y2, given.y3
    answer.equals(first_split, y, given.strength, given.price, slips=HAND_SLIPS)


def node(rng, size, repeats=1):
    """Shuffled rows whose gradients change sign from each value of x to the next."""
    x = rng.permutation(size) // repeats + 1.0
    if np.all(np.diff(x) >= 0):
        x = x[::-1].copy()
    g = (-1) ** x * rng.uniform(3, 9, size).round(3)
    return x, g, rng.uniform(1.5, 3, size).round(3)


SCAN_SLIPS = {
    NO_HALF: lambda *args: scanned(*args, scale=2),
    NO_GAMMA: lambda *args: scanned(*args[:4], 0),
    NO_LAMBDA: lambda x, g, h, reg_lambda, gamma: scanned(x, g, h, 0, gamma),
    COUNTS_ROWS: lambda x, g, h, *penalties: scanned(x, g, np.ones(len(x)), *penalties),
    "The parent's loss reduction is not subtracted.": lambda x, g, h, reg_lambda, gamma: scanned(
        x, g, h, reg_lambda, gamma, extra=0.5 * g.sum() ** 2 / (h.sum() + reg_lambda)
    ),
    "x is sorted, but g and h are still in their old order.": lambda x, *rest: scanned(
        np.sort(x), *rest
    ),
}


def test_best_split_even_if_every_gain_is_negative(answer, rng):
    x, g, h = node(rng, 4)
    result = answer(x, g, h, 1.0, 100.0)
    answer.slip(
        "The best gain starts at 0, so a negative gain is never chosen. Start it at −inf.",
        when=isinstance(result, tuple | list) and np.array_equal(result[1:], [0]),
    )


def test_best_split(answer, rng):
    for size, repeats, reg_lambda, gamma in (
        (3, 1, 1.0, 0.5),
        (7, 1, 2.0, 80.0),
        (12, 3, 0.5, 1.0),
    ):
        answer.matches(scanned, *node(rng, size, repeats), reg_lambda, gamma, slips=SCAN_SLIPS)
    x, g, h = np.array([[1.0, 1, 2], [-5, 5, 1], [1, 2, 3]])  # no threshold separates equal values
    answer.matches(scanned, x, g, h, 1.0, 0.5, slips=SCAN_SLIPS)


TREE_SLIPS = {
    UPHILL: lambda *args: -tree(*args),
    "Gamma is subtracted twice. The gain already includes it, so compare the gain with 0.": (
        lambda *args: tree(*args[:5], 2 * args[5])
    ),
    "A gain of exactly 0 is not positive, so the node stays a leaf.": (
        lambda *args: tree(*args[:5], args[5] - 1e-9)
    ),
    "The tree is one level too deep.": lambda x, g, h, depth, *penalties: tree(
        x, g, h, depth + 1, *penalties
    ),
    "A node is split although its best gain, after gamma, is not positive.": lambda *args: tree(
        *args[:5], 0
    ),
    "The outputs are in the order of x; put them back in the original order.": lambda x, *rest: (
        tree(x, *rest)[np.argsort(x)]
    ),
}


def test_grow(answer, rng):
    for size, depth, gamma in ((3, 1, 0.0), (2, 1, 100.0), (4, 3, 0.0), (10, 3, 2.0)):
        answer.matches(tree, *node(rng, size), depth, 1.0, gamma, slips=TREE_SLIPS)
    answer.matches(tree, *node(rng, 8, repeats=2), 4, 0.5, 0.0, slips=TREE_SLIPS)


def test_grow_where_gamma_decides(answer):
    x, g, h = np.array([1, 2]), np.array([-3.0, 3]), np.ones(2)
    for gamma in (3.0, 4.0, 4.5, 5.0):  # the gain is 4.5 − γ
        answer.matches(tree, x, g, h, 1, 1.0, gamma, slips=TREE_SLIPS)
    examples = node(np.random.default_rng(0), 10)
    for reg_lambda, gamma in (8.0, 0.1), (0.1, 3.0):
        answer.matches(tree, *examples, 4, reg_lambda, gamma, slips=TREE_SLIPS)


def rounds(x, y, scores, n_rounds, rate, change=lambda g, h: (g, h)):
    found = []
    for _ in range(n_rounds):
        g, h = change(*Logistic().derivatives(2 * y - 1, scores))
        scores = scores + rate * tree(x, g, h, 2, 1.0, 0.0)
        found.append({"g": g, "h": h, "scores": scores})
    return found


def in_place(*args):
    found = rounds(*args)
    return [each | {"scores": found[-1]["scores"]} for each in found]


ROUND_SLIPS = {
    "Every round holds the same scores: `+=` works in place, so make a new array.": in_place,
    "g has the sign of a residual; the gradient is p - y.": lambda *args: rounds(
        *args, change=lambda g, h: (-g, h)
    ),
    "h = 1 belongs to the squared loss; here it is p(1 - p).": lambda *args: rounds(
        *args, change=lambda g, h: (g, np.ones(len(h)))
    ),
    "The whole tree is added; multiply it by the learning rate.": lambda *args: rounds(
        *args[:4], 1
    ),
}


def labelled(rng, size):
    """Values of x, labels, and scores that all differ, so that no gains tie."""
    return rng.permutation(size) + 1.0, 1.0 * (rng.permutation(size) % 2), rng.normal(0, 1, size)


def test_boost(answer, rng):
    for size, n_rounds, rate in ((4, 2, 0.5), (12, 4, 0.3)):
        answer.matches(rounds, *labelled(rng, size), n_rounds, rate, slips=ROUND_SLIPS)
