"""A simulated term, from the downloads to the sheets and totals, checked in exact fractions.

Two assignments come through Moodle and two through Canvas. Set COURSEKIT_CLASS_SIZE=120 for a
class of full size.
"""

import os
import random
import shutil
import zipfile
from datetime import datetime, timedelta
from fractions import Fraction

import pytest

from coursekit.grading.classroom.by_hand.session import Session
from coursekit.grading.classroom.results.record import load_record
from coursekit.grading.numbers import printed_numbers
from coursekit.grading.reading.cells import read_cells

SIZE = int(os.environ.get("COURSEKIT_CLASS_SIZE", "7"))
DUE = datetime(2027, 3, 1, 18)
WRONG = {  # each with the marks that it loses
    "halve": (1, "def halve(x):\n    return 2 * np.asarray(x)"),
    "halvings": (2, "def halvings(x, n):\n    yield dict(t=0, x=x)"),
    "by_hand": (4, "by_hand = [0, 0]"),
    "is_small": (8, "def is_small(x):\n    return x <= 1"),
}
ESSAYS = {"It shrinks towards 0.": 5, "It shrinks.": 3, "It grows.": 0}
COPIED = """def halvings(x, n):
    NAME = []
    while len(NAME) < n:
        value = np.array(x, dtype=float)
        for _ in range(len(NAME)):
            value = value - value / 2
        NAME.append({"t": len(NAME), "x": value})
    yield from NAME"""
REGRADED, EXCUSED, ABSENT, EXTENDED, LATE, COPIERS = 0, 1, 2, 3, 4, (5, 6)


def full_name(n):
    """Two students share each name."""
    return f"Given{n // 2} Łast"


def moodle_sheet(week, hours):
    lines = [
        "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
        "Last modified (submission),Last modified (grade)"
    ]
    for n in range(SIZE):
        at = f"{DUE + timedelta(hours=hours[n]):%A, %d %B %Y, %I:%M %p}" if n in hours else "-"
        lines.append(
            f"Participant {1000 * week + n},{full_name(n)},u{n}@example.org,"
            f'Submitted,,100.00,Yes,"{at}",-'
        )
    return "\n".join(lines)


def canvas_sheet():
    rows = [f'"Łast, Given{n // 2}",{500 + n},u{n},A,,' for n in range(SIZE)]
    header = "Student,ID,SIS Login ID,Section,Week 3 (3),Week 4 (4)"
    return "\n".join([header, "    Points Possible,,,,10.00,50.00", *rows])


def test_a_term(assignment, written, command, grade, saved, table, notebook, essay, tmp_path):
    rng = random.Random(0)
    lines = [f"u{n},{full_name(n)},u{n}@example.org" for n in range(SIZE)]
    personal = [
        "--roster",
        saved("class.csv", "\n".join(["username,name,email", *lines])),
        "--seed",
        "s",
    ]
    sheet, shares = saved("canvas.csv", canvas_sheet()), {}
    for week in (1, 2, 3, 4):
        name, top, on_moodle = f"week{week}", 20 if week == 2 else 15, week < 3
        folder = shutil.copytree((written if week == 2 else assignment).folder, tmp_path / name)
        for path in (folder / "assignment.toml", folder / "instructor/solution.ipynb"):
            path.write_text(path.read_text().replace("halves", name))
        command("release", folder, "--out", tmp_path / f"handout{week}", *personal)

        earned, hours = {}, {}
        with zipfile.ZipFile(tmp_path / f"{name}.zip", "w") as download:
            for n in sorted(set(range(SIZE)) - ({EXCUSED, ABSENT} if week == 3 else set())):
                wrong = {question for question in WRONG if rng.random() < 0.25}
                wrong = wrong | {"is_small"} if n == REGRADED else wrong
                wrong = wrong - {"halvings"} if n in COPIERS else wrong
                start = printed_numbers(
                    read_cells(tmp_path / f"handout{week}/u{n}/exercise.ipynb")
                )["start"]
                changes = {question: WRONG[question][1] for question in wrong}
                changes["numbers"] = f"start = {start}  # given: do not change"
                if week == 1 and n in COPIERS:
                    changes["halvings"] = COPIED.replace("NAME", f"steps_{n}")
                text = rng.choice(list(ESSAYS))
                paper = essay(text, changes) if week == 2 else notebook(changes)
                earned[n] = 15 - sum(WRONG[q][0] for q in wrong) + ESSAYS[text] * (week == 2)
                hours[n] = (
                    50 if n in (EXTENDED, LATE) else rng.choice([-30, -2, 0, 0, 0, 1, 24, 25, 200])
                )
                prefix = (
                    f"{full_name(n)}_{1000 * week + n}_assignsubmission_file/"
                    if on_moodle
                    else f"łastgiven{n // 2}{'_LATE' * (hours[n] > 0)}_{500 + n}_{9000 + n}_"
                )
                download.writestr(f"{prefix}hw.ipynb", paper.replace(b"halves", name.encode()))

        out = f"results/{name}"
        if on_moodle:
            options = [*personal, "--sheet", saved("moodle.csv", moodle_sheet(week, hours))]
            saved(f"{out}/deadline.toml", f"due = {DUE}\npercent_per_day = 10\nlast_day = 5")
            saved(f"{out}/extensions.csv", f"student,due\nu{EXTENDED},2027-03-03 18:00")
            hours[EXTENDED] -= 48
            days = {n: max(0, -(-late // 24)) for n, late in hours.items()}
            lost = {n: 1 if late > 5 else Fraction(late, 10) for n, late in days.items()}
        else:
            options = [*personal, "--sheet", sheet]
            saved(f"{out}/deadline.toml", "percent = 20")
            lost = {n: Fraction(late > 0, 5) for n, late in hours.items()}
        grade(*options, folder=folder, source=f"{name}.zip", out=out)

        if week == 1:
            saved(f"{out}/marks.csv", f"student,question,mark\nu{REGRADED},is_small,6.5")
            earned[REGRADED] += Fraction(13, 2)
        if week == 2:
            session = Session(tmp_path / out, load_record(tmp_path / out))
            for answer in session.overview()["questions"][0]["answers"]:
                (part,) = session.parts(answer["written"])
                session.save(answer["id"], ESSAYS[part["content"]], "")
        if week == 3:
            saved(f"{out}/marks.csv", f"student,question,mark\nu{EXCUSED},,excused\nu{ABSENT},,0")
            earned[ABSENT] = lost[ABSENT] = 0
        grade(*options, folder=folder, source=f"{name}.zip", out=out)
        shares[week] = {n: max(Fraction(earned[n], top) - lost[n], 0) for n in earned}

        pairs = [(row["student"], row["other"]) for row in table(f"{out}/similar.csv").values()]
        assert pairs == [("u5", "u6")] * (week == 1)
        if on_moodle:
            rows = table(f"{out}/moodle-filled.csv", "Email address")
            cells, scale = {n: rows[f"u{n}@example.org"]["Grade"] for n in range(SIZE)}, 100
        else:
            rows = table(f"{out}/canvas-filled.csv", "SIS Login ID")
            cells = {n: rows[f"u{n}"][f"Week {week} ({week})"] for n in range(SIZE)}
            scale = 10 if week == 3 else 50
            shutil.copy(tmp_path / out / "canvas-filled.csv", sheet)  # as Canvas now has it
        assert {n: cell for n, cell in cells.items() if n not in earned} == (
            {EXCUSED: "EX"} if week == 3 else {}
        )
        for n, share in shares[week].items():
            assert float(cells[n]) == pytest.approx(float(share * scale), abs=0.0051)

    rule = ["--drop", 1, "--never-drop", "week4", "--weight", "week4=2"]
    command("gradebook", *sorted(tmp_path.glob("results/*")), "--out", tmp_path / "term.csv", *rule)
    totals = table("term.csv")
    assert len(totals) == SIZE
    for n in range(SIZE):
        best = sorted(shares[week][n] for week in (1, 2, 3) if n in shares[week])[1:]
        total = 60 * sum(best) / len(best) + 40 * shares[4][n]
        assert float(totals[f"u{n}"]["total"]) == pytest.approx(float(total), abs=0.0051)
