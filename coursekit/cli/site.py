"""The commands that build and show the book."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import click

from coursekit.course import find_course

course_argument = click.argument(
    "folder", type=click.Path(exists=True, file_okay=False, path_type=Path), default="."
)
quick_option = click.option(
    "--quick", is_flag=True, help="A draft: only the first control of each explorer moves."
)


@click.command()
@course_argument
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Instead of _build.")
@click.option("--only", multiple=True, metavar="TEXT", help="Preview the pages named like this.")
@click.option("--pdf", is_flag=True, help="Also print it to _build/book.pdf (needs Chromium).")
@click.option("--moodle", is_flag=True, help="Also export the quizzes as a Moodle question bank.")
@quick_option
def build(
    folder: Path, out: Path | None, only: tuple[str, ...], pdf: bool, moodle: bool, quick: bool
) -> None:
    """Build the book as a static site, in _build/html."""
    course = find_course(folder)
    from coursekit.site.build import build_site
    from coursekit.site.moodle import write_question_bank
    from coursekit.site.pdf import find_browser, print_book

    browser = find_browser() if pdf else None
    site = build_site(course, out, only, quick)
    click.echo(f"The site is in {site}")
    if moodle:
        click.echo(f"The question bank is {write_question_bank(site)}")
    if browser:
        click.echo(f"The PDF is {print_book(site, browser)}")


@click.command()
@course_argument
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--open/--no-open", "open_browser", default=True, help="Open it in a browser.")
@quick_option
def serve(folder: Path, port: int, open_browser: bool, quick: bool) -> None:
    """Build the book, serve it on localhost and open it."""
    import webbrowser

    from coursekit.site.serve import listen, showing_progress

    course = find_course(folder)
    # The port is taken first, so that nobody waits for a build only to hear that it is in use.
    with listen(course / "_build" / "html", port) as server:
        address = f"http://127.0.0.1:{server.server_port}/"
        with showing_progress(server):
            click.echo(f"Building the book, which takes a few minutes the first time: {address}")
            if open_browser:
                webbrowser.open(address)
            from coursekit.site.build import build_site

            build_site(course, quick=quick)
        click.echo(f"Serving the book at {address} (Ctrl+C stops it)")
        with suppress(KeyboardInterrupt):
            server.serve_forever()


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def lab(options: tuple[str, ...]) -> None:
    """Open the course in JupyterLab, which gets any OPTIONS."""
    os.chdir(find_course(Path()))
    from jupyterlab.labapp import LabApp

    # The loops compile while the student reads, so that a first fit does not wait for them.
    with subprocess.Popen([sys.executable, "-m", "coursekit.cli.warming"]) as warming:
        try:
            LabApp.launch_instance(["--LabApp.default_url=/lab/tree/book/index.ipynb", *options])
        finally:
            warming.terminate()


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--student", is_flag=True, help="Leave out solutions, hidden tests and publishing.")
def init(folder: Path, student: bool) -> None:
    """Lay out a copy of the course in FOLDER. No file is ever replaced."""
    from coursekit.site.layout import lay_out

    lay_out(folder, student)
    click.echo(f"The course is in {folder}. There, run `coursekit serve` or `coursekit lab`.")


COMMANDS: list[click.Command] = [build, serve, lab, init]
