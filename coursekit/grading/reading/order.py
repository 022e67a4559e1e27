"""Cells get run out of order, so code may call a function that is defined further down."""

import ast
import builtins
from dataclasses import replace

from coursekit.grading.reading import names
from coursekit.grading.reading.statements import Statement


def with_definitions_first(statements: list[Statement]) -> list[Statement]:
    """Repeat a definition or an import above the first code that would fail without it."""
    first = {name: s for s in reversed(statements) for name in s.binds}
    known: set[str] = {*dir(builtins)}
    uncalled: dict[str, set[str]] = {}  # what each function will read, once it is called
    ordered: list[Statement] = []
    for at, statement in enumerate(statements):
        if any(name.endswith("*") for name in statement.binds):  # it may define any name
            return ordered + statements[at:]
        wanted = [] if _is_definition(statement) else sorted(statement.reads)
        early: list[Statement] = []
        while wanted:
            name = wanted.pop()
            wanted += sorted(uncalled.pop(name, ()))
            below = first.get(name)
            if below and _is_definition(below) and known.isdisjoint(below.binds):
                known |= below.binds
                wanted += sorted(below.reads)
                early.insert(0, replace(below))
        ordered += [*early, statement]
        known |= statement.binds
        uncalled |= dict.fromkeys(statement.binds, statement.reads)
    return ordered


def _is_definition(statement: Statement) -> bool:
    value = getattr(statement.node, "value", statement.node)
    kinds = (*names.DEFINITIONS, *names.IMPORTS, ast.Lambda)
    return isinstance(value, kinds)
