"""Underfitting and overfitting: what a model predicts, and how well, as its flexibility changes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from coursekit.viz.marks import class_regions, classes_in_plane, count, legend_above, number
from coursekit.viz.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE
from coursekit.viz.view import View

Examples = tuple[Any, Any]  # X and y


def validation_curve(
    models: Mapping[int, Any],
    training: Examples,
    validation: Examples,
    name: str,
    log: bool = False,
) -> View:
    """Each classifier's regions, beside the error rates of all of them.

    `models` maps each value of the hyperparameter `name` to a classifier fitted on arrays.
    """
    values = list(models)
    errors = np.array([_error_rates(model, training, validation) for model in models.values()])
    looks: list[dict[str, Any]] = [
        {"color": GREEN, "marker": "v", "linestyle": "--", "label": "training"},
        {"color": PURPLE, "marker": "D", "label": "validation"},
    ]

    def background(ax: Axes, curve: Axes) -> None:
        classes_in_plane(ax, *training)
        for rates, look in zip(errors.T, looks, strict=True):
            curve.plot(values, rates, linewidth=1.4, markersize=4, **look)
        curve.set(xlabel=name, ylabel="error rate (%)", xscale="log" if log else "linear")
        curve.set_xticks(values, labels=map(str, values))
        curve.minorticks_off()
        legend_above(curve)

    def frame(i: int, ax: Axes, curve: Axes) -> str:
        _regions(ax, models[values[i]])
        curve.axvline(values[i], color=INK, linewidth=0.8)
        return f"With {name} = {values[i]}, {_in_words(*errors[i])}"

    alt = f"The predicted regions change with {name}, beside the training and validation errors."
    return View(background, frame, len(values), alt, panels=2, still=int(errors[:, 1].argmin()))


def regions(model: Any, training: Examples, validation: Examples) -> View:
    """One classifier's regions, under its training examples and under new ones."""

    def background(first: Axes, second: Axes) -> None:
        classes_in_plane(first, *training)
        classes_in_plane(second, *validation)
        second.set(xlim=first.get_xlim(), ylim=first.get_ylim())

    def frame(i: int, *axes: Axes) -> str:
        for ax in axes:
            _regions(ax, model)
        rates = _in_words(*_error_rates(model, training, validation))
        return f"The first panel shows the training set, and the second the validation set: {rates}"

    alt = "The regions that a classifier predicts, under the training set and the validation set."
    return View(background, frame, 1, alt, panels=2)


def refits(samples: Sequence[Examples], curves: Any, x: np.ndarray, truth: np.ndarray) -> View:
    """A regression fitted to one training set after another, and at the end the mean of the fits.

    `curves` holds each fit's predictions at `x`, and `truth` the targets there without noise.
    """
    curves, targets = np.asarray(curves), np.concatenate([y for _, y in samples])

    def background(ax: Axes) -> None:
        ax.plot(x, truth, color=INK, linestyle="--", linewidth=1.4, label="true function")
        ax.plot([], [], color=BLUE, label="this model")
        ax.plot([], [], color=GREY, linewidth=0.8, label="earlier models")
        ax.plot([], [], color=ORANGE, label="mean")
        ax.set(xlabel="feature x", ylabel="target y", ylim=(targets.min(), targets.max()))
        legend_above(ax)

    def frame(i: int, ax: Axes) -> str:
        for earlier in curves[:i]:
            ax.plot(x, earlier, color=GREY, linewidth=0.6, alpha=0.6)
        if i < len(curves):
            ax.plot(np.ravel(samples[i][0]), samples[i][1], "o", color=BLUE, markersize=3.5)
            ax.plot(x, curves[i], color=BLUE)
            return (
                f"Training set {i + 1} of {len(curves)} has {count(len(samples[i][1]), 'example')}."
            )
        mean = curves.mean(axis=0)
        ax.plot(x, mean, color=ORANGE, linewidth=2.5)
        return (
            f"On average, the mean of the models is {number(np.abs(mean - truth).mean(), 2)} from "
            f"the true function, and a model is {number(np.abs(curves - mean).mean(), 2)} from "
            "that mean."
        )

    alt = "Models fitted to different training sets are drawn over the function behind the data."
    return View(background, frame, len(curves) + 1, alt)


def _regions(ax: Axes, model: Any) -> None:
    class_regions(ax, lambda rows: np.searchsorted(model.classes_, model.predict(rows)), 80)


def _error_rates(model: Any, *sets: Examples) -> list[float]:
    return [100 * np.mean(model.predict(np.asarray(X)) != np.asarray(y)) for X, y in sets]


def _in_words(training: float, validation: float) -> str:
    return f"the training error is {training:.0f}% and the validation error is {validation:.0f}%."
