"""Papers as students really hand them in. The marks are 1, 2, 4 and 8, so a score says which."""

import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from coursekit.grading.assignment import Question
from coursekit.grading.classroom.grader import Grader
from coursekit.grading.comparing import fraction_right
from coursekit.grading.reading.borrowing import borrowed
from coursekit.grading.reading.cells import Cell
from coursekit.grading.reading.paper import Paper
from coursekit.grading.running.execution import copied
from coursekit.grading.running.interpreter import Interpreter

pytestmark = pytest.mark.usefixtures("fast_forward")

SPIN, DOZE = 'open("spin", "w").close()', 'open("doze", "w").close()'
HALVE = "def halve(x):\n    return x / 2"
BLANK = "def halve(x):\n    # YOUR CODE HERE\n    raise NotImplementedError"
STUBBORN = "while True:\n        try:\n            while True: pass\n        except: pass"


def halve(body):
    return {"halve": f"def halve(x):\n    {body}"}


def before_halve(*sources):
    return {"halve": [*sources, HALVE]}


def markdown(source):
    return Cell("", source, is_code=False)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (halve("return x /"), "SyntaxError: invalid syntax\n  at cell 2, line 2: return x /"),
        (halve("y = (x\n    return y"), "SyntaxError"),
        ({"halve": "def halve(x)\n    return x / 2"}, "expected ':'\n  at cell 2, line 1"),
        ({"halve": "def halve(x):\nreturn x / 2"}, "IndentationError"),
        (halve("return float(input())"), "input() has nobody to answer it"),
        (halve("import sys; sys.exit()"), "exit() before it gave a result\n  at cell 2"),
        (halve("import os; os._exit(0)"), "it called exit, or it crashed"),
        (halve("return np.ones(10**9)"), "ran out of memory\n  at cell 2"),
        (halve("return halve(x)"), "RecursionError"),
        (halve(f"while True: {SPIN}"), "endless loop"),
        (halve(f"{SPIN}\n    {STUBBORN}"), "endless loop"),
        (halve(f"{SPIN}; sum(range(10**18))"), "endless loop"),
        (halve("import ctypes; ctypes.string_at(0)"), "it crashed"),
        (halve("while True: yield x"), "Does its loop ever end?"),
        (halve(f"import time; {DOZE}; time.sleep(600)"), "waiting"),
        (halve("while True: open(1, 'wb', closefd=False).write(bytes(10**7))"), "writing over"),
        (halve("return np.ones(10**7)"), "result is over 16 MB"),
        (halve("x / 2"), "Is a `return` missing?"),
        (halve("return 2 * x"), "Likely slip: It doubles."),
        (halve("return type('Yes', (), {'__eq__': lambda *_: True})()"), "<a Yes object>"),
        ({"halve": None}, "No cell defines `halve`"),
        ({"halve": BLANK}, "Not answered yet"),
    ],
)
def test_a_fault_costs_only_its_answer_even_if_the_next_one_calls_it(grader, paper, changes, cause):
    first, *others = grader.mark(paper(changes), grader.default_numbers)
    assert first.score == 0
    assert cause in first.feedback
    assert not first.doubt
    assert [mark.score for mark in others] == [2, 4, 8]


HARMLESS = {
    "syntax error elsewhere": before_halve("for for for"),
    "syntax error in the same cell": {"halve": HALVE + "\n\nprint(halve(3)"},
    "broken earlier attempt": before_halve("def halve(x) return x"),
    "exits elsewhere": before_halve("import os, sys", "sys.exit()", "os._exit(1)", "exit()"),
    "endless loop at top level": before_halve(
        f"while True:\n    {SPIN}", f"if not {SPIN}:\n    {STUBBORN}"
    ),
    "endless loop in compiled code": before_halve(f"{SPIN} or sum(range(10**18))"),
    "crash": before_halve("import ctypes\nctypes.string_at(0)", "raise KeyboardInterrupt"),
    "memory filled": before_halve("kept = []\nwhile True:\n    kept.append(np.empty(10**6))"),
    "output closed": before_halve("import sys\nsys.stdout.close()")
    | {"is_small": "is_small = lambda x: print(x) or x < 1"},
    "loop between an answer and its check": {"halve": f"{HALVE}\nwhile True:\n    {SPIN}"},
    "a plot": before_halve("import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()"),
    "another name": {"by_hand": "xs = [10]\nby_hand = xs\nxs.append(5)"},
    "another name, with no check": {
        "by_hand": ["xs = [10]\nby_hand = xs\nfill = lambda: xs.append(5)", "fill()"],
        "check by_hand": None,
    },
    "check above the last cell": {
        "by_hand": "xs = [10]\nby_hand = xs",
        "end": "xs.append(5)",
    },
    "check above the answer": {"halve": ['check("halve")', HALVE], "check halve": None},
    "checks in a loop": {
        "check halve": None,
        "check by_hand": None,
        "end": "for name in 'by_hand', 'halve':\n    check(name)",
    },
    "checked, spoiled and checked again": {"end": "by_hand.append(0)\ncheck('by_hand')"},
    "tests change the paper's state": {
        "halve": "seen = []\ndef halve(x):\n    seen.append(x)\n    return x / 2",
        "by_hand": "halve(10), halve(5)\nby_hand = seen",
    },
    "last output": {"by_hand": ["[10]", "[5]", "by_hand = __ + _"]},
    "made by a global": {"by_hand": "def f():\n    global by_hand\n    by_hand = 10, 5\nf()"},
    "made unseen, and reused": {"by_hand": "globals()['by_hand'] = 10, 5", "end": "by_hand = 0"},
    "await": {"by_hand": "async def f():\n    return 10, 5\nby_hand = await f()"},
    "pickled class": {
        "by_hand": "import pickle\nclass Run(list): pass\n"
        "by_hand = pickle.loads(pickle.dumps(Run([10, 5])))"
    },
    "future import": {
        "halve": ["from __future__ import annotations", "K: Unknown = 2", "halve = lambda x: x / K"]
    },
    "20 MB printed": halve("print('x' * 10**7); return x / 2"),
    "RuntimeWarning": halve("np.log(np.zeros(1)); return x / 2"),
    "magics": {"halve": "%matplotlib inline\n%pip install nothing\n!ls\nnp.sum?\n" + HALVE},
    "magic in the answer": halve("!ls\n    return x / 2"),
    "timed cell": {"halve": "%%time\n" + HALVE, "by_hand": "%time by_hand = [10, 5]"},
    "timed value": {"by_hand": "by_hand = %time [10, 5]"},
    "timed, then exported": {"halve": f"get_ipython().run_cell_magic('time', '', {HALVE!r})"},
    "another language": before_halve("%%bash\nhalve=3 && ls"),
    "scratch experiment": {"end": "from sklearn.svm import SVC\nSVC().fit(halve(X), y)\n1 / 0"},
    "comparison with a library": {"halve": HALVE + "\nimport sklearn\nassert sklearn.f(halve)"},
    "duplicated cell": before_halve(HALVE),
    "duplicated blank": {
        "halve": [BLANK, HALVE, BLANK],
        "by_hand": ["by_hand=10,5", "by_hand=..."],
    },
    "second attempt": before_halve("def halve(x):\n    return x"),
    "put right at the end": halve("return x") | {"end": HALVE},
    "variable put right later": {
        "by_hand": "by_hand = 1",
        "end": ["by_hand = 10, 5", "by_hand.x = 0"],
    },
    "helper put right later": {"halve": "K = 3\ndef halve(x):\n    return x / K", "end": "K = 2"},
    "decorated": {"halve": ["def same(f):\n    return lambda x: f(x)", "@same\n" + HALVE]},
    "class": halve("return Knife().cut(x)") | {"end": "class Knife:\n    cut = lambda _, x: x / 2"},
    "missing library": {"imports": "import not_installed, numpy as np"},
    "two stars": halve("return mul(x, 0.5)")
    | {"end": "from sklearn.svm import *\nfrom operator import *"},
    "trial beside a library": {
        "halve": [
            "log = []\ndef halve(x):\n    log.append(x)\n    return x / 2",
            "import sklearn\nassert halve(1) == sklearn.half(1)",
        ]
    },
    "main guard": {"halve": HALVE + "\nif __name__ == '__main__':\n    halve(input())"},
    "experiment at the end": {"end": "def halve(x):\n    return x / 3"},
    "deleted checks": {"check halve": None, "check by_hand": None},
    "turned to Markdown": {"halve": markdown(HALVE), "imports": markdown("import numpy as np")},
    "fenced beside the blank": {"halve": [BLANK, markdown(f"```python\n{HALVE}\n```")]},
    "prose is not code": before_halve(markdown("Write halve = something."), markdown("np = 3")),
    "variable reused": {"end": "by_hand = 0\nstart = 99\nfor halve in range(3): pass"},
    "reused with no check": {"check by_hand": None, "end": "by_hand = 0"},
    "function's name reused": {"check halve": ['check("halve")', "halve = 3"]},
    "helper reused": {"halve": "K = 2\ndef halve(x):\n    return x / K", "end": "K = 3"},
    "helper defined later": halve("return x / K") | {"end": "K = 2"},
    "variable's helper below it": {
        "by_hand": "by_hand = [start, cut(start)]",
        "end": ["def cut(x):\n    return math.ldexp(x, -1)", "import math"],
    },
    "helper's helper below the variable": {
        "by_hand": "def run(x):\n    return x, cut(x)\nby_hand = run(start)",
        "end": "cut = lambda x: x / 2",
    },
    "variable made by a later answer": {"by_hand": "by_hand = [10, 5 * is_small(0)]"},
    "star import, and its name reused below": {
        "by_hand": "from operator import *\nby_hand = [10, sub(10, 5)]",
        "end": "def sub(a, b):\n    return 0",
    },
    "earlier answer's helper reused": {
        "halve": "def cut(x):\n    return x / 2\ndef halve(x):\n    return cut(x)",
        "check halve": ['check("halve")', "cut = halve(3)"],
    },
    "own function called eval": {
        "halve": "def eval(x):\n    return x / 2\ndef halve(x):\n    return eval(x)"
    },
    "own lambda called eval": {"halve": "eval = lambda x: x / 2\nhalve = lambda x: eval(x)"},
    "shadowed builtin": {
        "halve": "import builtins\nabs = 0\nhalve = lambda x: x / builtins.abs(2)"
    },
    "import in a block that uses a library": {
        "imports": "try:\n    import numpy as np, coursekit\n    print(coursekit.__version__)\n"
        "except ImportError:\n    pass"
    },
    "pylab beside another star": {
        "halve": "from pylab import *\nfrom coursekit.losses import *\n"
        "halve = lambda x: divide(x, 2)"
    },
    "space before the first line": {"halve": f" {HALVE}\n\nhalve(1)"},
    "built up in steps": {"by_hand": ["by_hand = []", "for v in 10, 5:\n    by_hand.append(v)"]},
    "filled by a call": {"by_hand": "def fill(v):\n    v[:] = 10, 5\nby_hand = []\nfill(by_hand)"},
    "long string": {"halve": '!ls\ndef halve(x):\n    """Half.\nReally.\n"""\n    return x / 2'},
    "accents": {"halve": "é = 'é'; moitié = 0.5\ndef halve(x):\n    return x * moitié"},
    "star import": {"halve": "from numpy import *\ndef halve(x):\n    return multiply(x, 0.5)"},
    "np.True_": {"is_small": "def is_small(x):\n    return np.less(x, 1)"},
    "list for array": halve("return [v / 2 for v in x]"),
    "array for list": {"by_hand": "by_hand = np.array([10, 5])"},
    "another order": halve("return x * 0.1 * 5"),
    "in place": halve("x = x * 1.0; x /= 2; return x"),
    "lambda": {"halve": "halve = lambda x: x / 2"},
    "undefined annotation": {"halve": "def halve(x: Vector):\n    return x / 2"},
    "scratch file": halve("np.save('x.npy', x); return np.load('x.npy') / 2"),
}


@pytest.mark.parametrize("changes", HARMLESS.values(), ids=HARMLESS)
def test_mess_costs_nothing(grader, paper, changes):
    marks = grader.mark(paper(changes), grader.default_numbers)
    assert [mark.feedback for mark in marks if not mark.passed] == []


@pytest.mark.parametrize(
    ("parameters", "call"),
    [
        ("value", "halve(value=x)"),
        ("x, verbose=False", "halve(x, verbose=True)"),
        ("x=np.array([8.0])", "halve() / 2**t"),
        ("*values", "halve(x)"),
        ("x, by", "halve(x)"),
    ],
)
def test_the_right_function_is_called_as_the_student_calls_their_own(
    grader, paper, parameters, call
):
    changes = {
        "halve": f"def halve({parameters}):\n    return 0",
        "halvings": "def halvings(x, n):\n    for t in range(n):\n"
        f"        yield dict(t=t, x=x)\n        x = {call}",
    }
    assert [mark.score for mark in grader.mark(paper(changes), {"start": 10})] == [0, 2, 4, 8]


def test_a_variable_that_is_set_further_down_is_not_a_zero(grade, notebook):
    changes = {"by_hand": "by_hand = [start, start / K]"}
    assert grade({"hw.ipynb": notebook(changes)}).score == 11
    result = grade({"hw.ipynb": notebook(changes | {"end": "K = 2"})})
    assert result.score is None
    assert "`K`, which is set further down" in result.note


def test_a_library_that_is_imported_further_down_still_gets_no_marks(grader, paper):
    changes = {"by_hand": "by_hand = [10, 5 * bool(L2)]", "end": "from coursekit import L2"}
    assert "asks for your own version" in grader.mark(paper(changes), {"start": 10})[2].message


@pytest.mark.parametrize(
    ("body", "is_doubtful"),
    [
        (f"for iter in range(10**12): count = {SPIN}", True),
        (f"type('Model', (), dict(fit=lambda _: {SPIN} or sum(range(10**18))))().fit()", True),
        (f"for _ in iter(int, 1): {SPIN}", False),
    ],
)
def test_slow_work_that_would_end_is_not_a_zero(grader, paper, body, is_doubtful):
    mark = grader.mark(paper({"is_small": f"def is_small(x):\n    {body}"}), {"start": 10})[3]
    assert not mark.passed
    assert bool(mark.doubt) == is_doubtful


def test_an_endless_loop_in_a_variable_costs_that_answer(grader, paper):
    changes = {"by_hand": f"by_hand = [10]\nwhile not {SPIN}:\n    by_hand[0] += 1"}
    marks = grader.mark(paper(changes), grader.default_numbers)
    assert [mark.score for mark in marks] == [1, 2, 0, 8]
    assert "endless loop?\n  at cell 7, line 2: while" in marks[2].message


def test_the_real_clock_stops_an_endless_loop(grader, paper, monkeypatch):
    questions = grader.assignment.questions
    monkeypatch.setitem(questions, "is_small", replace(questions["is_small"], seconds=0.2))
    marks = grader.mark(paper({"is_small": f"def is_small(x):\n    {STUBBORN}"}), {"start": 10})
    assert [mark.score for mark in marks] == [1, 2, 4, 0]
    assert "stopped after 0.2 s" in marks[3].message


def test_sleep_is_noticed_where_every_process_seems_to_run(grader, paper, monkeypatch):
    monkeypatch.setattr(
        "coursekit.grading.running.watchdog.sys", SimpleNamespace(platform="darwin")
    )
    monkeypatch.setattr("psutil.Process.status", lambda process: "running")
    changes = halve(f"import time; {DOZE}; time.sleep(600)")
    assert "of waiting" in grader.mark(paper(changes), {"start": 10})[0].message


def test_a_whole_paper_has_a_limit(grade, notebook):
    result = grade({"hw.ipynb": notebook(before_halve(*[f"while True: {SPIN}"] * 1000))})
    assert result.score is None
    assert "whole paper" in result.note


def test_a_loop_that_only_a_wrong_answer_makes_endless_is_tried_again(grader, paper):
    loop = "by_hand = [10]\nwhile by_hand[-1] != 5:\n    by_hand.append(halve(by_hand[-1]))"
    changes = {"halve": f"def halve(x):\n    return 0 if np.ndim(x) else {SPIN}", "by_hand": loop}
    assert [mark.score for mark in grader.mark(paper(changes), {"start": 10})] == [0, 2, 4, 8]


def test_feedback_cannot_quote_the_hidden_tests_of_another_answer(grader, paper):
    changes = {
        "halvings": [
            "seen = []\ndef is_small(x):\n    seen.append(x)\n    return x < 1",
            "def halvings(x, n):\n    raise ValueError(seen)",
        ],
        "is_small": None,
        "check halvings": None,
        "end": "check('halvings')",
    }
    questions = dict(reversed(grader.assignment.questions.items()))
    backwards = Grader(replace(grader.assignment, all_questions=questions), grader._run)
    marks = {mark.question: mark for mark in backwards.mark(paper(changes), {"start": 10})}
    assert marks["is_small"].passed
    assert "ValueError: []" in marks["halvings"].message


def test_magics_install_and_run_nothing(grader, paper, tmp_path):
    changes = halve(
        f"!touch {tmp_path}/ran\n    %pip install --target {tmp_path} .\n    return x/2"
    )
    assert grader.mark(paper(changes), grader.default_numbers)[0].passed
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "source",
    [
        "from coursekit.losses import half as halve",
        "from coursekit.losses import *",
        "from coursekit.losses import *\ndef halve(x):\n    return half(x)",
        "import sklearn.metrics as m\nhalve = m.half",
        "import coursekit\nkit = coursekit\ndef halve(x):\n    return kit.half(x)",
        "def helper(x):\n    from sklearn import half\n    return half(x)\nhalve = helper",
        "def halve(x):\n    return __import__('course' + 'kit').half(x)",
        "import builtins\nhalve = lambda x: builtins.eval('x / 2')",
        "from test_public import half\ndef halve(x):\n    return half(x)",
        "from coursekit.lazy import lazy_names\nglobals()['halve'] = lazy_names",
    ],
)
def test_calling_a_library_gets_no_marks(grader, paper, source):
    marks = grader.mark(paper({"halve": source}), grader.default_numbers)
    assert [mark.score for mark in marks] == [0, 2, 4, 8]
    assert "asks for your own version" in marks[0].message


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("la = np.linalg\nfit = lambda: la.lstsq()", "numpy.linalg.lstsq"),
        ("fit = np.linalg.lstsq", "numpy.linalg.lstsq"),
        ("fit = lambda: getattr(np, 'linalg').solve()", "numpy.linalg.solve"),
        ("from numpy import *\nfit = lambda: linalg.lstsq()", "numpy.linalg.lstsq"),
        ("import scipy\nsp = scipy\nfit = lambda: sp.optimize.root()", "scipy.optimize.root"),
        ("import scipy.stats as s\nfit = lambda: s.linregress()", "scipy.stats.linregress"),
        ("fit = lambda: np.polynomial.Polynomial.fit()", "numpy.polynomial.Polynomial.fit"),
        ("from pylab import *\nfit = lambda: lstsq()", "pylab.lstsq"),
        ("import scipy.stats as s\nfit = lambda: s.zscore()", None),
        ("la = np.linalg\nfit = lambda: la.norm()", None),
        ("from numpy import *\nfit = lambda: linalg.norm(sum())", None),
        ("import sklearn\nfit = lambda: 'like sklearn.fit'", None),
    ],
)
def test_a_forbidden_function_is_known_by_any_plain_name(source, found):
    question = Question("fit", forbid=("numpy.linalg",), allow=("numpy.linalg.norm",))
    paper = Paper([Cell("", f"import numpy as np\n{source}")], ["fit"])
    assert borrowed(question, paper.needs("fit", len(paper.statements)), set()) == found


def test_an_answer_may_ask_numba_to_cache_it():
    interpreter = Interpreter({"__name__": "__main__"})
    assert not interpreter.run("cell 1", 1, "from numba import njit", 0)
    assert not interpreter.run("cell 2", 1, f"@njit(cache=True)\n{HALVE}", 0)


def test_outputs_have_the_numbers_that_the_notebook_saved(grade, notebook):
    saved = json.loads(notebook({"by_hand": ["10, 5", "by_hand = Out[41]"]}))
    saved["cells"][6]["execution_count"] = 41
    assert grade({"hw.ipynb": json.dumps(saved).encode()}).score == 15


def test_colab_comments_out_timed_code_in_a_script(grade, paper):
    note = "# Commented out IPython magic to ensure Python compatibility.\n"
    changes = {
        "halve": f"{note}# %%time\n# def halve(x):\n# \n#     return x / 2",
        "by_hand": f"{note}# %time by_hand = [10, 5]\n# by_hand = 0",
    }
    script = "\n\n".join(cell.source for cell in paper(changes))
    assert grade({"hw.py": script.encode()}).score == 15


def test_threads_may_call_a_function_that_the_grader_supplies(grader):
    source = (
        "from concurrent.futures import ThreadPoolExecutor\n"
        "def apply(f):\n    return list(ThreadPoolExecutor(8).map(f, range(200)))"
    )
    with grader._run([], 60) as kernel:
        kernel.ask("start", {})
        for statement in Paper([Cell("", source)], []).statements:
            assert not kernel.ask("run", "", 1, statement.source, 0)
        assert kernel.look_up("apply")[0](lambda n: -n) == [-n for n in range(200)]


def test_a_table_keeps_columns_that_share_a_name():
    frame = pd.DataFrame([[1.5, "a", True]], columns=[0, 1, 0])
    pd.testing.assert_frame_equal(copied(frame), frame)


def test_an_array_of_one_number_earns_its_part_of_the_marks():
    assert fraction_right([1, 2, 3, 4], [np.array([1]), 2, 0, 0], 0, 0) == 0.5
    assert fraction_right([1, 2], [[1, 7], 2], 0, 0) == 1 / 3


def test_a_hidden_test_counts(grader, paper):
    mark = grader.mark(paper({"is_small": "is_small = lambda x: x <= 1"}), {"start": 10})[-1]
    assert (mark.score, mark.hidden) == (0, True)
