"""What any failed answer is told: the line to look at, its own values, the notebook's names."""

import ast
import random
from contextlib import suppress

import numpy as np
import pytest

from micrograd_edu.checking import repairs
from micrograd_edu.exercises import registry
from micrograd_edu.source.editor import Editor
from micrograd_edu.source.phrases import last_word
from tests.exercises.known_answers import edited, known_answers
from tests.exercises.verdicts import notebook_at

NORMALISE = "ch16.write_normalise"
INTEGER_MASK = {
    "np.arange(time) <= len(word) for word in words]": (
        "np.where(np.arange(time) <= len(word), 1, 0) for word in words], dtype=int"
    )
}


@pytest.fixture(autouse=True)
def time_enough(monkeypatch):
    monkeypatch.setattr(repairs, "SECONDS", 3)  # so that a slow machine finds the same


def check(id, edits, before="pass"):
    """Return the verdict on an edited solution, and the notebook's names afterwards."""
    spec = registry.exercises()[id]
    with notebook_at(spec) as notebook:
        notebook.run(before)
        cell = edited(known_answers(spec)["right: solution"], edits)
        verdict = notebook.run(cell)
        if verdict.line:
            assert cell.split("\n")[verdict.line.number - 1].strip() == verdict.line.text
        return verdict, notebook.names


def marked(verdict):
    return next((note for note in verdict.notes if note.startswith("Look at line")), "")


@pytest.mark.parametrize(
    ("id", "old", "new", "kind"),
    [
        (NORMALISE, "axis=-1", "axis=0", "wrong axis"),
        (NORMALISE, "keepdims=True", "keepdims=False", "reduced axis"),
        (NORMALISE, "x /", "x *", "operator"),
        (NORMALISE, "(x * x)", "(x.data * x)", "a node and the numbers"),
        ("ch16.scale_weights", "nin**-0.5", "nout**-0.5", "`nout` stands where another"),
        ("ch16.scale_weights", "* nin**-0.5", "/ nin**1/2", "brackets"),
        ("ch14.write_tensor", "np.ones(self", "np.zeros(self", "similar function"),
        ("ch07.pow_exp_log", "1 / self.data", "1 / out.data", "`out` stands where another"),
        ("ch16.write_residual", "x + ", "x - ", "sign"),
        ("ch14.write_matmul", "self.grad +=", "self.grad =", "replace what is there"),
        ("ch14.write_matmul", "self.data.T @ out.grad", "out.grad @ self.data.T", "wrong order"),
        ("ch04.write_mul", "other.data * out.grad", "other.data", "chain rule"),
        ("ch14.reshape_and_transpose", "grad.swapaxes(a, b)", "grad.T", "wrong axis"),
        ("ch14.repair_shapes", ".reshape(-1, 1)", ".T", "nothing to a vector"),
        ("ch17.write_letter_mlp", "tokens, self.span)", "tokens, 3)", "is never used, and `3`"),
        ("ch18.stacked_matmul", "self.data @ other.data", "self.data.dot(other.data)", "similar"),
        ("ch18.write_gpt", "self.think(x)", "x + self.think(x)", "too many"),
        ("ch14.write_tensor_gradcheck", "f(*leaves)", "f(leaves)", "as one argument"),
        ("ch08.write_loop", "p.data -=", "p.data +=", "sign"),
    ],
)
def test_the_line_of_a_slip_is_marked_and_the_answer_is_not_given(id, old, new, kind):
    verdict, _names = check(id, {old: new})
    assert not verdict.ok and old not in marked(verdict).replace(verdict.line.text, "")
    assert new in verdict.line.text and kind in marked(verdict)


@pytest.mark.repeat
@pytest.mark.parametrize(
    ("id", "edits", "said"),
    [
        ("ch15.write_linear", {"size=": ""}, "Name it: `size=(nin, nout)`"),
        ("ch15.write_fit", {"optimiser.step()": "optimiser.step"}, "result of calling it"),
        ("ch15.write_fit", {"optimiser.zero_grad()": "pass"}, "after it: `optimiser.zero_grad()`"),
        (
            "ch14.write_unbroadcast",
            {"grad = grad.sum(axis=a": "return grad.sum(axis=a"},
            "ends the",
        ),
        ("ch14.write_indexing", {"index, out.grad": "index, out.grad[index]"}, "out `[index]`"),
        (
            "ch17.write_counts",
            {
                "for word in words:": "row, n = [0], 0\nfor word in words:\n    row += word",
                "[0, *word], [*word, 0]": "row, [*row[1:], 0]",
            },
            "carries over",
        ),
        ("ch17.write_letter_mlp", {".tanh()": ""}, ".tanh()`"),
        (
            "ch17.write_word_loss",
            {"max(len(word) for word in words)": "len(max(words))"},
            "key=len",
        ),
        (
            "ch18.split_and_join",
            {"// heads": "/ heads", "size)": "size).data"},
            "two small changes",
        ),
    ],
)
def test_the_search_says_what_is_wrong_or_missing(id, edits, said, recwarn):
    assert said in marked(check(id, edits)[0]) and not recwarn


@pytest.mark.repeat
@pytest.mark.parametrize(
    ("id", "edits", "said"),
    [
        ("ch14.write_shortcuts", {"-self + other": "other - self"}, "`-self + other` in place"),
        ("ch14.write_tensor_gradcheck", {"(2 * h)": "h"}, "`2 * h` in place of `h`"),
        (
            "ch14.repair_indexing",
            {
                ", upstream in zip(positions, grad)": " in positions",
                "= upstream": "= grad[position]",
            },
            "the number of the round",
        ),
        ("ch15.write_linear", {"size=(nin, nout)) * 0.1": "0.1, size=(nin, nout))"}, "`scale=0.1`"),
        ("ch17.write_counts", {"[first, second]": "[second, first]"}, "wrong order"),
        ("ch17.write_counts", {"first, second in": "second, first in"}, "this line or a later one"),
        ("ch17.write_word_loss", INTEGER_MASK, "another `dtype` than `int`"),
        ("ch22.pick_token", {"[:top]": "[: top + 1]"}, "leave out `+ 1`"),
        ("ch22.write_layer_norm", {"+ bias": "+ bias - 1"}, "leave out `- 1`"),
        ("ch22.write_gelu", {"a * (1 + t)": "a * (1 + t) * 2"}, "leave out `* 2`"),
        ("ch22.write_gelu", {"0.5 * (1 + t +": "(0.5 * (1 + t) +"}, "the other needs too"),
        ("ch22.write_gelu", {"0.5 * a * (1 + t)": "a * (1 + t / 2)"}, "the other needs too"),
    ],
)
def test_what_is_marked_is_true_of_the_slip_and_not_of_an_edit_that_cancels_it(id, edits, said):
    assert said in marked(check(id, edits)[0])


def test_a_slip_is_marked_where_a_variable_is_set_and_not_where_it_is_used():
    edits = {
        "return": "square = x.mean(axis=-1, keepdims=True) ** 2\nreturn",
        "(x * x).mean(axis=-1, keepdims=True)": "square",
    }
    assert check(NORMALISE, edits)[0].line.text.startswith("square =")


def test_a_reset_too_many_is_to_be_left_out_and_not_added():
    old = "p.grad = np.zeros(p.data.shape)"
    edits = {old: f"{old}\nself.velocities[self.parameters.index(p)] = 0.0"}
    assert "leave this line out" in marked(check("ch15.write_momentum", edits)[0])


def test_a_slip_made_twice_in_a_line_is_told_twice():
    assert "the same at `x.data`" in marked(check(NORMALISE, {"x * x": "x.data * x.data"})[0])


def test_a_layer_that_drifts_is_not_blamed_for_its_gradient(monkeypatch):
    monkeypatch.setattr(repairs, "SECONDS", 0)
    drift = {"return x @": "self.n = getattr(self, 'n', -1) + 1\nreturn self.n + x @"}
    assert "when it is called again" in check("ch15.write_linear", drift)[0].message


def test_no_edit_puts_a_huge_number_where_it_could_be_a_size():
    solution = "def f(n):\n    return g(n) - 1e9 * np.tri(n)"
    editor = Editor("def f(n):\n    big = 1e9\n    return np.tri(n + 1) * 1e-9", (), solution)
    sizes = []
    for edit in editor.edits():
        with editor.applied(edit) as tree:
            sizes += [ast.unparse(n) for n in ast.walk(tree) if last_word(n) == "tri"]
    assert sizes and not [call for call in sizes if "big" in call or "00000" in call]


@pytest.mark.parametrize(
    ("id", "edits", "said"),
    [
        ("ch19.write_load", {"GPT(*": "GPT("}, "`*saved['sizes']` would make each of its items"),
        (
            "ch16.write_residual",
            {"self.down(": "self.down.w @ (", "relu()": "relu"},
            "not been called",
        ),
        (
            "ch16.write_residual",
            {"self.down(": "self.down.w @ ("},
            "left, 3, as rows on its right, 2",
        ),
        ("ch14.repair_indexing", {"+= upstream": "+= grad[position]"}, "`position` is `2`"),
        ("ch17.write_word_loss", INTEGER_MASK, "A mask needs `dtype=bool`"),
    ],
)
def test_a_crash_is_explained_by_its_operands(id, edits, said, monkeypatch):
    monkeypatch.setattr(repairs, "SECONDS", 0)
    assert said in check(id, edits)[0].notes[0]


def test_a_slip_that_meets_the_answer_on_one_case_alone_is_not_named(monkeypatch):
    monkeypatch.setattr(repairs, "SECONDS", 0)
    assert check(NORMALISE, {".mean": ".sum"})[0].mistake == "not-averaged"
    twice_the_mean = {"(x * x)": "(x * x * 2)"}  # which is the sum, in a row of two
    assert check(NORMALISE, twice_the_mean)[0].mistake == "unexplained"


def test_a_result_that_is_thrown_away_is_marked():
    edits = {"errors = ": "targets.reshape(-1, 1)\nerrors = ", ".reshape(-1, 1)": ""}
    assert "throws it away" in marked(check("ch14.repair_shapes", edits)[0])


def test_axis_0_taken_for_no_axis_is_marked():
    count = "(1 / (self.data.shape[axis] if axis else self.data.size))"
    verdict, _names = check("ch14.sum_and_mean", {"(total.data.size / self.data.size)": count})
    assert "cannot tell 0 from `None`" in marked(verdict)


def test_going_on_after_the_boundary_is_named_and_marked():
    verdict, _names = check("ch17.write_sample", {"break": "continue"})
    assert verdict.mistake == "no-boundary" and "leaving a loop" in marked(verdict)


def test_a_variable_may_be_called_x_in_capitals():
    verdict, _names = check(NORMALISE, {"return": "X = x * x\nreturn", "(x * x)": "x"})
    assert "`X` is never used" in marked(verdict)


def test_one_slip_in_two_lines_is_marked_in_both():
    verdict, _names = check(
        "ch14.write_matmul", {"self.grad +=": "self.grad =", "other.grad +=": "other.grad ="}
    )
    assert f"the same in line {verdict.line.number + 1}" in marked(verdict)


@pytest.mark.repeat
def test_one_slip_in_two_methods_is_marked_in_both():
    edits = {
        f"{name}(self, other):\nother = other if isinstance(other, Tensor) else Tensor": (
            f"{name}(self, other):\n    other = other if isinstance(other, Tensor) else Value"
        )
        for name in ("add", "mul")
    }
    assert "the same in line" in marked(check("ch14.add_and_multiply", edits)[0])


def test_a_name_from_the_notebook_is_pointed_out_and_marked():
    verdict, _names = check("ch16.scale_weights", {"nin**": "size**"}, before="size = 64")
    assert "takes `size` from elsewhere in the notebook, where it is `64`" in verdict.notes[0]
    assert "from outside" in marked(verdict) and "size" in verdict.line.text


def test_a_constant_of_the_answers_own_cell_is_not_pointed_out():
    verdict, _names = check(NORMALISE, {"def ": "TINY = 1e-5\ndef ", "1e-5": "TINY", "=-1": "=0"})
    assert marked(verdict) and "elsewhere" not in repr(verdict)


def test_with_no_repair_a_crash_shows_the_shapes_that_led_to_it(monkeypatch):
    monkeypatch.setattr(repairs, "SECONDS", 0)
    verdict, _names = check(NORMALISE, {"return": "flat = x.reshape(-1)\nwide = flat + x\nreturn"})
    assert verdict.status == "crashed" and verdict.line.text == "wide = flat + x"
    operands, shown = verdict.notes[:2]
    assert "`flat` has shape (4,)" in operands and "an axis of 4 meets one of 2" in operands
    assert "x (2, 2)" in shown and "flat: Tensor([" in shown and "wide" not in shown


def test_edited_answers_print_nothing_and_leave_the_notebook_alone(capsys, monkeypatch):
    edits = {
        "=-1": "=0",
        "mean": "sum",
        "return": "seen.append(np.random.rand())\nprint(1)\nreturn",
    }

    def traces():
        np.random.seed(0)
        _verdict, names = check(NORMALISE, edits, before="seen = []")
        return names["seen"], capsys.readouterr().out, np.random.rand(), random.getstate()

    searched = traces()
    monkeypatch.setattr(repairs, "SECONDS", 0)
    assert searched == traces()


@pytest.mark.parametrize("effect", ["open('log', 'a').close()", "np.save('log', 1)", "os.getcwd()"])
def test_an_answer_that_may_have_an_effect_is_not_edited(effect):
    verdict, _names = check(NORMALISE, {"=-1": "=0", "return": f"{effect}\nreturn"}, "import os")
    assert verdict.mistake == "wrong-axis" and not marked(verdict)


def test_an_attribute_is_not_taken_for_the_module_of_its_name():
    edits = {"=-1": "=0", "return": "x.time = 0\nreturn"}
    assert "wrong axis" in marked(check(NORMALISE, edits, "import time")[0])


def test_a_line_inside_numpy_is_not_the_learners():
    verdict, _names = check("ch16.scale_weights", {"rng.normal(": "rng.normal(0, -1, "})
    assert verdict.status == "crashed" and "rng.normal(0, -1" in verdict.message


def test_a_long_result_is_cut_short():
    verdict, _names = check("ch07.write_gradcheck", {"return True": "return leaves * 500"})
    assert verdict.mistake == "not-as-asked" and len(verdict.message) < 400


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_every_edit_of_every_kind_of_statement_is_python_or_plainly_not():
    editor = Editor(
        "class C:\n"
        "    @staticmethod\n"
        "    def f(a, *b, c=1, **d):\n"
        "        (e, *g), [h, i] = j = a[1:, ...], {**d, 1: f'{c}'}\n"
        "        k, m = a.x, a[0] = -e ** 2 / 2, [n for n in b if not n]\n"
        "        k, m = m, k\n"
        "        X = k * m\n"
        "        p: int = (q := len(*b))\n"
        "        with a as (r, s):\n"
        "            a.x[r] += s.max(*b, **d) if q < 1 < p else (lambda: (yield))\n"
        "            del a.x, k\n"
        "        match a:\n"
        "            case [1, -2.0, C.x] | C(y=True):\n"
        "                print(a and b)\n"
    )
    before, compiled = ast.dump(editor.tree), 0
    for edit in editor.edits():
        with suppress(SyntaxError, ValueError), editor.applied(edit) as tree:
            compiled += bool(compile(tree, "<edit>", "exec"))
    assert compiled > 500 and ast.dump(editor.tree) == before
