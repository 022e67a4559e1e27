"""A paper's statements in the order in which they run, and when to test each answer."""

import ast
import builtins
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection
from itertools import groupby, pairwise

from coursekit.grading.reading import names
from coursekit.grading.reading.cells import Cell, Unreadable
from coursekit.grading.reading.order import with_definitions_first
from coursekit.grading.reading.statements import Kind, Statement, statements_of

MAX_LOOKUPS = 20_000
MAX_MOMENTS = 5


class Paper:
    """A moment is a number of statements that have run.

    Reading code cannot follow every change, so `needs` and `related` never decide what is run.
    They find the use of libraries, and the cause of a failure.
    """

    def __init__(self, cells: list[Cell], questions: Collection[str]) -> None:
        self.statements = with_definitions_first(_as_meant(statements_of(cells), questions))
        self.passed = {name for cell in cells for name in cell.passed}  # by its saved checks
        self._cell_end = {statement.cell: at + 1 for at, statement in enumerate(self.statements)}
        self._checks: dict[str, list[int]] = defaultdict(list)
        self._writers: dict[str, list[int]] = defaultdict(list)
        for at, statement in enumerate(self.statements):
            for name in _checked(statement, questions):
                self._checks[name].append(at + 1)
            statement.changes |= _globals(statement, questions)
            for name in statement.binds | statement.changes:
                self._writers[name].append(at)

    def defines(self, name: str) -> bool:
        """Does any statement give this name a value, even a blank one?"""
        return bool(self._writers[name])

    def is_function(self, name: str) -> bool:
        """Is there a `def` of this name?"""
        return any(map(self._is_def, self.versions(name)))

    def parameters(self, name: str) -> list[str]:
        """The names of the parameters in the last `def` of this name."""
        nodes = (self.statements[at].node for at in reversed(self.versions(name)))
        own = next(node.args for node in nodes if isinstance(node, ast.FunctionDef))
        return [parameter.arg for parameter in own.args + own.kwonlyargs]

    def is_only_set_below(self, name: str, statement: Statement) -> bool:
        """Does this name first get a value after the statement?"""
        setters = (at for at in self._writers[name] if name in self.statements[at].binds)
        return next(setters, -1) > self.statements.index(statement)

    def versions(self, name: str) -> list[int]:
        """The positions of the statements that give this name a wholly new value."""
        own = ((at, self.statements[at]) for at in self._writers[name])
        return [at for at, statement in own if name in statement.binds - _read_now(statement)]

    def moments(self, name: str) -> list[int]:
        """When to test this answer. The first is its last check, and the others are second tries.

        Cells get run out of order, so a later cell may hold a correction or a helper.
        """
        versions, end = self.versions(name), len(self.statements)
        first = min(self._writers[name], default=0)
        checks = [at for at in self._checks[name] if at > first]
        lives = list(pairwise([*(versions or [0]), end]))[::-1]
        lives.sort(key=lambda life: not (versions and self._is_def(life[0])))
        tries = checks[-1:]
        for at, stop in lives[:MAX_MOMENTS]:
            if not checks and not self.is_function(name):
                tries.append(stop)
            last = self.related(name, stop)[-1:] + self.statements[at : at + 1]
            ends = [min(self._cell_end[statement.cell], stop) for statement in last]
            tries += [m for m in [*ends, min(at + 1, end)] if not checks or m > checks[-1]]
        tries += self._checks[name][:-MAX_MOMENTS:-1]
        distinct: dict[tuple[Statement, ...], int] = {}
        for moment in tries:
            distinct.setdefault(tuple(self.related(name, moment)), moment)
        return list(distinct.values())[:MAX_MOMENTS]

    def needs(self, name: str, moment: int, supplied: Collection[str] = ()) -> list[Statement]:
        """The statements from which `name` has its value, less those of the names in `supplied`."""
        return [self.statements[at] for at in sorted(self._follow([(name, moment)], supplied))]

    def related(self, name: str, moment: int, supplied: Collection[str] = ()) -> list[Statement]:
        """What `name` needs, with the statements that handle the same lists, arrays and objects."""
        needed = self._follow([(name, moment)], supplied)
        objects = {n for at in needed for n in _objects(self.statements[at])}
        touching = [
            at
            for at in range(min(needed, default=moment), moment)
            if objects & (self.statements[at].reads | self.statements[at].changes)
        ]
        reads = [(read, at) for at in touching for read in self.statements[at].reads]
        found = needed.union(touching, self._follow(reads, supplied))
        return [self.statements[at] for at in sorted(found)]

    def _is_def(self, at: int) -> bool:
        return isinstance(self.statements[at].node, ast.FunctionDef)

    def _follow(self, wanted: list[tuple[str, int]], supplied: Collection[str]) -> set[int]:
        needed: set[int] = set()
        seen: set[tuple[str, int]] = set()
        while wanted:
            name, when = item = wanted.pop()
            if item in seen or name in supplied:
                continue
            seen.add(item)
            if len(seen) > MAX_LOOKUPS:
                raise Unreadable("An answer depends on too much of the paper to be followed.")
            writers = self._writers[name]
            if not (before := bisect_left(writers, when)):
                needed.update(at for at in self._writers["*"] if at < when)
                continue
            for at in reversed(writers[:before]):
                statement = self.statements[at]
                needed.add(at)
                # A function looks its names up when it is called; other code, where it stands.
                if name not in statement.imports:
                    wanted += [(n, at if _read_now(statement) else when) for n in statement.reads]
                if isinstance(statement.node, names.ALWAYS_BIND) and name in statement.binds:
                    break
        return needed


def _read_now(statement: Statement) -> set[str]:
    value = getattr(statement.node, "value", statement.node)
    return set() if isinstance(value, (*names.DEFINITIONS, ast.Lambda)) else statement.reads


def _objects(statement: Statement) -> set[str]:
    """The names that the statement may bind to something that can change."""
    value = getattr(statement.node, "value", statement.node)
    fixed = (*names.DEFINITIONS, *names.IMPORTS, ast.Lambda, ast.Constant, ast.For)
    return set() if isinstance(value, fixed) else statement.binds


def _globals(statement: Statement, questions: Collection[str]) -> set[str]:
    """The answers that the statement's functions set with `global`."""
    parts = ast.walk(statement.node) if "global" in statement.source else ()
    return {n for p in parts if isinstance(p, ast.Global) for n in p.names if n in questions}


def _checked(statement: Statement, questions: Collection[str]) -> set[str]:
    """The questions that the statement checks: those that it names, or else all."""
    if "check" not in statement.reads:
        return set()
    parts = list(names.in_scope(statement.node))
    if not any(isinstance(p, ast.Call) and getattr(p.func, "id", "") == "check" for p in parts):
        return set()
    texts = {p.value for p in parts if isinstance(p, ast.Constant) and isinstance(p.value, str)}
    if texts or not isinstance(statement.node, ast.For):
        return texts.intersection(questions)
    return set(questions)


def _as_meant(statements: list[Statement], questions: Collection[str]) -> list[Statement]:
    """Leave out a blank that has been filled in elsewhere, and Markdown that no code needs."""
    code = [s for s in statements if s.kind in (Kind.CODE, Kind.BROKEN)]
    # A loop variable is no rival to a function of its name.
    defined = {name for s in code if not isinstance(s.node, ast.For) for name in s.binds}
    loops = {name for s in code for name in s.binds} - defined
    wanted = {*questions, *(name for s in statements for name in s.reads)} - {*dir(builtins)}
    kept: list[Statement] = []
    for _, group in groupby(statements, lambda statement: statement.cell):
        cell = list(group)
        new = {n for s in cell for n in s.binds - (loops if _objects(s) else set())} - defined
        if cell[0].kind is not Kind.MARKDOWN or new & wanted:
            kept += cell
    filled = {name for s in kept if s.kind is not Kind.BLANK for name in s.binds} - loops
    filled = filled.intersection(questions).union(*(_globals(s, questions) for s in code))
    return [s for s in kept if not (s.kind is Kind.BLANK and s.binds and s.binds <= filled)]
