"""Whether an answer may have failed through no fault of its own. Then a person must decide."""

import ast
import re
import sys

from coursekit.grading.reading.paper import Paper
from coursekit.grading.reading.statements import Statement
from coursekit.grading.running.limits import is_overdue

SAVED_CHECK = "fails a public test here, but the check that is saved in the paper says PASSED."
_ERRORS = {
    r"(ModuleNotFound|Import)Error: ": "needs a library that this machine may lack",
    r"PermissionError: |RuntimeError: .*event loop": (
        "needs something that the grader does not allow"
    ),
    r"FileNotFoundError: ": "needs a file or folder that the grader does not have",
    # What NumPy and pandas have removed lately, and older installations still have.
    r"AttributeError: .*(was removed in|attribute '(in1d|trapz|row_stack|applymap)')"
    r"|TypeError: (only 0-dimensional arrays|.*fillna.*'method'|.*ile\(.*'interpolation')": (
        "may need an older version of a library"
    ),
}
_DEFINING_MAGIC = re.compile(r"run_line_magic\(.(run|pylab|load|store)\b")
_EARLIER_OUTPUT = re.compile(r"_{1,3}|_\d+|Out")
_NEWER_SYNTAX = {
    (3, 12): r"""\b[rR]?[fF][rR]?(["'])(?:(?!\1).){0,500}\{[^}\n]{0,500}(\1|\\|$)"""
    r"|^\s*(type \w+.*=|(def|class) \w+\[)",
    (3, 13): r"^\s*(type|def|class) \w+\[[^\]]*=",
    (3, 14): r"""(?<![\w'"\\])[rR]?[tT][rR]?["']|\bexcept\*? [\w.]+, """,
    (3, 15): r"^\s*lazy (import|from) |[\[({]\*.* for ",
}


def doubt(message: str, related: list[Statement], faults: dict[Statement, str]) -> str:
    """Why a failure may be this machine's, given the `faults` of the answer's statements."""
    messages = [*faults.values(), message]
    for error, cause in _ERRORS.items():
        if found := re.search(f"^({error}).*", "\n".join(messages), re.MULTILINE):
            return f"{cause} ({found[0]})."
    for statement, fault in faults.items():
        if fault.startswith("SyntaxError") and (version := _newer_python(statement.source)):
            return (
                f"may need Python {version}, and this machine has "
                f"{sys.version_info.major}.{sys.version_info.minor} ({statement.cell})."
            )
    lines = "\n".join(messages).split("\n")
    if any(map(is_overdue, lines)) and loops_all_end(related):
        return "ran out of time, but its loops all end. It may be right, and slow on this machine."
    return ""


def out_of_order(paper: Paper, needs: list[Statement], faults: dict[Statement, str]) -> str:
    """Why the answer may have worked in the order in which its student ran the cells."""
    for statement in needs:
        found = re.match(r"NameError: name '(\w+)'", faults.get(statement, ""))
        if found and paper.is_only_set_below(found[1], statement):
            return f"uses `{found[1]}`, which is set further down. Were the cells run out of order?"
    return ""


def run_differently(message: str, needs: list[Statement], before: list[Statement]) -> str:
    """What the answer may need from a notebook that the grader does not provide."""
    if re.search(r"^(NameError|No cell defines)", message, re.MULTILINE):
        for statement in before:
            if found := _DEFINING_MAGIC.search(statement.source):
                return f"needs a name that `%{found[1]}` may define, but magics are not run."
    own = {name for statement in needs for name in statement.binds}
    for statement in needs:
        for name in filter(_EARLIER_OUTPUT.fullmatch, sorted(statement.reads - own)):
            return f"uses `{name}`, which depends on the order in which the cells were run."
        if re.search(r"^[ \t]*except\b.*Warning", statement.source, re.MULTILINE):
            return "catches a warning, but the grader does not turn warnings into errors."
    return ""


def _newer_python(source: str) -> str:
    for version, pattern in _NEWER_SYNTAX.items():
        if sys.version_info < version and re.search(pattern, source, re.MULTILINE):
            return "{}.{}".format(*version)
    return ""


def loops_all_end(statements: list[Statement]) -> bool:
    """Has the code loops, each of them a `for` over something that ends, or a call of `fit`?"""
    nodes = [node for statement in statements for node in ast.walk(statement.node)]
    functions = [node.func for node in nodes if isinstance(node, ast.Call)]
    called = {getattr(each, "id", None) or getattr(each, "attr", None) for each in functions}
    return (
        ("fit" in called or any(isinstance(node, ast.For | ast.comprehension) for node in nodes))
        and not any(isinstance(node, ast.While) for node in nodes)
        and called.isdisjoint({"count", "cycle", "iter"})
    )
