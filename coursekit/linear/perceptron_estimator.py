"""The perceptron as an estimator: checks, shuffling, the pocket, and when to give up."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from coursekit.checks import check_choice, check_number
from coursekit.geometry.separation import hulls_surely_meet
from coursekit.linear.classifier_base import LinearScoreClassifier
from coursekit.linear.docs import documented
from coursekit.linear.perceptron import PerceptronStep, Pocket, perceptron
from coursekit.tracing import Steps, Stop


@documented
class Perceptron(LinearScoreClassifier):
    r"""After a mistake on (x, y), with y = ±1: :math:`a \leftarrow a + y x`,
    :math:`b \leftarrow b + y`.

    With more classes, x is added to the true class's vector and taken from the predicted one's
    (scikit-learn fits one class against the rest). If two classes can be separated with margin γ,
    and no row is longer than R, there are at most :math:`(R / \gamma)^2` mistakes; both are
    measured with a 1 appended to each row. If they cannot be separated, the mistakes never end.

    There is a step for the start and for every update. A row of weight k counts as k copies in
    succession. A run that ends without separating the classes warns, and the model goes back to
    the step with the fewest training errors: the pocket algorithm. Above 1,000 rows, only steps
    that made a long run of correct predictions are compared.

    `stop_.reason` is "converged" (separated), "stalled" (shown to be inseparable) or "max_iter"
    (not known).

    Parameters
    ----------
    max_iter : int, default=1000
        The largest number of epochs, or passes over the rows.
    shuffle : bool, default=True
        Whether to put the rows in a random order first. Every epoch takes the same order.
    patience : int or None, default=500
        After this many updates, and at least 5 epochs, look now and then for a point in the hulls
        of two classes, and stop if there is one. With None, it cycles until `max_iter`.
    random_state : int or None, default=0
        The seed of the shuffle.
    $class_weight

    Attributes
    ----------
    $classifier_attributes
    n_iter_ : int
        The number of epochs that were run.
    n_updates_ : int
        The number of updates, which is the number of mistakes.
    $fitted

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
        *,
        class_weight: Any = None,
    ) -> None:
        self.max_iter = max_iter
        self.shuffle = shuffle
        self.patience = patience
        self.random_state = random_state
        self.class_weight = class_weight

    def _steps(self, X: Any, y: Any, sample_weight: Any) -> Steps[PerceptronStep]:
        self._check_hyperparameters()
        X, labels, weights = self._training_data(X, y, sample_weight)
        if np.einsum("ij,ij->", X, X) > 1e280:
            raise ValueError("X is so large that the scores would overflow. Standardise it.")
        rows = np.flatnonzero(weights)
        if self.shuffle:
            np.random.default_rng(self.random_state).shuffle(rows)
        X, labels, weights = np.ascontiguousarray(X[rows]), labels[rows], weights[rows]
        pocket, overlap = Pocket(X, labels, weights), _OverlapSearch(X, labels, self.patience)
        names, run = self.classes_.tolist(), perceptron(X, labels, weights, self.max_iter)

        last = next(run)
        self.n_iter_ = self.n_updates_ = 0
        self._keep(last.coef, last.intercept)
        yield last
        while True:
            try:
                step = next(run)
            except StopIteration as end:
                stop = end.value
                break
            if step.epoch > last.epoch and (pair := overlap.inseparable_pair(last)):
                stop = _inseparable(last.epoch, *(names[k] for k in pair))
                break
            pocket.consider(last, step)
            overlap.note(step)
            self._keep(step.coef, step.intercept)
            self.n_iter_, self.n_updates_, last = step.epoch, step.update, step
            yield PerceptronStep(
                step.update,
                step.epoch,
                int(rows[step.row]),
                names[step.label],
                names[step.predicted],
                step.coef,
                step.intercept,
            )
        if stop.reason == "converged":
            self.n_iter_ += 1  # the epoch without a mistake
            return stop
        pocket.consider(last)
        return self._keep_the_best(pocket, stop)

    def _keep_the_best(self, pocket: Pocket, stop: Stop) -> Stop:
        self._keep(pocket.best.coef, pocket.best.intercept)
        if not pocket.error:  # the last epoch's updates separated the classes
            return Stop("converged", f"Separated after {pocket.best.update:,} updates.")
        if stop.reason == "max_iter":
            advice = "Either no hyperplane separates them, or the margin is small. If it is small,"
            advice += " standardise X or increase max_iter."
        else:
            advice = "LinearClassifier converges on such data."
        message = (
            f"{stop} The classes were not separated. {advice} The best model of the run is kept. "
            f"Its training error rate is {pocket.error / pocket.weights.sum():.1%}."
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return Stop(stop.reason, message)

    def _check_hyperparameters(self) -> None:
        check_number("max_iter", self.max_iter, at_least=1, whole=True)
        check_choice("shuffle", self.shuffle, (True, False))
        if self.patience is not None:
            check_number("patience", self.patience, at_least=0, whole=True)


def _inseparable(epoch: int, one: Any, other: Any) -> Stop:
    return Stop(
        "stalled",
        f"Stopped after epoch {epoch}: no hyperplane separates {one!r} from {other!r}, so the "
        "perceptron would cycle for ever.",
    )


class _OverlapSearch:
    """Looks among the mistakes for proof that two classes overlap, at ever longer intervals."""

    def __init__(self, X: np.ndarray, labels: np.ndarray, patience: int | None) -> None:
        self.X, self.labels, self.patience = X, labels, patience
        self.mistaken_for, self.next_epoch = labels.copy(), 5

    def note(self, step: PerceptronStep) -> None:
        self.mistaken_for[step.row] = step.predicted

    def inseparable_pair(self, last: PerceptronStep) -> list[int] | None:
        """The two most confused classes, if the hulls of even a sample of their rows meet."""
        if self.patience is None or last.update < self.patience or last.epoch < self.next_epoch:
            return None
        self.next_epoch = 2 * last.epoch
        labels, size = self.labels, 4 * (self.X.shape[1] + 4)
        if last.update < size:  # the search would cost more than the fit so far
            return None
        wrong, n_classes = np.flatnonzero(self.mistaken_for != labels), int(labels.max()) + 1
        commonest = np.bincount(labels[wrong] * n_classes + self.mistaken_for[wrong]).argmax()
        pair, samples = sorted(divmod(int(commonest), n_classes)), []
        for label in pair:
            # Rows that were mistaken reach into the other class, and ordinary rows surround them.
            groups = wrong[labels[wrong] == label], np.flatnonzero(labels == label)
            samples.append(self.X[np.concatenate([g[:: 1 + len(g) // size] for g in groups])])
        return pair if hulls_surely_meet(*samples) else None
