"""Nearest neighbours in the plane, one query at a time."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from coursekit.tracing import Trace
from coursekit.viz.marks import class_points, count, legend_above, number, plane, rings
from coursekit.viz.style import COLOURS, INK, PAPER
from coursekit.viz.view import View


def votes(run: Trace, X: Any, y: Any, true_labels: Any) -> View:
    """Two frames for each query: the new example alone, then its neighbours and their vote."""
    points, labels, truth = np.asarray(X, dtype=float), np.asarray(y), np.asarray(true_labels)
    classes = np.unique(labels).tolist()

    def background(ax: Axes) -> None:
        plane(ax, X)
        class_points(ax, points, labels, size=4.5)
        ax.plot([], [], "*", color=INK, markersize=11, label="new example")
        ax.set_aspect("equal")  # so that distances on the page are the model's distances
        legend_above(ax)

    def frame(i: int, ax: Axes) -> str:
        position, has_voted = divmod(i, 2)
        step = run[position]
        colour = COLOURS[classes.index(step.prediction)] if has_voted else PAPER
        ax.plot(*step.query, "*", color=colour, markersize=13, markeredgecolor=INK, zorder=5)
        if not has_voted:
            return f"A new example has the features {number(step.query)}. What is its label?"
        ax.add_artist(Circle(step.query, step.distances[-1], fill=False, color=INK, linewidth=0.8))
        rings(ax, points[step.nearest], size=7)
        names, counts = np.unique(labels[step.nearest], return_counts=True)
        tally = ", ".join(f"{n} {name}" for name, n in zip(names, counts, strict=True))
        verdict = "correct" if step.prediction == truth[position] else "wrong"
        return (
            f"The vote of {count(len(step.nearest), 'neighbour')}, within a distance of "
            f"{number(step.distances[-1], 2)}: {tally}. The prediction is {step.prediction}, "
            f"which is {verdict}."
        )

    alt = "A star marks a new example, and a circle around it encloses its nearest neighbours."
    return View(background, frame, 2 * len(run), alt, size=(7.4, 3.3), still=1)
