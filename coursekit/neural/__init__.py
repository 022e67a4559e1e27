"""A small neural network: linear models in a chain, trained by backpropagation."""

from coursekit.lazy import lazy_names

_MODULES = {
    "estimators": "NeuralNetworkClassifier NeuralNetworkRegressor",
    "network": "ACTIVATIONS Activation Layer backward forward",
    "training": "NetworkStep",
}
__getattr__, __dir__, __all__ = lazy_names(__name__, _MODULES)
