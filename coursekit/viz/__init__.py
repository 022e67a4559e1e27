"""Figures. A `View` is written once in matplotlib, and shown as a player, an explorer or a still.

The views of the course's algorithms are in `coursekit.viz.views`.
"""

from coursekit.viz.controls import Choice, Slider
from coursekit.viz.explorer import explore
from coursekit.viz.listing import source
from coursekit.viz.notices import printed_warnings
from coursekit.viz.page import verifying
from coursekit.viz.players import figure, player, still
from coursekit.viz.quizzes import Question, prediction, quiz
from coursekit.viz.view import View

__all__ = [
    "Choice",
    "Question",
    "Slider",
    "View",
    "explore",
    "figure",
    "player",
    "prediction",
    "printed_warnings",
    "quiz",
    "source",
    "still",
    "verifying",
]
