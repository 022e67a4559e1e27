"""The notebooks that open in the browser, and the files that go with them."""

import json
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from coursekit.grading.assignment import load_assignment
from coursekit.grading.classroom.release import public_files
from coursekit.grading.handout import handout_cells, notebook_text

TRY_IT = "try-it"  # the tag of a chapter's cells, and the folder of the notebooks made from them
_KERNEL = {"display_name": "Python (Pyodide)", "language": "python", "name": "python"}
_HOW_IT_WORKS = """\
> **Your work is kept in this browser only.** It is saved as you type, and it is lost if you clear \
the browser's data or close a private window. **Download** in the toolbar gives you a copy{purpose}.
>
> Shift+Enter runs a cell. If a cell never ends, press **Stop** in the toolbar. That restarts \
Python and keeps your text. Then run the cells again, from the top."""


@dataclass(frozen=True)
class Handout:
    """What the site publishes of one assignment. Nothing else in its folder is ever copied."""

    name: str
    notebook: bytes
    others: dict[str, bytes]

    @classmethod
    def read(cls, folder: Path) -> "Handout":
        assignment = load_assignment(folder)
        # An instructor may have typed answers into exercise.ipynb, so prefer a new, blank one.
        if (folder / "instructor").is_dir():
            notebook = notebook_text(handout_cells(assignment)).encode()
        else:
            notebook = assignment.exercise.read_bytes()
        return cls(assignment.name, notebook, public_files(assignment))

    @property
    def path(self) -> str:
        """Where JupyterLite keeps it. A student's saved work is found by this path."""
        return f"{self.name}/exercise.ipynb"  # it is downloaded as NAME_exercise.ipynb

    @property
    def download_name(self) -> str:
        return f"{self.name}.ipynb"

    def installed_files(self) -> dict[str, bytes]:
        """`check` finds its tests in the wheel, so each publication of the site renews them."""
        files = {"exercise.ipynb": self.notebook, **self.others}
        return {f"{self.name}/{path}": content for path, content in files.items()}

    def browser_files(self) -> dict[str, bytes]:
        cells = nbformat.reads(self.notebook.decode(), as_version=4).cells
        data = {
            f"{self.name}/{path}": content
            for path, content in self.others.items()
            if path.startswith("data/")
        }
        return {self.path: _for_the_browser(cells, ", which is the file to hand in"), **data}


def try_it_path(page: str) -> str:
    """Where JupyterLite keeps the small notebook of a page of the book."""
    return f"{TRY_IT}/{Path(page).name}.ipynb"


def try_it_notebook(chapter: Path, title: str) -> bytes:
    """The chapter's cells that are tagged `try-it`."""
    cells = [new_markdown_cell(f"# Try it: {title}\n\nRun the code, change it, and run it again.")]
    for cell in nbformat.read(chapter, as_version=4).cells:
        if TRY_IT in cell.metadata.get("tags", ()):
            new_cell = new_code_cell if cell.cell_type == "code" else new_markdown_cell
            cells.append(new_cell(cell.source))
    return _for_the_browser(cells, "")


def _for_the_browser(cells: list[nbformat.NotebookNode], purpose: str) -> bytes:
    cells = [new_markdown_cell(_HOW_IT_WORKS.format(purpose=purpose)), *cells]
    for number, cell in enumerate(cells):
        cell["id"] = f"cell-{number}"
    return json.dumps(new_notebook(cells=cells, metadata={"kernelspec": _KERNEL})).encode()
