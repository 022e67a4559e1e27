"""Convex hulls in the plane: how one is found, and how close two of them come."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from coursekit.geometry import hull_vertices, split_classes
from coursekit.tracing import Trace
from coursekit.viz.marks import count, number, plane, rings
from coursekit.viz.style import BLUE, GREEN, GREY, INK, ORANGE, RED
from coursekit.viz.view import View
from coursekit.viz.views.hyperplanes import boundary, labelled_plane


def hull(ax: Axes, points: Any, colour: str) -> None:
    """Tint and outline the convex hull of some points."""
    corners = np.asarray(points, dtype=float)[hull_vertices(points)]
    ax.fill(*corners.T, facecolor=(colour, 0.15), edgecolor=colour, linewidth=1.2, zorder=1)


def class_hulls(ax: Axes, X: Any, y: Any, margin: float = 0.15) -> None:
    """The examples of two classes, each class inside its hull."""
    labelled_plane(ax, X, y, margin)
    for rows, colour in zip(split_classes(X, y), (ORANGE, BLUE), strict=True):
        hull(ax, rows, colour)


def sweep(run: Trace, points: Any, still: int = -1) -> View:
    """The chain of `convex_hull`, as points are added and dropped."""
    xy = np.asarray(points, dtype=float)

    def background(ax: Axes) -> None:
        plane(ax, points, 0.12)
        ax.plot(*xy.T, "o", color=GREY, markersize=7)

    def frame(i: int, ax: Axes) -> str:
        step, chain = run[i], xy[run[i].chain]
        ax.plot(*chain.T, "o-", color=BLUE, markersize=7)
        ax.plot(*xy[step.candidate], "o", color=INK, markersize=9)
        side, point = f"{step.side.capitalize()} side:", number(xy[step.row])
        if step.action == "drop":
            turn = np.array([chain[-1], xy[step.row], xy[step.candidate]])
            ax.plot(*turn.T, "--", color=RED, linewidth=1.5)
            ax.plot(*xy[step.row], "x", color=RED, markersize=13, markeredgewidth=2)
            path = " → ".join(map(number, turn))
            return f"{side} the path {path} does not turn left, so {point} is dropped."
        if i + 1 == len(run):
            hull(ax, xy, BLUE)
            return f"The chain is back at {point}. {run.stop or ''}"
        return f"{side} {point} joins the chain, which now has {count(len(chain), 'point')}."

    alt = "A chain is stretched under some points and back over them, until it encloses them all."
    return View(background, frame, len(run), alt, still=still)


def closest(run: Trace, X: Any, y: Any) -> View:
    """A run of `closest_points(*split_classes(X, y))`, and the hyperplane that it ends with."""
    C, D = split_classes(X, y)

    def frame(i: int, ax: Axes) -> str:
        step, last = run[i], i + 1 == len(run)
        ax.plot(*np.transpose([step.c, step.d]), "D-", color=INK, markersize=5, zorder=5)
        c, d = number(step.c.round(9)), number(step.d.round(9))
        if last and step.lower_bound <= step.distance / 2:
            return f"Iteration {step.iteration}: c and d are at {c}. {run.stop or ''}"
        outwards = 15 * step.a / step.distance
        ends = ("c", step.c, outwards, C[step.c_row]), ("d", step.d, -outwards, D[step.d_row])
        for name, point, shift, row in ends:
            ax.annotate(name, point, shift - (3, 4), textcoords="offset points", style="italic")
            boundary(ax, step.a, -step.a @ row, color=GREEN, linestyle="--", lw=1)
            if not last:
                rings(ax, row, 16, 2, GREEN)
        text = f"Iteration {step.iteration}: c = {c} and d = {d} are {number(step.distance)} apart."
        if last:
            boundary(ax, step.a, step.hyperplane.b)
            return f"{text} The lower bound is the same, so no pair is closer."
        return (
            f"{text} Along c − d, the circled examples are furthest towards the other class. "
            f"They give the lower bound {number(step.lower_bound)}."
        )

    alt = "Two points, one in each of two convex hulls, move as close together as they can."
    return View(lambda ax: class_hulls(ax, X, y), frame, len(run), alt)
