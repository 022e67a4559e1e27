"""A tree's settings: check them, and write them down for the compiled loops."""

import math
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from coursekit.checks import check_choice, check_number
from coursekit.trees.impurity import ENTROPY, GINI, VARIANCE
from coursekit.trees.splits import RULES

FOR_NUMBERS = {"squared_error": VARIANCE, "variance": VARIANCE}
FOR_CLASSES = {"gini": GINI, "entropy": ENTROPY, "log_loss": ENTROPY}
LARGEST_SEED = 2**31 - 2
SETTINGS = (
    "criterion",
    "max_depth",
    "min_samples_split",
    "min_samples_leaf",
    "min_weight_fraction_leaf",
    "max_features",
    "max_leaf_nodes",
    "min_impurity_decrease",
)


def rulebook(
    n_rows: int,
    n_features: int,
    n_classes: int,
    *,
    criterion: str | None = None,
    max_depth: int | None = None,
    min_samples_split: float = 2,
    min_samples_leaf: float = 1,
    min_weight_fraction_leaf: float = 0.0,
    max_features: float | str | None = None,
    max_leaf_nodes: int | None = None,
    min_impurity_decrease: float = 0.0,
) -> np.ndarray:
    """The settings as one record of RULES. The grower fills in `pick_within`."""
    criteria = FOR_CLASSES if n_classes else FOR_NUMBERS
    criterion = next(iter(criteria)) if criterion is None else criterion
    return np.array(
        [
            (
                criteria[check_choice("criterion", criterion, criteria)],
                n_classes or 1,
                _limit("max_depth", max_depth, 1, n_rows),
                _limit("max_leaf_nodes", max_leaf_nodes, 2, n_rows),
                count_features(max_features, n_features),
                _count_rows("min_samples_split", min_samples_split, 2, n_rows),
                _count_rows("min_samples_leaf", min_samples_leaf, 1, n_rows),
                max_leaf_nodes is not None,
                0,
                check_number(
                    "min_weight_fraction_leaf",
                    min_weight_fraction_leaf,
                    at_least=0,
                    at_most=0.5,
                ),
                check_number("min_impurity_decrease", min_impurity_decrease, at_least=0),
            )
        ],
        RULES,
    )


def settings_of(model: Any) -> dict[str, Any]:
    """The parameters of an estimator that a `TreeGrower` takes."""
    return {name: getattr(model, name) for name in SETTINGS if hasattr(model, name)}


def seed_from(random_state: Any) -> int:
    """One whole number to seed a fit with. A number stands for itself."""
    if isinstance(random_state, Integral):
        return check_number("random_state", random_state, at_least=0, whole=True)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(LARGEST_SEED))
    return int(check_random_state(random_state).randint(LARGEST_SEED))


def count_features(max_features: float | str | None, n_features: int) -> int:
    """How many features `max_features` stands for: all, a number, a share, "sqrt" or "log2"."""
    if max_features is None:
        return n_features
    if isinstance(max_features, str):
        rules = {"sqrt": math.sqrt, "log2": math.log2}
        return max(1, int(rules[check_choice("max_features", max_features, rules)](n_features)))
    if isinstance(max_features, Integral):
        return check_number(
            "max_features", max_features, at_least=1, at_most=n_features, whole=True
        )
    return max(1, int(check_number("max_features", max_features, above=0, at_most=1) * n_features))


def _limit(name: str, value: int | None, smallest: int, n_rows: int) -> int:
    if value is None:
        return n_rows
    return min(check_number(name, value, at_least=smallest, whole=True), n_rows)


def _count_rows(name: str, value: Any, smallest: int, n_rows: int) -> int:
    if isinstance(value, Integral):
        return min(check_number(name, value, at_least=smallest, whole=True), n_rows + 1)
    return max(smallest, math.ceil(check_number(name, value, above=0, at_most=1) * n_rows))
