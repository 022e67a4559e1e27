"""Descents under an L1 penalty: subgradient, sign-flip, ISTA, FISTA and coordinate descent."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from coursekit.optimize.coordinate import CoordinateStep
from coursekit.optimize.proximal import FistaStep, ProximalStep
from coursekit.tracing import Trace
from coursekit.viz.marks import Limits, count, legend_above, number, spaced, whole_ticks
from coursekit.viz.style import BLUE, COLOURS, GREEN, GREY, INK, ORANGE, PURPLE
from coursekit.viz.view import View
from coursekit.viz.views.descent import contours
from coursekit.viz.views.line_descent import move, time_axis

Function = Callable[[Any], Any]


def on_curve(objective: Function, run: Trace, xlim: Limits, still: int = -1) -> View:
    """An optimiser's run on one coefficient: on the objective's curve, and against time."""
    xs, points = np.union1d(np.linspace(*xlim, 120), [0]), run["point"]

    def background(curve: Axes, history: Axes) -> None:
        curve.plot(xs, objective(xs), color=GREY)
        curve.set(xlim=xlim, xlabel="coefficient a", ylabel="objective F")
        history.axhline(0, color=GREY, linewidth=0.7)
        history.plot([], [], "o", color=BLUE, markersize=4, label="not zero")
        _zeros(history, [], label="exactly 0")
        history.set(ylim=xlim, ylabel="coefficient a")
        time_axis(history, len(run) - 1, "step")
        legend_above(history)

    def frame(i: int, curve: Axes, history: Axes) -> str:
        seen = points[: i + 1]
        curve.plot(seen, objective(seen), "o", color=BLUE, alpha=0.45, markersize=4)
        curve.plot(seen[-1], objective(seen[-1]), "o", color=INK, markersize=8, zorder=5)
        if i + 1 < len(run):
            here, there = ((a, objective(a)) for a in points[i : i + 2])
            move(curve, here, there)
        history.plot(seen, "o-", color=BLUE, linewidth=1, markersize=4)
        _zeros(history, np.flatnonzero(seen == 0))
        return _caption(run, i, objective)

    alt = "A coefficient descends a curve with a corner at zero, beside a chart of its values."
    return View(background, frame, len(run), alt, panels=2, still=still)


def on_plane(
    objective: Function,
    run: Trace,
    xlim: Limits,
    ylim: Limits,
    solution: Sequence[float],
    threshold: float = 0.0,
    still: int = -1,
) -> View:
    """An optimiser's run on two coefficients, with each update split into its parts.

    `threshold` is ηλ: a proximal step sends whatever lands in the shaded bands to an axis.
    """
    points = run["point"]

    def background(ax: Axes) -> None:
        ax.set(xlim=xlim, ylim=ylim, xlabel="a₁", ylabel="a₂", aspect="equal")
        contours(ax, objective, n_levels=12)
        for line, band in ((ax.axhline, ax.axhspan), (ax.axvline, ax.axvspan)):
            line(0, color=GREY, linewidth=0.7)
            band(-threshold, threshold, color=GREEN, alpha=0.12, linewidth=0)
        for name, colour in {name: colour for name, colour, _ in _parts(run[0], points[0])}.items():
            ax.plot([], [], color=colour, label=name)
        ax.plot(*solution, "*", color=GREEN, markersize=13, label="solution")
        legend_above(ax)

    def frame(i: int, ax: Axes) -> str:
        here = points[i]
        ax.plot(*points[: i + 1].T, "o-", color=INK, alpha=0.6, linewidth=1.2, markersize=3)
        ax.plot(*here, "o", color=INK, markersize=5, zorder=5)
        for _, colour, there in _parts(run[i], points[i + 1]) if i + 1 < len(run) else ():
            move(ax, here, there, colour)
            here = there
        return _caption(run, i, objective)

    alt = "A path crosses the contours of a lasso objective, which have corners on the axes."
    return View(background, frame, len(run), alt, size=(5.0, 4.0), still=still)


def coefficients(
    run: Trace, solution: ArrayLike, names: Sequence[str], most: int = 24, still: int = -1
) -> View:
    """A `LinearRegressor`'s coefficients against the `solution`, beside its count of zeros.

    The last third of the frames are consecutive steps, so that an oscillation can be seen.
    """
    coefs, best = run["coef"], np.asarray(solution)
    zeros, wanted, columns = _zero_counts(run), np.sum(best == 0), np.arange(len(best))
    tail = max(0, len(run) - most // 3)
    shown = [*spaced(tail, most - most // 3), *range(tail, len(run))]

    def background(bars: Axes, curve: Axes) -> None:
        bars.axhline(0, color=GREY, linewidth=0.7)
        bars.plot(columns, best, "_", color=INK, markersize=16, label="solution")
        _zeros(bars, [], label="exactly 0")
        bars.set_xticks(columns, names, rotation=90)
        bars.set(xlabel="feature", ylabel="coefficient")
        bars.margins(0.07, 0.2)
        legend_above(bars)
        curve.plot(zeros, color=GREY, alpha=0.4, linewidth=1)
        _zeros_axis(curve, best)
        time_axis(curve, len(run) - 1, "step")
        legend_above(curve)

    def frame(i: int, bars: Axes, curve: Axes) -> str:
        t = shown[i]
        bars.vlines(columns, 0, coefs[t], color=BLUE, linewidth=10, alpha=0.8)
        _zeros(bars, columns[coefs[t] == 0])
        curve.plot(zeros[: t + 1], color=BLUE, linewidth=1)
        curve.plot(t, zeros[t], "o", color=INK)
        listed = ", ".join(names[j] for j in columns[coefs[t] == 0])
        return (
            f"Step {t}: the objective is {number(run[t].objective, 6)}, with "
            f"{count(zeros[t], 'exact zero')}{f' ({listed})' if listed else ''}. "
            f"The solution has {wanted}."
        )

    alt = "Bars for the coefficients grow towards the solution, while a curve counts their zeros."
    return View(background, frame, len(shown), alt, panels=2, still=still)


def comparison(
    runs: Mapping[str, Trace], solution: Any, n_passes: int, floor: float = 1e-6
) -> View:
    """Several solvers' suboptimality and number of zeros, pass by pass.

    A pass over the data is one step of a descent, or one sweep of coordinate descent.
    """
    passes = {name: by_pass(run)[: n_passes + 1] for name, run in runs.items()}
    dashes = [":", "-.", "-", "--", (0, (5, 1, 1, 1, 1, 1))]

    def background(curve: Axes, zeros: Axes) -> None:
        for k, (name, run) in enumerate(passes.items()):
            style: Any = {"color": COLOURS[k], "linestyle": dashes[k % 5], "linewidth": 1.6}
            above = np.maximum(run["objective"] - solution.objective, floor / 10)
            curve.plot(above, **style)
            zeros.plot(_zero_counts(run), label=name, **style)
        curve.set(yscale="log", ylim=(floor, None), ylabel="suboptimality (log scale)")
        curve.minorticks_off()
        _zeros_axis(zeros, solution.coef)
        zeros.legend(loc="upper right", ncols=2, handlelength=2.2, columnspacing=1)
        for ax in (curve, zeros):
            time_axis(ax, n_passes, "passes over the data")

    ends = ", ".join(f"{name} {_zero_counts(run)[-1]}" for name, run in passes.items())
    caption = f"Exact zeros after {n_passes} passes: {ends}."
    alt = "For each solver, the suboptimality and the number of zeros, against time."
    return View(background, lambda i, *axes: caption, 1, alt, panels=2)


def by_pass(run: Trace) -> Trace:
    """A linear model's steps, with only one for each sweep of coordinate descent."""
    return run[:: len(run[0].coef) + 1] if "sweep" in run.columns else run


def _parts(step: Any, following: Any) -> list[tuple[str, str, Any]]:
    """The parts of an update: the name, colour and end of each."""
    if not isinstance(step, ProximalStep):
        return [("next step", BLUE, following)]
    # One coefficient shrinks at a time: a single arrow would often lie over the gradient's.
    corner = (step.gradient_step[0], following[1])
    parts = [("gradient step", ORANGE, step.gradient_step)]
    parts += [("shrink", BLUE, corner), ("shrink", BLUE, following)]
    return (
        [("look ahead", PURPLE, step.lookahead), *parts] if isinstance(step, FistaStep) else parts
    )


def _caption(run: Trace, i: int, objective: Function) -> str:
    step = run[i]
    text = f"Step {step.iteration}: at {number(step.point, 4)}, F is "
    text += f"{number(objective(step.point), 4)}."
    if i + 1 == len(run):
        return (
            f"{text} The run has converged."
            if run.stop and run.stop.reason == "converged"
            else text
        )
    following = number(run[i + 1].point, 4)
    if isinstance(step, CoordinateStep):
        return (
            f"{text} The partial derivative of the loss for coefficient {step.coordinate + 1} is "
            f"{number(step.slope, 4)}. Minimising F over that coefficient leads to {following}."
        )
    if isinstance(step, FistaStep) and np.any(step.lookahead != step.point):
        text += f" We look ahead to {number(step.lookahead, 4)}."
    if isinstance(step, ProximalStep):
        moved = number(step.gradient_step, 4)
        return f"{text} The gradient step leads to {moved}, and soft-thresholding to {following}."
    moved = number(step.point - step.learning_rate * step.gradient, 4)
    text += f" The subgradient {number(step.gradient, 4)} with η = {number(step.learning_rate)}"
    text += f" leads to {moved}."
    flipped = np.any(getattr(step, "flipped", False))
    return f"{text} The sign has flipped, so we stop at {following}." if flipped else text


def _zero_counts(run: Trace) -> np.ndarray:
    return np.sum(run["coef"] == 0, axis=1)


def _zeros(ax: Axes, positions: Any, **style: Any) -> None:
    ax.plot(positions, np.zeros(len(positions)), "s", color=ORANGE, zorder=4, **style)


def _zeros_axis(ax: Axes, solution: np.ndarray) -> None:
    ax.axhline(np.sum(solution == 0), color=INK, linewidth=0.7, zorder=1, label="solution")
    ax.set(ylim=(-0.4, len(solution) + 0.4), ylabel="exact zeros")
    whole_ticks(ax.yaxis)
