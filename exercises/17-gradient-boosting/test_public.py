"""The public tests of gradient boosting. A check cell or `coursekit check FILE` runs them."""

import numpy as np

from coursekit.ensembles.gradient_boosting import boost, pseudo_residuals
from coursekit.grading.testing import shown_as
from coursekit.losses import Absolute, Logistic, Squared, sigmoid

NO_RATE = "The whole tree is added; multiply it by the learning rate."
SHRINKS_THE_PAST = "The rate shrinks the old prediction; it should shrink the new tree."
FROM_ZERO = "The scores start at 0; start them at the mean target."


def downhill(loss, y, scores):
    known = {"squared": Squared(), "absolute": Absolute(), "logistic": Logistic()}
    return pseudo_residuals(known[loss], y, scores)


RESIDUAL_SLIPS = {
    "This is the gradient, which points uphill; change its sign.": lambda *args: -downhill(*args),
    "This is twice the answer. Is a factor 1/2 missing?": lambda *args: 2 * downhill(*args),
    "This is the size of the error, without its sign.": lambda _, y, scores: np.abs(y - scores),
    "This is the plain error, which is the pseudo-residual of the squared loss only.": (
        lambda _, y, scores: y - scores
    ),
    "y minus the probability needs labels 0 and 1; these are -1 and +1.": lambda _, y, scores: (
        y - sigmoid(scores)
    ),
    "This uses the probability of the right class; it needs that of the other class.": (
        lambda _, y, scores: y * sigmoid(y * scores)
    ),
}


def residual_slips(loss):
    """A slip may be in the code for one loss only."""
    return {f"For the {loss} loss: {text}": wrong for text, wrong in RESIDUAL_SLIPS.items()}


def test_pseudo_residuals(answer, rng):
    for loss in ("squared", "absolute", "logistic"):
        y, scores = rng.permutation([-1.0, -1.0, 1.0, 1.0]), rng.permutation([-2.5, -0.5, 0.5, 3.0])
        y = y if loss == "logistic" else y * rng.integers(5, 10, 4)
        answer.matches(downhill, loss, y, scores, slips=residual_slips(loss))


def problem(rng, size):
    """Targets along a line, and the best stump for any values on those rows."""
    rows = np.arange(size)

    def fit_tree(values):
        values = np.asarray(values, dtype=float)
        stumps = [np.where(rows < k, values[:k].mean(), values[k:].mean()) for k in rows[1:]]
        errors = np.sum((stumps - values) ** 2, axis=1)
        return stumps[np.argmax(errors < errors.min() + 1e-7)]  # rounding never breaks a tie

    return shown_as("<a stump on x = 0, 1, 2, ...>", fit_tree), rng.permutation(size) ** 2 + 1


def rounds(fit_tree, y, n_rounds, rate, start=np.mean, update=boost, fresh=True):
    scores, found = np.full(len(y), start(y), dtype=float), []
    for _ in range(n_rounds):
        is_new = fresh or not found
        residuals = downhill("squared", y, scores) if is_new else found[0]["residuals"]
        scores = update(scores, fit_tree(residuals), rate)
        found.append({"residuals": residuals, "scores": scores})
    return found


MISTAKES = {
    NO_RATE: {"update": lambda scores, tree, rate: boost(scores, tree, 1)},
    SHRINKS_THE_PAST: {"update": lambda scores, tree, rate: boost(tree, scores, rate)},
    "The tree is subtracted; residuals are already negative gradients.": {
        "update": lambda scores, tree, rate: boost(scores, tree, -rate)
    },
    FROM_ZERO: {"start": lambda y: 0},
    "The residuals never change; compute them again in every round.": {"fresh": False},
}


def slips_of(reference):
    return {text: lambda *args, how=how: reference(*args, **how) for text, how in MISTAKES.items()}


def in_place(*args):
    found = rounds(*args)
    return [each | {"scores": found[-1]["scores"]} for each in found]


ROUND_SLIPS = slips_of(rounds) | {
    "Every round holds the same scores: `+=` works in place, so make a new array.": in_place
}


def test_boost(answer, rng):
    for size, n_rounds, rate in ((4, 2, 0.5), (rng.integers(6, 10), 5, 0.3)):
        answer.matches(rounds, *problem(rng, size), n_rounds, rate, slips=ROUND_SLIPS)


def two_rounds(y, rate, **mistake):
    thresholds = iter([2.5, 1.5])

    def given_stump(values):
        left = np.array([1, 2, 3]) <= next(thresholds)
        return np.where(left, values[left].mean(), values[~left].mean())

    return rounds(given_stump, np.array(y), 2, rate, **mistake)[-1]["scores"]


def test_by_hand(answer, given):
    y = given.y1, given.y2, given.y3
    answer.equals(two_rounds, y, given.eta, slips=slips_of(two_rounds))


def houses():
    from coursekit.datasets import load_ames

    X, y = load_ames()
    return X.select_dtypes("number").to_numpy(dtype=float), y.to_numpy() / 1000


def reaches_the_target(answer, X, y, rng):
    fixed = np.random.default_rng(0)  # the same houses each time, so that luck decides nothing
    known, new = np.split(fixed.permutation(len(y)), [800])
    typed, new = y[known] * np.where(fixed.permutation(800) < 40, 10, 1), rng.permutation(new)
    predicted = np.asarray(answer(X[known], typed, X[new]))
    answer.slip(
        "There is one price for each training row. Predict those of X_new.",
        when=predicted.shape == typed.shape,
    )
    assert predicted.shape == new.shape, f"Return {len(new)} prices, not {predicted.shape}."
    error = np.abs(predicted - y[new]).mean()
    answer.slip(
        "The predictions are too high on average. Choose a loss that is robust to outliers.",
        when=error > 28 and predicted.mean() > 1.15 * y[new].mean(),
    )
    answer.slip(
        "The predictions vary far less than the prices: add rounds, or raise the learning rate.",
        when=error > 28 and predicted.std() < 0.5 * y[new].std(),
    )
    assert error <= 28, f"The mean absolute error is {error:.1f}; the target is 28."


def test_appraise(answer, rng):
    reaches_the_target(answer, *houses(), rng)
