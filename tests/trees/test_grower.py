"""What must never change a tree: default values, pauses, and the compiler."""

import subprocess
import sys

import numpy as np
import pytest

import coursekit
from coursekit.trees import columns


def mixed_table(seed, n=120):
    rng = np.random.default_rng(seed)
    kinds = rng.normal(size=n), rng.integers(2, size=n), rng.integers(5, size=n)
    X = np.c_[(*kinds, rng.choice([0, 1, 2, np.nan], n))]
    return X, rng.integers(2 + seed % 2, size=n), rng.integers(0, 3, n)


@pytest.mark.parametrize(
    "model",
    [
        coursekit.DecisionTreeClassifier(),
        coursekit.DecisionTreeRegressor(min_samples_leaf=3, min_weight_fraction_leaf=0.02),
        coursekit.AdaBoostClassifier(5),
        coursekit.XGBoostRegressor(3, max_bin=16),
    ],
    ids=lambda model: type(model).__name__,
)
def test_the_choice_of_default_values_changes_no_split(model, monkeypatch):
    for seed in range(10):
        X, y, weights = mixed_table(seed)
        results = []
        for default in (np.inf, 0.0, 1.0, 2.0):
            monkeypatch.setattr(columns, "choose_defaults", lambda X, d=default: np.full(4, d))
            model.fit(X, y, weights)
            answer = getattr(model, "predict_proba", model.predict)
            results.append(answer(np.vstack([X, X + 0.4, X - 0.6, X * np.nan])))
        np.testing.assert_allclose(results[1:], results[:1] * 3, atol=1e-12)


HUGE, TINY = np.finfo(float).max, np.finfo(float).smallest_subnormal
VALUES = {
    "plain": lambda rng: rng.normal(size=300),
    "last digits": lambda rng: 1.7e9 + rng.permutation(300) * np.spacing(1.7e9),
    "negative last digits": lambda rng: -1 - rng.integers(200, size=300) * np.spacing(1.0),
    "extremes": lambda rng: rng.choice([-HUGE, HUGE, np.nan, 0.0, -0.0, TINY, -TINY], 300),
    "two zeros": lambda rng: rng.permutation(np.append(rng.normal(size=298), [0.0, -0.0])),
    "one missing": lambda rng: rng.permutation(np.append(rng.normal(size=299), np.nan)),
    "one-hot": lambda rng: 1.0 * (rng.random(300) < 0.1),
}


@pytest.mark.parametrize("kind", VALUES)
def test_sorted_columns_hold_every_value_in_order(kind):
    X = np.column_stack([VALUES[kind](np.random.default_rng(seed)) for seed in range(5)])
    found = columns.sort_columns(X)
    for j, column in enumerate(X.T):
        part, rebuilt = slice(*found.starts[j : j + 2]), np.full(300, found.defaults[j])
        rebuilt[found.rows[part]] = found.values[part]
        np.testing.assert_array_equal(rebuilt, column)
        np.testing.assert_array_equal(
            found.values[part], np.sort(column[column != found.defaults[j]])
        )
    assert kind != "one-hot" or len(found.values) == X.sum()


def test_too_large_a_table_is_refused(monkeypatch):
    monkeypatch.setattr(columns, "MAX_VALUES", 99)
    with pytest.raises(ValueError, match="100 values.*sample of the rows"):
        coursekit.DecisionTreeRegressor().fit(np.c_[range(100)], range(100))


FITS = """
import numpy as np
import coursekit as ck
rng = np.random.default_rng(0)
X = np.c_[rng.normal(size=300), rng.integers(2, size=300), rng.choice([0, 1, 2, np.nan], 300)]
y = rng.integers(3, size=300)
models = [ck.RandomForestClassifier(1, criterion="entropy", random_state=0),
          ck.GradientBoostingClassifier(n_estimators=1), ck.AdaBoostClassifier(2),
          ck.XGBoostClassifier(2, colsample_bylevel=0.7, reg_alpha=0.1, random_state=0)]
result = [model.fit(X, y).predict_proba(X).round(12).tolist() for model in models]
result += ck.AdaBoostClassifier(3).fit(X, y == 1).predict_proba(X).round(12).tolist()
result += ck.DecisionTreeRegressor().fit(X, X[:, 0] + y).predict(X + 0.1).tolist()
"""


def test_plain_python_gives_the_same_results_with_a_pause_after_every_split():
    setup = "import sys; sys.modules['numba'] = None\n"
    setup += "from coursekit.trees import nodes; nodes.WORK_PER_CALL = 1"
    here = {}
    exec(FITS, here)
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", setup + FITS + "print(result)"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.stdout.strip() == str(here["result"]), run.stderr


def test_the_plain_functions_need_only_numpy():
    script = """
import sys
sys.modules.update(dict.fromkeys(["numba", "sklearn", "scipy", "pandas", "joblib", "psutil"]))
import numpy as np
from coursekit.ensembles.xgboost import HistogramGrower
from coursekit.trees import TreeGrower, cost_complexity_pruning, gini
from coursekit.trees.histogram.gain import XGBoostParams
from coursekit.trees.stump import StumpSearch
X, y, ones = np.c_[[1.0, 2, 3, 4]], np.array([0, 0, 0, 1]), np.ones(4)
tree = TreeGrower(X, 2).grow(y, ones)
stump, wrong = StumpSearch(X, y, 2).best(ones)
grower = HistogramGrower(X, ones, 256, XGBoostParams(1.0, 0.5, 0.0, 1.0, 1))
_, outputs = grower.grow(-1.0 * y, ones, np.arange(4))
*_, last = cost_complexity_pruning(tree)
print(gini([0.5, 0.5]), tree.threshold[0], stump.threshold[0], outputs[-1], last.alpha)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout.split() == ["0.5", "3.5", "3.5", "0.25", "0.375"], run.stderr
