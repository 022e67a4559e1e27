"""A genetic algorithm: a population of points that is selected, crossed and mutated."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from coursekit.checks import check_number
from coursekit.optimize.docs import documented
from coursekit.optimize.gradient import Function
from coursekit.optimize.search import SearchStep, Tally, as_bounds
from coursekit.tracing import Steps


@documented
@dataclass(frozen=True, eq=False)
class GeneticStep(SearchStep):
    """One generation of a genetic algorithm.

    Attributes
    ----------
    $search_fields
    population : ndarray
        One point in each row. Row 0 is the best point of the generation before, unchanged.
    values : ndarray of shape (population_size,)
        The value of the function at each point.
    parents : ndarray of shape (population_size - 1, 2)
        Row i has the positions, in the generation before, of the parents of point i + 1. It is
        empty in the first step.
    """

    population: np.ndarray
    values: np.ndarray
    parents: np.ndarray


def select(values: np.ndarray, n_children: int, rng: np.random.Generator) -> np.ndarray:
    """Tournament selection: each parent of each child is the better of two random points."""
    one, other = rng.integers(len(values), size=(2, n_children, 2))
    return np.where(values[one] <= values[other], one, other)


def cross(mothers: np.ndarray, fathers: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Blend each coordinate. Reaching past both parents keeps the population from collapsing."""
    fraction = rng.uniform(-0.5, 1.5, size=mothers.shape)
    return mothers + fraction * (fathers - mothers)


def mutate(
    children: np.ndarray, rate: float, size: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Add Gaussian noise to a random fraction of the coordinates."""
    mutated = rng.random(children.shape) < rate
    return children + mutated * rng.normal(0, size, children.shape)


@documented
def genetic_algorithm(
    function: Function,
    bounds: ArrayLike,
    population_size: int = 30,
    n_generations: int = 50,
    mutation_rate: float = 0.1,
    mutation_size: float = 0.1,
    random_state: int | None = 0,
) -> Steps[GeneticStep]:
    r"""Breed low points: a child of good parents p and q is :math:`p + u \odot (q - p) + z`.

    The fractions u are uniform on (−0.5, 1.5), and z is a mutation. No point leaves the bounds.

    Parameters
    ----------
    $function
    $bounds
    population_size : int, default=30
        The number of points in each generation.
    n_generations : int, default=50
        The number of generations after the first, random one.
    mutation_rate : float, default=0.1
        The probability that the mutation z changes a given coordinate.
    mutation_size : float, default=0.1
        The standard deviation of a mutation, as a fraction of the width of the bounds.
    $seed

    Yields
    ------
    GeneticStep
        One for each generation.

    Examples
    --------
    >>> *_, last = genetic_algorithm(lambda p: (p[0] - 1) ** 2 + (p[1] - 2) ** 2, [(-5, 5)] * 2)
    >>> last.best_point.round(2), last.evaluations
    (array([1., 2.]), 1480)
    """
    _check_hyperparameters(population_size, n_generations, mutation_rate, mutation_size)
    low, high = as_bounds(bounds)
    f, rng = Tally(function), np.random.default_rng(random_state)

    population = rng.uniform(low, high, (population_size, *np.shape(low)))
    values = np.array([f(individual) for individual in population])
    yield GeneticStep(0, population, values, parents=np.empty((0, 2), dtype=int), **f.so_far)
    for t in range(1, n_generations + 1):
        parents = select(values, population_size - 1, rng)
        children = cross(population[parents[:, 0]], population[parents[:, 1]], rng)
        children = mutate(children, mutation_rate, mutation_size * (high - low), rng).clip(
            low, high
        )
        best = values.argmin()  # elitism: the best point survives unchanged
        population = np.concatenate([population[[best]], children])
        values = np.array([values[best], *map(f, children)])
        yield GeneticStep(t, population, values, parents, **f.so_far)
    return f.finish()


def _check_hyperparameters(size: int, n_generations: int, rate: float, spread: float) -> None:
    check_number("population_size", size, at_least=2, whole=True)
    check_number("n_generations", n_generations, at_least=0, whole=True)
    check_number("mutation_rate", rate, at_least=0, at_most=1)
    check_number("mutation_size", spread, at_least=0)
