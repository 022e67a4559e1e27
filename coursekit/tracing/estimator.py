"""The base of every estimator: `fit` is nothing more than running through `steps`."""

from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, is_classifier

from coursekit.docstrings import shared_docs
from coursekit.inputs import held_out_targets
from coursekit.tracing.driver import Hook, drive
from coursekit.tracing.step import Steps


@shared_docs()
class SteppedEstimator(BaseEstimator):
    """An estimator that learns in steps. A subclass writes `_steps` and `predict`.

    Before each `yield`, `_steps` brings the fitted attributes up to date, so that the model can
    predict. It replaces them or appends to lists, and never changes a fitted array in place:
    that is what makes a checkpoint cheap.
    """

    _current_run: object = None  # stands for the one run of `steps` that may change the model

    def _steps(self, X: Any, y: Any, sample_weight: Any) -> Steps[Any]:
        raise NotImplementedError

    def steps(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Steps[Any]:
        """Learn from scratch, one step at a time. The model can predict after each step.

        If the algorithm raises an error, the model goes back to what it had learned before.

        Parameters
        ----------
        $X
        $y
        $sample_weight

        Yields
        ------
        Step
            One step of the algorithm. Each algorithm has its own type of step.

        Raises
        ------
        RuntimeError
            If these steps are resumed after the model was fitted again. The new fit is kept.
        """
        earlier_fit, can_predict = self.checkpoint(), False
        self.restore({})
        self._current_run = this_run = object()
        with closing(self._steps(X, y, sample_weight)) as run:
            while self._current_run is this_run:
                try:
                    step = next(run)
                except StopIteration as end:
                    return end.value
                except BaseException as error:
                    if not (can_predict and isinstance(error, KeyboardInterrupt)):
                        self.restore(earlier_fit)  # refused input must not cost a working model
                    raise
                can_predict = True
                yield step
                del step  # its arrays need not stay in memory while the next step is computed
        raise RuntimeError(
            f"This {type(self).__name__} has been fitted again or restored since these steps "
            "began, so they cannot continue. Call steps(X, y) to start again."
        )

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        hooks: Iterable[Hook] = (),
    ) -> Self:
        """Run through `steps`, showing each step to the hooks. `stop_` says why it ended.

        Parameters
        ----------
        $X
        $y
        $sample_weight
        $hooks

        Returns
        -------
        self
            The fitted model.
        """
        self.stop_ = drive(self.steps(X, y, sample_weight), hooks, model=self)
        return self

    def monitor(self, X: ArrayLike, y: ArrayLike) -> Callable[[], float]:
        """A function that gives the loss on (X, y) of the model as it stands when called.

        Here that is the error rate or the mean squared error. A model with a loss of its own
        uses that, and an ensemble keeps running totals so that each call costs one base learner.

        $returns_monitor
        """
        truth = held_out_targets(self, y, np.shape(X)[0])
        if is_classifier(self):
            return lambda: float(np.mean(self.predict(X) != self.classes_[truth]))
        return lambda: float(np.mean((self.predict(X) - truth) ** 2))

    def checkpoint(self) -> dict[str, Any]:
        """What has been learned so far: the attributes whose names end in an underscore.

        Returns
        -------
        dict
            The fitted attributes by name, for `restore`.
        """
        return {
            name: value.copy() if isinstance(value, list) else value
            for name, value in vars(self).items()
            if name.endswith("_")
        }

    def restore(self, checkpoint: dict[str, Any]) -> None:
        """Go back to a checkpoint. A run of `steps` that is under way cannot continue.

        Parameters
        ----------
        checkpoint : dict
            What `checkpoint` returned.
        """
        self._current_run = None
        for name in self.checkpoint():
            delattr(self, name)
        for name, value in checkpoint.items():
            setattr(self, name, value)
