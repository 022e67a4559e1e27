"""The commands for assignments."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from coursekit.errors import CoursekitError

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("file", type=FILE)
@click.option("--assignment", help="Its name or folder, if FILE does not say.")
def check(file: Path, assignment: str | None) -> None:
    """Run the public tests on your notebook or script."""
    from coursekit.grading.checking import check_file

    marks = check_file(file, assignment)
    for mark in marks:
        click.echo(mark)
    tested = [mark.passed for mark in marks if not mark.form_only]
    click.echo(f"{sum(tested)} of {len(tested)} answers pass the public tests.")
    if not all(mark.passed for mark in marks):
        raise SystemExit(1)


@click.command()
@click.argument("folder", type=FOLDER)
def new(folder: Path) -> None:
    """Start a small assignment that works, in a new folder."""
    from coursekit.grading.new import new_assignment

    new_assignment(folder)
    click.echo(
        f"{folder} holds a working assignment. Edit instructor/solution.ipynb and the tests, "
        "then run `coursekit generate` and `coursekit prove` on it."
    )


@click.command()
@click.argument("assignment")
def generate(assignment: str) -> None:
    """Write an assignment's exercise.ipynb from its solution."""
    from coursekit.grading import handout
    from coursekit.grading.assignment import find_assignment

    found = find_assignment(assignment)
    handout.generate(found)
    click.echo(f"{found.exercise} is current.")


@click.command()
@click.argument("assignment")
@click.option("--seeds", default=3, type=click.IntRange(1), help="How many draws of inputs to try.")
def prove(assignment: str, seeds: int) -> None:
    """Test an assignment's tests on right and wrong answers."""
    from coursekit.grading import proof
    from coursekit.grading.assignment import find_assignment

    findings = proof.prove(find_assignment(assignment), range(seeds))
    for name, finding in findings.items():
        for line in [*(finding.faults or ["sound"]), *finding.notes]:
            click.echo(f"{name}: {line}")
    if any(finding.faults for finding in findings.values()):
        raise CoursekitError("The assignment is not ready to hand out.")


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
    release(found, out, students, seed or "")
    copies = f"a folder for each of {len(students)} students" if students else "one copy for all"
    click.echo(f"{out} holds {copies}.")


@click.command()
@click.argument("assignment")
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=FOLDER, required=True, help="The folder for grades and feedback.")
@_personal
@click.option("--sheet", type=FILE, help="A grade sheet from Moodle or Canvas, to fill in.")
@click.option("--column", help="The sheet's column for this assignment.")
@click.option("--jobs", type=click.IntRange(1), help="Papers at a time.  [default: cores, up to 8]")
@click.option("--disposable", is_flag=True, help="Grade even where code cannot be isolated.")
def grade(assignment: str, submissions: Path, out: Path, jobs: int | None, **options: Any) -> None:
    """Grade a folder or zip of notebooks and scripts."""
    from coursekit.grading.assignment import find_assignment
    from coursekit.grading.classroom.grading import grade_class

    found, workers = find_assignment(assignment), jobs or min(os.cpu_count() or 1, 8)
    for line in grade_class(found, submissions, out, workers=workers, **options):
        click.echo("".join(c if c.isprintable() else "?" for c in line))  # students name the files


@click.group()
def export() -> None:
    """Package an assignment for another platform."""


@export.command()
@click.argument("assignment")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="The zip to write.")
@_personal
def gradescope(assignment: str, out: Path | None, roster: Path | None, seed: str | None) -> None:
    """Write the autograder zip for Gradescope."""
    from coursekit.grading.assignment import find_assignment
    from coursekit.grading.classroom.platforms.gradescope import export

    found = find_assignment(assignment)
    out = out or Path(f"{found.name}-autograder.zip")
    export(found, out, _students(roster, seed), seed or "")
    click.echo(f"Upload {out} as the autograder. It holds the solution, so keep it private.")


COMMANDS: list[click.Command] = [check, new, generate, prove, release, grade, export]
