"""The hidden tests of training with L1: other shapes and sizes, and no new requirement."""

import numpy as np
from test_public import ISTA_SLIPS, SHRINK_SLIPS, SWEEP_SLIPS, one_sweep, run

from coursekit.penalties import soft_threshold


def test_shrink_at_other_thresholds(answer, rng):
    for threshold in (rng.uniform(0.2, 0.8), 0.0):
        answer.matches(soft_threshold, rng.normal(size=40), threshold, slips=SHRINK_SLIPS)


def test_lasso_ista_with_more_features_than_rows(answer, rng):
    X, y = rng.normal(size=(6, 15)), rng.normal(0, 3, 6)
    strength, rate = rng.uniform(0.3, 0.8), rng.uniform(0.03, 0.08)
    answer.matches(run, X, y, strength, rate, 25, slips=ISTA_SLIPS)


def test_lasso_ista_when_no_feature_is_selected(answer, rng):
    answer.matches(run, rng.normal(size=(8, 3)), rng.normal(size=8), 50.0, 0.1, 3)


def test_sweep_on_columns_of_unequal_scales(answer, rng):
    X, y = rng.normal(size=(20, 8)) * np.geomspace(0.1, 10, 8), rng.normal(0, 3, 20)
    answer.matches(one_sweep, rng.normal(size=8), X, y, rng.uniform(0.6, 2), slips=SWEEP_SLIPS)
