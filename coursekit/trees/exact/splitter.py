"""Find the best split of a node, and make it."""

from typing import Any

import numpy as np

from coursekit.trees.compiling import inlined, pasted
from coursekit.trees.exact.criterion import (
    FRACTION,
    NO_SPLIT,
    SQUARED_ERROR,
    measure_classes,
    measure_numbers,
    sweep,
)
from coursekit.trees.exact.table import SortedTable, find_rank, is_falling, rank_of
from coursekit.trees.exact.workspace import Workspace
from coursekit.trees.nodes import TIE, partition, row_of, start_leaf, threshold_between
from coursekit.trees.params import TreeParams


@pasted
def measure_node(node: Any, value: np.ndarray, params: TreeParams, work: Workspace) -> None:
    """Compute the node's weight, its impurity and its prediction, `value`."""
    rows = work.rows[node.start : node.stop]
    if params.criterion == SQUARED_ERROR:
        measured = measure_numbers(rows, work.targets, work.weights, value, work.terms)
    else:
        measured = measure_classes(
            rows, work.targets, work.weights, params.criterion, value, work.terms
        )
    node.weight, node.impurity = measured


@pasted
def find_best_split(
    node: Any,
    value: np.ndarray,
    table: SortedTable,
    params: TreeParams,
    work: Workspace,
    random: np.random.Generator,
) -> bool:
    """Sweep the node's sorted lists, and store its best split in it. Return whether it has one."""
    entries, n_rows = work.entries[node.first_entry : node.end_entry], node.stop - node.start
    n_varying = list_varying_features(entries, n_rows, table, work)
    tie, to_beat, n_drawn = TIE * node.impurity, NO_SPLIT, 0
    for k in range(n_varying):
        if params.shuffles_features:
            n_drawn = draw_feature(work.features, k, n_varying, n_drawn, len(work.usable), random)
            if n_drawn > params.max_features and to_beat != NO_SPLIT:
                break
        feature = work.features[k]
        stop, end = work.feature_starts[feature], work.feature_stops[feature]
        for index in range(table.first_list[feature], table.first_list[feature + 1]):
            start, stop = stop, find_rank(entries, table.first_rank[index + 1], stop, end)
            rows = entries[start:stop]
            if len(rows) and sweep(rows, value, node.impurity, params.criterion, work) > to_beat:
                first, last = allowed_splits(node, rows, params, work)
                best = best_position(work.gains[first:last], to_beat, tie, is_falling(index))
                if best >= 0:
                    node.best_feature, node.best_list = feature, index
                    node.n_moved, node.gain = first + best + 1, work.gains[first + best]
                    to_beat = node.gain + tie
        if to_beat >= node.impurity:  # both sides are pure, so no split can be better
            break
    return to_beat != NO_SPLIT


@inlined
def list_varying_features(
    entries: np.ndarray, n_rows: int, table: SortedTable, work: Workspace
) -> int:
    """Find the features that are not constant in a node, and their entries. Return how many."""
    n_varying = stop = 0
    for k in range(len(work.usable)):
        feature = work.usable[k]
        if stop == len(entries) or rank_of(entries[np.uint64(stop)]) >= table.end_rank[feature]:
            continue  # every row has the default value
        start = find_rank(entries, table.first_rank[table.first_list[feature]], stop, len(entries))
        stop = find_rank(entries, table.end_rank[feature], start, min(start + n_rows, len(entries)))
        if stop - start == n_rows:
            stop = find_rank(entries, table.end_rank[feature], stop, len(entries))
            if rank_of(entries[start]) == rank_of(entries[stop - 1]):
                continue  # every row has the same value
        work.features[n_varying], n_varying = feature, n_varying + (start < stop)
        work.feature_starts[feature], work.feature_stops[feature] = start, stop
    return n_varying


@inlined
def draw_feature(
    features: np.ndarray, k: int, n_varying: int, n_drawn: int, n_usable: int, random: Any
) -> int:
    """Draw without replacement until a feature varies, and swap it into place k.

    Return the number of draws so far. As in scikit-learn, constant features count too.
    """
    other = n_varying
    while other >= n_varying:
        other = k + int(random.random() * (n_usable - n_drawn))
        n_drawn += 1
    features[k], features[other] = features[other], features[k]
    return n_drawn


@inlined
def allowed_splits(
    node: Any, entries: np.ndarray, params: TreeParams, work: Workspace
) -> tuple[int, int]:
    """The range of positions in a list where a split leaves enough rows and weight on each side."""
    first = params.min_samples_leaf - 1
    last = min(len(entries), node.stop - node.start - params.min_samples_leaf)
    if params.min_weight_fraction_leaf > 0:
        least = params.min_weight_fraction_leaf * work.nodes[0].weight / node.weight * (1 - TIE)
        q = 0.0
        for k in range(last):
            q += work.terms[row_of(entries[k]), FRACTION]
            if q < least:
                first = max(first, k + 1)
            if 1 - q < least:
                last = min(last, k)
    return first, last


@inlined
def best_position(gains: np.ndarray, to_beat: float, tie: float, falling: bool) -> int:
    """Where the largest gain is, or −1 unless it is above `to_beat`. Ties go to a low threshold."""
    largest = NO_SPLIT
    for k in range(len(gains)):
        largest = max(largest, gains[k])
    if largest <= to_beat:
        return -1
    position = len(gains) - 1 if falling else 0
    while gains[position] < largest - tie:
        position += -1 if falling else 1
    return position


@inlined
def list_pair(
    node: Any, index: int, table: SortedTable, work: Workspace
) -> tuple[np.ndarray, np.ndarray]:
    """The node's rising and falling list, of which list `index` is one."""
    entries, rising = work.entries[node.first_entry : node.end_entry], index - is_falling(index)
    start = find_rank(entries, table.first_rank[rising], np.int64(0), len(entries))
    middle = find_rank(entries, table.first_rank[rising + 1], start, len(entries))
    stop = find_rank(entries, table.first_rank[rising + 2], middle, len(entries))
    return entries[start:middle], entries[middle:stop]


@pasted
def set_rule(node: Any, rising: np.ndarray, falling: np.ndarray, table: SortedTable) -> int:
    """Turn the node's best split into a feature and a threshold. Return how many rows go left."""
    node.feature, n_rows = node.best_feature, node.stop - node.start

    def sorted_value(k: int) -> float:
        if k < len(rising):
            return table.values[rank_of(rising[k])]
        if n_rows - 1 - k < len(falling):
            return table.values[rank_of(falling[n_rows - 1 - k])]
        return table.defaults[node.feature]

    n_left = n_rows - node.n_moved if is_falling(node.best_list) else node.n_moved
    low = sorted_value(n_left - 1)
    node.threshold = -np.inf if np.isnan(low) else threshold_between(low, sorted_value(n_left))
    node.missing_left = np.isnan(sorted_value(0))
    node.has_missing = node.missing_left or np.isnan(sorted_value(n_rows - 1))
    return n_left


@pasted
def split_node(
    node: Any, left: int, table: SortedTable, params: TreeParams, work: Workspace
) -> None:
    """Make the node's best split. Its children become the nodes `left` and `left + 1`."""
    rows, is_left = work.rows[node.start : node.stop], work.is_left
    rising, falling = list_pair(node, node.best_list, table, work)
    middle = node.start + set_rule(node, rising, falling, table)
    moves_right = is_falling(node.best_list)
    for item in rows:
        is_left[row_of(item)] = moves_right
    for entry in (falling if moves_right else rising)[: node.n_moved]:
        is_left[row_of(entry)] = not moves_right
    partition(rows, is_left, work.spare)

    middle_entry = node.first_entry
    if node.depth + 1 < params.max_depth and len(rows) > params.min_samples_split:
        # A child may be split too. Its lists keep their order, so nothing is sorted again.
        entries = work.entries[node.first_entry : node.end_entry]
        middle_entry += partition(entries, is_left, work.spare)

    node.left, low, high = left, work.nodes[left], work.nodes[left + 1]
    start_leaf(low, node.depth + 1, node.start, middle)
    start_leaf(high, node.depth + 1, middle, node.stop)
    low.first_entry, low.end_entry = node.first_entry, middle_entry
    high.first_entry, high.end_entry = middle_entry, node.end_entry
