"""What a check and the grader both say about time."""

from typing import Protocol

from coursekit.grading.reading.cells import Unreadable

SLEEP = 3  # times its CPU limit, for which code may wait and do nothing


class OutOfTime(Unreadable):
    """The paper as a whole has had its time, so some answers may not have had theirs."""

    def __str__(self) -> str:
        return "It did not finish in the time that a whole paper is given."


class Guard(Protocol):
    """Gives each call `seconds` of CPU time. `verdict` says why it has stopped one."""

    seconds: float
    verdict: str
    idle: float  # the time that all calls so far have spent asleep

    @property
    def used(self) -> float:
        """The CPU time of all calls so far."""


def overdue(seconds: float, computing: float, waiting: float) -> str:
    """Why a call that has used this much time must stop, if it must."""
    if computing > seconds:
        return f"It was stopped after {seconds:g} s of computing. Is there an endless loop?"
    if waiting > SLEEP * seconds:
        return f"It was stopped after {SLEEP * seconds:g} s of waiting, doing nothing."
    return ""


def is_overdue(verdict: str) -> bool:
    """Is this one of the verdicts of `overdue`?"""
    return verdict.startswith("It was stopped after")
