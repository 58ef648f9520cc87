"""`Value`: a number that remembers how it was computed. Built in chapters 02 to 07.

Every operation follows one recipe. Compute `out`, record its inputs, and attach a closure that
adds (local slope) * (upstream gradient) to the `grad` of each input.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from numbers import Real

from micrograd_edu.graph import no_backward, refuse_released, release, topological_order

__all__ = ["Value"]


class Value:
    """One number in a computation graph, and the slope of the final result with respect to it."""

    __slots__ = ("data", "grad", "label", "_prev", "_op", "_backward", "__dict__", "__weakref__")

    def __init__(
        self, data: float, _children: Iterable[Value] = (), _op: str = "", label: str = ""
    ) -> None:
        self.data = data if type(data) is float else _as_float(data)
        self.grad = 0.0
        self.label = label
        self._prev = tuple(_children)  # the inputs, in operand order
        self._op = _op
        self._backward: Callable[[], None] = no_backward
        if not math.isfinite(self.data) and self._prev:
            _refuse_lost_number(self)

    def __repr__(self) -> str:
        return f"Value(data={self.data}, grad={self.grad})"

    def backward(self, retain_graph: bool = False) -> None:
        """Add the slope of this value with respect to each leaf to that leaf's `grad`.

        The pass releases the graph, and a second one is refused, unless `retain_graph` is true.
        """
        inner = [node for node in topological_order(self) if node._prev]
        refuse_released(inner)
        for node in inner:
            node.grad = 0.0  # what an earlier pass left here must not flow down again
        self.grad += 1.0
        for node in reversed(inner):
            node._backward()
        if not retain_graph:
            release(inner)

    def detach(self) -> Value:
        """Return the same number as a new leaf, through which no gradient flows back."""
        return Value(self.data, label=self.label)

    # Arithmetic. A plain number is wrapped; NotImplemented lets any other operand have its turn.

    def __add__(self, other: Value | float) -> Value:
        if not isinstance(other, Value):
            return self + Value(other) if _is_number(other) else NotImplemented
        out = Value(self.data + other.data, (self, other), "+")

        def _backward() -> None:
            self, other = out._prev  # the same two nodes: a closure that holds less is smaller
            self.grad += out.grad
            other.grad += out.grad

        out._backward = _backward
        return out

    def __sub__(self, other: Value | float) -> Value:
        if not isinstance(other, Value):
            return self - Value(other) if _is_number(other) else NotImplemented
        out = Value(self.data - other.data, (self, other), "-")

        def _backward() -> None:
            self, other = out._prev
            self.grad += out.grad
            other.grad += -out.grad

        out._backward = _backward
        return out

    def __mul__(self, other: Value | float) -> Value:
        if not isinstance(other, Value):
            return self * Value(other) if _is_number(other) else NotImplemented
        out = Value(self.data * other.data, (self, other), "*")

        def _backward() -> None:
            self, other = out._prev
            self.grad += other.data * out.grad
            other.grad += self.data * out.grad

        out._backward = _backward
        return out

    def __truediv__(self, other: Value | float) -> Value:
        if not isinstance(other, Value):
            return self / Value(other) if _is_number(other) else NotImplemented
        divisor = other.data
        if divisor == 0:
            raise ZeroDivisionError(f"{self.data:g} / 0 is undefined. Keep the divisor off zero.")
        out = Value(self.data / divisor, (self, other), "/")

        def _backward() -> None:
            self, other = out._prev
            self.grad += 1 / divisor * out.grad
            other.grad += -out.data / divisor * out.grad

        out._backward = _backward
        return out

    def __pow__(self, other: Value | float) -> Value:
        if isinstance(other, Value):
            x, n = self.data, other.data
            out = Value(_power(x, n), (self, other), "**")
        elif _is_number(other):
            x, n = self.data, float(other)
            out = Value(_power(x, n), (self,), f"**{other}")
        else:
            return NotImplemented

        def _backward() -> None:
            self.grad += (n * _power_or_inf(x, n - 1) if n else 0.0) * out.grad
            if isinstance(other, Value):
                # 0 ** n stays put as n moves; a negative base has no slope in n at all.
                log_x = math.log(x) if x > 0 else 0.0 if x == 0 else math.nan
                other.grad += log_x * out.data * out.grad

        out._backward = _backward
        return out

    def __neg__(self) -> Value:
        return self * -1

    # Python tries these when the plain number is on the left, as in 2 * a.

    def __radd__(self, other: float) -> Value:
        return Value(other) + self if _is_number(other) else NotImplemented

    def __rsub__(self, other: float) -> Value:
        return Value(other) - self if _is_number(other) else NotImplemented

    def __rmul__(self, other: float) -> Value:
        return Value(other) * self if _is_number(other) else NotImplemented

    def __rtruediv__(self, other: float) -> Value:
        return Value(other) / self if _is_number(other) else NotImplemented

    def __rpow__(self, other: float) -> Value:
        return Value(other) ** self if _is_number(other) else NotImplemented

    # Functions of one value.

    def tanh(self) -> Value:
        """Squash into the range -1 to 1."""
        out = Value(math.tanh(self.data), (self,), "tanh")

        def _backward() -> None:
            self.grad += (1 - out.data * out.data) * out.grad

        out._backward = _backward
        return out

    def sigmoid(self) -> Value:
        """Squash into the range 0 to 1."""
        small = math.exp(-abs(self.data))  # at most 1, so it cannot overflow
        out = Value((1 if self.data >= 0 else small) / (1 + small), (self,), "sigmoid")

        def _backward() -> None:
            self.grad += out.data * (1 - out.data) * out.grad

        out._backward = _backward
        return out

    def relu(self) -> Value:
        """Keep a positive number, and turn any other into 0."""
        out = Value(0.0 if self.data <= 0 else self.data, (self,), "relu")

        def _backward() -> None:
            if out.data > 0:  # the slope is 1 here, and 0 elsewhere
                self.grad += out.grad

        out._backward = _backward
        return out

    def exp(self) -> Value:
        """Raise e to this value."""
        try:
            out = Value(math.exp(self.data), (self,), "exp")
        except OverflowError:
            raise _too_large(f"exp({self.data:g})") from None

        def _backward() -> None:
            self.grad += out.data * out.grad

        out._backward = _backward
        return out

    def log(self) -> Value:
        """Take the natural logarithm."""
        x = self.data
        if x <= 0:
            raise ValueError(f"log({x:g}) is undefined. Give log a number above 0.")
        out = Value(math.log(x), (self,), "log")

        def _backward() -> None:
            self.grad += 1 / x * out.grad

        out._backward = _backward
        return out

    # Order compares data, so max(values) works. == stays identity: equal numbers, different nodes.

    def __lt__(self, other: Value | float) -> bool:
        return self.data < (other.data if isinstance(other, Value) else other)

    def __le__(self, other: Value | float) -> bool:
        return self.data <= (other.data if isinstance(other, Value) else other)

    def __gt__(self, other: Value | float) -> bool:
        return self.data > (other.data if isinstance(other, Value) else other)

    def __ge__(self, other: Value | float) -> bool:
        return self.data >= (other.data if isinstance(other, Value) else other)

    def __getstate__(self) -> object:
        if self._prev:  # a copied closure would still write to the original's gradients
            raise TypeError(
                f"Cannot copy or pickle the result of {self._op!r}, which is tied to its graph. "
                "Call detach() to keep the number alone."
            )
        return super().__getstate__()


# The rest is care with numbers, and holds no calculus.


def _is_number(thing: object) -> bool:
    return isinstance(thing, (float, int, Real))  # Real admits NumPy's scalars, but is slow to ask


def _as_float(data: float) -> float:
    if _is_number(data):
        return float(data)
    remedy = (
        "It is a Value already: use it as it is, or call detach() for a new leaf."
        if isinstance(data, Value)
        else "Pass an int or a float, as in Value(3.0); for several numbers, make a Value of each."
    )
    raise TypeError(f"A Value holds one real number, not a {type(data).__name__}. {remedy}")


def _power(x: float, n: float) -> float:
    if x == 0 and n < 0:
        raise ZeroDivisionError(f"0 ** {n:g} divides by zero. Keep the base off zero.")
    if x < 0 and n % 1:
        raise ValueError(f"({x:g}) ** {n:g} is not real. A negative base needs a whole exponent.")
    try:
        return math.pow(x, n)
    except OverflowError:
        raise _too_large(f"({x:g}) ** {n:g}") from None


def _power_or_inf(x: float, n: float) -> float:
    """Like `_power`, for slopes: a backward pass must not stop half-way."""
    try:
        return math.pow(x, n)
    except (OverflowError, ValueError):
        return -math.inf if x < 0 and n % 2 else math.inf


def _too_large(expression: str) -> OverflowError:
    return OverflowError(
        f"{expression} is too large for a float. "
        "Scale the inputs down; in training, lower the learning rate."
    )


def _refuse_lost_number(out: Value) -> None:
    """Raise for a result that is nan, or that is infinite though its inputs were not."""
    inputs = [node.data for node in out._prev]
    shown = ", ".join(f"{x:g}" for x in inputs[:4]) + (", ..." if len(inputs) > 4 else "")
    if all(map(math.isfinite, inputs)):
        raise _too_large(f"The result of {out._op!r} on {shown}")
    if math.isnan(out.data):
        raise ValueError(
            f"The result of {out._op!r} on {shown} is undefined (nan). "
            "Check the inputs for inf and nan; in training, lower the learning rate."
        )
