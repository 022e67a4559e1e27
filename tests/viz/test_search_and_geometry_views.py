"""The views of searches, EM, the perceptron and hulls say what their runs did."""

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from coursekit import Perceptron, trace
from coursekit.geometry import closest_points, convex_hull, split_classes
from coursekit.optimize import expectation_maximisation, simulated_annealing
from coursekit.viz.canvas import Canvas
from coursekit.viz.style import BLUE, ORANGE
from coursekit.viz.views import hulls, hyperplanes, mixture, searches


def captions(view):
    canvas = Canvas(view)
    return [canvas.frame(i)[1] for i in range(view.frames)]


def axes():
    return Figure().add_subplot(xlim=(10, 14), ylim=(0, 4))


def test_the_boundary_scores_zero_and_crosses_the_axes():
    ax = axes()
    hyperplanes.boundary(ax, [3, 4], -44)
    ends = ax.lines[0].get_xydata()
    assert np.allclose(ends @ [3, 4], 44)
    assert ends[:, 0].min() < 10 and ends[:, 0].max() > 14


@pytest.mark.parametrize(("b", "colour"), [(0, ORANGE), (-1, BLUE)])
def test_a_constant_score_tints_the_plane_with_its_class(b, colour):
    ax = axes()
    hyperplanes.sides(ax, np.zeros(2), b)
    assert [to_hex(patch.get_facecolor()) for patch in ax.patches] == [colour]
    assert not ax.lines


def test_the_perceptron_gives_the_score_before_and_after():
    X, y = [(1, -2), (0, 2), (3, 2)], ["yes", "no", "yes"]
    text = captions(hyperplanes.perceptron(trace(Perceptron(shuffle=False).steps(X, y)), X, y))
    assert "(3, 2) is positive but scored −5" in text[2] and "now scores 9" in text[2]
    assert text[-1].endswith("misclassifies 0 examples.")


@pytest.mark.parametrize(("row", "ending"), [((1, 2), "are 2 apart"), ((1, 0), "hulls meet")])
def test_closest_points_end_apart_or_together(row, ending):
    X, y = [(0, 0), (4, 0), row], [0, 0, 1]
    assert ending in captions(hulls.closest(trace(closest_points(*split_classes(X, y))), X, y))[-1]


def test_the_sweep_names_the_turn_that_drops_a_point():
    points = [(0, 2), (1, 3), (2, 0)]
    text = captions(hulls.sweep(trace(convex_hull(points)), points))
    assert "(0, 2) → (1, 3) → (2, 0) does not turn left, so (1, 3) is dropped" in text[2]


def test_annealing_reports_each_verdict():
    run = trace(simulated_annealing(abs, 1.0, max_iter=10, temperature=0.3))
    text = captions(searches.annealing(abs, run, (-3, 3)))
    assert 0 < run["accepted"][1:].mean() < 1
    assert [line.endswith("accepted.") for line in text[1:]] == run["accepted"][1:].tolist()


def test_em_ends_with_every_row_claimed():
    x = np.arange(8.0)
    y = np.where(x % 2, x, 30 - x)
    run = trace(expectation_maximisation(x, y, start=[(0, 0), (30, 0)]))
    assert "for 4 and 4 examples" in captions(mixture.rounds(run, x, y))[-1]
