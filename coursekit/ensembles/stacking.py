"""Stacking: a meta-model learns how to combine the predictions of other models."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from coursekit.tracing import Step, Steps, Stop


class Fold(NamedTuple):
    """The rows to fit on, and the rows that are held out."""

    train: np.ndarray
    test: np.ndarray


def stacking(
    names: Sequence[str],
    folds: Sequence[Fold],
    fit: Callable[[str, np.ndarray | None], Any],
    predict: Callable[[Any, np.ndarray], np.ndarray],
    fit_meta_model: Callable[[np.ndarray], Any],
    map: Callable[..., Iterable[Any]] = map,
) -> "Steps[StackingStep]":
    """`fit(name, rows)` fits a copy of a base learner, and `predict(copy, rows)` applies it."""

    def predict_held_out(name: str, fold: Fold) -> np.ndarray:
        return predict(fit(name, fold.train), fold.test)

    columns, fold_of_row = [], fold_numbers(folds)
    for name in names:
        # For new examples, the stack uses the base learner fitted on all rows.
        learner = fit(name, None)
        # The meta-model learns only from predictions for rows that a copy has not seen.
        predictions = list(map(partial(predict_held_out, name), folds))
        columns.append(out_of_fold(predictions, folds))
        meta_model = DeferredFit(fit_meta_model, np.hstack(columns))
        yield StackingStep(name, learner, columns[-1], fold_of_row, meta_model)
    return Stop("finished", "Every base learner was stacked.")


def out_of_fold(predictions: list[np.ndarray], folds: Sequence[Fold]) -> np.ndarray:
    """Give each row the prediction that was made for it while its fold was held out."""
    held_out = np.concatenate([test for _, test in folds])
    column = np.empty((len(held_out), predictions[0].shape[1]))
    column[held_out] = np.concatenate(predictions)
    return column


def fold_numbers(folds: Sequence[Fold]) -> np.ndarray:
    """For each row, the number of the fold that holds it out."""
    numbers = np.empty(sum(len(fold.test) for fold in folds), dtype=int)
    for number, fold in enumerate(folds):
        numbers[fold.test] = number
    return numbers


class DeferredFit:
    """A meta-model that is fitted when it is first asked for. Most fits need only the last one."""

    def __init__(self, fit: Callable[[np.ndarray], Any], meta_features: np.ndarray) -> None:
        self._fit = partial(fit, meta_features)

    @cached_property
    def model(self) -> Any:
        fitted = self._fit()
        del self._fit  # a fitted model keeps no training data
        return fitted

    def __getstate__(self) -> dict[str, Any]:
        return {"model": self.model}


@dataclass(frozen=True, eq=False)
class StackingStep(Step):
    """A base learner, `member`, joins the stack, and the `meta_model` is fitted again.

    `out_of_fold` is what the meta-model sees of this base learner: for each row, the
    prediction of a copy that did not see it. It has one column, or one per class past two classes.
    `fold` says which fold held each row out. Rows of weight 0 appear in neither.
    """

    name: str
    member: Any
    out_of_fold: np.ndarray
    fold: np.ndarray
    meta_model: Any = field(init=False)
    _meta_fit: DeferredFit = field(repr=False)

    def __getattr__(self, name: str) -> Any:
        if name != "meta_model":
            raise AttributeError(f"A StackingStep has no {name!r}.")
        return self._meta_fit.model
