"""The estimators of stacking. The algorithm is in `ensembles/stacking.py`."""

from collections.abc import Callable
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin, clone, is_classifier
from sklearn.model_selection import check_cv
from sklearn.utils.metaestimators import available_if

from coursekit.checks import check_choice
from coursekit.docstrings import shared_docs
from coursekit.ensembles.estimators.base_learners import class_columns, fit_copy, take_rows
from coursekit.ensembles.estimators.named import NAMED_DOCS, NamedEnsemble, TrainingSet
from coursekit.ensembles.stacking import Fold, StackingStep, stacking
from coursekit.linear.estimators import LinearClassifier, LinearRegressor
from coursekit.penalties import L2
from coursekit.tracing import Steps
from coursekit.tracing.driver import relay

METHODS = ("predict_proba", "decision_function", "predict")  # the most informative first
docs = shared_docs(
    **NAMED_DOCS,
    cv="""
        cv : int, splitter or list of (train, test), optional
            The folds, which must hold each row out once. By default there are five, unshuffled,
            and stratified for a classifier.
        """,
    attributes="""
        final_estimator_ : model
            The fitted meta-model.
        meta_fit_ : DeferredFit
            What holds the meta-model. Part-way through a fit, it is fitted only when it is used.
        $named_attributes
        """,
)


class SingleClass(NamedTuple):
    """Stands in for a base learner whose rows have one class. It always gives this `output`."""

    output: np.ndarray


def make_folds(cv: Any, X: Any, y: np.ndarray, kept: np.ndarray, stratify: bool) -> list[Fold]:
    """Pairs of training and held-out rows, numbered among the `kept` rows, which X and y hold."""
    folds = list(check_cv(cv, y, classifier=stratify).split(X, y))
    if not (cv is None or isinstance(cv, Integral) or hasattr(cv, "split")):
        position = np.cumsum(kept) - 1  # folds given as lists still count the rows of weight 0
        given = [[np.arange(len(kept))[rows] for rows in fold] for fold in folds]
        folds = [
            (position[train[kept[train]]], position[test[kept[test]]]) for train, test in given
        ]
    folds = [(train, test) for train, test in folds if len(test)]
    times_held_out = np.zeros(len(y), dtype=int)
    for train, test in folds:
        is_held_out = np.bincount(test, minlength=len(y))
        times_held_out += is_held_out
        if is_held_out[train].any():
            raise ValueError(
                "A fold of cv trains on rows that it also holds out. That would leak their "
                "targets to the meta-model. Use a number of folds, or KFold."
            )
    if (times_held_out != 1).any():
        raise ValueError("cv must hold each row out exactly once, as KFold and LeaveOneOut do.")
    return [Fold(train, test) for train, test in folds]


@docs
class _Stacking(NamedEnsemble):
    final_estimator: Any
    cv: Any

    def _steps(self, X: Any, y: Any, sample_weight: Any) -> Steps[StackingStep]:
        models, data = self._models(), self._begin(X, y, sample_weight)
        meta_model = self._meta_model(data.y, data.weights)
        folds = make_folds(self.cv, data.X, data.y, data.kept, stratify=is_classifier(self))
        fit_meta = partial(fit_copy, "final_estimator", meta_model, y=data.y, weights=data.weights)

        def fit(name: str, rows: np.ndarray | None) -> Any:
            if rows is None:
                return fit_copy(name, models[name], data.X, data.y, data.weights)
            return self._fit_on_rows(name, models[name], data, rows)

        def predict(learner: Any, rows: np.ndarray) -> np.ndarray:
            if isinstance(learner, SingleClass):
                return np.tile(learner.output, (len(rows), 1))
            return self._columns(learner, take_rows(data.X, rows))

        def keep(step: StackingStep) -> None:
            self.names_.append(step.name)
            self.estimators_.append(step.member)
            self.meta_fit_ = step._meta_fit
            if len(self.estimators_) == len(models):
                _ = self.final_estimator_  # if it refuses the data, that is a failure of this fit

        run = stacking(list(models), folds, fit, predict, fit_meta, self._map)
        return (yield from relay(run, keep))

    @property
    def final_estimator_(self) -> Any:
        """The meta-model of the base learners so far."""
        return self.meta_fit_.model

    def _fit_on_rows(self, name: str, model: Any, data: TrainingSet, rows: np.ndarray) -> Any:
        return fit_copy(name, model, take_rows(data.X, rows), data.y[rows], data.weights[rows])

    def _meta_model(self, y: np.ndarray, weights: np.ndarray) -> Any:
        if self.final_estimator is not None:
            self._check_kind("final_estimator", self.final_estimator)
            return clone(self.final_estimator)
        # Good base learners are nearly collinear and may separate the classes, so add a penalty.
        strength = 1 / max(weights.sum(), len(y))
        if is_classifier(self):
            return LinearClassifier(penalty=L2(strength))
        variance = np.average((y - np.average(y, weights=weights)) ** 2, weights=weights)
        return LinearRegressor(penalty=L2(strength * variance))  # so that y's unit does not matter

    def _columns(self, learner: Any, X: Any) -> np.ndarray:
        return np.reshape(learner.predict(X), (-1, 1))

    def meta_features(self, X: ArrayLike) -> np.ndarray:
        """What the meta-model sees of X: the base learners' predictions, side by side.

        $takes_X

        Returns
        -------
        ndarray of shape (n_samples, n_meta_features)
            One column for each base learner or, past two classes, one for each class of each.
        """
        self._ready_for(X)
        return np.hstack([self._columns(learner, X) for learner in self.estimators_])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The meta-model's prediction from the base learners' predictions.

        $takes_X

        Returns
        -------
        ndarray of shape (n_samples,)
            The predicted target or class of each example.
        """
        meta_X = self.meta_features(X)
        return self.final_estimator_.predict(meta_X)


@docs
class StackingRegressor(RegressorMixin, _Stacking):
    r"""A meta-model g of the base learners: :math:`\hat y(x) = g(f_1(x), \dots, f_M(x))`.

    On rows that it has seen, the base learner that overfits most looks best. So g learns from
    out-of-fold predictions: for each row, those of copies that were fitted without it.

    Parameters
    ----------
    $estimators
    final_estimator : model, optional
        The meta-model. By default a `LinearRegressor` with the light penalty `L2(var(y) / n)`.
    $cv
    $n_jobs

    Attributes
    ----------
    $attributes

    Examples
    --------
    >>> from sklearn.dummy import DummyRegressor
    >>> model = StackingRegressor([("mean", DummyRegressor())], cv=3)
    >>> next(model.steps([[0], [1], [2]], [2, 4, 12])).out_of_fold.ravel()  # the others' mean
    array([8., 7., 3.])
    """

    def __init__(
        self,
        estimators: list[tuple[str, Any]],
        final_estimator: Any = None,
        *,
        cv: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimators = estimators
        self.final_estimator = final_estimator
        self.cv = cv
        self.n_jobs = n_jobs


def _meta_model_has(method: str) -> Callable[[Any], bool]:
    return lambda self: self.final_estimator is None or hasattr(self.final_estimator, method)


@docs
class StackingClassifier(ClassifierMixin, _Stacking):
    r"""A meta-model g of the base learners: :math:`\hat y(x) = g(p_1(x), \dots, p_M(x))`.

    :math:`p_m` is base learner m's probability of each class or, with two classes, of the second
    alone. As in `StackingRegressor`, g learns from out-of-fold predictions.

    Parameters
    ----------
    $estimators
    final_estimator : model, optional
        The meta-model. By default a logistic `LinearClassifier` with the penalty `L2(1 / n)`.
    $cv
    stack_method : "auto", "predict_proba", "decision_function" or "predict"
        What to ask of the base learners; "auto" takes the first of these that each has. A
        predicted class is written as 1 in its own column and 0 in the others.
    $n_jobs

    Attributes
    ----------
    $classes_
    $attributes

    Examples
    --------
    A nearest neighbour is right on every row that it has seen, and here on none that it has not:

    >>> from sklearn.model_selection import LeaveOneOut
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> model = StackingClassifier([("nearest", KNeighborsClassifier(1))], cv=LeaveOneOut())
    >>> next(model.steps([[0], [1], [2], [3], [4], [5]], [0, 1, 0, 1, 0, 1])).out_of_fold.ravel()
    array([1., 0., 1., 0., 1., 0.])
    """

    def __init__(
        self,
        estimators: list[tuple[str, Any]],
        final_estimator: Any = None,
        *,
        cv: Any = None,
        stack_method: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.estimators = estimators
        self.final_estimator = final_estimator
        self.cv = cv
        self.stack_method = stack_method
        self.n_jobs = n_jobs

    def _method(self, model: Any) -> str:
        wanted = check_choice("stack_method", self.stack_method, ("auto", *METHODS))
        for method in METHODS:
            if wanted in ("auto", method) and hasattr(model, method):
                return method
        raise ValueError(f'{type(model).__name__} has no {wanted}. Use stack_method="auto".')

    def _columns(self, learner: Any, X: Any) -> np.ndarray:
        return self._trimmed(class_columns(learner, self._method(learner), X, self.classes_))

    def _trimmed(self, columns: np.ndarray) -> np.ndarray:
        """With two classes, the first column only repeats the second."""
        return columns[:, 1:] if len(self.classes_) == 2 else columns

    def _fit_on_rows(self, name: str, model: Any, data: TrainingSet, rows: np.ndarray) -> Any:
        labels = data.y[rows]
        if (labels != labels[0]).any():
            return super()._fit_on_rows(name, model, data, rows)
        # Many models refuse to learn from one class, but there is only one thing they could say.
        votes = (self.classes_ == labels[0]).astype(float)[np.newaxis]
        gives_scores = self._method(model) == "decision_function"
        return SingleClass(self._trimmed(2 * votes - 1 if gives_scores else votes))

    @available_if(_meta_model_has("predict_proba"))
    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The meta-model's probability of each class.

        $returns_probabilities
        """
        meta_X = self.meta_features(X)
        return self.final_estimator_.predict_proba(meta_X)

    @available_if(_meta_model_has("decision_function"))
    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The meta-model's scores.

        $returns_scores
        """
        meta_X = self.meta_features(X)
        return self.final_estimator_.decision_function(meta_X)
