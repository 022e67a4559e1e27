"""The explorer: controls that refit a model and redraw its view."""

from collections.abc import Callable
from html import escape
from typing import Any

from coursekit.viz.canvas import Canvas
from coursekit.viz.controls import WIDE_LABELS, Choice, Controls, Slider
from coursekit.viz.grid import draw_grid
from coursekit.viz.notices import recorded_warnings
from coursekit.viz.page import building_site, with_style
from coursekit.viz.players import still_html
from coursekit.viz.view import View


def explore(make_view: Callable[..., View], **controls: Slider | Choice) -> Any:
    """Call `make_view` with the controls' values whenever one moves, and show what it returns.

    On the static site the controls move through a grid of settings, which the build draws. See
    `Slider` for how to choose its values.

    Parameters
    ----------
    make_view : callable
        Takes the value of each control by name, and returns a `View`.
    **controls : Slider or Choice
        The control for each argument of `make_view`.

    Returns
    -------
    widget or Display
        The live explorer in Jupyter, or the grid of figures on the site.
    """
    if building_site():
        return draw_grid(make_view, controls)
    return Explorer(make_view, controls).box


class Explorer:
    """The widgets of one explorer. A view of several frames also gets a slider to scrub them."""

    def __init__(self, make_view: Callable[..., View], controls: Controls):
        import ipywidgets

        self.make_view = make_view
        self.controls = {name: control.widget() for name, control in controls.items()}
        self.scrubber = ipywidgets.IntSlider(description="frame", **WIDE_LABELS)
        self.picture, self.notice = ipywidgets.HTML(), ipywidgets.HTML()
        self.canvas: Canvas | None = None
        self.scrubber.observe(self._draw, "value")
        self._refit()
        for widget in self.controls.values():
            widget.observe(self._on_change, "value")
        style = ipywidgets.HTML(with_style(""))
        rows = [*self.controls.values(), self.scrubber, self.picture, self.notice, style]
        self.box = ipywidgets.VBox(rows)

    def _on_change(self, change: object) -> None:
        try:
            self._refit()
        except Exception as error:  # an error in a callback would go unseen, to the log
            self.scrubber.layout.display = "none"  # it would bring the last picture back
            self.picture.value, self.notice.value = "", _notice([error])

    def _refit(self) -> None:
        values = {name: widget.value for name, widget in self.controls.items()}
        with recorded_warnings() as messages:
            view = self.make_view(**values)
        self.canvas = Canvas(view, like=self.canvas)
        self.scrubber.unobserve(self._draw, "value")
        self.scrubber.max = view.frames - 1
        self.scrubber.value = view.still % view.frames
        self.scrubber.observe(self._draw, "value")
        self.scrubber.layout.display = "none" if view.frames == 1 else None
        self.notice.value = _notice(messages)
        self._draw()

    def _draw(self, change: object = None) -> None:
        assert self.canvas is not None
        self.picture.value = still_html(self.canvas, self.scrubber.value)


def _notice(messages: list[Any]) -> str:
    texts = (escape(str(message)) for message in messages)
    return "".join(f'<p class="coursekit ck-caption" role="status">{text}</p>' for text in texts)
