"""Linear models: a loss, a penalty and a solver, chosen separately.

The modules here hold what the book teaches. `solvers` holds what only `solver="auto"` uses.
"""

from coursekit.lazy import lazy_names

__getattr__, __dir__, __all__ = lazy_names(
    __name__,
    {
        "estimators": "LinearClassifier LinearRegressor",
        "path": "regularization_path",
        "perceptron": "PerceptronStep",
        "perceptron_estimator": "Perceptron",
        "separation": "SeparationWarning",
    },
)
