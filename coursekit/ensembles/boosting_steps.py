"""What one round of gradient boosting shows."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from coursekit.tracing import Step
from coursekit.trees.tree import Tree


class Round(NamedTuple):
    """What the loop yields. Each booster turns it into its own type of step."""

    number: int
    trees: tuple[Tree, ...]  # the learning rate is already in their values
    derivatives: Any  # what the trees were fitted to
    scores: np.ndarray  # after this round
    details: Any  # those of `FittedTrees`


@dataclass(frozen=True, eq=False)
class BoostingStep(Step):
    """One round. It adds one tree or, with a score for each class, one tree for each class."""

    round: int
    trees: tuple[Tree, ...]

    @property
    def tree(self) -> Tree:
        """The round's tree. Its values are what it adds to the score: η is already in them."""
        self._require_one_tree()
        return self.trees[0]

    def _part(self, k: int, *columns: str, **others: Any) -> Self:
        if len(self.trees) == 1:
            raise ValueError("This round has only one tree: use the step as it is.")
        parts = {name: getattr(self, name)[:, k] for name in columns}
        return replace(self, trees=(self.trees[k],), **parts, **others)

    def _require_one_tree(self) -> None:
        if len(self.trees) > 1:
            raise AttributeError(
                f"This round grew {len(self.trees)} trees, one for each class. "
                "Choose one with step.for_class(k), where k is a position in model.classes_."
            )


@dataclass(frozen=True, eq=False)
class GradientBoostingStep(BoostingStep):
    """One round: the `residuals` that the `tree` was fitted to, and the `scores` after it.

    `loss` is the mean training loss of those scores, or NaN for a loss that has no `value`.
    """

    residuals: np.ndarray
    scores: np.ndarray
    loss: float

    def for_class(self, k: int) -> "GradientBoostingStep":
        """The part of a round that belongs to the class `model.classes_[k]`."""
        return self._part(k, "residuals", "scores")
