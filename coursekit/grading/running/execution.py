"""Runs the statements of one answer, and puts what goes wrong into words."""

import __future__

import io
import linecache
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from coursekit.grading.running.plain import AnswerError, decode, encode
from coursekit.grading.running.watching import invoke

Program = list[tuple[str, int, str]]  # each statement's cell, first line and source
_DISK_CACHE = re.compile(r"(jit\([^\n]{0,200}?cache ?= ?)True")


class _Discard(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


class _NoShell:
    """What `get_ipython()` returns, so that magics and shell commands do nothing."""

    def __getattr__(self, name: str) -> Callable[..., None]:
        return _nothing


def _nothing(*args: Any, **options: Any) -> None:
    return None


def _no_input(prompt: str = "") -> str:
    raise RuntimeError("input() has nobody to answer it. Use the function's arguments instead.")


def run_program(program: Program, name: str, supplied: dict[str, Any]) -> tuple[Any, str]:
    """The value of `name` after the statements have run, and the first fault on the way."""
    namespace = {"__name__": "__main__", "get_ipython": _NoShell, "display": _nothing, **supplied}
    namespace |= {"input": _no_input, "exit": sys.exit, "quit": sys.exit, "check": _nothing}
    fault = ""
    for cell, line, source in program:
        _remember(cell, line, source)
        source = _DISK_CACHE.sub(r"\1False", source)  # Numba can only cache code that has a file
        try:
            with reported():
                flags = __future__.annotations.compiler_flag
                exec(compile("\n" * (line - 1) + source, f"<{cell}>", "exec", flags), namespace)
        except AnswerError as error:
            fault = fault or str(error)
    if name not in namespace:
        raise AnswerError(fault or f"`{name}` is never given a value.")
    return namespace[name], fault


def _remember(cell: str, line: int, source: str) -> None:
    """Let tracebacks quote the student's lines."""
    lines, own = list(linecache.getlines(f"<{cell}>")), source.split("\n")
    lines += ["\n"] * (line - 1 - len(lines))
    lines[line - 1 : line - 1 + len(own)] = own
    linecache.cache[f"<{cell}>"] = (0, None, lines, f"<{cell}>")


@contextmanager
def reported() -> Iterator[None]:
    """Silence the student's code, and turn whatever it raises into an `AnswerError`."""
    try:
        with (
            redirect_stdout(_Discard()),
            redirect_stderr(_Discard()),
            warnings.catch_warnings(action="ignore"),
        ):
            yield
    except (AnswerError, KeyboardInterrupt):
        raise
    except BaseException as error:
        raise AnswerError(explain(error)) from None


def explain(error: BaseException) -> str:
    """An exception's cause, and the last line of the student's own code that led to it."""
    cause = f"{type(error).__name__}: {str(error)[:500]}".removesuffix(": ")
    places = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == "__main__"
    ]
    if isinstance(error, SyntaxError):
        cause = f"{type(error).__name__}: {error.msg}"
        places = places or [(str(error.filename), error.lineno or 1)]
    elif isinstance(error, NotImplementedError):
        cause = "Not answered yet: `raise NotImplementedError` is still there"
    elif isinstance(error, SystemExit):
        cause = "SystemExit: the code called exit() before it gave a result"
    elif isinstance(error, MemoryError):
        cause = "MemoryError: the code ran out of memory"
    if not places:
        return cause
    file, line = places[-1]
    cell = f"{file[1:-1]}, " if file.startswith(("<cell", "<the")) else ""
    return f"{cause}\n  at {cell}line {line}: {linecache.getline(file, line).strip()[:200]}"


def copied(value: Any) -> Any:
    """`value` as it would arrive from another process, so that checking agrees with grading."""
    with reported():
        return decode(encode(value, share=lambda function: function), redeem=_by_copy)


def _by_copy(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **options: Any) -> Any:
        args, options = copied((args, options))
        with reported():
            return copied(invoke(function, args, options))

    return call


@contextmanager
def run_here(
    program: Program, name: str, supplied: dict[str, Any], seconds: int
) -> Iterator[tuple[Any, str]]:
    """Run trusted code in this process, with no limits."""
    value, fault = run_program(program, name, supplied)
    yield copied(value), fault
