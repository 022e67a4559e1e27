"""The `coursekit` command. Each subcommand imports what it needs, so that help is instant."""

import io
import sys
from typing import Any

import click

from coursekit.cli import classroom, grading, site
from coursekit.errors import CoursekitError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (CoursekitError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, commands=[*site.COMMANDS, *grading.COMMANDS, *classroom.COMMANDS])
@click.version_option(package_name="coursekit")
def main() -> None:
    """Read, publish and grade a course on classical machine learning."""
    # Redirected output on Windows is cp1252, which has no "−" and no "Ł".
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
