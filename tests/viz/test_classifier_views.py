"""The views of linear classifiers draw and say what the model really does."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from coursekit import L2, LinearClassifier, Perceptron, trace
from coursekit.losses import Hinge
from coursekit.viz.canvas import Canvas
from coursekit.viz.views import adaboost, hyperplanes, logistic, multiclass, surrogates
from coursekit.viz.views.hyperplanes import linear_regions


@pytest.mark.parametrize("scale", [0, 1])
@pytest.mark.parametrize("n_classes", [2, 3, 7])
def test_each_point_lies_in_its_winners_region_alone(n_classes, scale):
    rng = np.random.default_rng(n_classes)
    coef, intercept = scale * rng.normal(size=(n_classes, 2)), np.zeros(n_classes)
    intercept += scale * rng.normal(size=n_classes)
    ax = Figure().add_subplot(xlim=(-3, 5), ylim=(-4, 2))
    linear_regions(ax, coef, intercept)
    points = rng.uniform([-3, -4], [5, 2], (2000, 2))
    inside = np.array([patch.get_path().contains_points(points) for patch in ax.patches])
    assert (inside.sum(axis=0) == 1).all()
    for held in inside:
        winners = (points @ coef.T + intercept).argmax(axis=1)
        assert not held.any() or (held == (winners == winners[held][0])).all()


def test_captions_count_a_zero_score_as_positive_and_measure_the_band():
    X, y = np.array([[-1.0, 0], [-3, 1], [1, 0]]), np.array([-1, -1, 1])
    model = LinearClassifier("hinge", L2(0.01))
    run = trace(model.steps(X, y))
    assert "2 mistakes" in Canvas(surrogates.training(run, X, y, Hinge())).frame(0)[1]
    caption = Canvas(surrogates.band([model], X, y)).frame(0)[1]
    assert "is 2 wide" in caption and "2 circled examples" in caption


@pytest.mark.parametrize(("penalty", "start"), [("auto", "With λ = 0.25, the"), (None, "The band")])
def test_the_band_names_the_strength_that_was_used(penalty, start):
    X, y = np.array([[-1.0, 0], [-3, 1], [1, 0], [2, 2]]), [0, 0, 1, 1]
    model = LinearClassifier("hinge", penalty).fit(X, y)
    assert Canvas(surrogates.band([model], X, y)).frame(0)[1].startswith(start)


def test_an_unfinished_perceptron_run_ends_by_naming_its_best_model():
    X, y = np.array([[1.0, 0], [2, 0], [3, 0]]), [1, 0, 1]
    with pytest.warns(match="not separated"):
        run = trace(Perceptron(max_iter=1, shuffle=False).steps(X, y))
    caption = Canvas(hyperplanes.perceptron(run[:2], X, y)).frame(1)[1]
    assert caption.endswith("2 examples. The best one, after update 0, misclassified 1.")


def test_data_that_cannot_be_drawn_is_refused():
    with pytest.raises(ValueError, match="three classes, not 4"):
        multiclass.simplex(Figure().add_subplot(), list("abcd"))
    with pytest.raises(ValueError, match="one feature"):
        logistic.sigmoid_fit(trace([]), np.zeros((3, 2)), [0, 1, 0])
    with pytest.raises(ValueError, match="three or more classes, but y has 2"):
        multiclass.regions(trace([]), np.zeros((3, 2)), [0, 1, 0])


def test_two_class_views_say_the_same_whatever_the_labels():
    X = np.array([[-1.0, 0], [-3, 1], [1, 0], [2, 2], [-2, 0.5]])

    def captions(labels):
        y = np.array(labels)[[0, 0, 1, 1, 1]]
        model = LinearClassifier("logistic", L2(0.1))
        views = [
            logistic.sigmoid_fit(trace(model.steps(X[:, :1], y)), X[:, :1], y),
            surrogates.training(trace(model.steps(X, y)), X, y, Hinge()),
            surrogates.band([model], X, y),
            adaboost.stump_search(X, y, np.ones(5)),
        ]
        return [Canvas(view).frame(view.frames - 1)[1] for view in views]

    assert captions([-1, 1]) == captions([0, 1]) == captions(["no", "yes"])


def test_a_thinned_perceptron_run_claims_no_score_that_it_lacks():
    X, y = np.array([[1.0, 1], [2, 2], [3, 3.5], [4, 3]]), [0, 0, 1, 1]
    run = trace(Perceptron().steps(X, y))
    assert "but scored" in Canvas(hyperplanes.perceptron(run, X, y)).frame(2)[1]
    assert "but scored" not in Canvas(hyperplanes.perceptron(run[::2], X, y)).frame(1)[1]


def test_no_bar_of_a_softmax_is_labelled_zero_or_one():
    bars, triangle = Figure().subplots(2)
    caption = multiclass.sharpening([-1, 2, 1], [6]).frame(0, bars, triangle)
    assert [text.get_text() for text in bars.texts] == ["< 0.01", "> 0.99", "< 0.01"]
    assert "1.5e−08" in caption
