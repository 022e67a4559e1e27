"""Explorers on the site, where there is no kernel."""

import shutil
from threading import Thread

from playwright.sync_api import expect

from coursekit.site.progress import PROGRESS
from coursekit.site.serve import listen, showing_progress


def test_an_explorer_loads_late_and_moves_in_a_saved_folder(sample_site, visit, tmp_path):
    site = shutil.copytree(sample_site, tmp_path / "a stick")
    (grid,) = site.glob("_static/grids/*.js")
    hidden = grid.rename(grid.with_suffix(".away"))
    address = (site / "chapters/01-sample.html").as_uri()
    # A request for the missing file would be logged as an error, which fails a strict visit.
    expect(visit(address).get_by_role("slider", name="count")).to_be_enabled()

    page = visit(address, strict=False, has_touch=True).locator(".coursekit-explorer")
    caption, count = page.locator(".ck-caption"), page.get_by_role("slider", name="count")
    expect(caption).to_contain_text("2 cats at 0.1,")
    count.press("ArrowRight")
    expect(caption).to_contain_text("could not be loaded")
    hidden.rename(grid)
    page.get_by_label("word").select_option("<b>dogs")
    expect(caption).to_contain_text("7 <b>dogs at 0.1,")
    page.get_by_role("slider", name="rate").click(position={"x": 2, "y": 15})
    count.tap(position={"x": 2, "y": 15})
    expect(caption).to_contain_text("-1 <b>dogs at 0.005")
    expect(page.locator(".ck-settings b")).to_have_text(["−1", "0.005"])
    expect(count).to_have_attribute("aria-valuetext", "−1")
    expect(page.get_by_role("img", name="A picture of -1")).to_contain_text("drawn -1")


def test_serve_shows_its_progress_and_then_the_page_that_was_asked_for(tmp_path, visit):
    (tmp_path / "one.html").write_text('<link rel="icon" href="data:,"><h1>The chapter</h1>')
    with listen(tmp_path, 0) as server:
        with showing_progress(server):
            page = visit(f"http://127.0.0.1:{server.server_port}/one.html")
            PROGRESS.report("Running one.ipynb (1 of 4)", 0.25)
            expect(page.get_by_role("status")).to_have_text("Running one.ipynb (1 of 4)")
            expect(page.get_by_role("progressbar")).to_have_attribute("value", "0.25")
        Thread(target=server.serve_forever, daemon=True).start()
        expect(page.get_by_role("heading")).to_have_text("The chapter")
        server.shutdown()
