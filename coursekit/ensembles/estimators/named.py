"""What voting and stacking share: a list of named models of any kind."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils import Bunch, Tags, get_tags, indexable
from sklearn.utils.validation import check_is_fitted, validate_data

from coursekit.ensembles.estimators.base_learners import check_base_learner, take_rows
from coursekit.inputs import require_column_order, require_two_classes, targets
from coursekit.parallel import parallel_map
from coursekit.tracing.estimator import SteppedEstimator

NAMED_DOCS = {
    "estimators": """
        estimators : list of (str, model)
            The base learners, each with a name. They may be any models in scikit-learn's style,
            pipelines included. Copies of them are fitted, on X and y as they are given.
        """,
    "named_attributes": """
        estimators_ : list
            The fitted base learners, without those that were dropped.
        names_ : list of str
            Their names.
        named_estimators_ : Bunch
            The same base learners, by name.
        $fitted
        """,
}


class TrainingSet(NamedTuple):
    """The examples that have a positive weight. `kept` marks them among all that were given."""

    X: Any
    y: np.ndarray
    weights: np.ndarray
    kept: np.ndarray


class NamedEnsemble(SteppedEstimator):
    """An ensemble of `estimators=[(name, model), ...]`, whose parameters are `name__parameter`.

    X goes to the base learners as it came, so each handles text and missing values in its own way.
    """

    estimators: list[tuple[str, Any]]
    n_jobs: int | None

    def _named(self) -> dict[str, Any]:
        try:
            return dict(self.estimators)
        except (TypeError, ValueError):
            return {}  # only `fit` may complain about a parameter

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, with each base learner and its own parameters if `deep`.

        Parameters
        ----------
        deep : bool, default=True
            Whether to include the base learners.

        Returns
        -------
        dict
            The value of each parameter, by name.
        """
        params = super().get_params(deep)
        for name, model in self._named().items() if deep else ():
            params.setdefault(name, model)
            if hasattr(model, "get_params") and not isinstance(model, type):
                params |= {f"{name}__{key}": value for key, value in model.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters.

        Parameters
        ----------
        **params
            The new values. `name=model` replaces a base learner, and `name="drop"` leaves it out.

        Returns
        -------
        self
            This model.
        """
        self.estimators = params.pop("estimators", self.estimators)
        if params.keys() & self._named().keys():
            self.estimators = [(name, params.pop(name, old)) for name, old in self.estimators]
        return super().set_params(**params)

    def _models(self) -> dict[str, Any]:
        """The base learners that have not been dropped, checked."""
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
                    f"Rename the base learner {name!r}: a name may not contain '__', "
                    "nor be that of another base learner or of a parameter."
                )
            taken.add(name)
        models = {name: model for name, model in pairs if model != "drop"}
        if not models:
            raise ValueError("estimators is empty, or every model is dropped. Give at least one.")
        for name, model in models.items():
            self._check_kind(name, model)
        return models

    def _check_kind(self, name: str, model: Any) -> None:
        check_base_learner(repr(name), model, is_classifier(self))

    def _begin(self, X: Any, y: Any, sample_weight: Any) -> TrainingSet:
        """Check the data, and start with no base learner."""
        validate_data(self, X, y, skip_check_array=True)
        (X,) = indexable(X)
        n_rows = X.shape[0] if hasattr(X, "shape") else len(X)
        if n_rows == 0:
            raise ValueError("X has 0 samples. Give at least one row.")
        y, weights = targets(self, y, sample_weight, n_rows)
        if is_classifier(self):
            require_two_classes(self)
            y = self.classes_[y]  # the real labels, which a base learner's parameters may name
        self.names_: list[str] = []
        self.estimators_: list[Any] = []
        kept = weights > 0
        X = X if kept.all() else take_rows(X, np.flatnonzero(kept))
        return TrainingSet(X, y[kept], weights[kept], kept)

    def _map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        return parallel_map(function, items, self.n_jobs)

    def _ready_for(self, X: Any) -> None:
        check_is_fitted(self)
        require_column_order(self, X)

    @property
    def named_estimators_(self) -> Bunch:
        """The fitted base learners, by name."""
        return Bunch(**dict(zip(self.names_, self.estimators_, strict=True)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        models = [model for model in self._named().values() if not isinstance(model, type)]
        inputs = [get_tags(m).input_tags for m in models if hasattr(m, "__sklearn_tags__")]
        tags.input_tags.allow_nan = all(accepted.allow_nan for accepted in inputs)
        tags.input_tags.sparse = all(accepted.sparse for accepted in inputs)
        return tags
