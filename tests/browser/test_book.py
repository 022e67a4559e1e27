"""The real book, built, served under a sub-path, and read in Chromium."""

import gzip
import re
import subprocess
import sys
from threading import Thread

import pytest
from playwright.sync_api import expect

from coursekit.course import bundled_course
from coursekit.site.serve import listen

COURSE = bundled_course()
SITE = COURSE / "_build/html"
PAGES = ["index", *re.findall(r"file: (\S+)", (COURSE / "book/_toc.yml").read_text())]
PHONE = {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True}

# Moves a player through every frame of every run, as its scrubber would.
SCRUB = """player => {
  const scrubber = player.querySelector("input[type=range]");
  const choices = [...player.querySelectorAll("[data-run]")];
  return (choices.length ? choices : [null]).map(choice => {
    choice?.click();
    const pictures = new Set(), captions = [];
    for (let frame = 0; frame <= scrubber.max; frame++) {
      scrubber.value = frame;
      scrubber.dispatchEvent(new Event("input"));
      const layers = [...player.querySelectorAll(".ck-moving")].map(layer => layer.innerHTML);
      pictures.add(layers.join().replace(/k[0-9a-f]{6}-/g, ""));
      captions.push(player.querySelector(".ck-caption").textContent);
    }
    return {pictures: pictures.size, captions};
  });
}"""


# Moves each control of an explorer to its last value, and counts the different pictures.
SWEEP = """async explorer => {
  const pictures = new Set();
  for (const control of [null, ...explorer.querySelectorAll("input, select")]) {
    if (control?.options) control.selectedIndex = control.length - 1;
    else if (control) control.value = control.value === control.max ? 0 : control.max;
    await explorer.update();
    pictures.add(explorer.querySelector(".ck-panels").innerHTML);
  }
  return pictures.size;
}"""


@pytest.fixture(scope="module")
def site(browser_program):
    subprocess.run([sys.executable, "-m", "coursekit", "build", COURSE], check=True)
    with listen(SITE.parent, 0) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/html/"
        server.shutdown()


@pytest.mark.parametrize("name", PAGES)
def test_every_page(site, visit, serious_violations, name):
    page = visit(f"{site}{name}.html", reduced_motion="reduce")
    page.evaluate("async () => { await window.MathJax?.startup?.promise }")
    for player in page.locator(".coursekit-player").all():
        runs = player.evaluate(SCRUB)
        assert any(run["pictures"] > 1 for run in runs)
        for run in runs:
            assert all(
                caption and not re.search(r"\bnan\b", caption) for caption in run["captions"]
            )
    for explorer in page.locator(".coursekit-explorer").all():
        assert explorer.evaluate(SWEEP) > 1
    expect(page.locator("mjx-merror, mjx-mtext[style*='color: red']")).to_have_count(0)
    expect(page.locator("article .math:not(:has(mjx-container))")).to_have_count(0)
    assert serious_violations(page, "article.bd-article") == []
    page.set_viewport_size(PHONE["viewport"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.parametrize("name", [name for name in PAGES if name.startswith("chapters/")])
def test_a_chapter_is_whole_and_light(site, name):
    html = (SITE / f"{name}.html").read_text(encoding="utf-8")
    assert html.count("<coursekit-player") >= 2
    assert html.count("<fieldset>") >= 4
    assert html.count("sd-dropdown ") >= 3
    assert "coursekit-source" in html
    assert "Run this live" in html
    assert len(gzip.compress(html.encode())) < 600_000


def test_no_page_names_a_local_path(site):
    for file in [*SITE.rglob("*.html"), SITE / "searchindex.js"]:
        text = file.read_text(encoding="utf-8")
        assert f"{COURSE}/" not in text, file
        assert "site-packages" not in text, file


def test_the_landing_page_shows_a_player_at_once_from_a_saved_folder(site, visit):
    page = visit((SITE / "index.html").as_uri(), viewport={"width": 1366, "height": 768})
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_in_viewport()
    page.get_by_label("Next frame").click()
    expect(page.locator(".ck-caption")).to_contain_text("weigh 7 in all")


def test_search_finds_a_chapter(site, visit):
    page = visit(f"{site}search.html?q=backtracking")
    expect(page.locator("#search-results")).to_contain_text("Gradient descent", timeout=60_000)


def test_the_phone_menu_opens_and_leads_to_a_chapter(site, visit):
    page = visit(f"{site}index.html", **PHONE)
    page.locator(".bd-header-article .primary-toggle").tap()
    page.locator("#pst-primary-sidebar-modal").get_by_role("link", name="16. AdaBoost").tap()
    expect(page.locator("article h1")).to_contain_text("AdaBoost")


def test_figures_follow_dark_mode(site, visit, serious_violations):
    page = visit(f"{site}chapters/05-gradient-descent.html", color_scheme="dark")
    ink = page.locator(".ck-panels text").first.evaluate("text => getComputedStyle(text).fill")
    assert min(map(int, re.findall(r"\d+", ink)[:3])) > 180
    page.get_by_role("radio").first.check()
    assert serious_violations(page, "article.bd-article") == []
