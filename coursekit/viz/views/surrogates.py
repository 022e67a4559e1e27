"""A two-class linear model under a surrogate loss: its training, and its margin."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from coursekit.losses import Loss, ZeroOne
from coursekit.tracing import Trace
from coursekit.viz.marks import (
    as_signs,
    class_points,
    count,
    legend_above,
    number,
    plane,
    rings,
    spaced,
)
from coursekit.viz.style import GREY, INK, PURPLE
from coursekit.viz.view import View
from coursekit.viz.views.hyperplanes import boundary, labelled_plane, sides


def zero_one_step(ax: Axes, low: float, high: float) -> None:
    """Draw the 0–1 loss against the functional margin."""
    ax.plot([low, 0, 0, high], [1, 1, 0, 0], color=GREY, linewidth=1.5, label="0–1")


def training(run: Trace, X: Any, y: Any, loss: Loss, most: int = 16, still: int = -1) -> View:
    """The boundary between two classes, beside the same examples on the loss's curve."""
    points, signs = np.asarray(X, dtype=float), as_signs(y)
    steps = [run[t] for t in spaced(len(run), most)]
    z = np.linspace(-2, 6, 81)

    def background(ax: Axes, curve: Axes) -> None:
        labelled_plane(ax, X, y, margin=0.08)
        zero_one_step(curve, z[0], z[-1])
        curve.plot(z, loss.value(np.ones_like(z), z), color=PURPLE, lw=1.2, label="surrogate")
        curve.set(xlim=(z[0], z[-1]), ylim=(-0.15, 3), xlabel="margin z = y·s", ylabel="loss")
        legend_above(curve)

    def frame(i: int, ax: Axes, curve: Axes) -> str:
        step = steps[i]
        score = points @ step.coef + step.intercept
        losses, wrong = loss.value(signs, score), ZeroOne().value(signs, score) > 0
        sides(ax, step.coef, step.intercept)
        rings(ax, points[wrong])
        class_points(curve, np.column_stack([signs * score, losses]), signs, size=5.5)
        magnitudes = np.sort(np.abs(loss.gradient(signs, score)))[::-1]
        n_largest = int(np.searchsorted(magnitudes.cumsum(), 0.9 * magnitudes.sum())) + 1
        origin = f"90% of the total gradient magnitude comes from {count(n_largest, 'example')}."
        return (
            f"Iteration {step.iteration}: a = {number(step.coef)}, b = {number(step.intercept)}. "
            f"The mean loss is {number(losses.mean())}, with {count(wrong.sum(), 'mistake')}. "
            f"{origin if magnitudes.any() else 'Every example has a gradient of 0.'}"
        )

    alt = "A boundary converges between two classes, while most examples' losses decrease."
    return View(background, frame, len(steps), alt, panels=2, still=still)


def band(models: Sequence[Any], X: Any, y: Any, still: int = -1) -> View:
    """Fitted classifiers in turn, each with its lines s = −1, 0 and +1.

    Examples with a functional margin of at most 1 are circled.
    """
    points, signs = np.asarray(X, dtype=float), as_signs(y)

    def background(ax: Axes) -> None:
        plane(ax, X)
        class_points(ax, points, y, size=5)
        ax.plot([], [], color=INK, linewidth=1.5, label="s = 0")
        ax.plot([], [], "--", color=INK, linewidth=1, label="s = ±1")
        legend_above(ax)

    def frame(i: int, ax: Axes) -> str:
        model = models[i]
        coef, intercept = model.coef_[0], model.intercept_[0]
        score = points @ coef + intercept
        inside = signs * score <= 1 + 1e-5  # allow for the solver's tolerance
        boundary(ax, coef, intercept)
        for level in (-1, 1):
            boundary(ax, coef, intercept - level, linestyle="--", lw=1)
        rings(ax, points[inside])
        mistakes = int(ZeroOne().value(signs, score).sum())
        width = f"is {number(2 / np.linalg.norm(coef))} wide" if coef.any() else "has no edge"
        strength = getattr(model.penalty_, "strength", None)
        start = "The" if strength is None else f"With λ = {number(strength)}, the"
        return (
            f"{start} band {width}. The functional margin is at most 1 for "
            f"{count(inside.sum(), 'circled example')}. "
            f"The model makes {count(mistakes, 'mistake')}."
        )

    alt = "A boundary in the middle of a band. Examples with a margin of at most 1 are circled."
    return View(background, frame, len(models), alt, still=still)
