"""EM on a mixture of regression lines."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from coursekit.tracing import Trace
from coursekit.viz.marks import count, number, plane, whole_ticks
from coursekit.viz.style import COLOURS, GREY, INK, MARKERS
from coursekit.viz.view import View

SURE = 0.75  # the responsibility above which an example takes a line's colour


def rounds(run: Trace, x: ArrayLike, y: ArrayLike, labels: Sequence[str] = ("x", "y")) -> View:
    """Two frames an iteration, for one feature: the M step, and then the E step."""
    rows = np.column_stack([x, y])
    objective = -run["log_likelihood"] / len(rows)

    def background(ax: Axes, curve: Axes) -> None:
        plane(ax, rows)
        ax.set(xlabel=labels[0], ylabel=labels[1])
        curve.plot(run["iteration"], objective, color=GREY)
        curve.set(xlabel="iteration", ylabel="objective")
        whole_ticks(curve.xaxis)

    def frame(i: int, ax: Axes, curve: Axes) -> str:
        t, is_e_step = divmod(i, 2)
        step, ends = run[t], np.array(ax.get_xlim())
        sure = (run[(i - 1) // 2].responsibilities > SURE) & (i > 0)
        undecided = ~sure.any(axis=1)
        ax.plot(*rows[undecided].T, "o", color=GREY, fillstyle="none", markersize=4)
        for k, (intercept, slope) in enumerate(step.lines):
            ax.plot(*rows[sure[:, k]].T, MARKERS[k], color=COLOURS[k], markersize=4)
            ax.plot(ends, intercept + slope * ends, color=COLOURS[k])
        curve.plot(step.iteration, objective[t], "o", color=INK)
        if is_e_step:
            counts = " and ".join(map(str, sure.sum(axis=0)))
            return (
                f"E step: the lines have a responsibility above {SURE} for {counts} examples. "
                f"That leaves {count(undecided.sum(), 'example')} uncertain (hollow)."
            )
        return (
            f"{f'M step {t}' if t else 'Start'}: the lines' (intercept, slope) are "
            f"{' and '.join(map(number, step.lines))}, the noise is {number(step.noise)} "
            f"and the objective {objective[t]:.2f}."
        )

    alt = "Examples are assigned to lines, and the lines are refitted, as the objective decreases."
    return View(background, frame, 2 * len(run), alt, panels=2)
