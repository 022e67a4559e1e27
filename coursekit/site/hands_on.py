"""The links that open an assignment or a "Try it" notebook, and the site that they lead to."""

import shutil
from pathlib import Path
from urllib.parse import quote

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from coursekit.grading.assignment import SETTINGS
from coursekit.site.lite.build import FOLDER, HANDOUTS, build_lite
from coursekit.site.lite.notebooks import TRY_IT, Handout, try_it_notebook, try_it_path
from coursekit.site.lite.wheel import WHEEL

INSTALL_LINE = "%pip install ADDRESS"  # a page shows it with the wheel's real address


def connect(app: Sphinx) -> None:
    app.connect("doctree-read", link_assignments, priority=400)
    app.connect("doctree-read", link_try_it)
    app.connect("doctree-read", mark_install_line)
    app.connect("build-finished", publish)
    app.add_js_file("hands-on.js", loading_method="defer")


def _address(app: Sphinx, path: str) -> str:
    return f"{'../' * app.env.docname.count('/')}{FOLDER}/{path}"


def _opener(app: Sphinx, notebook: str, *text: nodes.Node) -> nodes.reference:
    address = _address(app, f"notebooks/index.html?path={quote(notebook)}")
    return nodes.reference("", "", *text, refuri=address, classes=["ck-lite"])


def link_assignments(app: Sphinx, doctree: nodes.document) -> None:
    """In JupyterLab such a link opens the notebook. On the site it opens it in JupyterLite."""
    for link in list(doctree.findall(addnodes.pending_xref)):
        if not link["reftarget"].startswith("../exercises/"):
            continue
        file = Path(link["reftarget"].removeprefix("../") + ".ipynb")
        if app.config.coursekit_only:  # a preview publishes no files
            link.replace_self(link.children)
            continue
        main, others = _ways_to_open(app, link, file)
        if repository := app.config.coursekit_repository:
            binder = repository.binder(file.as_posix())
            others.append(nodes.reference(text="open it on Binder", refuri=binder))
        new = [main]
        for at, other in enumerate(others):
            new += [nodes.Text(", or " if at else " (or "), other]
        link.replace_self([*new, nodes.Text(")")] if others else new)


def _ways_to_open(app: Sphinx, link: nodes.Element, file: Path) -> tuple[nodes.Node, list]:
    course = Path(app.srcdir).parent
    folder = course / file.parent
    if file.name != "exercise.ipynb" or not (folder / SETTINGS).is_file():
        plain = addnodes.download_reference("", "", *link.children, reftarget=f"/../{file}")
        plain.source, plain.line = link.source, link.line
        return plain, []
    handout = Handout.read(folder)
    app.env.note_dependency(str(folder / SETTINGS))  # the links hold its name
    app.env.metadata[app.env.docname].setdefault("assignments", []).append(file.parent)
    address = _address(app, f"{HANDOUTS}/{quote(handout.download_name)}")
    download = nodes.raw("", f'<a href="{address}" download>download it</a>', format="html")
    return _opener(app, handout.path, *link.children), [download]


def link_try_it(app: Sphinx, doctree: nodes.document) -> None:
    """The link follows the last cell that is tagged."""
    cells = [c for c in doctree.findall(nodes.container) if f"tag_{TRY_IT}" in c["classes"]]
    if cells and not app.config.coursekit_only:
        app.env.metadata[app.env.docname][TRY_IT] = True
        link = _opener(app, try_it_path(app.env.docname), nodes.Text("Try it"))
        text = nodes.Text(": run this code in your browser, and change it.")
        paragraph = nodes.paragraph("", "", link, text, classes=["ck-try-it"])
        cells[-1].parent.insert(cells[-1].parent.index(cells[-1]) + 1, paragraph)


def mark_install_line(app: Sphinx, doctree: nodes.document) -> None:
    """Only the reader's browser knows the site's address, so a script completes the line."""
    for block in list(doctree.findall(nodes.literal_block)):
        if block.astext().strip() == INSTALL_LINE:
            html = f'<pre tabindex="0" data-wheel="{_address(app, WHEEL)}">{INSTALL_LINE}</pre>'
            block.replace_self(nodes.raw("", f'<div class="highlight">{html}</div>', format="html"))


def publish(app: Sphinx, error: Exception | None) -> None:
    """Publish only what a page links to: other assignments may be private, or not yet released."""
    if error or app.builder.name != "html" or app.config.coursekit_only:
        return
    course, target = Path(app.srcdir).parent, Path(app.outdir, FOLDER)
    pages = {page: app.env.metadata[page] for page in sorted(app.env.found_docs)}
    folders = {folder for found in pages.values() for folder in found.get("assignments", ())}
    notebooks = {
        try_it_path(page): try_it_notebook(
            Path(app.env.doc2path(page)), app.env.titles[page].astext()
        )
        for page, found in pages.items()
        if TRY_IT in found
    }
    if folders or notebooks:
        build_lite(target, [Handout.read(course / folder) for folder in sorted(folders)], notebooks)
    else:
        shutil.rmtree(target, ignore_errors=True)
