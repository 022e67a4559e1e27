"""The stump with the smallest weighted error, found by sweeping rows that were sorted once."""

import numpy as np

from coursekit.compiling import compiled
from coursekit.trees.tree import LEAF, Tree, threshold_between

# Cuts that differ by less than this share of the weight are tied, and the first one wins.
# Otherwise rounding would choose, and the order of the rows would change the model.
TIE = 1e-12
NO_CUT = -1


class StumpSearch:
    """Sorts the `kept` rows along each feature, once. `best` then serves any weights."""

    def __init__(self, X: np.ndarray, labels: np.ndarray, n_classes: int, kept: np.ndarray) -> None:
        self.X, self.labels, self.n_classes = X, labels, n_classes
        self.signs = np.where(labels == 1, 1.0, -1.0)
        rows = np.flatnonzero(kept).astype(np.uint32)
        most_sweeps = X.shape[1] + np.isnan(X.min(axis=0)).sum()
        orders = np.empty((most_sweeps, len(rows)), np.uint32)
        can_cut = np.zeros(orders.shape, bool)
        self.features: list[int] = []
        for feature in range(X.shape[1]):
            column, sweep = X[rows, feature], len(self.features)
            order = column.argsort()
            values, orders[sweep] = column[order], rows[order]
            # A cut falls between different values. Gaps sort last and count as one value.
            can_cut[sweep, :-1] = (values[:-1] != values[1:]) & ~np.isnan(values[:-1])
            self.features.append(feature)
            if np.isnan(values[-1]):  # sweep this feature a second time, with the gaps on the left
                n_gaps = np.isnan(values).sum()
                orders[sweep + 1] = np.roll(orders[sweep], n_gaps)
                can_cut[sweep + 1, :-1] = np.roll(can_cut[sweep], n_gaps)[:-1]
                self.features.append(feature)
        self.orders, self.can_cut = orders[: len(self.features)], can_cut[: len(self.features)]

    def best(self, weights: np.ndarray) -> tuple[Tree, np.ndarray]:
        """The best stump, whose leaves vote 1 for one class, and the rows that it gets wrong."""
        if self.n_classes == 2:
            sweep, cut = sweep_two_classes(self.orders, self.can_cut, weights * self.signs)
        else:
            sweep, cut = sweep_many_classes(
                self.orders, self.can_cut, weights, self.labels, self.n_classes
            )
        *arrays, wrong = _stump_at(
            self.X,
            self.labels,
            weights,
            self.n_classes,
            self.features[sweep],
            self.orders[sweep],
            cut,
        )
        return Tree(*arrays), wrong


@compiled
def sweep_two_classes(
    orders: np.ndarray, can_cut: np.ndarray, signed_weights: np.ndarray
) -> tuple[int, int]:
    """Which sweep to cut, and after which of its rows. `signed_weights` holds wᵢyᵢ."""
    total = signed_weights.sum()
    tie = TIE * np.abs(signed_weights).sum()
    # A stump's lead is the weight that it gets right minus the weight that it gets wrong.
    best, best_lead = (0, NO_CUT), abs(total) + tie
    for sweep in range(len(orders)):
        order, cuts = orders[sweep], can_cut[sweep]
        left = 0.0
        for position in range(len(order)):
            left += signed_weights[order[position]]
            right = total - left
            lead = abs(right - left)
            if lead > best_lead and cuts[position]:
                best, best_lead = (sweep, position), lead + tie
    return best


@compiled
def sweep_many_classes(
    orders: np.ndarray, can_cut: np.ndarray, weights: np.ndarray, labels: np.ndarray, n_classes: int
) -> tuple[int, int]:
    """The same search when each side answers with its heaviest class, out of any number."""
    n_rows, tie = orders.shape[1], TIE * weights.sum()
    class_weight, heaviest_right = np.empty(n_classes), np.empty(n_rows)
    best, best_correct = (0, NO_CUT), 0.0
    for sweep in range(len(orders)):
        order = orders[sweep]
        class_weight[:], heaviest = 0.0, 0.0
        for position in range(n_rows - 1, -1, -1):
            heaviest_right[position] = heaviest
            row = order[position]
            class_weight[labels[row]] += weights[row]
            heaviest = max(heaviest, class_weight[labels[row]])
        best_correct = max(best_correct, heaviest + tie)  # what no cut at all achieves
        class_weight[:], heaviest = 0.0, 0.0
        for position in range(n_rows):
            row = order[position]
            class_weight[labels[row]] += weights[row]
            heaviest = max(heaviest, class_weight[labels[row]])
            correct = heaviest + heaviest_right[position]
            if correct > best_correct and can_cut[sweep, position]:
                best, best_correct = (sweep, position), correct + tie
    return best


@compiled
def _stump_at(
    X: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    n_classes: int,
    feature: int,
    order: np.ndarray,
    cut: int,
) -> tuple[np.ndarray, ...]:
    """The arrays of the tree that cuts `order` after position `cut`, then its mistakes."""
    n_nodes = 1 if cut == NO_CUT else 3
    value, wrong = np.zeros((n_nodes, n_classes)), np.zeros(len(X), np.bool_)
    features, left = np.full(n_nodes, LEAF, np.int32), np.full(n_nodes, LEAF, np.int32)
    threshold, missing_left = np.zeros(n_nodes), np.zeros(n_nodes, np.bool_)
    right_weight = _vote(order[cut + 1 :], labels, weights, value[n_nodes - 1], wrong)
    if cut != NO_CUT:
        left_weight = _vote(order[: cut + 1], labels, weights, value[1], wrong)
        features[0], left[0] = feature, 1
        low, high = X[order[cut], feature], X[order[cut + 1], feature]
        threshold[0] = np.inf if np.isnan(high) else threshold_between(low, high)
        gaps_left, gaps_right = np.isnan(X[order[0], feature]), np.isnan(X[order[-1], feature])
        # If training showed no gap here, a later one follows the heavier side.
        heavier_left = left_weight > right_weight * (1 + TIE)
        missing_left[0] = gaps_left or (heavier_left and not gaps_right)
    return features, threshold, missing_left, left, value, wrong


@compiled
def _vote(
    rows: np.ndarray, labels: np.ndarray, weights: np.ndarray, vote: np.ndarray, wrong: np.ndarray
) -> float:
    """Make a leaf vote for the heaviest class of its rows, mark the others, and weigh them all."""
    class_weight, winner, total = np.zeros(len(vote)), 0, 0.0
    for row in rows:
        class_weight[labels[row]] += weights[row]
        total += weights[row]
    for k in range(len(vote)):
        if class_weight[k] > class_weight[winner] + TIE * total:
            winner = k
    vote[winner] = 1.0
    for row in rows:
        wrong[row] = labels[row] != winner
    return total
