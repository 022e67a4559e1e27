"""Exhaustive search: try every point of a grid."""

import itertools
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from numpy.typing import ArrayLike

from coursekit.checks import check_number
from coursekit.optimize.docs import documented
from coursekit.optimize.gradient import Function, Point
from coursekit.optimize.search import SearchStep, Tally, as_bounds
from coursekit.tracing import Steps


@documented
@dataclass(frozen=True, eq=False)
class GridStep(SearchStep):
    """One evaluation of an exhaustive search.

    Attributes
    ----------
    $search_fields
    point : float or ndarray
        The point of the grid.
    value : float
        The value of the function there.
    """

    point: Point
    value: float


@documented
def exhaustive_search(
    function: Function,
    bounds: ArrayLike,
    points_per_axis: int = 21,
    max_evaluations: int = 2_000_000,
) -> Steps[GridStep]:
    r"""Find :math:`\arg\min_{x \in G} f(x)` by trying all :math:`m^d` points of a grid G.

    The last coordinate runs fastest, so `run["value"].reshape(m, m)` is the surface.

    Parameters
    ----------
    $function
    $bounds
    points_per_axis : int, default=21
        The number m of values that are tried for each coordinate.
    max_evaluations : int, default=2_000_000
        A grid with more points than this is refused before any is tried.

    Yields
    ------
    GridStep
        One for each point of the grid.

    Examples
    --------
    >>> *_, last = exhaustive_search(lambda p: (p[0] - 1) ** 2 + p[1] ** 2, [(-2, 2), (-2, 2)], 5)
    >>> last.best_point, last.evaluations
    (array([1., 0.]), 25)
    """
    low, high = as_bounds(bounds)
    _check_grid_size(points_per_axis, np.size(low), max_evaluations)
    axes = np.linspace(low, high, points_per_axis).T
    grid = map(np.array, itertools.product(*axes)) if np.ndim(low) else axes.tolist()
    f = Tally(function)
    for t, point in enumerate(grid):
        value = f(point)
        yield GridStep(t, point, value, **f.so_far)
    return f.finish()


def _check_grid_size(points_per_axis: int, n_axes: int, max_evaluations: int) -> None:
    m = check_number("points_per_axis", points_per_axis, at_least=2, whole=True)
    limit = check_number("max_evaluations", max_evaluations, at_least=1)
    size = Decimal(m) ** n_axes  # a float would overflow in a few hundred dimensions
    if size > limit:
        raise ValueError(
            f"This grid has {m}^{n_axes} = {size:.3g} points, more than "
            f"max_evaluations={limit:,.0f}. Use fewer points per axis or fewer coordinates, "
            "or a search that does not try everything, such as simulated_annealing."
        )
