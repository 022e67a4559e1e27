"""A tree in words. The rule that is shown is the rule that is applied, to the last digit."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

Names: TypeAlias = Sequence[Any] | np.ndarray | None
DEEPEST_INDENT = 20  # past this a line gives its depth, or a deep tree's text would be quadratic


def rule_text(tree: Any, node: int, names: Names, *, left: bool, missing: bool = False) -> str:
    """The condition for one side of a split. With `missing`, it says if missing values pass too."""
    feature, threshold = int(tree.feature[node]), float(tree.threshold[node])
    if names is not None and len(names) < tree.n_columns:
        raise ValueError(f"This tree needs {tree.n_columns} feature names; got {len(names)}.")
    name = f"x[{feature}]" if names is None else np.asarray(names, dtype=object)[feature]
    takes_missing = bool(tree.missing_left[node]) == left
    if threshold == np.inf and not tree.missing_left[node]:
        return f"{name} is {'missing' if takes_missing else 'present'}"
    condition = f"{name} {'≤' if left else '>'} {repr(threshold).removesuffix('.0')}"
    return f"{condition} or missing" if missing and takes_missing else condition


def tree_text(tree: Any, features: Names, classes: Names, max_depth: int | None) -> str:
    """One line for each branch, with the answer at the end of those that reach a leaf."""
    features = None if features is None else np.asarray(features, dtype=object)
    if classes is not None and len(classes) != (n_classes := tree.value.shape[1]):
        raise ValueError(f"This tree needs {n_classes} class names; got {len(classes)}.")
    lines, waiting = [], [(0, 0, "always")]
    while waiting:
        node, depth, condition = waiting.pop()
        indent = "    " * min(depth - 1, DEEPEST_INDENT)
        if depth - 1 > DEEPEST_INDENT:
            indent += f"[depth {depth}] "
        if tree.feature[node] < 0:
            lines.append(f"{indent}{condition}: {_answer(tree.value[node], classes)}")
        elif depth == max_depth:
            lines.append(f"{indent}{condition}: …")
        else:
            if depth:
                lines.append(f"{indent}{condition}")
            for child, left in ((tree.left[node] + 1, False), (tree.left[node], True)):
                rule = rule_text(tree, node, features, left=left, missing=True)
                waiting.append((child, depth + 1, rule))
    return "\n".join(lines)


def _answer(value: np.ndarray, classes: Names) -> str:
    if classes is None:
        return ", ".join(
            f"{number:.12g}" if abs(number) >= 1e6 else f"{number:g}" for number in value
        )
    winner = int(value.argmax())
    return f"{classes[winner]}" + ("" if value[winner] == 1 else f" (p = {value[winner]:.3g})")
