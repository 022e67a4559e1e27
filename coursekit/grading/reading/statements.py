"""Cells, cut into top-level statements. A syntax error spoils only the statement that holds it."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from coursekit.grading.reading import names
from coursekit.grading.reading.cells import MAX_CODE, Cell, Unreadable

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
MAX_SYNTAX_ERRORS = 1000
LONGEST_STRING = 60  # lines at the margin, as in a long string, that one statement may span
_TIMING_MAGIC = re.compile(r"(^[ \t]*|= ?)(%%(time|capture|prun)\b.*|%time +)", re.MULTILINE)
_EXPORTED_TIMING = re.compile(r"get_ipython\(\)\.run_\w+_magic\(.(time|capture|prun)\b")
_STARTS_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_SEEMS_TO_BIND = re.compile(r"^(?:(?:def|class|type)\s+(\w+)|(\w+)\s*=)", re.MULTILINE)
_SEEMS_TO_CHANGE = re.compile(r"^[ \t]*(\w+) ?(?:[.\[]|[-+*/]?=)", re.MULTILINE)


class Kind(Enum):
    """What a statement is, to a person who reads it."""

    CODE = auto()
    BLANK = auto()  # an answer that has not been filled in
    BROKEN = auto()  # it has a syntax error
    MARKDOWN = auto()


@dataclass(eq=False)
class Statement:
    """One top-level statement. If it is broken, `node` is empty and running it reports why."""

    cell: str
    line: int
    source: str
    node: ast.stmt
    kind: Kind
    binds: set[str]
    reads: set[str]
    changes: set[str]
    output: int = 0  # n, if a notebook would keep its value as `Out[n]`

    @cached_property
    def imports(self) -> set[str]:
        """The names that it binds by importing. They depend on nothing else in the statement."""
        return names.imported(self.node)


def statements_of(cells: list[Cell]) -> list[Statement]:
    """Every statement of the paper, with those of Markdown cells that hold nothing but code."""
    statements: list[Statement] = []
    modules: set[str] = set()
    errors = count = 0
    with warnings.catch_warnings(action="ignore"):  # such as a stray backslash in a string
        for cell in cells:
            count += cell.is_code and bool(cell.source.strip())
            statement = None
            for statement in _unpacked(_code(cell)) if cell.is_code else _markdown(cell):
                statements.append(statement)
                if isinstance(statement.node, names.IMPORTS):
                    modules |= statement.binds
                statement.changes -= modules  # `np.f()` leaves `np` as it was
                errors += statement.kind is Kind.BROKEN
                if errors > MAX_SYNTAX_ERRORS:
                    raise Unreadable(f"It has over {MAX_SYNTAX_ERRORS} syntax errors.")
            if statement and cell.is_code and isinstance(statement.node, ast.Expr):
                statement.output = cell.count or count
    return statements


def _markdown(cell: Cell) -> list[Statement]:
    source = re.sub(r"\A\s*```\w*|```\s*\Z", "", cell.source[:MAX_CODE])
    found = _parse(cell.label, source, 0) or []
    return [replace(each, kind=Kind.MARKDOWN) for each in found if each.kind is Kind.CODE]


def _code(cell: Cell) -> Iterator[Statement]:
    whole = _parse(cell.label, cell.source, 0)
    if whole is not None:
        yield from whole
        return
    lines = textwrap.dedent(_TIMING_MAGIC.sub(r"\1", cell.source)).split("\n")
    indent = lines[0].removesuffix(lines[0].lstrip())  # IPython 8 and Colab forgive this one
    lines = [line.removeprefix(indent) for line in lines]
    if lines[0].startswith("%%"):  # the cell is in another language
        return
    starts = [
        at
        for at, line in enumerate(lines)
        if at == 0 or (_STARTS_STATEMENT.match(line) and not lines[at - 1].startswith("@"))
    ]
    starts.append(len(lines))
    first = 0
    while first < len(starts) - 1:
        top = starts[first]
        for last in range(first + 1, min(first + LONGEST_STRING, len(starts))):
            source = "\n".join(lines[top : starts[last]])
            found = _parse(cell.label, source, top)
            if found is None and last == first + 1 and re.search(r"[%!?]|>>>", source):
                found = _parse(cell.label, _without_magics(source), top)
            if found is not None:
                yield from found
                first = last
                break
        else:
            first += 1
            source = "\n".join(lines[top : starts[first]])
            binds = {a or b for a, b in _SEEMS_TO_BIND.findall(source)}
            is_definition = source.startswith(("def ", "class ", "@"))
            changes = set() if is_definition else set(_SEEMS_TO_CHANGE.findall(source))
            yield Statement(
                cell.label, top + 1, source, ast.Pass(), Kind.BROKEN, binds, set(), changes
            )


def _unpacked(statements: Iterator[Statement]) -> Iterator[Statement]:
    """Take apart the statements that stand for several."""
    for statement in statements:
        match statement.node:
            # `import a, b`: an answer that needs `b` must not fail for want of `a`.
            case ast.Import(aliases) if len(aliases) > 1:
                for alias in aliases:
                    single = ast.Import([alias])
                    source, binds = ast.unparse(single), names.bound(single)
                    yield replace(statement, source=source, node=single, binds=binds, changes=set())
            # A `%%time` cell, as a kernel's history and an exported script hold it.
            case ast.Expr(ast.Call(args=[*_, ast.Constant(str(code))])) if _EXPORTED_TIMING.match(
                statement.source
            ):
                yield from _code(Cell(f"{statement.cell}, timed at line {statement.line}", code))
            case _:
                yield statement


def _without_magics(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        return TransformerManager().transform_cell(source)
    except (*UNPARSABLE, RuntimeError, IndexError):
        return source


def _parse(cell: str, source: str, offset: int) -> list[Statement] | None:
    try:
        nodes = ast.parse(source).body
        lines = source.encode().split(b"\n")  # columns are counted in bytes
        return [_statement(cell, lines, offset, node) for node in nodes]
    except UNPARSABLE:
        return None


def _statement(cell: str, lines: list[bytes], offset: int, node: ast.stmt) -> Statement:
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    own = lines[first - 1 : node.end_lineno]
    own[-1] = own[-1][: node.end_col_offset]
    source = b"\n".join(own)[node.col_offset :].decode()
    kind = Kind.BLANK if _is_blank(node) else Kind.CODE
    binds, reads, changes = names.bound(node), names.read(node), names.changed(node)
    return Statement(cell, first + offset, source, node, kind, binds, reads, changes)


def _is_blank(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign):
        return isinstance(node.value, ast.Constant) and node.value.value is ...
    if not isinstance(node, ast.FunctionDef):
        return False
    for part in (part for line in node.body for part in names.in_scope(line)):
        if isinstance(part, ast.Return | ast.Yield):
            return False
        if isinstance(part, ast.Raise) and "NotImplementedError" in names.read(part):
            return True
    return False
