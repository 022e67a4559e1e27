"""Runs versions of the solution in this process, which is quick but confines nothing."""

import ast
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any
from unittest.mock import Mock

from coursekit.grading.handout import SOLUTION
from coursekit.grading.numbers import CHOICE
from coursekit.grading.reading.cells import Cell, read_cells
from coursekit.grading.running.execution import copied, reported
from coursekit.grading.running.plain import AnswerError
from coursekit.grading.suite import Failure, Suite
from coursekit.grading.testing import Answer

_CHECKER = re.compile(r"""[\w.]*\bchecker\(["'].*?["']\)""")


def with_numbers(cells: list[Cell], numbers: dict[str, Any]) -> list[Cell]:
    """The solution, as it would be with these numbers."""

    def given(match: re.Match[str]) -> str:
        return f"{match[1]} = {numbers[match[1]]!r}  ### ONE OF {match[3]}"

    return [replace(cell, source=CHOICE.sub(given, cell.source)) for cell in cells]


def answer_cell(cells: list[Cell], name: str) -> int:
    """The position of the cell that holds the solution of this question."""
    defines = re.compile(rf"^((def|class) {name}\b|[\w, ]*\b{name}\b[\w, ]*(:.+)?=)", re.MULTILINE)
    marked = [at for at, cell in enumerate(cells) if cell.is_code and SOLUTION.search(cell.source)]
    mentions = [at for at in marked if re.search(rf"\b{name}\b", cells[at].source)]
    return next((at for at in marked if defines.search(cells[at].source)), mentions[0])


def _counting_turns(tree: ast.Module) -> ast.Module:
    """Make each turn of a loop call `_turn()`, so that an endless one stops without a clock."""
    for loop in ast.walk(tree):
        if isinstance(loop, ast.While | ast.For):
            call = ast.Expr(ast.Call(ast.Name("_turn", ast.Load()), [], []))
            loop.body.insert(0, ast.fix_missing_locations(ast.copy_location(call, loop)))
    return tree


class Bench:
    """One question, with the solution's cells above it already run."""

    def __init__(self, suite: Suite, name: str) -> None:
        self._suite, self.name = suite, name
        self._cells = read_cells(suite.assignment.solution)
        self.at = answer_cell(self._cells, name)
        self.solution = self._cells[self.at].source
        self.turns, self.max_turns = 0, float("inf")
        choices = (at for at in range(self.at) if CHOICE.search(self._cells[at].source))
        self._first_choice = next(choices, self.at)
        self._start: dict[str, Any] = {"__name__": "__main__", "get_ipython": Mock()}
        self._start |= {"display": Mock(), "_turn": self._turn}
        self._run_above(self._cells[: self._first_choice], self._start)

    def give(self, numbers: dict[str, Any]) -> None:
        """Use these `ONE OF` numbers from now on."""
        self._numbers, self._above = numbers, dict(self._start)
        cells = with_numbers(self._cells, numbers)
        self._run_above(cells[self._first_choice : self.at], self._above)
        self.solution = cells[self.at].source

    def answer(self, source: str, names_slips: bool = True) -> Answer:
        """The answer that `source` gives in place of the answer cell."""
        namespace, self.turns = dict(self._above), 0
        with reported():
            self._run(source, namespace)
            return Answer(self.name, copied(namespace[self.name]), names_slips)

    def failure(self, source: str, seed: int, names_slips: bool = True) -> Failure | None:
        """How the tests judge that answer."""
        try:
            return self._suite.run(self.answer(source, names_slips), self._numbers, seed)
        except AnswerError as error:
            return Failure(str(error))

    def _turn(self) -> None:
        self.turns += 1
        if self.turns > self.max_turns:
            raise RuntimeError("its loop does not end")

    def _run_above(self, cells: list[Cell], namespace: dict[str, Any]) -> None:
        for cell in cells:
            if cell.is_code:  # as in grading, a cell that fails costs only the answers that need it
                with suppress(AnswerError), reported():
                    self._run(_CHECKER.sub("print", cell.source), namespace)

    def _run(self, source: str, namespace: dict[str, Any]) -> None:
        tree = ast.parse(python_of(source))
        exec(compile(_counting_turns(tree), "<solution>", "exec"), namespace)


def python_of(source: str) -> str:
    """A cell with its magics turned into Python."""
    try:
        ast.parse(source)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager  # slow to import

        return TransformerManager().transform_cell(source)
    return source
