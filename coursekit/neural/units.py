"""A network learns well only from numbers near 1. These take it there, and bring it back."""

from typing import NamedTuple

import numpy as np

from coursekit.compiling import compiled
from coursekit.neural.network import Layer

BLOCK = 256  # rows at a time, so that no copy of the whole table is made


class Units(NamedTuple):
    """Each column's centre and spread. A constant column has a spread of 0."""

    centre: np.ndarray
    spread: np.ndarray
    inverse: np.ndarray  # 1 / spread, or 0 for a constant, which has nothing to teach

    def standardise(self, X: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """These rows of X, in standard units."""
        batch = np.empty((len(rows), X.shape[1]))
        _standardise(X, rows, self.centre, self.inverse, batch)
        return batch


@compiled
def _standardise(
    X: np.ndarray, rows: np.ndarray, centre: np.ndarray, inverse: np.ndarray, batch: np.ndarray
) -> None:
    for i in range(len(rows)):
        raw, standard = X[rows[i]], batch[i]
        for j in range(len(centre)):
            standard[j] = (raw[j] - centre[j]) * inverse[j]


def units_of(X: np.ndarray, weights: np.ndarray) -> Units:
    """Weighted means and standard deviations. The weights must be positive.

    A column of only two values is scaled by their distance instead. Otherwise a rare category
    would be dozens of standard deviations out, and drown the other columns.
    """
    shares, low, high = weights / weights.sum(), X.min(axis=0), X.max(axis=0)
    centre, extent = shares @ X, np.where(high > low, high - low, 1.0)
    variance, two_valued = np.zeros(X.shape[1]), np.ones(X.shape[1], dtype=bool)
    for start in range(0, len(X), BLOCK):
        rows = X[start : start + BLOCK]
        variance += shares[start : start + BLOCK] @ ((rows - centre) / extent) ** 2
        two_valued &= ((rows == low) | (rows == high)).all(axis=0)
    spread = np.where(two_valued, high - low, extent * np.sqrt(variance))
    return Units(centre, spread, 1 / np.where(spread > 0, spread, np.inf))


def in_raw_units(layers: list[Layer], inputs: Units, outputs: Units | None) -> list[Layer]:
    """The same network, reading and answering in the data's own units.

    A change of units is itself linear, so the first and the last layer can absorb it.
    """
    layers = list(layers)
    coef = layers[0].coef * inputs.inverse[:, None]
    layers[0] = Layer(coef, layers[0].intercept - inputs.centre @ coef)
    if outputs is not None:
        coef, intercept = layers[-1]
        layers[-1] = Layer(coef * outputs.spread, intercept * outputs.spread + outputs.centre)
    return layers
