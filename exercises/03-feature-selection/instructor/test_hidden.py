"""The hidden tests of feature selection: other shapes and sizes, and no new requirement."""

import numpy as np
from test_public import ORDER_SLIPS, START_SLIPS, ranking, start, validates_on_patients


def test_largest_strength_on_a_wide_table(answer, rng):
    X = rng.normal(5, rng.uniform(0.5, 20, 30), (20, 30))
    answer.matches(start, X, 9 - 3 * X[:, 7] + rng.normal(size=20), slips=START_SLIPS)


def test_entry_order_on_a_long_path(answer, rng):
    has_entered = np.arange(12)[:, None] >= rng.permutation(25) % 14
    coefs = rng.normal(size=(12, 25)) * has_entered * (rng.random((12, 25)) < 0.9)
    answer.matches(ranking, coefs, slips=ORDER_SLIPS)


def test_cross_validate_with_unequal_folds(answer, rng):
    validates_on_patients(answer, rng, 63, 5, [0, 2, 3, 4, 5, 9], 1.0)
