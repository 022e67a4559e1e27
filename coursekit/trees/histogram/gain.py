"""XGBoost's equations, and the scan that applies them to every candidate split."""

from typing import Any, NamedTuple

import numpy as np

from coursekit.penalties import soft_threshold
from coursekit.trees.compiling import inlined, pasted

NOT_ALLOWED = -1e300  # in place of the gain of a candidate that may not be taken


class XGBoostParams(NamedTuple):
    """The hyperparameters of one tree."""

    reg_lambda: float
    reg_alpha: float
    gamma: float
    min_child_weight: float
    max_depth: int


def leaf_weight(G: Any, H: Any, reg_lambda: float, reg_alpha: float = 0.0) -> Any:
    """w = −G / (H + λ), the w that minimises Gw + ½(H + λ)w²."""
    if reg_alpha:  # a penalty α|w| moves G towards 0, as in the lasso
        G = soft_threshold(G, reg_alpha)
    return -G / (H + reg_lambda)


@inlined
def loss_reduction(G: float, H: float, reg_lambda: float, reg_alpha: float = 0.0) -> float:
    """½G² / (H + λ): how far a leaf with that weight lowers the objective."""
    G = max(abs(G) - reg_alpha, 0.0)  # this is |G|, unless there is a penalty α|w|
    return 0.5 * G * G / (H + reg_lambda)


@inlined
def split_gain(
    G_left: float,
    H_left: float,
    G: float,
    H: float,
    reg_lambda: float,
    gamma: float,
    reg_alpha: float = 0.0,
) -> float:
    """The loss reductions of two leaves, minus that of one, minus γ for the extra leaf."""
    left = loss_reduction(G_left, H_left, reg_lambda, reg_alpha)
    right = loss_reduction(G - G_left, H - H_left, reg_lambda, reg_alpha)
    return left + right - loss_reduction(G, H, reg_lambda, reg_alpha) - gamma


@pasted
def scan(
    G_left: np.ndarray,
    H_left: np.ndarray,
    G: float,
    H: float,
    params: XGBoostParams,
    gains: np.ndarray,
) -> None:
    """Write the gain of every candidate that leaves enough weight on both sides."""
    reg_lambda, gamma, reg_alpha = params.reg_lambda, params.gamma, params.reg_alpha
    for c in range(len(gains)):
        if min(H_left[c], H - H_left[c]) >= params.min_child_weight:
            gains[c] = split_gain(G_left[c], H_left[c], G, H, reg_lambda, gamma, reg_alpha)
        else:
            gains[c] = NOT_ALLOWED
