"""Known answers to chapter 15's exercises."""

predict_gradient = {
    "right": "np.array([1, 1, -3, 1]) / 4",
    "wrong-slope: probabilities": "[0.25, 0.25, 0.25, 0.25]",
    "wrong-sign": "[-0.25, -0.25, 0.75, -0.25]",
    "not-as-asked: wrong class": "[0.25, -0.75, 0.25, 0.25]",
    "unexplained": "[0, 0, -0.75, 0]",
}

_OWN_RULE = """
    def fused(scores, labels):
        if labels.shape != scores.data.shape[:1] or labels.dtype != int or min(labels) < 0:
            raise ValueError("Bad labels.")
        logs = scores.data - np.logaddexp.reduce(scores.data, axis=1, keepdims=True)
        one_hot = np.eye(logs.shape[1])[labels]
        out = Tensor(-(logs * one_hot).sum() / len(labels), (scores,), "loss")

        def rule():
            scores.grad += (np.exp(logs) - one_hot) / len(labels) * out.grad

        out._backward = rule
        return out

    fused
"""

batch_loss = {
    "right": """
        def batch_loss(scores, labels):
            if labels.shape != scores.data.shape[:1] or labels.dtype != int or min(labels) < 0:
                raise ValueError("Bad labels.")
            total = 0
            for row, label in zip(scores, labels):
                top = row.data.max()
                total += (row - top).exp().sum().log() + top - row[label]
            return total / len(labels)

        batch_loss
    """,
    "right: by its slopes": """
        def by_its_slopes(scores, labels):
            if labels.shape != scores.data.shape[:1] or labels.dtype != int or min(labels) < 0:
                raise ValueError("Bad labels.")
            shifted = scores.data - scores.data.max(axis=1, keepdims=True)
            logs = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
            right = np.eye(logs.shape[1])[labels]
            slopes = (np.exp(logs) - right) / len(labels)
            return ((scores - scores.data) * slopes).sum() - (logs * right).sum() / len(labels)

        by_its_slopes
    """,
    "crashed: max of a tensor": {"scores.data.max": "scores.max"},
    "misaligned": {"sum(axis=1)": "sum(axis=1, keepdims=True)"},
    "overflow": {" - scores.data.max(axis=1, keepdims=True)": ""},
    "overflow: one shift": {"axis=1, keepdims=True": ""},
    "unguarded-zero": {
        "(shifted.exp()": "-(right.exp() / shifted.exp()",
        ".log() - right)": ").log()",
    },
    "guard-missing": {"check_labels(scores, labels)\nshifted": "shifted"},
    "not-averaged": {".mean()": ".sum()"},
    "number-for-node": {".mean()": ".data.mean()"},
    "cut-graph": {"right = shifted[": "right = shifted.data["},
    "wrong-sign": {"return (": "return -("},
    "misaligned: whole columns": {"np.arange(len(labels)), labels]": ":, labels]"},
    "misaligned: largest as a row": {", keepdims=True": ""},
    "wrong-forward: unshifted": {"right = shifted": "right = scores"},
    "wrong-forward: no log": {".log()": ""},
    "scores-or-probabilities": {
        "(shifted.exp()": "-(right.exp() / shifted.exp()",
        ".log() - right": "",
    },
    "overflow: by the least": {"data.max": "data.min"},
    "unguarded-zero: a small number added": {
        "(shifted.exp()": "-(right.exp() / shifted.exp()",
        ".log() - right)": " + 1e-9).log()",
    },
    "right: a rule of its own": _OWN_RULE,
    "no-upstream": _OWN_RULE.replace(" * out.grad", ""),
    "overwrite": _OWN_RULE.replace("scores.grad +=", "scores.grad ="),
    "borrowed": """
        from micrograd_edu.tensor import cross_entropy

        lambda s, y: cross_entropy(s, y)
    """,
    "wrong-axis": {"sum(axis=1)": "sum()"},
}

write_linear = {
    "right": """
        class Dense:
            def __init__(self, nin, nout, rng):
                self.w, self.b = Tensor(rng.normal(0, 0.1, (nin, nout))), Tensor([0] * nout)

            def __call__(self, x):
                return self.b + x @ self.w

            def parameters(self):
                return [self.b, self.w]

        Dense
    """,
    "not-a-leaf": {" * 0.1)": ") * 0.1"},
    "missing-attribute": {"self.w =": "self.weights ="},
    "number-for-node": {"Tensor(np.zeros(nout))": "np.zeros(nout)"},
    "wrong-parameters: twice": {"[self.w, self.b]": "[self.w, self.b] * 2"},
    "wrong-parameters: nested": {"[self.w, self.b]": "[[self.w, self.b]]"},
    "wrong-shape": {"size=(nin, nout)": "size=(nout, nin)"},
    "not-as-asked": {" * 0.1": ""},
    "other-dice": {"rng.normal": "np.random.normal"},
    "wrong-parameters": {"[self.w, self.b]": "[self.w]"},
    "no-bias": {" + self.b": ""},
    "wrong-activation": {"x @ self.w + self.b": "(x @ self.w + self.b).relu()"},
    "cut-graph": {"@ self.w": "@ self.w.data"},
}

write_fit = {
    "right": {
        "optimiser.zero_grad()": "",
        "loss = compute": "optimiser.zero_grad()\nloss = compute",
    },
    "guard-missing": """
        def run(optimiser, compute_loss, steps):
            for _ in range(steps):
                optimiser.zero_grad()
                (loss := compute_loss()).backward()
                optimiser.step()
                yield loss.data.item()

        run
    """,
    "guard-missing: stays locked": {"unlock()\nraise": "raise"},
    "not-as-asked: not yielded": {"yield float": "return float"},
    "loop-order: wrong calls": {"loss.data": "compute_loss().data"},
    "node-for-number": {"float(loss.data)": "loss"},
    "loop-order: no step": {"optimiser.step()": "optimiser.step"},
    "loop-order: not moved": {"loss.backward()": ""},
    "no-zero-grad": {"optimiser.zero_grad()": ""},
    "unexplained": {"loss.backward()": "(-loss).backward()"},
    "not-as-asked: wrong losses": {"loss.data": "loss.grad"},
}

write_momentum = {
    "right": """
        class Ball:
            def __init__(self, parameters, lr, momentum=0.9):
                if not parameters or any(p._prev for p in parameters):
                    raise ValueError("Leaves only.")
                self.lr, self.keep = lr, momentum
                self.speeds = {p: np.zeros_like(p.data) for p in parameters}

            def zero_grad(self):
                for p in self.speeds:
                    p.grad.fill(0)

            def step(self):
                for p, speed in self.speeds.items():
                    speed[...] = self.keep * speed + p.grad
                    p.data = p.data - self.lr * speed

        Ball
    """,
    "grad-shape": {"np.zeros(p.data.shape)": "0.0"},
    "guard-missing": {"= distinct_leaves(": "= list("},
    "rebinds-name": {"p.data -=": "p -="},
    "wrong-sign": {"-=": "+="},
    "wrong-memory: forgotten": {
        "self.velocities[i] =": "velocity =",
        "self.lr * self.velocities[i]": "self.lr * velocity",
    },
    "shared-object": {"for i, p in enumerate(self.parameters)": "i = 0\nfor p in self.parameters"},
    "wrong-memory: damped": {"+ p.grad": "+ (1 - self.momentum) * p.grad"},
    "not-as-asked": {"self.momentum *": "0.9 *"},
    "wrong-decay": {"self.lr,": "self.rate,", "self.lr *": "self.rate *"},
    "wrong-memory: both fade": {"self.velocities[i] + p.grad": "(self.velocities[i] + p.grad)"},
    "wrong-memory: nothing fades": {"self.momentum * ": ""},
    "loop-order": {
        "self.velocities[i] =": "old = self.velocities[i]\nself.velocities[i] =",
        "self.lr * self.velocities[i]": "self.lr * old",
    },
    "wrong-rate": {"self.lr * ": ""},
    "no-zero-grad": {"np.zeros(p.data.shape)": "p.grad"},
    "unexplained": {"+ p.grad": "+ p.data"},
}

write_adam = {
    "right": """
        class Scaled:
            def __init__(self, parameters, lr):
                if not parameters or any(p._prev for p in parameters):
                    raise ValueError("Leaves only.")
                self.lr, self.t, self.state = lr, 0, dict.fromkeys(parameters, (0, 0))

            def zero_grad(self):
                for p in self.state:
                    p.grad *= 0

            def step(self):
                self.t += 1
                for p, (m, v) in self.state.items():
                    m, v = m + 0.1 * (p.grad - m), v + 0.001 * (p.grad**2 - v)
                    self.state[p] = m, v
                    m, v = m / (1 - 0.9**self.t), v / (1 - 0.999**self.t)
                    p.data -= self.lr * m / (v**0.5 + 1e-8)

        Scaled
    """,
    "no-correction": {" / (1 - 0.9**self.steps)": "", " / (1 - 0.999**self.steps)": ""},
    "no-correction: wrong count": {
        "self.steps += 1": "",
        "self.means[i] =": "self.steps += 1\nself.means[i] =",
    },
    "no-correction: wrong count, from 0": {"lr, 0": "lr, -1"},
    "guard-missing": {"= distinct_leaves(": "= list("},
    "no-correction: no count": {"0.9**self.steps": "0.9", "0.999**self.steps": "0.999"},
    "brackets": {
        "(1 - 0.9**self.steps)": "0.1**self.steps",
        "(1 - 0.999**self.steps)": "0.001**self.steps",
    },
    "not-squared": {"p.grad**2": "p.grad"},
    "shared-object: one list": {
        "self.squares = [0.0 for p in self.parameters]": "self.squares = self.means"
    },
    "shared-object: in the class": {
        "def __init__": "means = []\n\ndef __init__",
        "self.means = [": "self.means += [",
    },
    "no-correction: one share for both": {"0.999**self.steps": "0.9**self.steps"},
    "no-root": {"np.sqrt(square)": "square"},
    "wrong-memory": {"0.9 * self.means[i] + ": "", "0.999 * self.squares[i] + ": ""},
    "unguarded-zero": {" + 1e-8": ""},
}

long_slope = {
    "right": "[0.3, 0.3 * sum(0.8**k for k in range(100)), 0.1]",
    "not-as-asked: negative": "[-0.3, -1.5, -0.1]",
    "unexplained: plain": "[3, 15, 1]",
    "wrong-memory: early step": "[0.3, 0.54, 0.1]",
    "unexplained: momentum": "[0.3, 15, 0.1]",
    "unexplained: adam": "[0.3, 1.5, 0.3]",
}

fool_the_network = {
    "right": """
        def fool(model, image, label, size):
            x = Tensor(image)
            grown = model(x.reshape(1, -1))[0].exp()
            (grown[label] / grown.sum()).backward()
            return [min(1, max(0, p - size * np.sign(g))) for p, g in zip(image, x.grad)]

        fool
    """,
    "crashed: an option of the reference": {"[image])": "[image], requires_grad=True)"},
    "wrong-sign": {"image + size": "image - size"},
    "not-as-asked: not clipped": {"np.clip(": "(", ", 0, 1)": ")"},
    "not-as-asked: the move clipped": {"np.clip(image + ": "image + np.clip("},
    "not-as-asked: not the sign": {"np.sign(batch.grad[0])": "batch.grad[0]"},
    "wrong-shape": {"batch.grad[0]": "batch.grad"},
    "shared-object": {", 0, 1)": ", 0, 1, out=image)"},
    "unexplained: no backward pass": {".backward()": ""},
    "unexplained": {"size * np.sign": "0.1 * np.sign"},
}

_SAME_SHAPE = {"`grad` has the shape of `data`": [".grad.shape"]}
_OPTIMISER = {**_SAME_SHAPE, "a dict's keys serve as a list": ["parameters = dict.fromkeys"]}

_HARMLESS = {
    "batch_loss": {
        **_SAME_SHAPE,
        "a matrix's last axis is axis 1": ["axis=-1", "shape[-1]", "shape[:-1]"],
        "the labels are an array already": ["(scores.data.shape, labels)"],
        "the order of two tests is free": ["(labels >= shape[1]) | (labels < 0)"],
        "NumPy refuses it in its own words": ["labels > shape[1]", "np.any(labels < 0):"],
        "the task's scores are a matrix": ["if labels.shape != shape[:1]", "len(shape) > 2"],
    },
    "write_linear": {
        "the weights are spread evenly about 0": ["* -0.1"],
        "parameters may come in any order": ["[self.b, self.w]"],
    },
    "write_fit": {
        "the order of the kinds is free": ["isinstance(x, ("],
        "the name of the class is only a caption": ["type(losses.__name__"],
    },
    "write_momentum": _OPTIMISER,
    "write_adam": {
        **_OPTIMISER,
        "the lists are equally long": ["for p in self.means"],
        "any tiny number guards the division": ["+ 2e-08"],
    },
    "fool_the_network": {
        "both keep the larger of 0 and the pixel": ["np.clip(0, image"],
        "the batch has one row": ["batch.grad[-1]"],
        "labels may be a list": ["[label]).backward"],
    },
}
