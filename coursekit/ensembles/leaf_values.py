"""How far a leaf should move its rows' scores: a small minimization for each leaf."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coursekit.losses import (
    Absolute,
    CrossEntropy,
    Exponential,
    Logistic,
    Loss,
    MulticlassExponential,
    Squared,
)

WITH_ODDS = (Logistic, CrossEntropy, Exponential, MulticlassExponential)  # scores stand for odds


@dataclass(frozen=True)
class LeafProblem:
    """What the leaves minimise: the loss of these examples, starting from their present scores."""

    loss: Loss
    y: np.ndarray
    scores: np.ndarray
    weights: np.ndarray
    classifies: bool = False

    @cached_property
    def hessians(self) -> np.ndarray:
        """A column for each score."""
        return self.loss.hessian(self.y, self.scores).reshape(len(self.y), -1)


def best_leaf_values(
    problem: LeafProblem,
    mean_residuals: np.ndarray,
    residuals: np.ndarray,
    leaves: np.ndarray,
    column: int,
    learning_rate: float,
) -> np.ndarray:
    """The value of each leaf of the tree for this `column` of scores. Example i is in leaves[i]."""
    loss, size = problem.loss, len(mean_residuals)
    if isinstance(loss, WITH_ODDS):
        steps = newton_steps(problem, residuals, leaves, size, column)
        return without_overshoot(problem, steps, leaves, column, min(learning_rate, 1))
    # The hinge loss is least where it is not differentiable. Shrunk steps towards that point would
    # never reach it, so no residual would ever change. Plain subgradient steps do cross it.
    if problem.classifies or type(loss) is Squared:
        return mean_residuals
    if isinstance(loss, Absolute):
        return medians(problem.y - problem.scores, problem.weights, leaves, size)
    return line_search(problem, leaves, size)


def best_constant(loss: Loss, y: np.ndarray, weights: np.ndarray) -> float:
    """The one prediction with the least loss: the mean for the squared loss, and so on."""
    if type(loss) is Squared:
        anchor = y[weights.argmax()]  # a constant y then gives back exactly that constant
        return float(anchor + ((y - anchor) * weights).sum() / weights.sum())
    y, weights = y[weights > 0], weights[weights > 0]
    one_leaf = np.zeros(len(y), np.int64)
    if isinstance(loss, Absolute):
        low, high = medians(y, weights, one_leaf, 1), -medians(-y, weights, one_leaf, 1)
        return float(low[0] + high[0]) / 2
    return float(line_search(LeafProblem(loss, y, np.zeros(len(y)), weights), one_leaf, 1)[0])


def newton_steps(
    problem: LeafProblem, residuals: np.ndarray, leaves: np.ndarray, size: int, column: int
) -> np.ndarray:
    """Σ wᵢrᵢ / Σ wᵢhᵢ in each leaf: the minimum of the parabola that fits the loss there."""
    slope = np.bincount(leaves, problem.weights * residuals, size)
    curvature = np.bincount(leaves, problem.weights * problem.hessians[:, column], size)
    n_scores = problem.hessians.shape[1]
    # The K trees of a round all move at once, though only K − 1 differences between scores count.
    factor = (n_scores - 1) / n_scores if n_scores > 1 else 1.0
    return factor * slope / np.maximum(curvature, 1e-150)


def without_overshoot(
    problem: LeafProblem, steps: np.ndarray, leaves: np.ndarray, column: int, rate: float
) -> np.ndarray:
    """Halve each Newton step until, at this rate, it no longer raises the loss of its leaf.

    Where a row is confidently wrong the loss is almost straight, and the parabola's minimum is
    far too far away. Moves of at most 1 in the log-odds are always safe.
    """
    steps = steps.clip(-1e3 / rate, 1e3 / rate)  # further on, probabilities are exactly 0 or 1
    if rate * np.abs(steps).max() <= 1:
        return steps
    before = problem.loss.value(problem.y, problem.scores)
    while True:
        moved = problem.scores.copy()
        moved.reshape(len(moved), -1)[:, column] += rate * steps[leaves]
        rise = np.bincount(
            leaves, problem.weights * (problem.loss.value(problem.y, moved) - before), len(steps)
        )
        too_far = (rise > 0) & (rate * np.abs(steps) > 1)
        if not too_far.any():
            return steps
        steps = np.where(too_far, steps / 2, steps)


def medians(values: np.ndarray, weights: np.ndarray, leaves: np.ndarray, size: int) -> np.ndarray:
    """In each leaf, the smallest value that has half of the leaf's weight at or below it."""
    order = values.argsort()
    order = order[leaves[order].astype(np.min_scalar_type(size)).argsort(kind="stable")]
    leaf_weights = np.bincount(leaves, weights, size)
    # Each leaf gets a total of 1, so that a heavy leaf cannot drown a light one in rounding.
    fractions = (weights / leaf_weights[leaves])[order].cumsum()
    middles = fractions.searchsorted((leaf_weights > 0).cumsum() - 0.5 - 1e-9)
    return np.where(leaf_weights > 0, values[order[middles]], 0.0)


def line_search(problem: LeafProblem, leaves: np.ndarray, size: int) -> np.ndarray:
    """In each leaf, the step at which the loss stops falling, by bisection on its slope."""

    def slope(steps: np.ndarray) -> np.ndarray:
        gradients = problem.loss.gradient(problem.y, problem.scores + steps[leaves])
        return np.bincount(leaves, problem.weights * gradients, size)

    near = np.zeros(size)
    downhill = -np.sign(slope(near))
    far = downhill * (np.abs(problem.y - problem.scores).max() or 1.0)
    with np.errstate(over="ignore", invalid="ignore"):  # the far end may be very far uphill
        for _ in range(30):
            if not (falling := downhill * slope(far) < 0).any():
                break
            far = np.where(falling, 2 * far, far)
        else:
            raise ValueError(
                "The loss keeps falling however far the prediction moves. "
                "Check the sign of its gradient, which is the derivative with respect to the score."
            )
        for _ in range(52):
            middle = (near + far) / 2
            falling = downhill * slope(middle) < 0
            near, far = np.where(falling, middle, near), np.where(falling, far, middle)
    return far
