"""Grades one student's files."""

import hashlib
import io
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from coursekit.course import bundled_course
from coursekit.errors import CoursekitError
from coursekit.grading.assignment import Assignment
from coursekit.grading.classroom.intake.submissions import (
    ZIP_FAULTS,
    Submission,
    is_clutter,
    read_member,
)
from coursekit.grading.marking import Mark, Marker
from coursekit.grading.numbers import printed_numbers
from coursekit.grading.reading.borrowing import imported_modules
from coursekit.grading.reading.cells import (
    Cell,
    Unreadable,
    named_assignment,
    parse_cells,
    read_cells,
)
from coursekit.grading.reading.paper import Paper
from coursekit.grading.running import isolation
from coursekit.grading.running.kernel import Runner, run_here
from coursekit.grading.running.processes import Processes, Sandbox
from coursekit.grading.suite import Suite, with_suite

T = TypeVar("T")
MAX_PAPERS = 10  # notebooks and scripts from one student
_WHEN_ALLOWED = {  # imported once for the class, rather than once for each paper
    "coursekit": (
        "coursekit.ensembles.estimators.stacking coursekit.ensembles.estimators.bagging pandas"
    ),
    "sklearn": "sklearn.ensemble sklearn.linear_model sklearn.model_selection sklearn.pipeline",
}


@dataclass(frozen=True)
class Result:
    """A paper with no marks needs review, and `note` says why.

    `for_staff` goes on from there with scores, which a student may not be meant to see yet.
    """

    marks: list[Mark] = field(default_factory=list)
    note: str = ""
    for_staff: str = ""
    certain: list[Mark] = field(default_factory=list)  # under review, the marks in no doubt

    @property
    def explanation(self) -> str:
        return f"{self.note} {self.for_staff}".strip()

    @property
    def score(self) -> float | None:
        return sum(mark.score for mark in self.marks) if self.marks else None


def fingerprint(assignment: Assignment) -> str:
    """Changes with anything that could change a mark. Students cannot work it out."""
    files = [assignment.folder / "assignment.toml", assignment.solution, assignment.public_tests]
    files += [assignment.hidden_tests, *sorted(assignment.data.rglob("*"))]
    return hashlib.sha256(b"\0".join(f.read_bytes() for f in files if f.is_file())).hexdigest()


class Grader:
    """Marks papers with the public and hidden tests, on the same inputs for everyone."""

    def __init__(self, assignment: Assignment, run: Runner) -> None:
        self.assignment, self._run = assignment, run
        self._solution = read_cells(assignment.solution)
        self._right = Paper(self._solution, assignment.questions)
        self._suite: Suite | None = None
        self._seed = int(fingerprint(assignment)[:16], 16)
        self.default_numbers = printed_numbers(self._solution)

    def mark(self, cells: list[Cell], numbers: dict[str, Any]) -> list[Mark]:
        """Every question of one notebook or script."""
        return self._mark(Paper(cells, self.assignment.questions), numbers)

    def _mark(self, paper: Paper, numbers: dict[str, Any]) -> list[Mark]:
        if self._suite is None:
            return self.with_tests(lambda: self._mark(paper, numbers))
        return Marker(self._suite, self._run, self._seed, self._right).mark_paper(paper, numbers)

    def with_tests(self, work: Callable[[], T]) -> T:
        """Collect the tests once for all that `work` grades. It takes as long as a paper does."""

        def holding(suite: Suite) -> T:
            self._suite = suite
            try:
                return work()
            finally:
                self._suite = None

        return with_suite(self.assignment, holding, hidden=True)

    def try_solution(self) -> None:
        """A fault in the tests or in this machine must not become a class of zeros."""
        for mark in self.mark(self._solution, self.default_numbers):
            if not mark.passed:
                raise CoursekitError(
                    f"Nothing was graded, because the solution itself fails.\n{mark}\n"
                    f"Run `coursekit prove {self.assignment.folder}`."
                )

    def grade(self, submission: Submission, numbers: dict[str, Any]) -> Result:
        """The marks of one student, who was given these numbers."""
        try:
            return self._choose(list(papers_of(submission)), submission, numbers)
        except Unreadable as error:
            return Result(note=str(error))

    def _choose(
        self, papers: list[tuple[str, bytes]], submission: Submission, numbers: dict[str, Any]
    ) -> Result:
        if not papers:
            others = ", ".join(file.name for file in submission.files)
            raise Unreadable(f"No notebook or script, only {others}." if others else "No file.")
        files = [name for name, _ in papers]
        results = {name: r for name, content in papers if (r := self._one(name, content, numbers))}
        if not results:
            raise Unreadable(
                f"The questions of {self.assignment.name} are not in {', '.join(files)}. "
                "Is it for another assignment?"
            )
        best = max(results, key=lambda name: results[name].score or 0)
        if len(files) == 1:
            return results[best]
        if len(results) == 1 and not results[best].marks:
            for name in files:
                parts = Path(name).with_suffix("").parts
                if any(f"No module named '{part}'" in results[best].note for part in parts):
                    raise Unreadable(f"{best} imports {name}. A paper is run without other files.")
            return results[best]
        # The blank handout beside the answers is no rival to them.
        rivals = {name: result for name, result in results.items() if result.score != 0}
        if len({tuple(mark.score for mark in r.marks) for r in rivals.values()}) > 1 or any(
            result.score is None for result in rivals.values()
        ):
            each = (
                f"{name}: {r.explanation or format(r.score, 'g')}" for name, r in rivals.items()
            )
            return Result([], "Several files could be the paper.", "; ".join(each))
        return Result(results[best].marks, f"Graded {best}, of {len(files)} files.")

    def _is_for_this_assignment(self, cells: list[Cell], paper: Paper) -> bool:
        """Assignments may share a question's name, so a paper that names another needs them all."""
        enough = any if named_assignment(cells) in (None, self.assignment.name) else all
        return enough(map(paper.defines, self.assignment.questions))

    def _one(self, name: str, content: bytes, numbers: dict[str, Any]) -> Result | None:
        try:
            cells = parse_cells(name, content)
            paper = Paper(cells, self.assignment.questions)
            if not self._is_for_this_assignment(cells, paper):
                return None
            result = Result(self._mark(paper, numbers))
        except Unreadable as error:
            return Result(note=str(error))
        shown = printed_numbers(cells)
        if other := [key for key in numbers if shown.get(key, numbers[key]) != numbers[key]]:
            return Result(
                note=f"Its given numbers ({', '.join(other)}) are not this student's: they were "
                "edited or copied, or --roster and --seed are not those of the release.",
                for_staff=f"Against the student's own numbers it scores {result.score:g}.",
            )
        if doubts := [f"`{mark.question}` {mark.doubt}" for mark in result.marks if mark.doubt]:
            details = [mark.message for mark in result.marks if mark.doubt and mark.hidden]
            details.append(f"As it ran on this machine, it scores {result.score:g}.")
            certain = [mark for mark in result.marks if not mark.doubt]
            return Result([], " ".join(doubts), " ".join(details), certain)
        return result


def _is_paper(name: str) -> bool:
    return name.lower().endswith((".ipynb", ".py")) and not name.endswith("test_public.py")


def papers_of(submission: Submission) -> Iterator[tuple[str, bytes]]:
    """The notebooks and scripts, with those in a zip that the student uploaded."""
    names: set[str] = set()
    for name, content in _contents(submission):
        if len(names) == MAX_PAPERS:
            raise Unreadable(f"It has over {MAX_PAPERS} notebooks and scripts.")
        while name in names:
            name = f"another {name}"
        names.add(name)
        yield name, content


def _contents(submission: Submission) -> Iterator[tuple[str, bytes]]:
    for file in submission.files:
        if _is_paper(file.name):
            yield file.name, file.read()
        elif file.name.lower().endswith(".zip"):
            try:
                with zipfile.ZipFile(io.BytesIO(file.read())) as archive:
                    for member in archive.namelist():
                        if _is_paper(member) and not is_clutter(member):
                            yield member, read_member(archive, member)
            except ZIP_FAULTS as error:
                raise Unreadable(f"{file.name} cannot be read ({error}).") from error


@contextmanager
def open_grader(assignment: Assignment, private: list[Path], disposable: bool) -> Iterator[Grader]:
    """A grader whose answers cannot read the `private` paths, nor any solution."""
    if not (disposable or isolation.landlock_version()):
        raise CoursekitError(
            "This system cannot isolate students' code, which could then read or change your "
            "files. Grade on Linux 5.13 or newer with Landlock, or add --disposable if this is a "
            "container or virtual machine with nothing to lose."
        )
    solution = Paper(read_cells(assignment.solution), assignment.questions)
    modules = ["numpy", "numpy.random", *imported_modules(solution.statements)]
    for question in assignment.questions.values():
        for allowed in question.allow:
            modules += _WHEN_ALLOWED.get(allowed, "").split()
    private = [*private, assignment.folder, bundled_course() / "exercises"]
    with (
        closing(Sandbox(assignment.data, modules, private))
        if isolation.can_filter()
        else nullcontext(Processes(assignment.data))
    ) as run:
        Grader(assignment, run_here).try_solution()  # also fills Numba's cache, which answers read
        grader = Grader(assignment, run)
        grader.try_solution()
        yield grader
