"""The exact minimum of a quadratic plus an L1 penalty: the inner problem of the fast solvers."""

from collections.abc import Callable

import numpy as np
from scipy.linalg.blas import dtrsv
from scipy.linalg.lapack import dpotrs

from coursekit.compiling import compiled
from coursekit.optimize.cholesky import Submatrix, cholesky


def factorise(matrix: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """The function v ↦ M⁻¹v, for a symmetric M with no negative curvature, singular or not."""
    factor = cholesky(matrix)

    def solve(vector: np.ndarray) -> np.ndarray:
        if vector.size == len(factor):  # twice as fast as LAPACK, for a single vector
            halfway = dtrsv(factor, vector.ravel(), lower=True)
            return dtrsv(factor, halfway, lower=True, trans=1).reshape(vector.shape)
        return dpotrs(factor, vector.reshape(len(factor), -1), lower=True)[0].reshape(vector.shape)

    return solve


def minimise_quadratic(
    system: Submatrix, gradient: np.ndarray, start: np.ndarray, l1: np.ndarray
) -> np.ndarray:
    r"""The x that minimises :math:`g^\top d + \frac12 d^\top H d + \sum_j \lambda_j |x_j|`, where
    d = x − start and H is the matrix of `system`.

    Coordinate descent is quick to find which coordinates are 0 and the signs of the others, but
    crawls on correlated features. Given the signs, the minimum solves a linear system. The two
    take turns until they agree.

    >>> minimise_quadratic(Submatrix(np.eye(2)), np.array([-3.0, -0.5]), np.zeros(2), np.ones(2))
    array([2., 0.])
    """
    hessian, point, slope = system.matrix, start.copy(), gradient.copy()
    for _ in range(100 + len(point)):
        if coordinate_sweeps(hessian, slope, point, l1, 6):
            break
        while not _slide(system, slope, point, l1):
            pass
        signs = np.sign(point)
        coordinate_sweeps(hessian, slope, point, l1, 1)
        if (np.sign(point) == signs).all():
            break
    return point


@compiled(error_model="numpy")
def coordinate_sweeps(
    hessian: np.ndarray, slope: np.ndarray, point: np.ndarray, l1: np.ndarray, n_sweeps: int
) -> bool:
    """Coordinate descent, in place on the point and its slope. Has it come to rest?"""
    for _ in range(n_sweeps):
        movement = size = 0.0
        for j in range(len(point)):
            curvature = hessian[j, j]
            if curvature <= 0:
                continue
            pull = curvature * point[j] - slope[j]
            # A pull that beats λ by rounding alone must not spoil an exact zero.
            wins = abs(pull) > l1[j] * (1 + 1e-12)
            new = (pull - np.copysign(l1[j], pull)) * (1 / curvature) if wins else 0.0
            move = new - point[j]
            if move != 0:
                point[j] = new
                add_row(slope, move, hessian, j)
            movement += curvature * move * move
            size += curvature * new * new
        if movement <= 1e-26 * size:
            return True
    return False


def _slide(system: Submatrix, slope: np.ndarray, point: np.ndarray, l1: np.ndarray) -> bool:
    """Head for the minimum with the present signs, in place. False if a coordinate hit 0 first."""
    move = system.solve((point != 0) | (l1 == 0), -slope - l1 * np.sign(point))
    return _advance(system.matrix, slope, point, l1, move)


@compiled
def _advance(
    hessian: np.ndarray, slope: np.ndarray, point: np.ndarray, l1: np.ndarray, move: np.ndarray
) -> bool:
    share, first = 1.0, -1
    for j in range(len(point)):
        if l1[j] > 0 and point[j] * (point[j] + share * move[j]) < 0:
            share, first = -point[j] / move[j], j
    for j in range(len(point)):
        step = -point[j] if j == first else share * move[j]
        if step != 0:
            point[j] += step
            add_row(slope, step, hessian, j)
    return first < 0


@compiled(fastmath={"contract"})
def add_row(slope: np.ndarray, move: float, hessian: np.ndarray, j: int) -> None:
    """What a move of coordinate j does to the slope."""
    for k in range(len(slope)):
        slope[k] += move * hessian[j, k]
