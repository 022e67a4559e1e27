"""What a penalty does: its ball against the loss's contours, its path, and the choice of λ."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter
from numpy.typing import ArrayLike

from coursekit.tracing import Trace
from coursekit.viz.marks import Limits, count, legend_above, literal, number
from coursekit.viz.style import BLUE, COLOURS, GREY, INK, ORANGE
from coursekit.viz.view import View

_ANGLES = np.linspace(0, 2 * np.pi, 73)  # with one on each axis, where a diamond has its corners
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def ball_outline(coef: np.ndarray, l1_ratio: float) -> np.ndarray:
    """Points (a₁, a₂) whose penalty ρ‖a‖₁ + ½(1 − ρ)‖a‖² is the same as that of `coef`.

    >>> np.allclose(np.abs(ball_outline(np.array([3.0, -1.0]), 1.0)).sum(axis=1), 4)
    True
    >>> np.allclose(np.hypot(*ball_outline(np.array([3.0, -4.0]), 0.0).T), 5)
    True
    """
    level = l1_ratio * np.abs(coef).sum() + 0.5 * (1 - l1_ratio) * coef @ coef
    if level == 0:
        return 0 * _CIRCLE
    # Along each direction the penalty is a quadratic in the distance: this is its positive root.
    linear = l1_ratio * np.abs(_CIRCLE).sum(axis=1, keepdims=True)
    return _CIRCLE * 2 * level / (linear + np.sqrt(linear**2 + 2 * (1 - l1_ratio) * level))


def ball(
    run: Trace, X: Any, y: ArrayLike, l1_ratio: float, xlim: Limits, ylim: Limits, still: int = -1
) -> View:
    """A `regularization_path` on two features: where a contour of the loss touches the ball."""
    if np.shape(X)[1] != 2:
        raise ValueError(f"This view draws two features, but X has shape {np.shape(X)}.")
    names, centred = _names(X), _centred(X)
    best = np.linalg.lstsq(centred, _centred(y), rcond=None)[0]
    # The loss exceeds its minimum by ½‖(a − best) @ root‖², so its contours are stretched circles.
    root = np.linalg.cholesky(centred.T @ centred / len(centred))
    ellipse, coefs = _CIRCLE @ np.linalg.inv(root), run["coef"]

    def background(ax: Axes) -> None:
        ax.set(xlim=xlim, ylim=ylim, aspect="equal")
        ax.set_xlabel(f"coefficient of {literal(names[0])}")
        ax.set_ylabel(f"coefficient of {literal(names[1])}")
        ax.axhline(0, color=GREY, linewidth=0.7)
        ax.axvline(0, color=GREY, linewidth=0.7)
        ax.plot([], [], color=ORANGE, label="same loss")
        ax.plot([], [], color=BLUE, label="same penalty")
        ax.plot(*best, "+", color=INK, markersize=10, label="least squares")
        legend_above(ax)

    def frame(i: int, ax: Axes) -> str:
        coef = coefs[i]
        outline, radius = ball_outline(coef, l1_ratio), np.linalg.norm((coef - best) @ root)
        ax.fill(*outline.T, color=BLUE, alpha=0.15, linewidth=0)
        ax.plot(*outline.T, color=BLUE)
        ax.plot(*(best + radius * ellipse).T, color=ORANGE)
        ax.plot(*coefs[: i + 1].T, ":", color=INK, linewidth=1.2)
        ax.plot(*coef, "o", color=INK, markersize=7)
        text = f"At λ = {number(run[i].strength)} the minimum is {number(coef, 2)}."
        if not coef.any():
            return f"{text} Both coefficients are zero."
        if coef.all():
            return f"{text} Neither coefficient is zero."
        unused = names[np.abs(coef).argmin()]
        return f"{text} The contour touches a corner, where the coefficient of {unused} is zero."

    alt = "An ellipse of equal loss touches the region of equal or smaller penalty at one point."
    return View(background, frame, len(run), alt, size=(5.0, 3.8), still=still)


def path(
    run: Trace,
    X: Any,
    y: ArrayLike,
    covariances: bool = False,
    frames: Sequence[int] | None = None,
    still: int = -1,
) -> View:
    """A `regularization_path`: every coefficient against λ, beside their values as bars.

    With `covariances`, the bars show instead each feature's covariance with the residuals, divided
    by λ. `frames` are positions in the run: by default, a few steps and each one at which a
    feature enters or leaves.
    """
    names, strengths, coefs = _names(X), run["strength"], run["coef"]
    colours = [COLOURS[j % len(COLOURS)] for j in range(len(names))]
    shown = _eventful(run) if frames is None else frames
    centred = _centred(X)
    bars = coefs
    if covariances:
        bars = (_centred(y) - coefs @ centred.T) @ centred / len(centred) / strengths[:, None]

    def background(ax: Axes, side: Axes) -> None:
        _strength_axis(ax, strengths)
        ax.set(ylabel="coefficient")
        for column, colour in zip(coefs.T, colours, strict=True):
            ax.plot(strengths, column, color=colour, alpha=0.25, linewidth=1)
        reach = 1.1 * (np.abs(bars).max() or 1)
        side.set(xlim=(-reach, reach), ylim=(len(names) - 0.4, -0.6))
        side.set(xlabel="covariance with the residuals ÷ λ" if covariances else "coefficient")
        side.set_yticks(range(len(names)), [literal(name) for name in names])
        for label, colour in zip(side.get_yticklabels(), colours, strict=True):
            label.set(color=colour, fontweight="bold")
        for edge in (-1, 1) if covariances else (0,):
            side.axvline(edge, color=GREY, linewidth=1, linestyle="--")

    def frame(i: int, ax: Axes, side: Axes) -> str:
        t = shown[i]
        ax.axvline(strengths[t], color=GREY, linewidth=1)
        for j, colour in enumerate(colours):
            inside = coefs[t, j] != 0
            if coefs[: t + 1, j].any():
                ax.plot(strengths[: t + 1], coefs[: t + 1, j], color=colour, linewidth=1.6)
            look: Any = {"color": colour, "alpha": 1 if inside else 0.3, "solid_capstyle": "butt"}
            side.plot([0, bars[t, j]], [j, j], linewidth=min(12, 120 / len(names)), **look)
        return _path_caption(run[t], names)

    alt = "One curve for each coefficient grows away from zero as the strength λ falls."
    return View(background, frame, len(shown), alt, panels=2, still=still)


def cross_validation(strengths: ArrayLike, errors: ArrayLike, ylabel: str) -> View:
    """Each fold's error against λ, and then their mean. `errors` has a row for each fold."""
    grid, table = np.asarray(strengths), np.asarray(errors)
    n_folds = len(table)

    def background(blocks: Axes, ax: Axes) -> None:
        blocks.set(xlim=(0.4, n_folds + 0.6), ylim=(n_folds + 0.6, 0.4))
        blocks.set(xlabel="fold", ylabel="split")
        blocks.set(xticks=range(1, n_folds + 1), yticks=range(1, n_folds + 1))
        blocks.plot([], [], "s", color=BLUE, label="training")
        blocks.plot([], [], "s", color=ORANGE, label="validation")
        legend_above(blocks)
        _strength_axis(ax, grid)
        ax.set(ylim=(0.9 * table.min(), 1.03 * table.max()), ylabel=ylabel)
        ax.plot([], [], color=ORANGE, label="one fold")
        ax.plot([], [], color=INK, label="mean")
        legend_above(ax)

    def frame(i: int, blocks: Axes, ax: Axes) -> str:
        for k in range(min(i + 1, n_folds)):
            alpha = 1 if k == i else 0.35
            colours = [ORANGE if fold == k else BLUE for fold in range(n_folds)]
            left = np.arange(n_folds) + 0.55
            blocks.barh(k + 1, 0.9, height=0.6, left=left, color=colours, alpha=alpha)
            ax.plot(grid, table[k], color=ORANGE, alpha=alpha, linewidth=1.5)
        curve = table[i] if i < n_folds else table.mean(axis=0)
        if i == n_folds:
            ax.plot(grid, curve, color=INK)
        ax.plot(grid[curve.argmin()], curve.min(), "o", color=INK)
        which = (
            f"With fold {i + 1} as the validation set,"
            if i < n_folds
            else "Averaged over the folds,"
        )
        lowest = f"{number(curve.min())}, at λ = {number(grid[curve.argmin()], 2)}"
        return f"{which} the lowest error is {lowest}."

    alt = "Each fold is held out in turn and gives a curve of error against λ. They are averaged."
    return View(background, frame, n_folds + 1, alt, panels=2)


def _names(X: Any) -> list[str]:
    return list(map(str, getattr(X, "columns", [f"x{j + 1}" for j in range(np.shape(X)[1])])))


def _centred(values: ArrayLike) -> np.ndarray:
    array = np.asarray(values, dtype=float)
    return array - array.mean(axis=0)


def _strength_axis(ax: Axes, strengths: np.ndarray) -> None:
    if strengths.min() <= 0:
        raise ValueError("This view draws λ on a log scale, so every strength must be above 0.")
    ax.set(xscale="log", xlim=(1.15 * strengths.max(), strengths.min() / 1.15))
    ax.set(xlabel="λ (log scale, falling)")
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
    ax.minorticks_off()


def _eventful(run: Trace) -> list[int]:
    regular = np.linspace(0, len(run) - 1, 14).round().astype(int).tolist()
    return sorted({*regular, *(t for t, step in enumerate(run) if step.entered or step.left)})


def _path_caption(step: Any, names: list[str]) -> str:
    text = f"At λ = {number(step.strength)} the model uses "
    text += f"{count(int(np.count_nonzero(step.coef)), 'feature')}."
    for verb, columns in (("Just entered", step.entered), ("Just left", step.left)):
        if columns and step.iteration:
            text += f" {verb}: {', '.join(names[j] for j in columns)}."
    if step.coef.any():
        j = np.abs(step.coef).argmax()
        text += f" The coefficient furthest from 0 is that of {names[j]}, {number(step.coef[j])}."
    return text
