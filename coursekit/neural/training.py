"""Mini-batch training: one of the course's optimisers follows the gradient of batch after batch."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from coursekit.losses import Loss
from coursekit.neural.network import Activation, Layer, backward, flatten, forward, unflatten
from coursekit.tracing import Step


class Batch(NamedTuple):
    """Some examples. On average over an epoch, the `weights` of a batch add up to 1."""

    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray


def train(
    objective: "NetworkObjective",
    start: Sequence[Layer],
    optimiser: Callable[..., Iterator[Any]],
    batches: Iterator[Batch],
    batches_per_epoch: int,
) -> "Iterator[NetworkStep]":
    """Update the network once for each batch, and yield it after each epoch.

    `optimiser(gradient, start)` is `adam`, `momentum` or `gradient_descent`, with a learning rate.
    """
    losses = []

    def batch_gradient(point: np.ndarray) -> np.ndarray:
        loss, gradient = objective(point, next(batches))  # a forward and a backward pass
        losses.append(loss)
        return gradient

    for update in optimiser(batch_gradient, flatten(start)):
        epoch, position = divmod(update.iteration, batches_per_epoch)
        if epoch > 0 and position == 0:  # every example has been used once more
            loss = sum(losses[:batches_per_epoch]) / batches_per_epoch
            del losses[:batches_per_epoch]
            layers = unflatten(update.point, objective.widths)
            gradients = unflatten(update.gradient, objective.widths)
            norms = np.array([np.linalg.norm(layer.coef) for layer in gradients])
            yield NetworkStep(epoch, loss, norms, tuple(layers))


@dataclass(frozen=True)
class NetworkObjective:
    """Σ wᵢ ℓ(yᵢ, s(xᵢ)) + ½λ Σ ‖Aₗ‖², as a function of the flattened network."""

    widths: Sequence[int]
    activation: Activation
    loss: Loss
    l2: float

    def __call__(self, point: np.ndarray, batch: Batch) -> tuple[float, np.ndarray]:
        """The objective's value and gradient on a batch."""
        layers = unflatten(point, self.widths)
        values = forward(layers, self.activation, batch.X)
        delta = batch.weights[:, None] * self.loss.gradient(batch.y, values[-1])
        gradients = backward(layers, self.activation, values, delta)
        for layer, gradient in zip(layers, gradients, strict=True):
            gradient.coef[:] += self.l2 * layer.coef  # intercepts are not penalised
        return self.value(layers, batch, values[-1]), flatten(gradients)

    def value(self, layers: Sequence[Layer], batch: Batch, scores: Any = None) -> float:
        """The value alone. Pass the network's `scores` on the batch if they are known."""
        scores = forward(layers, self.activation, batch.X)[-1] if scores is None else scores
        penalty = self.l2 / 2 * sum(np.vdot(layer.coef, layer.coef) for layer in layers)
        return float(np.vdot(batch.weights, self.loss.value(batch.y, scores)) + penalty)


@dataclass(frozen=True, eq=False)
class NetworkStep(Step):
    """The network after `epoch` passes over the data.

    `loss` is the objective, averaged over the epoch's batches, and `gradient_norms` has each
    layer's latest gradient norm; both are in standardised units. `layers` are in the data's own
    units, so `forward(step.layers, activation, X)` shows what every unit makes of X.
    """

    epoch: int
    loss: float
    gradient_norms: np.ndarray
    layers: tuple[Layer, ...]
