"""The standardiser is right in any units, and knows a constant column."""

import numpy as np
import pytest

from coursekit.standardising import Standardiser

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e-170, 0), (1e160, 0), (1, 2.0**48)])
def test_moments_in_any_units(unit, offset):
    rng = np.random.default_rng(0)
    X, weights = rng.integers(-9, 9, (20_000, 3)).astype(float), rng.uniform(0.1, 2, 20_000)
    mean = np.average(X, axis=0, weights=weights)
    std = np.sqrt(np.average((X - mean) ** 2, axis=0, weights=weights))
    found = Standardiser.fit(X * unit + offset, weights)
    np.testing.assert_allclose(found.mean, mean * unit + offset, rtol=1e-10)
    np.testing.assert_allclose(found.std, std * unit, rtol=1e-10)


def test_a_column_that_differs_by_rounding_alone_is_constant():
    X = np.array([[0.3, 1e9 / 7, 0], [0.1 + 0.2, 1e9 / 7, 0], [0.3, 1e9 / 7, 0]])
    found = Standardiser.fit(X, np.ones(3))
    assert not found.std.any()
    assert not found.transform(X).any()
