"""The files that students hand in: other formats, several at once, and unreadable ones."""

import io
import json
import zipfile

from coursekit.grading.reading.cells import MAX_CODE, MAX_FILE

WRONG = {"halve": "def halve(x):\n    return x"}


def test_a_notebook_in_format_3(grade, paper):
    cells = [{"cell_type": "code", "input": cell.source.splitlines(True)} for cell in paper()]
    assert grade({"old.ipynb": json.dumps({"worksheets": [{"cells": cells}]}).encode()}).score == 15


def test_a_paper_for_another_assignment_is_not_a_zero(grade, notebook):
    other = b"check = checker('thirds')\nby_hand = [9, 3]"
    for content in (b"print('hello')", other):
        result = grade({"hw.py": content})
        assert result.score is None
        assert "another assignment" in result.note
    assert grade({"last-week.py": other, "hw.ipynb": notebook()}).score == 15
    assert (
        grade({"hw.ipynb": notebook({"imports": "import numpy as np\nchecker('x')"})}).score == 15
    )


def test_a_helper_in_another_file_is_not_a_zero(grade, notebook):
    paper = notebook({"halve": "from tools import K\ndef halve(x):\n    return x / K"})
    result = grade({"hw.ipynb": paper, "tools.py": b"K = 2"})
    assert result.score is None
    assert "imports tools.py" in result.note
    assert grade({"hw.ipynb": notebook(), "tools.py": b"K = 2"}).score == 15


def test_the_untouched_notebook_scores_nothing(grade, assignment):
    assert grade({"exercise.ipynb": assignment.exercise.read_bytes()}).score == 0


def test_names_encodings_and_scripts(grade, notebook, paper):
    script = "\n\n".join(cell.source for cell in paper({"end": "été = 1\nby_hand = 0"}))
    windows = b"\xef\xbb\xbf" + script.replace("\n", "\r\n").encode()
    for name, content in {
        "hw (1).ipynb": notebook(),
        "Élève.IPYNB": b"\xef\xbb\xbf" + notebook().replace(b"\\n", b"\\r\\n"),
        "saved-as-script.py": notebook(),
        "hw.py": windows,
    }.items():
        assert grade({name: content}).score == 15, name
    assert grade({"typo.py": windows.replace(b"x < 1", b"x <")}).score == 7


def test_what_cannot_be_read_needs_review(grade, notebook):
    for files, cause in [
        ({"cut.ipynb": notebook()[:200]}, "not a whole notebook"),
        ({"list.ipynb": b"[1]"}, "not a whole notebook"),
        ({"deep.ipynb": b"[" * 10**5}, "not a whole notebook"),
        ({"hw.pdf": b"%PDF-1.7"}, "only hw.pdf"),
        ({"pdf.ipynb": b"%PDF-1.7\xff"}, "not a whole notebook"),
        ({"empty.py": b""}, "empty"),
        ({"big.ipynb": bytes(MAX_FILE + 1)}, "over 50 MB"),
        ({"long.py": b"#" * (MAX_CODE + 1)}, "characters of code"),
        ({"prose.py": b"not python at all\n" * 1100}, "syntax errors"),
        ({"hw.zip": b"PK"}, "cannot be read"),
        ({}, "No file"),
    ]:
        result = grade(files)
        assert result.score is None
        assert cause in result.note


def test_several_files(grade, notebook, assignment):
    blank = assignment.exercise.read_bytes()
    assert grade({"blank.ipynb": blank, "done.ipynb": notebook(), "a.pdf": b""}).score == 15
    rivals = grade({"v1.ipynb": notebook(WRONG), "v2.ipynb": notebook()})
    assert rivals.score is None
    assert "v1.ipynb: 14; v2.ipynb: 15" in rivals.for_staff
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("work/exercise.ipynb", notebook())
        archive.writestr("work/.ipynb_checkpoints/old.ipynb", notebook(WRONG))
    assert grade({"work.zip": content.getvalue()}).score == 15


def test_choosing_easier_numbers_earns_nothing(grade, notebook):
    result = grade({"hw.ipynb": notebook({"numbers": "start = 2  # given: do not change"})})
    assert result.score is None
    assert "(start) are not this student's" in result.note
