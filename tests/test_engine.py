"""`Value`: worked examples, and the edges where micrograd and this engine part ways."""

import copy
import gc
import math
import operator
import pickle
import subprocess
import sys
import weakref

import numpy as np
import pytest
from pytest import approx

from micrograd_edu import Value
from micrograd_edu.graph import topological_order

BINARY = [operator.add, operator.sub, operator.mul, operator.truediv, operator.pow]


def worked_example():
    a, b, c, d = Value(2), Value(-3), Value(10), Value(-2)
    return (a * b + c) * d, a, b, c, d


def value_and_slope(f, x):
    leaf = Value(x)
    out = f(leaf)
    out.backward()
    return out.data, leaf.grad


def test_worked_example():
    L, *leaves = worked_example()
    L.backward()
    assert (L.data, [leaf.grad for leaf in leaves]) == (-8, [6, -4, -2, 4])


def test_inputs_are_a_tuple_in_operand_order():
    a, b = Value(1), Value(2)
    assert (b - a)._prev == (b, a)
    assert (a + a)._prev == (a, a)
    assert (5 - a)._prev[1] is a
    assert type(a.data) is float


@pytest.mark.parametrize(
    ("f", "x", "data", "slope"),
    [
        (lambda a: a + a, 3, 6, 2),
        (lambda a: a * a, 3, 9, 6),
        (lambda a: a - a, 3, 0, 0),
        (lambda a: a / a, 3, 1, 0),
        (lambda a: -a, 3, -3, -1),
        (lambda a: 5 - a, 2, 3, -1),
        (lambda a: 6 / a, 2, 3, -1.5),
        (lambda a: a**0, 0, 1, 0),
        (lambda a: a**1, 0, 0, 1),
        (lambda a: a**0.5, 0, 0, math.inf),
        (lambda a: a**-1, 1e-200, 1e200, -math.inf),
        (lambda a: a**-1, -1e-200, -1e200, -math.inf),
        (lambda a: a**-2, -1e-120, 1e240, math.inf),
        (lambda a: 1 / a, 1e-200, 1e200, -math.inf),
        (lambda a: a**3, -2, -8, 12),
        (lambda a: a ** Value(3), -2, -8, 12),
        (lambda a: a ** Value(3), 2, 8, 12),
        (lambda a: Value(2) ** a, 3, 8, 8 * math.log(2)),
        (lambda a: 2**a, 3, 8, 8 * math.log(2)),
        (lambda a: 0**a, 3, 0, 0),
        (Value.tanh, 355, 1, 0),
        (Value.sigmoid, -800, 0, 0),
        (Value.sigmoid, 800, 1, 0),
        (Value.sigmoid, 0, 0.5, 0.25),
        (Value.relu, 0, 0, 0),
        (Value.log, 4, math.log(4), 0.25),
        (lambda a: (a + -math.inf).exp(), 1, 0, 0),
        (lambda a: a * a.detach(), 3, 9, 3),
    ],
)
def test_value_and_slope(f, x, data, slope):
    assert value_and_slope(f, x) == approx((data, slope))


def test_division_is_exact():
    assert (Value(49) / 49).data == 1.0


def test_a_negative_base_has_no_slope_in_its_exponent():
    assert math.isnan(value_and_slope(lambda n: Value(-2) ** n, 3)[1])


@pytest.mark.parametrize(
    ("compute", "error", "words"),
    [
        (lambda: Value(-4) ** 0.5, ValueError, r"\(-4\) \*\* 0.5.*whole exponent"),
        (lambda: (-4) ** Value(0.5), ValueError, r"\(-4\) \*\* 0.5"),
        (lambda: Value(-1).log(), ValueError, r"log\(-1\).*above 0"),
        (lambda: Value(0).log(), ValueError, r"log\(0\)"),
        (lambda: Value(1) / 0, ZeroDivisionError, "1 / 0.*divisor"),
        (lambda: Value(0) ** -1, ZeroDivisionError, r"0 \*\* -1"),
        (lambda: Value(1000).exp(), OverflowError, r"exp\(1000\).*learning rate"),
        (lambda: Value(1e200) ** 2, OverflowError, r"1e\+200"),
        (lambda: Value(1e200) * 1e200, OverflowError, r"'\*' on 1e\+200, 1e\+200"),
        (lambda: Value(1e308) + 1e308, OverflowError, r"'\+'"),
        (lambda: Value(1e200) / 1e-200, OverflowError, "'/'"),
        (lambda: Value(math.inf) - math.inf, ValueError, "inf, inf is undefined"),
        (lambda: Value(math.nan).relu(), ValueError, "nan"),
    ],
)
def test_forward_pass_explains_what_it_refuses(compute, error, words):
    with pytest.raises(error, match=words):
        compute()


@pytest.mark.parametrize("f", [Value.log, lambda a: 1 / a, lambda a: a**-0.5])
def test_backward_survives_data_changed_since_the_forward_pass(f):
    a = Value(4)
    out = f(a)
    a.data = 0.0
    out.backward()
    assert a.grad == value_and_slope(f, 4)[1]


@pytest.mark.parametrize("data", ["3", None, 1j, [1], np.ones(2)])
def test_a_value_holds_one_real_number(data):
    with pytest.raises(TypeError, match="Pass an int or a float"):
        Value(data)


def test_a_value_does_not_wrap_a_value():
    with pytest.raises(TypeError, match="already"):
        Value(Value(1))


def test_math_functions_cannot_cut_the_graph():
    with pytest.raises(TypeError):
        math.exp(Value(1))


@pytest.mark.parametrize("op", BINARY)
@pytest.mark.parametrize("kind", [np.uint8, np.int64, np.float32, np.float64])
def test_numpy_scalars_act_as_python_floats(op, kind):
    assert value_and_slope(lambda a: op(a, kind(3)), 2.1) == value_and_slope(
        lambda a: op(a, 3.0), 2.1
    )
    assert value_and_slope(lambda a: op(kind(3), a), 2.1) == value_and_slope(
        lambda a: op(3.0, a), 2.1
    )
    assert type(op(Value(2), kind(3)).data) is type(op(kind(3), Value(2)).data) is float


def test_an_array_on_either_side_gives_an_array_of_values():
    x, array = Value(3), np.array([1.0, 2.0])
    for product in (x * array, array * x):
        assert isinstance(product, np.ndarray)
        assert [item.data for item in product] == [3, 6]


def test_order_compares_data_and_equality_is_identity():
    small, twin, large = Value(1), Value(1), Value(2)
    assert max([small, large, twin]) is large
    assert small < 2 and small <= twin and 3 > large >= 2
    assert small != twin and len({small, twin}) == 2


def test_long_sum():
    terms = [Value(i) for i in range(1000)]
    sum(terms).backward()
    assert {term.grad for term in terms} == {1}


def test_chain_of_a_million_nodes_runs_and_is_freed():
    gc.disable()  # freeing must not wait for the collector
    try:
        x = one = Value(1)
        x = x + one
        first = weakref.ref(x)
        for _ in range(999_999):
            x = x + one
        x.backward()
        del x
        assert (one.grad, first()) == (1_000_001, None)
    finally:
        gc.enable()


def test_second_pass_is_refused_before_any_gradient_changes():
    L, *_ = worked_example()
    L.backward()
    longer = L * Value(3)
    before = [node.grad for node in topological_order(longer)]
    for root in (L, longer):
        with pytest.raises(RuntimeError, match=r"forward code.*retain_graph=True.*detach\(\)"):
            root.backward()
    assert [node.grad for node in topological_order(longer)] == before


def test_retained_passes_add_up_in_the_leaves_only():
    L, a, *_ = worked_example()
    for total in (6, 12, 18):
        L.backward(retain_graph=True)
        assert (a.grad, L.grad) == (total, 1)


def test_two_roots_share_a_retained_node():
    a = Value(2)
    h = a * Value(3)
    (2 * h).backward(retain_graph=True)
    (5 * h).backward()
    assert a.grad == 21


def test_users_own_operation_and_attributes():
    x = Value(0.5)
    x.velocity = 0.0
    out = Value(math.sin(x.data), {x}, "sin")

    def _backward():
        x.grad += math.cos(x.data) * out.grad

    out._backward = _backward
    (3 * out).backward()
    assert x.grad == approx(3 * math.cos(0.5))


def test_same_seed_gives_the_same_bits_in_two_processes():
    program = (
        "from micrograd_edu import MLP\n"
        "m = MLP(2, [8, 8, 1], seed=1)\n"
        "sum(m([i / 7, 1 - i / 3]) ** 2 for i in range(9)).backward()\n"
        "print([p.grad.hex() for p in m.parameters()])"
    )
    first, second = (subprocess.check_output([sys.executable, "-c", program]) for _ in range(2))
    assert first == second and b"0x1." in first


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda v: pickle.loads(pickle.dumps(v))]
)
def test_leaves_copy_and_inner_nodes_refuse(clone):
    a = Value(2, label="a")
    twin = clone(a)
    (twin * 3).backward()
    assert (twin.data, twin.label, twin.grad, a.grad) == (2, "a", 3, 0)
    with pytest.raises(TypeError, match="detach"):
        clone(a * 3)
