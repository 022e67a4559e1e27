"""What a reader may do with any chapter: copy its code, trust its listings, change its values."""

import ast
import inspect
import json
import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass

import pytest

from coursekit.course import bundled_course

CHAPTERS = sorted((bundled_course() / "book/chapters").glob("*.ipynb"))
HYPERPARAMETER = re.compile(
    r"n_(?!jobs|features_in)\w+|(max|min)_\w+|\w*(rate|strength|lambda|alpha|gamma|_size|epochs)"
    r"|subsample|momentum|margin|delta|noise|random_state|seed|cv|C|l1|l2"
)

pytestmark = [
    pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem),
    pytest.mark.filterwarnings("ignore"),
]


@dataclass
class Cell:
    name: str
    tree: ast.Module
    tags: list

    @property
    def is_visible(self):
        return not {"remove-input", "remove-cell"} & set(self.tags)

    def run(self, names):
        exec(compile(self.tree, self.name, "exec"), names)


def code_cells(chapter):
    return [
        Cell(
            f"<{chapter.stem}, cell {number}>",
            ast.parse("".join(cell["source"])),
            cell["metadata"].get("tags", []),
        )
        for number, cell in enumerate(json.loads(chapter.read_bytes())["cells"], start=1)
        if cell["cell_type"] == "code"
    ]


def calls(cells, function):
    nodes = (node for cell in cells for node in ast.walk(cell.tree))
    return [n for n in nodes if isinstance(n, ast.Call) and ast.unparse(n.func) == function]


@pytest.fixture(autouse=True)
def in_its_folder(chapter, monkeypatch):
    monkeypatch.chdir(chapter.parent)


def test_only_guarded_cells_assert(chapter):
    for cell in code_cells(chapter):
        for statement in [] if cell.is_visible else cell.tree.body:
            if not ast.unparse(statement).startswith("if viz.verifying():"):
                found = [node for node in ast.walk(statement) if isinstance(node, ast.Assert)]
                assert not found, f"{cell.name} would stop a reader who changed a value"


def test_the_reader_predicts_before_watching(chapter):
    assert len(calls(code_cells(chapter), "viz.prediction")) >= 2


class Entered(BaseException):
    """Ends a call early, once it has entered every function that is waited for."""


def not_entered(functions, expression, names):
    """Evaluate `expression` as plain Python, and return the functions that it never runs."""
    waiting = {}
    for function in functions:
        parts = vars(function).values() if inspect.isclass(function) else [function]
        for part in parts:
            part = getattr(part, "py_func", None) or getattr(part, "fget", None) or part
            if code := getattr(inspect.unwrap(part), "__code__", None):
                waiting[code] = function.__qualname__

    def on_call(frame, event, argument):
        if name := waiting.get(frame.f_code):
            for code in [code for code, owner in waiting.items() if owner == name]:
                del waiting[code]
            if not waiting:
                raise Entered

    with pytest.MonkeyPatch.context() as patch:
        modules = [vars(m) for name, m in sys.modules.items() if name.startswith("coursekit")]
        for scope in [*modules, names]:
            for name, value in list(scope.items()):
                if type(value).__module__.startswith("numba") and hasattr(value, "py_func"):
                    patch.setitem(scope, name, value.py_func)
        previous = sys.gettrace()
        sys.settrace(on_call)
        try:
            with suppress(Entered):
                eval(expression, names)
        finally:
            sys.settrace(previous)
    return set(waiting.values())


def test_visible_cells_run_alone_and_every_listing_runs_with_them(chapter):
    """A listing's call is tried as soon as the visible cells have defined its names."""
    names, imported, pending = {"__name__": "__main__"}, {}, []
    for cell in code_cells(chapter):
        if cell.is_visible:
            cell.run(names)
        else:
            imports = [s for s in cell.tree.body if isinstance(s, ast.Import | ast.ImportFrom)]
            exec(compile(ast.Module(imports, []), cell.name, "exec"), imported)
        for listing in calls([cell], "viz.source"):
            options = {keyword.arg: keyword.value for keyword in listing.keywords}
            assert "start" not in options, f"{cell.name} cuts its listing"
            assert "called_by" in options, f"{cell.name} does not say what runs its listing"
            functions = [eval(ast.unparse(each), names | imported) for each in listing.args]
            pending.append((functions, ast.literal_eval(options["called_by"])))
        for functions, expression in list(pending):
            with suppress(NameError):
                assert not not_entered(functions, expression, dict(names)), expression
                pending.remove((functions, expression))
    assert not pending, "these calls use a name that no visible cell defines"


def hyperparameters(cell):
    """The numbers that a reader would try to change, each with its name."""
    for node in ast.walk(cell.tree):
        match node:
            case ast.keyword(name, ast.Constant() as number) if name:
                # Beside `test_size`, a larger `train_size` would ask for more than all the data.
                if HYPERPARAMETER.fullmatch(name) and name != "train_size":
                    yield name, number
            case ast.Call(ast.Name("L1" | "L2"), [ast.Constant() as number]):
                yield "strength", number
            case ast.Assign([ast.Name(name)], ast.Constant() as number) if not node.col_offset:
                yield name, number


def edited(name, value, factor):
    if type(value) not in (int, float):
        return value
    if name in ("random_state", "seed"):
        return value + round(2 * factor)
    if isinstance(value, int):
        return max(min(value, 2), round(value * factor))
    # A fraction stays below 1, and a value of exactly 1 may be at its upper limit.
    return min(value * factor, (1 + value) / 2) if value <= 1 else value * factor


@pytest.mark.parametrize("factor", [0.4, 1.6], ids=["smaller", "larger"])
def test_run_all_survives_a_readers_edits(chapter, factor, monkeypatch):
    monkeypatch.delenv("PYTEST_VERSION")  # a reader's notebook verifies nothing
    names, n_edits = {"__name__": "__main__"}, 0
    for cell in code_cells(chapter):
        for name, number in hyperparameters(cell) if cell.is_visible else []:
            before, number.value = number.value, edited(name, number.value, factor)
            n_edits += number.value != before
        cell.run(names)
    assert n_edits


def test_try_it_runs_with_numpy_alone(chapter):
    cells = [cell for cell in code_cells(chapter) if "try-it" in cell.tags]
    assert cells or "case-study" in chapter.stem
    absent = ["matplotlib", "numba", "pandas", "scipy", "sklearn", "sympy", "joblib", "tqdm"]
    code = [f"__import__('sys').modules.update(dict.fromkeys({absent}))"]
    code += [ast.unparse(cell.tree) for cell in cells]
    result = subprocess.run([sys.executable, "-c", "\n".join(code)], capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    assert bool(result.stdout) == bool(cells)
