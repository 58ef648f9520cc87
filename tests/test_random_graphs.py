"""Random graphs that reuse their nodes, against finite differences and against PyTorch."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from micrograd_edu import Value
from micrograd_edu.graph import topological_order

# Each stays smooth, and inside its domain, whatever its inputs.
SMOOTH = [
    lambda x, y: x + y,
    lambda x, y: x - y,
    lambda x, y: x * y.tanh(),
    lambda x, y: x / (1 + y * y),
    lambda x, y: (1 + x.sigmoid()) ** y.tanh(),
    lambda x, y: 2 ** x.tanh() - y.tanh() ** 3,
    lambda x, y: -x.tanh().exp(),
    lambda x, y: (x**2 + 0.5).log(),
    lambda x, y: 3 - 2 / (1 + x.sigmoid()),
]
points = st.lists(st.floats(-2, 2), min_size=1, max_size=4)


def programs(operations):
    step = st.tuples(st.sampled_from(operations), st.integers(0, 30), st.integers(0, 30))
    return st.lists(step, min_size=1, max_size=10)


def run(program, leaves):
    nodes = list(leaves)
    for operation, i, j in program:
        nodes.append(operation(nodes[i % len(nodes)], nodes[j % len(nodes)]))
    return sum(nodes)


@given(programs(SMOOTH), points)
def test_gradients_match_finite_differences(program, point):
    leaves = [Value(x) for x in point]
    run(program, leaves).backward()
    for i, leaf in enumerate(leaves):
        above, below = (
            run(program, [Value(x + h * (i == j)) for j, x in enumerate(point)]).data
            for h in (1e-6, -1e-6)
        )
        assert leaf.grad == approx((above - below) / 2e-6, rel=1e-5, abs=1e-6)


def test_gradients_match_pytorch():
    torch = pytest.importorskip("torch", reason="PyTorch is an optional extra")

    @given(programs([*SMOOTH, lambda x, y: x.relu() * y.tanh()]), points)
    def compare(program, point):
        ours = [Value(x) for x in point]
        theirs = [torch.tensor(x, dtype=torch.float64, requires_grad=True) for x in point]
        for leaves in (ours, theirs):
            run(program, leaves).backward()
        assert [v.grad for v in ours] == approx([t.grad.item() for t in theirs], rel=1e-9, abs=1e-9)

    compare()


@given(programs(SMOOTH), points)
def test_order_lists_each_node_once_and_after_its_inputs(program, point):
    root = run(program, [Value(x) for x in point])
    order = topological_order(root)
    place = {node: i for i, node in enumerate(order)}
    assert len(place) == len(order) and order[-1] is root
    assert all(place[child] < place[node] for node in order for child in node._prev)
