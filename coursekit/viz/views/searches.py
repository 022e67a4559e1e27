"""Searches that ask a function for its values alone: a grid, annealing, a genetic algorithm."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from coursekit.tracing import Trace
from coursekit.viz.marks import Limits, count, legend_above, number, spaced, whole_ticks
from coursekit.viz.style import BLUE, GREEN, GREY, INK, ORANGE, RED
from coursekit.viz.view import View
from coursekit.viz.views.descent import contours

Function = Callable[[Any], Any]


def grid_of_lines(
    function: Function, run: Trace, x: ArrayLike, y: ArrayLike, labels: Sequence[str] = ("x", "y")
) -> View:
    """An exhaustive search over (intercept, slope), beside the line that each point stands for."""
    points, x, y = run["point"], np.asarray(x), np.asarray(y)
    ends = np.array([0, 1.05 * x.max()])

    def background(data: Axes, surface: Axes) -> None:
        data.plot(x, y, "o", color=GREY, markersize=4)
        data.plot([], [], color=BLUE, label="this point")
        data.plot([], [], "--", color=ORANGE, label="best so far")
        data.set(xlim=ends, ylim=(min(0, y.min()), 1.3 * y.max()))
        data.set(xlabel=labels[0], ylabel=labels[1])
        legend_above(data)
        _map(surface, function, points, ("intercept b", "slope a"))

    def frame(i: int, data: Axes, surface: Axes) -> str:
        step = run[i]
        data.plot(ends, step.point[0] + step.point[1] * ends, color=BLUE)
        data.plot(ends, step.best_point[0] + step.best_point[1] * ends, "--", color=ORANGE)
        surface.plot(*points[:i].T, "o", color=BLUE, alpha=0.4, markersize=4)
        surface.plot(*step.point, "o", color=BLUE, markersize=9)
        _star(surface, *step.best_point)
        text = f"Evaluation {step.evaluations}: at (b, a) = {number(step.point)}"
        return f"{text} the objective is {number(step.value)}. {_best(step)}"

    alt = "Each point of a grid of intercepts and slopes is tried in turn, as a line over the data."
    return View(background, frame, len(run), alt, panels=2)


def annealing(function: Function, run: Trace, xlim: Limits, label: str = "x") -> View:
    """Annealing on a function of one variable, beside its position over time."""
    xs, points, shown = np.linspace(*xlim, 200), run["point"], spaced(len(run), 24)

    def background(curve: Axes, walk: Axes) -> None:
        curve.plot(xs, [function(x) for x in xs], color=GREY)
        curve.plot([], [], "o", color=GREEN, label="accepted")
        curve.plot([], [], "x", color=RED, label="rejected")
        _star(curve, [], [], label="best")
        curve.set(xlim=xlim, xlabel=label, ylabel="objective")
        legend_above(curve)
        walk.plot(run["iteration"], points, color=BLUE, linewidth=0.8)
        walk.set(ylim=xlim, xlabel="step", ylabel=label)

    def frame(i: int, curve: Axes, walk: Axes) -> str:
        step, before = run[shown[i]], run[max(shown[i] - 1, 0)]
        _star(curve, step.best_point, step.best_value)
        curve.plot(before.point, before.value, "o", color=INK, markersize=6, zorder=6)
        walk.plot(step.iteration, step.point, "o", color=INK, markersize=6)
        if i == 0:
            return f"We start at {number(step.point)}, where f is {number(step.value)}."
        marker, colour = ("o", GREEN) if step.accepted else ("x", RED)
        curve.plot(step.proposal, step.proposal_value, marker, color=colour, markersize=8, zorder=7)
        return (
            f"Step {step.iteration}, at temperature {number(step.temperature, 2)}: the change from "
            f"{number(before.point)} to {number(step.proposal)} {_verdict(step, before.value)}."
        )

    alt = "A point moves at random along a curve, beside a chart of its position at each step."
    return View(background, frame, len(shown), alt, panels=2)


def generations(function: Function, run: Trace, labels: Sequence[str] = ("x", "y")) -> View:
    """A genetic algorithm on a function of one array (x, y), beside the population's values."""
    typical = np.median(run["values"], axis=1)

    def background(surface: Axes, curve: Axes) -> None:
        _map(surface, function, np.vstack(run["population"]), labels)
        surface.plot([], [], "o", color=BLUE, label="individuals")
        surface.plot([], [], "o", color=GREY, fillstyle="none", label="parents")
        legend_above(surface)
        curve.plot(run["iteration"], typical, color=BLUE, label="median")
        curve.plot(run["iteration"], run["best_value"], "--", color=ORANGE, label="best")
        curve.set(xlabel="generation", ylabel="objective")
        whole_ticks(curve.xaxis)
        legend_above(curve)

    def frame(i: int, surface: Axes, curve: Axes) -> str:
        step, chosen = run[i], np.unique(run[i].parents)
        surface.plot(*run[i - 1].population[chosen].T, "o", color=GREY, fillstyle="none")
        surface.plot(*step.population.T, "o", color=BLUE, markersize=5)
        _star(surface, *step.best_point)
        curve.axvline(step.iteration, color=GREY, linewidth=1)
        origin = f"made from {count(len(chosen), 'parent')}" if i else "drawn at random"
        return (
            f"Generation {step.iteration}, {origin}, has a median of {number(typical[i])}. "
            f"{_best(step)} Evaluations: {step.evaluations:,}."
        )

    alt = "A population of points gathers, generation by generation, where a function is low."
    return View(background, frame, len(run), alt, panels=2)


def _map(ax: Axes, function: Function, points: np.ndarray, labels: Sequence[str]) -> None:
    low, high = points.min(axis=0), points.max(axis=0)
    xlim, ylim = np.transpose([low - (high - low) / 20, high + (high - low) / 20])
    ax.set(xlim=xlim, ylim=ylim, xlabel=labels[0], ylabel=labels[1])
    contours(ax, function)


def _star(ax: Axes, x: Any, y: Any, **style: Any) -> None:
    ax.plot(x, y, "*", color=ORANGE, markersize=13, zorder=5, **style)


def _best(step: Any) -> str:
    return f"The best so far (the star) is {number(step.best_value)}, at {number(step.best_point)}."


def _verdict(step: Any, height: float) -> str:
    rise = step.proposal_value - height
    if np.isinf(rise):
        return "leaves the allowed range, and is rejected"
    if rise <= 0:
        return f"lowers f by {number(-rise, 2)}, so it is accepted"
    outcome = "accepted" if step.accepted else "rejected"
    chance = number(step.probability, 2)
    return f"raises f by {number(rise, 2)}. Its acceptance probability is {chance}. It is {outcome}"
