"""Bias and variance, estimated by fitting one model on many training sets."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_classifier

from coursekit.checks import check_number
from coursekit.ensembles.estimators.base_learners import seeded_clone
from coursekit.tracing import Step, Steps, Stop


@dataclass(frozen=True, eq=False)
class BiasVarianceStep(Step):
    """One more training set (X, y), the `prediction` of the model fitted on it, and the estimates.

    They cover all the fits so far, and `error` = `bias_squared` + `variance`. The error against
    noisy targets would be larger by the variance of the noise.
    """

    repeat: int
    bias_squared: float
    variance: float
    error: float
    prediction: np.ndarray
    mean_prediction: np.ndarray
    X: np.ndarray
    y: np.ndarray


def bias_variance(
    model: Any,
    draw: Callable[[np.random.Generator], tuple[ArrayLike, ArrayLike]],
    X_test: ArrayLike,
    truth: ArrayLike,
    n_repeats: int = 100,
    random_state: Any = None,
) -> Steps[BiasVarianceStep]:
    r"""Split a regressor's error, :math:`E(\hat f - f)^2 = (E\hat f - f)^2 + \mathrm{Var}\hat f`.

    Each expectation is a mean over the fits so far, and each term is averaged over `X_test`.
    After R fits, the squared bias is too large by about `variance` / R.

    Parameters
    ----------
    model : regressor
        It is copied for each fit, and the copy gets a seed of its own.
    draw : function
        Takes a NumPy generator and returns a fresh training set (X, y).
    X_test : array-like of shape (n_samples, n_features)
        The points at which predictions are compared.
    truth : array-like of shape (n_samples,)
        The true f at those points, without noise.
    n_repeats : int, default=100
        The number of training sets.
    random_state : int, Generator or None, default=None
        Seeds `draw` and the copies of the model.

    Yields
    ------
    BiasVarianceStep
        After each fit: `bias_squared`, `variance` and `error` so far, and its `prediction`.

    Examples
    --------
    >>> from coursekit import DecisionTreeRegressor, trace
    >>> def draw(rng):
    ...     X = rng.uniform(size=(50, 1))
    ...     return X, X[:, 0] + rng.normal(size=50)
    >>> run = trace(bias_variance(DecisionTreeRegressor(), draw, [[0.5]], [0.5], 400, 0))
    >>> round(run[-1].bias_squared, 1), round(run[-1].variance)  # a full tree copies the noise
    (0.0, 1)
    """
    n_repeats = check_number("n_repeats", n_repeats, at_least=1, whole=True)
    if is_classifier(model):
        raise ValueError("This split is for the squared error. Use a regressor on labels 0 and 1.")
    truth, rng = np.ravel(truth).astype(np.float64), np.random.default_rng(random_state)
    if len(truth) != np.shape(X_test)[0]:
        raise ValueError(f"X_test has {np.shape(X_test)[0]} rows but truth has {len(truth)}.")
    mean, spread = np.zeros_like(truth), np.zeros_like(truth)
    for repeat in range(1, n_repeats + 1):
        X, y = draw(rng)
        fitted = seeded_clone(model, int(rng.integers(2**31))).fit(X, y)
        prediction = np.ravel(fitted.predict(X_test))
        deviation = prediction - mean
        mean = mean + deviation / repeat
        spread = spread + deviation * (prediction - mean)  # Welford's sum of squared deviations
        bias_squared, variance = float(np.mean((mean - truth) ** 2)), float(spread.mean() / repeat)
        error = bias_squared + variance
        yield BiasVarianceStep(
            repeat, bias_squared, variance, error, prediction, mean, np.array(X), np.array(y)
        )
    return Stop("finished", f"The model was fitted on {n_repeats} training sets.")
