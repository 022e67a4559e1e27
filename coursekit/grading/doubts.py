"""Whether an answer may have failed through no fault of its own. Then a person must decide."""

import ast
import re
import sys

from coursekit.grading.reading.paper import Paper
from coursekit.grading.reading.statements import Statement
from coursekit.grading.running.limits import is_overdue

SAVED_CHECK = "fails a public test here, but the check that is saved in the paper says PASSED."
_MACHINE = re.compile(r"^(ModuleNotFound|Import|Permission)Error: .*", re.MULTILINE)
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
    if found := _MACHINE.search("\n".join(messages)):
        if found[1] == "Permission":
            return f"needs something that the grader does not allow ({found[0]})."
        return f"needs a library that this machine may lack ({found[0]})."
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
