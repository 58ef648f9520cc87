import math
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from micrograd_edu import MLP, Tensor, Value
from micrograd_edu.optim import SGD, Adam

START = [1.0, -2.0, 0.5]
OPTIONS = [
    (SGD, {"lr": 0.05}),
    (SGD, {"lr": 0.05, "momentum": 0.9}),
    (Adam, {}),
    (Adam, {"lr": 0.1, "betas": (0.5, 0.8), "eps": 0.01}),
]


def descend(optimizer, w, steps=20):
    for _ in range(steps):
        optimizer.zero_grad()
        ((w[0] * w[1] - 1) ** 2 + w[2].tanh()).backward()
        optimizer.step()


def with_tensor(kind, options):
    w = Tensor(START, requires_grad=True)
    descend(kind([w], **options), w)
    return w.data


@pytest.mark.parametrize(("momentum", "end"), [(0, 0.25), (0.5, 0.0)])
def test_two_steps_by_hand(momentum, end):
    w = Value(1)
    optimizer = SGD([w], 0.25, momentum)
    for _ in range(2):
        optimizer.zero_grad()
        (w * w).backward()
        optimizer.step()
    assert w.data == end


@pytest.mark.parametrize("grad", [1e-3, 1e3])
def test_adams_first_step_is_lr_long_whatever_the_gradient(grad):
    w = Value(0)
    w.grad = grad
    Adam([w], lr=0.1).step()
    assert w.data == pytest.approx(-0.1, rel=1e-4)


@pytest.mark.parametrize(("kind", "options"), OPTIONS)
def test_both_engines_take_the_same_steps(kind, options):
    w = [Value(x) for x in START]
    descend(kind(w, **options), w)
    assert all(type(v.data) is float for v in w)
    assert_allclose(with_tensor(kind, options), [v.data for v in w], rtol=1e-10)


@pytest.mark.parametrize(("kind", "options"), OPTIONS)
def test_pytorch_takes_the_same_steps(kind, options):
    torch = pytest.importorskip("torch", reason="PyTorch is an optional extra")
    w = torch.tensor(START, dtype=torch.float64, requires_grad=True)
    descend(getattr(torch.optim, kind.__name__)([w], **options), w)
    assert_allclose(with_tensor(kind, options), w.detach().numpy(), rtol=1e-10)


@pytest.mark.parametrize(("kind", "options"), OPTIONS)
def test_a_tensor_without_a_gradient_stays_put(kind, options):
    w, unused, frozen = Tensor(START, True), Tensor(1, True), Tensor(2)
    optimizer = kind([w, unused, frozen], **options)
    descend(optimizer, w, steps=2)
    optimizer.zero_grad()
    assert (unused.item(), frozen.item(), w.grad) == (1, 2, None)


def test_a_shared_weight_steps_once_at_the_current_rate():
    w = Value(1)
    w.grad = 1.0
    optimizer = SGD(iter([w, w]), lr=1)
    optimizer.lr = np.float32(0.25)
    optimizer.step()
    assert w.data == 0.75 and type(w.data) is float


@pytest.mark.parametrize(
    ("action", "error", "words"),
    [
        (lambda: SGD(MLP(1, [1]), 0.1), TypeError, "model.parameters()"),
        (lambda: SGD(Tensor([1], True), 0.1), TypeError, "not one Tensor"),
        (lambda: SGD([1.0], 0.1), TypeError, "float has no gradient"),
        (lambda: SGD([], 0.1), ValueError, "nothing to train"),
        (lambda: SGD([Tensor(1)], 0.1), ValueError, "requires_grad=True"),
        (lambda: SGD([Tensor(1, True) * 0.1], 0.1), ValueError, "result of an operation"),
        (lambda: SGD([Value(1)], -0.1), ValueError, "lr must be 0 or more"),
        (lambda: SGD([Value(1)], math.nan), ValueError, "lr"),
        (lambda: SGD([Value(1)], Value(0.1)), TypeError, "plain number"),
        (lambda: SGD([Value(1)], 0.1, momentum=1), ValueError, "below 1"),
        (lambda: Adam([Value(1)], betas=0.9), TypeError, "pair"),
        (lambda: Adam([Value(1)], betas=(0.9, 1)), ValueError, "betas"),
        (lambda: Adam([Value(1)], eps=0), ValueError, "eps"),
    ],
)
def test_bad_input_is_explained(action, error, words):
    with pytest.raises(error, match=re.escape(words)):
        action()
