import re
import subprocess
import sys

import nbformat
import pytest
from pypdf import PdfReader

import coursekit
from coursekit.errors import CoursekitError
from coursekit.site.execution import fingerprint
from coursekit.site.repository import find_repository

EXPLORER = """
from coursekit import viz
def view(n):
    return viz.View(lambda ax: ax.plot([0, n]), lambda i, ax: f"Frame {i}", 3, "A line", still=1)
viz.explore(view, n=viz.Slider("n", 1, 3, 2))
"""


def build(course, *options):
    command = [sys.executable, "-m", "coursekit", "build", str(course), *options]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_failing_cell_fails_the_build_and_is_named(small_course):
    result = build(small_course("x = 1", "x / 0"))
    assert result.returncode == 1
    assert re.search(r"book.one\.ipynb, cell 3", result.stderr)
    assert "ZeroDivisionError" in result.stderr
    assert "sphinx" not in result.stderr


def test_a_broken_reference_fails_every_build_until_it_is_mended(small_course):
    course = small_course(text="See [this](missing.md) and [that](../exercises/none/work.ipynb).")
    for _ in range(2):
        result = build(course)
        assert result.returncode == 1
        assert re.search(r"one\.ipynb, cell 1.*missing", result.stderr)
        assert "exercises/none" in result.stderr
    assert build(small_course()).returncode == 0


def test_cells_run_again_only_when_their_output_could_change(small_course):
    code = "import warnings; warnings.warn('careful'); print('value', open('data.txt').read())"
    course = small_course(code)
    page = course / "_build/html/one.html"
    (course / "book/data.txt").write_text("alpha")
    assert "Running" in build(course).stdout
    assert "value alpha" in page.read_text(encoding="utf-8")

    assert "Running" not in build(small_course(code, text="New prose.")).stdout
    assert "New prose." in page.read_text(encoding="utf-8")

    (course / "book/data.txt").write_text("beta")
    build(course)
    html = page.read_text(encoding="utf-8")
    assert "value beta" in html
    assert "UserWarning" not in html
    assert "mybinder" not in html
    assert "executablebooks" not in html


def test_a_change_to_the_package_changes_the_fingerprint(tmp_path, monkeypatch):
    (tmp_path / "package/deep").mkdir(parents=True)
    monkeypatch.setattr(coursekit, "__file__", str(tmp_path / "package/__init__.py"))
    digests = []
    for rule in ("x - g", "x + g", "x - g"):
        (tmp_path / "package/deep/rule.py").write_text(rule)
        digests.append(fingerprint(tmp_path / "book"))
    assert digests[0] == digests[2] != digests[1]


def test_a_published_page_links_to_binder_and_hides_the_credential(small_course):
    course = small_course(EXPLORER, text="Do the [assignment](../exercises/one/exercise.ipynb).")
    (course / "exercises/one").mkdir(parents=True)
    (course / "exercises/one/exercise.ipynb").write_text("{}")
    settings = course / "_config.yml"
    url = 'url: "https://user:hunter2@github.com/owner/name.git"'
    settings.write_text(settings.read_text().replace('url: ""', url))
    assert build(course).returncode == 0
    html = (course / "_build/html/one.html").read_text(encoding="utf-8")
    binder = "https://mybinder.org/v2/gh/owner/name/HEAD?urlpath=lab/tree/"
    assert html.count(f"{binder}book/one.ipynb") == 2  # the button, and the explorer's link
    assert f"{binder}exercises/one/exercise.ipynb" in html
    assert 'href="https://github.com/owner/name"' in html
    files = [file for file in (course / "_build/html").rglob("*") if file.is_file()]
    assert not any(b"hunter2" in file.read_bytes() for file in files)


def test_launch_buttons_name_the_books_folder_and_a_branch(small_course, monkeypatch):
    course = small_course("1")
    with (course / "_config.yml").open("a") as settings:
        settings.write("launch_buttons:\n  notebook_interface: jupyterlab\n")
        settings.write(
            "  jupyterhub_url: https://hub.example\n  colab_url: https://colab.example\n"
        )
    assert build(course).returncode == 0  # with no address there is nothing to launch
    monkeypatch.setenv("GITHUB_REPOSITORY", "owner/name")
    monkeypatch.setenv("GITHUB_REF_NAME", "spring")
    assert build(course).returncode == 0
    html = (course / "_build/html/one.html").read_text(encoding="utf-8")
    assert "https://colab.example/github/owner/name/blob/spring/book/one.ipynb" in html
    assert re.search(r"git-pull\?[^\"]*lab/tree/name/book/one.ipynb&(amp;)?branch=spring", html)


def test_the_pdf_has_every_page_with_stills_maths_and_solutions(small_course, browser_program):
    text = "The slope is $\\frac{a}{b}$.\n\n:::{dropdown} Solution\nFolded words\n:::"
    course = small_course(EXPLORER + "viz.player(view(2))", text=text)
    assert build(course, "--pdf").returncode == 0
    pdf = course / "_build/book.pdf"
    home, chapter = (page.extract_text() for page in PdfReader(pdf).pages)
    assert "Step by Step" in home
    assert "Frame 1" in chapter
    assert "Folded words" in chapter
    assert "frac" not in chapter
    assert b"file://" not in pdf.read_bytes()


def test_a_folder_of_other_files_is_not_built_over(small_course, tmp_path):
    (tmp_path / "html").mkdir()
    (tmp_path / "html/index.html").write_text("mine")
    assert "no build made" in build(small_course(), "--out", str(tmp_path)).stderr
    assert (tmp_path / "html/index.html").read_text() == "mine"


@pytest.mark.parametrize(
    "url", ["git@github.com:owner/name.git", "https://github.com/owner/name/", ""]
)
def test_the_address_comes_from_the_setting_or_from_the_environment(url, monkeypatch):
    monkeypatch.setenv("GITHUB_REPOSITORY", "other/one" if url else "owner/name")
    monkeypatch.delenv("GITHUB_SERVER_URL", raising=False)
    assert find_repository(url, None).url == "https://github.com/owner/name"


@pytest.mark.parametrize("url", ["/home/someone/course", "file:///srv/a/b", "https://a.b/<i>/c"])
def test_an_address_that_is_not_on_the_web_is_refused(url):
    with pytest.raises(CoursekitError, match="web address"):
        find_repository(url, None)


def test_a_rebuild_drops_what_was_withdrawn_and_nothing_of_the_users(small_course, tmp_path):
    course = small_course("print('fresh', 6 * 7)", text="[Work](../exercises/a/work.ipynb)")
    course = course.rename(tmp_path / "cours d'été [1]")
    (course / "exercises/a").mkdir(parents=True)
    (course / "exercises/a/work.ipynb").write_text("{}")
    chapter, toc = course / "book/one.ipynb", course / "book/_toc.yml"
    notebook = nbformat.read(chapter, as_version=4)
    notebook.cells[1].outputs = [nbformat.v4.new_output("stream", text="saved long ago")]
    nbformat.write(notebook, chapter)
    out = tmp_path / "résultats"
    (out / "outputs").mkdir(parents=True)
    (out / "outputs/scores.json").write_text("mine")

    assert build(course, "--out", str(out)).returncode == 0
    html = (out / "html/one.html").read_text(encoding="utf-8")
    assert "fresh 42" in html
    assert "saved long ago" not in html
    assert {file.name for file in out.rglob("*.ipynb")} == {"one.ipynb", "work.ipynb"}

    chapter.unlink()
    toc.write_text("format: jb-book\nroot: index\n")
    (course / "book/index.md").write_text("# Home\n")
    assert build(course, "--out", str(out)).returncode == 0
    assert not list(out.glob("html/**/*.ipynb"))
    assert (out / "html/_sources/index.md").exists()
    assert [file.name for file in (out / "outputs").iterdir()] == ["scores.json"]


def test_interrupted_builds_do_not_block_a_preview_named_by_its_file(small_course, monkeypatch):
    from coursekit.site import build as building

    course = small_course(text="Some prose.")
    for folder in ("html/_static", "doctrees"):  # what a first interruption leaves
        (course / "_build" / folder).mkdir(parents=True)
    monkeypatch.setattr(building, "build_sphinx", lambda *_, **__: KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        building.build_site(course)
    assert build(course, "--only", "one.ipynb").returncode == 0
    assert "Some prose." in (course / "_build/html/one.html").read_text(encoding="utf-8")
