"""The public tests of linear classifiers. A check cell or `coursekit check FILE` runs them."""

from pathlib import Path

import numpy as np

from coursekit.geometry import Hyperplane
from coursekit.grading.references import perceptron as run

PENGUINS = np.loadtxt(Path(__file__).parent / "data/penguins.csv", delimiter=",", skiprows=1)


def sides(X, a, b):
    distances = Hyperplane(a, b).distance(X)
    return np.where(distances >= 0, 1, -1), distances


def with_classes(rule):
    return lambda *args: (rule(sides(*args)[1]), sides(*args)[1])


def with_distances(power):
    return lambda X, a, b: (sides(X, a, b)[0], sides(X, a, b)[1] * np.linalg.norm(a) ** power)


ZERO = "A score of exactly 0 predicts +1: that is right if y = +1, and wrong if y = −1."
SIDE_SLIPS = {
    ZERO: with_classes(lambda distances: np.where(distances > 0, 1, -1)),
    "`np.sign` gives 0 for a score of 0, which is not a class.": with_classes(np.sign),
    "The classes are −1 and +1 here, not 0 and 1.": with_classes(lambda distances: distances >= 0),
    "These are the scores. Divide by the norm of a to get distances.": with_distances(1),
    "Divide by the norm of a, not by its square.": with_distances(-1),
    "The distances have lost their signs.": lambda *args: (sides(*args)[0], abs(sides(*args)[1])),
}


def test_classify(answer, rng):
    for a in np.array([3.0, 4]), np.array([2.0, -1, 2]):
        on_boundary = rng.integers(1, 6, len(a))
        X = on_boundary + np.outer([0, 1, -2], a)
        answer.matches(sides, X, a, -float(a @ on_boundary), slips=SIDE_SLIPS)
    answer.matches(sides, np.array([[1.0, 1], [1, 3]]), np.array([1.0, -2]), 2.0, slips=SIDE_SLIPS)


def updates(X, y, n_epochs):
    return run(X, y, n_epochs)


RULE_SLIPS = {
    ZERO: lambda *args: run(*args, is_wrong=lambda score, label: score * label <= 0),
    "Nothing is learnt: at the start y·s is 0 on every example, so `y * s < 0` sees no mistake.": (
        lambda *args: run(*args, is_wrong=lambda score, label: score * label < 0)
    ),
    "Only a mistake leads to an update.": lambda *args: run(*args, is_wrong=lambda *_: True),
    "The intercept is never updated: add y to b.": lambda *args: run(*args, constant=0),
}
LOOP_SLIPS = RULE_SLIPS | {
    "The start is missing: it is step 0.": lambda *args: run(*args)[1:],
    "Every step holds the same array: `+=` changes it in place, so make a new one.": lambda *args: [
        step | {"a": run(*args)[-1]["a"]} for step in run(*args)
    ],
    "The updates all hold the same array: `+=` changes it in place, so store a copy.": (
        lambda *args: (
            run(*args)[:1] + [step | {"a": run(*args)[-1]["a"]} for step in run(*args)[1:]]
        )
    ),
}


def test_perceptron(answer, rng):
    for y, n_epochs in ([1, -1, 1], 1), ([1, -1, -1, 1, -1], 3):
        X = rng.integers(1, 6, (len(y), 2)).astype(float)
        answer.matches(updates, X, np.array(y), n_epochs, slips=LOOP_SLIPS)


def after_an_epoch(rule):
    def final(p, q):
        last = rule([(1, -1), (p, 2), (1, q), (-1, 3)], [1, -1, 1, -1], 1)[-1]
        return np.append(last["a"], last["b"])

    return final


def test_by_hand(answer, given):
    slips = {sentence: after_an_epoch(rule) for sentence, rule in RULE_SLIPS.items()}
    answer.equals(after_an_epoch(run), given.p, given.q, slips=slips)


def penguins(rng, n_adelie=60, n_gentoo=60):
    """The same penguins each time, so that luck decides nothing, with the columns in any order."""
    adelie, gentoo = PENGUINS[PENGUINS[:, -1] == 0], PENGUINS[PENGUINS[:, -1] == 1]
    table = np.random.default_rng(0).permutation([*adelie[:n_adelie], *gentoo[:n_gentoo]])
    return table[:, rng.permutation(2)], np.where(table[:, -1] == 1, 1, -1)


def separates(answer, X, y):
    a, b = answer(X, y)
    assert np.shape(a) == (2,), f"Return (a, b), with two numbers in a; its shape is {np.shape(a)}."

    def mistakes(rows):
        return np.sum((rows @ a + b >= 0) != (y > 0))

    if mistakes(X):
        centred = X - X.mean(axis=0)
        answer.slip(
            "This model is for the standardised rows. Convert a and b back to the given units.",
            when=not mistakes(centred / X.std(axis=0)),
        )
        answer.slip(
            "The coefficients are right, but the intercept must subtract ⟨a, mean⟩.",
            when=not mistakes(centred),
        )
    assert not mistakes(X), f"{mistakes(X)} of the {len(y)} penguins are misclassified."


def test_separate_penguins(answer, rng):
    # With classes of unequal sizes, the boundary is far from the mean.
    for sizes in (100, 10), (10, 100), (60, 60):
        X, y = penguins(rng, *sizes)
        separates(answer, X, y)
        separates(answer, X + [3, 0] * X.std(axis=0), y)
        separates(answer, X + [0, 3] * X.std(axis=0), y)
