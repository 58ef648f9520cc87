"""A change of numbers, before a pass or across a save, is right or refused."""

import copy
import gc
import json
import operator
import pickle
import textwrap
import weakref
from collections import deque
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest

from micrograd_edu import Dual, Tensor, Value, draw_dot, gradcheck, nn
from micrograd_edu.graph import topological_order
from micrograd_edu.optim import SGD
from micrograd_edu.tensor import MLP, Linear, Module, no_grad, operation

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

UPDATES = [operator.iadd, operator.isub, operator.imul, operator.itruediv, operator.ipow]


def through_json(state):
    return json.loads(json.dumps(state))


def test_a_refused_pass_changes_no_gradient_and_runs_once_the_numbers_are_back():
    model = MLP(2, [3, 1], seed=0)
    loss = model([[1, 2]]).sum()
    model.layers[1].w.data *= 2
    with pytest.raises(RuntimeError, match="'w' of 'x@w\\+b' has changed"):
        loss.backward()
    assert all(p.grad is None for p in model.parameters())
    model.layers[1].w.data /= 2
    loss.backward()
    assert model.layers[1].b.grad == 1


def test_an_operation_of_your_own_is_guarded_too():
    x = Tensor([1, 2], True)
    y = operation("sin", np.sin(x.data), (x, lambda grad: np.cos(x.data) * grad)).sum()
    x.data = x.data[::-1]
    with pytest.raises(RuntimeError, match="has changed"):
        y.backward()


def test_the_uses_of_a_weight_share_one_snapshot_that_goes_with_the_graph():
    w = Tensor(np.eye(2), True)
    first = Tensor([1, 2], True) @ w
    second = first @ w
    assert first._backward.snapshots[-1][1] is second._backward.snapshots[-1][1]
    second.sum().backward()
    assert w._snapshot() is None


def test_a_graph_updated_in_place_has_no_cycle():
    x = Tensor([1, 2], True)
    gc.disable()
    try:
        h = x * 2
        h += h.tanh()
        assert [node._op for node in topological_order(h) if node._op] == ["*", "tanh", "+"]
        alive = weakref.ref(h._prev[0])
        del h
        assert alive() is None
    finally:
        gc.enable()


def test_a_refused_update_changes_nothing():
    x = Tensor([[1, 2], [3, 4]], True)
    with pytest.raises(RuntimeError):
        x[0] *= 2
    with no_grad(), pytest.raises(ValueError):
        x[0] *= [1, 2, 3]
    assert x.tolist() == [[1, 2], [3, 4]]


def test_equal_tensors_stay_apart_in_what_walks_a_graph():
    a, b = Tensor([1, 1], True, label="a"), Tensor([1, 1], True, label="b")
    assert len(topological_order(a * b)) == 3 and len(SGD([a, b, a], 0.1).parameters) == 2
    assert draw_dot(a * b).source.count("->") == 3
    assert gradcheck(lambda a, b: (a * b * b).sum(), [a, b])


def test_a_values_pass_uses_the_numbers_of_the_forward_pass():
    def gradients(step):
        model, x = nn.MLP(2, [3, 1], activation="tanh", seed=0), Value(2)
        p = model.parameters()[0]
        loss = model([x, 1]) * p + p**2 + x / p + (p * p).log() + x**p
        for node in [x, *model.parameters()]:
            node.data += step
        loss.backward()
        return [node.grad for node in [x, *model.parameters()]]

    assert gradients(1) == gradients(0)


@pytest.mark.parametrize("update", UPDATES)
def test_an_update_that_would_miss_a_value_is_refused(update):
    with_gradient, optimised = Value(2), Value(2)
    (with_gradient * 3).backward()
    SGD([optimised], 0.1)
    for p in with_gradient, optimised, nn.Neuron(1).b:
        with pytest.raises(RuntimeError, match=r"p\.data"):
            update(p, 0.9)
        assert update(p, Value(2))._prev[0] is p  # as in `total = bias; total += w * x`
    assert update(Value(2), 2)._prev[0].data == 2


def run_on_values(lines, in_function):
    """Run `lines` on `ps`, which have gradients, and on `vs`, which do not. Return `out`."""
    ps, vs = [Value(2), Value(3)], [Value(4), Value(5)]
    (ps[0] * ps[1]).backward()
    names = {"ps": ps, "vs": vs, "lr": Value(0.1), "Value": Value}
    if in_function:
        lines = f"def f():\n{textwrap.indent(lines, ' ')}\n return out\nout = f()"
    try:
        exec(lines, names)
    finally:
        assert [v.data for v in ps + vs] == [2, 3, 4, 5]
    return names["out"].data


@pytest.mark.parametrize("in_function", [False, True])
@pytest.mark.parametrize(
    "lines",
    [
        "for p in ps: p -= Value(0.1) * p.grad",
        "for p in ps:\n p -= lr * p.grad\n p.grad = 0",
        "p = ps[0]; p += -lr * (p.grad + 0.01 * p) / 2",
        "for p in ps: p *= Value(0.9)",
        "for v in vs: v *= 0.9",
        "for v in vs:\n if v > 0:\n  v /= 2",
        "for i, (v, p) in enumerate(zip(vs, ps)):\n v *= 0.9\n v += p.grad",
        "for h in [v * 2 for v in vs]: h += ps[0]",
        "for v in vs:\n" + " lr + 1\n" * 100 + " v **= 2",
    ],
)
def test_an_update_of_a_value_that_would_be_lost_is_refused(lines, in_function):
    with pytest.raises(RuntimeError, match=r"p\.data"):
        run_on_values(lines, in_function)


@pytest.mark.parametrize("in_function", [False, True])
@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("out = Value(0)\nfor v in vs: out += v", 9),
        ("out = Value(1)\nfor v in vs: out *= 0.5", 0.25),
        ("out = vs[0]; out *= 3", 12),
        ("out = ps[0]\nfor v in vs: out += ps[1] * v", 29),
        ("out = ps[0]; out += Value(3) * vs[0]", 14),  # 3 equals its gradient, by chance
        ("out = 0\nfor v in vs: v *= 2; out += v", 18),
        ("for b in ps:\n for v in vs: b += v\n out = b", 12),
        ("for v in vs:\n while v > 1: v /= 2\n out = v", 0.625),
        ("for i in range(2): vs2 = list(vs); vs2[i] *= 2\nout = vs2[1]", 10),
    ],
)
def test_an_update_that_builds_a_graph_leaves_the_old_value_alone(lines, expected, in_function):
    assert run_on_values(lines, in_function) == expected


@pytest.mark.parametrize("scalar", [Value, Dual])
def test_a_scalar_compares_with_a_number_by_its_data(scalar):
    a, b = scalar(1), scalar(1)
    assert (a == 1, a != 1.0, a == 2, bool(a), bool(scalar(0))) == (True, False, False, True, False)
    assert (a == b, b in [a], len({a, b})) == (False, False, 2)


class Net(Module):
    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        self.gain = Tensor(rng.normal(size=2), True)
        self.fixed = Tensor(rng.normal(size=2))
        self.layer = Linear(2, 1, seed=seed)
        self.last = None

    def forward(self, x):
        self.last = x
        return self.layer(x * self.gain + self.fixed)


@pytest.mark.parametrize("freeze_twin", [False, True])
def test_frozen_and_fixed_tensors_survive_a_save(freeze_twin):
    model, twin, x, other = Net(0), Net(1), Tensor([1, 2]), Tensor([3, 4])
    model.gain.requires_grad = model.layer.w.requires_grad = False
    twin.gain.requires_grad_(not freeze_twin)
    expected = model(x).item()
    twin(other)
    for saved in model, copy.deepcopy(model), pickle.loads(pickle.dumps(model)):
        state = through_json(saved.state_dict())
        assert list(state) == ["0", "1", "2", "fixed"]
        twin.load_state_dict(state)
    assert other.tolist() == [3, 4] and twin(x).item() == expected


def test_a_state_that_was_saved_without_its_frozen_tensors_opens_and_says_so():
    model = Net(0)
    with pytest.warns(UserWarning, match="lacks fixed"):
        model.load_state_dict({"0": [1, 2], "1": [[3], [4]], "2": [5]})
    model.gain.requires_grad = False
    with pytest.warns(UserWarning, match="2 of the model's 3"):
        model.load_state_dict({"0": [[6], [7]], "1": [8], "fixed": [0, 0]})
    assert [p.tolist() for p in model.parameters()] == [[1, 2], [[6], [7]], [8]]


def test_a_running_mean_that_joined_the_graph_survives_a_save():
    class Running(Module):
        def __init__(self):
            self.w, self.mean, self.total = Tensor([1, 2], True), Tensor([0, 0]), Tensor([0, 0])
            self.twice = self.w * 2  # never a leaf, and so no state

    model, twin = Running(), Running()
    model.mean = 0.5 * model.mean + 0.5 * model.w
    model.total += model.w
    twin.load_state_dict(through_json(model.state_dict()))
    assert twin.state_dict() == {"0": [1, 2], "mean": [0.5, 1], "total": [1, 2]}


@dataclass
class Pair:
    first: object
    second: object


HOLDERS = [
    lambda *values: np.array([values]),
    lambda *values: deque(values),
    lambda first, second: SimpleNamespace(first=first, more=[np.array([second])]),
    Pair,
]


@pytest.mark.parametrize("holder", HOLDERS)
def test_values_in_any_container_survive_a_save(holder):
    class Scalars(nn.Module):
        def __init__(self, start):
            self.w, self.b = holder(Value(start), Value(start + 1)), Value(start + 2)

    model = Scalars(10)
    model.load_state_dict(through_json(Scalars(1).state_dict()))
    assert [p.data for p in model.parameters()] == [1, 2, 3]
    with pytest.warns(UserWarning, match="1 of the model's 3"):
        model.load_state_dict({"0": 7.0})
    assert [p.data for p in model.parameters()] == [1, 2, 7]
