"""All that the API page shows documents its parameters, fitted attributes and return value."""

import inspect
import re
from dataclasses import fields, is_dataclass
from importlib import import_module
from pkgutil import resolve_name

import numpy as np
import pytest
from numpydoc.docscrape import NumpyDocString
from numpydoc.validate import validate
from sklearn.base import is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor

import coursekit
from coursekit.course import bundled_course
from coursekit.datasets import load_adaboost_toy

# numpydoc's checks of content. Its other checks are of style, such as where a summary starts.
CHECKS = {"GL06", "GL07", "GL08", "PR01", "PR02", "PR04", "PR07", "PR10", "RT01", "RT03", "YD01"}
PAGE = (bundled_course() / "book/appendices/api.md").read_text(encoding="utf-8")
ESTIMATORS = [name for name in coursekit.__all__ if hasattr(getattr(coursekit, name), "fit")]


def on_the_page():
    for kind, name in re.findall(r"auto(class|function|module):: (\S+)", PAGE):
        if kind == "module":
            module = import_module(name)
            own = [k for k, v in vars(module).items() if getattr(v, "__module__", "") == name]
            yield from (f"{name}.{k}" for k in getattr(module, "__all__", own) if k[0] != "_")
        else:
            yield name


def methods(name):
    """The public methods that coursekit defines for a class.

    One that overrides another and takes the same parameters, such as the `gradient` of each loss,
    is documented by the one that it overrides.
    """
    first = {}
    for owner in reversed(getattr(resolve_name(name), "__mro__", ())):
        for method, value in vars(owner).items() if "coursekit" in owner.__module__ else ():
            if not method.startswith("_") and inspect.isfunction(function := inspect.unwrap(value)):
                key = method, tuple(inspect.signature(function).parameters)
                first.setdefault(key, f"{owner.__module__}.{owner.__name__}.{method}")
    return first.values()


def is_result(kind):
    """Users read the fields of a step or another result, and never pass them as parameters."""
    if not is_dataclass(kind):
        return False
    return issubclass(kind, coursekit.Step) or {f.name for f in fields(kind)} <= attributes(kind)


def attributes(kind):
    entries = NumpyDocString(inspect.getdoc(kind))["Attributes"]
    return {name for each in entries if each.type and each.desc for name in each.name.split(", ")}


NAMES = [name for name in on_the_page() if callable(resolve_name(name))]


@pytest.mark.parametrize("name", NAMES + sorted({each for n in NAMES for each in methods(n)}))
def test_parameters_and_return_values_are_documented(name):
    report = validate(name)
    checks = CHECKS - {"PR01"} if is_result(resolve_name(name)) else CHECKS
    if "Yields\n" in report["docstring"]:  # every algorithm returns a `Stop` after its steps
        checks = checks - {"RT01"}
    assert [message for code, message in report["errors"] if code in checks] == []
    assert not re.search(r"(?m)^ *\$\w+$", report["docstring"]), "shared text was not filled in"


def test_the_page_shows_all_that_coursekit_exports():
    shown = [resolve_name(name) for name in NAMES]
    assert [name for name in coursekit.__all__ if getattr(coursekit, name) not in shown] == []


@pytest.mark.parametrize("name", ESTIMATORS)
def test_fitted_attributes_are_documented_and_exist(name):
    kind = getattr(coursekit, name)
    if "estimators" in inspect.signature(kind).parameters:
        model = kind([("a", DummyClassifier() if "Classifier" in name else DummyRegressor())])
    else:
        model = kind()
    if "oob_score" in model.get_params():
        model.set_params(oob_score=True)
    frame = load_adaboost_toy()[0]
    model.fit(frame, np.arange(10) >= 5 if is_classifier(model) else np.arange(10.0))
    fitted = {each for each in dir(model) if re.fullmatch(r"[a-z]\w*_", each)}
    assert attributes(kind) == fitted
