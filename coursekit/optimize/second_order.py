"""Newton's method."""

from dataclasses import dataclass

import numpy as np

from coursekit.optimize.docs import documented
from coursekit.optimize.gradient import Function, Point, as_point, evaluate
from coursekit.optimize.stopping import StoppingRule
from coursekit.tracing import Step, Steps, Stop


@dataclass(frozen=True, eq=False)
class NewtonStep(Step):
    """Where the method stands, the slope and curvature there, and the move it is about to make."""

    iteration: int
    point: Point
    gradient: Point
    hessian: Point
    move: Point


@documented
def newton(
    gradient: Function, hessian: Function, start: Point, max_iter: int = 100, tol: float = 1e-8
) -> Steps[NewtonStep]:
    r"""Jump to the bottom of the parabola that fits here:
    :math:`x \leftarrow x - H(x)^{-1} \nabla f(x)`.

    There is no safeguard: from a poor start, the jumps can grow without end.

    Parameters
    ----------
    $gradient
    hessian : callable
        A function that takes a point and returns the matrix H of second derivatives there.
    $start
    max_iter : int, default=100
        The largest number of updates.
    $tol

    Yields
    ------
    NewtonStep
        The start, and then the point after each update. Its fields are `iteration`, `point`,
        `gradient`, `hessian` and the next `move`.

    Examples
    --------
    >>> [step.point for step in newton(lambda x: 2 * x, lambda x: 2.0, start=4.0)]
    [4.0, 0.0]
    """
    stopping = StoppingRule(max_iter, tol, cure="Start closer to the minimum")
    point, t = as_point(start), 0
    while True:
        slope, curvature = evaluate(gradient, point), np.array(hessian(point), dtype=float)
        move = -solve(curvature, slope)
        yield NewtonStep(t, point, slope, curvature[()], move)
        if stop := stopping.check(t, slope):
            return stop
        if np.array_equal(point + move, point):
            return _stalled(t)
        point = point + move
        t += 1


def solve(hessian: np.ndarray, gradient: Point) -> Point:
    """H⁻¹g, in the shape of g. Directions in which H has no curvature are left out."""
    size = np.size(gradient)
    if hessian.size != size * size:
        raise ValueError(f"The Hessian has shape {hessian.shape}; it must be {size} × {size}.")
    if not (np.isfinite(hessian).all() and np.isfinite(gradient).all()):
        return gradient * np.nan
    matrix = hessian.reshape(size, size)
    unit = np.sqrt(np.abs(matrix.diagonal()))  # so that no coordinate is flat by its units alone
    unit[unit == 0] = 1.0
    scaled = np.linalg.lstsq(matrix / unit / unit[:, None], np.ravel(gradient) / unit, 1e-13)[0]
    return (
        (scaled / unit).reshape(np.shape(gradient)) if np.ndim(gradient) else (scaled / unit).item()
    )


def _stalled(t: int) -> Stop:
    why = "there is no curvature along the gradient, or the move is lost in rounding"
    return Stop("stalled", f"Newton's method cannot move at step {t}: {why}.")
