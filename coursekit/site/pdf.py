"""The whole book as one PDF: the built pages are joined into one, and a browser prints it."""

import os
import posixpath
import shutil
import subprocess
import tempfile
from html import escape
from pathlib import Path
from urllib.parse import urlsplit

from bs4 import BeautifulSoup, Tag

from coursekit.errors import CoursekitError

BROWSER_VARIABLE = "COURSEKIT_BROWSER"
BROWSERS = [
    "google-chrome",  # first, because Ubuntu denies a downloaded Chromium its sandbox
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
]


def find_browser() -> str:
    """The program of Chromium, Chrome or Edge."""
    names = [os.environ[BROWSER_VARIABLE]] if BROWSER_VARIABLE in os.environ else BROWSERS
    for name in names:
        if program := shutil.which(name):
            return program
    raise CoursekitError(
        f"Found no Chromium, Chrome or Edge. Install one, or set {BROWSER_VARIABLE} to its path."
    )


def print_book(site: Path, browser: str) -> Path:
    """Print the site to book.pdf, beside its folder."""
    target = site.parent / "book.pdf"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        page, printed = Path(scratch, "book.html"), Path(scratch, "book.pdf")
        page.write_text(one_page(site), encoding="utf-8")
        as_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox refuses root
        command = [
            browser,
            "--headless",
            *(["--no-sandbox"] if as_root else []),
            "--disable-background-networking",
            "--disable-component-update",
            "--no-first-run",
            "--no-pdf-header-footer",
            "--generate-pdf-document-outline",
            "--virtual-time-budget=600000",  # wait until the mathematics is typeset
            f"--user-data-dir={Path(scratch, 'profile')}",
            f"--print-to-pdf={printed}",
            page.as_uri(),
        ]
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if not printed.exists():
            raise CoursekitError(f"The browser could not print the book:\n{result.stderr[-2000:]}")
        shutil.move(printed, target)
    return target


def one_page(site: Path) -> str:
    """Every page in reading order. It has no player script, so each player shows its still."""
    pages: dict[str, BeautifulSoup] = {}
    name: str | None = "index.html"
    while name:
        pages[name] = BeautifulSoup((site / name).read_text(encoding="utf-8"), "html.parser")
        following = pages[name].select_one("link[rel=next]")
        name = _resolve(name, str(following["href"])) if following else None

    head: dict[str, None] = {}  # a dictionary, to keep one of each in order
    for name, page in pages.items():
        for tag in page.select("head script"):
            if "window.MathJax" in str(tag):
                head[str(tag)] = None
        for tag in page.select("link[rel=stylesheet], script[src*=mathjax]"):
            key = "href" if tag.name == "link" else "src"
            tag[key] = (site / _resolve(name, urlsplit(str(tag[key])).path)).as_uri()
            head[str(tag)] = None
    articles = [_article(name, page, pages) for name, page in pages.items()]
    title = escape(pages["index.html"].select("article h1")[0].get_text())
    return (
        '<!doctype html><html lang="en" data-theme="light"><meta charset="utf-8">'
        f'<title>{title}</title>{"".join(head)}<body class="ck-book"><div class="bd-content">'
        f"{''.join(articles)}</div></body></html>"
    )


def _article(name: str, page: BeautifulSoup, pages: dict[str, BeautifulSoup]) -> str:
    article = page.select("article.bd-article")[0]
    for tag in article.select("script, .headerlink, .ck-live"):
        tag.decompose()
    for solution in article.select("details"):
        solution["open"] = ""
    for tag in article.select("[id]:not(svg *)"):
        tag["id"] = _anchor(name, str(tag["id"]))
    for link in article.select("a[href]"):
        _point_inwards(link, name, pages)
    return f'<div id="{_anchor(name, "")}" class="ck-page">{article}</div>'


def _point_inwards(link: Tag, name: str, pages: dict[str, BeautifulSoup]) -> None:
    address = urlsplit(str(link["href"]))
    if not address.scheme:
        target = _resolve(name, address.path) if address.path else name
        if target in pages:
            link["href"] = f"#{_anchor(target, address.fragment)}"
        else:  # a link to a file would put this machine's path in the PDF
            link.unwrap()


def _resolve(page: str, relative: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), relative))


def _anchor(page: str, fragment: str) -> str:
    return f"{page.removesuffix('.html').replace('/', '-')}-{fragment}"
