"""Boosting for regression: its rounds, the size of one step, and the path of the predictions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator

from coursekit.ensembles.xgboost_step import XGBoostStep
from coursekit.losses import Squared
from coursekit.tracing import Trace
from coursekit.trees.tree import LEAF, Tree, sum_trees
from coursekit.viz.marks import arrow, legend_above, number
from coursekit.viz.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE
from coursekit.viz.view import View


def rounds(run: Trace, X: Any, y: Any, shown: Sequence[int] | None = None, still: int = -1) -> View:
    """The sum so far, beside each new tree and the residuals that it was fitted to.

    `run` holds every round of gradient boosting or of XGBoost, on one feature. `shown` picks
    positions in it. The first frame is the starting constant.
    """
    x, start = _column(X), _start(run[0], X)
    positions, trees = list(range(len(run)) if shown is None else shown), [s.tree for s in run]
    limit = 1.1 * max(np.abs(_residuals(run[t])).max() for t in [0, *positions]) or 1.0
    size = 4 if len(x) > 20 else 8

    def background(ax: Axes, side: Axes) -> None:
        _targets(ax, X, y, run["scores"][positions])
        ax.plot([], [], color=GREY, linewidth=1.2, label="before")
        ax.plot([], [], color=ORANGE, label="after")
        legend_above(ax)
        side.axhline(0, color=GREY, linewidth=0.8)
        side.set(xlim=ax.get_xlim(), xlabel=ax.get_xlabel())
        side.set(ylim=(-limit, limit), ylabel="residual")
        side.plot([], [], "D", color=PURPLE, markersize=4, label="residuals")
        side.plot([], [], color=GREEN, label="η × new tree")
        legend_above(side)

    def frame(i: int, ax: Axes, side: Axes) -> str:
        t = positions[i - 1] if i else 0
        step = run[t]
        side.plot(x, _residuals(step), "D", color=PURPLE, markersize=0.8 * size)
        if not i:
            _stairs(ax, [], start, color=ORANGE)
            return f"We start by predicting {number(start)} for every example."
        _stairs(ax, trees[:t], start, color=GREY, linewidth=1.2)
        _stairs(ax, trees[: t + 1], start, color=ORANGE)
        _stairs(side, [step.tree], 0.0, color=GREEN)
        change = step.tree.predict(x)
        effect = f"{step.tree.n_leaves} leaves changes the predictions by amounts from "
        effect += f"{number(change.min())} to {number(change.max())}"
        if step.tree.n_leaves == 1:
            effect = f"one leaf changes every prediction by {number(round(change.max(), 9))}"
        loss = f"The mean training loss is now {number(step.loss)}."
        return f"Round {step.round}: a tree of {effect}. {loss}"

    alt = "A small tree is fitted to the residuals, and added to a sum that approaches the points."
    still = min(still, len(positions))
    return View(background, frame, len(positions) + 1, alt, panels=2, still=still)


def one_tree(step: Any, X: Any, y: Any, rates: Sequence[float], still: int = 0) -> View:
    """The squared loss after one tree, at each of `rates`. `step` is a first round at η = 1."""
    start, outputs = _start(step, X), step.tree.predict(_column(X))[:, 0]

    def loss(rate: float) -> float:
        return float(Squared().value(np.asarray(y), start + rate * outputs).mean())

    def background(ax: Axes, curve: Axes) -> None:
        _targets(ax, X, y, start + max(rates) * outputs)
        ax.axhline(start, color=GREY, linewidth=1.2, label="before")
        ax.plot([], [], color=ORANGE, label="after")
        legend_above(ax)
        grid = np.linspace(0, max(rates), 80)
        curve.plot(grid, [loss(rate) for rate in grid], color=ORANGE)
        curve.axhline(loss(0), color=GREY, linewidth=1.2)
        curve.set(xlabel="learning rate η", ylabel="mean loss after the tree", ylim=(0, None))

    def frame(i: int, ax: Axes, curve: Axes) -> str:
        rate = rates[i]
        _stairs(ax, [step.tree], start, rate, color=ORANGE)
        curve.plot(rate, loss(rate), "o", color=INK, markersize=8)
        result = "stops before" if rate < 1 else "goes past" if rate > 1 else "reaches"
        return (
            f"At η = {number(rate)} the prediction in each leaf {result} the leaf's mean target. "
            f"The loss goes from {number(loss(0))} to {number(loss(rate))}."
        )

    alt = "One tree is multiplied by a growing learning rate, and its loss follows a parabola."
    return View(background, frame, len(rates), alt, panels=2, still=still)


def two_rows(run: Trace, X: Any, y: Any) -> View:
    """A run on two examples as a path in the plane of their two predictions, and round by round."""
    targets = np.asarray(y, dtype=float)
    if targets.shape != (2,):
        raise ValueError(f"This view draws two examples, but y has shape {targets.shape}.")
    path = np.vstack([np.full(2, _start(run[0], X)), run["scores"]])
    limit = 1.15 * np.abs(path - targets).max() or 1.0
    first, second = targets[:, None] + [-limit, limit]

    def background(ax: Axes, history: Axes) -> None:
        for radius in np.linspace(0, limit, 6)[1:]:
            ax.add_artist(Circle(tuple(targets), radius, fill=False, color=GREY, linewidth=0.6))
        ax.plot(*targets, "*", color=GREEN, markersize=14)
        ax.set(xlim=first, ylim=second, xlabel="prediction for example 1", aspect="equal")
        ax.set_ylabel("prediction for example 2")
        history.axhline(targets[0], color=GREEN, linestyle="--", linewidth=1.2, label="target")
        history.set(xlim=(-0.3, len(run) + 0.3), ylim=first, xlabel="round", ylabel=ax.get_xlabel())
        history.xaxis.set_major_locator(MaxNLocator(integer=True))
        legend_above(history)

    def frame(i: int, ax: Axes, history: Axes) -> str:
        ax.plot(*path[: i + 1].T, "o", color=BLUE, markersize=4)
        ax.plot(*path[i], "o", color=INK, markersize=6)
        if i and np.abs(path[i] - path[i - 1]).max() > limit / 15:  # else it is all arrowhead
            arrow(ax, path[i - 1], path[i], ORANGE)
        history.plot(path[: i + 1, 0], "o-", color=BLUE, markersize=4, linewidth=1.2)
        return (
            f"{f'After round {i}' if i else 'At the start'} the predictions are {number(path[i])}, "
            f"which leaves the residuals {number(targets - path[i])}."
        )

    alt = "A point moves across circular contours, on a line through their centre, the targets."
    return View(background, frame, len(path), alt, panels=2)


def _column(X: Any) -> np.ndarray:
    x = np.asarray(X, dtype=float)
    if x.shape[1:] != (1,):
        raise ValueError(f"This view draws one feature, but X has shape {x.shape}.")
    return x


def _start(step: Any, X: Any) -> float:
    """The constant that a run began with."""
    if step.round != 1:
        raise ValueError(f"This view needs the run from its first round, not round {step.round}.")
    return round(float(step.scores[0] - step.tree.predict(X)[0, 0]), 12)


def _residuals(step: Any) -> np.ndarray:
    return -step.gradients if isinstance(step, XGBoostStep) else step.residuals


def _targets(ax: Axes, X: Any, y: Any, predictions: np.ndarray) -> None:
    """The examples, with room for the predictions."""
    x = _column(X)[:, 0]
    ax.plot(x, y, "o", color=BLUE, markersize=4 if len(x) > 20 else 8, label="targets", zorder=3)
    ax.update_datalim([(x[0], predictions.min()), (x[0], predictions.max())])
    ax.margins(0.07)
    ax.set(xlabel=getattr(X, "columns", ["x"])[0], ylabel=getattr(y, "name", None) or "y")


def _stairs(ax: Axes, trees: list[Tree], start: float, scale: float = 1.0, **style: Any) -> None:
    """A constant plus a sum of trees, across the axes."""
    thresholds = [tree.threshold[tree.feature != LEAF] for tree in trees]
    edges = np.unique(np.concatenate([ax.get_xlim(), *thresholds]))
    heights = start + sum_trees(trees, edges[1:, None], scale, n_outputs=1)[:, 0]
    ax.stairs(heights, edges, baseline=None, **{"linewidth": 2, "zorder": 4, **style})
