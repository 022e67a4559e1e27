"""Compile a loop with Numba, and keep the result for the next process."""

from functools import partial
from typing import Any

from numba import njit


def compiled(function: Any = None, **options: Any) -> Any:
    """A decorator, with or without Numba's `options`. The function leaves other threads free."""
    if function is None:
        return partial(compiled, **options)
    options |= {"nogil": True, "no_cfunc_wrapper": True}  # a wrapper for C only costs time
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # the package and the home folder are both read-only
        return njit(**options)(function)
