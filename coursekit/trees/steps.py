"""A tree's growth, split by split. Each step is a view of the finished tree's first nodes."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from coursekit.tracing import Step
from coursekit.trees.compiling import outer_loop
from coursekit.trees.growth import pop, push
from coursekit.trees.impurity import VARIANCE
from coursekit.trees.sorting import move_gaps_first, same, sort_columns
from coursekit.trees.splits import allowed_cuts, measure, new_tally, sweep, threshold_at
from coursekit.trees.text import Names
from coursekit.trees.tree import LEAF, Tree


def best_first(tree: Any) -> Tree:
    """The same tree, numbered as if each split had been the most useful one on offer.

    A node's split does not depend on when it is made, and growing in this order would be slower.
    """
    order, left = np.zeros(tree.n_nodes, np.int64), np.full(tree.n_nodes, LEAF, np.int32)
    _rank_nodes(tree.left, tree.weight * tree.gain, np.empty((tree.n_leaves, 2)), order, left)
    moved = {name: array.take(order, axis=0) for name, array in _arrays(tree).items()}
    return Tree(**moved | {"left": left})


@outer_loop
def _rank_nodes(
    old_left: np.ndarray, merit: np.ndarray, queue: np.ndarray, order: np.ndarray, left: np.ndarray
) -> None:
    n_queued: Any = np.int64(0)
    for node in range(len(order)):
        if old_left[order[node]] != LEAF:
            push(queue, n_queued, merit[order[node]], node)
            n_queued += 1
        if node % 2 == 0 and n_queued:  # both new children are queued, so make the next split
            n_queued -= 1
            parent = pop(queue, n_queued)
            left[parent] = node + 1
            order[node + 1], order[node + 2] = old_left[order[parent]], old_left[order[parent]] + 1


def _arrays(tree: Tree) -> dict[str, np.ndarray]:
    return {field.name: getattr(tree, field.name) for field in fields(tree)}


def first_splits(tree: Tree, n_splits: int) -> Tree:
    """A grown tree as it stood after `n_splits` splits."""
    n_nodes = 2 * n_splits + 1
    if n_nodes == tree.n_nodes:
        return tree
    part = {name: array[:n_nodes].copy() for name, array in _arrays(tree).items()}
    later = part["left"] >= n_nodes
    part["feature"][later] = part["left"][later] = LEAF
    part["threshold"][later] = part["gain"][later] = part["missing_left"][later] = 0
    return Tree(**part)


@dataclass(frozen=True, eq=False)
class Candidates:
    """The splits that a node could make, by feature and then by threshold."""

    feature: np.ndarray
    threshold: np.ndarray
    missing_left: np.ndarray  # a feature with gaps in this node is swept once each way
    gain: np.ndarray


@dataclass(frozen=True, eq=False)
class Growth:
    """What all the steps of one fit share: the data, the rules and the finished tree."""

    X: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    rules: Any
    feature_names: Names
    tree: Any

    @cached_property
    def parents(self) -> np.ndarray:
        """The node that each split divided."""
        inner = np.flatnonzero(self.tree.left != LEAF)
        return inner[self.tree.left[inner].argsort()]

    def describe(self, n_splits: int) -> dict[str, Any]:
        tree, node = self.tree, int(self.parents[n_splits - 1]) if n_splits else 0
        return {
            "node": node,
            "depth": int(tree.depths[node]),
            "weight": float(tree.weight[node]),
            "impurity": float(tree.impurity[node]),
            "rule": tree.rule(node, self.feature_names) if n_splits else "no split yet",
            "feature": int(tree.feature[node]) if n_splits else LEAF,
            "threshold": float(tree.threshold[node]) if n_splits else np.nan,
            "missing_left": bool(n_splits and tree.missing_left[node]),
            "gain": float(tree.gain[node]) if n_splits else 0.0,
        }

    def candidates(self, rows: np.ndarray) -> Candidates:
        rules, X, n_rows = self.rules, self.X[rows], len(rows)
        orders, targets, weights = sort_columns(X.T)[0], self.targets[rows], self.weights[rows]
        value = np.empty(rules.n_outputs)
        tally = new_tally(0 if rules.criterion == VARIANCE else rules.n_outputs)
        terms, gains, moved = np.empty((n_rows, 2)), np.empty(n_rows), np.empty_like(orders[0])
        weight, impurity = measure(
            orders[0], targets, weights, rules.criterion, value, terms, tally
        )
        min_share = rules.min_leaf_share * self.tree.weight[0] / weight
        found = []
        for feature, (x, gaps_last) in enumerate(zip(X.T, orders, strict=True)):
            n_gaps = move_gaps_first(x, gaps_last, moved)
            for n_gaps_left, order in {n_gaps: moved, 0: gaps_last}.items():
                sweep(order, terms, rules.criterion, impurity, tally, gains)
                first, stop = allowed_cuts(order, terms, rules.min_samples_leaf, min_share)
                for cut in range(max(first, n_gaps_left), stop):
                    if not same(low := x[order[cut]], high := x[order[cut + 1]]):
                        gain = max(gains[cut], 0.0)
                        found.append((feature, threshold_at(low, high), n_gaps_left > 0, gain))
        table = np.array(sorted(found), dtype="i8, f8, ?, f8")
        return Candidates(*(table[f"f{k}"] for k in range(4)))


@dataclass(frozen=True, eq=False, init=False)
class TreeStep(Step):
    """The tree has `n_splits` splits. The last divided `node`, and lowered its impurity by `gain`.

    Step 0 is the root, still a leaf. Split k sends the rows that satisfy `rule` to node 2k − 1
    and the others to node 2k. Everything is looked up when it is asked for.
    """

    n_splits: int
    node: int
    depth: int
    weight: float
    impurity: float
    rule: str
    feature: int
    threshold: float
    missing_left: bool
    gain: float

    def __init__(self, n_splits: int, growth: Growth) -> None:
        known = self.__dict__
        known["n_splits"] = n_splits
        known["_growth"] = growth

    def __getattr__(self, name: str) -> Any:
        if name not in self.__dataclass_fields__:
            raise AttributeError(f"A TreeStep has no {name!r}.")
        self.__dict__.update(self._growth.describe(self.n_splits))
        return self.__dict__[name]

    @property
    def tree(self) -> Tree:
        """The tree after this split."""
        return first_splits(self._growth.tree, self.n_splits)

    @property
    def rows(self) -> np.ndarray:
        """The training rows in `node`."""
        growth = self._growth
        before = first_splits(growth.tree, max(self.n_splits - 1, 0))
        return np.flatnonzero((before.apply(growth.X) == self.node) & (growth.weights > 0))

    def candidates(self) -> Candidates:
        """Every allowed split of `node` with its gain, from the sweep that training used.

        With `max_features`, training saw only some of these features.
        """
        return self._growth.candidates(self.rows)
