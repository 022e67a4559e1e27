"""Writes each chapter's deck, and the copy of reveal.js that shows it."""

import posixpath
import shutil
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit

from bs4 import Tag
from jinja2 import Environment, PackageLoader

from coursekit.site.pages import Page, blocks_of, heading_of, text_of
from coursekit.site.slides.exhibits import parts_of
from coursekit.site.slides.outline import Outline, Slide

REVEAL_FILES = ["dist/reveal.js", "dist/reveal.css", "plugin/notes/notes.js", "LICENSE"]


def deck_of(page: str) -> str | None:
    """The name of a page's deck, if the page is a chapter."""
    folder, name = posixpath.split(page)
    return f"slides/{name}" if folder == "chapters" else None


def write_decks(pages: Iterable[Page], site: Path, book: str, author: str) -> None:
    """This uses the pages up: their elements are changed to suit a slide."""
    (site / "_static" / "reveal").mkdir(exist_ok=True)
    for name in REVEAL_FILES:
        source = files("sphinx_revealjs") / "_static" / "revealjs" / name
        shutil.copyfile(str(source), site / "_static" / "reveal" / posixpath.basename(name))
    templates = Environment(loader=PackageLoader("coursekit.site"), autoescape=True)
    (site / "slides").mkdir(exist_ok=True)
    for page in pages:
        if (deck := deck_of(page.name)) and page.article.h1:
            _point_links_back(page)
            opening = list(blocks_of(page.article.select("section")[0]))
            html = templates.get_template("deck.html").render(
                page=page,
                book=book,
                author=author,
                opening_notes=[text_of(block) for block in opening if block.name == "p"],
                slides=_slides(page, opening),
            )
            (site / f"{deck}.html").write_text(html, encoding="utf-8")


def _slides(page: Page, opening: list[Tag]) -> list[Slide]:
    exhibits = (part for block in opening if block.name != "p" for part in parts_of(block))
    slides = [Slide(escape(page.title), [part]) for part in exhibits]
    for section in page.article.select("section section:not(.ck-further, .ck-further *)"):
        if text_of(heading_of(section)) != "References":
            slides += Outline(section).slides
    return slides


def _point_links_back(page: Page) -> None:
    for link in page.article.select("a[href]"):
        address = str(link["href"])
        if not urlsplit(address).scheme and not address.startswith("/"):
            start = f"../{page.name}.html" if address.startswith("#") else "../chapters/"
            link["href"] = start + address
