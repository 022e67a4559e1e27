"""Newton's method on a curve."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from coursekit.tracing import Trace
from coursekit.viz.marks import Limits, arrow, legend_above, number
from coursekit.viz.style import BLUE, GREY, INK, ORANGE
from coursekit.viz.view import View


def parabolas(
    function: Callable[[Any], Any],
    run: Trace,
    xlim: Limits,
    ylim: Limits,
    variable: str = "x",
    still: int = 0,
) -> View:
    """Each point of a run in one variable, with the parabola whose minimum is the next point."""
    xs = np.linspace(*xlim, 200)

    def background(ax: Axes) -> None:
        ax.plot(xs, function(xs), color=GREY, label="f")
        ax.plot([], [], color=ORANGE, linewidth=1.5, label="parabola")
        ax.plot([], [], color=BLUE, label="next step")
        ax.set(xlim=xlim, ylim=ylim, xlabel=variable, ylabel=f"f({variable})")
        legend_above(ax)

    def frame(i: int, ax: Axes) -> str:
        step = run[i]
        height, target = function(step.point), step.point + step.move

        def parabola(h: Any) -> Any:
            return height + step.gradient * h + step.hessian * h**2 / 2

        ax.plot(xs, parabola(xs - step.point), color=ORANGE, linewidth=1.5)
        ax.plot(step.point, height, "o", color=INK, markersize=7, zorder=5)
        if abs(step.move) > (xlim[1] - xlim[0]) / 60:  # else it would be all arrowhead
            arrow(ax, (step.point, height), (np.clip(target, *xlim), height), BLUE)
            ax.plot([target] * 2, [height, parabola(step.move)], ":", color=BLUE, linewidth=1.2)
        outside = "" if xlim[0] <= target <= xlim[1] else ", outside the picture"
        return (
            f"Iteration {step.iteration}: at {variable} = {number(step.point, 5)}, the slope is "
            f"{number(step.gradient)} and the curvature {number(step.hessian)}. "
            f"The parabola has its minimum at {number(target, 5)}{outside}."
        )

    alt = "A parabola approximates a curve at one point. Its minimum is the next point."
    return View(background, frame, len(run), alt, still=still)
