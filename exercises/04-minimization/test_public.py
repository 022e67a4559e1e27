"""The public tests of minimization. A check cell or `coursekit check FILE` runs them."""

import itertools

import numpy as np

from coursekit.grading.testing import shown_as
from coursekit.optimize.annealing import acceptance_probability
from coursekit.optimize.em import expectation, maximisation
from coursekit.optimize.search import Tally


def search(x, y, points, factor=1):
    f = Tally(lambda p: factor * np.mean((y - p[0] - p[1] * x) ** 2) / 2)
    for point in points:
        f(np.array(point))
    return (*f.best_point, f.best_value)


def grid(x, y, intercepts, slopes, factor=1):
    return search(x, y, itertools.product(intercepts, slopes), factor)


GRID_SLIPS = {
    "The line is right, but the ½ is missing from the loss.": lambda *args: grid(*args, 2),
    "The objective is a mean over the examples, not a sum.": lambda x, *rest: grid(
        x, *rest, len(x)
    ),
    "The intercept comes first, and then the slope.": lambda *args: tuple(
        grid(*args)[k] for k in (1, 0, 2)
    ),
    "`zip` pairs each intercept with one slope; a grid tries every combination.": (
        lambda x, y, *axes: search(x, y, zip(*axes, strict=False))
    ),
}


def test_best_line(answer, rng):
    intercepts, slopes = np.array([0.0, 50, 100]), np.array([6.0, 8, 10])
    for b, a in (100, 8), (0, 10):
        x = np.array([20.0, 50, 110])
        y = b + a * x + rng.uniform(-9, 9, 3).round(1)
        answer.matches(grid, x, y, intercepts, slopes, slips=GRID_SLIPS)


def walk(f, start, moves, draws, temperature, cooling):
    points = [start]
    for t, (move, draw) in enumerate(zip(moves, draws, strict=True)):
        here = points[-1]
        chance = acceptance_probability(f(here), f(here + move), temperature * cooling**t)
        points.append(here + move if draw < chance else here)
    return points


WALK_SLIPS = {
    "The start is missing: it is step 0.": lambda *args: walk(*args)[1:],
    "The temperature never falls: cool it after every proposal.": lambda *args: walk(*args[:5], 1),
    "Every proposal is accepted. Check the sign in the exponent: a probability is at most 1.": (
        lambda *args: walk(*args[:4], np.inf, 1)
    ),
    "No increase of f is accepted, so the run could never leave a local minimum.": lambda *args: (
        walk(*args[:4], 0, 1)
    ),
    "The run maximises f: Δ is the new value minus the old.": lambda f, *rest: walk(
        lambda x: -f(x), *rest
    ),
    "The cooling comes too early: the first proposal uses the starting temperature.": (
        lambda *args: walk(*args[:4], args[4] * args[5], args[5])
    ),
}


def test_anneal(answer, rng):
    f = shown_as("lambda x: abs(x)", lambda x: abs(x))
    for start in rng.choice(np.arange(2.0, 9), 2, replace=False):
        # The first increase is accepted, and the second is rejected because T has fallen.
        moves, draws = np.array([1.0, 1, -2, 3]), np.array([0.5, 0.5, 0.9, 0.7])
        answer.matches(walk, f, start, moves, draws, 2.0, 0.5, slips=WALK_SLIPS)
    # At a low temperature, even a small increase is rejected.
    answer.matches(walk, f, -3.0, np.array([-0.25, 1]), np.full(2, 0.5), 0.1, 0.9, slips=WALK_SLIPS)


def shared_out(r1, r2, pi1, noise=50):
    return expectation(np.array([[r1, r2]]), np.array([pi1, 1 - pi1]), noise)[0][0]


NO_SHARES = "The mixing weights π are missing from the responsibilities."
NO_TWO = "The 2 is missing from the 2τ² in the exponent."
HAND_SLIPS = {
    NO_SHARES: lambda r1, r2, pi1: shared_out(r1, r2, 0.5),
    NO_TWO: lambda *args: shared_out(*args, 50 / np.sqrt(2)),
    "Divide by the sum: an example's responsibilities add up to 1.": lambda r1, r2, pi1: (
        np.array([pi1, 1 - pi1]) * np.exp(-np.square([r1, r2]) / 5000)
    ),
}


def test_by_hand(answer, given):
    answer.equals(shared_out, given.r1, given.r2, given.pi1, slips=HAND_SLIPS)


def one_round(x, y, lines, shares, noise):
    weights = expectation(y[:, None] - lines[:, 0] - np.outer(x, lines[:, 1]), shares, noise)[0]
    return maximisation(x[:, None], y, weights), weights.mean(axis=0)


ROUND_SLIPS = {
    NO_SHARES: lambda x, y, lines, shares, noise: one_round(x, y, lines, shares**0, noise),
    NO_TWO: lambda *args: one_round(*args[:4], args[4] / np.sqrt(2)),
    "A mixing weight is the mean of the responsibilities, not their sum.": lambda x, *rest: (
        one_round(x, *rest)[0],
        one_round(x, *rest)[1] * len(x),
    ),
    "Each line is (intercept, slope), in that order.": lambda *args: (
        one_round(*args)[0][:, ::-1],
        one_round(*args)[1],
    ),
}


def test_em_round(answer, rng):
    lines, shares = np.array([[0.0, 1], [5, -1]]), np.array([0.75, 0.25])
    for n in 4, 7:
        x, y = np.arange(float(n)), rng.uniform(0, 6, n).round(1)
        answer.matches(one_round, x, y, lines, shares, 2.0, slips=ROUND_SLIPS)
