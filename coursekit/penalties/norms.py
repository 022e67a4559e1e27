"""The L1 and L2 penalties, and their sum."""

import inspect
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from coursekit.checks import check_number
from coursekit.compiling import jitable


@jitable
def soft_threshold(a: Any, threshold: Any) -> Any:
    """Move each entry towards 0 by `threshold`, and stop at 0: `sign(a)·max(|a| − threshold, 0)`.

    Parameters
    ----------
    a : float or ndarray
        The numbers to shrink.
    threshold : float or ndarray
        The distance by which each moves, at least 0.

    Returns
    -------
    float or ndarray
        The shrunk numbers. Those within `threshold` of 0 are exactly 0.

    Examples
    --------
    >>> soft_threshold(np.array([-3.0, -0.5, 2.0]), 1.0)
    array([-2.,  0.,  1.])
    """
    return np.sign(a) * np.maximum(np.abs(a) - threshold, 0.0) + 0.0  # + 0.0 turns −0 into 0


class Penalty:
    """What every penalty provides. A grid search reaches its strength as `penalty__strength`."""

    def __post_init__(self) -> None:
        self.strengths()

    def strengths(self) -> tuple[float, float]:
        """The checked strengths of the penalty, written as λ₁‖a‖₁ + ½λ₂‖a‖².

        Returns
        -------
        l1 : float
            The strength λ₁.
        l2 : float
            The strength λ₂.
        """
        raise NotImplementedError

    def value(self, a: Any) -> float:
        """The penalty on the coefficients a.

        Parameters
        ----------
        a : ndarray
            The coefficients.

        Returns
        -------
        float
            The strength times r(a).
        """
        raise NotImplementedError

    def subgradient(self, a: Any) -> Any:
        """The gradient where there is one. At a = 0, the L1 norm contributes 0.

        Parameters
        ----------
        a : ndarray
            The coefficients.

        Returns
        -------
        ndarray
            One derivative for each coefficient.
        """
        raise NotImplementedError

    def prox(self, a: Any, rate: float) -> Any:
        """The proximal operator: the z that minimises ½‖z − a‖² + rate × value(z).

        Parameters
        ----------
        a : ndarray
            The coefficients.
        rate : float
            The step size.

        Returns
        -------
        ndarray
            The shrunk coefficients z.
        """
        raise NotImplementedError

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The strengths by name, as scikit-learn's searches and `clone` expect.

        Parameters
        ----------
        deep : bool, default=True
            Ignored, as a penalty holds only numbers.

        Returns
        -------
        dict
            The value of each parameter.
        """
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Change strengths by name.

        Parameters
        ----------
        **params : float
            The new values.

        Returns
        -------
        Penalty
            This penalty.
        """
        known = self.get_params()
        if unknown := params.keys() - known.keys():
            raise ValueError(
                f"Invalid parameter {min(unknown)!r} for {self!r}. It has: {', '.join(known)}."
            )
        vars(self).update(params)
        return self


@dataclass
class L1(Penalty):
    r"""The lasso's penalty, :math:`\lambda \|a\|_1`. It sets coefficients to exactly 0.

    Parameters
    ----------
    strength : float
        The strength λ, at least 0.

    Examples
    --------
    >>> L1(0.5).value(np.array([3.0, -1.0]))
    2.0
    >>> L1(0.5).prox(np.array([3.0, -1.0]), rate=2.0)
    array([2., 0.])
    """

    strength: float

    def strengths(self) -> tuple[float, float]:
        return check_number("strength", self.strength, at_least=0), 0.0

    def value(self, a: Any) -> float:
        return float(self.strength * np.abs(a).sum())

    def subgradient(self, a: Any) -> Any:
        return self.strength * np.sign(a)

    def prox(self, a: Any, rate: float) -> Any:
        return soft_threshold(a, rate * self.strength)


@dataclass
class L2(Penalty):
    r"""The ridge penalty, :math:`\frac12 \lambda \|a\|^2`. It shrinks every coefficient.

    Parameters
    ----------
    strength : float
        The strength λ, at least 0.

    Examples
    --------
    >>> L2(0.5).value(np.array([3.0, -1.0]))
    2.5
    >>> L2(0.5).prox(np.array([3.0, -1.0]), rate=2.0)
    array([ 1.5, -0.5])
    """

    strength: float

    def strengths(self) -> tuple[float, float]:
        return 0.0, check_number("strength", self.strength, at_least=0)

    def value(self, a: Any) -> float:
        return float(0.5 * self.strength * np.square(a).sum())

    def subgradient(self, a: Any) -> Any:
        return self.strength * np.asarray(a)

    def prox(self, a: Any, rate: float) -> Any:
        return np.asarray(a) / (1 + rate * self.strength)


@dataclass
class ElasticNet(Penalty):
    r"""Both at once: :math:`\lambda_1 \|a\|_1 + \frac12 \lambda_2 \|a\|^2` (Zou and Hastie, 2005).

    Parameters
    ----------
    l1 : float
        The strength λ₁ of the L1 part, at least 0.
    l2 : float
        The strength λ₂ of the L2 part, at least 0.

    Examples
    --------
    >>> ElasticNet(l1=0.5, l2=0.5).prox(np.array([3.0, -1.0]), rate=2.0)
    array([1., 0.])
    """

    l1: Any
    l2: Any

    def strengths(self) -> tuple[float, float]:
        return check_number("l1", self.l1, at_least=0), check_number("l2", self.l2, at_least=0)

    def value(self, a: Any) -> float:
        size = np.abs(a)
        return float(np.vdot(self.l1 + 0.5 * self.l2 * size, size))

    def subgradient(self, a: Any) -> Any:
        return self.l1 * np.sign(a) + self.l2 * np.asarray(a)

    def prox(self, a: Any, rate: float) -> Any:
        return soft_threshold(a, rate * self.l1) / (1 + rate * self.l2)
