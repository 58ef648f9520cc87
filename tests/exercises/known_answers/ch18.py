"""Known answers to chapter 18's exercises."""

average_the_past = {
    "right": "lambda time: [[(s <= t) / (t + 1) for s in range(time)] for t in range(time)]",
    "wrong-shape": {"seen / seen.sum(axis=1, keepdims=True)": "np.ones(time) / time"},
    "wrong-mask: hides past": {"tril": "triu"},
    "wrong-mask: hides present": {"time)))": "time)), -1)"},
    "wrong-mask: leaks future": {"np.tril": ""},
    "wrong-axis": {", keepdims=True": ""},
    "not-averaged": {"seen.sum(axis=1, keepdims=True)": "time"},
}

stacked_matmul = {
    "right": """
        def matmul(self, other):
            if not isinstance(other, Tensor):
                other = Tensor(other)
            a, b = self.data, other.data
            if 1 in (a.ndim, b.ndim):
                raise ValueError("No vectors.")
            out = Tensor(a @ b, (self, other), "@")

            def _backward():
                self.grad += unbroadcast(np.einsum("...ij,...kj->...ik", out.grad, b), a.shape)
                other.grad += unbroadcast(np.einsum("...ji,...jk->...ik", a, out.grad), b.shape)

            out._backward = _backward
            return out

        matmul
    """,
    "transposed": {
        "self.data.swapaxes(-1, -2) @ out.grad": "out.grad.swapaxes(-1, -2) @ self.data"
    },
    "wrong-slope: all axes reversed": {
        "other.data.swapaxes(-1, -2)": "other.data.T",
        "self.data.swapaxes(-1, -2)": "self.data.T",
    },
    "guard-missing": {"self.data.ndim < 2 or ": ""},
    "not-unbroadcast: no unbroadcast": {"unbroadcast(self": "(self", ", other.data.shape": ""},
    "not-unbroadcast: no unbroadcast, left": {"unbroadcast(out": "(out", ", self.data.shape": ""},
}

write_attention = {
    "right": """
        def attend(q, k):
            time, size = k.data.shape[-2:]
            scores = q @ k.transpose(-1, -2) / size**0.5
            return softmax(scores + np.where(np.tri(time), 0, -np.inf))

        attend
    """,
    "right: renormalised": {
        "return": "seen = scores.exp() * (1 - future)\nreturn",
        "softmax(scores - 1e9 * future)": "seen / seen.sum(axis=-1, keepdims=True)",
    },
    "wrong-mask: nan": {"1e9": "np.inf"},
    "wrong-axis: fixed axes": {"-1, -2": "1, 2"},
    "wrong-axis": {
        "softmax(": "softmax((",
        "* future)": "* future).transpose(-1, -2)).transpose(-1, -2)",
    },
    "wrong-mask: mask after softmax": {" - 1e9 * future)": ") * (1 - future)"},
    "scores-or-probabilities": {"softmax": ""},
    "wrong-mask: mask of zeros": {"- 1e9 * future": "* (1 - future)"},
    "wrong-mask: leaks future": {" - 1e9 * future": ""},
    "wrong-mask: from the scores": {"* future": "* (np.tril(scores.data) == 0)"},
    "scores-or-probabilities: twice": {"softmax(scores": "softmax(softmax(scores)"},
    "wrong-mask: weak mask": {"1e9": "100"},
    "wrong-mask: leaks future, by one": {", 1)": ", 2)"},
    "wrong-mask: hides present": {", 1)": ", 0)"},
    "wrong-mask: hides past": {"* future": "* future.T"},
    "unscaled-scores: no scale": {" / size**0.5": ""},
    "unscaled-scores: wrong scale": {"size**": "time**"},
    "wrong-roles": {"queries @ keys": "keys @ queries"},
    "cut-graph": {"keys.transpose": "keys.data.swapaxes"},
    "unexplained": {"@ keys": "@ queries"},
}

split_and_join = {
    "right": """
        def split(x, heads):
            return x.reshape(*x.data.shape[:2], heads, -1).transpose(-2, -3)

        def join(x):
            return x.transpose(-2, -3).reshape(len(x.data), x.data.shape[2], -1)

        [split, join]
    """,
    "wrong-move: no transpose": {
        "time, heads, width // heads).transpose(1, 2)": "heads, time, width // heads)"
    },
    "wrong-move: no transpose, joining": {"x.transpose(1, 2)": "x"},
    "wrong-shape": {"heads).transpose(1, 2)": "heads).transpose(0, 1)"},
    "wrong-heads": {"heads, width // heads)": "width // heads, heads).transpose(2, 3)"},
}

write_heads = {
    "right": """
        class Many:
            def __init__(self, width, heads, rng):
                self.n, self.layers = heads, [Linear(width, width, rng) for _ in range(4)]
                self.query, self.key, self.value, self.mix = self.layers

            def __call__(self, x):
                q, k, v = (split_heads(f(x), self.n) for f in self.layers[:3])
                return self.mix(join_heads(attention(q, k) @ v))

            def parameters(self):
                return [p for layer in self.layers for p in layer.parameters()]

        Many
    """,
    "missing-attribute": {"self.query =": "self.q ="},
    "shared-object": {"self.key = Linear(width, width, rng)": "self.key = self.query"},
    "wrong-heads: not mixed": {"self.mix(": "("},
    "wrong-heads: not joined": {"join_heads(": "("},
    "wrong-heads: whole values": {"split_heads(self.value(x), self.heads)": "self.value(x)"},
    "wrong-heads: one head": {"= heads": "= 1"},
    "wrong-move": {
        "q =": "shape = len(x.data), self.heads, x.data.shape[1], -1\nq =",
        "split_heads(self.query(x), self.heads)": "self.query(x).reshape(*shape)",
        "split_heads(self.key(x), self.heads)": "self.key(x).reshape(*shape)",
        "split_heads(self.value(x), self.heads)": "self.value(x).reshape(*shape)",
    },
    "wrong-roles": {"attention(q, k)": "attention(k, q)"},
    "wrong-roles: bare values": {"self.value(x)": "x"},
    "unscaled-scores: by width": {"attention(q, k)": "attention(q / self.heads**0.5, k)"},
    "wrong-mask": {"attention(q, k)": "softmax(q @ k.transpose(2, 3) / k.data.shape[-1] ** 0.5)"},
    "transposed": {"attention(q, k)": "attention(q, k).transpose(2, 3)"},
    "scores-or-probabilities": {"attention(q, k)": "softmax(attention(q, k))"},
    "wrong-residual": {"return self.mix": "return x + self.mix"},
    "crashed: * for @": {"@ v": "* v"},
    "wrong-parameters: not flat": {
        "p for part in parts for p in part.parameters()": "part.parameters() for part in parts"
    },
    "wrong-parameters: missing parameters": {"in parts": "in parts[:3]"},
    "not-as-asked": {"in parts": "in parts[::-1]"},
}

write_gpt = {
    "right": """
        class Net:
            def __init__(self, letters, places, width, heads, rng):
                self.letter, self.place = (Embedding(n, width, rng) for n in (letters, places))
                self.think, self.heads = Residual(width, 4 * width, rng), Heads(width, heads, rng)
                self.scores = Linear(width, letters, rng)

            def __call__(self, tokens):
                if len(tokens[0]) > len(self.place.table.data):
                    raise ValueError("Too long.")
                x = self.place.table[: len(tokens[0])] + self.letter(tokens)
                return self.scores(normalise(self.think(self.heads(normalise(x)) + x)))

            def parameters(self):
                parts = self.letter, self.place, self.heads, self.think, self.scores
                return [p for part in parts for p in part.parameters()]

        Net
    """,
    "guard-missing": {"tokens.shape[1] >": "0 >"},
    "no-positions": {" + self.place(np.arange(tokens.shape[1]))": ""},
    "wrong-parameters": {"self.place, ": ""},
    "not-as-asked: head count": {"Heads(width, heads": "Heads(width, 1"},
    "not-as-asked: hidden size": {"4 * width": "width"},
    "no-positions: by the batch": {"np.arange(tokens.shape[1])": "np.arange(len(tokens))"},
    "wrong-shape": {"np.arange(tokens.shape[1])": "np.arange(places)"},
    "wrong-wiring": {"x = self.think(x)": ""},
    "wrong-wiring: result dropped": {"x = self.think(x)": "self.think(x)"},
    "wrong-wiring: think first": {
        "x = x + self.heads": "x = self.think(x)\nx = x + self.heads",
        "x = self.think(x)\nreturn": "return",
    },
    "not-normalised": {"self.heads(normalise(x))": "self.heads(x)"},
    "wrong-residual: no residual": {"x + self.heads": "self.heads"},
    "wrong-residual: added twice": {"self.think(x)": "x + self.think(x)"},
    "scores-or-probabilities": {"self.scores(normalise(x))": "softmax(self.scores(normalise(x)))"},
    "cut-graph: residual path": {"x + self.heads": "x.data + self.heads"},
}

_SHAPE = "a gradient has the shape of its data"
_AXIS = "the same axes, counted from the other end"
_HARMLESS = {
    "average_the_past": {_AXIS: ["axis=-1"]},
    "stacked_matmul": {
        _SHAPE: ["grad.ndim", "grad.shape"],
        "the closure knows which input is which": ["(other, self)", "(w, stack)"],
        "the shortcut only saves time": [
            *(
                f"{test} and other.data.ndim == 2:"
                for test in ("ndim > -2", "ndim >= 2", "size > 2")
            ),
            *(
                f"{test} and other.data.ndim == 2:"
                for test in ("< 2", "> 1", "> 3", "other.data.ndim > 2")
            ),
            *(f"> 2 and {test}:" for test in ("other.data.ndim == -2", "other.data.ndim == 1")),
            *(f"> 2 and {test}:" for test in ("other.data.size == 2", "self.data.ndim == 2")),
            "if other.data.ndim == 2:",
            "return piled_up(self, other)",
        ],
        "a matrix's last axis is axis 1": ["w.data.shape[-1]"],
        "any negative size is worked out": ["reshape(-2, "],
    },
    "write_attention": {
        _SHAPE: ["keys.grad.shape"],
        "queries and keys have one shape": ["queries.data.shape"],
        "the keys may be scaled first": ["@ (keys"],
        "any large number hides the future": ["1000000001", "999999999"],
    },
    "split_and_join": {_SHAPE: ["x.grad.shape"], _AXIS: ["(-2, -3)", "(1, -2)"]},
    "write_gpt": {_SHAPE: ["table.grad"], _AXIS: ["tokens.shape[-1]"]},
}
