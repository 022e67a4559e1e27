"""A check in a notebook stops endless loops, with an alarm signal and without one."""

import itertools
import signal
import subprocess
import sys

import numpy as np
import pytest

from coursekit.grading.checking import Check
from coursekit.grading.running import timer
from coursekit.grading.running.plain import AnswerError

ENDLESS = [
    "while True: pass",
    "while True:\n  try:\n   while True: x = 1\n  except: pass",
    "while True:\n  try:\n   while True:\n    try: abs(x)\n    except: continue\n  except: 0",
    "try:\n  while True: pass\n except BaseException:\n  return x / 2",
    "f = lambda n: n and f(n - 1) + f(n - 1)\n f(200)",
    "while True: np.linalg.norm(x)",
    "yield x\n while True: pass",
]


@pytest.fixture(params=["alarm", "tracing"])
def check(request, assignment, monkeypatch, capsys):
    monkeypatch.chdir(assignment.folder)
    if request.param == "tracing":
        monkeypatch.delattr(signal, "setitimer", raising=False)

    def run(source, name="halve"):
        namespace = {"__name__": "__main__", "np": np, "_ih": [source]}
        exec(source, namespace)
        run.namespace = namespace | {"check": Check("halves", namespace)}
        run.namespace["check"](name)
        return capsys.readouterr().out

    return run


@pytest.fixture
def clock(monkeypatch):
    """Code says how long it has computed, with `np.spend(seconds)`."""
    spent = []
    monkeypatch.setattr(timer, "_cpu_time", lambda: sum(spent))
    monkeypatch.setattr(np, "spend", spent.append, raising=False)


@pytest.mark.parametrize("body", ENDLESS)
def test_an_endless_loop_is_stopped(check, clock, body):
    before = sys.gettrace(), sys.stdout
    output = check(f"def halve(x):\n np.spend(11)\n {body}")
    assert "FAILED halve" in output
    assert "stopped after 10 s of computing. Is there an endless loop?" in output
    assert len(output.splitlines()) <= 4
    assert (sys.gettrace(), sys.stdout) == before
    assert check("halve = lambda x: x / 2") == "PASSED halve\n"


def test_the_real_clock_stops_loops_and_sleep():
    for work, cause in [
        (lambda: [0 for _ in itertools.count() if False], "computing"),
        (lambda: [timer.time.sleep(0.2) for _ in itertools.count()], "waiting"),
    ]:
        with pytest.raises(AnswerError, match=cause):
            timer.Timer(0.1).call(work)


def test_a_slow_answer_is_warned(check, clock):
    output = check("def halve(x):\n np.spend(2)\n return x / 2")
    assert output.startswith("PASSED halve\n    Warning: it took 4.0 s")
    assert check("def halve(x):\n np.spend(1)\n return x / 2") == "PASSED halve\n"


def test_loops_that_end_get_more_time(check, clock):
    source = "def halve(x):\n for _ in range(12):\n  np.spend(1); sleep(0.01)\n return x / 2"
    assert check(f"from time import sleep\n{source}").startswith("PASSED halve\n    Warning")


def test_a_check_shows_what_the_failing_call_printed(check):
    assert check("def halve(x):\n print(len(x))\n return 2 * x").endswith("| 2\n")
    assert check("def halve(x):\n print(len(x))\n return x / 2").endswith("printed:\n      | 3\n")
    assert len(check("def halve(x):\n print('x' * 10**6)")) < 1500


def test_a_call_that_cannot_be_typed_can_still_be_run(check, monkeypatch):
    assert "check.arguments" not in check("halve = lambda x: x")
    for module in ("marking", "testing"):
        monkeypatch.setattr(f"coursekit.grading.{module}.as_code", lambda value: "<an array>")
    output = check("halve = lambda x: x")
    received = eval(output.partition("received:")[2].split("\n")[0])
    assert list(eval(output.partition("run: ")[2], check.namespace)) == received


LIKE_A_BROWSER = """
import os, signal, subprocess, sys, threading, time
import numpy.random, pdb, pytest  # before the platform is faked, which they would believe
for name in "psutil pandas sklearn scipy numba nbformat matplotlib".split():
    sys.modules[name] = None
sys.platform = "emscripten"
del os.fork, signal.setitimer, time.thread_time, threading.Thread.start, subprocess.Popen.__init__
from coursekit.grading import checker
check = checker("halves")
halve = lambda x: x / 2
check("halve")
def halve(x):
    time.monotonic = lambda real=time.monotonic: real() + 11
    while True: pass
check("halve")
"""


def test_a_check_needs_nothing_that_a_browser_lacks(assignment):
    words = [sys.executable, "-c", LIKE_A_BROWSER]
    done = subprocess.run(words, cwd=assignment.folder, capture_output=True, text=True)
    assert done.stdout.startswith("PASSED halve\n"), done.stderr
    assert "endless loop" in done.stdout
