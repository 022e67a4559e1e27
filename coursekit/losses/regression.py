"""Losses for predicting a number."""

from dataclasses import dataclass

import numpy as np

from coursekit.checks import check_number
from coursekit.losses.base import Loss


@dataclass(frozen=True)
class Squared(Loss):
    """½(y − s)²"""

    def value(self, y: np.ndarray, score: np.ndarray) -> np.ndarray:
        return 0.5 * (y - score) ** 2

    def gradient(self, y: np.ndarray, score: np.ndarray) -> np.ndarray:
        return score - y

    def hessian(self, y: np.ndarray, score: np.ndarray) -> np.ndarray:
        return np.ones_like(score, dtype=float)


@dataclass(frozen=True)
class Absolute(Loss):
    """`|y − s|`"""

    def value(self, y: np.ndarray, score: np.ndarray) -> np.ndarray:
        return np.abs(y - score)

    def gradient(self, y: np.ndarray, score: np.ndarray) -> np.ndarray:
        return np.sign(score - y)

    def hessian(self, y: np.ndarray, score: np.ndarray) -> np.ndarray:
        return np.zeros_like(score, dtype=float)


@dataclass(frozen=True)
class Huber(Loss):
    """½(y − s)² while `|y − s|` ≤ δ, and δ(`|y − s|` − ½δ) beyond.

    Parameters
    ----------
    delta : float, default=1.0
        The error δ at which the parabola turns into a line, in the units of y.
    """

    delta: float = 1.0

    def __post_init__(self) -> None:
        check_number("delta", self.delta, above=0)

    def value(self, y: np.ndarray, score: np.ndarray) -> np.ndarray:
        error = np.abs(y - score)
        capped = np.minimum(error, self.delta)
        return capped * (error - 0.5 * capped)

    def gradient(self, y: np.ndarray, score: np.ndarray) -> np.ndarray:
        return np.clip(score - y, -self.delta, self.delta)

    def hessian(self, y: np.ndarray, score: np.ndarray) -> np.ndarray:
        return np.where(np.abs(y - score) <= self.delta, 1.0, 0.0)
