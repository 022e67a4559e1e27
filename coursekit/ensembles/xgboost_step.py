"""What one round of XGBoost shows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Self

import numpy as np

from coursekit.ensembles.boosting_checks import mean_loss
from coursekit.ensembles.boosting_steps import BoostingStep, Round
from coursekit.losses import Loss
from coursekit.tracing import Trace
from coursekit.trees.histogram import inspection
from coursekit.trees.histogram.grower import GrownTree


@dataclass(frozen=True, eq=False)
class XGBoostStep(BoostingStep):
    """One round: each row's gᵢ and hᵢ, the `tree` grown from them, and the `scores` after it.

    Sample weights are multiplied into `gradients` and `hessians`, so a node's G and H are their
    plain sums over its `rows`. `nodes`, `splits`, `rejected` and `candidates` are worked out when
    asked for. Each is a `Trace`: a sequence that also gives columns and shows as a table.

    >>> from coursekit import XGBoostRegressor
    >>> model = XGBoostRegressor(max_depth=2, learning_rate=1, base_score=0)
    >>> step = next(model.steps([[1], [2], [3], [4]], [-10, 7, 8, -7]))
    >>> step.candidates(node=0)["gain"].round(3)
    array([32.6  ,  1.267, 14.975])
    >>> step.splits["threshold"]
    array([1.5, 3.5])
    >>> [node.weight for node in step.nodes if node.is_leaf]
    [-5.0, 5.0, -3.5]
    """

    gradients: np.ndarray
    hessians: np.ndarray
    scores: np.ndarray
    _grown: tuple[GrownTree, ...] = field(repr=False)
    _mean_loss: Callable[[], float] = field(repr=False)

    @classmethod
    def of_round(cls, done: Round, loss: Loss, y: np.ndarray, weights: np.ndarray) -> Self:
        """The step for a round whose trees came from `fit_trees`."""
        g, h, grown = done.details.g, done.details.h, done.details.grown
        loss_after = partial(mean_loss, loss, y, done.scores, weights)
        return cls(done.number, done.trees, g, h, done.scores, grown, loss_after)

    @property
    def loss(self) -> float:
        """The mean training loss after this round, without the penalty on the trees."""
        return self._mean_loss()

    @property
    def nodes(self) -> Trace:
        """Each node's G, H and weight, level by level. Positions are the tree's node numbers."""
        return Trace(inspection.list_nodes(self._only()))

    @property
    def splits(self) -> Trace:
        """The splits that were taken, level by level from the root."""
        return Trace(inspection.list_splits(self._only()))

    @property
    def rejected(self) -> Trace:
        """The best split of each leaf that stayed a leaf because no gain was positive."""
        return Trace(inspection.list_rejected(self._only()))

    def candidates(self, node: int = 0, feature: int | None = None) -> Trace:
        """Every way to split a node, on one feature or on all, in the order of the scan."""
        return Trace(inspection.list_candidates(self._only(), node, feature))

    def rows(self, node: int = 0) -> np.ndarray:
        """The positions in X of the rows that a node was grown from."""
        return inspection.rows_of(self._only(), node)

    def for_class(self, k: int) -> "XGBoostStep":
        """The part of a round that belongs to the class `model.classes_[k]`."""
        return self._part(k, "gradients", "hessians", "scores", _grown=(self._grown[k],))

    def _only(self) -> GrownTree:
        self._require_one_tree()
        return self._grown[0]
