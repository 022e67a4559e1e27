"""What linear models share: a score s(x) = ⟨a, x⟩ + b, and the class that it predicts."""

from typing import Any, NamedTuple

import numpy as np


class Coefficients(NamedTuple):
    """The a and b of a linear model. With more than two classes, there is one of each per class."""

    coef: np.ndarray
    intercept: Any


def linear_score(X: np.ndarray, coef: np.ndarray, intercept: Any) -> np.ndarray:
    """s(x) = ⟨a, x⟩ + b for each row of X. With a row of `coef` per class, a score per class."""
    return X @ coef.T + intercept


def winning_class(score: np.ndarray) -> np.ndarray:
    """The position of the predicted class. A single score of exactly 0 goes to the positive one."""
    return (score >= 0).astype(int) if score.ndim == 1 else score.argmax(axis=1)
