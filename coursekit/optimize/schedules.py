"""Learning rates that fall with time."""

import math

from coursekit.checks import check_number
from coursekit.optimize.gradient import Schedule


def decay(initial: float, speed: float = 0.1) -> Schedule:
    r"""A learning rate that falls with time: :math:`\eta_t = \eta_0 / (1 + k t)`.

    Parameters
    ----------
    initial : float
        The first rate, η₀.
    speed : float, default=0.1
        How fast the rate falls, k. It is halved after 1/k updates.

    Returns
    -------
    callable
        The rate as a function of the iteration t, to pass as a `learning_rate`.

    Examples
    --------
    >>> rate = decay(1.0, speed=0.5)
    >>> rate(0), rate(2)
    (1.0, 0.5)
    """
    check_number("initial", initial, above=0)
    check_number("speed", speed, at_least=0)
    return lambda t: initial / (1 + speed * t)


def root_decay(initial: float) -> Schedule:
    r"""The usual rate for subgradients: :math:`\eta_t = \eta_0 / \sqrt{t + 1}`.

    Parameters
    ----------
    initial : float
        The first rate, η₀.

    Returns
    -------
    callable
        The rate as a function of the iteration t, to pass as a `learning_rate`.

    Examples
    --------
    >>> root_decay(1.0)(3)
    0.5
    """
    check_number("initial", initial, above=0)
    return lambda t: initial / math.sqrt(t + 1)
