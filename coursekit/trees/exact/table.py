"""The training rows as sorted lists, which stay sorted while they pass down a tree.

Write a feature's values in rising order, and remove its default value (see `columns`). Two lists
remain. The *rising* list starts at the lowest value. The *falling* list starts at the highest:

    values     1 2 5 5 5 5 8 9 NaN         rising list   1 2
    default    5                           falling list  NaN 9 8

One side of every possible split is then the beginning of one of these lists. A feature with
missing values has a second pair of lists, in which NaN counts as the lowest value.

All lists lie in one array of *entries*. An entry is one integer that holds a row and the rank of
that row's value. Ranks rise from list to list, and equal values in a list have the same rank.
"""

from typing import NamedTuple

import numpy as np

from coursekit.trees.columns import SortedColumns, sort_columns
from coursekit.trees.compiling import inlined, kernel


class SortedTable(NamedTuple):
    """A table as the exact grower sees it."""

    entries: np.ndarray
    values: np.ndarray  # the value that each rank stands for
    defaults: np.ndarray  # the value that each feature's lists leave out
    first_list: np.ndarray  # feature j has the lists from first_list[j] up to first_list[j + 1]
    first_rank: np.ndarray  # list k has the ranks from first_rank[k] up to first_rank[k + 1]
    end_rank: np.ndarray  # the first rank after the lists of each feature


def sort_table(X: np.ndarray) -> SortedTable:
    """Do all the sorting that trees on X will ever need."""
    columns = sort_columns(X)
    lengths = np.diff(columns.starts)
    n_pairs = np.ones(len(lengths), np.int64)
    n_pairs[lengths > 0] += np.isnan(columns.values[columns.starts[1:][lengths > 0] - 1])
    first_list, end_rank = np.append(0, 2 * n_pairs.cumsum()), (n_pairs * lengths).cumsum()
    table = SortedTable(
        entries=np.empty(end_rank[-1], np.int64),
        values=np.empty(end_rank[-1]),
        defaults=columns.defaults,
        first_list=first_list,
        first_rank=np.zeros(first_list[-1] + 1, np.int64),
        end_rank=end_rank,
    )
    _write_lists(columns, table)
    return table


@kernel
def _write_lists(columns: SortedColumns, table: SortedTable) -> None:
    position = 0
    for j in range(len(columns.defaults)):
        values = columns.values[columns.starts[j] : columns.starts[j + 1]]
        rows = columns.rows[columns.starts[j] : columns.starts[j + 1]]
        n_low = n_missing = 0
        for k in range(len(values)):
            n_low += values[k] < columns.defaults[j]
            n_missing += np.isnan(values[k])
        for index in range(table.first_list[j], table.first_list[j + 1]):
            # NaN is at the end of `values`, so negative positions put it first.
            lowest = -n_missing if index >= table.first_list[j] + 2 else 0
            highest = lowest + len(values) - 1
            rank, previous = position, np.inf
            for k in range(highest + 1 - n_low if is_falling(index) else n_low - lowest):
                source = highest - k if is_falling(index) else lowest + k
                value = values[source]
                if value != previous and not (np.isnan(value) and np.isnan(previous)):
                    rank = position
                table.entries[position] = rank << 32 | np.int64(rows[source])
                table.values[position] = value
                position, previous = position + 1, value
            table.first_rank[index + 1] = position


@inlined
def is_falling(list_index: int) -> bool:
    """Lists come in pairs: first the rising one, then the falling one."""
    return list_index & 1 == 1


@inlined
def rank_of(entry: int) -> int:
    """The upper 32 bits of an entry."""
    return entry >> 32


@inlined
def find_rank(entries: np.ndarray, rank: int, start: int, stop: int) -> int:
    """The first position in `entries[start:stop]` with at least this rank, by binary search."""
    if start == stop or rank_of(entries[np.uint64(start)]) >= rank:
        return start
    if rank_of(entries[np.uint64(stop - 1)]) < rank:
        return stop
    length = stop - start
    while length > 1:
        half = length >> 1
        start += half * (rank_of(entries[np.uint64(start + half)]) < rank)
        length -= half
    return start + 1
