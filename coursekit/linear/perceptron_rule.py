"""The perceptron's rule, and the compiled loop that applies it row after row.

Rows are passed as (X, i): making the slice X[i] would cost more than scoring it.
"""

import numpy as np

from coursekit.compiling import compiled


@compiled(inline="always")
def score(X: np.ndarray, i: int, coef: np.ndarray, intercept: np.ndarray, k: int) -> float:
    """⟨a, x⟩ + b, for row i of X and row k of the coefficients."""
    total = 0.0
    for j in range(X.shape[1]):
        total += coef[k, j] * X[i, j]
    return total + intercept[k]


@compiled(fastmath={"reassoc", "contract"})
def next_mistake(
    X: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    first: int,
    coef: np.ndarray,
    intercept: np.ndarray,
) -> tuple[int, int]:
    """Where in `rows` the next mistake is (len(rows) if nowhere), and the class predicted."""
    for i in range(first, len(rows)):
        predicted, highest = 0, score(X, rows[i], coef, intercept, 0)
        if len(coef) == 1:
            predicted = 1 if highest >= 0 else 0  # a score of 0 is positive
        for k in range(1, len(coef)):
            rival = score(X, rows[i], coef, intercept, k)
            if rival > highest:
                predicted, highest = k, rival
        if predicted != labels[i]:
            return i, predicted
    return len(rows), 0


@compiled
def update(
    X: np.ndarray, i: int, y: float, coef: np.ndarray, intercept: np.ndarray, k: int
) -> None:
    """a ← a + y·x and b ← b + y, which moves the score of row i towards the sign of y."""
    for j in range(X.shape[1]):
        coef[k, j] += y * X[i, j]
    intercept[k] += y


@compiled
def learn(
    X: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    i: int,
    spent: float,
    coef: np.ndarray,
    intercept: np.ndarray,
    mistaken_for: np.ndarray,
    diary: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> tuple[int, float, int]:
    """Learn from each mistake from `rows[i]` on, in place, until the rows or the diary end.

    A row is tried again until all its weight is `spent`. Return the i reached, what that row has
    spent, and the number of updates. `labels` and `mistaken_for` are in the order of `rows`.
    The diary, unless it is empty, takes each (row, label, predicted class) and the model after it.
    """
    (mistakes, coefs, intercepts), n_updates = diary, 0
    while i < len(rows):
        first = i if spent < weights[rows[i]] else i + 1
        found, predicted = next_mistake(X, rows, labels, first, coef, intercept)
        i, spent = found, spent if found == i else 0.0
        if i == len(rows):
            break
        size = min(weights[rows[i]] - spent, 1.0)
        if len(coef) == 1:
            update(X, rows[i], size if labels[i] == 1 else -size, coef, intercept, 0)
        else:
            update(X, rows[i], size, coef, intercept, labels[i])
            update(X, rows[i], -size, coef, intercept, predicted)
        mistaken_for[i], spent, t, n_updates = predicted, spent + 1, n_updates, n_updates + 1
        if len(mistakes):
            mistakes[t, 0], mistakes[t, 1], mistakes[t, 2] = rows[i], labels[i], predicted
            for k in range(len(coef)):
                intercepts[t, k] = intercept[k]
                for j in range(X.shape[1]):
                    coefs[t, k, j] = coef[k, j]
            if n_updates == len(mistakes):
                break
    return i, spent, n_updates
