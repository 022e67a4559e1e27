"""The hidden tests of regularization: other shapes and sizes, and no new requirement."""

from test_public import OBJECTIVE_SLIPS, RIDGE_SLIPS, fit, validates_on_patients, value


def test_objective_with_many_features(answer, rng):
    X, y, a = rng.normal(size=(30, 12)), rng.normal(size=30), rng.normal(size=12)
    answer.matches(value, X, y, a, *rng.uniform(0.1, 3, 3), slips=OBJECTIVE_SLIPS)


def test_ridge_with_more_columns_than_rows(answer, rng):
    X, y = rng.normal(1, 2, (8, 20)), rng.normal(5, 3, 8)
    answer.matches(fit, X, y, rng.uniform(0.1, 0.8), slips=RIDGE_SLIPS, atol=1e-6)


def test_validation_errors_with_unsorted_strengths(answer, rng):
    columns = [0, 2, 3, 4, 5, 6, 8, 9]
    validates_on_patients(answer, rng, 40, columns, 10 ** ([1, -2, 0, -1, 1] + rng.random(5)))
