"""A standardised table that is never built: the small vectors are centred and scaled instead."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from coursekit.compiling import compiled
from coursekit.linear.products import sum_of_products

LARGEST_OFFSET = 30  # in standard deviations: a product with such a column loses under two digits


@dataclass(frozen=True, eq=False)
class Standardised:
    """Stands for (X − centre)·factor behind a column of ones. X is the caller's own array."""

    X: np.ndarray
    centre: np.ndarray
    factor: np.ndarray

    __array_ufunc__ = None  # so that NumPy leaves `pulls @ self` to this class

    @classmethod
    def of(cls, X: np.ndarray, weights: np.ndarray) -> "Standardised | None":
        """None if a column is too large, too small or too flat to measure in one pass."""
        if not X.flags.forc:
            return None
        guess = typical_row(X)
        return cls.from_moments(X, guess, *_moments(X, weights, guess))

    @classmethod
    def from_moments(
        cls, X: np.ndarray, guess: np.ndarray, shift: np.ndarray, squares: np.ndarray
    ) -> "Standardised | None":
        """The same, from the mean and the mean square of each column's distance from a guess."""
        if not (squares + np.abs(guess)).max() < 1e100:
            return None
        variance = squares - shift**2
        varies = variance > 0.01 * squares + (1e-13 * guess) ** 2 + 1e-200
        if not varies.all() and any((X[:, j] != guess[j]).any() for j in np.flatnonzero(~varies)):
            return None
        return cls(X, guess + shift, varies / np.sqrt(np.where(varies, variance, 1.0)))

    @property
    def scale(self) -> np.ndarray:
        """The standard deviation of each column, or 1 for a constant one."""
        return 1 / np.where(self.factor > 0, self.factor, 1.0)

    def is_near(self) -> bool:
        """Is every column near enough to 0 for products to be centred afterwards?"""
        return bool((np.abs(self.centre) * self.factor <= LARGEST_OFFSET).all())

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows, and of columns with that of ones."""
        return len(self.X), self.X.shape[1] + 1

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, rows: slice) -> "Standardised":
        """Some of the rows, still unbuilt. A sample that BLAS cannot read in place is copied."""
        X = self.X[rows]
        return Standardised(X if X.itemsize in X.strides else X.copy(), self.centre, self.factor)

    def score(self, point: np.ndarray) -> np.ndarray:
        """The product with a point. With a row of `point` for each class, a column for each."""
        coef = point[..., 1:] * self.factor
        score = (coef @ self.X.T).T
        score += point[..., 0] - coef @ self.centre
        return score

    def __rmatmul__(self, pulls: np.ndarray) -> np.ndarray:
        total = pulls.sum(axis=-1, keepdims=True)
        return np.concatenate([total, (pulls @ self.X - total * self.centre) * self.factor], -1)

    def gram(self, weights: np.ndarray, y: Any = None) -> np.ndarray:
        """Σ weightᵢ · zᵢzᵢᵀ over the rows z, with y as a last column if it is given.

        The rows are centred a block at a time, so this is accurate at any offset.
        """

        def fill(block: np.ndarray, rows: slice) -> None:
            _fill(block, self.X[rows], weights[rows], self.centre, self.factor)
            if y is not None:
                np.multiply(y[rows], block[0, : len(y[rows])], out=block[-1, : len(y[rows])])

        return sum_of_products(self.shape[1] + (y is not None), len(weights), fill)


def typical_row(X: np.ndarray) -> np.ndarray:
    """Each column's median on a few rows. Measured from there, a constant gives exact zeros."""
    few = np.sort(X[:: 1 + len(X) // 9], axis=0)
    return few[len(few) // 2].copy()


@compiled(fastmath={"reassoc", "contract"})
def _moments(X: np.ndarray, weights: np.ndarray, guess: np.ndarray) -> tuple[np.ndarray, ...]:
    """The mean and the mean square of each column's distance from a guess."""
    shift, squares = np.zeros(len(guess)), np.zeros(len(guess))
    if X.flags.c_contiguous:
        for i in range(len(X)):
            for j in range(len(guess)):
                shift[j] += weights[i] * (X[i, j] - guess[j])
                squares[j] += weights[i] * (X[i, j] - guess[j]) ** 2
    else:  # stored by column, as a data frame is
        for j in range(len(guess)):
            mean = square = 0.0
            for i in range(len(X)):
                mean += weights[i] * (X[i, j] - guess[j])
                square += weights[i] * (X[i, j] - guess[j]) ** 2
            shift[j], squares[j] = mean, square
    return shift, squares


@compiled
def _fill(
    block: np.ndarray, X: np.ndarray, weights: np.ndarray, centre: np.ndarray, factor: np.ndarray
) -> None:
    """Write a column of the block for each row of X: (1, (x − centre)·factor) · √weight."""
    roots = block[0]
    for i in range(len(X)):
        roots[i] = np.sqrt(weights[i])
    for j in range(len(centre)):
        built, mean, unit = block[j + 1], centre[j], factor[j]
        for i in range(len(X)):
            built[i] = (X[i, j] - mean) * unit * roots[i]
