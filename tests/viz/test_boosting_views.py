"""The boosting pictures must show what the models really do."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from coursekit import GradientBoostingRegressor, XGBoostRegressor, trace
from coursekit.viz.views import gradient_boosting, xgboost

X, Y = [[1], [2], [3], [4]], [-10, 7, 8, -7]


def drawn(view, i):
    axes = Figure().subplots(view.panels)
    view.background(*axes)
    return axes, view.frame(i, *axes)


@pytest.mark.parametrize("booster", [GradientBoostingRegressor, XGBoostRegressor])
def test_the_last_staircase_is_the_models_prediction(booster):
    model = booster(n_estimators=5, max_depth=1)
    view = gradient_boosting.rounds(trace(model.steps(X, Y)), X, Y, shown=[0, 4])
    (ax, _), _ = drawn(view, 2)
    heights, edges, _ = ax.patches[-1].get_data()
    assert np.allclose(heights, model.predict((edges[1:, None] + edges[:-1, None]) / 2))


def test_a_run_without_its_first_round_is_refused():
    run = trace(GradientBoostingRegressor(n_estimators=3).steps(X, Y))
    with pytest.raises(ValueError, match="first round"):
        gradient_boosting.rounds(run[1:], X, Y)


@pytest.mark.parametrize(
    ("gamma", "verdicts"),
    [(0, ["32.6 is positive", "41.75 is positive", "−9.25 is not"]), (35, ["−2.4 is not"])],
)
def test_growth_gives_each_nodes_verdict(gamma, verdicts):
    model = XGBoostRegressor(max_depth=3, gamma=gamma, base_score=0)
    view = xgboost.growth(model, next(model.steps(X, Y)), X)
    axes = Figure().subplots(3)
    captions = [view.frame(i, *axes) for i in range(view.frames)]
    decisions = [caption for caption in captions if caption.startswith("The best split")]
    assert all(words in caption for words, caption in zip(verdicts, decisions, strict=True))


def test_compared_trees_have_one_gain_axis():
    models = [XGBoostRegressor(gamma=gamma, base_score=0) for gamma in (0, 35)]
    steps = [next(model.steps(X, Y)) for model in models]
    for model, step in zip(models, steps, strict=True):
        (_, curve, _), _ = drawn(xgboost.growth(model, step, X, still=99, compared_with=steps), 0)
        lowest, highest = 1.2667 - 35, 41.75
        assert np.mean(curve.get_ylim()) == pytest.approx((lowest + highest) / 2, abs=1e-3)


def test_growth_refuses_missing_values():
    model, gappy = XGBoostRegressor(), [*X[:3], [np.nan]]
    with pytest.raises(ValueError, match="missing"):
        xgboost.growth(model, next(model.steps(gappy, Y)), gappy)
