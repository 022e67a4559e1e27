"""Find the best split of a node, and make it."""

from typing import Any

import numpy as np

from coursekit.trees.compiling import inlined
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


@inlined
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


@inlined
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
    features, precedence, gains = work.features, work.precedence, work.gains
    tie, found, stop = TIE * node.impurity, False, 0
    for k in range(len(features)):
        if params.max_features < len(features):
            if found and k >= params.max_features:
                break
            draw_feature(features, k, random)
            stop = 0
        feature, to_beat = features[k], NO_SPLIT
        if found:
            wins_ties = precedence[feature] < precedence[node.best_feature]
            to_beat = node.gain - tie if wins_ties else node.gain + tie
        if to_beat > node.impurity:  # no gain can be that large
            continue
        first_list = table.first_list[feature]
        stop = find_rank(entries, table.first_rank[first_list], stop, len(entries))
        for index in range(first_list, table.first_list[feature + 1]):
            start, limit = stop, min(stop + n_rows, len(entries))
            stop = find_rank(entries, table.first_rank[index + 1], start, limit)
            rows = entries[start:stop]
            if (
                start == stop
                or sweep(rows, value, node.impurity, params.criterion, work) <= to_beat
            ):
                continue
            first, last = allowed_splits(node, rows, params, work)
            best = best_position(gains[first:last], to_beat, tie, is_falling(index))
            if best >= 0:
                node.best_feature, node.best_list, node.n_moved = feature, index, first + best + 1
                node.gain = gains[first + best]
                found, to_beat = True, node.gain + tie
    return found


@inlined
def draw_feature(features: np.ndarray, k: int, random: np.random.Generator) -> None:
    """Swap a random one of `features[k:]` into place k: one step of the Fisher–Yates shuffle."""
    other = k + int(random.random() * (len(features) - k))
    features[k], features[other] = features[other], features[k]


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


@inlined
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


@inlined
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
