"""Decides what goes on each slide of a section, and what goes in the speaker's notes."""

import re
from dataclasses import dataclass, field

from bs4 import Tag

from coursekit.site.pages import blocks_of, heading_of, text_of
from coursekit.site.slides.exhibits import SLIDE_LINES, Part, parts_of, text_part
from coursekit.site.slides.prose import Sentence, key_points, sentences, split_lead_in

READ_IN_FULL = ("Explore", "Exercises")  # their prose asks the questions


@dataclass
class Slide:
    heading: str
    parts: list[Part] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def room(self) -> float:
        return SLIDE_LINES - sum(part.lines for part in self.parts)

    @property
    def sparse(self) -> bool:
        return self.room > SLIDE_LINES / 2


class Outline:
    """The slides of one section. They show its exhibits, and the sentences that carry them."""

    def __init__(self, section: Tag) -> None:
        heading = heading_of(section)
        self.heading, self.slides = heading.decode_contents(), list[Slide]()
        self._unplaced_notes: list[str] = []
        in_full = text_of(heading) in READ_IN_FULL
        paragraphs: list[Tag] = []
        for block in blocks_of(section):
            if block.name == "details":  # a solution or a hint, for the speaker to give
                self._note(text_of(block))
            elif block.name == "p" and in_full:
                part, numbered = text_part(str(block), text_of(block)), _is_numbered(block)
                self._place([part], fresh=numbered)
            elif block.name == "p":
                paragraphs.append(block)
            elif parts := list(parts_of(block)):
                self._add(paragraphs, parts)
                paragraphs = []
        self._add(paragraphs, [])
        if paragraphs and not self.slides:
            self._place([_shown(sentences(paragraphs[0])[:1])])

    def _add(self, paragraphs: list[Tag], parts: list[Part]) -> None:
        """Place an exhibit, after the key points of the paragraphs that lead to it."""
        lead_in: list[Sentence] = []
        for paragraph in paragraphs:
            said = sentences(paragraph)
            if paragraph is paragraphs[-1] and parts and parts[0].needs_lead_in:
                said, lead_in = split_lead_in(said)
            if paragraph is paragraphs[0]:
                self._note(text_of(paragraph))  # it comments on the exhibit before it
            else:
                self._unplaced_notes.append(text_of(paragraph))
            for point in key_points(said):
                self._place([_shown(point)])
        if parts:
            opening = [_shown(lead_in)] if lead_in else []
            self._place([*opening, parts[0]], fresh=not self._has_room([*opening, *parts]))
            self._note(*map(text_of, paragraphs[-1:]))
        for part in parts[1:]:
            self._place([part])
        self._note()

    def _has_room(self, parts: list[Part]) -> bool:
        return bool(self.slides) and sum(part.lines for part in parts) <= self.slides[-1].room

    def _place(self, parts: list[Part], fresh: bool = False) -> None:
        """Put parts together on the last slide if they fit there, and otherwise on a new one."""
        if fresh or not self._has_room(parts):
            self.slides.append(Slide(self.heading))
        self.slides[-1].parts.append(
            Part("".join(part.html for part in parts), sum(part.lines for part in parts))
        )
        self._note()

    def _note(self, *texts: str) -> None:
        """Give the last slide these notes, and those that were waiting for a slide."""
        self._unplaced_notes += texts
        if self.slides:
            notes = self.slides[-1].notes
            notes += [text for text in dict.fromkeys(self._unplaced_notes) if text not in notes]
            self._unplaced_notes = []


def _shown(said: list[Sentence]) -> Part:
    html, text = " ".join(each.html for each in said), " ".join(each.text for each in said)
    return text_part(f"<p>{html}</p>", text)


def _is_numbered(paragraph: Tag) -> bool:
    return bool(re.match(r"\d+\.", paragraph.get_text()))
