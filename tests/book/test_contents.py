"""The pages that lead to the chapters."""

import json
import re

from coursekit.course import bundled_course

BOOK = bundled_course() / "book"


def cells(page):
    return ["".join(cell["source"]) for cell in json.loads((BOOK / page).read_bytes())["cells"]]


def test_the_landing_page_lists_every_chapter_for_jupyterlab():
    pages = re.findall(r"file: (chapters/\S+)", (BOOK / "_toc.yml").read_text(encoding="utf-8"))
    titles = [cells(f"{page}.ipynb")[0].partition("\n")[0].removeprefix("# ") for page in pages]
    listed = re.findall(r"^- \[(.+)\]\((.+)\.ipynb\)$", cells("index.ipynb")[-1], re.MULTILINE)
    assert listed == list(zip(titles, pages, strict=True))


def test_every_term_of_the_glossary_leads_to_a_section():
    rows = re.findall(r"^\| \*\*.*", (BOOK / "appendices/glossary.md").read_text("utf-8"), re.M)
    assert len(rows) > 100
    assert [row for row in rows if ".ipynb#" not in row] == []
