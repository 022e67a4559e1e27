"""Who is in the class."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from coursekit.errors import CoursekitError
from coursekit.grading.classroom.platforms import canvas, moodle
from coursekit.grading.classroom.tables import heading, read_table, simplified

# The columns that identify a student. The first that the roster has names them.
IDENTITIES = (
    *("username", "login", "sisloginid", "email", "emailaddress", "studentid", "sid", "id"),
    *("idnumber", "student", "name", "fullname", "studentname", "identifier", "sisuserid"),
)
_FULL_NAMES = ("fullname", "student", "name", "studentname")
_NOT_NAMES = ("", "pointspossible")
_NAME_PARTS = (("firstname", "givenname"), ("lastname", "surname", "familyname"))


@dataclass(frozen=True)
class Student:
    """`name` decides the student's numbers, and `aliases` are the other ways of naming them.

    `sheet_id` is that of their row in the grade sheet, such as "moodle:12" or "canvas:345".
    """

    name: str
    aliases: frozenset[str] = frozenset()
    full_name: str = ""
    email: str = ""
    groups: frozenset[str] = frozenset()
    sheet_id: str = ""


def spellings(name: str) -> set[str]:
    """The forms that a name or an email address takes in the name of a file."""
    words = name.partition("@")[0].replace(",", " ").split()
    orders = [" ".join(words[n:] + words[:n]) for n in range(len(words))]
    return {simplified(text) for text in [name, *orders]} - {""}


def platform_id(record: dict[str, str]) -> str:
    """The id in a row of a grade sheet, if it has one."""
    if participant := moodle.PARTICIPANT.fullmatch(record.get("identifier", "")):
        return f"moodle:{participant['id']}"
    is_canvas = "student" in record or {"lastname", "section"} <= record.keys()
    user = _whole(record.get("id", ""))
    return f"canvas:{int(user)}" if is_canvas and user.isdecimal() else ""


def _whole(cell: str) -> str:
    """An id that a spreadsheet has given decimals, without them."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell)


def _with_full_name(record: dict[str, str]) -> dict[str, str]:
    parts = [record[title] for options in _NAME_PARTS for title in options if title in record]
    return {"fullname": " ".join(parts).strip()} | record


def student_of(record: dict[str, str], name: str) -> Student:
    """The student in a row of a roster or a grade sheet."""
    record = _with_full_name(record)
    names = [_whole(record[title]) for title in IDENTITIES if record.get(title)]
    return Student(
        name,
        frozenset({platform_id(record)}.union(*map(spellings, names)) - {""}),
        full_name=next(filter(None, map(record.get, _FULL_NAMES)), ""),
        email=next((text.casefold() for text in names if "@" in text), ""),
        groups=frozenset(
            cell
            for title, cell in record.items()
            if cell and (title in ("group", "team") or title.startswith("statusorgroup"))
        ),
    )


def read_roster(path: Path) -> list[Student]:
    """The students in a CSV file with a header, or in a plain list with one on each line."""
    known = {*IDENTITIES, *_NAME_PARTS[0]}
    table = read_table(path, known)
    titled = [at for at, row in enumerate(table.rows) if known & set(map(heading, row))]
    if columns := canvas.find_columns(table):
        records = [record for record in table.records(*columns).values() if _is_person(record)]
    elif columns := moodle.find_columns(table):
        records = list(table.records(*columns).values())
    elif titled:
        records = list(table.records(titled[0]).values())
    elif all(len(row) < 2 or not "".join(row[1:]).strip() for row in table.rows):
        records = list(table.records(-1, ["name"]).values())
    else:
        raise CoursekitError(f"{path} needs a column called student, name, username, email or id.")
    return _students(path, list(map(_with_full_name, records)))


def _is_person(record: dict[str, str]) -> bool:
    """Canvas puts rows such as "    Points Possible", in any language, above its students."""
    is_named = heading(record.get("student") or record.get("lastname", "")) not in _NOT_NAMES
    return bool(record["id"]) or is_named and "sisloginid" not in record


def _students(path: Path, records: list[dict[str, str]]) -> list[Student]:
    # Always the same column, or a student added later could change everybody's numbers.
    title = next((title for title in IDENTITIES if any(r.get(title) for r in records)), None)
    if title is None:
        raise CoursekitError(f"{path} lists no students.")
    names = [unicodedata.normalize("NFC", record[title]) for record in records]
    for name, record in zip(names, records, strict=True):
        if not name:
            raise CoursekitError(f"{path}: the row {list(record.values())} has no {title}.")
    name, count = Counter(name.casefold() for name in names).most_common(1)[0]
    if count > 1:
        raise CoursekitError(f"{path} lists {name!r} twice. Remove one, or add a username column.")
    return list(map(student_of, records, names))
