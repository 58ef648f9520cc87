"""Calling a learner's function, and taking gradients without disturbing the learner's graph."""

import math
from collections.abc import Callable
from typing import Any

from micrograd_edu.engine import Value
from micrograd_edu.graph import topological_order
from micrograd_edu.viz.canvas import as_float


def check_callable(name: str, f: Any) -> None:
    if not callable(f):
        raise TypeError(
            f"{name} must be a function, not a {type(f).__name__}. "
            "Pass its name without calling it, or write a lambda."
        )


def height_or_nan(f: Callable[..., Any], *args: Any) -> float:
    """Return `f(*args)` as a float, or nan where it fails, which leaves a gap in the picture."""
    try:
        height = as_float(f(*args))
    except Exception:
        return math.nan
    return height if abs(height) < 1e150 else math.nan


def as_root(result: Any) -> Value:
    if not isinstance(result, Value):
        raise TypeError(
            f"The function returned a {type(result).__name__}. "
            "Return one Value, computed from the Values that it is given."
        )
    return result


def gradients(root: Value) -> dict[Value, float]:
    """Return the slope of `root` with respect to each of its nodes.

    The function may have used Values from elsewhere in the notebook, so every `grad` is put back
    and no closure is released.
    """
    before = {node: node.grad for node in topological_order(root)}
    try:
        for node in before:
            node.grad = 0.0
        root.backward(retain_graph=True)
        return {node: node.grad for node in before}
    finally:
        for node, grad in before.items():
            node.grad = grad
