"""Who is in the class, and which of them handed in a given paper."""

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from coursekit.errors import CoursekitError
from coursekit.grading.classroom.intake.submissions import Submission
from coursekit.grading.classroom.tables import cell_at, heading, read_table

# The columns that identify a student. The first that the roster has names them.
_IDENTITIES = (
    *("username", "login", "sisloginid", "email", "emailaddress", "studentid", "sid", "id"),
    *("idnumber", "student", "name", "fullname", "studentname", "identifier"),
)
_NAME_PARTS = (("firstname", "givenname"), ("lastname", "surname", "familyname"))
PARTICIPANT = re.compile(r"[^\W\d_]+(?:[\s/:*_-]+[^\W\d_]+)*\s*(\d+)")


@dataclass(frozen=True)
class Student:
    """`name` decides the student's numbers. `aliases` are the other ways of naming them."""

    name: str
    aliases: frozenset[str]


def simplified(name: str) -> str:
    """A name without its accents, case and punctuation."""
    return heading(unicodedata.normalize("NFKD", name))


def spellings(name: str) -> set[str]:
    """The forms that a name or an email address takes in the name of a file."""
    words = name.partition("@")[0].replace(",", " ").split()
    orders = [" ".join(words[n:] + words[:n]) for n in range(len(words))]
    return {simplified(text) for text in [name, *orders]} - {""}


def read_roster(path: Path) -> list[Student]:
    """The students in a CSV file with a header, or in a plain list with one on each line."""
    table = read_table(path)
    rows = [row for row in table.rows if "".join(row).strip()]
    known = {*_IDENTITIES, *_NAME_PARTS[0]}
    top = next((at for at, row in enumerate(rows) if known & set(map(heading, row))), None)
    if top is None and any(len(row) > 1 for row in rows):
        raise CoursekitError(f"{path} needs a column called student, name, username, email or id.")
    titles = ["name"] if top is None else [heading(cell) for cell in rows[top]]
    records = [
        {title: cell_at(row, at) for at, title in enumerate(titles)}
        for row in (rows if top is None else rows[top + 1 :])
        if list(map(heading, row)) != titles
    ]
    for record in records:
        parts = [record[title] for options in _NAME_PARTS for title in options if title in record]
        record.setdefault("fullname", " ".join(parts).strip())
    if {"student", "id"} <= set(titles):  # a Canvas gradebook has rows that are not students
        records = [
            r for r in records if r["id"] or heading(r["student"]) not in ("", "pointspossible")
        ]
    return _students(path, records)


def _students(path: Path, records: list[dict[str, str]]) -> list[Student]:
    present = [title for title in _IDENTITIES if any(record.get(title) for record in records)]
    if not present:
        raise CoursekitError(f"{path} lists no students.")
    # Always the same column, or a student added later could change everybody's numbers.
    names = [unicodedata.normalize("NFC", record[present[0]]) for record in records]
    for name, record in zip(names, records, strict=True):
        if not name:
            raise CoursekitError(f"{path}: the row {list(record.values())} has no {present[0]}.")
    name, count = Counter(name.casefold() for name in names).most_common(1)[0]
    if count > 1:
        raise CoursekitError(f"{path} lists {name!r} twice. Remove one, or add a username column.")
    students = []
    for name, record in zip(names, records, strict=True):
        aliases = set().union(*(spellings(record[title]) for title in present))
        if participant := PARTICIPANT.fullmatch(record.get("identifier", "")):
            aliases.add(f"moodle:{participant[1]}")
        if "student" in record and "id" in record:
            aliases.add(f"canvas:{record['id']}")
        students.append(Student(name, frozenset(aliases)))
    return students


def identify(
    submissions: list[Submission], students: list[Student], *, trust_names: bool = True
) -> list[Student | None]:
    """The one student behind each submission: by the platform's id, or else by name.

    Without `trust_names`, a submission that has an id is never given to a namesake.
    """
    called: dict[str, list[Student]] = defaultdict(list)
    for student in students:
        for alias in {f"={student.name}", *student.aliases}:
            called[alias].append(student)

    def find(submission: Submission) -> Student | None:
        name = re.sub(r" ?\(\d+\)$", "", submission.student)  # a second download, or a namesake
        found = called[submission.platform_id]
        if trust_names or not submission.platform_id:
            found = found or called[f"={name}"] or called[simplified(name)]
        return found[0] if len(found) == 1 else None

    return [find(submission) for submission in submissions]
