"""A decision tree at work: the search for one split, its growth, and its pruning."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from coursekit.tracing import Trace
from coursekit.trees import LEAF, PruningStep, Tree, TreeStep
from coursekit.viz.marks import (
    class_points,
    classes_in_plane,
    count,
    cut_line,
    feature_names,
    legend_above,
    literal,
    number,
    one_feature,
    plane,
    rings,
    tint,
)
from coursekit.viz.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE
from coursekit.viz.view import View
from coursekit.viz.views.trees import draw_tree


def split_search(step: TreeStep, X: Any, y: Any) -> View:
    """Each candidate split of a classifier's node, with its gain. X has two complete features."""
    points, labels = np.asarray(X, dtype=float)[step.rows], np.asarray(y)[step.rows]
    names, classes, splits = feature_names(X), np.unique(y).tolist(), step.candidates()
    if not len(splits.gain):
        raise ValueError("This node has no split to try: its examples are all alike, or too few.")
    styles = [(GREEN, "v-"), (PURPLE, "D--")]

    def background(ax: Axes, curve: Axes) -> None:
        plane(ax, X, margin=0.12)
        class_points(ax, points, labels, size=9, classes=classes)
        legend_above(ax)
        curve.set(xlim=(points.min(), points.max()), xlabel="threshold", ylabel="gain")
        curve.set_ylim(-0.06 * step.impurity, 1.08 * step.impurity)
        for name, (colour, line) in zip(names, styles, strict=True):
            curve.plot([], [], line, color=colour, markersize=5, lw=1.2, label=literal(name))
        legend_above(curve)

    def tally(side: np.ndarray) -> str:
        return " and ".join(f"{np.sum(labels[side] == name)} {name}" for name in classes)

    def frame(i: int, ax: Axes, curve: Axes) -> str:
        best = int(np.argmax(splits.gain[: i + 1].round(10)))
        k = i if i < len(splits.gain) else best
        feature, threshold, gain = splits.feature[k], splits.threshold[k], splits.gain[k]
        cut_line(ax, feature, threshold, width=1.5)
        for j, (colour, line) in enumerate(styles):
            seen = np.flatnonzero(splits.feature[: i + 1] == j)
            curve.plot(splits.threshold[seen], splits.gain[seen], line, color=colour, ms=5, lw=1.2)
        rings(curve, (threshold, gain), 13, 1)
        rule, yes = f"{names[feature]} ≤ {number(threshold, 5)}", points[:, feature] <= threshold
        opening = f"Try {rule}." if k == i else f"The best of the {i} splits is {rule}."
        return (
            f"{opening} Yes: {tally(yes)}. No: {tally(~yes)}. The impurity goes from "
            f"{number(step.impurity)} to {number(round(step.impurity - gain, 10))}, "
            f"a gain of {number(round(gain, 10))}."
        )

    alt = "A threshold sweeps across labelled points while a curve records the gain of each split."
    return View(background, frame, len(splits.gain) + 1, alt, panels=2)


def growth(run: Trace | Sequence[TreeStep], X: Any, y: Any) -> View:
    """A classifier's cells in the plane beside its diagram, one split in each frame."""
    names = feature_names(X)

    def stage(i: int) -> Stage:
        step = run[i]
        shown = range(step.tree.n_nodes)
        if not step.n_splits:
            text = f"One leaf holds every example. Its impurity is {number(step.impurity)}."
            return Stage(step.tree, shown, LEAF, text)
        text = (
            f"Split {step.n_splits} asks whether {names[step.feature]} ≤ "
            f"{number(step.threshold, 4)} in a leaf of {count(len(step.rows), 'example')}, "
            f"with a gain of {number(step.gain)}."
        )
        return Stage(step.tree, shown, step.node, text)

    alt = "The plane is divided into rectangles, one split at a time, while the tree grows."
    return _stages(run[-1].tree, stage, len(run), X, y, alt)


def pruning(run: Trace | Sequence[PruningStep], X: Any, y: Any) -> View:
    """The `cost_complexity_pruning` of a classifier's tree, one branch in each frame."""
    whole = run[0].tree

    def stage(i: int) -> Stage:
        step = run[i]
        shown = [0, *np.flatnonzero(step.is_split[whole.parents[1:]]) + 1]
        text = "The tree is not pruned yet."
        if i:
            n_leaves = run[i - 1].n_leaves - step.n_leaves + 1
            text = f"At α = {number(step.alpha)}, a branch of {n_leaves} leaves becomes one leaf."
        text += f" Now |T| = {step.n_leaves} and R(T) = {number(round(step.impurity, 10))}."
        return Stage(step.tree, shown, step.node, text)

    alt = "A tree loses one branch at a time, and its rectangles in the plane are merged."
    return _stages(whole, stage, len(run), X, y, alt, still=len(run) // 2)


class Stage(NamedTuple):
    """A part of a tree. `shown` and the node that has `changed` are numbered as in the whole."""

    tree: Tree
    shown: Collection[int]
    changed: int
    caption: str


def _stages(
    whole: Tree,
    stage: Callable[[int], Stage],
    n_frames: int,
    X: Any,
    y: Any,
    alt: str,
    still: int = -1,
) -> View:
    points, names = np.asarray(X, dtype=float), feature_names(X)
    classes, labels = np.unique(y, return_inverse=True)

    def background(ax: Axes, diagram: Axes) -> None:
        classes_in_plane(ax, X, y)
        diagram.set_axis_off()

    def frame(i: int, ax: Axes, diagram: Axes) -> str:
        tree, shown, changed, caption = stage(i)
        draw_cells(ax, tree)
        draw_tree(diagram, whole, names, classes, shown=shown, highlight=[changed])
        if changed != LEAF:
            cell = _cells(ax, whole)[changed]
            _fill(ax, cell, fill=False, edgecolor=INK, linewidth=2.5, zorder=4)
        n_wrong = np.sum(tree.predict(points).argmax(axis=1) != labels)
        return f"{caption} The tree misclassifies {count(n_wrong, 'example')}."

    return View(background, frame, n_frames, alt, panels=2, size=(4.0, 3.7), still=still)


def regions(model: Any, X: Any, y: Any, caption: str = "") -> View:
    """The cells of a fitted `DecisionTreeClassifier`, under the examples of X."""

    def frame(i: int, ax: Axes) -> str:
        draw_cells(ax, model.tree_)
        return caption

    alt = "Labelled points over the rectangles into which a tree divides the plane."
    return View(lambda ax: classes_in_plane(ax, X, y), frame, 1, alt)


def staircase(
    run: Trace, X: Any, y: Any, shown: Sequence[int] | None = None, still: int = -1
) -> View:
    """A regression tree on one feature as it grows. `shown` picks positions in the run."""
    x, targets = one_feature(X, y)[:, None], np.asarray(y, dtype=float)
    steps = [run[t] for t in (range(len(run)) if shown is None else shown)]

    def background(ax: Axes) -> None:
        ax.plot(x, targets, "o", color=BLUE, markersize=4)
        ax.set_xlabel(literal(getattr(X, "columns", ["x"])[0]))
        ax.set_ylabel(literal(getattr(y, "name", None) or "y"))

    def frame(i: int, ax: Axes) -> str:
        step, (low, high) = steps[i], ax.get_xlim()
        tree = step.tree
        edges = np.r_[low, np.sort(tree.threshold[tree.feature != LEAF]), high]
        ax.stairs(tree.predict(edges[1:, None])[:, 0], edges, baseline=None, color=ORANGE, lw=2)
        error = number(np.mean((tree.predict(x)[:, 0] - targets) ** 2))
        if not step.n_splits:
            return f"One leaf predicts {number(tree.value[0, 0])}. Mean squared error: {error}."
        ax.axvline(step.threshold, color=GREY, linestyle=":", linewidth=1.2)
        return (
            f"Split {step.n_splits} has the threshold {number(step.threshold)}, which makes "
            f"{tree.n_leaves} leaves. Mean squared error on the training set: {error}."
        )

    alt = "A step function gains steps until it follows the points."
    return View(background, frame, len(steps), alt, still=still)


def draw_cells(ax: Axes, tree: Tree) -> None:
    """Tint each leaf's rectangle by its class, and draw the borders between them."""
    borders = []
    for node, cell in _cells(ax, tree).items():
        if tree.feature[node] == LEAF:
            _fill(ax, cell, **tint(int(tree.value[node].argmax())))
        else:
            border = cell.copy()
            border[:, tree.feature[node]] = tree.threshold[node]
            borders += [*border, (np.nan, np.nan)]
    ax.plot(*np.reshape(borders, (-1, 2)).T, color=INK, linewidth=0.8)


def _cells(ax: Axes, tree: Tree) -> dict[int, np.ndarray]:
    """The lower and the upper corner of each node's rectangle."""
    cells = {0: np.column_stack([ax.get_xlim(), ax.get_ylim()])}
    for node in np.flatnonzero(tree.feature != LEAF).tolist():
        left, right, j = cells[node].copy(), cells[node].copy(), tree.feature[node]
        left[1, j] = right[0, j] = np.clip(tree.threshold[node], *cells[node][:, j])
        cells[int(tree.left[node])], cells[int(tree.left[node]) + 1] = left, right
    return cells


def _fill(ax: Axes, cell: np.ndarray, **style: Any) -> None:
    ax.add_artist(Rectangle(tuple(cell[0]), *(cell[1] - cell[0]), **style))
