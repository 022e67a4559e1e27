"""Expectation–maximisation (EM) for a mixture of regression lines."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from coursekit.checks import check_number
from coursekit.optimize.docs import documented
from coursekit.standardising import Standardiser
from coursekit.tracing import Step, Steps, Stop


@dataclass(frozen=True, eq=False)
class EMStep(Step):
    """A mixture of lines, after an iteration of EM.

    Attributes
    ----------
    iteration : int
        The number of iterations so far.
    evaluations : int
        The number of times that the likelihood has been computed.
    lines : ndarray of shape (n_lines, n_features + 1)
        The intercept and then the slopes of each line.
    shares : ndarray of shape (n_lines,)
        The mixing weights πₖ: the probability of each line.
    noise : float
        The standard deviation τ around the lines.
    log_likelihood : float
        It never falls, so each step is the best so far.
    responsibilities : ndarray of shape (n_samples, n_lines)
        The probability that each example comes from each line.
    """

    iteration: int
    evaluations: int
    lines: np.ndarray
    shares: np.ndarray
    noise: float
    log_likelihood: float
    responsibilities: np.ndarray


def expectation(
    residuals: np.ndarray, shares: np.ndarray, noise: float
) -> tuple[np.ndarray, float]:
    """E step: the responsibilities, and the log-likelihood of all the examples."""
    with np.errstate(divide="ignore"):  # a mixing weight can be 0
        log_joint = np.log(shares / (noise * math.sqrt(2 * math.pi))) - (residuals / noise) ** 2 / 2
    log_density = np.logaddexp.reduce(log_joint, axis=1, keepdims=True)
    return np.exp(log_joint - log_density), float(log_density.sum())


def maximisation(X: np.ndarray, y: np.ndarray, responsibilities: np.ndarray) -> np.ndarray:
    """M step: refit each line by least squares, with the responsibilities as weights."""
    return np.array([_least_squares(X, y, weights) for weights in responsibilities.T])


@documented
def expectation_maximisation(
    X: ArrayLike,
    y: ArrayLike,
    n_lines: int = 2,
    start: ArrayLike | None = None,
    max_iter: int = 500,
    tol: float = 1e-8,
    random_state: int | None = 0,
) -> Steps[EMStep]:
    r"""Fit a mixture of lines:
    :math:`p(y \mid x) = \sum_k \pi_k \, \mathcal{N}(y; b_k + \langle a_k, x \rangle, \tau^2)`.

    The maximum reached is a local one. All lines have the same τ: with a τ of its own, a line
    through two rows could make the likelihood infinite.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features) or (n_samples,)
        The examples. A flat X is one feature.
    $y
    n_lines : int, default=2
        The number of lines in the mixture.
    start : array-like of shape (n_lines, n_features + 1), optional
        The intercept and slopes of each first line. By default, the fit to a few random rows.
    max_iter : int, default=500
        The largest number of iterations.
    tol : float, default=1e-8
        The run converges when an iteration adds at most `tol` per example to the log-likelihood.
    $seed

    Yields
    ------
    EMStep
        The start, and then the mixture after each iteration.

    Examples
    --------
    >>> x = np.arange(20.0)
    >>> y = np.where(x % 2, 1 + 2 * x, 30 - x)
    >>> *_, last = expectation_maximisation(x, y, start=[(0, 1), (20, 0)])
    >>> last.lines.round(3)
    array([[ 1.,  2.],
           [30., -1.]])
    """
    X, y = _checked(X, y, max_iter, tol)
    lines = _first_lines(X, y, n_lines, start, random_state)
    responsibilities = np.full((len(y), n_lines), 1 / n_lines)
    previous = -math.inf
    for t in range(max_iter + 1):
        if t > 0:
            lines = maximisation(X, y, responsibilities)
        residuals = y[:, None] - lines[:, 0] - X @ lines[:, 1:].T
        shares = responsibilities.mean(axis=0)
        noise = _noise(y, residuals, responsibilities)
        responsibilities, log_likelihood = expectation(residuals, shares, noise)
        yield EMStep(t, t + 1, lines, shares, noise, log_likelihood, responsibilities)
        if log_likelihood - previous <= tol * len(y):
            return Stop("converged", f"Converged at step {t}: the likelihood has stopped rising.")
        previous = log_likelihood
    return Stop("max_iter", f"Stopped at max_iter={max_iter}, with the likelihood still rising.")


def _least_squares(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    weights = weights / weights.sum() if weights.any() else np.full(len(y), 1 / len(y))
    # The columns are standardised, so that units and offsets cost no accuracy.
    standardiser = Standardiser.fit(X, np.ones(len(X)))
    Z, y_mean, root = standardiser.transform(X), weights @ y, np.sqrt(weights)
    z_mean = weights @ Z
    fitted = np.linalg.lstsq(root[:, None] * (Z - z_mean), root * (y - y_mean))[0]
    slopes = fitted * standardiser.inverse_std
    return np.array([y_mean - z_mean @ fitted - standardiser.mean @ slopes, *slopes])


def _first_lines(
    X: np.ndarray, y: np.ndarray, n_lines: int, start: ArrayLike | None, random_state: int | None
) -> np.ndarray:
    n_lines = check_number("n_lines", n_lines, at_least=1, at_most=len(y), whole=True)
    shape = (n_lines, X.shape[1] + 1)
    if start is None:
        # No two lines draw the same row, as lines that start alike stay alike.
        groups = np.array_split(np.random.default_rng(random_state).permutation(len(y)), n_lines)
        few = [rows[: shape[1] + 1] for rows in groups]
        return np.array([_least_squares(X[rows], y[rows], np.ones(len(rows))) for rows in few])
    lines = np.array(start, dtype=np.float64)
    if lines.shape != shape or not np.isfinite(lines).all():
        raise ValueError(
            f"start must have shape {shape}: a finite intercept and slopes for each of the "
            f"n_lines={n_lines} lines; got {start!r}."
        )
    return lines


def _noise(y: np.ndarray, residuals: np.ndarray, responsibilities: np.ndarray) -> float:
    """The root mean square residual. It stays above 0 even if the lines fit exactly."""
    floor = 1e-8 * y.std() + 1e-12 * abs(y).max() or 1e-8
    return max(math.sqrt((responsibilities * residuals**2).sum() / len(y)), floor)


def _checked(
    X: ArrayLike, y: ArrayLike, max_iter: int, tol: float
) -> tuple[np.ndarray, np.ndarray]:
    check_number("max_iter", max_iter, at_least=0, whole=True)
    check_number("tol", tol, at_least=0)
    features, target = np.asarray(X, dtype=np.float64), np.asarray(y, dtype=np.float64).ravel()
    features = features[:, None] if features.ndim == 1 else features
    if features.ndim != 2 or not features.size or len(features) != len(target):
        raise ValueError(
            f"X has shape {np.shape(X)} and y has shape {np.shape(y)}, which is inconsistent. "
            "Give at least one row of X, and one target for each row."
        )
    if not (np.isfinite(features).all() and np.isfinite(target).all()):
        raise ValueError("X or y contains NaN or infinity. Fill or drop those rows.")
    return features, target
