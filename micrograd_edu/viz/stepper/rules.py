"""The reference engine's version of a node, found from the name of its operation."""

import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

from micrograd_edu.engine import Value
from micrograd_edu.nn import weighted_sum

_OPERATIONS: dict[tuple[str, int], Callable[..., Value]] = {
    ("+", 2): operator.add,
    ("-", 2): operator.sub,
    ("*", 2): operator.mul,
    ("/", 2): operator.truediv,
    ("**", 2): operator.pow,
    ("-", 1): operator.neg,
    ("neg", 1): operator.neg,
    ("exp", 1): Value.exp,
    ("log", 1): Value.log,
    ("relu", 1): Value.relu,
    ("sigmoid", 1): Value.sigmoid,
    ("tanh", 1): Value.tanh,
}


def redo(node: Any, operands: list[Value]) -> Value | None:
    """Apply the operation of `node` to `operands`. Return None unless that gives its data."""
    op, half = str(node._op).lower(), len(operands) // 2
    try:
        if op == "w·x+b":
            out = weighted_sum(operands[:half], operands[half:-1], operands[-1])
        elif op.startswith("**") and len(operands) == 1:
            out = operands[0] ** float(op[2:])
        else:
            out = _OPERATIONS[op, len(operands)](*operands)
    except (KeyError, ValueError, ArithmeticError):
        return None
    return out if math.isclose(out.data, node.data, rel_tol=1e-9, abs_tol=1e-15) else None


def local_slopes(node: Any, inputs: list[int], data: list[float]) -> list[dict[int, float]]:
    """Return the slope of `node` in each input, once for each way of reading it that fits."""
    if str(node._op).lower() == "relu" and data[inputs[0]] == 0:
        return []  # the corner has no slope, so whichever the engine picks is right
    readings = []
    for operands in _operand_orders(node, inputs):
        leaves = {i: Value(data[i]) for i in inputs}
        out = redo(node, [leaves[i] for i in operands])
        if out is not None:
            out.backward()
            slopes = {i: leaf.grad for i, leaf in leaves.items()}
            if slopes not in readings:
                readings.append(slopes)
    return readings


def _operand_orders(node: Any, inputs: list[int]) -> Iterator[list[int]]:
    yield inputs
    if isinstance(node._prev, (set, frozenset)):  # a set forgets order, and the second a of a + a
        yield inputs * 2 if len(inputs) == 1 else inputs[::-1]
