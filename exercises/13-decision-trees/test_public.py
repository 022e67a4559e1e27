"""The public tests of decision trees. A check cell or `coursekit check FILE` runs them."""

import numpy as np

from coursekit.grading.references import split_gains, tree


def variance_gains(x, y):
    """With the squared loss and no penalty, XGBoost's gain is n/2 times the gain in variance."""
    thresholds, gains = split_gains(np.asarray(x), -np.asarray(y), np.ones(len(y)), 0)
    return thresholds, 2 * gains / len(y)


def gain_of(y, goes_left):
    """The Gini impurity is the sum of the variances of the classes' indicators."""
    return sum(variance_gains(1.0 * goes_left, 1.0 * (y == k))[1][0] for k in set(y))


def impurities(y, goes_left, term=lambda p: p * (1 - p)):
    groups = y, y[goes_left], y[~goes_left]
    return np.array([sum(term(np.mean(group == k)) for k in set(group)) for group in groups])


def entropy_gain(y, goes_left):
    return impurities(y, goes_left, lambda p: -p * np.log2(p)) @ np.append(
        1, -np.bincount(~goes_left) / len(y)
    )


GAIN_SLIPS = {
    "The children count equally; weight each by its fraction of the examples.": lambda *args: (
        impurities(*args) @ [1, -0.5, -0.5]
    ),
    "This is the impurity that remains; the gain is what the split removes.": lambda *args: (
        impurities(*args)[0] - gain_of(*args)
    ),
    "This is the gain in entropy; use the Gini impurity.": entropy_gain,
}


def test_split_gain(answer, rng):
    for y, n_left in (([0, 0, 0, 1, 0, 1, 1, 1], 3), ([2, 2, 1, 0, 1, 1, 0, 2, 0, 0, 0], 4)):
        order = rng.permutation(len(y))
        answer.matches(gain_of, np.array(y)[order], order < n_left, slips=GAIN_SLIPS)


def three_gains(targets):
    return variance_gains([1, 2, 3, 4], targets)[1]


HAND_SLIPS = {
    "These use sums of squares; a variance is their mean.": lambda y: 4 * three_gains(y),
    "The factor q(1 - q) is missing.": lambda y: three_gains(y) * 16 / [3, 4, 3],
    "These are the variances that remain, not the gains.": lambda y: np.var(y) - three_gains(y),
}


def test_by_hand(answer, given):
    answer.equals(three_gains, [given.y1, given.y2, given.y3, given.y4], slips=HAND_SLIPS)


def split_of(x, y, choose=np.argmax):
    thresholds, gains = variance_gains(x, y)
    return thresholds[choose(gains)], gains[choose(gains)]


SPLIT_SLIPS = {
    "The threshold is a value of x; it should lie halfway to the next.": lambda x, y: (
        x[x <= split_of(x, y)[0]].max(),
        split_of(x, y)[1],
    ),
    "This is the smallest gain; the best split has the largest.": lambda x, y: split_of(
        x, y, np.argmin
    ),
    "The gain uses sums of squares; a variance is their mean.": lambda x, y: (
        split_of(x, y)[0],
        len(y) * split_of(x, y)[1],
    ),
}


def rows(rng, size):
    """Shuffled values, some of them repeated, and targets that make no ties."""
    x = 1.5 * (rng.permutation(size) % (size - size // 4))
    return x, x / 2 + rng.normal(0, 2, size)


def test_best_split(answer, rng):
    for size in (4, 9):
        answer.matches(split_of, *rows(rng, size), slips=SPLIT_SLIPS)
    answer.matches(split_of, np.array([1.0, 8, 2, 7]), np.array([0.0, 9, 8, 9]), slips=SPLIT_SLIPS)


def prediction(x, y, max_depth, x_new):
    return tree(x, -y, np.ones(len(y)), max_depth, 0, -np.inf, np.array([x_new]))[0]


TREE_SLIPS = {
    "A value equal to the threshold went right; it should go left.": lambda x, y, depth, new: (
        prediction(x, y, depth, new + 0.01)
    ),
    "The tree is one level too shallow.": lambda x, y, depth, new: prediction(x, y, depth - 1, new),
    "The tree is one level too deep.": lambda x, y, depth, new: prediction(x, y, depth + 1, new),
}


def test_tree_predict(answer, rng):
    x, y = rows(rng, 8)
    for max_depth, x_new in ((1, -1.0), (1, 11.0), (1, split_of(x, y)[0]), (2, 3.0), (9, 5.0)):
        answer.matches(prediction, x, y, max_depth, x_new, slips=TREE_SLIPS)
