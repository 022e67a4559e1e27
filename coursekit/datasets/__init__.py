"""The data sets of the course. All of them ship with the package or with scikit-learn."""

from coursekit.lazy import lazy_names

_MODULES = {
    "loaders": (
        "ADULT_CSV AMES_CSV PENGUINS_CSV load_adaboost_toy load_adult load_ames "
        "load_breast_cancer load_diabetes load_digits load_penguins load_wine"
    ),
    "own_file": "find_columns load_csv",
    "synthetic": "make_apartments",
}
__getattr__, __dir__, __all__ = lazy_names(__name__, _MODULES)
