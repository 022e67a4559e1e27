"""AdaBoost: base learners in sequence, each fitted to the examples that the others found hard."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from coursekit.tracing import Step, Steps, Stop

SMALLEST_ERROR = 1e-16  # stands in for ε = 0, whose α would be infinite


@dataclass(frozen=True, eq=False)
class AdaBoostStep(Step):
    """One round: the `stump`, the `weights` that it was fitted on, and the rows it gets `wrong`.

    If the model was given an `estimator`, then `stump` holds the fitted copy of that estimator.
    """

    round: int
    stump: Any
    error: float
    alpha: float
    weights: np.ndarray
    wrong: np.ndarray


def adaboost(
    fit: Callable[[np.ndarray], tuple[Any, np.ndarray]],
    weights: np.ndarray,
    n_classes: int,
    n_rounds: int,
    learning_rate: float = 1.0,
) -> Steps[AdaBoostStep]:
    """`fit(weights)` returns a base learner, and which training examples it gets wrong."""
    guessing = 1 - 1 / n_classes - 1e-10  # the error of a random guess, less rounding
    for t in range(1, n_rounds + 1):
        learner, wrong = fit(weights)
        error = weighted_error(weights, wrong)
        if error >= guessing:
            return _nothing_to_learn(t, error)
        alpha = learning_rate * vote_weight(error, n_classes)
        yield AdaBoostStep(t, learner, error, alpha, weights, wrong)
        if error == 0:
            return Stop("converged", f"The base learner of round {t} makes no mistake.")
        weights = reweight(weights, wrong, alpha)
        if weights.max() > 1e100:  # only ratios matter, so overflow is easy to avoid
            weights = weights / weights.mean()
    return Stop("finished", f"All {n_rounds} rounds were run.")


def weighted_error(weights: np.ndarray, wrong: np.ndarray) -> float:
    """ε: the fraction of the total weight that lies on misclassified rows."""
    return float((weights * wrong).sum() / weights.sum())


def vote_weight(error: float, n_classes: int = 2) -> float:
    """α = ln((1 − ε)/ε) + ln(K − 1). With two classes the second term is 0."""
    error = max(error, SMALLEST_ERROR)
    return math.log((1 - error) / error) + math.log(n_classes - 1)


def reweight(weights: np.ndarray, wrong: np.ndarray, alpha: float) -> np.ndarray:
    """Misclassified rows grow by the factor e^α. The others keep their weight."""
    return np.where(wrong, weights * math.exp(alpha), weights)


def winners(votes: np.ndarray) -> np.ndarray:
    """The class with the most votes in each row. Of two classes, a tie goes to the second."""
    if votes.shape[1] == 2:
        return (votes[:, 1] >= votes[:, 0]).astype(int)
    return votes.argmax(axis=1)


def _nothing_to_learn(t: int, error: float) -> Stop:
    cause = f"the base learner does no better than guessing (its weighted error is {error:.3g})"
    if t == 1:
        raise ValueError(
            f"AdaBoost cannot start: {cause}. A stump fails in this way if no single feature "
            "says anything about the class, as in XOR. Add a feature that combines others, or "
            "pass a stronger base learner, such as estimator=DecisionTreeClassifier(max_depth=2)."
        )
    return Stop("stalled", f"Stopped before round {t}: {cause}.")
