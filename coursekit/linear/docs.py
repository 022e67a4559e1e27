"""The parameters and attributes that several linear estimators have, described once."""

from coursekit.docstrings import shared_docs

documented = shared_docs(
    solver="""
        solver : str, default="auto"
            "auto" reaches the minimum on raw data, and `stop_` names the method that it chose.
            The others do what their chapter says, from a = 0 and b = 0, and may be slow or diverge:
            "closed_form", "gradient", "stochastic", "newton", "subgradient", "sign_flip",
            "proximal" (ISTA), "fista" and "coordinate".
        """,
    solver_options="""
        learning_rate : float, callable or None, default=None
            The step size, or a function of the iteration that gives it. None takes 1 over the
            largest curvature, and lets it decay under "stochastic" and "subgradient".
        batch_size : int, default=1
            The number of examples behind each "stochastic" update.
        max_iter : int or None, default=None
            The largest number of updates, or of sweeps under "coordinate": 1,000 if None. Under
            "stochastic", the number of epochs: 50 if None.
        tol : float, default=1e-8
            "auto" stops when the objective is within this fraction of its minimum. The other
            solvers stop when the norm of the gradient is this small.
        random_state : int, RandomState or None, default=None
            The seed of the order of the examples under "stochastic".
        """,
    class_weight="""
        class_weight : dict, "balanced" or None, default=None
            A factor on the weight of each example, by its class, such as `{"spam": 5}`. A class
            that is not named has 1. "balanced" gives every class the same total weight.
        """,
    classifier_attributes="""
        coef_ : ndarray of shape (1, n_features) or (n_classes, n_features)
            The coefficients a: one row for two classes, and a row for each class if there are more.
        intercept_ : ndarray of shape (1,) or (n_classes,)
            The intercept b, for each row of `coef_`.
        $classes_
        """,
    solver_attributes="""
        penalty_ : Penalty or None
            The penalty that was used.
        n_iter_ : int
            The number of updates, sweeps or epochs, as for `max_iter`.
        $fitted
        """,
)
