"""Stacking: a meta-model learns how to combine the predictions of other models."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin, clone, is_classifier
from sklearn.model_selection import check_cv
from sklearn.utils.metaestimators import available_if

from coursekit.checks import check_choice
from coursekit.ensembles.members import NamedMembers, class_columns, fit_member, take_rows
from coursekit.tracing import Step, Steps, Stop

Folds: TypeAlias = list[tuple[np.ndarray, np.ndarray]]
METHODS = ("predict_proba", "decision_function", "predict")  # the most informative first


class MetaFit:
    """A meta-model that is fitted when it is first asked for. Most fits need only the last one."""

    def __init__(self, model: Any, columns: list[np.ndarray], y: Any, weights: Any) -> None:
        self.problem = model, tuple(columns), y, weights

    @cached_property
    def model(self) -> Any:
        model, columns, y, weights = self.problem
        fitted = fit_member("final_estimator", model, np.hstack(columns), y, weights)
        del self.problem  # a fitted model keeps no training data
        return fitted

    def __getstate__(self) -> dict[str, Any]:
        return {"model": self.model}


@dataclass(frozen=True, eq=False)
class StackingStep(Step):
    """A `member`, fitted on every row, joins the stack, and the `meta_model` is fitted again.

    `out_of_fold` is what the meta-model learns about this member from: for each row, the
    prediction of a copy that did not see it. It has one column, or one per class past two classes.
    `fold` says which fold held each row out. Rows of weight 0 appear in neither.
    """

    name: str
    member: Any
    out_of_fold: np.ndarray
    fold: np.ndarray
    meta_model: Any = field(init=False)
    _meta_fit: MetaFit = field(repr=False)

    def __getattr__(self, name: str) -> Any:
        if name != "meta_model":
            raise AttributeError(f"A StackingStep has no {name!r}.")
        return self._meta_fit.model


def out_of_fold(predictions: list[np.ndarray], folds: Folds) -> np.ndarray:
    """Give each row the prediction that was made for it while its fold was held out."""
    held_out = np.concatenate([test for _, test in folds])
    column = np.empty((len(held_out), predictions[0].shape[1]))
    column[held_out] = np.concatenate(predictions)
    return column


def make_folds(cv: Any, X: Any, y: np.ndarray, kept: np.ndarray, stratify: bool) -> Folds:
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
    return folds


class _Stacking(NamedMembers):
    final_estimator: Any
    cv: Any

    def _steps(self, X: Any, y: Any, sample_weight: Any) -> Steps[StackingStep]:
        members = self._members()
        X, y, weights, kept = self._begin(X, y, sample_weight)
        meta_model = self._meta_model(y, weights)
        folds = make_folds(self.cv, X, y, kept, stratify=is_classifier(self))
        fold = np.empty(len(y), dtype=int)
        for number, (_, test) in enumerate(folds):
            fold[test] = number
        columns = []

        for name, model in members.items():
            member = fit_member(name, model, X, y, weights)
            held_out = partial(self._predict_held_out, name, model, X, y, weights)
            columns.append(out_of_fold(self._in_parallel(held_out, folds), folds))
            self.names_.append(name)
            self.estimators_.append(member)
            self.meta_fit_ = MetaFit(meta_model, columns, y, weights)
            if len(columns) == len(members):
                _ = self.final_estimator_  # if it refuses the data, that is a failure of this fit
            yield StackingStep(name, member, columns[-1], fold, self.meta_fit_)
        return Stop("finished", "Every member was stacked.")

    @property
    def final_estimator_(self) -> Any:
        """The meta-model of the members so far."""
        return self.meta_fit_.model

    def _predict_held_out(
        self, name: str, model: Any, X: Any, y: Any, weights: Any, train: Any, test: Any
    ) -> np.ndarray:
        """Fit a copy of the model on the `train` rows, and let it predict the `test` rows."""
        copy = fit_member(name, model, take_rows(X, train), y[train], weights[train])
        return self._columns(copy, take_rows(X, test))

    def _meta_model(self, y: np.ndarray, weights: np.ndarray) -> Any:
        if self.final_estimator is not None:
            self._check_kind("final_estimator", self.final_estimator)
            return clone(self.final_estimator)
        from coursekit import L2, LinearClassifier, LinearRegressor

        # Good members are nearly collinear, and may separate the classes: both call for a penalty.
        strength = 1 / max(weights.sum(), len(y))
        if is_classifier(self):
            return LinearClassifier(penalty=L2(strength))
        variance = np.average((y - np.average(y, weights=weights)) ** 2, weights=weights)
        return LinearRegressor(penalty=L2(strength * variance))  # so that y's unit does not matter

    def _columns(self, member: Any, X: Any) -> np.ndarray:
        return np.reshape(member.predict(X), (-1, 1))

    def meta_features(self, X: ArrayLike) -> np.ndarray:
        """What the meta-model sees of X: the members' predictions, side by side."""
        self._ready_for(X)
        return np.hstack([self._columns(member, X) for member in self.estimators_])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The meta-model's prediction from the members' predictions."""
        meta_X = self.meta_features(X)
        return self.final_estimator_.predict(meta_X)


class StackingRegressor(RegressorMixin, _Stacking):
    r"""A meta-model g of the members' predictions: :math:`\hat y(x) = g(f_1(x), \dots, f_M(x))`.

    On rows that it has seen, the member that overfits most looks best. So g learns from
    out-of-fold predictions: for each row, those of copies that were fitted without it.

    Parameters
    ----------
    estimators : list of (str, model)
        Any regressors in scikit-learn's style, pipelines included. Copies of them are fitted.
    final_estimator : model, optional
        The meta-model. By default a `LinearRegressor` with the light penalty `L2(var(y) / n)`.
    cv : int, splitter or list of (train, test), optional
        The folds, which must hold each row out once. By default five, unshuffled.
    n_jobs : int, optional
        How many folds to fit at once, through joblib.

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


class StackingClassifier(ClassifierMixin, _Stacking):
    r"""A meta-model g of the members' opinions: :math:`\hat y(x) = g(p_1(x), \dots, p_M(x))`.

    :math:`p_m` is member m's probability of each class or, with two classes, of the second alone.
    As in `StackingRegressor`, g learns from out-of-fold predictions.

    Parameters
    ----------
    estimators : list of (str, model)
        Any classifiers in scikit-learn's style, pipelines included. Copies of them are fitted,
        on the labels as they are given.
    final_estimator : model, optional
        The meta-model. By default a logistic `LinearClassifier` with the penalty `L2(1 / n)`.
    cv : int, splitter or list of (train, test), optional
        The folds, which must hold each row out once. By default five, stratified and unshuffled.
    stack_method : "auto", "predict_proba", "decision_function" or "predict"
        What to ask of the members; "auto" takes the first of these that each has. A predicted
        class is written as 1 in its own column and 0 in the others.
    n_jobs : int, optional
        How many folds to fit at once, through joblib.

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

    def _columns(self, member: Any, X: Any) -> np.ndarray:
        return self._trimmed(class_columns(member, self._method(member), X, self.classes_))

    def _trimmed(self, columns: np.ndarray) -> np.ndarray:
        """With two classes, the first column only repeats the second."""
        return columns[:, 1:] if len(self.classes_) == 2 else columns

    def _predict_held_out(
        self, name: str, model: Any, X: Any, y: Any, weights: Any, train: Any, test: Any
    ) -> np.ndarray:
        if (y[train] != y[train[0]]).any():
            return super()._predict_held_out(name, model, X, y, weights, train, test)
        # Many models refuse to learn from one class, but there is only one thing they could say.
        votes = np.tile(self.classes_ == y[train[0]], (len(test), 1)).astype(float)
        return self._trimmed(2 * votes - 1 if self._method(model) == "decision_function" else votes)

    @available_if(_meta_model_has("predict_proba"))
    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The meta-model's probability of each class."""
        meta_X = self.meta_features(X)
        return self.final_estimator_.predict_proba(meta_X)

    @available_if(_meta_model_has("decision_function"))
    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The meta-model's scores."""
        meta_X = self.meta_features(X)
        return self.final_estimator_.decision_function(meta_X)
