"""What voting and stacking share: a list of named models of any kind, and how to fit them."""

import inspect
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils import Bunch, Tags, _safe_indexing, get_tags, indexable
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data

from coursekit.inputs import require_column_order, require_two_classes, targets
from coursekit.tracing import Steps
from coursekit.tracing.estimator import SteppedEstimator


def fit_member(name: str, model: Any, X: Any, y: np.ndarray, weights: np.ndarray) -> Any:
    """Fit a fresh copy of the model. If that fails, the error says which model it was."""
    try:
        options = {} if (weights == 1).all() else _weight_options(model, weights)
        fitted = clone(model)
        fitted.fit(X, y, **options)
    except Exception as error:
        error.add_note(f"This happened while fitting {name!r}, a {type(model).__name__}.")
        raise
    return fitted


def _weight_options(model: Any, weights: np.ndarray) -> dict[str, np.ndarray]:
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
            for option in _weight_options(step, weights)
        }
    parameters = inspect.signature(model.fit).parameters.values()
    if any(p.name == "sample_weight" or p.kind is p.VAR_KEYWORD for p in parameters):
        return {"sample_weight": weights}
    raise ValueError(
        f"{type(model).__name__} does not take sample_weight. Fit without weights, or replace it."
    )


def take_rows(X: Any, rows: np.ndarray) -> Any:
    """Some rows of an array, a data frame, a sparse matrix or a list, in the same form."""
    if type(X) is np.ndarray and X.flags.c_contiguous:
        return X.take(rows, axis=0)  # twice as fast
    return _safe_indexing(X, rows)


class NamedMembers(SteppedEstimator):
    """An ensemble of `estimators=[(name, model), ...]`, whose parameters are `name__parameter`.

    X goes to the members as it came, so each decides for itself about text and gaps.
    """

    estimators: list[tuple[str, Any]]
    n_jobs: int | None

    def steps(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Steps[Any]:
        """Learn from scratch, one member at a time. The model can predict after each step."""
        earlier_fit = self.checkpoint()
        try:
            return (yield from super().steps(X, y, sample_weight))
        except Exception:
            self.restore(earlier_fit)  # here even the last member may refuse the input
            raise

    def _named(self) -> dict[str, Any]:
        try:
            return dict(self.estimators)
        except (TypeError, ValueError):
            return {}  # only `fit` may complain about a parameter

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, with each member and its own parameters if `deep`."""
        params = super().get_params(deep)
        for name, model in self._named().items() if deep else ():
            params.setdefault(name, model)
            if hasattr(model, "get_params") and not isinstance(model, type):
                params |= {f"{name}__{key}": value for key, value in model.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters. `name=model` replaces a member, and `name="drop"` leaves it out."""
        self.estimators = params.pop("estimators", self.estimators)
        if params.keys() & self._named().keys():
            self.estimators = [(name, params.pop(name, old)) for name, old in self.estimators]
        return super().set_params(**params)

    def _members(self) -> dict[str, Any]:
        """The members that have not been dropped, checked."""
        pairs = self.estimators
        if not isinstance(pairs, list | tuple) or not all(
            isinstance(pair, list | tuple) and len(pair) == 2 and isinstance(pair[0], str)
            for pair in pairs
        ):
            raise ValueError(
                "estimators must be a list of (name, model) pairs, "
                f'such as [("tree", DecisionTreeClassifier())]; got {pairs!r}.'
            )
        taken = set(self.get_params(deep=False))
        for name, _ in pairs:
            if name in taken or "__" in name:
                raise ValueError(
                    f"Rename the member {name!r}: a name may not contain '__', "
                    "nor be that of another member or of a parameter."
                )
            taken.add(name)
        members = {name: model for name, model in pairs if model != "drop"}
        if not members:
            raise ValueError("estimators is empty, or every member is dropped. Give at least one.")
        for name, model in members.items():
            self._check_kind(name, model)
        return members

    def _check_kind(self, name: str, model: Any) -> None:
        kind = "classifier" if is_classifier(self) else "regressor"
        is_other_kind = is_regressor if is_classifier(self) else is_classifier
        usable = hasattr(model, "predict") and not isinstance(model, type)
        if not usable or (hasattr(model, "__sklearn_tags__") and is_other_kind(model)):
            raise ValueError(f"{name!r} must be an instance of a {kind}; got {model!r}.")

    def _begin(self, X: Any, y: Any, sample_weight: Any) -> tuple[Any, Any, Any, np.ndarray]:
        """Start a fit. Return X, y and the weights of the rows that count, and which those are."""
        validate_data(self, X, y, skip_check_array=True)
        (X,) = indexable(X)
        n_rows = X.shape[0] if hasattr(X, "shape") else len(X)
        if n_rows == 0:
            raise ValueError("X has 0 samples. Give at least one row.")
        y, weights = targets(self, y, sample_weight, n_rows)
        if is_classifier(self):
            require_two_classes(self)
            y = self.classes_[y]  # members see the real labels, which their settings may name
        self.names_: list[str] = []
        self.estimators_: list[Any] = []
        kept = weights > 0
        return X if kept.all() else take_rows(X, np.flatnonzero(kept)), y[kept], weights[kept], kept

    def _in_parallel(self, function: Any, arguments: Iterable[tuple[Any, ...]]) -> list[Any]:
        if self.n_jobs is None or self.n_jobs == 1:
            return [function(*each) for each in arguments]
        jobs = (delayed(function)(*each) for each in arguments)
        return Parallel(self.n_jobs, prefer="threads")(jobs)

    def _ready_for(self, X: Any) -> None:
        check_is_fitted(self)
        require_column_order(self, X)

    @property
    def named_estimators_(self) -> Bunch:
        """The fitted members, by name."""
        return Bunch(**dict(zip(self.names_, self.estimators_, strict=True)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        models = [model for model in self._named().values() if not isinstance(model, type)]
        inputs = [get_tags(m).input_tags for m in models if hasattr(m, "__sklearn_tags__")]
        tags.input_tags.allow_nan = all(accepted.allow_nan for accepted in inputs)
        tags.input_tags.sparse = all(accepted.sparse for accepted in inputs)
        return tags


def class_columns(model: Any, method: str, X: Any, classes: np.ndarray) -> np.ndarray:
    """A classifier's opinion as a column for each of `classes`, even those that it never saw.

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
