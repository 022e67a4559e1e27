"""Logistic regression on one feature."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from coursekit.losses import Logistic, sigmoid
from coursekit.tracing import Trace
from coursekit.viz.marks import as_signs, class_points, legend_above, number, one_feature, spaced
from coursekit.viz.style import GREY, INK
from coursekit.viz.view import View


def sigmoid_fit(
    run: Trace, X: Any, y: Any, label: str = "x", most: int = 16, still: int = -1
) -> View:
    """The probability curve of each step, with the labels, as 0 and 1, and the residuals."""
    x, signs = one_feature(X, y), as_signs(y)
    steps = [run[t] for t in spaced(len(run), most)]
    xs = np.linspace(x.min() - 0.08 * np.ptp(x), x.max() + 0.08 * np.ptp(x), 300)
    rows = np.unique(np.column_stack([x, signs > 0]), axis=0)

    def background(ax: Axes) -> None:
        class_points(ax, rows, rows[:, 1].astype(int), size=6)
        ax.plot([], [], color=INK, label="p")
        ax.plot([], [], color=GREY, linewidth=1, label="residual y − p")
        ax.set(
            xlim=(xs[0], xs[-1]), ylim=(-0.06, 1.06), xlabel=label, ylabel="probability of class 1"
        )
        legend_above(ax)

    def frame(i: int, ax: Axes) -> str:
        step = steps[i]
        a, b = step.coef[0], step.intercept
        ax.vlines(rows[:, 0], rows[:, 1], sigmoid(a * rows[:, 0] + b), color=GREY, linewidth=0.7)
        ax.plot(xs, sigmoid(a * xs + b), color=INK)
        loss = Logistic().value(signs, a * x + b).mean()
        return (
            f"Iteration {step.iteration}: a = {number(a, 4)} and b = {number(round(b, 9), 4)}. "
            f"The mean loss is {number(loss, 4)}."
        )

    alt = "An S-shaped curve is fitted to examples that lie at the heights 0 and 1."
    return View(background, frame, len(steps), alt, still=still)
