"""The hidden tests of AdaBoost: other sizes and scales, and no new requirement."""

from test_public import (
    LOOP_SLIPS,
    ROUND_SLIPS,
    one_round,
    problem,
    reaches_the_target,
    rounds,
    tumours,
)


def test_boost_round_on_many_rows(answer, rng):
    wrong = rng.permutation(200) < 60
    answer.matches(one_round, rng.uniform(1, 500, 200), wrong, slips=ROUND_SLIPS)


def test_boost_for_many_rounds(answer, rng):
    answer.matches(rounds, *problem(rng, 30), 15, slips=LOOP_SLIPS)


def test_diagnose_in_other_units(answer, rng):
    """Looking the tumours up in the table no longer works."""
    X, y = tumours()
    reaches_the_target(answer, X[:, ::-1] * rng.uniform(0.5, 2, 30), -y, rng)
