"""A hyperplane in two dimensions, where it is a line, and the perceptron that moves it."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from coursekit.linear.base import linear_score, winning_class
from coursekit.tracing import Trace
from coursekit.viz.marks import (
    arrow,
    as_signs,
    classes_in_plane,
    count,
    number,
    rings,
    spaced,
    tint,
    whole_ticks,
)
from coursekit.viz.style import GREY, INK, RED
from coursekit.viz.view import View


def labelled_plane(ax: Axes, X: Any, y: Any, margin: float = 0.15) -> None:
    """Examples by class, with one scale on both axes so that right angles look right."""
    classes_in_plane(ax, X, y, margin)
    ax.set_aspect("equal")


def boundary(ax: Axes, a: Any, b: float, **style: Any) -> None:
    """The line ⟨a, x⟩ + b = 0, across the axes. There is none if a is 0."""
    if np.any(a):
        foot, normal = _nearest_to_centre(ax, a, b)
        along = np.array([-normal[1], normal[0]]) * np.hypot(*ax.viewLim.size)
        ax.plot(*np.transpose([foot - along, foot + along]), **{"color": INK, "lw": 1.5, **style})


def linear_regions(ax: Axes, coef: np.ndarray, intercept: np.ndarray) -> None:
    """Tint each point by its class of highest score. Ties go to the first class."""
    for k in range(len(coef)):
        corners = ax.viewLim.corners()[[0, 1, 3, 2]]
        for other in range(len(coef)):
            excess = corners @ (coef[k] - coef[other]) + intercept[k] - intercept[other]
            corners = _clip(corners, excess) if excess.any() or other >= k else corners[:0]
        if len(corners):
            ax.add_artist(Polygon(corners, **tint(k, alpha=0.16)))


def tint_sides(ax: Axes, a: Any, b: float) -> None:
    """Tint each side by the class that it predicts."""
    if not np.any(a) and b == 0:
        b = 1  # a score of 0 is positive
    linear_regions(ax, np.array([np.zeros(2), a]), np.array([0, b]))


def sides(ax: Axes, a: Any, b: float) -> None:
    """Both sides tinted, the boundary between them, and an arrow along its normal."""
    tint_sides(ax, a, b)
    boundary(ax, a, b)
    if np.any(a):
        foot, normal = _nearest_to_centre(ax, a, b)
        arrow(ax, foot, foot + normal * min(ax.viewLim.size) / 6)


def perceptron(run: Trace, X: Any, y: Any, margin: float = 0.15, still: int = -1) -> View:
    """A two-class perceptron, update by update, beside its number of training errors."""
    points, positive = np.asarray(X, dtype=float), as_signs(y) > 0
    scores = linear_score(points, run["coef"], run["intercept"]).T
    wrong = [np.sum(winning_class(score) != positive) for score in scores]
    shown = spaced(len(run))

    def background(ax: Axes, curve: Axes) -> None:
        labelled_plane(ax, X, y, margin)
        curve.plot(run["update"], wrong, ".-", color=GREY, linewidth=1, clip_on=False)
        curve.set(xlabel="update", ylabel="misclassified examples", ylim=(0, 1.1 * max(wrong)))
        for axis in curve.xaxis, curve.yaxis:
            whole_ticks(axis)

    def frame(i: int, ax: Axes, curve: Axes) -> str:
        t = shown[i]
        step = run[t]
        sides(ax, step.coef, step.intercept)
        curve.plot(step.update, wrong[t], "o", color=INK, clip_on=False)
        model = f"a = {number(step.coef)} and b = {number(step.intercept)}"
        result = f"The model misclassifies {count(wrong[t], 'example')}."
        if t + 1 == len(run) and wrong[t] > min(wrong):
            best = run[int(np.argmin(wrong))]
            result += f" The best one, after update {best.update}, misclassified {min(wrong)}."
        if step.row is None:
            return f"At the start, {model}: every score is 0, which predicts +1. {result}"
        if run[t - 1].update != step.update - 1:  # a thinned run lacks the previous model
            return f"Update {step.update}, epoch {step.epoch}: {model}. {result}"
        boundary(ax, run[t - 1].coef, run[t - 1].intercept, color=GREY, linestyle="--")
        rings(ax, points[step.row], 17, 2, RED)
        side, verb = ("positive", "Adding") if positive[step.row] else ("negative", "Subtracting")
        return (
            f"Update {step.update}, epoch {step.epoch}: the circled example "
            f"{number(points[step.row])} is {side} but scored {number(scores[t - 1, step.row])}. "
            f"{verb} it gives {model}, and it now scores {number(scores[t, step.row])}. {result}"
        )

    alt = "A straight boundary changes after each mistake, beside the number of training errors."
    return View(background, frame, len(shown), alt, panels=2, still=still)


def _nearest_to_centre(ax: Axes, a: Any, b: float) -> tuple[np.ndarray, np.ndarray]:
    """The line's point nearest the middle of the axes, and its normal with a length of 1."""
    centre, length = ax.viewLim.get_points().mean(axis=0), np.linalg.norm(a)
    normal = np.divide(a, length)
    return centre - (centre @ normal + b / length) * normal, normal


def _clip(corners: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The part of a convex polygon where a linear function is ≥ 0, given its corner `values`."""
    kept = []
    for i in range(len(corners)):
        if (values[i - 1] < 0) != (values[i] < 0):
            fraction = values[i - 1] / (values[i - 1] - values[i])
            kept.append(corners[i - 1] + fraction * (corners[i] - corners[i - 1]))
        if values[i] >= 0:
            kept.append(corners[i])
    return np.reshape(kept, (-1, 2))
