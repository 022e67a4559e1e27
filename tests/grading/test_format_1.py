"""Assignments as version 0.1.0 released them, frozen in format-1.zip, still load and grade."""

import shutil
from importlib import import_module
from pathlib import Path

import pytest

from coursekit.grading.assignment import load_assignment
from coursekit.grading.numbers import printed_numbers
from coursekit.grading.proof import prove
from coursekit.grading.reading.cells import read_cells
from coursekit.grading.suite import with_suite
from coursekit.grading.trying import Bench

RELEASED_NAMES = {
    "coursekit": "AdaBoostClassifier DecisionTreeClassifier DecisionTreeRegressor "
    "ElasticNet GradientBoostingRegressor L1 L2 LinearClassifier LinearRegressor "
    "StackingRegressor XGBoostRegressor regularization_path trace",
    "coursekit.datasets": "load_ames load_breast_cancer load_diabetes load_digits load_penguins",
    "coursekit.ensembles.adaboost": "reweight vote_weight weighted_error",
    "coursekit.ensembles.gradient_boosting": "boost pseudo_residuals",
    "coursekit.ensembles.out_of_bag": "OutOfBag rise_when_shuffled",
    "coursekit.ensembles.voting": "weighted_average",
    "coursekit.geometry": "Hyperplane closest_points convex_hull margin split_classes",
    "coursekit.geometry.hull": "turns_left",
    "coursekit.grading": "checker",
    "coursekit.grading.testing": "shown_as",
    "coursekit.linear.objective": "gram",
    "coursekit.losses": "Absolute CrossEntropy Exponential Hinge Huber Logistic MulticlassHinge "
    "Squared ZeroOne sigmoid softmax",
    "coursekit.neural": "ACTIVATIONS Activation Layer backward forward",
    "coursekit.optimize": "coordinate_descent gradient_descent ista newton",
    "coursekit.optimize.annealing": "acceptance_probability",
    "coursekit.optimize.em": "expectation maximisation",
    "coursekit.optimize.search": "Tally",
    "coursekit.penalties": "soft_threshold",
}


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), folder)
    return folder


@pytest.mark.parametrize("module", RELEASED_NAMES)
def test_every_name_that_the_released_assignments_import_is_there(module):
    assert [
        n for n in RELEASED_NAMES[module].split() if not hasattr(import_module(module), n)
    ] == []


def test_a_released_assignment_is_still_sound_and_its_mutants_are_only_noted(released):
    findings = prove(load_assignment(released / "07-training-with-l1"))
    assert [finding.faults for finding in findings.values()] == [[]] * 5
    assert "the mutant `new = a` gets full marks" in " ".join(findings["sweep"].notes)


def test_a_released_assignment_with_estimators_is_still_released(released, command, tmp_path):
    command("release", released / "16-adaboost", "--out", tmp_path)
    assert read_cells(tmp_path / "exercise.ipynb") == read_cells(
        released / "16-adaboost" / "exercise.ipynb"
    )


def test_an_answer_may_still_change_its_arguments(released):
    def work(suite):
        bench = Bench(suite, "descent_step")
        bench.give(printed_numbers(read_cells(suite.assignment.solution)))
        return bench.failure("def descent_step(x, g, rate):\n    x -= rate * g\n    return x", 0)

    assert with_suite(load_assignment(released / "05-gradient-descent"), work, hidden=True) is None
