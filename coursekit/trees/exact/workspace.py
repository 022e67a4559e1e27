"""The memory in which one tree grows, with its priority queue of leaves."""

from typing import NamedTuple

import numpy as np

from coursekit.trees.compiling import inlined
from coursekit.trees.exact.table import SortedTable
from coursekit.trees.nodes import node_dtype

# A node also owns the slice `entries[first_entry:end_entry]`, which holds its part of every sorted
# list. Its best split separates the first `n_moved` rows of `best_list` from the other rows.
NODE = node_dtype(
    impurity="f8", first_entry="i8", end_entry="i8", best_feature="i4", best_list="i4", n_moved="i4"
)


class PriorityQueue(NamedTuple):
    """A binary heap of nodes, with the highest priority first. It holds `size[0]` of them."""

    priorities: np.ndarray
    nodes: np.ndarray
    size: np.ndarray


class Workspace(NamedTuple):
    """Every array that the growth of a tree writes to. It serves one tree after another."""

    nodes: np.ndarray  # of NODE
    values: np.ndarray  # each node's mean, or its class proportions
    queue: PriorityQueue
    targets: np.ndarray
    weights: np.ndarray
    rows: np.ndarray
    entries: np.ndarray
    usable: np.ndarray  # the features that this tree may use, in rising order
    features: np.ndarray  # those that vary in the node that is being searched
    feature_starts: np.ndarray  # where their lists start and stop among that node's entries
    feature_stops: np.ndarray
    terms: np.ndarray  # what each row adds to a side of a split
    gains: np.ndarray  # of the splits of one sorted list
    class_buffers: np.ndarray
    is_left: np.ndarray
    spare: np.ndarray


def new_workspace(table: SortedTable, n_rows: int, n_outputs: int, max_leaves: int) -> Workspace:
    """Allocate the memory for trees of up to `max_leaves` leaves."""
    n_nodes, n_entries, n_features = 2 * max_leaves - 1, len(table.entries), len(table.defaults)
    return Workspace(
        nodes=np.empty(n_nodes, NODE),
        values=np.empty((n_nodes, n_outputs)),
        queue=PriorityQueue(
            np.empty(max_leaves), np.empty(max_leaves, np.int64), np.zeros(1, np.int64)
        ),
        targets=np.empty(n_rows),
        weights=np.empty(n_rows),
        rows=np.empty(n_rows, np.int64),
        entries=np.empty(n_entries, np.int64),
        usable=np.arange(n_features, dtype=np.uint32),
        features=np.empty(n_features, np.uint32),
        feature_starts=np.empty(n_features, np.int64),
        feature_stops=np.empty(n_features, np.int64),
        terms=np.empty((n_rows, 2)),
        gains=np.empty(n_rows),
        class_buffers=np.empty((3, n_outputs)),
        is_left=np.empty(n_rows, bool),
        spare=np.empty(max(n_rows, n_entries), np.int64),
    )


@inlined
def push(queue: PriorityQueue, priority: float, node: int) -> None:
    """Add a node to the queue."""
    priorities, nodes, place = queue.priorities, queue.nodes, queue.size[0]
    queue.size[0] += 1
    while place and priorities[(place - 1) >> 1] < priority:
        above = (place - 1) >> 1
        priorities[place], nodes[place], place = priorities[above], nodes[above], above
    priorities[place], nodes[place] = priority, node


@inlined
def pop(queue: PriorityQueue) -> int:
    """Remove the node with the highest priority from the queue, and return it."""
    queue.size[0] -= 1
    priorities, nodes, last = queue.priorities, queue.nodes, queue.size[0]
    top, place = nodes[0], 0
    while 2 * place + 1 < last:
        below = 2 * place + 1
        below += priorities[below + 1] > priorities[below]
        if priorities[below] <= priorities[last]:
            break
        priorities[place], nodes[place], place = priorities[below], nodes[below], below
    priorities[place], nodes[place] = priorities[last], nodes[last]
    return top
