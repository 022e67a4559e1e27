"""Voting: different models learn from the same data, and their predictions are averaged."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from coursekit.tracing import Step, Steps, Stop


@dataclass(frozen=True, eq=False)
class VotingStep(Step):
    """A fitted base learner, `member`, joins the vote, in which it counts for `weight`."""

    name: str
    member: Any
    weight: float


def voting(
    weights: Mapping[str, float],
    fit: Callable[[str], Any],
    map: Callable[..., Iterable[Any]] = map,
) -> Steps[VotingStep]:
    """Fit each named base learner on all examples. Their `weighted_average` is the prediction."""
    names = list(weights)
    learners = map(fit, names)  # no fit depends on another, so `map` may run them in parallel
    for name, learner in zip(names, learners, strict=True):
        yield VotingStep(name, learner, weights[name])
    return Stop("finished", "Every base learner was fitted.")


def weighted_average(predictions: Sequence[np.ndarray], weights: Sequence[float]) -> np.ndarray:
    """Σ wₘ fₘ(x) / Σ wₘ"""
    return np.asarray(sum(w * f for w, f in zip(weights, predictions, strict=True))) / sum(weights)
