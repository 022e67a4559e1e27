"""The captions of the views of trees, stacks and bags, against numbers worked by hand."""

import numpy as np
from matplotlib.figure import Figure
from sklearn.dummy import DummyRegressor

from coursekit import BaggingRegressor, DecisionTreeClassifier, StackingRegressor, trace
from coursekit.trees import cost_complexity_pruning
from coursekit.viz.canvas import Canvas
from coursekit.viz.views import bagging, stacking, tree_growth

X = np.array([[1, 6], [2, 8], [3, 5], [4, 7], [5, 8], [6, 4], [7, 6], [8, 7]])
y = list("nnnyynyy")


def caption(view, frame):
    return Canvas(view).frame(range(view.frames)[frame])[1]


def test_the_search_ends_on_the_split_that_the_tree_made():
    step = trace(DecisionTreeClassifier().steps(X, y))[2]
    text = caption(tree_growth.split_search(step, X, y), -1)
    assert "splits is x₂ ≤ 5." in text and "from 0.32 to 0, a gain of 0.32" in text


def test_growth_counts_the_misclassified_examples_of_each_stage():
    view = tree_growth.growth(trace(DecisionTreeClassifier().steps(X, y)), X, y)
    for frame, words in enumerate(["4 examples.", "1 example.", "0 examples."]):
        assert caption(view, frame).endswith(f"misclassifies {words}")


def test_growth_rounds_its_thresholds():
    points = -X / 7 - 1 / 3
    view = tree_growth.growth(trace(DecisionTreeClassifier().steps(points, y)), points, y)
    assert "x₁ ≤ −0.8333 in" in caption(view, 1)


def test_pruning_draws_the_tree_that_is_left():
    run = trace(cost_complexity_pruning(DecisionTreeClassifier().fit(X, y).tree_))
    view = tree_growth.pruning(run, X, y)
    assert caption(view, 1) == (
        "At α = 0.2, a branch of 2 leaves becomes one leaf. Now |T| = 2 and R(T) = 0.2. "
        "The tree misclassifies 1 example."
    )
    for frame, n_questions in enumerate([2, 1, 0]):
        ax, diagram = Figure().subplots(2)
        view.frame(frame, ax, diagram)
        assert sum("≤" in text.get_text() for text in diagram.texts) == n_questions


def test_a_blend_rests_on_its_best_weight():
    view = stacking.blend({"a": [1.0, -1.0], "b": [-3.0, 3.0]})
    assert caption(view, view.still).startswith("75% of a and 25% of b: RMSE 0.")


def test_a_fold_is_judged_on_its_own_rows():
    run = trace(StackingRegressor([("mean", DummyRegressor())], cv=3).steps(X[:3], [2, 4, 12]))
    assert caption(stacking.folds(run, [2, 4, 12]), 2).endswith("of fold 3, with an RMSE of 9.")


def test_a_large_fold_says_how_many_examples_are_drawn():
    targets = np.arange(600.0)
    run = trace(
        StackingRegressor([("mean", DummyRegressor())], cv=3).steps(targets[:, None], targets)
    )
    assert caption(stacking.folds(run, targets), 0).endswith("shows 100 of the 200 examples.")


def test_disjoint_samples_repeat_no_row():
    run = trace(BaggingRegressor(n_estimators=2, disjoint=True).steps(X, np.arange(8.0)))
    assert (
        caption(bagging.samples(run), 1)
        == "The sample of base learner 2 has 4 draws. It contains 4 of the 8 examples."
    )
