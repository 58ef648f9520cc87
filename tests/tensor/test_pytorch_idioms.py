"""What a PyTorch user types gives PyTorch's result and gradient, or says what differs."""

import copy
import json
import random
import re
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from tensor.idiom_table import IDIOMS, Engine, judge

from benchmarks import gpt_steps
from micrograd_edu import Tensor, Value, losses, nn, tensor
from micrograd_edu.graph import topological_order
from micrograd_edu.optim import SGD, Adam
from micrograd_edu.tensor import Linear, Module, no_grad

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

NUMBERS = {
    "x": [[1.0, -2, 3], [4, 5, -6]],
    "ties": [[1.0, 5, 5], [7, 7, 7]],
    "s": np.random.default_rng(0).normal(size=(2, 3, 4)).tolist(),
}


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch", reason="PyTorch is an optional extra")


def leaf(numbers):
    return Tensor(numbers, requires_grad=True)


REFERENCE = Engine(leaf, Tensor, names={"F": tensor, "no_grad": no_grad, "SGD": SGD, "Adam": Adam})

# What PyTorch runs and we refuse: by a part of the idiom, and words that the error must have.
REFUSED = {
    "x % 2": "unsupported operand type(s) for %",
    ".clamp": "no attribute 'clamp'",
    "x.max(1)[0]": "max(dim=...)",
    "x.max(1).values": "no attribute 'values'",
    "dim=()": "dim=None",
    "x.max(y)": "Name an axis",
    "s[0, :, [": "two steps",
    "s[0, ..., [": "two steps",
    "int(c": "not 'Tensor'",
    "np.exp(x)": "does not support ufuncs",
    ".backward(new": "(t * gradient).sum()",
    "w.detach(); h *=": "detach().clone()",
    "w.detach()[0] =": "detach().clone()",
}
# And by kind: words of the error, and what an idiom must have for that error to be fair.
REFUSED_KINDS = {"from its graph": r"^np\.", "changed since the forward pass": "loss|second"}


@pytest.mark.parametrize("idiom", IDIOMS)
def test_an_idiom_gives_pytorchs_result_or_an_error_that_names_the_cause(torch, idiom):
    verdict = judge(idiom, REFERENCE)
    assert verdict.kind in ("same", "refused"), verdict.detail
    if verdict.kind == "refused" and not verdict.pytorch_refuses:
        causes = [words for part, words in REFUSED.items() if part in idiom]
        causes += [words for words, pattern in REFUSED_KINDS.items() if re.search(pattern, idiom)]
        assert any(words in str(verdict.error) for words in causes), verdict.detail


def test_the_judge_sees_a_wrong_gradient(torch):
    class Wrong(Tensor):
        def exp(self):
            return tensor.operation("exp", np.exp(self.data), (self, lambda grad: grad))

    assert judge("x.exp()", Engine(lambda numbers: Wrong(numbers, True), Tensor)).kind == "silent"


@pytest.mark.parametrize("seed", range(40))
def test_random_updates_through_views_give_pytorchs_gradients(torch, seed):
    rng = random.Random(seed)
    views = ["{}.T", "{}[:]", "{}.T[...]", "{}.clone()", "{} + m"]
    parts = ["[0]", "[:, 1]", "[1, 2]", "[::2, 1:]", "[[0, 2]]", "[...]"]
    lines = ["a = m * 2; b = a.T; c = new(np.ones((3, 3))); total = 0"]
    for _ in range(8):
        target, source, part = rng.choice("abc"), rng.choice("abc"), rng.choice(parts)
        steps = [
            f"{target} = {rng.choice(views).format(source)}",
            f"{target}{part} {rng.choice(['=', '+=', '-='])} ({source} + m).tanh(){part}",
            f"part = {target}{part}; part -= v[1]; part *= 2",
            f"{target} += v; total = total + ({source} + 1).tanh()",
        ]
        lines.append(rng.choice(steps))
    verdict = judge("\n".join([*lines, "a * b * c * m + total"]), REFERENCE)
    assert verdict.kind == "same", (lines, verdict.detail)


@pytest.mark.parametrize(
    ("idiom", "kind", "words"),
    [
        ("x.max(1)[0]", IndexError, "max(dim=...)"),
        ("values, indices = x.min(1)", IndexError, "min(dim=...)"),
        ("s[0, :, [1, 2]]", IndexError, "two steps"),
        ("s[new(0).data.astype(int), :, [1, 2]]", IndexError, "two steps"),
        ("x -= 0.1 * ties.data", RuntimeError, "p.data -= ..."),
        ("x *= 0.9", RuntimeError, "no_grad()"),
        ("x.sum().backward(new(2.0))", TypeError, "(t * gradient).sum()"),
        ("x.backward(ties)", TypeError, "(t * gradient).sum()"),
        ("x.sum().backward(2.0)", TypeError, "(t * gradient).sum()"),
        ("x[new([True, False])]", TypeError, "t.long()"),
        ("x[0] = 1", RuntimeError, "p.data[index] = ..."),
        ("x.var(False)", TypeError, "unbiased=False"),
        ("x.sum(axis=0, dim=1)", TypeError, "one of them"),
        ("s @ s.T", ValueError, "transpose(-2, -1)"),
        ("x.transpose(0, 2)", ValueError, "shape (2, 3)"),
        ("x.transpose((0, 1), 1)", TypeError, "one axis"),
        ("s.permute(0, 1)", ValueError, "each of them once"),
        ("s.flatten(2, 1)", ValueError, "Swap"),
        ("F.cat([x, s])", ValueError, "(2, 3), (2, 3, 4)"),
        ("F.rms_norm(s, (3,))", ValueError, "does not end in (3,)"),
        ("F.cross_entropy(x, new([0.5, 1]))", TypeError, "integers"),
        ("F.cross_entropy(x, [-100, -100])", ValueError, "Every label"),
        ("F.Module()(x)", TypeError, "forward()"),
        ("with F.no_grad(): x += s[..., :1].mT", ValueError, "into (2, 2, 3)"),
    ],
)
def test_what_differs_is_said(idiom, kind, words):
    with pytest.raises(kind, match=re.escape(words)):
        exec(idiom, {name: leaf(x) for name, x in NUMBERS.items()} | {"F": tensor, "new": Tensor})


def test_sets_and_dicts_go_by_identity_and_masks_are_arrays():
    a, b = leaf(NUMBERS["x"]), leaf(NUMBERS["x"])
    assert (a == b).all() and (b in {a}, len({a, b}), {a: 1, b: 2}[b]) == (False, 2, 2)
    assert a.max(axis=1)[0].item() == 3 and a.max(1).tolist() == [3, 5]
    assert isinstance(a > 0, np.ndarray) and repr(a[0] > 0) == repr(a.data[0] > 0)


def test_a_computed_constant_can_become_a_parameter():
    w = Tensor([1.0, 2.0]) * 0.1
    w.requires_grad = True
    optimizer = SGD([w], 0.25)
    for _ in range(2):
        optimizer.zero_grad()
        (w * w).sum().backward()
        optimizer.step()
    assert_allclose(copy.deepcopy(w).data, [0.025, 0.05])


def test_pytorchs_update_loop_trains_under_no_grad():
    parameters = [leaf([1, 2])]
    for _ in range(2):
        (parameters[0] ** 2).sum().backward()
        with no_grad():
            for p in parameters:
                p -= 0.25 * p.grad
                p.grad = None
            assert len(topological_order(p * 2)) == 1 and not (p * 2).requires_grad
    assert parameters[0].tolist() == [0.25, 0.5] and (p * 2).requires_grad


def test_a_module_finds_its_layers():
    class Net(Module):
        def __init__(self, seed):
            super().__init__()
            self.layers = [Linear(2, 3, seed=seed), Linear(3, 1, seed=seed)]
            self.more = {"gain": leaf(2), "again": self.layers[0], "loop": self}
            self.constant = Tensor(1)

        def forward(self, x):
            self.hidden = self.layers[0](x).tanh()
            return self.layers[1](self.hidden) * self.more["gain"]

    model, twin = Net(0), Net(1)
    model([1, 2]).backward()
    assert [p.shape for p in model.parameters()] == [(2, 3), (3,), (3, 1), (1,), ()]
    twin.load_state_dict(json.loads(json.dumps(model.state_dict())))
    assert twin([1, 2]).item() == model([1, 2]).item()
    model.zero_grad()
    assert model.layers[0].w.grad is None


def test_a_scalar_module_finds_its_layers_unless_it_lists_them():
    class Found(nn.Module):
        def __init__(self):
            self.layer, self.gain = nn.Layer(2, 2), Value(1)

    class Listed(Found):
        def parameters(self):
            return super().parameters() + self.layer.parameters()

    assert (len(Found().state_dict()), len(Listed().parameters())) == (7, 6)


def test_losses_take_tensors_and_say_when_shapes_would_broadcast():
    scores, labels = leaf([[2], [0.5], [0.25]]), np.array([1, 1, -1])
    values = [Value(x) for x in (2, 0.5, 0.25)]
    for loss in losses.mse, losses.hinge:
        expected = pytest.approx(loss(values, labels).data)
        assert loss(scores, labels[:, None]).item() == expected
        assert loss(list(scores), labels).item() == expected
        with pytest.warns(UserWarning, match=r"\(3, 1\), and the targets \(3,\)") as caught:
            assert loss(scores, labels).item() == expected
        assert caught[0].filename == __file__
        with pytest.raises(ValueError, match=r"\(3, 3\) do not fit targets of shape \(3,\)"):
            loss(leaf(np.ones((3, 3))), labels)
        with pytest.raises(ValueError, match="is a row"):
            loss(values, labels[:, None])
    assert losses.accuracy(scores.flatten(), Tensor(labels)) == pytest.approx(2 / 3)
    assert losses.mse(leaf(NUMBERS["x"]), np.zeros((2, 3))).item() == pytest.approx(91 / 6)


def test_changing_one_gradient_in_place_changes_no_other():
    a, b = leaf([1, 2]), leaf([3, 4])
    total = a + b
    (total * 2).sum().backward(retain_graph=True)
    total.grad *= 0
    a.grad *= 5
    assert_array_equal([a.grad, b.grad, total.grad], [[10, 10], [2, 2], [0, 0]])


@pytest.mark.parametrize(("lengths", "whole_step"), [([2, 5, 3], True), ([4, 4], False)])
def test_a_gpt_has_pytorchs_loss_and_gradients(torch, lengths, whole_step):
    work = gpt_steps.make_work(lengths, 8, whole_step)
    (ours, our_loss), (theirs, their_loss) = gpt_steps.on_tensor(work), gpt_steps.on_pytorch(work)
    with warnings.catch_warnings(action="error"):
        found, expected = our_loss(), their_loss()
        found.backward()
    expected.backward()
    assert found.item() == pytest.approx(expected.item(), rel=1e-12)
    for name, p in theirs.items():
        assert p.grad.abs().max() > 1e-4 or name == "key bias"  # which shifts whole rows of scores
        assert_allclose(ours[name].grad, p.grad.numpy(), rtol=1e-9, atol=1e-14, strict=True)
