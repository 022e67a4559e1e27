"""For estimators whose steps cost far more to describe than to take."""

from collections.abc import Iterable
from typing import Self

from numpy.typing import ArrayLike

from coursekit.tracing.driver import Hook
from coursekit.tracing.estimator import SteppedEstimator


class SkippingEstimator(SteppedEstimator):
    """It may skip steps, or copies that only they need, in a `fit` without hooks: `_watched`."""

    _watched = True

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        hooks: Iterable[Hook] = (),
    ) -> Self:
        """Arrive at the model that `steps` ends with. `stop_` says why it ended."""
        self._watched = bool(hooks)
        try:
            return super().fit(X, y, sample_weight, hooks)
        finally:
            del self._watched
