"""AdaBoost's views follow a reader's edits: other lengths, base learners and classes."""

import numpy as np
import pytest

from coursekit import AdaBoostClassifier, DecisionTreeClassifier, trace
from coursekit.datasets import load_adaboost_toy
from coursekit.viz.canvas import Canvas
from coursekit.viz.views import adaboost

X, y = load_adaboost_toy()
THREE_CLASSES = list("aaaabbbbcc")  # in the order of the first feature


def last_caption(view):
    return Canvas(view).frame(view.frames - 1)[1]


@pytest.mark.parametrize(
    ("model", "labels"),
    [
        (AdaBoostClassifier(2), y),
        (AdaBoostClassifier(20), y),
        (AdaBoostClassifier(2), THREE_CLASSES),
        (AdaBoostClassifier(2, estimator=DecisionTreeClassifier(max_depth=2)), y),
    ],
)
def test_the_last_round_counts_the_errors_of_the_model(model, labels):
    view = adaboost.rounds(trace(model.steps(X, labels)), X, labels, still=4)
    assert f"misclassifies {np.sum(model.predict(X) != labels)} of the 10" in last_caption(view)


@pytest.mark.parametrize(
    ("labels", "best"),
    [(y, "+1 where x₁ ≤ 2.5, with ε = 0.3."), (THREE_CLASSES, "a where x₁ ≤ 4.5, with ε = 0.2.")],
)
def test_the_search_ends_on_the_best_stump(labels, best):
    assert last_caption(adaboost.stump_search(X.to_numpy(), labels, np.ones(10))).endswith(best)
