"""A change of variables that makes raw data easy to solve for, and leaves the minimum in place.

The solvers see centred columns of like size. The penalty is rewritten for those columns, and the
answer is translated back, so the user gets the minimum of the objective as they posed it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import linalg

from coursekit.linear.base import Coefficients
from coursekit.linear.objective import ColumnPenalty, LinearObjective, gram
from coursekit.linear.problem import Problem
from coursekit.linear.solvers.view import StandardisedView, standardised_design
from coursekit.standardising import EPSILON, Standardiser

LARGE_TABLE = 200_000  # entries: a smaller table is quicker to copy than to view


@dataclass(frozen=True, eq=False)
class Basis:
    """New features, standardised and behind a column of ones, and the way back to X.

    If X was first centred at `origin` and rotated, `unrotate` takes coefficients on the new axes
    to coefficients on X.
    """

    design: Any
    standardiser: Standardiser
    origin: np.ndarray | None = None
    unrotate: Callable[[np.ndarray], np.ndarray] | None = None

    @property
    def scale(self) -> np.ndarray:
        """The standard deviation of each feature, or 1 for a constant one."""
        return np.where(self.standardiser.std > 0, self.standardiser.std, 1.0)

    def penalty(self, l1: float, l2: float) -> ColumnPenalty:
        """The same penalty, on the new coefficients."""
        scale = np.append(np.inf, self.scale)
        with np.errstate(over="ignore"):
            return ColumnPenalty(
                np.minimum(l1 / scale, 1e200), np.minimum(l2 / scale / scale, 1e200)
            )


@dataclass(frozen=True, eq=False)
class Preconditioned:
    """The objective in a good basis. For a regression, `y_mean` has been taken off the targets."""

    objective: LinearObjective
    basis: Basis
    y_mean: float

    def model(self, point: np.ndarray) -> Coefficients:
        """The coefficients and the intercept, for X and y as they were given."""
        basis = self.basis
        coef = point[..., 1:] * basis.standardiser.inverse_std
        intercept = point[..., 0] - coef @ basis.standardiser.mean + self.y_mean
        if basis.unrotate is None:
            return Coefficients(coef, intercept)
        coef = basis.unrotate(coef)
        return Coefficients(coef, intercept - coef @ basis.origin)


def precondition(problem: Problem, least_l2: float | None = None) -> Preconditioned:
    """Pose the problem in a basis that is good for its λ₂, or for any down to `least_l2`."""
    y, y_mean, weights = problem.y, 0.0, problem.weights
    if problem.is_regression:
        y_mean = float(y[0] + weights @ (y - y[0]))  # exact for a constant y
        y = y - y_mean
    basis = choose_basis(
        problem.X, weights, problem.l1, problem.l2 if least_l2 is None else least_l2
    )
    penalty = basis.penalty(problem.l1, problem.l2)
    objective = LinearObjective(basis.design, y, weights, problem.loss, penalty, problem.n_scores)
    return Preconditioned(objective, basis, y_mean)


def choose_basis(X: np.ndarray, weights: np.ndarray, l1: float, l2: float) -> Basis:
    """Standardise X. If its columns are redundant, or nearly so, rotate it onto independent axes.

    An L1 penalty depends on the axes, so it keeps them.
    """
    is_wide = X.shape[1] >= len(X)
    if is_wide and not l1 and (narrow := _row_space(X, weights)):
        return narrow
    view = StandardisedView.of(X, weights) if X.size >= LARGE_TABLE and not is_wide else None
    basis = Basis(view, view.standardiser) if view else _standardised(X, weights)
    if l1 or (not is_wide and _is_well_conditioned(basis, weights, l2)):
        return basis
    if view:
        basis = _standardised(X, weights)
    return _pivoted_qr(basis, weights) if l2 else _principal_components(basis, weights)


def _standardised(X: np.ndarray, weights: np.ndarray) -> Basis:
    standardiser = Standardiser.fit(X, weights)
    return Basis(standardised_design(X, standardiser), standardiser)


def _rotated(table: np.ndarray, weights: np.ndarray, origin: np.ndarray, unrotate: Any) -> Basis:
    return replace(_standardised(table, weights), origin=origin, unrotate=unrotate)


def _is_well_conditioned(basis: Basis, weights: np.ndarray, l2: float) -> bool:
    ridge = basis.penalty(0.0, l2).l2
    if ridge[1:].min() > 1e-7:
        return True
    return _safe_cholesky(gram(basis.design, weights) + np.diag(ridge)) is not None


def _safe_cholesky(matrix: np.ndarray) -> np.ndarray | None:
    """The L with LLᵀ = matrix, unless the matrix has a condition number above about 10⁸."""
    factor, failed = linalg.lapack.dpotrf(matrix.T, lower=True)
    if failed or not np.isfinite(matrix.trace()):
        return None
    unit = np.sqrt(matrix.diagonal())[:, None]
    reciprocal_condition, _ = linalg.lapack.dpocon(factor / unit, 1.0, uplo="L")
    return factor if reciprocal_condition > 1e-8 else None


def _pivoted_qr(basis: Basis, weights: np.ndarray) -> Basis:
    """Under L2: rotate the raw columns, which preserves ‖a‖², until they are not collinear."""
    # Taking the largest column first keeps its rounding errors out of the small ones.
    std = basis.standardiser.std
    order = np.argsort(-std)
    centred = basis.design.T[order + 1] * std[order, None]
    axes, table, rows = linalg.qr(centred, mode="economic", pivoting=True, overwrite_a=True)
    noise = 10 * EPSILON * np.sqrt(len(weights)) * (std[order] @ np.abs(axes))
    table[np.abs(table).max(axis=1) < noise] = 0.0  # all that is left of a repeated column
    axes, table = axes[np.argsort(order)].T, table[:, np.argsort(rows)].T
    return _rotated(table, weights, basis.standardiser.mean, lambda coef: coef @ axes)


def _principal_components(basis: Basis, weights: np.ndarray) -> Basis:
    """With no penalty: drop the directions in which X does not vary. That gives the least ‖a‖."""
    table, mean, scale = basis.design[:, 1:], basis.standardiser.mean, basis.scale
    weighted, varies = table * np.sqrt(weights)[:, None], basis.standardiser.std > 0
    if len(table) > table.shape[1]:
        weighted = np.asarray(np.linalg.qr(weighted, mode="r"))
    _, singular_values, axes = np.linalg.svd(weighted, full_matrices=False)
    # A column far from 0 was rounded more coarsely, for its spread, than one near 0.
    rounding = np.abs(axes) @ (np.abs(mean) / scale * varies)
    axes = axes[singular_values > EPSILON * (30 * singular_values[0] + rounding)]
    to_coef = axes / scale
    if 0 < len(axes) < len(scale):
        span = np.linalg.qr((axes * scale).T).Q
        shortest = (to_coef @ span) @ span.T
        # With columns of wildly different units, rounding in the shortest would spoil the fit.
        if np.abs((shortest * scale) @ axes.T - np.eye(len(axes))).max() < 1e-9:
            to_coef = shortest
    to_coef *= varies
    return _rotated(table @ axes.T, weights, mean, lambda coef: coef @ to_coef)


def _row_space(X: np.ndarray, weights: np.ndarray) -> Basis | None:
    """The shortest a for given scores is a combination of the centred rows: n − 1 axes are enough.

    On 300 Ames houses with all products of features, ridge then takes half as long as with a QR
    factorisation. None if the rows are too nearly redundant for this way to those axes.
    """
    centred = X - X[0]  # exact zeros for a constant column, which a mean might not give
    shift = weights @ centred
    centred -= shift
    with np.errstate(over="ignore", invalid="ignore"):
        products = centred @ centred.T
    # With XXᵀ = LLᵀ, the rows of L are those of X on such axes. Centring leaves the last row no
    # axis of its own: add one for the factorisation, and drop it afterwards.
    products[-1, -1] += products.trace() / len(X)
    if (factor := _safe_cholesky(products)) is None:
        return None
    square = np.asfortranarray(factor[:-1, :-1])

    def unrotate(coef: np.ndarray) -> np.ndarray:
        combination = linalg.solve_triangular(square, coef.T, "T", lower=True, check_finite=False)
        return combination.T @ centred[:-1]

    return _rotated(factor[:, :-1], weights, X[0] + shift, unrotate)
