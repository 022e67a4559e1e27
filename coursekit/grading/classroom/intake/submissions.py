"""Who handed in what, from a folder or a zip: plain, or as downloaded from Moodle or Canvas."""

import re
import unicodedata
import zipfile
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from coursekit.errors import CoursekitError
from coursekit.grading.reading.cells import MAX_FILE, Unreadable

MAX_FILES = 50_000
MAX_UNPACKED = 8 * 2**30
_MOODLE = re.compile(r"(.*?)_(\d+)_assignsubmission_")
_CANVAS = re.compile(r"(.*?)(?:_LATE)?_(\d+)_(\d+)_.", re.IGNORECASE)
_ANONYMOUS = re.compile(r"(?:LATE_)?(anon_[^_]+)_", re.IGNORECASE)
_CLUTTER = re.compile(r"\..*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini", re.IGNORECASE)
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OSError)


@dataclass(frozen=True)
class File:
    """A file on disk, or the `member` of a zip on disk. Zips are never unpacked."""

    path: Path
    member: str = ""

    @property
    def name(self) -> str:
        return _parts(self.member)[-1] if self.member else self.path.name

    def read(self) -> bytes:
        """Its content, or enough of it to show that it is too large."""
        if not self.member and (self.path.is_symlink() or not self.path.is_file()):
            raise Unreadable(f"{self.name} is a link or a device, not a file.")
        try:
            if not self.member:
                with self.path.open("rb") as file:
                    return file.read(MAX_FILE + 1)
            with zipfile.ZipFile(self.path) as archive:
                return read_member(archive, self.member)
        except ZIP_FAULTS as error:
            raise Unreadable(f"{self.name} cannot be read ({error}).") from error


@dataclass(frozen=True)
class Submission:
    """`platform_id` is empty, or like "moodle:12" or "canvas:345"."""

    student: str
    platform_id: str = ""
    files: tuple[File, ...] = ()


def read_member(archive: zipfile.ZipFile, member: str) -> bytes:
    """A bounded read. Only deflate unpacks piece by piece, so other methods are refused."""
    if archive.getinfo(member).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("its compression is unusual; unpack the zip first")
    with archive.open(member) as file:
        return file.read(MAX_FILE + 1)


def _parts(member: str) -> tuple[str, ...]:
    return PurePosixPath(member.replace("\\", "/")).parts


def is_clutter(path: str) -> bool:
    """Did an editor or an operating system put this here?"""
    return any(_CLUTTER.fullmatch(part) for part in _parts(path))


def _list(source: Path, skip: Path | None) -> list[tuple[tuple[str, ...], File | None]]:
    """Each file and folder, by its path within `source`. A folder has no `File`."""
    if source.is_dir():
        found: list[tuple[tuple[str, ...], File | None]] = []
        folders = [source]
        while folders and len(found) <= MAX_FILES:
            for path in folders.pop().iterdir():
                if path != skip and not is_clutter(path.name):
                    is_folder = path.is_dir() and not path.is_symlink()
                    folders += [path] if is_folder else []
                    found.append(
                        (path.relative_to(source).parts, None if is_folder else File(path))
                    )
        return found
    if source.suffix.lower() != ".zip":
        return [((source.name,), File(source))]
    try:
        with zipfile.ZipFile(source) as archive:
            members = archive.infolist()
    except ZIP_FAULTS as error:
        raise CoursekitError(f"{source} is not a whole zip. Download it again.") from error
    if sum(member.file_size for member in members) > MAX_UNPACKED:
        raise CoursekitError(f"{source} unpacks to over {MAX_UNPACKED // 2**30} GB.")
    for member in members:
        if ".." in _parts(member.filename) or re.match(r"[/\\]|\w:", member.filename):
            raise CoursekitError(f"{source} holds a path that leaves it: {member.filename!r}.")
    return [
        (_parts(member.filename), None if member.is_dir() else File(source, member.filename))
        for member in members
        if _parts(member.filename) and not is_clutter(member.filename)
    ]


def find_submissions(source: Path, skip: Path | None = None) -> list[Submission]:
    """One submission for each student, in order of name. The folder `skip` is left out."""
    entries = _list(source.resolve(), skip and skip.resolve())
    if len(entries) > MAX_FILES:
        raise CoursekitError(f"{source} holds over {MAX_FILES:,} files. Is it the right one?")
    while _is_wrapped([parts for parts, _ in entries]):
        entries = [(parts[1:], file) for parts, file in entries if parts[1:]]
    if not entries:
        raise CoursekitError(f"There are no submissions in {source}.")
    tops = {parts[0] for parts, _ in entries}
    attachments = [match[3] for top in tops if (match := _CANVAS.match(top))]
    is_canvas = len(set(attachments)) == len(attachments) >= len(tops) / 2
    files: dict[tuple[str, str], list[File]] = defaultdict(list)
    for parts, file in sorted(entries, key=lambda entry: entry[0]):
        top = unicodedata.normalize("NFC", parts[0])
        if moodle := next(filter(None, map(_MOODLE.match, (top, *parts[1:]))), None):
            owner = moodle[1], f"moodle:{moodle[2]}"
        elif anonymous := _ANONYMOUS.match(top):
            owner = anonymous[1], ""
        elif is_canvas and (canvas := _CANVAS.match(top)):
            owner = canvas[1], f"canvas:{canvas[2]}"
        else:
            owner = PurePosixPath(top).stem if file and len(parts) == 1 else top, ""
        files[owner] += [file] if file else []
    namesakes = Counter(name for name, _ in files)
    return [
        Submission(
            f"{name} ({key.partition(':')[2]})" if key and namesakes[name] > 1 else name,
            key,
            tuple(own),
        )
        for (name, key), own in sorted(files.items())
    ]


def _is_wrapped(paths: list[tuple[str, ...]]) -> bool:
    """Is everything inside one folder that is not one student's own?"""
    inside = [parts[1] for parts in paths if len(parts) > 1]
    if len({parts[0] for parts in paths}) != 1 or not inside or _MOODLE.match(paths[0][0]):
        return False
    papers = {name for name in inside if name.lower().endswith((".ipynb", ".py", ".zip"))}
    papers.discard("test_public.py")
    return not (len(papers) == 1 and papers.pop().startswith("exercise"))
