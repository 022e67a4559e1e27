"""The compiled loop that grows a tree: take a leaf, split it, search its two children."""

from typing import Any

import numpy as np

from coursekit.trees.compiling import inner_loop, loop, outer_loop
from coursekit.trees.sorting import (
    Table,
    high_rows_first,
    mark_only,
    partition,
    pick,
    share_out,
)
from coursekit.trees.splits import TIE, Work, find_split, measure, threshold_at
from coursekit.trees.tree import LEAF


@outer_loop
def grow_nodes(
    table: Table,
    targets: np.ndarray,
    weights: np.ndarray,
    rulebook: np.ndarray,
    seed: int,
    nodes: np.ndarray,
    values: np.ndarray,
    queue: np.ndarray,
    work: Work,
) -> int:
    """Fill `nodes` and `values`, and count them. Split k makes the nodes 2k − 1 and 2k."""
    rules, orders, lists = rulebook[0], table[1], table[5]
    terms, _, tally, spare, marks, _, _ = work
    zero: Any = np.int64(0)  # for a literal 0, Numba would compile each helper a second time
    parent, n_nodes, n_queued, most_nodes = nodes[0], zero + 1, zero, 2 * rules.max_leaves - 1
    start_node(parent, zero, zero, zero, orders.shape[1])
    parent.last = lists.shape[1]
    while True:
        shared_out = n_nodes == 1
        for index in range(max(0, n_nodes - 2), n_nodes):  # the root, or two new children
            node = nodes[index]
            rows = orders[node.home, node.start : node.end]
            node.weight, node.impurity = measure(
                rows, targets, weights, rules.criterion, values[index], terms, tally
            )
            if not may_split(node, rules) or n_nodes == most_nodes:
                continue
            if node.last - node.first > len(rows):
                mark_only(rows, lists[0, node.first : node.last], marks)
            elif not shared_out:  # only now is it worth passing the other sorted lists down
                share_out(parent, table, marks, spare)
                shared_out = True
            share = node.weight / nodes[0].weight
            seed = find_split(node, table, rules, rules.min_leaf_share / share, seed, work)
            if node.feature != LEAF and share * node.gain >= rules.min_decrease * (1 - TIE):
                if rules.best_first:
                    push(queue, n_queued, share * node.gain, index)
                else:  # the newest node is next: its rows are still in the cache
                    queue[n_queued, 1] = index
                n_queued += 1
        if n_nodes > 1:
            direct_gaps(parent, nodes[n_nodes - 2], nodes[n_nodes - 1], table)
        if n_queued == 0 or n_nodes == most_nodes:
            break
        n_queued -= 1
        parent = nodes[pop(queue, n_queued) if rules.best_first else int(queue[n_queued, 1])]
        split_node(parent, nodes, n_nodes, table, rules, marks, spare)
        n_nodes += 2
    for index in range(n_nodes):
        node = nodes[index]
        if node.left == LEAF:  # it may have been waiting with a split of its own
            node.feature, node.threshold, node.gain = LEAF, 0.0, 0.0
    return n_nodes


@loop
def start_node(node: Any, depth: int, home: int, start: int, end: int) -> None:
    node.depth, node.home, node.start, node.end = depth, home, start, end
    node.first, node.last = start, end
    node.feature, node.left, node.missing_left = LEAF, LEAF, False


@loop
def may_split(node: Any, rules: Any) -> bool:
    enough_rows = max(rules.min_samples_split, 2 * rules.min_samples_leaf)
    return (
        node.impurity > 0 and node.depth < rules.max_depth and node.end - node.start >= enough_rows
    )


@inner_loop
def split_node(
    node: Any,
    nodes: np.ndarray,
    left: int,
    table: Table,
    rules: Any,
    is_left: np.ndarray,
    spare: np.ndarray,
) -> None:
    """Set the threshold, mark the rows that go left, and give the node its two children."""
    X, orders, place, is_high, _, lists = table
    children_pick = node.last - node.first <= rules.pick_within
    home = -1 if children_pick else max(place[node.feature], -1)
    rows, order = orders[node.home, node.start : node.end], orders[home, node.start : node.end]
    if place[node.feature] < 0:  # a feature with two values has no sorted list until now
        high_rows_first(rows, is_high[place[node.feature]], spare)
        for position in range(len(order)):
            order[position] = spare[len(order) - 1 - position]
    elif children_pick:
        among = lists[place[node.feature], node.first : node.last]
        mark_only(rows, among, is_left)
        pick(among, is_left, order)
    low, high = X[order[node.n_left - 1], node.feature], X[order[node.n_left], node.feature]
    node.threshold, n_left = threshold_at(low, high), node.n_left + node.n_gaps_left
    for position in range(len(order)):
        is_gap_left = position >= len(order) - node.n_gaps_left
        is_left[order[position]] = (position < node.n_left) | is_gap_left
    if node.n_gaps_left:
        partition(order, is_left, n_left, spare)
    node.left, middle = left, node.start + n_left
    start_node(nodes[left], node.depth + 1, home, middle - n_left, middle)
    start_node(nodes[left + 1], node.depth + 1, home, middle, node.start + len(order))
    if children_pick:
        for child in range(left, left + 2):
            nodes[child].first, nodes[child].last = node.first, node.last


@inner_loop
def direct_gaps(node: Any, left: Any, right: Any, table: Table) -> None:
    """Gaps go where they went in training or, if there were none here, to the heavier side."""
    X, orders, has_ties = table[0], table[1], table[4][node.feature]
    gaps_right = has_ties and np.isnan(X[orders[right.home, right.end - 1], node.feature])
    heavier_left = left.weight > right.weight * (1 + TIE)
    node.missing_left = node.n_gaps_left > 0 or (heavier_left and not gaps_right)


@outer_loop
def mark_rows(targets: np.ndarray, weights: np.ndarray, n_classes: int, is_kept: np.ndarray) -> int:
    """Mark the rows that have a weight, and count them."""
    n_kept, is_stray = 0, False
    for row in range(len(weights)):
        is_kept[row] = weights[row] > 0
        n_kept += is_kept[row]
        is_stray |= not ((targets[row] >= 0) & (targets[row] <= n_classes - 1))
    if is_stray and n_classes:
        raise ValueError("Each target must be the position of a class, from 0 to n_classes - 1.")
    return n_kept


@outer_loop
def note_leaves(nodes: np.ndarray, orders: np.ndarray, leaves: np.ndarray) -> None:
    """Write down the leaf that holds each training row."""
    for index in range(len(nodes)):
        node = nodes[index]
        if node.left == LEAF:
            for row in orders[node.home, node.start : node.end]:
                leaves[row] = index


@loop
def push(heap: np.ndarray, size: int, priority: float, index: int) -> None:
    """Add a node to a binary heap of `size` pairs (priority, node), the highest on top."""
    place = size
    while place and heap[(place - 1) // 2, 0] < priority:
        above = (place - 1) // 2
        heap[place, 0], heap[place, 1], place = heap[above, 0], heap[above, 1], above
    heap[place, 0], heap[place, 1] = priority, index


@loop
def pop(heap: np.ndarray, size: int) -> int:
    """Take the top node off the heap, which leaves `size` pairs."""
    top, place = int(heap[0, 1]), 0
    while 2 * place + 1 < size:
        below = 2 * place + 1
        below += below + 1 < size and heap[below + 1, 0] > heap[below, 0]
        if heap[below, 0] <= heap[size, 0]:
            break
        heap[place, 0], heap[place, 1], place = heap[below, 0], heap[below, 1], below
    heap[place, 0], heap[place, 1] = heap[size, 0], heap[size, 1]
    return top
