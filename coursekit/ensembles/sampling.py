"""Which rows and features each base learner gets."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, NamedTuple

import numpy as np

from coursekit.checks import check_number

MOST_COPIES = 10**9  # NumPy's limit for drawing without replacement


class Sample(NamedTuple):
    """How often each row was drawn, the features to use, and a seed for the base learner."""

    counts: np.ndarray
    features: np.ndarray
    seed: int


def bootstrap(n_rows: int, n_draws: int, rng: np.random.Generator) -> np.ndarray:
    """How often each row comes up in draws with replacement."""
    drawn = (rng.random(n_draws) * n_rows).astype(np.intp)
    return np.bincount(drawn, minlength=n_rows)


def copies_and_scales(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray | float]:
    """Whole weights are copies of rows, to draw from. Others scale the rows once they are drawn."""
    if (weights == weights.round()).all() and weights.sum() < MOST_COPIES:
        return weights.astype(np.int64), 1.0
    return (weights > 0).astype(np.int64), weights


def count_draws(max_samples: Any, n_rows: int, replace: bool) -> int:
    """How many draws `max_samples` stands for: one for each row, a number, or a fraction."""
    if max_samples is None:
        return n_rows
    if isinstance(max_samples, Integral):
        most = None if replace else n_rows
        return check_number("max_samples", max_samples, at_least=1, at_most=most, whole=True)
    fraction = check_number("max_samples", max_samples, above=0, at_most=None if replace else 1)
    return max(1, int(fraction * n_rows))


@dataclass(frozen=True, eq=False)
class Sampler:
    """The samples for bagging. Iterating again gives the same ones, so none is stored."""

    scheme: Literal["with replacement", "without replacement", "folds"]
    copies: np.ndarray
    n_draws: int
    n_features: int
    n_chosen: int
    replace_features: bool
    n_estimators: int
    seed: int

    def __iter__(self) -> Iterator[Sample]:
        rng = np.random.default_rng(self.seed)
        features = np.arange(self.n_features)
        for counts in self._counts(rng):
            if self.n_chosen < self.n_features or self.replace_features:
                features = rng.choice(self.n_features, self.n_chosen, self.replace_features)
                features.sort()
            yield Sample(counts, features, int(rng.random() * 2**31))

    def _counts(self, rng: np.random.Generator) -> Iterator[np.ndarray]:
        remaining, is_even = self.copies, (self.copies == 1).all()
        for n_left in range(self.n_estimators, 0, -1):
            if self.scheme == "with replacement" and is_even:
                yield bootstrap(len(self.copies), self.n_draws, rng)
            elif self.scheme == "with replacement":
                yield rng.multinomial(self.n_draws, self.copies / self.copies.sum())
            elif self.scheme == "without replacement":
                yield rng.multivariate_hypergeometric(self.copies, self.n_draws)
            else:
                fold = rng.multivariate_hypergeometric(remaining, remaining.sum() // n_left)
                remaining = remaining - fold
                yield fold


class Subsample(NamedTuple):
    """The rows that a round of boosting learns from, and weights that are 0 for all other rows."""

    rows: np.ndarray
    weights: np.ndarray


def draw_rows(
    weights: np.ndarray, fraction: float, random: np.random.Generator
) -> Iterator[Subsample]:
    """Round after round, keep each row with probability `fraction`.

    Whole weights count copies of a row, and each copy gets its own draw.
    """
    present = np.flatnonzero(weights)
    own = weights[present]
    copies = own.astype(np.int64) if 1 < own.max() < 2**53 and not (own % 1).any() else None
    while True:
        drawn = np.zeros(len(weights))
        if copies is None:
            drawn[present] = own * (random.random(len(own)) < fraction)
        else:
            drawn[present] = random.binomial(copies, fraction)
        if not drawn.any():  # a tree needs a row
            row = random.choice(present)
            drawn[row] = weights[row]
        yield Subsample(np.flatnonzero(drawn > 0).astype(np.uint32), drawn)
