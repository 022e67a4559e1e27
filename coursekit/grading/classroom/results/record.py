"""What a run of the grader found, before anyone's decisions. All other results are made from it."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from coursekit.errors import CoursekitError
from coursekit.grading.classroom.intake.deadlines import Timing
from coursekit.grading.classroom.intake.matching import ClassList
from coursekit.grading.classroom.intake.roster import Student
from coursekit.grading.classroom.results.output import STATE, read_state, write_state, write_whole
from coursekit.grading.manual import Part

RECORD = "record-1.json"


@dataclass(frozen=True)
class Answer:
    """One question of one paper. `written` names the stored parts of an answer to mark by hand."""

    score: float | None = None
    message: str = ""
    slip: str = ""
    hidden: bool = False
    source: str = ""
    written: str = ""
    comment: str = ""


@dataclass(frozen=True)
class Item:
    """A question, with the solution's answer. One that is marked by hand has its `text` too."""

    marks: float
    manual: bool = False
    rubric: list[tuple[str, float]] = field(default_factory=list)
    model: Answer = Answer()
    text: str = ""


@dataclass(frozen=True)
class HandIn:
    """`digest` changes with its files, and `order` grows where the platform says that it is later.

    If it needs review, `note` tells the student why, and `for_staff` may go on from there.
    """

    label: str
    digest: str
    answers: dict[str, Answer]
    needs_review: bool = False
    note: str = ""
    for_staff: str = ""
    timing: Timing = Timing()
    order: int = 0


@dataclass(frozen=True)
class Entry:
    """A student's hand-ins. A stranger has handed in, but fits nobody on the roster."""

    student: Student
    hand_ins: list[HandIn] = field(default_factory=list)
    is_stranger: bool = False
    is_excused: bool = False


@dataclass(frozen=True)
class Record:
    """`sheet` and `column` are the name of the grade sheet's file, and the column to fill in."""

    name: str
    questions: dict[str, Item]
    entries: list[Entry]
    sheet: str = ""
    column: str | None = None

    @property
    def max_score(self) -> float:
        return sum(item.marks for item in self.questions.values())

    @cached_property
    def everyone(self) -> ClassList:
        return ClassList(entry.student for entry in self.entries)

    @cached_property
    def by_name(self) -> dict[str, Entry]:
        return {entry.student.name: entry for entry in self.entries}


def digest(*parts: Any) -> str:
    """A short name for these values."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def save_record(folder: Path, record: Record) -> None:
    """Replace the folder's record."""
    write_state(folder, RECORD, asdict(record))


def load_record(folder: Path) -> Record | None:
    """The folder's record, if it has one."""
    if not (saved := read_state(folder, RECORD)):
        return None

    for item in saved["questions"].values():
        item["model"] = Answer(**item["model"])
    for entry in saved["entries"]:
        for key in ("aliases", "groups"):
            entry["student"][key] = frozenset(entry["student"][key])
        entry["student"] = Student(**entry["student"])
        for paper in entry["hand_ins"]:
            paper["answers"] = {name: Answer(**each) for name, each in paper["answers"].items()}
            paper["timing"] = Timing(**paper["timing"])
        entry["hand_ins"] = [HandIn(**paper) for paper in entry["hand_ins"]]
    saved["questions"] = {name: Item(**item) for name, item in saved["questions"].items()}
    saved["entries"] = [Entry(**entry) for entry in saved["entries"]]
    return Record(**saved)


def save_parts(folder: Path, parts: tuple[Part, ...]) -> str:
    """Keep a written answer, which may hold large figures, in a file that equal answers share."""
    name = digest([(p.kind, p.content.split() if p.kind == "text" else p.content) for p in parts])
    if not (path := folder / STATE / "written" / f"{name}.json").exists():
        write_whole(path, json.dumps(list(map(asdict, parts))).encode())
    return name


def load_parts(folder: Path, name: str) -> list[Part]:
    """A written answer. One that was never found has no name, and no parts."""
    path = folder / STATE / "written" / f"{name}.json"
    if name and not path.is_file():
        raise CoursekitError(f"{path} is lost. Run `coursekit grade` again to restore it.")
    return [Part(**part) for part in json.loads(path.read_bytes())] if name else []
