"""Mutants of a solution: copies with one small slip each, of the kinds that people make."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from coursekit.grading.handout import SOLUTION

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.MatMult: [ast.Mult],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq, ast.Gt],
}
_PAIRS = "min:max minimum:maximum argmin:argmax sum:mean std:var zeros:ones all:any floor:ceil"
_ONE_WAY = dict(pair.split(":") for pair in _PAIRS.split())
CONFUSED = _ONE_WAY | {second: first for first, second in _ONE_WAY.items()}
FORGOTTEN = ("abs", "sqrt", "exp", "log", "sign", "sorted", "reversed", "unique")
NEW_ARRAYS = ("zeros", "ones", "empty", "full")


@dataclass(frozen=True)
class Mutant:
    """`line` is the changed line, by which proof.toml names it. `source` is the whole cell."""

    line: str
    source: str


def mutants(source: str) -> list[Mutant]:
    """Every mutant of the functions in a cell. Only lines between solution markers change."""
    spans = [[source.count("\n", 0, at) + 1 for at in m.span(2)] for m in SOLUTION.finditer(source)]
    found: list[Mutant] = []
    for function in ast.parse(source).body:
        if isinstance(function, ast.FunctionDef):
            for node, text in _changes(function):
                is_marked = any(first <= node.lineno < last for first, last in spans)
                if is_marked and text != ast.unparse(node):
                    found.append(_spliced(source, node, text))
            found += [_held_constant(source, function, name) for name in _parameters(function)]
    return list(dict.fromkeys(found))


def _changes(function: ast.FunctionDef) -> Iterator[tuple[ast.stmt | ast.expr, str]]:
    """Each node that a slip could change, with the text that would stand in its place."""
    parameters, nodes = _parameters(function), list(ast.walk(function))
    variables = [(node.lineno, node.arg) for node in nodes if isinstance(node, ast.arg)]
    variables += [
        (node.lineno, node.id)
        for node in nodes
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id != "_"
    ]
    for node in nodes:
        if isinstance(node, ast.stmt):
            yield from ((node, text) for text in _statement_slips(node))
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            above = sorted({name for line, name in variables if line <= node.lineno})
            if node.id in above:  # the wrong variable
                yield from ((node, other) for other in above)
        elif isinstance(node, ast.expr):
            yield from ((node, text) for text in _expression_slips(node, parameters))


def _statement_slips(node: ast.stmt) -> Iterator[str]:
    text = ast.unparse
    match node:
        case ast.Assign([target], ast.BinOp(left, operator, right)):
            update = text(ast.AugAssign(left, operator, right))  # type: ignore[arg-type]
            if text(left) == text(target):
                yield update
            elif isinstance(left, ast.Name):
                yield f"{update}; {text(target)} = {text(left)}"
        case ast.Return(ast.BinOp(ast.Name(name) as left, operator, right)):
            yield f"{text(ast.AugAssign(left, operator, right))}; return {name}"
        case ast.Return(ast.Tuple([first, second, *rest])):
            yield "return " + ", ".join(map(text, [second, first, *rest]))
        case ast.AugAssign(target, _, value):
            yield f"{text(target)} = {text(value)}"
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr):
        yield f"pass  # {text(node)}"


def _expression_slips(node: ast.expr, parameters: list[str]) -> Iterator[str]:
    text = ast.unparse
    match node:
        case ast.BinOp(left, operator, right):
            for other in OPERATORS.get(type(operator), []):
                yield text(ast.BinOp(left, other(), right))
            yield from (text(left), text(right))  # a term or a factor is missing
            if text(right) in parameters:  # it is applied twice
                yield text(ast.BinOp(node, operator, right))
            if text(left) in parameters and isinstance(operator, ast.Mult):
                yield text(ast.BinOp(left, operator, node))
        case ast.BoolOp(operator, values):
            yield text(ast.BoolOp(OPERATORS[type(operator)][0](), values))
            yield from map(text, values)
        case ast.Compare(left, [operator], [right]):
            for other in OPERATORS.get(type(operator), []):
                yield text(ast.Compare(left, [other()], [right]))
            if isinstance(right, ast.Constant):  # as in `gain > gamma`, where the gain has paid it
                yield from (
                    text(ast.Compare(left, [operator], [ast.Name(name)])) for name in parameters
                )
        case ast.UnaryOp(_, operand):
            yield text(operand)
        case ast.Constant(int() | float() as number) if not isinstance(number, bool):
            others = (number + 1, number - 1) if isinstance(number, int) else (2 * number, 1.0)
            yield from (repr(other) for other in others if other >= 0)
            if isinstance(number, float) and not number:
                yield "0"  # an array that starts from this holds whole numbers
        case ast.Call():
            yield from _call_slips(node, parameters)


def _call_slips(node: ast.Call, parameters: list[str]) -> Iterator[str]:
    text, args, keywords = ast.unparse, node.args, node.keywords
    owner, dot, name = text(node.func).rpartition(".")

    def call(name: str, args: list[ast.expr], keywords: list[ast.keyword]) -> str:
        return f"{owner}{dot}{name}({', '.join(map(text, [*args, *keywords]))})"

    if name in CONFUSED:
        yield call(CONFUSED[name], args, keywords)
    if name in FORGOTTEN and args:
        yield text(args[0])
    if name == "copy" or (name == "array" and keywords):
        yield text(args[0]) if args else owner
    for keyword in keywords:
        if keyword.arg != "strict":
            yield call(name, args, [other for other in keywords if other is not keyword])
    if name in NEW_ARRAYS and args:  # an array of whole numbers, which drops what follows the point
        for like in parameters:
            if text(args[0]) in (f"len({like})", f"{like}.shape"):
                yield call(f"{name}_like", [ast.Name(like), *args[1:]], [])


def _held_constant(source: str, function: ast.FunctionDef, name: str) -> Mutant:
    """Someone who reads the tests may write the value that they pass in place of a parameter."""
    lines, first = source.split("\n"), function.body[0]
    keep = f"{name} = globals().setdefault('first {name}', {name})"
    lines.insert(first.lineno - 1, " " * first.col_offset + keep)
    return Mutant(f"{name} keeps its first value", "\n".join(lines))


def _spliced(source: str, node: ast.stmt | ast.expr, text: str) -> Mutant:
    """The source with `text` in place of `node`, in brackets only where it needs them."""
    lines = source.encode().split(b"\n")  # the parser counts columns in bytes
    first, last = node.lineno - 1, node.end_lineno or node.lineno
    before, after = lines[first][: node.col_offset], lines[last - 1][node.end_col_offset :]

    def mutant(text: str) -> Mutant:
        line = before + text.encode() + after
        whole = b"\n".join([*lines[:first], line, *lines[last:]])
        return Mutant(line.decode().strip(), whole.decode())

    bare, safe = mutant(text), mutant(f"({text})")
    if isinstance(node, ast.stmt | ast.Name | ast.Constant):
        return bare
    return bare if _meaning(bare.source) == _meaning(safe.source) else safe


def _meaning(source: str) -> str | None:
    try:
        return ast.dump(ast.parse(source))
    except SyntaxError:
        return None


def _parameters(function: ast.FunctionDef) -> list[str]:
    return [argument.arg for argument in function.args.args]
