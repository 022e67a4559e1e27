"""Simulated annealing: a random walk that climbs less and less willingly."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from coursekit.checks import check_number
from coursekit.optimize.docs import documented
from coursekit.optimize.gradient import Function, Point, as_point
from coursekit.optimize.search import SearchStep, Tally
from coursekit.tracing import Steps


@documented
@dataclass(frozen=True, eq=False)
class AnnealingStep(SearchStep):
    """One proposal of simulated annealing, and its outcome.

    Attributes
    ----------
    $search_fields
    point, value : float or ndarray, float
        Where the walk stands after this step, and the value of the function there.
    proposal, proposal_value : float or ndarray, float
        The proposed point and its value. In the first step, that is the start.
    temperature : float
        The temperature T at which the proposal was judged.
    probability : float
        The probability of accepting the proposal.
    accepted : bool
        Whether the walk moved to the proposal.
    """

    point: Point
    value: float
    proposal: Point
    proposal_value: float
    temperature: float
    probability: float
    accepted: bool


def acceptance_probability(value: float, proposal_value: float, temperature: float) -> float:
    """Always go downhill. Go uphill by Δ with probability exp(−Δ/T)."""
    if proposal_value <= value:
        return 1.0
    return math.exp(-(proposal_value - value) / temperature) if temperature > 0 else 0.0


@documented
def simulated_annealing(
    function: Function,
    start: Point,
    step_size: ArrayLike = 1.0,
    temperature: float = 1.0,
    cooling: float = 0.99,
    max_iter: int = 1000,
    random_state: int | None = 0,
) -> Steps[AnnealingStep]:
    r"""Propose :math:`x' = x + \sigma z` with Gaussian z, and move there with probability
    :math:`\min(1, e^{-(f(x') - f(x)) / T})`.

    Parameters
    ----------
    $function
    $start
    step_size : float or array-like, default=1.0
        The standard deviation σ of a proposal, or one for each coordinate.
    temperature : float, default=1.0
        The first T, in the units of f: about the height of the hills to cross. At 0, the walk
        never climbs.
    cooling : float, default=0.99
        The factor by which T is multiplied after each proposal.
    max_iter : int, default=1000
        The number of proposals.
    $seed

    Yields
    ------
    AnnealingStep
        The start, and then one for each proposal.

    Examples
    --------
    >>> two_wells = lambda x: (x**2 - 4) ** 2 + x  # the left one is deeper
    >>> *_, last = simulated_annealing(two_wells, start=2.0, temperature=50)
    >>> round(last.best_point, 1)
    -2.0
    """
    _check_hyperparameters(temperature, cooling, max_iter)
    f, point, rng = Tally(function), as_point(start), np.random.default_rng(random_state)
    sigma, T = _as_step_size(step_size, point), float(temperature)
    value = f(point)
    yield AnnealingStep(
        0, point, value, point, value, T, probability=1.0, accepted=True, **f.so_far
    )
    for t in range(1, max_iter + 1):
        proposal = rng.normal(point, sigma)
        proposal_value = f(proposal)
        probability = acceptance_probability(value, proposal_value, T)
        accepted = rng.random() < probability
        if accepted:
            point, value = proposal, proposal_value
        yield AnnealingStep(
            t, point, value, proposal, proposal_value, T, probability, accepted, **f.so_far
        )
        T *= cooling
    return f.finish()


def _as_step_size(step_size: ArrayLike, point: Point) -> np.ndarray:
    sigma = np.array(step_size, dtype=np.float64)
    if sigma.shape not in ((), np.shape(point)) or not np.all((sigma > 0) & np.isfinite(sigma)):
        raise ValueError(
            f"step_size must be a positive number, or one for each coordinate; got {step_size!r}."
        )
    return sigma


def _check_hyperparameters(temperature: float, cooling: float, max_iter: int) -> None:
    check_number("temperature", temperature, at_least=0)
    check_number("cooling", cooling, above=0, at_most=1)
    check_number("max_iter", max_iter, at_least=0, whole=True)
