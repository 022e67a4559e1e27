"""What every estimator promises. A new one is covered as soon as `coursekit` exports it."""

import copy
import dataclasses
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import check_estimator

import coursekit
from coursekit import EarlyStopping, Recorder, trace

NAMES = [n for n in coursekit.__all__ if n.endswith(("Classifier", "Regressor", "Perceptron"))]


def base_learners(kind):
    linear = getattr(coursekit, f"Linear{kind}")
    return [(f"line{k}", linear(penalty=coursekit.L2(0.1**k))) for k in (1, 2)]


# Settings for the estimators that need some, as functions so that each test gets fresh ones.
SETTINGS = {
    "StackingClassifier": lambda: {"estimators": base_learners("Classifier"), "cv": 2},
    "StackingRegressor": lambda: {"estimators": base_learners("Regressor"), "cv": 2},
    "VotingClassifier": lambda: {"estimators": base_learners("Classifier"), "voting": "soft"},
    "VotingRegressor": lambda: {"estimators": base_learners("Regressor")},
}

# Checks of scikit-learn's that an estimator may fail: only those that its counterpart fails too.
EXCUSED = {
    # Where rows are sampled, a weight equals copies in distribution, not draw by draw.
    "BaggingClassifier": ["check_sample_weight_equivalence_on_dense_data"],
    "BaggingRegressor": ["check_sample_weight_equivalence_on_dense_data"],
    "RandomForestClassifier": ["check_sample_weight_equivalence_on_dense_data"],
    "RandomForestRegressor": ["check_sample_weight_equivalence_on_dense_data"],
    "Perceptron": ["check_sample_weight_equivalence_on_dense_data"],  # row order matters
}

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture(params=NAMES)
def model(request):
    model = getattr(coursekit, request.param)(**SETTINGS.get(request.param, dict)())
    small = {"n_estimators": 10, "random_state": 0}
    return model.set_params(**{k: v for k, v in small.items() if k in model.get_params()})


@pytest.fixture
def data(model):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 3))
    y = X @ [1.0, -2.0, 0.5] + rng.normal(size=80)
    return X, (y > 0).astype(int) if is_classifier(model) else y


def outputs(model, X):
    for method in ("decision_function", "predict_proba", "predict"):
        if hasattr(model, method):
            return getattr(model, method)(X)
    raise AssertionError("the model cannot predict")


def numbers(value):
    """Every number that a step shows, however deep."""
    if dataclasses.is_dataclass(value):
        names = [f.name for f in dataclasses.fields(value) if not f.name.startswith("_")]
        return {name: numbers(getattr(value, name)) for name in names}
    if isinstance(value, list | tuple):
        return [numbers(entry) for entry in value]
    return copy.deepcopy(value) if isinstance(value, np.ndarray | float | int) else None


def test_passes_scikit_learns_checks(model):
    excused = dict.fromkeys(EXCUSED.get(type(model).__name__, ()), "as its counterpart")
    check_estimator(model, expected_failed_checks=excused, on_skip=None)


def test_fit_is_running_through_the_steps(model, data):
    X, y = data
    stepped = clone(model)
    for _ in stepped.steps(X, y):
        assert len(stepped.predict(X)) == len(X)
    np.testing.assert_array_equal(outputs(stepped, X), outputs(model.fit(X, y), X))


def test_recorded_steps_never_change(model, data):
    seen = []
    run = trace(model.steps(*data), hooks=[lambda step: seen.append(numbers(step))])
    model.fit(data[0][::-1] * 2, data[1])
    np.testing.assert_equal([numbers(step) for step in run], seen)
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(run[0], run.columns[0], None)
    assert len(run.to_frame()) == len(run)
    assert "<table" in run._repr_html_()


def test_same_seed_same_result_and_inputs_untouched(model, data):
    X, y = data
    weights = np.random.default_rng(1).integers(0, 4, len(y)).astype(float)
    before = copy.deepcopy((X, y, weights))
    first, second = (outputs(clone(model).fit(X, y, weights), X) for _ in range(2))
    np.testing.assert_array_equal(first, second)
    np.testing.assert_equal((X, y, weights), before)


def test_a_hook_stops_the_fit_and_the_model_still_predicts(model, data):
    recorder = Recorder()
    model.fit(*data, hooks=[recorder, lambda step: True])
    assert len(recorder.trace) == 1
    assert model.stop_.reason == "hook"
    assert np.isfinite(outputs(model, data[0])).all()


def test_steps_from_before_a_new_fit_raise_and_leave_the_model_alone(model, data):
    X, y = data
    stale = model.steps(X[::-1], y)
    next(stale)
    expected = outputs(model.fit(X, y), X)
    with pytest.raises(RuntimeError, match="fitted again"):
        next(stale)
    np.testing.assert_array_equal(outputs(model, X), expected)


def test_early_stopping_goes_back_to_the_best_step(model, data):
    X, y = data
    stopper = EarlyStopping(X[50:], y[50:], patience=2)
    model.fit(X[:50], y[:50], hooks=[stopper])
    assert model.monitor(X[50:], y[50:])() == pytest.approx(min(stopper.losses))


def test_validation_targets_are_checked(model, data):
    X, y = data
    with pytest.raises(ValueError, match="80 rows but its y has 1"):
        model.fit(X, y, hooks=[EarlyStopping(X, y[:1])])
    with pytest.raises(ValueError, match="NaN|label nan"):
        model.fit(X, y, hooks=[EarlyStopping(X, np.where(X[:, 0] > 1, np.nan, y))])


def test_the_defaults_beat_a_constant_on_many_correlated_columns(model):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 1)) + 0.3 * rng.normal(size=(60, 300))
    y = X[:, 0] > 0 if is_classifier(model) else X[:, 0]
    assert model.fit(X, y).score(X, y) > 0.8
    assert model.stop_.reason != "diverged"


def test_pickles_and_works_in_a_search_over_a_pipeline(model, data):
    X, y = data
    grid = {"standardscaler__with_std": [True, False]}
    search = GridSearchCV(make_pipeline(StandardScaler(), model), grid, cv=2, error_score="raise")
    restored = pickle.loads(pickle.dumps(search.fit(X, y)))
    np.testing.assert_array_equal(restored.predict(X), search.predict(X))
    assert search.score(X, y) > 0.5


@pytest.mark.parametrize("labels", [("no", "yes"), (-1, 1), (2, 7), (False, True)])
def test_labels_come_back_as_given(model, data, labels):
    X, y = data
    if is_classifier(model):
        named = np.array(labels)[y]
        predicted = clone(model).fit(X, named).predict(X)
        assert predicted.dtype == named.dtype
        np.testing.assert_array_equal(predicted, np.array(labels)[model.fit(X, y).predict(X)])
    else:
        with pytest.raises(ValueError, match="classifier"):
            model.fit(X, np.array(["no", "yes"])[(y > 0).astype(int)])


def test_swapped_columns_are_named(model, data):
    frame = pd.DataFrame(data[0], columns=["age", "height", "mass"])
    model.fit(frame, data[1])
    with pytest.raises(ValueError, match="mass, age"):
        model.predict(frame[["mass", "height", "age"]])


def test_bad_input_is_named_and_costs_no_fitted_model(model, data):
    X, y = data
    expected = outputs(model.fit(X, y), X)
    text = pd.DataFrame(X, columns=["a", "b", "town"]).assign(town="Paris")
    cases = [
        (np.where(X > 1, np.inf, X), y, "infinity"),
        (X[:0], y[:0], "0 sample"),
        (X, y[1:], "80 rows but y has 79"),
        (X[:, 0], y, "[Rr]eshape"),
        (text, y, "'town'.*get_dummies"),
        (X, np.where(X[:, 0] > 1, np.nan, y), "y contains NaN"),
    ]
    if not get_tags(model).input_tags.allow_nan:
        cases.append((np.where(X > 1, np.nan, X), y, "NaN.*Imputer"))
    for bad_X, bad_y, message in cases:
        with pytest.raises(ValueError, match=message):
            model.fit(bad_X, bad_y)
    np.testing.assert_array_equal(outputs(model, X), expected)


def test_a_frame_of_numbers_is_read_like_its_array_and_left_alone(model, data):
    X, y = data
    for frame in pd.DataFrame(X), pd.DataFrame(X).astype({0: "float32", 1: "int8"}):
        before = frame.copy()
        expected = outputs(model.fit(before.to_numpy(float), y), before.to_numpy(float))
        np.testing.assert_allclose(outputs(model.fit(frame, y), frame), expected, atol=1e-6)
        pd.testing.assert_frame_equal(frame, before)
