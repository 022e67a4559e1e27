"""Calls a student's code, and puts what goes wrong into words."""

import builtins
import io
import linecache
import operator
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from coursekit.grading.running.plain import AnswerError, decode, encode
from coursekit.grading.running.watching import invoke

MAX_PRINTED = 1000  # characters


class _Printed(io.TextIOBase):
    """Keeps the start of what is written to it."""

    text = ""
    encoding = "utf-8"

    def write(self, text: str) -> int:
        if len(self.text) <= MAX_PRINTED:
            self.text += text[: MAX_PRINTED + 1]
        return len(text)

    def close(self) -> None:
        """Stay open for the statements that follow."""


PRINTED = _Printed()


def _no_input(prompt: object = "") -> str:
    raise RuntimeError("input() has nobody to answer it. Use the function's arguments instead.")


@contextmanager
def reported() -> Iterator[None]:
    """Send what the code prints to `PRINTED`, and turn what it raises into an `AnswerError`."""
    usual_input, builtins.input = builtins.input, _no_input
    try:
        with (
            redirect_stdout(PRINTED),
            redirect_stderr(PRINTED),
            warnings.catch_warnings(action="ignore"),
        ):
            yield
    except (AnswerError, KeyboardInterrupt):
        raise
    except BaseException as error:
        raise AnswerError(explain(error)) from None
    finally:
        builtins.input = usual_input


def explain(error: BaseException) -> str:
    """An exception's cause, and the last line of the student's own code that led to it."""
    cause = f"{type(error).__name__}: {str(error)[:500]}".removesuffix(": ")
    if isinstance(error, SyntaxError):
        cause = f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, NotImplementedError):
        cause = "Not answered yet: `raise NotImplementedError` is still there"
    elif isinstance(error, SystemExit):
        cause = "SystemExit: the code called exit() before it gave a result"
    elif isinstance(error, MemoryError):
        cause = "MemoryError: the code ran out of memory"
    return cause + place(error)


def place(error: BaseException) -> str:
    """A further line for a message, which quotes the student's last line before the error."""
    places = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == "__main__"
    ]
    if isinstance(error, SyntaxError):
        places = places or [(str(error.filename), error.lineno or 1)]
    if not places:
        return ""
    file, line = places[-1]
    cell = f"{file[1:-1]}, " if file.startswith(("<cell", "<the")) else ""
    return f"\n  at {cell}line {line}: {linecache.getline(file, line or 0).strip()[:200]}"


def copied(value: Any, guard: Callable[[Callable[[], Any]], Any] = operator.call) -> Any:
    """`value` as it would arrive from another process, so that checking agrees with grading.

    The functions in it, and any that they return, are called through `guard`.
    """

    def by_copy(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **options: Any) -> Any:
            args, options = copied((args, options))
            with reported():
                return guard(lambda: copied(invoke(function, args, options), guard))

        return call

    with reported():
        return decode(encode(value, share=lambda function: function), by_copy)
