"""What a linear model minimises: the mean loss of its scores, plus a penalty."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from coursekit.linear.products import sum_of_products
from coursekit.linear.standardised import Standardised
from coursekit.losses import Loss
from coursekit.penalties import ElasticNet

LARGEST_HESSIAN = 12_000  # rows of a matrix that takes over a gigabyte
BLOCK = 8192  # rows whose features are still in the cache after they have been scored


class Strengths(ElasticNet):
    """An elastic net with a λ₁ and a λ₂ for each column of the design, 0 for the intercept's."""

    def __post_init__(self) -> None:
        """They come from a penalty that has been checked."""


@dataclass(frozen=True, eq=False)
class Objective:
    """Σ wᵢ ℓ(yᵢ, s(xᵢ)) + penalty, where the weights sum to 1.

    The `design` is X behind a column of ones, so a point is (b, a₁, …, a_d). With more than two
    classes, a point has one such row for each class. For a smooth loss, the design may be a
    `Standardised` that stands for such an array.
    """

    design: Any
    y: np.ndarray
    weights: np.ndarray
    loss: Loss
    penalty: Strengths
    n_scores: int = 1
    _latest: dict[bytes, float] = field(default_factory=dict, init=False, repr=False)

    def origin(self) -> np.ndarray:
        """The point whose intercept and coefficients are all 0."""
        width = self.design.shape[1]
        return np.zeros(width if self.n_scores == 1 else (self.n_scores, width))

    def score(self, point: np.ndarray) -> np.ndarray:
        """s(x) for each row."""
        if not np.count_nonzero(point):
            return np.zeros((*point.shape[:-1], len(self.y))).T
        if isinstance(self.design, Standardised):
            return self.design.score(point)
        return (point @ self.design.T).T

    def value(self, point: np.ndarray, score: np.ndarray | None = None) -> float:
        """The objective at a point, whose scores may be known already."""
        if score is None and len(self.y) > BLOCK:
            mean_loss = sum(block._mean_loss(block.score(point)) for block in self._blocks)
        else:
            mean_loss = self._mean_loss(self.score(point) if score is None else score)
        return self._noted(point, mean_loss + self.penalty.value(point))

    def _mean_loss(self, score: np.ndarray) -> float:
        return float(self.weights @ self.loss.value(self.y, score))

    def value_and_gradient(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        """Both at once, without L1. By blocks of rows, the design leaves memory only once."""
        gradient = self.penalty.l2 * point
        value = float(np.vdot(gradient, point)) / 2
        for block in self._blocks:
            score = block.score(point)
            value += block._mean_loss(score)
            gradient += block.loss_gradient(point, score)
        return self._noted(point, value), gradient

    def value_later(self, point: np.ndarray) -> Callable[[], float]:
        """A function that gives the value at a point, even if the caller has changed X by then."""
        if isinstance(self.design, Standardised):
            return partial(float, self._latest.get(point.tobytes()) or self.value(point))
        return partial(self.value, point)

    def _noted(self, point: np.ndarray, value: float) -> float:
        self._latest.clear()
        return self._latest.setdefault(point.tobytes(), value)

    @cached_property
    def _blocks(self) -> list["Objective"]:
        slices = (slice(first, first + BLOCK) for first in range(0, len(self.y), BLOCK))
        return [
            replace(self, design=self.design[rows], y=self.y[rows], weights=self.weights[rows])
            for rows in slices
        ]

    def pulls(self, score: np.ndarray) -> np.ndarray:
        """wᵢ ∂ℓ/∂s: how hard each row pulls on its score. Rows run along the last axis."""
        return self.loss.gradient(self.y, score).T * self.weights

    def loss_gradient(self, point: np.ndarray, score: np.ndarray | None = None) -> np.ndarray:
        """Σ wᵢ ∂ℓ/∂s · (1, xᵢ): each row pulls in proportion to its error and its features."""
        return self.pulls(self.score(point) if score is None else score) @ self.design

    def smooth_gradient(self, point: np.ndarray, score: np.ndarray | None = None) -> np.ndarray:
        """The gradient of everything but the L1 penalty."""
        return self.loss_gradient(point, score) + self.penalty.l2 * point

    def gradient(self, point: np.ndarray, score: np.ndarray | None = None) -> np.ndarray:
        """The gradient of the whole objective or, at a kink, one of its subgradients."""
        return self.loss_gradient(point, score) + self.penalty.subgradient(point)

    def curvature(self, score: np.ndarray) -> Any:
        """wᵢ ∂²ℓ/∂s² for each row. With several scores, the loss's `coupling`, weighted."""
        if self.n_scores == 1:
            return self.weights * self.loss.hessian(self.y, score)
        first, second = self.loss.coupling(self.y, score)  # type: ignore[attr-defined]
        return first.T * self.weights, second.T

    def hessian(self, curvature: Any) -> np.ndarray:
        """Σ curvatureᵢ · (1, xᵢ)(1, xᵢ)ᵀ + λ₂I, over the entries of a flattened point."""
        if self.n_scores == 1:
            matrix = gram(self.design, curvature)
            matrix.ravel()[:: len(matrix) + 1] += self.penalty.l2
            return matrix
        return _multiclass_hessian(self.design, self.penalty, *curvature)

    def margins(self, score: np.ndarray) -> np.ndarray:
        """How far each row's own class is ahead: of the other class, or of each of the others."""
        if self.n_scores == 1:
            return self.y * score
        own = self.y[:, None] == np.arange(self.n_scores)
        return (score[own][:, None] - score)[~own]

    def on_rows(self, rows: Any) -> "Objective":
        """The objective of a sample of the rows."""
        weights = self.weights[rows]
        design = self.design.T.take(rows, axis=1).T
        return replace(self, design=design, y=self.y[rows], weights=weights / weights.sum())

    def on_every(self, stride: int) -> "Objective":
        """The objective of every `stride`-th row, with no copy of the design."""
        weights = self.weights[::stride] / self.weights[::stride].sum()
        return replace(self, design=self.design[::stride], y=self.y[::stride], weights=weights)

    def on_columns(self, columns: np.ndarray) -> "Objective":
        """The objective with every other column's coefficient held at 0."""
        penalty = Strengths(self.penalty.l1[columns], self.penalty.l2[columns])
        return replace(self, design=self.design.T[columns].T, penalty=penalty)


def gram(design: np.ndarray | Standardised, weights: np.ndarray) -> np.ndarray:
    """Σ weightᵢ · xᵢxᵢᵀ over the rows."""
    if isinstance(design, Standardised):
        return design.gram(weights)
    if design.size < 20_000 and (weights == weights[0]).all():
        return weights[0] * (design.T @ design)  # with no square root, a worked example stays exact
    columns, roots = design.T, np.sqrt(weights)
    if design.size < 20_000:
        weighted = columns * roots
        return weighted @ weighted.T

    def fill(block: np.ndarray, rows: slice) -> None:
        np.multiply(columns[:, rows], roots[rows], out=block[:, : len(roots[rows])])

    return sum_of_products(len(columns), len(roots), fill)


def _multiclass_hessian(
    design: np.ndarray, penalty: Strengths, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    n_classes, width = len(first), design.shape[1]
    if n_classes * width > LARGEST_HESSIAN:
        raise ValueError(
            f"{n_classes} classes × {width} columns are more coefficients than this solver can "
            f"take at once ({LARGEST_HESSIAN:,}). Use fewer columns, or the logistic loss with an "
            "L2 penalty on standardised columns."
        )
    blocks = np.zeros((n_classes, width, n_classes, width))
    for k in range(n_classes):
        for m in range(k):
            pair = gram(design, first[k] * second[m] + first[m] * second[k])
            blocks[k, :, m] = blocks[m, :, k] = -pair
            blocks[k, :, k] += pair
            blocks[m, :, m] += pair
    # Adding one number to every class's coefficient changes no loss. Curvature that way makes the
    # matrix invertible, and keeps the sum over classes at 0, as an L2 penalty would have it.
    free = np.flatnonzero(penalty.l1 == 0)
    blocks[:, free, :, free] += np.einsum("kjkj->j", blocks)[free, None, None] / n_classes**2
    matrix = blocks.reshape(n_classes * width, -1)
    matrix.ravel()[:: len(matrix) + 1] += np.tile(penalty.l2, n_classes)
    return matrix
