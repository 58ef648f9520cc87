"""Exercises of chapter 14: the array engine."""

# In a solution, names such as `Tensor` and `unbroadcast` mean the engine's pieces.
# A stub's lines are as long as in `taught`, since the cell shows them without their indentation.
# ruff: noqa: F821, E501
# mypy: disable-error-code="name-defined"

from collections.abc import Iterator
from copy import copy, deepcopy
from functools import partial
from itertools import combinations
from typing import Any, NoReturn

import numpy as np

from micrograd_edu.checking import Spec, Wrong, cell
from micrograd_edu.checking.array_rules import Case, counting, judge_rules
from micrograd_edu.checking.arrays import as_array, is_loss, leaf, same, shown
from micrograd_edu.checking.gradients import judge_gradients, tensor_from
from micrograd_edu.checking.guards import guard_missing, judge_guards, raises
from micrograd_edu.checking.rebinding import with_methods
from micrograd_edu.checking.slips import Slip, compare
from micrograd_edu.mistakes import Mistake
from micrograd_edu.runtime.i18n import N_, _


def _holds_floats(thing: Any) -> bool:
    return isinstance(thing, np.ndarray) and thing.dtype == float


class WriteTensor(Spec):
    difficulty, minutes = 2, 10
    builds, nodes = ("Tensor",), "Tensor"
    hints = (
        N_("Start from `Value`: `my.show()` in chapter 05 has its `__init__` and `backward`."),
        N_("`np.asarray(data, dtype=float)` makes the data, and `self.data.shape` is its shape."),
        N_(
            "Seed the root with `np.ones`. Go through `reversed(topological_order(self))`, call "
            "each `_backward`, and end with `self.release()`."
        ),
        N_("In `release`, set `node._backward = spent` wherever `node._prev` is not empty."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        for data in [[1, 2, 3], [4, 5, 6]], np.array([1, 2]), 3:
            self._try_a_leaf(answer(data), np.array(data, dtype=float))
        if np.shares_memory(answer(array := np.ones(2)).data, array):
            message = _(
                "The tensor shares its numbers with the array that it was given, so changing one "
                "changes the other. With no inputs, keep a `.copy()` of it."
            )
            raise Wrong(Mistake.SHARED_OBJECT, message)
        a, b = answer([1.0]), answer([2.0], label="b")
        out = answer([3.0], (a, b), "+")
        kept = [getattr(out, "_op", None), getattr(b, "label", None)]
        if kept != ["+", "b"] or [*map(id, getattr(out, "_prev", ()))] != [id(a), id(b)]:
            message = _(
                "Keep `inputs` in `_prev`, as a tuple, `op` in `_op` and `label` in `label`."
            )
            raise Wrong(Mistake.INPUTS_NOT_RECORDED, message)
        if getattr(answer, "__array_ufunc__", True) is not None:
            message = _(
                "Keep the line `__array_ufunc__ = None`. Without it, `array * tensor` would give "
                "an array of tensors."
            )
            raise Wrong(Mistake.NOT_AS_ASKED, message)
        self._try_backward(answer)
        self._try_release(answer)
        self._try_guards(answer)

    def _try_a_leaf(self, node: Any, want: Any) -> None:
        if not (_holds_floats(node.data) and same(node.data, want)):
            message = _(
                "`data` must be an array of floats, whether it came as a number, a list or an "
                "array of integers. Integers could not take a small step."
            )
            raise Wrong(Mistake.INTEGER_ARRAY, message)
        if np.shares_memory(node.grad, node.data):
            message = _("`grad` and `data` are the very same array. Give `grad` one of its own.")
            raise Wrong(Mistake.SHARED_OBJECT, message)
        if not (_holds_floats(node.grad) and same(node.grad, np.zeros(want.shape))):
            message = _(
                "For data of shape {shape}, `grad` must start as an array of that shape, with the "
                "float 0.0 for each element."
            )
            raise Wrong(Mistake.GRAD_SHAPE, message.format(shape=want.shape))
        if not callable(getattr(node, "_backward", None)):
            message = _("A leaf needs a `_backward` too: a function that does nothing.")
            raise Wrong(Mistake.BACKWARD_NOT_SET, message)

    def _try_backward(self, answer: Any) -> None:
        first = answer([1.0, 2.0])
        for _pass in range(2):  # a parameter is a leaf of one graph after another
            middle = answer([3.0, 4.0], (first,))
            root, calls = answer([[5.0]], (first, middle)), list[str]()
            root._backward, middle._backward = (
                partial(calls.append, n) for n in ("root", "middle")
            )
            root.backward()
            if not (_holds_floats(root.grad) and same(root.grad, np.ones((1, 1)))):
                message = _("The root's `grad` must become an array of ones, in its data's shape.")
                raise Wrong(Mistake.ROOT_NOT_SEEDED, message)
            if calls != ["root", "middle"]:
                message = _(
                    "Call each node's `_backward` once, starting at the root. For a root and one "
                    "node in the middle, the calls were {calls}."
                )
                raise Wrong(Mistake.WRONG_ORDER, message.format(calls=calls))
            if raises(Exception, "leaf._backward()", {"leaf": first}):
                message = _(
                    "After one pass, a leaf's `_backward` can no longer be called. A parameter is "
                    "in the next graph too, so leave a function that does nothing."
                )
                raise Wrong(Mistake.BACKWARD_NOT_SET, message)
            self._see_spent("backward", root, middle)

    def _try_release(self, answer: Any) -> None:
        middle = answer([3.0, 4.0], (answer([1.0, 2.0]),))
        root = answer([5.0, 6.0], (middle,))
        if not hasattr(root, "release") or root.release() is not root.data:
            message = _("Give the class a method `release`, which ends by returning `self.data`.")
            raise Wrong(Mistake.NOT_AS_ASKED, message)
        self._see_spent("release", root, middle)

    def _see_spent(self, method: str, *nodes: Any) -> None:
        if not all(raises(RuntimeError, "node._backward()", {"node": node}) for node in nodes):
            message = _(
                "After `{method}()`, a node's `_backward` still runs without an error, so a second "
                "pass through it would give wrong gradients in silence. Every node that has "
                "inputs needs `spent` in place of its closure."
            )
            raise Wrong(Mistake.NOT_SPENT, message.format(method=method))

    def _try_guards(self, answer: Any) -> None:
        def operator(op: str) -> Any:
            return lambda a, b: answer(a.data + getattr(b, "data", b), (a,), op)

        ops = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "pow": "**", "matmul": "@"}
        methods = {f"__{name}__": operator(op) for name, op in ops.items()}
        tensor = with_methods(answer, **methods, __getitem__=lambda t, i: t.data[i])
        names = {"t": tensor([1.0, 2.0]), "Tensor": tensor, "deepcopy": deepcopy}
        judge_guards(ValueError, "Tensor([1, 2]).backward()", "Tensor([]).backward()", **names)
        lines = "t != 3", "t == t", "bool(t)", "np.argmax(t)", "t.requires_grad = False"
        judge_guards(TypeError, *lines, "t -= 1", "t -= Tensor(1)", "list(Tensor(1))", **names)
        stale = "out = Tensor(4, (Tensor(3, (t,)),)); t.data {}= 1; out.backward()"
        judge_guards(RuntimeError, *map(stale.format, "+-"), **names)
        judge_guards(RuntimeError, "deepcopy(Tensor(3, (t,))).backward()", **names)
        judge_guards(TypeError, "Tensor(None)", "Tensor(['1'])", **names)
        judge_guards(ValueError, "a = Tensor([1, 2]); a.data = np.ones(1); a.backward()", **names)
        old, new = names["t"].grad, copy(names["t"]).grad
        if new is old or not same(new, old):
            raise guard_missing("copy(t).grad += 1")
        inner = "g = h = Tensor(3, (t,)); "
        for code in [
            *(f"{inner}h {op}= 1; assert h._op == '{op}'; h + 1" for op in ops.values()),
            "x, y = t; t.requires_grad = True; deepcopy(Tensor(1)).backward()",
            "h = Tensor(np.ones(2)[:], (t,)); h += 1; Tensor(t.data[:], (t,)) + 1",
            "h = Tensor(1); h += Tensor(3, (t,))",
        ]:
            if raises(Exception, code, names):
                message = _("The guards refuse `{code}`, which is fine. Here they are, untouched:")
                raise Wrong(Mistake.GUARD_MISSING, message.format(code=code))
        again = (f"{inner}h {op}= 1; g + 1" for op in ops.values())
        judge_guards(RuntimeError, *again, f"{inner}h += 1; g.backward()", **names)
        judge_guards(ValueError, f"{inner}h += t", "h = Tensor([1, 2], (t,)); h += [[1]]", **names)
        view = "h = Tensor(t.data[:], (Tensor(t.data[:], (t,)),)); h += 1; t + 1"
        if np.shares_memory(answer(array := np.ones(2), (names["t"],)).data, array):
            judge_guards(RuntimeError, view, **names)

    # fmt: off
    @cell
    def stub(self):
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

        # Your part starts here.
        class MyTensor(Guards):
            __array_ufunc__ = None  # an array on the left leaves the operation to the tensor

            def __init__(self, data, inputs=(), op="", label=""):
                self._prev = tuple(inputs)
                self._seen = self._use(*self._prev)  # a guard
                raise NotImplementedError

            def __repr__(self):
                return f"Tensor({self.data})"

            def release(self):
                raise NotImplementedError

            def backward(self):
                self._check()  # a guard
                raise NotImplementedError

        return MyTensor
    # fmt: on


class ScaleRows(Spec):
    difficulty, minutes = 1, 3
    hints = (
        N_("Write the root out in full. Which of its six products contain the scale 2?"),
        N_("In each product, the local slope for the scale is the element of `table`. Add them."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        got, table = as_array(answer), np.array([[1, 2, 3], [4, 5, 6]])
        if same(got, table.sum(axis=1, keepdims=True)):
            return
        if same(got.ravel(), table.ravel()):
            message = _(
                "That is one gradient for each of the six uses. `scale` has two elements, so each "
                "must collect the gradients of its own uses."
            )
            raise Wrong(Mistake.NOT_UNBROADCAST, message)
        if same(got.ravel(), table.sum(axis=0)):
            message = _(
                "You summed down the columns. Each scale is copied across its row, so that is "
                "where its paths are."
            )
            raise Wrong(Mistake.WRONG_AXIS, message)
        if same(got.ravel(), table.sum(axis=1)):
            message = _(
                "The numbers are right, but have shape {shape}. A gradient has the shape of its "
                "data, here (2, 1): two rows with one number each."
            )
            raise Wrong(Mistake.GRAD_SHAPE, message.format(shape=got.shape))
        if same(got.ravel(), [3, 3]):
            message = _(
                "Three paths lead to each scale, but they do not bring 1 each. The operation is "
                "`*`, so the local slope is the other input."
            )
            raise Wrong(Mistake.WRONG_SLOPE, message)
        message = _(
            "The gradient is not {got}. Raise the first scale from 2 to 3: how much does the root "
            "grow?"
        )
        raise Wrong(Mistake.UNEXPLAINED, message.format(got=shown(got)))

    @cell
    def stub(self):
        scale_grad = ...
        return scale_grad

    @cell
    def solution(self):
        scale_grad = [[1 + 2 + 3], [4 + 5 + 6]]  # each scale is used across its row
        return scale_grad


class WriteUnbroadcast(Spec):
    difficulty, minutes = 3, 8
    builds, nodes = ("unbroadcast",), "Tensor"
    hints = (
        N_("Undo NumPy's two moves one after the other: first the added axes, then the stretched."),
        N_("Added axes are on the left. While `grad` has more axes than `shape`, sum axis 0 away."),
        N_("Then, for each axis whose size in `shape` is 1, sum along it with `keepdims=True`."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        # Square gradients first: there a wrong axis gives numbers, and not a crash.
        for big, shape in [
            *(((2, 2), shape) for shape in [(2, 2), (2,), (2, 1), (1, 2), ()]),
            *(((2, 3), shape) for shape in [(3,), (2, 1), (1, 1), (1,)]),
            *(((2, 3, 2), shape) for shape in [(2,), (3, 1), (1, 3, 1), (2, 1, 2)]),
            *(((2, 3, 4), shape) for shape in [(4,), (3, 1), (2, 1, 1)]),
            ((1, 3), (3,)),
            ((), ()),
        ]:
            self._try(answer, counting(big, 1, 1) ** 2, shape)

    def _try(self, answer: Any, grad: Any, shape: tuple[int, ...]) -> None:
        added = grad.ndim - len(shape)
        copied = tuple(axis for axis, size in enumerate((1,) * added + shape) if size == 1)
        got = as_array(answer(given := grad.copy(), shape))
        if not same(given, grad):
            message = _("You changed `grad` itself, which the other input still needs.")
            raise Wrong(Mistake.SHARED_OBJECT, message)
        slips = [
            (mistake, np.reshape(numbers, got.shape), why)
            for mistake, numbers, why in self._slips(grad, copied, added)
            if np.size(numbers) == got.size
        ]
        want = grad.sum(copied).reshape(shape)
        compare(f"unbroadcast(grad, {shape})", got, want, *slips, given={"grad": grad})

    def _slips(self, grad: Any, copied: tuple[int, ...], added: int) -> Iterator[Slip]:
        why = _("The sums are right. Added axes must go, and stretched ones stay at size 1.")
        yield Mistake.GRAD_SHAPE, grad.sum(copied), why
        why = _("That is the mean over the copies. Each copy is a path, and paths add.")
        yield Mistake.NOT_UNBROADCAST, grad.mean(copied), why
        why = _("That is the gradient of one copy. Each copy is a path, and paths add.")
        yield Mistake.NOT_UNBROADCAST, grad.min(copied), why  # the first copy's are the least
        for axes in (c for n in range(grad.ndim + 1) for c in combinations(range(grad.ndim), n)):
            if not set(axes) <= set(copied):
                why = _("It sums along an axis with no copies. Shapes line up from the right.")
                yield Mistake.WRONG_AXIS, grad.sum(axes), why
            elif set(range(added)) <= set(axes):
                why = _("An axis of size 1 was stretched, and has not been summed back.")
                yield Mistake.NOT_UNBROADCAST, grad.sum(axes), why
            else:
                why = _("An axis that NumPy added on the left is not summed. There can be several.")
                yield Mistake.NOT_UNBROADCAST, grad.sum(axes), why

    @cell
    def stub(self):
        def my_unbroadcast(grad, shape):
            raise NotImplementedError

        return my_unbroadcast


class AddAndMultiply(Spec):
    difficulty, minutes = 2, 6
    builds, nodes = ("Tensor.__add__", "Tensor.__mul__"), "Tensor"
    hints = (
        N_("Start from the `+` and `*` of chapter 06, with `Tensor` in place of `Value`."),
        N_("Multiply the local slope by `out.grad` first. The product has the shape of `out`."),
        N_("Then add `unbroadcast(product, self.data.shape)` to `self.grad`. `other` is alike."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        judge_rules(engine, answer, {"__add__": self._cases("+"), "__mul__": self._cases("*")})

    def _cases(self, op: str) -> list[Case]:
        pairs = ((2, 2), (2,)), ((2, 1), (2, 2)), ((2, 1), (3,)), ((), (2,)), ((3, 1), (2, 3, 4))
        return [
            Case(f"a {op} b", (2,), (2,)),
            *(Case(f"a {op} b", a, b) for a, b in pairs),
            *(Case(f"a {op} {other}", (2,)) for other in ("a", "3", "np.array([[2, 3], [5, 7]])")),
        ]

    @cell
    def stub(self):
        def my_add(self, other):
            raise NotImplementedError

        def my_mul(self, other):
            raise NotImplementedError

        return [my_add, my_mul]


class SumAndMean(Spec):
    difficulty, minutes = 3, 8
    builds, nodes = ("Tensor.sum", "Tensor.mean"), "Tensor"
    hints = (
        N_("Each element gets the gradient of the sum that it went into. `+=` does the copying."),
        N_(
            "If an axis was given and not kept, `out.grad` lacks it. Put it back with "
            "`np.expand_dims(out.grad, axis)`."
        ),
        N_("A mean is the sum times a number: the size of the sum over the size of the input."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        judge_rules(engine, answer, {name: self._cases(name) for name in ("sum", "mean")})

    def _cases(self, name: str) -> list[Case]:
        calls = [
            ("", (2, 3)),
            ("axis=1", (2, 2)),
            *((f"axis={axis}", (2, 3)) for axis in (0, 1, -1)),
            *((f"axis={axis}, keepdims=True", (2, 3)) for axis in (0, -1, None)),
            *((f"axis={axis}", (2, 3, 4)) for axis in (1, -1, -2)),
            ("axis=0", (3,)),
        ]
        ignored = _("`axis` or `keepdims` is not passed on to NumPy's sum.")
        count = _("Divide by the number of elements that went into each sum.")
        cases = []
        for how, a in calls:
            without = "", how.partition(",")[0], how.partition(", ")[2]
            slips = [(Mistake.WRONG_AXIS, f"a.{name}({rest})", ignored) for rest in without]
            if name == "mean":
                counts = "1", "a.size", "len(a)", "a.shape[-1]", f"a.sum({how}).size"
                slips += [(Mistake.NOT_AVERAGED, f"a.sum({how}) / {n}", count) for n in counts]
            cases.append(Case(f"a.{name}({how})", a, slips=tuple(slips)))
        return cases

    @cell
    def stub(self):
        def my_sum(self, axis=None, keepdims=False):
            raise NotImplementedError

        def my_mean(self, axis=None, keepdims=False):
            raise NotImplementedError

        return [my_sum, my_mean]


class MatrixTimesVector(Spec):
    difficulty, minutes = 2, 7
    hints = (
        N_("`m[i, j]` appears in `out[i]` alone. `v[j]` appears in every `out[i]`."),
        N_(
            "Loop over `i` and `j`, and apply the rule for `*` to `m[i, j] * v[j]`. Its upstream "
            "gradient is `grad[i]`."
        ),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        # The square case comes first, since there a swapped axis gives numbers and not a crash.
        self._try(answer, [[1, 2], [3, 4]], [5, 7], [10, 100])
        self._try(answer, [[1, -2, 0.5], [3, 4, -1]], [2, -3, 5], [-1, 0.25])

    def _try(self, answer: Any, *lists: Any) -> None:
        m, v, grad = (np.array(numbers, dtype=float) for numbers in lists)
        pair = answer(m.copy(), v.copy(), grad.copy())
        is_pair = isinstance(pair, (tuple, list)) and len(pair) == 2
        if not is_pair or [as_array(gradient).shape for gradient in pair] == [v.shape, m.shape]:
            message = _("Return two arrays: the gradient of `m`, and then that of `v`.")
            raise Wrong(Mistake.NOT_AS_ASKED, message)
        turned = _("Rows and columns have changed places: `grad[i]` belongs to row `i` of `m`.")
        erased = _("Only the last row counted. Every row uses `v`, and paths add (chapter 06).")
        upstream = _("The local slopes are not multiplied by the upstream gradient.")
        shape = _("There must be one slope for each element, in the shape of the data.")
        own = _("The local slope of a product is the other factor, and not the element itself.")
        of_m: list[Slip] = [
            (Mistake.TRANSPOSED, np.outer(v, grad), turned),
            (Mistake.NO_UPSTREAM, np.ones(m.shape) * v, upstream),
            (Mistake.WRONG_SLOPE, m * grad[:, None], own),
            (Mistake.GRAD_SHAPE, lambda: grad @ v, shape),
            (Mistake.GRAD_SHAPE, lambda: grad * v, shape),
        ]
        of_v: list[Slip] = [
            (Mistake.TRANSPOSED, lambda: m @ grad, turned),
            (Mistake.OVERWRITE, m[-1] * grad[-1], erased),
            (Mistake.NO_UPSTREAM, m.sum(axis=0), upstream),
            (Mistake.WRONG_SLOPE, v * grad.sum(), own),
            (Mistake.GRAD_SHAPE, (grad @ m)[:, None], shape),
        ]
        given = {"m": m, "v": v, "grad": grad}
        compare("m_grad", pair[0], np.outer(grad, v), *of_m, given=given)
        compare("v_grad", pair[1], grad @ m, *of_v, given=given)

    @cell
    def stub(self):
        def gradients(m, v, grad):
            raise NotImplementedError  # return m_grad, v_grad

        return gradients

    @cell
    def solution(self):
        def gradients(m, v, grad):
            m_grad = grad.reshape(-1, 1) * v  # m[i, j] is used once, times v[j]
            v_grad = m.T @ grad  # v[j] is used in every row, times m[i, j]
            return m_grad, v_grad

        return gradients


class WriteMatmul(Spec):
    difficulty, minutes = 2, 5
    builds, nodes = ("Tensor.__matmul__",), "Tensor"
    hints = (
        N_("Each gradient is a product of `out.grad` and the other input, transposed."),
        N_(
            "With shapes `(n, k)` and `(k, m)`, `out.grad` is `(n, m)`. Which product gives "
            "`(n, k)`, and which `(k, m)`?"
        ),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        pairs = ((2, 2), (2, 2)), ((2, 3), (3, 4)), ((1, 2), (2, 1))
        cases = [Case("a @ b", a, b) for a, b in pairs]
        cases += [Case("a @ a", (2, 2)), Case("a @ np.array([[2], [3]])", (2, 2))]
        judge_rules(engine, answer, {"__matmul__": cases})
        tensor = with_methods(engine, __matmul__=answer)
        operands = {"matrix": tensor(np.eye(2)), "vector": tensor([5, 7])}
        judge_guards(ValueError, "matrix @ vector", "vector @ matrix", **operands)
        operands["stack"] = tensor(counting((2, 2, 2), 1, 1))
        for code, a, b in (
            ("stack @ matrix", (2, 2, 2), (2, 2)),
            ("matrix @ stack", (2, 2), (2, 2, 2)),
        ):
            if not raises(ValueError, code, operands):  # a rule that is right for them may stay
                try:
                    judge_rules(engine, answer, {"__matmul__": [Case("a @ b", a, b)]})
                except (Wrong, ValueError):
                    raise guard_missing(code) from None

    @cell
    def stub(self):
        def my_matmul(self, other):
            other = other if isinstance(other, Tensor) else Tensor(other)
            if self.data.ndim != 2 or other.data.ndim != 2:
                raise ValueError("This @ takes two matrices. Reshape each side to two axes first.")
            raise NotImplementedError

        return my_matmul

    @cell
    def solution(self):
        def my_matmul(self, other):
            other = other if isinstance(other, Tensor) else Tensor(other)
            if self.data.ndim != 2 or other.data.ndim != 2:
                raise ValueError("This @ takes two matrices. Reshape each side to two axes first.")
            out = Tensor(self.data @ other.data, (self, other), "@")

            def _backward():
                self.grad += out.grad @ other.data.T
                other.grad += self.data.T @ out.grad

            out._backward = _backward
            return out

        return my_matmul


class RepairIndexing(Spec):
    difficulty, minutes = 2, 4
    hints = (
        N_("Try the positions `[2, 0, 2]`. How many paths lead back to element 2?"),
        N_(
            "NumPy's `+=` reads all the positions, adds, and then writes them all, so a repeated "
            "position keeps only its last write. Add one position at a time."
        ),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        cases = ([2, 0], [1, 10], 3), ([2, 0, 2], [1, 10, 100], 4), ([1, 1, 1], [0.5, -2, 7], 2)
        for positions, grad, length in cases:
            got = answer([*positions], np.array(grad, dtype=float), length)
            want, last_only = np.bincount(positions, grad, length), np.zeros(length)
            last_only[positions] = grad
            erased = _(
                "An element picked twice has two paths, and the second erased the first "
                "(chapter 06)."
            )
            upstream = _("The local slopes are not multiplied by the upstream gradient.")
            compare(
                f"index_gradient({positions}, {grad}, {length})",
                got,
                want,
                (Mistake.OVERWRITE, last_only, erased),
                (Mistake.NO_UPSTREAM, np.bincount(positions, None, length), upstream),
            )

    @cell
    def stub(self):
        def index_gradient(positions, grad, length):
            x_grad = np.zeros(length)
            x_grad[positions] += grad
            return x_grad

        return index_gradient

    @cell
    def solution(self):
        def index_gradient(positions, grad, length):
            x_grad = np.zeros(length)
            for position, upstream in zip(positions, grad):
                x_grad[position] += upstream  # one at a time, so that repeats add up
            return x_grad

        return index_gradient


class WriteIndexing(Spec):
    difficulty, minutes = 1, 4
    builds, nodes = ("Tensor.__getitem__",), "Tensor"
    hints = (
        N_("NumPy does the forward pass: `self.data[index]`. The only input is `self`."),
        N_("The closure is one call of `np.add.at`, which adds `out.grad` into `self.grad`."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        picks = [
            ("[2, 0]", (3,)),
            ("[2, 0, 2]", (3,)),
            *((index, (2, 3)) for index in ("1", "0, -1", ":, 1:", "[0, 1, 1], [2, 0, 0]")),
            ("np.array([[1, 1], [0, 1]])", (2, 2)),
            ("np.array([[True, False], [True, True]])", (2, 2, 2)),
        ]
        cases = [Case(f"a[{index}]", a) for index, a in picks]
        judge_rules(engine, answer, {"__getitem__": cases})
        a, index = with_methods(engine, __getitem__=answer)([1, 2]), [0]
        picked, index[0] = a[index], 1
        picked.backward()
        if a.grad[1]:
            raise guard_missing("picked = a[index]; index[0] = 1; picked.backward()")
        judge_guards(IndexError, "a[0, :, [1, 0]]", a=type(a)(np.ones((2, 2, 2))))

    @cell
    def stub(self):
        import re
        from copy import deepcopy

        def safe_index(index):  # a copy, since the caller may change it before the backward pass
            parts = index if isinstance(index, tuple) else (index,)
            gaps = (slice, type(...), type(None))
            kinds = "".join(
                ":" if isinstance(p, gaps) else "a" if np.ndim(p) else "i" for p in parts
            )
            if re.search("i:.*a|:.*a.*:i", kinds):
                raise IndexError("NumPy would reorder these axes. Take two steps: t[0][:, [1, 2]].")
            return (
                (*parts, ...) if set(kinds) == {"i"} else deepcopy(index)
            )  # one element is a view too

        def my_getitem(self, index):
            index = safe_index(index)  # a guard
            raise NotImplementedError

        return my_getitem


class ReshapeAndTranspose(Spec):
    difficulty, minutes = 2, 5
    builds, nodes = ("Tensor.reshape", "Tensor.transpose"), "Tensor"
    hints = (
        N_("No number changes, so every local slope is 1. Each gradient only has to move back."),
        N_("Reshape `out.grad` to `self.data.shape`. A swap is undone by the same swap."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        shapes = ("3, 2", (2, 3)), ("-1", (2, 3)), ("2, -1, 1", (4,))
        swaps = [("0, 1", (2, 2)), ("0, 1", (2, 3)), ("1, 2", (2, 2, 2)), ("0, 2", (2, 2, 2))]
        swaps += [("2, 0", (2, 3, 4)), ("-1, -2", (1, 2, 3, 4))]
        others = {
            "a.transpose({})": _("NumPy's `transpose` means something else. Use its `swapaxes`."),
            "np.moveaxis(a, {})": _("That moves one axis, and shifts those between. Swap the two."),
            "a.T": _("That reverses all the axes. Swap only the two that are given."),
        }
        cases = {"reshape": [Case(f"a.reshape({to})", a) for to, a in shapes], "transpose": []}
        for axes, a in swaps:
            slips = tuple((Mistake.WRONG_MOVE, x.format(axes), why) for x, why in others.items())
            case = Case(f"a.transpose({axes})", a, None, f"a.swapaxes({axes})", slips)
            cases["transpose"].append(case)
        judge_rules(engine, answer, cases)

    @cell
    def stub(self):
        def my_reshape(self, *shape):
            raise NotImplementedError

        def my_transpose(self, a, b):
            raise NotImplementedError

        return [my_reshape, my_transpose]


class WriteElementwise(Spec):
    difficulty, minutes = 1, 5
    builds = ("Tensor.__pow__", "Tensor.exp", "Tensor.log", "Tensor.tanh", "Tensor.relu")
    nodes = "Tensor"
    hints = (
        N_("Each method is one call of `elementwise`, with the result and the local slope."),
        N_(
            "The slopes are `n * x**(n - 1)`, `exp(x)`, `1 / x` and `1 - tanh(x)**2`. For ReLU, "
            "`x > 0` counts as 1 where it is true, and 0 elsewhere."
        ),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        mixed, positive = [[0.5, -2], [3, -0.25]], [0.5, 3]
        powers = (3, mixed), (2, [0, -3]), (-1, mixed), (0.5, positive), (2, 3.0), (0, mixed)
        cases = {"__pow__": [Case(f"a ** {n}", a) for n, a in powers]}
        for name, in_numpy, numbers in [
            ("exp", "np.exp(a)", mixed),
            ("log", "np.log(a)", positive),
            ("tanh", "np.tanh(a)", [0.5, -2, 800]),
            ("relu", "np.maximum(a, 0)", mixed),
        ]:
            cases[name] = [Case(f"a.{name}()", a, None, in_numpy) for a in (numbers, 0.5)]
        judge_rules(engine, answer, cases)

    @cell
    def stub(self):
        def elementwise(x, op, data, slope):
            out = Tensor(data, (x,), op)

            def _backward():
                x.grad += slope * out.grad

            out._backward = _backward
            return out

        def my_pow(self, n):
            raise NotImplementedError

        def my_exp(self):
            raise NotImplementedError

        def my_log(self):
            raise NotImplementedError

        def my_tanh(self):
            raise NotImplementedError

        def my_relu(self):
            raise NotImplementedError

        return [my_pow, my_exp, my_log, my_tanh, my_relu]


class WriteShortcuts(Spec):
    difficulty, minutes = 1, 4
    builds = (
        "Tensor.__neg__",
        "Tensor.__sub__",
        "Tensor.__truediv__",
        "Tensor.__radd__",
        "Tensor.__rmul__",
        "Tensor.__rsub__",
    )
    nodes = "Tensor"
    hints = (
        N_("None of them needs a closure. Each is one line, made of `+`, `*` and `**`."),
        N_("In a reflected method, `self` is the operand on the right: `3 - t` is `-t + 3`."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        plain = "4", "np.array([[2], [5]])"
        cases = {"__neg__": [Case("-a", (2,))]}
        for name, op in ("sub", "-"), ("truediv", "/"):
            cases[f"__{name}__"] = [
                Case(f"a {op} b", (2, 2), (2, 1)),
                *(Case(f"a {op} {other}", (2,)) for other in plain),
            ]
        why = _("In a reflected method, `self` is the operand on the right.")
        for name, op in ("add", "+"), ("mul", "*"), ("sub", "-"):
            cases[f"__r{name}__"] = [
                Case(f"{x} {op} a", (2,), slips=((Mistake.REFLECTED, f"a {op} {x}", why),))
                for x in plain
            ]
        try:
            judge_rules(engine, answer, cases)
        except ValueError as error:
            if "negative integer powers" not in str(error):
                raise
            message = _("NumPy will not raise an array of integers to the power -1. Write `-1.0`.")
            raise Wrong(Mistake.INTEGER_ARRAY, message) from None

    @cell
    def stub(self):
        def my_neg(self):
            raise NotImplementedError

        def my_sub(self, other):
            raise NotImplementedError

        def my_div(self, other):
            raise NotImplementedError

        def my_radd(self, other):
            raise NotImplementedError

        def my_rmul(self, other):
            raise NotImplementedError

        def my_rsub(self, other):
            raise NotImplementedError

        return [my_neg, my_sub, my_div, my_radd, my_rmul, my_rsub]


class RepairShapes(Spec):
    difficulty, minutes = 2, 4
    nodes = "Tensor"
    hints = (
        N_("Print the shape of `predictions - targets` for three examples."),
        N_("`reshape(-1, 1)` makes a column of any length, and `reshape(-1)` a vector."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        square = _(
            "A column and a row broadcast to a square, so every prediction meets every target."
        )
        mean = _("Take the mean of one squared error for each example.")
        for numbers, wanted in ([1, 2, 3], [1, 2, 3]), ([0.5, -1, 4, 2], [2, 1, 1, -3]):
            predictions, targets = (
                leaf(engine, np.reshape(numbers, (-1, 1))),
                np.array(wanted, float),
            )
            loss = tensor_from(answer(predictions, targets.copy()), engine)
            errors = numbers - targets
            compare(
                "mse(predictions, targets)",
                loss.data.item() if is_loss(loss) else loss,
                np.mean(errors**2),
                (Mistake.MISALIGNED, np.mean((predictions.data - targets) ** 2), square),
                (Mistake.NOT_AVERAGED, np.sum(errors**2), mean),
                (Mistake.NOT_SQUARED, np.mean(errors), mean),
                given={"predictions": predictions.data, "targets": targets},
            )
        judge_gradients(partial(answer, predictions, targets), {"predictions": predictions}, "mse")

    @cell
    def stub(self):
        def mse(predictions, targets):
            return ((predictions - targets) ** 2).mean()

        return mse

    @cell
    def solution(self):
        def mse(predictions, targets):
            errors = predictions - targets.reshape(-1, 1)  # a column minus a column
            return (errors**2).mean()

        return mse


class WriteTensorGradcheck(Spec):
    difficulty, minutes = 3, 10
    builds, nodes = ("tensor_gradcheck",), "Tensor"
    hints = (
        N_(
            "Make a leaf of each array, and find `out = f(*leaves)`. Draw `upstream` once, in the "
            "shape of `out`, and go backward from `(out * upstream).sum()`."
        ),
        N_(
            "Write a helper that copies the arrays as floats, nudges one element of one copy, and "
            "returns that same root as a plain number. Call it with `h` and with `-h`."
        ),
        N_("Return `False` as soon as one slope differs, and `True` only after both loops."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        self._try_right_rules(answer, engine)
        self._try_wrong_rules(answer, engine)
        if not self._accepts(answer, lambda a: a * a, np.array([1, 2])):
            message = _(
                "Your check accepts `a * a` for floats, and rejects it for the integers `[1, 2]`. "
                "An array of integers rounds a nudge away. Copy with "
                "`np.array(array, dtype=float)`."
            )
            raise Wrong(Mistake.INTEGER_ARRAY, message)

    def _accepts(self, answer: Any, f: Any, *arrays: Any) -> bool:
        verdict = answer(f, given := [array.copy() for array in arrays])
        if not isinstance(verdict, (bool, np.bool_)):
            message = _("Your function returned `{got}`. It has to return `True` or `False`.")
            raise Wrong(Mistake.NOT_AS_ASKED, message.format(got=repr(verdict)))
        if verdict and not all(abs(x - y).max() < 1e-9 for x, y in zip(given, arrays)):
            message = _("Your check leaves the caller's arrays changed. Nudge a copy.")
            raise Wrong(Mistake.SHARED_OBJECT, message)
        return bool(verdict)

    def _try_right_rules(self, answer: Any, engine: Any) -> None:
        for case in [
            Case("a * a", [1.5, -2]),
            Case("(a * b).tanh() + a", [[0.5, -1, 0.25], [0.75, 0.1, -0.5]], [1, -0.5, 2]),
            Case("a @ b", (2, 3), (3, 1)),
            Case("(a.relu() * b).sum()", [-1, 2], 3),
        ]:
            self._try_right_rule(answer, engine, case)

    def _try_right_rule(self, answer: Any, engine: Any, case: Case) -> None:
        arrays, arrived, nudges = case.arrays(), list[Any](), list[Any]()

        def result(rule: Any, *leaves: Any) -> Any:
            return _with_rule(engine, eval(case.expression, dict(zip(arrays, leaves))), rule)

        def watch(grad: Any) -> Any:
            arrived.append(grad)
            return grad

        def f(*leaves: Any) -> Any:
            moves = np.concatenate([np.ravel(t.data - x) for t, x in zip(leaves, arrays.values())])
            nudges.append(abs(moves[abs(moves) > 1e-12]))
            return result(watch, *leaves)

        def accepts(f: Any) -> bool:
            return self._accepts(answer, f, *arrays.values())

        if accepts(f):
            return
        facts = _("Your check rejects `{case}`, whose gradients are right.")
        facts = facts.format(case=case.expression)
        if not arrived:
            cause = _("No backward pass went through `f`, so every `grad` is still 0.")
            raise Wrong(Mistake.WEAK_CHECK, facts, cause)
        if any(len(moved) > 1 and np.allclose(moved, moved[0], atol=0) for moved in nudges):
            cause = _(
                "`f` was called with several elements nudged at once. Nudge one, and undo that "
                "before the next."
            )
            raise Wrong(Mistake.ALL_AT_ONCE, facts, cause)
        # A constant of 0 makes the root 0, whatever the upstream gradients are.
        zero, one = (accepts(lambda *ts, n=n: result(None, *ts) * 0 + n) for n in (0, 1))
        if zero and not one:
            cause = _("It also rejects a constant, so its root changes without a nudge.")
            raise Wrong(Mistake.OTHER_DICE, facts, cause, _("Draw the upstream gradients once."))
        plain_sum = np.size(arrived[0]) > 1 and np.ptp(arrived[0]) == 0
        for factor, mistake in (
            (2, Mistake.NOT_PER_NUDGE),
            (0.5, Mistake.NOT_PER_NUDGE),
            (-1, Mistake.SLOPE_SIGN),
        ):
            if accepts(partial(result, partial(np.multiply, factor))):
                cause = _(
                    "It would accept {factor} times those gradients. A slope is the upper root "
                    "minus the lower, over the whole distance between their two points."
                )
                raise Wrong(mistake, facts, cause.format(factor=factor))
        if plain_sum or accepts(partial(result, np.ones_like)):
            cause = _(
                "The backward pass or the nudging starts from a plain sum. Both need the same "
                "uneven upstream gradients."
            )
            raise Wrong(Mistake.NO_UPSTREAM, facts, cause)
        advice = _("Print one element's `grad` beside the slope that you measure for it.")
        raise Wrong(Mistake.UNEXPLAINED, facts, advice)

    def _try_wrong_rules(self, answer: Any, engine: Any) -> None:
        def misses(**rules: Any) -> bool:
            def f(a: Any, b: Any) -> Any:
                a, b = (_with_rule(engine, t, rules.get(n)) for n, t in (("a", a), ("b", b)))
                return _with_rule(engine, a + b, rules.get("out"))

            return self._accepts(answer, f, counting((2, 3), 1, 1), counting((3,), -2, 3))

        def refuse(fault: str, remedy: str) -> NoReturn:
            message = _("Your check accepts `a + b` with a faulty rule.")
            raise Wrong(Mistake.WEAK_CHECK, message, fault, remedy)

        too_high, too_low = (misses(out=partial(np.add, error)) for error in (5, -5))
        if too_high and too_low and misses(out=partial(np.multiply, 3)):
            remedy = _("Compare each `grad` with a slope that you measure from `data` alone.")
            refuse(_("Every gradient is far out."), remedy)
        if too_high != too_low or misses(out=np.negative):
            remedy = _("Subtract the two as they are, and take the size of the difference.")
            refuse(_("The gradients are too high, too low, or of the wrong sign."), remedy)
        for name in "ab":
            if misses(**{name: partial(np.multiply, 3)}):
                fault = _("Only the gradient of `{name}` is wrong.").format(name=name)
                refuse(fault, _("Every input has to be compared, and all of them have to agree."))
        for index in (0, 0), (0, 1), (1, 0), (1, 2):
            (error := np.zeros((2, 3)))[index] = 5
            if misses(a=partial(np.add, error)):
                fault = _("Only `a.grad{index}` is wrong.").format(index=list(index))
                refuse(fault, _("Every element has to be compared, and all of them have to agree."))
        if misses(a=lambda grad: grad + np.array([[5], [-5]])):
            remedy = _("Compare element by element, and not totals.")
            refuse(_("Its errors cancel when they are added up."), remedy)
        for rule in np.ones_like, np.flipud, np.fliplr:
            if misses(out=rule):
                remedy = _("Give every element of the result an upstream gradient of its own.")
                refuse(_("It ignores the upstream gradients, or mixes them up."), remedy)
        if misses(out=partial(np.multiply, 1.005)):
            refuse(_("Every gradient is 0.5% too large."), _("Allow a difference of 0.0001."))
        if misses(out=partial(np.multiply, np.nan)):
            remedy = _("`nan > 0.0001` is `False`, so ask whether the two are close.")
            refuse(_("Every gradient is `nan`."), remedy)

    @cell
    def stub(self):
        def my_gradcheck(f, arrays):
            raise NotImplementedError

        return my_gradcheck


def _with_rule(engine: Any, x: Any, rule: Any) -> Any:
    """Return a copy of `x` whose closure hands on `rule(out.grad)`. With no rule, return `x`."""
    if rule is None:
        return x
    out = engine(x.data, (x,), "copy")
    out._backward = lambda: setattr(x, "grad", x.grad + rule(out.grad))
    return out
