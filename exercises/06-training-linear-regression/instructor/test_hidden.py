"""The hidden tests of training a linear regression: other shapes and sizes, no new requirement."""

import numpy as np
from test_public import GRADIENT_SLIPS, LOOP_SLIPS, houses, nears_the_minimum, slope, table, visits


def test_gradient_with_more_features_than_rows(answer, rng):
    for n in (1, 7):
        X = np.c_[np.ones(n), rng.normal(size=(n, 12))]
        answer.matches(slope, rng.normal(size=13), X, rng.normal(size=n), slips=GRADIENT_SLIPS)


def test_mini_batch_on_uneven_batches_at_other_rates(answer, rng):
    batches = [rng.permutation(15)[:size] for size in (4, 1, 15, 2, 1, 7)]
    for speed in (rng.uniform(0.1, 2), 0.0):
        rate = rng.uniform(0.005, 0.03)
        answer.matches(visits, *table(rng, 15, 4), batches, rate, speed, slips=LOOP_SLIPS)


def test_fit_houses_in_other_units(answer, rng):
    """Coefficients copied from a library's fit no longer work."""
    X, y = houses()
    nears_the_minimum(answer, X * [0.3, 2, 0.5, 3, 1.5], y * 0.6, rng)
