"""AdaBoost in the plane: the search for one stump, and the rounds that combine them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from coursekit.ensembles.adaboost import reweight, weighted_error, winners
from coursekit.tracing import Trace
from coursekit.trees.tree import LEAF
from coursekit.viz.marks import (
    as_signs,
    class_points,
    class_regions,
    count,
    cut_line,
    feature_names,
    legend_above,
    literal,
    number,
    plane,
    rings,
)
from coursekit.viz.style import BLUE, GREEN, GREY, INK, ON_COLOUR, PURPLE
from coursekit.viz.view import View


def rounds(
    run: Trace,
    X: Any,
    y: Any,
    shown: Sequence[int] | None = None,
    reweighting: bool = False,
    still: int = -1,
) -> View:
    """Each stump on the weighted points, beside the vote of all the stumps so far.

    `shown` picks positions in the run. With `reweighting`, each round gets a second frame, in
    which its mistakes swell.
    """
    points = np.asarray(X, dtype=float)
    classes, labels = np.unique(y, return_inverse=True)
    diameter = float(np.clip(60 / np.sqrt(len(points)) / 2, 4, 10))
    moments = [
        (t, after)
        for t in (range(len(run)) if shown is None else shown)
        for after in ([False, True] if reweighting else [False])
    ]

    def background(left: Axes, right: Axes) -> None:
        plane(left, X, margin=0.12)
        plane(right, X, margin=0.12)
        class_points(right, points, y, size=diameter * 0.85)
        below: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.17)}
        class_keys = right.get_legend_handles_labels()
        left.legend(*class_keys, ncols=3, columnspacing=0.6, markerscale=9 / diameter, **below)
        right.legend(_ring(right, [], diameter), ["misclassified"], **below)

    def vote(t: int, rows: np.ndarray) -> np.ndarray:
        votes = [step.alpha * step.stump.predict(rows) for step in run[: t + 1]]
        return winners(np.sum(votes, axis=0))

    def frame(i: int, left: Axes, right: Axes) -> str:
        t, after = moments[i]
        step = run[t]
        weights = reweight(step.weights, step.wrong, step.alpha) if after else step.weights
        # Area shows weight: itself on a few rows, and its ratio to the mean on many.
        sizes = np.clip(diameter * np.sqrt(weights / (1 if reweighting else weights.mean())), 2, 30)
        class_regions(left, lambda rows: step.stump.predict(rows).argmax(axis=1))
        class_points(left, points, y, size=sizes)
        if step.stump.feature[0] != LEAF:
            cut_line(left, step.stump.feature[0], step.stump.threshold[0])
        left.set_title(f"Stump {step.round}: ε = {step.error:.2f}, α = {step.alpha:.2f}")
        class_regions(right, lambda rows: vote(t, rows), resolution=150)
        mistakes = vote(t, points) != labels
        _ring(right, points[mistakes], diameter * 0.85)
        right.set_title(f"Vote of {count(t + 1, 'stump')}")
        if len(points) <= 150:  # on more, the rings would hide the weights
            for size in np.unique(sizes[step.wrong].round()):
                _ring(left, points[step.wrong & (sizes.round() == size)], size)
        if reweighting:
            for point, weight, size in zip(points, weights, sizes, strict=True):
                drop = 0 if size > 22 else 0.75 * size + 8  # a large marker holds its own label
                at: dict[str, Any] = {"xytext": (0, -drop), "textcoords": "offset points"}
                at["color"] = INK if drop else ON_COLOUR
                text = number(weight)
                left.annotate(text, point, ha="center", va="center", fontsize=9, zorder=5, **at)

        missed, total = weights[step.wrong].sum(), weights.sum()
        if after:
            return (
                f"The weights of its mistakes are multiplied by exp(α) = "
                f"{number(np.exp(step.alpha))}. The rows that it got wrong now weigh "
                f"{number(missed)} in all, and those that it got right {number(total - missed)}."
            )
        share = f"{number(missed)}/{number(total)}" if reweighting else number(step.error)
        return (
            f"Round {step.round}: the best stump misses {count(step.wrong.sum(), 'row')}, so "
            f"ε = {share} of the weight, and its vote is α = {step.alpha:.2f}. "
            f"The combined vote now makes {count(mistakes.sum(), 'mistake')} on {len(points)} rows."
        )

    alt = (
        f"Points of {len(classes)} classes, sized by weight and cut by one stump, beside the "
        "regions that all the stumps so far vote for."
    )
    return View(background, frame, len(moments), alt, panels=2, size=(4.0, 3.9), still=still)


def stump_search(X: Any, y: Any, weights: Any) -> View:
    """Every cut of two features in turn, with its weighted error, for two classes as −1 and +1."""
    points, signs, weights = np.asarray(X, dtype=float), as_signs(y), np.asarray(weights)
    names = feature_names(X)
    cuts = []
    for feature in range(2):
        values = np.unique(points[:, feature])
        for threshold in (values[:-1] + values[1:]) / 2:
            sides = [_answers(points, feature, threshold, left) != signs for left in (1, -1)]
            errors = [weighted_error(weights, wrong) for wrong in sides]
            left = 1 if errors[0] <= errors[1] else -1
            cuts.append((feature, threshold, left, min(errors)))
    features, thresholds, _, scores = np.array(cuts).T
    sizes = 9 * np.sqrt(weights)

    def background(ax: Axes, curve: Axes) -> None:
        plane(ax, X, margin=0.12)
        class_points(ax, points, y, size=sizes)
        legend_above(ax)
        curve.axhline(0.5, color=GREY, linestyle=":", linewidth=1)
        curve.set(xlim=ax.get_xlim(), ylim=(0, 0.55), xlabel="threshold", ylabel="weighted error ε")
        for name, style in zip(names, _CURVES, strict=True):
            curve.plot([], [], label=f"cuts of {literal(name)}", **style)
        legend_above(curve)

    def frame(i: int, ax: Axes, curve: Axes) -> str:
        best = int(np.argmin(scores[: i + 1].round(12)))
        feature, threshold, left, error = cuts[i] if i < len(cuts) else cuts[best]
        class_regions(ax, lambda rows: _answers(rows, feature, threshold, left) > 0)
        cut_line(ax, feature, threshold)
        for row in np.flatnonzero(_answers(points, feature, threshold, left) != signs):
            _ring(ax, points[row], sizes[row])
        for j, style in enumerate(_CURVES):
            seen = np.flatnonzero(features[: i + 1] == j)
            curve.plot(thresholds[seen], scores[seen], **style)
        rings(curve, (threshold, error), 13, 1, BLUE)
        rule = f"{'+1' if left > 0 else '−1'} where {names[feature]} ≤ {number(threshold)}"
        if i == len(cuts):
            return f"All {len(cuts)} cuts are tried. The best answers {rule}: ε = {number(error)}."
        return (
            f"Answer {rule}. The ringed mistakes weigh {number(error * weights.sum())} of "
            f"{number(weights.sum())}: ε = {number(error)}. Best so far: {number(scores[best])}."
        )

    alt = "A threshold sweeps across weighted points while a curve records the error of each cut."
    return View(background, frame, len(cuts) + 1, alt, panels=2)


_CURVES: list[dict[str, Any]] = [
    {"color": GREEN, "marker": "v", "markersize": 5, "linewidth": 1.2},
    {"color": PURPLE, "marker": "D", "markersize": 4, "linewidth": 1.2, "linestyle": "--"},
]


def _answers(rows: np.ndarray, feature: int, threshold: float, left: int) -> np.ndarray:
    return np.where(rows[:, feature] <= threshold, left, -left)


def _ring(ax: Axes, points: Any, diameter: float) -> list[Line2D]:
    return rings(ax, points, 1.4 * diameter + 3, 0.8)
