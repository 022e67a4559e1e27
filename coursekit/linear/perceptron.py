"""The perceptron: look at one example at a time, and change only after a mistake."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from coursekit.linear.base import Coefficients, linear_score, winning_class
from coursekit.tracing import Step, Steps, Stop

SMALL_TABLE = 1000  # up to this many rows, the pocket counts the errors after every update


@dataclass(frozen=True, eq=False)
class PerceptronStep(Step):
    """The model just after its mistake on `row`, whose `label` it had `predicted` wrongly.

    The start has `update` 0, `epoch` 0 and no row. With two classes `coef` is a vector and
    `intercept` a number; with more, they have an entry for each class.
    """

    update: int
    epoch: int
    row: int | None
    label: Any
    predicted: Any
    coef: np.ndarray
    intercept: Any


def update(coef: np.ndarray, intercept: Any, x: np.ndarray, y: Any) -> Coefficients:
    """a ← a + y·x and b ← b + y, which moves the score of x towards the sign of y."""
    return Coefficients(coef + np.multiply.outer(y, x), intercept + y)


def perceptron(
    X: np.ndarray, labels: np.ndarray, weights: np.ndarray, max_iter: int = 1000
) -> Steps[PerceptronStep]:
    """Go through the rows in order, again and again, and update after each mistake.

    `labels` are class positions: 0 and 1 for two classes. A row of weight k counts as k copies.

    >>> *_, last = perceptron(np.array([[1.0], [2.0]]), np.array([0, 1]), np.ones(2))
    >>> last.update, last.coef, float(last.intercept)
    (8, array([1.]), -2.0)
    """
    coef, intercept = zero_model(X, labels)
    t = 0
    yield PerceptronStep(t, 0, None, None, None, coef, intercept)
    for epoch in range(1, max_iter + 1):
        updates_before, copies_left, row = t, weights.copy(), 0
        while mistake := next_mistake(X, labels, coef, intercept, start=row):
            row, label = mistake.row, labels[mistake.row]
            y = direction(label, mistake.predicted, coef) * min(copies_left[row], 1.0)
            coef, intercept = update(coef, intercept, X[row], y)
            t += 1
            yield PerceptronStep(t, epoch, row, label, mistake.predicted, coef, intercept)
            copies_left[row] -= 1
            if copies_left[row] <= 0:
                row += 1
        if t == updates_before:
            return Stop("converged", f"Separated after {t:,} updates, in {epoch:,} epochs.")
    return Stop("max_iter", f"Still making mistakes at max_iter={max_iter}.")


def zero_model(X: np.ndarray, labels: np.ndarray) -> Coefficients:
    """a = 0 and b = 0. With more than two classes, there is one of each for every class."""
    n_classes = labels.max() + 1
    if n_classes <= 2:
        return Coefficients(np.zeros(X.shape[1]), 0.0)
    return Coefficients(np.zeros((n_classes, X.shape[1])), np.zeros(n_classes))


def direction(label: int, predicted: int, coef: np.ndarray) -> Any:
    """y = ±1. With more classes, a vector: +1 for the true class, −1 for the predicted one."""
    if coef.ndim == 1:
        return 1.0 if label == 1 else -1.0
    y = np.zeros(len(coef))
    y[label], y[predicted] = 1.0, -1.0
    return y


class Mistake(NamedTuple):
    """A row, and the wrong class that was predicted for it."""

    row: int
    predicted: int


def next_mistake(
    X: np.ndarray, labels: np.ndarray, coef: np.ndarray, intercept: Any, start: int
) -> Mistake | None:
    """The first row from `start` on that the model gets wrong, if there is one."""
    size = 32  # NumPy scores a block of rows in about the time that it takes for one
    while start < len(X):
        predicted = winning_class(linear_score(X[start : start + size], coef, intercept))
        wrong = predicted != labels[start : start + size]
        if wrong[first := int(wrong.argmax())]:
            return Mistake(start + first, int(predicted[first]))
        start, size = start + size, 2 * size
    return None


class Pocket:
    """The pocket algorithm (Gallant, 1990): keep the step with the fewest training errors.

    Counting errors takes a pass over the table. So on a large table, a step is a candidate only
    if its run of correct predictions was at least half as long as the longest run so far.
    """

    def __init__(self, X: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> None:
        self.X, self.labels, self.weights = X, labels, weights
        self.best: Any = None
        self.error, self.longest_run = np.inf, 0

    def consider(self, step: PerceptronStep, next_step: PerceptronStep | None = None) -> None:
        """Keep `step` if it is the best so far. `next_step` is the mistake that ended its run."""
        if next_step and len(self.X) > SMALL_TABLE and step.row is not None:
            run = (next_step.epoch - step.epoch) * len(self.X) + (next_step.row or 0) - step.row
            self.longest_run = max(self.longest_run, run)
            if 2 * run < self.longest_run:
                return
        predicted = winning_class(linear_score(self.X, step.coef, step.intercept))
        error = self.weights @ (predicted != self.labels)
        if error < self.error:
            self.best, self.error = step, error
