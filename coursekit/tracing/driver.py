"""The loop that runs every algorithm."""

from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, closing
from typing import Any, TypeAlias

import numpy as np

from coursekit.docstrings import shared_docs
from coursekit.tracing.step import Steps, Stop

Hook: TypeAlias = Callable[[Any], object]


@shared_docs()
def drive(steps: Iterable[Any], hooks: Iterable[Hook] = (), model: Any = None) -> Stop:
    """Take the steps one by one, show each to every hook, and say why the run ended.

    A hook is any callable of a step. It stops the run by returning True; other results are
    ignored. If it has `start(model)` or `finish()` methods, they are called around the run.

    Parameters
    ----------
    steps : iterable of Step
        The run of an algorithm.
    $hooks
    model : estimator, optional
        The model that is being fitted. It is passed to each hook's `start`.

    Returns
    -------
    Stop
        Why the run ended.
    """
    hooks = as_hooks(hooks)
    if not isinstance(steps, Iterable):
        raise TypeError(
            f"Expected the steps of an algorithm, not a {type(steps).__name__}. "
            "For an estimator, pass model.steps(X, y)."
        )
    steps = iter(steps)
    with ExitStack() as at_end:
        for hook in hooks:
            if hasattr(hook, "start"):
                hook.start(model)
            if hasattr(hook, "finish"):
                at_end.callback(hook.finish)
        if isinstance(steps, Generator):
            at_end.callback(steps.close)
        while True:
            try:
                step = next(steps)
            except StopIteration as end:
                return end.value or Stop("finished", "Every step was taken.")
            stopped = False
            for hook in hooks:
                if (answer := hook(step)) is not None:
                    stopped |= answer is True or answer is np.True_
            if stopped:
                return Stop("hook", "A hook stopped the run.")


def relay(steps: Steps[Any], keep: Callable[[Any], None]) -> Steps[Any]:
    """The same steps and the same ending. `keep` sees each step first, and stores it in a model."""
    with closing(steps):
        while True:
            try:
                step = next(steps)
            except StopIteration as end:
                return end.value
            keep(step)
            yield step


def as_hooks(hooks: Iterable[Hook]) -> list[Hook]:
    """The hooks as a list, checked."""
    if not isinstance(hooks, Iterable) or not all(map(callable, listed := list(hooks))):
        raise TypeError("hooks must be a list of functions of a step, such as hooks=[print].")
    for hook in listed:
        if isinstance(hook, type):
            raise TypeError(f"The hook {hook.__name__} is a class. Pass {hook.__name__}(...).")
    return listed
