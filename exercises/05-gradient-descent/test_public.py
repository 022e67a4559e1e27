"""The public tests of gradient descent. A check cell or `coursekit check FILE` runs them."""

from pathlib import Path

import numpy as np

from coursekit.grading.references import ridge
from coursekit.grading.testing import shown_as
from coursekit.optimize import gradient_descent

DIABETES = np.loadtxt(Path(__file__).parent / "data/diabetes.csv", delimiter=",", skiprows=1)
UPHILL = "The sign is wrong: the gradient points uphill, so the update must go against it."


def run(gradient, start, rate, n_steps):
    steps = gradient_descent(gradient, start, rate, max_iter=n_steps, tol=0)
    return [{"point": step.point, "gradient": step.gradient} for step in steps]


def one_step(point, slope, rate):
    return run(lambda x: slope, point, rate, 1)[-1]["point"]


STEP_SLIPS = {
    UPHILL: lambda point, slope, rate: one_step(point, -slope, rate),
    "The learning rate is missing.": lambda point, slope, rate: one_step(point, slope, 1),
    "This is the change of the point. Add it to the point.": lambda point, slope, rate: one_step(
        0 * point, slope, rate
    ),
}


def test_descent_step(answer, rng):
    for size, rate in ((1, 0.25), (2, 0.1), (5, 0.5)):
        point, slope = rng.integers(1, 10, (2, size)) * rng.choice([-1.0, 1.0], (2, size))
        answer.matches(one_step, point, slope, rate, slips=STEP_SLIPS)


SAME_ARRAY = "Every step holds the same array: `-=` changes it in place, so make a new one."
LOOP_SLIPS = {
    UPHILL: lambda gradient, *rest: [
        step | {"gradient": -step["gradient"]} for step in run(lambda x: -gradient(x), *rest)
    ],
    "The last step is missing: n updates visit n + 1 points.": lambda *args: run(*args)[:-1],
    "The start is missing: it is step 0.": lambda *args: run(*args)[1:],
    "The gradient is computed once, at the start; each point needs its own.": (
        lambda gradient, start, *rest: run(lambda x: gradient(start), start, *rest)
    ),
    SAME_ARRAY: lambda *args: [
        step | {"point": run(*args[:3], args[3] + 1)[-1]["point"]} for step in run(*args)
    ],
    SAME_ARRAY + " Or store a copy.": lambda *args: [
        step | {"point": run(*args)[-1]["point"]} for step in run(*args)
    ],
}


def bowl(curvatures):
    """The gradient of a quadratic bowl."""
    return shown_as(f"lambda x: np.array({curvatures}) * x", lambda x: np.array(curvatures) * x)


def test_descend(answer, rng):
    for curvatures, rate, n_steps in (([2], 0.25, 3), ([2, 1], 0.1, 5)):
        start = rng.integers(2, 10, len(curvatures)).astype(float)
        answer.matches(run, bowl(curvatures), start, rate, n_steps, slips=LOOP_SLIPS)


def points(x0, c, eta, slope=2):
    return [step["point"] for step in run(lambda x: slope * (x - c), x0, eta, 3)]


HAND_SLIPS = {
    UPHILL: lambda *args: points(*args, slope=-2),
    "A factor 2 is missing from the derivative of the square.": lambda *args: points(*args, 1),
    "The centre is missing from the derivative.": lambda x0, c, eta: points(x0, 0, eta),
}


def test_by_hand(answer, given):
    answer.equals(points, given.x0, given.c, given.eta, slips=HAND_SLIPS)


def predictions(answer, X, y, X_new):
    predicted = np.asarray(answer(X, y, X_new), dtype=float)
    shape = predicted.shape
    assert shape == (len(X_new),), f"Return {len(X_new)} predictions; the shape is {shape}."
    return predicted


def name_the_slip(answer, X, y):
    """The predictions for the training examples tell how far the descent has come."""
    fitted, (a, b) = predictions(answer, X, y, X), ridge(X, y)
    error, least = np.mean((fitted - y) ** 2), np.mean((X @ a + b - y) ** 2)
    answer.slip(
        "The run diverged. Standardise the features, and check the sign and the 1/n.",
        when=not np.abs(fitted).max() < 1e3 * y.max(),
    )
    answer.slip(
        "The predictions vary far more than the targets. Scale X_new in the same way as X.",
        when=fitted.std() > 2 * y.std(),
    )
    answer.slip(
        "The predictions have the mean 0, and the targets do not. Fit an intercept, and add it.",
        when=abs(fitted.mean()) < 1e-6 * y.mean() < fitted.std(),
    )
    answer.slip(
        "The model fits X, but not X_new. Scale X_new with the mean and standard deviation of X.",
        when=error < 1.01 * least,
    )
    answer.slip(
        f"The run has not converged: its training error is {error:.0f}, and the minimum is "
        f"{least:.0f}. Standardise the features, and take more steps or a larger learning rate.",
        when=1.02 * least < error < np.mean(y**2) and fitted.mean() < 1.01 * y.mean(),
    )


def reaches_least_squares(answer, X, y, rng, n_new=120):
    # The same patients each time, so that luck decides nothing. Those with a high BMI come first.
    new, old = np.split(np.random.default_rng(0).permutation(len(y)), [120])
    new, old = new[np.argsort(-DIABETES[new, 2], kind="stable")[:n_new]], rng.permutation(old)
    a, b = ridge(X[old], y[old])
    error = np.mean((predictions(answer, X[old], y[old], X[new]) - y[new]) ** 2)
    target = 1.05 * np.mean((X[new] @ a + b - y[new]) ** 2)
    if not error <= target:
        name_the_slip(answer, X[old], y[old])
    assert error <= target, f"The mean squared error is {error:.0f}; the target is {target:.0f}."


def diabetes():
    return DIABETES[:, :-1], DIABETES[:, -1]


def test_predict_diabetes(answer, rng):
    for n_new in (120, 40):
        reaches_least_squares(answer, *diabetes(), rng, n_new)
