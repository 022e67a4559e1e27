"""How mixed a node is, and how much each cut of its rows would lower that.

A cut's gain is I(node) − s·I(left) − (1 − s)·I(right), where s is the left side's share of the
weight. A sweep moves the rows across one by one, so all the cuts of a feature cost one pass.
"""

import math

import numpy as np

from coursekit.compiling import compiled
from coursekit.trees.compiling import loop

VARIANCE, GINI, ENTROPY = range(3)
SHARE, PULL, LABEL = 0, 1, 1  # the columns of `terms`: what a row adds to the side that it joins
TINY = 1e-300  # stands in for a share that underflows to 0


@compiled
def gini(shares: np.ndarray) -> float:
    """Σ pₖ(1 − pₖ): the chance that two rows drawn from the node differ in class."""
    impurity = 0.0
    for p in shares:
        impurity += p * (1 - p)
    return impurity


@compiled
def entropy(shares: np.ndarray) -> float:
    """−Σ pₖ log₂ pₖ: the bits that it takes to name the class of a row."""
    impurity = 0.0
    for p in shares:
        if p > 0:
            impurity -= p * math.log2(p)
    return impurity


@loop
def variance_gain(share: float, pull: float) -> float:
    """s(1 − s)(ȳ_left − ȳ_right)², written with the left side's pull, s(ȳ_left − ȳ)."""
    return pull * pull / (share * max(1 - share, 1e-15))


@loop
def sweep_variance(order: np.ndarray, terms: np.ndarray, factor: int, gains: np.ndarray) -> float:
    """Write the gain of a cut after each row of `order`, and return the largest."""
    share = pull = largest = 0.0
    for position in range(len(order) - 1):
        row = order[position]
        share += terms[row, SHARE]
        pull += terms[row, PULL]
        gain = factor * variance_gain(share, pull)
        gains[position] = gain
        largest = max(largest, gain)
    return largest


@loop
def sweep_classes(
    order: np.ndarray,
    terms: np.ndarray,
    criterion: int,
    impurity: float,
    tally: np.ndarray,
    gains: np.ndarray,
) -> float:
    """The same for classes: one pass takes off each left side's impurity, one each right side's.

    A side of weight s, with cₖ in class k, has s·Gini = s − Σ cₖ²/s and
    s·entropy = s log s − Σ cₖ log cₖ. A row changes only one term of the sum.
    """
    n_cuts, largest = len(order) - 1, 0.0
    for from_right in range(2):
        for k in range(len(tally)):
            tally[k, 0] = tally[k, 1] = 0.0  # cₖ, and its term of the sum
        s = total = 0.0
        for moved in range(n_cuts):
            cut = np.uint64(n_cuts - 1 - moved if from_right else moved)
            row = order[cut + np.uint64(from_right)]
            label = np.uint32(terms[row, LABEL])
            s += terms[row, SHARE]
            c = tally[label, 0] + terms[row, SHARE]
            term = c * c if criterion == GINI else c * math.log2(c)
            total += term - tally[label, 1]
            tally[label, 0], tally[label, 1] = c, term
            side = s - total / s if criterion == GINI else s * math.log2(s) - total
            if from_right:
                gains[cut] -= side
                largest = max(largest, gains[cut])
            else:
                gains[cut] = impurity - side
    return largest


@loop
def sweeps_as_numbers(criterion: int, n_classes: int) -> bool:
    """With two classes, Gini is twice the variance of the labels 0 and 1: one pass will do."""
    return criterion == VARIANCE or (criterion == GINI and n_classes == 2)


@loop
def measure_numbers(
    rows: np.ndarray, targets: np.ndarray, weights: np.ndarray, mean: np.ndarray, terms: np.ndarray
) -> tuple[float, float]:
    """A node's weight and variance. Its mean and its rows' terms are written on the way."""
    origin = targets[rows[0]]  # measured from here, an offset in y costs no digits
    if len(rows) == 1:  # half the nodes of a full-grown tree
        mean[0] = origin
        return weights[rows[0]], 0.0
    weight = shift = variance = 0.0
    for row in rows:
        weight += weights[row]
        shift += weights[row] * (targets[row] - origin)
    shift /= weight
    mean[0] = origin + shift
    for row in rows:
        share, deviation = weights[row] / weight, targets[row] - origin - shift
        terms[row, SHARE], terms[row, PULL] = max(share, TINY), share * deviation
        variance += share * deviation * deviation
    return weight, variance


@loop
def measure_classes(
    rows: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    criterion: int,
    shares: np.ndarray,
    terms: np.ndarray,
) -> tuple[float, float]:
    """A node's weight and impurity. Its classes' shares and its rows' terms are written too."""
    if len(shares) == 2:  # two plain sums are much faster than an array of them
        negative = positive = 0.0
        for row in rows:
            negative += weights[row] * (1 - labels[row])
            positive += weights[row] * labels[row]
        shares[0], shares[1] = negative, positive
    else:
        for k in range(len(shares)):
            shares[k] = 0.0
        for row in rows:
            shares[np.uint32(labels[row])] += weights[row]
    weight = 0.0
    for class_weight in shares:
        weight += class_weight
    for k in range(len(shares)):
        shares[k] /= weight
    impurity = gini(shares) if criterion == GINI else entropy(shares)
    if impurity > 0:
        as_numbers, mean = sweeps_as_numbers(criterion, len(shares)), shares[1]
        for row in rows:
            share, label = max(weights[row] / weight, TINY), labels[row]
            terms[row, SHARE] = share
            terms[row, PULL] = share * (label - mean) if as_numbers else label
    return weight, impurity
