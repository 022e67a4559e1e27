"""The package's real source, shown with the equation that it computes."""

import ast
import inspect
import textwrap
from collections.abc import Sequence
from html import escape
from typing import Any

from pygments import highlight as colour
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from coursekit.viz.page import Display


def source(
    *functions: Any,
    equation: str = "",
    highlight: str | Sequence[str] = (),
    called_by: str = "",
    start: str = "",
) -> Display:
    """List functions, methods or classes from the installed code, under a LaTeX `equation`.

    `called_by` is an expression that runs the listed code, and is shown below it.
    Lines that contain a `highlight` text are marked. With `start`, the listing skips from the
    function's name to the first line that contains that text. A text that is in no line is an
    error, so the book cannot go on pointing at code that has changed. Long docstrings are left out.

    Parameters
    ----------
    *functions : function, method or class
        What to list, in order.
    equation : str, optional
        LaTeX, without dollar signs.
    highlight : str or list of str, optional
        Texts whose lines are marked.
    called_by : str, optional
        An expression that runs the listed code.
    start : str, optional
        A text in the first line to show.

    Returns
    -------
    Display
        The listing, which a notebook shows as the output of a cell.
    """
    functions = tuple(inspect.unwrap(getattr(each, "py_func", each)) for each in functions)
    code = "\n\n".join(map(_code, functions))
    if start:
        rest = code.splitlines()[_lines_with(start, code)[0] - 1 :]
        code = "\n".join([f"def {functions[0].__name__}(...):", "    ...", *rest])
    texts = [highlight] if isinstance(highlight, str) else highlight
    marked = [number for text in texts for number in _lines_with(text, code)]
    listing = colour(code, PythonLexer(), HtmlFormatter(hl_lines=marked, cssclass="ck-code"))
    listing = listing.replace("<pre>", '<pre tabindex="0">')  # so that the keyboard can scroll it
    files = ", ".join(dict.fromkeys(f.__module__.replace(".", "/") + ".py" for f in functions))
    maths = f'<div class="math ck-equation">\\[{escape(equation)}\\]</div>' if equation else ""
    call = f", run by <code>{escape(called_by)}</code>" if called_by else ""
    return Display(
        f'<figure class="coursekit coursekit-source">{maths}{listing}'
        f"<figcaption>{escape(files)}{call}</figcaption></figure>",
        code,
    )


def _lines_with(text: str, code: str) -> list[int]:
    found = [number for number, line in enumerate(code.splitlines(), start=1) if text in line]
    if not found:
        raise ValueError(f"No line of this source contains {text!r}:\n{code}")
    return found


def _code(function: Any) -> str:
    lines = textwrap.dedent(inspect.getsource(function)).splitlines()
    definition: Any = ast.parse("\n".join(lines)).body[0]
    first = definition.body[0]
    if ast.get_docstring(definition) and first.end_lineno > first.lineno:
        del lines[first.lineno - 1 : first.end_lineno]
    # A decorator that only fills in the docstring goes with the docstring.
    return "\n".join(line for line in lines if line != "@documented") + "\n"
