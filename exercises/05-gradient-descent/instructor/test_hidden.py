"""The hidden tests of gradient descent: other shapes and sizes, and no new requirement."""

import numpy as np
from test_public import LOOP_SLIPS, STEP_SLIPS, diabetes, one_step, reaches_least_squares, run

from coursekit.grading.testing import shown_as


def test_descent_step_in_many_dimensions(answer, rng):
    point, slope = rng.normal(size=(2, 40))
    answer.matches(one_step, point, slope, rng.uniform(0.01, 2), slips=STEP_SLIPS)


def test_descend_on_a_wavy_function(answer, rng):
    gradient = shown_as("lambda x: x + np.cos(x)", lambda x: x + np.cos(x))
    answer.matches(run, gradient, rng.normal(size=3), rng.uniform(0.05, 0.2), 20, slips=LOOP_SLIPS)


def test_predict_diabetes_in_other_units(answer, rng):
    """Looking the patients up in the table no longer works."""
    X, y = diabetes()
    reaches_least_squares(answer, X[:, rng.permutation(10)], y * 0.6, rng)
