"""Mathematics where it cannot be typeset: in an excerpt, and in what a screen reader says."""

import re
from functools import cache
from typing import Any

from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

_SPOKEN = {
    r"\^2(?!\d)": " squared ",
    r"\^\(?⊤\)?": " transposed ",
    r"\^": " to the power ",
    r"_": " sub ",
    r"‖([^‖]+)‖": r" the norm of \1 ",
    r"\|([^|]+)\|": r" the absolute value of \1 ",
    r"-": " minus ",  # many screen readers skip a hyphen
    r"(?<![\w.])1/2(?![\d.])": " one half ",
    r"/": " over ",
    r"[×·]": " times ",
    r"'": " prime ",
}


def plain(latex: str) -> str:
    r"""LaTeX as one line of Unicode.

    >>> plain(r"\eta \le \tfrac{a + b}{2}"), plain(r"e^{-2x} \|w\|")
    ('η≤(a + b)/2', 'e^(-2x) ‖w‖')
    """
    latex = re.sub(r"([_^])\{([^{}]{2,})\}", r"\1(\2)", latex)
    latex = re.sub(r"\\[td]frac", r"\\frac", latex)
    latex = re.sub(r"\\(\||[lr]Vert)", "‖", latex)
    return " ".join(_converter().latex_to_text(latex).split())


def spoken(latex: str) -> str:
    r"""LaTeX with words for the signs that a screen reader would skip or misread.

    >>> spoken(r"-\frac{x_1^2}{2}")
    'minus x sub 1 squared over 2'
    """
    text = plain(latex)
    for sign, words in _SPOKEN.items():
        text = re.sub(sign, words, text)
    return " ".join(text.split())


@cache
def _converter() -> LatexNodes2Text:
    def fraction(node: Any, l2tobj: LatexNodes2Text) -> str:
        parts = (l2tobj.nodelist_to_text([part]).strip() for part in node.nodeargd.argnlist)
        return "/".join(part if re.fullmatch(r"[\w.^]+", part) else f"({part})" for part in parts)

    macros = get_default_latex_context_db()
    macros.add_context_category("ours", [MacroTextSpec("frac", fraction)], prepend=True)
    return LatexNodes2Text(macros)
