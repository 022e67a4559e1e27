"""The one tree structure that stumps, trees, forests and boosters share."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coursekit.checks import check_number
from coursekit.trees.compiling import outer_loop
from coursekit.trees.text import Names, rule_text, tree_text
from coursekit.trees.walking import LEAF, Walker

__all__ = ["LEAF", "Tree", "sum_trees", "threshold_between"]
ROWS_PER_THREAD = 2000  # fewer are predicted before a thread has started


@dataclass(frozen=True, eq=False)
class Tree:
    """A binary tree as parallel arrays, with one entry for each node. Node 0 is the root.

    A row goes to `left[node]` if its `feature[node]` is at most `threshold[node]`, and otherwise
    to the node just after that one. A missing value goes left if `missing_left[node]`. At a leaf,
    `feature` is `LEAF` and `value[node]` is the answer: one number for each output.

    A grower may also record each node's training `weight`, its `impurity`, and the `gain` of
    its split, which is 0 at a leaf.
    """

    feature: np.ndarray  # int32
    threshold: np.ndarray
    missing_left: np.ndarray
    left: np.ndarray  # int32
    value: np.ndarray  # (nodes, outputs)
    weight: np.ndarray | None = None
    impurity: np.ndarray | None = None
    gain: np.ndarray | None = None

    @property
    def n_nodes(self) -> int:
        return len(self.feature)

    @property
    def n_leaves(self) -> int:
        return (self.n_nodes + 1) // 2

    @cached_property
    def n_columns(self) -> int:
        """How many columns X needs: enough to hold the last feature that the tree asks about."""
        return int(self.feature.max()) + 1

    @cached_property
    def depths(self) -> np.ndarray:
        """How many questions lead to each node."""
        depths, level = np.zeros(self.n_nodes, np.int64), np.array([0])
        while len(parents := level[self.feature[level] != LEAF]):
            level = np.concatenate([self.left[parents], self.left[parents] + 1])
            depths[level] = depths[parents[0]] + 1
        return depths

    @property
    def depth(self) -> int:
        return int(self.depths.max())

    def apply(self, X: np.ndarray) -> np.ndarray:
        """The leaf that each row of X reaches."""
        return Walker(_table(X, self.n_columns)).find_leaves(self).astype(np.int64)

    def predict(self, X: np.ndarray) -> np.ndarray:
        """The value of the leaf that each row of X reaches."""
        return self.value.take(self.apply(X), axis=0)

    def rule(self, node: int = 0, feature_names: Names = None, *, left: bool = True) -> str:
        """What sends a row from `node` to its left child, or else to its right one."""
        node = check_number("node", node, at_least=0, below=self.n_nodes, whole=True)
        if self.feature[node] == LEAF:
            raise ValueError(f"Node {node} is a leaf, so it has no rule.")
        return rule_text(self, node, feature_names, left=left)

    def to_text(
        self, feature_names: Names = None, class_names: Names = None, max_depth: int | None = None
    ) -> str:
        """The rules as an indented list, down to `max_depth`. Thresholds are never rounded."""
        return tree_text(self, feature_names, class_names, max_depth)

    def __repr__(self) -> str:
        if self.n_nodes == 1:
            return "1 leaf"
        root = rule_text(self, 0, None, left=True)
        return root if self.n_nodes == 3 else f"{root}, … ({self.n_leaves} leaves)"


def sum_trees(
    trees: Sequence[Tree],
    X: np.ndarray,
    scales: Sequence[float] | np.ndarray | float = 1.0,
    n_outputs: int | None = None,
    n_threads: int = 1,
) -> np.ndarray:
    """Σₜ scaleₜ · treeₜ(x) for each row x of X, with one column for each output.

    `scales` is one number, or one for each tree. Give `n_outputs` if there may be no tree. Threads
    share the rows of a large job.
    """
    X = _table(X, max([tree.n_columns for tree in trees], default=0))
    total = np.zeros((len(X), n_outputs or trees[0].value.shape[1]))
    if {tree.value.shape[1] for tree in trees} - {total.shape[1]}:
        raise ValueError(f"Every tree must have {total.shape[1]} outputs.")
    factors = np.full(len(trees), scales, dtype=np.float64).tolist()
    # Small trees take turns on rows that are still in the cache. A large tree stays there itself.
    chunk = max(2048, 8 * trees[0].n_nodes) if trees else 2048
    n_parts = max(1, min(n_threads, len(X) // ROWS_PER_THREAD)) if len(trees) >= 10 else 1

    def add_up(rows: np.ndarray, totals: np.ndarray) -> None:
        for start in range(0, len(rows), chunk):
            walker, sums = Walker(rows[start : start + chunk]), totals[start : start + chunk]
            for tree, scale in zip(trees, factors, strict=True):
                walker.add(tree, scale, sums)

    if n_parts == 1:
        add_up(X, total)
    else:
        with ThreadPoolExecutor(n_parts) as pool:
            list(pool.map(add_up, np.array_split(X, n_parts), np.array_split(total, n_parts)))
    return total


def _table(X: np.ndarray, n_columns: int) -> np.ndarray:
    X = np.require(X, np.float64, ["C", "W"])
    if X.ndim != 2 or X.shape[1] < n_columns:
        raise ValueError(f"X must be a table of at least {n_columns} columns.")
    return X


@outer_loop
def threshold_between(low: float, high: float) -> float:
    """A threshold that keeps `low` on the left and `high` on the right: halfway, if it exists."""
    middle = low / 2 + high / 2
    if abs(middle) < 1e6:  # between 0.1 and 0.2 take 0.15, not 0.15000000000000002
        decimal = np.rint(middle * 1e9) / 1e9
        if abs(decimal - middle) <= 1e-15 * max(abs(low), abs(high)):
            middle = decimal
    return middle if low <= middle < high else low
