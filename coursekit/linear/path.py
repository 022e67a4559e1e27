"""How the coefficients of least squares change as the penalty is relaxed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from coursekit.checks import check_number
from coursekit.inputs import training_data
from coursekit.linear.docs import documented
from coursekit.linear.estimators import LinearRegressor
from coursekit.linear.objective import ColumnPenalty, LinearObjective, gram
from coursekit.linear.problem import Problem
from coursekit.linear.solvers.cholesky import factorise
from coursekit.linear.solvers.iterate import Iterate
from coursekit.linear.solvers.lasso import minimise_quadratic
from coursekit.linear.solvers.preconditioning import Preconditioned, precondition
from coursekit.linear.solvers.proximal_newton import proximal_newton
from coursekit.linear.solvers.working_set import needs_working_set, working_set
from coursekit.linear.steps import PathStep
from coursekit.losses import Squared
from coursekit.penalties import ElasticNet
from coursekit.tracing import Steps, Stop


@documented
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
    $X
    $y
    strengths : array-like, optional
        The values of λ. By default they are evenly spaced in logarithm, from the smallest λ that
        selects nothing. Ridge always selects everything, so it starts where the coefficients have
        shrunk about a hundredfold.
    l1_ratio : float, default=1.0
        The fraction ρ: 1 for the lasso, 0 for ridge, and between them the elastic net.
    n_strengths : int, default=100
        The number of default strengths.
    eps : float, optional
        The last default strength divided by the first: 1e-3, or 1e-6 for ridge.
    $sample_weight

    Yields
    ------
    PathStep
        One for each strength, with the fields `iteration`, `strength`, `coef`, `intercept`,
        `objective`, and the columns that have just `entered` or `left` the model.

    Examples
    --------
    >>> X, y = [[-1, -1], [-1, 1], [1, -1], [1, 1]], [-3, -1, 1, 3]
    >>> for step in regularization_path(X, y, n_strengths=3, eps=0.25):
    ...     print(step.strength, step.coef, step.entered)
    2.0 [0. 0.] ()
    1.0 [1. 0.] (0,)
    0.5 [1.5 0.5] (1,)
    """
    problem = _unit_problem(X, y, sample_weight, l1_ratio)
    grid = _grid(problem.objective, strengths, n_strengths, eps)
    minimise, point = _solver(problem.objective), problem.objective.origin()
    selected = selection(problem.model(point).coef)
    for t, strength in enumerate(grid):
        minimum = minimise(strength, point)  # a warm start: the last minimum is close to this one
        point, was_selected = minimum.point, selected
        coef, intercept = problem.model(point)
        selected = selection(coef)
        entered = _largest_first(selected & ~was_selected, point if l1_ratio else coef)
        left = tuple(np.flatnonzero(was_selected & ~selected).tolist())
        yield PathStep(t, coef, intercept, partial(float, minimum.value), strength, entered, left)
    return Stop("finished", f"All {len(grid)} strengths were fitted.")


def selection(coefs: np.ndarray) -> np.ndarray:
    """Which features are in the model."""
    return coefs != 0


def largest_strength(objective: LinearObjective) -> float:
    """The smallest λ that selects nothing: the largest gradient of the loss at a = 0."""
    gradient = -(objective.weights * objective.y) @ objective.design
    return float((np.abs(gradient[1:]) / objective.penalty.l1[1:]).max())


def _unit_problem(X: Any, y: Any, sample_weight: Any, l1_ratio: float) -> Preconditioned:
    """The problem at λ = 1."""
    ratio = check_number("l1_ratio", l1_ratio, at_least=0, at_most=1)
    X, y, weights = training_data(LinearRegressor(), X, y, sample_weight, order=None)
    problem = Problem.of(X, y, weights, Squared(), ElasticNet(ratio, 1 - ratio))
    return precondition(problem, least_l2=1e-12 * problem.l2)


def _grid(
    unit: LinearObjective, strengths: Any, n_strengths: int, eps: float | None
) -> list[float]:
    if strengths is not None:
        grid = [check_number("strength", s, at_least=0) for s in np.ravel(strengths).tolist()]
        if not grid:
            raise ValueError("strengths is empty. Give at least one, or None for the usual grid.")
        return sorted(grid, reverse=True)
    is_ridge = not unit.penalty.l1.any()
    n_strengths = check_number("n_strengths", n_strengths, at_least=1, whole=True)
    eps = check_number(
        "eps", (1e-6 if is_ridge else 1e-3) if eps is None else eps, above=0, below=1
    )
    if is_ridge:
        variances = gram(unit.design, unit.weights).diagonal()
        top = 100 * float((variances[1:] / unit.penalty.l2[1:]).sum())
    else:
        top = largest_strength(unit)
    # With a constant y, or constant columns, every λ gives the same zeros.
    return ((top or 1.0) * eps ** np.linspace(0, 1, n_strengths)).tolist()


def _largest_first(marked: np.ndarray, point: np.ndarray) -> tuple[int, ...]:
    """The marked columns, by the size of their entries at the end of `point`."""
    return tuple(sorted(marked.nonzero()[0].tolist(), key=lambda j: -abs(point[j - len(marked)])))


def _solver(unit: LinearObjective) -> Callable[[float, np.ndarray], Iterate]:
    """A function from a strength and a start to the minimum."""
    l1, l2 = unit.penalty.l1, unit.penalty.l2

    def on_working_set(strength: float, start: np.ndarray) -> Iterate:
        objective = replace(unit, penalty=ColumnPenalty(strength * l1, strength * l2))
        *_, last = working_set(proximal_newton, objective, start, tol=1e-8)
        return last

    if needs_working_set(unit) and unit.design.shape[1] > len(unit.y):
        return on_working_set
    # The mean squared error is a quadratic, which one pass over the rows gives for all strengths.
    hessian, at_zero = gram(unit.design, unit.weights), -(unit.weights * unit.y) @ unit.design
    at_zero[0] = 0.0  # y is centred
    first_value, has_l1, has_l2 = unit.value(unit.origin()), l1.any(), l2.any()

    def on_all_columns(strength: float, start: np.ndarray) -> Iterate:
        matrix = hessian + np.diag(strength * l2) if has_l2 else hessian
        gradient = at_zero + matrix @ start
        if has_l1:
            point = minimise_quadratic(matrix, gradient, start, strength * l1)
        else:
            point = start - factorise(matrix)(gradient)
        value = first_value + point @ (at_zero + matrix @ point / 2) + strength * l1 @ np.abs(point)
        return Iterate(point, max(value, 0.0), converged=True)

    return on_all_columns
