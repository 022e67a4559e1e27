"""Build the book with Jupyter Book, and turn whatever goes wrong into a plain message."""

import io
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import redirect_stderr
from pathlib import Path

import yaml
from jupyter_book.sphinx import build_sphinx

from coursekit.errors import CoursekitError


def build_site(
    course: Path, out: Path | None = None, only: Sequence[str] = (), quick: bool = False
) -> Path:
    """Build the site in `out`/html and return that folder.

    With `only`, just the pages whose names contain one of those texts get their content. With
    `quick`, just the first control of each explorer moves.
    """
    book, out = course / "book", (out or course / "_build").resolve()
    _check_target(out)
    _check_settings(course)
    files = [*book.rglob("*.ipynb"), *book.rglob("*.md")]
    pages = [file.relative_to(book).with_suffix("").as_posix() for file in files]
    only = [re.sub(r"\.(ipynb|md)$", "", part) for part in only]
    for part in only:
        if not any(part in page for page in pages):
            raise CoursekitError(f"No page of the book has {part!r} in its name.")
    log = io.StringIO()
    # Sphinx warns of a broken reference only when it reads the page, so a build that failed or
    # was interrupted must leave nothing behind that would let the next one skip that page.
    finished = out / "doctrees" / "finished"
    if not finished.exists():
        shutil.rmtree(finished.parent, ignore_errors=True)
    finished.parent.mkdir(parents=True, exist_ok=True)  # it marks the site beside it as ours
    finished.unlink(missing_ok=True)
    with redirect_stderr(log):
        result = build_sphinx(
            book,
            out / "html",
            doctreedir=out / "doctrees",
            path_config=course / "_config.yml",
            noconfig=True,
            confoverrides={
                "external_toc_path": (book / "_toc.yml").as_posix(),
                "latex_individualpages": False,
                "coursekit_only": list(only),
                "coursekit_quick": quick,
            },
            force_all=True,
            quiet=True,
            warningiserror=True,
            keep_going=True,
        )
    if isinstance(result, KeyboardInterrupt):
        raise result
    if result:
        cause = getattr(result, "orig_exc", None)
        report = str(cause) if isinstance(cause, CoursekitError) else log.getvalue()
        raise CoursekitError(f"The book did not build.\n{_places(report, course)}")
    finished.touch()
    (out / "html" / ".nojekyll").touch()  # GitHub Pages would otherwise hide _static
    return out / "html"


def _check_target(out: Path) -> None:
    html = out / "html"
    if html.is_dir() and any(html.iterdir()) and not (out / "doctrees").is_dir():
        raise CoursekitError(f"{html} holds files that no build made. Move them, or use --out.")


def _check_settings(course: Path) -> None:
    """Refuse a `_config.yml` or a `_toc.yml` that is not YAML, naming the line."""
    for file in (course / "_config.yml", course / "book" / "_toc.yml"):
        try:
            with file.open(encoding="utf-8") as text:
                yaml.safe_load(text)
        except yaml.YAMLError as error:
            raise CoursekitError(f"{file.name} cannot be read: {error}") from None


def _places(report: str, course: Path) -> str:
    """Name files from the course's folder, and notebook lines by their cell."""
    report = re.sub(r"\x1b\[[0-9;]*m", "", report).replace(f"{course}{os.sep}", "")
    # MyST-NB numbers a notebook's lines as 10,000 × cell + line.
    return re.sub(r"\.ipynb:(\d+)(\d{4}):", lambda m: f".ipynb, cell {m[1]}:", report).strip()
