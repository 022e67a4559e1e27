"""Judging models: cross-validation fold by fold, and a threshold's effect group by group."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from coursekit.viz.style import BLUE, COLOURS, GREY, INK, MARKERS, ORANGE
from coursekit.viz.view import View


def fold_errors(errors: pd.DataFrame) -> View:
    """Each fold's error rates in turn, then their means. `errors` has a column for each model."""
    percent, places, n_folds = 100 * errors, np.arange(errors.shape[1]), len(errors)
    low, high = percent.min().min(), percent.max().max()

    def background(ax: Axes) -> None:
        margin = 0.1 * (high - low) + 0.05
        ax.set(xlim=(low - margin, high + margin), xlabel="validation error (%)")
        ax.set_yticks(places, labels=errors.columns)
        ax.set_ylim(len(places) - 0.5, -0.5)
        ax.grid(axis="y")

    def frame(i: int, ax: Axes) -> str:
        for earlier in percent.to_numpy()[:i]:
            ax.plot(earlier, places, "o", color=GREY, markersize=4)
        if i < n_folds:
            now, opening = percent.iloc[i], f"Fold {i + 1} of {n_folds} is held out"
            ax.plot(now, places, "o", color=BLUE, markersize=7)
        else:
            now, opening = percent.mean(), f"Diamonds are the means of the {n_folds} folds"
            ax.plot(now, places, "D", color=ORANGE, markersize=7)
        ranking = ", then ".join(f"{name} ({e:.2f}%)" for name, e in now.nsmallest(3).items())
        return f"{opening}. The lowest error rates: {ranking}."

    alt = "One row for each model gains a dot for each fold's error, and then their mean."
    return View(background, frame, n_folds + 1, alt)


def thresholds_by_group(
    probability: Any, positive: Any, groups: Any, thresholds: Sequence[float], still: int = -1
) -> View:
    """Each group's false negative rate and false positive rate, as the threshold moves."""
    probability, positive = np.asarray(probability), np.asarray(positive, dtype=bool)
    names, codes = np.unique(np.asarray(groups, dtype=str), return_inverse=True)
    grid = np.linspace(0, 1, 51)

    def predicted_positive(rows: np.ndarray) -> np.ndarray:
        """For each group, the percentage of these examples at or above each threshold."""
        fractions = []
        for k, name in enumerate(names):
            ordered = np.sort(probability[rows & (codes == k)])
            if not len(ordered):
                raise ValueError(f"The group {name} needs examples of both classes.")
            fractions.append(1 - np.searchsorted(ordered, np.r_[thresholds, grid]) / len(ordered))
        return 100 * np.array(fractions)

    rates = {
        "false negative rate": 100 - predicted_positive(positive),
        "false positive rate": predicted_positive(~positive),
    }
    looks: list[dict[str, Any]] = [
        {"color": COLOURS[k % len(COLOURS)], "marker": MARKERS[k % len(MARKERS)]}
        for k in range(len(names))
    ]

    def background(*axes: Axes) -> None:
        for ax, (label, rate) in zip(axes, rates.items(), strict=True):
            for name, curve, look in zip(names, rate[:, len(thresholds) :], looks, strict=True):
                ax.plot(grid, curve, linewidth=1.4, markevery=[], label=name, **look)
            ax.set(xlim=(0, 1), ylim=(0, 100), xlabel="threshold", ylabel=f"{label} (%)")
        axes[1].legend(loc="upper right")

    def frame(i: int, *axes: Axes) -> str:
        parts = []
        for ax, (label, rate) in zip(axes, rates.items(), strict=True):
            ax.vlines(thresholds[i], 0, rate[:, i].max(), color=INK, linewidth=0.8)
            for value, look in zip(rate[:, i], looks, strict=True):
                ax.plot(thresholds[i], value, **look)
            each = (f"{name} {value:.0f}%" for name, value in zip(names, rate[:, i], strict=True))
            parts.append(f"{label.capitalize()}: {', '.join(each)}.")
        error = np.mean((probability >= thresholds[i]) != positive)
        return f"At a threshold of {thresholds[i]:.2f} the error rate is {error:.1%}. " + " ".join(
            parts
        )

    alt = "As the threshold rises, each group has more false negatives and fewer false positives."
    return View(background, frame, len(thresholds), alt, panels=2, still=still)
