"""What linear comparisons need: one objective for both sides, and lasso paths as models.

`python -m tests.benchmarks.linear` times default against default on the real tables.
"""

import time
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LogisticRegression, Ridge, lasso_path
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

import coursekit
from coursekit import datasets, losses
from tests.benchmarks.measure import seconds

STRENGTH = 0.01


def objective(loss, l1=0.0, l2=0.0, multiclass_loss=None):
    """Mean loss + λ₁‖a‖₁ + ½λ₂‖a‖², as a function of any fitted linear model and its data."""

    def value(model, X, y):
        score = getattr(model, "decision_function", model.predict)(X)
        if score.ndim == 2:
            errors = multiclass_loss.value(y, score)
        else:
            errors = loss.value(2 * y - 1 if hasattr(model, "classes_") else y, score)
        return errors.mean() + l1 * np.abs(model.coef_).sum() + l2 / 2 * (model.coef_**2).sum()

    return value


def peer_logistic(n_rows):
    if "alpha" in LogisticRegression().get_params():  # from scikit-learn 1.10
        return LogisticRegression(alpha=n_rows * STRENGTH, max_iter=1000)
    return LogisticRegression(C=1 / (n_rows * STRENGTH), max_iter=1000)


class LassoPath(RegressorMixin, BaseEstimator):
    """Our path or, given its strengths, scikit-learn's. The data must be centred."""

    def __init__(self, strengths=None, tol=1e-4):
        self.strengths, self.tol = strengths, tol

    def fit(self, X, y):
        if self.strengths is None:
            run = list(coursekit.regularization_path(X, y))
            self.strengths_ = np.array([step.strength for step in run])
            self.coefs_ = np.array([step.coef for step in run]).T
        else:
            path = lasso_path(X, y, alphas=self.strengths, tol=self.tol)
            self.strengths_, self.coefs_ = path[:2]
        return self

    def predict(self, X):
        return X @ self.coefs_[:, len(self.strengths_) // 2]

    def objective(self, X, y):
        """The lasso's objective, averaged along the path."""
        errors = losses.Squared().value(y[:, None], X @ self.coefs_).mean(axis=0)
        return np.mean(errors + self.strengths_ * np.abs(self.coefs_).sum(axis=0))


def compare_defaults(table):
    """Print the best of 15 CPU times for each side, and how far each is above the minimum."""
    X, y = getattr(datasets, f"load_{table}")()
    X = pd.get_dummies(X).astype(float)
    X, l2 = np.ascontiguousarray(scale(X.fillna(X.median()))), 1 / len(y)
    if table == "ames":
        y, value = y.to_numpy(float), objective(losses.Squared(), l2=l2)
        models, exact = [coursekit.LinearRegressor(penalty=coursekit.L2(l2)), Ridge()], Ridge()
    else:
        y = pd.factorize(y, sort=True)[0]
        value = objective(losses.Logistic(), 0, l2, losses.CrossEntropy())
        models = [coursekit.LinearClassifier(), LogisticRegression()]
        exact = LogisticRegression(solver="newton-cholesky", tol=1e-12)
    times = [[seconds(partial(m.fit, X, y), time.process_time) for m in models] for _ in range(15)]
    (ours, peer), minimum = 1000 * np.min(times, axis=0), value(exact.fit(X, y), X, y)
    excess = " and ".join(f"{value(model, X, y) / minimum - 1:.0e}" for model in models)
    print(f"{table}: {ours:.1f} ms against {peer:.1f} ms, ratio {peer / ours:.2f}; excess {excess}")


if __name__ == "__main__":
    with threadpool_limits(1):
        for name in ("adult", "digits", "breast_cancer", "ames"):
            compare_defaults(name)
