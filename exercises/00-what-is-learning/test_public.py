"""The public tests of nearest neighbours. A check cell or `coursekit check FILE` runs them."""

import numpy as np

from coursekit import trace
from coursekit.neighbours import nearest_neighbours


def all_distances(X, query):
    step = next(nearest_neighbours(X, np.zeros(len(X)), [query], len(X)))
    return step.distances[step.nearest.argsort()]


DISTANCE_SLIPS = {
    "These are the squared distances. Take their square roots.": lambda X, query: (
        all_distances(X, query) ** 2
    ),
    "The sum must run over the features of each example. Use axis=1.": lambda X, query: (
        np.linalg.norm(X - query, axis=0)
    ),
    "This adds the absolute differences. The Euclidean distance squares them.": lambda X, query: (
        np.abs(X - query).sum(axis=1)
    ),
}


def test_distances(answer, rng):
    for n, d in ((3, 2), (4, 3), (2, 5)):
        X, query = rng.uniform(-9, 9, (n, d)).round(1), rng.uniform(1, 9, d).round(1)
        answer.matches(all_distances, X, query, slips=DISTANCE_SLIPS)


def four_predictions(y2, y3):
    X, y = [[1], [3], [6], [10]], [4, y2, y3, 40]
    asked = [(5, 1), (5, 3), (100, 2), (0, 4)]
    steps = [next(nearest_neighbours(X, y, [[x]], k, "regression")) for x, k in asked]
    return tuple(step.prediction for step in steps)


HAND_SLIPS = {
    "Some of these are sums. Divide each by the number of targets in it.": lambda *targets: list(
        np.multiply(four_predictions(*targets), [1, 3, 2, 4])
    ),
    "The baseline predicts the mean of the targets, not their median.": lambda y2, y3: [
        *four_predictions(y2, y3)[:3],
        (y2 + y3) / 2,
    ],
}


def test_by_hand(answer, given):
    answer.equals(four_predictions, given.y2, given.y3, slips=HAND_SLIPS)


def predicted(X, y, queries, k):
    return trace(nearest_neighbours(X, y, queries, k))["prediction"]


def from_the_farthest(X, y, queries, k):
    last = [step.nearest[-k:] for step in nearest_neighbours(X, y, queries, len(X))]
    return np.concatenate([predicted(X[far], y[far], queries[:1], k) for far in last])


LABEL_SLIPS = {
    "Only the nearest example votes. Let k examples vote.": lambda X, y, queries, k: predicted(
        X, y, queries, 1
    ),
    "These are the votes of the farthest examples.": from_the_farthest,
    "A tied vote must go to the smallest of the tied labels.": lambda X, y, queries, k: (
        -predicted(X, -y, queries, k)
    ),
}


def examples(rng, n, labels=(0, 1), d=2):
    return rng.normal(0, 3, (n, d)).round(4), rng.permutation(np.resize(labels, n))


def test_predict_labels(answer, rng):
    for n, n_queries, k in ((4, 2, 1), (6, 4, 3), (20, 30, 5)):
        queries, _ = examples(rng, n_queries)
        answer.matches(predicted, *examples(rng, n), queries, k, slips=LABEL_SLIPS)


def test_predict_labels_with_tied_votes(answer, rng):
    for n_queries, k in ((3, 2), (40, 4)):
        queries, _ = examples(rng, n_queries)
        answer.matches(predicted, *examples(rng, 15, (2, 5, 7)), queries, k, slips=LABEL_SLIPS)


def chosen(X_train, y_train, X_valid, y_valid, values):
    wrong = np.array([predicted(X_train, y_train, X_valid, k) for k in values]) != y_valid
    errors = wrong.mean(axis=1)
    return values[errors.argmin()], errors


CHOICE_SLIPS = {
    "These are the training errors. Predict the validation examples.": lambda X, y, _, __, values: (
        chosen(X, y, X, y, values)
    ),
    "This is the position of the best value in the list. Return the value.": lambda *args: (
        chosen(*args)[1].argmin(),
        chosen(*args)[1],
    ),
    "These are the numbers of errors. Divide them by the number of examples.": lambda *args: (
        chosen(*args)[0],
        chosen(*args)[1] * len(args[3]),
    ),
}


def test_choose_k(answer, rng):
    for n, n_valid, values in ((6, 4, [1, 3]), (15, 20, [9, 5, 7]), (20, 30, [11, 3, 7, 5])):
        sets = *examples(rng, n), *examples(rng, n_valid)
        answer.matches(chosen, *sets, values, slips=CHOICE_SLIPS)
