"""One algorithm on many samples: bias and variance, the samples, and their average."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from coursekit.ensembles.estimators.bagged_learners import learner_outputs
from coursekit.tracing import Trace
from coursekit.viz.marks import count, legend_above, number, one_feature, spaced
from coursekit.viz.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE
from coursekit.viz.view import View


def refits(run: Trace, grid: Any, truth: Any, top: float | None = None, most: int = 10) -> View:
    """A run of `bias_variance` on one feature: each fit, their mean, and the parts of the error.

    `grid` and `truth` are those that the run was given. `top` fixes the scale of the bars.
    """
    shown = spaced(len(run), most)

    def background(ax: Axes, bars: Axes) -> None:
        _true_curve(ax, grid, truth, np.concatenate([run[t].y for t in shown]))
        ax.plot([], [], color=ORANGE, linewidth=1.2, label="this fit")
        ax.plot([], [], color=GREEN, label="mean fit")
        legend_above(ax)
        bars.set(xlim=(-0.6, 1.6), ylim=(0, top or 1.15 * run["error"].max()))
        bars.set_xticks([0, 1], ["bias²", "variance"])
        bars.set_ylabel("mean squared error")

    def frame(i: int, ax: Axes, bars: Axes) -> str:
        step = run[shown[i]]
        ax.plot(step.X, step.y, "o", color=BLUE, markersize=2.5)
        ax.plot(grid, step.prediction, color=ORANGE, linewidth=1.2)
        ax.plot(grid, step.mean_prediction, color=GREEN)
        bars.bar([0, 1], [step.bias_squared, step.variance], 0.6, color=[GREEN, ORANGE])
        return (
            f"After {count(step.repeat, 'fit')}, the squared bias is {step.bias_squared:.3f} "
            f"and the variance is {step.variance:.3f}."
        )

    alt = "Fits to new training sets scatter around their mean, beside bars for bias and variance."
    return View(background, frame, len(shown), alt, panels=2)


def samples(run: Trace) -> View:
    """How often each example was drawn for each base learner. It suits up to 20 examples."""
    counts = run["counts"]
    n_learners, n_examples = counts.shape

    def background(ax: Axes) -> None:
        ax.set(xlim=(0.4, n_examples + 0.6), xticks=range(1, n_examples + 1), xlabel="example")
        ax.set(ylim=(n_learners + 0.6, 0.4), yticks=range(1, n_learners + 1), ylabel="base learner")

    def frame(i: int, ax: Axes) -> str:
        for (learner, example), times in np.ndenumerate(counts[: i + 1]):
            if times:
                colour = ORANGE if learner == i else BLUE
                place = (example + 1, learner + 1)
                ax.plot(*place, "s", color=colour, alpha=0.35, markersize=15, mew=0)
                ax.text(*place, str(times), ha="center", va="center")
        return (
            f"The sample of base learner {i + 1} has {count(counts[i].sum(), 'draw')}. It contains "
            f"{np.count_nonzero(counts[i])} of the {n_examples} examples."
        )

    alt = "A table of base learners by examples, which says how often each example was drawn."
    return View(background, frame, n_learners, alt, size=(5.0, 1 + 0.35 * n_learners))


def averaging(
    run: Trace, X: Any, y: Any, grid: Any, truth: Any, shown: Sequence[int] | None = None
) -> View:
    """Each bagged regressor on one feature, beside the average so far."""
    x, targets, truth = one_feature(X, y), np.asarray(y), np.ravel(truth)
    curves = np.array(
        [learner_outputs(step.estimator, step.features, grid, None)[:, 0] for step in run]
    )
    positions = spaced(len(run), 16) if shown is None else shown

    def background(ax: Axes, whole: Axes) -> None:
        for each in (ax, whole):
            _true_curve(each, grid, truth, targets)
        whole.plot(x, targets, "o", color=BLUE, markersize=2.5)

    def frame(i: int, ax: Axes, whole: Axes) -> str:
        t = positions[i]
        step, average = run[t], curves[: t + 1].mean(axis=0)
        for times in np.unique(step.counts):
            rows = step.counts == times
            dot: dict[str, Any] = {"color": BLUE, "markersize": 3.5 * np.sqrt(times)}
            ring = {"color": GREY, "markersize": 4, "fillstyle": "none"}
            ax.plot(x[rows], targets[rows], "o", **(dot if times else ring))
        ax.plot(grid, curves[t], color=ORANGE, linewidth=1.3)
        ax.set_title(f"Base learner {step.member}")
        whole.plot(grid, average, color=PURPLE)
        whole.set_title(f"Average of {count(step.member, 'base learner')}")
        alone, together = (number(np.mean((f - truth) ** 2), 2) for f in (curves[t], average))
        return (
            f"Base learner {step.member} is trained without the "
            f"{count(len(step.out_of_bag), 'hollow point')}. Its mean squared error against the "
            f"true function (dashed) is {alone}. That of the average is {together}."
        )

    alt = "One irregular fit to a sample of the points, beside the smoother average of many."
    return View(background, frame, len(positions), alt, panels=2)


def _true_curve(ax: Axes, grid: Any, truth: Any, targets: np.ndarray) -> None:
    ax.plot(grid, truth, "--", color=INK, linewidth=1.2, label="true f")
    low, high = min(np.min(truth), targets.min()), max(np.max(truth), targets.max())
    ax.set(xlabel="x", ylabel="y", ylim=(low - 0.12 * (high - low), high + 0.12 * (high - low)))
