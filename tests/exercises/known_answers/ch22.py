"""Known answers to the exercises of chapter 22."""

write_layer_norm = {
    "right": """
        def norm(x, gain, bias):
            n, s = x.data.shape[-1], (x.data.var(-1, keepdims=True) + 1e-5) ** 0.5
            y = (x.data - x.data.sum(-1, keepdims=True) / n) / s
            out = Tensor(bias + gain * y, (x,))

            def rule():
                slopes = np.eye(n) - (1 + y[..., None] * y[..., None, :]) / n
                x.grad += np.einsum("...i,...ij->...j", out.grad * gain, slopes) / s

            out._backward = rule
            return out

        norm
    """,
    "inputs-not-recorded": {"(x,)": "()"},
    "wrong-forward: mean kept": {"x.data - x.data.mean(axis=-1, keepdims=True)": "x.data"},
    "wrong-forward: no bias": {" + bias": ""},
    "wrong-axis": {
        "x.data.mean(axis=-1, keepdims=True)": "x.data.mean()",
        "centred).mean(axis=-1, keepdims=True)": "centred).mean()",
    },
    "no-root": {"np.sqrt": ""},
    "unguarded-zero": {" + 1e-5": ""},
    "backward-not-set": {"out._backward = _backward": ""},
    "kept-on-input": {"out._backward =": "x._backward ="},
    "overwrite": {"+=": "="},
    "no-upstream": {"gain * out.grad": "gain * np.ones(y.shape)"},
    "missing-path: direct alone": {" - by_mean - by_spread": ""},
    "missing-path: mean": {" - by_mean": ""},
    "missing-path: spread": {" - by_spread": ""},
    "missing-path: its own y alone": {"(g * y).mean(axis=-1, keepdims=True)": "g * y"},
    "wrong-slope: sign": {"- by_spread": "+ by_spread"},
    "wrong-slope: not divided": {") / spread": ")"},
    "wrong-slope: no gain": {"gain * out.grad": "out.grad"},
    "not-averaged": {"g.mean": "g.sum", "y).mean": "y).sum"},
}

write_gelu = {
    "right": """
        def bend(x):
            a, k = x.data, 2 * np.sqrt(2 / np.pi)
            gate = (1 + np.tanh(k * (a + 0.044715 * a**3) / 2)) / 2
            slope = gate + a * gate * (1 - gate) * k * (1 + 0.134145 * a**2)
            out = Tensor(a * gate, (x,))

            def rule():
                x.grad = x.grad + slope * out.grad

            out._backward = rule
            return out

        bend
    """,
    "inputs-not-recorded": "lambda x: x * (1 + (0.7978845608 * (x + 0.044715 * x**3)).tanh()) / 2",
    "wrong-forward: no half": {"0.5 * a": "a"},
    "wrong-forward: no root": {" ** 0.5": ""},
    "missing-path": {" + a * (1 - t * t) * inner": ""},
    "wrong-slope: no chain": {" * inner": ""},
    "wrong-slope: one half": {"t * t) * inner": "t * t) * inner * 2"},
    "wrong-slope: cubic": {"3 * ": ""},
}

write_frozen = {
    "right": """
        class Still:
            def __init__(self, w, b):
                self.w, self.b = (np.asarray(a, "float32") for a in (w, b))

            def __call__(self, x):
                out = Tensor(self.b + np.matmul(np.float32(x.data), self.w), (x,))

                def rule():
                    x.grad += np.matmul(np.float32(out.grad), self.w.transpose())

                out._backward = rule
                return out

        Still
    """,
    "not-frozen": {"np.asarray(w, dtype=np.float32)": "Tensor(w)"},
    "wrong-precision: weights": {"w, dtype=np.float32": "w"},
    "wrong-precision: forward": {"x.data.astype(np.float32)": "x.data"},
    "wrong-precision: back": {"out.grad.astype(np.float32)": "out.grad"},
    "not-as-asked": {"np.asarray(w": "np.array(w"},
    "no-bias": {" + self.b": ""},
    "transposed": {"w.T": "w"},
}

write_gpt2_block = {
    "right": {
        "qkv = split_heads(self.qkv(layer_norm(x, *self.norm_1)), 3 * n)": (
            "wide, w = self.qkv(layer_norm(x, self.norm_1[0], self.norm_1[1])), x.data.shape[2]"
        ),
        "qkv[:, :n], qkv[:, n : 2 * n], qkv[:, 2 * n :]": (
            "*(split_heads(wide[:, :, i * w : i * w + w], n) for i in range(3))"
        ),
    },
    "not-normalised": {"layer_norm(x, *self.norm_2)": "x"},
    "wrong-wiring: one norm": {"*self.norm_2": "*self.norm_1"},
    "wrong-wiring: old x": {"x = x +": "y = x +", "return x +": "return y +"},
    "wrong-residual": {"return x + ": "return "},
    "wrong-roles": {"qkv[:, :n], qkv[:, n : 2 * n]": "qkv[:, n : 2 * n], qkv[:, :n]"},
    "wrong-axis": {
        "[:, :n], qkv[:, n : 2 * n], qkv[:, 2 * n :]": "[:n], qkv[n : 2 * n], qkv[2 * n :]"
    },
    "wrong-heads": {"self.mix(join": "(join"},
    "wrong-activation": {"gelu(": "Tensor.relu("},
    "cut-graph": {"return x +": "return x.data +"},
    "not-as-asked": {"attend(qkv": "blend(qkv"},
}

write_gpt2 = {
    "right": {
        "Frozen(self.token.T, 0)": "Frozen(self.token.transpose(), np.zeros(len(self.token)))",
        "for block in self.blocks:\nx = block(x)": (
            "for i in range(len(self.blocks)):\n    x = self.blocks[i](x)"
        ),
    },
    "wrong-wiring": {"x = block(x)": "block(x)"},
    "wrong-residual": {"x = block(x)": "x = x + block(x)"},
    "not-normalised": {"layer_norm(x, *self.norm)": "x"},
    "scores-or-probabilities": {
        "return self.scores(": "return softmax(self.scores(",
        "norm))": "norm)))",
    },
    "missing-attribute": {"self.norm =": "self.last =", "*self.norm": "*self.last"},
    "cut-graph": {"x = block(x)": "x = Tensor(block(x).data)"},
    "guard-missing": {"tokens.min() < 0 or ": ""},
}

load_gpt2 = {
    "right": {
        'name.removeprefix("transformer.")': 'name.split("transformer.")[-1]',
        "np.asarray(array, dtype=np.float32)": "array.astype(np.float32, copy=False)",
    },
    "not-as-asked": {'.removeprefix("transformer.")': ""},
    "not-as-asked: always cut": {'.removeprefix("transformer.")': "[12:]"},
    "wrong-precision": {", dtype=np.float32": ""},
    "guard-missing": {'"layer_norm_epsilon": [1e-5],': ""},
}

pick_token = {
    "right": """
        def pick(logits, rng, temperature=1.0, top=None):
            if temperature < 0 or (top is not None and top < 1):
                raise ValueError("No such temperature or top.")
            if logits.ndim > 1 or np.isnan(logits.max()):
                raise ValueError("No such logits.")
            least = np.sort(logits)[::-1][:top][-1]
            noisy = logits + temperature * rng.gumbel(size=len(logits))
            return np.where(logits >= least, noisy, -np.inf).argmax().item()

        pick
    """,
    "unguarded-zero": {"if temperature == 0": "if False"},
    "not-as-asked": {"int(np.argmax(logits))": "np.argmax(logits)"},
    "wrong-top: the least likely": {"argsort(-logits)": "argsort(logits)"},
    "wrong-top: one too many": {"[:top]": "[: top + 1]"},
    "wrong-draw: a place": {"choice(kept": "choice(len(kept)"},
    "wrong-draw: no temperature": {" / temperature": ""},
    "overflow": {" - logits.max()": ""},
    "in-place": {"grown =": "logits -= logits.max()\ngrown ="},
    "other-dice": {"int(rng.": "int(np.random."},
    "unexplained": {", p=grown / grown.sum()": ""},
    "guard-missing": {"not temperature >= 0 or ": ""},
}

write_cache = {
    "right": """
        class Memory:
            def __init__(self):
                self.pairs, self.time = [], 0

            def __call__(self, q, k, v):
                self.pairs.append(np.stack([k.release(), v.release()]))
                keys, values = np.concatenate(self.pairs, axis=-2)
                old, self.time = self.time, keys.shape[2]
                scores = np.einsum("bhqs,bhks->bhqk", q.release(), keys) / keys.shape[3] ** 0.5
                seen = np.arange(self.time) <= np.arange(old, self.time)[:, None]
                return Tensor(softmax(Tensor(np.where(seen, scores, -1e9))).release() @ values)

        Memory
    """,
    "wrong-cache: not counted": {"self.time += new": "self.time += 1"},
    "wrong-cache: new first": {
        "[self.keys, k]": "[k, self.keys]",
        "[self.values, v]": "[v, self.values]",
    },
    "wrong-cache: forgotten": {
        "np.concatenate([self.keys, k], axis=2)": "k",
        "np.concatenate([self.values, v], axis=2)": "v",
        "self.time + new)), self.time + 1": "new)), 1",
    },
    "graph-kept": {"x.release()": "x.data"},
    "wrong-mask: corner": {"self.time + 1": "1"},
    "wrong-mask: none": {"1e9": "0"},
    "wrong-mask: hides itself": {"self.time + 1": "self.time"},
    "unscaled-scores": {" / size**0.5": ""},
    "overflow": {" - scores.max(axis=-1, keepdims=True)": ""},
}

write_next_logits = {
    "right": """
        def step(model, tokens, caches):
            in_step = {id(cache) for cache in caches if cache.time == caches[0].time}
            if len(in_step) != len(model.blocks):
                raise ValueError("No such caches.")
            numbers = model.embed(np.array([tokens]), start=caches[-1].time).data
            for i, block in enumerate(model.blocks):
                numbers = block(Tensor(numbers), attend=caches[i]).release()
            last = layer_norm(Tensor(numbers[:, -1]), *model.norm)
            return model.scores(last).release().ravel()

        step
    """,
    "wrong-shape: no batch": {"[tokens]": "tokens"},
    "wrong-shape: a row": {"release()[0]": "release()"},
    "no-positions": {", caches[0].time": ""},
    "wrong-cache": {"block(x, cache)": "block(x, caches[0])"},
    "graph-kept: one graph": {"Tensor(block(x, cache).release())": "block(x, cache)"},
    "graph-kept: closures": {"cache).release()": "cache).data"},
    "wrong-place": {"x[0, -1:]": "x[0, :1]"},
    "not-normalised": {"layer_norm(x[0, -1:], *self.norm)": "x[0, -1:]"},
    "not-as-asked": {"x[0, -1:]": "x[0]", "release()[0]": "release()[-1]"},
}

generate_with_cache = {
    "right": """
        def write(model, tokens, count, rng, temperature=1.0, top=None):
            whole = all(isinstance(token, (int, np.integer)) for token in tokens)
            if not whole or not 0 < len(tokens) <= model.context or count < 0:
                raise ValueError("No such prompt or count.")
            text, caches = list(tokens), []
            while len(text) < len(tokens) + count:
                window = text[-model.context :]
                if hasattr(model, "next_logits"):
                    if not caches or caches[0].time == model.context:
                        caches = [Cache() for _ in model.blocks]
                    logits = model.next_logits(window[caches[0].time :], caches)
                else:
                    logits = model(np.array([window]))[0, -1].release()
                text += [pick_token(logits, rng, top=top, temperature=temperature)]
            return text

        write
    """,
    "shared-object: the prompt": {"tokens = [int(token) for token in tokens]": ""},
    "shared-object: one cache": {"[Cache() for _block in model.blocks]": "[Cache()] * 2"},
    "not-as-asked": {"return tokens": "return tokens[-count:]"},
    "wrong-length: no window": {"tokens[-model.context :]": "tokens"},
    "wrong-length: first tokens": {"tokens[-model.context :]": "tokens[: model.context]"},
    "wrong-cache: read twice": {"tokens[-1:]": "tokens"},
    "wrong-cache: never used": {"step == 0": "True"},
    "wrong-draw": {", temperature, top))": ", temperature))"},
    "graph-kept": {".release()": ".data"},
    "guard-missing": {"check_prompt(tokens, count, model.context)": ""},
}

_AXIS = "the same axis or element, counted from the other end"
_HARMLESS = {
    "write_gpt2": {
        _AXIS: ["tokens.shape[-1]"],
        "NumPy refuses the minimum of no tokens, with a ValueError too": ["not tokens.ndim"],
    },
    "load_gpt2": {
        "given lines, which the tests against transformers cover on real files": [
            "load_file(path",
            "honoured = ",
            "| config",
            "return config",
            "bfloat16",
            "ml_dtypes",
            "for path in Path",
        ],
        "given lines, which test_gpt2 covers on folders of two models": [
            "lm_head.weight",
            "found",
            "if weights.keys()",
            "count = ",
            "if count != ",
            "table",
            "'config.json').read_bytes",
            "Path(folder).glob",
        ],
        "the same test": ["Error) as error"],
    },
    "pick_token": {
        "a slice up to None keeps every token": ["is None else np.argsort"],
        "a slice refuses a float too": ["isinstance(logits, float)", "isinstance(rng, float)"],
        "a bare number has no token to get wrong": ["np.ndim(logits) > 1"],
    },
    "write_cache": {
        _AXIS: ["axis=-2", "(-1, 2)", "shape[2:]"],
        "q, k and v have one shape": ["= k.shape", "= v.shape"],
        "float32 is for speed alone": ["x.release() for"],
        "both start as None": ["self.values, self.keys"],
        "any large number hides the future": ["1000000001", "999999999"],
    },
    "write_next_logits": {
        _AXIS: ["x[-1, -1:]", "release()[-1]"],
        "all caches have one time": ["caches[1]", "caches[-1]"],
        "the first test refuses an empty list": ["caches}) > 1"],
    },
    "generate_with_cache": {
        _AXIS: ["[-1, -1]", "window[-1:]"],
        "an empty list is refused as no integers": ["not -1 <=", "not 0 <="],
        "the prompt's tokens are integers already": ["[token for token"],
        "a bare number is refused too, by `len`": ["np.ndim(tokens) > 1"],
    },
}
