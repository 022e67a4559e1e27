"""A chapter as it is read: on a phone, by keyboard, on paper and through the search."""

import io

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def read(sample_site, visit):
    def open_page(address="chapters/01-sample.html", **options):
        page = visit(f"{sample_site.as_uri()}/{address}", reduced_motion="reduce", **options)
        page.evaluate("async () => { await window.MathJax?.startup?.promise }")
        return page

    return open_page


def test_on_a_phone_wide_things_scroll_and_say_so(read):
    page = read(**PHONE)
    formula = page.locator("span.math.ck-more")
    expect(formula).to_have_count(1)
    expect(formula).to_have_css("overflow-x", "auto")
    formula.evaluate("box => box.scrollTo(box.scrollWidth, 0)")
    expect(formula).to_have_count(0)
    hint = "box => getComputedStyle(box, '::before').content"
    assert "Scroll" in page.locator(".pst-scrollable-table-container").evaluate(hint)


def test_on_a_phone_a_player_fits_and_the_drawer_closes(read):
    page = read(**PHONE)
    assert page.locator(".coursekit-player").bounding_box()["height"] < 667 - 60
    assert page.locator(".coursekit-explorer svg text").first.bounding_box()["height"] >= 10
    page.locator(".bd-header-article .secondary-toggle").tap()
    drawer = page.locator("#pst-secondary-sidebar-modal")
    drawer.get_by_role("link", name="Explore").tap()
    expect(drawer).to_be_hidden()
    expect(page.get_by_text("Which count is best?")).to_be_in_viewport()


def test_the_keyboard_reaches_a_player_at_once_and_answers_are_spoken(read):
    page = read()
    for key in ("Tab", "Tab", "Enter", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator(".coursekit-player .ck-caption")).to_have_text("slow 1")
    expect(page.locator("mjx-container[tabindex='0']")).to_have_count(0)
    expect(page.get_by_role("radio", name="minus x squared", exact=True)).to_be_attached()
    expect(page.get_by_role("radio", name="2 over c")).to_be_attached()


def test_paper_is_light_and_has_the_readers_frame_and_whole_lines(read):
    def printed():
        return " ".join(each.extract_text() for each in PdfReader(io.BytesIO(page.pdf())).pages)

    page = read(color_scheme="dark")
    caption, root = page.locator(".coursekit-player .ck-caption"), page.locator("html")
    page.evaluate("""addEventListener("beforeprint", () => {
      window.ink = getComputedStyle(document.querySelector("article p")).color })""")
    text = printed()
    assert all(words in text for words in ("slow 1", '"end"', "zeugma"))
    assert max(map(int, page.evaluate("ink.match(/\\d+/g)"))) < 80
    expect(caption).to_have_text("slow 0")
    expect(root).to_have_attribute("data-theme", "dark")
    page.get_by_role("slider", name="Frame").fill("2")
    assert "slow 2" in printed()
    expect(caption).to_have_text("slow 2")


def test_search_leads_to_the_section_that_defines_a_term(read):
    page = read("search.html?q=step+sizes")
    results = page.locator("#search-results li")
    expect(results.get_by_role("link")).to_contain_text(["A derivation", "Other matters"])
    expect(results.first).to_contain_text("step size η≤1/2 is")
    results.first.get_by_role("link").click()
    expect(page.locator("article mark")).to_have_text(["steps", "step", "size"])
    expect(page.locator("strong mark").first).to_be_in_viewport()

    expect(read("search.html?q=Regularisation").locator("mark")).to_have_text("regularization")
    expect(read("search.html?q=drawn+<b>").get_by_role("status")).to_contain_text("Nothing")
    page = read("search.html?q=zeug")
    page.locator("#search-results a").click()
    expect(page.locator("details mark")).to_be_visible()
