"""A tree as a diagram: a box for each node, with "yes" to the left and "no" to the right."""

import re
from collections.abc import Callable, Collection
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from coursekit.checks import check_number
from coursekit.trees.text import Names
from coursekit.trees.tree import LEAF, Tree
from coursekit.viz.marks import count, number
from coursekit.viz.page import Display
from coursekit.viz.players import still
from coursekit.viz.style import COLOURS, GREEN, GREY, INK, PAPER
from coursekit.viz.view import View

Label = Callable[[int, bool], str]
DEEPEST = 6  # 64 leaves: past this, nothing can be read
LETTER, LINE, GAP = 0.62, 1.25, 1.3  # a letter's width, a line's height, and between boxes, in ems


def show(
    model: Any, feature_names: Names = None, class_names: Names = None, max_depth: int = 3
) -> Display:
    """A diagram of a fitted decision tree, or of any `Tree`, down to `max_depth`.

    >>> from coursekit import DecisionTreeClassifier
    >>> show(DecisionTreeClassifier().fit([[1], [2]], ["no", "yes"]), ["hours"])
    A decision tree. hours ≤ 1.5: no; hours > 1.5 or missing: yes
    """
    if not isinstance(model, Tree) and not hasattr(type(model), "tree_"):
        raise TypeError(
            f"show takes one of coursekit's decision trees or a Tree, not a {type(model).__name__}."
            " For an ensemble, pass one of its base learners."
        )
    tree = model if isinstance(model, Tree) else model.tree_
    features = getattr(model, "feature_names_in_", None) if feature_names is None else feature_names
    classes = getattr(model, "classes_", None) if class_names is None else class_names
    most = DEEPEST if tree.depth > DEEPEST else None
    check_number("max_depth", max_depth, at_least=1, at_most=most, whole=True)
    depth = min(tree.depth, max_depth)
    caption = "One leaf." if tree.n_nodes == 1 else f"A tree of {tree.n_leaves:,} leaves."
    if classes is not None and tree.weight is not None:
        caption += " A leaf shows its class, and the fraction of its examples in that class."
    if depth < tree.depth:
        caption += f" The first {count(depth, 'level')} of {tree.depth}: ⋮ marks a hidden subtree."

    def frame(i: int, ax: Axes) -> str:
        draw_tree(ax, tree, features, classes, max_depth=max(depth, 1))
        return caption

    rules = "; ".join(map(str.strip, tree.to_text(features, classes, depth or None).splitlines()))
    size = (4.2 if depth < 3 else 5.6 if depth == 3 else 9.0, 0.75 * (depth + 1))
    return still(View(Axes.set_axis_off, frame, 1, f"A decision tree. {rules}", size=size))


def draw_tree(
    ax: Axes,
    tree: Tree,
    feature_names: Names = None,
    class_names: Names = None,
    *,
    label: Label | None = None,
    shown: Collection[int] | None = None,
    highlight: Collection[int] = (),
    max_depth: int = 4,
) -> dict[int, tuple[float, float]]:
    """Draw `tree` across `ax`, and return each node's place in the coordinates of `ax.transAxes`.

    `label(node, as_leaf)` gives a box's text; `node_label` is the default. Only the nodes in
    `shown` are drawn, each where it stands in the whole tree, so that a tree can grow over frames.
    A node whose children are not shown is drawn as a leaf. In a view, call this from `frame`, and
    `ax.set_axis_off()` from `background`.
    """
    check_number("max_depth", max_depth, at_least=1, at_most=DEEPEST, whole=True)
    text = label or (lambda node, leaf: node_label(tree, node, leaf, feature_names, class_names))
    nodes = [int(node) for node in (tree.depths <= max_depth).nonzero()[0]]
    inner = {node for node in nodes if tree.feature[node] != LEAF and tree.depths[node] < max_depth}
    answers = {node: text(node, True) for node in nodes}
    answers |= {node: "⋮" for node in nodes if node not in inner and tree.feature[node] != LEAF}
    questions = {node: text(node, False) for node in inner}
    lines = {n: f"{answers[n]}\n{questions.get(n, '')}".splitlines() for n in nodes}
    widths = {node: LETTER * max(map(len, lines[node])) + GAP for node in nodes}
    offsets, outline = _arrange(tree, 0, inner, widths)
    low, high = min(left for left, _ in outline), max(right for _, right in outline)
    n_lines = 1 + max(each.count("\n") for each in [*answers.values(), *questions.values()])
    wide, tall = (pixels * 72 / ax.figure.dpi for pixels in ax.bbox.size)
    size = min(10, wide / (high - low), tall / len(outline) / (LINE * n_lines + 1.6))
    places = {
        node: ((offsets[node] - low) / (high - low), 1 - (tree.depths[node] + 0.5) / len(outline))
        for node in nodes
    }

    ax.set_axis_off()
    drawn = set(nodes) if shown is None else set(nodes) & set(shown)
    for node in sorted(drawn):
        is_leaf = node not in inner or tree.left[node] not in drawn
        if not is_leaf:
            for child, word in ((tree.left[node], "yes"), (tree.left[node] + 1, "no")):
                lit = node in highlight and child in highlight
                _branch(ax, places[node], places[child], "" if node else word, size, lit)
        words = answers[node] if is_leaf else questions[node]
        tint = PAPER
        if is_leaf and words != "⋮":
            winner = int(tree.value[node].argmax()) % len(COLOURS)
            tint = GREEN if class_names is None else COLOURS[winner]
        _box(ax, places[node], words, size, tint, node in highlight)
    return places


def node_label(
    tree: Tree, node: int, as_leaf: bool, feature_names: Names = None, class_names: Names = None
) -> str:
    """A node's question, or its answer: a value, or a class and how much of the weight agrees."""
    if not as_leaf:
        rule = re.sub(r"(\.0*+\d{3})\d{2,}$", r"\1…", tree.rule(node, feature_names))
        name, sign, threshold = rule.rpartition(" ≤ ")
        space = "\n" if len(name) > 6 else " "
        return f"{name}{space}≤ {threshold.replace('-', '−')}" if sign else rule
    value = tree.value[node]
    if class_names is None:
        return number(value[0] if len(value) == 1 else value)
    name = list(class_names)[value.argmax()]
    if tree.weight is None:
        return str(name)
    return f"{name}\n{number(value.max() * tree.weight[node])}/{number(tree.weight[node])}"


def _arrange(
    tree: Tree, node: int, inner: set[int], widths: dict[int, float]
) -> tuple[dict[int, float], list[tuple[float, float]]]:
    """Each descendant's offset from `node`, and the span of each level, packed without overlap."""
    own = (-widths[node] / 2, widths[node] / 2)
    if node not in inner:
        return {node: 0.0}, [own]
    sides = [_arrange(tree, int(tree.left[node]) + k, inner, widths) for k in (0, 1)]
    half = (
        max(left[1] - right[0] for left, right in zip(sides[0][1], sides[1][1], strict=False)) / 2
    )
    offsets = {node: 0.0}
    spans: dict[int, list[float]] = {}
    for (below, outline), shift in zip(sides, (-half, half), strict=True):
        offsets |= {each: offset + shift for each, offset in below.items()}
        for level, span in enumerate(outline):
            spans.setdefault(level, []).extend(edge + shift for edge in span)
    return offsets, [own, *((min(edges), max(edges)) for edges in spans.values())]


def _branch(ax: Axes, start: Any, end: Any, word: str, size: float, lit: bool) -> None:
    line: dict[str, Any] = {
        "color": INK if lit else GREY,
        "linewidth": 2 if lit else 1,
        "zorder": 1,
    }
    ax.plot(*zip(start, end, strict=True), transform=ax.transAxes, **line)
    if word:
        middle = ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2)
        behind = {"facecolor": PAPER, "linewidth": 0, "pad": 0.5}
        _text(ax, middle, word, 0.85 * size, bbox=behind, style="italic", zorder=2)


def _box(ax: Axes, place: Any, words: str, size: float, tint: str, lit: bool) -> None:
    shape = {"boxstyle": "round,pad=0.3", "linewidth": 2 if lit else 0.8}
    if tint != PAPER:  # a tint is translucent, so paper goes first, to hide the branch
        _text(ax, place, words, size, alpha=0, bbox={**shape, "color": PAPER})
    fill = PAPER if tint == PAPER else to_rgba(tint, 0.25)
    edge = INK if lit else GREY if tint == PAPER else tint
    _text(ax, place, words, size, bbox={**shape, "facecolor": fill, "edgecolor": edge})


def _text(ax: Axes, place: Any, words: str, size: float, **style: Any) -> None:
    centred: dict[str, Any] = {"ha": "center", "va": "center", "transform": ax.transAxes}
    ax.text(place[0], place[1], words, fontsize=size, parse_math=False, **centred, **style)
