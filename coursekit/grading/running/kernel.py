"""The tester's handle on an interpreter, whether that is in this process or in another."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from coursekit.grading.running.execution import MAX_PRINTED, PRINTED, copied
from coursekit.grading.running.interpreter import Interpreter
from coursekit.grading.running.limits import Guard
from coursekit.grading.running.plain import AnswerError
from coursekit.grading.running.timer import Timer

MAX_LINES = 12  # of what an answer printed


class Call(NamedTuple):
    """One call of an answer."""

    arguments: tuple[Any, ...]
    printed: str


@dataclass
class Kernel:
    """`ask` calls a method of the interpreter. Nothing that comes back can be trusted."""

    ask: Callable[..., Any]
    guard: Guard
    calls: list[Call] = field(default_factory=list)

    def look_up(self, name: str, record: bool = False) -> tuple[Any, str]:
        """The value of `name`, and where it comes from. With `record`, its calls are kept."""
        match self.ask("look_up", name):
            case (function, str(origin)) if callable(function):

                def call(*args: Any, **options: Any) -> Any:
                    try:
                        return function(*args, **options)
                    finally:
                        self.calls.append(Call(args, self._printed()))

                return call if record else function, origin[:200]
            case (value, _):
                return value, ""
        raise AnswerError(f"`{name}` is not defined. Run the cell with your answer first.")

    def _printed(self) -> str:
        try:
            text = PRINTED.text if isinstance(self.guard, Timer) else str(self.ask("printed"))
        except AnswerError:  # its process has ended
            return ""
        start = "".join(text[:MAX_PRINTED].splitlines(keepends=True)[:MAX_LINES])
        return start.rstrip() + " ..." * (start != text)


# Given the modules that a paper imports and the seconds that it has left, starts a kernel.
Runner = Callable[[list[str], float], AbstractContextManager[Kernel]]


def kernel_here(namespace: dict[str, Any]) -> Kernel:
    """A kernel in this process, with time limits and no others."""
    timer = Timer(math.inf)
    return Kernel(copied(Interpreter(namespace).ask, timer.call), timer)


@contextmanager
def run_here(imports: list[str], budget: float) -> Iterator[Kernel]:
    """The runner for code that is trusted."""
    yield kernel_here({})
