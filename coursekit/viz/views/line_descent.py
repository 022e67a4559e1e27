"""Batch, mini-batch and stochastic descent of a `LinearRegressor` on one feature.

These views draw the surface of the mean squared loss, so they suit runs without a penalty.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from coursekit.tracing import Trace
from coursekit.viz.marks import (
    Limits,
    arrow,
    count,
    legend_above,
    number,
    one_feature,
    spaced,
    whole_ticks,
)
from coursekit.viz.style import BLUE, GREEN, GREY, INK, ORANGE
from coursekit.viz.view import View
from coursekit.viz.views.descent import contours
from coursekit.viz.views.least_squares import formula, residuals, scatter


def contributions(run: Trace, X: ArrayLike, y: ArrayLike, still: int = 0) -> View:
    """The line on a few examples, beside what each contributes to the slope's update."""
    x, targets = one_feature(X, y), np.asarray(y)
    errors = targets - run["coef"] * x - run["intercept"][:, None]
    terms = errors * x

    def background(data: Axes, bars: Axes) -> None:
        _rows(data, run, x, targets, ("x", "y"))
        data.axvline(0, color=GREY, linewidth=0.7)
        bars.axhline(0, color=GREY, linewidth=0.7)
        bars.plot([], [], color=ORANGE, linewidth=6, label="one example")
        bars.plot([], [], "--", color=BLUE, label="mean")
        bars.update_datalim([(0, terms.min()), (0, terms.max())])
        bars.autoscale_view()
        bars.set(xlim=data.get_xlim(), xlabel="x", ylabel="residual × x")
        legend_above(bars)

    def frame(i: int, data: Axes, bars: Axes) -> str:
        step = run[i]
        residuals(data, x, targets, step.coef[0], step.intercept)
        bars.vlines(x, 0, terms[i], color=ORANGE, linewidth=14)
        bars.axhline(terms[i].mean(), color=BLUE, linestyle="--")
        return (
            f"Step {step.iteration}: {formula(step.coef[0], step.intercept)}. The contributions "
            f"to the slope are {number(terms[i], 2)}, with mean {number(terms[i].mean().round(3))}"
            f". The mean residual is {number(errors[i].mean().round(3))}."
        )

    alt = "A line moves towards a few points, while bars show their effects on its slope."
    return View(background, frame, len(run), alt, panels=2, still=still)


def on_surface(
    run: Trace,
    X: ArrayLike,
    y: ArrayLike,
    intercepts: Limits,
    slopes: Limits,
    labels: Sequence[str] = ("x", "y"),
    most: int = 26,
    still: int = -1,
) -> View:
    """The moving line, beside its path over the loss surface, in at most `most` frames.

    The examples behind each update show their residuals: all of them, or those of the batch.
    """
    x, targets = one_feature(X, y), np.asarray(y)
    points, shown = _points(run), spaced(len(run), most)

    def background(data: Axes, surface: Axes) -> None:
        _rows(data, run, x, targets, labels)
        _surface(surface, x, targets, intercepts, slopes)

    def frame(i: int, data: Axes, surface: Axes) -> str:
        t = shown[i]
        step, (intercept, slope) = run[t], points[t]
        rows = getattr(step, "rows", slice(None))
        residuals(data, x[rows], targets[rows], slope, intercept)
        if len(x[rows]) < len(x):
            data.plot(x[rows], targets[rows], "o", color=ORANGE, markersize=7)
        surface.plot(*points[: t + 1].T, color=BLUE, linewidth=1.2)
        surface.plot(intercept, slope, "o", color=INK, markersize=6, zorder=5)
        if t + 1 < len(run):
            move(surface, points[t], points[t + 1])
        gradient = number([step.intercept_gradient, step.gradient[0]])
        used = count(len(x[rows]), "example")
        return (
            f"Step {step.iteration:,}: (b, a) = {number(points[t])}, and the objective is "
            f"{number(step.objective)}. The gradient on {used} is {gradient}."
        )

    alt = "A line moves towards the data, as its intercept and slope cross the loss's contours."
    return View(background, frame, len(shown), alt, panels=2, still=still)


def settling(run: Trace, X: ArrayLike, y: ArrayLike, reach: float, value_limits: Limits) -> View:
    """A stochastic run, an epoch a frame: its path within `reach` of the minimum, and a curve.

    The curve is the suboptimality: the objective minus its minimum, averaged over the epoch.
    """
    x, targets = one_feature(X, y), np.asarray(y)
    best, points, epochs = _minimum(x, targets), _points(run), run["epoch"]
    above = run["objective"] - _mean_loss(best, x, targets)
    # The last step is where the last epoch ends, and no epoch of its own.
    heights = [above[epochs == epoch].mean() for epoch in range(max(1, epochs[-1]))]
    numbers = np.arange(len(heights)) + 1

    def background(surface: Axes, curve: Axes) -> None:
        _surface(surface, x, targets, *((at - reach, at + reach) for at in best))
        curve.set(yscale="log", ylim=value_limits, ylabel="suboptimality (log scale)")
        time_axis(curve, len(heights), "epoch")
        curve.minorticks_off()
        curve.plot(numbers, heights, color=GREY, alpha=0.4)

    def frame(i: int, surface: Axes, curve: Axes) -> str:
        first, last = np.flatnonzero(epochs == i)[[0, -1]].tolist()
        path = points[first : last + 2]
        surface.plot(*path.T, color=BLUE, linewidth=1, zorder=4)
        surface.plot(*path[-1], "o", color=INK, markersize=4, zorder=5)
        curve.plot(numbers[: i + 1], heights[: i + 1], color=BLUE)
        curve.plot(numbers[i], heights[i], "o", color=INK)
        outside = "" if surface.viewLim.contains(*path[-1]) else " That is outside the picture."
        return (
            f"Epoch {i + 1}: the mean suboptimality is {number(heights[i])}. The epoch ends at "
            f"(b, a) = {number(path[-1], 4)}.{outside} The learning rate for its last update "
            f"is {number(run[last].learning_rate, 2)}."
        )

    alt = "A noisy path stays near a minimum, while a curve shows its suboptimality."
    return View(background, frame, len(heights), alt, panels=2)


def time_axis(ax: Axes, last: int, label: str) -> None:
    """Make the horizontal axis count steps, epochs or passes, from 0 to `last`."""
    ax.set(xlim=np.array([-0.03, 1.03]) * max(1, last), xlabel=label)
    whole_ticks(ax.xaxis)


def move(ax: Axes, start: Any, end: Any, colour: str = BLUE) -> None:
    """An arrow, unless it is so short that it would be all arrowhead."""
    if np.linalg.norm(np.subtract(end, start) / ax.viewLim.size) > 1 / 40:
        arrow(ax, start, end, colour, mutation_scale=11)


def _points(run: Trace) -> np.ndarray:
    return np.column_stack([run["intercept"], run["coef"]])


def _minimum(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.polyfit(x, y, 1)[::-1]


def _mean_loss(point: Any, x: np.ndarray, y: np.ndarray) -> float:
    errors = point[0] + point[1] * x - y
    return errors @ errors / (2 * len(y))


def _rows(ax: Axes, run: Trace, x: np.ndarray, y: np.ndarray, labels: Sequence[str]) -> None:
    scatter(ax, x, y, labels, size=3.5)
    for step in (run[0], run[-1]):  # leave room for the first line and the last
        ax.update_datalim(np.column_stack([x, step.coef[0] * x + step.intercept]))
    ax.margins(0.08)


def _surface(ax: Axes, x: np.ndarray, y: np.ndarray, *limits: Limits) -> None:
    ax.set(xlim=limits[0], ylim=limits[1], xlabel="intercept b", ylabel="slope a")
    if 0.5 < np.ptp(limits[0]) / np.ptp(limits[1]) < 1.5:  # so that a round bowl looks round
        ax.set_aspect("equal")
    contours(ax, lambda point: _mean_loss(point, x, y))
    ax.plot([], [], color=BLUE, linewidth=1.2, label="path")
    ax.plot(*_minimum(x, y), "*", color=GREEN, markersize=13, label="minimum")
    legend_above(ax)
