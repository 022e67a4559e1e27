"""The hidden tests of gradient boosting: other sizes and scales, and no new requirement."""

import numpy as np
from test_public import (
    ROUND_SLIPS,
    downhill,
    houses,
    problem,
    reaches_the_target,
    residual_slips,
    rounds,
)


def test_pseudo_residuals_on_many_rows(answer, rng):
    y = rng.choice([-1.0, 1.0], 50)
    scores = np.r_[y[:5], rng.normal(0, 5, 45)]
    for loss in ("squared", "absolute", "logistic"):
        answer.matches(downhill, loss, y, scores, slips=residual_slips(loss))


def test_boost_while_overshooting(answer, rng):
    answer.matches(rounds, *problem(rng, 20), 12, 1.5, slips=ROUND_SLIPS)


def test_appraise_in_other_units(answer, rng):
    """Looking the houses up in the table no longer works."""
    X, y = houses()
    d = X.shape[1]
    reaches_the_target(answer, X[:, ::-1] * rng.uniform(0.5, 2, d), 0.7 * y, rng)
