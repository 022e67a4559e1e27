"""The autograder zip for Gradescope, and the program that runs inside it."""

import ast
import io
import json
import re
import sys
import zipfile
from importlib.metadata import distributions, packages_distributions, requires
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import coursekit
from coursekit.errors import CoursekitError
from coursekit.grading.assignment import Assignment, load_assignment
from coursekit.grading.classroom.grader import Result, open_grader
from coursekit.grading.classroom.intake.deadlines import (
    DEADLINE,
    Deadline,
    Timing,
    describe,
    read_deadline,
)
from coursekit.grading.classroom.intake.matching import ClassList
from coursekit.grading.classroom.intake.roster import Student
from coursekit.grading.classroom.intake.submissions import File, Submission, is_clutter
from coursekit.grading.classroom.recording import best_result
from coursekit.grading.classroom.release import class_numbers, public_files
from coursekit.grading.classroom.results.output import write_whole
from coursekit.grading.reading.cells import read_cells
from coursekit.grading.suite import with_suite

_IMAGE = {"sys_platform": "linux", "platform_machine": "x86_64"}

_SETUP = """#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
engine="${COURSEKIT_ENGINE:-/opt/coursekit}"

# The base image's own Python may be too old, so uv finds or fetches this one.
if ! command -v uv >/dev/null; then
    python3 -m pip --version >/dev/null 2>&1 || { apt-get update; apt-get install -y python3-pip; }
    python3 -m pip install --target "$engine/uv" uv
    PATH="$engine/uv/bin:$PATH"
fi
UV_PYTHON_INSTALL_DIR="$engine/python" uv venv --python PYTHON_VERSION "$engine/venv"
uv pip install --compile-bytecode --python "$engine/venv/bin/python" -r requirements.txt
cp -r coursekit "$("$engine/venv/bin/python" -c 'import site; print(site.getsitepackages()[0])')"

# Grade the solution once: a fault shows now, and Numba's cache is ready for the students.
NUMBA_CPU_NAME=generic "$engine/venv/bin/python" -P -m MODULE "$PWD"
"""

_RUN = """#!/usr/bin/env bash
root="$(cd "$(dirname "$0")" && pwd)"
[ -d "$root/submission" ] || root="$(dirname "$root")"
mkdir -p "$root/results"
# Where there is no Landlock, answers run as another user, and these permissions keep them out.
chmod 700 "$root/source" "$root/results" "$root/submission"
chmod 600 "$root/submission_metadata.json" 2>/dev/null
echo '{"score": 0, "output": "NOT GRADED: the autograder did not finish. Tell your instructor."}' \\
    >"$root/results/results.json"
NUMBA_CPU_NAME=generic "${COURSEKIT_ENGINE:-/opt/coursekit}/venv/bin/python" -P \\
    -m MODULE "$root/source" "$root"
exit 0
"""


def export(
    assignment: Assignment,
    out: Path,
    students: list[Student],
    seed: str,
    deadline: Path | None = None,
) -> None:
    """Write the zip. It holds this package and this assignment, and no other solution."""
    if out.exists():
        raise CoursekitError(f"{out} exists already. Remove it, or choose another --out.")
    if not assignment.questions:
        raise CoursekitError(
            f"{assignment.name} has no tests. Use Gradescope's manual grading alone."
        )
    files = {f"assignment/{name}": content for name, content in public_files(assignment).items()}
    for path in filter(Path.is_file, (assignment.solution, assignment.hidden_tests)):
        files[f"assignment/instructor/{path.name}"] = path.read_bytes()
    if deadline:
        read_deadline(deadline)  # a fault in it must show here, and not to each student
        files[DEADLINE] = deadline.read_bytes()
    package = Path(coursekit.__file__).parent
    for path in filter(Path.is_file, package.rglob("*")):
        name = path.relative_to(package).as_posix()
        if not (name.startswith("_course/") or is_clutter(name)):
            files[f"coursekit/{name}"] = path.read_bytes()
    files["requirements.txt"] = "\n".join([*_requirements(assignment), ""]).encode()
    numbers = class_numbers(assignment, students, seed)
    roster = [[s.name, sorted(s.aliases), s.email, repr(numbers[s.name])] for s in students]
    files["students.json"] = json.dumps(roster).encode()
    scripts = {"setup.sh": _SETUP, "run_autograder": _RUN}
    for name, script in scripts.items():
        python = "{}.{}".format(*sys.version_info)
        files[name] = script.replace("PYTHON_VERSION", python).replace("MODULE", __name__).encode()
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the permissions count
            entry.external_attr = (0o100755 if name in scripts else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    write_whole(out, content.getvalue())


def _requirements(assignment: Assignment) -> list[str]:
    """All that coursekit installs for a student, and all that the assignment imports besides.

    Each is pinned to the version that is installed here, if it is.
    """
    needed = [Requirement(line) for line in requires("coursekit") or []]
    names = {need.name for need in needed if not need.marker or need.marker.evaluate(_IMAGE)}
    tests = [path for path in (assignment.public_tests, assignment.hidden_tests) if path.is_file()]
    code = "\n".join(
        c.source for p in (assignment.solution, *tests) for c in read_cells(p) if c.is_code
    )
    providers = packages_distributions()
    for module in set(re.findall(r"^ *(?:import|from) (\w+)", code, re.MULTILINE)):
        if module not in (*names, "coursekit", "xgboost"):  # XGBoost's name depends on the system
            names.update(providers.get(module, []))
    installed = {canonicalize_name(found.name): found.version for found in distributions()}
    return [
        f"{name}=={installed[name]}" if name in installed else name
        for name in sorted(set(map(canonicalize_name, names)))
    ]


def _test(
    name: str, score: float, top: float, passed: bool, output: str, shown: str
) -> dict[str, Any]:
    return {
        "name": name,
        "score": score,
        "max_score": top,
        "status": "passed" if passed else "failed",
        "output": output,
        "output_format": "text",
        "visibility": shown,
    }


def results_json(assignment: Assignment, result: Result) -> dict[str, Any]:
    """Students see the public tests at once, and their marks when grades are published."""
    if result.score is None:  # Gradescope insists on a number
        why = _test("For review", 0, 0, False, result.explanation, "hidden")
        return {"score": 0, "output": f"NOT GRADED, needs review. {result.note}", "tests": [why]}
    unchecked = with_suite(
        assignment, lambda suite: list(filter(suite.form_only, assignment.questions)), hidden=False
    )
    tests = []
    for mark in result.marks:
        name, public, feedback = mark.question, mark.passed or mark.hidden, mark.feedback
        if name not in unchecked:
            shown = "" if public else feedback
            tests.append(_test(f"{name}: public tests", 0, 0, public, shown, "visible"))
        tests.append(
            _test(name, mark.score, mark.max_score, mark.passed, feedback, "after_published")
        )
    later = ", ".join([*unchecked, *assignment.manual])
    note = f"{result.note} Not marked yet: {later}." if later else result.note
    return {"output": note.strip(), "tests": tests}


def late_tests(
    metadata: dict[str, Any], deadline: Deadline, top: float, earned: float
) -> list[dict[str, Any]]:
    """The deduction for lateness, if any. A group has the latest of its members' due dates."""
    common = metadata.get("assignment", {})
    dates = [
        (user.get("assignment") or common).get("due_date") for user in metadata.get("users") or [{}]
    ]
    timings = [Timing(metadata.get("created_at", ""), due=due or "") for due in dates]
    if not (days := min(deadline.days_late(timing) or 0 for timing in timings)):
        return []
    lost = min(round(deadline.share_lost(days) * top, 6), earned)
    rule = f"{deadline.share_lost(days):.0%} of the top score is deducted."
    said = f"It was handed in {describe(days)}. {rule if deadline.deducts else ''}".strip()
    # The deduction stops at what was earned, so it would give the score away.
    return [
        _test("Late", 0, 0, False, said, "visible"),
        _test("Deduction", -lost, 0, not lost, "", "after_published"),
    ]


def _own_numbers(source: Path, users: list[dict[str, Any]]) -> list[dict[str, Any]] | None:
    """The numbers of each of these users who is on the roster, or None if all have the same."""
    roster = {
        Student(name, frozenset(aliases), email=email): ast.literal_eval(numbers)
        for name, aliases, email, numbers in json.loads((source / "students.json").read_bytes())
    }
    if not any(roster.values()):
        return None
    everyone, numbers = ClassList(roster), []
    for user in users:
        found = (
            everyone.called(str(user[key])) for key in ("email", "sid", "name") if user.get(key)
        )
        numbers += next(([roster[students[0]]] for students in found if len(students) == 1), [])
    return numbers


def main(source: Path, root: Path | None = None) -> None:
    """Grade what is in `root`. With none, only make sure that grading works."""
    assignment = load_assignment(source / "assignment")
    with open_grader(assignment, [root or source], disposable=True) as grader:
        if root is None:
            return
        folder = root / "submission"
        paths = [path for path in sorted(folder.rglob("*")) if not path.is_dir()]
        files = [File(path) for path in paths if not is_clutter(str(path.relative_to(folder)))]
        path = root / "submission_metadata.json"
        metadata = json.loads(path.read_bytes()) if path.is_file() else {}
        numbers = _own_numbers(source, metadata.get("users", []))
        submission = Submission("", "", tuple(files))
        own = [grader.default_numbers] if numbers is None else numbers
        result = best_result([grader.grade(submission, each) for each in own])
    result = result or Result(note="You are not on the roster, so your numbers are unknown.")
    results = results_json(assignment, result)
    if result.score is not None:
        deadline = read_deadline(source / DEADLINE)
        results["tests"] += late_tests(metadata, deadline, assignment.max_score, result.score)
    write_whole(root / "results" / "results.json", json.dumps(results).encode())


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
