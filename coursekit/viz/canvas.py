"""Draw a view as SVG: its background once, and the moving artists alone for each frame."""

import io
import re
import secrets
from collections.abc import Iterable
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG
from matplotlib.figure import Figure

from coursekit.viz.style import INK, PAPER, RC
from coursekit.viz.view import View, check_view

POINTS_PER_INCH = 72
PANEL_SIZES = {1: (5.0, 3.3), 3: (2.7, 2.7)}
PAIRED_SIZE = (4.0, 3.4)
ID_PREFIX = re.compile(r"k[0-9a-f]{6}-")  # what makes the ids of one piece of SVG its own


class Canvas:
    """The panels of one view. `like` lends its margins, which are the slow part to work out."""

    def __init__(self, view: View, like: "Canvas | None" = None) -> None:
        self.view = check_view(view)
        size = view.size or PANEL_SIZES.get(view.panels, PAIRED_SIZE)
        self.width, self.height = (round(inches * POINTS_PER_INCH) for inches in size)
        with mpl.rc_context(RC):
            self.figures = [Figure(size, dpi=POINTS_PER_INCH) for _ in range(view.panels)]
            self.axes = [FigureCanvasSVG(figure).figure.add_subplot() for figure in self.figures]
            view.background(*self.axes)
            self._fixed = [set(ax.get_children()) - {ax.title} for ax in self.axes]
            self._titles = [ax.get_title() for ax in self.axes]
            self._legends = [ax.get_legend() for ax in self.axes]
            for ax in self.axes:
                ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())  # no frame may rescale them
            self._lay_out(like)
            self.backgrounds = []
            for figure, ax in zip(self.figures, self.axes, strict=True):
                # A title belongs to the frames, which may change it.
                ax.title.set_alpha(0)
                self.backgrounds.append(self._svg([figure]))
                ax.title.set_alpha(1)

    def _lay_out(self, like: "Canvas | None") -> None:
        mine = [ax for figure in self.figures for ax in figure.axes]
        theirs = [ax for figure in like.figures for ax in figure.axes] if like else []
        if like and len(theirs) == len(mine) == len(like.axes):
            for ax, other in zip(mine, theirs, strict=True):
                ax.set_position(other.get_position(original=True))
            return
        self.view.frame(self.view.still % self.view.frames, *self.axes)
        for figure, ax, moving in zip(self.figures, self.axes, self._moving(), strict=True):
            for artist in moving:
                artist.set_in_layout(artist is ax.title)
            figure.tight_layout(pad=0.5)
        self._erase()

    def frame(self, i: int) -> tuple[list[str], str]:
        """The moving part of each panel in frame i, and the caption."""
        with mpl.rc_context(RC):
            caption = self.view.frame(i, *self.axes)
            layers = [self._svg(sorted(moving, key=Artist.get_zorder)) for moving in self._moving()]
            self._erase()
        if not isinstance(caption, str):
            raise TypeError(f"A view's frame function must return its caption, not {caption!r}.")
        return layers, caption

    def _moving(self) -> list[list[Artist]]:
        return [
            [artist for artist in ax.get_children() if artist not in fixed]
            for ax, fixed in zip(self.axes, self._fixed, strict=True)
        ]

    def _erase(self) -> None:
        panels = zip(self.axes, self._moving(), self._titles, self._legends, strict=True)
        for ax, moving, title, legend in panels:
            for artist in moving:
                if artist is not ax.title:
                    artist.remove()
            ax.containers.clear()
            ax.title.set_text(title)
            ax.legend_ = legend
            ax.set_prop_cycle(None)

    def _svg(self, artists: Iterable[Any]) -> str:
        text = io.StringIO()
        renderer = RendererSVG(self.width, self.height, text)
        for artist in artists:
            artist.draw(renderer)
        renderer.finalize()
        return _for_a_page(text.getvalue())


def _for_a_page(document: str) -> str:
    """The inside of an SVG document: small, in the page's colours, and with ids of its own."""
    body = document[document.index("</defs>") + len("</defs>") : document.rindex("</svg>")]
    body = re.sub(r'<!--.*?-->|(?<=<g) id="[^"]*"', "", body, flags=re.DOTALL)
    body = re.sub(r' (?:d|x|y)="[^"]*"', _round_coordinates, body)
    body = re.sub(r">\s*\n\s*<", "><", body)
    body = re.sub(r"font-family: [^;\"]*sans-serif;? ?", "", body)
    body = body.replace(f": {INK}", ": currentColor").replace(f": {PAPER}", ": var(--ck-paper)")
    # Ids are shared by the whole page. Short ones that count up also compress well.
    ids = {old: f"-{n}" for n, old in enumerate(re.findall(r' id="([^"]*)"', body))}
    prefix = f"k{secrets.token_hex(3)}"
    return re.sub(r'( id="|href="#|url\(#)([^")]*)', lambda m: m[1] + prefix + ids[m[2]], body)


def _round_coordinates(attribute: re.Match[str]) -> str:
    # A tenth of a point is finer than a pixel. Small numbers are marker outlines, and keep more.
    text = re.sub(r"(\d\d\.\d|\b\d\.\d\d)\d+", r"\1", attribute[0])
    return re.sub(r"\s+", " ", text)
