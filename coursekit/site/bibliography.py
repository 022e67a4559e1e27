"""The `chapter-references` directive: every chapter's References section, as one sorted list."""

from collections import defaultdict
from pathlib import Path

import nbformat
from docutils import nodes
from sphinx.util.docutils import SphinxDirective


class ChapterReferences(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        self.env.note_reread()
        cited_in = defaultdict(list)
        for page in sorted(page for page in self.env.found_docs if page.startswith("chapters/")):
            path = Path(self.env.doc2path(page))
            number = path.name.partition("-")[0].removeprefix("0")
            for entry in _references(path):
                cited_in[entry].append(f"[{number}](/{page}{path.suffix})")
        return self.parse_text_to_nodes(
            "\n".join(
                f"{entry} Chapter{'s' if len(links) > 1 else ''} {', '.join(links)}."
                for entry, links in sorted(cited_in.items(), key=lambda item: item[0].casefold())
            )
        )


def _references(chapter: Path) -> list[str]:
    if chapter.suffix != ".ipynb":
        return []
    cells = nbformat.read(chapter, as_version=4).cells
    text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    return [line for line in text.partition("## References")[2].splitlines() if line[:2] == "- "]
