"""What bagging and random forests share: fit one member for each sample, and average them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin, is_classifier
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from coursekit.checks import check_choice, check_number
from coursekit.ensembles.bag_members import count_threads, fit_members, member_outputs
from coursekit.ensembles.out_of_bag import (
    OutOfBag,
    mean_loss,
    rise_when_shuffled,
    score_where_known,
)
from coursekit.ensembles.sampling import Sample, Sampler, copies_and_scales, count_draws
from coursekit.inputs import prediction_data
from coursekit.tracing import Step, Steps, Stop
from coursekit.tracing.estimator import SteppedEstimator
from coursekit.trees import Tree, sum_trees
from coursekit.trees.decision_tree import class_factors
from coursekit.trees.importance import impurity_importances
from coursekit.trees.inputs import held_out_data, tree_data
from coursekit.trees.settings import seed_from


@dataclass(frozen=True, eq=False)
class BaggingStep(Step):
    """One member, how often each row was drawn for it, and the `features` that it could use.

    `oob_score` is that of all the members so far, or NaN without `oob_score=True`.
    """

    member: int
    estimator: Any
    counts: np.ndarray
    features: np.ndarray
    oob_score: float

    @property
    def sample(self) -> np.ndarray:
        """The rows that were drawn, with their repeats."""
        return np.arange(len(self.counts)).repeat(self.counts)

    @property
    def out_of_bag(self) -> np.ndarray:
        """The rows that this member never saw."""
        return np.flatnonzero(self.counts == 0)


class Bag(SteppedEstimator):
    """The average of members that each saw a sample. A subclass says how to fit one."""

    n_estimators: int
    max_samples: float | None
    bootstrap: bool
    oob_score: bool
    n_jobs: int | None
    random_state: Any
    disjoint = False
    bootstrap_features = False

    def _member_maker(self, X: np.ndarray, y: np.ndarray, scales: Any) -> Callable[[Sample], Any]:
        raise NotImplementedError

    def _features_per_member(self) -> int:
        return self.n_features_in_

    def _steps(self, X: Any, y: Any, sample_weight: Any) -> Steps[BaggingStep]:
        X, y, weights = tree_data(self, X, y, sample_weight)
        copies, scales = copies_and_scales(weights)
        scales = scales * class_factors(self, y, weights)
        self.sampler_ = samples = self._sampler(copies * (scales > 0))
        fit = self._member_maker(X, y, scales)
        unseen = OutOfBag(len(X), self._n_outputs) if self.oob_score else None
        every_feature = np.arange(X.shape[1])
        every_feature.setflags(write=False)
        self.estimators_: list[Any] = []
        self.subspaces_: list[np.ndarray | None] = []

        for sample, member in fit_members(fit, samples, samples.n_members, X.size, self.n_jobs):
            self.estimators_.append(member)
            self.subspaces_.append(sample.features)
            score = np.nan
            if unseen:
                if len(rows := np.flatnonzero(sample.counts == 0)):
                    unseen.add(rows, self._outputs_of(-1, X[rows]))
                self._keep_out_of_bag(average := unseen.average())
                self.oob_score_ = score = score_where_known(average, y, weights)
            yield BaggingStep.from_frozen(
                member=len(self.estimators_),
                estimator=member,
                counts=sample.counts,
                features=every_feature if sample.features is None else sample.features,
                oob_score=score,
            )
        return Stop("finished", f"All {samples.n_members} members were fitted.")

    def _sampler(self, copies: np.ndarray) -> Sampler:
        n_members = check_number("n_estimators", self.n_estimators, at_least=1, whole=True)
        for name in ("bootstrap", "bootstrap_features", "disjoint", "oob_score"):
            check_choice(name, getattr(self, name), (False, True))
        if self.n_jobs is not None:
            check_number("n_jobs", self.n_jobs, whole=True)
        n_rows = int(copies.sum())
        n_draws = count_draws(self.max_samples, n_rows, self.bootstrap)
        if self.disjoint and self.max_samples is not None:
            raise ValueError("Disjoint folds set their own size. Leave max_samples at None.")
        if self.disjoint and n_members > n_rows:
            raise ValueError(f"{n_rows} rows cannot make {n_members} folds. Lower n_estimators.")
        if self.oob_score and not (self.disjoint or self.bootstrap or n_draws < n_rows):
            raise ValueError(
                "oob_score needs rows that a member never sees, but each one gets them all. "
                "Set bootstrap=True, or lower max_samples."
            )
        scheme: Any = "with replacement" if self.bootstrap else "without replacement"
        return Sampler(
            "folds" if self.disjoint else scheme,
            copies,
            n_draws,
            self.n_features_in_,
            self._features_per_member(),
            self.bootstrap_features,
            n_members,
            seed=seed_from(self.random_state),
        )

    def _keep_out_of_bag(self, average: np.ndarray) -> None:
        if is_classifier(self):
            self.oob_decision_function_ = average
        else:
            self.oob_prediction_ = average[:, 0]

    @property
    def _n_outputs(self) -> int:
        return len(self.classes_) if hasattr(self, "classes_") else 1

    def _outputs_of(self, index: int, X: np.ndarray) -> np.ndarray:
        classes = getattr(self, "classes_", None)
        return member_outputs(self.estimators_[index], self.subspaces_[index], X, classes)

    def _total(self, X: np.ndarray, first: int = 0) -> np.ndarray:
        members = self.estimators_[first:]
        if all(isinstance(member, Tree) for member in members):
            return sum_trees(members, X, 1.0, self._n_outputs, count_threads(self.n_jobs))
        total = np.zeros((len(X), self._n_outputs))
        for index in range(first, len(self.estimators_)):
            total += self._outputs_of(index, X)
        return total

    def _average(self, X: ArrayLike) -> np.ndarray:
        return self._total(prediction_data(self, X, allow_nan=True)) / len(self.estimators_)

    def member_predictions(self, X: ArrayLike) -> np.ndarray:
        """Each member's answers: (members, rows) numbers, or (members, rows, classes) shares."""
        rows = prediction_data(self, X, allow_nan=True)
        outputs = np.array([self._outputs_of(k, rows) for k in range(len(self.estimators_))])
        return outputs if is_classifier(self) else outputs[:, :, 0]

    def monitor(self, X: ArrayLike, y: ArrayLike) -> Callable[[], float]:
        """The error rate or mean squared error on (X, y), from a running total of the members."""
        rows, truth = held_out_data(self, X, y)
        total, counted = np.zeros((len(rows), self._n_outputs)), 0

        def loss() -> float:
            nonlocal total, counted
            total, counted = total + self._total(rows, first=counted), len(self.estimators_)
            return mean_loss(total / counted, truth)

        return loss

    def _samples(self) -> Iterator[Sample]:
        check_is_fitted(self)
        return islice(self.sampler_, len(self.estimators_))

    @property
    def estimators_samples_(self) -> list[np.ndarray]:
        """The rows that were drawn for each member, with their repeats."""
        return [np.arange(len(counts)).repeat(counts) for counts, _, _ in self._samples()]

    @property
    def estimators_features_(self) -> list[np.ndarray]:
        """The features that each member could use."""
        check_is_fitted(self)
        return [np.arange(self.n_features_in_) if f is None else f for f in self.subspaces_]

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each feature's share of the impurity that the trees removed from the training rows."""
        check_is_fitted(self)
        if not all(isinstance(member, Tree) for member in self.estimators_):
            raise AttributeError("Only trees have impurities. Use permutation_importances.")
        return impurity_importances(self.estimators_, self.n_features_in_)

    def permutation_importances(
        self, X: ArrayLike, y: ArrayLike, n_repeats: int = 5, random_state: Any = None
    ) -> np.ndarray:
        """How much the error on held-out (X, y) rises when each feature is shuffled.

        The error is the error rate, or else the mean squared error.
        """
        n_repeats = check_number("n_repeats", n_repeats, at_least=1, whole=True)
        rows, truth = held_out_data(self, X, y)
        rng = np.random.default_rng(seed_from(random_state))

        def predict(table: np.ndarray) -> np.ndarray:
            return self._total(table) / len(self.estimators_)

        return np.mean([rise_when_shuffled(predict, rows, truth, rng) for _ in range(n_repeats)], 0)

    def oob_permutation_importances(
        self, X: ArrayLike, y: ArrayLike, random_state: Any = None
    ) -> np.ndarray:
        """The same rise for each member on the rows that it never saw, averaged over members.

        X and y must be the training set, in its order: the model does not keep it.
        """
        check_is_fitted(self)
        trained_on = self.sampler_.copies > 0
        if np.shape(y)[0] != len(trained_on):
            raise ValueError(f"Pass the training set, which had {len(trained_on)} rows.")
        X, y = held_out_data(self, X, y)
        rng, rises = np.random.default_rng(seed_from(random_state)), []
        for index, sample in enumerate(self._samples()):
            if (unseen := (sample.counts == 0) & trained_on).any():
                predict = partial(self._outputs_of, index)
                rises.append(rise_when_shuffled(predict, X[unseen], y[unseen], rng))
        if not rises:
            raise ValueError("No row was ever out of bag. Use permutation_importances instead.")
        return np.mean(rises, axis=0)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class BagOfClassifiers(ClassifierMixin, Bag):
    """A bag whose members answer with a share for each class."""

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The members' mean probabilities, or their shares of the vote if they give none."""
        return self._average(X)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class with the largest mean probability."""
        winners = self._average(X).argmax(axis=1)
        return self.classes_[winners]


class BagOfRegressors(RegressorMixin, Bag):
    """A bag whose members answer with a number."""

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The mean of the members' predictions."""
        return self._average(X)[:, 0]
