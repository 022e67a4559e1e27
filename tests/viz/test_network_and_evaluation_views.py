import numpy as np
import pandas as pd
import pytest

from coursekit import NeuralNetworkClassifier, trace
from coursekit.neural import Layer
from coursekit.viz.canvas import Canvas
from coursekit.viz.views import evaluation, network


def captions(view):
    canvas = Canvas(view)
    return [canvas.frame(i)[1] for i in range(view.frames)]


def test_backpropagation_tells_the_chain_rule():
    chain = [Layer(np.array([[a]]), np.zeros(1)) for a in (2.0, 3.0, 5.0)]
    said = captions(network.backpropagation(chain, "relu", x=[1], y=28))
    assert len(said) == 10 and "score is 30" in said[3] and "s − y = 2" in said[4]
    assert "δ = (10)" in said[6] and "δ = (30)" in said[8]


@pytest.mark.parametrize("n_classes", [2, 3])
def test_training_counts_the_mistakes_of_the_model(n_classes):
    X, y = np.random.default_rng(0).normal(size=(30, 2)), np.arange(30) % n_classes
    model = NeuralNetworkClassifier((3,), max_iter=2, random_state=0)
    said = captions(network.training(trace(model.steps(X, y)), X, y, "relu"))
    assert f"misclassifies {np.sum(model.predict(X) != y)} of 30" in said[-1]


def test_fold_errors_end_with_the_means():
    said = captions(evaluation.fold_errors(pd.DataFrame({"a": [0.1, 0.4], "b": [0.2, 0.2]})))
    assert "a (10.00%), then b" in said[0] and "b (20.00%), then a (25.00%)" in said[2]


def test_a_probability_at_the_threshold_is_predicted_positive():
    probability, positive = [0.5, 0.2, 0.1, 0.9, 0.6], [1, 1, 0, 1, 0]
    (said,) = captions(evaluation.thresholds_by_group(probability, positive, list("aaabb"), [0.5]))
    assert "40.0%" in said and "negative rate: a 50%, b 0%" in said
    assert "positive rate: a 0%, b 100%" in said
    with pytest.raises(ValueError, match="group b needs examples of both"):
        evaluation.thresholds_by_group(probability, positive, list("aaaba"), [0.5])
