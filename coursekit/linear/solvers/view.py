"""A standardised table that is never built: the small vectors are centred and scaled instead."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from coursekit.compiling import compiled
from coursekit.linear.objective import gram
from coursekit.standardising import Standardiser

LARGEST_OFFSET = 30  # in standard deviations: a product with such a column loses under two digits
SPARSE = 0.2  # with a smaller fraction of non-zero entries, sparse products are the faster


@dataclass(frozen=True, eq=False)
class StandardisedView:
    """Stands for (table − mean) · factor behind a column of ones.

    The table is the caller's own X, which saves a copy. But in one-hot columns, and in counts, most
    entries have one value. The table is then X minus each column's usual value, as a sparse matrix.
    """

    table: Any
    mean: np.ndarray
    factor: np.ndarray

    __array_ufunc__ = None  # so that NumPy leaves `vector @ self` to this class

    @classmethod
    def of(cls, X: np.ndarray, standardiser: Standardiser) -> Self | None:
        """None if the columns are so large, so small or so far from 0 that digits would be lost."""
        table, mean, factor = X, standardiser.mean, standardiser.inverse_std
        sample = np.sort(X[:: 1 + len(X) // 32], axis=0)
        usual = sample[len(sample) // 2]
        if np.mean(sample != usual) < SPARSE:
            table, mean = csr_array(_sparse_rows(X, usual), shape=X.shape), mean - usual
        elif not X.flags.forc:  # BLAS could not read it in place
            return None
        is_moderate = max(factor.max(), standardiser.std.max(), np.abs(mean).max()) < 1e100
        is_near = (np.abs(mean) * factor).max() <= LARGEST_OFFSET
        return cls(table, mean, factor) if is_moderate and is_near else None

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows, and of columns with that of ones."""
        return self.table.shape[0], len(self.mean) + 1

    def __matmul__(self, point: np.ndarray) -> np.ndarray:
        coef = (point[1:].T * self.factor).T
        score = self.table @ coef
        score += point[0] - self.mean @ coef
        return score

    def __rmatmul__(self, vector: np.ndarray) -> np.ndarray:
        total = vector.sum(axis=-1, keepdims=True)
        return np.concatenate([total, (vector @ self.table - total * self.mean) * self.factor], -1)

    def gram(self, weights: np.ndarray) -> np.ndarray:
        """Σ weightᵢ · zᵢzᵢᵀ over the rows z that the view stands for."""
        table, matrix = self.table, np.empty((self.shape[1],) * 2)
        if isinstance(table, np.ndarray):
            products = gram(table, weights)
        else:
            products = _sparse_gram(
                table.data, table.indices, table.indptr, weights, len(self.mean)
            )
        total, sums = weights.sum(), weights @ table
        centred_sums = sums - total * self.mean
        products -= np.array([sums, self.mean]).T @ np.array([self.mean, centred_sums])
        products *= self.factor
        np.multiply(products, self.factor[:, None], out=matrix[1:, 1:])
        matrix[0] = matrix[:, 0] = np.append(total, centred_sums * self.factor)
        return matrix


@compiled
def _sparse_rows(X: np.ndarray, usual: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """X − usual in CSR format. The memory that stays unused is never touched."""
    data, indices = np.empty(X.size), np.empty(X.size, np.int64)
    indptr, count = np.empty(len(X) + 1, np.int64), 0
    for i in range(len(X)):
        indptr[i] = count
        for j in range(len(usual)):
            data[count], indices[count] = X[i, j] - usual[j], j
            count += X[i, j] != usual[j]
    indptr[len(X)] = count
    return data[:count], indices[:count], indptr


@compiled
def _sparse_gram(
    data: np.ndarray, indices: np.ndarray, indptr: np.ndarray, weights: np.ndarray, width: int
) -> np.ndarray:
    """XᵀWX for a table in CSR format."""
    products = np.zeros((width, width))
    for i in range(len(weights)):
        for a in range(indptr[i], indptr[i + 1]):
            j, weighted = indices[a], weights[i] * data[a]
            for b in range(indptr[i], a + 1):
                products[j, indices[b]] += weighted * data[b]
    for j in range(width):
        for k in range(j):
            products[k, j] = products[j, k]
    return products
