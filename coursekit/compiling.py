"""Compile a loop with Numba, and keep the result for the next process."""

from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Any

from numba import njit

PACKAGE = Path(__file__).parent


def compiled(function: Any = None, **options: Any) -> Any:
    """A decorator, with or without Numba's `options`. The function leaves other threads free."""
    if function is None:
        return partial(compiled, **options)
    options |= {"nogil": True, "no_cfunc_wrapper": True}  # a wrapper for C only costs time
    loop, name = njit(**options)(function), function.__qualname__
    # Numba misses a change to what a function calls in another file, and would run the old code.
    # It names the cache after the function, so for a moment the name holds a digest of the sources.
    function.__qualname__ += _digest(function.__module__.split(".")[1])
    if loop is not function:  # NUMBA_DISABLE_JIT leaves it as it is
        with suppress(RuntimeError):  # the package and the home folder are both read-only
            loop.enable_caching()
    function.__qualname__ = name
    return loop


@cache
def _digest(part: str) -> str:
    """Of one part of the package, and of `optimize`: the only other whose loops it may call."""
    files = sorted([*(PACKAGE / part).rglob("*.py"), *(PACKAGE / "optimize").rglob("*.py")])
    return "-" + sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:8]
