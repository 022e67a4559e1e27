"""Each student's own numbers for the questions that are worked by hand."""

import ast
import hmac
import re
from typing import Any

from coursekit.errors import CoursekitError
from coursekit.grading.reading.cells import Cell
from coursekit.grading.reading.statements import UNPARSABLE

CHOICE = re.compile(r"^(\w+) *= *(.+?) *#+ ONE OF (.+)$", re.MULTILINE)
LABEL = "# given: do not change"
_PRINTED = re.compile(rf"^(\w+) ?=(.{{1,500}}?)(?:{LABEL}|#+ ONE OF )", re.MULTILINE)


def printed_numbers(cells: list[Cell]) -> dict[str, Any]:
    """The numbers that a notebook shows."""
    numbers = {}
    for cell in cells:
        for name, text in _PRINTED.findall(cell.source):
            try:
                numbers[name] = ast.literal_eval(text.strip())
            except (*UNPARSABLE, TypeError):
                continue
    return numbers


def draw_numbers(solution: list[Cell], secret: str, student: str) -> dict[str, Any]:
    """One student's numbers: the same on every machine and in every release of coursekit."""
    numbers = {}
    for cell in solution:
        for name, _, text in CHOICE.findall(cell.source):
            options = choices(text)
            digest = hmac.digest(secret.encode(), f"{student}\n{name}".encode(), "sha256")
            numbers[name] = options[int.from_bytes(digest) % len(options)]
    return numbers


def choices(text: str) -> Any:
    """The values that a `ONE OF` line lists."""
    try:
        if text.startswith("range("):
            return list(range(*ast.literal_eval(f"[{text.strip()[6:-1]}]")))
        return list(ast.literal_eval(text))
    except (*UNPARSABLE, TypeError) as error:
        raise CoursekitError(f"ONE OF takes a list or a range(...), not {text}") from error
