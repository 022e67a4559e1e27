"""A network learns well only from numbers near 1. These take it there, and bring it back."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from coursekit.neural.network import Layer
from coursekit.standardising import Standardiser


def network_standardiser(X: np.ndarray, weights: np.ndarray) -> Standardiser:
    """The usual standardiser, except that a column of only two values is scaled by their distance.

    Otherwise a rare category would be dozens of standard deviations out, and dominate the other
    columns. The weights must be positive.
    """
    standardiser = Standardiser.fit(X, weights)
    std = standardiser.std.copy()
    candidates = np.flatnonzero(_has_two_values(X[:64]) & (std > 0))  # a few rows rule out most
    for j in candidates:
        if _has_two_values(X[:, j]):
            std[j] = np.ptp(X[:, j])
    return replace(standardiser, std=std)


def _has_two_values(X: np.ndarray) -> np.ndarray:
    return ((X.min(axis=0) == X) | (X.max(axis=0) == X)).all(axis=0)


def in_raw_units(
    standard: Sequence[Layer], inputs: Standardiser, outputs: Standardiser | None
) -> tuple[Layer, ...]:
    """The same network, read-only, for features and targets in the data's own units.

    A change of units is itself linear, so the first and the last layer can absorb it.
    """
    layers = list(standard)
    coef = layers[0].coef * inputs.inverse_std[:, None]
    layers[0] = Layer(coef, layers[0].intercept - inputs.mean @ coef)
    if outputs is not None:
        last = layers[-1]
        layers[-1] = Layer(last.coef * outputs.std, last.intercept * outputs.std + outputs.mean)
    for layer in layers:  # a step shows these very arrays to hooks
        layer.coef.flags.writeable = layer.intercept.flags.writeable = False
    return tuple(layers)
