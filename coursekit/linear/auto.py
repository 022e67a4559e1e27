"""`solver="auto"`: the true minimum of any loss with any penalty, on data as it comes."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from coursekit.linear.dual_hinge import dual_ascent
from coursekit.linear.dual_rivals import rival_ascent
from coursekit.linear.interior_point import PIECEWISE, interior_point
from coursekit.linear.objective import Objective
from coursekit.linear.problem import Posed, Problem
from coursekit.linear.proximal_newton import Search, Solution, proximal_newton, quadratic_model
from coursekit.linear.quasi_newton import quasi_newton
from coursekit.linear.rounded_hinge import rounded_hinge
from coursekit.linear.shrinking import by_few_coefficients, by_few_columns, by_few_rows, sample_size
from coursekit.linear.steps import LinearStep
from coursekit.losses import Absolute, Hinge, Huber, MulticlassHinge
from coursekit.optimize.quadratic import factorise
from coursekit.tracing import Steps, Stop


class SeparationWarning(ConvergenceWarning):
    """The classes can be separated, so without a penalty the loss has no minimum."""


def auto_steps(problem: Problem, max_iter: int, tol: float) -> Steps[LinearStep]:
    """Start at 0 (for a regression, at the mean of y), and go to the minimum."""
    t = -1
    # The solvers only estimate how far they have to go, hence the factor of safety.
    for posed, search in _attempts(problem, max(tol / 100, 1e-14)):
        objective = posed[0]
        if t < 0:
            yield _as_step(posed, t := 0, objective.origin())
        while not isinstance(found := _advance(search), Solution):
            if t == max_iter:
                message = f"Stopped at max_iter={max_iter}, short of the minimum. Raise it."
                return Stop("max_iter", message)
            yield _as_step(posed, t := t + 1, found)
            if problem.can_run_away and objective.margins(objective.score(found)).min() > 1e-6:
                ending = "a hyperplane that splits them"
                return separable("The classes are linearly separable", ending)
        if (solution := found).converged:
            break
    return _ending(problem, objective, solution, t)


def closed_form_steps(problem: Problem) -> Steps[LinearStep]:
    """Solve the normal equations, in a basis in which that is safe. There is one step."""
    posed = problem.conditioned()
    yield _as_step(posed, 0, normal_equations(posed[0]))
    return Stop("converged", "Solved in closed form.")


def normal_equations(objective: Objective) -> np.ndarray:
    """The θ = (b, a) with (XᵀWX + λI) θ = XᵀWy, where X starts with ones and λ spares b."""
    X, y, w = objective.design, objective.y, objective.weights
    solve = factorise(objective.hessian(w))
    point = solve(X.T @ (w * y))
    # Solving once more, for what is left over, wins back the digits that XᵀWX cost.
    return point - solve(objective.gradient(point))


def separable(finding: str, ending: str) -> Stop:
    """Warn that there is no minimum, and return the ending of the fit."""
    message = (
        f"{finding}, so the loss keeps falling as the coefficients grow, and has no minimum. "
        f"The fit stopped at {ending}; the size of its coefficients means nothing. "
        "Add a penalty, such as penalty=L2(0.01)."
    )
    warnings.warn(message, SeparationWarning, stacklevel=2)
    return Stop("separable", message)


def _attempts(problem: Problem, tol: float) -> Iterator[tuple[Posed, Search]]:
    """The problem in a basis, with a search for its minimum. If one falls short, the next runs."""
    if problem.is_broad and (posed := problem.unbuilt()) and _is_curved(posed[0]):
        yield posed, quasi_newton(posed[0], 10 * tol)
    posed = problem.conditioned()
    yield posed, _minimise(posed[0], tol)


def _advance(search: Search) -> np.ndarray | Solution:
    try:
        return next(search)
    except StopIteration as end:
        return end.value


def _as_step(posed: Posed, t: int, point: np.ndarray) -> LinearStep:
    objective, basis, level = posed
    coef, intercept = basis.model(point)
    return LinearStep(t, coef, intercept + level, objective.value_later(point))


def _minimise(objective: Objective, tol: float) -> Search:
    """Choose a solver, and a way to spare it work if the problem is large."""
    (n_rows, width), loss = objective.design.shape, objective.loss
    sparse, solve = objective.penalty.l1.any(), partial(_solve, tol=tol)
    if sparse and width > min(n_rows, 400 // objective.n_scores):
        if isinstance(loss, MulticlassHinge) and min(n_rows, width) * objective.n_scores > 400:
            attempt = yield from by_few_coefficients(objective, tol)
            if attempt.converged:
                return attempt
        return (yield from by_few_columns(objective, solve))
    if not sparse and (first_try := _quick_svm(objective)):
        attempt = yield from first_try(objective, loss.margin, tol)  # type: ignore[attr-defined]
        if attempt.converged:
            return attempt
    if isinstance(loss, Absolute | Hinge) and n_rows > 8 * sample_size(objective):
        return (yield from by_few_rows(objective, solve, tol))
    start = objective.origin()
    if not sparse and n_rows * start.size**2 > 1e6 and _is_curved(objective):
        head_start = yield from quasi_newton(objective, 10 * tol)
        if head_start.converged:
            return head_start
        start = head_start.point
    return (yield from solve(objective, start))


def _solve(objective: Objective, start: np.ndarray, tol: float) -> Search:
    if not isinstance(objective.loss, PIECEWISE):
        return (yield from proximal_newton(objective, start, tol))
    if _is_curved(objective, start):
        attempt = yield from proximal_newton(objective, start, tol, max_steps=15)
        if attempt.converged:
            return attempt
    return (yield from interior_point(objective, tol))


def _quick_svm(objective: Objective) -> Callable[[Objective, float, float], Search] | None:
    """A quick solver for a hinge, if an L2 penalty holds every coefficient firmly enough for it."""
    loss, weakest = objective.loss, objective.penalty.l2[1:].min(initial=np.inf)
    if not (isinstance(loss, Hinge | MulticlassHinge) and loss.margin and weakest < np.inf):
        return None
    if isinstance(loss, Hinge) and objective.design.shape[1] <= 150:
        return rounded_hinge if weakest > 1e-13 else None
    if weakest > 1e-5:
        return dual_ascent if isinstance(loss, Hinge) else rival_ascent
    return None


def _is_curved(objective: Objective, point: np.ndarray | None = None) -> bool:
    """Has the loss curvature to go by? Huber's has, while most rows are on its parabola."""
    if isinstance(objective.loss, Huber):
        sample = objective.on_every(1 + len(objective.y) // 4000)
        return (
            sample.curvature(sample.score(sample.origin() if point is None else point)).sum() > 0.5
        )
    return not isinstance(objective.loss, PIECEWISE)


def _ending(problem: Problem, objective: Objective, solution: Solution, t: int) -> Stop:
    if problem.can_run_away and _is_running_away(objective, solution.point):
        return separable(
            "Some of the rows are linearly separable from the other classes (a whole class, "
            "perhaps, or a category that occurs in one class only)",
            "a point whose loss can hardly be bettered",
        )
    if solution.converged:
        return Stop("converged", f"Reached the minimum at step {t}.")
    return Stop(
        "stalled",
        f"Stopped at step {t}, perhaps short of the minimum: rounding errors hide the way down. "
        "Drop columns that nearly repeat others, or strengthen the penalty.",
    )


def _is_running_away(objective: Objective, point: np.ndarray) -> bool:
    """Newton's moves vanish at a minimum. On an endless slope, each adds about 1 to some margin."""
    for _ in range(2):
        score = objective.score(point)
        if objective.margins(score).max() < 8:
            return False
        move = quadratic_model(objective, score)(point, objective.gradient(point))
        if objective.margins(objective.score(move)).max() < 0.1:
            return False
        point = point + move
    return True
