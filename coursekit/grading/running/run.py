"""Runs one paper from top to bottom, and starts it again when a statement ends its process."""

from collections.abc import Collection
from contextlib import ExitStack
from typing import Any

from coursekit.grading.reading.borrowing import imported_modules
from coursekit.grading.reading.statements import Statement
from coursekit.grading.running.kernel import Kernel, Runner
from coursekit.grading.running.limits import OutOfTime
from coursekit.grading.running.plain import AnswerError

_ENDED = "It ended its process: it called exit, or it crashed."
_NO_MEMORY = "MemoryError: the code ran out of memory"


class Run:
    """Each statement may take `seconds`, and everything that the paper does may take `budget`."""

    def __init__(
        self, statements: list[Statement], runner: Runner, seconds: float, budget: float
    ) -> None:
        self._statements, self._runner = statements, runner
        self._seconds, self._budget = seconds, budget
        self._imports = imported_modules(statements)
        self._process = ExitStack()
        self._kernel: Kernel | None = None
        self._supplied: dict[str, Any] = {}
        self._fatal: dict[Statement, str] = {}  # these are skipped from now on
        self._position = 0
        self.faults: dict[Statement, str] = {}
        self.is_fresh = True  # no test has run in this process

    def to(self, moment: int) -> Kernel:
        """The kernel, when it has run this many statements."""
        if moment < self._position or (self._kernel and self._kernel.guard.verdict):
            self.close()
        while True:
            kernel = self._kernel or self._start()
            if self._position == moment:
                return kernel
            statement = self._statements[self._position]
            self._position += 1
            if fault := self._fatal.get(statement) or self._run(kernel, statement):
                self.faults[statement] = fault

    def supply(self, functions: dict[str, Any], retry: Collection[Statement]) -> None:
        """From now on, use these functions, each with its parameters, in place of the paper's.

        The statements in `retry` get another chance, because the fault may lie in a function.
        """
        if functions or self._supplied:
            self.close()
            self._supplied = functions
            self._fatal = {s: fault for s, fault in self._fatal.items() if s not in retry}

    def close(self) -> None:
        """End the process. The next move starts again from the top."""
        if self._kernel:
            self._budget -= self._kernel.guard.used + self._kernel.guard.idle
        self._kernel, self._position, self.faults, self.is_fresh = None, 0, {}, True
        self._process.close()
        if self._budget < 0:
            raise OutOfTime

    def _start(self) -> Kernel:
        self._kernel = self._process.enter_context(self._runner(self._imports, self._budget))
        self._kernel.ask("start", self._supplied)
        return self._kernel

    def _run(self, kernel: Kernel, statement: Statement) -> str:
        kernel.guard.seconds = self._seconds
        cell, line, source = statement.cell, statement.line, statement.source
        try:
            fault = str(kernel.ask("run", cell, line, source, statement.output))[:3000]
            if not fault.startswith(_NO_MEMORY):  # if it does, it may still hold all there is
                return fault
            cause = _NO_MEMORY
        except AnswerError:
            cause = kernel.guard.verdict or _ENDED
        first_line = source.partition("\n")[0][:200]
        self._fatal[statement] = f"{cause}\n  at {cell}, line {line}: {first_line}"
        self.close()
        return ""
