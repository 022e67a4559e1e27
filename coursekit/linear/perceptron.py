"""The perceptron: look at one row at a time, and change only after a mistake."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from coursekit.checks import check_choice, check_number
from coursekit.geometry.separation import hulls_surely_meet
from coursekit.inputs import require_two_classes, training_data
from coursekit.linear.base import LinearScoreClassifier
from coursekit.linear.perceptron_rule import learn
from coursekit.tracing import Step, Steps, Stop
from coursekit.tracing.skipping import SkippingEstimator

DIARY_SIZE = 1024  # coefficients that the compiled loop writes down before it pauses for the steps


@dataclass(frozen=True, eq=False)
class PerceptronStep(Step):
    """The model just after its mistake on `row`, whose `label` it had `predicted` wrongly.

    The start has `update` 0, `epoch` 0 and no row. With two classes `coef` is a vector and
    `intercept` a number; with more, they have an entry for each class.
    """

    update: int
    epoch: int
    row: int | None
    label: Any
    predicted: Any
    coef: np.ndarray
    intercept: Any


class Perceptron(LinearScoreClassifier, SkippingEstimator):
    r"""After a mistake on (x, y), with y = ±1: :math:`a \leftarrow a + y x`,
    :math:`b \leftarrow b + y`.

    With more classes, x is added to the true class's vector and taken from the predicted one's
    (scikit-learn fits one class against the rest). If two classes can be separated with margin γ,
    and no row is longer than R, there are at most :math:`(R / \gamma)^2` mistakes; both are
    measured with a 1 appended to each row. If they cannot be separated, the mistakes never end.

    `steps`, and `fit` with hooks, show the start and then every update. `fit` alone runs the same
    loop and writes nothing down. A row of weight k counts as k copies in succession.
    `stop_.reason` is "converged" (separated), "stalled" (shown to be inseparable) or "max_iter"
    (not known).

    Parameters
    ----------
    max_iter : int
        The most epochs, or passes over the rows.
    shuffle : bool
        Whether to put the rows in a random order first. Every epoch takes the same order.
    patience : int or None
        After this many updates, and at least 5 epochs, look now and then for a point in the hulls
        of two classes, and stop if there is one. With None, it cycles until `max_iter`.
    random_state : int or None
        The seed of the shuffle.

    Examples
    --------
    >>> model = Perceptron(shuffle=False)
    >>> for step in model.steps([[2, 1], [1, 3], [3, 0]], [1, -1, 1]):
    ...     print(step.row, step.coef, step.intercept)
    None [0. 0.] 0.0
    1 [-1. -3.] -1.0
    2 [ 2. -3.] 0.0
    """

    def __init__(
        self,
        max_iter: int = 1000,
        shuffle: bool = True,
        patience: int | None = 500,
        random_state: int | None = 0,
    ) -> None:
        self.max_iter = max_iter
        self.shuffle = shuffle
        self.patience = patience
        self.random_state = random_state

    def _steps(self, X: Any, y: Any, sample_weight: Any) -> Steps[PerceptronStep]:
        max_iter = self._checked_max_iter()
        X, labels, weights = training_data(self, X, y, sample_weight)
        require_two_classes(self)
        _refuse_overflow(X)
        rows = np.flatnonzero(weights).astype(np.uint32)
        if self.shuffle:
            np.random.default_rng(self.random_state).shuffle(rows)
        labels = labels.astype(np.int32)[rows]  # X is read through `rows`, not copied
        n_scores = len(self.classes_) if len(self.classes_) > 2 else 1
        coef, intercept = np.zeros((n_scores, X.shape[1])), np.zeros(n_scores)
        mistaken_for, next_look, diary = labels.copy(), 5, _diary(0, coef)
        self.n_iter_ = self.n_updates_ = 0
        self._keep(coef, intercept)
        start = (coef[0].copy(), 0.0) if n_scores == 1 else (coef.copy(), intercept.copy())
        yield PerceptronStep(0, 0, None, None, None, *start)

        for epoch in range(1, max_iter + 1):
            self.n_iter_, before = epoch, self.n_updates_
            i, spent = 0, 0.0
            while i < len(rows):
                if self._watched:
                    diary = _diary(1 + DIARY_SIZE // coef.size, coef)
                model = coef, intercept, mistaken_for
                i, spent, n = learn(X, weights, rows, labels, i, spent, *model, diary)
                if self._watched:
                    yield from self._replay(*(column[:n] for column in diary))
                else:
                    self.n_updates_ += n
            self._keep(coef, intercept)
            n_mistakes = self.n_updates_ - before
            if n_mistakes == 0:
                message = f"Separated after {before:,} updates: epoch {epoch} had no mistake."
                return Stop("converged", message)
            if epoch >= next_look and self._losing_patience(n_mistakes / len(rows)):
                if pair := _inseparable_pair(X, rows, labels, mistaken_for, epoch):
                    return _inseparable(epoch, *self.classes_[pair].tolist())
                next_look = 2 * epoch
        return _still_cycling(max_iter, n_mistakes)

    def _losing_patience(self, error_rate: float) -> bool:
        if self.patience is None or self.n_updates_ < self.patience:
            return False
        return error_rate * self.n_iter_ > 0.25  # rare mistakes may soon end: wait longer

    def _checked_max_iter(self) -> int:
        check_choice("shuffle", self.shuffle, (True, False))
        if self.patience is not None:
            check_number("patience", self.patience, at_least=0, whole=True)
        return check_number("max_iter", self.max_iter, at_least=1, whole=True)

    def _replay(
        self, mistakes: np.ndarray, coefs: np.ndarray, intercepts: np.ndarray
    ) -> Iterator[PerceptronStep]:
        """Take the model through the updates of a diary, and show each one."""
        coefs.flags.writeable = intercepts.flags.writeable = False
        lines = (
            (coefs[:, 0], intercepts[:, 0].tolist()) if coefs.shape[1] == 1 else (coefs, intercepts)
        )
        names, epoch = self.classes_.tolist(), self.n_iter_
        for (row, label, predicted), a, b, self.coef_, self.intercept_ in zip(
            mistakes.tolist(), *lines, coefs, intercepts, strict=True
        ):
            self.n_updates_ += 1
            yield PerceptronStep.from_frozen(
                update=self.n_updates_,
                epoch=epoch,
                row=row,
                label=names[label],
                predicted=names[predicted],
                coef=a,
                intercept=b,
            )


def _diary(length: int, coef: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    mistakes = np.empty((length, 3), np.int64)
    return mistakes, np.empty((length, *coef.shape)), np.empty((length, len(coef)))


def _inseparable_pair(
    X: np.ndarray, rows: np.ndarray, labels: np.ndarray, mistaken_for: np.ndarray, n_epochs: int
) -> list[int] | None:
    """The two most confused classes, if the hulls of even a sample of their rows meet."""
    size = 4 * (X.shape[1] + 4)
    if n_epochs * len(rows) < size * X.shape[1]:  # the look would cost more than the fit so far
        return None
    wrong = np.flatnonzero(mistaken_for != labels)
    n_classes = labels.max() + 1
    commonest = np.bincount(labels[wrong].astype(int) * n_classes + mistaken_for[wrong]).argmax()
    pair = sorted(divmod(int(commonest), int(n_classes)))
    samples = []
    for label in pair:
        # Rows that were mistaken reach into the other class, and ordinary rows surround them.
        groups = wrong[labels[wrong] == label], np.flatnonzero(labels == label)
        sample = np.concatenate([group[:: 1 + len(group) // size] for group in groups])
        samples.append(X[rows[sample]])
    return pair if hulls_surely_meet(*samples) else None


def _inseparable(epoch: int, one: Any, other: Any) -> Stop:
    return Stop(
        "stalled",
        f"Stopped after epoch {epoch}: no hyperplane separates {one!r} from {other!r}, so the "
        "perceptron would cycle for ever. LinearClassifier settles on such data.",
    )


def _still_cycling(max_iter: int, n_mistakes: int) -> Stop:
    mistakes = "a mistake" if n_mistakes == 1 else f"{n_mistakes:,} mistakes"
    message = (
        f"Still cycling at max_iter={max_iter}: the last epoch had {mistakes}. "
        "Either no hyperplane separates the classes (see coursekit.geometry.separability), or the "
        "margin is thin: then standardise X or raise max_iter."
    )
    warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return Stop("max_iter", message)


def _refuse_overflow(X: np.ndarray) -> None:
    if np.vdot(X, X) > 1e280:
        raise ValueError("X is so large that the scores would overflow. Standardise it.")
