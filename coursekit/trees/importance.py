"""Which features a tree, or a collection of trees, relied on."""

from collections.abc import Iterable

import numpy as np

from coursekit.trees.tree import LEAF, Tree


def impurity_importances(trees: Iterable[Tree], n_features: int) -> np.ndarray:
    """Each feature's fraction of the impurity that a tree's splits removed, averaged over trees.

    It is measured on the training rows, so it favours features with many distinct values.
    """
    total = np.zeros(n_features)
    for tree in trees:
        if tree.n_nodes == 1:
            continue
        if tree.weight is None or tree.gain is None:
            raise ValueError("This tree does not record the gains of its splits.")
        inner = tree.feature != LEAF
        removed = np.bincount(tree.feature[inner], (tree.weight * tree.gain)[inner], n_features)
        total += removed / (removed.sum() or 1)
    return total / (total.sum() or 1)
