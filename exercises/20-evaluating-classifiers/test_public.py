"""The public tests of evaluation. A check cell or `coursekit check FILE` runs them."""

import numpy as np

from coursekit import trace
from coursekit.evaluation import ThresholdStep, threshold_sweep


def three_metrics(y, predicted):
    step = trace(threshold_sweep(y, predicted))[1]
    f1 = 2 * step.tp / (2 * step.tp + step.fp + step.fn)
    return {"precision": step.precision, "recall": step.recall, "f1": f1}


def with_the_plain_mean(y, predicted):
    found = three_metrics(y, predicted)
    return found | {"f1": (found["precision"] + found["recall"]) / 2}


METRIC_SLIPS = {
    "Precision and recall are exchanged.": lambda y, predicted: three_metrics(predicted, y),
    "F1 is the harmonic mean of precision and recall, not their plain mean.": with_the_plain_mean,
}


def with_counts(rng, tn, fp, fn, tp):
    return np.divmod(rng.permutation(np.repeat(np.arange(4), [tn, fp, fn, tp])), 2)


def test_classification_metrics(answer, rng):
    for counts in ((1, 1, 3, 2), (7, 4, 1, 3)):
        answer.matches(three_metrics, *with_counts(rng, *counts), slips=METRIC_SLIPS)


def screening(n_sick, fpr, cost_ratio):
    n_healthy = 1000 - n_sick
    step = ThresholdStep(0, 0.8 * n_sick, fpr * n_healthy, 0.2 * n_sick, (1 - fpr) * n_healthy)
    return step.fp, step.precision, 1 - (step.fp + step.fn) / 1000, 1 / (1 + cost_ratio)


HAND_SLIPS = {
    "The false positive rate is a fraction of the healthy patients only.": lambda n, fpr, ratio: (
        screening(n, fpr * 1000 / (1000 - n), ratio)
    ),
    "The two costs are exchanged. A costly false negative lowers the threshold.": (
        lambda n, fpr, ratio: screening(n, fpr, 1 / ratio)
    ),
}


def test_by_hand(answer, given):
    answer.equals(screening, given.n_sick, given.fpr, given.cost_ratio, slips=HAND_SLIPS)


def roc(y, scores):
    run = trace(threshold_sweep(y, scores))
    return run["false_positive_rate"], run["recall"]


ROC_SLIPS = {
    "The first point, (0, 0), is missing.": lambda *args: tuple(v[1:] for v in roc(*args)),
    "A score that equals the threshold must be predicted positive.": lambda *args: tuple(
        np.r_[0, v[:-1]] for v in roc(*args)
    ),
    "These are counts. Divide each by the size of its class.": lambda y, scores: (
        roc(y, scores)[0] * np.sum(y == 0),
        roc(y, scores)[1] * np.sum(y == 1),
    ),
}


def labels(rng, n_negatives, n_positives):
    return rng.permutation(np.repeat([0, 1], [n_negatives, n_positives]))


def test_roc_points(answer, rng):
    for y in (labels(rng, 3, 2), labels(rng, 4, 5)):
        answer.matches(roc, y, rng.permutation(len(y)) - 2.5, slips=ROC_SLIPS)


def test_roc_points_with_equal_scores(answer, rng):
    for y in (labels(rng, 3, 2), labels(rng, 8, 5)):
        answer.matches(roc, y, rng.permutation(np.arange(len(y)) // 2) / 10, slips=ROC_SLIPS)


def interval(y, first, second, draws, outside=0.05):
    gains = np.abs(second - y) - np.abs(first - y)
    return tuple(np.quantile(gains[draws].mean(axis=1), [outside / 2, 1 - outside / 2]))


INTERVAL_SLIPS = {
    "Subtract the accuracy of the second model from that of the first.": lambda y, a, b, draws: (
        interval(y, b, a, draws)
    ),
    "This is the middle 90%. Leave out 2.5% at each end.": lambda *args: interval(*args, 0.1),
}


def two_models(rng, n, n_draws):
    y = labels(rng, n - n // 3, n // 3)
    first, second = y ^ labels(rng, n - n // 5, n // 5), y ^ labels(rng, n - n // 2, n // 2)
    return y, first, second, rng.integers(n, size=(n_draws, n))


def test_paired_interval(answer, rng):
    for n, n_draws in ((5, 3), (12, 5), (60, 15)):
        answer.matches(interval, *two_models(rng, n, n_draws), slips=INTERVAL_SLIPS)
