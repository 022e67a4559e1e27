"""The book's quizzes as a question bank, in Moodle's XML format."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from bs4 import Tag

from coursekit.errors import CoursekitError
from coursekit.site.pages import Page


def write_question_bank(site: Path) -> Path:
    """Write moodle-questions.xml beside the site, with a category for each page's quizzes."""
    bank, book = Element("quiz"), Page(site, "index").title
    for file in sorted(site.rglob("*.html")):
        name = file.relative_to(site).with_suffix("").as_posix()
        if not name.startswith("slides/") and b"coursekit-quiz" in file.read_bytes():
            _add_page(bank, book, Page(site, name))
    if not len(bank):
        raise CoursekitError("The book has no quiz to export.")
    indent(bank)
    target = site.parent / "moodle-questions.xml"
    ElementTree(bank).write(target, encoding="UTF-8", xml_declaration=True)
    return target


def _add_page(bank: Element, book: str, page: Page) -> None:
    # A prediction is left out: it makes sense only beside its figure.
    questions = page.article.select(".coursekit-quiz:not(.ck-prediction) fieldset")
    if questions:
        # A slash separates categories, and two stand for a slash in a name.
        path = "/".join(title.strip("/").replace("/", "//") for title in (book, page.title))
        _text(SubElement(bank, "question", type="category"), "category", f"$course$/top/{path}")
    for number, fieldset in enumerate(questions, start=1):
        legend = fieldset.select("legend")[0]
        question = SubElement(bank, "question", type="multichoice")
        _text(question, "name", f"{page.title}, question {number}")
        _text(question, "questiontext", re.sub(r"^\d+\. ", "", _html(legend)), format="html")
        SubElement(question, "single").text = "true"
        SubElement(question, "shuffleanswers").text = "true"
        for choice in fieldset.select(".ck-choice"):
            percent = "100" if "ck-right" in choice["class"] else "0"
            label, why = choice.select("label > span")[0], choice.select(":scope > p")[0]
            answer = _text(question, "answer", _html(label), fraction=percent, format="html")
            _text(answer, "feedback", _html(why), format="html")


def _html(tag: Tag) -> str:
    """Formulas stay as LaTeX in round brackets, which Moodle's MathJax filter typesets."""
    for formula in tag.select("span"):
        formula.unwrap()
    return tag.decode_contents()


def _text(parent: Element, name: str, text: str, **attributes: str) -> Element:
    element = SubElement(parent, name, attributes)
    SubElement(element, "text").text = text
    return element
