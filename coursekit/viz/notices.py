"""Show warnings as part of a lesson."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def recorded_warnings(form: str = "{message}") -> Iterator[list[str]]:
    """Give a list that, once the block ends, holds each different warning in that `form`."""
    lines: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield lines
    lines += dict.fromkeys(
        form.format(kind=each.category.__name__, message=each.message) for each in caught
    )


@contextmanager
def printed_warnings() -> Iterator[None]:
    """Print each warning as ordinary output, without the file and line that it came from.

    Yields
    ------
    None
        The warnings of the `with` block are printed when it ends.

    Examples
    --------
    >>> with printed_warnings():
    ...     warnings.warn("the rate is too large", RuntimeWarning)
    RuntimeWarning: the rate is too large
    """
    with recorded_warnings("{kind}: {message}") as lines:
        yield
    for line in lines:
        print(line)
