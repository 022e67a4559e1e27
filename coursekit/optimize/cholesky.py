"""Solve with a symmetric matrix, or with a set of its rows and columns that keeps changing."""

import numpy as np
from scipy.linalg.lapack import dpotrf

from coursekit.compiling import compiled

LEAST_DAMPING = 1e-14


def cholesky(matrix: np.ndarray) -> np.ndarray:
    """An L with LLᵀ = M, for a symmetric M with no negative curvature. Ignore its upper half.

    Where M is singular, its diagonal grows by the least share that lets Cholesky's method through.
    """
    factor, failed = dpotrf(matrix.T, lower=True, clean=False)
    damping = LEAST_DAMPING
    while failed:
        if damping > 1:
            raise FloatingPointError("The numbers overflow. Rescale the features and the target.")
        diagonal = matrix.diagonal()
        padding = np.where(diagonal > 0, damping * diagonal, damping)
        factor, failed = dpotrf(matrix + np.diag(padding), lower=True, clean=False)
        damping *= 100
    return factor


class Submatrix:
    """Solves with the chosen rows and columns of a matrix.

    When one of k joins or leaves, mending the Cholesky factor takes k² operations, not k³.
    """

    def __init__(self, matrix: np.ndarray) -> None:
        self.matrix, self._size = matrix, 0
        self._factor, self._order = np.empty((0, 0)), np.empty(len(matrix), dtype=np.int64)

    def solve(self, chosen: np.ndarray, vector: np.ndarray) -> np.ndarray:
        """The x that is 0 wherever `chosen` is false, and has (Mx)ⱼ = vⱼ wherever it is true."""
        self._size = _mend(self.matrix, self._factor, self._order, self._size, chosen)
        if self._size < 0:
            order = chosen.nonzero()[0]
            size = self._size = len(order)
            room = min(size + size // 2 + 16, len(self.matrix))
            self._factor, self._order[:size] = np.empty((room, room)), order
            self._factor[:size, :size] = cholesky(self.matrix[order].take(order, axis=1))
        return _substitute(self._factor, self._order[: self._size], vector)


@compiled
def solve_once(matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """M⁻¹v for compiled loops. It is 0 if M is singular."""
    size = len(vector)
    factor, order = np.empty((size, size)), np.empty(size, np.int64)
    for j in range(size):
        if not _add(matrix, factor, order, j, j):
            size = 0
            break
    return _substitute(factor, order[:size], vector)


@compiled
def _mend(
    matrix: np.ndarray, factor: np.ndarray, order: np.ndarray, size: int, chosen: np.ndarray
) -> int:
    """Bring a factor up to date, in place. Returns its size, or −1 if it must be made anew."""
    missing = chosen.copy()
    for k in range(size - 1, -1, -1):
        missing[order[k]] = False
        if not chosen[order[k]]:
            size -= 1
            _drop(factor, order, size, k)
    for j in range(len(missing)):
        if missing[j]:
            if size == len(factor) or not _add(matrix, factor, order, size, j):
                return -1
            size += 1
    return size


@compiled
def _add(matrix: np.ndarray, factor: np.ndarray, order: np.ndarray, size: int, j: int) -> bool:
    """Give the factor a row for index j. False if that would make it singular."""
    order[size], row = j, factor[size]
    for k in range(size):
        row[k] = matrix[j, order[k]]
    _forward(factor, row, size)
    pivot = matrix[j, j] * (1 + LEAST_DAMPING)
    for k in range(size):
        pivot -= row[k] ** 2
    row[size] = np.sqrt(max(pivot, 0.0))
    return pivot > matrix[j, j] * LEAST_DAMPING / 2


@compiled
def _drop(factor: np.ndarray, order: np.ndarray, size: int, gone: int) -> None:
    """Move the later rows up, and rotate pairs of columns until the factor is a triangle again."""
    for i in range(gone, size):
        order[i] = order[i + 1]
        for k in range(i + 2):
            factor[i, k] = factor[i + 1, k]
    for k in range(gone, size):
        length = np.hypot(factor[k, k], factor[k, k + 1])
        cos, sin = factor[k, k] / length, factor[k, k + 1] / length
        for i in range(k, size):
            left, right = factor[i, k], factor[i, k + 1]
            factor[i, k], factor[i, k + 1] = cos * left + sin * right, cos * right - sin * left


@compiled(fastmath={"reassoc", "contract"})
def _forward(factor: np.ndarray, values: np.ndarray, size: int) -> None:
    """Replace v by L⁻¹v."""
    for i in range(size):
        known = 0.0
        for k in range(i):
            known += factor[i, k] * values[k]
        values[i] = (values[i] - known) / factor[i, i]


@compiled
def _substitute(factor: np.ndarray, order: np.ndarray, vector: np.ndarray) -> np.ndarray:
    values, solution = np.zeros(len(order)), np.zeros(len(vector))
    for i in range(len(order)):
        values[i] = vector[order[i]]
    _forward(factor, values, len(order))
    for i in range(len(order) - 1, -1, -1):
        found = solution[order[i]] = values[i] / factor[i, i]
        for k in range(i):
            values[k] -= found * factor[i, k]
    return solution
