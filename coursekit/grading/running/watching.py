"""Notices when an answer changes its arguments, which only its own process can see."""

from collections.abc import Callable
from typing import Any

from coursekit.grading.running.plain import encode

WATCH = "<watch>"  # an option that no Python function can have


def invoke(function: Callable[..., Any], args: Any, options: dict[str, Any]) -> Any:
    """The result of the call. With `WATCH`, also the positions of the arguments that it changed."""
    if not options.pop(WATCH, False):
        return function(*args, **options)

    def state(argument: Any) -> str:
        return repr(encode(argument, share=id))  # as text, in which NaN equals itself

    before = list(map(state, args))
    # Compared lazily: if the result is a generator, it has not run until it has been copied.
    return function(*args, **options), (at for at, a in enumerate(args) if state(a) != before[at])
