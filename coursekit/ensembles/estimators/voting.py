"""The estimators of voting. The algorithm is in `ensembles/voting.py`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from coursekit.checks import check_choice, check_number
from coursekit.docstrings import shared_docs
from coursekit.ensembles.estimators.base_learners import class_columns, fit_copy
from coursekit.ensembles.estimators.named import NAMED_DOCS, NamedEnsemble
from coursekit.ensembles.voting import VotingStep, voting, weighted_average
from coursekit.tracing import Steps
from coursekit.tracing.driver import relay

docs = shared_docs(
    **NAMED_DOCS,
    weights="""
        weights : list of float, optional
            How much each base learner counts. By default they count equally.
        """,
    attributes="""
        weights_ : list of float
            The weight of each fitted base learner.
        $named_attributes
        """,
)


class _Voting(NamedEnsemble):
    weights: Sequence[float] | None

    def _steps(self, X: Any, y: Any, sample_weight: Any) -> Steps[VotingStep]:
        models, vote_weights = self._models(), self._vote_weights()
        data = self._begin(X, y, sample_weight)
        self.weights_: list[float] = []

        def fit(name: str) -> Any:
            return fit_copy(name, models[name], data.X, data.y, data.weights)

        return (yield from relay(voting(vote_weights, fit, self._map), self._keep))

    def _keep(self, step: VotingStep) -> None:
        self.names_.append(step.name)
        self.estimators_.append(step.member)
        self.weights_.append(step.weight)

    def _vote_weights(self) -> dict[str, float]:
        weights = [1.0] * len(self.estimators) if self.weights is None else self.weights
        if np.shape(weights) != (len(self.estimators),):
            raise ValueError(
                f"weights must have one number for each of the {len(self.estimators)} "
                f"estimators; got {weights!r}."
            )
        by_name = {
            name: check_number(f"The weight of {name!r}", weight, at_least=0)
            for (name, model), weight in zip(self.estimators, weights, strict=True)
            if model != "drop"
        }
        if not any(by_name.values()):
            raise ValueError("Every model has a weight of 0. Give at least one a positive weight.")
        return by_name

    def _average(self, predictions: list[np.ndarray]) -> np.ndarray:
        # Part-way through a fit, the base learners so far may all have a weight of 0.
        weights = self.weights_ if any(self.weights_) else [1.0] * len(predictions)
        return weighted_average(predictions, weights)


@docs
class VotingRegressor(RegressorMixin, _Voting):
    r"""A weighted average of models: :math:`\hat y(x) = \sum_m w_m f_m(x) / \sum_m w_m`.

    Parameters
    ----------
    $estimators
    $weights
    $n_jobs

    Attributes
    ----------
    $attributes

    Examples
    --------
    >>> from sklearn.dummy import DummyRegressor
    >>> models = [("mean", DummyRegressor()), ("median", DummyRegressor(strategy="median"))]
    >>> model = VotingRegressor(models, weights=[1, 3]).fit([[0], [1], [2]], [1, 2, 15])
    >>> model.predict([[5]])  # (1 × 6 + 3 × 2) / 4
    array([3.])
    """

    def __init__(
        self,
        estimators: list[tuple[str, Any]],
        *,
        weights: Sequence[float] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimators = estimators
        self.weights = weights
        self.n_jobs = n_jobs

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The weighted average of the base learners' predictions.

        $returns_numbers
        """
        self._ready_for(X)
        return self._average([np.ravel(each.predict(X)) for each in self.estimators_])


@docs
class VotingClassifier(ClassifierMixin, _Voting):
    r"""A weighted vote of models: :math:`\hat y(x) = \arg\max_k \sum_m w_m v_{mk}(x)`.

    In a hard vote :math:`v_{mk}` is 1 if base learner m predicts class k, and 0 if not. In a soft
    vote it is the probability that m gives to k. A tie goes to the first of the tied classes.

    Parameters
    ----------
    $estimators
    voting : "hard" or "soft", default="hard"
        Whether to count predicted classes or to average probabilities. Only a soft vote has
        `predict_proba`.
    $weights
    $n_jobs

    Attributes
    ----------
    $classes_
    $attributes

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> says = [(word, DummyClassifier(strategy="constant", constant=word)) for word in "ab"]
    >>> model = VotingClassifier(says, weights=[1, 3]).fit([[0], [1]], ["a", "b"])
    >>> model.vote_fractions([[0]]), model.predict([[0]]).tolist()
    (array([[0.25, 0.75]]), ['b'])
    """

    def __init__(
        self,
        estimators: list[tuple[str, Any]],
        *,
        voting: str = "hard",
        weights: Sequence[float] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimators = estimators
        self.voting = voting
        self.weights = weights
        self.n_jobs = n_jobs

    def _check_kind(self, name: str, model: Any) -> None:
        super()._check_kind(name, model)
        if not hasattr(model, self._method()):
            raise ValueError(
                f"A soft vote averages probabilities, but {name!r} has no predict_proba. "
                'Use voting="hard", or replace that base learner.'
            )

    def _method(self) -> str:
        soft = check_choice("voting", self.voting, ("hard", "soft")) == "soft"
        return "predict_proba" if soft else "predict"

    def vote_fractions(self, X: ArrayLike) -> np.ndarray:
        """The fraction of the vote that each class gets, for each row.

        $returns_probabilities
        """
        self._ready_for(X)
        votes = [class_columns(m, self._method(), X, self.classes_) for m in self.estimators_]
        return self._average(votes)

    @available_if(lambda self: self.voting == "soft")
    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The weighted average of the base learners' probabilities.

        $returns_probabilities
        """
        return self.vote_fractions(X)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class that wins the vote.

        $returns_labels
        """
        winners = self.vote_fractions(X).argmax(axis=1)
        return self.classes_[winners]
