"""The compiled loops that grow one tree: split a node, divide its rows, go on to its children."""

from typing import NamedTuple

import numpy as np

from coursekit.trees.compiling import outer_loop
from coursekit.trees.histogram.binning import BinnedTable
from coursekit.trees.histogram.gain import (
    BARRED,
    TIE,
    Rules,
    first_best,
    leaf_score,
    leaf_weight,
    scan,
)
from coursekit.trees.histogram.sums import fill_histogram, sum_from_left
from coursekit.trees.tree import LEAF

# A node's rows are `rows[start:stop]`. Its children are the nodes `left` and `left + 1`.
NODE = np.dtype(
    [(name, np.float64) for name in ("G", "H", "gain")]
    + [(name, np.int64) for name in ("start", "stop", "depth", "left", "candidate")]
)


class Growth(NamedTuple):
    """A tree in the making."""

    g: np.ndarray  # in steps of grid[0]
    h: np.ndarray  # in steps of grid[1]
    grid: np.ndarray
    rows: np.ndarray
    spare_rows: np.ndarray
    nodes: np.ndarray  # of NODE
    barred: np.ndarray  # (levels, k): the features that column sampling left out at each depth


class Scratch(NamedTuple):
    """One thread's working memory."""

    histogram: np.ndarray
    terms: np.ndarray  # the g and h of a block of rows
    gains: np.ndarray
    waiting: np.ndarray  # a stack of nodes to split
    left: np.ndarray  # (stack, 2, candidates): G_L and H_L for each of those


@outer_loop
def partition(
    bins: np.ndarray, last_bin: int, also_left: int, rows: np.ndarray, spare: np.ndarray
) -> np.int64:
    """Move the rows that go left to the front, keeping their order, and count them."""
    n_left = n_right = np.uint64(0)
    for i in range(len(rows)):
        row = rows[i]
        goes_left = (bins[row] <= last_bin) | (bins[row] == also_left)
        # Writing to both sides is quicker than a branch that the processor cannot guess.
        rows[n_left] = spare[n_right] = row
        n_left, n_right = n_left + np.uint64(goes_left), n_right + np.uint64(not goes_left)
    for k in range(n_right):
        rows[n_left + np.uint64(k)] = spare[k]
    return np.int64(n_left)


@outer_loop
def split_node(
    table: BinnedTable,
    growth: Growth,
    rules: Rules,
    index: int,
    left: np.ndarray,
    gains: np.ndarray,
    free: int,
) -> bool:
    """Take a node's best split, if it has a gain, and write its children at `free`."""
    node = growth.nodes[index]
    G, H, start, stop = node["G"], node["H"], node["start"], node["stop"]
    scan(left, G, H, rules, gains)
    for k in range(growth.barred.shape[1]):
        feature = table.features[growth.barred[node["depth"] % len(growth.barred), k]]
        for c in range(feature["n_candidates"]):
            gains[feature["first_candidate"] + c] = BARRED
    best = first_best(gains, leaf_score(G, H, rules.reg_lambda) + rules.gamma)
    if best < 0:
        return False
    node["candidate"], node["gain"], node["left"] = best, gains[best], free
    cut = table.candidates[best]
    also_left = table.features[cut["feature"]]["n_bins"] if cut["missing_left"] else 0
    rows, spare = growth.rows[start:stop], growth.spare_rows[start:stop]
    middle = start + partition(table.bins[cut["feature"]], cut["last_bin"], also_left, rows, spare)
    low, high = growth.nodes[free], growth.nodes[free + 1]
    low["G"], low["H"], low["start"], low["stop"] = left[0, best], left[1, best], start, middle
    high["G"], high["H"], high["start"], high["stop"] = G - low["G"], H - low["H"], middle, stop
    low["depth"] = high["depth"] = node["depth"] + 1
    low["left"] = high["left"] = LEAF
    low["gain"] = high["gain"] = 0.0
    return True


@outer_loop
def grow(
    table: BinnedTable, growth: Growth, rules: Rules, scratch: Scratch, top: int, free: int
) -> int:
    """Grow all that lies below the node `top`, whose sums are in `scratch.left[0]`.

    New nodes are written from `free` on, and the next free place is returned.
    """
    nodes, waiting, left = growth.nodes, scratch.waiting, scratch.left
    slots, offsets, features = table.slots, table.offsets, table.features
    histogram, waiting[0], last = scratch.histogram, top, 0
    while last >= 0:
        if not split_node(table, growth, rules, waiting[last], left[last], scratch.gains, free):
            last -= 1
            continue
        low, high = nodes[free], nodes[free + 1]
        high_is_smaller = int(high["stop"] - high["start"] < low["stop"] - low["start"])
        smaller, larger, free = free + high_is_smaller, free + 1 - high_is_smaller, free + 2
        if low["depth"] == rules.max_depth or max(low["H"], high["H"]) < 2 * rules.min_child_weight:
            last -= 1
            continue
        # Only the smaller child's rows are read. Its sibling's sums are what the parent has left.
        child = nodes[smaller]
        rows = growth.rows[child["start"] : child["stop"]]
        fill_histogram(slots, offsets, rows, growth.g, growth.h, histogram, scratch.terms)
        sum_from_left(features, histogram, growth.grid, child["G"], child["H"], left[last + 1])
        for side in range(2):
            rest, part = left[last, side], left[last + 1, side]
            for c in range(len(rest)):
                rest[c] -= part[c]
        waiting[last], waiting[last + 1] = larger, smaller
        last += int(child["H"] >= 2 * rules.min_child_weight)
    return free


@outer_loop
def harvest(
    table: BinnedTable,
    growth: Growth,
    rules: Rules,
    rate: float,
    nodes: np.ndarray,
    tree: tuple[np.ndarray, ...],
    change: np.ndarray,
) -> None:
    """Copy the nodes level by level, fill the arrays of a `Tree`, give each row its `change`."""
    feature, threshold, missing_left, left, value = tree
    nodes[0], n_copied = growth.nodes[0], 1
    for i in range(len(nodes)):
        node = nodes[i]
        heavy_enough = node["H"] >= rules.min_child_weight  # only a root can be too light
        step = rate * leaf_weight(node["G"], node["H"], rules.reg_lambda) if heavy_enough else 0.0
        feature[i], threshold[i], missing_left[i], left[i] = LEAF, 0.0, False, LEAF
        value[i, 0] = step
        if node["left"] == LEAF:
            for position in range(np.uint64(node["start"]), np.uint64(node["stop"])):
                change[growth.rows[position]] = step
            continue
        low, high = growth.nodes[node["left"]], growth.nodes[node["left"] + 1]
        nodes[n_copied], nodes[n_copied + 1] = low, high
        left[i] = node["left"] = n_copied
        n_copied += 2
        cut = table.candidates[node["candidate"]]
        feature[i], threshold[i] = cut["feature"], cut["threshold"]
        # If training showed no gap in this feature, a later one follows the heavier side.
        learned = table.features[cut["feature"]]["has_gaps"]
        missing_left[i] = cut["missing_left"] if learned else low["H"] > high["H"] * (1 + TIE)
