"""Runs a paper's statements one at a time, in one namespace, as IPython would."""

import __future__

import ast
import inspect
import linecache
import re
import sys
from collections.abc import Callable
from typing import Any

from coursekit.grading.running.execution import PRINTED, reported
from coursekit.grading.running.plain import AnswerError

_DISK_CACHE = re.compile(r"(jit\([^\n]{0,200}?cache ?= ?)True")
_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


class _NoShell:
    """What `get_ipython()` returns, so that magics and shell commands do nothing."""

    def __getattr__(self, name: str) -> Callable[..., None]:
        return _nothing


def _nothing(*args: Any, **options: Any) -> None:
    return None


def _called_like(own: Any, right: Callable[..., Any], parameters: list[str]) -> Callable[..., Any]:
    """`right`, taking the parameter names, defaults and extra options of the student's version."""
    if not inspect.isfunction(own) or own.__code__.co_flags & inspect.CO_VARARGS:
        return right
    signature = inspect.signature(own)

    def call(*args: Any, **options: Any) -> Any:
        try:
            bound = signature.bind(*args, **options)
        except TypeError:  # the fault may be in those parameters
            return right(*args, **options)
        bound.apply_defaults()
        given = bound.arguments
        renamed = (value for name, value in given.items() if name not in parameters)
        return right(**{p: given[p] if p in given else next(renamed, None) for p in parameters})

    return call


class Interpreter:
    """Holds the variables of one notebook."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._supplied: dict[str, Any] = {}
        self._in_use: dict[str, Any] = {}  # the supplied functions, as the paper calls them
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._shown: list[Any] = ["", "", ""]
        self._lines: dict[str, list[str]] = {}

    def ask(self, method: str, *args: Any) -> Any:
        """Call a method by its name, as another process has to."""
        return getattr(self, method)(*args)

    def start(self, supplied: dict[str, Any]) -> None:
        """Define what a notebook starts with. `supplied` stands in for the paper's own versions."""
        self._supplied = supplied
        self._in_use = {name: right for name, (right, _) in supplied.items()}
        self._namespace |= {"__name__": "__main__", "get_ipython": _NoShell, "display": _nothing}
        self._namespace |= {"exit": sys.exit, "quit": sys.exit, "Out": {}, **self._in_use}
        self._namespace |= {"check": _nothing, "__check__": _nothing}

    def run(self, cell: str, line: int, source: str, output: int) -> str:
        """Run one statement, and return what went wrong, if anything did."""
        file = f"<{cell}>"
        self._remember(file, line, source)
        source = _DISK_CACHE.sub(r"\1False", source)  # Numba can only cache code that has a file
        try:
            with reported():
                self._run(file, line, source, output)
        except AnswerError as error:
            return str(error)
        finally:
            for name, (right, parameters) in self._supplied.items():
                if (own := self._namespace.get(name)) is not self._in_use[name]:
                    self._in_use[name] = _called_like(own, right, parameters)
            self._namespace.update(self._in_use)
        return ""

    def look_up(self, name: str) -> tuple[Any, str] | None:
        """The value of `name`, if it has one, and for a function, where that comes from."""
        PRINTED.text = ""
        if name not in self._namespace:
            return None
        if not callable(value := self._namespace[name]):
            return value, ""

        def call(*args: Any, **options: Any) -> Any:
            PRINTED.text = ""
            return value(*args, **options)

        return call, f"{getattr(value, '__module__', '')}.{getattr(value, '__name__', name)}"

    def printed(self) -> str:
        """The start of what the answer printed in its last call."""
        return PRINTED.text

    def _run(self, file: str, line: int, source: str, output: int) -> None:
        mode = "eval" if output else "exec"
        try:
            tree: Any = ast.parse(source, file, mode)
        except SyntaxError:  # once more, for the right line number. Also, `*a, b` needs "exec"
            tree, mode = ast.parse("\n" * (line - 1) + source, file), "exec"
        else:
            ast.increment_lineno(tree, line - 1)
        try:
            value = self._evaluate(tree, file, mode, self._flags)
        except NameError:
            if mode == "eval" or not isinstance(tree.body[0], ast.FunctionDef | ast.ClassDef):
                raise
            # From Python 3.14, an annotation may name something that does not exist.
            value = self._evaluate(tree, file, mode, self._flags | _LAZY_ANNOTATIONS)
        if value is not None:
            self._keep(value, output)

    def _evaluate(self, tree: Any, file: str, mode: str, flags: int) -> Any:
        code = compile(tree, file, mode, flags, dont_inherit=True)
        if flags == self._flags:
            self._flags |= code.co_flags & _LAZY_ANNOTATIONS  # a `__future__` import lasts
        value = eval(code, self._namespace)
        if not code.co_flags & inspect.CO_COROUTINE:
            return value
        try:
            while True:  # there is no event loop, which would need a socket
                value.send(None)
        except StopIteration as end:
            return end.value

    def _keep(self, value: Any, output: int) -> None:
        """Set `Out[n]` and `_n`, and `_`, `__` and `___` unless the paper has its own."""
        namespace, recent = self._namespace, ("_", "__", "___")
        is_free = all(namespace.get(n, v) is v for n, v in zip(recent, self._shown, strict=True))
        self._shown = [value, *self._shown[:2]]
        if is_free:
            namespace.update(zip(recent, self._shown, strict=True))
        namespace[f"_{output}"] = value
        if isinstance(namespace.get("Out"), dict):
            namespace["Out"][output] = value

    def _remember(self, file: str, line: int, source: str) -> None:
        """Let tracebacks quote the student's lines."""
        lines, own = self._lines.setdefault(file, []), source.split("\n")
        lines += ["\n"] * (line - 1 - len(lines))
        lines[line - 1 : line - 1 + len(own)] = [f"{text}\n" for text in own]
        linecache.cache[file] = (0, None, lines, file)
