"""The best split of one node, from rows that are already sorted along every feature."""

from typing import Any, TypeAlias

import numpy as np

from coursekit.trees.compiling import inner_loop, loop
from coursekit.trees.impurity import (
    SHARE,
    measure_classes,
    measure_numbers,
    sweep_classes,
    sweep_variance,
    sweeps_as_numbers,
)
from coursekit.trees.sorting import Table, high_rows_first, move_gaps_first, pick, same
from coursekit.trees.tree import LEAF, threshold_between

# Gains closer than this share of the node's impurity are tied, and the first cut wins.
# Otherwise rounding would choose, and the order of the rows would change the tree.
TIE = 1e-10
NO_CUT = -1
# Room to work in: each row's terms, each cut's gain, a tally of classes, spare rows, a mark for
# each row, the rows that were picked out of a longer list, and the features.
Work: TypeAlias = tuple[Any, ...]


def new_tally(n_classes: int) -> np.ndarray | None:
    """None for numbers, so that Numba does not compile the code for classes at all."""
    return np.empty((n_classes, 2)) if n_classes else None


def _record(**fields: str) -> np.dtype:
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


# A node's rows are orders[home, start:end]. Sorted by `feature`, its split sends the first
# `n_left` of them to the left, and with them the last `n_gaps_left`. The sorted lists have them in
# the stretch first:last, which is an ancestor's if the node has to pick them out.
NODE = _record(
    **dict.fromkeys(["threshold", "weight", "impurity", "gain"], "f8"),
    **dict.fromkeys(["feature", "left", "depth", "home", "start", "end"], "i4"),
    **dict.fromkeys(["first", "last", "n_left", "n_gaps_left"], "i4"),
    missing_left="?",
)
# What a tree may do, in whole numbers and in shares of the root's weight.
RULES = _record(
    **dict.fromkeys(["criterion", "n_outputs", "max_depth", "max_leaves", "max_features"], "i8"),
    **dict.fromkeys(["min_samples_split", "min_samples_leaf", "best_first", "pick_within"], "i8"),
    **dict.fromkeys(["min_leaf_share", "min_decrease"], "f8"),
)


@loop
def measure(
    rows: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    criterion: int,
    value: np.ndarray,
    terms: np.ndarray,
    tally: np.ndarray | None,
) -> tuple[float, float]:
    """The weight and impurity of `rows`. Writes their prediction, and readies them for sweeps."""
    if tally is None:
        return measure_numbers(rows, targets, weights, value, terms)
    return measure_classes(rows, targets, weights, criterion, value, terms)


@loop
def sweep(
    order: np.ndarray,
    terms: np.ndarray,
    criterion: int,
    impurity: float,
    tally: np.ndarray | None,
    gains: np.ndarray,
) -> float:
    """Write the gain of a cut after each row of `order`, and return the largest."""
    if tally is None:
        return sweep_variance(order, terms, 1, gains)
    if sweeps_as_numbers(criterion, len(tally)):
        return sweep_variance(order, terms, 2, gains)
    return sweep_classes(order, terms, criterion, impurity, tally, gains)


@loop
def allowed_cuts(
    order: np.ndarray, terms: np.ndarray, min_rows: int, min_share: float
) -> tuple[int, int]:
    """The range of cuts that leave enough rows, and enough of the weight, on both sides."""
    first, last, left, right = -1, len(order), 0.0, 0.0
    while left < min_share * (1 - TIE) and first < len(order) - 1:
        first += 1
        left += terms[order[first], SHARE]
    while right < min_share * (1 - TIE) and last > 0:
        last -= 1
        right += terms[order[last], SHARE]
    return max(first, min_rows - 1), min(last, len(order) - min_rows)


@loop
def best_cut(
    x: np.ndarray,
    has_ties: bool,
    order: np.ndarray,
    gains: np.ndarray,
    cuts: tuple[int, int],
    to_beat: float,
    tie: float,
) -> int:
    """The position of the largest gain above `to_beat` that falls between different values."""
    best, (position, stop) = NO_CUT, cuts
    while position < stop:
        if gains[np.uint64(position)] > to_beat:
            if has_ties and same(x[order[position]], x[order[position + 1]]):
                value, beyond = x[order[position]], len(order)  # bisect to its last row
                while beyond - position > 1:
                    middle = (position + beyond) // 2
                    if same(value, x[order[middle]]):
                        position = middle
                    else:
                        beyond = middle
                continue
            best, to_beat = position, gains[position] + tie
        position += 1
    return best


@loop
def draw_feature(features: np.ndarray, k: int, seed: int) -> int:
    """Swap a random one of features[k:] into place k, by Park and Miller's generator."""
    seed = seed * 48271 % 2147483647
    other = k + (seed * (len(features) - k) >> 31)
    features[k], features[other] = features[other], features[k]
    return seed


@inner_loop
def find_split(node: Any, table: Table, rules: Any, min_share: float, seed: int, work: Work) -> int:
    """Write the best split into `node`. Features come in random order unless `seed` is 0."""
    place, features = table[2], work[6]
    node.gain = -np.inf
    for k in range(len(features)):
        is_perfect = node.gain >= node.impurity * (1 - TIE)
        if is_perfect or (node.feature != LEAF and k >= rules.max_features):
            break
        if seed:
            seed = draw_feature(features, k, seed)
        if place[features[k]] >= 0:
            try_sorted(node, features[k], table, rules, min_share, work)
        else:
            try_two_values(node, features[k], table, rules, min_share, work)
    node.gain = max(node.gain, 0.0)
    return seed


@inner_loop
def try_sorted(
    node: Any, feature: int, table: Table, rules: Any, min_share: float, work: Work
) -> None:
    """Give `node` this feature's best cut, if that beats the split that it has."""
    (X, _, place, _, ties, lists), (terms, gains, tally, spare, marks, picked, _) = table, work
    x, has_ties, order = X[:, feature], ties[feature], lists[place[feature], node.first : node.last]
    if len(order) > node.end - node.start:
        pick(order, marks, picked[: node.end - node.start])
        order = picked[: node.end - node.start]
    if has_ties and same(x[order[0]], x[order[-1]]):  # a look at X is a likely cache miss
        return
    tie, n_gaps_left = TIE * node.impurity, 0
    for gaps_left in range(1 + (has_ties and np.isnan(x[order[-1]]))):  # a turn on each side
        if gaps_left:
            n_gaps_left = move_gaps_first(x, order, spare)
            order = spare[: len(order)]
        largest = sweep(order, terms, rules.criterion, node.impurity, tally, gains)
        if largest <= node.gain + tie:
            continue
        first, stop = allowed_cuts(order, terms, rules.min_samples_leaf, min_share)
        cuts = max(first, n_gaps_left), stop  # "gaps against the rest" came in the first turn
        for to_beat in (max(largest - tie, node.gain + tie), node.gain + tie):  # try the peak first
            cut = best_cut(x, has_ties, order, gains, cuts, to_beat, tie)
            if cut != NO_CUT:
                node.feature, node.gain = feature, gains[cut]
                node.n_left, node.n_gaps_left = cut + 1 - n_gaps_left, n_gaps_left
                break


@inner_loop
def try_two_values(
    node: Any, feature: int, table: Table, rules: Any, min_share: float, work: Work
) -> None:
    """The same for a feature with two values, which has only one cut to offer."""
    (_, orders, place, is_high, _, _), (terms, gains, tally, spare, _, _, _) = table, work
    rows = orders[node.home, node.start : node.end]
    n_high, order = high_rows_first(rows, is_high[place[feature]], spare), spare[: len(rows)]
    if n_high == 0 or n_high == len(rows):
        return
    # A sweep of numbers can stop at the cut, and in a one-hot column that comes early.
    n_swept = n_high + 1 if sweeps_as_numbers(rules.criterion, rules.n_outputs) else len(rows)
    sweep(order[:n_swept], terms, rules.criterion, node.impurity, tally, gains)
    if gains[n_high - 1] > node.gain + TIE * node.impurity:
        first, stop = allowed_cuts(order, terms, rules.min_samples_leaf, min_share)
        if first <= n_high - 1 < stop:
            node.feature, node.gain = feature, gains[n_high - 1]
            node.n_left, node.n_gaps_left = len(rows) - n_high, 0


@loop
def threshold_at(low: float, high: float) -> float:
    """The threshold between two neighbouring values. Before a gap, every number goes left."""
    return np.inf if np.isnan(high) else threshold_between(low, high)
