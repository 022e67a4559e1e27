"""What the views of linear descent and of the L1 solvers draw, against steps worked by hand."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from coursekit import L1, LinearRegressor, trace
from coursekit.optimize import ista, sign_flip_descent
from coursekit.viz.views import l1_descent, line_descent

X, Y = np.array([[-2.0], [-1], [0], [3]]), np.array([-1.0, 2, 3, 4])
LIMITS = (-1, 5), (-1, 5)


def fitted(**settings):
    return trace(LinearRegressor(learning_rate=0.2, **settings).steps(X, Y))


def drawn(view, i):
    axes = Figure().subplots(view.panels, squeeze=False).ravel()
    view.background(*axes)
    return view.frame(i, *axes), *axes


def test_each_bar_is_a_residual_times_its_feature():
    view = line_descent.contributions(fitted(solver="gradient", max_iter=24), X, Y)
    _, data, bars = drawn(view, 1)
    tops = [top for _, (_, top) in bars.collections[0].get_segments()]
    assert np.allclose(tops, [0.4, -2.2, 0, 5.4])  # the line is 0.6x + 0.4
    assert np.allclose(bars.lines[-1].get_ydata(), 0.9)
    assert data.get_ylim()[1] > 2 + 3 * 6 / 7  # the best line stays in the picture


def test_only_the_rows_of_the_batch_show_their_residuals():
    run = fitted(solver="stochastic", batch_size=2, max_iter=1, random_state=0)
    caption, data, _ = drawn(line_descent.on_surface(run, X, Y, *LIMITS), 0)
    sticks = data.collections[0].get_segments()
    assert np.allclose(sticks, [[(X[i, 0], 0), (X[i, 0], Y[i])] for i in run[0].rows])
    assert "on 2 examples" in caption


def test_the_suboptimality_is_each_epochs_mean_height_above_the_minimum():
    run = fitted(solver="stochastic", batch_size=2, max_iter=3, random_state=0)
    view = line_descent.settling(run, X, Y, reach=2, value_limits=(0.01, 10))
    _, _, curve = drawn(view, 2)
    least = np.mean((Y - 2 - 6 / 7 * X[:, 0]) ** 2) / 2
    expected = run["objective"][:6].reshape(3, 2).mean(axis=1) - least
    assert view.frames == 3 and np.allclose(curve.lines[-2].get_ydata(), expected)


def test_two_features_are_refused():
    with pytest.raises(ValueError, match="one feature"):
        line_descent.contributions(fitted(solver="gradient", max_iter=1), np.c_[X, X], Y)


def test_exact_zeros_are_marked_at_the_steps_that_have_them():
    run = trace(sign_flip_descent(lambda a: a - 1, 2.0, 4.0, 0.5, max_iter=7))
    view = l1_descent.on_curve(lambda a: (a - 1) ** 2 / 2 + 2 * abs(a), run, (-1, 5))
    caption, _, history = drawn(view, 6)
    assert history.lines[-1].get_xdata().tolist() == [3, 5]
    assert "leads to −0.25. The sign has flipped" in caption


def test_a_proximal_step_is_a_gradient_step_and_one_shrink_for_each_coefficient(monkeypatch):
    arrows = []
    monkeypatch.setattr(l1_descent, "move", lambda ax, *ends: arrows.append(ends[:2]))
    run = trace(ista(lambda a: a - [4, 1], L1(2).prox, [2, 0.5], 0.5, max_iter=1))
    drawn(l1_descent.on_plane(np.sum, run, *LIMITS, solution=(2, 0)), 0)
    assert np.allclose(arrows, [[(2, 0.5), (3, 0.75)], [(3, 0.75), (3, 0)], [(3, 0), (2, 0)]])


def test_the_last_frames_are_consecutive_so_that_a_flicker_shows():
    run = fitted(solver="sign_flip", penalty=L1(4), max_iter=60)
    view = l1_descent.coefficients(run, [0.0], ["x"], most=9)
    captions = [drawn(view, i)[0] for i in (6, 7, 8)]
    assert [text[:7] for text in captions] == ["Step 58", "Step 59", "Step 60"]
    assert ["1 exact zero (x)" in text for text in captions] == [True, False, True]


def test_a_pass_of_coordinate_descent_is_a_whole_sweep():
    model = LinearRegressor(solver="coordinate", penalty=L1(0.1), max_iter=3)
    passes = l1_descent.by_pass(trace(model.steps(np.c_[X, X**2], Y)))
    assert passes["sweep"].tolist() == [0, 1, 2, 3]
