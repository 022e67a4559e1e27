"""Assignments: checking answers, releasing copies and grading a class."""

from collections.abc import Callable


def checker(assignment: str) -> Callable[[str], None]:
    """The `check` function of a notebook: `check("name")` runs that question's public tests."""
    import sys

    namespace = sys._getframe(1).f_globals
    if "__check__" in namespace:  # the grader is running this notebook, and does its own testing
        return namespace["__check__"]

    from coursekit.grading.checking import Check

    return Check(assignment, namespace)
