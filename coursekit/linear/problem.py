"""A training problem as the user posed it, checked and ready for any solver."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from coursekit.linear.objective import ColumnPenalty, LinearObjective
from coursekit.losses import Absolute, Hinge, Huber, Loss, MulticlassHinge, Squared
from coursekit.penalties import Penalty


@dataclass(frozen=True, eq=False)
class Problem:
    """The examples of positive weight, a loss, and the strengths λ₁ and λ₂.

    `rows` says where each example stood in the table as it was given.
    """

    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    rows: np.ndarray
    loss: Loss
    l1: float
    l2: float
    n_scores: int

    @classmethod
    def of(
        cls,
        X: np.ndarray,
        y: np.ndarray,
        weights: np.ndarray,
        loss: Loss,
        penalty: Penalty | None,
        n_scores: int = 1,
    ) -> Self:
        """Drop the rows of weight 0, and make the other weights sum to 1."""
        weights = weights / weights.max()
        rows = np.flatnonzero(weights > 0)
        if len(rows) < len(X):
            X, y, weights = X[rows], y[rows], weights[rows]
        l1, l2 = penalty.strengths() if penalty else (0.0, 0.0)
        return cls(X, y, weights / weights.sum(), rows, loss, l1, l2, n_scores)

    @property
    def is_regression(self) -> bool:
        """Is y a number rather than a class?"""
        return isinstance(self.loss, Squared | Absolute | Huber)

    @property
    def is_differentiable(self) -> bool:
        """Has the loss a gradient everywhere?"""
        return not isinstance(self.loss, Absolute | Hinge | MulticlassHinge)

    @property
    def may_be_unbounded(self) -> bool:
        """Would separable classes make the coefficients grow without end?"""
        return self.is_differentiable and not (self.is_regression or self.l1 or self.l2)

    def objective(self) -> LinearObjective:
        """The objective on the raw columns."""
        design = np.column_stack([np.ones(len(self.X)), self.X])
        penalised = np.arange(design.shape[1]) > 0
        penalty = ColumnPenalty(self.l1 * penalised, self.l2 * penalised)
        return LinearObjective(
            design, self.y.copy(), self.weights, self.loss, penalty, self.n_scores
        )
