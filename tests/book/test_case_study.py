"""The last part of the case study, run as a reader runs it: on a file of their own."""

import ast
import re

import nbformat
import numpy as np
import pandas as pd
import pytest

from coursekit.course import bundled_course
from coursekit.datasets import PENGUINS_CSV

CHAPTER = bundled_course() / "book/chapters/22-case-study.ipynb"
DEFINITION = ("import ", "from ", "def ", "CLASSIFIERS =", "REGRESSORS =")


@pytest.fixture
def run_on(tmp_path, capsys):
    """Save a table, edit the cell's first lines, and run it and every cell after it."""
    cells = [cell for cell in nbformat.read(CHAPTER, 4).cells if cell.cell_type == "code"]
    lines = [ast.unparse(statement) for cell in cells for statement in ast.parse(cell.source).body]
    start, names = next(n for n, line in enumerate(lines) if line.startswith("FILE =")), {}
    # The census study is slow, and the reader's part needs only the definitions from it.
    exec("\n".join(line for line in lines[:start] if line.startswith(DEFINITION)), names)

    def run(table, saving=None, **edits):
        table.to_csv(tmp_path / "mine.csv", index=False, **saving or {})
        edits = {"FILE": str(tmp_path / "mine.csv"), "OPEN_TEST": True} | edits
        for line in lines[start:]:
            name = line.partition(" = ")[0]
            exec(f"{name} = {edits[name]!r}" if name in edits else line, names)
        return capsys.readouterr().out

    return run


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    age, town = rng.uniform(18, 80, 60).round(1), rng.choice(["Lyon", "Nice"], 60)
    dose = (age + 30 * (town == "Lyon") + rng.normal(size=60)).round(2)
    return pd.DataFrame({"Age": age, "Home_Town": town, "dose": dose})


def figures(printed, start):
    (line,) = (line for line in printed.splitlines() if line.startswith(start))
    return [float(text) for text in re.findall(r"\d[\d.]*(?:e-\d+)?", line.replace("−", "-"))]


def test_small_errors_keep_their_digits_and_the_group_may_have_any_case(run_on, table):
    usual = run_on(table, TARGET="dose", GROUP="Home_Town")
    small = run_on(table.assign(dose=table["dose"] / 1e6), TARGET="DOSE", GROUP="home town")
    for start in ("baseline", "linear", "random forest", "XGBoost", "network", "Test MAE"):
        assert figures(small, start)[0] == pytest.approx(figures(usual, start)[0] / 1e6, rel=0.1)
    count, error = figures(usual, "Lyon")
    assert figures(small, "Lyon") == pytest.approx([count, error / 1e6], rel=0.1)
    assert "Categorical: []" in usual  # the group is no longer a feature


def test_a_french_spreadsheet_gives_the_same_study(run_on, table):
    printed = run_on(table, TARGET="dose")
    assert run_on(table, {"sep": ";", "decimal": ","}, TARGET="dose") == printed
    assert figures(printed, "linear")[0] < 1.5 < 10 < figures(printed, "baseline")[0]


def test_a_rare_class_missing_values_and_a_numerical_group(run_on, table):
    table["dose"] = np.where(table["Home_Town"] == "Lyon", "high", "low")
    table.loc[10:, "Age"] = 0  # the quartiles of such a column are all equal
    table.loc[48:, "Age"] = np.arange(1.0, 13)
    table.loc[0, "dose"], table.loc[1:3, "Age"], table.loc[4, "Home_Town"] = "none", np.nan, None
    printed = run_on(table, TARGET="dose", GROUP="AGE")
    assert figures(printed, "linear")[0] < 6
    assert len(re.findall(r"\] +(high|low|none)", printed)) == 4


def test_a_test_with_no_error_still_has_an_interval(run_on):
    birds = pd.read_csv(PENGUINS_CSV).dropna()[::4]
    printed = run_on(birds.assign(large=birds["species"] == "Gentoo"), TARGET="large")
    _, low, high = figures(printed, "95%")
    assert figures(printed, "Test error") == [0] and low == 0 and high > 10


def test_the_test_set_stays_closed_until_asked_for(run_on, table):
    assert "Test" not in run_on(table, TARGET="dose", OPEN_TEST=False)


@pytest.mark.parametrize(
    ("change", "edits", "cause"),
    [
        (lambda t: t[:19], {}, "19 examples are too few"),
        (lambda t: t, {"GROUP": "island"}, "No column is called 'island'"),
        (lambda t: t[["Age", "dose"]], {"GROUP": "age"}, "only feature"),
        (lambda t: t.assign(dose=["yes"] * 3 + ["no"] * 57), {}, "two classes"),
    ],
)
def test_a_file_that_cannot_be_studied_names_the_cause(run_on, table, change, edits, cause):
    with pytest.raises(ValueError, match=cause):
        run_on(change(table), TARGET="dose", **edits)
