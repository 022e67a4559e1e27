"""Lets an instructor cut the course in `_toc.yml`, and name it in `_config.yml` alone."""

from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform


class UnlinkOmittedPages(SphinxPostTransform):
    """A link to a page that is left out becomes its text. A link to no file is still an error."""

    default_priority = 5  # before MyST resolves the links

    def run(self, **options: Any) -> None:
        for link in list(self.document.findall(addnodes.pending_xref)):
            # MyST gives a link this domain only when it has found the file.
            if link.get("refdomain") == "doc" and link["reftarget"] not in self.env.found_docs:
                link.replace_self(link[0].children or nodes.Text(link["reftarget"]))


def name_landing_page(app: Sphinx, doctree: nodes.document) -> None:
    """The landing page takes the book's title as its heading."""
    if app.env.docname == app.config.root_doc and (heading := doctree.next_node(nodes.title)):
        heading[:] = [nodes.Text(app.config.coursekit_title)]
