"""The penalty's pictures must be true to the mathematics that they illustrate."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from coursekit import ElasticNet, regularization_path, trace
from coursekit.viz.views import regularization


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 2)) @ [[1, 0.6], [0, 0.8]] + 3
    return X, X @ [2, -1] + rng.normal(size=30)


@pytest.mark.parametrize("ratio", [0.0, 0.4, 1.0])
def test_the_ball_and_the_contour_both_pass_through_the_solution(data, ratio):
    X, y = data
    run = trace(regularization_path(X, y, [0.2], l1_ratio=ratio))
    ax = Figure().add_subplot()
    regularization.ball(run, X, y, ratio, (-3, 3), (-3, 3)).frame(0, ax)
    outline, contour = (line.get_xydata() for line in ax.lines[:2])
    penalty, coef = ElasticNet(ratio, 1 - ratio), run[0].coef
    assert np.allclose([penalty.value(a) for a in outline], penalty.value(coef))
    assert np.allclose([np.var(y - X @ a) for a in contour], np.var(y - X @ coef))


def test_a_selected_features_covariance_with_the_residuals_equals_the_strength(data):
    run = trace(regularization_path(*data, strengths=[0.05]))
    ax, side = Figure().subplots(2)
    regularization.path(run, *data, covariances=True).frame(0, ax, side)
    assert np.allclose([bar.get_xdata()[1] for bar in side.lines], [1, -1])


def test_a_strength_of_zero_is_refused_by_the_log_scale(data):
    view = regularization.path(trace(regularization_path(*data, strengths=[1, 0])), *data)
    with pytest.raises(ValueError, match="above 0"):
        view.background(*Figure().subplots(2))
