"""The hidden tests of preparing features: other sizes, and no new requirement."""

from test_public import ENCODING_SLIPS, check_imputation, check_one_hot, cross_fitted, houses


def test_impute_a_square_table(answer, rng):
    check_imputation(answer, rng, n_columns=6, n_new=6)


def test_one_hot_of_many_examples(answer, rng):
    check_one_hot(answer, [5, 3, 4, 1, 0, 3], rng.integers(6, size=40).tolist())


def test_encode_targets_with_a_town_in_one_fold(answer, rng):
    answer.matches(cross_fitted, *houses(rng, 11, 6, 4), 5.0, slips=ENCODING_SLIPS)
