"""The ensembles as scikit-learn estimators: parameters, checks of the input, and prediction."""
