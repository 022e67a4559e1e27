"""The pages of results. They hold no script, and everything that students wrote stays text."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader

from coursekit.grading.classroom.intake.deadlines import describe

_PAGES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    trim_blocks=True,
)
_PAGES.filters["g"] = lambda value: f"{round(value, 2):g}"
_PAGES.filters["mean"] = lambda values: sum(values) / len(values)
_PAGES.filters["lateness"] = describe


def render(template: str, **values: Any) -> bytes:
    """The page, as the content of a file."""
    return _PAGES.get_template(template).render(**values).encode(errors="replace")


def histogram(percentages: list[float]) -> list[int]:
    """How many lie in each tenth of the scale. The last tenth includes 100."""
    tenths = [min(int(round(value, 6) // 10), 9) for value in percentages]
    return [tenths.count(tenth) for tenth in range(10)]
