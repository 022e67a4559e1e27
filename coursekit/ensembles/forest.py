"""Random forests: bagged trees in which each node may choose only among a few random features."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from coursekit.ensembles.bagging import BaggingStep, bagging
from coursekit.ensembles.sampling import Sample
from coursekit.tracing import Steps
from coursekit.trees.exact.grower import TreeGrower
from coursekit.trees.tree import Tree


def random_forest(
    grower: TreeGrower,
    y: np.ndarray,
    weights: np.ndarray | float,
    draw_sample: Callable[[], Sample],
    n_estimators: int,
    score_out_of_bag: Callable[[Sample, Any], float] | None = None,
    map: Callable[..., Iterable[Any]] = map,
) -> Steps[BaggingStep]:
    """Bagging of trees. `grower` has sorted X once for all of them, and holds `max_features`."""

    def grow_tree(sample: Sample) -> Tree:
        # An example that was drawn k times gets k times its weight, so no row is copied.
        # The seed decides which `max_features` features each node may split on.
        return grower.grow(y, sample.counts * weights, sample.seed, sample.features)

    return bagging(draw_sample, grow_tree, n_estimators, score_out_of_bag, map)
