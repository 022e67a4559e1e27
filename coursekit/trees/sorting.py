"""Sort each feature once, and keep the rows sorted as they pass down a tree."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias

import numpy as np

from coursekit.trees.compiling import inner_loop, loop, outer_loop

# (X, orders, place, is_high, has_ties, lists). orders[place[j]] lists the rows by feature j, gaps
# last, and each node owns one stretch of every list. A feature with only two values, such as a
# one-hot column, needs no list: its place is negative, and is_high[place[j]] sorts any rows in one
# pass. The last list belongs to no feature. It holds the rows of nodes that have no other home.
#
# A small node that tries few of the features gets no stretches of its own: it is quicker to pick
# its rows out of an ancestor's. Rows are picked from `lists`, which is usually `orders` itself.
# But in a tree with few leaves every node picks, so `lists` can be the sorted table, uncopied, and
# `orders` only the last list.
Table: TypeAlias = tuple[np.ndarray, ...]
CELLS_FOR_THREADS = 500_000
UNSORTED, TIED, RISING = range(3)


def sort_table(X: np.ndarray, n_threads: int = 1) -> Table:
    """All the sorting that trees on X will ever need: (orders, place, is_high, has_ties)."""
    high = np.empty(X.shape[1])
    find_two_values(X, high)
    is_binary = ~np.isnan(high)
    listed, binary = np.flatnonzero(~is_binary), np.flatnonzero(is_binary)
    place, has_ties = np.empty(X.shape[1], np.int64), np.ones(X.shape[1], bool)
    place[listed], place[binary] = np.arange(len(listed)), np.arange(-len(binary), 0)
    is_high = np.empty((0, len(X)), bool)
    if len(binary):
        is_high = np.ascontiguousarray(np.equal(X, high).T[binary])
    orders = np.empty((len(listed) + 1, len(X)), np.uint32)
    orders[-1], width = np.arange(len(X)), max(1, 2**13 // len(X))

    def sort_some(start: int) -> None:
        chosen = listed[start : start + width]
        orders[start : start + len(chosen)], has_ties[chosen] = sort_columns(X.T[chosen])

    starts = range(0, len(listed), width)
    if n_threads > 1 and orders.size > CELLS_FOR_THREADS:
        with ThreadPoolExecutor(n_threads) as pool:
            list(pool.map(sort_some, starts))
    else:
        list(map(sort_some, starts))
    return orders, place, is_high, has_ties


def sort_columns(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column: its rows from smallest to largest, gaps last, and whether it has ties.

    Sorting values is several times faster than sorting rows. So each value carries the number of
    its row in place of its last digits, and the few that this puts out of order are mended.
    """
    keys = np.fmin(columns, np.finfo(float).max, order="C")
    bits, row_bits = keys.view(np.uint64), np.uint64(2 ** columns.shape[1].bit_length() - 1)
    bits &= ~row_bits
    bits |= np.arange(columns.shape[1], dtype=np.uint64)
    keys.sort()
    orders = np.bitwise_and(bits, row_bits, out=bits).astype(np.uint32)
    columns, state = np.ascontiguousarray(columns), np.empty(len(columns), np.int64)
    check_order(columns, orders, state)
    if len(unsorted := np.flatnonzero(state == UNSORTED)):
        for j in unsorted:
            orders[j] = orders[j, columns[j, orders[j]].argsort(kind="stable")]
        check_order(columns, orders, state)
    return orders, state == TIED


@outer_loop
def check_order(columns: np.ndarray, orders: np.ndarray, state: np.ndarray) -> None:
    """Write the state of each column in its order. A gap counts as a tie."""
    for j in range(len(columns)):
        before = columns[j, orders[j, 0]]
        rises, falls = before == before, False
        for k in range(1, orders.shape[1]):
            x = columns[j, orders[j, k]]
            rises &= x > before
            falls |= (x < before) | ((before != before) & (x == x))
            before = x
        state[j] = UNSORTED if falls else RISING if rises else TIED


@outer_loop
def find_two_values(X: np.ndarray, high: np.ndarray) -> None:
    """Write the larger value of each feature that has at most two and no gap, and else NaN."""
    for feature in range(X.shape[1]):
        one = other = X[0, feature]
        for row in range(len(X)):
            x = X[row, feature]
            if (x != one) & (x != other):
                if one != other or np.isnan(x):
                    one = other = np.nan
                    break
                other = x
        high[feature] = max(one, other)


@loop
def same(a: float, b: float) -> bool:
    """Whether no cut can fall between two values. Gaps count as one value."""
    return a == b or (a != a and b != b)


@loop
def partition(order: np.ndarray, is_left: np.ndarray, middle: int, spare: np.ndarray) -> None:
    """Move the left rows to before `middle`. Both sides keep their order, and so stay sorted."""
    n_left = n_right = np.uint64(0)
    for position in range(len(order)):
        row = order[position]
        goes_left = np.uint64(is_left[row])
        order[n_left] = spare[n_right] = row  # writing both is faster than choosing
        n_left, n_right = n_left + goes_left, n_right + (np.uint64(1) - goes_left)
    for k in range(len(order) - middle):
        order[np.uint64(middle + k)] = spare[k]


@inner_loop
def share_out(node: Any, table: Table, is_left: np.ndarray, spare: np.ndarray) -> None:
    """Divide each sorted list between a node's children, so that nothing is sorted again."""
    orders, place = table[1], table[2]
    for feature in range(len(place)):
        if place[feature] >= 0 and feature != node.feature:
            order = orders[place[feature], node.start : node.end]
            partition(order, is_left, node.n_left + node.n_gaps_left, spare)


@loop
def high_rows_first(rows: np.ndarray, is_high: np.ndarray, order: np.ndarray) -> np.int64:
    """Sort `rows` into `order` by a feature with two values, downwards. Count the high ones."""
    n_high, n_rows = np.uint64(0), len(rows)
    for k in range(n_rows):
        row = rows[k]
        order[n_high] = order[np.uint64(n_rows - 1 - k) + n_high] = row  # faster than choosing
        n_high += np.uint64(is_high[row])
    return np.int64(n_high)


@loop
def move_gaps_first(x: np.ndarray, order: np.ndarray, moved: np.ndarray) -> int:
    """Copy `order`, whose gaps come last, with the gaps first. Returns how many there are."""
    n_rows, n_gaps = len(order), 0
    while n_gaps < n_rows and np.isnan(x[order[n_rows - 1 - n_gaps]]):
        n_gaps += 1
    for k in range(n_rows):
        moved[k] = order[k - n_gaps]
    return n_gaps


@outer_loop
def keep_rows(orders: np.ndarray, is_kept: np.ndarray, kept: np.ndarray) -> None:
    """Copy each sorted list without the rows that are left out."""
    for place in range(len(kept)):
        pick(orders[place], is_kept, kept[place])


@loop
def pick(order: np.ndarray, is_kept: np.ndarray, kept: np.ndarray) -> None:
    """Fill `kept` with the rows of `order` that are marked."""
    n_kept = np.uint64(0)
    for position in range(len(order)):
        kept[n_kept] = row = order[position]
        n_kept += np.uint64(is_kept[row])
        if n_kept == np.uint64(len(kept)):
            break


@loop
def mark_only(rows: np.ndarray, among: np.ndarray, marks: np.ndarray) -> None:
    """Mark these rows, and none of the others that they are among."""
    for k in range(len(among)):
        marks[among[k]] = False
    for k in range(len(rows)):
        marks[rows[k]] = True
