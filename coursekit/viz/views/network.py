"""A neural network: the forward and backward pass of one example, and its training in the plane."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from coursekit.losses import Squared
from coursekit.neural import ACTIVATIONS, Layer, backward, forward
from coursekit.tracing import Trace
from coursekit.viz.marks import class_points, class_regions, number, plane
from coursekit.viz.style import BLUE, GREY, INK, ORANGE, PAPER
from coursekit.viz.view import View


def training(run: Trace, X: Any, y: Any, activation: str, most: int = 16, still: int = -1) -> View:
    """The regions of a classifier and the lines of its first units, beside its objective."""
    points, (classes, labels) = np.asarray(X, dtype=float), np.unique(y, return_inverse=True)
    steps = [run[int(t)] for t in np.linspace(0, len(run) - 1, min(most, len(run))).round()]

    def background(space: Axes, curve: Axes) -> None:
        plane(space, X)
        class_points(space, X, y, size=5)
        curve.plot(run["epoch"], run["loss"], color=GREY, linewidth=1.2)
        curve.set(xlabel="epoch", ylabel="objective", ylim=(0, 1.05 * run["loss"].max()))

    def frame(i: int, space: Axes, curve: Axes) -> str:
        step = steps[i]

        def classify(rows: np.ndarray) -> np.ndarray:
            scores = forward(step.layers, ACTIVATIONS[activation], rows)[-1]
            return scores[:, 0] >= 0 if len(classes) == 2 else scores.argmax(axis=1)

        class_regions(space, classify, resolution=110)
        for a, b in zip(step.layers[0].coef.T, step.layers[0].intercept, strict=True):
            if a @ a > 1e-12:  # the penalty can shrink an unused unit to zero
                foot, along = -b * a / (a @ a), np.array([-a[1], a[0]]) / np.hypot(*a)
                ends = foot + np.outer([-2, 2], along) * np.abs(points).max() * 2
                space.plot(*ends.T, "--", color=INK, linewidth=0.9)
        curve.plot(step.epoch, step.loss, "o", color=INK)
        return (
            f"Epoch {step.epoch}: the objective is {number(step.loss, 2)}, and the network "
            f"misclassifies {np.sum(classify(points) != labels)} of {len(points)} examples."
        )

    alt = "Each hidden unit's line moves, the decision regions change, and the objective decreases."
    return View(background, frame, len(steps), alt, panels=2, still=still)


def backpropagation(layers: Sequence[Layer], activation: str, x: Any, y: float) -> View:
    """The forward and backward pass of one example, with one score and the squared loss."""
    phi, depth = ACTIVATIONS[activation], len(layers)
    values = forward(layers, phi, np.array([x], dtype=float))
    if values[-1].size != 1:
        raise ValueError(f"This view draws one score, but the network has {values[-1].size}.")
    target, score = np.array([[y]], dtype=float), values[-1]
    gradients = backward(layers, phi, values, Squared().gradient(target, score))
    # For a single example, a unit's δ is the derivative with respect to its intercept.
    deltas = {k: gradient.intercept for k, gradient in enumerate(gradients, start=1)}
    heights = [(v.size - 1) / 2 - np.arange(v.size) for v in values]
    moves = [("forward", k) for k in range(depth + 1)]
    moves += [(move, k) for k in range(depth, 0, -1) for move in ("delta", "gradient")]
    top = max(column[0] for column in heights)

    def background(ax: Axes) -> None:
        ax.set(xlim=(-0.3, depth + 0.3), ylim=(-top - 0.55, top + 0.7))
        ax.set_axis_off()
        for k in range(depth + 1):
            name = "features" if k == 0 else "score" if k == depth else "hidden units"
            ax.text(k, top + 0.5, name, ha="center", color=INK)

    def frame(i: int, ax: Axes) -> str:
        done, (move, active) = moves[: i + 1], moves[i]
        for k in range(1, depth + 1):
            known = ("gradient", k) in done
            colour = ORANGE if known else GREY
            if moves[i] in (("forward", k), ("delta", k - 1)):
                colour = BLUE if move == "forward" else ORANGE
            numbers = (gradients if known else layers)[k - 1].coef
            _links(ax, k, heights, numbers, colour, "∂ " if known else "× ")
        for k, column in enumerate(heights):
            for j, height in enumerate(column):
                ax.plot(k, height, "o", markersize=30, color=PAPER, markeredgecolor=INK)
                if ("forward", k) in done:
                    ax.text(k, height, number(values[k][0, j]), ha="center", va="center")
                if ("delta", k) in done:
                    text = f"δ = {number(deltas[k][j])}"
                    ax.text(k, height - 0.42, text, ha="center", color=ORANGE, weight="bold")
        return caption(move, active)

    def caption(move: str, k: int) -> str:
        if move == "gradient":
            return (
                f"The links of layer {k} now show their derivatives, marked ∂. Each is the value "
                "at the start of the link times the δ at its end."
            )
        if move == "delta" and k == depth:
            return f"Backward: the score's δ is s − y = {number(deltas[k][0])}."
        if move == "delta":
            return (
                f"Backward: ∂ℓ/∂h = {number(layers[k].coef @ deltas[k + 1])}. Multiplying by "
                f"φ′(z) = {number(phi.slope(values[k][0]))} gives δ = {number(deltas[k])}."
            )
        if k == 0:
            return f"The example is x = {number(x)}. Each link shows its coefficient."
        if k == depth:
            loss = Squared().value(target, score).item()
            return (
                f"Forward: the score is {number(score.item())}. The target is {number(y)}, so the "
                f"loss is {number(loss)}."
            )
        coef, intercept = layers[k - 1]
        z = values[k - 1][0] @ coef + intercept
        return (
            f"Forward: with the intercepts {number(intercept)}, the units' scores are z = "
            f"{number(z)}, and their outputs are h = {number(values[k][0])}."
        )

    alt = "A network. Values are computed from the features on, then derivatives backwards."
    return View(background, frame, len(moves), alt)


def _links(
    ax: Axes, k: int, heights: list[np.ndarray], numbers: np.ndarray, colour: str, sign: str
) -> None:
    """The links into layer k, each with its number."""
    box = {"facecolor": PAPER, "edgecolor": "none", "pad": 1}
    for (i, j), value in np.ndenumerate(numbers):
        start, end = heights[k - 1][i], heights[k][j]
        ax.plot([k - 1, k], [start, end], color=colour, linewidth=1.4, zorder=1)
        along = 0.7 if abs(end - start) > 1 else 0.33  # away from the crossings
        place = (k - 1 + along, start + along * (end - start))
        ax.text(*place, sign + number(value), ha="center", va="center", size=9, bbox=box)
