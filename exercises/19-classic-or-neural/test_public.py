"""The public tests of the network. A check cell or `coursekit check FILE` runs them."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from coursekit.neural import ACTIVATIONS, Activation, Layer, backward, forward

DIABETES = np.loadtxt(Path(__file__).parent / "data/diabetes.csv", delimiter=",", skiprows=1)
RELU, IDENTITY = ACTIVATIONS["relu"], ACTIVATIONS["identity"]
ALWAYS_ON = Activation(RELU.value, np.ones_like)
BY_VALUE = Activation(RELU.value, lambda h: h)
NO_SLOPE = "The derivative of ReLU is missing or wrong: it is 0 where z ≤ 0, which is where h = 0."
VALUE_FOR_SLOPE = (
    "This multiplies δ by the unit's value h. The chain rule needs its derivative, 0 or 1."
)
UPHILL = "The sign is wrong: the score's δ is s − y, and a step subtracts the gradient."


def drawn(rng, widths):
    return [
        (rng.normal(0, 0.5, (n_in, n_out)).round(3), rng.uniform(0.1, 0.5, n_out).round(3))
        for n_in, n_out in pairwise(widths)
    ]


def small(rng):
    """Two rows, for which some units are on, some are off, and one score is negative."""
    first = (np.array([[1.0, -1, 1], [1, 1, -1]]), np.array([-0.5, 0.25, 0.25]))
    last = (np.array([[2.0], [-1], [-rng.integers(4, 9)]]), np.array([0.5]))
    return [first, last], np.array([[1.0, 2], [3, 1]])


def values_of(layers, X):
    return tuple(forward(layers, RELU, X))


FORWARD_SLIPS = {
    "The activation is missing, so the network is a linear model.": (
        lambda layers, X: tuple(forward(layers, IDENTITY, X))
    ),
    "The last layer has no activation: a score can be negative.": (
        lambda layers, X: (*values_of(layers, X)[:-1], values_of(layers, X)[-1].clip(0))
    ),
    "The intercepts are missing.": lambda layers, X: values_of([(A, 0) for A, _ in layers], X),
    "The list starts with X itself, which the backward pass will need.": (
        lambda layers, X: values_of(layers, X)[1:]
    ),
}


def test_forward_pass(answer, rng):
    answer.matches(values_of, *small(rng), slips=FORWARD_SLIPS)
    answer.matches(
        values_of, [(-np.ones((1, 3)), np.zeros(3))], np.ones((1, 1)), slips=FORWARD_SLIPS
    )
    for widths in ([2, 1], [2, 4, 3, 2]):
        X = rng.normal(size=(3, 2)).round(1)
        answer.matches(values_of, drawn(rng, widths), X, slips=FORWARD_SLIPS)


def gradients_of(layers, values, delta, activation=RELU):
    found = backward([Layer(*layer) for layer in layers], activation, values, delta)
    return tuple(map(tuple, found))


def hand(x, v, y, activation=RELU):
    layers = [(np.array([[1.0, -1, 2]]), 0), (np.array([[v], [4.0], [-1]]), 0)]
    values = values_of(layers, np.array([[x]]))
    return list(gradients_of(layers, values, values[-1] - y, activation)[0][0][0])


HAND_SLIPS = {
    UPHILL: lambda x, v, y: [-slope for slope in hand(x, v, y)],
    NO_SLOPE: lambda x, v, y: hand(x, v, y, ALWAYS_ON),
    VALUE_FOR_SLOPE: lambda x, v, y: hand(x, v, y, BY_VALUE),
    "These are the units' δ. A coefficient's derivative is δ times its input, x.": (
        lambda x, v, y: [slope / x for slope in hand(x, v, y)]
    ),
}


def test_by_hand(answer, given):
    answer.equals(hand, given.x, given.v, given.y, slips=HAND_SLIPS)


BACKWARD_SLIPS = {
    NO_SLOPE: lambda *args: gradients_of(*args, ALWAYS_ON),
    VALUE_FOR_SLOPE: lambda *args: gradients_of(*args, BY_VALUE),
    "The list runs from the last layer to the first: reverse it.": (
        lambda *args: gradients_of(*args)[::-1]
    ),
    "An intercept's gradient is the sum of the rows, not the mean: the 1/n is already in delta.": (
        lambda *args: tuple((A, b / len(args[2])) for A, b in gradients_of(*args))
    ),
}


def test_backward_pass(answer, rng):
    layers, X = small(rng)
    for net in (layers, drawn(rng, [2, 4, 3, 2])):
        values = list(values_of(net, X))
        delta = rng.integers(1, 5, values[-1].shape).astype(float)
        answer.matches(gradients_of, net, values, delta, slips=BACKWARD_SLIPS)


def trained(layers, X, y, rate, strength, n_steps, on_intercepts=0.0):
    layers = [[A.copy(), b.copy()] for A, b in layers]
    for _ in range(n_steps):
        values = values_of(layers, X)
        for at, (of_A, of_b) in enumerate(gradients_of(layers, values, values[-1] - y)):
            layers[at][0] = (1 - rate * strength) * layers[at][0] - rate / len(X) * of_A
            layers[at][1] = (1 - rate * on_intercepts) * layers[at][1] - rate / len(X) * of_b
    return tuple(map(tuple, layers))


TRAINING_SLIPS = {
    UPHILL: lambda layers, X, y, rate, lam, steps: trained(layers, X, y, -rate, -lam, steps),
    "The 1/n is missing.": (
        lambda layers, X, y, rate, lam, steps: trained(
            layers, X, y, rate * len(X), lam / len(X), steps
        )
    ),
    "The penalty is missing: it adds λA to the gradient of each A.": (
        lambda layers, X, y, rate, lam, steps: trained(layers, X, y, rate, 0, steps)
    ),
    "The penalty's gradient is λA, not 2λA: the ½ cancels the 2.": (
        lambda layers, X, y, rate, lam, steps: trained(layers, X, y, rate, 2 * lam, steps)
    ),
    "The intercepts are never penalised.": lambda *args: trained(*args, on_intercepts=args[4]),
}


def test_train_network(answer, rng):
    layers, X = small(rng)
    X, y = np.vstack([X, [-1, 1]]), np.array([[1.0], [-2], [3]])
    for n_steps in (1, 3):
        answer.matches(trained, layers, X, y, 0.01, 0.5, n_steps, slips=TRAINING_SLIPS)


def test_train_network_on_diabetes(answer, rng):
    table = (DIABETES - DIABETES.mean(axis=0)) / DIABETES.std(axis=0)
    X, y, layers = table[:, :-1], table[:, -1:], drawn(rng, [10, 8, 1])
    answer.matches(trained, layers, X, y, 0.05, 0.01, 50, slips=TRAINING_SLIPS)
