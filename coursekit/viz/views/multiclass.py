"""One score for each class: the decision regions, and the simplex of three classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from coursekit.losses import softmax
from coursekit.tracing import Trace
from coursekit.viz.marks import (
    class_points,
    count,
    legend_above,
    literal,
    number,
    plane,
    rings,
    spaced,
)
from coursekit.viz.style import COLOURS, GREY, INK
from coursekit.viz.view import View
from coursekit.viz.views.hyperplanes import linear_regions

# A probability vector p is drawn at p @ CORNERS: the mean of the corners, weighted by p.
CORNERS = np.array([[0.0, 0.0], [1.0, 0.0], [0.5, np.sqrt(3) / 2]])


def simplex(ax: Axes, names: Sequence[Any]) -> None:
    """The triangle of three probabilities, divided into the parts where each is the largest."""
    if len(names) != 3:
        raise ValueError(f"The simplex is drawn for three classes, not {len(names)}.")
    centre = CORNERS.mean(axis=0)
    for k, (name, corner) in enumerate(zip(names, CORNERS, strict=True)):
        kite = [corner, (corner + CORNERS[k - 1]) / 2, centre, (corner + CORNERS[k - 2]) / 2]
        ax.fill(*np.transpose(kite), color=COLOURS[k], alpha=0.16, linewidth=0)
        height = corner[1] + (0.07 if k == 2 else -0.08)
        ax.text(corner[0], height, literal(name), ha="center", va="center")
    ax.fill(*CORNERS.T, fill=False, edgecolor=GREY, linewidth=1)
    ax.set(xlim=(-0.2, 1.2), ylim=(-0.14, 1.0), aspect="equal")
    ax.set_axis_off()


def sharpening(scores: Any, factors: Sequence[float], still: int = -1) -> View:
    """The softmax of three scores, multiplied by each factor in turn, as bars and as a point."""
    scaled = np.outer(factors, scores)
    path = softmax(scaled) @ CORNERS

    def background(bars: Axes, triangle: Axes) -> None:
        bars.set(xlim=(-0.6, 2.6), xticks=range(3), xlabel="class")
        bars.set(ylim=(0, 1.1), ylabel="probability")
        simplex(triangle, ["(1, 0, 0)", "(0, 1, 0)", "(0, 0, 1)"])

    def frame(i: int, bars: Axes, triangle: Axes) -> str:
        p = softmax(scaled[i])
        texts = [_probability(each) for each in p]
        bars.bar_label(bars.bar(range(3), p, color=COLOURS[:3], width=0.6), texts)
        triangle.plot(*path[: i + 1].T, color=INK, linewidth=1)
        triangle.plot(*path[i], "o", color=INK, markersize=7)
        return (
            f"Multiplied by {number(factors[i])}, the scores are {number(scaled[i])}. "
            f"The smallest of their three probabilities is {number(p.min(), 2)}."
        )

    alt = "Three probabilities as bars, and as a point that moves through a triangle."
    return View(background, frame, len(factors), alt, panels=2, still=still)


def _probability(p: float) -> str:
    """Two decimals, but never 0.00 or 1.00, which a softmax does not reach."""
    return "< 0.01" if p < 0.005 else "> 0.99" if p >= 0.995 else f"{p:.2f}"


def regions(
    run: Trace, X: Any, y: Any, probabilities: bool = False, most: int = 14, still: int = -1
) -> View:
    """The region of each of three or more classes, step by step, with rings on the errors.

    With `probabilities`, a second panel puts each example's softmax in the simplex.
    """
    points = np.asarray(X, dtype=float)
    classes, labels = np.unique(y, return_inverse=True)
    if len(classes) < 3:
        raise ValueError(f"This view draws three or more classes, but y has {len(classes)}.")
    steps = [run[t] for t in spaced(len(run), most)]

    def background(ax: Axes, triangle: Axes | None = None) -> None:
        plane(ax, X)
        class_points(ax, points, y, size=4.5)
        legend_above(ax, handletextpad=0, columnspacing=0.6)
        if triangle:
            simplex(triangle, classes.tolist())

    def frame(i: int, ax: Axes, triangle: Axes | None = None) -> str:
        step = steps[i]
        scores = points @ step.coef.T + step.intercept
        wrong = scores.argmax(axis=1) != labels
        linear_regions(ax, step.coef, step.intercept)
        rings(ax, points[wrong])
        text = (
            f"Iteration {step.iteration}: the objective is {number(step.objective)}. The model "
            f"misclassifies {wrong.sum()} of {count(len(points), 'example')} (ringed)."
        )
        if triangle:
            p = softmax(scores)
            class_points(triangle, p @ CORNERS, labels, size=4.5)
            own = p[np.arange(len(p)), labels].mean()
            text += f" The mean probability of the true class is {own:.2f}."
        return text

    alt = f"The plane has {len(classes)} decision regions with straight edges, one for each class."
    if probabilities:
        alt += " In a triangle, each example lies nearest to the corner of its predicted class."
    return View(background, frame, len(steps), alt, panels=2 if probabilities else 1, still=still)
