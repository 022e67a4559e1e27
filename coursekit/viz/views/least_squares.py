"""A regression line with its residuals, and how well a regression generalises to new examples."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from coursekit.tracing import Trace
from coursekit.viz.marks import Limits, legend_above, number, one_feature, whole_ticks
from coursekit.viz.style import BLUE, COLOURS, GREY, INK, MARKERS, ORANGE
from coursekit.viz.view import View


def formula(slope: float, intercept: float) -> str:
    """A line, for a caption.

    >>> formula(0.7, -2)
    's(x) = 0.7x − 2'
    """
    slope, intercept = round(slope, 12), round(intercept, 12)  # hides rounding errors
    return f"s(x) = {number(slope)}x {'−' if intercept < 0 else '+'} {number(abs(intercept))}"


def scatter(ax: Axes, x: np.ndarray, y: np.ndarray, labels: Sequence[str], size: float = 5) -> None:
    """Draw the examples, with a legend for what `residuals` will add to them."""
    ax.plot(x, y, "o", color=INK, markersize=size)
    ax.plot([], [], color=BLUE, label="model")
    ax.plot([], [], color=ORANGE, label="residuals")
    ax.set(xlabel=labels[0], ylabel=labels[1])
    legend_above(ax)


def residuals(
    ax: Axes, x: np.ndarray, y: np.ndarray, slope: float, intercept: float, squares: bool = False
) -> None:
    """Draw a line, and each residual as a vertical segment. `squares` suits equal scales."""
    ends = np.array(ax.get_xlim())
    ax.plot(ends, slope * ends + intercept, color=BLUE)
    scores = slope * x + intercept
    ax.vlines(x, scores, y, color=ORANGE, linewidth=1.5)
    if squares:
        for at, score, side in zip(x, scores, y - scores, strict=True):
            ax.add_artist(Rectangle((at, score), -side, side, color=ORANGE, alpha=0.2, lw=0))


def fitting(
    run: Trace,
    X: ArrayLike,
    y: ArrayLike,
    xlim: Limits,
    ylim: Limits,
    labels: Sequence[str] = ("x", "y"),
    still: int = -1,
) -> View:
    """The steps of a `LinearRegressor` on one feature: its line, beside its objective."""
    x, targets = one_feature(X, y), np.asarray(y)
    iterations, objectives = run["iteration"], run["objective"]

    def background(ax: Axes, curve: Axes) -> None:
        scatter(ax, x, targets, labels)
        ax.set(xlim=xlim, ylim=ylim)
        curve.plot(iterations, objectives, color=GREY, alpha=0.4)
        curve.set(xlabel="step", ylabel="objective", ylim=(0, None))
        whole_ticks(curve.xaxis)

    def frame(i: int, ax: Axes, curve: Axes) -> str:
        step = run[i]
        residuals(ax, x, targets, step.coef[0], step.intercept)
        curve.plot(iterations[: i + 1], objectives[: i + 1], color=BLUE)
        curve.plot(step.iteration, step.objective, "o", color=INK)
        line = formula(step.coef[0], step.intercept)
        return f"Step {step.iteration}: {line}, and the objective is {number(step.objective, 4)}."

    alt = "A line moves towards a cloud of points, while a curve follows its falling objective."
    return View(background, frame, len(run), alt, panels=2, still=still)


def generalisation(
    values: ArrayLike,
    sets: Mapping[str, tuple[ArrayLike, Sequence[np.ndarray]]],
    label: str,
    log: bool = False,
    still: int = -1,
    symbol: str = "",
) -> View:
    """Predictions against targets, beside their RMSE, as a hyperparameter varies.

    `sets` gives, for a name such as "training", the targets and their predictions under each of
    its `values`. The first panel draws at most 80 examples of a set, and the errors use them all.
    Captions call the hyperparameter by its `symbol`, if it has one.
    """
    values = np.asarray(values)
    pairs = [(np.asarray(y), np.asarray(predictions)) for y, predictions in sets.values()]
    errors = np.array([np.sqrt(np.mean((y - scores) ** 2, axis=1)) for y, scores in pairs])
    low, high = min(y.min() for y, _ in pairs), max(y.max() for y, _ in pairs)
    reach = (low - 0.5 * (high - low), high + 0.5 * (high - low))

    def dots(k: int, size: float) -> dict[str, Any]:
        return {"marker": MARKERS[k], "color": COLOURS[k], "markersize": size, "linestyle": "none"}

    def background(ax: Axes, curve: Axes) -> None:
        ax.plot([low, high], [low, high], color=GREY, linewidth=1)
        ax.set(xlabel="target", ylabel="prediction", ylim=reach)
        for k, name in enumerate(sets):
            ax.plot([], [], label=name, **dots(k, 5))
            curve.plot(values, errors[k], color=COLOURS[k], label=name)
        curve.set(xlabel=label, ylabel="RMSE", ylim=(0, None), xscale="log" if log else "linear")
        curve.minorticks_off()
        legend_above(ax)
        legend_above(curve)

    def frame(i: int, ax: Axes, curve: Axes) -> str:
        curve.axvline(values[i], color=GREY, linewidth=1)
        for k, (y, scores) in enumerate(pairs):
            ax.plot(y[:80], scores[i, :80], alpha=0.75, **dots(k, 3.5))
            curve.plot(values[i], errors[k, i], **dots(k, 7))
        found = [f"{number(errors[k, i])} on the {name} set" for k, name in enumerate(sets)]
        return f"With {symbol or label} = {number(values[i])}, the RMSE is {' and '.join(found)}."

    alt = f"Predictions against targets, and the error on each set of examples as {label} varies."
    return View(background, frame, len(values), alt, panels=2, still=still)
