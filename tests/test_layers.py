"""Imports point one way, and no algorithm leans on a drawing library or on another's learner."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import coursekit

PACKAGE = Path(coursekit.__file__).parent
FLOORS = [
    {"checks", "compiling", "course", "csv_dialect", "docstrings", "errors", "lazy"},
    {"tracing", "losses", "penalties", "datasets", "inputs", "parallel", "standardising"},
    {"neighbours", "evaluation", "encoding", "optimize"},
    {"linear", "trees", "geometry"},
    {"ensembles", "neural"},
    {"viz"},
    {"site", "grading"},
    {"cli", "__main__", "__init__"},
]
FLOOR_OF = {name: floor for floor, names in enumerate(FLOORS) for name in names}
LEARNERS = ("linear_model", "ensemble", "tree", "svm", "neural_network")


def imported_by(file):
    """Every import of a file, those inside functions included."""
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{name.name}" for name in node.names)
        elif isinstance(node, ast.Import):
            yield from (name.name for name in node.names)


def imports():
    for file in PACKAGE.rglob("*.py"):
        part = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        yield from ((part, module) for module in imported_by(file))


def test_imports_point_down():
    for part, module in imports():
        top, below, *_ = [*module.split("."), ""]
        if top == "coursekit" and below in FLOOR_OF:
            assert FLOOR_OF[below] <= FLOOR_OF[part], (part, module)
        if FLOOR_OF[part] < FLOOR_OF["viz"]:
            assert top not in ("matplotlib", "xgboost", "lightgbm"), (part, module)
            assert not (top == "sklearn" and below in LEARNERS), (part, module)


def test_no_module_imports_itself_through_others():
    files = {
        ".".join(("coursekit", *file.relative_to(PACKAGE).with_suffix("").parts)): file
        for file in PACKAGE.rglob("*.py")
    }
    files = {name.removesuffix(".__init__"): file for name, file in files.items()}
    # A name that is imported from a module stands for that module.
    graph = {
        name: {each if each in files else each.rpartition(".")[0] for each in imported_by(file)}
        for name, file in files.items()
    }
    TopologicalSorter(graph).prepare()  # raises CycleError, with the cycle
