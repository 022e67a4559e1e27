"""The checks of data that trees and their ensembles share."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from coursekit.checks import check_number
from coursekit.inputs import held_out_targets, prediction_data, training_data

LARGEST_SEED = 2**31 - 2


def tree_data(
    model: Any, X: Any, y: Any, sample_weight: Any
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A checked training set (X, y, weights), in which X may have missing values."""
    X, y, weights = training_data(model, X, y, sample_weight, allow_nan=True)
    if y.dtype.kind == "f":
        counted = y if sample_weight is None else y[weights > 0]
        require_squarable("The range of y", float(counted.max()) - float(counted.min()), 1e100)
    return X, y, weights


def require_squarable(what: str, size: float, limit: float) -> None:
    """Gains are squares. If those overflowed or vanished, no split would seem to help."""
    if size and not 1 / limit <= size <= limit:
        raise ValueError(
            f"{what} is {size:.3g}, too {'large' if size > 1 else 'small'} for the squares that "
            f"trees compare. Change its units, to lie between {1 / limit:g} and {limit:g}."
        )


def seed_from(random_state: Any) -> int:
    """One whole number to seed a fit with. A number stands for itself."""
    if isinstance(random_state, Integral):
        return check_number("random_state", random_state, at_least=0, whole=True)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(LARGEST_SEED))
    return int(check_random_state(random_state).randint(LARGEST_SEED))


def held_out_data(model: Any, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Checked rows to judge a fitted model on, and their numbers or positions in `classes_`."""
    rows = prediction_data(model, X, allow_nan=True)
    return rows, held_out_targets(model, y, len(rows))
