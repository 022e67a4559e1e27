"""What the site shows in place of a Jupyter widget, such as that of `@interact`."""

from collections.abc import Iterator
from typing import Any

from nbformat import from_dict
from nbformat.v4 import new_output

_VIEW = "application/vnd.jupyter.widget-view+json"
_STATE = "application/vnd.jupyter.widget-state+json"
_NOTE = '<p class="coursekit ck-caption">The controls of this cell work only in Jupyter.</p>'
_WARNING = "a widget needs a kernel, so the site shows it as it starts. viz.explore can move there."


def freeze_widgets(notebook: Any) -> None:
    """In a notebook that has run, replace each widget by what it displayed, and warn of it."""
    models = notebook.metadata.get("widgets", {}).get(_STATE, {}).get("state", {})
    for cell in notebook.cells:
        if cell.get("outputs"):
            cell.outputs = [new for output in cell.outputs for new in _frozen(output, models)]


def _frozen(output: Any, models: dict[str, Any]) -> list[Any]:
    if _VIEW not in output.get("data", {}):
        return [output]
    return [
        *_displayed(output.data[_VIEW]["model_id"], models),
        new_output("display_data", {"text/html": _NOTE}),
        new_output("stream", name="stderr", text=_WARNING),
    ]


def _displayed(model: str, models: dict[str, Any]) -> Iterator[Any]:
    state = models.get(model.removeprefix("IPY_MODEL_"), {}).get("state", {})
    yield from map(from_dict, state.get("outputs", ()))
    for child in state.get("children", ()):
        yield from _displayed(child, models)
