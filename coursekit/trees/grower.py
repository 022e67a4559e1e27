"""Sort a table once, then grow any number of exact trees on it."""

from typing import Any, NamedTuple

import numpy as np

from coursekit.trees.growth import grow_nodes, mark_rows, note_leaves
from coursekit.trees.settings import LARGEST_SEED, rulebook
from coursekit.trees.sorting import keep_rows, sort_table
from coursekit.trees.splits import NODE, new_tally
from coursekit.trees.tree import Tree

# With so few leaves on so large a table, it is worth some time to save a copy of the sorted lists.
FEW_LEAVES, MANY_CELLS = 8, 250_000
# Where a node tries one feature in k, picking pays once it has no more than PICKING × (k − 1) rows.
PICKING = 12


class Room(NamedTuple):
    """The memory that one tree grows in. From `terms` on, it is the loops' `Work`."""

    orders: np.ndarray
    nodes: np.ndarray
    values: np.ndarray
    queue: np.ndarray
    terms: np.ndarray
    gains: np.ndarray
    tally: np.ndarray | None
    spare: np.ndarray
    marks: np.ndarray
    picked: np.ndarray


class TreeGrower:
    """Grows trees on X, which is sorted once, for any targets and weights.

    The settings are those of `DecisionTreeRegressor`, or of `DecisionTreeClassifier` if
    `n_classes` is given. X may hold NaN but no infinity. Threads can share a grower;
    `n_threads` is for the sort.

    >>> grower = TreeGrower(np.array([[1.0], [2.0], [3.0], [4.0]]), max_depth=1)
    >>> tree, leaves = grower.grow_with_leaves(np.array([0.0, 0.0, 0.0, 8.0]), np.ones(4))
    >>> tree, tree.value[leaves, 0]
    (x[0] ≤ 3.5, array([0., 0., 0., 8.]))
    """

    def __init__(
        self,
        X: np.ndarray,
        n_classes: int = 0,
        *,
        n_threads: int = 1,
        **settings: Any,
    ) -> None:
        self.X = np.require(X, np.float64, ["C", "W"])
        n_rows, n_features = X.shape
        self.rules = rulebook(n_rows, n_features, n_classes, **settings)
        rules = self.rules[0]
        self.n_classes, self.n_outputs = n_classes, n_classes or 1
        self.draws_features = bool(rules["max_features"] < n_features)
        self.most_leaves = min(int(rules["max_leaves"]), 2 ** min(int(rules["max_depth"]), 40))
        self.features = np.arange(n_features)
        self.orders, *self.lookups = sort_table(self.X, n_threads)
        self.picks_rows = self.most_leaves <= FEW_LEAVES and self.orders.size > MANY_CELLS
        spared = (len(self.orders) - 1) // int(rules["max_features"]) - 1
        rules["pick_within"] = n_rows if self.picks_rows else max(0, PICKING * spared)
        self.idle_rooms: list[Room] = []

    def grow(
        self,
        targets: np.ndarray,
        weights: np.ndarray,
        seed: int | None = None,
        features: np.ndarray | None = None,
        *,
        last: bool = False,
    ) -> Tree:
        """A tree for `targets`: numbers, or else positions of classes. Weight 0 leaves a row out.

        A `seed` shuffles the features at each node, which `max_features` needs; without one,
        the first feature wins a tie. Only `features` are used, if given. The `last` tree may use
        up the sorted lists, which saves a copy of them.
        """
        room = self._room()
        n_nodes, _ = self._grow(room, targets, weights, seed, features, last)
        nodes, values = room.nodes[:n_nodes], room.values[:n_nodes]
        if last:
            del room, self.orders, _  # before the tree's arrays, which would raise the peak
            return _harvest(nodes, values)
        tree = _harvest(nodes, values)
        self.idle_rooms.append(room)
        return tree

    def grow_with_leaves(
        self, targets: np.ndarray, weights: np.ndarray, seed: int | None = None
    ) -> tuple[Tree, np.ndarray]:
        """The same tree, and the leaf of every row of X, those of weight 0 included."""
        room = self._room()
        n_nodes, orders = self._grow(room, targets, weights, seed, None, False)
        tree = _harvest(room.nodes[:n_nodes], room.values[:n_nodes])
        if orders.shape[1] < len(self.X):
            leaves = tree.apply(self.X)
        else:
            note_leaves(room.nodes[:n_nodes], orders, leaves := np.empty(len(self.X), np.int64))
        self.idle_rooms.append(room)
        return tree, leaves

    def _room(self) -> Room:
        """Memory that no other thread is using. It serves tree after tree."""
        try:
            return self.idle_rooms.pop()
        except IndexError:
            pass
        n_rows, most_nodes = len(self.X), 2 * self.most_leaves - 1
        return Room(
            np.empty(n_rows * (1 if self.picks_rows else len(self.orders)), np.uint32),
            np.empty(most_nodes, NODE),
            np.empty((most_nodes, self.n_outputs)),
            np.empty((self.most_leaves, 2)),
            np.empty((n_rows, 2)),
            np.empty(n_rows),
            new_tally(self.n_classes),
            np.empty(n_rows, np.uint32),
            np.empty(n_rows, bool),
            np.empty(n_rows, np.uint32),
        )

    def _grow(
        self,
        room: Room,
        targets: np.ndarray,
        weights: np.ndarray,
        seed: int | None,
        features: np.ndarray | None,
        last: bool,
    ) -> tuple[int, np.ndarray]:
        """Grow a tree in the room. Return its number of nodes, and the lists of their rows."""
        n_rows, (memory, nodes, values, queue, *work) = len(self.X), room
        targets, weights = _column(targets, n_rows), _column(weights, n_rows)
        if seed is None and self.draws_features:
            raise ValueError("max_features draws features at random, so it needs a seed.")
        n_kept = mark_rows(targets, weights, self.n_classes, room.marks)
        if n_kept == 0:
            raise ValueError("Every sample weight is zero. Give some row a positive weight.")
        orders = memory[: len(memory) // n_rows * n_kept].reshape(-1, n_kept)
        if n_kept < n_rows or self.picks_rows:
            keep_rows(self.orders, room.marks, orders)
        elif last:
            orders = self.orders
        else:
            orders[:] = self.orders
        table = self.X, orders, *self.lookups, self.orders if self.picks_rows else orders
        work.append(self.features.copy() if features is None else self.features[features])
        seed = 0 if seed is None else 1 + int(seed) * 2654435761 % LARGEST_SEED
        rest = seed, nodes, values, queue, tuple(work)
        return grow_nodes(table, targets, weights, self.rules, *rest), orders


def _harvest(nodes: np.ndarray, values: np.ndarray) -> Tree:
    return Tree(
        nodes["feature"].copy(),
        nodes["threshold"].copy(),
        nodes["missing_left"].copy(),
        nodes["left"].copy(),
        values.copy(),
        nodes["weight"].copy(),
        nodes["impurity"].copy(),
        nodes["gain"].copy(),
    )


def _column(values: np.ndarray, n_rows: int) -> np.ndarray:
    values = np.ascontiguousarray(values, np.float64)
    if values.shape != (n_rows,):
        raise ValueError(f"Expected one number for each of {n_rows} rows; got {values.shape}.")
    return values if values.flags.writeable else values.copy()
