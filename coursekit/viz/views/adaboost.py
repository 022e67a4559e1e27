"""AdaBoost in the plane: the search for one stump, and the rounds that combine them."""

from collections.abc import Sequence
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from coursekit.ensembles.adaboost import reweight, weighted_error, winners
from coursekit.ensembles.estimators.base_learners import class_columns
from coursekit.tracing import Trace
from coursekit.trees.tree import LEAF, Tree
from coursekit.viz.marks import (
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
    """Each base learner on the weighted points, beside the vote of all of them so far.

    `shown` picks positions in the run. With `reweighting`, each round gets a second frame, in
    which the weights of the misclassified examples grow.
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

    def one_hot(learner: Any, rows: np.ndarray) -> np.ndarray:
        if isinstance(learner, Tree):
            return learner.predict(rows)
        return class_columns(learner, "predict", rows, classes)

    def vote(t: int, rows: np.ndarray) -> np.ndarray:
        votes = (step.alpha * one_hot(step.stump, rows) for step in run[: t + 1])
        return winners(np.asarray(sum(votes)))

    def frame(i: int, left: Axes, right: Axes) -> str:
        t, after = moments[i]
        step = run[t]
        weights = reweight(step.weights, step.wrong, step.alpha) if after else step.weights
        # Area shows weight: itself on a few examples, and its ratio to the mean on many.
        sizes = np.clip(diameter * np.sqrt(weights / (1 if reweighting else weights.mean())), 2, 30)
        class_regions(left, lambda rows: one_hot(step.stump, rows).argmax(axis=1))
        class_points(left, points, y, size=sizes)
        if isinstance(step.stump, Tree) and step.stump.feature[0] != LEAF:
            cut_line(left, step.stump.feature[0], step.stump.threshold[0])
        left.set_title(f"Round {step.round}: ε = {step.error:.2f}, α = {step.alpha:.2f}")
        class_regions(right, lambda rows: vote(t, rows), resolution=150)
        mistakes = vote(t, points) != labels
        _ring(right, points[mistakes], diameter * 0.85)
        right.set_title(f"Vote of {count(t + 1, 'base learner')}")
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

        wrong, total = weights[step.wrong].sum(), weights.sum()
        if after:
            return (
                f"The weights of the misclassified examples are multiplied by exp(α) = "
                f"{number(np.exp(step.alpha))}. They now weigh {number(wrong)} in all, and the "
                f"other examples weigh {number(total - wrong)}."
            )
        error = f"{number(wrong)}/{number(total)}" if reweighting else number(step.error)
        return (
            f"Round {step.round}: the base learner misclassifies "
            f"{count(step.wrong.sum(), 'example')}. Its weighted error is ε = {error}, and its "
            f"vote weight is α = {step.alpha:.2f}. The ensemble now misclassifies "
            f"{mistakes.sum()} of the {len(points)} examples."
        )

    alt = (
        f"Points of {len(classes)} classes, sized by weight and split by one base learner, beside "
        "the regions that the ensemble predicts."
    )
    still = min(still, len(moments) - 1)
    return View(background, frame, len(moments), alt, panels=2, size=(4.0, 3.9), still=still)


def stump_search(X: Any, y: Any, weights: Any) -> View:
    """Every split of two features in turn, with its weighted error.

    The two sides of a split predict different classes. Two classes are named −1 and +1.
    """
    points, weights = np.asarray(X, dtype=float), np.asarray(weights)
    classes, labels = np.unique(y, return_inverse=True)
    names, class_names = feature_names(X), ["−1", "+1"] if len(classes) == 2 else classes
    stumps = [
        _best_stump(points, labels, weights, feature, threshold)
        for feature, values in enumerate(map(np.unique, points.T))
        for threshold in (values[:-1] + values[1:]) / 2
    ]
    errors = np.array([weighted_error(weights, s.predict(points) != labels) for s in stumps])
    features, thresholds, _, _ = np.array(stumps).T
    sizes = np.clip(9 * np.sqrt(weights), 2, 30)

    def background(ax: Axes, curve: Axes) -> None:
        plane(ax, X, margin=0.12)
        class_points(ax, points, y, size=sizes)
        legend_above(ax)
        guessing = 1 - 1 / len(classes)
        curve.axhline(guessing, color=GREY, linestyle=":", linewidth=1)
        curve.set(ylim=(0, guessing + 0.05), xlabel="threshold", ylabel="weighted error ε")
        curve.set_xlim(points.min(), points.max())
        for name, style in zip(names, _CURVES, strict=True):
            curve.plot([], [], label=f"splits on {literal(name)}", **style)
        legend_above(curve)

    def frame(i: int, ax: Axes, curve: Axes) -> str:
        best = int(np.argmin(errors[: i + 1].round(12)))
        current = i if i < len(stumps) else best
        stump, error = stumps[current], errors[current]
        class_regions(ax, stump.predict)
        cut_line(ax, stump.feature, stump.threshold)
        for row in np.flatnonzero(stump.predict(points) != labels):
            _ring(ax, points[row], sizes[row])
        for j, style in enumerate(_CURVES):
            seen = np.flatnonzero(features[: i + 1] == j)
            curve.plot(thresholds[seen], errors[seen], **style)
        rings(curve, (stump.threshold, error), 13, 1, BLUE)
        rule = f"{class_names[stump.left]} where {names[stump.feature]} ≤ {number(stump.threshold)}"
        if i == len(stumps):
            return f"The best of the {i} splits predicts {rule}, with ε = {number(error)}."
        return (
            f"Predict {rule}. The misclassified examples (circled) weigh "
            f"{number(error * weights.sum())} of {number(weights.sum())}, so ε = {number(error)}. "
            f"The best so far is {number(errors[best])}."
        )

    alt = "A threshold moves across weighted points while a curve records the error of each split."
    return View(background, frame, len(stumps) + 1, alt, panels=2)


_CURVES: list[dict[str, Any]] = [
    {"color": GREEN, "marker": "v", "markersize": 5, "linewidth": 1.2},
    {"color": PURPLE, "marker": "D", "markersize": 4, "linewidth": 1.2, "linestyle": "--"},
]


class _Stump(NamedTuple):
    """A split, and the positions of the classes that its two sides predict."""

    feature: int
    threshold: float
    left: int
    right: int

    def predict(self, points: np.ndarray) -> np.ndarray:
        return np.where(points[:, self.feature] <= self.threshold, self.left, self.right)


def _best_stump(
    points: np.ndarray, labels: np.ndarray, weights: np.ndarray, feature: int, threshold: float
) -> _Stump:
    stumps = (_Stump(feature, threshold, *sides) for sides in permutations(np.unique(labels), 2))
    return min(stumps, key=lambda stump: weighted_error(weights, stump.predict(points) != labels))


def _ring(ax: Axes, points: Any, diameter: float) -> list[Line2D]:
    return rings(ax, points, 1.4 * diameter + 3, 0.8)
