import pytest
from playwright.sync_api import expect

from coursekit import viz


def counting(frames, word="Frame", panels=1):
    def frame(i, ax, *others):
        ax.plot(i, 0, "o")
        return f"{word} {i}"

    return viz.View(lambda *axes: None, frame, frames, "A dot", panels, still=2)


@pytest.fixture
def show(visit, tmp_path):
    def open_display(display, **options):
        display.save(tmp_path / "page.html")
        return visit((tmp_path / "page.html").as_uri(), **options)

    return open_display


def test_buttons_keyboard_and_scrubber(show):
    page = show(viz.player(counting(5)))
    caption = page.locator(".ck-caption")
    expect(caption).to_have_text("Frame 0")
    page.get_by_label("Next frame").click()
    expect(caption).to_have_text("Frame 1")
    for key, frame in [("ArrowRight", 2), ("End", 4), ("ArrowRight", 4), ("ArrowLeft", 3)]:
        page.get_by_role("slider").press(key)
        expect(caption).to_have_text(f"Frame {frame}")
    page.get_by_role("slider").fill("1")
    page.get_by_label("Previous frame").press("Enter")
    expect(caption).to_have_text("Frame 0")


def test_play_runs_to_the_end_and_pause_holds(show):
    page = show(viz.player(counting(5)), has_touch=True)
    page.clock.install(time=0)
    page.clock.pause_at(600)
    page.get_by_text("Play").tap()
    page.get_by_text("Pause").tap()
    page.clock.run_for(20_000)
    expect(page.locator(".ck-caption")).to_have_text("Frame 1")
    page.get_by_text("Play").tap()
    page.clock.run_for(20_000)
    expect(page.locator(".ck-caption")).to_have_text("Frame 4")
    expect(page.get_by_text("Play")).to_be_visible()


def test_a_new_run_keeps_its_ending_and_text_stays_text(show):
    markup = "</script><!--<img src=x>"
    page = show(viz.player({"slow": counting(5), "<b>fast": counting(4, markup)}))
    page.get_by_role("slider").press("End")
    page.get_by_role("button", name="<b>fast").click()
    expect(page.locator(".ck-caption")).to_have_text(f"{markup} 0")
    expect(page.get_by_role("slider")).to_have_attribute("max", "3")
    page.get_by_role("button", name="slow").click()
    expect(page.locator(".ck-caption")).to_have_text("Frame 4")


@pytest.mark.parametrize(("width", "height", "least_text"), [(1920, 1080, 30), (1024, 768, 19)])
def test_it_fills_the_screen_and_obeys_a_remote_control(show, width, height, least_text):
    runs = dict.fromkeys(["slow", "fast"], counting(5, panels=3))
    page = show(viz.player(runs), viewport={"width": width, "height": height})
    page.get_by_label("Full screen").click()
    expect(page.locator(".ck-fit:fullscreen")).to_be_visible()
    boxes = [panel.bounding_box() for panel in page.locator(".ck-panels svg").all()]
    assert sum(box["width"] * box["height"] for box in boxes) > width * height / 2
    for text in (page.locator(".ck-caption"), page.get_by_text("fast", exact=True)):
        assert text.evaluate("text => parseFloat(getComputedStyle(text).fontSize)") >= least_text
    page.keyboard.press("Space")
    page.locator(".ck-panels").click()
    for key, frame in [("PageDown", 2), ("ArrowDown", 3), ("ArrowUp", 2), ("PageUp", 1)]:
        page.keyboard.press(key)
        expect(page.locator(".ck-fit:fullscreen .ck-caption")).to_have_text(f"Frame {frame}")


def test_without_javascript_the_still_shows_and_no_dead_control(show):
    page = show(viz.player({"slow": counting(5), "fast": counting(3)}), java_script_enabled=False)
    page.emulate_media(media="print")
    expect(page.locator("button:visible")).to_have_text(["slow"])
    page.emulate_media(media="screen")
    expect(page.locator(".ck-caption")).to_have_text("Frame 2")
    expect(page.locator("input")).to_be_hidden()


def test_the_quiz_explains_the_chosen_answer_alone(show):
    page = show(viz.quiz(viz.Question("1 + 1?", "two", "It adds.", {"one": "That multiplies."})))
    expect(page.get_by_text("It adds.")).to_be_hidden()
    page.get_by_label("one").check()
    expect(page.get_by_text("Not quite. That multiplies.")).to_be_visible()
    page.keyboard.press("ArrowDown")
    expect(page.get_by_text("Right. It adds.")).to_be_visible()
    expect(page.get_by_text("That multiplies.")).to_be_hidden()
