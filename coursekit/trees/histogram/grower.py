"""Grow tree after tree on one binned table, in memory that is set aside once."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from coursekit.trees.histogram.binning import BinnedTable, bin_table
from coursekit.trees.histogram.gain import TIE, Rules
from coursekit.trees.histogram.growing import NODE, Growth, Scratch, grow, harvest, split_node
from coursekit.trees.histogram.sums import SUMS, fill_histogram, round_to_grid, sum_from_left
from coursekit.trees.tree import LEAF, Tree

CELLS_PER_THREAD = 200_000  # with less of the table than this, waking a thread outlasts its work
BLOCK_ROWS = 2000  # how many rows `fill_histogram` takes at a time
ALL_FEATURES = np.empty((1, 0), np.int64)


class GrownTree(NamedTuple):
    """A tree, with what it takes to look into its growth again."""

    tree: Tree
    nodes: np.ndarray  # of NODE, numbered as in the tree
    table: BinnedTable
    rules: Rules
    g: np.ndarray
    h: np.ndarray
    rows: np.ndarray
    barred: np.ndarray


class HistogramGrower:
    """Bins X once. `grow` then serves any gradients and hessians. `close` ends its threads."""

    def __init__(
        self, X: np.ndarray, weights: np.ndarray, max_bin: int, rules: Rules, n_threads: int = 1
    ) -> None:
        n_rows = len(X)
        self.n_threads = max(1, min(n_threads, X.size // CELLS_PER_THREAD))
        self.pool = ThreadPoolExecutor(self.n_threads - 1) if self.n_threads > 1 else None
        self.table = bin_table(X, weights, max_bin, self._map if self.pool else map)
        # A side needs some weight, and rounding must not decide whether it has enough.
        least = max(rules.min_child_weight * (1 - 100 * TIE), 1e-300)
        depth = min(rules.max_depth or n_rows, n_rows)
        self.rules = rules._replace(min_child_weight=least, max_depth=depth)
        self.levels = min(depth, n_rows.bit_length()) + 1  # the smaller child always goes first
        self.growth = Growth(
            np.empty(n_rows, np.int64),
            np.empty(n_rows, np.int64),
            np.empty(2),
            np.empty(n_rows, np.uint32),
            np.empty(n_rows, np.uint32),
            np.zeros(2 * self._most_nodes(n_rows, 0), NODE),
            ALL_FEATURES,
        )
        self.scratch = [new_scratch(self.table, self.levels) for _ in range(self.n_threads)]

    def close(self) -> None:
        if self.pool:
            self.pool.shutdown()

    def grow(
        self,
        g: np.ndarray,
        h: np.ndarray,
        rows: np.ndarray,
        barred: np.ndarray,
        rate: float,
        change: np.ndarray,
    ) -> GrownTree:
        """Grow a tree on `rows`, outside which g and h are 0, and write its output to `change`."""
        table, growth, rules = self.table, self.growth, self.rules
        if barred is not growth.barred:
            growth = self.growth = growth._replace(barred=barred)
        G, growth.grid[0] = round_to_grid(g, growth.g)
        H, growth.grid[1] = round_to_grid(h, growth.h)
        growth.rows[: len(rows)] = rows
        growth.nodes[0] = G, H, 0.0, 0, len(rows), 0, LEAF, 0
        if rules.min_child_weight > H / 2:
            n_nodes = 1
        elif self.pool:
            n_nodes = self._grow_in_threads()
        else:
            scratch = self.scratch[0]
            histogram = histogram_of(table, rows, growth.g, growth.h, scratch)
            sum_from_left(table.features, histogram, growth.grid, G, H, scratch.left[0])
            n_nodes = grow(table, growth, rules, scratch, 0, 1)
        nodes = np.empty(n_nodes, NODE)
        arrays = (
            np.empty(n_nodes, np.int32),
            np.empty(n_nodes),
            np.empty(n_nodes, np.bool_),
            np.empty(n_nodes, np.int32),
            np.empty((n_nodes, 1)),
        )
        harvest(table, growth, rules, rate, nodes, arrays, change)
        tree = Tree(*arrays, weight=nodes["H"], gain=nodes["gain"])
        return GrownTree(tree, nodes, table, rules, g, h, rows, barred)

    def _most_nodes(self, n_rows: int, depth: int) -> int:
        return 2 * min(n_rows, 2 ** min(self.rules.max_depth - depth, 40))

    def _size(self, index: int) -> int:
        node = self.growth.nodes[index]
        return int(node["stop"] - node["start"])

    def _grow_in_threads(self) -> int:
        """Share the rows of the largest nodes among the threads, and then whole subtrees."""
        table, growth, rules = self.table, self.growth, self.rules
        waiting, free = {0: self._sums_in_threads(0)}, 1
        large = self._size(0) / (0.8 * self.n_threads)
        while waiting and self._size(index := max(waiting, key=self._size)) > large:
            left = waiting.pop(index)
            if split_node(table, growth, rules, index, left, self.scratch[0].gains, free):
                if growth.nodes[free]["depth"] < rules.max_depth:
                    smaller, larger = sorted((free, free + 1), key=self._size)
                    waiting[smaller] = self._sums_in_threads(smaller)
                    waiting[larger] = np.subtract(left, waiting[smaller], out=left)
                free += 2
            if len(waiting) > 4 * self.n_threads:  # each one holds a histogram's worth of memory
                break
        n_nodes, subtrees = free, []
        for index in sorted(waiting, key=self._size, reverse=True):
            subtrees.append((index, free))
            free += self._most_nodes(self._size(index), int(growth.nodes[index]["depth"]))
        queue = iter(subtrees)

        def grow_subtrees(scratch: Scratch) -> int:
            n_grown = 0
            for top, first in queue:
                scratch.left[0] = waiting[top]
                n_grown += grow(table, growth, rules, scratch, top, first) - first
            return n_grown

        return n_nodes + sum(self._in_threads(grow_subtrees, self.scratch))

    def _sums_in_threads(self, index: int) -> np.ndarray:
        table, growth = self.table, self.growth
        node, size = growth.nodes[index], self._size(index)
        rows = growth.rows[node["start"] : node["stop"]]
        n_parts = max(1, min(self.n_threads, size * table.slots.shape[1] // CELLS_PER_THREAD))

        def fill(k: int) -> np.ndarray:
            part = rows[k * size // n_parts : (k + 1) * size // n_parts]
            return histogram_of(table, part, growth.g, growth.h, self.scratch[k]).view(np.int64)

        histogram, *others = self._in_threads(fill, range(n_parts))
        for other in others:
            histogram += other
            other.fill(0)
        left = np.empty((2, len(table.candidates)))
        sum_from_left(table.features, histogram.view(SUMS), growth.grid, node["G"], node["H"], left)
        return left

    def _map(self, work: Callable[[int], Any], items: range) -> list[Any]:
        shares = np.array_split(items, self.n_threads)
        results = self._in_threads(lambda share: [work(item) for item in share], shares)
        return [result for share in results for result in share]

    def _in_threads(self, work: Callable[[Any], Any], parts: Sequence[Any]) -> list[Any]:
        assert self.pool is not None
        others = [self.pool.submit(work, part) for part in parts[1:]]
        return [work(parts[0]), *(other.result() for other in others)]


def histogram_of(
    table: BinnedTable, rows: np.ndarray, g: np.ndarray, h: np.ndarray, scratch: Scratch
) -> np.ndarray:
    """The scratch's histogram, filled with these rows."""
    fill_histogram(table.slots, table.offsets, rows, g, h, scratch.histogram, scratch.terms)
    return scratch.histogram


def new_scratch(table: BinnedTable, levels: int) -> Scratch:
    """Working memory for a stack of so many nodes."""
    n_candidates = len(table.candidates)
    return Scratch(
        np.zeros(table.n_slots, SUMS),
        np.empty(BLOCK_ROWS, SUMS),
        np.empty(n_candidates),
        np.empty(levels, np.int64),
        np.empty((levels, 2, n_candidates)),
    )
