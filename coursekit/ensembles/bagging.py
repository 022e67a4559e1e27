"""Bagging: one algorithm, fitted on many samples of the data, and averaged."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from coursekit.ensembles.sampling import Sample
from coursekit.tracing import Step, Steps, Stop


def bagging(
    draw_sample: Callable[[], Sample],
    fit: Callable[[Sample], Any],
    n_estimators: int,
    score_out_of_bag: Callable[[Sample, Any], float] | None = None,
    map: Callable[..., Iterable[Any]] = map,
) -> "Steps[BaggingStep]":
    """Fit each base learner on its own sample. The ensemble predicts their average."""
    samples = (draw_sample() for _ in range(n_estimators))  # by default, bootstrap samples
    # No fit depends on another, so `map` may run them in parallel.
    fitted = map(lambda sample: (sample, fit(sample)), samples)
    for b, (sample, learner) in enumerate(fitted, start=1):
        # The examples that were not drawn are a validation set for this base learner.
        score = score_out_of_bag(sample, learner) if score_out_of_bag else np.nan
        yield BaggingStep(b, learner, sample.counts, sample.features, score)
    return Stop("finished", f"All {n_estimators} base learners were fitted.")


@dataclass(frozen=True, eq=False)
class BaggingStep(Step):
    """One base learner, how often each row was drawn for it, and the `features` it could use.

    `member` is its number, from 1. `oob_score` is that of all the base learners so far, or NaN
    without `oob_score=True`.
    """

    member: int
    estimator: Any
    counts: np.ndarray
    features: np.ndarray
    oob_score: float

    @property
    def sample(self) -> np.ndarray:
        """The rows that were drawn, with their repeats."""
        return np.arange(len(self.counts)).repeat(self.counts)

    @property
    def out_of_bag(self) -> np.ndarray:
        """The rows that this base learner never saw."""
        return np.flatnonzero(self.counts == 0)
