"""The commands for running a class."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from coursekit.cli.grading import FILE, FOLDER
from coursekit.errors import CoursekitError

NEW_FILE = click.Path(dir_okay=False, path_type=Path)
EXISTING = click.Path(exists=True, path_type=Path)


def _say(lines: list[str]) -> None:
    for line in lines:
        click.echo("".join(c if c.isprintable() else "?" for c in line))  # students name the files


def _students(roster: Path | None, seed: str | None) -> list[Any]:
    from coursekit.grading.classroom.intake.roster import read_roster

    if roster and not seed:
        raise CoursekitError("--roster needs a secret --seed. Keep it: grading needs it too.")
    return read_roster(roster) if roster else []


def _personal(command: Callable[..., None]) -> Callable[..., None]:
    """The options that give each student their own numbers."""
    roster = click.option("--roster", type=FILE, help="A CSV file, or a list, of the students.")
    seed = click.option(
        "--seed", envvar="COURSEKIT_SEED", help="The secret that decides each student's numbers."
    )
    return roster(seed(command))


@click.command()
@click.argument("assignment")
@click.option("--out", type=FOLDER, help="Where to write it.  [default: release/NAME]")
@_personal
def release(assignment: str, out: Path | None, roster: Path | None, seed: str | None) -> None:
    """Write the students' copy, with no solution or hidden test."""
    from coursekit.grading.assignment import find_assignment
    from coursekit.grading.classroom.release import release

    found, students = find_assignment(assignment), _students(roster, seed)
    out = out or Path("release", found.name)
    _say(release(found, out, students, seed or ""))
    copies = f"a folder for each of {len(students)} students" if students else "one copy for all"
    click.echo(f"{out} holds {copies}.")


@click.command()
@click.argument("assignment")
@click.argument("submissions", type=EXISTING, nargs=-1, required=True)
@click.option("--out", type=FOLDER, required=True, help="The folder for grades and feedback.")
@_personal
@click.option("--sheet", type=FILE, help="A grade sheet from Moodle or Canvas, to fill in.")
@click.option("--column", help="The sheet's column for this assignment.")
@click.option("--jobs", type=click.IntRange(1), help="Papers at a time.  [default: cores, up to 8]")
@click.option("--disposable", is_flag=True, help="Grade even where code cannot be isolated.")
def grade(
    assignment: str, submissions: list[Path], out: Path, jobs: int | None, **options: Any
) -> None:
    """Grade folders or zips of notebooks and scripts.

    Give several downloads in the order of time. Run it again after you change marks.csv,
    deadline.toml or extensions.csv in --out.
    """
    from coursekit.grading.assignment import find_assignment
    from coursekit.grading.classroom.grading import grade_class

    found, workers = find_assignment(assignment), jobs or min(os.cpu_count() or 1, 8)
    _say(grade_class(found, submissions, out, workers=workers, **options))


@click.command()
@click.argument("results", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), default=8001, show_default=True)
@click.option("--open/--no-open", "open_browser", default=True, help="Open it in a browser.")
def mark(results: Path, port: int, open_browser: bool) -> None:
    """Mark written answers and figures, one question across the class."""
    import webbrowser

    from coursekit.grading.classroom.by_hand.server import mark_by_hand

    def announce(address: str) -> None:
        click.echo(f"Mark at {address} and press Ctrl+C here to finish.")
        if open_browser:
            webbrowser.open(address)

    _say(mark_by_hand(results, port, announce))


def _weights(context: Any, option: Any, values: list[str]) -> dict[str, float]:
    from coursekit.grading.classroom.tables import number

    weights = {}
    for value in values:
        name, _, text = value.rpartition("=")
        if not name or (weight := number(text.removesuffix("%"))) is None:
            raise click.BadParameter(f"write NAME=NUMBER, such as exam=3, not {value!r}.")
        weights[name] = weight
    return weights


@click.command()
@click.argument("results", type=EXISTING, nargs=-1, required=True)
@click.option("--out", type=NEW_FILE, required=True, help="The CSV file. A page goes beside it.")
@click.option(
    "--weight",
    "weights",
    multiple=True,
    callback=_weights,
    metavar="NAME=NUMBER",
    help="An assignment's weight.  [default: 1]",
)
@click.option("--drop", type=click.IntRange(0), default=0, help="How many of the lowest to drop.")
@click.option(
    "--never-drop", multiple=True, metavar="NAME", help="An assignment that always counts."
)
@click.option("--missing-as-zero", is_flag=True, help="Count work that was not handed in as 0.")
def gradebook(results: list[Path], out: Path, missing_as_zero: bool, **rule: Any) -> None:
    """Total a term, from folders of results and files of scores."""
    from coursekit.grading.classroom.term.gradebook import write_gradebook
    from coursekit.grading.classroom.term.totals import Rule

    _say(write_gradebook(results, out, Rule(**rule), missing_as_zero))


@click.group()
def export() -> None:
    """Package an assignment for another platform."""


@export.command()
@click.argument("assignment")
@click.option("--out", type=NEW_FILE, help="The zip to write.")
@click.option("--deadline", type=FILE, help="A deadline.toml with the rule for late work.")
@_personal
def gradescope(
    assignment: str, out: Path | None, deadline: Path | None, roster: Path | None, seed: str | None
) -> None:
    """Write the autograder zip for Gradescope."""
    from coursekit.grading.assignment import find_assignment
    from coursekit.grading.classroom.platforms.gradescope import export

    found = find_assignment(assignment)
    out = out or Path(f"{found.name}-autograder.zip")
    export(found, out, _students(roster, seed), seed or "", deadline)
    click.echo(f"Upload {out} as the autograder. It holds the solution, so keep it private.")
    if found.manual:
        points = sum(question.marks for question in found.questions.values())
        manual = ", ".join(
            f"{name} ({question.marks:g})" for name, question in found.manual.items()
        )
        click.echo(
            f"Give the autograder {points:g} points, and enable manual grading for {manual}."
        )


COMMANDS: list[click.Command] = [release, grade, mark, gradebook, export]
