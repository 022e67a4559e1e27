import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from coursekit import trace
from coursekit.encoding import target_encoding
from coursekit.evaluation import bootstrap, threshold_sweep
from coursekit.neighbours import nearest_neighbours
from coursekit.viz.canvas import Canvas
from coursekit.viz.views import flexibility, metrics, neighbours, preparation

X, Y = np.array([[0, 0], [1, 0], [0, 2], [5, 5], [6, 5]]), np.array(list("abbcc"))


def captions(view):
    canvas = Canvas(view)
    return [canvas.frame(i)[1] for i in range(view.frames)]


def test_the_vote_is_counted_and_judged():
    said = captions(neighbours.votes(trace(nearest_neighbours(X, Y, [[0, 0]], 3)), X, Y, ["a"]))
    assert "distance of 2: 1 a, 2 b. The prediction is b, which is wrong" in said[1]


def test_error_rates_belong_to_their_sets():
    models = {k: KNeighborsClassifier(k).fit(X, Y) for k in (1, 3)}
    new = [[0, 0.1], [5, 6]], ["b", "c"]
    view = flexibility.validation_curve(models, (X, Y), new, "k")
    first, second = captions(view)
    assert "is 0% and the validation error is 50%" in first and view.still == 1
    assert "is 20% and the validation error is 0%" in second
    assert "is 20% and" in captions(flexibility.regions(models[3], (X, Y), new))[0]


def test_refits_tell_bias_from_variance():
    x = np.array([0.0, 1.0])
    said = captions(flexibility.refits([(x, x)] * 2, [x + 1, x + 5], x, x))
    assert "is 3 from the true function, and a model is 2 from" in said[-1]


def test_the_sweep_reports_its_rates():
    y, scores = [1, 0, 1, 0, 0, 0], [6, 5, 4, 3, 2, 1]
    said = captions(metrics.sweep(trace(threshold_sweep(y, scores)), y, scores))
    assert "precision is 0.67, the recall is 1.00 and the false positive rate is 0.25" in said[3]


def test_the_interval_waits_for_enough_samples():
    run = trace(bootstrap(np.mean, [0, 1], n_resamples=200, random_state=0))
    said = captions(metrics.resamples(run, "accuracy"))
    assert "95%" not in said[0] and "run from 0 to 1" in said[-1]


def test_the_encoding_shows_the_means_of_the_other_folds():
    towns, y = list("abab"), [2, 6, 4, 12]
    run = trace(target_encoding(towns, y, [1, 1, 2, 2]))
    assert "a 6, b 10" in captions(preparation.encoding(run, towns, y, "price"))[0]


def test_the_search_counts_different_values():
    view = preparation.search({"λ": [1, 1, 9], "m": [1, 2, 1]}, [5, 3, 4], [(1, 9), (1, 2)], (2, 6))
    assert "lowest so far is 3. The search has tried 2 values of λ" in captions(view)[-1]
