"""Which student handed in which paper. Where that is in doubt, nobody did."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches

from coursekit.errors import CoursekitError
from coursekit.grading.classroom.intake.roster import Student, spellings
from coursekit.grading.classroom.intake.submissions import Submission
from coursekit.grading.classroom.tables import plain_text, simplified

# What a browser, a file manager or Jupyter adds to the name of a second copy, and what people add.
_COPY = re.compile(r"^copy of |( ?\(\d+\)|[ _-]+copy ?\d*)+$", re.IGNORECASE)
_VERSION = re.compile(r"([ _-]+(v\d+|final|late|new|fixed|resubmission))+$", re.IGNORECASE)
_NOT_A_NAME = re.compile(
    r"(hw|homework|ex|exercise|assignment|lab|notebook|untitled|solutions?|answers?|submission"
    r"|resubmission|final|late|new|fixed|copy|of|v|version|ipynb|py|)\d*"
)
MOST_WORDS = 8  # in a student's name


def _words(text: str) -> list[str]:
    return [word for word in map(simplified, re.split(r"[\s_.,()+@-]+", text)) if word]


class ClassList:
    """Finds students by any of their names."""

    def __init__(self, students: Iterable[Student]) -> None:
        self.students = list(students)
        self.by_alias: dict[str, list[Student]] = defaultdict(list)
        self._groups: dict[str, dict[str, list[Student]]] = defaultdict(dict)
        for student in self.students:
            exact = {f"={text.casefold()}" for text in (student.name, student.email) if text}
            for alias in exact | student.aliases:
                self.by_alias[alias].append(student)
            for group in student.groups:
                self._groups[simplified(group)].setdefault(group, []).append(student)

    def called(self, name: str) -> list[Student]:
        """Everyone whom this name, username, address or id fits best."""
        found = self.by_alias.get(f"={name.casefold()}") or self.by_alias.get(simplified(name), [])
        if not found and "@" in name:  # but abc@one.org is not abc@two.org
            return [s for s in self.called(name.partition("@")[0]) if not s.email]
        return found

    def only(self, cell: str, place: str) -> Student:
        """The student whom the instructor has named at this place in a file."""
        if len(found := self.called(name := plain_text(cell))) == 1:
            return found[0]
        names = [student.name for student in self.students]
        options = " or ".join([student.name for student in found] or get_close_matches(name, names))
        fault = "fits several students" if found else "is not a student of this class"
        raise CoursekitError(f"{place}: {name!r} {fault}." + f" Is it {options}?" * bool(options))

    def owners(self, submission: Submission, assignment: str = "") -> list[Student]:
        """The one student, or the members of the one group, whose hand-in this is."""
        name, key = submission.student, submission.platform_id
        named, groups = self.called(name), list(self._groups.get(simplified(name), {}).values())
        if groups and not named and (key or not name.isdecimal()):
            return groups[0] if len(groups) == 1 else []
        if not key:
            named = self.by_alias.get(f"={name.casefold()}") or self._within(name, assignment)
        elif with_id := self.by_alias.get(key):
            named = [s for s in with_id if s in named or _id_suffices(submission, s, named)]
        else:  # whoever has another id in this platform's sheet is only a namesake
            named = [s for s in named if not s.sheet_id.startswith(key.partition(":")[0])]
        return named if len(named) == 1 else []

    def _within(self, name: str, assignment: str) -> list[Student]:
        """Those named in `hw5_ann_lee_final`. Any other word may be part of another's name."""
        name = _COPY.sub("", name)
        if "@" in name or f"={name.casefold()}" in self.by_alias:
            return self.called(name)
        words, title = _words(name), {*_words(assignment), simplified(assignment)}
        own = [at for at, w in enumerate(words) if not (_NOT_A_NAME.fullmatch(w) or w in title)]
        runs = {
            "".join(words[start:stop])
            for start in range(len(words))
            for stop in range(start + 1, min(start + MOST_WORDS, len(words)) + 1)
            if all(start <= at < stop for at in own)
        }
        runs = {run for run in runs if own or len(run) > 4}  # the 5 of `hw_5` is nobody's id
        return list({s for run in runs | {simplified(name)} for s in self.by_alias.get(run, [])})


def _id_suffices(submission: Submission, student: Student, named: list[Student]) -> bool:
    """Under Moodle, the number of a group may also be that of some participant."""
    if submission.platform_id.startswith("canvas:"):
        return True
    shared = set(_words(submission.student)) & set(_words(student.full_name or student.name))
    agrees = any(len(word) > 1 and word.isalpha() for word in shared)
    return not named and (agrees or bool(student.sheet_id) and not student.groups)


def same_people(students: Iterable[Student], others: Iterable[Student]) -> dict[Student, Student]:
    """Pairs from two lists that share more names with each other than with anyone else."""
    by_alias = ClassList(others).by_alias
    claims: dict[Student, Counter[Student]] = defaultdict(Counter)
    for student in students:
        mailbox = student.email.partition("@")[0]
        shared = Counter(
            other
            for alias in student.aliases
            for other in by_alias.get(alias, [])
            if not (mailbox and other.email) or other.email.partition("@")[0] == mailbox
        )
        if best := _clear_winner(shared):
            claims[best][student] = shared[best]
    return {winner: other for other, votes in claims.items() if (winner := _clear_winner(votes))}


def with_rows(roster: list[Student], sheet: list[Student]) -> list[Student]:
    """The roster, each student with their row of the sheet; and then the rows that are left."""
    row_of = same_people(roster, sheet)
    joined = [
        replace(
            row_of[student],
            name=student.name,
            aliases=student.aliases | row_of[student].aliases,
            groups=row_of[student].groups or student.groups,
        )
        if student in row_of
        else student
        for student in roster
    ]
    taken, names = set(row_of.values()), {student.name for student in roster}
    return joined + [
        replace(row, name=f"{row.name} ({row.sheet_id})") if row.name in names else row
        for row in sheet
        if row not in taken
    ]


def _clear_winner(votes: Counter[Student]) -> Student | None:
    ranked = votes.most_common(2)
    return ranked[0][0] if ranked and (len(ranked) == 1 or ranked[0][1] > ranked[1][1]) else None


def match(
    submissions: list[Submission], students: list[Student], assignment: str = ""
) -> tuple[dict[Student, list[Submission]], dict[Student, list[Submission]]]:
    """The hand-ins of each of these students, and of the strangers who handed in the rest."""
    everyone = ClassList(students)
    owners = [everyone.owners(submission, assignment) for submission in submissions]
    ids: dict[Student, set[str]] = defaultdict(set)
    for submission, members in zip(submissions, owners, strict=True):
        for student in members:
            ids[student] |= {submission.platform_id} - {""}
    own: dict[Student, list[Submission]] = {student: [] for student in students}
    rest = []
    for submission, members in zip(submissions, owners, strict=True):
        if submission.platform_id and any(len(ids[student]) > 1 for student in members):
            members = []  # two users, or two groups, share this name
        for student in members:
            own[student].append(submission)
        rest += [] if members else [submission]
    return own, _strangers(rest, {student.name.casefold() for student in students})


def _strangers(submissions: list[Submission], taken: set[str]) -> dict[Student, list[Submission]]:
    """With no list to go by, the platform's id or the file's name makes a student."""
    plain = {submission.student.casefold() for submission in submissions}
    people: dict[str, tuple[str, list[Submission]]] = {}
    for submission in submissions:
        name = submission.student
        if not submission.platform_id:
            original = _COPY.sub("", name)
            if (unversioned := _VERSION.sub("", original)).casefold() in plain:
                original = unversioned
            # `exercise (1)` and `exercise (2)` are from two students, saved to one folder.
            name = name if all(map(_NOT_A_NAME.fullmatch, _words(original))) else original
        people.setdefault(submission.platform_id or name.casefold(), (name, []))[1].append(
            submission
        )
    uses = Counter([*taken, *(name.casefold() for name, _ in people.values())])
    strangers = {}
    for name, own in people.values():
        aliases = frozenset(spellings(name))
        if uses[name.casefold()] > 1:
            name = f"{name} ({own[0].platform_id.partition(':')[2] or 'file'})"
        strangers[Student(name, aliases)] = own
    return strangers
