"""Values as JSON. Decoding builds numbers, text, containers and arrays, and never runs code."""

import base64
import dataclasses
import math
import sys
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from types import SimpleNamespace
from typing import Any

import numpy as np

MAX_YIELDED = 20_000


class AnswerError(Exception):
    """The answer gave no result. The message is written for the student."""


@dataclasses.dataclass(frozen=True, repr=False)
class Opaque:
    """Stands for an object that is not plain data."""

    kind: str

    def __repr__(self) -> str:
        return f"<a {self.kind} object>"


def encode(value: Any, share: Callable[[Any], Any]) -> Any:
    """`value` as JSON. A function stays where it is, and `share` gives a ticket for calling it."""
    if isinstance(value, np.generic):
        value = float(value) if isinstance(value, np.floating) else value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return [encode(item, share) for item in value]
    kind, content = _tagged(value, share)
    return {kind: content}


def _tagged(value: Any, share: Callable[[Any], Any]) -> tuple[str, Any]:
    pandas = sys.modules.get("pandas")
    if isinstance(value, np.ndarray):
        if value.dtype.kind in "biuf":
            return "array", [
                value.dtype.str,
                value.shape,
                base64.b64encode(value.tobytes()).decode(),
            ]
        return "objects", [value.shape, encode(value.ravel().tolist(), share)]
    if pandas and isinstance(value, pandas.DataFrame):
        # Not a dict, because two columns may have one name.
        return "frame", encode([[name, column.to_numpy()] for name, column in value.items()], share)
    if pandas and isinstance(value, pandas.Series):
        return "series", encode([value.to_numpy(), value.name], share)
    if isinstance(value, tuple):
        return "tuple", encode(list(value), share)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping | SimpleNamespace):
        pairs = (value if isinstance(value, Mapping) else vars(value)).items()
        return "dict", [encode(list(pair), share) for pair in pairs]
    if isinstance(value, set | frozenset):
        return "list", encode(sorted(value), share)
    if isinstance(value, Iterable):
        items = [encode(item, share) for item in islice(value, MAX_YIELDED + 1)]
        if len(items) > MAX_YIELDED:
            raise AnswerError(f"It yielded over {MAX_YIELDED:,} items. Does its loop ever end?")
        return "list", items
    if hasattr(value, "__float__"):  # a fraction, or a SymPy number
        return "number", float(value)
    if callable(value):
        return "function", share(value)
    return "opaque", type(value).__name__


def decode(data: Any, redeem: Callable[[Any], Any]) -> Any:
    """The value that `encode` was given. `redeem` turns a ticket into something to call."""
    if isinstance(data, list):
        return [decode(item, redeem) for item in data]
    if not isinstance(data, dict):
        return data
    ((kind, content),) = data.items()
    match kind:
        case "array":
            dtype, shape, text = content
            if not isinstance(dtype, str) or np.dtype(dtype).kind not in "biuf":
                raise ValueError(f"{dtype!r} is not a type of number")
            return _shaped(np.frombuffer(base64.b64decode(text), dtype).copy(), shape)
        case "objects":
            items = decode(content[1], redeem)
            return _shaped(np.fromiter(items, dtype=object, count=len(items)), content[0])
        case "frame" | "series":
            import pandas as pd

            parts = decode(content, redeem)
            if kind == "frame":
                frame = pd.DataFrame(dict(enumerate(np.asarray(column) for _, column in parts)))
                return frame.set_axis([name for name, _ in parts], axis=1)
            return pd.Series(np.asarray(parts[0]), name=parts[1])
        case "function":
            return redeem(content)
        case "opaque":
            return Opaque(str(content))
    builders: dict[str, Any] = {"tuple": tuple, "dict": dict, "list": list, "number": float}
    return builders[kind](decode(content, redeem))


def _shaped(flat: np.ndarray, shape: list[int]) -> np.ndarray:
    array = flat.reshape(shape)
    if array.size == 0 and math.prod(filter(None, array.shape)) > MAX_YIELDED:
        raise ValueError("a few bytes must not stand for billions of empty rows")
    return array
