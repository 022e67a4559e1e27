"""How the coefficients of least squares change as the penalty is relaxed."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from coursekit.checks import check_number
from coursekit.compiling import compiled
from coursekit.inputs import training_data
from coursekit.linear.estimators import LinearRegressor
from coursekit.linear.objective import Objective, Strengths, gram
from coursekit.linear.problem import Problem
from coursekit.linear.shrinking import newcomers
from coursekit.linear.steps import PathStep
from coursekit.losses import Squared
from coursekit.optimize.cholesky import Submatrix
from coursekit.optimize.quadratic import add_row, coordinate_sweeps, factorise, minimise_quadratic
from coursekit.tracing import Steps, Stop


def regularization_path(
    X: ArrayLike,
    y: ArrayLike,
    strengths: ArrayLike | None = None,
    *,
    l1_ratio: float = 1.0,
    n_strengths: int = 100,
    eps: float | None = None,
    sample_weight: ArrayLike | None = None,
) -> Steps[PathStep]:
    r"""Minimise :math:`\frac{1}{2n} \sum_i (y_i - s(x_i))^2 + \lambda (\rho \|a\|_1 +
    \frac{1 - \rho}{2} \|a\|^2)` for each strength λ, from the largest down.

    Each fit starts from the one before. X is used as it is, so standardise it first.

    Parameters
    ----------
    strengths : array or None
        The values of λ. If None, `n_strengths` of them, evenly spaced in logarithm, from the
        smallest λ that selects nothing down to `eps` times that. Ridge always selects everything:
        it starts where the coefficients have shrunk about a hundredfold.
    l1_ratio : float
        ρ: 1 for the lasso, 0 for ridge, and between them the elastic net.
    eps : float or None
        If None, 1e-3, or 1e-6 for ridge.

    Examples
    --------
    >>> X, y = [[-1, -1], [-1, 1], [1, -1], [1, 1]], [-3, -1, 1, 3]
    >>> for step in regularization_path(X, y, n_strengths=3, eps=0.25):
    ...     print(step.strength, step.coef, step.entered)
    2.0 [0. 0.] ()
    1.0 [1. 0.] (0,)
    0.5 [1.5 0.5] (1,)
    """
    ratio = check_number("l1_ratio", l1_ratio, at_least=0, at_most=1)
    problem = Problem.of(
        *training_data(LinearRegressor(), X, y, sample_weight, order=None),
        Squared(),
        (ratio, 1 - ratio),
    )
    unit, basis, level = problem.conditioned(relaxed=1e-12)
    if strengths is None:
        grid = _grid(unit, ratio, n_strengths, eps)
    else:
        grid = sorted(check_number("strength", s, at_least=0) for s in np.ravel(strengths).tolist())
        grid.reverse()
    if not grid:
        raise ValueError("strengths is empty. Give at least one, or None for the usual grid.")

    selected, t = np.zeros(problem.X.shape[1], dtype=bool), 0
    for points in _solutions(unit, np.array(grid, dtype=float)):
        coefs, intercepts = basis.model(points)
        coefs.flags.writeable = False
        fits = zip(points, coefs, intercepts + level, selection(coefs), strict=True)
        for point, coef, intercept, now_selected in fits:
            entered, left = _changes(selected, now_selected, point if ratio else None)
            yield PathStep.from_frozen(
                iteration=t,
                coef=coef,
                intercept=intercept,
                _objective=partial(_value, unit, grid[t], point),
                strength=grid[t],
                entered=entered,
                left=left,
            )
            selected, t = now_selected, t + 1
    return Stop("finished", f"All {len(grid)} strengths were fitted.")


def selection(coefs: np.ndarray) -> np.ndarray:
    """Which features are in the model. `coefs` has a row for each strength."""
    return coefs != 0


def largest_strength(unit: Objective) -> float:
    """The smallest λ that selects nothing: the hardest pull on any coefficient, when all are 0."""
    pulls = np.abs((unit.weights * unit.y) @ unit.design)
    return float((pulls[1:] / unit.penalty.l1[1:]).max())


def _grid(unit: Objective, ratio: float, n_strengths: int, eps: float | None) -> list[float]:
    n_strengths = check_number("n_strengths", n_strengths, at_least=1, whole=True)
    eps = check_number("eps", (1e-3 if ratio else 1e-6) if eps is None else eps, above=0, below=1)
    if ratio:
        top = largest_strength(unit)
    else:
        variances = np.einsum("i,ij,ij->j", unit.weights, unit.design, unit.design)
        top = 100 * float((variances[1:] / unit.penalty.l2[1:]).sum())
    # With a constant y, or constant columns, every λ gives the same zeros.
    return ((top or 1.0) * eps ** np.linspace(0, 1, n_strengths)).tolist()


def _changes(
    before: np.ndarray, now: np.ndarray, point: np.ndarray | None
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The columns that have entered and those that have left, the largest at `point` first."""
    if before.tobytes() == now.tobytes():  # the usual case, and the quickest test for it
        return (), ()
    changed = (before != now).nonzero()[0].tolist()
    if point is not None and len(changed) > 1:
        changed.sort(key=lambda j: -abs(point[j + 1]))
    return tuple(j for j in changed if now[j]), tuple(j for j in changed if before[j])


def _solutions(unit: Objective, grid: np.ndarray) -> Iterator[np.ndarray]:
    """The minimum for each multiple of the penalty of `unit`, as rows, a stretch at a time."""
    n_rows, width = unit.design.shape
    l1, l2 = unit.penalty.l1, unit.penalty.l2
    sparse, ridged = l1.any(), l2.any()
    # On a wide table, only the columns that have asked to move take part.
    columns = np.arange(1 if sparse and width > max(n_rows, 50) else width)
    part = unit if len(columns) == width else unit.on_columns(columns)
    hessian, at_zero = _quadratic(part)
    # On a narrow table, many sweeps cost less than one exact solve.
    n_sweeps = 300 if part is unit and width <= 50 and sparse and not ridged else 0
    points, t, system = np.zeros((len(grid), width)), 0, Submatrix(hessian)
    while t < len(grid):
        first, t = t, _coast(hessian, at_zero, l1, grid, points, t, n_sweeps)
        while t < len(grid):
            matrix = hessian + np.diag(grid[t] * l2[columns]) if ridged else hessian
            found = points[t, columns]
            slope = at_zero + matrix @ found
            if sparse:
                system = system if system.matrix is matrix else Submatrix(matrix)
                found = minimise_quadratic(system, slope, found, grid[t] * l1[columns])
            else:
                found = found - factorise(matrix)(slope)
            points[t, columns] = found
            if len(columns) == width:
                break
            wanted = newcomers(part.pulls(part.score(found)) @ unit.design, grid[t] * l1, columns)
            if not len(wanted):
                break
            columns = np.append(columns, wanted)
            part = unit.on_columns(columns)
            hessian, at_zero = _quadratic(part)
        t += 1
        yield points[first:t]


def _quadratic(part: Objective) -> tuple[np.ndarray, np.ndarray]:
    """The Hessian of the mean squared loss, and its gradient at 0."""
    at_zero = -(part.weights * part.y) @ part.design
    at_zero[0] = 0.0  # y is centred
    return np.ascontiguousarray(gram(part.design, part.weights)), at_zero


@compiled
def _coast(
    hessian: np.ndarray,
    at_zero: np.ndarray,
    l1: np.ndarray,
    grid: np.ndarray,
    points: np.ndarray,
    first: int,
    n_sweeps: int,
) -> int:
    """Guess each point from the two before it, and settle it by coordinate descent, in place.

    Returns the first one that `n_sweeps` sweeps do not settle.
    """
    slope, strengths = at_zero.copy(), l1.copy()
    for t in range(first, len(grid)):
        # Between two changes of its selection, the lasso's path is a straight line.
        known = t > 1 and grid[t - 1] < grid[t - 2]
        stride = (grid[t - 1] - grid[t]) / (grid[t - 2] - grid[t - 1]) if known else 0.0
        for j in range(len(l1) if t else 0):
            last = points[t - 1, j]
            ahead = last + stride * (last - points[t - 2, j])
            points[t, j] = ahead if ahead * last > 0 else 0.0
        if not n_sweeps:
            return t
        for j in range(len(l1)):
            slope[j], strengths[j] = at_zero[j], grid[t] * l1[j]
        for j in range(len(l1)):
            add_row(slope, points[t, j], hessian, j)
        if not coordinate_sweeps(hessian, slope, points[t], strengths, n_sweeps):
            return t
    return len(grid)


def _value(unit: Objective, strength: float, point: Any) -> float:
    penalty = Strengths(strength * unit.penalty.l1, strength * unit.penalty.l2)
    return replace(unit, penalty=penalty).value(point)
