"""G and H on the left of every candidate split of a node, from one pass over its rows."""

import math
from typing import Any

import numpy as np

from coursekit.compiling import compiled
from coursekit.trees.compiling import loop, outer_loop
from coursekit.trees.histogram.binning import NO_BIN

SUMS = np.dtype([("G", np.int64), ("H", np.int64)])  # one slot of a histogram, in steps of a grid
SLOTS_IN_CACHE = 2000  # 32 kB


@compiled(fastmath={"reassoc"})
def round_to_grid(values: np.ndarray, steps: np.ndarray) -> tuple[float, float]:
    """Count each value in steps of about 10⁻¹⁶ of Σ|value|. Return the total, and that step.

    Whole numbers add up exactly. So the order of the rows and the number of threads cannot
    change a tree, and a side with no rows has an H of exactly 0.
    """
    size = 1e-290
    for i in range(len(values)):
        size += abs(values[i])
    grid = math.ldexp(1.0, math.frexp(size)[1] - 52)
    per_grid, total = 1 / grid, 0
    for i in range(len(values)):
        steps[i] = np.rint(values[i] * per_grid)
        total += steps[i]
    return total * grid, grid


@outer_loop
def fill_histogram(
    slots: np.ndarray,
    offsets: np.ndarray,
    rows: np.ndarray,
    g: np.ndarray,
    h: np.ndarray,
    histogram: np.ndarray,
    terms: np.ndarray,
) -> None:
    """Add each row's g and h to its bin of every feature. `terms` is room to work in.

    A long histogram does not fit in the processor's nearest cache, but the bins of four columns
    do. So a block of rows is added to it four columns at a time.
    """
    in_fours = slots.shape[1] // 4 * 4 if len(histogram) > SLOTS_IN_CACHE else 0
    for start in range(0, len(rows), len(terms)):
        block = rows[start : start + len(terms)]
        for i in range(len(block)):
            row = block[i]
            terms[i]["G"], terms[i]["H"] = g_row, h_row = g[row], h[row]
            for j in range(in_fours, slots.shape[1]):
                add(histogram[offsets[np.uint64(j)] + slots[row, np.uint64(j)]], g_row, h_row)
        for first in range(0, in_fours, 4):
            a, b, c, d = offsets[first], offsets[first + 1], offsets[first + 2], offsets[first + 3]
            parts = histogram[a:], histogram[b:], histogram[c:], histogram[d:]
            for i in range(len(block)):
                row, g_row, h_row = block[i], terms[i]["G"], terms[i]["H"]
                for k in range(4):
                    add(parts[k][slots[row, np.uint64(first + k)]], g_row, h_row)


@loop
def add(sums: Any, g: int, h: int) -> None:
    sums["G"] += g
    sums["H"] += h


@outer_loop
def sum_from_left(
    features: np.ndarray,
    histogram: np.ndarray,
    grid: np.ndarray,
    G: float,
    H: float,
    left: np.ndarray,
) -> None:
    """Turn a node's histogram into G_L (`left[0]`) and H_L (`left[1]`) of every candidate.

    The histogram is left empty, ready for the next node.
    """
    g_step, h_step = grid[0], grid[1]
    for j in range(len(features)):
        feature = features[j]
        slot, first, n_bins = feature["first_slot"], feature["first_candidate"], feature["n_bins"]
        gaps = histogram[slot + n_bins]
        if feature["usual_bin"] != NO_BIN:  # it holds whatever the other bins do not
            G_usual, H_usual = int(G / g_step), int(H / h_step)
            for b in range(n_bins + np.uint32(1)):
                G_usual -= histogram[slot + b]["G"]
                H_usual -= histogram[slot + b]["H"]
            add(histogram[slot + feature["usual_bin"]], G_usual, H_usual)
        G_left = H_left = 0
        for b in range(min(n_bins, feature["n_candidates"])):
            G_left += histogram[slot + b]["G"]
            H_left += histogram[slot + b]["H"]
            left[0, first + b], left[1, first + b] = G_left * g_step, H_left * h_step
        for b in range(n_bins, feature["n_candidates"]):  # the same cuts, with the gaps on the left
            left[0, first + b] = left[0, first + b - n_bins] + gaps["G"] * g_step
            left[1, first + b] = left[1, first + b - n_bins] + gaps["H"] * h_step
    for s in range(len(histogram)):
        histogram[s]["G"] = histogram[s]["H"] = 0
