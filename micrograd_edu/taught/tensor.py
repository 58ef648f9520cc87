"""An autograd engine whose nodes hold NumPy arrays."""

import re
from copy import deepcopy

import numpy as np

from .engine import topological_order


def spent():
    raise RuntimeError("This node's closure is spent. Add the losses up, or compute it afresh.")


class Guards:  # errors, where a result would be wrong in silence
    def __new__(cls, data=0, *args, **kwargs):  # against None, which NumPy would turn into nan
        if np.asarray(data).dtype.kind not in "biuf":
            raise TypeError("A tensor holds real numbers. Convert the data to floats first.")
        return super().__new__(cls)

    def _leaves(self):  # a snapshot of the inputs that are leaves
        return [x.data.tobytes() for x in self._prev if not x._prev]

    def _check(self):  # before a backward pass
        if self.data.size != 1:
            raise ValueError("backward() starts from one number. Take a sum or a mean first.")
        self._use(self)
        for node in topological_order(self):
            if node._seen != node._leaves():
                raise RuntimeError("A leaf changed after it was used. Redo the whole forward pass.")
            if getattr(node.grad, "shape", ()) not in ((), node.data.shape):
                raise ValueError("A tensor's .data and .grad differ in shape. Make a new tensor.")

    def _refuse(self, *args, **kwargs):  # against t == 3, if t, and np.argmax(t)
        raise TypeError("A tensor is a node. Use its .data to compare, to test or to call NumPy.")

    def _owner(self):  # a view, such as a row, shares the numbers of another node
        for x in self._prev:
            if self.data.base is not None and np.may_share_memory(self.data, x.data):
                return x._owner()
        return self

    def _use(self, *nodes):  # against a second name for h, after h += y
        for owner in map(Guards._owner, nodes):
            if getattr(owner, "_replaced", False):
                owner._replaced = bool(owner._prev)  # a parameter must not be lost over it
                raise RuntimeError("+= or its like left this tensor behind. Write h = h + y.")
        return self._leaves()

    def _in_place(name):  # against p -= 0.1 * p.grad
        def update(self, other):
            if not (self._prev or getattr(other, "_prev", ())):
                raise TypeError("That would make a new node. To change a leaf, change its .data.")
            out = getattr(self, name)(other)
            if out.data.shape != self.data.shape:
                raise ValueError("+= and its like cannot change a shape. Write h = h + y.")
            self._owner()._replaced = True
            return out

        return update

    def _freeze(self, wanted):  # against p.requires_grad = False
        if not wanted:
            raise TypeError("Every tensor gets a gradient. Keep this one out of the optimiser.")

    def __getstate__(self):  # against deepcopy(h), whose closure would still serve h
        state = {**vars(self), "grad": np.copy(self.grad)}
        return {**state, "_backward": spent} if self._prev else state

    def __iter__(self):
        return (self[i] for i in range(len(self.data)))

    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse
    __bool__ = __float__ = __array__ = __array_function__ = _refuse
    __iadd__, __isub__, __imul__ = map(_in_place, ["__add__", "__sub__", "__mul__"])
    __itruediv__, __ipow__, __imatmul__ = map(_in_place, ["__truediv__", "__pow__", "__matmul__"])
    __hash__, requires_grad = object.__hash__, property(fset=_freeze)


def piled_up(stack, w):  # stack @ w. One tall product is faster than many small ones
    rows = stack.data.reshape(-1, stack.data.shape[-1])
    shape = *stack.data.shape[:-1], w.data.shape[1]
    out = Tensor((rows @ w.data).reshape(shape), (stack, w), "@")

    def _backward():
        grad = out.grad.reshape(-1, shape[-1])
        stack.grad += (grad @ w.data.T).reshape(stack.data.shape)
        w.grad += rows.T @ grad

    out._backward = _backward
    return out


def safe_index(index):  # a copy, since the caller may change it before the backward pass
    parts = index if isinstance(index, tuple) else (index,)
    gaps = (slice, type(...), type(None))
    kinds = "".join(":" if isinstance(p, gaps) else "a" if np.ndim(p) else "i" for p in parts)
    if re.search("i:.*a|:.*a.*:i", kinds):
        raise IndexError("NumPy would reorder these axes. Take two steps: t[0][:, [1, 2]].")
    return (*parts, ...) if set(kinds) == {"i"} else deepcopy(index)  # one element is a view too


def elementwise(x, op, data, slope):
    out = Tensor(data, (x,), op)

    def _backward():
        x.grad += slope * out.grad

    out._backward = _backward
    return out


class Tensor(Guards):
    __array_ufunc__ = None  # an array on the left leaves the operation to the tensor

    def __init__(self, data, inputs=(), op="", label=""):
        self._prev = tuple(inputs)
        self._seen = self._use(*self._prev)  # a guard
        self.data = np.asarray(data, dtype=float)
        if not self._prev:
            self.data = self.data.copy()  # the caller's array may change
        self.grad = np.zeros(self.data.shape)
        self._op = op
        self.label = label
        self._backward = lambda: None

    def __repr__(self):
        return f"Tensor({self.data})"

    def release(self):
        for node in topological_order(self):
            if node._prev:  # a leaf serves in the next graph too
                node._backward = spent
        return self.data

    def backward(self):
        self._check()  # a guard
        self.grad = np.ones(self.data.shape)
        for node in reversed(topological_order(self)):
            node._backward()
        self.release()

    def __add__(self, other):
        other = other if isinstance(other, Tensor) else Tensor(other)
        out = Tensor(self.data + other.data, (self, other), "+")

        def _backward():
            self.grad += unbroadcast(out.grad, self.data.shape)
            other.grad += unbroadcast(out.grad, other.data.shape)

        out._backward = _backward
        return out

    def __mul__(self, other):
        other = other if isinstance(other, Tensor) else Tensor(other)
        out = Tensor(self.data * other.data, (self, other), "*")

        def _backward():
            self.grad += unbroadcast(other.data * out.grad, self.data.shape)
            other.grad += unbroadcast(self.data * out.grad, other.data.shape)

        out._backward = _backward
        return out

    def sum(self, axis=None, keepdims=False):
        out = Tensor(self.data.sum(axis, keepdims=keepdims), (self,), "sum")

        def _backward():
            lost_axis = axis is not None and not keepdims
            self.grad += np.expand_dims(out.grad, axis) if lost_axis else out.grad

        out._backward = _backward
        return out

    def mean(self, axis=None, keepdims=False):
        total = self.sum(axis, keepdims)
        return total * (total.data.size / self.data.size)

    def __matmul__(self, other):
        other = other if isinstance(other, Tensor) else Tensor(other)
        if self.data.ndim < 2 or other.data.ndim < 2:
            raise ValueError("@ takes no vectors. Make a column with reshape(-1, 1), or a row.")
        if self.data.ndim > 2 and other.data.ndim == 2:
            return piled_up(self, other)
        out = Tensor(self.data @ other.data, (self, other), "@")

        def _backward():
            self.grad += unbroadcast(out.grad @ other.data.swapaxes(-1, -2), self.data.shape)
            other.grad += unbroadcast(self.data.swapaxes(-1, -2) @ out.grad, other.data.shape)

        out._backward = _backward
        return out

    def __getitem__(self, index):
        index = safe_index(index)  # a guard
        out = Tensor(self.data[index], (self,), "[]")

        def _backward():
            np.add.at(self.grad, index, out.grad)

        out._backward = _backward
        return out

    def reshape(self, *shape):
        out = Tensor(self.data.reshape(*shape), (self,), "reshape")

        def _backward():
            self.grad += out.grad.reshape(self.data.shape)

        out._backward = _backward
        return out

    def transpose(self, a, b):
        out = Tensor(self.data.swapaxes(a, b), (self,), "transpose")

        def _backward():
            self.grad += out.grad.swapaxes(a, b)

        out._backward = _backward
        return out

    def __pow__(self, n):
        return elementwise(self, f"**{n}", self.data**n, n * self.data ** (n - 1) if n else 0)

    def exp(self):
        grown = np.exp(self.data)
        return elementwise(self, "exp", grown, grown)

    def log(self):
        return elementwise(self, "log", np.log(self.data), 1 / self.data)

    def tanh(self):
        t = np.tanh(self.data)
        return elementwise(self, "tanh", t, 1 - t**2)

    def relu(self):
        return elementwise(self, "relu", np.maximum(self.data, 0), self.data > 0)

    def __neg__(self):
        return self * -1

    def __sub__(self, other):
        return self + other * -1.0

    def __truediv__(self, other):
        return self * other**-1.0

    def __radd__(self, other):
        return self + other

    def __rmul__(self, other):
        return self * other

    def __rsub__(self, other):
        return -self + other


def unbroadcast(grad, shape):
    while grad.ndim > len(shape):
        grad = grad.sum(axis=0)
    for axis, size in enumerate(shape):
        if size == 1:
            grad = grad.sum(axis=axis, keepdims=True)
    return grad


def tensor_gradcheck(f, arrays):
    h = 1e-6
    leaves = [Tensor(array) for array in arrays]
    out = f(*leaves)
    upstream = np.random.default_rng(0).uniform(1, 2, out.data.shape)
    (out * upstream).sum().backward()

    def root_after(i, index, nudge):
        copies = [np.array(array, dtype=float) for array in arrays]
        copies[i][index] += nudge
        return (f(*map(Tensor, copies)).data * upstream).sum()

    for i, leaf in enumerate(leaves):
        slopes = np.zeros(leaf.data.shape)
        for index in np.ndindex(slopes.shape):
            slopes[index] = (root_after(i, index, h) - root_after(i, index, -h)) / (2 * h)
        if np.shape(leaf.grad) != slopes.shape or not np.allclose(leaf.grad, slopes, atol=1e-4):
            return False
    return True
