"""Answers in many styles join the engine, and only what the learner wrote is called theirs."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from micrograd_edu import source
from micrograd_edu.exercises import registry
from micrograd_edu.learner.engine import loaded
from micrograd_edu.learner.engine.pieces import choose
from micrograd_edu.learner.folder import location
from micrograd_edu.learner.folder.records import CHECKS
from tests.learner.test_own_engine import WRAP, mul, op_of_product

LIFT = "x if isinstance(x, Value) else Value(x)"
ITERATOR = """
def my_sort(root):
    nodes = dict.fromkeys(node for source in root._prev for node in my_sort(source))
    return iter([*nodes, root])

ex.write_sort.check(my_sort)
"""


@pytest.mark.parametrize(
    "setup",
    [
        "def lift(x, cls=Value):\n    return x if isinstance(x, cls) else cls(x)",
        "from functools import cache\n@cache\ndef kind():\n    return Value\n"
        "def lift(x):\n    return x if isinstance(x, kind()) else kind()(x)",
        "from dataclasses import dataclass\n@dataclass\nclass Box:\n    held: object\n"
        f"def lift(y):\n    x = Box(y).held\n    return {LIFT}",
        f"from math import *\ndef lift(x):\n    assert e < inf\n    return {LIFT}",
        f"def ｌｉｆｔ(x):\n    '''包む'''\n    return {LIFT}",
        "name = 'other'\ndef make(name):\n"
        "    return lambda x: x if hasattr(x, name) else Value(x)\nlift = make('grad')",
        f"def reversed(x):\n    return {LIFT}\ndef lift(x):\n    return reversed(x)",
    ],
)
def test_each_style_of_helper_is_kept_and_disturbs_no_other_piece(notebook, setup):
    cells = notebook(4)
    cells.run(setup)
    verdict = cells.run(mul(sign="+=", wrap="lift(other)"))
    assert verdict.ok, verdict
    later = notebook(7).run("a = Value(2.0); b = a * 4; b.backward(); b._op, a.grad")
    assert later == ("times", 4)


@pytest.mark.parametrize(
    ("change", "kept"),
    [("SIGN = 'new'", "new"), ("SIGN += 'er'", "old"), ("for SIGN in ['new']: pass", "old")],
)
def test_a_constant_is_kept_only_if_its_code_gives_what_the_check_saw(notebook, change, kept):
    cells = notebook(4)
    cells.run("SIGN = 'old'" + mul().replace('"times"', "SIGN"))
    cells.run(change)
    with pytest.raises(NameError):
        cells.run("SIGN = mistyped")
    verdict = cells.run("ex.write_mul.check(my_mul)")
    assert verdict.ok == (kept == "new") and (verdict.ok or "`SIGN`" in verdict.message)
    assert op_of_product(notebook(5)) == kept


def test_a_constant_of_another_cell_is_named(notebook):
    cells = notebook(4)
    cells.run("sign = 'x'")
    assert "from other cells, and fixed from now on: `sign`" in repr(
        cells.run(mul().replace('"times"', "sign"))
    )


def test_an_answer_that_a_cell_has_shown_is_kept_under_its_own_name(notebook):
    cells = notebook(7)
    cells.run("_ = None\ndef times(k):\n    return lambda self: self * k\nneg = times(-1)")
    cells.names["_"] = cells.names["neg"]
    assert cells.run("ex.write_neg.check(neg)").ok


@pytest.mark.parametrize("options", ["eq=False", "eq=False, slots=True"])
def test_a_dataclass_can_be_the_value(notebook, options):
    cells = notebook(2)
    verdict = cells.run(f"""
from dataclasses import dataclass, field

@dataclass({options})
class MyValue:
\tdata: float
\tinputs: tuple = ()
\top: str = ""
\tlabel: str = ""
\t_prev: tuple = field(init=False)
\t_op: str = field(init=False)

\tdef __post_init__(self):
\t\tself._prev, self._op = tuple(self.inputs), self.op

ex.write_constructor.check(MyValue)""")
    assert verdict.ok, verdict
    assert cells.run("(Value(2.0) * 3).op") == "*"


def test_a_base_class_that_mentions_a_piece_comes_before_its_heir(notebook):
    cells = notebook(9)
    cells.run("class Base:\n    def size(self):\n        return Value(len(self.parameters()))")
    verdict = cells.run(cells.cell("write_neuron").replace("MyNeuron:", "MyNeuron(Base):"))
    assert verdict.ok, verdict
    assert notebook(10).run("my.Neuron(2).size().data") == 3


@pytest.mark.parametrize(
    ("setup", "body"),
    [
        ("def mse(xs):\n    return sum(xs) / len(xs)", "return mse(costs)"),
        ("descend = 1", "return descend * sum(costs) / len(costs)"),
        ("pass", "mse = my.mse(scores, labels); return 0 * mse + sum(costs) / len(costs)"),
    ],
)
def test_a_helper_or_a_variable_may_have_the_name_of_a_piece(notebook, setup, body):
    cells = notebook(10)
    cells.run(setup)
    verdict = cells.run(f"""
def f(scores, labels):
    costs = [(1 - y * s).relu() for s, y in zip(scores, labels)]
    {body}

ex.write_hinge.check(f)""")
    assert verdict.ok, verdict
    both = "my.hinge([Value(0.0), Value(3.0)], [1, 1]).data, my.mse([Value(3.0)], [1]).data"
    assert notebook(11).run(both) == (0.5, 4)


@pytest.mark.parametrize(
    ("before", "names", "after"),
    [
        (
            "def f():\n  b = my.b()\n  return b",
            {"my": ""},
            "def f():\n  own_b = b()\n  return own_b",
        ),
        ("def f(h=h):\n  return h", {"h": "h_2"}, "def f(h=h_2):\n  return h"),
        ("y = h + sum(h for h in h)", {"h": "k"}, "y = k + sum(h for h in k)"),
        ("def f():\n  global n\n  n += 1", {"n": "m"}, "def f():\n  global m\n  m += 1"),
        ("y = f'é{ｈ}'", {"h": "k"}, "y = f'é{k}'"),
    ],
)
def test_renaming_follows_pythons_scopes(before, names, after):
    assert source.renamed(before, names) == after


@pytest.mark.parametrize(
    ("chapter", "code"),
    [
        (4, "ex.write_tanh.check(Value.tanh)"),
        (4, "ex.add_backward.check(Value)"),
        (9, "ex.write_neuron.check(my.Neuron)"),
        (5, "from micrograd_edu.graph import topological_order as f\nex.write_sort.check(f)"),
    ],
)
def test_our_piece_handed_in_does_not_become_theirs(notebook, chapter, code):
    cells = notebook(chapter)
    assert not cells.run(code).ok
    assert "No piece is yours" in repr(cells.run("my"))


def test_methods_attached_by_hand(notebook):
    cells = notebook(4)
    cells.run("from micrograd_edu.notebook import add_to")
    attach = "@add_to(Value)\ndef __mul__"
    wrong = mul(sign="= 2 *").replace("def my_mul", attach).replace("my_mul", "Value.__mul__")
    assert not cells.run(wrong).ok and op_of_product(cells) == "*"
    assert cells.run(wrong.replace("= 2 *", "=")).ok and op_of_product(cells) == "times"
    cells.run(f"@add_to(Value)\ndef lift(self, other):\n    return {WRAP}")
    verdict = cells.run(mul(wrap="self.lift(other)"))
    assert verdict.mistake == "cannot-keep" and "`lift` is attached" in verdict.message


def rewrite_the_record(course, **code):
    (path,) = (course / location.ANSWERS).glob("*write_mul*")
    entry = json.loads(path.read_bytes())
    entry["code"] |= code
    path.write_text(json.dumps(entry))


@pytest.mark.parametrize(
    "statement",
    [
        "x = max(i for i in range(10**12))",
        "x = 1 / 0",
        "def x(): nonlocal y",
    ],
)
def test_an_answer_that_hangs_raises_or_cannot_be_assembled_gives_way(notebook, course, statement):
    cells = notebook(4)
    cells.solve("write_tanh")
    cells.run(mul())
    pieces = {"Value.__mul__": ["def __mul__(self, other): return x"]}
    rewrite_the_record(course, pieces=pieces, helpers=[[statement]])
    cells = notebook(5)
    said = repr(cells.run("my"))
    assert "`ch04.write_mul` no longer loads" in said and "Yours: `tanh`" in said
    assert op_of_product(cells) == "*"


def test_a_record_of_a_piece_that_the_exercise_no_longer_builds_claims_nothing(notebook, course):
    notebook(4).run(mul())
    rewrite_the_record(course, pieces={"Value.times": ["def times(self): pass"]})
    cells = notebook(4)
    assert "No piece is yours" in repr(cells.run("my"))
    assert "stays in your engine" not in repr(cells.run(mul(sign="= 2 *")))


@pytest.mark.parametrize(
    ("chapter", "name", "mistake"),
    [(5, "write_sort", "not-as-asked"), (2, "write_constructor", "wrong-arguments")],
)
@pytest.mark.parametrize("opened", [True, False])
def test_the_engines_demands_hold_with_or_without_a_chapter(
    notebook, chapter, name, mistake, opened
):
    cells = notebook(chapter, opened)
    verdict = cells.run(
        ITERATOR if chapter == 5 else cells.cell(name).replace("inputs", "children")
    )
    assert (verdict.status, verdict.mistake) == ("wrong", mistake)
    assert "No piece is yours" in repr(notebook(chapter).run("my"))


@pytest.mark.parametrize("opened", [True, False])
def test_a_notebooks_own_value_is_not_what_an_answer_is_judged_on(notebook, opened):
    cells = notebook(10, opened)
    cells.run("from tests.foreign_engines import Stored as Value")
    cells.solve("fuse_sum")
    cells.run("from micrograd_edu import Value")  # which, unlike the learner's, has `>`
    hinge = "lambda ss, ys: sum(max(Value(0), 1 - s * y) for s, y in zip(ss, ys)) / len(ss)"
    assert "your engine lacks" in cells.run(f"ex.write_hinge.check({hinge})").message


def test_the_last_constructor_meets_every_demand_on_the_first(notebook):
    cells = notebook(4)
    solution = cells.cell("add_backward")
    assert cells.run(solution.replace("inputs", "children")).mistake == "wrong-arguments"
    equal = "MyValue:\n    __eq__ = lambda self, other: self.data == other.data"
    assert cells.run(solution.replace("MyValue:", equal)).mistake == "equal-nodes"


@pytest.mark.parametrize(
    ("name", "general", "narrow"),
    [
        ("write_sort", "in node._prev:", "in node._prev[:2]:"),
        ("write_sort", "in node._prev:", "in node._prev and (node._prev[0], node._prev[1]):"),
        ("write_backward", "node._backward()", "node._op and node._backward()"),
    ],
)
def test_a_walk_that_would_miss_a_later_operation_stays_out(notebook, name, general, narrow):
    cells = notebook(5)
    assert cells.run(cells.cell(name).replace(general, narrow)).mistake == "input-count"


HELPERS = """
KIND = "grad"
def is_node(x):
    return hasattr(x, KIND)
def lift(x):
    return x if is_node(x) else Value(x)
"""


@pytest.mark.parametrize("wrap", ["lift(other)", "other if hasattr(other, KIND) else Value(other)"])
def test_a_kept_helper_serves_later_answers_and_leaves_with_them(notebook, wrap):
    assert notebook(4).run(HELPERS + mul(wrap="lift(other)")).ok
    cells = notebook(6)
    cells.run("is_node = None")  # the lesson may use any name
    assert cells.run("type(lift(2)) is Value")
    assert cells.run(mul("repair_mul", "+=", wrap)).ok
    notebook(4).run("ex.write_mul.set_aside()")
    assert notebook(7).run("b = Value(2.0) * 4; b._op, b.data") == ("times", 8)


def test_a_kept_helper_does_not_hide_a_later_piece_of_its_name(notebook):
    notebook(4).run(f"def mse(x):\n    return {LIFT}" + mul(wrap="mse(other)"))
    assert "mse" in notebook(7).names and "mse" not in notebook(8).names


def test_a_kept_helper_displaces_no_name_of_the_notebook(notebook):
    notebook(4).run(HELPERS + mul(wrap="lift(other)"))
    set_up = "from micrograd_edu.learner import open_chapter\nlift = 1\nmy = open_chapter(3)"
    assert notebook(3, set_up=set_up).run("lift, KIND") == (1, "grad")


@pytest.mark.parametrize(("chapter", "name"), [(2, "write_constructor"), (4, "add_backward")])
def test_the_class_may_be_called_value(notebook, chapter, name):
    cells = notebook(chapter)
    assert cells.run(
        cells.cell(name).replace("MyValue:", "Value:\n    mine = 1").replace("MyV", "V")
    ).ok
    assert cells.run("b = Value(2.0) * Value(3.0); b.data, b.mine") == (6, 1)


@pytest.mark.parametrize("checks", [1, CHECKS])
def test_an_answer_that_leans_on_an_own_piece_meets_no_stricter_check(notebook, course, checks):
    cells = notebook(4)
    assert cells.run(cells.cell("add_backward").replace("MyValue:", "MyValue:\n    tag = 1")).ok
    tanh = cells.cell("write_tanh").replace("    return out", "    self.tag\n    return out")
    assert cells.run(tanh).ok
    for path in (course / location.ANSWERS).glob("0*.json"):
        path.write_text(json.dumps(json.loads(path.read_bytes()) | {"checks": checks}))
    assert "stricter" not in repr(notebook(5).solve("write_backward"))
    cells = notebook(4)
    cells.run("ex.add_backward.set_aside()")
    verdict = cells.run(tanh)
    assert not verdict.ok and "tag" in verdict.message and "stricter" not in repr(verdict)


@pytest.mark.parametrize("constant", ["Value(0.0).tanh()", "next(iter([Value(0)]))", "Tensor(0.0)"])
def test_a_stored_constant_without_an_effect_still_loads(constant):
    *others, last = choose(registry.building(19), {})
    code = source.Code({last.name: f"def {last.name}(): return X"}, (f"X = {constant}",))
    engine = loaded.run([*others, replace(last, code=code, theirs=True)])
    assert getattr(engine, last.name)().data == 0


def test_a_lent_dataclass_has_the_fields_that_it_had():
    box = "@dataclass\nclass Box:\n    top: ClassVar[int] = 9\n    held: int = 0"
    helpers = ["from dataclasses import dataclass", "from typing import ClassVar", box]
    assert loaded.run_helpers(helpers, SimpleNamespace())["Box"].scope["Box"](3).held == 3


def test_a_lent_constant_brings_the_import_that_made_it(notebook):
    setup = "import operator as op\nKIND = op.concat('gr', 'ad')"
    wrap = "other if hasattr(other, KIND) else Value(other)"
    assert notebook(4).run(setup + mul(wrap=wrap)).ok
    assert notebook(6).run(mul("repair_mul", "+=", wrap)).ok


def test_a_stored_assignment_of_two_names_keeps_both():
    *others, last = choose(registry.building(7), {})
    code = source.Code({last.name: f"def {last.name}(): return K"}, ("K = (n := 3) * 2", "n = 3"))
    engine = loaded.run([*others, replace(last, code=code, theirs=True)])
    assert getattr(engine, last.name)() == 6
