"""The care that `Value` takes with numbers. There is no calculus here.

Each function computes what its name says. Where Python would give a bare error, a complex number,
inf or nan, it raises an error that names the numbers and the remedy.
"""

import inspect
import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from numbers import Real
from typing import Any, TypeVar

from micrograd_edu.plumbing.updates import in_place

Class = TypeVar("Class", bound=type)


def is_number(thing: object) -> bool:
    """Tell whether `thing` is one real number, Python's or NumPy's."""
    return isinstance(thing, (float, int, Real))  # Real admits NumPy's scalars, but is slow to ask


def warn(message: str) -> None:
    """Warn, and point at the user's own line."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "micrograd_edu":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def operands(cls: Class) -> Class:
    """Let the operators of `cls` see only its own nodes and plain numbers.

    For anything else, such as a NumPy array or a `Dual`, they return `NotImplemented`, which
    tells Python to give that operand its turn. And `p -= step` is refused where it would be lost.
    """

    def guarded(method: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
        @wraps(method)
        def operator(self: Any, other: Any) -> Any:
            if type(other) is type(self) or isinstance(other, cls) or is_number(other):
                return method(self, other)
            return NotImplemented

        return operator

    for op, symbol in {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "pow": "**"}.items():
        for name in (f"__{op}__", f"__r{op}__"):
            setattr(cls, name, guarded(getattr(cls, name)))
        setattr(cls, f"__i{op}__", in_place(f"__{op}__", f"{symbol}="))
    setattr(cls, "_is_parameter", False)  # noqa: B010
    return cls


def mark_parameters(nodes: Iterable[Any]) -> None:
    """Note which of `nodes` are trained, as a gradient alone does not tell while it is 0."""
    for node in nodes:
        if hasattr(node, "_is_parameter"):
            node._is_parameter = True


def number(data: float, inputs: Sequence[Any], op: str) -> float:
    """Return `data` as a float. As the result of `op` on `inputs`, it must not have got lost."""
    if type(data) is not float:
        data = _as_float(data)
    if inputs and not math.isfinite(data):
        _refuse_lost(data, [node.data for node in inputs], op)
    return data


def divide(x: float, divisor: float) -> float:
    if divisor == 0:
        raise ZeroDivisionError(f"{x:g} / 0 is undefined. Keep the divisor off zero.")
    return x / divisor


def power(x: float, n: float) -> float:
    if x == 0 and n < 0:
        raise ZeroDivisionError(f"0 ** {n:g} divides by zero. Keep the base off zero.")
    if x < 0 and n % 1:
        raise ValueError(f"({x:g}) ** {n:g} is not real. A negative base needs a whole exponent.")
    try:
        return math.pow(x, n)
    except OverflowError:
        raise _too_large(f"({x:g}) ** {n:g}") from None


def exp(x: float) -> float:
    try:
        return math.exp(x)
    except OverflowError:
        raise _too_large(f"exp({x:g})") from None


def log(x: float) -> float:
    if x <= 0:
        raise ValueError(f"log({x:g}) is undefined. Give log a number above 0.")
    return math.log(x)


def sigmoid(x: float) -> float:
    small = math.exp(-abs(x))  # at most 1, so it cannot overflow
    return (1 if x >= 0 else small) / (1 + small)


# These two are for slopes, and never raise: a backward pass must not stop half-way.


def power_or_inf(x: float, n: float) -> float:
    try:
        return math.pow(x, n)
    except (OverflowError, ValueError):
        return -math.inf if x < 0 and n % 2 else math.inf


def log_of_base(x: float) -> float:
    """Return log(x). But 0 ** n stays put as n moves, and a negative base has no slope in n."""
    if x > 0:
        return math.log(x)
    return 0.0 if x == 0 else math.nan


def _as_float(data: float) -> float:
    if is_number(data):
        return float(data)
    remedy = (
        "It is a Value already: use it as it is, or call detach() for a new leaf."
        if any(kind.__name__ == "Value" for kind in type(data).__mro__)
        else "Pass an int or a float, as in Value(3.0); for several numbers, make a Value of each."
    )
    raise TypeError(f"A Value holds one real number, not a {type(data).__name__}. {remedy}")


def _refuse_lost(result: float, inputs: list[float], op: str) -> None:
    """Raise for a result that is nan, or that is infinite though its inputs were not."""
    shown = ", ".join(f"{x:g}" for x in inputs[:4]) + (", ..." if len(inputs) > 4 else "")
    if all(map(math.isfinite, inputs)):
        raise _too_large(f"The result of {op!r} on {shown}")
    if math.isnan(result):
        raise ValueError(
            f"The result of {op!r} on {shown} is undefined (nan). "
            "Check the inputs for inf and nan; in training, lower the learning rate."
        )


def _too_large(expression: str) -> OverflowError:
    return OverflowError(
        f"{expression} is too large for a float. "
        "Scale the inputs down; in training, lower the learning rate."
    )
