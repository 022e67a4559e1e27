import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from myst_nb.core.read import read_myst_markdown_notebook
from playwright.sync_api import expect, sync_playwright

from coursekit.course import bundled_course

expect.set_options(timeout=30_000)  # a busy machine must not fail a test


# For a module, not the session: Playwright's event loop would get in the way of other tests.
@pytest.fixture(scope="module")
def browser(browser_program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=browser_program)


@pytest.fixture
def visit(browser):
    """Open an address. The test fails if the page logs an error or asks for anything outside."""
    problems, contexts = [], []

    def refuse(route):
        problems.append(f"outside request: {route.request.url}")
        route.abort()

    def open_page(address, strict=True, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(120_000)
        if strict:
            page.on("pageerror", lambda error: problems.append(str(error)))
            page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        # On the context, so that a service worker's requests are seen too.
        contexts[-1].route(lambda url: not url.startswith(("http://127.0.0.1:", "file:")), refuse)
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def serious_violations():
    def check(page, selector):
        # The thousands of shapes inside a figure or a formula are hidden from screen readers.
        context = {"include": [[selector]], "exclude": [[".ck-panels svg"], ["mjx-container"]]}
        # To preload, axe would fetch the theme's imported style sheets from a wrong address.
        options = {"resultTypes": ["violations"], "preload": False}
        found = Axe().run(page, context, options).response["violations"]
        return [
            (violation["id"], node["html"][:160], node["failureSummary"][-160:])
            for violation in found
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"][:3]
        ]

    return check


@pytest.fixture(scope="session")
def sample_site(tmp_path_factory):
    """The site of a book whose one chapter, sample.md, has one of everything."""
    course = tmp_path_factory.mktemp("sample")
    (course / "book/chapters").mkdir(parents=True)
    for name in ("_config.yml", "book/favicon.svg"):
        shutil.copyfile(bundled_course() / name, course / name)
    toc = "format: jb-book\nroot: index\nchapters:\n- file: chapters/01-sample\n"
    (course / "book/_toc.yml").write_text(toc)
    (course / "book/index.md").write_text("# Home\n")
    chapter = read_myst_markdown_notebook(Path(__file__).with_name("sample.md").read_text())
    chapter.metadata = {"language_info": {"name": "python"}}
    nbformat.write(chapter, course / "book/chapters/01-sample.ipynb")
    subprocess.run([sys.executable, "-m", "coursekit", "build", course], check=True)
    return course / "_build/html"
