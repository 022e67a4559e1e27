"""Gradient descent, on a curve and on a map of contours."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from coursekit.optimize.adaptive import AdamStep
from coursekit.optimize.heavy_ball import MomentumStep
from coursekit.optimize.line_search import BacktrackingStep
from coursekit.tracing import Trace
from coursekit.viz.marks import Limits, arrow, grid_over, legend_above, number, whole_ticks
from coursekit.viz.style import BLUE, GREY, INK, ORANGE, RED
from coursekit.viz.view import View


def on_curve(function: Callable[[Any], Any], run: Trace, xlim: Limits, still: int = -1) -> View:
    """A descent on a function of one variable, with the tangent and the step that follows."""
    xs = np.linspace(*xlim, 200)
    points = run["point"]
    values = function(points)

    def background(ax: Axes) -> None:
        ax.plot(xs, function(xs), color=GREY)
        ax.plot([], [], color=ORANGE, label="tangent")
        ax.plot([], [], color=BLUE, label="next step")
        ax.set(xlabel="x", ylabel="f(x)", xlim=xlim)
        legend_above(ax)

    def frame(i: int, ax: Axes) -> str:
        x, height, slope = points[i], values[i], run[i].gradient
        ax.plot(points[: i + 1], values[: i + 1], "o--", color=BLUE, alpha=0.45, lw=1, ms=5)
        reach = np.array([-1, 1]) * (xlim[1] - xlim[0]) / 8
        ax.plot(x + reach, height + slope * reach, color=ORANGE)
        ax.plot(x, height, "o", color=INK, markersize=8, zorder=5)
        if i + 1 < len(run) and abs(points[i + 1] - x) > (xlim[1] - xlim[0]) / 80:
            arrow(ax, (x, height), (points[i + 1], height), BLUE)
            ax.plot([points[i + 1]] * 2, [height, values[i + 1]], ":", color=BLUE, linewidth=1)
        return _caption(run, i, height) + _outside(ax, x, height)

    alt = "A point moves along a curve, against the slope of the tangent under it."
    return View(background, frame, len(run), alt, still=still)


def on_contours(
    function: Callable[[Any], Any],
    run: Trace,
    xlim: Limits,
    ylim: Limits,
    labels: Sequence[str] = ("x", "y"),
    value_limits: Limits | None = None,
    still: int = -1,
) -> View:
    """A descent on a function of two variables, which takes one array (x, y).

    With `value_limits`, a second panel follows the function's value, on a log scale.
    """
    points = run["point"]
    values = np.array([function(point) for point in points])

    def background(ax: Axes, curve: Axes | None = None) -> None:
        ax.set(xlim=xlim, ylim=ylim, xlabel=labels[0], ylabel=labels[1], aspect="equal")
        contours(ax, function)
        ax.plot([], [], color=ORANGE, label="gradient × η")
        ax.plot([], [], color=BLUE, label="next step")
        legend_above(ax)
        if curve:
            curve.set(yscale="log", ylim=value_limits, xlabel="step", ylabel="f (log scale)")
            curve.set_xlim(np.array([-0.03, 1.03]) * max(1, run[-1].iteration))
            whole_ticks(curve.xaxis)
            curve.minorticks_off()
            curve.plot(run["iteration"], values, color=GREY, alpha=0.4)

    def frame(i: int, ax: Axes, curve: Axes | None = None) -> str:
        step = run[i]
        ax.plot(*points[: i + 1].T, "o-", color=BLUE, alpha=0.55, linewidth=1, markersize=3)
        ax.plot(*step.point, "o", color=INK, markersize=6, zorder=5)
        moves = [] if isinstance(step, AdamStep) else [(step.learning_rate * step.gradient, ORANGE)]
        if i + 1 < len(run):
            moves.append((points[i + 1] - step.point, BLUE))
        for move, colour in moves:
            if np.linalg.norm(move) > (xlim[1] - xlim[0]) / 60:  # else it would be all arrowhead
                arrow(ax, step.point, step.point + move, colour)
        for rate in getattr(step, "rejected", ()):
            ax.plot(*(step.point - rate * step.gradient), "x", color=RED, markersize=7)
        if curve:
            curve.plot(run["iteration"][: i + 1], values[: i + 1], color=BLUE)
            curve.plot(step.iteration, values[i], "o", color=INK, markersize=6)
        return _caption(run, i, values[i]) + _outside(ax, *step.point)

    alt = "A path crosses the contour lines of a function of two variables, step by step."
    return View(background, frame, len(run), alt, panels=2 if value_limits else 1, still=still)


def contours(ax: Axes, function: Callable[[Any], Any], n_levels: int = 9) -> None:
    """Draw the level lines of a function of one array (x, y), over the axes' present limits."""
    xs, ys, rows = grid_over(ax, 51)
    heights = np.array([function(row) for row in rows]).reshape(xs.shape)
    # Heights that grow like squares give evenly spaced rings around a bowl.
    levels = heights.min() + np.ptp(heights) * np.linspace(0, 1, n_levels + 2)[1:-1] ** 2
    ax.contour(xs, ys, heights, levels, colors=GREY, linewidths=0.7, linestyles="solid", zorder=1)


def _rounded(value: ArrayLike) -> str:
    return number(np.round(np.asarray(value), 15), 4)  # what is left below that is rounding error


def _caption(run: Trace, i: int, value: float) -> str:
    step = run[i]
    point, gradient, rate = _rounded(step.point), _rounded(step.gradient), step.learning_rate
    text = f"Step {step.iteration}: at {point}, f is {number(value, 4)}"
    text += f" and the gradient is {gradient}."
    if i + 1 == len(run):
        if run.stop and run.stop.reason == "converged":
            return f"{text} The run has converged."
        return f"{text} {run.stop}" if run.stop and run.stop.reason != "max_iter" else text
    if run[i + 1].iteration != step.iteration + 1:  # a thinned run: the next frame is further on
        return text
    following = _rounded(run[i + 1].point)
    if isinstance(step, AdamStep):
        scale = number(np.sqrt(step.mean_square))
        text += (
            f" Its moving average {number(step.mean)} is divided by its root mean square {scale}."
        )
        return f"{text} Next point: {following}."
    direction = gradient
    if isinstance(step, MomentumStep):
        direction = number(step.velocity, 4)
        text += f" The velocity becomes {direction}."
    if isinstance(step, BacktrackingStep) and step.rejected:
        text += f" Learning rates rejected: {', '.join(map(number, step.rejected))}."
    direction = f"({direction})" if direction.startswith("−") else direction
    return f"{text} Next point: {point} − {number(rate)} × {direction} = {following}."


def _outside(ax: Axes, x: float, y: float) -> str:
    return "" if ax.viewLim.contains(x, y) else " The point has left the picture."
