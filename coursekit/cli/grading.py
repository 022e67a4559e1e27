"""The commands for writing and checking assignments."""

from pathlib import Path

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
    if kept := handout.generate(found):
        click.echo(f"exercise.ipynb had been edited. That version is now {kept}.")
        click.echo(f"To change the assignment, edit {found.solution}.")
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


COMMANDS: list[click.Command] = [check, new, generate, prove]
