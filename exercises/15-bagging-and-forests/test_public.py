"""The public tests of bagging. A check cell or `coursekit check FILE` runs them."""

from types import SimpleNamespace

import numpy as np

from coursekit.ensembles.out_of_bag import OutOfBag, rise_when_shuffled
from coursekit.grading.testing import shown_as
from coursekit.losses import Squared


def two_parts(predictions, truth):
    def error(scores):
        return 2 * Squared().value(np.broadcast_to(truth, scores.shape), scores).mean()

    return error(predictions.mean(axis=0)), error(predictions) - error(predictions.mean(axis=0))


SPLIT_SLIPS = {
    "The bias is squared after averaging over the points, so opposite biases cancel.": (
        lambda p, truth: (np.mean(p - truth) ** 2, two_parts(p, truth)[1])
    ),
    "The variance mixes the points; take it over the fits, at each point.": lambda p, truth: (
        two_parts(p, truth)[0],
        p.var(),
    ),
    "The variance divides by one less than the number of fits; use the mean.": lambda p, truth: (
        two_parts(p, truth)[0],
        two_parts(p, truth)[1] * len(p) / (len(p) - 1),
    ),
}


def test_split_error(answer, rng):
    for n_fits, n_points in ((3, 2), (4, 5)):
        truth = 10.0 * np.arange(n_points)
        predictions = truth + rng.normal(np.arange(n_points), 2, (n_fits, n_points)).round(1)
        answer.matches(two_parts, predictions, truth, slips=SPLIT_SLIPS)


def three_variances(n_trees, variance, rho, raised=1.2):
    def of_average(variance, rho):
        return variance * np.where(np.eye(n_trees), 1, rho).mean()

    forest = of_average(raised * variance, rho / 2)
    return {"now": of_average(variance, rho), "endless": rho * variance, "forest": forest}


HAND_SLIPS = {
    "More trees cannot remove the variance that they all share.": lambda *args: (
        three_variances(*args) | {"endless": 0}
    ),
    "The forest's trees each have a larger variance.": lambda *args: three_variances(*args, 1),
    "tree_variance is already a square; do not square it again.": lambda n, variance, rho: (
        three_variances(n, variance**2, rho)
    ),
}


def test_by_hand(answer, given):
    answer.equals(three_variances, given.n_trees, given.tree_variance, given.rho, slips=HAND_SLIPS)


THE_MEAN = shown_as("<the mean of y>", lambda X, y: lambda rows: np.full(len(rows), np.mean(y)))
A_SLOPE = shown_as(
    "<a line through the origin>",
    lambda X, y: lambda rows: np.asarray(rows)[:, 0] * np.sum(y) / np.sum(X),
)


def unseen_average(fit, X, y, samples, asked=np.setdiff1d):
    bag = OutOfBag(len(y), 1)
    for drawn in samples:
        rows = asked(np.arange(len(y)), drawn)
        bag.add(rows, fit(X[drawn], y[drawn])(X[rows])[:, None])
    return bag.average()[:, 0]


BAG_SLIPS = {
    "Every base learner predicts every row. Use only those that never drew it.": lambda *args: (
        unseen_average(*args, asked=np.union1d)
    ),
    "The repeats were dropped; a row drawn twice counts twice.": lambda fit, X, y, samples: (
        unseen_average(fit, X, y, [np.unique(drawn) for drawn in samples])
    ),
    "This divides by the number of all the base learners. Count those that never drew the row.": (
        lambda fit, X, y, samples: (
            unseen_average(fit, X, y, samples)
            * [np.mean([row not in drawn for drawn in samples]) for row in range(len(y))]
        )
    ),
}


def bag_problem(rng, size):
    """Base learner b never draws row b, and always draws the next two rows."""
    offsets = rng.integers(1, size, (size + 2, size))
    offsets[:, :2] = 1, 2
    samples = (np.arange(size + 2)[:, None] + offsets) % size
    return 1.0 + np.arange(size)[:, None], rng.permutation(1 + np.arange(size) ** 2), samples


def test_out_of_bag(answer, rng):
    for fit, size in ((THE_MEAN, 3), (A_SLOPE, 6)):
        answer.matches(unseen_average, fit, *bag_problem(rng, size), slips=BAG_SLIPS)


def rises(predict, X, y, order):
    shuffler = SimpleNamespace(permutation=lambda column: column[order])
    return rise_when_shuffled(lambda rows: predict(rows)[:, None], X, y, shuffler)


def never_restored(predict, X, y, order):
    columns = np.arange(X.shape[1])
    tables = [np.where(columns <= j, X[order], X) for j in columns]
    return np.array([np.mean((predict(t) - y) ** 2 - (predict(X) - y) ** 2) for t in tables])


RISE_SLIPS = {
    "These are errors; subtract the error with nothing shuffled.": lambda predict, X, y, order: (
        rises(predict, X, y, order) + np.mean((predict(X) - y) ** 2)
    ),
    "Earlier columns stay shuffled; start from a fresh copy of X each time.": never_restored,
}


def shuffle_problem(rng, size, n_features):
    slopes = np.arange(n_features, 0, -1) - 1.0
    X = rng.normal(0, 3, (size, n_features)).round(1)
    predict = shown_as(f"<X @ {slopes.tolist()}>", lambda rows: np.asarray(rows) @ slopes)
    return predict, X, X @ slopes + rng.choice([-1, 1], size), np.roll(np.arange(size), 1)


def test_importances(answer, rng):
    for size, n_features in ((4, 2), (6, 3)):
        answer.matches(rises, *shuffle_problem(rng, size, n_features), slips=RISE_SLIPS)
