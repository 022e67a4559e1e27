"""The hidden tests of stacking: other sizes, and no new requirement."""

from test_public import (
    COLUMN_SLIPS,
    LEARNERS,
    STACK_SLIPS,
    VOTE_SLIPS,
    both_votes,
    column_of,
    problem,
    stacked,
)


def test_vote_when_a_class_gets_no_vote(answer, rng):
    probabilities = rng.dirichlet([9, 9, 9, 9, 0.1], 3)
    answer.matches(both_votes, probabilities, rng.uniform(1, 5, 3), slips=VOTE_SLIPS)


def test_out_of_fold_with_shuffled_folds(answer, rng):
    X, y, fold = problem(rng, 23, 5)
    answer.matches(column_of, LEARNERS[1], X, y, rng.permutation(fold), slips=COLUMN_SLIPS)


def test_stack_of_one_base_learner(answer, rng):
    X_new = rng.uniform(0, 80, (5, 1))
    answer.matches(stacked, LEARNERS[:1], *problem(rng, 20, 4), X_new, slips=STACK_SLIPS)
