"""Finds the first place where a result differs from the reference, and shows values briefly."""

import math
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from coursekit.grading.running.plain import Opaque


@dataclass(frozen=True)
class Difference:
    """`where` leads to the differing part, as in ("step 2", "field 'alpha'")."""

    where: tuple[str, ...]
    expected: Any
    received: Any
    remark: str = ""


def first_difference(
    expected: Any, received: Any, rtol: float, atol: float, where: tuple[str, ...] = ()
) -> Difference | None:
    """None if the two agree. Lists, tuples and arrays with the same contents agree."""
    if isinstance(expected, Mapping):
        if isinstance(received, list | tuple) and len(received) == len(expected):
            received = dict(zip(expected, received, strict=True))
        if not isinstance(received, Mapping) or not expected.keys() <= received.keys():
            remark = f"It should be a dict with the keys {', '.join(map(repr, expected))}."
            return Difference(where, expected, received, remark)
        parts = [(f"field {key!r}", expected[key], received[key]) for key in expected]
    elif isinstance(expected, list | tuple):
        if not isinstance(received, list | tuple):
            if hasattr(received, "columns") and expected and isinstance(expected[0], Mapping):
                received = received.to_dict("records")
            elif np.ndim(received) == 0:
                return Difference(where, expected, received, "It should be a sequence.")
            else:
                received = list(np.asarray(received))
        word = "step" if isinstance(expected, list) and not where else "item"
        pairs = enumerate(zip(expected, received, strict=False))
        parts = [(f"{word} {at}", *pair) for at, pair in pairs]
    else:
        return _arrays_differ(expected, received, rtol, atol, where)
    for label, wanted, got in parts:
        if difference := first_difference(wanted, got, rtol, atol, (*where, label)):
            return difference
    if not isinstance(expected, Mapping) and len(expected) != len(received):
        remark = f"It should have {len(expected)} {word}s, and has {len(received)}."
        return Difference(where, expected, received, remark)
    return None


def fraction_right(expected: Any, received: Any, rtol: float, atol: float) -> float:
    """The fraction of the single values that agree. Each value too many counts as a wrong one."""
    wanted, got = dict(_values(expected)), dict(_values(received))
    for place in wanted:  # an array of one number stands for that number, as in `_arrays_differ`
        if (*place, 0) in got and (*place, 1) not in got:
            got[place] = got.pop((*place, 0))
    right = sum(
        place in got and first_difference(value, got[place], rtol, atol) is None
        for place, value in wanted.items()
    )
    return right / max(len(wanted), len(got), 1)


def _values(value: Any, place: tuple[Any, ...] = ()) -> Iterator[tuple[Any, Any]]:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping | list | tuple):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _values(item, (*place, key))
    else:
        yield place, value


def form_of(value: Any) -> str:
    """The form of a value, as in "[number, number]", without the values themselves."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        fields = (f"{key!r}: {form_of(value[key])}" for key in sorted(value, key=str))
        return "{" + ", ".join(fields) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(form_of, value)) + "]"
    if isinstance(value, bool):
        return "True or False"
    if isinstance(value, Real):
        return "number"
    if value is None or isinstance(value, Opaque):
        return "..." if getattr(value, "kind", "") == "ellipsis" else repr(value)
    return "text" if isinstance(value, str) else "function" if callable(value) else "table"


def _arrays_differ(
    expected: Any, received: Any, rtol: float, atol: float, where: tuple[str, ...]
) -> Difference | None:
    wanted = np.asarray(expected)
    got = _as_array(received)
    if wanted.ndim == 0 and got.size == 1:
        got = got.reshape(())
    if got.shape != wanted.shape:
        remark = f"Its shape should be {wanted.shape}, and is {got.shape}."
        return Difference(where, expected, received, remark if received is not None else "")
    if wanted.dtype.kind in "biuf" and got.dtype.kind in "biuf":
        with np.errstate(all="ignore"):
            same = np.isclose(got, wanted, rtol=rtol, atol=atol, equal_nan=True)
    else:
        pairs = zip(got.ravel().tolist(), wanted.ravel().tolist(), strict=True)
        same = np.reshape([(a == b) is True for a, b in pairs], wanted.shape)
    if same.all():
        return None
    if wanted.size <= 8:
        return Difference(where, expected, received)
    index = tuple(np.argwhere(~same)[0].tolist())
    return Difference((*where, f"entry {list(index)}"), wanted[index], got[index])


def _as_array(value: Any) -> np.ndarray:
    if not isinstance(value, list | tuple):
        array = np.asarray(value)
    else:
        try:  # as objects: one long string must not set the width of every entry
            array = np.array(value, dtype=object)
        except ValueError:
            array = np.fromiter(value, dtype=object, count=len(value))
    if array.dtype == object and all(isinstance(item, Real) for item in array.flat):
        return array.astype(float)
    return array


def show(value: Any, limit: int = 400) -> str:
    """A value on one line, rounded for reading."""
    if isinstance(value, np.ndarray | np.generic) or hasattr(value, "to_numpy"):
        array = np.asarray(value)
        if array.size > 60:
            return f"<{type(value).__name__} of shape {array.shape}>"
        value = array.tolist()
    if isinstance(value, float):
        text = f"{value:.8g}"
    elif isinstance(value, list | tuple):
        inside = ", ".join(show(item, limit) for item in value[:60])
        text = f"[{inside}]" if isinstance(value, list) else f"({inside})"
    elif isinstance(value, Mapping):
        pairs = list(value.items())[:60]
        text = "{" + ", ".join(f"{key!r}: {show(item, limit)}" for key, item in pairs) + "}"
    elif callable(value):
        text = getattr(value, "shown_as", "<a function>")
    else:
        text = repr(value)
    return text if len(text) <= limit else text[:limit] + " ..."


def as_code(value: Any, limit: int = 900) -> str:
    """Python that builds exactly this value. What cannot be typed is described, within `<>`."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, np.ndarray) and value.size <= limit:
        text = f"np.array({as_code(value.tolist(), sys.maxsize)})"
        if value.size == 0:
            text = f"np.empty({value.shape}, dtype={value.dtype.name!r})"
    elif isinstance(value, float) and not math.isfinite(value):
        text = repr(value).replace("inf", "np.inf").replace("nan", "np.nan")
    elif isinstance(value, list | tuple):
        inside = ", ".join(as_code(item, limit) for item in value)
        text = f"[{inside}]" if isinstance(value, list) else f"({inside}{',' * (len(value) == 1)})"
    elif isinstance(value, Mapping):
        pairs = (f"{as_code(key)}: {as_code(item, limit)}" for key, item in value.items())
        text = "{" + ", ".join(pairs) + "}"
    elif callable(value):
        text = show(value, limit)
    else:
        text = "" if hasattr(value, "shape") else repr(value)
    if 0 < len(text) <= limit:
        return text
    shape = f" of shape {value.shape}" if hasattr(value, "shape") else ""
    return f"<{type(value).__name__}{shape}>"
