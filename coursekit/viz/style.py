"""One look for every figure. The colours differ for colour-blind readers, on light and on dark."""

from typing import Any

from cycler import cycler
from matplotlib.colors import LinearSegmentedColormap, to_rgba

BLUE, ORANGE, GREEN, PURPLE, RED = "#1a82c4", "#dd8500", "#009e73", "#b866a8", "#d43d51"
GREY = "#8a8f98"
# On a page these two become its text and background colours, so they swap in dark mode.
INK, PAPER = "#000000", "#ffffff"

ON_COLOUR = "#010101"  # for text on a filled marker: it stays dark on either background

COLOURS = [BLUE, ORANGE, GREEN, PURPLE, RED, GREY, "#56b4e9", "#a6761d", "#7570b3", "#8fb021"]
MARKERS = ["o", "s", "^", "D", "v", "P", "X", "<", ">", "*"]

# Colour maps fade to transparent, not to white, so that they suit either background.
SHADES = LinearSegmentedColormap.from_list("shades", [to_rgba(BLUE, 0), to_rgba(BLUE, 0.85)])
SIGNED = LinearSegmentedColormap.from_list(
    "signed",
    [
        (0.0, to_rgba(BLUE, 0.55)),
        (0.5, to_rgba(BLUE, 0)),
        (0.5, to_rgba(ORANGE, 0)),
        (1.0, to_rgba(ORANGE, 0.55)),
    ],
)

RC: dict[Any, Any] = {
    "axes.edgecolor": GREY,
    "axes.facecolor": "none",
    "axes.formatter.useoffset": False,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "figure.facecolor": "none",
    "font.family": ["DejaVu Sans", "sans-serif"],
    "font.sans-serif": ["Verdana", "DejaVu Sans"],  # the same widths, for browsers without it
    "font.size": 10.5,
    "grid.alpha": 0.25,
    "grid.color": GREY,
    "image.interpolation": "none",
    "legend.edgecolor": "none",
    "legend.facecolor": PAPER,
    "legend.fontsize": 9.5,
    "legend.handlelength": 1.5,
    "lines.linewidth": 2,
    "svg.fonttype": "none",
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "xtick.labelsize": 10,
    "ytick.color": GREY,
    "ytick.labelcolor": INK,
    "ytick.labelsize": 10,
}
