"""Turns each thing in a chapter that is not prose into parts of slides."""

import copy
import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bs4 import BeautifulSoup, Tag
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from coursekit.site.pages import text_of
from coursekit.viz.marks import spaced

SLIDE_LINES, LINE_LETTERS = 11, 75  # what a slide holds, at the usual size of its text
MOST_CODE_LINES, MOST_LISTING_LINES, MOST_TABLE_ROWS = 16, 18, 9
MOST_PRESSES = 40  # of a remote control, to get through one player
_IMPORT = re.compile(r"^(from \S+ )?import (\([^)]*\)|.*)\n", re.MULTILINE)
_PARAMETERS = re.compile(r"^( *def \w+\()\n.*?^ *\)[^\n]*:$", re.MULTILINE | re.DOTALL)
_FORMULA_AND_STOP = re.compile(r'<span class="math[^"]*">[^<]*</span>[.,;:?]')
_DRAWINGS = ".coursekit-player, .coursekit-explorer, .coursekit-still"


@dataclass(frozen=True)
class Part:
    """Something on a slide. By default it fills one, beneath the sentences that lead to it."""

    html: str
    lines: float = SLIDE_LINES
    needs_lead_in: bool = True


def text_part(html: str, text: str) -> Part:
    html = _FORMULA_AND_STOP.sub(r'<span class="ck-unbroken">\g<0></span>', html)
    return Part(html, math.ceil(len(text) / LINE_LETTERS) + 0.5)


def parts_of(block: Tag) -> Iterator[Part]:
    classes = block.get_attribute_list("class")
    if "cell" in classes:
        yield from () if "tag_no-slide" in classes else _cell(block)
    elif "math" in classes:
        yield _equation(block)
    elif block.name in ("ul", "ol"):
        yield from _list(block)
    elif "admonition" in classes:
        yield Part(str(block), needs_lead_in=False)
    elif block.select("table"):
        yield from map(Part, _table(block))
    elif block.get_text().strip() or block.name == "img" or block.select("img"):
        yield Part(str(block))


def _equation(block: Tag) -> Part:
    latex = block.get_text()
    if re.match(r"\s*\\\[(\s*\\begin{split})?\s*\\begin{(aligned|gathered)}", latex):
        block["class"] = "math ck-rows"  # the deck's script reveals its rows one by one
    row_height = 2.0 if re.search(r"\\(frac|sum|prod)", latex) else 1.3
    return Part(str(block), row_height * (latex.count(r"\\") + 1) + 0.7)


def _list(block: Tag) -> Iterator[Part]:
    """A list that is a little too long gets smaller text, and not a second slide."""
    items = [
        text_part(f'<{block.name} start="{number}">{item}</{block.name}>', text_of(item))
        for number, item in enumerate(block.find_all("li", recursive=False), start=1)
    ]
    total = sum(item.lines for item in items)
    share = min(1, 0.7 * SLIDE_LINES / total) if 0 < total <= 1.4 * SLIDE_LINES else 1
    return (replace(item, lines=share * item.lines) for item in items)


def _table(block: Tag) -> Iterator[str]:
    """A long table goes on over several slides, under its header. Anything else stays whole."""
    for share in _shares(len(block.select("tbody > tr")), MOST_TABLE_ROWS):
        piece = copy.copy(block)
        rows = piece.select("tbody > tr")
        for row in rows[: share.start] + rows[share.stop :]:
            row.decompose()
        yield str(piece)


def _cell(cell: Tag) -> Iterator[Part]:
    """Short code stands above what it prints. Code that prints nothing only sets things up."""
    code = _code(cell)
    for output in cell.select(".cell_output > *"):
        if output.select(".coursekit"):
            yield from (Part(html, needs_lead_in=False) for html in _display(output))
            continue
        for html in _table(output):
            height = code.count("\n") + (1.4 * html.count("<tr") or html.count("\n"))
            yield Part(code + html if height <= MOST_CODE_LINES else html)
            code = ""


def _code(cell: Tag) -> str:
    """A cell's code without its imports."""
    source = cell.select_one(".cell_input pre")
    code = _IMPORT.sub("", source.get_text() if source else "")
    code = re.sub(r"\n{3,}", "\n\n", code).strip()
    return (
        highlight(code, PythonLexer(), HtmlFormatter(cssclass="ck-input highlight")) if code else ""
    )


def _display(output: Tag) -> Iterator[str]:
    # The next press answers a question. A prediction is answered by the figure that follows it.
    answer = "" if output.select(".ck-prediction") else '<i class="fragment"></i>'
    for question in output.select(".coursekit-quiz fieldset"):
        yield f'<div class="coursekit coursekit-quiz">{question}</div>{answer}'
    for listing in output.select(".coursekit-source"):
        yield from _listing(listing)
    for drawing in output.select(_DRAWINGS):
        drawing["class"] = " ".join([*drawing["class"], "ck-fit"])
        drawing["data-prevent-swipe"] = ""
        html = str(drawing)
        yield html + _presses(html) if drawing.name == "coursekit-player" else html


def _listing(figure: Tag) -> Iterator[str]:
    """A long listing loses its lists of parameters, and each function starts a new slide."""
    marked = {line.get_text().rstrip() for line in figure.select(".hll")}
    code = figure.select("pre")[0].get_text().rstrip()
    is_long = code.count("\n") >= MOST_CODE_LINES
    functions = _PARAMETERS.sub(r"\1...):", code).split("\n\n\n") if is_long else [code]
    for lines in (part for function in functions for part in _screenfuls(function)):
        numbers = [n for n, line in enumerate(lines, start=1) if line in marked]
        formatter = HtmlFormatter(hl_lines=numbers, cssclass="ck-code")
        html = highlight("\n".join(lines), PythonLexer(stripnl=False), formatter)
        piece = copy.copy(figure)
        piece.select(".ck-code")[0].replace_with(BeautifulSoup(html, "html.parser"))
        yield str(piece)


def _screenfuls(code: str) -> list[list[str]]:
    lines = code.splitlines()
    return [lines[share] for share in _shares(len(lines), MOST_LISTING_LINES)]


def _shares(count: int, most: int) -> list[slice]:
    """Divide rows or lines evenly among as few slides as can hold them.

    >>> _shares(10, most=9)
    [slice(0, 5, None), slice(5, 10, None)]
    """
    slides = max(1, math.ceil(count / most))
    return [slice(count * n // slides, count * (n + 1) // slides) for n in range(slides)]


def _presses(player: str) -> str:
    """An empty fragment for each further frame, so that reveal.js steps through the player."""
    runs = json.loads(player.partition('application/json">')[2].partition("</script>")[0])
    most = max(MOST_PRESSES // len(runs), 4)
    stops = [(n, i) for n, run in enumerate(runs) for i in spaced(len(run["frames"]), most)]
    return "".join(f'<i class="fragment" data-stop="{n} {i}"></i>' for n, i in stops[1:])
