"""The solvers of the chapters: each runs an optimiser from 0, on the columns as they are."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from coursekit import optimize
from coursekit.checks import check_number
from coursekit.linear.objective import LinearObjective, gram
from coursekit.linear.problem import Problem
from coursekit.linear.separation import separable
from coursekit.linear.steps import BatchStep, DescentStep, LinearStep, SweepStep
from coursekit.losses import CrossEntropy, Exponential, Logistic, MulticlassExponential
from coursekit.tracing import Steps, Stop


@dataclass(frozen=True)
class SolverOptions:
    """The estimator's parameters that concern its solver."""

    learning_rate: Any
    batch_size: int
    max_iter: int
    tol: float
    random_state: Any


def classroom_steps(solver: str, problem: Problem, options: SolverOptions) -> Steps[LinearStep]:
    """Run the optimiser, and show each of its points as a linear model."""
    objective = problem.objective()
    run = _optimiser(solver, objective, options)
    while True:
        try:
            with np.errstate(over="ignore", invalid="ignore"):  # divergence has its own warning
                step = next(run)
        except StopIteration as end:
            return _ending(solver, problem, objective, step.point, end.value)
        yield _as_model(solver, step, problem, objective)


def refuse_mismatch(solver: str, loss_name: str, problem: Problem) -> None:
    """Refuse a solver that cannot handle the loss or the penalty, and say which would."""
    if solver == "closed_form" and (loss_name != "squared" or problem.l1):
        why = "only the squared loss, with no penalty or L2, has a closed form"
    elif not problem.is_differentiable and solver not in ("auto", "stochastic", "subgradient"):
        why = "the loss is not differentiable everywhere. solver='subgradient' accepts that"
    elif problem.l1 and solver in ("gradient", "stochastic", "newton"):
        why = "an L1 penalty has no gradient at 0. solver='proximal' or 'subgradient' accepts that"
    elif solver == "newton" and loss_name == "huber":
        why = "it divides by the curvature, and this loss has none far from the target"
    elif solver == "coordinate" and isinstance(problem.loss, Exponential | MulticlassExponential):
        why = "its steps need a bound on the loss's curvature, and this loss has none"
    elif solver == "coordinate" and problem.n_scores > 1:
        why = "it handles two classes at most"
    else:
        return
    if problem.l1:
        penalty = "an ElasticNet" if problem.l2 else "an L1"
    else:
        penalty = "an L2" if problem.l2 else "no"
    raise ValueError(
        f"solver={solver!r} does not fit loss={loss_name!r} with "
        f"{penalty} penalty: {why}. solver='auto' fits everything."
    )


def _optimiser(solver: str, objective: LinearObjective, options: SolverOptions) -> Steps[Any]:
    start, limits = objective.origin(), (options.max_iter, options.tol)
    if solver == "stochastic":
        return _stochastic(objective, options)
    if solver == "coordinate":
        l1, l2 = objective.penalty.l1, objective.penalty.l2
        curvatures = curvature_bound(objective) * objective.weights @ objective.design**2 + l2
        return optimize.coordinate_descent(_slopes(objective), curvatures, l1, start, *limits)
    if solver == "newton":
        return optimize.newton(objective.gradient, partial(_hessian, objective), start, *limits)
    rate = options.learning_rate
    if rate is None:
        rate = safe_rate(objective)
        rate = optimize.root_decay(rate) if solver == "subgradient" else rate
    if solver == "sign_flip":
        l1 = objective.penalty.l1
        return optimize.sign_flip_descent(objective.smooth_gradient, l1, start, rate, *limits)
    if solver in ("proximal", "fista"):
        method = optimize.ista if solver == "proximal" else optimize.fista
        return method(objective.loss_gradient, objective.penalty.prox, start, rate, *limits)
    descend = optimize.gradient_descent if solver == "gradient" else optimize.subgradient_descent
    return descend(objective.gradient, start, rate, *limits)


def safe_rate(objective: LinearObjective) -> float:
    """1/L, where L is the objective's largest curvature in any direction."""
    design, weights = objective.design, objective.weights
    if design.shape[1] > len(design):  # XXᵀ is smaller than XᵀX, and has the same eigenvalues
        design, weights = design.T * np.sqrt(weights), np.ones(design.shape[1])
    largest = np.linalg.eigvalsh(gram(design, weights))[-1]
    return float(1 / (curvature_bound(objective) * largest + objective.penalty.l2.max()))


def curvature_bound(objective: LinearObjective) -> float:
    """The loss's largest curvature. If it has no bound, that at the start; if it has none, 1."""
    bounds = {Logistic: 0.25, CrossEntropy: 0.5, MulticlassExponential: objective.n_scores}
    return bounds.get(type(objective.loss), 1.0)


def _hessian(objective: LinearObjective, point: np.ndarray) -> np.ndarray:
    return objective.hessian(objective.curvature(objective.score(point)))


def _stochastic(objective: LinearObjective, options: SolverOptions) -> Steps[Any]:
    design, y, n_rows = objective.design, objective.y, len(objective.y)
    size = min(check_number("batch_size", options.batch_size, at_least=1, whole=True), n_rows)
    weights = n_rows * objective.weights

    def batch_gradient(point: np.ndarray, rows: np.ndarray) -> np.ndarray:
        batch = replace(
            objective, design=design[rows], y=y[rows], weights=weights[rows] / len(rows)
        )
        return batch.gradient(point)

    rate = options.learning_rate
    if rate is None:  # safe for a batch with the steepest row, and falling so as to settle
        steepest = curvature_bound(objective) * (weights * np.square(design).sum(axis=1)).max()
        first = 1 / (steepest / size + 1 / safe_rate(objective))
        rate = optimize.decay(first, speed=0.1 / math.ceil(n_rows / size))
    start, n_epochs = objective.origin(), options.max_iter
    return optimize.stochastic_descent(
        batch_gradient, n_rows, start, rate, size, n_epochs, options.random_state
    )


def _slopes(objective: LinearObjective) -> Callable[[np.ndarray, int], float]:
    """Partial derivatives, from scores that are updated for the one coordinate that moved."""
    known, score = objective.origin(), np.zeros(len(objective.y))

    def slope(point: np.ndarray, j: int) -> float:
        score[:] += (point[j - 1] - known[j - 1]) * objective.design[:, j - 1]
        known[j - 1] = point[j - 1]
        return (
            objective.score_gradients(score) @ objective.design[:, j]
            + objective.penalty.l2[j] * point[j]
        )

    return slope


def _as_model(solver: str, step: Any, problem: Problem, objective: LinearObjective) -> LinearStep:
    fields = {
        "iteration": step.iteration,
        "coef": step.point[..., 1:],
        "intercept": step.point.T[0],
        "_objective": partial(objective.value, step.point),
    }
    if solver == "coordinate":
        return SweepStep(
            **fields, sweep=step.sweep, coordinate=step.coordinate - 1, slope=step.slope
        )
    fields["gradient"], fields["intercept_gradient"] = step.gradient[..., 1:], step.gradient.T[0]
    fields["learning_rate"] = getattr(step, "learning_rate", 1.0)
    if solver == "stochastic":
        return BatchStep(**fields, epoch=step.epoch, rows=problem.rows[step.rows])
    return DescentStep(**fields)


def _ending(
    solver: str, problem: Problem, objective: LinearObjective, point: np.ndarray, stop: Stop
) -> Stop:
    may_be_separated = problem.may_be_unbounded and stop.reason != "diverged"
    if may_be_separated and objective.margins(objective.score(point)).min() > 0:
        return separable(f"solver={solver!r}")
    stop = replace(stop, message=f"{stop.message.removesuffix('.')} (solver={solver!r}).")
    if stop.reason != "max_iter":
        return stop
    if solver == "sign_flip" and problem.l1:
        why = "The sign-flip trick does not settle: nothing holds a coefficient at 0"
    elif solver == "subgradient" and (problem.l1 or not problem.is_differentiable):
        why = "A subgradient stays large near a non-differentiable point, so the steps jump across"
    else:
        why = "The minimum is not reached yet: standardise the features or raise max_iter"
    return Stop("max_iter", f"{stop} {why}. solver='auto' finds the minimum.")
