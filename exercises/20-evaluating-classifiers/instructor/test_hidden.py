"""The hidden tests of evaluation: other sizes, and no new requirement."""

from test_public import (
    INTERVAL_SLIPS,
    METRIC_SLIPS,
    ROC_SLIPS,
    interval,
    labels,
    roc,
    three_metrics,
    two_models,
    with_counts,
)


def test_classification_metrics_with_no_false_positive(answer, rng):
    answer.matches(three_metrics, *with_counts(rng, 90, 0, 7, 3), slips=METRIC_SLIPS)


def test_roc_points_of_a_rare_class(answer, rng):
    y = labels(rng, 95, 5)
    answer.matches(roc, y, rng.normal(y, 1) * 1000, slips=ROC_SLIPS)


def test_paired_interval_on_a_large_test_set(answer, rng):
    answer.matches(interval, *two_models(rng, 900, 30), slips=INTERVAL_SLIPS)
