"""Known answers to chapter 14's exercises."""

write_tensor = {
    "right": {
        "reversed(topological_order(self))": "topological_order(self)[::-1]",
        "np.asarray(data, dtype=float)": "np.array(data, dtype=float)",
        "self.data.copy()": "self.data",
        "if node._prev:": "if len(node._prev) > 0:",
    },
    "integer-array": {", dtype=float": "", "np.zeros(self.data.shape)": "np.zeros_like(self.data)"},
    "shared-object": {"np.zeros(self.data.shape)": "self.data"},
    "shared-object: not copied": {".copy()": ""},
    "grad-shape": {"np.zeros(self.data.shape)": "0.0"},
    "backward-not-set": {"self._backward = lambda: None": "self._backward = None"},
    "inputs-not-recorded": {"tuple(inputs)": "()"},
    "not-as-asked: array takes over": {"__array_ufunc__ = None": ""},
    "root-not-seeded": {"np.ones(self.data.shape)": "1.0"},
    "wrong-order": {"reversed(topological_order(self))": "topological_order(self)"},
    "not-spent: does nothing": {"node._backward = spent": "node._backward = lambda: None"},
    "not-as-asked: release returns nothing": {"return self.data": ""},
    "backward-not-set: leaf spoiled": {"if node._prev:": "if True:"},
    "guard-missing: no check": {"self._check()": ""},
    "guard-missing: too strict": {"if not (self._prev or ": "if not (self._prev and "},
    "not-spent: by release": {
        "if node._prev:": "if node._prev and node is not self:",
        "self.release()": "self.release()\nself._backward = spent",
    },
    "guard-missing: a second name": {"self._use(*self._prev)": "self._leaves()"},
    "guard-missing: comparing": {"__eq__ = ": ""},
}

scale_rows = {
    "right": "np.array([6.0, 15.0]).reshape(2, 1)",
    "not-unbroadcast: not summed": "[[1, 2, 3], [4, 5, 6]]",
    "wrong-axis": "[5, 7, 9]",
    "grad-shape: wrong shape": "[6, 15]",
    "wrong-slope: no local slope": "[[3], [3]]",
    "unexplained": "[[12], [45]]",
}

write_unbroadcast = {
    "right": """
        def shrink(grad, shape):
            padded = (1,) * (grad.ndim - len(shape)) + shape
            copied = tuple(axis for axis, size in enumerate(padded) if size == 1)
            return grad.sum(axis=copied).reshape(shape)

        shrink
    """,
    "not-unbroadcast: added axis": {"grad.ndim > len(shape)": "False"},
    "not-unbroadcast: stretched axis": {"size == 1": "False"},
    "wrong-axis": {"axis=0": "axis=1"},
    "grad-shape": {"while": "if", "axis=0": "axis=0, keepdims=True"},
    "not-unbroadcast: one copy": {"grad.sum(axis=0)": "grad[0]"},
    "not-unbroadcast: mean": {"sum(axis=0)": "mean(axis=0)"},
    "shared-object": {"grad.sum(axis=0)": "np.add(grad, grad[0], out=grad)[1]"},
}

add_and_multiply = {
    "right": """
        def combine(a, b, op, forward, slopes):
            b = b if isinstance(b, Tensor) else Tensor(b)
            out = Tensor(forward(a.data, b.data), [a, b], op)

            def rule():
                for node, slope in zip((a, b), slopes(a.data, b.data)):
                    node.grad = node.grad + unbroadcast(slope * out.grad, node.data.shape)

            out._backward = rule
            return out

        def plus(self, other):
            return combine(self, other, "+", np.add, lambda a, b: (1, 1))

        def times(self, other):
            return combine(self, other, "*", np.multiply, lambda a, b: (b, a))

        [plus, times]
    """,
    "unfinished": {
        'out = Tensor(self.data * other.data, (self, other), "*")': "raise NotImplementedError"
    },
    "not-unbroadcast": {
        "unbroadcast(out.grad, self.data.shape)": "out.grad",
        "unbroadcast(out.grad, other.data.shape)": "out.grad",
    },
    "not-unbroadcast: grown": {
        "+= unbroadcast(out.grad, self.data.shape)": "= self.grad + out.grad",
        "+= unbroadcast(out.grad, other.data.shape)": "= other.grad + out.grad",
    },
    "overwrite": {"self.grad += unbroadcast(out": "self.grad = 1.0 * unbroadcast(out"},
    "no-upstream": {
        "unbroadcast(out.grad, self.data.shape)": "1.0",
        "unbroadcast(out.grad, other.data.shape)": "1.0",
    },
    "number-not-wrapped": {
        "Tensor(other)\nout = Tensor(self.data +": "other\nout = Tensor(self.data +"
    },
    "node-for-number": {"other.data * out.grad": "other * out.grad"},
    "backward-not-set": {'"+")': '"+")\nreturn out'},
    "missing-operand": {"unbroadcast(out.grad, other.data.shape)": "0"},
    "not-unbroadcast: too early": {
        "unbroadcast(self.data * out.grad,": "self.data * unbroadcast(out.grad,"
    },
    "inputs-not-recorded": {'(self, other), "+"': '(self,), "+"'},
    "in-place": {"self.data + other.data": "np.add(self.data, other.data, out=self.data)"},
    "wrong-target": {"(out.grad, other.data.shape)": "(out.grad, other.data.shape)\nout.grad *= 0"},
    "number-for-node": {'"+")': '"+")\nreturn out.data'},
}

sum_and_mean = {
    "right": """
        def total(self, axis=None, keepdims=False):
            kept = self.data.sum(axis=axis, keepdims=True)
            out = Tensor(kept if keepdims else kept.squeeze(axis), (self,), "sum")

            def _backward():
                self.grad += out.grad.reshape(kept.shape)

            out._backward = _backward
            return out

        def average(self, axis=None, keepdims=False):
            count = self.data.size if axis is None else self.data.shape[axis]
            return total(self, axis, keepdims) * (1 / count)

        [total, average]
    """,
    "wrong-axis": {"np.expand_dims(out.grad, axis) if lost_axis else ": ""},
    "wrong-axis: put back twice": {" and not keepdims": ""},
    "wrong-axis: put back for None": {"axis is not None and ": ""},
    "wrong-axis: not kept": {", keepdims=keepdims": ""},
    "not-averaged": {
        "total.data.size": "1",
        "self.data.size": "(self.data.shape[axis] if axis else self.data.size)",
    },
    "inputs-not-a-tuple": {"(self,)": "self"},
}

matrix_times_vector = {
    "right": """
        def gradients(m, v, grad):
            m_grad, v_grad = np.zeros(m.shape), np.zeros(v.shape)
            for i, j in np.ndindex(m.shape):
                m_grad[i, j] += v[j] * grad[i]
                v_grad[j] += m[i, j] * grad[i]
            return m_grad, v_grad

        gradients
    """,
    "not-as-asked": {"return m_grad, v_grad": "return v_grad, m_grad"},
    "grad-shape": {"grad.reshape(-1, 1) * v": "grad @ v.T"},
    "transposed": {"grad.reshape(-1, 1) * v": "np.outer(v, grad)"},
    "transposed: v": {"m.T": "m"},
    "overwrite": {"m.T @ grad": "m[-1] * grad[-1]"},
    "no-upstream": {"m.T @ grad": "m.sum(axis=0)"},
    "wrong-slope": {"1) * v": "1) * m"},
    "unexplained": {"m.T @ grad": "m.T @ grad / 2"},
}

write_matmul = {
    "right": """
        def matmul(self, other):
            other = other if isinstance(other, Tensor) else Tensor(other)
            if {self.data.ndim, other.data.ndim} != {2}:
                raise ValueError("Matrices only.")
            out = Tensor(np.dot(self.data, other.data), (self, other), "@")

            def _backward():
                self.grad += (other.data @ out.grad.T).T
                other.grad += (out.grad.T @ self.data).T

            out._backward = _backward
            return out

        matmul
    """,
    "transposed": {"other.data.T": "other.data"},
    "right: for stacks too": {
        "!= 2 or other.data.ndim != 2": "< 2 or other.data.ndim < 2",
        "out.grad @ other.data.T": "unbroadcast(out.grad @ other.data.swapaxes(-1, -2), a)",
        "self.data.T @ out.grad": "unbroadcast(self.data.swapaxes(-1, -2) @ out.grad, b)",
        "def _backward": "a, b = self.data.shape, other.data.shape\n\ndef _backward",
    },
    "guard-missing": {" or other.data.ndim != 2": ""},
    "kept-on-input": {"out._backward =": "self._backward ="},
    "not-called": {"= _backward": "= _backward()"},
    "wrong-slope: its own data": {"@ other.data.T": "@ self.data.T"},
    "number-not-wrapped: in a Value": {"else Tensor(other)": "else Value(other)"},
    "guard-missing: stacks": {"!= 2 or other.data.ndim != 2": "< 2 or other.data.ndim < 2"},
    "transposed: order": {"self.data.T @ out.grad": "out.grad @ self.data.T"},
    "overwrite": {"self.grad +=": "self.grad =", "other.grad +=": "other.grad ="},
}

repair_indexing = {
    "right": """
        def index_gradient(positions, grad, length):
            x_grad = np.zeros(length)
            np.add.at(x_grad, positions, grad)
            return x_grad

        index_gradient
    """,
    "overwrite": {"+=": "="},
    "no-upstream": {"+= upstream": "+= 1"},
}

write_indexing = {
    "right": {
        "np.add.at(self.grad, index, out.grad)": "spread = np.zeros(self.data.shape)\n"
        "np.add.at(spread, index, out.grad)\nself.grad += spread"
    },
    "guard-missing: axes reordered": {'re.search("i:.*a|:.*a.*:i", kinds)': "False"},
    "overwrite: repeats lost": {
        "np.add.at(self.grad, index, out.grad)": "self.grad[index] += out.grad"
    },
    "overwrite": {"np.add.at": "self.grad = np.zeros(self.data.shape)\nnp.add.at"},
    "inputs-not-a-tuple": {"(self,)": "self"},
    "guard-missing": {"deepcopy(index)": "index"},
    "none-used": {"np.add.at": "self.grad = np.add.at"},
}

reshape_and_transpose = {
    "right": """
        def moved(x, data, back):
            out = Tensor(data, (x,), "move")

            def _backward():
                x.grad = x.grad + back(out.grad)

            out._backward = _backward
            return out

        def reshape(self, *shape):
            return moved(self, self.data.reshape(shape), lambda grad: grad.reshape(self.data.shape))

        def transpose(self, a, b):
            return moved(self, np.swapaxes(self.data, a, b), lambda grad: np.swapaxes(grad, b, a))

        [reshape, transpose]
    """,
    "wrong-move": {"out.grad.swapaxes(a, b)": "out.grad.reshape(self.data.shape)"},
    "wrong-move: NumPy's transpose": {"self.data.swapaxes": "self.data.transpose"},
    "wrong-move: all axes": {
        "self.data.swapaxes(a, b)": "self.data.T",
        "out.grad.swapaxes(a, b)": "out.grad.T",
    },
    "wrong-move: moveaxis": {
        "self.data.swapaxes(a, b)": "np.moveaxis(self.data, a, b)",
        "out.grad.swapaxes(a, b)": "np.moveaxis(out.grad, b, a)",
    },
    "wrong-move: moveaxis back": {"out.grad.swapaxes(a, b)": "np.moveaxis(out.grad, b, a)"},
}

write_elementwise = {
    "right": """
        def method(op, f, slope):
            def apply(self, *n):
                out = Tensor(f(self.data, *n), (self,), op)

                def _backward():
                    self.grad += out.grad * slope(self.data, *n)

                out._backward = _backward
                return out

            return apply

        def power(self, n):
            return method("**", np.power, lambda x, n: n * x ** (n - 1))(self, n)

        def exp(self):
            return method("exp", np.exp, np.exp)(self)

        def log(self):
            return method("log", np.log, np.reciprocal)(self)

        def tanh(self):
            return method("tanh", np.tanh, lambda x: 1 - np.tanh(x) ** 2)(self)

        def relu(self):
            return self * (self.data > 0)

        [power, exp, log, tanh, relu]
    """,
    "wrong-slope": {"grown, grown": "grown, self.data"},
    "wrong-slope: not squared": {"1 - t**2": "1 - t"},
    "one-number-only": {"grown = np.exp": "import math\n\ngrown = math.exp"},
    "one-number-only: relu": {"np.maximum": "max"},
    "wrong-forward": {"np.maximum": "np.max"},
}

write_shortcuts = {
    "right": """
        [
            lambda a: a * -1.0,
            lambda a, b: a + b * -1,
            lambda a, b: a * (b if isinstance(b, Tensor) else Tensor(b)) ** -1,
            lambda a, b: a + b,
            lambda a, b: a * b,
            lambda a, b: -(a - b),
        ]
    """,
    "integer-array": {"**-1.0": "**-1"},
    "reflected": {"-self + other": "self - other"},
    "endless-recursion": {"rmul(self, other):": "rmul(self, other):\n    return other * self"},
}

repair_shapes = {
    "right": """
        def mse(predictions, targets):
            errors = predictions[:, 0] - targets
            return (errors * errors).sum() / len(targets)

        mse
    """,
    "right: flattened": {
        "predictions - targets.reshape(-1, 1)": "targets - predictions.reshape(-1)"
    },
    "crashed: a product of vectors": {
        "predictions - targets.reshape(-1, 1)": "predictions[:, 0] - targets",
        "(errors**2).mean()": "errors @ errors / len(targets)",
    },
    "misaligned": {".reshape(-1, 1)": ".T"},
    "number-for-node": {"predictions -": "predictions.data -"},
    "cut-graph": {"predictions -": "Tensor(predictions.data) -"},
    "not-averaged": {"mean": "sum"},
}

_CLOSE = "np.allclose(leaf.grad, slopes, atol=1e-4)"

write_tensor_gradcheck = {
    "right": """
        def agrees(f, arrays):
            points = [np.array(array, dtype=float) for array in arrays]
            shape = f(*map(Tensor, points)).data.shape
            weights = np.random.normal(size=shape)

            def root(leaves):
                return (f(*leaves) * weights).sum()

            root(leaves := [Tensor(point.copy()) for point in points]).backward()
            gaps = []
            for leaf, point in zip(leaves, points):
                for k in range(point.size):
                    point.flat[k] += 1e-5
                    up = float(root(map(Tensor, points)).data)
                    point.flat[k] -= 2e-5
                    down = float(root(map(Tensor, points)).data)
                    point.flat[k] += 1e-5
                    gaps.append(abs((up - down) / 2e-5 - leaf.grad.flat[k]))
            return all(gap < 1e-4 for gap in gaps)

        agrees
    """,
    "right: counting upstream": {
        "np.random.default_rng(0).uniform(1, 2, out.data.shape)": (
            "np.arange(1, out.data.size + 1).reshape(out.data.shape)"
        )
    },
    "not-as-asked": {"return True": "return"},
    "shared-object": {"return True": "arrays[0] += h\nreturn True"},
    "integer-array": {", dtype=float": ""},
    "all-at-once": {"copies[i][index]": "copies[i]"},
    "not-per-nudge": {"(2 * h)": "h"},
    "slope-sign": {"(2 * h)": "(-2 * h)"},
    "other-dice": {".data * upstream": ".data * np.random.uniform(1, 2, out.data.shape)"},
    "no-upstream": {".data * upstream": ".data"},
    "unexplained": {"(2 * h)": "2 * h"},
    "weak-check: no backward pass": {".backward()": ""},
    "weak-check: no comparison": {_CLOSE: "np.allclose(slopes, slopes)"},
    "weak-check: one direction": {_CLOSE: "np.all(leaf.grad - slopes < 1e-4)"},
    "weak-check: first input": {"return True": "    return True"},
    "weak-check: first element": {_CLOSE: "abs(leaf.grad - slopes).flat[0] < 1e-4"},
    "weak-check: totals": {_CLOSE: "abs((leaf.grad - slopes).sum()) < 1e-4"},
    "weak-check: plain sum": {"uniform(1, 2,": "uniform(1, 1,"},
    "weak-check: loose": {"atol=1e-4": "atol=0.1"},
    "weak-check: nan": {f"not {_CLOSE}": "abs(leaf.grad - slopes).max() > 1e-4"},
}

_SAME_SHAPE = "`grad` has the shape of `data`"
_ANY_ORDER = "the rule does not read the order of the inputs"
_ANY_NEGATIVE = "NumPy takes any negative size for -1"

_HARMLESS = {
    "write_tensor": {
        _SAME_SHAPE: [
            "self.grad.size",
            "len(self.grad)",
            "self.grad.shape",
            "out.grad.shape",
        ],
        "the root's gradient is still 0": ["self.grad += np.ones"],
        "inputs come as a tuple or a list": ["self._prev = inputs"],
        "asking for `base` only saves time": ["if np.may_share"],
        "the order of two tests is free": ["(node.data.shape, ())", "moved if getattr(node.grad"],
        "any number serves where a copy is made without data": ["__new__(cls, data="],
        "sharing is mutual": ["may_share_memory(x.data, self.data)"],
        "a leaf that is refused twice gives no wrong number": ["_replaced = ", "_replaced += "],
    },
    "write_indexing": {
        _ANY_ORDER: ["gaps = "],
        "these pick the same numbers": ["return (*parts, ...) if"],
    },
    "add_and_multiply": {_SAME_SHAPE: [".grad.shape"], _ANY_ORDER: ["(other, self)"]},
    "sum_and_mean": {_SAME_SHAPE: [".grad.size"]},
    "matrix_times_vector": {_ANY_NEGATIVE: ["reshape(-2, 1)"]},
    "write_matmul": {_SAME_SHAPE: [".grad.ndim"], _ANY_ORDER: ["(other, self)"]},
    "reshape_and_transpose": {_SAME_SHAPE: ["self.grad.shape"]},
    "write_elementwise": {
        "ReLU has no slope at 0, so either side's serves": ["self.data >= 0"],
        "`_op` is only a caption": ["(x,), x)", "(x,), data)", "(x,), slope)"],
    },
    "write_shortcuts": {"dividing by -1 is multiplying by it": ["/ -1"]},
    "repair_shapes": {
        "the error is squared": ["targets.reshape(-1, 1) - predictions"],
        _ANY_NEGATIVE: ["reshape(-2, 1)"],
    },
    "write_tensor_gradcheck": {
        "any uneven numbers serve": ["upstream = np.random"],
        "any small nudge serves": ["h = -1e-06", "h = 2e-06"],
        "each slope is set once": ["slopes[index] +=", "slopes = np.ones"],
        "both sides shrink alike": [".mean().backward()"],
        "a tolerance near ours": [
            "atol=0.0002",
            "np.allclose(leaf.grad, slopes):",
            "(slopes, leaf",
        ],
        "the task does not ask for a test of the shape": [
            "np.zeros(leaf.grad.shape)",
            "np.shape(leaf.data)",
            "if not np.allclose",
            "> slopes.shape",
        ],
    },
}
