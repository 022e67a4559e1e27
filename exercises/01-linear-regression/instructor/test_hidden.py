"""The hidden tests of linear regression: other shapes and sizes, and no new requirement."""

from test_public import FIT_SLIPS, HUBER_SLIPS, fit, objective, resists_typing_errors


def test_huber_objective_on_many_rows(answer, rng):
    X, y, a = rng.normal(size=(50, 5)), rng.normal(size=50), rng.normal(size=5)
    answer.matches(objective, X, y, a, rng.normal(), rng.uniform(0.3, 0.9), slips=HUBER_SLIPS)


def test_least_squares_on_correlated_columns(answer, rng):
    X = rng.normal(size=(60, 6)) + rng.normal(2, 1, (60, 1))
    y = X @ rng.normal(size=6) + rng.normal(5, 1, 60)
    answer.matches(fit, X, y, slips=FIT_SLIPS, atol=1e-6)


def test_robust_line_with_another_slope(answer, rng):
    """Copying the line from the chapter no longer works."""
    resists_typing_errors(answer, rng, tilt=20.0)
