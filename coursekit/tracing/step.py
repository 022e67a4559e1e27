"""What an algorithm yields as it goes, and what it returns when it ends."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypeVar

import numpy as np


@dataclass(frozen=True, eq=False)
class Step:
    """One moment of an algorithm. Each algorithm has a subclass, with its quantities as fields.

    A step never changes. The algorithm does its part by making a new array for each step, and
    the step hands out read-only views, so that a hook cannot spoil the fit. A field whose name
    starts with an underscore stays out of tables.
    """

    def __post_init__(self) -> None:
        fields = self.__dict__
        for name, value in fields.items():
            if isinstance(value, np.ndarray) and value.flags.writeable:
                fields[name] = view = value.view()
                view.setflags(write=False)


@dataclass(frozen=True)
class Stop:
    """Why a run ended: a word for programs and a sentence for people."""

    reason: Literal["converged", "finished", "max_iter", "diverged", "stalled", "separable", "hook"]
    message: str

    def __str__(self) -> str:
        return self.message


StepT = TypeVar("StepT", bound=Step)
Steps: TypeAlias = Generator[StepT, None, Stop | None]
