"""Predictions round by round, and AdaBoost on other base learners, against scikit-learn."""

import numpy as np
import pytest
from sklearn import ensemble, tree
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import coursekit
from coursekit import AdaBoostClassifier, DecisionTreeClassifier, trace

XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]


@pytest.fixture(params=[2, 3])
def data(request):
    options = {"n_informative": 4, "n_redundant": 0, "flip_y": 0.1, "random_state": 0}
    X, y = make_classification(300, 4, n_classes=request.param, **options)
    return X.astype(np.float32).astype(float), y  # scikit-learn's trees round X to float32


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (DecisionTreeClassifier(max_depth=2), tree.DecisionTreeClassifier(max_depth=2)),
        (GaussianNB(), GaussianNB()),
    ],
)
def test_adaboost_on_any_estimator_follows_scikit_learn(data, ours, theirs):
    X, y = data[0], np.array(["a", "b", "c"])[data[1]]
    model = AdaBoostClassifier(6, 0.5, estimator=ours)
    peer = ensemble.AdaBoostClassifier(theirs, n_estimators=6, learning_rate=0.5, random_state=0)
    run = trace(model.steps(X, y))
    np.testing.assert_allclose(run["alpha"], peer.fit(X, y).estimator_weights_)
    np.testing.assert_allclose(run["error"], peer.estimator_errors_)
    np.testing.assert_array_equal(run[3].wrong, run[3].stump.predict(X) != y)
    np.testing.assert_array_equal(list(model.staged_predict(X)), list(peer.staged_predict(X)))
    weights = np.arange(len(X))
    np.testing.assert_allclose(
        list(model.staged_score(X, y, weights)), list(peer.staged_score(X, y, weights))
    )
    # scikit-learn divides by the sum of the α, and counts 1/(K − 1) against every other class.
    K, totals = len(model.classes_), run["alpha"].cumsum()
    stages = model.staged_decision_function(X), peer.staged_decision_function(X), totals
    for score, expected, total in zip(*stages, strict=True):
        rescaled = 2 * score / total if K == 2 else (K * score / total - 1) / (K - 1)
        np.testing.assert_allclose(rescaled, expected, atol=1e-9)
    if hasattr(peer.estimators_[0], "feature_importances_"):
        np.testing.assert_allclose(model.feature_importances_, peer.feature_importances_)


def test_deeper_trees_let_adaboost_learn_xor():
    assert (
        AdaBoostClassifier(estimator=DecisionTreeClassifier(max_depth=2)).fit(*XOR).score(*XOR) == 1
    )


def test_the_first_base_learner_is_the_plain_model_and_weight_0_is_no_row(data):
    X, y = data
    base, weights = make_pipeline(StandardScaler(), LogisticRegression()), np.arange(300) >= 50
    model = AdaBoostClassifier(3, estimator=base).fit(X, np.where(weights, y, 9), weights)
    expected = clone(base).fit(X[50:], y[50:])
    np.testing.assert_allclose(model.estimators_[0][-1].coef_, expected[-1].coef_)
    without = AdaBoostClassifier(3, estimator=base).fit(X[50:], y[50:])
    np.testing.assert_allclose(model.alphas_, without.alphas_)


def test_the_seed_reaches_the_base_learners(data):
    base = DecisionTreeClassifier(max_depth=1, max_features=1)
    a, b, c = (AdaBoostClassifier(6, estimator=base, random_state=s).fit(*data) for s in (0, 0, 1))
    assert a.alphas_ == b.alphas_ != c.alphas_


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (AdaBoostClassifier(estimator=KNeighborsClassifier(1)), "does not take sample_weight"),
        (AdaBoostClassifier(estimator=tree.DecisionTreeRegressor()), "must be a classifier"),
        (AdaBoostClassifier(estimator=DecisionTreeClassifier), "must be a classifier"),
        (AdaBoostClassifier(DecisionTreeClassifier()), "by name"),
    ],
)
def test_an_unusable_base_learner_is_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*XOR)


@pytest.mark.parametrize("name", ["GradientBoostingClassifier", "GradientBoostingRegressor"])
def test_staged_gradient_boosting_follows_scikit_learn(data, name):
    X, y = data
    model, peer = (
        getattr(library, name)(n_estimators=5, max_depth=2).fit(X, y)
        for library in (coursekit, ensemble)
    )
    for method in filter(lambda method: method.startswith("staged_"), dir(peer)):
        ours, theirs = (np.array(list(getattr(each, method)(X))) for each in (model, peer))
        np.testing.assert_allclose(ours, theirs.reshape(ours.shape), atol=1e-9)


@pytest.mark.parametrize("name", [name for name in coursekit.__all__ if "Boost" in name])
def test_each_stage_is_the_model_after_that_step(data, name):
    X, y = data
    model = getattr(coursekit, name)(n_estimators=4)
    methods = [m for m in ("predict", "predict_proba", "decision_function") if hasattr(model, m)]
    seen = [{m: getattr(model, m)(X) for m in methods} for _ in model.steps(X, y)]
    for method in methods:
        staged = list(getattr(model, f"staged_{method}")(X))
        np.testing.assert_allclose(staged, [each[method] for each in seen], atol=1e-12)


def test_a_hinge_has_no_staged_probabilities():
    assert not hasattr(coursekit.GradientBoostingClassifier("hinge"), "staged_predict_proba")
