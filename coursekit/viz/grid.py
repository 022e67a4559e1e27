"""The explorer on the site, which has no kernel: every setting of a grid is drawn beforehand."""

import base64
import gzip
import hashlib
import itertools
import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import Any

from coursekit.viz.canvas import ID_PREFIX, Canvas
from coursekit.viz.controls import Choice, Controls, Slider
from coursekit.viz.marks import number
from coursekit.viz.notices import recorded_warnings
from coursekit.viz.page import Display, quick_build
from coursekit.viz.players import panels_html
from coursekit.viz.view import View

USUAL_SETTINGS, MOST_SETTINGS = 100, 300
MOST_STOPS = 21  # of a slider whose values nobody chose
GRID_TYPE = "application/vnd.coursekit.grid+json"
LIVE_LINK = '<span class="ck-live-link">'  # the site fills this in, page by page


@dataclass(frozen=True, repr=False)
class GridDisplay(Display):
    """An explorer, and the script with its pictures. The site keeps that in a file of its own."""

    name: str
    script: str

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return {GRID_TYPE: {self.name: self.script}}


def choose_grid(controls: Controls) -> dict[str, list[Any]]:
    """The values of each control. Sliders with no grid of their own share what room is left.

    >>> choose_grid({"k": Slider("k", 1, 3, 2), "rate": Slider("rate", 0, 1, 0.5, grid=[0.1])})
    {'k': [1, 2, 3], 'rate': [0.1, 0.5]}
    """
    grid = {name: control.stops(2) for name, control in controls.items()}
    for count, name in itertools.product(range(3, MOST_STOPS + 1), controls):
        finer = {**grid, name: controls[name].stops(count)}
        if _size(grid) < _size(finer) <= USUAL_SETTINGS:
            grid = finer
    if _size(grid) > MOST_SETTINGS:
        sizes = " × ".join(str(len(values)) for values in grid.values())
        raise ValueError(
            f"The site draws at most {MOST_SETTINGS} settings of an explorer, not {sizes} = "
            f"{_size(grid)}. Give its sliders shorter grids, as in Slider(..., grid=[1, 2, 5])."
        )
    return grid


def _size(grid: dict[str, list[Any]]) -> int:
    return math.prod(map(len, grid.values()))


def draw_grid(make_view: Callable[..., View], controls: Controls) -> GridDisplay:
    """Draw the still of each setting, under controls that choose among them."""
    grid = choose_grid(controls)
    start = {name: control.value for name, control in controls.items()}
    if quick_build():
        for name in list(grid)[1:]:
            grid[name] = [start[name]]
    # A setting that breaks the model should fail the build, not wait for a student in Jupyter.
    for name, control in controls.items():
        for value in control.extremes:
            _view_at(make_view, {**start, name: value})

    view, notice = _view_at(make_view, start)
    first = Canvas(view)
    layers, caption = first.frame(view.still % view.frames)
    script = _script(_pictures(make_view, grid, first))
    name = hashlib.sha256(script.encode()).hexdigest()[:16]
    rows = "".join(_control_html(control, grid[key]) for key, control in controls.items())
    html = (
        '<coursekit-explorer class="coursekit coursekit-explorer tex2jax_ignore mathjax_ignore" '
        f'data-grid="{name}"><div class="ck-settings">{rows}</div>'
        f'<div class="ck-stage">{panels_html(first, layers)}</div>'
        f'<p class="ck-caption" aria-live="polite">{escape(f"{caption} {notice}".strip())}</p>'
        f'<p class="ck-live">{LIVE_LINK}</span></p></coursekit-explorer>'
    )
    return GridDisplay(html, f"Explorer: {view.alt}", name, script)


def _view_at(make_view: Callable[..., View], setting: dict[str, Any]) -> tuple[View, str]:
    try:
        with recorded_warnings() as messages:
            view = make_view(**setting)
    except Exception as error:
        error.add_note(f"The explorer's setting was {setting}.")
        raise
    return view, " ".join(messages)


def _pictures(
    make_view: Callable[..., View], grid: dict[str, list[Any]], first: Canvas
) -> dict[str, list[Any]]:
    """Each setting names its pieces of SVG by number, because many settings share a piece."""
    pieces: list[str] = []
    numbers: dict[str, int] = {}

    def number_of(svg: str) -> int:
        found = numbers.setdefault(ID_PREFIX.sub("", svg), len(pieces))
        if found == len(pieces):
            pieces.append(svg)
        return found

    settings = []
    for values in itertools.product(*grid.values()):
        view, notice = _view_at(make_view, dict(zip(grid, values, strict=True)))
        canvas = Canvas(view, like=first)
        layers, caption = canvas.frame(view.still % view.frames)
        settings.append(
            {
                "size": [canvas.width, canvas.height],
                "panels": [
                    [number_of(background), number_of(layer)]
                    for background, layer in zip(canvas.backgrounds, layers, strict=True)
                ],
                "alt": view.alt,
                "caption": f"{caption} {notice}".strip(),
            }
        )
    return {"pieces": pieces, "settings": settings}


def _script(pictures: dict[str, list[Any]]) -> str:
    # A page that was opened from a folder may load a script, but it may not fetch a file.
    packed = gzip.compress(json.dumps(pictures, ensure_ascii=False).encode(), compresslevel=6)
    return f'document.currentScript.dataset.gzip = "{base64.b64encode(packed).decode()}";\n'


def _control_html(control: Slider | Choice, values: list[Any]) -> str:
    """The control is disabled until the page's script takes charge of it."""
    label = escape(control.label)
    if isinstance(control, Choice):
        options = "".join(f"<option>{escape(str(option))}</option>" for option in values)
        select = f'<select aria-label="{label}" autocomplete="off" disabled>{options}</select>'
        return f"<div><span>{label}</span>{select}</div>"
    texts, at = [number(value, digits=6) for value in values], values.index(control.value)
    slider = (
        f'<input type="range" aria-label="{label}" max="{len(values) - 1}" value="{at}" '
        f'data-values="{" ".join(texts)}" autocomplete="off" disabled>'
    )
    return f"<div><span>{label}</span>{slider if len(values) > 1 else ''}<b>{texts[at]}</b></div>"
