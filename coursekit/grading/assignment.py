"""An assignment's folder, and the questions that its `assignment.toml` declares."""

import math
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from coursekit.course import bundled_course
from coursekit.errors import CoursekitError

FORMATS = (1, 2)
SETTINGS = "assignment.toml"
RESERVED = ("student", "score", "max_score", "status")  # the other columns of grades.csv


@dataclass(frozen=True)
class Question:
    """`name` is the function or variable that the student defines, unless a person marks it."""

    name: str
    marks: float = 1
    allow: tuple[str, ...] = ()
    forbid: tuple[str, ...] = ()
    seconds: int = 10
    partial: str = ""  # marks for each of the "tests" or "values"
    form: Any = None  # an example of the answer, for a question with hidden tests only
    in_place: bool = False  # it may change its arguments
    manual: bool = False
    rubric: tuple[tuple[str, float], ...] = ()

    def score(self, earned: float) -> float:
        """The marks of an answer that is not wholly right, and has earned this fraction."""
        return max(0, min(round(earned * self.marks, 2), round(self.marks - 0.01, 2)))


@dataclass(frozen=True)
class Assignment:
    """The files and questions of one assignment. A student's copy has no `instructor` folder."""

    name: str
    folder: Path
    all_questions: dict[str, Question]
    format: int = FORMATS[-1]

    @cached_property
    def questions(self) -> dict[str, Question]:
        """The questions that tests mark."""
        return {name: q for name, q in self.all_questions.items() if not q.manual}

    @cached_property
    def manual(self) -> dict[str, Question]:
        """The questions that a person marks."""
        return {name: q for name, q in self.all_questions.items() if q.manual}

    @property
    def exercise(self) -> Path:
        return self.folder / "exercise.ipynb"

    @property
    def public_tests(self) -> Path:
        return self.folder / "test_public.py"

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @property
    def hidden_tests(self) -> Path:
        return self.folder / "instructor" / "test_hidden.py"

    @property
    def solution(self) -> Path:
        path = self.folder / "instructor" / "solution.ipynb"
        if not path.is_file():
            raise CoursekitError(
                f"{self.folder} has no instructor/solution.ipynb, so it is a student's copy. "
                "Give the instructor's folder."
            )
        return path

    @property
    def max_score(self) -> float:
        return sum(question.marks for question in self.all_questions.values())


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file, with its faults reported by line."""
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise CoursekitError(f"{path} is not valid TOML: {error}") from error


def load_assignment(folder: Path) -> Assignment:
    """The assignment in `folder`."""
    folder = folder.resolve()
    path = folder / SETTINGS
    settings = read_toml(path)
    if (version := settings.get("format")) not in FORMATS:
        raise CoursekitError(
            f"{path} must say `format = {FORMATS[-1]}`. A higher number needs a newer coursekit."
        )
    declared = settings.get("questions")
    if not isinstance(declared, dict) or not declared:
        raise CoursekitError(f"{path} needs a [questions] table with at least one question.")
    questions = {name: _question(path, name, keys, version) for name, keys in declared.items()}
    rubrics = folder / "instructor" / "rubric.toml"
    for name, items in (read_toml(rubrics) if rubrics.is_file() else {}).items():
        questions[name] = _with_rubric(rubrics, name, questions.get(name), items)
    return Assignment(str(settings.get("name", folder.name)), folder, questions, version)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)


def _are_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)


_KEYS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "marks": (lambda value: _is_number(value) and value > 0, "a positive number"),
    "seconds": (lambda value: type(value) is int and value > 0, "a positive whole number"),
    "allow": (_are_names, 'a list of names, such as ["coursekit"]'),
    "forbid": (_are_names, 'a list of names, such as ["numpy.linalg"]'),
    "partial": (lambda value: value in ("tests", "values"), '"tests" or "values"'),
    "form": (lambda value: True, "an example of the answer"),
    "in_place": (lambda value: type(value) is bool, "true or false"),
    "manual": (lambda value: type(value) is bool, "true or false"),
}


def _question(path: Path, name: str, options: Any, version: int) -> Question:
    if not name.isidentifier() or name in RESERVED:
        raise CoursekitError(
            f"{path}: {name!r} cannot name a question. Use the Python name that students define, "
            f"other than {', '.join(RESERVED)}."
        )
    if not isinstance(options, dict) or not options.keys() <= _KEYS.keys():
        raise CoursekitError(
            f"{path}: write `{name} = {{ marks = 2 }}`, with keys from: {', '.join(_KEYS)}."
        )
    for key, value in options.items():
        is_valid, wanted = _KEYS[key]
        if not is_valid(value):
            raise CoursekitError(f"{path}: `{key}` of {name} must be {wanted}, not {value!r}.")
    if options.get("manual") and (others := sorted(options.keys() - {"manual", "marks"})):
        raise CoursekitError(f"{path}: a person marks {name}, so it takes no `{others[0]}`.")
    lists: dict[str, Any] = {key: tuple(options.get(key, ())) for key in ("allow", "forbid")}
    options.setdefault("in_place", version == 1)
    return Question(name, **(options | lists))


def _with_rubric(path: Path, name: str, question: Question | None, items: Any) -> Question:
    if not (question and question.manual):
        raise CoursekitError(f"{path}: {name} is not a question with `manual = true`.")
    if not isinstance(items, dict) or not all(
        _is_number(marks) and abs(marks) <= question.marks for marks in items.values()
    ):
        raise CoursekitError(
            f'{path}: under [{name}], write lines such as "Names the cause." = 1, '
            f"with marks between -{question.marks:g} and {question.marks:g}."
        )
    return replace(question, rubric=tuple(items.items()))


def find_assignment(name: str, near: Path | None = None) -> Assignment:
    """The assignment with this folder or name: in `near`, in the course around it, or bundled."""
    near = (near or Path.cwd()).resolve()
    if (near / name / SETTINGS).is_file():
        return load_assignment(near / name)
    if (near / SETTINGS).is_file() and (here := load_assignment(near)).name == name:
        return here
    known: set[str] = set()
    for course in (near, *near.parents, bundled_course()):
        folders = [path.parent for path in sorted((course / "exercises").glob(f"*/{SETTINGS}"))]
        found = [folder for folder in folders if name == folder.name]
        found = found or [folder for folder in folders if name in folder.name.split("-", 1)]
        if len(found) > 1:
            raise CoursekitError(f"{name!r} could be {' or '.join(f.name for f in found)}.")
        if found:
            return load_assignment(found[0])
        known.update(folder.name for folder in folders)
    raise CoursekitError(
        f"There is no assignment {name!r}. Give a folder that holds {SETTINGS}, "
        f"or one of: {', '.join(sorted(known))}."
    )
