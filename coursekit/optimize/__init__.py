"""Optimisers. Each is a generator of steps, and its first step is its start."""

from coursekit.optimize.adaptive import adam
from coursekit.optimize.annealing import AnnealingStep, simulated_annealing
from coursekit.optimize.coordinate import coordinate_descent
from coursekit.optimize.em import EMStep, expectation_maximisation
from coursekit.optimize.exhaustive import GridStep, exhaustive_search
from coursekit.optimize.genetic import GeneticStep, genetic_algorithm
from coursekit.optimize.gradient import GradientStep, gradient_descent
from coursekit.optimize.heavy_ball import momentum
from coursekit.optimize.line_search import backtracking
from coursekit.optimize.proximal import fista, ista
from coursekit.optimize.schedules import decay, root_decay
from coursekit.optimize.second_order import newton
from coursekit.optimize.stochastic import stochastic_descent
from coursekit.optimize.stopping import DivergenceWarning
from coursekit.optimize.subgradient import sign_flip_descent, subgradient_descent

__all__ = [
    "AnnealingStep",
    "DivergenceWarning",
    "EMStep",
    "GeneticStep",
    "GradientStep",
    "GridStep",
    "adam",
    "backtracking",
    "coordinate_descent",
    "decay",
    "exhaustive_search",
    "expectation_maximisation",
    "fista",
    "genetic_algorithm",
    "gradient_descent",
    "ista",
    "momentum",
    "newton",
    "root_decay",
    "sign_flip_descent",
    "simulated_annealing",
    "stochastic_descent",
    "subgradient_descent",
]
