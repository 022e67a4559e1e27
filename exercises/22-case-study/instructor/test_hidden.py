"""The hidden test of the project: other sizes, and no new requirement."""

from test_public import check_rates


def test_rates_by_group_with_many_examples(answer, rng):
    check_rates(answer, rng, **{name: rng.integers(1, 60, 4) for name in "abcde"})
