"""Proves that an assignment's tests tell right answers from wrong ones."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from coursekit.errors import CoursekitError
from coursekit.grading.assignment import Assignment, read_toml
from coursekit.grading.handout import check_cell, handout_cells, is_current
from coursekit.grading.marking import Mark, Marker
from coursekit.grading.mutation import mutants
from coursekit.grading.numbers import draw_numbers, printed_numbers
from coursekit.grading.reading.cells import Cell, read_cells
from coursekit.grading.reading.paper import Paper
from coursekit.grading.running.kernel import run_here
from coursekit.grading.suite import Suite, with_suite
from coursekit.grading.trying import Bench, answer_cell, python_of

# The best constant there is: whatever was right the first time.
_ALWAYS_THE_SAME = """
def _constant(right, first=[]):
    def answer(*args, **options):
        if not first:
            result = right(*args, **options)
            first.append(list(result) if hasattr(result, "__next__") else result)
        return first[0]
    return answer if callable(right) else 0
{name} = _constant({name})
"""
_UNLISTED = "Strengthen the tests, or give the reason under [{}.equivalent] in proof.toml."


@dataclass
class Finding:
    """What is wrong with a question, and what else its author should know."""

    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def prove(assignment: Assignment, seeds: Sequence[int] = (0,)) -> dict[str, Finding]:
    """The findings for each question. Seed 0 uses the numbers of exercise.ipynb."""
    examples = _read_examples(assignment)
    findings = {name: Finding() for name in [*assignment.all_questions, "exercise.ipynb"]}
    if not is_current(assignment):
        stale = f"it is out of date: run `coursekit generate {assignment.folder}`"
        findings["exercise.ipynb"].faults.append(stale)
    for name in assignment.manual:
        findings[name].notes.append("a person marks it")

    def work(suite: Suite) -> None:
        for name, fault in _as_graded(suite, examples):
            findings[name].faults.append(fault)
        for name in assignment.questions:
            _try_versions(suite, name, examples.get(name, {}), seeds, findings[name])

    with_suite(assignment, work, hidden=True)
    return findings


def require_gradable(assignment: Assignment, students: Iterable[dict[str, Any]]) -> None:
    """Refuse an assignment whose solution would lose marks, with any student's numbers."""
    blanks = handout_cells(assignment)
    printed = printed_numbers(read_cells(assignment.solution))
    variants = {repr(numbers): numbers for numbers in students if numbers}.values()

    def faults(suite: Suite) -> Iterator[tuple[str, str]]:
        yield from _as_graded(suite, {})
        for name in assignment.questions:
            bench = Bench(suite, name)
            bench.give(printed)
            yield from ((name, fault) for fault in _basic_faults(suite, bench, blanks, seed=0))
            for numbers in variants if suite.uses_given(name) else ():
                bench.give(numbers)
                if failure := bench.failure(bench.solution, seed=0):
                    yield name, f"the solution fails with {numbers}:\n{failure.message}"

    if found := with_suite(assignment, lambda suite: next(faults(suite), None), hidden=True):
        raise CoursekitError(
            f"Nothing was released, because {found[0]} could not be graded: {found[1]}"
        )


def _marks(suite: Suite, cells: list[Cell]) -> list[Mark]:
    paper = Paper(cells, suite.assignment.questions)
    return Marker(suite, run_here, 0).mark_paper(paper, printed_numbers(cells))


def _as_graded(suite: Suite, examples: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Right answers, read as the grader reads a paper, with its rules about libraries."""
    solution = read_cells(suite.assignment.solution)
    papers, others = {"solution": solution}, list(solution)
    for name, own in examples.items():
        if "right" in own:
            at = answer_cell(solution, name)
            others[at] = replace(solution[at], source=own["right"])
            papers["other right answer"] = others
    for kind, cells in papers.items():
        for mark in _marks(suite, cells):
            if not mark.passed:
                yield mark.question, f"the {kind} does not get full marks:\n{mark.feedback}"


def _basic_faults(suite: Suite, bench: Bench, blanks: list[Cell], seed: int) -> Iterator[str]:
    failure = bench.failure(blanks[bench.at].source, seed)
    if not failure or failure.earned:
        yield "the blank answer gets marks"
    form = suite.assignment.questions[bench.name].form
    is_known = form is not None and not bench.failure(bench.solution, seed)
    if is_known and (fault := bench.answer(bench.solution).wrong_form(form)):
        yield f"the solution does not fit `form` in assignment.toml. {fault}"


def _try_versions(
    suite: Suite, name: str, examples: dict[str, Any], seeds: Sequence[int], finding: Finding
) -> None:
    assignment, bench = suite.assignment, Bench(suite, name)
    cells, blanks = read_cells(assignment.solution), handout_cells(assignment)
    if (check_cell(cells, name) or 0) <= bench.at:
        finding.faults.append(f'no cell below the solution says check("{name}")')
    if "right" not in examples or len(examples.get("slips", [])) < 2:
        finding.faults.append("proof.toml needs `right` and at least two `slips`")
    passes: dict[str, set[int]] = defaultdict(set)  # for each mutant, the seeds on which it passes
    for seed in seeds:
        bench.max_turns = float("inf")
        bench.give(draw_numbers(cells, "proof", str(seed)) if seed else printed_numbers(cells))
        faults = [*_basic_faults(suite, bench, blanks, seed), *_faults(bench, examples, seed)]
        finding.faults += [f"seed {seed}: {fault}" for fault in faults]
        if bench.failure(bench.solution, seed):
            continue
        bench.max_turns = 10 * bench.turns + 1000
        if not callable(bench.answer(bench.solution).value):  # a value is simply right or wrong
            continue
        for mutant in mutants(python_of(bench.solution)):
            on = passes[mutant.line]
            if not bench.failure(mutant.source, seed, names_slips=False):
                on.add(seed)
    listed = {line for lines in examples.get("equivalent", {}).values() for line in lines}
    # Format 1 came before mutants, so a survivor does not make a released assignment unsound.
    survivors = finding.faults if assignment.format > 1 else finding.notes
    survivors += _survivors(name, passes, listed, set(seeds))
    if passes:
        caught = sum(not on for on in passes.values())
        finding.notes.append(f"{caught} of {len(passes)} mutants fail, {len(listed)} are listed")


def _faults(bench: Bench, examples: dict[str, Any], seed: int) -> Iterator[str]:
    solution = bench.solution
    for kind, source in (("solution", solution), ("other right answer", examples.get("right"))):
        if source and (failure := bench.failure(source, seed)):
            yield f"the {kind} fails:\n{failure.message}\n{failure.slip}".rstrip()
    if not bench.failure(solution + _ALWAYS_THE_SAME.format(name=bench.name), seed):
        yield "the constant answer gets marks: try inputs with different results"
    for old, new, words in examples.get("slips", []):
        if solution.count(old) != 1:
            yield f"{old!r} must occur once in the solution's cell, not {solution.count(old)} times"
        elif not (failure := bench.failure(solution.replace(old, new), seed)):
            yield f"the slip {new!r} gets marks"
        elif not failure.slip or words not in failure.slip:
            said = failure.slip or failure.message
            yield f"the slip {new!r} is not named with {words!r}:\n{said}"


def _survivors(
    name: str, passes: dict[str, set[int]], listed: set[str], seeds: set[int]
) -> Iterator[str]:
    for line in sorted(listed - passes.keys()) if passes else ():
        yield f"`{line}` is listed as equivalent, but is not a mutant of the solution."
    for line, on in passes.items():
        if line in listed and on != seeds:
            yield f"`{line}` is listed as equivalent, but fails on seed {min(seeds - on)}."
        elif line not in listed and on == seeds:
            yield f"the mutant `{line}` gets full marks. {_UNLISTED.format(name)}"
        elif line not in listed and on:
            yield f"the mutant `{line}` fails on seed {min(seeds - on)}, but not on seed {min(on)}."


def _read_examples(assignment: Assignment) -> dict[str, Any]:
    path = assignment.solution.with_name("proof.toml")
    examples = read_toml(path) if path.is_file() else {}
    for name, own in examples.items():
        if name in assignment.questions and not _is_well_formed(own):
            raise CoursekitError(
                f"{path}: [{name}] takes `right` as text, `slips` as lists of three texts, and "
                f'lines such as "reason" = ["mutant"] under [{name}.equivalent].'
            )
    return {name: own for name, own in examples.items() if name in assignment.questions}


def _is_well_formed(own: Any) -> bool:
    def are_texts(value: Any) -> bool:
        return isinstance(value, list) and all(isinstance(item, str) for item in value)

    match {"right": "", "slips": [], "equivalent": {}} | own if isinstance(own, dict) else None:
        case {"right": str(), "slips": list(slips), "equivalent": dict(reasons)}:
            are_triples = all(are_texts(slip) and len(slip) == 3 for slip in slips)
            return are_triples and all(map(are_texts, reasons.values()))
    return False
