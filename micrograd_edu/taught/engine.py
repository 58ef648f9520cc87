"""A scalar autograd engine: numbers that remember how they were computed."""

import math


def unless_parameter(node, other):
    if not node._prev and node.grad != 0 and not isinstance(other, Value):
        raise TypeError("That would make a new node. To change a parameter, change its .data.")
    return node


class Value:
    def __init__(self, data, inputs=(), op="", label=""):
        self.data = data
        self._prev = tuple(inputs)
        self._op = op
        self.label = label
        self.grad = 0.0
        self._backward = lambda: None

    def __repr__(self):
        return f"Value({self.data})"

    def __add__(self, other):
        other = other if isinstance(other, Value) else Value(other)
        out = Value(self.data + other.data, (self, other), "+")

        def _backward():
            self.grad += 1.0 * out.grad
            other.grad += 1.0 * out.grad

        out._backward = _backward
        return out

    def __mul__(self, other):
        other = other if isinstance(other, Value) else Value(other)
        out = Value(self.data * other.data, (self, other), "*")

        def _backward():
            self.grad += other.data * out.grad
            other.grad += self.data * out.grad

        out._backward = _backward
        return out

    def tanh(self):
        out = Value(math.tanh(self.data), (self,), "tanh")

        def _backward():
            self.grad += (1 - out.data**2) * out.grad

        out._backward = _backward
        return out

    def backward(self):
        self.grad = 1.0
        for node in reversed(topological_order(self)):
            node._backward()

    def __pow__(self, n):
        out = Value(self.data**n, (self,), f"**{n}")

        def _backward():
            self.grad += n * self.data ** (n - 1) * out.grad

        out._backward = _backward
        return out

    def exp(self):
        out = Value(math.exp(self.data), (self,), "exp")

        def _backward():
            self.grad += out.data * out.grad

        out._backward = _backward
        return out

    def log(self):
        out = Value(math.log(self.data), (self,), "log")

        def _backward():
            self.grad += 1 / self.data * out.grad

        out._backward = _backward
        return out

    def relu(self):
        out = Value(max(0.0, self.data), (self,), "relu")

        def _backward():
            self.grad += (1.0 if self.data > 0 else 0.0) * out.grad

        out._backward = _backward
        return out

    def sigmoid(self):
        out = Value(1 / (1 + math.exp(-self.data)), (self,), "sigmoid")

        def _backward():
            self.grad += out.data * (1 - out.data) * out.grad

        out._backward = _backward
        return out

    def __neg__(self):
        return self * -1

    def __sub__(self, other):
        return self + -other

    def __truediv__(self, other):
        return self * other**-1

    def __radd__(self, other):
        return self + other

    def __rmul__(self, other):
        return self * other

    def __rsub__(self, other):
        return Value(other) - self

    def __rtruediv__(self, other):
        return Value(other) / self

    def __iadd__(self, other):
        return unless_parameter(self, other) + other

    def __isub__(self, other):
        return unless_parameter(self, other) - other

    def __imul__(self, other):
        return unless_parameter(self, other) * other

    def __itruediv__(self, other):
        return unless_parameter(self, other) / other


def topological_order(root):
    order, seen = [], set()
    stack = [("visit", root)]
    while stack:
        job, node = stack.pop()
        if job == "list":
            order.append(node)
        elif node not in seen:
            seen.add(node)
            stack.append(("list", node))  # waits under its inputs
            for inp in reversed(node._prev):
                stack.append(("visit", inp))
    return order
