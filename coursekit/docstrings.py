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
        feature_names_in_ : ndarray of shape (n_features,)
            The names of the features, if the training data was a data frame that named them.
        stop_ : Stop
            Why `fit` ended: `stop_.reason` is one word, and `stop_.message` is a sentence.
        """,
    # The rest of the docstring of a method that predicts.
    "takes_X": """
        Parameters
        ----------
        $X
        """,
    "returns_numbers": """
        $takes_X

        Returns
        -------
        ndarray of shape (n_samples,)
            The predicted target of each example.
        """,
    "returns_labels": """
        $takes_X

        Returns
        -------
        ndarray of shape (n_samples,)
            The predicted class of each example, taken from `classes_`.
        """,
    "returns_probabilities": """
        $takes_X

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            One column for each of `classes_`. Each row sums to 1.
        """,
    "returns_scores": """
        $takes_X

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_classes)
            With two classes, one score, which is positive for the second class. With more classes,
            one column for each of `classes_`.
        """,
    "returns_monitor": """
        Parameters
        ----------
        $X
        $y

        Returns
        -------
        callable
            It takes no argument, and returns the loss of the model as it is at that moment.
        """,
}


def shared_docs(**texts: str) -> Callable[[Documented], Documented]:
    """A decorator that replaces each docstring line `$name` by `texts[name]` or `COMMON[name]`.

    A text may itself contain such lines. On a class, the decorator also fills in the methods.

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
        methods = list(vars(documented).values()) if isinstance(documented, type) else []
        # scikit-learn's `available_if` wraps a method, and shows the docstring of the original.
        for each in [documented, *map(inspect.unwrap, methods)]:
            if (each is documented or inspect.isfunction(each)) and each.__doc__:
                each.__doc__ = expand(each.__doc__)
        return documented

    return decorate
