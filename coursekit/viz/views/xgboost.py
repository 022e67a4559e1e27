"""XGBoost at work: the parabola that stands in for a loss, and the growth of one tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from coursekit.ensembles.estimators.xgboost import XGBoost
from coursekit.ensembles.xgboost import expansion
from coursekit.ensembles.xgboost_step import XGBoostStep
from coursekit.losses import Loss
from coursekit.trees.histogram.gain import leaf_score, leaf_weight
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
        depth = leaf_score(G, H, 0.0) or 1.0
        ax.set(xlim=(grid.min(), grid.max()), ylim=(-1.5 * depth, 1.5 * depth))
        ax.set(xlabel="leaf weight w", ylabel="change in the objective")
        legend_above(ax)

    def frame(i: int, ax: Axes) -> str:
        strength = float(strengths[i])
        best, drop = leaf_weight(G, H, strength), leaf_score(G, H, strength)
        ax.plot(grid, change + strength * grid**2 / 2, color=BLUE)
        ax.plot(grid, G * grid + (H + strength) * grid**2 / 2, "--", color=ORANGE)
        ax.plot([best, best], [0, -drop], ":o", color=INK, linewidth=1.2, markevery=[1])
        return (
            f"With G = {number(G)}, H = {number(H)} and λ = {number(strength)}, the parabola is "
            f"lowest at w = {number(best)}, where it promises a fall of {number(drop)}."
        )

    alt = "A parabola touches a leaf's objective at zero. A penalty pulls its bottom towards zero."
    return View(background, frame, len(strengths), alt, still=still)


@dataclass(frozen=True)
class _Scene:
    """One frame: a node, the candidates scanned so far, and the one that is being looked at."""

    node: Node
    caption: str
    n_nodes: int  # how much of the tree exists
    scanned: Sequence[Split] = ()
    cut: Split | None = None
    refused: bool = False  # the cut was the best, and still not worth taking


def growth(model: XGBoost, step: XGBoostStep, X: Any, most: int = 8, still: int = -1) -> View:
    """Node by node, sweep the threshold, draw the gain curve, take the best and grow the tree.

    `step` is a round of `model` on X, which has one or two features and no gaps. A sweep stops at
    no more than `most` of its candidates, though the curve has them all.
    """
    points = np.asarray(X, dtype=float)
    if points.ndim != 2 or points.shape[1] > 2 or np.isnan(points).any():
        raise ValueError("This view draws one or two features, with no missing values.")
    flat = points.shape[1] == 1
    columns = getattr(X, "columns", ["x"] if flat else ["x₁", "x₂"])
    names = [str(name).replace("_", " ") for name in columns]
    nodes, scenes = step.nodes, _scenes(model, step, names, most)
    gains = [0.0, *(cut.gain for scene in scenes for cut in scene.scanned)]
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
            if not scene.cut or index != scene.node.node:
                _draw_gains(curve, scanned, None, flat)
        _draw_cuts(ax, step, scene)
        if scene.cut:
            _draw_gains(curve, scene.scanned, scene.cut, flat)
        if flat:
            _draw_weights(ax, step, points[:, 0], scene, model.reg_lambda, done)
        lit = [] if done else [scene.node.node]
        draw_tree(diagram, step.tree, label=label, shown=range(scene.n_nodes), highlight=lit)
        return scene.caption

    alt = "A threshold sweeps a node's rows, a curve records each gain, and the best cut is taken."
    return View(background, frame, len(scenes), alt, panels=3, size=(3.0, 3.2), still=still)


def _scenes(model: XGBoost, step: XGBoostStep, names: list[str], most: int) -> list[_Scene]:
    def rule(cut: Split) -> str:
        return f"{names[cut.feature]} ≤ {number(cut.threshold, 5)}"

    root, n_nodes = step.nodes[0], 1
    opening = f"One leaf holds all {root.n_rows} rows, with G = {number(root.G)} and H = "
    scenes = [_Scene(root, f"{opening}{number(root.H)}. Its weight is {number(root.weight)}.", 1)]
    for node in step.nodes:
        cuts = [cut for cut in step.candidates(node.node) if cut.allowed]
        stays = f"stays a leaf, of weight {number(node.weight)}."
        if not cuts:
            why = _why_no_cut(model, step, node)
            caption = f"This node of {count(node.n_rows, 'row')} {why}, so it {stays}"
            scenes.append(_Scene(node, caption, n_nodes))
            continue
        for k in np.unique(np.linspace(0, len(cuts) - 1, most).round().astype(int)):
            caption = f"Try {rule(cuts[k])}. {_arithmetic(model, node, cuts[k])}"
            scenes.append(_Scene(node, caption, n_nodes, cuts[: k + 1], cuts[k]))
        best = max(cuts, key=lambda cut: (cut.taken, cut.gain))
        n_nodes += 2 * best.taken
        verdict = (
            "is positive, so we split." if best.taken else f"is not positive: the node {stays}"
        )
        caption = f"The best cut is {rule(best)}. Its gain of {_amount(best.gain)} {verdict}"
        scenes.append(_Scene(node, caption, n_nodes, cuts, best, refused=not best.taken))
    total = _amount(sum(split.gain for split in step.splits))
    ending = f"{step.tree.n_leaves} leaves, and its gains add up to {total}"
    caption = f"The finished tree has {ending if n_nodes > 1 else 'a single leaf'}."
    return [*scenes, _Scene(root, caption, n_nodes)]


def _why_no_cut(model: XGBoost, step: XGBoostStep, node: Node) -> str:
    if node.depth == model.max_depth:
        return "is at the depth limit"
    if len(step.candidates(node.node)):
        return f"has no cut with an H of at least {number(model.min_child_weight)} on each side"
    return "has no cut to try"


def _amount(value: float) -> str:
    """Enough digits to check a gain against one that was worked by hand."""
    return number(value, 5 if abs(value) >= 10 else 4)


def _arithmetic(model: XGBoost, node: Node, cut: Split) -> str:
    sums = (cut.G_left, cut.H_left), (cut.G_right, cut.H_right), (node.G, node.H)
    yes, no, _ = (f"G = {number(G)} and H = {number(H)}" for G, H in sums)
    penalties = model.reg_lambda, model.reg_alpha
    left, right, parent = (_amount(leaf_score(G, H, *penalties)) for G, H in sums)
    return (
        f"One side has {yes}, the other {no}. Their scores, less the parent's, less γ: "
        f"{left} + {right} − {parent} − {number(model.gamma)} = {_amount(cut.gain)}."
    )


def _draw_rows(ax: Axes, points: np.ndarray, g: np.ndarray, rows: np.ndarray) -> None:
    """The node's rows by the sign of their gradients, and the other rows faintly."""
    inside, size = np.isin(np.arange(len(g)), rows), 8 if len(g) <= 12 else 5
    for side, marker, colour in ((g > 0, "o", BLUE), (g <= 0, "s", ORANGE)):
        ax.plot(*points[side & inside].T, marker, color=colour, markersize=size)
        ax.plot(*points[side & ~inside].T, marker, color=GREY, markersize=size, alpha=0.3)


def _draw_cuts(ax: Axes, step: XGBoostStep, scene: _Scene) -> None:
    """The cuts taken so far and the one in question, each across its own node's region."""
    boxes = {0: np.array([ax.get_xlim(), ax.get_ylim()])}

    def draw(cut: Split, **style: Any) -> None:
        ends = boxes[cut.node].copy()
        ends[cut.feature] = cut.threshold
        ax.plot(*ends, **style)

    for cut in step.splits:
        left = int(step.tree.left[cut.node])
        if left < scene.n_nodes:
            draw(cut, color=GREY, linewidth=1.3)
            boxes[left], boxes[left + 1] = boxes[cut.node].copy(), boxes[cut.node].copy()
            boxes[left][cut.feature, 1] = boxes[left + 1][cut.feature, 0] = cut.threshold
    if scene.cut:
        draw(scene.cut, color=INK, linewidth=1.3, linestyle=":" if scene.refused else "-")


def _draw_gains(ax: Axes, scanned: Sequence[Split], cut: Split | None, flat: bool) -> None:
    """A node's gain curve, with a ring on `cut`. Without one, the faint curve of a past node."""
    table = np.array([(each.feature, each.threshold, each.gain) for each in scanned])
    feature, threshold, gain = table.T
    place = threshold if flat else np.arange(1, len(gain) + 1)
    for j, (colour, line) in enumerate(((GREEN, "-"), (PURPLE, "--"))):
        style: dict[str, Any] = {"color": colour} if cut else {"color": GREY, "alpha": 0.5}
        marker = "o" if flat else ""
        ax.plot(place[feature == j], gain[feature == j], marker + line, lw=1.3, ms=4, **style)
    if cut:
        ax.plot(place[scanned.index(cut)], cut.gain, "o", ms=11, color=INK, fillstyle="none")


def _draw_weights(
    ax: Axes, step: XGBoostStep, x: np.ndarray, scene: _Scene, strength: float, done: bool
) -> None:
    """A level line at the weight of each leaf in question, across its rows."""
    parts = [step.rows(scene.node.node)]
    if done:
        parts = [step.rows(node.node) for node in step.nodes if node.is_leaf]
    elif scene.cut and not scene.refused:
        yes = x[parts[0]] <= scene.cut.threshold
        parts = [parts[0][yes], parts[0][~yes]]
    pad = 0.08 * np.ptp(x)
    for rows in parts:
        weight = leaf_weight(step.gradients[rows].sum(), step.hessians[rows].sum(), float(strength))
        ax.plot([x[rows].min() - pad, x[rows].max() + pad], [weight] * 2, color=GREEN)
