"""XGBoost's equations, and the scan that applies them to every candidate split."""

from typing import NamedTuple

import numpy as np

from coursekit.compiling import compiled

# Gains that differ by less than this share of the scores behind them are tied. The first one wins,
# and a tie with 0 is no gain. Otherwise rounding would choose.
TIE = 1e-11
BARRED = -1e300  # the gain of a candidate that may not be taken


class Rules(NamedTuple):
    """What limits a tree."""

    reg_lambda: float
    gamma: float
    min_child_weight: float
    max_depth: int


@compiled(error_model="numpy")
def leaf_weight(G: float, H: float, reg_lambda: float) -> float:
    """w = −G / (H + λ), the w that minimises Gw + ½(H + λ)w²."""
    return -G / (H + reg_lambda)


@compiled(error_model="numpy")
def leaf_score(G: float, H: float, reg_lambda: float) -> float:
    """½G² / (H + λ): how far a leaf with that weight lowers the objective."""
    return 0.5 * G * G / (H + reg_lambda)


@compiled(error_model="numpy")
def split_gain(
    G_left: float, H_left: float, G: float, H: float, reg_lambda: float, gamma: float
) -> float:
    """What two leaves achieve, less what one achieved, less the price γ of the extra leaf."""
    left = leaf_score(G_left, H_left, reg_lambda)
    right = leaf_score(G - G_left, H - H_left, reg_lambda)
    return left + right - leaf_score(G, H, reg_lambda) - gamma


@compiled(error_model="numpy")
def scan(left: np.ndarray, G: float, H: float, rules: Rules, gains: np.ndarray) -> None:
    """The gain of every candidate that leaves enough weight on both sides."""
    for c in range(len(gains)):
        G_left, H_left = left[0, c], left[1, c]
        if min(H_left, H - H_left) >= rules.min_child_weight:
            gains[c] = split_gain(G_left, H_left, G, H, rules.reg_lambda, rules.gamma)
        else:
            gains[c] = BARRED


@compiled
def first_best(gains: np.ndarray, scale: float) -> int:
    """The first candidate with the largest gain, or −1 if no gain is positive.

    Neither loop has a branch, so the processor takes several candidates at a time. For that the
    first compares bit patterns, which positive floats and integers put in the same order.
    """
    bits = np.int64(0)
    for c in range(len(gains)):
        bits = max(bits, np.float64(gains[c]).view(np.int64))
    largest = np.int64(bits).view(np.float64)
    tie = TIE * (largest + scale)
    if largest <= tie:
        return -1
    first = len(gains)
    for c in range(len(gains)):
        first = min(first, c if gains[c] >= largest - tie else len(gains))
    return first
