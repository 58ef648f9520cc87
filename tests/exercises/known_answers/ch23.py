"""Known answers to chapter 23's exercises."""

short_rule_by_hand = {
    "right": "5 * (np.array([[0.5, 0.3, 0.2], [0.1, 0.3, 0.6]]) - np.eye(2, 3))",
    "not-averaged": "[[-5, 3, 2], [1, -7, 6]]",
    "no-upstream": "[[-0.25, 0.15, 0.1], [0.05, -0.35, 0.3]]",
    "wrong-sign": "[[2.5, -1.5, -1], [-0.5, 3.5, -3]]",
    "wrong-slope: no target": "[[2.5, 1.5, 1], [0.5, 1.5, 3]]",
    "wrong-slope: targets alone": "[[-2.5, 0, 0], [0, -3.5, 0]]",
    "wrong-slope: scaled too soon": "[[1.5, 1.5, 1], [0.5, 0.5, 3]]",
    "wrong-slope: 1 from all": "[[-2.5, -3.5, -4], [-4.5, -3.5, -2]]",
    "unexplained": "[[-2.5, 1.5, 1], [0.5, 1.5, -2]]",
}

fuse_cross_entropy = {
    "right": """
        def loss(logits, targets):
            size = logits.data.shape[-1]
            if targets.shape != logits.data.shape[:-1] or targets.dtype == bool:
                raise ValueError("Wrong targets.")
            if targets.min() < 0 or targets.max() >= size:
                raise ValueError("No such token.")
            hot = targets[..., None] == np.arange(size)
            logs = logits.data - np.logaddexp.reduce(logits.data, axis=-1, keepdims=True)
            out = Tensor(-logs[hot].mean(), [logits], "loss")

            def back():
                logits.grad = logits.grad + (np.exp(logs) - hot) * out.grad / targets.size

            out._backward = back
            return out

        loss
    """,
    "in-place": {"shifted = rows - rows": "shifted = rows\nshifted -= rows"},
    "inputs-not-recorded": {"(logits,)": "()"},
    "not-fused": {
        "return out": "return cross_entropy(logits.reshape(len(rows), -1), targets.ravel())"
    },
    "not-averaged": {").mean() - shifted[right].mean()": ").sum() - shifted[right].sum()"},
    "not-averaged: in the rule": {"out.grad / len(rows)": "out.grad / len(targets)"},
    "wrong-sign": {"- shifted[right]": "+ shifted[right]"},
    "wrong-forward": {"shifted[right]": "rows[right]"},
    "overflow": {" - rows.max(axis=1, keepdims=True)": ""},
    "overflow: one shift": {"rows.max(axis=1, keepdims=True)": "rows.max()"},
    "unguarded-zero": {
        "np.log(totals).mean() - shifted[right].mean()": "-np.log((grown / totals)[right]).mean()"
    },
    "no-upstream": {"out.grad /": "1 /"},
    "scores-or-probabilities": {"(share / totals)": "share"},
    "wrong-slope": {"grad[right] -= share": "grad[right] -= 1"},
    "overwrite": {"logits.grad +=": "logits.grad ="},
    "backward-not-set": {"out._backward = _backward": ""},
    "guard-missing": {"check_targets(logits, targets)\nrows": "rows"},
}

adapter_gradients = {
    "right": "lambda x, a, b, upstream: [(x.T @ upstream) @ b.T, a.T @ (x.T @ upstream)]",
    "not-as-asked": {", h.T @ upstream": ""},
    "wrong-target": {"x.T @ h_grad, h.T @ upstream": "h.T @ upstream, x.T @ h_grad"},
    "wrong-slope": {"h.T @": "x.T @"},
    "transposed": {"b.T": "b"},
    "no-upstream": {"upstream @ b.T": "b.T"},
}

write_lora = {
    "right": """
        class Adapter:
            def __init__(self, frozen, rank, rng):
                self.frozen, self.a = frozen, Linear(len(frozen.w), rank, rng).w
                self.b = Tensor(np.zeros_like(frozen.w[:1]).repeat(rank, axis=0))

            def __call__(self, x):
                narrow = x @ self.a
                return narrow @ self.b + self.frozen(x)

            def parameters(self):
                return [self.a] + [self.b]

        Adapter
    """,
    "not-as-asked: a new layer": {"= frozen\n": "= Frozen(frozen.w, frozen.b)\n"},
    "not-as-asked: order": {"[self.a, self.b]": "[self.b, self.a]"},
    "not-a-leaf": {" * nin**-0.5)": ") * nin**-0.5"},
    "wrong-shape": {"(rank, nout)": "(nout, rank)"},
    "wrong-parameters": {"[self.a, self.b]": "[self.b]"},
    "adapter-start: both zero": {"nin**-0.5": "0"},
    "adapter-start: both random": {"np.zeros(": "rng.normal(size="},
    "wrong-scale": {"nin**": "rank**"},
    "other-dice": {"rng.normal": "np.random.normal"},
    "wrong-wiring: adapter alone": {"self.frozen(x) + ": ""},
    "wrong-wiring: frozen alone": {" + x @ self.a @ self.b": ""},
    "wrong-wiring: in a row": {"+ x @": "+ self.frozen(x) @"},
    "no-bias": {"self.frozen(x)": "x @ self.frozen.w"},
    "wide-product": {"self.a @ self.b": "(self.a @ self.b)"},
    "cut-graph": {"+ x @": "+ Tensor(x.data) @"},
    "cut-graph: of b": {"@ self.b": "@ self.b.data"},
}

attach_adapters = {
    "right": """
        from copy import copy

        def attach(model, rank, rng):
            if rank < 1 or isinstance(model.blocks[0].qkv, LoRA):
                raise ValueError("No.")
            new = copy(model)
            new.blocks = []
            for old in model.blocks:
                new.blocks.append(copy(old))
                new.blocks[-1].qkv = LoRA(old.qkv, rank, rng)
            return new

        def listed(model):
            if not hasattr(model.blocks[-1].qkv, "a"):
                raise ValueError("No adapters.")
            return sum((block.qkv.parameters() for block in model.blocks), [])

        [attach, listed]
    """,
    "shared-object": {"copy(block)": "block"},
    "not-as-asked: one block": {"in tuned.blocks": "in tuned.blocks[:1]"},
    "not-as-asked: deep copy": {"import copy": "import deepcopy as copy"},
    "wrong-wiring": {"LoRA(block.qkv": "LoRA(model.blocks[0].qkv"},
    "wrong-parameters": {"p for block": "[p] for block"},
    "guard-missing": {"rank < 1 or ": ""},
}

write_tune = {
    "right": """
        def train(model, tokens, steps, rng, context=64, lr=0.003, watch=lambda each, n: each):
            adam, seen = Adam(adapter_parameters(model), lr=lr), []

            def loss():
                (row,) = random_windows(tokens, context, 1, rng)
                return fused_cross_entropy(model(row[None, :-1]), row[None, 1:])

            try:
                for number in watch(fit(adam, loss, steps), steps):
                    seen += [number]
            except KeyboardInterrupt:
                pass
            return seen

        train
    """,
    "node-for-number": {"float(loss.data)": "loss"},
    "wrong-batches: default length": {"tokens, context, 1": "tokens, context - 1, 1"},
    "wrong-batches: one window": {"1, rng)": "1, np.random.default_rng(0))"},
    "other-dice": {
        "context, 1, rng)": "context, 1, dice)",
        "losses = []": "losses = []\ndice = np.random.default_rng(0)",
    },
    "wrong-place": {"rows[:, 1:]": "rows[:, :-1]"},
    "loop-order": {"optimiser.step()": ""},
    "no-zero-grad": {"optimiser.zero_grad()": ""},
    "wrong-memory": {"rows =": "optimiser = Adam(adapter_parameters(model), lr)\nrows ="},
    "wrong-rate": {"(model), lr)": "(model), 0.003)"},
    "unexplained": {"Adam(": "Momentum("},
    "guard-missing: another default": {"context=64": "context=32"},
    "guard-missing": {"suppress(KeyboardInterrupt)": "suppress(ValueError)"},
}

load_the_adapter = {
    "right": """
        import zlib

        def marks(model):
            layers = (getattr(block.qkv, "frozen", block.qkv) for block in model.blocks)
            return [zlib.crc32(layer.w.tobytes()) for layer in layers]

        def keep(path, model):
            if any(hasattr(b.up, "a") or hasattr(b.down, "a") for b in model.blocks):
                raise ValueError("Other adapters.")
            a, b = zip(*((block.qkv.a.data, block.qkv.b.data) for block in model.blocks))
            with open(path, "xb") as file:
                np.savez(file, a=a, b=b, model=marks(model), version=1)

        def fetch(path, model):
            try:
                with open(path, "rb") as file:
                    saved = dict(np.load(file))
            except Exception as error:
                raise ValueError("Damaged.") from error
            if list(saved["model"]) != marks(model):
                raise ValueError("Another model.")
            new = with_adapters(model, saved["b"].shape[1], np.random.default_rng(0))
            for block, a, b in zip(new.blocks, saved["a"], saved["b"]):
                block.qkv.a, block.qkv.b = Tensor(a), Tensor(b)
            return new

        [keep, fetch]
    """,
    "file-unchecked": {"made_for != fingerprint(model)": "len(a) != len(model.blocks)"},
    "not-as-asked": {"return tuned": "return model"},
    "number-for-node": {"a.data[...], block.qkv.b.data[...]": "a, block.qkv.b"},
    "wrong-shape": {
        "a.shape[-1]": "8",
        "data[...], block.qkv.b.data[...]": "data, block.qkv.b.data",
    },
    "not-kept-whole": {"a[i], b[i]": "a[0], b[0]"},
    "guard-missing: overwrites": {'"xb"': '"wb"'},
    "guard-missing: another format": {"version=1": "version=2"},
}

_HARMLESS = {
    "fuse_cross_entropy": {
        "the same axis, counted from the other end": ["axis=-1"],
        "a gradient has the shape of its data": ["logits.grad.shape"],
        "the same test, in another order": ["(targets >= vocabulary) | (targets < 0)"],
        "any negative length is worked out": ["size, -2"],
        "each has a row for every position": ["len(shifted)", "len(grown)", "len(totals)"],
    },
    "attach_adapters": {
        "the copy starts with the same list": ["copy(block) for block in tuned.blocks"],
        "every block has an adapter, or none has": ["blocks[-1]"],
    },
    "write_tune": {
        "what the default progress prints": [
            "stdout.write(",
            "enumerate(losses, ",
        ],
    },
    "load_the_adapter": {
        "the same axis": ["a.shape[2]"],
        "the weights are float32 by rows already": ["crc32(layer.w)", "astype('<f4'))"],
        "an array of one number compares as that does": ["(version := array("],
        "the random numbers are replaced": ["np.random)"],
    },
}
