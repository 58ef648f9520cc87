"""A right answer becomes part of the learner's engine, with whatever it needs."""

import re

import pytest

from micrograd_edu.learner.engine.stand_ins import blame

MUL = """
def my_mul(self, other):
    other = {wrap}
    out = Value(self.data * other.data, (self, other), "times")  # 掛け算
    def rule():
        self.grad {sign} other.data * out.grad
        other.grad {sign} self.data * out.grad
    out._backward = rule
    return out

ex.{name}.check(my_mul)
"""
WRAP = "other if isinstance(other, Value) else Value(other)"


def mul(name="write_mul", sign="=", wrap=WRAP):
    return MUL.format(name=name, sign=sign, wrap=wrap)


def op_of_product(cells):
    return cells.run("(Value(2.0) * Value(3.0))._op")


def test_it_runs_at_once_also_on_old_nodes_and_in_the_next_chapter(notebook):
    cells = notebook(4)
    cells.run("a = Value(2.0)")
    assert op_of_product(cells) == "*" and "No piece is yours" in repr(cells.run("my"))
    assert cells.run(mul()).ok
    assert cells.run("(a * a)._op, type(a * a) is Value") == ("times", True)
    later = notebook(5)
    assert op_of_product(later) == "times"
    assert "Yours: `__mul__`." in repr(later.run("my"))
    assert "# 掛け算" in repr(later.run("my.show()"))


def test_a_wrong_attempt_displaces_nothing_and_both_can_be_had_back(notebook):
    cells = notebook(4)
    cells.run(mul())
    verdict = cells.run(mul(sign="= 2 *"))
    assert not verdict.ok and "stays in your engine" in repr(verdict)
    cells = notebook(4)
    assert op_of_product(cells) == "times"
    kept = repr(cells.run("ex.write_mul.answer()"))
    assert mul().strip() in kept and mul(sign="= 2 *").strip() in kept
    stub = cells.run(cells.cell("write_mul", "stub"))
    assert (stub.status, stub.code) == ("right", mul().strip())


def test_a_rule_that_overwrites_serves_until_it_is_repaired(notebook):
    notebook(4).run(mul())
    cells = notebook(6)
    assert op_of_product(cells) == "*"
    offered = cells.run(cells.cell("repair_mul", "stub")).code
    assert cells.run(offered.replace(".grad = ", ".grad += ")).ok
    notebook(4).run(mul())
    assert notebook(7).run("a = Value(3.0); b = a * a; b.backward(); b._op, a.grad") == ("times", 6)


def test_a_rule_that_added_from_the_start_needs_no_repair(notebook):
    assert "repair_mul" in repr(notebook(4).run(mul(sign="+=")))
    cells = notebook(6)
    assert op_of_product(cells) == "times"
    assert cells.run(cells.cell("repair_mul", "stub")).ok


@pytest.mark.parametrize(
    "setup",
    [
        f"def lift(other):\n\treturn {WRAP}",
        "from numbers import Real as R\nlift = lambda x: Value(x) if isinstance(x, R) else x",
        "import numbers\nKINDS = (int, float, numbers.Real)\n"
        "def lift(x):\n  return Value(x) if isinstance(x, KINDS) else x",
        "def make(kinds):\n    def inner(x: Value) -> Value:\n"
        "        return x if hasattr(x, kinds) else my.Value(x)\n    return inner\n"
        "lift = make('grad')",
        "V = Value\nclass Tools:\n    @staticmethod\n    def of(x):\n"
        "        return x if isinstance(x, V) else V(x)\ndef lift(x):\n    return Tools.of(x)",
    ],
)
@pytest.mark.parametrize("same_cell", [True, False])
def test_helpers_and_imports_are_kept_with_it(notebook, setup, same_cell):
    cells = notebook(4)
    if not same_cell:
        cells.run(setup)
    verdict = cells.run(setup * same_cell + mul(wrap="lift(other)"))
    assert verdict.ok, verdict
    assert notebook(5).run("b = Value(2.0) * 4; b._op, b.data") == ("times", 8)


def test_two_helpers_of_one_name_stay_apart(notebook):
    cells = notebook(10)
    decay = "def rate(step, first, every):\n    return first * helper(step // every)\n"
    assert cells.run(f"helper = lambda n: 0.5**n\n{decay}ex.write_decay.check(rate)").ok
    hinge = "def f(ss, ys):\n    return helper([(1 - y * s).relu() for s, y in zip(ss, ys)])\n"
    helper = "def helper(xs):\n    return sum(xs) / len(xs)\n"
    assert cells.run(f"{helper}{hinge}ex.write_hinge.check(f)").ok
    both = "my.halving_rate(2, 8, 1), my.hinge([Value(0.0), Value(3.0)], [1, 1]).data"
    assert notebook(10).run(both) == (2, 0.5)


@pytest.mark.parametrize(
    ("setup", "remedy"),
    [
        (
            "from micrograd_edu.plumbing.nodes import is_node\nok = lambda x: is_node(x)",
            "`is_node`",
        ),
        ("for kinds in [[Value]]:\n    pass\nok = lambda x: type(x) in kinds", "`kinds`"),
        ("tests = {}\ntests['a'] = hasattr\nok = lambda x: tests['a'](x, 'grad')", "`tests`"),
    ],
)
def test_what_cannot_be_kept_is_said_at_once(notebook, setup, remedy):
    cells = notebook(4)
    cells.run(setup.replace("type(x) in kinds", "kinds and hasattr(x, 'grad')"))
    verdict = cells.run(mul(wrap="other if ok(other) else Value(other)"))
    assert verdict.mistake == "cannot-keep" and remedy in verdict.message
    assert op_of_product(cells) == "*"


@pytest.mark.parametrize("neuron", ["Neuron", "my.Neuron", "MyNeuron"])
def test_a_layer_is_built_of_the_learners_neuron_by_any_of_its_names(notebook, neuron):
    cells = notebook(9)
    assert cells.run(cells.cell("write_neuron").replace("MyNeuron:", "MyNeuron:\n    mine = 1")).ok
    verdict = cells.run(cells.cell("write_layer").replace("Neuron(", f"{neuron}("))
    assert verdict.ok, verdict
    later = notebook(10)
    assert later.run("my.MLP(2, [1]).layers[0].neurons[0].mine") == 1
    assert repr(later.run("my.show()")).count("class Neuron") == 1


def test_an_answer_may_not_use_what_the_engine_lacks_so_far(notebook):
    cells = notebook(7)
    verdict = cells.run(cells.cell("relu_and_sigmoid").replace("self.data > 0", "self > 0"))
    assert verdict.mistake == "not-written-yet" and "`__pow__`" in verdict.message


def test_a_piece_that_fails_later_is_named_and_can_be_set_aside(notebook):
    notebook(5).solve("write_sort")
    cells = notebook(8)
    deep = "a = Value(1.0); sum([a] * 3000).backward(); a.grad"
    with pytest.raises(RecursionError) as caught:
        cells.run(deep)
    advice = blame(caught.value)
    assert "`write_sort`" in advice and "`topological_order`" in advice
    cells.run(advice.split("`")[-2])
    assert cells.run(deep) == notebook(8).run(deep) == 3000
    notebook(5).solve("write_sort")
    assert "Yours: `topological_order`" in repr(notebook(8).run("my"))


def test_a_copied_solution_counts_and_is_noted(notebook):
    cells = notebook(4)
    assert cells.run(repr(cells.run("ex.write_tanh.solution()"))).ok
    assert "yours, from write_tanh in chapter 04, solution seen" in repr(cells.run("my.show()"))


def test_an_error_from_bad_input_is_not_blamed_on_a_right_piece(notebook):
    cells = notebook(4)
    cells.run(mul())
    with pytest.raises(TypeError) as caught:
        cells.run("Value(2.0) * None")
    advice = blame(caught.value)
    assert "what it was given" in advice and "set_aside" not in advice


def test_improving_an_answer_that_a_later_one_has_replaced_says_which_runs(notebook):
    assert "Now in your engine" in repr(notebook(4).run(mul(sign="+=")))
    notebook(6).solve("repair_mul")
    said = repr(notebook(4).run(mul(sign="+=").replace("times", "x")))
    assert "From chapter 06 on, `__mul__` is your answer to `repair_mul`" in said
    assert "Now in your engine" not in said
    assert (op_of_product(notebook(5)), op_of_product(notebook(6))) == ("x", "*")


def test_an_answer_that_was_carried_forward_is_set_aside_everywhere(notebook):
    cells = notebook(4)
    cells.run(mul(sign="+="))
    cells.run("ex.write_mul.set_aside()")
    assert op_of_product(notebook(7)) == "*"
    notebook(4).run(mul(sign="+="))
    assert op_of_product(notebook(7)) == "times"


def test_a_helper_is_listed_under_its_own_name_with_each_piece_that_needs_it(notebook):
    cells = notebook(4)
    cells.run(f"def lift(other):\n    return {WRAP}" + mul(wrap="lift(other)"))
    cells.run(cells.cell("write_add").replace(WRAP, "lift(other)"))
    for shown in (cells.run("my.show()"), cells.run("my.show('__mul__')")):
        assert "# your helper, for __add__, __mul__\ndef lift" in repr(shown)
        assert re.search("✓ <code[^>]*>lift<", shown._repr_html_())


def test_a_notebook_of_the_first_release_feeds_the_engine_too(notebook):
    cells = notebook(4, opened=False)
    cells.run("class Value:\n    pass")
    assert cells.run(mul()).ok
    assert op_of_product(notebook(5)) == "times"


def test_the_listing_keeps_text_as_text_and_folds_what_is_ours(notebook):
    cells = notebook(4)
    cells.run(mul().replace("掛け算", "<script>"))
    html = cells.run("my.show('__mul__', 'tanh')")._repr_html_()
    assert "<script>" not in html and "&lt;script&gt;" in html
    assert (html.count("<details open>"), html.count("<details>")) == (1, 1)


def test_our_deep_sort_stands_in_until_either_sort_is_solved(notebook):
    shown = repr(notebook(6).run("my.show('topological_order')"))
    assert "until you solve write_sort" in shown and "while stack" in shown


@pytest.mark.parametrize(
    "line, name",
    [("print(self)", "print"), ("if self is None: breakpoint()", "breakpoint"), ("'print()'", "")],
)
def test_a_line_left_from_debugging_is_pointed_out(notebook, line, name):
    cell = f"def spy(self):\n    {line}\n\ndef neg(self):\n    spy(self)\n    return self * -1\n"
    verdict = notebook(7).run(f"{cell}ex.write_neg.check(neg)")
    assert verdict.ok
    assert re.findall(r"Its call of `(\w+)`", repr(verdict)) == ([name] if name else [])


def test_an_error_in_a_shared_helper_names_the_piece_that_called_it(notebook):
    cells = notebook(8)
    cells.solve("guard_parameters")
    with pytest.raises(TypeError) as caught:
        cells.run("p = Value(3.0); p.grad = 1.0; p -= 0.1")
    assert "`__isub__`, at `raise TypeError" in blame(caught.value)
