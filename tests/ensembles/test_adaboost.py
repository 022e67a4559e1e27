from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import ensemble
from sklearn.model_selection import cross_val_score

from coursekit import AdaBoostClassifier, trace
from coursekit.datasets import load_adaboost_toy, load_breast_cancer, load_wine
from coursekit.trees.stump import StumpSearch


def column(*values):
    return np.array(values, dtype=float)[:, None]


def test_the_worked_example():
    run = trace(AdaBoostClassifier(3).steps(*load_adaboost_toy()))
    np.testing.assert_allclose(run["error"], [3 / 10, 3 / 14, 3 / 22])
    np.testing.assert_allclose(run["alpha"], np.log([7 / 3, 11 / 3, 19 / 3]))
    np.testing.assert_allclose(run["weights"].sum(axis=1), [10, 14, 22])


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(0, 10**6), st.integers(2, 4), st.booleans())
def test_the_sweep_finds_the_error_of_brute_force(seed, n_classes, gaps):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 5, (14, 3)).astype(float)
    X[rng.random(X.shape) < 0.25 * gaps] = np.nan
    y, weights = rng.integers(0, n_classes, 14), rng.random(14)
    least = min(
        weights @ (np.where((x <= cut) | (np.isnan(x) & gaps_left), left, right) != y)
        for x, cut, gaps_left in product(X.T, range(5), (False, True))
        for left, right in product(range(n_classes), repeat=2)
    )
    stump, wrong = StumpSearch(X, y, n_classes).best(weights)
    np.testing.assert_array_equal(wrong, stump.predict(X).argmax(axis=1) != y)
    assert weights @ wrong == pytest.approx(least)


@pytest.mark.parametrize("load", [load_breast_cancer, load_wine])
def test_as_accurate_as_scikit_learn(load):
    ours = cross_val_score(AdaBoostClassifier(), *load(), cv=3).mean()
    theirs = cross_val_score(ensemble.AdaBoostClassifier(random_state=0), *load(), cv=3).mean()
    assert ours > theirs - 0.02


@pytest.mark.parametrize(
    "X",
    [
        column(1, 2, 3, 4),
        1e-9 * column(1, 2, 3, 4),
        1_700_000_000 + column(0, 1, 2, 3),
        column(7, 7, np.nan, np.nan),
        column(1, 1, np.nextafter(1, 2), 2),
        column(-1.7e308, 1.6e308, 1.7e308, 1.7e308),
    ],
)
def test_a_perfect_stump_ends_the_fit_in_any_units(X):
    model = AdaBoostClassifier().fit(X, [0, 0, 1, 1])
    assert len(model.estimators_) == 1
    assert np.isfinite(model.estimator_weights_).all()
    assert model.predict(X).tolist() == [0, 0, 1, 1]


def test_xor_and_one_class_are_refused_with_the_cause():
    with pytest.raises(ValueError, match="better than guessing"):
        AdaBoostClassifier().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    with pytest.raises(ValueError, match="only one class"):
        AdaBoostClassifier().fit(column(1, 2, 3), list("aaa"))


def test_a_long_run_stays_finite():
    X, y = column(*range(6)), [0, 0, 1, 0, 1, 1]
    model = AdaBoostClassifier(2000)
    run = trace(model.steps(X, y))
    assert len(run) == 2000
    assert np.isfinite([*run["weights"].ravel(), *model.predict_proba(X).ravel()]).all()
    assert model.predict(X).tolist() == y


def test_probabilities_are_the_shares_where_nothing_can_be_split():
    model = AdaBoostClassifier(200).fit([[5, 1], [5, 1], [5, 1], [5, 2]], [0, 0, 1, 1])
    np.testing.assert_allclose(model.predict_proba([[5, 1]]), [[2 / 3, 1 / 3]], atol=0.01)


def test_weights_are_copies_and_zero_is_no_row():
    rng = np.random.default_rng(0)
    X, y, copies = rng.normal(size=(40, 3)), rng.integers(0, 3, 40), rng.integers(0, 4, 40)
    y[copies == 0] = 9
    weighted = AdaBoostClassifier().fit(X, y, copies)
    repeated = AdaBoostClassifier().fit(X.repeat(copies, axis=0), y.repeat(copies))
    np.testing.assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X))
