"""Grow a decision tree: take the leaf whose split helps the most, split it, and repeat."""

from typing import Any

import numpy as np

from coursekit.trees.compiling import inlined, kernel
from coursekit.trees.exact.splitter import find_best_split, measure_node, split_node
from coursekit.trees.exact.table import SortedTable, sort_table
from coursekit.trees.exact.workspace import Workspace, new_workspace, pop, push
from coursekit.trees.nodes import TIE, WORK_PER_CALL, partition, start_leaf, to_tree
from coursekit.trees.params import TreeParams, check_params
from coursekit.trees.pruning import prune
from coursekit.trees.tree import Tree


@kernel
def grow_tree(
    table: SortedTable, params: TreeParams, work: Workspace, random: Any, n_nodes: int
) -> tuple[int, bool]:
    """Grow the tree in `work.nodes`. Return its number of nodes, and whether it is finished."""
    nodes, queue, work_done = work.nodes, work.queue, 0
    while work_done < WORK_PER_CALL:  # a large tree pauses, so that Ctrl+C can stop it
        # Each new leaf (the root, or two children) finds its best split and joins the queue.
        for index in range(max(0, n_nodes - 2), n_nodes):
            leaf, prediction = nodes[index], work.values[index]
            measure_node(leaf, prediction, params, work)
            if may_split(leaf, params) and find_best_split(
                leaf, prediction, table, params, work, random
            ):
                decrease = leaf.gain * leaf.weight / nodes[0].weight
                if decrease >= params.min_impurity_decrease * (1 - TIE):
                    push(queue, decrease, index)

        n_leaves = (n_nodes + 1) // 2
        if queue.size[0] == 0 or n_leaves == params.max_leaf_nodes:
            return n_nodes, True

        # The leaf whose split lowers the impurity of the tree the most gets two children.
        parent = nodes[pop(queue)]
        split_node(parent, n_nodes, table, params, work)
        n_nodes += 2
        work_done += parent.end_entry - parent.first_entry + len(table.defaults)
    return n_nodes, False


@inlined
def may_split(leaf: Any, params: TreeParams) -> bool:
    """A leaf stays a leaf if it is pure, too deep or too small."""
    n_rows = leaf.stop - leaf.start
    return (
        leaf.impurity > 0 and leaf.depth < params.max_depth and n_rows >= params.min_samples_split
    )


class TreeGrower:
    """Sorts X once, and then grows trees on it for any targets and weights.

    The parameters are those of `DecisionTreeRegressor`, or of `DecisionTreeClassifier` if
    `n_classes` is given. X may hold NaN but no infinity. Threads can share a grower.

    >>> grower = TreeGrower(np.array([[1.0], [2.0], [3.0], [4.0]]), max_depth=1)
    >>> tree, leaves = grower.grow_with_leaves(np.array([0.0, 0.0, 0.0, 8.0]), np.ones(4))
    >>> tree, tree.value[leaves, 0]
    (x[0] ≤ 3.5, array([0., 0., 0., 8.]))
    """

    def __init__(self, X: np.ndarray, n_classes: int = 0, **parameters: Any) -> None:
        self.X, self.n_classes = np.require(X, np.float64, ["C", "W"]), n_classes
        n_rows, n_features = self.X.shape
        self.params = check_params(n_rows, n_features, n_classes, **parameters)
        self.draws_features = self.params.max_features < n_features
        self.table = sort_table(self.X)
        self._idle: list[Workspace] = []

    def grow(
        self,
        targets: np.ndarray,
        weights: np.ndarray,
        seed: int | np.random.Generator | None = None,
        features: np.ndarray | None = None,
    ) -> Tree:
        """A tree for `targets`: numbers, or else positions of classes. Weight 0 leaves a row out.

        `max_features` needs a `seed`. With a seed, ties between features are broken at random.
        The tree uses only `features`, if they are given.
        """
        tree, _ = self._grow(targets, weights, seed, features)
        return tree

    def grow_with_leaves(
        self,
        targets: np.ndarray,
        weights: np.ndarray,
        seed: int | np.random.Generator | None = None,
    ) -> tuple[Tree, np.ndarray]:
        """The same tree, and the leaf of every row of X, those of weight 0 included."""
        tree, leaves = self._grow(targets, weights, seed, None)
        if self.params.ccp_alpha > 0 or np.count_nonzero(weights) < len(weights):
            leaves = tree.apply(self.X)
        return tree, leaves

    def _grow(
        self, targets: np.ndarray, weights: np.ndarray, seed: Any, features: np.ndarray | None
    ) -> tuple[Tree, np.ndarray]:
        self._check(targets, weights, seed)
        params, random = self.params, _UNUSED
        work = memory = self._take_workspace()
        if seed is not None:
            params, random = params._replace(shuffles_features=True), np.random.default_rng(seed)
        if features is not None:
            work = work._replace(usable=np.bincount(features).nonzero()[0].astype(np.uint32))
        start_root(self.table, work, targets, weights)
        n_nodes, is_finished = 1, False
        while not is_finished:
            n_nodes, is_finished = grow_tree(self.table, params, work, random, n_nodes)

        nodes, value = work.nodes[:n_nodes], work.values[:n_nodes].copy()
        leaves = np.empty(len(self.X), np.int64)
        tree = to_tree(nodes, value, nodes["impurity"].copy(), work.rows, leaves)
        self._idle.append(memory)
        return prune(tree, params.ccp_alpha), leaves

    def _take_workspace(self) -> Workspace:
        """Memory that no other thread is using."""
        try:
            return self._idle.pop()
        except IndexError:
            n_outputs = self.n_classes or 1
            return new_workspace(self.table, len(self.X), n_outputs, self.params.max_leaf_nodes)

    def _check(self, targets: np.ndarray, weights: np.ndarray, seed: Any) -> None:
        for column in (targets, weights):
            if column.shape != (len(self.X),):
                raise ValueError(
                    f"Expected one number for each of {len(self.X)} rows; got {column.shape}."
                )
        if self.n_classes and not 0 <= targets.min() <= targets.max() <= self.n_classes - 1:
            raise ValueError(
                "Each target must be the position of a class, from 0 to n_classes - 1."
            )
        if seed is None and self.draws_features:
            raise ValueError("max_features draws features at random, so it needs a seed.")


_UNUSED = np.random.default_rng(0)  # `grow_tree` takes a generator even if it draws nothing


def start_root(
    table: SortedTable, work: Workspace, targets: np.ndarray, weights: np.ndarray
) -> None:
    """Make the tree in the workspace a single leaf, which holds the rows of positive weight."""
    work.targets[:], work.weights[:], work.entries[:] = targets, weights, table.entries
    rows = np.greater(work.weights, 0, out=work.is_left).nonzero()[0]
    if len(rows) == 0:
        raise ValueError("Every sample weight is zero. Give some row a positive weight.")
    work.rows[: len(rows)], work.queue.size[0], root = rows, 0, work.nodes[0]
    start_leaf(root, 0, 0, len(rows))
    root["first_entry"], root["end_entry"] = 0, len(work.entries)
    if len(rows) < len(weights):
        root["end_entry"] = partition(work.entries, work.is_left, work.spare)
