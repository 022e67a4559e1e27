"""The hidden tests of nearest neighbours: other sizes, and no new requirement."""

import numpy as np
from test_public import CHOICE_SLIPS, LABEL_SLIPS, chosen, examples, predicted


def test_predict_labels_with_more_features(answer, rng):
    X, y = examples(rng, 40, (-1, 1, 3, 4), d=5)
    answer.matches(predicted, X, y, examples(rng, 25, d=5)[0], 7, slips=LABEL_SLIPS)


def test_choose_k_among_equally_good_values(answer):
    X, y = np.array([[0.0], [1], [2.5], [10], [11.5], [14]]), np.array([0, 0, 0, 1, 1, 1])
    answer.matches(chosen, X, y, X + 0.1, y, [6, 3, 1, 5], slips=CHOICE_SLIPS)
