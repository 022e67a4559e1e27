"""XGBoost at work: the parabola that approximates a loss, and the growth of one tree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from coursekit.ensembles.estimators.xgboost import XGBoost
from coursekit.ensembles.xgboost import expansion
from coursekit.ensembles.xgboost_step import XGBoostStep
from coursekit.losses import Loss
from coursekit.trees.histogram.gain import leaf_weight, loss_reduction
from coursekit.trees.histogram.inspection import Node, Split
from coursekit.viz.marks import count, legend_above, number, plane
from coursekit.viz.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE
from coursekit.viz.view import View
from coursekit.viz.views.trees import draw_tree, node_label


def leaf(loss: Loss, y: Any, scores: Any, strengths: Sequence[float], still: int = 0) -> View:
    """One leaf's true objective and its parabola, against the leaf's weight, for each λ."""
    y, scores = np.asarray(y, dtype=float), np.asarray(scores, dtype=float)
    G, H = (float(each.sum()) for each in expansion(loss, y, scores))
    newton = leaf_weight(G, H, 0.0) or 1.0
    grid = np.linspace(-0.7 * newton, 2.7 * newton, 100)
    change = np.array([np.sum(loss.value(y, scores + w) - loss.value(y, scores)) for w in grid])

    def background(ax: Axes) -> None:
        ax.axhline(0, color=GREY, linewidth=0.8)
        ax.plot([], [], color=BLUE, label="true objective")
        ax.plot([], [], "--", color=ORANGE, label="Gw + ½(H + λ)w²")
        depth = loss_reduction(G, H, 0.0) or 1.0
        ax.set(xlim=(grid.min(), grid.max()), ylim=(-1.5 * depth, 1.5 * depth))
        ax.set(xlabel="leaf weight w", ylabel="change in the objective")
        legend_above(ax)

    def frame(i: int, ax: Axes) -> str:
        strength = float(strengths[i])
        best, drop = leaf_weight(G, H, strength), loss_reduction(G, H, strength)
        ax.plot(grid, change + strength * grid**2 / 2, color=BLUE)
        ax.plot(grid, G * grid + (H + strength) * grid**2 / 2, "--", color=ORANGE)
        ax.plot([best, best], [0, -drop], ":o", color=INK, linewidth=1.2, markevery=[1])
        return (
            f"With G = {number(G)}, H = {number(H)} and λ = {number(strength)}, the parabola is "
            f"lowest at w = {number(best)}. The loss reduction is {number(drop)}."
        )

    alt = "A parabola touches a leaf's objective at zero. A penalty shrinks the best weight."
    return View(background, frame, len(strengths), alt, still=still)


@dataclass(frozen=True)
class _Scene:
    """One frame: a node, the candidates scanned so far, and the one that is being looked at."""

    node: Node
    caption: str
    n_nodes: int  # how much of the tree exists
    scanned: Sequence[Split] = ()
    split: Split | None = None
    refused: bool = False  # the split was the best, and still not worth taking


def growth(
    model: XGBoost,
    step: XGBoostStep,
    X: Any,
    most: int = 8,
    still: int = -1,
    compared_with: Iterable[XGBoostStep] = (),
) -> View:
    """Node by node, sweep the threshold, draw the gain curve, take the best and grow the tree.

    `step` is a round of `model` on X, which has one or two features and no missing values. A
    sweep stops at no more than `most` of its candidates, though the curve has them all. The gain
    axis also covers the rounds in `compared_with`, so that several views can have the same axis.
    """
    points = np.asarray(X, dtype=float)
    if points.ndim != 2 or points.shape[1] > 2 or np.isnan(points).any():
        raise ValueError("This view draws one or two features, with no missing values.")
    flat = points.shape[1] == 1
    columns = getattr(X, "columns", ["x"] if flat else ["x₁", "x₂"])
    names = [str(name).replace("_", " ") for name in columns]
    nodes, scenes = step.nodes, _scenes(model, step, names, most)
    gains = [0.0]
    for each in (step, *compared_with):
        gains += [split.gain for node in each.nodes for split in _allowed(each, node)]
    still = max(-len(scenes), min(still, len(scenes) - 1))  # a small tree has few frames
    if flat:
        points = np.column_stack([points, -step.gradients])

    def background(ax: Axes, curve: Axes, diagram: Axes) -> None:
        plane(ax, points, margin=0.12)
        ax.set(xlabel=names[0], ylabel="−g" if flat else names[1])
        pad = 0.15 * (np.ptp(gains) or 1.0)
        curve.axhline(0, color=GREY, linewidth=0.8)
        curve.set(ylim=(min(gains) - pad, max(gains) + pad), ylabel="gain")
        if flat:
            ax.axhline(0, color=GREY, linewidth=0.8)
            curve.set(xlim=ax.get_xlim(), xlabel="threshold")
        else:
            curve.set_xlim(0, max(len(scene.scanned) for scene in scenes) + 2)
            curve.set_xlabel("candidate, in scan order")
            for name, colour, line in zip(names, (GREEN, PURPLE), ("-", "--"), strict=True):
                curve.plot([], [], line, color=colour, linewidth=1.3, label=name)
            legend_above(curve, ncols=1)
        ax.plot([], [], "o", color=BLUE, markersize=5, label="g > 0")
        ax.plot([], [], "s", color=ORANGE, markersize=5, label="g ≤ 0")
        legend_above(ax)
        diagram.set_axis_off()

    def label(index: int, as_leaf: bool) -> str:
        if not as_leaf:
            return node_label(step.tree, index, False, names)
        node = nodes[index]
        return f"G = {number(node.G)}\nH = {number(node.H)}\nw = {number(node.weight)}"

    def frame(i: int, ax: Axes, curve: Axes, diagram: Axes) -> str:
        scene, done = scenes[i], i == len(scenes) - 1
        rows = step.rows(scene.node.node)
        _draw_rows(ax, points, step.gradients, rows)
        searched = {each.node.node: each.scanned for each in scenes[:i] if each.scanned}
        for index, scanned in searched.items():
            if not scene.split or index != scene.node.node:
                _draw_gains(curve, scanned, None, flat)
        _draw_splits(ax, step, scene)
        if scene.split:
            _draw_gains(curve, scene.scanned, scene.split, flat)
        if flat:
            _draw_weights(ax, step, points[:, 0], scene, model, done)
        lit = [] if done else [scene.node.node]
        draw_tree(diagram, step.tree, label=label, shown=range(scene.n_nodes), highlight=lit)
        return scene.caption

    alt = "A threshold moves across a node, a curve records each gain, and the best is taken."
    return View(background, frame, len(scenes), alt, panels=3, size=(3.0, 3.2), still=still)


def _scenes(model: XGBoost, step: XGBoostStep, names: list[str], most: int) -> list[_Scene]:
    def rule(split: Split) -> str:
        return f"{names[split.feature]} ≤ {number(split.threshold, 5)}"

    root, n_nodes = step.nodes[0], 1
    opening = f"One leaf holds all {root.n_rows} examples, with G = {number(root.G)} and H = "
    scenes = [_Scene(root, f"{opening}{number(root.H)}. Its weight is {number(root.weight)}.", 1)]
    for node in step.nodes:
        splits = _allowed(step, node)
        stays = f"stays a leaf, with the weight {number(node.weight)}."
        if not splits:
            why = _why_no_split(model, step, node)
            caption = f"This node of {count(node.n_rows, 'example')} {why}, so it {stays}"
            scenes.append(_Scene(node, caption, n_nodes))
            continue
        for k in np.unique(np.linspace(0, len(splits) - 1, most).round().astype(int)):
            caption = f"Try {rule(splits[k])}. {_arithmetic(model, node, splits[k])}"
            scenes.append(_Scene(node, caption, n_nodes, splits[: k + 1], splits[k]))
        best = max(splits, key=lambda split: (split.taken, split.gain))
        n_nodes += 2 * best.taken
        verdict = (
            "is positive, so we split." if best.taken else f"is not positive, so the node {stays}"
        )
        caption = f"The best split is {rule(best)}. Its gain of {_amount(best.gain)} {verdict}"
        scenes.append(_Scene(node, caption, n_nodes, splits, best, refused=not best.taken))
    total = _amount(sum(split.gain for split in step.splits))
    ending = f"{step.tree.n_leaves} leaves, and its gains add up to {total}"
    caption = f"The finished tree has {ending if n_nodes > 1 else 'a single leaf'}."
    return [*scenes, _Scene(root, caption, n_nodes)]


def _allowed(step: XGBoostStep, node: Node) -> list[Split]:
    return [split for split in step.candidates(node.node) if split.allowed]


def _why_no_split(model: XGBoost, step: XGBoostStep, node: Node) -> str:
    if node.depth == model.max_depth:
        return "is at the depth limit"
    if len(step.candidates(node.node)):
        return f"has no split with an H of at least {number(model.min_child_weight)} on each side"
    return "has no split to try"


def _amount(value: float) -> str:
    """Enough digits to check a gain against one that was worked by hand."""
    return number(value, 5 if abs(value) >= 10 else 4)


def _arithmetic(model: XGBoost, node: Node, split: Split) -> str:
    sums = (split.G_left, split.H_left), (split.G_right, split.H_right), (node.G, node.H)
    yes, no, _ = (f"G = {number(G)} and H = {number(H)}" for G, H in sums)
    penalties = model.reg_lambda, model.reg_alpha
    left, right, parent = (_amount(loss_reduction(G, H, *penalties)) for G, H in sums)
    return (
        f"The left has {yes}, and the right has {no}. The gain is "
        f"{left} + {right} − {parent} − {number(model.gamma)} = {_amount(split.gain)}."
    )


def _draw_rows(ax: Axes, points: np.ndarray, g: np.ndarray, rows: np.ndarray) -> None:
    """The node's examples by the sign of their gradients, and the others faintly."""
    inside, size = np.isin(np.arange(len(g)), rows), 8 if len(g) <= 12 else 5
    for side, marker, colour in ((g > 0, "o", BLUE), (g <= 0, "s", ORANGE)):
        ax.plot(*points[side & inside].T, marker, color=colour, markersize=size)
        ax.plot(*points[side & ~inside].T, marker, color=GREY, markersize=size, alpha=0.3)


def _draw_splits(ax: Axes, step: XGBoostStep, scene: _Scene) -> None:
    """The splits taken so far and the one in question, each across its own node's region."""
    boxes = {0: np.array([ax.get_xlim(), ax.get_ylim()])}

    def draw(split: Split, **style: Any) -> None:
        ends = boxes[split.node].copy()
        ends[split.feature] = split.threshold
        ax.plot(*ends, **style)

    for split in step.splits:
        left = int(step.tree.left[split.node])
        if left < scene.n_nodes:
            draw(split, color=GREY, linewidth=1.3)
            boxes[left], boxes[left + 1] = boxes[split.node].copy(), boxes[split.node].copy()
            boxes[left][split.feature, 1] = boxes[left + 1][split.feature, 0] = split.threshold
    if scene.split:
        draw(scene.split, color=INK, linewidth=1.3, linestyle=":" if scene.refused else "-")


def _draw_gains(ax: Axes, scanned: Sequence[Split], split: Split | None, flat: bool) -> None:
    """A node's gain curve, with a ring on `split`. Without one, the faint curve of a past node."""
    table = np.array([(each.feature, each.threshold, each.gain) for each in scanned])
    feature, threshold, gain = table.T
    place = threshold if flat else np.arange(1, len(gain) + 1)
    for j, (colour, line) in enumerate(((GREEN, "-"), (PURPLE, "--"))):
        style: dict[str, Any] = {"color": colour} if split else {"color": GREY, "alpha": 0.5}
        marker = "o" if flat else ""
        ax.plot(place[feature == j], gain[feature == j], marker + line, lw=1.3, ms=4, **style)
    if split:
        ax.plot(place[scanned.index(split)], split.gain, "o", ms=11, color=INK, fillstyle="none")


def _draw_weights(
    ax: Axes, step: XGBoostStep, x: np.ndarray, scene: _Scene, model: XGBoost, done: bool
) -> None:
    """A level line at the weight of each leaf in question, across its examples."""
    parts = [step.rows(scene.node.node)]
    if done:
        parts = [step.rows(node.node) for node in step.nodes if node.is_leaf]
    elif scene.split and not scene.refused:
        yes = x[parts[0]] <= scene.split.threshold
        parts = [parts[0][yes], parts[0][~yes]]
    pad = 0.08 * np.ptp(x)
    for rows in parts:
        G, H = step.gradients[rows].sum(), step.hessians[rows].sum()
        weight = leaf_weight(G, H, model.reg_lambda, model.reg_alpha)
        ax.plot([x[rows].min() - pad, x[rows].max() + pad], [weight] * 2, color=GREEN)
