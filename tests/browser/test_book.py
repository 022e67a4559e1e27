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
CHAPTERS = [name for name in PAGES if name.startswith("chapters/")]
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


# Opens each slide with everything revealed, and names those that stick out or have tiny text.
MISFITS = """async () => {
  const found = [];
  for (const [number, slide] of Reveal.getSlides().entries()) {
    Reveal.slide(number);
    Reveal.navigateFragment(Infinity);
    slide.getBoundingClientRect(); // a layout, which asks for any font that is still missing
    await document.fonts.ready;
    const frame = slide.getBoundingClientRect();
    const parts = ".ck-part, .ck-panels > svg, .ck-caption, table, mjx-math, pre, fieldset";
    const outside = [...slide.querySelectorAll(parts)].some(part => {
      const box = part.getBoundingClientRect();
      const cut = part.matches("pre") && part.scrollWidth > part.clientWidth + 1;
      return cut || box.width && (box.left < frame.left || box.right > frame.right + 1
        || box.top < frame.top || box.bottom > frame.bottom + 1);
    });
    const smallest = Math.min(...[...slide.querySelectorAll(".ck-body :is(p, li, pre, td, .math)")]
      .map(text => parseFloat(getComputedStyle(text).fontSize)));
    if (outside || smallest < 12 || frame.bottom > innerHeight + 1) {
      found.push({slide: number + 1, heading: slide.querySelector("h2")?.textContent, smallest});
    }
  }
  return found;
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


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_is_whole_and_light(site, name):
    html = (SITE / f"{name}.html").read_text(encoding="utf-8")
    assert html.count("<coursekit-player") >= 2
    assert html.count("<fieldset>") >= 4
    assert html.count("sd-dropdown ") >= 3
    assert "coursekit-source" in html
    assert "Run this live" in html
    assert len(gzip.compress(html.encode())) < 600_000


@pytest.mark.parametrize("name", CHAPTERS)
def test_every_slide_fits_both_screens(site, visit, name):
    page = visit(f"{site}{name.replace('chapters/', 'slides/')}.html")
    page.wait_for_selector(".ck-ready")
    expect(page.locator("mjx-merror, .math:not(:has(mjx-container))")).to_have_count(0)
    for width, height in [(1920, 1080), (1024, 768)]:
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_function(f"Reveal.getConfig().height === {1280 * height // width}")
        assert page.evaluate(MISFITS) == []


def test_no_page_names_a_local_path(site):
    for file in [*SITE.rglob("*.html"), SITE / "searchindex.js", SITE / "_static/passages.js"]:
        text = file.read_text(encoding="utf-8")
        assert f"{COURSE}/" not in text, file
        assert "site-packages" not in text, file


def test_the_landing_page_shows_a_player_at_once_from_a_saved_folder(site, visit):
    page = visit((SITE / "index.html").as_uri(), viewport={"width": 1366, "height": 768})
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_in_viewport()
    page.get_by_label("Next frame").click()
    expect(page.locator(".ck-caption")).to_contain_text("weigh 7 in all")


@pytest.mark.parametrize(
    ("query", "chapter"),
    [("hinge", 10), ("subgradient", 7), ("learning+rate", 5), ("Regularisation", 2)],
)
def test_search_starts_with_the_chapter_that_teaches_a_term(site, visit, query, chapter):
    results = visit(f"{site}search.html?q={query}").locator("#search-results")
    expect(results.get_by_role("link").first).to_have_text(re.compile(rf"^{chapter}\. "))
    assert "\\" not in results.inner_text()


def test_on_a_phone_the_glossary_shows_its_meanings(site, visit):
    page = visit(f"{site}appendices/glossary.html", **PHONE)
    for cell in page.locator("#glossary tbody tr").first.locator("td").all():
        expect(cell).to_be_in_viewport(ratio=1)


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


def test_a_weight_on_a_marker_stays_dark_in_dark_mode(site, visit):
    page = visit(f"{site}index.html", color_scheme="dark")
    page.get_by_role("slider").press("End")
    expect(page.locator(".ck-moving text", has_text="6.33").first).to_have_css(
        "fill", "rgb(1, 1, 1)"
    )
