"""Runs in the browser: fetches a large library at the moment when it is first imported.

The kernel fetches only the libraries that a cell names, and not those that coursekit imports.
"""

import sys
from importlib import invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder

# Each module, with its package in Pyodide's distribution.
PACKAGES = {
    "joblib": "joblib",
    "matplotlib": "matplotlib",
    "pandas": "pandas",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "tqdm": "tqdm",
}


class FetchOnImport:
    """The last finder on `sys.meta_path`, which is asked only for what is not installed."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in PACKAGES:
            return None
        from pyodide.ffi import can_run_sync, run_sync
        from pyodide_js import loadPackage

        if not can_run_sync():  # this browser cannot wait for a download inside an import
            advice = f"Run `import {name}` in a cell of its own, and then run this cell again."
            raise ModuleNotFoundError(f"{name} has not been downloaded yet. {advice}", name=name)
        run_sync(loadPackage(PACKAGES[name]))
        invalidate_caches()
        if spec := PathFinder.find_spec(name):
            return spec
        advice = "Connect to the internet, and run this cell again."
        raise ModuleNotFoundError(f"{name} could not be downloaded. {advice}", name=name)


def install() -> None:
    """Change how this kernel imports."""
    sys.meta_path.append(FetchOnImport())
    # A look in the notebook's folder is a slow request to the page, so look there last.
    sys.path.sort(key=lambda entry: entry == "")
