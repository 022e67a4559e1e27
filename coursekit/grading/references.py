"""Slow and plain versions of some algorithms, for the tests of the bundled assignments.

They need NumPy alone, so a check runs in a browser. They are here, and not in `test_public.py`,
so that a handout holds no function that could be handed in as an answer.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

Array = np.ndarray


def ridge(X: Array, y: Array, strength: Any = 0.0) -> tuple[Array, float]:
    """The coefficients and the intercept. `strength` is one number, or one for each feature."""
    n, d = X.shape
    # The penalty is the squared error on d extra examples whose targets are 0.
    design = np.vstack([X - X.mean(axis=0), np.sqrt(n * strength) * np.eye(d)])
    a = np.linalg.lstsq(design, np.append(y - y.mean(), np.zeros(d)))[0]
    return a, y.mean() - X.mean(axis=0) @ a


def entry_order(coefs: Array) -> Array:
    """The columns of a path that become non-zero, by their first entry and then by its size."""
    first, columns = (coefs != 0).argmax(axis=0), np.arange(coefs.shape[1])
    order = np.lexsort([-np.abs(coefs[first, columns]), first])
    return order[np.count_nonzero(coefs, axis=0)[order] > 0]


def perceptron(
    X: Any,
    y: Any,
    n_epochs: int,
    is_wrong: Callable[[float, int], bool] = lambda score, label: (score >= 0) != (label > 0),
    constant: float = 1.0,
) -> list[dict[str, Any]]:
    """The start, and the model after each update. The intercept's feature is `constant`."""
    rows = np.column_stack([X, np.full(len(X), constant)])
    models = [np.zeros(rows.shape[1])]
    for i in np.tile(np.arange(len(y)), n_epochs):
        if is_wrong(rows[i] @ models[-1], y[i]):
            models.append(models[-1] + y[i] * rows[i])
    return [{"a": model[:-1], "b": model[-1]} for model in models]


def chain(points: Sequence[Any], keeps: Callable[..., Any], most_drops: float = np.inf) -> Array:
    """Add each point in turn, after dropping the last one while `keeps(p, q, r)` is false."""
    kept: list[Any] = []
    for point in points:
        shortest = max(1, len(kept) - most_drops)
        while len(kept) > shortest and not keeps(*kept[-2:], point):
            kept.pop()
        kept.append(point)
    return np.array(kept)


def bin_means(p: Array, y: Array, edges: Array, right: bool = False) -> tuple[Array, ...]:
    """The means of `p` and of `y` in each bin of `p` that is not empty."""
    _, bins = np.unique(np.digitize(p, edges, right), return_inverse=True)
    return tuple(np.bincount(bins, values) / np.bincount(bins) for values in (p, y))


def out_of_fold(fit: Callable[..., Any], X: Array, y: Array, fold: Array) -> Array:
    """For each example, the prediction of `fit` trained on the other folds."""
    models = {k: fit(X[fold != k], y[fold != k]) for k in set(fold)}
    return np.array([models[k](X[[i]])[0] for i, k in enumerate(fold)])


def split_gains(x: Array, g: Array, h: Array, reg_lambda: float) -> tuple[Array, Array]:
    """Every threshold of one feature, and its gain in XGBoost before γ is subtracted."""
    values = np.unique(x)
    thresholds = (values[:-1] + values[1:]) / 2
    left = x <= thresholds[:, None]

    def score(rows: Array) -> Array:
        return 0.5 * (rows @ g) ** 2 / (rows @ h + reg_lambda)

    return thresholds, score(left) + score(~left) - score(np.ones(len(x)))


def tree(
    x: Array, g: Array, h: Array, depth: int, reg_lambda: float, gamma: float, x_new: Array
) -> Array:
    """What an XGBoost tree on one feature predicts at `x_new`."""
    thresholds, gains = split_gains(x, g, h, reg_lambda)
    if depth <= 0 or not np.any(gains > gamma):
        return np.full(len(x_new), -g.sum() / (h.sum() + reg_lambda))
    threshold = thresholds[gains.argmax()]
    left, right = (
        tree(x[side], g[side], h[side], depth - 1, reg_lambda, gamma, x_new)
        for side in (x <= threshold, x > threshold)
    )
    return np.where(x_new <= threshold, left, right)
