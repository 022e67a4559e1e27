"""The network itself: values flow forward through its layers, and derivatives flow back."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from coursekit.losses import sigmoid


class Layer(NamedTuple):
    """Linear models side by side: a column of `coef` and an `intercept` for each unit."""

    coef: np.ndarray
    intercept: np.ndarray


class Activation(NamedTuple):
    """The non-linearity h = φ(z) between two layers, and its slope φ′(z) written in terms of h."""

    value: Callable[[np.ndarray], np.ndarray]
    slope: Callable[[np.ndarray], np.ndarray]


ACTIVATIONS = {
    "relu": Activation(lambda z: np.maximum(z, 0.0), lambda h: h > 0),
    "tanh": Activation(np.tanh, lambda h: 1 - h * h),
    "logistic": Activation(sigmoid, lambda h: h * (1 - h)),
    "identity": Activation(lambda z: z, np.ones_like),
}


def forward(layers: Sequence[Layer], activation: Activation, X: np.ndarray) -> list[np.ndarray]:
    r"""X, then each hidden layer's :math:`h_l = \varphi(h_{l-1} A_l + b_l)`, then the scores.

    >>> size = [Layer(np.array([[1.0, -1.0]]), np.zeros(2)), Layer(np.ones((2, 1)), np.zeros(1))]
    >>> forward(size, ACTIVATIONS["relu"], np.array([[-3.0]]))
    [array([[-3.]]), array([[0., 3.]]), array([[3.]])]
    """
    values = [X]
    for depth, (coef, intercept) in enumerate(layers, start=1):
        z = values[-1] @ coef
        z += intercept
        values.append(activation.value(z) if depth < len(layers) else z)
    return values


def backward(
    layers: Sequence[Layer], activation: Activation, values: list[np.ndarray], delta: np.ndarray
) -> list[Layer]:
    r"""Each layer's gradient, from the `values` of `forward` and `delta` = ∂loss/∂scores.

    With :math:`\delta_l = \partial L / \partial z_l`, the chain rule gives
    :math:`\partial L / \partial A_l = h_{l-1}^\top \delta_l` and
    :math:`\delta_{l-1} = (\delta_l A_l^\top) \odot \varphi'(z_{l-1})`.

    >>> chain = [Layer(np.array([[2.0]]), np.zeros(1)), Layer(np.array([[5.0]]), np.zeros(1))]
    >>> values = forward(chain, ACTIVATIONS["relu"], np.array([[3.0]]))
    >>> [g.coef.item() for g in backward(chain, ACTIVATIONS["relu"], values, np.ones((1, 1)))]
    [15.0, 6.0]
    """
    gradients = []
    for depth in reversed(range(len(layers))):
        inputs = values[depth]
        gradients.append(Layer(coef=inputs.T @ delta, intercept=delta.sum(axis=0)))
        if depth > 0:  # the data has nothing to learn
            delta = np.dot(delta, layers[depth].coef.T)
            delta *= activation.slope(inputs)
    return gradients[::-1]


def random_layers(widths: Sequence[int], rng: np.random.RandomState) -> list[Layer]:
    """Units that start equal stay equal, so start at random (Glorot's uniform distribution)."""
    layers = []
    for n_in, n_out in pairwise(widths):
        bound = np.sqrt(6 / (n_in + n_out))
        draws = rng.uniform(-bound, bound, (n_in + 1, n_out))
        layers.append(Layer(draws[:-1], draws[-1]))
    return layers


def flatten(layers: Sequence[Layer]) -> np.ndarray:
    """Every number of the network in one vector: the point that an optimiser moves."""
    return np.concatenate([part.ravel() for layer in layers for part in layer])


def unflatten(point: np.ndarray, widths: Sequence[int]) -> list[Layer]:
    """The layers that `flatten` made this point from, as views of it."""
    layers, start = [], 0
    for n_in, n_out in pairwise(widths):
        block = point[start : start + (n_in + 1) * n_out].reshape(n_in + 1, n_out)
        layers.append(Layer(block[:-1], block[-1]))
        start += block.size
    return layers
