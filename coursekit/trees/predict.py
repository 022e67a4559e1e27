"""Send rows from the root of a tree to its leaves."""

import numpy as np

from coursekit.trees.compiling import inlined, kernel

LEAF = -1
BLOCK_SIZE = 256  # rows that go down the tree together


@inlined
def goes_left(x: float, threshold: float, missing_left: bool) -> bool:
    """The question that a node asks. Only NaN differs from itself."""
    return (x <= threshold) | ((x != x) & missing_left)


@kernel
def traverse(
    X: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    missing_left: np.ndarray,
    left: np.ndarray,
    nodes: np.ndarray,
    active: np.ndarray,
) -> None:
    """Write the leaf of each row of X into `nodes`. `active` has space for one block of rows.

    A block goes down one level at a time, so the processor can work on several rows at once.
    """
    for start in range(0, len(X), len(active)):
        n_active = min(len(active), len(X) - start)
        for k in range(n_active):
            active[k], nodes[np.uint64(start + k)] = start + k, 0
        while n_active and feature[0] != LEAF:
            n_still_active = 0
            for k in range(n_active):
                row = active[k]
                node = nodes[row]
                x = X[row, np.uint32(feature[node])]
                child = np.uint32(
                    left[node] + 1 - goes_left(x, threshold[node], missing_left[node])
                )
                nodes[row], active[np.uint64(n_still_active)] = child, row
                n_still_active += feature[child] != LEAF
            n_active = n_still_active


@kernel
def add_values(value: np.ndarray, leaves: np.ndarray, scale: float, total: np.ndarray) -> None:
    """Add `scale` times the value of each row's leaf to that row's total."""
    for output in range(total.shape[1]):
        for row in range(len(total)):
            total[row, output] += scale * value[leaves[row], output]
