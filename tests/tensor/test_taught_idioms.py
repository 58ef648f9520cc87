"""On the taught `Tensor`, an idiom gives PyTorch's result or an error, and memory stays flat."""

import gc
import pickle
import weakref
from copy import copy, deepcopy
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from micrograd_edu.taught import layers, optim
from micrograd_edu.taught.tensor import Tensor
from tests.tensor.idiom_table import IDIOMS, Engine, judge


def sgd(parameters, lr, momentum=0.0):
    return optim.Momentum(parameters, lr, momentum)


FUNCTIONS = SimpleNamespace(cross_entropy=layers.cross_entropy)
TAUGHT = Engine(Tensor, Tensor, names={"F": FUNCTIONS, "SGD": sgd, "Adam": optim.Adam})

# The gradient is right, and is there where PyTorch has none.
EVERY_TENSOR_HAS_ONE = (
    "loss = (x * c).sum(); c.requires_grad = True; loss.backward(); c.grad is None"
)


def test_no_idiom_gives_another_number_than_pytorch_in_silence():
    pytest.importorskip("torch", reason="PyTorch is an optional extra")
    verdicts = {idiom: judge(idiom, TAUGHT).kind for idiom in IDIOMS}
    differ = [i for i, kind in verdicts.items() if kind in ("silent", "warned")]
    assert differ == [EVERY_TENSOR_HAS_ONE]
    assert list(verdicts.values()).count("same") > 50


@pytest.mark.parametrize(
    "idiom",
    [
        "scores = (s * 2)[0, -1]; scores /= 0.5; scores * scores",
        "scores = new([[1.0, 2.0]])[0]; scores /= 0.5; scores * w",
        "total = new(0.0)\nfor row in x: total += (row * row).sum()\ntotal",
        "h = m[np.array([0, 2])]; h += x; h @ m",
        "h = x * 2; loss = h.sum(); loss /= 6; loss * h",
        "h = x * 1\nfor _ in range(3): h += (h * 1).tanh()\nh",
    ],
)
def test_an_update_in_place_works_where_the_old_tensor_is_not_used_again(idiom):
    pytest.importorskip("torch", reason="PyTorch is an optional extra")
    assert judge(idiom, TAUGHT).kind == "same"


def test_every_mix_of_indices_means_what_it_does_in_pytorch_or_is_refused():
    torch = pytest.importorskip("torch", reason="PyTorch is an optional extra")
    numbers, refused = np.arange(360.0).reshape(3, 4, 5, 6), 0
    for index in product([0, [1, 2], slice(None), None], repeat=4):
        try:
            assert Tensor(numbers)[index].data.tolist() == torch.tensor(numbers)[index].tolist()
        except IndexError:
            refused += 1
    assert 0 < refused < 50


def test_only_the_copy_of_a_leaf_takes_a_gradient():
    w = Tensor([1.0, 2.0])
    twin = deepcopy(w)
    (twin * twin).sum().backward()
    assert (twin.grad.tolist(), w.grad.tolist()) == ([2, 4], [0, 0])
    with pytest.raises(RuntimeError, match="spent"):
        deepcopy(w * 2).sum().backward()


@pytest.mark.parametrize("data", [None, [1.0, None], "1", np.array([1j])])
def test_what_is_no_real_number_is_refused(data):
    with pytest.raises(TypeError, match="real numbers"):
        Tensor([1.0, 2.0]) * data


def test_a_shallow_copy_has_a_gradient_of_its_own():
    w = Tensor([1.0, 2.0])
    copy(w).sum().backward()
    assert w.grad.tolist() == [0, 0]


def test_data_of_another_shape_than_its_gradient_is_refused():
    w = Tensor([1.0, 2.0])
    w.data = np.array([3.0])
    with pytest.raises(ValueError, match="differ in shape"):
        (w * w).sum().backward()


@pytest.mark.parametrize("optimiser", [optim.Momentum, optim.Adam])
def test_an_optimiser_with_nothing_to_train_is_refused(optimiser):
    with pytest.raises(ValueError, match="no parameters"):
        optimiser(iter([]), 0.1)


def test_a_parameter_outlives_an_update_that_missed_it():
    w = Tensor(np.eye(2))
    with pytest.raises(RuntimeError, match="left this tensor behind"):
        for row in w:
            row *= 0.9
    assert w.sum().data == 2


def test_a_weight_transposed_outside_the_loop_is_refused():
    w = Tensor(np.eye(2))
    turned = w.transpose(0, 1)
    with pytest.raises(RuntimeError, match="forward pass"):
        list(optim.fit(sgd([w], 0.1), turned.sum, 2))


@pytest.mark.parametrize("use", [repr, deepcopy, pickle.dumps, Tensor.sum, lambda w: w.data])
@pytest.mark.parametrize("held", [True, False])
def test_a_fit_that_nobody_loops_over_is_an_error_at_the_next_use_of_a_parameter(use, held):
    w, b = Tensor([1.0]), Tensor([2.0])
    losses = optim.fit(optim.Adam([w, b], 0.1), w.sum, 2)
    if not held:
        del losses
    with pytest.raises(RuntimeError, match="trained nothing"):
        use(w)
    assert (type(w), w.data, b.data) == (Tensor, 1, 2)


def test_two_fits_can_be_made_first_and_looped_over_later():
    w = Tensor([1.0])
    first, second = (optim.fit(sgd([w], lr), w.sum, 1) for lr in (0.5, 0.25))
    assert ([*first, *second], w.data, type(w)) == ([1, 0.5], 0.25, Tensor)


@pytest.mark.parametrize("shape", [(2, 3, 4), (2, 1, 3, 4), (0, 3, 4)])
def test_a_stack_times_one_matrix_equals_the_product_with_a_stack_of_one(shape):
    rng, results = np.random.default_rng(0), []
    numbers, weights = rng.normal(size=shape), rng.normal(size=(4, 5))
    for to in (4, 5), (1, 4, 5):
        x, w = Tensor(numbers), Tensor(weights)
        (out := x @ w.reshape(to)).tanh().sum().backward()
        results.append([out.data, x.grad, w.grad])
    for piled, stacked in zip(*results):
        np.testing.assert_allclose(piled, stacked, strict=True)


@pytest.mark.parametrize("finish", [Tensor.release, Tensor.backward])
def test_a_graph_is_freed_without_the_garbage_collector(finish):
    gc.disable()
    try:
        hidden = Tensor([1.0, 2.0]).tanh()
        alive = weakref.ref(hidden)
        finish(hidden.sum())
        del hidden
        assert alive() is None
    finally:
        gc.enable()
