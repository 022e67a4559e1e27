"""A change of variables that makes raw data easy to solve for, and leaves the minimum in place.

The solvers see centred columns of like size. The penalty is rewritten for those columns, and the
answer is translated back, so the user gets the minimum of the objective as they posed it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from scipy import linalg

from coursekit.compiling import compiled
from coursekit.linear.objective import Strengths, gram
from coursekit.linear.standardised import Standardised, typical_row

EPSILON = float(np.finfo(float).eps)
Translation: TypeAlias = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Basis:
    """New features (x − centre)/scale behind a column of ones, and the way back to X.

    If the features were first turned onto new axes, `turn_back` takes coefficients on those axes
    to coefficients on X, and `origin` is the mean of X.
    """

    design: Any
    centre: np.ndarray
    scale: np.ndarray
    origin: np.ndarray
    turn_back: Translation | None = None

    def strengths(self, l1: float, l2: float) -> Strengths:
        """The same penalty, on the new coefficients."""
        both = np.zeros((2, len(self.scale) + 1))
        with np.errstate(over="ignore"):
            both[0, 1:], both[1, 1:] = l1 / self.scale, l2 / self.scale / self.scale
        return Strengths(*np.minimum(both, 1e200))

    def model(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The coefficients and the intercept, for X as it was given."""
        coef = point[..., 1:] / self.scale
        intercept = point[..., 0] - coef @ self.centre
        if self.turn_back is None:
            return coef, intercept
        coef = self.turn_back(coef)
        return coef, intercept - coef @ self.origin


def choose_basis(X: np.ndarray, weights: np.ndarray, l1: float, l2: float) -> Basis:
    """Standardise X. If its columns are redundant, or nearly so, turn it onto independent axes.

    An L1 penalty depends on the axes, so it keeps them.
    """
    if not l1 and X.shape[1] >= len(X) > 1 and (narrow := _row_space(X, weights)):
        return narrow
    basis = standardise(X, weights)
    products = _products(basis, weights)
    if l1 or (X.shape[1] < len(X) and _well_conditioned(basis, products, l2)):
        return basis
    if l2:
        return _rotated(basis, weights)
    if 50 < X.shape[1] < len(X) and (quick := _without_repeats(basis, weights, products(1))):
        return quick
    return _independent(basis, weights)


def unbuilt_basis(X: np.ndarray, weights: np.ndarray, l2: float) -> Basis | None:
    """Standardise X without copying it. None if that would cost digits, or X needs new axes."""
    table = Standardised.of(X, weights)
    if table is None or not table.is_near():
        return None
    basis = Basis(table, table.centre, table.scale, table.centre)
    return basis if _well_conditioned(basis, _products(basis, weights), l2) else None


def summary(
    X: np.ndarray, y: np.ndarray, weights: np.ndarray, l1: float, l2: float
) -> tuple[Basis, np.ndarray] | None:
    """A few rows of equal weight, and their targets, with the same mean squared error as (X, y).

    That error depends on the table only through its products ZᵀZ, where Z = (1, X, y), so any R
    with RᵀR = ZᵀZ will do. None if the products hold too few digits to fix the minimum.
    """
    guess, spread = typical_row(X), math.sqrt(np.vdot(y, y) / len(y))
    if not 1e-100 < spread < 1e100:
        return None
    with np.errstate(over="ignore", invalid="ignore"):
        products = Standardised(X, guess, np.ones(len(guess))).gram(weights, y)
    table = Standardised.from_moments(X, guess, products[0, 1:-1], products.diagonal()[1:-1])
    if table is None:
        return None
    products -= products[0] * products[0, :, None]  # finish the centring
    factors = np.concatenate([[1.0], table.factor, [1 / spread]])
    products *= factors * factors[:, None]
    products[0], products[:, 0], products[0, 0] = 0.0, 0.0, 1.0
    basis = Basis(None, table.centre, table.scale, table.centre)
    penalty = basis.strengths(l1, l2)
    is_firm = np.maximum(penalty.l1 / spread, penalty.l2)[1:].min() > 1e-4
    if products[-1, -1] < 1e-4 or not (is_firm or _safe_cholesky(products, 1e-4) is not None):
        return None
    factor, order, rank, _ = linalg.lapack.dpstrf(products, lower=True)
    factor[:, rank:] = 0.0  # rows of zeros keep the table from passing for a wide one
    rows = np.tril(factor)[np.argsort(order)].T * np.sqrt(len(factor))
    return replace(basis, design=rows[:, :-1]), rows[:, -1] * spread


def standardise(X: np.ndarray, weights: np.ndarray) -> Basis:
    """Centre each column, and scale it to a variance of 1. A constant one becomes zeros."""
    columns = np.empty((X.shape[1] + 1, len(X)))
    columns[0], size = 1.0, max(64, 2**13 // len(columns))
    for first in range(0, len(X), size):  # blocks that stay in the cache turn over faster
        columns[1:, first : first + size] = X[first : first + size].T
    centre, scale = _standardise_rows(columns[1:], weights)
    return Basis(columns.T, centre, scale, centre)


@compiled(fastmath={"reassoc"})
def _standardise_rows(table: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centre, scale = np.empty(len(table)), np.empty(len(table))
    for j in range(len(table)):
        values = table[j]
        mean = shift = size = variance = 0.0
        for i in range(len(values)):
            mean += weights[i] * values[i]
        for i in range(len(values)):
            values[i] -= mean
            shift += weights[i] * values[i]  # what rounding left of the mean
            size += weights[i] * abs(values[i])
        unit = 1 / max(size, 1e-300)  # so that no square overflows
        for i in range(len(values)):
            variance += weights[i] * ((values[i] - shift) * unit) ** 2
        spread = np.sqrt(variance) / unit
        constant = spread < 1e-300 or (spread <= EPSILON * abs(mean) and _is_flat(values, mean))
        centre[j], scale[j] = mean + shift, 1.0 if constant else spread
        factor = 0.0 if constant else 1 / spread
        for i in range(len(values)):
            values[i] = (values[i] - shift) * factor
    return centre, scale


@compiled
def _is_flat(deviations: np.ndarray, mean: float) -> bool:
    for value in deviations:
        if abs(value - deviations[0]) > max(4 * EPSILON * abs(mean), 1e-280):
            return False
    return True


def _products(basis: Basis, weights: np.ndarray) -> Callable[[int], np.ndarray]:
    """The design's products over every k-th row, worked out when first asked for."""
    return cache(lambda k: gram(basis.design[::k], weights[::k].copy()))


def _well_conditioned(basis: Basis, products: Callable[[int], np.ndarray], l2: float) -> bool:
    ridge, n_rows = basis.strengths(0.0, l2).l2, len(basis.design)
    if ridge[1:].min() > 1e-7:
        return True
    # Columns that are independent on some of the rows are independent on all.
    strides = sorted({max(1, n_rows // (50 * len(ridge))), 1}, reverse=True)
    return len(ridge) <= n_rows and any(
        _safe_cholesky(products(k) + np.diag(ridge)) is not None for k in strides
    )


def _safe_cholesky(matrix: np.ndarray, least: float = 1e-8) -> np.ndarray | None:
    """The L with LLᵀ = matrix, unless 1 over its condition number is below `least`."""
    factor, failed = linalg.lapack.dpotrf(matrix.T, lower=True)
    if failed or not np.isfinite(matrix.trace()):
        return None
    unit = np.sqrt(matrix.diagonal())[:, None]
    return factor if linalg.lapack.dpocon(factor / unit, 1.0, uplo="L")[0] > least else None


def _principal_axes(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The singular values of a table, and its right singular vectors as rows."""
    if len(table) > table.shape[1]:
        table = np.asarray(np.linalg.qr(table, mode="r"))
    left, sizes, _ = linalg.svd(table.T, full_matrices=False, check_finite=False)
    return sizes, left.T


def _turned(table: np.ndarray, weights: np.ndarray, origin: np.ndarray, back: Translation) -> Basis:
    new = standardise(table, weights)
    return Basis(new.design, new.centre, new.scale, origin, back)


def _rotated(basis: Basis, weights: np.ndarray) -> Basis:
    """Rotate the raw columns, which leaves ‖a‖² as it is, until they are far from collinear."""
    # Taking the largest column first keeps its rounding errors out of the small ones.
    spread = basis.scale * basis.design[:, 1:].any(axis=0)
    order = np.argsort(-spread)
    centred = basis.design.T[order + 1] * spread[order, None]
    axes, table, rows = linalg.qr(centred, mode="economic", pivoting=True, overwrite_a=True)
    noise = 10 * EPSILON * np.sqrt(len(weights)) * (spread[order] @ np.abs(axes))
    table[np.abs(table).max(axis=1) < noise] = 0.0  # all that is left of a repeated column
    axes = axes[np.argsort(order)].T
    return _turned(table[:, np.argsort(rows)].T, weights, basis.centre, lambda coef: coef @ axes)


def _row_space(X: np.ndarray, weights: np.ndarray) -> Basis | None:
    """The shortest a for given scores is a combination of the centred rows: n − 1 axes are enough.

    None if the rows are too nearly redundant for this quick way to those axes.
    """
    centred = X - X[0]  # exact zeros for a constant column, which a mean might not give
    shift = weights @ centred
    centred -= shift
    products = gram(centred.T, np.ones(X.shape[1]))
    # With XXᵀ = LLᵀ, the rows of L are those of X on such axes. Centring leaves the last row no
    # axis of its own: lend it one for the factorisation, and take it back.
    products[-1, -1] += products.trace() / len(X)
    factor = _safe_cholesky(products)
    if factor is None:
        return None

    def back(coef: np.ndarray) -> np.ndarray:
        return linalg.lapack.dtrtrs(square, coef.T, lower=True, trans=1)[0].T @ centred[:-1]

    square = np.asfortranarray(factor[:-1, :-1])
    return _turned(factor[:, :-1], weights, X[0] + shift, back)


def _without_repeats(basis: Basis, weights: np.ndarray, products: np.ndarray) -> Basis | None:
    """A quick `_independent` for columns that are exact mixtures of others, as one-hot ones are.

    None if some column is only nearly such a mixture.
    """
    table, products = basis.design[:, 1:], products[1:, 1:]
    _, order, rank, _ = linalg.lapack.dpstrf(products, tol=1e-6, lower=True)
    kept, dropped = order[:rank] - 1, order[rank:] - 1
    factor = _safe_cholesky(products[kept][:, kept]) if rank and len(dropped) else None
    if factor is None:
        return None
    null = np.eye(len(order))[:, dropped]  # to become the combinations of columns that give 0
    null[kept] -= linalg.cho_solve((factor, True), products[kept][:, dropped])
    left = weights[:, None] * (table @ null)
    null[kept] -= linalg.cho_solve((factor, True), (table.T @ left)[kept])
    varies = products.diagonal() > 0
    rounding = (np.abs(basis.centre) / basis.scale * varies) @ np.abs(null)
    noise = EPSILON * (30 * np.linalg.norm(null, axis=0) + rounding)
    if (np.sqrt(weights @ (table @ null) ** 2) > noise).any():
        return None
    idle = np.linalg.qr(null / basis.scale[:, None])[0]
    ways = (np.eye(len(order))[kept] - idle[kept] @ idle.T) * varies
    # As in `_independent`, the shortest coefficients must give the same fit.
    effect = ways * basis.scale / basis.scale[kept, None]
    if np.abs(effect[:, kept] - effect[:, dropped] @ null[kept].T - np.eye(rank)).max() > 1e-9:
        return None
    design = basis.design.T[np.append(0, kept + 1)].T
    return Basis(design, np.zeros(rank), basis.scale[kept], basis.centre, lambda coef: coef @ ways)


def _independent(basis: Basis, weights: np.ndarray) -> Basis:
    """Drop the directions in which X does not vary. Of all equal fits, that gives the least ‖a‖."""
    table = basis.design[:, 1:]
    sizes, axes = _principal_axes(table * np.sqrt(weights)[:, None])
    # A column far from 0 was rounded more coarsely, for its spread, than one near 0.
    rounding = np.abs(axes) @ (np.abs(basis.centre) / basis.scale * table.any(axis=0))
    axes = axes[sizes > EPSILON * (30 * sizes[0] + rounding)]
    ways = axes / basis.scale
    if 0 < len(axes) < len(basis.scale):
        span = np.linalg.qr((axes * basis.scale).T)[0]
        shortest = (ways @ span) @ span.T
        # With columns of wildly different units, rounding in the shortest would spoil the fit.
        if np.abs((shortest * basis.scale) @ axes.T - np.eye(len(axes))).max() < 1e-9:
            ways = shortest
    ways *= table.any(axis=0)
    return _turned(table @ axes.T, weights, basis.centre, lambda coef: coef @ ways)
