import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

from coursekit import trace
from coursekit.evaluation import bootstrap, threshold_sweep


@pytest.mark.parametrize("decimals", [0, 1, 8], ids=["many ties", "some ties", "no ties"])
def test_the_sweep_gives_the_curves_of_scikit_learn(decimals):
    rng = np.random.default_rng(decimals)
    y = rng.random(80) < 0.3
    scores = (y + rng.normal(size=80)).round(decimals)
    run = trace(threshold_sweep(y, scores))
    roc = metrics.roc_curve(y, scores, drop_intermediate=False)
    assert np.allclose([run["false_positive_rate"], run["recall"], run["threshold"]], roc)
    precision, recall, _ = metrics.precision_recall_curve(y, scores)
    assert np.allclose([run["precision"], run["recall"]], [precision[::-1], recall[::-1]])
    for step in run[::9]:
        matrix = metrics.confusion_matrix(y, scores >= step.threshold)
        assert matrix.tolist() == [[step.tn, step.fp], [step.fn, step.tp]]


@pytest.mark.parametrize("y", [[1, 0], [1, -1], [True, False], ["yes", "no"]])
def test_the_label_that_sorts_last_is_positive(y):
    assert trace(threshold_sweep(y, [2, 1]))["tp"].tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("y", "scores", "cause"),
    [
        ([1, 1], [1, 2], "exactly two classes"),
        ([0, 1, 2], [1, 2, 3], "exactly two classes"),
        ([0, 1], [1, np.nan], "missing"),
        ([0, np.nan], [1, 2], "missing"),
        ([0, 1], [1], "same length"),
        ([], [], "at least 1"),
        ([0, 1], [[0.2, 0.8], [0.5, 0.5]], "column of the positive class"),
    ],
)
def test_the_sweep_names_bad_input(y, scores, cause):
    with pytest.raises(ValueError, match=cause):
        next(threshold_sweep(y, scores))


def test_the_bootstrap_agrees_with_scipy_and_with_the_formula():
    correct = np.arange(400) < 320
    values = trace(bootstrap(np.mean, correct, n_resamples=2000, random_state=0))["value"]
    peer = stats.bootstrap(
        [correct], np.mean, method="percentile", n_resamples=2000, random_state=1
    )
    assert np.allclose(np.quantile(values, [0.025, 0.975]), peer.confidence_interval, atol=0.006)
    assert values.std() == pytest.approx(np.sqrt(0.8 * 0.2 / 400), rel=0.06)


def test_the_bootstrap_draws_the_same_examples_from_every_column():
    y = pd.Series([0, 1, 1, 0, 1], index=[4, 3, 2, 1, 0])
    predicted = np.array([0, 1, 0, 1, 1])
    run = trace(bootstrap(metrics.accuracy_score, y, predicted, n_resamples=20, random_state=3))
    assert np.allclose(run["value"], np.array([1, 1, 0, 0, 1])[run["drawn"]].mean(axis=1))
    again = trace(bootstrap(np.mean, y, n_resamples=20, random_state=3))
    assert (again["drawn"] == run["drawn"]).all()


@pytest.mark.parametrize(
    ("columns", "cause"),
    [([], "pass its arrays"), ([[1, 2], 100], "by its name"), ([[1, 2], [1]], "same length")],
)
def test_the_bootstrap_names_bad_input(columns, cause):
    with pytest.raises(ValueError, match=cause):
        next(bootstrap(np.mean, *columns))
