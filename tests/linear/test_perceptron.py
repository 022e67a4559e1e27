import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning

from coursekit import Perceptron, Recorder, datasets, trace
from coursekit.geometry import separability

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
XOR = [(0, 0), (0, 1), (1, 0), (1, 1)], [0, 1, 1, 0]


def noisy(n_classes, n=60):
    rng = np.random.default_rng(n_classes)
    y = rng.integers(n_classes, size=n)
    return rng.integers(-3, 4, (n, 3)) + y[:, None], y  # whole numbers, so that scores tie


def naive_updates(X, y, n_epochs):
    n_classes = y.max() + 1
    W = np.zeros((n_classes if n_classes > 2 else 1, X.shape[1] + 1))
    for epoch in range(1, n_epochs + 1):
        for row, x in enumerate(np.c_[X, np.ones(len(X))]):
            predicted = (W @ x).argmax() if n_classes > 2 else int(W[0] @ x >= 0)
            if predicted != y[row]:
                if n_classes > 2:
                    W[y[row]] += x
                    W[predicted] -= x
                else:
                    W[0] += (2 * y[row] - 1) * x
                yield epoch, row, y[row], predicted, W[:, :-1].squeeze(), W[:, -1].squeeze()


@pytest.mark.parametrize("n_classes", [2, 4])
def test_every_update_matches_a_naive_loop(n_classes):
    X, y = noisy(n_classes)
    run = trace(Perceptron(max_iter=3, shuffle=False).steps(X, y))
    assert run[0].row is None
    assert not run[0].coef.any()
    assert run["update"].tolist() == list(range(len(run)))
    for s, expected in zip(run[1:], naive_updates(X, y, 3), strict=True):
        np.testing.assert_equal(
            (s.epoch, s.row, s.label, s.predicted, s.coef, s.intercept), expected
        )


def test_matches_scikit_learn_where_no_score_is_zero():
    X, y = np.random.default_rng(0).normal(size=(200, 5)), np.arange(200) % 2
    theirs = linear_model.Perceptron(max_iter=5, tol=None, shuffle=False).fit(X, y)
    *_, last = Perceptron(max_iter=5, shuffle=False).steps(X, y)
    np.testing.assert_allclose(X @ last.coef + last.intercept, theirs.decision_function(X))


@pytest.mark.parametrize("seed", range(10))
def test_the_mistake_bound_holds_and_separable_data_is_never_given_up(seed):
    rng = np.random.default_rng(seed)
    X, truth = np.c_[rng.normal(size=(300, 4)), np.ones(300)], rng.normal(size=5)
    distances = X @ truth / np.linalg.norm(truth)
    X, distances = X[abs(distances) > 0.05], distances[abs(distances) > 0.05]
    model = Perceptron(patience=0).fit(X[:, :-1], distances > 0)
    assert model.stop_.reason == "converged"
    assert model.score(X[:, :-1], distances > 0) == 1
    assert model.n_updates_ <= (X**2).sum(axis=1).max() / abs(distances).min() ** 2


def test_separates_ten_digits():
    X, y = (part[:600] for part in load_digits(return_X_y=True))
    assert Perceptron().fit(X, y).score(X, y) == 1


def test_cycles_on_xor_and_says_so():
    recorder = Recorder()
    with pytest.warns(ConvergenceWarning, match="Still making mistakes at max_iter=20"):
        model = Perceptron(max_iter=20, shuffle=False).fit(*XOR, hooks=[recorder])
    assert model.stop_.reason == "max_iter"
    assert len(np.unique(recorder.trace["coef"], axis=0)) < 10 < len(recorder.trace)
    assert Perceptron(patience=None).fit(*XOR).n_iter_ == 1000


@pytest.mark.parametrize("n_classes", [2, 3])
def test_gives_up_on_inseparable_classes_at_the_same_update_watched_or_not(n_classes):
    X, y = noisy(n_classes, 300)
    weights = np.random.default_rng(0).uniform(0, 3, 300)
    fitted, watched = Perceptron().fit(X, y, weights), Perceptron()
    run = trace(watched.steps(X, y, weights))
    assert not separability(X[y < 2], y[y < 2])
    assert fitted.stop_ == run.stop
    assert run.stop.reason == "stalled"
    assert fitted.n_updates_ == len(run) - 1
    np.testing.assert_array_equal(fitted.coef_, watched.coef_)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_whole_weight_is_that_many_copies(n_classes):
    X, y = noisy(n_classes)
    weights = np.random.default_rng(0).integers(0, 4, len(y))
    weighted = Perceptron(max_iter=4, shuffle=False).fit(X, y, weights)
    copied = Perceptron(max_iter=4, shuffle=False).fit(X.repeat(weights, 0), y.repeat(weights))
    np.testing.assert_array_equal(weighted.decision_function(X), copied.decision_function(X))


def test_a_zero_score_is_positive():
    model = Perceptron()
    next(model.steps([[1], [2]], ["no", "yes"]))
    assert model.predict([[5]]).tolist() == ["yes"]


@pytest.mark.parametrize(
    ("model", "X", "y", "message"),
    [
        (Perceptron(max_iter=0), *XOR, "max_iter"),
        (Perceptron(patience=-1), *XOR, "patience"),
        (Perceptron(), XOR[0], ["a"] * 4, "one class"),
        (Perceptron(), [[1e200], [-1e200]], [0, 1], "overflow"),
    ],
)
def test_bad_input_is_named(model, X, y, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_model_keeps_the_step_with_the_fewest_errors(n_classes):
    X, y = noisy(n_classes, 200)
    weights = np.random.default_rng(0).uniform(0, 2, 200)
    model = Perceptron(max_iter=4)
    scores = [model.score(X, y, weights) for _ in model.steps(X, y, weights)]
    assert model.score(X, y, weights) == max(scores) > scores[-1]


@pytest.mark.parametrize("standardised", [False, True])
def test_on_adult_it_is_no_worse_than_the_majority_class_and_says_it_did_not_separate(standardised):
    X, y = (part[:8000] for part in datasets.load_adult())
    X = pd.get_dummies(X).astype(float)
    X = ((X - X.mean()) / X.std()).fillna(0) if standardised else X
    with pytest.warns(ConvergenceWarning, match="were not separated"):
        model = Perceptron().fit(X, y)
    assert model.score(X, y) >= y.value_counts(normalize=True).max() + 0.05 * standardised


def test_a_class_weight_acts_like_scikit_learns_below_one():
    X, y = np.random.default_rng(0).normal(size=(200, 5)), np.arange(200) % 2
    options = {"max_iter": 3, "shuffle": False, "class_weight": {0: 0.25}}
    theirs = linear_model.Perceptron(tol=None, **options).fit(X, y)
    *_, last = Perceptron(**options).steps(X, y)
    np.testing.assert_allclose(last.coef, theirs.coef_[0])
