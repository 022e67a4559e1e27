"""The public tests of surrogate losses. A check cell or `coursekit check FILE` runs them."""

from pathlib import Path

import numpy as np

from coursekit import L2
from coursekit.losses import Exponential, Hinge, Logistic, ZeroOne

TUMOURS = np.loadtxt(Path(__file__).parent / "data/breast_cancer.csv", delimiter=",", skiprows=1)
UPHILL = (
    "The sign is wrong: the hinge's derivative is −y where y·s < 1, and a step goes against it."
)
MISTAKES_ONLY = "This uses only the mistakes, but the hinge loss is positive wherever y·s < 1."
NO_MEAN = "The 1/n is missing: this is the sum over the examples, not their mean."


def means(y, score, **others):
    losses = {
        "zero_one": ZeroOne(),
        "hinge": Hinge(),
        "exponential": Exponential(),
        "logistic": Logistic(),
    }
    return {name: loss.value(y, score).mean() for name, loss in losses.items()} | others


LOSS_SLIPS = {
    "A score of 0 predicts +1, not −1.": lambda y, score: means(
        y, score, zero_one=np.mean((score > 0) != (y > 0))
    ),
    "A score of 0 predicts +1, so it is a mistake when y = −1.": lambda y, score: means(
        y, score, zero_one=np.mean(y * score < 0)
    ),
    "A score of 0 predicts +1, so it is right when y = +1.": lambda y, score: means(
        y, score, zero_one=np.mean(y * score <= 0)
    ),
    MISTAKES_ONLY: lambda y, score: means(y, score, hinge=Hinge(0).value(y, score).mean()),
    "Use the natural logarithm: the factor 1/ln 2 is only for the bound.": lambda y, score: means(
        y, score, logistic=means(y, score)["logistic"] / np.log(2)
    ),
    NO_MEAN: lambda y, score: {name: len(y) * mean for name, mean in means(y, score).items()},
}


def test_mean_losses(answer, rng):
    y = np.array([1, -1, 1, -1])
    for score in ([0.5, -2, -1, -1], [0, -1, 2, -3], [1, 0, 2, -3], rng.normal(size=4).round(1)):
        answer.matches(means, y, np.array(score, dtype=float), slips=LOSS_SLIPS)


def subgradient(X, y, a, b, strength, margin=1):
    slopes = Hinge(margin).gradient(y, X @ a + b)
    return np.average(X.T * slopes, axis=1) + strength * a, slopes.mean()


def stepped(u, v, eta, margin=1):
    X, y = np.array([[-3], [u], [v], [-1]]), np.array([-1, 1, -1, 1])
    slope_a, slope_b = subgradient(X, y, np.ones(1), 0, 0, margin)
    return np.array([1 - eta * slope_a[0], -eta * slope_b])


HAND_SLIPS = {
    UPHILL: lambda u, v, eta: stepped(u, v, -eta),
    NO_MEAN: lambda u, v, eta: stepped(u, v, 4 * eta),
    MISTAKES_ONLY: lambda *args: stepped(*args, margin=0),
    "An example with y·s ≥ 1 has no loss and no gradient.": lambda *args: stepped(*args, margin=99),
}


def test_by_hand(answer, given):
    answer.equals(stepped, given.u, given.v, given.eta, slips=HAND_SLIPS)


def altered(loss=1, penalty=1, on_intercept=0):
    """The subgradient, with each of its parts multiplied by a factor."""

    def wrong(X, y, a, b, strength):
        factor = len(y) if loss == "n" else loss
        slope_a, slope_b = subgradient(X, y, a, b, 0)
        slope_a = factor * slope_a + penalty * strength * a
        return slope_a, factor * slope_b + on_intercept * strength * b

    return wrong


GRADIENT_SLIPS = {
    UPHILL: altered(loss=-1),
    NO_MEAN: altered(loss="n"),
    "The penalty is missing: it adds λa.": altered(penalty=0),
    "The penalty's ½ cancels the factor 2 of the square: its gradient is λa.": altered(penalty=2),
    "The intercept must not be penalised.": altered(on_intercept=1),
    MISTAKES_ONLY: lambda *args: subgradient(*args, margin=0),
    "At a margin of exactly 1, use the subgradient 0.": lambda *args: subgradient(*args, 1 + 1e-9),
}


def test_svm_gradient(answer, rng):
    X, y = np.array([[1.0, 0], [2, 1], [0, 3], [4, 2]]), np.array([1, -1, 1, 1])
    for b, strength in (-0.5, rng.choice([0.1, 0.2])), (-2.0, 0.5), (1.0, 0.3):
        answer.matches(subgradient, X, y, np.array([1, -0.5]), b, strength, slips=GRADIENT_SLIPS)


def reaches_the_minimum(answer, rng, strength, least, n_columns=30, first=0):
    """`least` is the minimum of the objective, which the order of the examples cannot change."""
    table = rng.permutation(TUMOURS[first:])
    X, y = table[:, rng.permutation(n_columns)], 2 * table[:, -1].astype(int) - 1
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    result = answer(X, y, strength)
    assert isinstance(result, tuple | list) and len(result) == 2, "Return the pair (a, b)."
    a, b = (np.asarray(part, dtype=float) for part in result)
    assert a.shape == (n_columns,) and b.size == 1, "Return one coefficient a column, and one b."

    margins = y * (X @ a + b)
    reached, target = Hinge().value(y, X @ a + b).mean() + L2(strength).value(a), 1.02 * least
    if reached <= target:
        return
    answer.slip(
        "Most examples are misclassified. Check the sign: a step goes against the subgradient.",
        when=not np.mean(margins > 0) > 0.5,
    )
    answer.slip("The intercept is still 0: it needs its own update.", when=b == 0)
    answer.slip(
        "The coefficients are too large: their penalty alone is above the target. "
        "Is the penalty part of the update?",
        when=L2(strength).value(a) > target,
    )
    raise AssertionError(
        f"The objective is {reached:.4f}; the target is {target:.4f}. "
        "If your subgradient passes its check, take more steps and let the rate decay."
    )


def test_train_svm(answer, rng):
    for strength, least in (0.05, 0.07665), (0.5, 0.18991):
        reaches_the_minimum(answer, rng, strength, least)
    reaches_the_minimum(answer, rng, 0.3, 0.10737, first=200)  # few are malignant, so b matters
