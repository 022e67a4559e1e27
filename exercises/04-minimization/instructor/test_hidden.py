"""The hidden tests of minimization: other shapes and sizes, and no new requirement."""

import numpy as np
from test_public import GRID_SLIPS, ROUND_SLIPS, WALK_SLIPS, grid, one_round, walk

from coursekit.grading.testing import shown_as


def test_best_line_on_an_oblong_grid(answer, rng):
    x = rng.uniform(20, 120, 30)
    y = 100 + 8 * x + rng.normal(0, 50, 30)
    answer.matches(grid, x, y, np.linspace(5, 205, 5), np.linspace(4.1, 12.1, 9), slips=GRID_SLIPS)


def test_anneal_on_two_wells(answer, rng):
    f = shown_as("lambda x: (x**2 - 4) ** 2 + x", lambda x: (x**2 - 4) ** 2 + x)
    moves, draws = rng.normal(0, 0.5, 40), rng.random(40)
    answer.matches(walk, f, 2.0, moves, draws, 20.0, 0.93, slips=WALK_SLIPS)


def test_em_round_with_three_lines(answer, rng):
    x, y = rng.normal(size=(2, 30))
    lines, shares = rng.uniform(-1, 1, (3, 2)), np.array([0.5, 0.3, 0.2])
    answer.matches(one_round, x, y, lines, shares, 1.5, slips=ROUND_SLIPS)
