"""What an author writes to show an algorithm."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class View:
    """A background that is drawn once, and what moves over it.

    Each panel is a figure of its own, so that panels stand side by side on a wide screen and one
    above the other on a phone.

    Parameters
    ----------
    background : function of the axes
        Draws what never moves, and sets the limits and the labels. It gets one axes per panel.
    frame : function of i and the axes
        Draws what belongs to frame i, and returns its caption: plain text that says, in words and
        numbers, what has just happened. What it draws is erased before the next frame. It may set
        titles, but no limits, ticks or axis labels.
    frames : int
        How many frames there are.
    alt : str
        What the picture shows, for readers who cannot see it.
    panels : int
        How many panels there are.
    size : (float, float), optional
        The width and height of each panel, in inches.
    still : int
        The frame that stands for the whole in print.
    """

    background: Callable[..., object]
    frame: Callable[..., str]
    frames: int
    alt: str
    panels: int = 1
    size: tuple[float, float] | None = None
    still: int = -1

    def __post_init__(self) -> None:
        if not -self.frames <= self.still < self.frames:
            raise ValueError(f"A view of {self.frames} frames has no frame {self.still} to show.")
        if not self.alt.strip():
            raise ValueError("A view needs alt text: say what the picture shows.")


def check_view(view: object) -> View:
    """Refuse anything else, and say what to pass. A trace in its place is the usual slip."""
    if not isinstance(view, View):
        raise TypeError(
            f"A figure is made from a viz.View, not from a {type(view).__name__}. A view says how "
            "to draw a run. Take one from coursekit.viz.views, as in "
            "viz.player(descent.on_curve(f, run, xlim=(-2, 5))), or write your own."
        )
    return view
