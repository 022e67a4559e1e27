"""An assignment's tests: collected once by pytest, then run against any number of answers."""

import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar
from unittest.mock import patch

import numpy as np
import pytest

from coursekit.errors import CoursekitError
from coursekit.grading.assignment import Assignment
from coursekit.grading.running.plain import AnswerError
from coursekit.grading.testing import Answer, WrongAnswer

T = TypeVar("T")
_SETTINGS = Path(__file__).with_name("suite.ini")


@dataclass(frozen=True)
class Failure:
    """Why an answer does not get full marks."""

    message: str
    slip: str = ""
    hidden: bool = False
    earned: float = 0.0  # the fraction of the marks that partial credit gives


class Suite:
    """A pytest plugin that supplies the fixtures `answer`, `rng` and `given`."""

    def __init__(
        self, assignment: Assignment, work: Callable[["Suite"], Any], hidden: bool
    ) -> None:
        self.assignment, self._work, self._hidden = assignment, work, hidden
        self._items: dict[str, list[pytest.Item]] = {name: [] for name in assignment.questions}
        self.result: Any = None
        self.error: BaseException | None = None

    def run(self, answer: Answer, numbers: dict[str, Any], seed: int) -> Failure | None:
        """The first test of this answer that fails, public tests first."""
        question = self.assignment.questions[answer.name]
        self._answer, self._numbers, self._seed = answer, numbers, seed
        answer.in_place, answer.confirms_slips = question.in_place, self.assignment.format > 1
        if self.form_only(answer.name):
            fault = answer.wrong_form(question.form)
            return Failure(fault) if fault else None
        items, failures = self._items[answer.name], list[Failure]()
        for item in items:
            self._failure: Failure | None = None
            item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
            if self._failure and not question.partial:
                return replace(self._failure, earned=0.0)
            failures += filter(None, [self._failure])
        if not failures:
            return None
        passed = len(items) - len(failures)
        values = sum(failure.earned for failure in failures) if question.partial == "values" else 0
        return replace(failures[0], earned=(passed + values) / len(items))

    def form_only(self, name: str) -> bool:
        """Has this question only hidden tests, which are not here? Then only its form is known."""
        return not self._items[name]

    def uses_given(self, name: str) -> bool:
        """Do the tests of this question depend on the student's own numbers?"""
        return any("given" in getattr(item, "fixturenames", ()) for item in self._items[name])

    @pytest.fixture
    def answer(self) -> Answer:
        return self._answer

    @pytest.fixture
    def rng(self, request: pytest.FixtureRequest) -> np.random.Generator:
        return np.random.default_rng([self._seed, zlib.crc32(request.node.nodeid.encode())])

    @pytest.fixture
    def given(self) -> SimpleNamespace:
        return SimpleNamespace(**self._numbers)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.error = CoursekitError(f"{report.nodeid} does not load:\n{report.longreprtext}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            if self.error is None:
                self._sort(session.items)
                self.result = self._work(self)
        except BaseException as error:  # raised again once pytest has tidied up
            self.error = error
        return True

    def _sort(self, items: list[pytest.Item]) -> None:
        for item in items:
            title = item.name.partition("[")[0] + "_"
            owners = [name for name in self._items if title.startswith(f"test_{name}_")]
            if not owners:
                raise CoursekitError(
                    f"{item.nodeid} belongs to no question. Name it test_QUESTION or "
                    f"test_QUESTION_anything, with one of: {', '.join(self._items)}."
                )
            self._items[max(owners, key=len)].append(item)
        for name, tests in self._items.items():
            if self._hidden and not tests:
                raise CoursekitError(
                    f"Nothing can grade {name}: write test_{name} in {self.assignment.public_tests}"
                    " or in instructor/test_hidden.py, or give the question `manual = true`."
                )

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> Any:
        error = self._answer.held_failure() or (call.excinfo and call.excinfo.value)
        if error and not self._failure:
            if call.when != "call" and not isinstance(error, WrongAnswer | AnswerError):
                raise CoursekitError(f"{item.nodeid} cannot be set up: {error!r}") from error
            if not isinstance(error, pytest.skip.Exception):
                hidden = item.path != self.assignment.public_tests
                slip, earned = getattr(error, "slip", ""), getattr(error, "earned", 0.0)
                self._failure = Failure(_message(error), slip, hidden, earned)
        # A bare report: drawing pytest's own traceback would take longer than the test.
        outcome: Any = "skipped" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, item.location, {}, outcome, None, call.when)


def _message(error: BaseException) -> str:
    if isinstance(error, WrongAnswer | AnswerError):
        return str(error)[:3000]
    if isinstance(error, AssertionError):
        return str(error).partition("\nassert ")[0][:3000]
    return f"The test could not use the result ({type(error).__name__}: {str(error)[:300]})."


@contextmanager
def _own_modules(hidden: bool) -> Iterator[None]:
    """Every assignment's tests have the same module names, so none may stay imported."""
    try:
        with patch.dict(os.environ, PYTEST_ADDOPTS="", PYTEST_PLUGINS=""):
            os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
            if hidden:  # the solution may run here, and must not wait for a figure's window
                os.environ["MPLBACKEND"] = "agg"
            yield
    finally:
        for name in ("test_public", "instructor", "instructor.test_hidden"):
            sys.modules.pop(name, None)


def with_suite(assignment: Assignment, work: Callable[[Suite], T], *, hidden: bool) -> T:
    """Collect the tests, and return what `work` makes of them."""
    files = [assignment.public_tests]
    if not files[0].is_file():
        raise CoursekitError(f"{files[0]} is missing. Download the assignment's folder again.")
    if hidden and assignment.hidden_tests.is_file():
        files.append(assignment.hidden_tests)
    folder, suite = str(assignment.folder), Suite(assignment, work, hidden)
    options = ["-c", str(_SETTINGS), "--rootdir", folder, "--confcutdir", folder]
    with _own_modules(hidden), chdir(folder), np.errstate(all="ignore"):
        status = pytest.main([*options, *map(str, files)], plugins=[suite])
    if suite.error:
        raise suite.error
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        raise CoursekitError(f"pytest could not run the tests in {folder} (status {status}).")
    return suite.result
