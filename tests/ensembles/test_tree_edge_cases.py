"""Awkward input, on every tree and every ensemble of trees."""

import pickle

import numpy as np
import pytest
from sklearn import ensemble
from sklearn.base import clone, is_classifier

import coursekit
from coursekit.tracing import EarlyStopping

FAMILIES = ("DecisionTree", "Bagging", "RandomForest", "GradientBoosting", "XGBoost")
REGRESSORS = [f"{family}Regressor" for family in FAMILIES]
MODELS = [*REGRESSORS, *(f"{family}Classifier" for family in (*FAMILIES, "AdaBoost"))]
X = np.random.default_rng(0).normal(size=(60, 3))
NUMBERS = X[:, 0] + X[:, 1] ** 2


def make(name, **settings):
    model = getattr(coursekit, name)()
    settings = {"n_estimators": 5, "random_state": 0, **settings}
    model.set_params(**{k: v for k, v in settings.items() if k in model.get_params()})
    return model, NUMBERS > 1 if is_classifier(model) else NUMBERS


@pytest.mark.parametrize("name", REGRESSORS)
def test_the_units_of_y_do_not_matter_until_its_squares_cannot_be_held(name):
    model, y = make(name)
    expected = model.fit(X, y).predict(X)
    for unit in (2.0**-300, 2.0**300):
        np.testing.assert_allclose(model.fit(X, y * unit).predict(X) / unit, expected)
    np.testing.assert_allclose(model.fit(X, y + 1e9).predict(X) - 1e9, expected, atol=1e-5)
    for unit, fault in ((1e-180, "small"), (1e180, "large")):
        with pytest.raises(ValueError, match=f"range of y .* too {fault}"):
            model.fit(X, y * unit)


@pytest.mark.parametrize("name", ["GradientBoostingClassifier", "XGBoostRegressor"])
@pytest.mark.parametrize("weight", [1e-180, 1e180])
def test_boosters_refuse_weights_whose_squares_cannot_be_held(name, weight):
    model, y = make(name)
    with pytest.raises(ValueError, match="largest sample weight"):
        model.fit(X, y, np.full(len(X), weight))


@pytest.mark.parametrize("name", MODELS)
def test_early_stopping_refuses_targets_that_do_not_match_the_rows(name):
    model, y = make(name)
    with pytest.raises(ValueError, match="60 rows but its y has 1"):
        model.fit(X, y, hooks=[EarlyStopping(X, y[:1])])
    with pytest.raises(ValueError, match="(?i)nan"):
        model.fit(X, y, hooks=[EarlyStopping(X, y * np.nan)])


@pytest.mark.parametrize("name", MODELS)
def test_a_generator_seeds_a_fit_that_pickles(name):
    model, y = make(name, random_state=np.random.default_rng(1), subsample=0.5, max_features=1)
    one, other = clone(model).fit(X, y), pickle.loads(pickle.dumps(clone(model).fit(X, y)))
    np.testing.assert_array_equal(one.predict(X), other.predict(X))


@pytest.mark.parametrize("name", MODELS)
def test_a_column_of_gaps_has_no_importance(name):
    model, y = make(name)
    importances = model.fit(np.column_stack([X, np.full(60, np.nan)]), y).feature_importances_
    assert importances[-1] == 0 and importances.sum() == pytest.approx(1)


def test_a_forest_never_draws_from_a_class_of_no_weight():
    forest = coursekit.RandomForestClassifier(class_weight={0: 0, 1: 1}, random_state=0)
    assert forest.fit(X[:8], [0] * 7 + [1]).predict(X).all()
    with pytest.raises(ValueError, match="Every class_weight is zero"):
        forest.set_params(class_weight={0: 0, 1: 0}).fit(X[:8], [0] * 7 + [1])


def test_a_tree_names_what_it_lacks():
    tree = coursekit.DecisionTreeClassifier().fit(X, NUMBERS > 1).tree_
    with pytest.raises(ValueError, match="needs 2 class names"):
        tree.to_text(class_names=["only"])
    with pytest.raises(ValueError, match="node must be"):
        tree.rule(tree.n_nodes)


@pytest.mark.parametrize(
    ("name", "options"),
    [("GradientBoostingRegressor", {}), ("RandomForestRegressor", {"bootstrap": False})],
)
def test_the_trees_of_an_ensemble_are_pruned_as_in_scikit_learn(name, options):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 3)).astype(np.float32)
    y = X[:, 0] * X[:, 1] + rng.normal(size=200)
    ours, theirs, unpruned = (
        getattr(library, name)(n_estimators=5, ccp_alpha=alpha, **options).fit(X, y).predict(X)
        for library, alpha in [(coursekit, 0.05), (ensemble, 0.05), (coursekit, 0.0)]
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-9)
    assert not np.allclose(ours, unpruned)
