"""Finds a student's answers to the questions that a person marks."""

import base64
import json
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from coursekit.grading.assignment import Assignment
from coursekit.grading.handout import SOLUTION, handout_cells, manual_cells
from coursekit.grading.reading.cells import Cell, parse_cells, read_cells

PICTURES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")
MAX_OUTPUT = 5000  # characters of each printed output


@dataclass(frozen=True)
class Part:
    """`kind` is "text", "code", "output" or "figure". A figure is a `data:` URL for an <img>."""

    kind: str
    content: str


@dataclass(frozen=True)
class WrittenAnswer:
    """What a student wrote and drew for one question. A blank answer has no parts."""

    parts: tuple[Part, ...] = ()


def reminder(name: str) -> str:
    """What the check cell of a manual question prints."""
    return (
        f"NOT MARKED YET {name}\n    Your instructor marks this question. Keep your answer above "
        "this cell, and save the notebook with its figures showing."
    )


def written_answers(
    assignment: Assignment, file_name: str, content: bytes
) -> dict[str, WrittenAnswer]:
    """The answer to each manual question in a notebook or a script. Nothing is run.

    An answer is every new or changed cell between the handout's unchanged cells around it. If a
    student has deleted those, more of the paper is shown, so that no work is ever missed.
    """
    cells, handout = parse_cells(file_name, content), handout_cells(assignment)
    saved = _saved_cells(content, len(cells))
    words = [[" ".join(cell.source.split()) for cell in each] for each in (handout, cells)]
    places = manual_cells(assignment, read_cells(assignment.solution))
    for own in places.values():
        for at in own[:-1]:  # "Your answer here" looks the same everywhere, so it places nothing
            words[0][at] += "\0"
    blocks = SequenceMatcher(None, words[0], words[1], autojunk=False).get_matching_blocks()
    kept = {block.a + k: block.b + k for block in blocks for k in range(block.size)}
    printed = {text.rstrip("\0") for text in words[0]} | {""}

    def answer(first: int, check: int) -> Iterator[Part]:
        start = max((kept[at] for at in kept if at < first), default=-1) + 1
        end = min((kept[at] for at in kept if at > check), default=len(cells))
        for at in range(start, end):
            outputs = list(_outputs(saved[at]))
            if words[1][at] in printed:
                yield from (part for part in outputs if part.kind == "figure")
            else:
                yield from (_source(cells[at]), *outputs)

    return {name: WrittenAnswer(tuple(answer(own[0], own[-1]))) for name, own in places.items()}


def model_answers(assignment: Assignment) -> dict[str, WrittenAnswer]:
    """The solution's answer to each manual question."""
    cells = read_cells(assignment.solution)
    saved = _saved_cells(assignment.solution.read_bytes(), len(cells))

    def answer(own: list[int]) -> Iterator[Part]:
        for at in own[:-1]:
            source = SOLUTION.sub(r"\2", cells[at].source)
            yield from (_source(Cell("", source, cells[at].is_code)), *_outputs(saved[at]))

    places = manual_cells(assignment, cells)
    return {name: WrittenAnswer(tuple(answer(own))) for name, own in places.items()}


def _source(cell: Cell) -> Part:
    return Part("code" if cell.is_code else "text", cell.source.strip())


def _saved_cells(content: bytes, count: int) -> list[dict[str, Any]]:
    try:
        return json.loads(content)["cells"]
    except (ValueError, KeyError, TypeError):  # a script has no outputs
        return [{}] * count


def _outputs(cell: dict[str, Any]) -> Iterator[Part]:
    """A cell's saved figures, pasted pictures and printed text. Saved HTML is never used."""
    try:
        bundles = [*cell.get("attachments", {}).values()]
        bundles += [
            output.get("data", {"text/plain": output.get("text", "")})
            for output in cell.get("outputs", [])
        ]
        for bundle in bundles:
            if kind := next((kind for kind in PICTURES if kind in bundle), None):
                text = "".join(bundle[kind])
                picture = text.encode() if text.lstrip()[:1] == "<" else base64.b64decode(text)
                yield Part("figure", f"data:{kind};base64,{base64.b64encode(picture).decode()}")
            elif text := "".join(bundle.get("text/plain", "")).strip():
                yield Part("output", text[:MAX_OUTPUT])
    except (ValueError, TypeError, AttributeError):
        yield Part("output", "The saved output of this cell is damaged. Open the notebook itself.")
