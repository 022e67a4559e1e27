"""Spots an answer that hands the work to a library, by reading it rather than by trusting it."""

import ast
import builtins
from collections import Counter
from collections.abc import Collection, Iterator
from importlib import import_module
from itertools import filterfalse

from coursekit.grading.assignment import Question
from coursekit.grading.reading.names import ALWAYS_BIND
from coursekit.grading.reading.statements import Statement

LIBRARIES = ("coursekit", "sklearn", "xgboost", "lightgbm", "statsmodels", "scipy.optimize")
DETOURS = ("test_public", "importlib", "runpy", "pydoc", "pkgutil", "sys.modules", "builtins")
HIDING = ("__import__", "__builtins__", "eval", "exec")
HARMLESS = (
    *("coursekit.datasets", "sklearn.datasets", "coursekit.grading.checker"),
    *("coursekit.Step", "coursekit.tracing.Step"),
    *(f"builtins.{name}" for name in dir(builtins) if name not in HIDING and name[0] != "_"),
)
# A question that rules out one of these rules out the others that do its job, too.
SAME_JOB = {
    "numpy.linalg.lstsq": """
        numpy.polyfit numpy.ma.polyfit numpy.polynomial scipy.linalg.lstsq scipy.odr
        scipy.sparse.linalg.lsmr scipy.sparse.linalg.lsqr scipy.stats.linregress
        statistics.linear_regression pylab.linalg.lstsq pylab.lstsq pylab.polyfit
    """,
    "numpy.linalg.solve": "scipy.linalg.solve scipy.sparse.linalg pylab.linalg.solve pylab.solve",
}
# What `import *` brings from these is looked up. A paper must not choose what the grader imports.
FAMILIAR = (
    *("math", "operator", "itertools", "functools", "collections", "random", "typing"),
    *("numpy", "numpy.linalg", "numpy.random", "scipy.linalg", "scipy.special", "pandas"),
    "pylab",
)


def borrowed(
    question: Question,
    statements: list[Statement],
    supplied: Collection[str],
    origin: str = "",
    surely: bool = False,
) -> str | None:
    """The first thing that the question rules out: in these statements, or the answer's origin.

    A block of code, or a new column of a table, may only compare the answer with a library's.
    With `surely`, such statements are left out.
    """
    rules = (
        dict.fromkeys(LIBRARIES + DETOURS + HIDING, False)
        | dict.fromkeys(HARMLESS + question.allow, True)
        | dict.fromkeys(question.forbid, False)
    )

    def is_allowed(path: str) -> bool:
        parts = path.split(".")
        prefixes = (".".join(parts[:n]) for n in range(len(parts), 0, -1))
        return next((rules[prefix] for prefix in prefixes if prefix in rules), True)

    for function, others in SAME_JOB.items():
        if not is_allowed(function):
            rules = dict.fromkeys(others.split(), False) | rules
    used = [*_used(question.name, statements, supplied, surely), origin]
    return next(filterfalse(is_allowed, used), None)


def imported_modules(statements: list[Statement]) -> list[str]:
    """The dotted names that these statements import. Some may be functions, not modules."""
    return sorted({path for statement in statements for _, path in _imports(statement.node)})


def _used(
    answer: str, statements: list[Statement], supplied: Collection[str], surely: bool
) -> Iterator[str]:
    """The full dotted name of everything imported that the statements mention."""
    imports = [dict(_imports(statement.node)) for statement in statements]
    everywhere = {name: path for found in imports for name, path in found.items()}
    everywhere |= {name: name for name in HIDING if not _is_own(name, statements)}
    stars = [path for name, path in everywhere.items() if name.endswith("*")]
    defined = {*dir(builtins), "display", "get_ipython", *supplied}
    defined.update(*(statement.binds for statement in statements))
    for star in filter(FAMILIAR.__contains__, stars):
        everywhere |= {name: f"{star}.{name}" for name in {*dir(import_module(star))} - defined}
    aliases = _note_aliases(statements, everywhere)
    if answer in everywhere and not _is_own(answer, statements):
        yield everywhere[answer]
    mentions = [] if answer in defined else [[answer]]
    readers = Counter([answer, *(name for statement in statements for name in statement.reads)])
    for statement, own in zip(statements, imports, strict=True):
        # A block that is needed only for an import in it is no part of the answer.
        gives = (statement.binds | statement.changes) - statement.imports
        is_needed = any(readers[name] > (name in statement.reads) for name in gives)
        is_plain = statement.binds and isinstance(statement.node, ALWAYS_BIND)
        if statement in aliases or not is_needed or (surely and not is_plain):
            continue
        for root, *rest in _chains(statement.node):
            if root in own or (root in statement.reads and root in everywhere):
                yield ".".join([own.get(root) or everywhere[root], *rest])
            elif root in statement.reads - defined:
                mentions.append([root, *rest])
    # A name that nothing defines can only have come from another `import *`.
    others = [star for star in stars if star not in FAMILIAR]
    if not surely or len({star.partition(".")[0] for star in others}) == 1:
        yield from (".".join([star, *chain]) for star in others for chain in mentions)


def _is_own(name: str, statements: list[Statement]) -> bool:
    """Do the statements define a function of this name?"""
    values = (getattr(s.node, "value", s.node) for s in statements if name in s.binds)
    return any(isinstance(value, ast.FunctionDef | ast.Lambda) for value in values)


def _note_aliases(statements: list[Statement], paths: dict[str, str]) -> set[Statement]:
    """`la = np.linalg` is as good as an import: what counts is how `la` is used."""
    aliases = set()
    for statement in statements:
        match statement.node:
            case ast.Assign([ast.Name(name)], value) if name not in paths:
                root, *rest = _chain(value) or [""]
                if root in paths:
                    paths[name] = ".".join([paths[root], *rest])
                    aliases.add(statement)
    return aliases


def _imports(statement: ast.AST) -> Iterator[tuple[str, str]]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                yield (alias.asname, alias.name) if alias.asname else (top, top)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                if alias.name == "*":
                    yield f"{node.module}.*", str(node.module)
                else:
                    yield alias.asname or alias.name, f"{node.module}.{alias.name}"


def _chain(node: ast.AST) -> list[str]:
    """The parts of `a.b.c`, or of `getattr(a.b, "c")`. Other code has none."""
    attributes: list[str] = []
    while True:
        match node:
            case ast.Name(name):
                return [name, *attributes]
            case ast.Attribute(owner, part) | ast.Call(
                ast.Name("getattr"), [owner, ast.Constant(str(part))]
            ):
                attributes.insert(0, part)
                node = owner
            case _:
                return []


def _chains(node: ast.AST) -> Iterator[list[str]]:
    if chain := _chain(node):
        yield chain
    else:
        for child in ast.iter_child_nodes(node):
            yield from _chains(child)
