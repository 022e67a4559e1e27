"""Copies are found through their disguise, and answers that are alike by nature are not."""

from coursekit.grading.classroom.intake.roster import Student
from coursekit.grading.classroom.results.grades import plain_grades
from coursekit.grading.classroom.results.record import Answer, Entry, HandIn, Item, Record
from coursekit.grading.classroom.results.similarity import likely_copies
from coursekit.grading.manual import Part

USUAL = """def descend(f, x, rate, n):
    path = [x]
    for _ in range(n):
        x = x - rate * f(x)
        path.append(x)
    return np.array(path)"""
OTHERS = [
    """def descend(f, x, rate, n):
    return list(accumulate(range(n), lambda p, _: p - rate * f(p), initial=x))""",
    """def descend(f, x, r, n):
    out = [x]
    while len(out) <= n:
        out += [out[-1] - r * f(out[-1])]
    return out""",
    "def descend(f, x, r, n):\n    return [x] + (descend(f, x - r * f(x), r, n - 1) if n else [])",
]
ODD = """def descend(f, x, rate, n):
    table = np.zeros((n + 1, len(x)))
    table[0, :] = x
    k = 1
    while k < n + 1:
        slope = f(table[k - 1, :])
        for j in range(len(x)):
            table[k, j] = table[k - 1, j] - slope[j] * rate
        k = k + 1
    return table"""
DISGUISED = '''def descend(g, start, eta: float, steps):
    """My own work."""
    P = np.zeros((steps + 1, len(start)))  # the path
    P[0, :] = start
    i = 1
    while i < steps + 1:

        d = g(P[i - 1, :])
        for c in range(len(start)):
            P[i, c] = P[i - 1, c] - d[c] * eta
        i += 1
    return P'''


def copies(sources, solution=USUAL, labels=None):
    entries = [
        Entry(Student(f"s{n}"), [HandIn((labels or {}).get(n, str(n)), "", {"q": source})])
        for n, source in enumerate(sources)
    ]
    record = Record("a", {"q": Item(1, model=Answer(source=solution))}, entries)
    pairs = likely_copies(record, plain_grades(record), lambda text: [Part("text", text)])
    return [(pair.first, pair.second) for pair in pairs]


def code(*sources):
    return [Answer(1, source=source) for source in sources]


def test_a_renamed_copy_is_found():
    assert copies(code(ODD, DISGUISED, *OTHERS, *[USUAL] * 20)) == [("s0", "s1")]


def test_a_copy_of_a_long_solution_is_found():
    assert copies(code(DISGUISED, *OTHERS, *[USUAL] * 20), ODD) == [("s0", "(the solution)")]


def test_short_or_common_answers_and_teams_are_not_reported():
    assert copies(code(USUAL, USUAL, *OTHERS)) == []
    assert copies(code(USUAL, *OTHERS, *OTHERS)) == []
    assert copies(code(*[ODD] * 20, *OTHERS)) == []
    assert copies(code(ODD, ODD, *[USUAL] * 20), labels={0: "Team A", 1: "Team A"}) == []


def test_copied_text_is_found():
    text = " ".join(f"word{n}" for n in range(60))
    texts = [text, text.upper().replace("WORD30", "other"), *["It gets smaller."] * 9]
    assert copies([Answer(written=text) for text in texts]) == [("s0", "s1")]


def test_release_says_when_variants_are_too_few(
    command, make_assignment, notebook, saved, tmp_path
):
    few = make_assignment(tmp_path / "few")
    numbers = "start = 10  ### ONE OF [10, 12]\nother = 1  ### ONE OF [1, 2, 2]"
    few.solution.write_bytes(notebook({"numbers": numbers}))
    for size in (4, 5):
        roster = saved("roster.csv", "\n".join("abcde"[:size]))
        said = command(
            "release", few.folder, "--out", tmp_path / "r", "--roster", roster, "--seed", "s"
        )
        assert ("by_hand has 4 variants for 5 students" in said) == (size == 5)
