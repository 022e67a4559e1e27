"""Piecewise terms of an objective, as the interior-point method sees them.

Such a term is the largest of a few linear pieces. Each piece has a `slack`, which is how far it
lies below the largest, and a `dual` variable, which is its weight in the subgradient. At the
minimum, dual × slack = 0 for every piece (complementary slackness). Arrays have a row for each
piece and a column for each term.
"""

from typing import Any

import numpy as np

from coursekit.losses.multiclass import Coupling


class PiecewiseTerms:
    """What the two kinds of term have in common. `scale` is the typical size of a score."""

    weights: np.ndarray
    scale: float
    dual: np.ndarray
    slack: np.ndarray
    dual_move: np.ndarray
    slack_move: np.ndarray

    def duality_gap(self, step_size: float = 0.0) -> float:
        """Σ weight × dual × slack, now or after a step along the planned move."""
        dual, slack = self.dual, self.slack
        if step_size:
            dual, slack = dual + step_size * self.dual_move, slack + step_size * self.slack_move
        return float((dual * slack).sum(axis=0) @ self.weights)

    def longest_step(self) -> float:
        """The step size, up to 1, at which a dual or a slack would reach 0."""
        fastest = min((self.dual_move / self.dual).min(), (self.slack_move / self.slack).min())
        return 1 / max(1.0, -fastest)

    def advance(self, step_size: float) -> None:
        """Take a step along the planned move."""
        self.dual += step_size * self.dual_move
        self.slack += step_size * self.slack_move


class ScalarTerms(PiecewiseTerms):
    """Terms of one score, whose slope is `low` below the `knot` and `low + rise` above it.

    That is the absolute loss, the hinge and the L1 penalty. Huber's loss joins the two pieces by a
    parabola.
    """

    def __init__(
        self,
        weights: np.ndarray,
        knot: Any,
        low: Any,
        rise: float,
        scale: float,
        is_huber: bool = False,
    ) -> None:
        self.weights, self.knot, self.scale, self.is_huber = weights, knot, scale, is_huber
        self.slope = np.zeros_like(weights) + (low + rise / 2)
        self.dual = np.full((2, len(weights)), rise / 2)
        residual = np.zeros_like(weights) - knot
        self.slack = np.maximum([residual, -residual], 0.0) + scale

    def linearise(self, score: np.ndarray) -> Any:
        """Take note of the scores, and return the weighted curvature of the smoothed terms."""
        self.residual = score - self.knot - (self.slope if self.is_huber else 0.0)
        self.ratio = self.slack / self.dual
        self.curvature = 1 / (self.ratio.sum(axis=0) + self.is_huber)
        return self.weights * self.curvature

    def gradients(self) -> np.ndarray:
        """The weighted slopes."""
        return self.weights * self.slope

    def aim(self, barrier: float | None) -> np.ndarray:
        """Aim for dual × slack = barrier, and return the gradients if the scores stayed the same.

        None is the predictor, which aims for 0. A number is the corrector, which also makes up for
        the second-order error of the predictor.
        """
        if barrier is None:
            self.target_slack: Any = 0.0
            self.drift = self.curvature * self.residual
        else:
            self.target_slack = (barrier - self.dual_move * self.slack_move) / self.dual
            below, above = self.target_slack
            self.drift = self.curvature * (self.residual - below + above)
        return self.weights * (self.slope + self.drift)

    def follow(self, score_move: np.ndarray) -> None:
        """Plan how the duals and slacks follow a move of the scores."""
        self.slope_move = self.drift + self.curvature * score_move
        self.dual_move = np.array([-self.slope_move, self.slope_move])
        self.slack_move = self.target_slack - self.slack - self.ratio * self.dual_move

    def advance(self, step_size: float) -> None:
        super().advance(step_size)
        self.slope += step_size * self.slope_move


class MulticlassHingeTerms(PiecewiseTerms):
    """The multiclass hinge, as the largest over the classes k of sₖ − s_y + margin × [k ≠ y]."""

    def __init__(self, weights: np.ndarray, own: np.ndarray, margin: float) -> None:
        self.weights, self.own, self.scale, self.margins = weights, own, margin, margin * ~own
        self.dual = np.full(own.shape, 1 / len(own))
        self.slack = margin * (1.0 + own)

    def linearise(self, score: np.ndarray) -> Coupling:
        """As for `ScalarTerms`."""
        self.ratio = self.dual / self.slack
        self.fractions = self.ratio / self.ratio.sum(axis=0)
        self.largest = self.ratio.argmax(axis=0), np.arange(len(self.weights))
        maxima = score + self.margins + self.slack  # equal for all classes, but for rounding errors
        self.residual = maxima - maxima[self.largest]
        return Coupling((self.weights * self.ratio).T, self.fractions.T / 2)

    def gradients(self) -> np.ndarray:
        """The weighted slopes."""
        return self.weights * (self.dual - self.own)

    def aim(self, barrier: float | None) -> np.ndarray:
        """As for `ScalarTerms`."""
        target = 0.0 if barrier is None else barrier - self.dual_move * self.slack_move
        self.drift = target / self.dual - self.slack
        self.follow(np.zeros_like(self.dual))
        return self.gradients() + self.weights * self.dual_move

    def follow(self, score_move: np.ndarray) -> None:
        """As for `ScalarTerms`. The duals of an example keep summing to 1."""
        rise = self.drift + self.residual + score_move
        rise -= rise[self.largest]  # or that class's huge ratio would magnify its rounding error
        rise -= (self.fractions * rise).sum(axis=0)
        self.dual_move = self.ratio * rise
        self.slack_move = self.drift - rise
