"""The grower's ways to the same tree: dividing sorted lists, picking from them, and no compiler."""

import os
import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pytest

from coursekit.trees import TreeGrower, grower
from coursekit.trees.sorting import sort_columns


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("limit", [{"max_depth": 3}, {"max_leaf_nodes": 7, "max_features": 2}])
def test_picking_rows_out_of_whole_lists_gives_the_same_tree(n_classes, limit, monkeypatch):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = np.c_[rng.normal(size=80), rng.integers(2, size=80), rng.choice([0, 1, 2, np.nan], 80)]
        X = X[:, rng.permutation(3)]
        y = rng.integers(n_classes, size=80) if n_classes else rng.normal(size=80)
        weights = rng.integers(seed % 2, 3, size=80)
        results = []
        for many_cells in (np.inf, 0):
            monkeypatch.setattr(grower, "MANY_CELLS", many_cells)
            trees = TreeGrower(X, n_classes, **limit)
            assert trees.picks_rows == (many_cells == 0)
            trees.grow(y[::-1], weights, seed)  # an earlier tree must leave the lists as they were
            tree, leaves = trees.grow_with_leaves(y, weights, seed)
            results.append((asdict(tree), leaves))
        np.testing.assert_equal(*results)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_picking_rows_in_small_nodes_gives_the_same_tree(n_classes, monkeypatch):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        kinds = rng.normal(size=(99, 3)), rng.integers(2, size=99), rng.choice([0, 1, np.nan], 99)
        X = np.c_[kinds][:, rng.permutation(5)]
        y = rng.integers(n_classes, size=99) if n_classes else rng.normal(size=99)
        weights, results = rng.integers(seed % 2, 3, size=99), []
        for picking in (0, 5, 99):
            monkeypatch.setattr(grower, "PICKING", picking)
            trees = TreeGrower(
                X, n_classes, max_features=1, max_leaf_nodes=[None, 40][seed % 3 > 1]
            )
            tree, leaves = trees.grow_with_leaves(y, weights, seed)
            results.append((asdict(tree), leaves))
        np.testing.assert_equal(results[1:], results[:1] * 2)


HUGE, TINY = np.finfo(float).max, np.finfo(float).smallest_subnormal
VALUES = {
    "plain": lambda rng: rng.normal(size=300),
    "last digits": lambda rng: 1.7e9 + rng.permutation(300) * np.spacing(1.7e9),
    "negative last digits": lambda rng: -1 - rng.integers(200, size=300) * np.spacing(1.0),
    "extremes": lambda rng: rng.choice([-HUGE, HUGE, np.nan, 0.0, -0.0, TINY, -TINY], 300),
    "two zeros": lambda rng: rng.permutation(np.append(rng.normal(size=298), [0.0, -0.0])),
    "one gap": lambda rng: rng.permutation(np.append(rng.normal(size=299), np.nan)),
}


@pytest.mark.parametrize("kind", VALUES)
def test_columns_are_sorted_exactly(kind):
    columns = np.array([VALUES[kind](np.random.default_rng(seed)) for seed in range(5)])
    orders, has_ties = sort_columns(columns)
    np.testing.assert_array_equal(np.take_along_axis(columns, orders, 1), np.sort(columns))
    assert (np.sort(orders) == np.arange(300)).all()
    assert has_ties.tolist() == [len(set(x[x == x])) < 300 for x in columns]


def test_the_same_code_runs_without_the_compiler():
    script = """
import numpy as np
import coursekit as ck
rng = np.random.default_rng(0)
X = np.c_[rng.normal(size=400), rng.integers(2, size=400), rng.choice([0, 1, 2, np.nan], 400)]
y = rng.integers(3, size=400)
models = [ck.RandomForestClassifier(1, criterion="entropy", random_state=0),
          ck.GradientBoostingClassifier(n_estimators=1), ck.AdaBoostClassifier(2)]
result = [model.fit(X, y).predict_proba(X).round(12).tolist() for model in models]
result += ck.DecisionTreeRegressor().fit(X, X[:, 0] + y).predict(X + 0.1).tolist()
"""
    here = {}
    exec(script, here)
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", script + "print(result)"]
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert run.stdout.strip() == str(here["result"]), run.stderr
