"""Moodle's names for the folders of a download, and the columns of its grading worksheet."""

import re

from coursekit.grading.classroom.tables import Row, Table, cell_at, heading, number

# The number is the participant's or, for a group's work, the group's. The default group has none.
FOLDER = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_")
PARTICIPANT = re.compile(r"(?P<word>[^\d_]{3,}?)\s*(?P<id>[1-9]\d*)")
SUBMITTED = "lastmodifiedsubmission"
_ENGLISH = {"name", "fullname", "firstname", "username", "student"}


def find_columns(table: Table) -> tuple[int, Row] | None:
    """The position of a worksheet's header and its titles in English, if this is a worksheet."""
    if (header := table.find_header("identifier")) is not None:
        return header, list(map(heading, table.rows[header]))
    # In any language, the first column holds the word for "participant" and a number.
    for header, row in enumerate(table.rows):
        if sum(map(bool, row)) >= 4 and _ENGLISH.isdisjoint(map(heading, row)):
            ids = next(at for at, cell in enumerate(row) if cell)
            if not PARTICIPANT.fullmatch(cell_at(row, ids)):
                body = [r for r in table.rows[header:] if PARTICIPANT.fullmatch(cell_at(r, ids))]
                if titles := _translate([[cell_at(r, at) for r in body] for at in range(len(row))]):
                    return header, titles
    return None


def timing(record: dict[str, str]) -> tuple[str, bool | None, str]:
    """When this student handed in, whether that was late, and any due date of their own.

    A status reads like "Submitted for grading - 2 days late - Extension granted until: DATE".
    """
    statuses = [cell for title, cell in record.items() if title.startswith("status")]
    dated = [
        part for cell in statuses for part in cell.split(" - ")[1:] if re.search(r"\d{4}", part)
    ]
    at, due = (record.get(title, "").strip("-") for title in (SUBMITTED, "duedate"))
    late = bool(re.search(r"\d.* late\b", record["status"])) if "status" in record else None
    return at, late, re.sub(r"^\D*[:：]\s*", "", dated[-1]) if dated else due


def _translate(columns: list[list[str]]) -> Row | None:
    """Tell the columns apart by what they hold, and by their order, which is always the same.

    It is: the identifier, the name and other personal fields (unless marking is blind), the status,
    the group (for group work), the grade, its maximum or scale, and later the time of submission.
    """
    scales = [at for at, cells in enumerate(columns) if len(set(cells)) == 1 and "\n" in cells[0]]
    maxima = [
        at
        for at, cells in enumerate(columns)
        if len(values := set(map(number, cells))) == 1 and all(values)
    ]
    if not (tops := scales[:1] or maxima):
        return None
    ids, top = next(at for at, cells in enumerate(columns) if any(cells)), tops[-1]
    titles = [f"column{at}" for at in range(len(columns))]
    for at in range(ids + 1, top - 1):
        cells = columns[at]
        if at == ids + 1 < top - 2 and len(set(cells)) > len(cells) / 2:
            titles[at] = "fullname"
        elif any("@" in cell for cell in cells) and "emailaddress" not in titles:
            titles[at] = "emailaddress"
        else:
            titles[at] = f"statusorgroup{at}"
    for at in range(top + 2, len(columns) - 1):
        if any(re.search(r"\d{4}.*\d[:.h]\d\d", cell) for cell in columns[at]):
            titles[at] = SUBMITTED
            break
    titles[top - 1 : top + 1] = "grade", "scale" if scales else "maximumgrade"
    titles[ids] = "identifier"
    return titles
