import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification, make_regression
from sklearn.dummy import DummyRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV, KFold, LeaveOneOut, ShuffleSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from coursekit import (
    AdaBoostClassifier,
    StackingClassifier,
    StackingRegressor,
    VotingClassifier,
    VotingRegressor,
    trace,
)
from coursekit.datasets import load_penguins

CLASSIFIERS = [
    ("bayes", GaussianNB()),
    ("tree", DecisionTreeClassifier(max_depth=3, random_state=0)),
    ("line", LogisticRegression()),
]
REGRESSORS = [("line", Ridge()), ("tree", DecisionTreeRegressor(max_depth=3, random_state=0))]
X, Y = make_regression(90, 4, noise=20, random_state=0)
WEIGHTS = np.random.default_rng(0).integers(1, 4, 90)


def labelled(n_classes):
    X, y = make_classification(90, 5, n_informative=3, n_classes=n_classes, random_state=0)
    return X, np.array(["a", "b", "c"])[y]


def logistic():
    return LogisticRegression(solver="newton-cholesky", tol=1e-10)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("voting", ["hard", "soft"])
@pytest.mark.parametrize("weights", [None, [1, 2, 1], [0, 1, 3]])
def test_votes_agree_with_scikit_learn(n_classes, voting, weights):
    X, y = labelled(n_classes)
    ours, peer = (
        kind(CLASSIFIERS, voting=voting, weights=weights).fit(X, y, sample_weight=WEIGHTS)
        for kind in (VotingClassifier, ensemble.VotingClassifier)
    )
    np.testing.assert_array_equal(ours.predict(X), peer.predict(X))
    assert hasattr(ours, "predict_proba") == (voting == "soft")
    if voting == "soft":
        np.testing.assert_allclose(ours.predict_proba(X), peer.predict_proba(X))


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_regressors_agree_with_scikit_learn(n_jobs):
    for ours, peer, settings in [
        (VotingRegressor, ensemble.VotingRegressor, {"weights": [3, 1]}),
        (StackingRegressor, ensemble.StackingRegressor, {"final_estimator": Ridge()}),
    ]:
        np.testing.assert_allclose(
            ours(REGRESSORS, n_jobs=n_jobs, **settings).fit(X, Y, WEIGHTS).predict(X),
            peer(REGRESSORS, **settings).fit(X, Y, sample_weight=WEIGHTS).predict(X),
        )


@pytest.mark.parametrize("n_classes", [2, 3])
def test_stacked_classifiers_agree_with_scikit_learn(n_classes):
    X, y = labelled(n_classes)
    members = [*CLASSIFIERS, ("scores", RidgeClassifier())]
    peer = ensemble.StackingClassifier(members, logistic()).fit(X, y, sample_weight=WEIGHTS)
    ours = StackingClassifier(members, logistic()).fit(X, y, WEIGHTS)
    np.testing.assert_allclose(ours.meta_features(X), peer.transform(X))
    np.testing.assert_allclose(ours.predict_proba(X), peer.predict_proba(X))


def test_the_default_meta_model_is_scikit_learns_logistic_regression():
    X, y = labelled(3)
    peer = ensemble.StackingClassifier(CLASSIFIERS, logistic()).fit(X, y)
    ours = StackingClassifier(CLASSIFIERS).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), peer.predict_proba(X), atol=1e-4)


def test_the_default_meta_model_ignores_the_unit_of_y_and_shares_between_twins():
    model = StackingRegressor([("one", LinearRegression()), ("twin", LinearRegression())])
    expected = model.fit(X, Y).predict(X)
    np.testing.assert_allclose(model.final_estimator_.coef_, 0.5, atol=0.02)
    np.testing.assert_allclose(model.fit(X, Y * 1e-6).predict(X), expected * 1e-6, rtol=1e-6)


def test_the_meta_model_sees_no_leak():
    X, y = np.arange(6.0)[:, None], [0, 1, 0, 1, 0, 1]
    model = StackingClassifier([("nearest", KNeighborsClassifier(1))], logistic(), cv=LeaveOneOut())
    (step,) = model.steps(X, y)
    assert step.out_of_fold.ravel().tolist() == [1, 0, 1, 0, 1, 0]
    assert step.fold.tolist() == [0, 1, 2, 3, 4, 5]
    assert step.member.predict(X).tolist() == y
    assert step.meta_model.coef_.item() < 0


def test_after_each_step_it_is_the_ensemble_of_the_members_so_far():
    for model in (VotingRegressor(REGRESSORS), StackingRegressor(REGRESSORS, Ridge())):
        for count, step in enumerate(model.steps(X, Y), start=1):
            so_far = clone(model).set_params(estimators=REGRESSORS[:count]).fit(X, Y)
            np.testing.assert_array_equal(model.predict(X), so_far.predict(X))
            assert step.member is model.named_estimators_[REGRESSORS[count - 1][0]]


def test_a_first_member_of_weight_zero_can_still_predict():
    model = VotingRegressor(REGRESSORS, weights=[0, 1])
    for step in model.steps(X, Y):
        np.testing.assert_allclose(model.predict(X), step.member.predict(X))


@pytest.mark.parametrize("method", ["predict_proba", "decision_function", "predict"])
@pytest.mark.parametrize("labels", ["aaaabcccc", "aaaabaaaa"])
def test_columns_stay_aligned_when_a_fold_lacks_a_class(method, labels):
    members = [("line", LogisticRegression())]
    model = StackingClassifier(members, logistic(), cv=LeaveOneOut(), stack_method=method)
    (step,) = model.steps(np.arange(9.0)[:, None], list(labels))
    if "c" not in labels:
        assert step.out_of_fold[4].item() == (-1 if method == "decision_function" else 0)
        return
    assert step.out_of_fold[[0, 8]].argmax(axis=1).tolist() == [0, 2]
    assert step.out_of_fold[4, 1] == step.out_of_fold[4].min()
    if method != "decision_function":
        assert step.out_of_fold[4, 1] == 0
        np.testing.assert_allclose(step.out_of_fold.sum(axis=1), 1)


def test_frames_with_text_and_gaps_reach_the_members():
    X, y = load_penguins()
    X.index = X.index[::-1]  # rows must be taken by position, not by label
    numbers = list(X.select_dtypes("number"))
    prepare = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["island"]),
        (make_pipeline(SimpleImputer(), StandardScaler()), numbers),
    )
    keep_gaps = make_column_transformer(("passthrough", numbers))
    members = [
        ("line", make_pipeline(prepare, LogisticRegression())),
        ("boost", make_pipeline(keep_gaps, AdaBoostClassifier(10))),
    ]
    for model in (
        VotingClassifier(members, voting="soft"),
        StackingClassifier(members, logistic()),
    ):
        assert model.fit(X, y, np.arange(len(y)) % 3).score(X, y) > 0.97


def test_weights_reach_every_step_of_a_pipeline():
    model = VotingRegressor([("line", make_pipeline(StandardScaler(), Ridge(50)))])
    copies = clone(model).fit(X.repeat(WEIGHTS, axis=0), Y.repeat(WEIGHTS))
    np.testing.assert_allclose(model.fit(X, Y, WEIGHTS).predict(X), copies.predict(X))


def test_a_row_of_weight_zero_is_no_row():
    model, kept = StackingRegressor([("near", KNeighborsRegressor())], Ridge()), WEIGHTS > 1
    without = clone(model).fit(X[kept], Y[kept])
    np.testing.assert_array_equal(model.fit(X, Y, kept).predict(X), without.predict(X))


def test_members_and_their_parameters_can_be_searched():
    grid = {"line__alpha": [1e6, 1], "tree": [DummyRegressor(), "drop"]}
    search = GridSearchCV(VotingRegressor(REGRESSORS), grid, cv=2).fit(X, Y)
    assert search.best_params_ == {"line__alpha": 1, "tree": "drop"}
    model = StackingRegressor(REGRESSORS, Ridge()).set_params(tree="drop", final_estimator__alpha=7)
    assert trace(model.steps(X, Y))["name"].tolist() == ["line"]
    assert model.final_estimator_.alpha == 7
    assert REGRESSORS[1][1] != "drop"


def test_a_late_member_that_refuses_is_named_and_costs_no_fitted_model():
    model = VotingRegressor(REGRESSORS[::-1])
    expected = model.fit(X, Y).predict(X)
    with pytest.raises(ValueError, match="fitting 'line'"):
        model.fit(np.where(X > 1, np.nan, X), Y)
    np.testing.assert_array_equal(model.predict(X), expected)


def test_swapped_columns_are_named_whatever_the_members():
    frame = pd.DataFrame(X, columns=list("abcd"))
    with pytest.raises(ValueError, match="b, a"):
        VotingRegressor(REGRESSORS).fit(frame, Y).predict(frame[list("bacd")])


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (VotingRegressor([]), "at least one"),
        (VotingRegressor([Ridge()]), "pairs"),
        (VotingRegressor([("a", Ridge()), ("a", Ridge())]), "Rename the base learner 'a'"),
        (VotingRegressor([("weights", Ridge())]), "Rename"),
        (VotingRegressor([("a", Ridge)]), "must be a regressor"),
        (VotingRegressor(CLASSIFIERS), "must be a regressor"),
        (VotingRegressor(REGRESSORS, weights=[1]), "each of the 2"),
        (VotingRegressor(REGRESSORS, weights=[1, -1]), "weight of 'tree'"),
        (VotingRegressor(REGRESSORS, weights=[0, 0]), "weight of 0"),
        (VotingRegressor([("near", KNeighborsRegressor())]), "does not take sample_weight"),
        (VotingClassifier([("a", RidgeClassifier())], voting="soft"), "'a' has no predict_proba"),
        (VotingClassifier(CLASSIFIERS, voting="loud"), "voting must be"),
        (StackingRegressor(REGRESSORS, GaussianNB()), "'final_estimator' must be"),
        (StackingRegressor(REGRESSORS, Ridge(), cv=ShuffleSplit(2)), "exactly once"),
        (StackingRegressor(REGRESSORS, Ridge(), cv=[(range(90), range(90))]), "leak"),
        (StackingRegressor(REGRESSORS, Ridge(), cv=KFold(100)), "n_splits"),
    ],
)
def test_a_bad_setting_is_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, Y > 0, WEIGHTS)


def test_a_stack_fits_only_the_meta_models_that_are_asked_for():
    widths = []

    class Counting(LinearRegression):
        def fit(self, X, y):
            widths.append(X.shape[1])
            return super().fit(X, y)

    X, y = make_regression(30, 3, random_state=0)
    model = StackingRegressor([("ridge", Ridge()), ("mean", DummyRegressor())], Counting())
    quiet = model.fit(X, y).predict(X)
    assert widths == [2]
    np.testing.assert_array_equal(model.fit(X, y, hooks=[lambda step: None]).predict(X), quiet)
    assert widths == [2, 2]
    model.fit(X, y, hooks=[lambda step: step.meta_model])
    assert widths == [2, 2, 1, 2]


def test_a_stopped_stack_is_saved_without_its_training_targets():
    X, y = make_regression(30, 3, random_state=0)
    model = StackingRegressor([("ridge", Ridge()), ("mean", DummyRegressor())])
    saved = pickle.dumps(model.fit(X, y, hooks=[lambda step: True]))
    assert y.tobytes() not in saved
    np.testing.assert_array_equal(pickle.loads(saved).predict(X), model.predict(X))
