"""Canvas's names for the files of a download, and the columns of its gradebook."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from coursekit.grading.classroom.tables import Row, Table, heading, simplified

ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<name>anon_[^_]+)_", re.IGNORECASE)
_REST = r"(?P<late>_LATE)?_(?P<id>[1-9]\d*)_(?:(?P<attachment>[1-9]\d*)_.|(?:link|text)\.html$)"
# Canvas takes the underscores from around a number inside a name, but not from one that ends it.
_FILES = [
    re.compile(name + _REST, re.IGNORECASE) for name in ("(?P<name>.*?)", r"(?P<name>.*?_\d+)")
]


@dataclass(frozen=True)
class FileName:
    """What the name of a file says. A link or a text entry has no attachment."""

    name: str
    user: int
    attachment: int | None
    late: bool


def read_file_name(text: str, known: Mapping[str, Collection[str]]) -> FileName | None:
    """`team_1_501_9001_hw.ipynb` is user 501's, but `lee_501_9001_1_hw.ipynb` is too.

    So where a name can be read in two ways, the spellings of the `known` users decide. Failing
    that, a team's number is small, and there are more attachments than users.
    """
    readings = [
        FileName(m["name"], int(m["id"]), int(m["attachment"] or 0) or None, bool(m["late"]))
        for pattern in _FILES
        if (m := pattern.match(text))
    ]
    if len(readings) < 2 or not readings[1].name.endswith(f"{readings[0].name}_{readings[0].user}"):
        return readings[0] if readings else None
    first, second = readings
    is_team = second.late or first.user < 100 and second.user < (second.attachment or float("inf"))

    def evidence(reading: FileName) -> tuple[bool, bool, bool]:
        user = f"canvas:{reading.user}"
        is_named = simplified(reading.name) in known.get(user, ())
        return is_named, user in known, (reading is second) == is_team

    return max(readings, key=evidence)


def find_columns(table: Table) -> tuple[int, Row] | None:
    """The position of a gradebook's header and its titles, if this is a gradebook."""
    for titles in (("student", "id"), ("lastname", "firstname", "id", "section")):
        if (header := table.find_header(*titles)) is not None:
            return header, list(map(heading, table.rows[header]))
    return None


def assignment_columns(header: Row) -> dict[int, str]:
    """The names of the assignments, which Canvas writes as `Name (id)`, by position."""
    matches = (re.fullmatch(r"(.*)\(\d+\)", title.strip()) for title in header)
    return {at: heading(match[1]) for at, match in enumerate(matches) if match}
