"""The player and the still: a view as HTML that needs no kernel."""

import json
from collections.abc import Callable, Mapping
from html import escape

from coursekit.viz.canvas import Canvas
from coursekit.viz.page import Display
from coursekit.viz.view import View, check_view

MOST_FRAMES = 1000

_CONTROLS = """<div class="ck-controls" hidden>
<button type="button" data-do="play">Play</button>
<button type="button" data-do="back" aria-label="Previous frame" title="Previous frame">‹</button>
<button type="button" data-do="next" aria-label="Next frame" title="Next frame">›</button>
<input type="range" min="0" value="0" aria-label="Frame">
<button type="button" data-do="fill" aria-label="Full screen" title="Full screen">
<svg viewBox="0 0 14 14" aria-hidden="true"><path d="M1 5V1h4M9 1h4v4M13 9v4H9M5 13H1V9"/></svg>
</button></div>"""


def player(views: View | Mapping[str, View], label: str = "Run") -> Display:
    """Let the reader play, step and scrub through a view.

    Given several views by name, the reader also chooses among them, under `label`. The first one
    gives the still, which is what print and a browser without JavaScript show.

    Parameters
    ----------
    views : View or dict of str to View
        What to play.
    label : str, default="Run"
        The label of the choice among several views.

    Returns
    -------
    Display
        The player, which a notebook shows as the output of a cell.
    """
    named = views if isinstance(views, Mapping) else {"": views}
    n_frames = sum(check_view(view).frames for view in named.values())
    if not 0 < n_frames <= MOST_FRAMES:
        raise ValueError(
            f"A player takes 1 to {MOST_FRAMES} frames, not {n_frames}. "
            "Thin the trace first, as in run[::10]."
        )
    runs = []
    for view in named.values():
        canvas = Canvas(view)
        frames = [canvas.frame(i) for i in range(view.frames)]
        runs.append({"panels": panels_html(canvas), "frames": frames, "still": view.still})
        if len(runs) == 1:
            layers, caption = frames[view.still]
            picture, alt = panels_html(canvas, layers), view.alt
    # With "<" escaped, no caption can close the script element that holds the data.
    data = json.dumps(runs, ensure_ascii=False).replace("</", "<\\/").replace("<!", "\\u003c!")
    buttons = "".join(
        f'<button type="button" data-run="{n}" aria-pressed="{"false" if n else "true"}">'
        f"{escape(str(name))}</button>"
        for n, name in enumerate(named)
    )
    choices = (
        f'<div class="ck-choices" role="group" aria-label="{escape(label)}">'
        f"<span>{escape(label)}</span>{buttons}</div>"
    )
    html = (
        '<coursekit-player class="coursekit coursekit-player tex2jax_ignore mathjax_ignore" '
        f'data-lm-suppress-shortcuts="true">{choices if len(runs) > 1 else ""}'
        f'<div class="ck-stage">{picture}</div>{_CONTROLS}'
        f'<p class="ck-caption" aria-live="polite">{escape(caption)}</p>'
        f'<script type="application/json">{data}</script></coursekit-player>'
    )
    return Display(html, f"Player: {alt}")


def still(view: View, frame: int | None = None) -> Display:
    """One frame of a view with its caption: by default, the one that the view chose.

    Parameters
    ----------
    view : View
        What to draw.
    frame : int, optional
        The position of the frame.

    Returns
    -------
    Display
        The figure, which a notebook shows as the output of a cell.
    """
    return Display(still_html(Canvas(view), view.still if frame is None else frame), view.alt)


def figure(
    draw: Callable[..., object],
    alt: str,
    caption: str = "",
    panels: int = 1,
    size: tuple[float, float] | None = None,
) -> Display:
    """A figure in which nothing moves. `draw` gets one matplotlib axes for each panel.

    Parameters
    ----------
    draw : callable
        Draws the figure on the axes that it is given.
    alt : str
        A description for readers who cannot see the figure.
    caption : str, optional
        The text below the figure.
    panels : int, default=1
        The number of panels.
    size : (float, float), optional
        The width and height of each panel, in inches.

    Returns
    -------
    Display
        The figure, which a notebook shows as the output of a cell.
    """
    return still(View(draw, lambda i, *axes: caption, 1, alt, panels, size))


def still_html(canvas: Canvas, frame: int) -> str:
    """One frame of a canvas that is already drawn."""
    layers, caption = canvas.frame(range(canvas.view.frames)[frame])
    below = f'<figcaption class="ck-caption">{escape(caption)}</figcaption>' if caption else ""
    return (
        '<figure class="coursekit coursekit-still tex2jax_ignore mathjax_ignore">'
        f'<div class="ck-stage">{panels_html(canvas, layers)}</div>{below}</figure>'
    )


def panels_html(canvas: Canvas, layers: list[str] | None = None) -> str:
    """The backgrounds of a canvas, with the layers of one frame over them."""
    panels = "".join(
        f'<svg viewBox="0 0 {canvas.width} {canvas.height}" aria-hidden="true">'
        f'<g>{background}</g><g class="ck-moving">{layers[n] if layers else ""}</g></svg>'
        for n, background in enumerate(canvas.backgrounds)
    )
    count = canvas.view.panels
    return (
        f'<div class="ck-panels" role="img" aria-label="{escape(canvas.view.alt)}" '
        f'data-count="{count}" style="--ck-width: {canvas.width}; --ck-height: {canvas.height}; '
        f'--ck-count: {count}; --ck-half: {(count + 1) // 2}">{panels}</div>'
    )
