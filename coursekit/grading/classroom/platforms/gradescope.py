"""The autograder zip for Gradescope, and the program that runs inside it."""

import ast
import io
import json
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

import coursekit
from coursekit.errors import CoursekitError
from coursekit.grading.assignment import Assignment, load_assignment
from coursekit.grading.classroom.grader import Result, open_grader
from coursekit.grading.classroom.intake.roster import Student, identify
from coursekit.grading.classroom.intake.submissions import File, Submission, is_clutter
from coursekit.grading.classroom.release import class_numbers, public_files
from coursekit.grading.classroom.results.output import write_whole

_NEEDED = (
    "ipython joblib matplotlib nbformat numba numpy pandas psutil pytest scikit-learn scipy "
    "sympy tqdm"
)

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


def export(assignment: Assignment, out: Path, students: list[Student], seed: str) -> None:
    """Write the zip. It holds this package and this assignment, and no other solution."""
    if out.exists():
        raise CoursekitError(f"{out} exists already. Remove it, or choose another --out.")
    files = {f"assignment/{name}": content for name, content in public_files(assignment).items()}
    for path in filter(Path.is_file, (assignment.solution, assignment.hidden_tests)):
        files[f"assignment/instructor/{path.name}"] = path.read_bytes()
    package = Path(coursekit.__file__).parent
    for path in filter(Path.is_file, package.rglob("*")):
        name = path.relative_to(package).as_posix()
        if not (name.startswith("_course/") or is_clutter(name)):
            files[f"coursekit/{name}"] = path.read_bytes()
    pins = "".join(f"{name}=={version(name)}\n" for name in _NEEDED.split())
    files["requirements.txt"] = pins.encode()
    numbers = class_numbers(assignment, students, seed)
    roster = [
        [student.name, sorted(student.aliases), repr(own)] for student, own in numbers.items()
    ]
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


def results_json(result: Result) -> dict[str, Any]:
    """Students see the public tests at once, and their marks when grades are published."""
    if not result.marks:  # Gradescope insists on a number
        why = {"name": "For review", "output": result.explanation, "output_format": "text"}
        return {
            "score": 0,
            "output": f"NOT GRADED, needs review. {result.note}",
            "tests": [
                why | {"score": 0, "max_score": 0, "status": "failed", "visibility": "hidden"}
            ],
        }
    tests = []
    for mark in result.marks:
        public = mark.passed or mark.hidden
        for title, passed, worth, visibility in (
            (f"{mark.question}: public tests", public, 0, "visible"),
            (mark.question, mark.passed, mark.max_score, "after_published"),
        ):
            tests.append(
                {
                    "name": title,
                    "score": worth if passed else 0,
                    "max_score": worth,
                    "status": "passed" if passed else "failed",
                    "output": "" if passed else mark.feedback,
                    "output_format": "text",
                    "visibility": visibility,
                }
            )
    return {"output": result.note, "tests": tests}


def _own_numbers(source: Path, root: Path) -> dict[str, Any] | None:
    """The numbers of whoever submitted: empty without a roster, None if they are not on it."""
    roster = {
        Student(name, frozenset(aliases)): ast.literal_eval(numbers)
        for name, aliases, numbers in json.loads((source / "students.json").read_bytes())
    }
    if not any(roster.values()):
        return {}
    users = json.loads((root / "submission_metadata.json").read_bytes()).get("users", [])
    names = [user.get(key) for key in ("email", "sid", "name") for user in users]
    found = identify([Submission(str(name)) for name in names if name], list(roster))
    return next((roster[student] for student in found if student), None)


def main(source: Path, root: Path | None = None) -> None:
    """Grade what is in `root`. With none, only make sure that grading works."""
    assignment = load_assignment(source / "assignment")
    with open_grader(assignment, [root or source], disposable=True) as grader:
        if root is None:
            return
        folder = root / "submission"
        paths = [path for path in sorted(folder.rglob("*")) if not path.is_dir()]
        files = [File(path) for path in paths if not is_clutter(str(path.relative_to(folder)))]
        numbers = _own_numbers(source, root)
        if numbers is None:
            result = Result(note="You are not on the roster, so your numbers are unknown.")
        else:
            result = grader.grade(
                Submission("", "", tuple(files)), numbers or grader.default_numbers
            )
    write_whole(root / "results" / "results.json", json.dumps(results_json(result)).encode())


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
