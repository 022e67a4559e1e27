"""Adam: gradient descent with an adaptive step size for each coordinate."""

from dataclasses import dataclass

from coursekit.checks import check_number
from coursekit.optimize.docs import documented
from coursekit.optimize.gradient import (
    Function,
    GradientStep,
    Point,
    Schedule,
    as_point,
    as_schedule,
    evaluate,
)
from coursekit.optimize.stopping import StoppingRule
from coursekit.tracing import Steps


@dataclass(frozen=True, eq=False)
class AdamStep(GradientStep):
    """A gradient step, with the corrected running means of the gradient and of its square."""

    mean: Point
    mean_square: Point


@documented
def adam(
    gradient: Function,
    start: Point,
    learning_rate: float | Schedule = 0.001,
    beta_1: float = 0.9,
    beta_2: float = 0.999,
    epsilon: float = 1e-8,
    max_iter: int = 1000,
    tol: float | None = 1e-8,
) -> Steps[AdamStep]:
    r"""Give each coordinate its own scale:
    :math:`x \leftarrow x - \eta\, \hat m / (\sqrt{\hat u} + \epsilon)`, where :math:`\hat m` and
    :math:`\hat u` are running means of the gradient and of its square (Kingma and Ba, 2015).

    Parameters
    ----------
    $gradient
    $start
    $learning_rate
    beta_1 : float, default=0.9
        The fraction of the running mean of the gradient that is kept at each step.
    beta_2 : float, default=0.999
        The same for the running mean of the squared gradient.
    epsilon : float, default=1e-8
        A small number that prevents division by 0.
    $max_iter
    $tol

    Yields
    ------
    AdamStep
        The start, and then the point after each update. Its fields are `iteration`, `point`,
        `gradient`, `learning_rate`, `mean` and `mean_square`.

    Examples
    --------
    >>> [round(step.point, 3) for step in adam(lambda x: 2000 * x, 4.0, 0.5, max_iter=1)]
    [4.0, 3.5]
    """
    _check_hyperparameters(beta_1, beta_2, epsilon)
    rate_at, stopping = as_schedule(learning_rate), StoppingRule(max_iter, tol)
    point, t = as_point(start), 0
    m: Point = 0.0
    u: Point = 0.0
    while True:
        slope, rate = evaluate(gradient, point), rate_at(t)
        m = beta_1 * m + (1 - beta_1) * slope
        u = beta_2 * u + (1 - beta_2) * slope * slope
        # Both means start at 0, which these divisions make up for.
        m_hat = m / (1 - beta_1 ** (t + 1))
        u_hat = u / (1 - beta_2 ** (t + 1))
        yield AdamStep(t, point, slope, rate, m_hat, u_hat)
        if stop := stopping.check(t, slope):
            return stop
        point = point - rate * m_hat / (u_hat**0.5 + epsilon)
        t += 1


def _check_hyperparameters(beta_1: float, beta_2: float, epsilon: float) -> None:
    check_number("beta_1", beta_1, at_least=0, below=1)
    check_number("beta_2", beta_2, at_least=0, below=1)
    check_number("epsilon", epsilon, above=0)
