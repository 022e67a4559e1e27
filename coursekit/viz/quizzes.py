"""The self-check quiz. It is radio buttons and a style sheet, so it works without any script."""

import random
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from coursekit.viz.latex import spoken
from coursekit.viz.page import Display


def _formula(latex: str, options: object) -> str:
    # Typeset mathematics would give a radio button no name that a screen reader can say.
    label = escape(spoken(latex))
    return rf'<span role="math" aria-label="{label}">\({escape(latex)}\)</span>'


_MARKDOWN = MarkdownIt("commonmark", {"html": False}).use(dollarmath_plugin, renderer=_formula)


@dataclass(frozen=True)
class Question:
    """A question, its right answer and `why`, and each `wrong` answer with what is wrong with it.

    All the texts are Markdown, with maths between dollar signs.

    Parameters
    ----------
    text : str
        The question.
    right : str
        The right answer.
    why : str
        Why it is right.
    wrong : dict of str to str
        Each wrong answer, with its explanation.
    """

    text: str
    right: str
    why: str
    wrong: Mapping[str, str]

    def __post_init__(self) -> None:
        if not self.wrong or self.right in self.wrong or not all([self.why, *self.wrong.values()]):
            raise ValueError(f"{self.text!r} needs distinct answers, each with its explanation.")

    def choices(self) -> list[tuple[str, str]]:
        """The answers with their explanations, in an order that gives nothing away.

        Returns
        -------
        list of (str, str)
            Each answer and its explanation.
        """
        choices = [(self.right, self.why), *self.wrong.items()]
        random.Random(self.text).shuffle(choices)
        return choices


def quiz(*questions: Question) -> Display:
    """Ask the questions. Choosing an answer shows why it is right or wrong.

    Parameters
    ----------
    *questions : Question
        The questions, in order.

    Returns
    -------
    Display
        The quiz, which a notebook shows as the output of a cell.
    """
    return _ask({f"{number}.": question for number, question in enumerate(questions, start=1)})


def prediction(question: Question) -> Display:
    """Ask one question just before the figure that answers it.

    Parameters
    ----------
    question : Question
        What the reader should predict.

    Returns
    -------
    Display
        The question, which a notebook shows as the output of a cell.
    """
    return _ask({"Predict first.": question}, "coursekit-quiz ck-prediction")


def _ask(questions: Mapping[str, Question], classes: str = "coursekit-quiz") -> Display:
    parts, key = [], []
    for number, (label, question) in enumerate(questions.items(), start=1):
        group = f"q{secrets.token_hex(4)}"
        parts.append(f"<fieldset><legend>{label} {_MARKDOWN.renderInline(question.text)}</legend>")
        for position, (answer, why) in enumerate(question.choices(), start=1):
            right = answer == question.right
            if right:
                key.append(f"question {number}, choice {position}")
            parts.append(
                f'<div class="ck-choice {"ck-right" if right else "ck-wrong"}"><label>'
                f'<input type="radio" name="{group}" aria-describedby="{group}-{position}">'
                f"<span>{_MARKDOWN.renderInline(answer)}</span></label>"
                f'<p id="{group}-{position}"><b>{"Right." if right else "Not quite."}</b> '
                f"{_MARKDOWN.renderInline(why)}</p></div>"
            )
        parts.append("</fieldset>")
    return Display(
        f'<div class="coursekit {classes}" data-lm-suppress-shortcuts="true">'
        f'{"".join(parts)}<p class="ck-key">Answers: {"; ".join(key)}.</p></div>',
        f"A quiz of {len(questions)} questions",
    )
