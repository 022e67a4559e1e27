"""Compiled loops are kept for the next process, and run even where nothing can be kept."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import coursekit

FIT = """
import coursekit
from coursekit.linear.perceptron_rule import learn
print(coursekit.__file__, coursekit.Perceptron().fit([[0], [1]], ["a", "b"]).predict([[2]])[0])
print(len(learn.stats.cache_hits))
"""


def test_a_read_only_install(tmp_path):
    package, home = tmp_path / "coursekit", tmp_path / "home"
    unwanted = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(coursekit.__file__).parent, package, ignore=unwanted)
    # Permissions do not stop root, but a file where a folder should go stops everyone.
    for source in list(package.rglob("*.py")):
        (source.parent / "__pycache__").touch()
    home.touch()

    def fit(**settings):
        places = {"HOME": home, "XDG_CACHE_HOME": home, "NUMBA_CACHE_DIR": "", **settings}
        environment = os.environ | {name: str(place) for name, place in places.items()}
        command = [sys.executable, "-c", FIT]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    assert fit() == [str(package / "__init__.py"), "b", "0"]
    assert [fit(NUMBA_CACHE_DIR=tmp_path / "cache")[-1] for _ in range(2)] == ["0", "1"]
