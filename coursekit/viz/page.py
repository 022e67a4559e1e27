"""HTML that shows in a notebook and on the site."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

STATIC = Path(__file__).parent / "static"
BUILD_VARIABLE = "COURSEKIT_BUILDING_SITE"


def building_site() -> bool:
    """Is this notebook being run for the static site, where there will be no kernel?"""
    return BUILD_VARIABLE in os.environ


def verifying() -> bool:
    """Is this notebook being run by the site's build or by pytest, and not by a reader?

    A chapter asserts the numbers in its text under `if viz.verifying():`. A wrong number then
    fails the build, while a reader can change any value and still run the whole chapter.

    Returns
    -------
    bool
        True in the build and in pytest.
    """
    return building_site() or "PYTEST_VERSION" in os.environ


def quick_build() -> bool:
    """Is this a draft of the site, in which an explorer draws only a few settings?"""
    return os.environ.get(BUILD_VARIABLE) == "quick"


@cache
def _asset(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def with_style(html: str) -> str:
    """`html` with the style sheet that it needs."""
    return f"<style>{_asset('figures.css')}</style>{html}"


@dataclass(frozen=True, repr=False)
class Display:
    """Something to look at. As the last line of a cell, it shows itself."""

    html: str
    text: str

    def standalone(self) -> str:
        """The HTML with its style and its script."""
        return f"{with_style(self.html)}<script>{_asset('player.js')}</script>"

    def save(self, path: str | Path) -> None:
        """Write a web page that needs no other file. An existing file is never replaced."""
        head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        with open(path, "x", encoding="utf-8") as page:
            page.write(f'<!doctype html><html lang="en">{head}<title>coursekit</title>')
            page.write(self.standalone())

    def _repr_html_(self) -> str:
        # The site loads the style and the script once for each page.
        return self.html if building_site() else self.standalone()

    def __repr__(self) -> str:
        return self.text
