"""The parameters that several optimisers have, described once."""

from coursekit.docstrings import shared_docs

documented = shared_docs(
    function="""
        function : callable
            The function f to minimise. It takes a point and returns one number.
        """,
    gradient="""
        gradient : callable
            A function that takes a point and returns ∇f there, in the same shape.
        """,
    start="""
        start : float or array-like
            The first point.
        """,
    learning_rate="""
        learning_rate : float or callable
            The step size η: a number, or a function of the iteration such as `decay(0.5)`.
        """,
    max_iter="""
        max_iter : int, default=1000
            The largest number of updates.
        """,
    tol="""
        tol : float, default=1e-8
            The run has converged when the norm of the gradient is at most `tol`.
        """,
    strength="""
        strength : float or array-like
            The strength λ of the L1 penalty, or one for each coordinate (0 leaves it free).
        """,
    proximal="""
        $gradient
        prox : callable
            The proximal operator `prox(point, rate)` of the penalty r, such as `L1(0.1).prox`.
        $start
        learning_rate : float
            The step size η.
        $max_iter
        tol : float, default=1e-8
            The run has converged when the length of an update, divided by η, is at most `tol`.
        """,
    bounds="""
        bounds : array-like of shape (n_coordinates, 2) or (2,)
            A (low, high) pair for each coordinate, or a single pair for a function of a float.
        """,
    seed="""
        random_state : int or None, default=0
            The seed of every random choice.
        """,
    gradient_fields="""
        iteration : int
            The number of updates so far.
        point : float or ndarray
            The current point.
        gradient : float or ndarray
            The gradient that the next update uses.
        learning_rate : float
            The step size of the next update.
        """,
    search_fields="""
        iteration : int
            The number of this step, from 0.
        evaluations : int
            The number of calls to the function so far.
        best_point : float or ndarray
            The point with the lowest value so far.
        best_value : float
            The value of the function at `best_point`.
        """,
)
