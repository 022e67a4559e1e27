"""A training problem as the user posed it, checked and ready for any solver."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from coursekit.linear.conditioning import Basis, choose_basis, summary, unbuilt_basis
from coursekit.linear.objective import Objective, Strengths
from coursekit.losses import Absolute, Hinge, Huber, Loss, MulticlassHinge, Squared

LARGE_TABLE = 50_000  # entries: a smaller table is quicker to copy than to work around
MANY_ROWS = 200  # of a wide table: with fewer, it is quick to turn onto one axis for each row
Posed: TypeAlias = tuple[Objective, Basis, float]  # with the level that was taken off y


@dataclass(frozen=True, eq=False)
class Problem:
    """The rows of positive weight (`kept` marks them), a loss, and λ₁ and λ₂."""

    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    kept: np.ndarray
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
        strengths: tuple[float, float],
        n_scores: int = 1,
    ) -> "Problem":
        """Drop the rows of weight 0, and make the other weights sum to 1, in place."""
        weights /= weights.max()
        kept = weights > 0
        if not kept.all():
            X, y, weights = X[kept], y[kept], weights[kept]
        weights /= weights.sum()
        return cls(X, y, weights, kept, loss, *strengths, n_scores)

    @cached_property
    def rows(self) -> np.ndarray:
        """Where each row stood in the table as it was given."""
        return np.flatnonzero(self.kept)

    @property
    def is_regression(self) -> bool:
        """Is y a number rather than a class?"""
        return isinstance(self.loss, Squared | Absolute | Huber)

    @property
    def has_kinks(self) -> bool:
        """Is the loss without a gradient somewhere?"""
        return isinstance(self.loss, Absolute | Hinge | MulticlassHinge)

    @property
    def can_run_away(self) -> bool:
        """Would separable classes leave the objective without a minimum?"""
        return not (self.is_regression or self.has_kinks or self.l1 or self.l2)

    def as_given(self) -> Objective:
        """The objective on the raw columns."""
        design = np.column_stack([np.ones(len(self.X)), self.X])
        penalised = np.arange(design.shape[1]) > 0
        penalty = Strengths(self.l1 * penalised, self.l2 * penalised)
        return Objective(design, self.y.copy(), self.weights, self.loss, penalty, self.n_scores)

    @property
    def is_broad(self) -> bool:
        """Is it smooth and held by λ₂, and so wide that any matrix is best avoided?"""
        is_large = self.X.shape[1] >= len(self.X) >= MANY_ROWS
        return is_large and self.l2 > 0 and not (self.l1 or self.has_kinks)

    def conditioned(self, relaxed: float = 1.0) -> Posed:
        """The objective in a good basis.

        The basis stays good if λ₂ is multiplied by `relaxed`. A large table is not copied if that
        can be helped.
        """
        X, weights, l1, l2 = self.X, self.weights, self.l1, relaxed * self.l2
        basis, (y, level) = None, self._centred_targets()
        is_large = X.size >= LARGE_TABLE and len(X) > 2 * X.shape[1]
        if is_large and isinstance(self.loss, Squared):
            # Many columns for the rows are often redundant, and then a summary needs a penalty.
            is_tall = len(X) > (5 if l1 or l2 else 10) * X.shape[1]
            if is_tall and (short := summary(X, y, weights, l1, l2)):
                basis, y = short
                weights = np.full(len(y), 1 / len(y))
        elif is_large and not (self.has_kinks or l1):
            basis = unbuilt_basis(X, weights, l2)
        return self._posed(basis or choose_basis(X, weights, l1, l2), y, weights, level)

    def unbuilt(self) -> Posed | None:
        """The same with no copy of X, whatever its shape. None if X needs more care."""
        basis, (y, level) = unbuilt_basis(self.X, self.weights, self.l2), self._centred_targets()
        return self._posed(basis, y, self.weights, level) if basis else None

    def _centred_targets(self) -> tuple[np.ndarray, float]:
        if not self.is_regression:
            return self.y, 0.0
        y = self.y - self.y[0]  # exact zeros for a constant y
        shift = self.weights @ y
        y -= shift
        return y, float(self.y[0] + shift)

    def _posed(self, basis: Basis, y: np.ndarray, weights: np.ndarray, level: float) -> Posed:
        penalty = basis.strengths(self.l1, self.l2)
        return Objective(basis.design, y, weights, self.loss, penalty, self.n_scores), basis, level
