"""Folds the sections that a first reading can skip."""

from docutils import nodes
from sphinx.application import Sphinx

OPTIONAL = "Going further"


def fold_optional_sections(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """The heading stays in view, so that links and the page's contents still lead to it."""
    for section in doctree.findall(nodes.section):
        if section[0].astext().startswith(OPTIONAL):
            opening = "<details><summary>Optional: a first reading can skip this section</summary>"
            section["classes"].append("ck-further")
            section.insert(1, nodes.raw("", opening, format="html"))
            section.append(nodes.raw("", "</details>", format="html"))
