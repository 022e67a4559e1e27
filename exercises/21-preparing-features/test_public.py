"""The public tests of preparing features. A check cell or `coursekit check FILE` runs them."""

import numpy as np

from coursekit import trace
from coursekit.encoding import target_encoding


def check_imputation(answer, rng, n_columns, n_new):
    """The inputs are built around known medians. Each column's mean is 2 above its median."""
    medians = 10.0 * rng.permutation(n_columns) + rng.integers(10, 15, n_columns)
    train = medians + rng.permuted([[-3, -1, 0, 2, 12, np.nan]] * n_columns, axis=1).T
    known = rng.integers(70, 99, (n_new, n_columns))
    missing = (np.arange(n_new)[:, None] + np.arange(n_columns)) % 3 == 0

    def filled_with(values):
        return lambda train, new: np.c_[known + missing * (values - known), missing]

    new = np.where(missing, np.nan, known)
    slips = {
        "This is the mean of each column. Use its median.": filled_with(medians + 2),
        "These are the medians of `new`. Learn them from `train`.": filled_with(
            np.nanmedian(new, axis=0)
        ),
        "Each column needs its own median. Use axis=0.": filled_with(np.nanmedian(train)),
    }
    answer.matches(filled_with(medians), train, new, slips=slips)


def test_impute(answer, rng):
    check_imputation(answer, rng, n_columns=2, n_new=2)
    check_imputation(answer, rng, n_columns=3, n_new=5)


TOWNS = np.array(["Brest", "Lille", "Lyon", "Nice", "Paris", "Tours"])


def check_one_hot(answer, seen, asked):
    """`seen` and `asked` are positions in TOWNS."""

    def with_columns(positions):
        return lambda train, new: np.eye(len(TOWNS))[asked][:, list(positions)]

    slips = {
        "The columns must be the categories of `train`, not those of `new`.": with_columns(
            sorted(set(asked))
        ),
        "The columns must be in alphabetical order.": with_columns(dict.fromkeys(seen)),
    }
    answer.matches(with_columns(sorted(set(seen))), TOWNS[seen], TOWNS[asked], slips=slips)


def test_one_hot(answer, rng):
    check_one_hot(answer, [3, 1, 3], [1, 3, 3])
    check_one_hot(answer, [4, 0, 2, 5, 0], rng.permutation([0, 2, 5, 5]).tolist())


def test_one_hot_of_an_unknown_category(answer, rng):
    check_one_hot(answer, [4, 0, 4], [0, 2])
    check_one_hot(answer, [3, 2, 1], rng.permutation([0, 1, 5, 3]).tolist())


def four_encodings(price_a, price_b, m):
    prices = [100, 120, price_a, 200, price_b]
    new = next(target_encoding(list("AAABBABC"), [*prices, 0, 0, 0], 5 * [1] + 3 * [0], m))
    alone = next(target_encoding(list("AAABB"), prices, [1, 1, 1, 0, 1], m))
    return *new.means, alone.encoded[3]


def with_last(value, *numbers):
    return [*four_encodings(*numbers)[:3], value]


HAND_SLIPS = {
    "In the last value, the house's own price must be left out.": lambda *numbers: with_last(
        four_encodings(*numbers)[1], *numbers
    ),
    "In the last value, the overall mean must also leave out the house.": lambda a, b, m: with_last(
        (b + m * four_encodings(a, b, m)[2]) / (1 + m), a, b, m
    ),
}


def test_by_hand(answer, given):
    answer.equals(four_encodings, given.price_a, given.price_b, given.m, slips=HAND_SLIPS)


def cross_fitted(categories, y, folds, m):
    return trace(target_encoding(categories, y, folds, m))[-1].encoded


def leaky(categories, y, folds, m):
    """Each example is encoded from a copy of the whole table."""
    twice = np.tile(categories, 2), np.tile(y, 2), np.repeat([0, 1], len(y))
    return cross_fitted(*twice, m)[: len(y)]


def with_the_mean_of_all_folds(categories, y, folds, m):
    # Adding 1 to the prior mean would add `weights` to the encodings.
    counts = ((categories == categories[:, None]) & (folds != folds[:, None])).sum(axis=1)
    weights, priors = m / (counts + m), cross_fitted(folds, y, folds, m)
    return cross_fitted(categories, y, folds, m) + weights * (y.mean() - priors)


ENCODING_SLIPS = {
    "Each example's own fold is used, so its target leaks into its feature.": leaky,
    "The overall mean must also come from the other folds only.": with_the_mean_of_all_folds,
}


def houses(rng, n, n_towns, n_folds):
    towns = TOWNS[rng.permutation(np.arange(n) % n_towns)]
    return towns, rng.permutation(n) ** 2 + 100, rng.permutation(np.arange(n) % n_folds)


def test_encode_targets(answer, rng):
    for n, n_towns, n_folds, m in ((4, 2, 2, 1.0), (9, 3, 3, 2.0), (14, 3, 2, 0.5)):
        answer.matches(cross_fitted, *houses(rng, n, n_towns, n_folds), m, slips=ENCODING_SLIPS)
