import subprocess
import sys

FIRST_FITS = """
from numba.core import event
from coursekit import RandomForestRegressor, XGBoostRegressor
from coursekit.datasets import load_diabetes
X, y = load_diabetes()
with event.install_recorder("numba:compile") as recorder:
    for model in RandomForestRegressor(3), XGBoostRegressor(3):
        model.fit(X, y).predict(X)
print([found.data["dispatcher"] for _, found in recorder.buffer])
"""


def test_after_warming_a_first_fit_compiles_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    subprocess.run([sys.executable, "-m", "coursekit.cli.warming"], check=True)
    assert subprocess.check_output([sys.executable, "-c", FIRST_FITS], text=True).strip() == "[]"
