"""Preparing features: target encoding fold by fold, and a search over two hyperparameters."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from coursekit.tracing import Trace
from coursekit.viz.marks import count, legend_above, literal, number, rings
from coursekit.viz.style import BLUE, GREY, INK, ORANGE
from coursekit.viz.view import View


def encoding(run: Trace, categories: Any, y: Any, target: str) -> View:
    """Two frames for each fold: the means of the other folds, then the new feature of this one."""
    names, codes = np.unique(np.asarray(categories, dtype=str), return_inverse=True)
    y = np.asarray(y, dtype=float)
    pad = 0.1 * (np.ptp(y) or 1)
    limits = (y.min() - pad, y.max() + pad)

    def background(ax: Axes, result: Axes) -> None:
        ax.set(xlim=(-0.6, len(names) - 0.4), ylim=limits, ylabel=target, xlabel="category")
        ax.set_xticks(range(len(names)), labels=map(literal, names))
        ax.plot([], [], "o", color=BLUE, label="other folds")
        ax.plot([], [], "s", color=ORANGE, label="held out")
        ax.plot([], [], color=INK, label="mean")
        legend_above(ax)
        result.set(xlim=limits, ylim=limits, xlabel="encoded feature", ylabel=target)

    def frame(i: int, ax: Axes, result: Axes) -> str:
        fold, is_encoded = divmod(i, 2)
        step = run[fold]
        held, places = step.held_out, np.arange(len(names))
        ax.plot(codes[~held] - 0.12, y[~held], "o", color=BLUE)
        ax.plot(codes[held] + 0.12, y[held], "s", color=ORANGE)
        ax.hlines(step.means, places - 0.35, places + 0.35, color=INK)
        result.plot(step.encoded[~held], y[~held], "s", color=GREY)
        if is_encoded:
            result.plot(step.encoded[held], y[held], "s", color=ORANGE)
            return (
                f"Fold {fold + 1} has {count(held.sum(), 'example')}. Each one gets the mean of "
                "its category as its feature. Its own target is not part of that mean."
            )
        means = ", ".join(f"{n} {number(m, 4)}" for n, m in zip(names, step.means, strict=True))
        return f"Fold {fold + 1} is held out. The smoothed means in the other folds are: {means}."

    alt = "The examples of each fold get the mean target of their category in the other folds."
    return View(background, frame, 2 * len(run), alt, panels=2, still=1)


def search(candidates: Mapping[str, Any], errors: Any, limits: Any, error_limits: Any) -> View:
    """The candidates of a search in turn, beside their errors against the first hyperparameter.

    `candidates` maps the names of two hyperparameters to their values, which are drawn on
    logarithmic scales within `limits`, a (low, high) pair for each.
    """
    (first, xs), (second, ys) = (
        (name, np.asarray(v, dtype=float)) for name, v in candidates.items()
    )
    errors = np.asarray(errors)

    def background(ax: Axes, curve: Axes) -> None:
        for each in (ax, curve):
            each.set(xscale="log", xlim=np.multiply(limits[0], [0.5, 2]), xlabel=first)
            each.xaxis.set_major_formatter(lambda value, _: number(value))
        ax.set(yscale="log", ylim=np.multiply(limits[1], [0.7, 1.4]), ylabel=second)
        ax.yaxis.set_major_formatter(lambda value, _: number(value))
        curve.set(ylim=error_limits, ylabel="cross-validated error")
        ax.minorticks_off()
        curve.minorticks_off()

    def frame(i: int, ax: Axes, curve: Axes) -> str:
        for each, heights in ((ax, ys), (curve, errors)):
            each.plot(xs[: i + 1], heights[: i + 1], "o", color=BLUE)
            rings(each, (xs[i], heights[i]), 13, 1)
        return (
            f"Candidate {i + 1} has {first} = {number(xs[i], 2)} and {second} = "
            f"{number(ys[i], 2)}. Its error is {number(errors[i])}, and the lowest so far is "
            f"{number(errors[: i + 1].min())}. The search has tried "
            f"{count(len(set(xs[: i + 1])), 'value')} of {first}."
        )

    alt = "Candidates appear in the plane of two hyperparameters, beside a plot of their errors."
    return View(background, frame, len(errors), alt, panels=2)
