"""The threshold sweep with its two curves, and the bootstrap distribution of a metric."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from coursekit.tracing import Trace
from coursekit.viz.marks import as_signs, count, number, spaced, whole_ticks
from coursekit.viz.style import BLUE, GREEN, GREY, INK, ORANGE, PAPER, PURPLE
from coursekit.viz.view import View

FEW = 30  # up to this many examples are drawn one by one


def sweep(
    run: Trace, y: Any, scores: Any, shown: Sequence[int] | None = None, still: int = -1
) -> View:
    """The threshold moving down the scores, while the ROC and precision-recall curves grow.

    `shown` picks positions in the run. By default there are at most 24.
    """
    positive, scores = as_signs(y) > 0, np.asarray(scores, dtype=float)
    positions = spaced(len(run), 24) if shown is None else shown
    recall, false_rate, precision = run["recall"], run["false_positive_rate"], run["precision"]
    # A few extreme scores would squeeze all the others into one bar.
    low, high = np.quantile(scores, [0, 1] if len(scores) <= FEW else [0.002, 0.998])
    pad = 0.08 * (high - low or 1)

    def background(ax: Axes, roc: Axes, pr: Axes) -> None:
        for members, side, colour, marker in (
            (positive, 1, ORANGE, "s"),
            (~positive, -1, BLUE, "o"),
        ):
            own = scores[members].clip(low, high)
            if len(scores) <= FEW:
                ax.plot(own, np.full(len(own), side / 2), marker, color=colour)
            else:
                heights, edges = np.histogram(own, 30, (low, high))
                ax.stairs(side * 0.85 * heights / heights.max(), edges, fill=True, color=colour)
        ax.axhline(0, color=GREY, linewidth=0.8)
        ax.set(xlim=(low - pad, high + pad), ylim=(-1.15, 1.15), xlabel="score")
        ax.set_yticks([-0.5, 0.5], labels=["negatives", "positives"], rotation=90, va="center")
        roc.plot([0, 1], [0, 1], ":", color=GREY, linewidth=1)
        roc.set(xlabel="false positive rate", ylabel="recall", title="ROC curve")
        pr.axhline(positive.mean(), linestyle=":", color=GREY, linewidth=1)
        pr.set(xlabel="recall", ylabel="precision", title="Precision–recall curve")
        for curve in (roc, pr):
            curve.set(
                xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1]
            )

    def frame(i: int, ax: Axes, roc: Axes, pr: Axes) -> str:
        t = positions[i]
        step = run[t]
        at = np.clip(step.threshold, low - pad / 2, high + pad / 2)
        ax.axvspan(at, high + pad, color=GREY, alpha=0.15, linewidth=0)
        ax.axvline(at, color=INK, linewidth=1.2)
        ax.set_title("Scores")
        corners = {"FN": (0.02, 0.93), "TP": (0.98, 0.93), "TN": (0.02, 0.03), "FP": (0.98, 0.03)}
        for name, (across, up) in corners.items():
            text, side = (
                f"{name} {getattr(step, name.lower()):,}",
                "left" if across < 0.5 else "right",
            )
            label = ax.text(across, up, text, ha=side, fontsize=9, transform=ax.transAxes)
            label.set_bbox({"color": PAPER, "pad": 0.5})
        for curve, xs, ys, colour, style in (
            (roc, false_rate, recall, GREEN, "default"),
            (pr, recall, precision, PURPLE, "steps-pre"),
        ):
            curve.plot(xs, ys, color=colour, drawstyle=style, linewidth=0.8, alpha=0.35)
            curve.plot(xs[: t + 1], ys[: t + 1], color=colour, drawstyle=style)
            curve.plot(xs[t], ys[t], "o", color=INK)
        if t == 0:
            return "The threshold is above every score, so no example is predicted positive."
        return (
            f"At the threshold {number(step.threshold, 2)}, the model predicts positive for "
            f"{count(step.tp + step.fp, 'example')}. The precision is {step.precision:.2f}, the "
            f"recall is {step.recall:.2f} and the false positive rate is "
            f"{number(step.false_positive_rate, 2)}."
        )

    alt = "A threshold moves across the scores of two classes, and a point moves along two curves."
    return View(background, frame, len(positions), alt, panels=3, still=still)


def resamples(run: Trace, name: str) -> View:
    """How often a sample drew each of the first examples, beside the histogram of the metric."""
    values, positions = run["value"], spaced(len(run), 16)
    heights, edges = np.histogram(values, 25)
    n_shown = min(FEW, len(run[0].drawn))

    def background(ax: Axes, histogram: Axes) -> None:
        ax.set(xlim=(0.3, n_shown + 0.7), ylim=(0, 6.2), ylabel="times drawn")
        ax.set_xlabel(f"the first {n_shown} of {count(len(run[0].drawn), 'example')}")
        histogram.set(xlim=edges[[0, -1]], ylim=(0, 1.1 * heights.max()))
        histogram.set(xlabel=name, ylabel="bootstrap samples")
        whole_ticks(histogram.yaxis)

    def frame(i: int, ax: Axes, histogram: Axes) -> str:
        t = positions[i]
        times = np.bincount(run[t].drawn, minlength=n_shown)[:n_shown]
        ax.vlines(np.arange(n_shown) + 1, 0, times, color=BLUE, linewidth=5)
        histogram.stairs(np.histogram(values[: t + 1], edges)[0], edges, fill=True, color=GREEN)
        histogram.axvline(values[t], color=INK, linewidth=1.2)
        caption = f"In sample {t + 1}, the {name} is {number(round(values[t], 3))}."
        if t + 1 < 40:  # with fewer, 2.5% of the values is less than one value
            return caption
        low, high = np.quantile(values[: t + 1], [0.025, 0.975]).round(3)
        histogram.axvspan(low, high, color=GREY, alpha=0.15, linewidth=0)
        return f"{caption} The middle 95% of the values run from {number(low)} to {number(high)}."

    alt = "Each bootstrap sample repeats some examples and omits others, and a histogram grows."
    return View(background, frame, len(positions), alt, panels=2)
