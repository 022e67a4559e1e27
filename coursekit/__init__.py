"""Classical machine learning in which every algorithm is a generator of steps."""

from coursekit.lazy import lazy_names

# Names load on first use, so that `import coursekit` and the command's help stay instant.
_MODULES = {
    "tracing": "EarlyStopping ProgressBar Recorder Step Trace trace",
    "penalties": "ElasticNet L1 L2",
    "linear": "LinearClassifier LinearRegressor Perceptron regularization_path",
    "trees": "DecisionTreeClassifier DecisionTreeRegressor",
    "ensembles.estimators.adaboost": "AdaBoostClassifier",
    "ensembles.estimators.bagging": "BaggingClassifier BaggingRegressor",
    "ensembles.estimators.forest": "RandomForestClassifier RandomForestRegressor",
    "ensembles.estimators.gradient_boosting": (
        "GradientBoostingClassifier GradientBoostingRegressor"
    ),
    "ensembles.estimators.stacking": "StackingClassifier StackingRegressor",
    "ensembles.estimators.voting": "VotingClassifier VotingRegressor",
    "ensembles.estimators.xgboost": "XGBoostClassifier XGBoostRegressor",
    "neural": "NeuralNetworkClassifier NeuralNetworkRegressor",
}
__getattr__, __dir__, __all__ = lazy_names(__name__, _MODULES)
