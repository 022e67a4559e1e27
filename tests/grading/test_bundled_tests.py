"""The bundled assignments' tests: their verdicts on known papers, their data and their needs."""

import inspect
import json
import runpy
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

from coursekit import datasets
from coursekit.grading import references
from coursekit.grading.assignment import find_assignment
from coursekit.grading.classroom.grader import Grader
from coursekit.grading.handout import check_cell
from coursekit.grading.numbers import printed_numbers
from coursekit.grading.reading.cells import read_cells
from coursekit.grading.running.execution import copied
from coursekit.grading.running.kernel import run_here
from coursekit.grading.suite import with_suite
from coursekit.grading.testing import Answer
from coursekit.grading.trying import answer_cell

NUMBERS = [f"{number:02d}" for number in range(1, 20)]


def marks(number, **answers):
    """The marks of the solution with some of its answer cells replaced."""
    assignment = find_assignment(number)
    solution = read_cells(assignment.solution)
    cells = list(solution)
    for name, source in answers.items():
        at = answer_cell(solution, name)
        cells[at] = replace(cells[at], source=source)
    found = Grader(assignment, run_here).mark(cells, printed_numbers(cells))
    return {mark.question: mark for mark in found}


def test_an_update_in_place_takes_the_blame_and_its_caller_does_not():
    found = marks("05", descent_step="def descent_step(x, g, rate):\n x -= rate * g\n return x")
    assert (found["descent_step"].score, found["descend"].score) == (0, 3)
    assert "in place" in found["descent_step"].slip


DESCENT = """from sklearn.preprocessing import StandardScaler
def predict_diabetes(X, y, X_new):
    Z, Z_new = map(StandardScaler().fit(X).transform, (X, X_new))
    a, b = np.zeros(X.shape[1]), 0.0
    for _ in range(500):
        errors = Z @ a + b - y
        a, b = a - RATE * Z.T @ errors / len(y), b - RATE * errors.mean()
    return Z_new @ a + b
"""
SOLVER = """from scipy.sparse.linalg import lsqr
def predict_diabetes(X, y, X_new):
    ones = lambda A: np.c_[A, np.ones(len(A))]
    return ones(X_new) @ lsqr(ones(X), y, atol=0, btol=0, iter_lim=500)[0]
"""


@pytest.mark.parametrize(
    ("source", "score", "words"),
    [
        (DESCENT.replace("RATE", "0.2"), 3, ""),
        (DESCENT.replace("RATE", "0.001"), 0, "has not converged"),
        (SOLVER, 0, "scipy.sparse.linalg.lsqr"),
    ],
    ids=["a library's scaler", "not converged", "a library's solver"],
)
def test_the_descent_must_be_the_students_own_and_converge(source, score, words):
    mark = marks("05", predict_diabetes=source)["predict_diabetes"]
    assert mark.score == score
    assert words in mark.feedback
    assert "intercept" not in mark.feedback


def test_a_probability_that_was_rounded_early_is_told_so():
    assert "more digits" in marks("11", by_hand="by_hand = [0, 1.4, 1.71]")["by_hand"].slip


def test_a_search_whose_best_gain_starts_at_0_is_told_so():
    source = """def best_split(x, g, h, lam, gamma):
    best, values = (None, 0), np.unique(x)
    for t in (values[1:] + values[:-1]) / 2:
        a, b, c = (g[m].sum() ** 2 / (h[m].sum() + lam) for m in (x < t, x > t, x == x))
        best = max(best, (t, (a + b - c) / 2 - gamma), key=lambda pair: pair[1])
    return best"""
    assert "starts at 0" in marks("18", best_split=source)["best_split"].slip


@pytest.mark.parametrize("number", NUMBERS)
def test_a_question_states_what_it_allows_and_forbids(number):
    assignment = find_assignment(number)
    cells = read_cells(assignment.solution)
    for name, question in assignment.questions.items():
        above = cells[: check_cell(cells, name)]
        text = next(cell.source for cell in reversed(above) if not cell.is_code).lower()
        for rule in question.allow + question.forbid:
            assert rule.split(".")[-1] in text.replace("scikit-learn", "sklearn"), (name, rule)


@pytest.mark.parametrize("number", NUMBERS)
def test_no_function_of_the_public_tests_is_an_answer_without_coursekit(number):
    assignment = find_assignment(number)
    names = runpy.run_path(str(assignment.public_tests))
    own = [f for f in names.values() if inspect.isfunction(f) and f.__module__ == "<run_path>"]
    for name, value in names.items():
        if str(getattr(value, "__module__", getattr(value, "__name__", ""))).startswith(
            "coursekit"
        ):
            del own[0].__globals__[name]

    def passing(suite):
        return [
            (name, function.__name__)
            for name in assignment.questions
            for function in own
            if not suite.uses_given(name) and not suite.run(Answer(name, copied(function)), {}, 0)
        ]

    assert own
    assert with_suite(assignment, passing, hidden=False) == []


AS_IN_A_BROWSER = """
import json, sys
sys.modules.update(dict.fromkeys("joblib matplotlib numba pandas psutil scipy sklearn".split()))
for cells in json.load(sys.stdin):
    namespace = {"__name__": "__main__", "_ih": []}
    for source in cells:
        namespace["_ih"].append(source)
        exec(source, namespace)
"""


def test_nearly_every_question_passes_its_check_with_numpy_alone():
    solutions = [read_cells(find_assignment(number).solution) for number in NUMBERS]
    code = json.dumps([[cell.source for cell in cells if cell.is_code] for cells in solutions])
    words = [sys.executable, "-X", "utf8", "-c", AS_IN_A_BROWSER]
    done = subprocess.run(words, input=code, capture_output=True, encoding="utf-8")
    verdicts = [line for line in done.stdout.splitlines() if line.startswith(("PASSED", "FAILED"))]
    assert len(verdicts) == 76, done.stderr
    assert [line for line in verdicts if "FAILED" in line] == ["FAILED diagnose", "FAILED appraise"]


@pytest.mark.parametrize("number", NUMBERS)
def test_data_files_hold_rows_of_the_course_s_data_sets(number):
    for path in find_assignment(number).data.glob("*.csv"):
        X, y = getattr(datasets, f"load_{path.stem}")()
        labels = {"gentoo": y == "Gentoo", "male": X.get("sex", y) == "male"}
        whole = X.assign(target=y, malignant=y == "malignant", **labels)
        part = pd.read_csv(path)
        rows = whole[part.columns].astype(float).round(6).itertuples(index=False, name=None)
        assert set(part.round(6).itertuples(index=False, name=None)) <= set(rows)


def test_the_minima_that_the_svm_question_quotes():
    folder = find_assignment("10").folder
    table = pd.read_csv(folder / "data/breast_cancer.csv").to_numpy()
    tests = "".join(path.read_text("utf-8") for path in folder.rglob("test_*.py"))
    for strength, first, n_columns in (0.05, 0, 30), (0.5, 0, 30), (0.3, 200, 30), (0.2, 0, 12):
        X, y = table[first:, :n_columns], 2 * table[first:, -1] - 1
        X = (X - X.mean(axis=0)) / X.std(axis=0)
        svm = SVC(kernel="linear", C=1 / (len(y) * strength), tol=1e-9).fit(X, y)
        hinge = np.maximum(0, 1 - y * svm.decision_function(X)).mean()
        assert f"{strength}, {round(hinge + strength / 2 * np.sum(svm.coef_**2), 5)}" in tests


def test_the_references_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    X, y, fold = rng.normal(size=(40, 3)), rng.normal(size=40), rng.permutation(40) % 3
    model = Ridge(alpha=40 * 0.3).fit(X, y)
    assert np.allclose(np.append(*references.ridge(X, y, 0.3)), [*model.coef_, model.intercept_])
    assert np.allclose(
        references.out_of_fold(lambda X, y: LinearRegression().fit(X, y).predict, X, y, fold),
        cross_val_predict(LinearRegression(), X, y, cv=PredefinedSplit(fold)),
    )
    assert np.allclose(
        references.tree(X[:, 0], -y, np.ones(40), 3, 0, -np.inf, X[:, 1]),
        DecisionTreeRegressor(max_depth=3).fit(X[:, :1], y).predict(X[:, 1:2]),
    )
    p = rng.random(40)
    assert np.allclose(
        references.bin_means(p, y > 0, np.arange(1, 5) / 5), calibration_curve(y > 0, p)[::-1]
    )
