"""Descent on a few rows at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from coursekit.checks import check_number
from coursekit.optimize.docs import documented
from coursekit.optimize.gradient import (
    GradientStep,
    Point,
    Schedule,
    as_point,
    as_schedule,
    evaluate,
)
from coursekit.optimize.stopping import diverged
from coursekit.tracing import Steps, Stop

BLOW_UP = 1e8  # noise alone never makes a gradient this many times larger than at the start


@dataclass(frozen=True, eq=False)
class StochasticStep(GradientStep):
    """A gradient step whose gradient comes from `rows` alone. Epochs count from 0."""

    epoch: int
    rows: np.ndarray


def batches(n_rows: int, batch_size: int, random_state: Any) -> Iterator[tuple[int, np.ndarray]]:
    """Epoch after epoch, shuffle the rows and cut them into batches. Yields (epoch, rows)."""
    n_rows = check_number("n_rows", n_rows, at_least=1, whole=True)
    size = check_number("batch_size", batch_size, at_least=1, whole=True)
    random = _as_random_state(random_state)
    for epoch in count():
        order = random.permutation(n_rows)
        for first in range(0, n_rows, size):
            yield epoch, order[first : first + size]


@documented
def stochastic_descent(
    gradient: Callable[[Point, np.ndarray], Any],
    n_rows: int,
    start: Point,
    learning_rate: float | Schedule,
    batch_size: int = 1,
    n_epochs: int = 10,
    random_state: Any = None,
) -> Steps[StochasticStep]:
    r"""Follow the mean gradient of a random batch B of rows:
    :math:`x \leftarrow x - \eta \frac{1}{|B|} \sum_{i \in B} \nabla f_i(x)`.

    A batch's gradient does not vanish at the minimum, so the run lasts a fixed number of epochs.
    It settles only if the rate decays.

    Parameters
    ----------
    gradient : callable
        `gradient(point, rows)` returns the mean gradient of those rows at the point.
    n_rows : int
        The number of examples.
    $start
    $learning_rate
    batch_size : int, default=1
        The number of examples in each batch.
    n_epochs : int, default=10
        The number of passes over the examples.
    random_state : int, RandomState or None, default=None
        The seed of the shuffle in each epoch.

    Yields
    ------
    StochasticStep
        The start, and then the point after each update. Its fields are `iteration`, `point`,
        `gradient`, `learning_rate`, `epoch` and the `rows` of the next batch.

    Examples
    --------
    >>> y = np.array([1.0, 2.0, 6.0])
    >>> run = stochastic_descent(
    ...     lambda x, rows: x - y[rows].mean(), 3, 0.0, lambda t: 1 / (t + 1), n_epochs=1
    ... )
    >>> round(list(run)[-1].point, 9)
    3.0
    """
    n_epochs = check_number("n_epochs", n_epochs, at_least=0, whole=True)
    point, rate_at = as_point(start), as_schedule(learning_rate)
    divergence = _DivergenceCheck(gradient, point)
    for t, (epoch, rows) in enumerate(batches(n_rows, batch_size, random_state)):
        slope, rate = evaluate(partial(_on_rows, gradient, rows), point), rate_at(t)
        yield StochasticStep(t, point, slope, rate, epoch, rows)
        if stop := divergence.check(t, slope, rows):
            return stop
        if epoch == n_epochs:
            break
        point = point - rate * slope
    return Stop("finished", f"All {n_epochs} epochs were run.")


def _on_rows(gradient: Callable[[Point, np.ndarray], Any], rows: np.ndarray, point: Point) -> Any:
    return gradient(point, rows)


def _as_random_state(seed: Any) -> Any:
    """Read a seed as scikit-learn does: None stands for NumPy's global generator."""
    if seed is None:
        return np.random
    return seed if isinstance(seed, np.random.RandomState) else np.random.RandomState(seed)


@dataclass
class _DivergenceCheck:
    """Compares the gradient of each batch with what the same rows gave at the start."""

    gradient: Callable[[Point, np.ndarray], Any]
    start: Point
    limit: float = 0.0

    def check(self, t: int, slope: Point, rows: np.ndarray) -> Stop | None:
        steepness = float(np.abs(slope).max())
        if steepness > self.limit:
            self.limit = max(self.limit, BLOW_UP * np.abs(self.gradient(self.start, rows)).max())
        if not steepness <= self.limit or steepness == np.inf:
            return diverged(t, "the gradients keep growing. Lower the learning rate")
        return None
