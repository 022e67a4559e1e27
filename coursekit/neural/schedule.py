"""How fast the network is trained, and for how long."""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from coursekit.optimize import adam, gradient_descent, momentum
from coursekit.optimize.stopping import diverged
from coursekit.tracing import Stop

SOLVERS: dict[str, Any] = {"adam": adam, "momentum": momentum, "stochastic": gradient_descent}


def optimiser(solver: str, learning_rate: float) -> Callable[..., Iterator[Any]]:
    """The optimiser of this name. It goes on until it is stopped or the gradient overflows."""
    return partial(SOLVERS[solver], learning_rate=learning_rate, max_iter=sys.maxsize, tol=None)


def automatic_rate(
    layer_inputs: Sequence[np.ndarray], weights: np.ndarray, solver: str, n_batches: int
) -> float:
    """A learning rate that is as high as is safe, from each layer's inputs on a few examples.

    An update moves all coefficients of a unit at once. If its inputs are many and correlated, these
    moves add up. The largest eigenvalue λ of the inputs' second moments measures by how much.
    """
    # A small table gives few updates in an epoch, so each has to go further.
    rate = max(0.001, 0.02 / math.sqrt(n_batches))
    for H in layer_inputs:
        W = H * np.sqrt(weights / weights.sum())[:, np.newaxis]
        eigenvalue = np.linalg.eigvalsh(W @ W.T if len(W) < W.shape[1] else W.T @ W)[-1]
        # Adam moves each of d coefficients by about η, which moves the unit by up to η √(dλ).
        # The other solvers step in proportion to the gradient, whose slope is about λ.
        sensitivity = 2 * math.sqrt(H.shape[1] * eigenvalue) if solver == "adam" else eigenvalue
        rate = min(rate, 1 / max(sensitivity, 1.0))
    return float(rate)


class Plateau:
    """Ends training by the loss of whole epochs, since one batch's gradient is mostly noise."""

    def __init__(self, max_iter: int, tol: float, patience: int) -> None:
        self.max_iter, self.tol, self.patience = max_iter, tol, patience
        self._best, self._idle, self._calm = math.inf, 0, 0

    def check(self, epoch: int, loss: float, first_loss: float) -> Stop | None:
        """Why training should end after this epoch, or None if it should go on.

        `first_loss` is that of the untrained network.
        """
        self._idle = 0 if loss < self._best - self.tol else self._idle + 1
        self._best = min(self._best, loss)
        # A loss that swings far above its best has not settled, even if it sets no new record.
        self._calm = self._calm + 1 if loss <= 1.1 * self._best + 0.01 else 0
        stalled, is_last = self._idle >= self.patience, epoch == self.max_iter
        # A run that was cut short may only be in its first overshoot, unless that is very large.
        if (stalled and loss > (1 + 1e-9) * first_loss) or (is_last and loss > 10 * first_loss):
            why = f"the loss has risen from {first_loss:.3g} to {loss:.3g}"
            return diverged(epoch, f"{why}. Lower learning_rate_init")
        if stalled and self._calm >= self.patience:
            why = f"{self.patience} epochs in a row lowered the loss by less than {self.tol:g}"
            return Stop("converged", f"Settled at epoch {epoch}: {why}.")
        if not is_last:
            return None
        return Stop("max_iter", f"Stopped at max_iter={epoch}, with a loss of {loss:.3g}.")
