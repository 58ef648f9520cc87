"""Tensor's own promises: who gets a gradient, second passes, memory, and errors."""

import copy
import gc
import operator
import pickle
import re
import warnings
import weakref
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from micrograd_edu import Tensor, Value, gradcheck
from micrograd_edu.tensor import operation

BINARY = [operator.add, operator.sub, operator.mul, operator.truediv, operator.pow]


def leaf(data):
    return Tensor(data, requires_grad=True)


def ones(*shape):
    return leaf(np.ones(shape))


def test_the_worked_example_gives_the_scalar_gradients():
    a, b, c, d = map(leaf, (2, -3, 10, -2))
    loss = (a * b + c) * d
    loss.backward()
    assert loss.item() == -8
    assert [t.grad for t in (a, b, c, d)] == [6, -4, -2, 4]
    assert all(type(t.grad) is type(t.data) is np.ndarray for t in (a, loss))


@pytest.mark.parametrize("op", [*BINARY, operator.matmul])
@pytest.mark.parametrize("other", [[2, 3], np.array([2, 3], np.uint8), np.float32([2, 3])])
def test_an_array_works_on_either_side(op, other):
    x, plain = np.array([0.1, 1.5]), np.array([2.0, 3.0])
    assert_array_equal(op(leaf(x), other).data, op(x, plain))
    assert_array_equal(op(other, leaf(x)).data, op(plain, x))
    assert gradcheck(lambda t: (op(t, other) * op(other, t)).sum(), [x])


@pytest.mark.parametrize("op", BINARY)
@pytest.mark.parametrize("number", [3, 3.0, np.uint8(3), np.float32(3), np.array(3)])
def test_a_number_works_on_either_side(op, number):
    x = np.array([0.1, 1.5])
    assert_allclose(op(leaf(x), number).data, op(x, 3.0), rtol=1e-15)
    assert_allclose(op(number, leaf(x)).data, op(3.0, x), rtol=1e-15)


def test_only_what_requires_a_gradient_gets_gradient_work():
    def never(grad):
        raise AssertionError("a constant's rule was run")

    w, x = leaf([1, 2]), Tensor([3, 4])
    constant = x * 2
    out = operation("f", w.data, (w, lambda grad: grad), (constant, never))
    assert w.grad is None
    out.sum().backward()
    assert out.requires_grad and not constant.requires_grad
    assert x.grad is None and constant.grad is None
    assert_array_equal(w.grad, [1, 1])


def test_leaves_accumulate_until_reset_to_none():
    w = leaf([1, 2])
    (w * 3).sum().backward()
    first = w.grad
    (w * 3).sum().backward()
    assert_array_equal(w.grad, [6, 6])
    assert_array_equal(first, [3, 3])
    w.grad = None
    (w * 3).sum().backward()
    assert_array_equal(w.grad, [3, 3])


def test_a_leaf_can_be_the_root():
    w = leaf([[5]])
    w.backward()
    w.backward()
    assert w.grad.tolist() == [[2]]


def test_a_second_pass_is_refused_before_any_gradient_changes():
    w, other = leaf([1, 2]), leaf(1)
    h = w * w
    h.sum().backward()
    with pytest.raises(RuntimeError, match="retain_graph=True"):
        (h.sum() + other).backward()
    assert other.grad is None
    assert_array_equal(w.grad, [2, 4])
    assert_array_equal(h.grad, [1, 1])
    assert h._prev == (w, w)


def test_retain_graph_starts_inner_nodes_afresh():
    a = leaf(2)
    h = a * 3
    (2 * h).backward(retain_graph=True)
    (5 * h).backward()
    assert a.grad == 21


def test_a_computed_constant_can_be_used_in_every_step():
    x, w = Tensor([2, 4]) / 2, leaf([1, 1])
    for _ in range(2):
        (x @ w).backward()
    assert_array_equal(w.grad, [2, 4])


def test_detach_copies_and_stops_the_gradient():
    w = leaf([1, 2])
    (w * w.detach()).sum().backward()
    assert_array_equal(w.grad, [1, 2])
    assert not np.shares_memory(w.data, w.detach().data)


def test_the_callers_arrays_may_change_afterwards():
    start, factors, rows = np.array([1.0, 2.0]), np.array([3.0, 4.0]), np.array([0, 0])
    w = leaf(start)
    loss = (w[rows] * factors).sum()
    factors[:], rows[:] = 0, 1
    loss.backward()
    w.data -= w.grad
    assert_array_equal(w.grad, [7, 0])
    assert_array_equal(start, [1, 2])


def test_ties_share_the_gradient_of_max():
    x = leaf([[1, 5, 5], [7, 0, 0]])
    x.max(axis=1).sum().backward()
    assert_array_equal(x.grad, [[0, 0.5, 0.5], [1, 0, 0]])


def test_rows_masks_and_truth():
    x = leaf([-1, 2, 3])
    (sum(x) + x[x > 0].sum()).backward()
    assert_array_equal(x.grad, [1, 2, 2])
    assert [(x < 2).sum(), (x <= 2).sum(), (x >= 2).sum(), len(x)] == [1, 2, 2, 3]
    assert Tensor(1) and not Tensor([0])
    assert repr(x) == "Tensor([-1.,  2.,  3.], requires_grad=True)"


@pytest.mark.parametrize(
    ("f", "x", "value", "slope"),
    [
        (lambda x: x**0, 0, 1, 0),
        (lambda x: x**0.5, 0, 0, np.inf),
        (lambda x: x**3, -2, -8, 12),
        (lambda n: 0**n, 2, 0, 0),
        (lambda x: x.relu(), 0, 0, 0),
        (lambda x: x.relu() ** 0.5, -1, 0, 0),
        (lambda x: x.tanh(), 355, 1, 0),
        (lambda x: x.sigmoid(), -800, 0, 0),
        (lambda x: x.sigmoid(), 800, 1, 0),
    ],
)
def test_edges_match_value_without_a_warning(f, x, value, slope):
    for node in leaf(x), Value(x):
        with warnings.catch_warnings(action="error"):
            out = f(node)
            out.backward()
        assert (out.data, node.grad) == (value, slope)


@pytest.mark.parametrize(
    ("f", "x", "result"),
    [
        (lambda x: 1 / x, 0, np.inf),
        (lambda x: x / 0, 0, np.nan),
        (lambda x: x.log(), 0, -np.inf),
        (lambda x: x.log(), -1, np.nan),
        (lambda x: x**0.5, -4, np.nan),
        (lambda x: x.exp(), 1000, np.inf),
    ],
)
def test_follows_numpy_where_value_raises(f, x, result):
    with pytest.warns(RuntimeWarning):
        assert_array_equal(f(leaf(x)).data, result)
    with pytest.raises((ArithmeticError, ValueError)):
        f(Value(x))


@pytest.mark.parametrize("backward", [False, True])
def test_a_dropped_graph_is_freed_without_the_garbage_collector(backward):
    gc.disable()
    try:
        hidden = ones(3).exp()
        loss, array = (hidden * hidden).sum(), weakref.ref(hidden.data)
        if backward:
            loss.backward(retain_graph=True)
        del hidden, loss
        assert array() is None
    finally:
        gc.enable()


def test_one_array_outlives_a_graph_and_goes_with_the_next_pass_or_the_leaf(monkeypatch):
    def step(w):
        hidden = [w * 2]
        for _ in range(3):
            hidden.append(hidden[-1].tanh())
        hidden[-1].sum().backward()
        return [weakref.ref(array) for h in hidden for array in (h.data, h._grad)]

    def alive(arrays):
        return sum(array() is not None for array in arrays)

    w = leaf(np.ones(5000))
    first, second = step(w), step(w)
    assert (alive(first), alive(second)) == (0, 1)
    del w
    assert alive(second) == 0
    monkeypatch.setattr("micrograd_edu.tensor.memory.LIMIT", 300_000)
    w = leaf(np.ones(5000))
    assert alive(step(w)) == 0


def test_a_long_chain_runs_and_is_freed():
    x = total = leaf(1)
    for _ in range(20_000):
        total = total + x
    total.backward(retain_graph=True)
    del total
    assert x.grad == 20_001


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda t: pickle.loads(pickle.dumps(t))]
)
def test_a_leaf_is_copied_and_a_result_refused(clone):
    w = leaf([1, 2])
    (w * w).sum().backward()
    twin = clone(w)
    assert twin.requires_grad and not np.shares_memory(twin.grad, w.grad)
    assert_array_equal(twin.grad, [2, 4])
    with pytest.raises(TypeError, match="detach"):
        clone(w * 2)


@pytest.mark.parametrize("op", [*BINARY, operator.matmul, operator.lt])
def test_a_mismatch_names_both_shapes(op):
    with pytest.raises(ValueError, match=r"\(2, 3\) \S+ \(4,\)"):
        op(ones(2, 3), np.ones(4))


@pytest.mark.parametrize(
    ("action", "error", "words"),
    [
        (lambda: ones(2, 3).backward(), ValueError, "shape (2, 3)"),
        (lambda: ones(2, 3).item(), ValueError, "shape (2, 3)"),
        (lambda: bool(ones(2)), ValueError, "shape (2,)"),
        (lambda: ones(2, 3) @ 2, ValueError, "(2, 3) @ ()"),
        (lambda: ones(2, 3, 3) @ ones(4, 3, 3), ValueError, "(2, 3, 3) @ (4, 3, 3)"),
        (lambda: ones(2, 3).reshape(4, -1), ValueError, "(2, 3) into (4, -1)"),
        (lambda: ones(2, 3).sum(axis=2), ValueError, "shape (2, 3)"),
        (lambda: ones(2, 3).mean(axis=(0, 0)), ValueError, "shape (2, 3)"),
        (lambda: ones(0, 3).max(axis=0), ValueError, "(0, 3)"),
        (lambda: ones(2, 3)[2], IndexError, "shape (2, 3)"),
        (lambda: list(Tensor(1)), TypeError, "item()"),
        (lambda: Tensor(1).backward(), RuntimeError, "requires_grad=True"),
        (lambda: Tensor(1, 2), TypeError, "one list"),
        (lambda: Tensor([[1], [1, 2]]), ValueError, "differ in length"),
        (lambda: Tensor("3"), TypeError, "not a str"),
        (lambda: Tensor([1, None]), TypeError, "not a NoneType"),
        (lambda: Tensor(1j), TypeError, "not a complex"),
        (lambda: Tensor(ones(2)), TypeError, "detach()"),
        (lambda: Tensor([leaf(1), leaf(2)]), TypeError, "detach()"),
        (lambda: Value(1) * ones(2), TypeError, "not a Value"),
        (lambda: np.asarray(ones(2)), TypeError, ".data"),
        (lambda: np.exp(ones(2)), TypeError, "Tensor"),
        (lambda: operation("f", 1, (ones(2), lambda grad: grad)).backward(), ValueError, "(2,)"),
    ],
)
def test_bad_input_is_explained(action, error, words):
    with pytest.raises(error, match=re.escape(words)):
        action()


def test_the_examples_in_the_manual_run():
    manual = (Path(__file__).parents[2] / "docs" / "tensor.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {})
