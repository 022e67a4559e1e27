"""Different models combined: an average of two, a vote, and a stack's out-of-fold table."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from coursekit.ensembles.estimators.base_learners import class_columns
from coursekit.ensembles.voting import weighted_average
from coursekit.tracing import Trace
from coursekit.viz.marks import class_points, class_regions, count, legend_above, number, plane
from coursekit.viz.style import BLUE, GREEN, GREY, INK, ORANGE
from coursekit.viz.view import View

MOST_POINTS = 300


def rms(errors: Any) -> float:
    """The root of the mean square."""
    return float(np.sqrt(np.mean(np.square(errors))))


def blend(errors: Mapping[str, Any]) -> View:
    """Two models' errors on the same examples, beside the error of each weighted average.

    A line across the first panel marks where the two errors cancel in the current average.
    """
    (first, e1), (second, e2) = ((name, np.asarray(each)) for name, each in errors.items())
    weights = np.linspace(0, 1, 21)
    sizes = np.array([rms(weighted_average([e1, e2], [1 - a, a])) for a in weights])
    limit = 3 * max(rms(e1), rms(e2))

    def background(ax: Axes, curve: Axes) -> None:
        ax.plot(e1[:MOST_POINTS], e2[:MOST_POINTS], "o", color=BLUE, markersize=2.5)
        ax.set(xlim=(-limit, limit), xlabel=f"error of {first}")
        ax.set(ylim=(-limit, limit), ylabel=f"error of {second}")
        ax.set_title(f"ρ = {number(round(np.mean(e1 * e2) / (rms(e1) * rms(e2)), 2))}")
        curve.plot(weights, sizes, color=ORANGE)
        curve.axhline(sizes[[0, -1]].min(), color=GREY, linestyle=":", label="the better one alone")
        curve.set(xlabel=f"weight of {second}", ylabel="RMSE of the average")
        legend_above(curve)

    def frame(i: int, ax: Axes, curve: Axes) -> str:
        a = weights[i]
        ax.axline((0, 0), (-a, 1 - a), color=INK, linewidth=1.2)
        curve.plot(a, sizes[i], "o", color=INK)
        return (
            f"{1 - a:.0%} of {first} and {a:.0%} of {second}: RMSE {number(sizes[i])}. "
            f"The better one alone has {number(sizes[[0, -1]].min())}."
        )

    alt = "A cloud of paired errors, and a curve of the average's error against the weight."
    return View(background, frame, len(weights), alt, panels=2, still=int(sizes.argmin()))


def vote(run: Trace, X: Any, y: Any, X_test: Any, y_test: Any) -> View:
    """Each base learner of a soft vote on two features, beside the vote so far."""
    classes = np.unique(y)

    def background(*axes: Axes) -> None:
        for ax in axes:
            plane(ax, X)
            class_points(ax, X, y, size=4)

    def frame(i: int, *axes: Axes) -> str:
        accuracies = []
        titles = [run[i].name, f"Soft vote of {count(i + 1, 'base learner')}"]
        for ax, voters, title in zip(axes, ([run[i]], run[: i + 1]), titles, strict=True):

            def winners(rows: np.ndarray, voters: Any = voters) -> np.ndarray:
                votes = [class_columns(v.member, "predict_proba", rows, classes) for v in voters]
                return weighted_average(votes, [v.weight for v in voters]).argmax(axis=1)

            class_regions(ax, winners, resolution=90)
            ax.set_title(title)
            accuracies.append(np.mean(classes[winners(X_test)] == y_test))
        return (
            f"The test accuracy of “{run[i].name}” alone is {accuracies[0]:.1%}. "
            f"That of the vote so far is {accuracies[1]:.1%}."
        )

    alt = "The regions of one classifier, beside those of the vote that it joins."
    return View(background, frame, len(run), alt, panels=2)


def folds(run: Trace, y: Any, still: int = -1) -> View:
    """A `StackingRegressor` fills its table of out-of-fold predictions, one fold at a time."""
    targets, fold = np.asarray(y, dtype=float), run[0].fold
    names, n_folds = [step.name for step in run], int(fold.max()) + 1
    drawn = np.arange(len(fold)) % -(-len(fold) // MOST_POINTS) == 0
    ends = (targets.min(), targets.max())

    def background(table: Axes, ax: Axes) -> None:
        table.set(xlim=(-0.5, len(run) - 0.5), ylim=(n_folds + 0.5, -0.5))
        table.set_xticks(range(len(run)), names)
        row_names = [*(f"fold {k + 1}" for k in range(n_folds)), "coefficient"]
        table.set_yticks(range(n_folds + 1), row_names)
        table.tick_params(length=0, labeltop=True, labelbottom=False)
        table.spines[:].set_visible(False)
        ax.plot(ends, ends, ":", color=GREY, linewidth=1)
        ax.set(xlabel="target", ylabel="prediction")

    def frame(i: int, table: Axes, ax: Axes) -> str:
        m, k = divmod(i, n_folds + 1)
        step, complete = run[m], k == n_folds
        for column in range(m + complete):
            for row in range(n_folds):
                _cell(table, column, row, "filled", GREEN)
        if complete:
            meta_X = np.hstack([each.out_of_fold for each in run[: m + 1]])
            predicted = step.meta_model.predict(meta_X)
            for column, coefficient in enumerate(getattr(step.meta_model, "coef_", ())):
                table.text(column, n_folds, number(coefficient, 2), ha="center", va="center")
            ax.plot(targets[drawn], predicted[drawn], "o", color=GREEN, markersize=3)
            return (
                f"The column of “{step.name}” is full, with an RMSE of "
                f"{number(rms(step.out_of_fold[:, 0] - targets))}. The meta-model, fitted on "
                f"{count(m + 1, 'column')}, has {number(rms(predicted - targets))}."
                + _how_many_drawn(drawn)
            )
        for row in range(n_folds):
            _cell(table, m, row, *(("predict", ORANGE) if row == k else ("train", BLUE)))
        predicted, held = step.out_of_fold[:, 0], fold == k
        for rows, colour in ((drawn & (fold < k), GREY), (drawn & held, ORANGE)):
            ax.plot(targets[rows], predicted[rows], "o", color=colour, markersize=3)
        return (
            f"A copy of “{step.name}” is trained on {count(np.sum(~held), 'example')}. It predicts "
            f"the {count(held.sum(), 'example')} of fold {k + 1}, with an RMSE of "
            f"{number(rms((predicted - targets)[held]))}." + _how_many_drawn(drawn[held])
        )

    alt = "A table of folds by base learners fills up, beside predictions against targets."
    return View(background, frame, len(run) * (n_folds + 1), alt, panels=2, still=still)


def _how_many_drawn(drawn: np.ndarray) -> str:
    return "" if drawn.all() else f" The plot shows {drawn.sum()} of the {len(drawn):,} examples."


def _cell(ax: Axes, column: int, row: int, word: str, colour: str) -> None:
    ax.add_artist(Rectangle((column - 0.46, row - 0.44), 0.92, 0.88, color=colour, alpha=0.3, lw=0))
    ax.text(column, row, word, ha="center", va="center", fontsize=9.5)
