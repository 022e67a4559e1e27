"""The copy of an assignment that students get."""

import math
from pathlib import Path
from typing import Any

from coursekit.errors import CoursekitError
from coursekit.grading.assignment import SETTINGS, Assignment
from coursekit.grading.classroom.intake.roster import Student
from coursekit.grading.classroom.results.output import file_names, write_whole
from coursekit.grading.handout import check_cell, handout_cells, notebook_text
from coursekit.grading.numbers import CHOICE, choices, draw_numbers
from coursekit.grading.proof import require_gradable
from coursekit.grading.reading.cells import read_cells


def class_numbers(
    assignment: Assignment, students: list[Student], seed: str
) -> dict[str, dict[str, Any]]:
    """Each student's own numbers, under their name."""
    solution = read_cells(assignment.solution)
    return {
        student.name: draw_numbers(solution, seed, f"{assignment.name}\n{student.name.casefold()}")
        for student in students
    }


def public_files(assignment: Assignment) -> dict[str, bytes]:
    """Only these, by name: a stray copy of the solution in the folder must not go out."""
    paths = [assignment.folder / SETTINGS, assignment.public_tests, *assignment.data.rglob("*")]
    return {
        path.relative_to(assignment.folder).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file()
    }


def release(assignment: Assignment, out: Path, students: list[Student], seed: str) -> list[str]:
    """Write one copy in `out`, or a folder there for each student, and return any notices."""
    if assignment.folder.is_relative_to(out.resolve()):
        raise CoursekitError(f"{out} holds the solution. Choose another --out.")
    numbers = class_numbers(assignment, students, seed).values()
    require_gradable(assignment, numbers)
    folders = file_names([student.name for student in students])
    copies: dict[str, Any] = dict(zip(folders, numbers, strict=True)) or {"": None}
    shared, files = public_files(assignment), {}
    for folder, own in copies.items():
        notebook = notebook_text(handout_cells(assignment, own)).encode()
        for name, content in (shared | {assignment.exercise.name: notebook}).items():
            files[out / folder / name] = content
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise CoursekitError(
                f"{path} exists and differs, so nothing was written. Choose another --out."
            )
    for path, content in files.items():
        write_whole(path, content)
    return [
        f"{name} has {count} variants for {len(students)} students, so some have the same numbers. "
        "For more, lengthen a `ONE OF` list or add one."
        for name, count in _variants(assignment).items()
        if count < len(students)
    ]


def _variants(assignment: Assignment) -> dict[str, int]:
    """How many sets of numbers a question can have: those given between its check and the last."""
    cells = read_cells(assignment.solution)
    ends = {name: check_cell(cells, name) or len(cells) for name in assignment.all_questions}
    counts = {}
    for name, end in ends.items():
        start = max((other for other in ends.values() if other < end), default=0)
        lists = [text for cell in cells[start:end] for _, _, text in CHOICE.findall(cell.source)]
        if lists:
            counts[name] = math.prod(len(set(map(repr, choices(text)))) for text in lists)
    return counts
