"""An instructor's own edition: cut, renamed, exported, and with cells of their own."""

import subprocess
import sys
from xml.etree import ElementTree

from bs4 import BeautifulSoup

QUIZ = r"""
from coursekit import viz
viz.quiz(viz.Question("Is $a < b$ & **so** on?", "Yes ]]>", "Since $a^2$.", {"<No>": "It is."}))
"""
PREDICTION = 'viz.prediction(viz.Question("Where to?", "Up", "It climbs.", {"Down": "No."}))'
INTERACT = """
from ipywidgets import interact

@interact(n=(1, 13))
def show(n):
    print("six times it is", 6 * n)
"""


def build(course, *options):
    command = [sys.executable, "-m", "coursekit", "build", str(course), *options]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def page(course, name):
    html = (course / f"_build/html/{name}.html").read_text(encoding="utf-8")
    return BeautifulSoup(html, "html.parser")


def test_a_course_is_released_week_by_week_under_its_own_name(small_course):
    course = small_course("print(1)", text="Next comes [week *two*](chapters/two.md#more).")
    (course / "book/chapters").mkdir()
    (course / "book/chapters/two.md").write_text("# Two\n\n## More\n\nUnreleased words.\n")
    settings, toc = course / "_config.yml", course / "book/_toc.yml"
    week_one = toc.read_text()
    build(course)
    assert "Next comes week two." in page(course, "one").article.get_text()
    assert not page(course, "one").select("article a[href*=two]")

    toc.write_text(f"{week_one}- file: chapters/two\n")
    text = settings.read_text().replace("Machine Learning, Step by Step", "Data <and> Models")
    settings.write_text(text.replace("the coursekit developers", "R&D <staff>"))
    assert "Running" not in build(course)
    assert page(course, "one").select("article a[href='chapters/two.html#more']")
    assert page(course, "index").article.h1.contents[0] == "Data <and> Models"
    for name in ("one", "slides/two"):
        assert "Data <and> Models" in page(course, name).body.get_text()
        assert "R&D <staff>" in page(course, name).body.get_text()

    toc.write_text(week_one)
    build(course)
    assert not page(course, "one").select("a[href*=two]")
    files = [file for file in (course / "_build/html").rglob("*") if file.is_file()]
    assert not [file for file in files if b"Unreleased words" in file.read_bytes()]


def test_quizzes_become_a_moodle_question_bank(small_course):
    course = small_course(QUIZ, PREDICTION)
    build(course, "--moodle")
    bank = ElementTree.parse(course / "_build/moodle-questions.xml").getroot()
    # These are the paths that Moodle's question/format/xml/format.php reads.
    category, question = bank
    assert (bank.tag, category.get("type"), question.get("type")) == (
        "quiz",
        "category",
        "multichoice",
    )
    assert category.findtext("category/text") == "$course$/top/Machine Learning, Step by Step/One"
    assert question.findtext("name/text") == "One, question 1"
    assert (
        question.findtext("questiontext/text") == r"Is \(a &lt; b\) &amp; <strong>so</strong> on?"
    )
    answers = {
        answer.findtext("text"): (answer.get("fraction"), answer.findtext("feedback/text"))
        for answer in question.iter("answer")
    }
    assert answers == {
        "Yes ]]&gt;": ("100", r"<b>Right.</b> Since \(a^2\)."),
        "&lt;No&gt;": ("0", "<b>Not quite.</b> It is."),
    }


def test_an_interact_cell_shows_its_first_result_and_warns(small_course):
    course = small_course(INTERACT)
    assert "cell 2: a widget needs a kernel" in build(course)
    text = page(course, "one").article.get_text()
    assert "six times it is 42" in text
    assert "work only in Jupyter" in text
