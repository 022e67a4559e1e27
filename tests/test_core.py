"""The core runs on NumPy alone, as in a browser, and Numba changes only the speed."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

HEAVY = "joblib matplotlib numba pandas psutil scipy sklearn"
CORE = """
    tracing losses penalties optimize standardising neighbours evaluation encoding
    ensembles.adaboost ensembles.bagging ensembles.forest ensembles.gradient_boosting
    ensembles.out_of_bag ensembles.stacking ensembles.voting ensembles.xgboost
    neural.network neural.training geometry.hull geometry.closest geometry.hyperplane
    linear.objective linear.least_squares linear.perceptron trees.tree trees.stump
"""


def run(program, blocked=""):
    """Run a program in which the blocked libraries cannot be imported, and return its `result`."""
    before = f"import pickle, sys; sys.modules.update(dict.fromkeys({blocked.split()}))"
    after = "sys.stdout.buffer.write(pickle.dumps(result))"
    done = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", f"{before}\n{program}\n{after}"],
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()
    return pickle.loads(done.stdout)


def test_the_core_imports_with_numpy_alone():
    program = f"""
from importlib import import_module
result = []
for name in {CORE.split()}:
    try:
        module = import_module("coursekit." + name)
        [getattr(module, each) for each in getattr(module, "__all__", ())]
    except ImportError as error:
        result.append(f"{{name}}: {{error}}")
"""
    assert run(program, HEAVY) == []


def test_the_optimisers_do_not_wait_for_numba():
    program = "from coursekit.optimize import *; result = set(sys.modules)"
    assert run(program).isdisjoint(HEAVY.split())


PLAIN_FUNCTIONS = """
from functools import partial
from itertools import repeat
import numpy as np
from coursekit import L1, trace
from coursekit.datasets import load_adaboost_toy, make_apartments
from coursekit.ensembles.adaboost import adaboost
from coursekit.ensembles.forest import random_forest
from coursekit.ensembles.gradient_boosting import ResidualTrees, gradient_boosting, pseudo_residuals
from coursekit.ensembles.sampling import Sample, Subsample
from coursekit.ensembles.stacking import Fold, stacking
from coursekit.geometry import convex_hull
from coursekit.losses import Squared
from coursekit.neural.network import ACTIVATIONS, random_layers
from coursekit.neural.training import Batch, NetworkObjective, train
from coursekit.optimize import adam, gradient_descent, stochastic_descent
from coursekit.trees import TreeGrower
from coursekit.trees.stump import StumpSearch

result = {}
descent = trace(gradient_descent(lambda x: 2 * x, 4.0, 0.25))
result["descent"], result["shown"] = descent["point"][:3], str(descent.stop) in repr(descent)
result["stochastic"] = trace(stochastic_descent(lambda x, _: x, 2, 4.0, 0.5, n_epochs=1))["point"]
result["penalty"] = L1(0.5).value(np.array([1.0, -3.0]))
result["hull"] = len(trace(convex_hull(np.array([[0, 0], [1, 0], [0, 1.0]])))) > 0

X, y = load_adaboost_toy(as_frame=False)
stumps = StumpSearch(X, (y > 0).astype(int), 2)
result["adaboost"] = trace(adaboost(stumps.best, np.ones(10), 2, 3))["error"]

X, y, loss = np.array([[1.0], [2.0]]), np.array([0.0, 8.0]), Squared()
trees = ResidualTrees(TreeGrower(X), loss, y, False, 0.5, lambda: None)
everything = repeat(Subsample(np.arange(2), np.ones(2))).__next__
residuals = partial(pseudo_residuals, loss, y)
*_, last = gradient_boosting(residuals, trees.fit, everything, np.full(2, 4.0), 0.5, 3)
result["boosting"] = last.scores

samples = (Sample(np.array(counts), np.arange(1), 0) for counts in ([1, 1], [0, 2]))
forest = random_forest(TreeGrower(X), y, 1.0, samples.__next__, 2)
result["forest"] = [step.estimator.predict(X)[:, 0] for step in forest]

folds = [Fold(np.array([0]), np.array([1])), Fold(np.array([1]), np.array([0]))]
stack = stacking(["mean"], folds, lambda _, rows: y[rows].mean(), lambda m, _: np.c_[m], np.sum)
result["stacking"] = next(stack).out_of_fold[:, 0]

objective = NetworkObjective([1, 1], ACTIVATIONS["relu"], loss, l2=0.0)
start, batch = random_layers([1, 1], np.random.RandomState(0)), Batch(X, y[:, None], np.ones(2))
*_, last = train(objective, start, partial(adam, learning_rate=0.5), repeat(batch), 1)
result["network"] = last.layers[0].coef.item()
result["apartments"] = make_apartments(5, as_frame=False)[0].shape
"""


def test_the_plain_functions_run_with_numpy_alone():
    expected = {
        "descent": [4, 2, 1],
        "shown": True,
        "stochastic": [4, 2, 1],
        "penalty": 2,
        "hull": True,
        "adaboost": [3 / 10, 3 / 14, 3 / 22],
        "boosting": [0.5, 7.5],
        "forest": [[0, 8], [8, 8]],
        "stacking": [8, 0],
        "network": 8,
        "apartments": (5, 1),
    }
    result = run(PLAIN_FUNCTIONS, HEAVY)
    for name, value in expected.items():
        np.testing.assert_allclose(result[name], value, atol=1e-3, err_msg=name)


ESTIMATORS = """
import numpy as np
from sklearn.base import is_classifier
from coursekit import *

rng = np.random.default_rng(0)
X = rng.normal(size=(60, 4))
y = X @ [1.0, -2.0, 0.5, 0.0] + rng.normal(size=60)
missing = np.where(rng.random(X.shape) < 0.1, np.nan, X)
few = {"n_estimators": 3, "random_state": 0}
linear = [
    *(LinearRegressor(loss) for loss in ("squared", "absolute", "huber")),
    *(LinearClassifier(loss) for loss in ("logistic", "hinge", "exponential")),
    LinearRegressor(penalty=L1(0.1)),
    LinearClassifier(penalty=L1(0.01)),
    Perceptron(max_iter=5, random_state=0),
    NeuralNetworkClassifier((5,), max_iter=5, random_state=0),
]
trees = [
    DecisionTreeClassifier(),
    DecisionTreeRegressor(max_leaf_nodes=6),
    AdaBoostClassifier(5),
    BaggingRegressor(max_features=2, **few),
    RandomForestClassifier(**few),
    GradientBoostingClassifier(subsample=0.8, max_features=2, **few),
    XGBoostRegressor(**few),
    XGBoostClassifier(colsample_bytree=0.5, subsample=0.8, **few),
]
result = {}
for models, table in (linear, X), (trees, missing):
    for model in models:
        classes = [np.digitize(y, [0]), np.digitize(y, [-1, 1])]
        for k, target in enumerate(classes if is_classifier(model) else [y]):
            model.fit(table, target)
            methods = "decision_function", "predict_proba", "predict"
            method = next(each for each in methods if hasattr(model, each))
            result[f"{model}, {k}"] = getattr(model, method)(table + 0.05)
"""


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_without_numba_the_estimators_give_the_same_results():
    plain = run(ESTIMATORS, "numba")
    exec(ESTIMATORS, compiled := {})
    for name, expected in compiled["result"].items():
        np.testing.assert_allclose(plain[name], expected, atol=1e-6, err_msg=name)
