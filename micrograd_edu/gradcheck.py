"""Checking `backward()` against nudging. Built in chapter 07."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any

from micrograd_edu.engine import Value
from micrograd_edu.graph import topological_order

__all__ = ["gradcheck"]


@dataclass(frozen=True)
class Comparison:
    """One input's slope, found both ways."""

    name: str
    backward: float
    nudged: float
    ok: bool

    def __str__(self) -> str:
        verdict = "agree" if self.ok else "DIFFER"
        return f"{self.name}: backward {self.backward:.6g}, nudging {self.nudged:.6g}  {verdict}"


@dataclass(frozen=True, repr=False)
class GradcheckResult:
    """True when every input agrees, so `assert gradcheck(...)` works. Prints a line an input."""

    comparisons: tuple[Comparison, ...]

    @property
    def ok(self) -> bool:
        return all(c.ok for c in self.comparisons)

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return "\n".join(map(str, self.comparisons))


def gradcheck(
    f: Callable[..., Any], inputs: Iterable[Any], *, h: float = 1e-6, tolerance: float = 1e-5
) -> GradcheckResult:
    """Compare the gradients of `f(*inputs)` from `backward()` with central differences.

    An input is a number, or a leaf of any micrograd-style class. Every `data` and `grad` is left
    as it was found. `tolerance` is relative for slopes above 1, and absolute below.
    """
    leaves = [Value(float(x)) if isinstance(x, Real) else x for x in inputs]
    out = f(*leaves)
    nodes = {*topological_order(out), *leaves}
    saved = {node: node.grad for node in nodes}
    try:
        for node in nodes:
            node.grad = 0.0
        out.backward()
        slopes = [leaf.grad for leaf in leaves]
    finally:
        for node, grad in saved.items():
            node.grad = grad
    comparisons = []
    for i, (leaf, slope) in enumerate(zip(leaves, slopes)):
        start = leaf.data
        try:
            leaf.data = start + h
            above = f(*leaves).data
            leaf.data = start - h
            below = f(*leaves).data
        finally:
            leaf.data = start
        nudged = (above - below) / (2 * h)
        ok = abs(slope - nudged) <= tolerance * max(1.0, abs(nudged))
        comparisons.append(
            Comparison(getattr(leaf, "label", "") or f"input {i}", slope, nudged, ok)
        )
    return GradcheckResult(tuple(comparisons))
