"""A notebook or a script, as a list of cells."""

import json
import re
from dataclasses import dataclass, field
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from coursekit.errors import CoursekitError

MAX_FILE = 50 * 2**20  # stored outputs can be large
MAX_CODE = 500_000  # characters
_COLAB_NOTE = "# Commented out IPython magic to ensure Python compatibility."
_COMMENTED_MAGIC = re.compile(r"^# %%(time|capture|prun)\b.*(\n#.*)*|^ *# %\w", re.MULTILINE)


class Unreadable(CoursekitError):
    """A paper that a person has to look at: it gets no score, which is not a score of 0."""


@dataclass(frozen=True)
class Cell:
    """`label` tells a reader where the cell is. `passed` is what its saved output says passed."""

    label: str
    source: str
    is_code: bool = True
    passed: frozenset[str] = field(default=frozenset(), compare=False)
    count: int = field(default=0, compare=False)  # the n of `In [n]`, if it was saved


def read_cells(path: Path) -> list[Cell]:
    """The cells of the paper at `path`."""
    with path.open("rb") as file:
        return parse_cells(path.name, file.read(MAX_FILE + 1))


def parse_cells(name: str, content: bytes) -> list[Cell]:
    """The cells of a file called `name`."""
    if len(content) > MAX_FILE:
        raise Unreadable(f"{name} is over {MAX_FILE // 2**20} MB. Clear its outputs.")
    if not name.lower().endswith((".ipynb", ".py")):
        raise Unreadable(f"{name} is neither a notebook (.ipynb) nor a script (.py).")
    if not content.strip():
        raise Unreadable(f"{name} is empty.")
    is_notebook = name.lower().endswith(".ipynb") or re.match(rb'\W{0,9}\{\s*"', content)
    try:
        cells = _notebook(content) if is_notebook else _script(content)
    except (ValueError, SyntaxError, LookupError, TypeError, RecursionError) as error:
        kind = "a whole notebook" if is_notebook else "a Python script in UTF-8"
        raise Unreadable(f"{name} is not {kind} ({type(error).__name__}: {error}).") from error
    if sum(len(cell.source) for cell in cells if cell.is_code) > MAX_CODE:
        raise Unreadable(f"{name} has over {MAX_CODE:,} characters of code.")
    return cells


def named_assignment(cells: list[Cell]) -> str | None:
    """The name in the paper's `checker("NAME")`, if it has one."""
    code = "\n".join(cell.source for cell in cells if cell.is_code)
    match = re.search(r"""\bchecker\(["']([^"'\n]{1,200})["']\)""", code)
    return match[1] if match else None


def _notebook(content: bytes) -> list[Cell]:
    # Not nbformat.reads: a repeated cell id or a stray key must not cost a student the paper.
    notebook = json.loads(content)
    sheets = dict(notebook).get("worksheets", [notebook])  # format 3 keeps its cells in these
    return [
        Cell(
            f"cell {number}",
            re.sub(r"\r\n?", "\n", "".join(cell["input" if "input" in cell else "source"])),
            cell["cell_type"] == "code",
            _passed(cell),
            count if isinstance(count := cell.get("execution_count"), int) else 0,
        )
        for number, cell in enumerate((c for sheet in sheets for c in sheet["cells"]), start=1)
    ]


def _passed(cell: dict[str, Any]) -> frozenset[str]:
    try:
        printed = "\n".join("".join(output.get("text", "")) for output in cell.get("outputs", []))
    except (AttributeError, TypeError):  # odd outputs must not cost a student the paper
        return frozenset()
    return frozenset(re.findall(r"^PASSED (\w+)\s", printed + "\n", re.MULTILINE))


def _script(content: bytes) -> list[Cell]:
    source = decode_source(content)
    if "\0" in source:
        raise ValueError("it holds null bytes")
    if _COLAB_NOTE in source:  # Colab turns a whole `%%time` cell into comments
        source = _COMMENTED_MAGIC.sub(lambda m: re.sub(r"(?m)^( *)# ?", r"\1", m[0]), source)
    return [Cell("the script", source)]
