"""Models made of other models: voting, stacking, bagging, forests and boosting.

Each algorithm has a file that starts with its loop, and needs NumPy alone. The estimators in
`coursekit.ensembles.estimators` check the input, run those loops, and predict.
"""
