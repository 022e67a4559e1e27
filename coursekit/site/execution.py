"""Run the book's notebooks, several at a time, and keep their outputs until they could differ."""

import hashlib
import json
import os
import re
import sys
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

import coursekit
from coursekit.errors import CoursekitError
from coursekit.site.widgets import freeze_widgets
from coursekit.viz.grid import GRID_TYPE
from coursekit.viz.page import BUILD_VARIABLE

CELL_SECONDS = 600
STORED = "[0-9a-f]" * 64 + ".json"  # the names of stored outputs, as a glob


def fingerprint(book: Path) -> str:
    """A digest of what outputs depend on: the package, the libraries, and the book's own files."""
    package = Path(coursekit.__file__).parent
    digest = hashlib.sha256(sys.version.encode())
    digest.update(repr(sorted(f"{d.name} {d.version}" for d in distributions())).encode())
    for root in (package, book):
        for file in sorted(root.rglob("*")):
            place = file.relative_to(root)
            generated = any(
                part.startswith((".", "__pycache__", "_course")) for part in place.parts
            )
            is_text = file.suffix in (".ipynb", ".md") or file.name == "_toc.yml"
            if file.is_file() and not generated and not is_text:
                digest.update(place.as_posix().encode() + file.read_bytes())
    return digest.hexdigest()


class Outputs:
    """The outputs of one notebook. Editing its prose does not run it again."""

    def __init__(self, path: Path, store: Path, fingerprint: str, quick: bool = False) -> None:
        self.path, self.quick = path, quick
        try:
            self.notebook = nbformat.read(path, as_version=4)
        except (ValueError, nbformat.ValidationError) as error:
            raise CoursekitError(f"{path} is not a notebook that can be read: {error}") from None
        self.cells = [cell for cell in self.notebook.cells if cell.cell_type == "code"]
        code = [(cell.source, cell.metadata.get("tags")) for cell in self.cells]
        key = hashlib.sha256(json.dumps([fingerprint, quick, code]).encode()).hexdigest()
        self.file = store / f"{key}.json"

    @property
    def ready(self) -> bool:
        return not self.cells or self.file.exists()

    def run(self) -> list[str]:
        """Run the notebook and store its outputs. Return what its cells wrote to stderr."""
        # With no folders to look in, the kernel is this very Python and not one the user set up.
        kernels = KernelSpecManager(kernel_dirs=[])
        manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=kernels)
        reached: list[int] = []
        client = NotebookClient(
            self.notebook,
            km=manager,
            timeout=CELL_SECONDS,
            startup_timeout=CELL_SECONDS,
            extra_arguments=["--log-level=ERROR"],
            on_cell_start=lambda cell, cell_index: reached.append(cell_index + 1),
        )
        # The notebooks run side by side, so each keeps to one core.
        one_core = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        environment = {**os.environ, **one_core, BUILD_VARIABLE: "quick" if self.quick else "full"}
        try:
            client.execute(cwd=str(self.path.parent), env=environment, cleanup_kc=True)
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            details = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
            raise CoursekitError(f"{self.path}, cell {reached[-1]}, failed.\n{details}") from None
        freeze_widgets(self.notebook)
        self.file.parent.mkdir(parents=True, exist_ok=True)
        partial = self.file.with_suffix(f".{id(self)}")
        partial.write_text(json.dumps([cell.outputs for cell in self.cells]), encoding="utf-8")
        partial.replace(self.file)
        return [
            f"{self.path}, cell {number}: {output.text.strip()}"
            for number, cell in enumerate(self.notebook.cells, start=1)
            for output in cell.get("outputs", ())
            if output.get("name") == "stderr"
        ]

    def filled_in(self) -> Any:
        """The notebook with its stored outputs."""
        for cell, outputs in zip(self.cells, self._stored(), strict=True):
            for output in outputs:
                output.get("data", {}).pop(GRID_TYPE, None)
            cell.outputs = nbformat.from_dict(outputs)
        for cell in self.notebook.cells:
            # JupyterLab cannot read _toc.yml, so such a cell lists the chapters for it.
            if "table-of-contents" in cell.metadata.get("tags", ()):
                cell.source = "```{tableofcontents}\n```"
        self.notebook.metadata.pop("widgets", None)  # or the page would fetch their runtime
        return self.notebook

    def grids(self) -> dict[str, str]:
        """The script with the pictures of each explorer, by its name."""
        bundles = (output.get("data", {}) for outputs in self._stored() for output in outputs)
        return {name: text for data in bundles for name, text in data.get(GRID_TYPE, {}).items()}

    def _stored(self) -> list[list[dict[str, Any]]]:
        return json.loads(self.file.read_text(encoding="utf-8")) if self.cells else []
