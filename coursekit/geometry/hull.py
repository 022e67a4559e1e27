"""The convex hull of points in the plane."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from coursekit.geometry.points import EPSILON, as_points, documented
from coursekit.tracing import Step, Steps, Stop


@dataclass(frozen=True, eq=False)
class HullStep(Step):
    """The point `row` is added to the chain, or dropped because of the `candidate` after it.

    Attributes
    ----------
    iteration : int
        The number of this step, from 0.
    side : {"lower", "upper"}
        The side of the hull that is being built.
    action : {"add", "drop"}
        What happens to `row`.
    row : int
        The position of the point that is added or dropped.
    candidate : int
        The position of the point that the sweep has reached.
    """

    iteration: int
    side: Literal["lower", "upper"]
    action: Literal["add", "drop"]
    row: int
    candidate: int
    _history: list[tuple[str, int]] = field(repr=False)

    @property
    def chain(self) -> np.ndarray:
        """The rows on the chain after this step. At the end it is back at its first row."""
        chain: list[int] = []  # replayed, as a copy in every step would take quadratic memory
        for action, row in self._history[: self.iteration + 1]:
            if action == "add":
                chain.append(row)
            else:
                chain.pop()
        return np.array(chain)


def turns_left(p: Sequence[Any], q: Sequence[Any], r: Sequence[Any]) -> bool:
    """Whether the path p, q, r bends to the left: the cross product (q − p) × (r − p) is > 0."""
    left, right = (q[0] - p[0]) * (r[1] - p[1]), (q[1] - p[1]) * (r[0] - p[0])
    if isinstance(left, float) and not abs(left - right) > 4 * EPSILON * abs(left):
        # Too close to call with floats, so do it again with exact fractions.
        return turns_left(*([Fraction(x) for x in point] for point in (p, q, r)))
    return left > right


@documented
def convex_hull(points: ArrayLike) -> Steps[HullStep]:
    r"""Sweep right and then back, keeping a chain that only turns left (the monotone chain).

    Before r joins a chain that ends in p, q, the point q is dropped unless
    :math:`(q - p) \times (r - p) > 0`. Repeated points and points along an edge are not corners.

    Parameters
    ----------
    $points

    Yields
    ------
    HullStep
        One each time that a point is added to the chain or dropped from it.

    Examples
    --------
    >>> *_, last = convex_hull([(0, 0), (2, 0), (1, 1), (2, 2), (0, 2)])
    >>> last.chain
    array([0, 1, 3, 4, 0])
    """
    xy, rightwards = _sorted_in_plane(points)
    chain: list[int] = []
    history: list[tuple[str, int]] = []

    def record(side: Any, action: Any, row: int, candidate: int) -> HullStep:
        history.append((action, row))
        return HullStep(len(history) - 1, side, action, row, candidate, history)

    for side, sweep in ("lower", rightwards), ("upper", rightwards[-2::-1]):
        settled = max(len(chain), 1)  # the way back never undoes the lower side
        for row in sweep:
            while len(chain) > settled and not turns_left(xy[chain[-2]], xy[chain[-1]], xy[row]):
                yield record(side, "drop", chain.pop(), row)
            chain.append(row)
            yield record(side, "add", row, row)
    return Stop("finished", f"The hull's corners are {len(set(chain))} of the {len(xy)} points.")


@documented
def hull_vertices(points: ArrayLike) -> np.ndarray:
    """The rows at the corners of the hull, anticlockwise from the leftmost.

    Parameters
    ----------
    $points

    Returns
    -------
    ndarray of int
        The positions of the corners in `points`.

    Examples
    --------
    >>> hull_vertices([(0, 0), (1, 0), (2, 0), (1, 3)])
    array([0, 2, 3])
    """
    chain = deque(convex_hull(points), maxlen=1)[0].chain
    return chain[:-1] if len(chain) > 1 else chain


def _sorted_in_plane(points: ArrayLike) -> tuple[list[list[float]], list[int]]:
    table = as_points("points", points)
    if table.shape[1] != 2:
        raise ValueError(
            f"convex_hull works in the plane, but the points have {table.shape[1]} columns. "
            "Pick two; closest_points and separability work in any dimension."
        )
    return table.tolist(), np.unique(table, axis=0, return_index=True)[1].tolist()
