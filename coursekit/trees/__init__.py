"""Decision trees: one structure, one way to predict, and two ways to grow a tree.

`exact` tries every threshold, and serves decision trees, stumps, forests and gradient boosting.
`histogram` tries the edges of a few bins, and serves XGBoost.
"""

from coursekit.lazy import lazy_names

__getattr__, __dir__, __all__ = lazy_names(
    __name__,
    {
        "decision_tree": "DecisionTreeClassifier DecisionTreeRegressor",
        "exact.criterion": "entropy gini",
        "exact.grower": "TreeGrower",
        "pruning": "PruningStep cost_complexity_pruning",
        "steps": "Candidates TreeStep",
        "tree": "LEAF Tree sum_trees",
    },
)
