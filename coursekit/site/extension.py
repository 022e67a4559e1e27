"""The Sphinx extension that `_config.yml` loads: notebook outputs, assets and links."""

import re
import shutil
from pathlib import Path
from typing import Any

import nbformat
from joblib import Parallel, delayed
from markupsafe import escape
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment

from coursekit.errors import CoursekitError
from coursekit.site import hands_on
from coursekit.site.bibliography import ChapterReferences
from coursekit.site.execution import STORED, Outputs, fingerprint
from coursekit.site.folding import fold_optional_sections
from coursekit.site.pages import Page
from coursekit.site.progress import PROGRESS
from coursekit.site.repository import find_repository
from coursekit.site.search import write_index
from coursekit.site.slides.decks import deck_of, write_decks
from coursekit.site.tailoring import UnlinkOmittedPages, name_landing_page
from coursekit.site.view_index import ViewIndex
from coursekit.viz.grid import LIVE_LINK
from coursekit.viz.page import STATIC

THEME = Path(__file__).parent / "static"
TEMPLATES = Path(__file__).parent / "templates"


def setup(app: Sphinx) -> dict[str, Any]:
    # Sphinx reads every page again when one of these changes.
    app.add_config_value("coursekit_fingerprint", "", "env")
    app.add_config_value("coursekit_only", [], "env")
    app.add_config_value("coursekit_quick", False, "env")
    app.add_config_value("coursekit_repository", None, "env")
    app.add_config_value("coursekit_title", "", "env")
    app.connect("config-inited", configure, priority=100)
    app.connect("env-before-read-docs", run_notebooks)
    app.connect("source-read", insert_outputs)
    hands_on.connect(app)
    app.connect("doctree-read", name_landing_page, priority=400)  # before titles are collected
    app.add_post_transform(UnlinkOmittedPages)
    app.connect("doctree-resolved", fold_optional_sections)
    app.connect("html-page-context", finish_page, priority=900)
    app.connect("build-finished", write_grids)
    app.connect("build-finished", remove_old_pages)
    app.connect("build-finished", write_from_pages)
    app.add_directive("chapter-references", ChapterReferences)
    app.add_directive("view-index", ViewIndex)
    app.add_css_file("figures.css")
    app.add_css_file("book.css")
    app.add_js_file("player.js", loading_method="defer")
    app.add_js_file("explorer.js", loading_method="defer")
    app.add_js_file("book.js", loading_method="defer")
    return {"parallel_read_safe": True}


def configure(app: Sphinx, config: Config) -> None:
    config.html_static_path = [*config.html_static_path, str(STATIC), str(THEME)]
    config.templates_path = [*config.templates_path, str(TEMPLATES)]
    # Otherwise every formula is a stop for the Tab key.
    mathjax = config.mathjax3_config = config.mathjax3_config or {}
    mathjax.setdefault("options", {})["menuOptions"] = {"settings": {"inTabOrder": False}}
    config.coursekit_title = config.html_title
    config.coursekit_fingerprint = fingerprint(Path(app.srcdir))
    options = config.html_theme_options
    repository = find_repository(options.get("repository_url"), options.get("repository_branch"))
    config.coursekit_repository = repository
    options["repository_url"] = repository.url if repository else ""
    # Jupyter Book's own `launch_buttons` need the book's folder, and a branch with a name.
    options["path_to_docs"] = "book"
    if repository:
        options["repository_branch"] = repository.named_branch(Path(app.srcdir))
    else:
        options["launch_buttons"] = {}


def _wanted(app: Sphinx, page: str) -> bool:
    return not app.config.coursekit_only or any(part in page for part in app.config.coursekit_only)


def _outputs(app: Sphinx, page: str) -> Outputs | None:
    path = Path(app.env.doc2path(page))
    if path.suffix != ".ipynb":
        return None
    store = Path(app.outdir).parent / "outputs"
    return Outputs(path, store, app.config.coursekit_fingerprint, app.config.coursekit_quick)


def run_notebooks(app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
    def run(number: int, outputs: Outputs) -> str | None:
        message = f"Running {outputs.path.name} ({number} of {len(due)})"
        PROGRESS.report(message, 0.85 * number / (len(due) + 1))
        try:
            for warning in outputs.run():
                print(f"Left off the page: {warning}", flush=True)
        except CoursekitError as error:
            return str(error)
        return None

    notebooks = [_outputs(app, page) for page in pages if _wanted(app, page)]
    due = [outputs for outputs in notebooks if outputs and not outputs.ready]
    jobs = [delayed(run)(number, outputs) for number, outputs in enumerate(due, start=1)]
    failures = [text for text in Parallel(n_jobs=-1, prefer="threads")(jobs) if text]
    if failures:
        raise CoursekitError("\n\n".join(failures))
    PROGRESS.report("Writing the pages", 0.85)


def insert_outputs(app: Sphinx, page: str, source: list[str]) -> None:
    outputs = _outputs(app, page)
    if _wanted(app, page):
        source[0] = nbformat.writes(outputs.filled_in()) if outputs else source[0]
    elif outputs:
        text = "\n".join(c.source for c in outputs.notebook.cells if c.cell_type == "markdown")
        outputs.notebook.cells = [nbformat.v4.new_markdown_cell(_headings(text))]
        source[0] = nbformat.writes(outputs.notebook)
    else:
        source[0] = _headings(source[0])


def _headings(markdown: str) -> str:
    """A preview keeps the other pages' headings, so that links to them still work."""
    prose = re.sub(r"^```.*?^```", "", markdown, flags=re.MULTILINE | re.DOTALL)
    return "\n\n".join(re.findall(r"^#+ .*", prose, flags=re.MULTILINE))


def finish_page(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    # Thebe is switched off, but its scripts still load, and throw an error.
    for files in (context["script_files"], context["css_files"]):
        files[:] = [file for file in files if "thebe" not in _describe(file).lower()]
    for name in ("docstitle", "author"):  # the theme would take these as HTML
        context[name] = escape(context[name])
    if tree is None:
        return
    repository, source = app.config.coursekit_repository, Path(app.env.doc2path(page))
    live = f'<a href="{context["pathto"]("guide/students")}#run-a-chapter">Run this live</a>'
    if repository:
        buttons = [("Source", repository.url, "fas fa-code")]
        if source.suffix == ".ipynb":
            binder = repository.binder(f"book/{page}.ipynb")
            live = f'<a href="{escape(binder)}">Run this live on Binder</a>'
            if not app.config.html_theme_options["launch_buttons"].get("binderhub_url"):
                buttons.append(("Run this page on Binder", binder, "fas fa-rocket"))
        for label, url, icon in buttons:
            button = {"type": "link", "url": url, "tooltip": label, "icon": icon, "label": "link"}
            context["header_buttons"].insert(0, button)
    if deck := deck_of(page):
        link = {"type": "link", "url": context["pathto"](deck), "text": "Slides", "label": "slides"}
        context["header_buttons"].insert(
            0, {**link, "tooltip": "This chapter as slides", "icon": "fas fa-chalkboard"}
        )
    context["body"] = context["body"].replace(LIVE_LINK, f"{LIVE_LINK}{live} to try other values.")


def _describe(file: Any) -> str:
    return f"{file.filename} {file.attributes}"


def write_grids(app: Sphinx, error: Exception | None) -> None:
    """Give each explorer's pictures a file, which its page loads when the reader comes near."""
    if error or app.builder.name != "html":
        return
    folder = Path(app.outdir, "_static", "grids")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for page in app.env.found_docs:
        if _wanted(app, page) and (outputs := _outputs(app, page)):
            for name, script in outputs.grids().items():
                (folder / f"{name}.js").write_text(script, encoding="utf-8")


def write_from_pages(app: Sphinx, error: Exception | None) -> None:
    """Make what is derived from the finished pages."""
    if error or app.builder.name != "html":
        return
    site = Path(app.outdir)
    pages = [Page(site, name) for name in app.env.collect_relations()]  # in reading order
    write_index(pages, site)
    write_decks(pages, site, app.config.html_title, app.config.author)


def remove_old_pages(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name != "html":
        return
    current = {*app.env.found_docs, "search", "genindex", "py-modindex", "index"}
    for file in Path(app.outdir).rglob("*.html"):
        page = file.relative_to(app.outdir).with_suffix("").as_posix()
        if page not in current and not page.startswith(("_", f"{hands_on.FOLDER}/")):
            file.unlink()
    # The site offers sources and assignments for download, and a withdrawn one must go too.
    offered = {Path("_downloads", name) for _, name in app.env.dlfiles.values()}
    offered |= {Path("_sources", app.env.doc2path(page, False)) for page in app.env.found_docs}
    for folder in ("_downloads", "_sources"):
        for file in Path(app.outdir, folder).rglob("*"):
            if file.is_file() and file.relative_to(app.outdir) not in offered:
                file.unlink()
    store = Path(app.outdir).parent / "outputs"
    if not (app.config.coursekit_only or app.config.coursekit_quick):
        in_use = {outputs.file for page in app.env.found_docs if (outputs := _outputs(app, page))}
        for file in set(store.glob(STORED)) - in_use:
            file.unlink()
