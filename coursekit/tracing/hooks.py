"""Ready-made hooks: a progress bar, a recorder and early stopping."""

from collections.abc import Callable
from typing import Any

import numpy as np

from coursekit.checks import check_number
from coursekit.docstrings import shared_docs
from coursekit.tracing.traces import Trace

docs = shared_docs(
    start="""
        Get ready for a run. `drive` calls this before the first step.

        Parameters
        ----------
        model : estimator or None
            The model that is being fitted, if there is one.
        """
)


@docs
class ProgressBar:
    """Show how far the fit has come.

    Parameters
    ----------
    **options
        Arguments for tqdm, such as `desc`.
    """

    def __init__(self, **options: Any) -> None:
        self.options = options

    def start(self, model: Any) -> None:
        """$start"""
        from tqdm.auto import tqdm

        total = getattr(model, "n_estimators", None)
        self._bar = tqdm(**{"total": total, "unit": "step", **self.options})

    def __call__(self, step: Any) -> None:
        self._bar.update()

    def finish(self) -> None:
        """Close the bar."""
        self._bar.close()


@docs
class Recorder:
    """Keep every k-th step of a fit, with the first and the last, in `trace`.

    Parameters
    ----------
    every : int, default=1
        The number k.

    Examples
    --------
    >>> from coursekit.optimize import gradient_descent
    >>> from coursekit.tracing import drive
    >>> recorder = Recorder(every=10)
    >>> _ = drive(gradient_descent(lambda x: 2 * x, 4.0, 0.01, max_iter=25), [recorder])
    >>> recorder.trace["iteration"]
    array([ 0, 10, 20, 25])
    """

    def __init__(self, every: int = 1) -> None:
        self.every = check_number("every", every, at_least=1, whole=True)
        self.start(None)

    def start(self, model: Any) -> None:
        """$start"""
        self._kept: list[Any] = []
        self._seen = 0

    def __call__(self, step: Any) -> None:
        if self._seen and (self._seen - 1) % self.every:
            self._kept.pop()  # it was only there in case it turned out to be the last
        self._kept.append(step)
        self._seen += 1

    @property
    def trace(self) -> Trace:
        """The steps that were kept."""
        return Trace(self._kept)


@docs
class EarlyStopping:
    """Stop once the loss on validation data has not fallen for `patience` steps.

    The model is then put back as it was at its best step. The loss is the model's own (see
    `SteppedEstimator.monitor`), or `metric(y, model.predict(X))`, where smaller is better.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The validation examples.
    y : array-like of shape (n_samples,)
        Their targets.
    patience : int, default=10
        How many steps in a row may fail to lower the loss.
    metric : callable, optional
        A function of the true and the predicted targets, to use in place of the model's loss.

    Attributes
    ----------
    losses : list of float
        The validation loss after each step.
    best_index : int
        The position of the smallest loss.
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        patience: int = 10,
        metric: Callable[[Any, Any], float] | None = None,
    ) -> None:
        self.X, self.y, self.metric = X, y, metric
        self.patience = check_number("patience", patience, at_least=1, whole=True)

    def start(self, model: Any) -> None:
        """$start"""
        if model is None:
            raise TypeError("EarlyStopping needs a model: use model.fit(X, y, hooks=[...]).")
        self._model = model
        self._best_state, self._lowest = None, np.inf
        self.losses: list[float] = []
        self.best_index = 0

    def __call__(self, step: Any) -> bool:
        if not self.losses:  # only now does the model know its classes and columns
            self._loss = self._own_metric if self.metric else self._model.monitor(self.X, self.y)
        self.losses.append(float(self._loss()))
        index = len(self.losses) - 1
        if self.losses[index] < self._lowest:  # never so for NaN
            self._lowest = self.losses[index]
            self.best_index, self._best_state = index, self._model.checkpoint()
        return index - self.best_index >= self.patience

    def _own_metric(self) -> float:
        assert self.metric is not None
        return self.metric(self.y, self._model.predict(self.X))

    def finish(self) -> None:
        """Put the model back as it was at its best step."""
        if self._best_state is not None:
            self._model.restore(self._best_state)
        elif self.losses:
            raise ValueError(
                "The validation loss was NaN or infinite at every step, so no step is the best. "
                "Check the validation targets and the metric."
            )
