"""Finds answers that may be copies. It is evidence for a person, and never changes a mark.

An answer is reduced to its n-grams: runs of syntax-tree nodes without the variables' names, or
runs of words. Two answers are alike if they share most of these. That counts only as far as few
others have the same n-grams, so an answer that everyone writes alike is never reported.
"""

import ast
import builtins
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import combinations

from coursekit.grading.classroom.results.grades import Grade
from coursekit.grading.classroom.results.record import Answer, Record
from coursekit.grading.manual import Part

SOLUTION = "(the solution)"
NODES, WORDS = 8, 4  # the length of an n-gram of code, and of text
ALIKE = 0.7  # the part of the shorter answer's n-grams that the other has too
ENOUGH = 40  # rare n-grams that two papers share: some eight lines of code, or three sentences
MAX_TEXT = 20_000  # characters of an answer that are compared
NGram = tuple[str, ...]


@dataclass
class Pair:
    """Two papers, the rare n-grams that they share, and their two answers to each such question."""

    first: str
    second: str
    evidence: int = 0
    answers: dict[str, tuple[str, str]] = field(default_factory=dict)


def likely_copies(
    record: Record, grades: list[Grade], parts_of: Callable[[str], list[Part]]
) -> list[Pair]:
    """The pairs with enough evidence, the strongest first. A group's members are one paper."""
    authors: dict[tuple[str, str], list[Grade]] = defaultdict(list)
    for grade in grades:
        if grade.hand_in:
            authors[grade.hand_in.label, grade.hand_in.digest].append(grade)
    papers = {"; ".join(g.name for g in team): team[0].answers for team in authors.values()}
    pairs: dict[tuple[str, str], Pair] = {}

    def parts(answer: Answer) -> list[Part]:
        found = parts_of(answer.written) if answer.written else [Part("code", answer.source)]
        return [part for part in found if part.kind in ("code", "text")]

    for question, item in record.questions.items():
        answers = {name: parts(paper[question]) for name, paper in papers.items()}
        answers[SOLUTION] = parts(item.model)
        grams = {name: set().union(*map(_ngrams, own)) for name, own in answers.items()}
        for (first, second), rare in _rare_in_common(grams).items():
            if len(grams[first] & grams[second]) >= ALIKE * min(
                len(grams[first]), len(grams[second])
            ):
                pair = pairs.setdefault((first, second), Pair(first, second))
                pair.evidence += rare
                pair.answers[question] = _shown(answers[first]), _shown(answers[second])
    return sorted((p for p in pairs.values() if p.evidence >= ENOUGH), key=lambda p: -p.evidence)


def _rare_in_common(grams: dict[str, set[NGram]]) -> Counter[tuple[str, str]]:
    """For each pair of papers, how many n-grams they and few others have."""
    holders: dict[NGram, list[str]] = defaultdict(list)
    for name in grams.keys() - {SOLUTION}:
        for gram in grams[name]:
            holders[gram].append(name)
    size = len(grams) - 1
    few = max(2, min(size // 5, 6))
    shared: Counter[tuple[str, str]] = Counter()
    for gram, names in holders.items():
        if gram in grams[SOLUTION]:  # it is public, so more students may have taken it
            if len(names) <= max(1, size // 5):
                shared.update((name, SOLUTION) for name in names)
        elif len(names) <= few:
            shared.update(combinations(sorted(names), 2))
    return shared


def _shown(parts: list[Part]) -> str:
    return "\n\n".join(part.content for part in parts)[:MAX_TEXT]


def _ngrams(part: Part) -> set[NGram]:
    text = part.content[:MAX_TEXT]
    tokens, n = re.findall(r"\w+", text.casefold()), WORDS
    if part.kind == "code":
        try:
            with warnings.catch_warnings(action="ignore"):
                tokens, n = list(_nodes(ast.parse(text))), NODES
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            pass  # code that is not Python is compared word by word
    return {tuple(tokens[at : at + n]) for at in range(len(tokens) - n + 1)}


def _nodes(node: ast.AST) -> Iterator[str]:
    """The tree in reading order, less names, docstrings and signatures."""
    match node:
        case ast.Expr(value=ast.Constant()) | ast.expr_context() | ast.arguments() | ast.Pass():
            return
        case ast.Name(id=name) if hasattr(builtins, name):
            yield name
        case ast.Attribute(attr=name):
            yield f".{name}"
        case ast.Constant(value=int() | float() as value):
            yield repr(value)
        case _:
            yield type(node).__name__
    for child in ast.iter_child_nodes(node):
        if child is not getattr(node, "returns", None):
            yield from _nodes(child)
