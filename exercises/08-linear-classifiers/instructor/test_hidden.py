"""The hidden tests of linear classifiers: other shapes and sizes, and no new requirement."""

from test_public import LOOP_SLIPS, SIDE_SLIPS, penguins, separates, sides, updates


def test_classify_in_many_dimensions(answer, rng):
    X, a = rng.normal(size=(20, 7)), rng.normal(size=7)
    answer.matches(sides, X, a, rng.normal(), slips=SIDE_SLIPS)


def test_perceptron_on_inseparable_rows(answer, rng):
    X, y = rng.normal(size=(25, 4)), rng.choice([-1, 1], 25)
    answer.matches(updates, X, y, 3, slips=LOOP_SLIPS)


def test_separate_penguins_in_other_units(answer, rng):
    """A line that was found once and written down no longer works."""
    X, y = penguins(rng)
    separates(answer, X * 7, y)
