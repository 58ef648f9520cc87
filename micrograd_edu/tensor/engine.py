"""`Tensor`: an array that remembers how it was computed. Built in chapter 14.

Read `micrograd_edu/engine.py` first, since the recipe is the same. Here an operation states its
result and, for each input, a rule: (local slope) * (upstream gradient). `operation` turns the
rules into the node's `_backward`, so that what arrays add to the recipe is written only once.

You can skip `idioms` and `changes`, which serve people who come from PyTorch, and `memory`.
They hold no calculus.
"""

from __future__ import annotations

import copy
import math
import weakref
from collections.abc import Callable, Iterator, Sequence
from numbers import Real
from typing import Any, Literal, NoReturn, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from micrograd_edu.graph import (
    no_backward,
    refuse_copy,
    refuse_released,
    release,
    topological_order,
)
from micrograd_edu.tensor import changes, idioms, memory
from micrograd_edu.tensor.shapes import (
    Array,
    Shape,
    add_up,
    check_axis,
    check_broadcast,
    check_matmul,
    check_one_axis,
    largest,
    spread,
    unbroadcast,
)

__all__ = ["Tensor", "operation"]

Operand: TypeAlias = "Tensor | ArrayLike"
Rule = Callable[[Array], Array]  # from the result's gradient to one input's share of it


def operation(op: str, data: ArrayLike, *rules: tuple[Tensor, Rule]) -> Tensor:
    """Return `data` as a graph node named `op`, given an `(input, rule)` pair for each input."""
    out = Tensor.__new__(Tensor)  # not Tensor(data), which would copy the array
    out.data = data = np.asarray(data, float)
    out._grad, out._grad_is_own, out.label, out._users = None, True, "", {}
    out._prev, out._op, out._requires_grad, out._backward = (), op, False, no_backward
    if rules and _shows_numbers_of(data, rules[0][0].data):
        changes.note_view(out, rules[0][0])
    if not idioms.recording.get():  # it is, except under no_grad()
        return out
    # A weak reference makes no cycle, so the arrays of a graph that never sees backward() are
    # freed with it, instead of piling up until the garbage collector comes by.
    result, needed = weakref.ref(out), []
    for node, rule in rules:
        out._prev += (node,)
        node._users[id(out)] = result
        needed.append(rule if node._requires_grad else None)
    if any(needed):
        out._requires_grad = True
        out._backward = backward = _Backward()
        backward.node, backward.rules = result, needed
        backward.snapshots = () if op in changes.READ_NO_INPUT else changes.snapshots(out)
    return out


class _Backward:
    """Calling it adds each input's share of a node's gradient to that input's `grad`."""

    __slots__ = ("node", "rules", "snapshots")
    node: Any
    rules: list[Rule | None]
    snapshots: Sequence[tuple[int, changes.Snapshot]]

    def __call__(self) -> None:
        out = self.node()
        upstream, out._grad_is_own = out._grad, False
        for node, rule in zip(out._prev, self.rules):
            if rule is None or not node._requires_grad:
                continue
            share = np.asarray(rule(upstream))
            if share.shape != node.data.shape:
                share = unbroadcast(share, node.data.shape)
            node._grad = share if node._grad is None else np.asarray(node._grad + share)
            node._grad_is_own = False


class Tensor(changes.Changeable):
    """An array in a computation graph, and the slope of the final result for each element.

    `data` is copied, as float64. Only a tensor with `requires_grad`, or one computed from such a
    tensor, is given a `grad`.
    """

    __array_ufunc__ = None  # asks NumPy to leave `array * tensor` to our __rmul__
    _frozen = False  # it has required a gradient, and so stays one of its model's parameters

    def __init__(self, data: ArrayLike, requires_grad: bool = False, *, label: str = "") -> None:
        if not isinstance(requires_grad, (bool, np.bool_)):
            raise TypeError(
                f"requires_grad is True or False, not {requires_grad!r}. "
                "Put several numbers in one list, as in Tensor([1, 2])."
            )
        self.data = _as_array(data)
        self.grad = None
        self._requires_grad = bool(requires_grad)
        self.label = label
        self._prev: tuple[Tensor, ...] = ()  # the inputs, in operand order
        self._op, self._users = "", {}
        self._backward: Callable[[], None] = no_backward

    def __repr__(self) -> str:
        numbers = np.array2string(np.asarray(self.data), separator=", ", prefix="Tensor(")
        return f"Tensor({numbers}{', requires_grad=True' if self.requires_grad else ''})"

    @property
    def grad(self) -> Array | None:
        """The gradient. A pass hands arrays on without copying, so the first to read one copies."""
        if self._grad is not None and not self._grad_is_own:
            self.grad = self._grad.copy()
        return self._grad

    @grad.setter
    def grad(self, grad: Array | None) -> None:
        self._grad: Array | None = grad
        self._grad_is_own = True

    @property
    def requires_grad(self) -> bool:
        """Whether a backward pass gives this tensor a `grad`. On a leaf, you can set it."""
        return self._requires_grad

    @requires_grad.setter
    def requires_grad(self, wanted: bool) -> None:
        if not wanted and not self.is_leaf:
            raise RuntimeError("Only a leaf can be frozen. To stop the gradient here, detach().")
        self._frozen = not wanted and (self._frozen or self._requires_grad)
        self._requires_grad = bool(wanted)

    @property
    def shape(self) -> Shape:
        """The size of each axis."""
        return self.data.shape

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return self.data.ndim

    @property
    def is_leaf(self) -> bool:
        """True where a backward pass ends: nothing before this tensor required a gradient."""
        return self._backward is no_backward

    def backward(self, retain_graph: bool = False) -> None:
        """Add the slopes of this one number to the `grad` of each leaf that requires them.

        The pass releases the graph, and a second one is refused, unless `retain_graph` is true.
        """
        idioms.check_retain_graph(retain_graph)
        self._require_one_number("backward()")
        if not self.requires_grad:
            raise RuntimeError(
                "Nothing that this tensor was computed from requires a gradient. "
                "Create the inputs with Tensor(..., requires_grad=True)."
            )
        inner = [node for node in topological_order(self) if node._backward is not no_backward]
        refuse_released(inner)
        changes.refuse_changed(inner)
        for node in inner:
            node._grad = None  # what an earlier pass left here must not flow down again
        self.grad = np.full(self.shape, 1.0 if self.grad is None else self.grad + 1.0)
        with np.errstate(all="ignore"):  # an infinite slope must not stop the pass half-way
            for node in reversed(inner):
                if node._grad is not None:
                    node._backward()
        if not retain_graph:
            release(inner)
        memory.keep_last_gradient(inner)

    def detach(self) -> Tensor:
        """Return a copy of the numbers as a new leaf, through which no gradient flows back."""
        out = Tensor(self.data, label=self.label)
        out._original = weakref.ref(self)
        return out

    def clone(self, *, order: Literal["K", "C"] = "K") -> Tensor:
        """Return a copy that stays in the graph, laid out in memory as `order` tells NumPy."""
        return operation("clone", self.data.copy(order), (self, lambda grad: grad))

    def item(self) -> float:
        """Return the only element as a Python float."""
        self._require_one_number("item()")
        return float(self.data.item())

    # Arithmetic, element by element, with the slopes of Value. `operation` undoes broadcasting.

    def __add__(self, other: Operand) -> Tensor:
        other = self._partner("+", other)
        a, b = self.data, other.data
        return operation("+", a + b, (self, lambda grad: grad), (other, lambda grad: grad))

    def __sub__(self, other: Operand) -> Tensor:
        other = self._partner("-", other)
        a, b = self.data, other.data
        return operation("-", a - b, (self, lambda grad: grad), (other, lambda grad: -grad))

    def __mul__(self, other: Operand) -> Tensor:
        other = self._partner("*", other)
        a, b = self.data, other.data
        return operation("*", a * b, (self, lambda grad: b * grad), (other, lambda grad: a * grad))

    def __truediv__(self, other: Operand) -> Tensor:
        other = self._partner("/", other)
        a, b = self.data, other.data
        y = a / b
        return operation("/", y, (self, lambda grad: grad / b), (other, lambda grad: y / -b * grad))

    def __pow__(self, other: Operand) -> Tensor:
        other = self._partner("**", other)
        x, n = self.data, other.data
        y = x**n
        return operation(
            "**",
            y,
            # x ** 0 stays put as x moves, and so does 0 ** n as n moves: slope 0, and not nan.
            (self, lambda grad: n * x ** np.where(n == 0, 0, n - 1) * grad),
            (other, lambda grad: np.log(np.where(x == 0, 1, x)) * y * grad),
        )

    def __neg__(self) -> Tensor:
        return self * -1

    def __matmul__(self, other: Operand) -> Tensor:
        other = as_tensor(other)
        check_matmul(self.shape, other.shape)
        if self.ndim > 2 and other.ndim == 2:
            return self._stack_times_matrix(other)
        # A vector counts as one row on the left, and as one column on the right.
        row, column = self.ndim == 1, other.ndim == 1
        a = self.data[None, :] if row else self.data
        b = other.data[:, None] if column else other.data
        y = a @ b
        return operation(
            "@",
            y.squeeze((-2,) * row + (-1,) * column),
            (self, lambda grad: grad.reshape(y.shape) @ b.mT),  # .mT transposes each matrix
            (other, lambda grad: (a.mT @ grad.reshape(y.shape)).squeeze((-1,) * column)),
        )

    def _stack_times_matrix(self, other: Tensor) -> Tensor:
        """Every row in the stack meets the same matrix, so one tall product does them all."""
        shape, b = self.shape, other.data
        a = self.data.reshape(math.prod(shape[:-1]), len(b))
        y = a @ b
        return operation(
            "@",
            y.reshape(*shape[:-1], b.shape[1]),
            (self, lambda grad: (grad.reshape(y.shape) @ b.T).reshape(shape)),
            (other, lambda grad: a.T @ grad.reshape(y.shape)),
        )

    # Python tries these when a number or an array is on the left, as in 2 * a.

    def __radd__(self, other: ArrayLike) -> Tensor:
        return as_tensor(other) + self

    def __rsub__(self, other: ArrayLike) -> Tensor:
        return as_tensor(other) - self

    def __rmul__(self, other: ArrayLike) -> Tensor:
        return as_tensor(other) * self

    def __rtruediv__(self, other: ArrayLike) -> Tensor:
        return as_tensor(other) / self

    def __rpow__(self, other: ArrayLike) -> Tensor:
        return as_tensor(other) ** self

    def __rmatmul__(self, other: ArrayLike) -> Tensor:
        return as_tensor(other) @ self

    # Functions of each element.

    def tanh(self) -> Tensor:
        """Squash into the range -1 to 1."""
        y = np.tanh(self.data)
        return operation("tanh", y, (self, lambda grad: (1 - y * y) * grad))

    def sigmoid(self) -> Tensor:
        """Squash into the range 0 to 1."""
        small = np.exp(-abs(self.data))  # at most 1, so it cannot overflow
        y = np.where(self.data >= 0, 1, small) / (1 + small)
        return operation("sigmoid", y, (self, lambda grad: y * (1 - y) * grad))

    def relu(self) -> Tensor:
        """Keep the positive numbers, and turn the others into 0."""
        y = self.data.clip(0.0, np.inf)  # several times quicker than np.maximum with a number
        return operation("relu", y, (self, lambda grad: _only_where(y > 0, grad)))

    def exp(self) -> Tensor:
        """Raise e to each element."""
        y = np.exp(self.data)
        return operation("exp", y, (self, lambda grad: y * grad))

    def log(self) -> Tensor:
        """Take the natural logarithm."""
        x = self.data
        return operation("log", np.log(x), (self, lambda grad: grad / x))

    def sqrt(self) -> Tensor:
        """Take the square root."""
        y = np.sqrt(self.data)
        return operation("sqrt", y, (self, lambda grad: grad / (2 * y)))

    def abs(self) -> Tensor:
        """Drop the signs. The slope at 0 is 0."""
        x = self.data
        return operation("abs", np.abs(x), (self, lambda grad: np.sign(x) * grad))

    __abs__ = abs

    def masked_fill(self, mask: Operand, value: Tensor | float) -> Tensor:
        """Put `value` wherever `mask` is true. What it replaces gets no gradient."""
        hidden = self._partner("masked by", mask).data != 0
        rules = [(self, lambda grad: np.where(hidden, 0.0, grad))]
        if isinstance(value, Tensor):
            rules.append((value, lambda grad: np.where(hidden, grad, 0.0)))
        return operation("masked_fill", np.where(hidden, float(value), self.data), *rules)

    # Reductions: many elements become one, so one gradient is spread back over many.

    @idioms.takes_dim
    def sum(self, axis: int | Shape | None = None, keepdims: bool = False) -> Tensor:
        """Add up along `axis`, or everything. `keepdims` leaves that axis in place, with size 1."""
        x, axes = self.data, check_axis(self.shape, axis)
        y = add_up(x, axes)
        return operation(
            "sum",
            y if keepdims else y.squeeze(axes),
            (self, lambda grad: spread(grad.reshape(y.shape), x.shape)),
        )

    @idioms.takes_dim
    def mean(self, axis: int | Shape | None = None, keepdims: bool = False) -> Tensor:
        """Average along `axis`, or everything."""
        x, axes = self.data, check_axis(self.shape, axis)
        count = math.prod([x.shape[i] for i in axes])
        y = add_up(x, axes) / count
        return operation(
            "mean",
            y if keepdims else y.squeeze(axes),
            (self, lambda grad: spread(grad.reshape(y.shape) / count, x.shape)),
        )

    @idioms.gives_indices
    def max(self, axis: int | Shape | None = None, keepdims: bool = False) -> Tensor:
        """Take the largest along `axis`, or of everything. Ties share the gradient equally."""
        x, axes = self.data, check_axis(self.shape, axis)
        y = largest(x, axes)

        def rule(grad: Array) -> Array:
            winners = x == y
            return _only_where(winners, grad.reshape(y.shape) / winners.sum(axes, keepdims=True))

        return operation("max", y if keepdims else y.squeeze(axes), (self, rule))

    @idioms.gives_indices
    def min(self, axis: int | Shape | None = None, keepdims: bool = False) -> Tensor:
        """Take the smallest along `axis`, or of everything."""
        return -(-self).max(axis=axis, keepdims=keepdims)

    @idioms.takes_dim
    def var(
        self,
        axis: int | Shape | None = None,
        unbiased: bool = True,
        keepdims: bool = False,
        *,
        correction: float | None = None,
    ) -> Tensor:
        """Return the variance. As in PyTorch, and unlike NumPy, it divides by n - 1 unless told."""
        if isinstance(axis, bool):
            raise TypeError(f"The first argument is the axis. Write unbiased={axis}.")
        count = math.prod(self.shape[i] for i in check_axis(self.shape, axis))
        centred = self - self.mean(axis, keepdims=True)
        freedom = count - (unbiased if correction is None else correction)
        return (centred * centred).sum(axis, keepdims) / max(freedom, 0)

    def std(self, *args: Any, **options: Any) -> Tensor:
        """Return the standard deviation: the root of `var`, whose arguments it takes."""
        variance = self.var(*args, **options)
        return variance.masked_fill(variance.data == 0, 0.0).sqrt()  # no spread: slope 0, not nan

    # From scores to probabilities. Shifting all scores alike changes nothing, and with the largest
    # at 0, exp cannot overflow.

    @idioms.takes_dim
    def softmax(self, axis: int = -1) -> Tensor:
        """Turn scores into probabilities that add up to 1 along `axis`."""
        axes = check_axis(self.shape, axis)
        y = np.exp(self.data - largest(self.data, axes))
        y /= add_up(y, axes)
        return operation("softmax", y, (self, lambda g: y * (g - add_up(y * g, axes))))

    @idioms.takes_dim
    def log_softmax(self, axis: int = -1) -> Tensor:
        """Return the logarithm of `softmax`, which stays exact where a probability rounds to 0."""
        shifted = self - largest(self.data, check_axis(self.shape, axis))
        return shifted - shifted.exp().sum(axis, keepdims=True).log()

    # Rearranging: each element's gradient goes back to where the element came from.

    def reshape(self, *shape: int | Shape) -> Tensor:
        """Lay the same elements out in a new shape. One size may be -1, for "whatever fits"."""
        x = self.data
        wanted: Any = shape[0] if len(shape) == 1 else shape
        try:
            y = x.reshape(wanted)
        except ValueError:
            raise ValueError(
                f"Cannot reshape {x.shape} into {wanted}. The sizes must multiply to {x.size}."
            ) from None
        return operation("reshape", y, (self, lambda grad: grad.reshape(x.shape)))

    def transpose(self, dim0: int, dim1: int) -> Tensor:
        """Swap two axes. `transpose(-2, -1)` transposes each matrix in a stack."""
        i, j = check_one_axis(self.shape, dim0), check_one_axis(self.shape, dim1)
        y = self.data.swapaxes(i, j)
        return operation("transpose", y, (self, lambda grad: grad.swapaxes(i, j)))

    @property
    def mT(self) -> Tensor:
        """Each matrix in a stack, transposed."""
        return self.transpose(-2, -1)

    @property
    def T(self) -> Tensor:
        """The transpose: the axes in reverse order."""
        return operation("T", self.data.T, (self, lambda grad: grad.T))

    def permute(self, *axes: Any) -> Tensor:
        """Put the axes in the given order."""
        order = check_axis(self.shape, axes[0] if len(axes) == 1 else axes)
        if len(order) != self.ndim:
            raise ValueError(f"Shape {self.shape} has {self.ndim} axes. Name each of them once.")
        back = np.argsort(order)
        return operation(
            "permute", self.data.transpose(order), (self, lambda grad: grad.transpose(back))
        )

    def flatten(self, start_dim: int = 0, end_dim: int = -1) -> Tensor:
        """Merge the axes from `start_dim` to `end_dim`. By default, lay all elements in one row."""
        shape = self.shape or (1,)
        start, end = check_one_axis(shape, start_dim), check_one_axis(shape, end_dim) + 1
        if start >= end:
            raise ValueError(f"Axis {start_dim} comes after axis {end_dim}. Swap them.")
        return self.reshape(*shape[:start], math.prod(shape[start:end]), *shape[end:])

    @idioms.takes_dim
    def squeeze(self, axis: int | Shape | None = None) -> Tensor:
        """Drop `axis`, or every axis, if its size is 1."""
        axes = check_axis(self.shape, axis)
        return self.reshape(tuple(n for i, n in enumerate(self.shape) if n != 1 or i not in axes))

    @idioms.takes_dim
    def unsqueeze(self, axis: int) -> Tensor:
        """Add an axis of size 1, which becomes axis number `axis`."""
        at = check_one_axis((*self.shape, 1), axis)
        return self.reshape(*self.shape[:at], 1, *self.shape[at:])

    def __getitem__(self, index: Any) -> Tensor:
        idioms.check_index(self, index)
        x, index = self.data, copy.deepcopy(index)  # the caller may reshuffle its indices later
        try:
            y = x[index]
        except IndexError as error:
            raise IndexError(f"This index does not fit shape {x.shape}: {error}") from None

        def rule(grad: Array) -> Array:
            # bincount adds up by place, where share[index] += grad would count a repeat only once.
            places = np.arange(x.size).reshape(x.shape)[index]
            share = np.bincount(places.ravel(), weights=grad.ravel(), minlength=x.size)
            return share.astype(float, copy=False).reshape(x.shape)

        out = operation("index", y, (self, rule))
        if not isinstance(y, np.ndarray):  # NumPy copies one element, but `e *= 2` must reach it
            out._element = changes.view_at(x, index)
            changes.note_view(out, self)
        return out

    def __setitem__(self, index: Any, value: Operand) -> None:
        changes.check_change(self, "p[index] = ...")
        idioms.check_index(self, index)
        value = as_tensor(value)
        if idioms.recording.get() and (self.requires_grad or value.requires_grad):
            changes.give_node(self, self._assigned(index, value))
        else:
            changes.overwrite(self, index, value.data)

    def _assigned(self, index: Any, value: Tensor) -> Tensor:
        """Pick each element from the old numbers or, at `index`, from those of `value`."""
        x, new = self.data, value.data
        places = np.arange(x.size).reshape(x.shape)
        places[index] = x.size + np.arange(new.size).reshape(new.shape)

        def shares(grad: Array) -> Array:
            return np.bincount(places.ravel(), weights=grad.ravel(), minlength=x.size + new.size)

        return operation(
            "assign",
            np.append(x, new)[places],
            (self, lambda grad: shares(grad)[: x.size].reshape(x.shape)),
            (value, lambda grad: shares(grad)[x.size :].reshape(new.shape)),
        )

    # The rest holds no calculus. Comparing gives a mask, which is a NumPy array.

    def __lt__(self, other: Operand) -> Any:
        return idioms.plain(self.data < self._partner("<", other).data)

    def __le__(self, other: Operand) -> Any:
        return idioms.plain(self.data <= self._partner("<=", other).data)

    def __gt__(self, other: Operand) -> Any:
        return idioms.plain(self.data > self._partner(">", other).data)

    def __ge__(self, other: Operand) -> Any:
        return idioms.plain(self.data >= self._partner(">=", other).data)

    def __bool__(self) -> bool:
        self._require_one_number("A truth test")
        return bool(self.data)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("A tensor of shape () has no rows. Read its number with item().")
        return self.shape[0]

    def __iter__(self) -> Iterator[Tensor]:
        return (self[i] for i in range(len(self)))

    def __array__(self, *args: object, **options: object) -> NoReturn:
        raise TypeError(
            "Turning a Tensor into an array would cut it off from its graph. "
            "Use its .data for the numbers, or detach() for a new leaf."
        )

    def __getstate__(self) -> object:
        if not self.is_leaf:
            refuse_copy(self)
        unsaved = ("_grad", "_grad_is_own", "_requires_grad", "_users", *changes.NOTES)
        kept = {name: x for name, x in vars(self).items() if name not in unsaved}
        public = {"data": self.data, "grad": copy.copy(self.grad)}
        return kept | public | {"requires_grad": self.requires_grad, "_prev": (), "_op": ""}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._users = {}
        for name, held in state.items():
            setattr(self, "_requires_grad" if name == "requires_grad" else name, held)

    def _partner(self, op: str, other: Operand) -> Tensor:
        other = as_tensor(other)
        if self.data.shape != other.data.shape:
            check_broadcast(self.data.shape, op, other.data.shape)
        return other

    def _require_one_number(self, action: str) -> None:
        if self.data.size != 1:
            raise ValueError(
                f"{action} needs one number, shape (), but this tensor has shape {self.shape}. "
                "Reduce it with sum() or mean(), or pick one element."
            )

    # PyTorch's habits.

    view, pow, matmul, __float__ = reshape, __pow__, __matmul__, item
    eq, __eq__, __ne__ = idioms.eq, idioms.equals, idioms.differs
    __hash__, __contains__, __format__ = object.__hash__, idioms.contains, idioms.formatted
    argmax, argmin, size, numel = idioms.argmax, idioms.argmin, idioms.size, idioms.numel
    numpy, tolist, long, contiguous = idioms.numpy, idioms.tolist, idioms.long, idioms.contiguous
    requires_grad_, __array_function__ = idioms.requires_grad_, idioms.numpy_function
    __iadd__, __isub__ = changes.in_place("+=", "__add__"), changes.in_place("-=", "__sub__")
    __imul__, __ipow__ = changes.in_place("*=", "__mul__"), changes.in_place("**=", "__pow__")
    __itruediv__ = changes.in_place("/=", "__truediv__")
    __imatmul__ = changes.in_place("@=", "__matmul__")


idioms.Plain.tensor_class = Tensor


def as_tensor(thing: Operand) -> Tensor:
    """Wrap a number or an array as a constant, and leave a tensor as it is."""
    return thing if isinstance(thing, Tensor) else Tensor(thing)


def _as_array(data: ArrayLike) -> Array:
    try:
        array = np.asarray(data)
    except ValueError:
        raise ValueError("These rows differ in length. Give a Tensor rows of one length.") from None
    if array.dtype.kind not in "biuf":  # booleans, integers with or without sign, floats
        for item in array.ravel().tolist():
            if not isinstance(item, Real):
                raise TypeError(
                    f"A Tensor holds real numbers, not a {type(item).__name__}. Pass a number, "
                    "nested lists of numbers or an array; from a Value, take its .data."
                )
    return array.astype(float)


def _shows_numbers_of(view: Array, array: Array) -> bool:
    owner = view.base
    return view is array or (owner is not None and (owner is array or owner is array.base))


def _only_where(mask: Array, grad: Array) -> Array:
    # Multiplying is several times quicker than np.where, but would turn 0 * inf into nan.
    # The dot product is the quickest way to learn that every element is finite.
    return mask * grad if math.isfinite(np.vdot(grad, grad)) else np.where(mask, grad, 0.0)
