"""How the scores of several assignments make a total."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from coursekit.errors import CoursekitError


@dataclass(frozen=True)
class Rule:
    """An assignment that has no weight here has a weight of 1."""

    weights: dict[str, float]
    drop: int = 0
    never_drop: Collection[str] = ()

    def total(self, scores: dict[str, float | None]) -> tuple[float | None, list[str]]:
        """The weighted mean of these percentages, and the dropped ones. None is "excused".

        The weight of dropped or excused work goes to the others of its kind: homework that is
        dropped must not make an exam that is never dropped count for more.
        """
        weight = {name: self.weights.get(name, 1) for name in scores}
        counted = {name: s for name, s in scores.items() if s is not None and weight[name]}
        optional = [name for name in counted if name not in self.never_drop]
        optional.sort(key=lambda name: (counted[name], -weight[name]))
        dropped = optional[: min(self.drop, max(len(optional) - 1, 0))]
        earned = possible = 0.0
        for is_fixed in (False, True):
            kind = [name for name in scores if (name in self.never_drop) == is_fixed]
            if kept := [name for name in kind if name in counted and name not in dropped]:
                mean = sum(weight[n] * counted[n] for n in kept) / sum(weight[n] for n in kept)
                share = sum(weight[name] for name in kind)
                earned, possible = earned + share * mean, possible + share
        return earned / possible if possible else None, dropped

    def __str__(self) -> str:
        weights = ", ".join(f"{name} {weight:g}" for name, weight in self.weights.items())
        text = f"Weights: {weights}; any other has 1." if weights else "All weights are equal."
        fixed = f", but never {', '.join(self.never_drop)}" if self.never_drop else ""
        return f"{text} Lowest scores dropped: {self.drop}{fixed}." if self.drop else text


def checked_rule(rule: Rule, sources: dict[str, Path]) -> Rule:
    """The rule, with each assignment under its own name even if it was given by its folder's."""
    names = {key: name for name, path in sources.items() for key in (path.name, str(path))}
    names |= {name: name for name in sources}
    if unknown := [name for name in (*rule.weights, *rule.never_drop) if name not in names]:
        raise CoursekitError(f"{unknown[0]!r} is not one of {', '.join(sources)}.")
    weights = {names[name]: weight for name, weight in rule.weights.items()}
    never_drop = {names[name]: None for name in rule.never_drop}
    if rule.drop and rule.drop >= len(sources) - len(never_drop):
        raise CoursekitError(f"Dropping {rule.drop} would leave none of those that may be dropped.")
    return Rule(weights, rule.drop, list(never_drop))
