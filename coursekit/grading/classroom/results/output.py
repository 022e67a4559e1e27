"""Writes files without losing anyone's work."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, filterfalse, takewhile
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from coursekit.errors import CoursekitError

STATE = ".coursekit"
_LABEL = Path(STATE, "assignment-1.txt")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def write_whole(path: Path, content: bytes, durable: bool = False) -> None:
    """Write all of the file or, if interrupted, none. A durable one also outlasts a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.part")
    with partial.open("wb") as file:
        file.write(content)
        if durable:
            file.flush()
            os.fsync(file.fileno())
    partial.replace(path)


def write_state(folder: Path, name: str, value: Any) -> None:
    """Keep a value for later runs."""
    write_whole(folder / STATE / name, json.dumps(value, default=sorted).encode(), durable=True)


def read_state(folder: Path, name: str) -> Any:
    """A value that an earlier run kept, or None."""
    path = folder / STATE / name
    try:
        return json.loads(path.read_bytes()) if path.is_file() else None
    except ValueError:
        raise CoursekitError(f"{path} is damaged. Delete it, and grade again.") from None


def file_names(students: list[str]) -> list[str]:
    """A name for each student's file or folder: distinct, and valid on every system."""
    names: dict[str, str] = {}
    for student in students:
        base = re.sub(r"[^\w @.,()-]", "_", student)[:60].strip(" .") or "_"
        base = "_" + base if _WINDOWS_DEVICE.match(base) else base
        options = (base if n == 1 else f"{base}-{n}" for n in count(1))
        name = next(option for option in options if option.casefold() not in names)
        names[name.casefold()] = name
    return list(names.values())


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Be the only program that writes to this folder. The system lets go if the program dies."""
    lock = FileLock(folder / STATE / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise CoursekitError(
            f"Another coursekit command is writing to {folder}. Wait for it, or stop it."
        ) from None
    try:
        yield
    finally:
        lock.release()


def assignment_in(folder: Path) -> str | None:
    """The name of the assignment whose results the folder holds."""
    return (folder / _LABEL).read_text("utf-8") if (folder / _LABEL).is_file() else None


def claim(folder: Path, assignment: str) -> None:
    """Make the folder this assignment's, unless it is another's."""
    if (other := assignment_in(folder)) not in (None, assignment):
        raise CoursekitError(f"{folder} holds the results of {other}. Choose another --out.")
    write_whole(folder / _LABEL, assignment.encode())


class Output:
    """A folder of results. A file that this program did not write, as it now stands, is kept."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._log = folder, folder / STATE / "written-1.txt"
        self._written = set(self._log.read_text("ascii").split() if self._log.is_file() else [])
        self.notes: list[str] = []

    def edited(self, name: str) -> list[Path]:
        """The versions of this file that someone has changed."""
        return list(takewhile(self._is_edited, self._versions(name)))

    def place(self, name: str) -> Path:
        """Where this file goes: under its name, or beside it if someone has edited that."""
        return next(filterfalse(self._is_edited, self._versions(name)))

    def write(self, name: str, content: bytes) -> Path:
        """Write the file in its place."""
        wanted, path = self.folder / name, self.place(name)
        self._log.parent.mkdir(parents=True, exist_ok=True)
        if (entry := self._entry(path, content)) not in self._written:
            self._written.add(entry)
            with self._log.open("a", encoding="ascii") as log:
                log.write(entry + "\n")
        write_whole(path, content)
        if path != wanted:
            self.notes.append(f"{wanted} was edited, so it is kept. The new one is {path.name}.")
        return path

    def _versions(self, name: str) -> Iterator[Path]:
        path = self.folder / name
        return (path.with_suffix(f".new{n}{path.suffix}") if n else path for n in count())

    def _is_edited(self, path: Path) -> bool:
        return path.exists() and self._entry(path, path.read_bytes()) not in self._written

    def _entry(self, path: Path, content: bytes) -> str:
        return hashlib.sha256(ascii(path.name).encode() + content).hexdigest()[:32]
