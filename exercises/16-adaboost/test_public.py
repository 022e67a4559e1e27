"""The public tests of AdaBoost. A check cell or `coursekit check FILE` runs them."""

import numpy as np

from coursekit.ensembles.adaboost import reweight, vote_weight, weighted_error
from coursekit.grading.testing import shown_as

HALVED = "This alpha has the 1/2 of many textbooks; the chapter's is twice as large."
UNWEIGHTED = "The error counts examples. It should add up their weights."


def one_round(weights, wrong, error_of=weighted_error, scale=1.0):
    error = error_of(weights, wrong)
    alpha = scale * vote_weight(error)
    return error, alpha, reweight(weights, wrong, alpha)


ROUND_SLIPS = {
    HALVED: lambda *args: one_round(*args, scale=0.5),
    "The ratio in alpha is inverted.": lambda *args: one_round(*args, scale=-1),
    UNWEIGHTED: lambda *args: one_round(*args, error_of=lambda weights, wrong: wrong.mean()),
    "The wrong weights grow: those of correctly classified examples.": lambda weights, wrong: (
        *one_round(weights, wrong)[:2],
        reweight(weights, ~wrong, one_round(weights, wrong)[1]),
    ),
}


def test_boost_round(answer, rng):
    for size in (4, 7):
        weights = rng.permutation(2.0 ** np.arange(size))
        wrong = rng.permutation(size) < size // 3
        answer.matches(one_round, weights, wrong, slips=ROUND_SLIPS)


def problem(rng, size):
    """Labels along a line that no single stump separates, and the search for a stump."""
    y = np.resize([1, 1, -1, -1, -1, 1, -1], size) * rng.choice([-1, 1])
    cuts = np.where(np.arange(size) < np.arange(size)[:, None], 1, -1)
    stumps = rng.permutation(np.vstack([cuts, -cuts]))

    def best_stump(weights):
        errors = (stumps != y) @ weights / np.sum(weights)
        return stumps[np.argmax(errors < errors.min() + 1e-9)]  # rounding never breaks a tie

    return shown_as("<the search on x = 0, 1, 2, ...>", best_stump), y


def rounds(best_stump, y, n_rounds, start=1.0, recorded=0):
    history, found = [np.full(len(y), start)], []
    for t in range(n_rounds):
        error, alpha, grown = one_round(history[t], best_stump(history[t]) != y)
        history.append(grown)
        found.append({"weights": history[t + recorded], "error": error, "alpha": alpha})
    return found


LOOP_SLIPS = {
    "The weights start at 1/n; here they start at 1.": lambda best_stump, y, n: rounds(
        best_stump, y, n, start=1 / len(y)
    ),
    "The weights are recorded after the update, not before.": lambda *args: rounds(
        *args, recorded=1
    ),
    "Every round holds one array, which you change in place; record a copy.": lambda *args: [
        step | {"weights": rounds(*args, recorded=1)[-1]["weights"]} for step in rounds(*args)
    ],
    "The weights never change, so every round is the first.": lambda best_stump, y, n: (
        rounds(best_stump, y, 1) * n
    ),
}


def test_boost(answer, rng):
    for size, n_rounds in ((6, 3), (rng.integers(8, 14), 5)):
        answer.matches(rounds, *problem(rng, size), n_rounds, slips=LOOP_SLIPS)


def two_rounds(n_rows, first_wrong, second_wrong, **slip):
    rows = np.arange(n_rows)
    *first, weights = one_round(np.ones(n_rows), rows < first_wrong, **slip)
    *second, _ = one_round(weights, rows >= n_rows - second_wrong, **slip)
    return [{"error": error, "alpha": alpha} for error, alpha in (first, second)]


def rescaled(factor):
    return lambda *args: [step | {"alpha": factor * step["alpha"]} for step in two_rounds(*args)]


HAND_SLIPS = {
    HALVED: rescaled(0.5),
    "The logarithm is in base 10; it should be natural.": rescaled(1 / np.log(10)),
    UNWEIGHTED: lambda *args: two_rounds(*args, error_of=lambda weights, wrong: wrong.mean()),
}


def test_by_hand(answer, given):
    numbers = given.n_rows, given.first_wrong, given.second_wrong
    answer.equals(two_rounds, *numbers, slips=HAND_SLIPS)


def reaches_the_target(answer, X, y, rng):
    right, folds = [], np.array_split(np.random.default_rng(0).permutation(len(y)), 3)
    for new in map(rng.permutation, folds):  # the same folds each time: luck decides nothing
        X_old, y_old = np.delete(X, new, axis=0), np.delete(y, new)
        predicted = np.asarray(answer(X_old, y_old, X[new]))
        answer.slip(
            "There is one label for each training row. Predict those of X_new.",
            when=predicted.shape == y_old.shape,
        )
        assert predicted.shape == new.shape, f"Return {len(new)} labels, not {predicted.shape}."
        answer.slip(
            "These are not the labels of y. Turn scores into labels.",
            when=not np.isin(predicted, y).all(),
        )
        right += list(predicted == y[new])
    if np.mean(right) < 0.94:
        from coursekit import AdaBoostClassifier

        stump = AdaBoostClassifier(n_estimators=1).fit(X_old, y_old)
        answer.slip(
            "These are the predictions of a single stump. Boost for more rounds.",
            when=np.array_equal(predicted, stump.predict(X[new])),
        )
    assert np.mean(right) >= 0.94, f"{np.mean(right):.1%} are right; the target is 94%."


def tumours():
    from coursekit.datasets import load_breast_cancer

    X, y = load_breast_cancer()
    return X.to_numpy(), np.where(y == "malignant", 1, -1)


def test_diagnose(answer, rng):
    reaches_the_target(answer, *tumours(), rng)
