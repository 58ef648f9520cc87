"""Whatever its style, a kept piece behaves as the checked one did, or the verdict said why not."""

import json
import random
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from micrograd_edu.learner.engine.export import export
from micrograd_edu.learner.folder.records import Records

SECRET = "hunter2"
DOUBLE = "def double(f):\n    def inner(*a):\n        return 2 * f(*a)\n    return inner\n"
LOGGED = "def logged(f):\n    open('losses.txt', 'w').close()\n    return f\n"
EMPTY = "def empty():\n    open('losses.txt', 'w').close()\n"
DOTTED = "class Dotted(dict):\n    __getattr__ = dict.get\n"
START = "from pathlib import Path\ndef start(p):\n    {}\nN = start(Path('losses.txt'))"

# Each style is some cells, which "---" divides, and an expression whose value they settle.
KEPT = [
    ("A = 3\nB = A * 2", "B"),
    ("A = 3\n---\nA = 4", "A"),
    ("A: float = (1 +\n  2)", "A"),
    ("A = B = float('inf')", "B"),
    (f"TOKEN, VERBOSE = {SECRET!r}, True", "VERBOSE"),
    ("import os\nTOKEN, VERBOSE = os.environ['TOKEN'], True", "VERBOSE"),
    ("config = {'clip': [5, 6]}", "config['clip']"),
    ("SQUARES = {str(q).upper(): q * q for q in range(3)}", "SQUARES"),
    ("import numpy as np\nW = np.arange(4).reshape(2, 2) / np.sqrt(4)", "W.tolist()"),
    ("import sys\nEPS = sys.float_info.epsilon", "EPS"),
    ("from math import *", "tau"),
    ("try:\n    from math import exp as grow\nexcept ImportError:\n    pass", "grow(0)"),
    ("import collections.abc", "isinstance([], collections.abc.Sized)"),
    ("import xml.dom.minidom\nimport xml", "xml.dom.minidom.Node.TEXT_NODE"),
    ("from collections import namedtuple\nP = namedtuple('P', 'x y')\nO = P(1, 2)", "O.y"),
    ("from enum import Enum\nclass Mode(Enum):\n    A = 1", "Mode.A.value"),
    ("class Limits:\n    top = 5", "Limits.top"),
    (
        "from dataclasses import dataclass\n@dataclass\nclass C:\n    top: int = 1\nc = C(top=7)",
        "c.top",
    ),
    ("from functools import partial\nhalf = partial(pow, 0.5)", "half(2)"),
    ("from functools import lru_cache\n@lru_cache(None)\ndef g(n):\n    return n", "g(2)"),
    (f"{DOUBLE}---\n@double\ndef g():\n    return 3", "g()"),
    (f"{DOUBLE}def g():\n    return 3\n---\ng = double(g)\n---\ng = double(g)", "g()"),
    (f"{DOUBLE}def h():\n    return 3\ng = double(h)", "g()"),
    (
        "K = 2\nJ = K + 1\ndef times(n):\n    m = n * J\n    return lambda f: lambda: m * f()\n"
        "@times(5)\ndef g():\n    return 3",
        "g()",
    ),
    ("g, h = lambda: 1, lambda: 2", "(g(), h())"),
    ("if True:\n  def g():\n    return '''a\n    b\nc'''", "g()"),
    ("", "'''a\n  b\n\nc'''"),
    ("", "f'''{1}\n  b'''"),
    ("from script import three", "three()"),
    ("import xml as x\nimport xml.dom", "x.dom.Node.TEXT_NODE"),
    ("Number = int | float", "isinstance(1, Number)"),
    (
        "class Twice:\n    def __init__(self, f):\n        self.f = f\n"
        "    def __call__(self):\n        return 2 * self.f()\n@Twice\ndef g():\n    return 3",
        "g()",
    ),
    (
        "from typing import Generic, TypeVar\nT = TypeVar('T')\n"
        "class Box(Generic[T]):\n    def size(self):\n        return 1",
        "Box().size()",
    ),
    ("Nodes = list[Value]", "Nodes.__origin__"),
    ("from micrograd_edu import Dual\ndef g(x: Dual):\n    return x", "g(1)"),
    ("from enum import Flag\nclass Side(Flag):\n    A = 1\n    B = 2", "(Side.A | Side.B).value"),
    ("plus = Value.__add__", "plus(self, self).data"),
    ("import numpy as np\nC = np.sqrt(np.eye(2)).flatten().cumsum()[-1].item()", "C"),
    (
        "from dataclasses import dataclass, field\n@dataclass\nclass C:\n"
        "    seen: list = field(default_factory=list)\n"
        "    @classmethod\n    def new(cls):\n        return cls()\n"
        "    @property\n    def size(self):\n        return len(self.seen)",
        "C.new().size",
    ),
    ("from pathlib import Path\nLOG = Path('runs') / 'losses.txt'", "LOG.name"),
    ("Operand = Value | float", "len(Operand.__args__)"),
    ("import time\nclock = time.perf_counter", "clock.__name__"),
    ("def apply(f, x):\n    return f(x)\nN = apply(abs, -2)", "N"),
    (
        f"{DOTTED}import argparse, re\nR = re.compile('a')\nre.purge()\nC = Dotted(lr=1)\nK = 1\n"
        "class A:\n    @staticmethod\n    def f():\n        return 1\nf = A.f\n"
        "N = argparse.Namespace(lr=2)\n---\nIn.append('1 / 0; K = 2')  # a cell that failed",
        "(R.pattern, C.lr, K, f(), N.lr)",
    ),
]
REFUSED = [  # and what the verdict has to name
    ("config = {'clip': 200}\n---\nconfig['clip'] = 4942", "config['clip']", "`config`"),
    ("n = 2\nCLIP = 10**n\n---\nn = 3", "CLIP", "`CLIP`"),
    ("log = open('losses.txt', 'w')\nlog.close()", "log.name", "log = open("),
    ("with open('token.txt') as file:\n    TOKEN = file.read()", "len(TOKEN)", "`TOKEN`"),
    ("import os\nif True:\n    TOKEN = os.environ['TOKEN']", "len(TOKEN)", "`TOKEN`"),
    ("from os import environ as e\nTOKEN = e['TOKEN']", "len(TOKEN)", "TOKEN = e["),
    ("from pathlib import Path\nHERE = Path.cwd()", "HERE.name", "HERE = Path"),
    ("import time\nSTART = time.time()", "START > 0", "START = time"),
    ("NOISE = random.random()", "NOISE", "NOISE = random"),
    ("rng = random.Random(0)", "rng.random() < 1", "`rng`"),
    ("seen = []", "seen.append(1)", "`seen`"),
    ("seen = []", "False and seen.append(1)", "`seen`"),
    ("n = 0\ndef g():\n    global n\n    n += 1", "g()", "`n`"),
    ("for size in [4]:\n    pass", "size", "`size`"),
    ("node = Value(2.0)", "node.data", "node = Value("),
    ("N = 1\ndef g(n=N):\n    return n\nN = 2", "g()", "`g`"),
    ("class Limits:\n    top = 5\nLimits.top = 6", "Limits.top", "`Limits`"),
    ("def g():\n    return g.top\ng.top = 6", "g()", "`g`"),
    (f"{LOGGED}@logged\ndef g():\n    return 1", "g()", "`@logged`"),
    ("def g(size=len(open('token.txt').read())):\n    return size", "g()", "open("),
    ("class Log:\n    done = open('losses.txt', 'w').close()", "Log.done", "open("),
    ("SIZES = list(map(print, [1]))", "SIZES", "SIZES = "),
    ("size = 4", "globals()['size']", "KeyError: 'size'. Move"),
    ("import script", "script.three()", "`import script`"),
    ("from script import TOKEN", "len(TOKEN)", "from script import TOKEN"),
    (f"{EMPTY}from functools import cache\ng = cache(empty)\nN = g()", "N", "N = g()"),
    (f"{EMPTY}JOBS = {{'a': empty}}\nN = JOBS.get('a')()", "N", "N = JOBS"),
    (f"{EMPTY}import collections\nN = collections.defaultdict(empty)[0]", "N", "N = coll"),
    ("class A:\n    k = 1\nclass B(A):\n    pass\n---\nclass A:\n    k = 2", "B.k", "cell again"),
    ("from script import key", "len(key())", "`KEY`"),
    ("ZERO = 0.0\nZERO *= -1", "ZERO", "`ZERO`"),
    (f"{EMPTY}N = next(iter(empty, 1))", "N", "N = next("),
    (f"{EMPTY}import re\nN = re.sub('a', lambda m: empty() or 'b', 'a')", "N", "N = re.sub("),
    ("import operator\nN = operator.call(open, 'losses.txt', 'w').name", "N", "N = operator"),
    ("from pathlib import Path\nN = Path('token.txt').replace('token.txt')", "N.name", "N = Path("),
    ("import numpy as np\nN = np.ones(1).tofile('losses.txt')", "N", "`N`"),
    ("import numpy as np\nN = np.random.seed(0)", "N", "N = np.random"),
    (f"{EMPTY}def g():\n    try: empty()\n    except: pass\nN = g()", "N", "N = g()"),
    ("KINDS = {1}\nKINDS.clear(); KINDS.add(True)", "KINDS", "`KINDS`"),
    ("import colorsys as m\nm.top = 6", "m.top", "`m.top`"),
    ("T = {'a': lambda x: x + 1}\nT['a'] = lambda x: x - 1", "T['a'](1)", "`T`"),
    (f"{DOUBLE}h = lambda: 1\ng = double(h)\nh = lambda: 2", "g()", "`g`"),
    ("T = {'a': lambda x, y: x - y}\nT['a'] = lambda y, x: x - y", "T['a'](1, 2)", "`T`"),
    (f"{DOTTED}C = Dotted(lr=1)\nC['lr'] = 2", "C.lr", "`C`"),
    (
        "class Held:\n    def __init__(self, f): self.__wrapped__, self.top = f, 5\n"
        "    def __call__(self): pass\n@Held\ndef g(): pass\ng.top = 6",
        "g.top",
        "`g`",
    ),
    ("class A:\n    k = 1\nA.__array_ufunc__ = None", "A.k", "`A`"),
    ("import colorsys as m\nif True:\n    m.top = 6", "m.top", "`m.top`"),
    ("import types\nm = types.ModuleType('made_here')", "m.__name__", "`m`"),
    ("from script import url", "len(url())", "`Settings`"),
    (
        "import pathlib\nfrom script import three\nfile = pathlib.Path('script.py')\n"
        "file.write_text(file.read_text().replace('return 3', 'return 4'))",
        "three()",
        "reload its file",
    ),
    (START.format("if p.suffix == '.txt': p.write_text('')"), "N", "N = start("),
    (START.format("if str(p).endswith('.txt'): p.write_text('')"), "N", "N = start("),
    (
        "import numpy as np\ndef g():\n    try: np.ones(0).tofile('losses.txt')\n"
        "    except Exception: pass\nN = g()",
        "N",
        "`N`",
    ),
    ("import tempfile\nclass T(tempfile.TemporaryDirectory): pass\nN = T()", "N.name", "N = T()"),
]
ANSWER = """
{before}def my_neg(self):
    out = self * -1
    out.label = repr({expression})
    return out
{after}
ex.write_neg.check({handed})
"""
TAG = (
    "def tag(f):\n    def inner(self):\n        out = f(self)\n        out.label += '!'\n"
    "        return out\n    return inner\n"
)
SHAPES = [
    {"before": "", "after": "", "handed": "my_neg"},
    {"before": "", "after": "", "handed": "lambda self: my_neg(self)"},
    {"before": f"{TAG}@tag\n", "after": "", "handed": "my_neg"},
    {"before": TAG, "after": "my_neg = tag(my_neg)", "handed": "my_neg"},
    {"before": TAG, "after": "tagged = tag(my_neg)", "handed": "tagged"},
    {"before": TAG, "after": "", "handed": "tag(my_neg)"},
]
NOISE = ["unused = open('token.txt').read()", "i = 7", "def other():\n    return 0"]


def drawn(number, setup, expression):
    """Return the cells of an answer in one style, and the expression that it hands in."""
    dice = random.Random(number)
    shape = dice.choice(SHAPES)
    cells = [cell for cell in setup.split("---\n") if cell]
    cells.insert(dice.randint(0, len(cells)), dice.choice(NOISE))
    answer = ANSWER.format(expression=expression, **shape)
    cells += [f"{cells.pop()}\n{answer}"] if dice.random() < 0.5 else [answer]
    return cells, shape["handed"]


@pytest.fixture
def outside(course, monkeypatch):
    """What an answer might read or harm: a variable, a token, a script and a log."""
    monkeypatch.setenv("TOKEN", SECRET)
    monkeypatch.syspath_prepend(course)
    (course / "token.txt").write_text(SECRET)
    script = "TOKEN = open('token.txt').read()\nopen('losses.txt', 'w').close()\n"
    script += f"KEY = {SECRET!r}\ndef key():\n    return KEY\n"
    script += f"class Settings:\n    key = {SECRET!r}\ndef url():\n    return Settings.key\n"
    (course / "script.py").write_text(f"{script}def three():\n    return 3\n")
    yield course / "losses.txt"
    sys.modules.pop("script", None)


def exported_label(course):
    export(Records(course), course / "out")
    program = "from my_micrograd import Value; print(repr((-Value(1.0)).label))"
    command = [sys.executable, "-c", program]
    return subprocess.check_output(command, cwd=course / "out", text=True).strip()


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize("number", range(len(KEPT) + len(REFUSED)))
def test_it_is_kept_as_checked_or_refused_by_name(number, notebook, course, outside):
    setup, expression, *named = [*KEPT, *REFUSED][number]
    cells, handed = drawn(number, setup, expression)
    chapter = notebook(7)
    *_, verdict = map(chapter.run, cells)
    checked = chapter.run(f"({handed})(Value(1.0)).label")
    outside.write_text("0.5")
    sys.modules.pop("script", None)

    kept = notebook(8).run("(-Value(1.0)).label")
    if named:
        assert verdict.mistake == "cannot-keep" and named[0] in verdict.message, verdict
        assert kept == ""
    else:
        assert verdict.ok, verdict
        assert kept == checked and exported_label(course) == repr(checked)
    assert outside.read_text() == "0.5"
    records = [json.loads(path.read_bytes()) for path in course.glob("micrograd-answers/0*")]
    left = [str(r["code"]) for r in records] + [p.read_text() for p in course.glob("out/*/*.py")]
    assert not any(SECRET in text or str(course) in text for text in left)


def run_in_a_kernel(course, chapter, cells):
    set_up = (
        f"import random\nfrom micrograd_edu.exercises import ch{chapter:02} as ex\n"
        f"from micrograd_edu.learner import open_chapter\nmy = open_chapter({chapter})\n"
        "Value = my.Value"
    )
    notebook = nbformat.v4.new_notebook(
        cells=list(map(nbformat.v4.new_code_cell, [set_up, *cells]))
    )
    NotebookClient(notebook, resources={"metadata": {"path": str(course)}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.outputs]
    return [output.data["text/plain"] for output in outputs if "execution_count" in output]


def test_a_real_kernel_keeps_and_refuses_the_same(course, outside):
    styles = [*REFUSED[:4], *REFUSED[18:21], KEPT[17], *KEPT[20:22], KEPT[25]]
    styles.append(("%env A=1\n\n\ndef g():\n    return 5", "(g(), bool(display), open.__name__)"))
    cells = [cell for number, style in enumerate(styles) for cell in drawn(number, *style[:2])[0]]
    *verdicts, checked = run_in_a_kernel(course, 7, [*cells, "(-Value(1.0)).label"])
    for style, verdict in zip(styles, verdicts, strict=True):
        assert style[2] in verdict if len(style) == 3 else verdict.startswith("✓"), verdict
    assert "(5, True, 'open')" in checked
    assert run_in_a_kernel(course, 8, ["g()", "(-Value(1.0)).label"]) == ["5", checked]
    assert exported_label(course) == checked
