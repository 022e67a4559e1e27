"""How late a hand-in is, and what that costs."""

import math
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from coursekit.errors import CoursekitError
from coursekit.grading.assignment import read_toml
from coursekit.grading.classroom.intake.dates import read_moment, year_first
from coursekit.grading.classroom.intake.matching import ClassList
from coursekit.grading.classroom.tables import number, read_table

DEADLINE, EXTENSIONS = "deadline.toml", "extensions.csv"
UNKNOWN = (
    math.inf
)  # the days of a hand-in that is late by an amount that the platform does not give


@dataclass(frozen=True)
class Timing:
    """What the platform says of a hand-in, in its own words. `due` is the student's own date."""

    at: str = ""
    late: bool | None = None
    due: str = ""


@dataclass(frozen=True)
class Deadline:
    """The settings in deadline.toml. Percentages are of the assignment's top score."""

    due: datetime | None = None
    grace_minutes: float = 0
    percent: float = 0
    percent_per_day: float = 0
    last_day: float = math.inf
    counts: str = ""

    @property
    def deducts(self) -> bool:
        return bool(self.percent) or self.needs_days

    @property
    def needs_days(self) -> bool:
        return bool(self.percent_per_day) or self.last_day < math.inf

    def days_late(self, timing: Timing, extension: datetime | None = None) -> float | None:
        """The days begun since the student's own due date, or None if nothing tells."""
        if timing.at and (extension or timing.due or self.due):
            with suppress(ValueError, TypeError):  # a date that cannot be read tells nothing
                due: Any = extension or (read_moment(timing.due) if timing.due else self.due)
                delay = read_moment(timing.at) - due
                is_late = delay > timedelta(minutes=self.grace_minutes)
                return math.ceil(delay / timedelta(days=1)) if is_late else 0
            return UNKNOWN if timing.late else None
        return None if timing.late is None else UNKNOWN if timing.late else 0

    def share_lost(self, days: float) -> float:
        """The part of the top score that this many days cost."""
        if not days:
            return 0
        by_day = self.percent_per_day * days if self.percent_per_day else 0
        return 1 if days > self.last_day else min((self.percent + by_day) / 100, 1)


def describe(days: float) -> str:
    """Lateness in words."""
    return "late" if days == UNKNOWN else f"{days:g} day{'s' * (days != 1)} late"


def read_deadline(path: Path) -> Deadline:
    """The settings in this file. Without the file there is no due date, and nothing is deducted."""
    settings = read_toml(path) if path.exists() else {}
    for key, value in settings.items():
        if key == "due":
            settings[key] = _local_moment(str(value), f"{path}, due")
        elif key == "counts":
            settings[key] = str(value).casefold()
            if settings[key] not in ("last", "best"):
                raise CoursekitError(f'{path}: counts must be "last" or "best", not {value!r}.')
        elif key not in (keys := Deadline.__dataclass_fields__):
            raise CoursekitError(f"{path}: {key!r} is not one of {', '.join(keys)}.")
        elif (amount := number(str(value).rstrip("% "))) is None:
            raise CoursekitError(f"{path}: {key} must be a number, 0 or more, not {value!r}.")
        elif key.startswith("percent") and amount > 100:
            raise CoursekitError(f"{path}: {key} is {value}, which is over 100.")
        else:
            settings[key] = amount
    return Deadline(**settings)


def read_extensions(path: Path, everyone: ClassList) -> dict[str, datetime]:
    """The due dates of the students who have their own, under their names."""
    if not path.exists():
        return {}
    table = read_table(path, ("student", "due"))
    if (header := table.find_header("student", "due")) is None:
        raise CoursekitError(f"{path} needs a header with the columns student and due.")
    dates: dict[str, datetime] = {}
    records = table.records(header, rest="due")
    column = year_first([record["due"] for record in records.values()])
    for (line, record), text in zip(records.items(), column, strict=True):
        place = f"{path}, line {line}"
        name = everyone.only(record["student"], place).name
        due = _local_moment(text, place)
        if dates.setdefault(name, due) != due:
            raise CoursekitError(f"{place}: {name} has another date above. Keep one.")
    return dates


def _local_moment(text: str, place: str) -> datetime:
    try:
        moment = read_moment(text)
    except ValueError as error:
        raise CoursekitError(f"{place}: {error}") from None
    if moment.tzinfo:
        raise CoursekitError(
            f"{place}: write {text!r} without a time zone, as your own grade sheet would show it."
        )
    return moment
