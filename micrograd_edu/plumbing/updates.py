"""`v -= step` on a `Value` makes a new node, as on a float. Refuse it where that cannot be meant.

It cannot change `v` itself, as PyTorch does, because micrograd's programs count on the new node:
`total = bias; total += w * x` has to leave the bias as it is.
"""

import dis
import sys
from collections.abc import Callable, Iterable, Iterator
from types import CodeType
from typing import Any

_wasted_in: dict[bytes, set[int]] = {}  # by bytecode, which is quicker to hash than its code


def in_place(method: str, symbol: str) -> Callable[[Any, Any], Any]:
    """Return the method for an operator such as `-=`."""

    def update(self: Any, other: Any) -> Any:
        out = getattr(self, method)(other)
        if out is NotImplemented:
            return out
        caller = sys._getframe(1)
        if caller.f_lasti in _wasted_updates(caller.f_code) or _is_step(self, other):
            raise RuntimeError(
                f"{symbol} would make a new Value, and leave the old one as it is. To change it, "
                f"write p.data {symbol} a plain number; for a new node, q = p {symbol[:-1]} ..."
            )
        return out

    return update


def _is_step(node: Any, other: Any) -> bool:
    """Tell whether `node` is a parameter, and `other` a plain number or made of its gradient."""
    if node._prev or not (node.grad or node._is_parameter):
        return False
    return not hasattr(other, "_prev") or bool(node.grad and _wraps(other, node.grad))


def _wraps(node: Any, number: float, depth: int = 4) -> bool:
    """Tell whether the last few operations behind `node` took in this very float object."""
    inputs = getattr(node, "_prev", ())
    if not inputs:
        return node.data is number
    return depth > 0 and len(inputs) <= 2 and any(_wraps(x, number, depth - 1) for x in inputs)


def _wasted_updates(code: CodeType) -> set[int]:
    """Return where `code` ends a round of `for v in ...:` by computing a `v` that nothing reads.

    Only the caller's code tells this from `for v in inputs: v *= 0.9; total += v`.
    """
    if code.co_code not in _wasted_in:
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        wasted = set()
        for update, store, jump in zip(steps, steps[1:], steps[2:]):
            if update.opname == "BINARY_OP" and jump.opname == "JUMP_BACKWARD":
                top, *rest = (step for step in steps if step.offset >= jump.argval)
                if top.opname == "FOR_ITER" and set(_stored([store])) & set(_stored(rest)):
                    wasted.add(update.offset)
        _wasted_in[code.co_code] = wasted
    return _wasted_in[code.co_code]


def _stored(steps: Iterable[dis.Instruction]) -> Iterator[str]:
    """Yield the variables that `steps` set before they do anything else."""
    for step in steps:
        if step.opname in ("STORE_FAST", "STORE_NAME", "STORE_GLOBAL"):
            yield step.argval
        elif step.opname == "STORE_FAST_STORE_FAST":  # Python 3.13 joins two steps into one
            yield from step.argval
        elif not step.opname.startswith("UNPACK_"):
            if step.opname == "STORE_FAST_LOAD_FAST":
                yield step.argval[0]
            return
