"""A chapter's deck, opened from a folder and driven by a remote control."""

import io

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

HEADINGS = ["Other matters", *["A derivation"] * 4, "Explore", "Explore", "Check yourself"]


@pytest.fixture
def deck(sample_site, visit):
    page = visit((sample_site / "chapters/01-sample.html").as_uri())
    page.goto(page.get_by_role("link", name="Slides").evaluate("link => link.href"))
    page.wait_for_selector(".ck-ready")
    return page


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def test_a_derivation_appears_line_by_line_and_its_prose_is_in_the_notes(deck):
    expect(deck.locator("section h2")).to_have_text(HEADINGS)
    press(deck, "PageDown PageDown")
    slide = deck.locator("section.present")
    rows = slide.locator("mjx-mtr:not(:has(mjx-mtr))")
    expect(rows.first).to_be_visible()
    expect(rows.last).to_be_hidden()
    press(deck, "PageDown")
    expect(rows.last).to_be_visible()
    expect(slide.locator(".ck-body")).not_to_contain_text("Only the notes")
    with deck.expect_popup() as speaker:
        press(deck, "s")
    expect(speaker.value.get_by_text("Only the notes")).to_be_visible(timeout=60_000)


def test_a_remote_control_steps_through_a_player_and_on_even_after_a_click(deck):
    press(deck, "n n n n")
    slide = deck.locator("section.present")
    for caption in ("slow 0", "slow 1", "slow 2", "fast 0", "fast 1"):
        expect(slide.locator(".ck-caption")).to_have_text(caption)
        press(deck, "PageDown")
    expect(slide).to_contain_text("up to its very end")
    press(deck, "PageUp")
    expect(slide.locator(".ck-caption")).to_have_text("fast 1")
    slide.get_by_role("button", name="slow").click()
    slide.get_by_role("slider").fill("0")
    press(deck, "PageDown")
    expect(slide.locator(".ck-caption")).to_have_text("slow 1")


def test_an_explorer_moves_and_a_question_gives_its_answer_on_request(deck):
    press(deck, "End p")
    deck.get_by_role("slider", name="count").press("ArrowRight")
    expect(deck.locator(".present .ck-caption")).to_contain_text("7 cats")
    press(deck, "PageDown")
    why = deck.locator(".present").get_by_text("It shrinks.")
    expect(why).to_be_attached()
    expect(why).to_be_hidden()
    press(deck, "PageDown")
    expect(why).to_be_visible()


def test_it_prints_a_page_for_each_slide(deck):
    pages = PdfReader(io.BytesIO(deck.pdf(prefer_css_page_size=True))).pages
    assert [page.extract_text().splitlines()[0] for page in pages[1:]] == HEADINGS
    assert "slow 1" in pages[4].extract_text()
    assert "Only the notes" not in pages[2].extract_text()
