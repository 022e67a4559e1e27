"""The hidden tests of separability: other shapes and sizes, and no new requirement."""

import numpy as np
from test_public import HULL_SLIPS, MARGIN_SLIPS, is_nearly_widest, lower_side, margin_of


def test_lower_hull_on_a_lattice(answer, rng):
    points = np.column_stack(np.divmod(rng.choice(64, 25, replace=False), 8)).astype(float)
    answer.matches(lower_side, points, slips=HULL_SLIPS)


def test_margin_in_many_dimensions(answer, rng):
    X, y = rng.normal(size=(20, 6)), np.tile([1, -1], 10)
    answer.matches(margin_of, X, y, rng.normal(size=6), rng.normal(), slips=MARGIN_SLIPS)


def test_widest_separator_with_four_features(answer, rng):
    is_nearly_widest(answer, [0, 1, 2, 3], rng)
