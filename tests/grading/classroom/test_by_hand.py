"""Marking written answers: on the page in Chromium, and through its server."""

import base64
import json
import shutil
from http.client import HTTPConnection
from threading import Thread

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from coursekit.grading.classroom.by_hand.server import MarkingServer
from coursekit.grading.classroom.by_hand.session import Session
from coursekit.grading.classroom.grader import Result
from coursekit.grading.classroom.platforms.gradescope import results_json
from coursekit.grading.classroom.results.record import load_record
from coursekit.grading.marking import Mark

MARKUP = "<script>document.title = 'ran'</script><img src=x onerror=\"document.title = 'ran'\">"
SVG = (
    "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9' "
    "onload=\"top.document.title = 'ran'\"/>"
)


@pytest.fixture
def session(grade, saved, essay, written, tmp_path):
    saved("in/annabel.ipynb", essay("It shrinks."))
    saved("in/boris.ipynb", essay("It   shrinks.\n"))
    paper = json.loads(essay(MARKUP))
    paper["cells"][-2]["attachments"] = {
        "a.svg": {"image/svg+xml": base64.b64encode(SVG.encode()).decode()}
    }
    saved("in/cyrus.ipynb", json.dumps(paper))
    assert grade(folder=written.folder) == {"annabel": "", "boris": "", "cyrus": ""}
    return Session(tmp_path / "out", load_record(tmp_path / "out"))


@pytest.fixture
def server(session):
    with MarkingServer(session, 0) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def answers(session):
    return sorted(session.overview()["questions"][0]["answers"], key=lambda one: -one["count"])


def test_unmarked_work_is_not_0_and_a_mark_follows_its_answer(
    session, grade, saved, essay, written, table
):
    assert table("out/grades.csv")["boris"]["status"] == "needs marking"
    saved("out/marks.csv", "student;question;mark;comment;who\nboris;halve;0,5;Untidy;TA\n")
    same, other = answers(session)
    session.save(same["id"], 2.5, "=Good")
    session.save(other["id"], 1, "")
    assert (session.folder / "marks.csv").read_text().splitlines()[1:4] == [
        "boris;halve;0,5;Untidy;TA",
        "annabel;why;2,5;'=Good",
        "boris;why;2,5;'=Good",
    ]
    saved("in/annabel.ipynb", essay("It shrinks.", {"halve": "halve = abs"}))
    saved("in/cyrus.ipynb", essay("Second thoughts."))
    assert grade(folder=written.folder) == {"annabel": "16.5", "boris": "17", "cyrus": ""}
    session = Session(session.folder, load_record(session.folder))
    changed = answers(session)[1]
    assert (changed["stale"], changed["mark"]) == (True, None)
    session.save(changed["id"], 1, "")
    assert grade(folder=written.folder)["cyrus"] == "16"


def test_the_command_writes_the_grades_when_it_is_stopped(session, command, table, monkeypatch):
    def mark_and_stop(server):
        server.session.save(answers(server.session)[0]["id"], 4, "")
        raise KeyboardInterrupt

    monkeypatch.setattr(MarkingServer, "serve_forever", mark_and_stop)
    assert "To mark by hand: 1" in command("mark", session.folder, "--no-open", "--port", 0)
    assert [row["score"] for row in table("out/grades.csv").values()] == ["19", "19", ""]


def test_an_assignment_with_no_tests(grade, saved, essay, written, tmp_path):
    folder = shutil.copytree(written.folder, tmp_path / "project")
    settings = 'format = 2\nname = "halves"\n[questions]\nwhy = { marks = 5, manual = true }'
    (folder / "assignment.toml").write_text(settings)
    saved("in/ann.ipynb", essay("It shrinks."))
    saved("in/bo.pdf", "%PDF")
    assert grade(folder=folder) == {"ann": "", "bo": ""}
    assert "Needs review: bo" in grade.said and "To mark by hand: 1" in grade.said
    saved("out/marks.csv", "student,question,mark\nann,why,4\nbo,why,2")
    assert grade(folder=folder) == {"ann": "4", "bo": "2"}


def test_only_the_marking_page_is_served(server, session):
    def post(secret=server.secret, mark=1, **headers):
        connection = HTTPConnection(*server.server_address)
        body = json.dumps({"id": answers(session)[0]["id"], "mark": mark, "comment": ""})
        connection.request("POST", f"/{secret}/mark", body, headers)
        return connection.getresponse().status

    assert server.server_address[0] == "127.0.0.1"
    assert post(secret="guess") == post(Origin="null") == post(Host="course.invalid") == 403
    assert post(mark=6) == post(mark=float("nan")) == 409
    assert post(mark="1") == 400
    assert answers(session)[0]["mark"] is None
    assert post(Origin=f"http://{server.host}") == 200
    assert answers(session)[0]["mark"] == 1


def test_marking_with_the_keys(browser_program, server, session, table):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser_program).new_page()
        expect.set_options(timeout=60_000)
        problems, replies = [], []
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("response", lambda response: replies.append(response))
        page.goto(server.address)
        expect(page.locator("#progress")).to_have_text("0 of 3 papers marked")
        expect(page.locator("#text")).to_have_text("Say why.")
        assert not any("annabel" in reply.text() for reply in replies)
        if "the same in 2 papers" not in page.inner_text("#position"):
            page.keyboard.press("ArrowRight")
        page.keyboard.type("13cAlmost.")
        expect(page.locator("#status")).to_have_text("Saved")
        row = table("out/marks.csv")["boris"]
        assert row["mark"] == "2.5"
        assert row["comment"] == "Says that it shrinks. [+3] Confuses signs. [−0.5]Almost."

        page.keyboard.press("Enter")
        expect(page.locator("#answer pre")).to_have_text(MARKUP)
        expect(page.locator("#answer img")).to_have_js_property("naturalWidth", 9)
        page.fill("[name=text]", "Off the subject.")
        page.fill("[name=marks]", "0.5")
        page.keyboard.press("Enter")
        expect(page.locator("#rubric label")).to_have_count(4)

        page.route("**/mark", lambda route: route.abort())  # as if the server had died
        page.keyboard.press("4")
        expect(page.locator("#status")).to_contain_text("Not saved")
        assert "cyrus" not in table("out/marks.csv")
        page.unroute("**/mark")
        page.reload()
        expect(page.locator("#status")).to_have_text("Saved")
        expect(page.locator("#rubric input").last).to_be_checked()
        assert table("out/marks.csv")["cyrus"]["mark"] == "0.5"

        assert Axe().run(page).violations_count == 0
        assert (page.title(), problems) == ("Marking", [])


def test_gradescope_leaves_written_questions_to_its_own_marking(written, command, tmp_path):
    said = command("export", "gradescope", written.folder, "--out", tmp_path / "a.zip")
    assert "15 points, and enable manual grading for why (5)" in said
    results = results_json(written, Result([Mark("by_hand", 2, 4)]))
    assert results["output"] == "Not marked yet: why."
    assert [(test["score"], test["max_score"]) for test in results["tests"]] == [(0, 0), (2, 4)]
