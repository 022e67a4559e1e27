"""The network as a classifier and as a regressor."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state

from coursekit.checks import check_choice, check_number
from coursekit.docstrings import shared_docs
from coursekit.inputs import held_out_targets, prediction_data, require_two_classes, training_data
from coursekit.linear.base import winning_class
from coursekit.losses import CrossEntropy, Logistic, Loss, Squared, sigmoid, softmax
from coursekit.neural.network import ACTIVATIONS, forward, random_layers
from coursekit.neural.scaling import in_raw_units, network_standardiser
from coursekit.neural.schedule import SOLVERS, Plateau, automatic_rate, optimiser
from coursekit.neural.training import Batch, NetworkObjective, NetworkStep, train
from coursekit.optimize.stochastic import batches
from coursekit.optimize.stopping import diverged
from coursekit.standardising import Standardiser
from coursekit.tracing import Steps
from coursekit.tracing.estimator import SteppedEstimator

PREDICTION_BLOCK = 256  # rows at a time: the hidden values then stay in the processor's cache
RATE_ROWS = 200  # at most so many rows are used to choose the learning rate
docs = shared_docs(
    parameters=r"""
        hidden_layer_sizes : tuple of int, default=(100,)
            The number of units in each hidden layer. With `()` the network is a linear model.
        activation : "relu", "tanh", "logistic" or "identity", default="relu"
            The function :math:`\varphi`.
        solver : "adam", "momentum" or "stochastic", default="adam"
            Which of `adam`, `momentum` and `gradient_descent` follows the batches' gradients.
        l2 : float or "auto", default="auto"
            The penalty's :math:`\lambda`: scikit-learn's `alpha` divided by the batch size. "auto"
            is d / 3n for n rows of d features, and at most 0.01.
        batch_size : int or "auto", default="auto"
            The most rows in a batch; "auto" is 200.
        learning_rate_init : float or "auto", default="auto"
            The learning rate. "auto" is the larger of 0.001 and :math:`0.02 / \sqrt B`, for B
            batches an epoch. It is then lowered if a layer has many correlated inputs.
        max_iter : int, default=200
            The most epochs to run.
        tol : float, default=1e-4
            An epoch that lowers the loss by less than this has not improved it.
        n_iter_no_change : int, default=10
            Training ends after this many epochs in a row without an improvement, once the loss
            has stopped oscillating.
        $random_state
        """,
    attributes="""
        layers_ : tuple of Layer
            The network, in the original units of the data.
        coefs_, intercepts_ : list of ndarray
            The matrix and the intercepts of each layer.
        learning_rate_ : float
            The learning rate that was used.
        loss_ : float
            The objective in the last epoch, in standardised units.
        loss_curve_ : list of float
            The same for every epoch.
        n_iter_ : int
            The number of epochs that were run.
        $fitted
        """,
)


class Task(NamedTuple):
    """What the last layer has to learn."""

    loss: Loss
    y: np.ndarray  # in the form that the loss expects
    n_scores: int
    standardiser: Standardiser | None = None  # of y, if it is a number


class _NeuralNetwork(SteppedEstimator):
    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] = (100,),
        activation: str = "relu",
        *,
        solver: str = "adam",
        l2: float | str = "auto",
        batch_size: int | str = "auto",
        learning_rate_init: float | str = "auto",
        max_iter: int = 200,
        tol: float = 1e-4,
        n_iter_no_change: int = 10,
        random_state: Any = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.solver = solver
        self.l2 = l2
        self.batch_size = batch_size
        self.learning_rate_init = learning_rate_init
        self.max_iter = max_iter
        self.tol = tol
        self.n_iter_no_change = n_iter_no_change
        self.random_state = random_state

    def _task(self, y: np.ndarray, weights: np.ndarray) -> Task:
        raise NotImplementedError

    def _steps(self, X: Any, y: Any, sample_weight: Any) -> Steps[NetworkStep]:
        hidden, plateau = self._checked_hyperparameters()
        X, y, weights = training_data(self, X, y, sample_weight)
        if not weights.all():
            X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
        task, inputs = self._task(y, weights), network_standardiser(X, weights)
        size, n_batches = self._batching(len(X))
        batch_weights = weights / weights.sum() * n_batches

        def batch_of(rows: np.ndarray) -> Batch:
            chosen = X.take(rows, axis=0)
            return Batch(inputs.transform(chosen, out=chosen), task.y[rows], batch_weights[rows])

        widths, rng = [X.shape[1], *hidden, task.n_scores], check_random_state(self.random_state)
        activation, l2 = ACTIVATIONS[self.activation], self._l2(X, weights)
        objective = NetworkObjective(widths, activation, task.loss, l2)
        start = random_layers(widths, rng)
        parts = np.array_split(np.arange(len(X)), n_batches)
        first_loss = sum(objective.value(start, batch_of(rows)) for rows in parts) / n_batches
        if self.learning_rate_init == "auto":
            few = batch_of(np.arange(0, len(X), math.ceil(len(X) / RATE_ROWS)))
            layer_inputs = forward(start, activation, few.X)[:-1]
            rate = automatic_rate(layer_inputs, few.weights, self.solver, n_batches)
        else:
            rate = check_number("learning_rate_init", self.learning_rate_init, above=0)
        self.learning_rate_ = rate
        self.loss_curve_: list[float] = []

        shuffled = (batch_of(rows) for _, rows in batches(len(X), size, rng))
        epochs = train(objective, start, optimiser(self.solver, rate), shuffled, n_batches)
        for step in _until_overflow(epochs):
            self.layers_ = in_raw_units(step.layers, inputs, task.standardiser)
            self.loss_, self.n_iter_ = step.loss, step.epoch
            self.loss_curve_.append(step.loss)
            yield replace(step, layers=self.layers_)
            if stop := plateau.check(step.epoch, step.loss, first_loss):
                return stop
        why = f"the numbers overflowed. Lower learning_rate_init, which is {rate:g}"
        if not self.loss_curve_:
            raise ValueError(f"Training diverged in its first epoch: {why}.")
        return diverged(self.n_iter_ + 1, why)

    def _checked_hyperparameters(self) -> tuple[list[int], Plateau]:
        check_choice("activation", self.activation, ACTIVATIONS)
        check_choice("solver", self.solver, SOLVERS)
        hidden = [
            check_number("Each of hidden_layer_sizes", width, at_least=1, whole=True)
            for width in np.ravel(self.hidden_layer_sizes).tolist()
        ]
        return hidden, Plateau(
            check_number("max_iter", self.max_iter, at_least=1, whole=True),
            check_number("tol", self.tol, at_least=0),
            check_number("n_iter_no_change", self.n_iter_no_change, at_least=1, whole=True),
        )

    def _l2(self, X: np.ndarray, weights: np.ndarray) -> float:
        # The fewer rows there are for each feature, the easier they are to learn by heart.
        automatic = min(0.01, X.shape[1] / (3 * max(weights.sum(), len(X))))
        return check_number("l2", automatic if self.l2 == "auto" else self.l2, at_least=0)

    def _batching(self, n_rows: int) -> tuple[int, int]:
        """The batch size, and the number of batches in an epoch."""
        size = 200 if self.batch_size == "auto" else self.batch_size
        n_batches = math.ceil(n_rows / check_number("batch_size", size, at_least=1, whole=True))
        return math.ceil(n_rows / n_batches), n_batches  # 201 rows make batches of 101 and 100

    @property
    def coefs_(self) -> list[np.ndarray]:
        """Each layer's matrix, with a row per input and a column per unit."""
        return [layer.coef for layer in self.layers_]

    @property
    def intercepts_(self) -> list[np.ndarray]:
        """Each layer's intercepts."""
        return [layer.intercept for layer in self.layers_]

    def _scores(self, X: ArrayLike) -> np.ndarray:
        rows, activation = prediction_data(self, X, order=None), ACTIVATIONS[self.activation]
        blocks = (rows[i : i + PREDICTION_BLOCK] for i in range(0, len(rows), PREDICTION_BLOCK))
        return np.concatenate([forward(self.layers_, activation, block)[-1] for block in blocks])


@docs
class NeuralNetworkRegressor(RegressorMixin, _NeuralNetwork):
    r"""Linear models in a chain, :math:`h_l = \varphi(h_{l-1} A_l + b_l)` from :math:`h_0 = x`,
    trained to minimise :math:`\frac1n \sum_i \frac12 (y_i - s(x_i))^2 + \frac\lambda2 \sum_l
    \|A_l\|^2`. The score s is the last layer, which has no :math:`\varphi`.

    X and y are standardised for training, so their units do not matter. The fitted `coefs_` and
    `intercepts_` are in the original units. There is one step for each epoch.

    Parameters
    ----------
    $parameters

    Attributes
    ----------
    $attributes

    Examples
    --------
    >>> X = np.linspace(0, 6000, 100)[:, None]
    >>> y = 1e6 * np.sin(X[:, 0] / 1000)
    >>> NeuralNetworkRegressor(random_state=0).fit(X, y).score(X, y) > 0.98
    True
    """

    def _task(self, y: np.ndarray, weights: np.ndarray) -> Task:
        standardiser = network_standardiser(y[:, None], weights)
        return Task(Squared(), standardiser.transform(y[:, None]), 1, standardiser)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The network's score for each row.

        $returns_numbers
        """
        return self._scores(X)[:, 0]


@docs
class NeuralNetworkClassifier(ClassifierMixin, _NeuralNetwork):
    r"""Logistic regression on features that it learns, :math:`h_l = \varphi(h_{l-1} A_l + b_l)`,
    trained to minimise :math:`\frac1n \sum_i -\ln p(y_i \mid x_i) + \frac\lambda2 \sum_l
    \|A_l\|^2`, where p is the sigmoid of the last layer or, past two classes, its softmax.

    X is standardised for training, so its units do not matter. There is one step for each epoch.

    Parameters
    ----------
    $parameters

    Attributes
    ----------
    $classes_
    $attributes

    Examples
    --------
    No line separates XOR, but one hidden layer does:

    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> NeuralNetworkClassifier(random_state=0).fit(X, y).predict(X)
    array([0, 1, 1, 0])
    """

    def _task(self, y: np.ndarray, weights: np.ndarray) -> Task:
        require_two_classes(self)
        if len(self.classes_) == 2:
            return Task(Logistic(), 2.0 * y[:, None] - 1, 1)
        return Task(CrossEntropy(), y, len(self.classes_))

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The last layer: one score for two classes, one per class for more.

        $returns_scores
        """
        scores = self._scores(X)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The probability of each class.

        $returns_probabilities
        """
        scores = self._scores(X)
        return sigmoid(scores * [-1, 1]) if len(self.classes_) == 2 else softmax(scores)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable class. With two classes, a score of 0 is positive.

        $returns_labels
        """
        winners = winning_class(self.decision_function(X))
        return self.classes_[winners]

    def monitor(self, X: ArrayLike, y: ArrayLike) -> Callable[[], float]:
        """A function that gives the mean negative log-likelihood of (X, y).

        $returns_monitor
        """
        labels = held_out_targets(self, y, np.shape(X)[0])
        task = self._task(labels, np.ones(len(labels)))
        return lambda: float(task.loss.value(task.y, self._scores(X)).mean())


def _until_overflow(epochs: Iterator[NetworkStep]) -> Iterator[NetworkStep]:
    while True:
        with np.errstate(over="ignore", invalid="ignore"):  # divergence has its own message
            step = next(epochs, None)
        if step is None or not math.isfinite(step.loss + step.gradient_norms.sum()):
            return
        yield step
