"""Check, copy, fit and question a base learner, which may be any scikit-learn-style model."""

import inspect
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import has_fit_parameter


def check_base_learner(name: str, model: Any, classifies: bool) -> None:
    """Refuse anything but an instance of a classifier, or else of a regressor."""
    is_other_kind = is_regressor if classifies else is_classifier
    is_model = hasattr(model, "fit") and hasattr(model, "predict") and not isinstance(model, type)
    if not is_model or (hasattr(model, "__sklearn_tags__") and is_other_kind(model)):
        kind = "classifier" if classifies else "regressor"
        example = f"DecisionTree{kind.title()}()"
        raise ValueError(f"{name} must be a {kind}, an instance such as {example}; got {model!r}.")


def seeded_clone(model: Any, seed: int | None) -> Any:
    """An unfitted copy. Given a `seed`, every `random_state` in it, however nested, is replaced."""
    model = clone(model)
    if seed is None:
        return model
    seeded = [name for name in model.get_params() if name.endswith("random_state")]
    return model.set_params(**{name: seed + k for k, name in enumerate(seeded)})


def fit_copy(name: str, model: Any, X: Any, y: np.ndarray, weights: np.ndarray) -> Any:
    """Fit a fresh copy of the model. If that fails, the error says which model it was."""
    try:
        options = {} if (weights == 1).all() else weight_arguments(model, weights)
        fitted = clone(model)
        fitted.fit(X, y, **options)
    except Exception as error:
        error.add_note(f"This happened while fitting {name!r}, a {type(model).__name__}.")
        raise
    return fitted


def weight_arguments(model: Any, weights: np.ndarray) -> dict[str, np.ndarray]:
    """The arguments of `fit` that carry the weights. In a pipeline they go to each step."""
    if isinstance(model, Pipeline):
        *before, last = model.steps
        weighted = [
            (name, step)
            for name, step in before
            if hasattr(step, "fit") and has_fit_parameter(step, "sample_weight")
        ]
        return {
            f"{name}__{option}": weights
            for name, step in [*weighted, last]
            for option in weight_arguments(step, weights)
        }
    parameters = inspect.signature(model.fit).parameters.values()
    if any(p.name == "sample_weight" or p.kind is p.VAR_KEYWORD for p in parameters):
        return {"sample_weight": weights}
    raise ValueError(
        f"{type(model).__name__} does not take sample_weight. "
        "Use a base learner that does, since the examples have unequal weights here."
    )


def take_rows(X: Any, rows: np.ndarray) -> Any:
    """Some rows of an array, a data frame, a sparse matrix or a list, in the same form."""
    if type(X) is np.ndarray and X.flags.c_contiguous:
        return X.take(rows, axis=0)  # twice as fast
    return _safe_indexing(X, rows)


def class_columns(model: Any, method: str, X: Any, classes: np.ndarray) -> np.ndarray:
    """A classifier's output as a column for each of `classes`, even those that it never saw.

    An unseen class gets no vote, a probability of 0, or a score below all others.
    """
    output = np.asarray(getattr(model, method)(X))
    if method == "predict":
        return (output.reshape(-1, 1) == classes).astype(float)
    if output.ndim == 1:  # one score stands for two classes
        output = np.column_stack([-output, output])
    if np.array_equal(model.classes_, classes):
        return output
    unseen = 0.0 if method == "predict_proba" else output.min() - 1
    columns = np.full((len(output), len(classes)), unseen)
    columns[:, np.searchsorted(classes, model.classes_)] = output
    return columns
