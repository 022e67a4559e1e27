"""Starts a small assignment that already works, for its author to change."""

import re
from pathlib import Path

from coursekit.errors import CoursekitError
from coursekit.grading.assignment import Assignment, load_assignment
from coursekit.grading.handout import generate

STARTER = Path(__file__).with_name("starter")
PLACEHOLDER = "NAME-OF-THE-ASSIGNMENT"


def new_assignment(folder: Path) -> Assignment:
    """Fill `folder`, which must be new or empty. The assignment takes its name."""
    if folder.exists() and any(folder.iterdir()):
        raise CoursekitError(f"{folder} is not empty, so nothing was written. Choose a new folder.")
    name = re.sub(r"[^\w.]+", "-", folder.resolve().name)  # it stands inside TOML, JSON and Python
    for source in STARTER.rglob("*.txt"):
        path = folder / source.relative_to(STARTER).with_suffix("")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source.read_text("utf-8").replace(PLACEHOLDER, name), "utf-8")
    generate(assignment := load_assignment(folder))
    return assignment
