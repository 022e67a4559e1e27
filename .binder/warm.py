"""Run every chapter once, which leaves in Numba's cache each loop that a student will need."""

import tempfile
from pathlib import Path

from coursekit.site.execution import Outputs

with tempfile.TemporaryDirectory() as scratch:
    for chapter in sorted(Path("book/chapters").resolve().glob("*.ipynb")):
        print(chapter.name, flush=True)
        Outputs(chapter, Path(scratch), fingerprint="", quick=True).run()
