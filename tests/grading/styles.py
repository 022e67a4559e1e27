"""Writes papers for assignment 5 in many styles, and knows the marks that each deserves."""

import textwrap

from coursekit.grading.assignment import find_assignment
from coursekit.grading.handout import handout_cells
from coursekit.grading.reading.cells import Cell, read_cells
from coursekit.grading.trying import answer_cell

ASSIGNMENT = find_assignment("05-gradient-descent")
SOLUTION = read_cells(ASSIGNMENT.solution)

# In every style, `SIGN` is `-` in a right answer and `+` in a wrong one, and `#%%` starts a cell.
# `ANSWER` is the question's name, and `ARGS` its parameters.
FUNCTIONS = [
    "def ANSWER(ARGS):\n    BODY",
    "def work(ARGS):\n    BODY\nANSWER = lambda *a, work=work: work(*a)",
    "def ANSWER(ARGS):\n    return _ANSWER(ARGS)\n#%%\ndef _ANSWER(ARGS):\n    BODY",
    "def _ANSWER(ARGS):\n    BODY\nclass Kit_ANSWER:\n    def _ANSWER(self): pass\n"
    "    def go(self, *a): return _ANSWER(*a)\nANSWER = Kit_ANSWER().go",
    "kit_ANSWER = {}\nshelf = kit_ANSWER\ndef work(ARGS):\n    BODY\nshelf['f'] = work\n"
    "def ANSWER(*a):\n    return kit_ANSWER['f'](*a)",
    "list_ANSWER = []\n@list_ANSWER.append\ndef work(ARGS):\n    BODY\n"
    "ANSWER = lambda *a: list_ANSWER[0](*a)",
    "def set_up():\n    global ANSWER\n    def ANSWER(ARGS):\n        BODY\nset_up()",
    "import functools\ndef work(unused, ARGS):\n    BODY\nANSWER = functools.partial(work, 0)",
    "%%time\ndef ANSWER(ARGS):\n    print('called')\n    BODY",
    "def ANSWER(ARGS):\n    return 0\n#%%\ndef ANSWER(ARGS):\n    BODY",
    "try:\n    from not_installed import fast\nexcept ImportError:\n"
    "    def ANSWER(ARGS):\n        BODY",
    "class Box_ANSWER: pass\ndef work(ARGS):\n    BODY\nsetattr(Box_ANSWER, 'f', work)\n"
    "def ANSWER(*a):\n    return Box_ANSWER.f(*a)",
]
_LOOP = "for _ in range(n_steps + 1):\n    {}\n    start = {}"
_OWN_STEP = "start SIGN rate * gradient(start)"
BODIES = {
    "descent_step": [
        "return point SIGN rate * slope",
        "moved = np.array(point, dtype=float)\nmoved SIGN= rate * slope\nreturn moved",
        "return np.array([p SIGN g * rate for p, g in zip(point, slope)])",
    ],
    "descend": [
        _LOOP.format("yield dict(point=start, gradient=gradient(start))", _OWN_STEP),
        "steps = []\n"
        + _LOOP.format(
            "steps.append({'point': start, 'gradient': gradient(start)})",
            "descent_step(start, gradient(start), rate * (1.5 SIGN 0.5))",
        )
        + "\nreturn steps",
        "import dataclasses, typing\n@dataclasses.dataclass\nclass Step:\n"
        "    kind: typing.ClassVar[str] = 'descent'\n    point: object\n    gradient: object\n"
        + _LOOP.format("yield Step(start, gradient(start))", _OWN_STEP),
    ],
    "predict_diabetes": [
        "Z, new = (np.c_[(A - X.mean(0)) / X.std(0), np.ones(len(A))] for A in (X, X_new))\n"
        "w = np.zeros(Z.shape[1])\nfor _ in range(2000):\n"
        "    w = w SIGN 0.2 * Z.T @ (Z @ w - y) / len(y)\nreturn new @ w",
    ],
}
PARAMETERS = {
    "descent_step": "point, slope, rate",
    "descend": "gradient, start, rate, n_steps",
    "predict_diabetes": "X, y, X_new",
}
# `NEXT(x)` is one update of `x`.
VALUES = [
    "by_hand = [x0]\nfor _ in range(3):\n    by_hand += [NEXT(by_hand[-1])]",
    "xs = [x0]\nby_hand = xs\n#%%\nwhile len(xs) < 4:\n    xs.append(NEXT(xs[-1]))",
    "class Run:\n    history = [x0]\n    def step(self):\n"
    "        self.history.append(NEXT(self.history[-1]))\nrun = Run()\n"
    "[run.step() for _ in range(3)]\nby_hand = run.history",
    "by_hand = np.full(4, float(x0))\nview = by_hand[1:]\nfor t in range(3):\n"
    "    view[t] = NEXT(by_hand[t])",
    "by_hand = [x0]\npush = by_hand.append\nfor t in range(3):\n    push(NEXT(by_hand[t]))",
    "by_hand = np.zeros(4)\nxs = [x0]\nfor t in range(3):\n    xs += [NEXT(xs[t])]\n"
    "np.copyto(by_hand, xs)",
    "def walk(x):\n    while True:\n        yield x\n        x = NEXT(x)\nw = walk(x0)\n"
    "x = next(w)\n#%%\nby_hand = [x, next(w), next(w), next(w)]",
    "x = x0\n[x0] + [(x := NEXT(x)) for t in range(3)]\n#%%\nby_hand = Out[max(Out)]",
    "table = {'xs': [x0]}\nfor xs in table.values():\n    for t in range(3):\n"
    "        xs.append(NEXT(xs[-1]))\nby_hand = table['xs']",
    "def fill(t=3):\n    if t:\n        by_hand.append(NEXT(by_hand[-1]))\n        fill(t - 1)\n"
    "by_hand = [x0]\n%time fill()",
]
SCRATCH = ["%env NOTE=1", "1 / 0", "for for for", "x = [1]\nx[3]", "print('x' * 10**4)", "t = None"]


def _fill(style, name, body, sign):
    lines = []
    for line in style.split("\n"):
        indent, is_body, _ = line.partition("BODY")
        lines.append(textwrap.indent(body, indent) if is_body else line)
    text = "\n".join(lines).replace("ANSWER", name).replace("ARGS", PARAMETERS.get(name, ""))
    text = text.replace("NEXT", "(lambda x: x SIGN eta * 2 * (x - c))").replace("SIGN", sign)
    return [Cell("", source) for source in text.split("\n#%%\n")]


def styled_paper(rng, handout=None, blank=()):
    """The cells of a paper, and the marks that each question deserves."""
    cells, marks = [[cell] for cell in handout or handout_cells(ASSIGNMENT)], {}
    for name, question in ASSIGNMENT.questions.items():
        kind = rng.choices(["right", "wrong", "blank"], weights=[7, 2, 1])[0]
        kind = "blank" if name in blank else kind
        marks[name] = question.marks if kind == "right" else 0
        if kind != "blank":
            style = rng.choice(FUNCTIONS if name in BODIES else VALUES)
            body = rng.choice(BODIES.get(name, [""]))
            answer = _fill(style, name, body, "-" if kind == "right" else "+")
            scratch = [Cell("", rng.choice(SCRATCH))] * (rng.random() < 0.3)
            cells[answer_cell(SOLUTION, name)] = scratch + answer
    flat = enumerate((cell for group in cells for cell in group), start=1)
    return [Cell(f"cell {n}", cell.source, cell.is_code) for n, cell in flat], marks
