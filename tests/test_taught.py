"""`taught` is the one copy of the engine that the exercises build."""

from operator import iadd, imul, isub, itruediv

import pytest

from micrograd_edu import taught
from micrograd_edu.course import MODULES
from micrograd_edu.exercises import registry
from micrograd_edu.learner.engine.assembly import assemble
from micrograd_edu.learner.engine.pieces import choose
from micrograd_edu.taught import nn, training
from micrograd_edu.taught.checks import gradcheck
from micrograd_edu.taught.engine import Value

BUILDING = registry.building(max(registry.chapters()))


def test_our_pieces_assemble_into_exactly_these_files():
    modules = {module.name: module.source for module in assemble(choose(BUILDING, {}))}
    assert modules == {name: taught.text_of(name) for name in MODULES}


@pytest.mark.parametrize("spec", BUILDING, ids=repr)
def test_only_a_draft_that_is_replaced_later_has_a_solution_of_its_own(spec):
    later = {piece for other in BUILDING[BUILDING.index(spec) + 1 :] for piece in other.builds}
    assert ("solution" in vars(type(spec))) == (set(spec.builds) <= later)


@pytest.mark.parametrize("pair_up", [training.mse, training.hinge])
def test_a_loss_refuses_lists_of_different_lengths(pair_up):
    with pytest.raises(ValueError, match="shorter"):
        pair_up([Value(1.0), Value(2.0)], [1])


def test_batches_and_the_fused_sum_refuse_them_too():
    with pytest.raises(ValueError, match="shorter"):
        training.batches([1, 2], [1], 2)
    with pytest.raises(ValueError, match="shorter"):
        nn.weighted_sum([Value(1.0)], [], Value(0.0))


def test_descend_steps_each_parameter_once_however_they_are_given():
    w = Value(1.0)
    training.descend(lambda: w * w, iter([w, w]), 0.25, 2)
    assert w.data == 0.25


@pytest.mark.parametrize("update", [isub, iadd, imul, itruediv])
def test_a_step_that_would_miss_its_parameter_is_refused(update):
    w = Value(2.0)
    (w * w).backward()
    with pytest.raises(TypeError, match=r"change its \.data"):
        update(w, 0.1 * w.grad)
    for node, other in (w, Value(4.0)), (Value(2.0), 4.0), (w * 1, 4.0):
        assert update(node, other).data == update(2.0, 4.0)
    assert w.data == 2


def test_a_gradient_that_is_not_a_number_fails_the_check():
    def broken(a):
        out = a * 1
        out._backward = lambda: setattr(a, "grad", float("nan"))
        return out

    assert gradcheck(lambda a: a * 1, [2.0]) and not gradcheck(broken, [2.0])
