"""Text that several docstrings share, written once."""

import inspect
import re
from collections.abc import Callable
from textwrap import indent
from typing import TypeVar

Documented = TypeVar("Documented")

COMMON = {
    "X": """
        X : array-like of shape (n_samples, n_features)
            The examples, one in each row.
        """,
    "y": """
        y : array-like of shape (n_samples,)
            The target of each example.
        """,
    "sample_weight": """
        sample_weight : array-like of shape (n_samples,), optional
            How much each example counts. A weight of 2 is like two copies, and 0 leaves it out.
        """,
    "hooks": """
        hooks : list of callable, default=()
            Each is called with every step, and stops the run if it returns True.
        """,
    "random_state": """
        random_state : int, RandomState or None, default=None
            The seed of every random choice. Give an integer to get the same model each time.
        """,
    "n_jobs": """
        n_jobs : int or None, default=None
            The number of parallel workers; -1 means one for each core. It never changes the model.
        """,
    "classes_": """
        classes_ : ndarray of shape (n_classes,)
            The class labels, in sorted order.
        """,
    "fitted": """
        n_features_in_ : int
            The number of features in the training data.
        feature_names_in_ : ndarray of shape (n_features_in_,)
            The names of the features, if the training data was a data frame that named them.
        stop_ : Stop
            Why `fit` ended: `stop_.reason` is one word, and `stop_.message` is a sentence.
        """,
}


def shared_docs(**texts: str) -> Callable[[Documented], Documented]:
    """A decorator that replaces each docstring line `$name` by `texts[name]` or `COMMON[name]`.

    A text may itself contain such lines.

    >>> @shared_docs(rate="rate : float")
    ... def descend(rate):
    ...     '''$rate'''
    >>> descend.__doc__
    'rate : float'
    """
    known = COMMON | texts

    def expand(text: str) -> str:
        return re.sub(r"(?m)^( *)\$(\w+)$", replacement, text)

    def replacement(line: re.Match[str]) -> str:
        margin, name = line.groups()
        return indent(expand(inspect.cleandoc(known[name])), margin)

    def decorate(documented: Documented) -> Documented:
        if documented.__doc__:  # `python -OO` removes docstrings
            documented.__doc__ = expand(documented.__doc__)
        return documented

    return decorate
