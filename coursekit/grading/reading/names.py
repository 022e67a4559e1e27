"""Which names a piece of code reads, binds and changes in place."""

import ast
from collections.abc import Iterable, Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
IMPORTS = (ast.Import, ast.ImportFrom)
ALWAYS_BIND = (ast.Assign, ast.AnnAssign, *DEFINITIONS, *IMPORTS)


def in_scope(node: ast.AST) -> Iterator[ast.AST]:
    """`node` and what it holds, without entering functions, classes or comprehensions."""
    yield node
    if not isinstance(node, (*FUNCTIONS, *DEFINITIONS, *COMPREHENSIONS)):
        for child in ast.iter_child_nodes(node):
            yield from in_scope(child)


def bound(*nodes: ast.AST) -> set[str]:
    """The names that the code gives a value."""
    names = set()
    for part in (part for node in nodes for part in in_scope(node)):
        if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
            names.add(part.id)
        elif isinstance(part, DEFINITIONS):
            names.add(part.name)
        elif isinstance(part, ast.alias):
            names.add(part.asname or part.name.partition(".")[0])
    return names


def imported(node: ast.AST) -> set[str]:
    """The names that the code binds by importing, and in no other way."""
    parts = list(in_scope(node))
    imports = [part for part in parts if isinstance(part, ast.alias)]
    others = [part for part in parts if isinstance(part, (ast.Name, *DEFINITIONS))]
    return bound(*imports) - bound(*others)


def read(node: ast.AST) -> set[str]:
    """The names whose values the code takes from outside itself."""
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    if isinstance(node, FUNCTIONS):
        body = node.body if isinstance(node.body, list) else [node.body]
        outside = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
        outside += getattr(node, "decorator_list", [])
        return (_read_in_order(body) - _local(node)) | _read_in_order(outside)
    if isinstance(node, ast.ClassDef):  # a method does not see the names of its class
        methods = (read(part) for part in node.body if isinstance(part, FUNCTIONS))
        return _read_in_order(ast.iter_child_nodes(node)).union(*methods)
    if isinstance(node, COMPREHENSIONS):
        own = bound(*(loop.target for loop in node.generators))
        return (_read_in_order(ast.iter_child_nodes(node)) - own) | read(node.generators[0].iter)
    if isinstance(node, ast.For):
        return read(node.iter) | (_read_in_order(node.body + node.orelse) - bound(node.target))
    if isinstance(node, ast.AugAssign):
        return bound(node.target) | read(node.target) | read(node.value)
    return set().union(
        *(
            _read_in_order(value if isinstance(value, list) else [value])
            for _, value in ast.iter_fields(node)
        )
    )


def _read_in_order(nodes: Iterable[object]) -> set[str]:
    names: set[str] = set()
    known: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.AST):
            names |= read(node) - known
            if isinstance(node, ALWAYS_BIND):
                known |= bound(node)
    return names


def _local(function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> set[str]:
    """The names that belong to one call of the function."""
    body = function.body if isinstance(function.body, list) else [function.body]
    shared = [part.names for part in ast.walk(function) if isinstance(part, ast.Global)]
    parameters = {part.arg for part in ast.walk(function.args) if isinstance(part, ast.arg)}
    return (parameters | bound(*body)).difference(*shared)


def changed(*nodes: ast.AST) -> set[str]:
    """The names whose values the code may change in place: `x[0] = 1`, or `x.append(1)`."""
    names = set()
    for part in (part for node in nodes for part in in_scope(node)):
        target: ast.AST | None = None
        if isinstance(part, ast.Expr) and isinstance(part.value, ast.Call):
            target = part.value.func
        elif isinstance(getattr(part, "ctx", None), ast.Store | ast.Del):
            target = part
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
            if isinstance(target, ast.Name):
                names.add(target.id)
    return names
