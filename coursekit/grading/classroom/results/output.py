"""Writes files without losing anyone's work."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, filterfalse, takewhile
from pathlib import Path

from filelock import FileLock, Timeout

from coursekit.errors import CoursekitError

STATE = ".coursekit"
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def write_whole(path: Path, content: bytes) -> None:
    """Write all of the file or, if interrupted, none of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.part")
    partial.write_bytes(content)
    partial.replace(path)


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


class Output:
    """A folder of results. A file that this program did not write, as it now stands, is kept."""

    def __init__(self, folder: Path, assignment: str) -> None:
        self.folder, self._log = folder, folder / STATE / "written-1.txt"
        self._assignment, self._label = assignment, folder / STATE / "assignment-1.txt"
        if self._label.is_file() and (other := self._label.read_text("utf-8")) != assignment:
            raise CoursekitError(f"{folder} holds the results of {other}. Choose another --out.")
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
        if not self._label.is_file():
            write_whole(self._label, self._assignment.encode())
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
