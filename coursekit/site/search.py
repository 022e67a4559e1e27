"""The search index. Sphinx's own knows only whole pages, and holds LaTeX and axis labels."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from bs4 import Tag

from coursekit.site.pages import Page, heading_of, text_of

_LONGEST_TERM = 4  # in words: longer bold text is a claim, and no term


def write_index(pages: Iterable[Page], site: Path) -> None:
    """Write every passage as a script, which a page can load even from a folder."""
    passages = [passage for page in pages for passage in _passages(page)]
    script = f"const PASSAGES = {json.dumps(passages, ensure_ascii=False)};\n"
    (site / "_static" / "passages.js").write_text(script, encoding="utf-8")


def _passages(page: Page) -> Iterator[dict[str, Any]]:
    """A passage is a section without its subsections, or one object of the API."""
    texts: dict[int, list[Tag]] = {}
    for tag in page.article.select("p, td, th"):
        is_prose = not (tag.find("p") or tag.find_parent(class_=["cell", "toctree-wrapper"]))
        if is_prose:
            owner = next(filter(_is_passage, tag.parents), None)
            texts.setdefault(id(owner), []).append(tag)
    for owner in page.article.find_all(_is_passage):
        prose, is_api = texts.get(id(owner), []), owner.name == "dl"
        anchor = str(owner.select("dt")[0]["id"] if is_api else owner["id"])
        bold = (text_of(strong) for tag in prose for strong in tag.find_all("strong"))
        yield {
            "url": f"{page.name}.html#{anchor}",
            "page": page.title,
            "title": anchor.removeprefix("coursekit.") if is_api else text_of(heading_of(owner)),
            "kind": "api" if is_api else page.name.partition("/")[0],
            "terms": [term for term in bold if len(term.split()) <= _LONGEST_TERM],
            "text": " ".join(map(text_of, prose)),
        }


def _is_passage(tag: Tag) -> bool:
    if tag.name == "dl":
        return "py" in tag.get_attribute_list("class") and tag.select("dt")[0].has_attr("id")
    return tag.name == "section" and tag.has_attr("id")
