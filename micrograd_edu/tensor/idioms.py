"""What a PyTorch user types gives PyTorch's result, or an error. No calculus here.

The functions that take `self` are methods of `Tensor`. The engine imports this module, so here
a tensor's type is `Any`.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from numbers import Integral, Number
from typing import Any, ClassVar, NamedTuple, TypeVar, cast

import numpy as np

from micrograd_edu.plumbing.nodes import is_node, is_tensor
from micrograd_edu.tensor.shapes import Array, Shape, check_one_axis

__all__ = ["no_grad"]

Function = TypeVar("Function", bound=Callable[..., Any])

recording = ContextVar("recording", default=True)


@contextmanager
def no_grad() -> Iterator[None]:
    """Compute without a graph. Inside, `p -= step` changes `p` itself."""
    token = recording.set(False)
    try:
        yield
    finally:
        recording.reset(token)


def takes_dim(function: Function) -> Function:
    """Let `axis` and `keepdims` also go by PyTorch's names, `dim` and `keepdim`."""

    @wraps(function)
    def renaming(*args: Any, **options: Any) -> Any:
        if isinstance(options.get("dim"), (tuple, list)) and not options["dim"]:
            raise ValueError(
                "An empty dim is every axis to PyTorch's sum, and none to NumPy's. "
                "Write dim=None for every axis, or axis=() for none."
            )
        for theirs, ours in ("dim", "axis"), ("keepdim", "keepdims"):
            if theirs in options:
                if ours in options:
                    raise TypeError(f"{theirs} and {ours} mean the same. Give one of them.")
                options[ours] = options.pop(theirs)
        return function(*args, **options)

    return cast(Function, renaming)


# Masks and positions are NumPy arrays, since a Tensor holds only floats.


class Plain(np.ndarray[Any, Any]):
    """A NumPy array that also knows the calls in `(x.argmax(1) == y).float().mean()`."""

    tensor_class: ClassVar[type]  # given by the engine

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if array.ndim == 0 else array.view(Plain)

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(
                f"A truth test needs one element, but this mask has shape {self.shape}. Use any() "
                "or all(). To find a tensor in a list, write any(t is item for item in items)."
            )
        return super().__bool__()

    def transpose(self, *axes: Any) -> Any:
        return self.swapaxes(*axes) if len(axes) == 2 else super().transpose(*axes)

    def float(self) -> Any:
        return self.tensor_class(self)

    def long(self) -> Array:
        return self.astype(int)

    def numpy(self) -> Array:
        return np.asarray(self)


def plain(array: Any) -> Any:
    """Return a mask or positions as a `Plain` array. A single one stays NumPy's scalar."""
    return array.view(Plain) if isinstance(array, np.ndarray) else array


def eq(self: Any, other: Any) -> Any:
    """Return a mask of the equal elements."""
    return plain(self.data == self._partner("==", other).data)


def equals(self: Any, other: Any) -> Any:
    """`==` gives a mask. Sets and dicts go by identity all the same, since hashes do."""
    return eq(self, other) if _holds_numbers(other) else NotImplemented


def differs(self: Any, other: Any) -> Any:
    return ~eq(self, other) if _holds_numbers(other) else NotImplemented


def contains(self: Any, element: Any) -> bool:
    return bool(eq(self, element).any())


def _holds_numbers(thing: object) -> bool:
    return is_node(thing) or isinstance(thing, (Number, np.generic, np.ndarray, list, tuple, range))


def numpy_function(self: Any, function: Any, types: Any, args: Any, options: Any) -> Any:
    """NumPy may ask for a tensor's shape. Its other functions know nothing of the graph."""
    if function in (np.shape, np.ndim, np.size) and args:
        return function(self.data, *args[1:], **options)
    raise TypeError(
        f"np.{function.__name__}() would cut a Tensor off from its graph. "
        "Use the tensor's own method, or pass its .data for the numbers alone."
    )


def check_index(tensor: Any, index: Any) -> None:
    """Refuse an index that cannot be read, or that NumPy and PyTorch read differently."""
    parts = index if isinstance(index, tuple) else (index,)
    if any(is_tensor(part) for part in parts):
        raise TypeError(
            "A Tensor holds only floats, so it cannot say whether it is a mask or positions. "
            "Index with t.long() for positions, or with t != 0 for a mask."
        )
    if len(parts) > 2 and _moves_axes(parts):
        raise IndexError(
            "With a slice between a whole number and a list, NumPy and PyTorch put the axes in "
            "different orders. Index in two steps, as in t[0][:, [1, 2]]."
        )
    if isinstance(index, Integral) and hasattr(tensor, "_pair_in_pytorch"):
        name = tensor._pair_in_pytorch
        raise IndexError(
            f"{name}(1) is the values in NumPy, but a pair of values and indices in PyTorch. Say "
            f"which you are indexing or unpacking: {name}(axis=...), or {name}(dim=...) for a pair."
        )


def _moves_axes(parts: tuple[Any, ...]) -> bool:
    """Tell whether NumPy moves the lists' axis to the front, and PyTorch leaves it in place."""
    kinds = "".join(
        "l" if np.ndim(part) else "n" if isinstance(part, (Integral, np.ndarray)) else ":"
        for part in parts
    )
    # PyTorch takes the whole numbers out first. To NumPy they are lists too.
    stays = re.fullmatch(":+l+:*", kinds.replace("n", ""))
    return bool(stays and re.search("[nl]:+[nl]", kinds))


# The largest and the smallest.


class Extremes(NamedTuple):
    values: Any
    indices: Array


def gives_indices(reduce: Function) -> Function:
    """Let `max` or `min`, when it is asked with `dim=`, give PyTorch's values and indices."""
    values_alone: Callable[..., Any] = takes_dim(reduce)

    @wraps(reduce)
    def extremes(self: Any, *args: Any, **options: Any) -> Any:
        if options.get("dim") is None and not (args and "keepdim" in options):
            out = values_alone(self, *args, **options)
            if args and out.ndim:
                out._pair_in_pytorch = reduce.__name__
            return out
        return pair(self, *args, **options)

    @takes_dim
    def pair(self: Any, axis: int, keepdims: bool = False) -> Extremes:
        axis = check_one_axis(self.shape, axis)
        at = getattr(self.data, f"arg{reduce.__name__}")(axis, keepdims=True)
        index = list(np.indices(at.shape, sparse=True))
        index[axis] = at
        values = self[tuple(index)]  # of several equal winners, the first takes the gradient
        if keepdims:
            return Extremes(values, plain(at))
        return Extremes(values.squeeze(axis), plain(at.squeeze(axis)))

    return cast(Function, extremes)


@takes_dim
def argmax(self: Any, axis: int | None = None, keepdims: bool = False) -> Any:
    """Return the position of the largest element along `axis`, or among all."""
    return plain(np.argmax(self.data, axis, keepdims=keepdims))


@takes_dim
def argmin(self: Any, axis: int | None = None, keepdims: bool = False) -> Any:
    """Return the position of the smallest element along `axis`, or among all."""
    return plain(np.argmin(self.data, axis, keepdims=keepdims))


# Gradients.


def requires_grad_(self: Any, requires_grad: bool = True) -> Any:
    """Set `requires_grad`, and return the tensor."""
    self.requires_grad = bool(requires_grad)
    return self


def check_retain_graph(retain_graph: object) -> None:
    if retain_graph is not None and not isinstance(retain_graph, (Integral, np.bool_)):
        raise TypeError(
            "backward() takes no gradient: its argument is retain_graph, True or False. "
            "For PyTorch's t.backward(gradient), write (t * gradient).sum().backward()."
        )


# Reading a tensor.


@takes_dim
def size(self: Any, axis: int | None = None) -> Shape | int:
    """Return the shape, or the size of one axis."""
    shape: Shape = self.shape
    return shape if axis is None else shape[check_one_axis(shape, axis)]


def numel(self: Any) -> int:
    """Return the number of elements."""
    return int(self.data.size)


def numpy(self: Any) -> Array:
    """Return `data`."""
    return cast(Array, self.data)


def tolist(self: Any) -> Any:
    """Return the numbers as nested lists."""
    return self.data.tolist()


def long(self: Any) -> Any:
    """Return the numbers without their fractions, as an array that can index a tensor."""
    return plain(self.data.astype(int))


def contiguous(self: Any) -> Any:
    """Return the tensor if its numbers lie row by row in memory, and otherwise a copy that does."""
    return self if self.data.flags.c_contiguous else self.clone(order="C")


def formatted(self: Any, spec: str) -> str:
    return format(self.item(), spec) if spec else repr(self)
