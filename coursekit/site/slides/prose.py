"""A paragraph's sentences, and the choice of those that a slide shows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from bs4 import BeautifulSoup, Tag

from coursekit.site.pages import text_of

_ELEMENT = re.compile(r"<(\d+)>\0?")  # stands for a child element; \0 if that ends a sentence
_BREAK = re.compile(r"(?:(?<=[.?!\0])|(?<=[.?!][)”]))\s+(?=[A-Z“<])")
_REFERS_BACK = re.compile(r"(This|That|These|Those|It|Its|They|Their|So|Then|Either|Both|But)\b")
PASSAGE_LETTERS = 190  # neighbouring sentences are shown too, up to this length in all


@dataclass(frozen=True)
class Sentence:
    html: str
    text: str
    bold: bool


def sentences(paragraph: Tag) -> list[Sentence]:
    """Split a paragraph, but never inside a formula, a link or bold text.

    >>> paragraph = BeautifulSoup("<p>It is 0.5. <b>Stop. Go.</b> Why?</p>", "html.parser").p
    >>> [sentence.html for sentence in sentences(paragraph)]
    ['It is 0.5.', '<b>Stop. Go.</b>', 'Why?']
    """
    children, flat = paragraph.contents, ""
    for number, child in enumerate(children):
        if isinstance(child, Tag):
            flat += f"<{number}>" + "\0" * child.get_text().endswith((".", "?", "!"))
        else:
            flat += escape(child.get_text(), quote=False)
    found = []
    for part in _BREAK.split(flat.strip()):
        html = _ELEMENT.sub(lambda place: str(children[int(place[1])]), part)
        parsed = BeautifulSoup(f"<p>{html}</p>", "html.parser")
        found.append(Sentence(html, text_of(parsed), bold=parsed.strong is not None))
    return found


def split_lead_in(said: list[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """A paragraph's start, and the last sentences, which lead to an equation or a table."""
    start = len(said) - 1
    while start and (_fits(said[start - 1 :]) or len(said[start].text) < 20):  # as in "So"
        start -= 1
    return said[:start], said[start:]


def key_points(said: list[Sentence]) -> Iterator[list[Sentence]]:
    """Each sentence with bold text, together with a neighbour that it needs."""
    shown = 0  # the sentences before this one are dealt with
    for at, sentence in enumerate(said):
        # A paragraph that starts in lower case ends the sentence that an equation interrupted.
        if at >= shown and (sentence.bold or re.match(r"[a-z]+ ", sentence.html)):
            start = at - 1 if at > shown and _REFERS_BACK.match(sentence.text) else at
            shown = at + 2 if _fits(said[start : at + 2]) else at + 1
            yield said[start:shown]


def _fits(said: list[Sentence]) -> bool:
    return sum(len(sentence.text) for sentence in said) <= PASSAGE_LETTERS
