"""Fills Numba's cache with the loops that take longest to compile. `coursekit lab` runs this."""

import numpy as np

import coursekit


def warm() -> None:
    """Fit one small model of each kind, in the order in which the book first needs them."""
    X = np.random.default_rng(0).normal(size=(60, 3))
    y = (X[:, 0] * X[:, 1] > 0).astype(int)
    for model in (
        coursekit.LinearRegressor(penalty=coursekit.L1(0.01)),
        coursekit.LinearClassifier("hinge"),
        coursekit.DecisionTreeClassifier(),
        coursekit.RandomForestClassifier(2),
        coursekit.AdaBoostClassifier(2),
        coursekit.GradientBoostingClassifier(n_estimators=2),
        coursekit.XGBoostClassifier(n_estimators=2),
    ):
        model.fit(X, y).predict(X)


if __name__ == "__main__":
    warm()
