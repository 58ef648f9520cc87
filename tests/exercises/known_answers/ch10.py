"""Known answers to chapter 10's exercises."""

write_hinge = {
    "right": """
        def my_hinge(scores, labels):
            total = Value(0)
            for score, label in zip(scores, labels):
                if score.data * label < 1:
                    total += 1 - score * label
            return total / len(labels)

        my_hinge
    """,
    "cut-graph": {"(1 - y * s).relu()": "max(0, 1 - y * s.data)"},
    "wrong-margin: no floor": {".relu()": ""},
    "wrong-margin: no margin": {"1 - y": "-y"},
    "wrong-margin: wrong side": {"1 - y": "1 + y"},
    "not-averaged": {" / len(costs)": ""},
    "unexplained": {"y * s": "s"},
}

fuse_sum = {
    "right": """
        def my_sum(ws, xs, b):
            total = sum(ws[i].data * xs[i].data for i in range(len(ws))) + b.data
            slopes = [1] + [node.data for node in xs + ws]
            out = Value(total, [b] + ws + xs, "dot")

            def _backward():
                for node, slope in zip(out._prev, slopes):
                    node.grad = node.grad + out.grad * slope

            out._backward = _backward
            return out

        my_sum
    """,
    "not-as-asked": {"return out": "return sum((w * x for w, x in zip(ws, xs)), b)"},
    "missing-operand": {"x.grad += w.data * out.grad": ""},
    "overwrite": {"w.grad +=": "w.grad =", "x.grad +=": "x.grad =", "b.grad +=": "b.grad ="},
    "no-upstream": {"b.grad += out.grad": "b.grad += 1"},
    "wrong-slope: bias repeated": {"b.grad +=": "    b.grad +="},
    "wrong-slope": {"+= x.data": "+= w.data", "+= w.data": "+= x.data"},
    "wrong-forward": {"b.data + ": ""},
    "unexplained": {"zip(ws, xs):": "zip(ws[:2], xs):"},
}

write_batches = {
    "right": """
        def one_epoch(xs, ys, size):
            order = random.sample(range(len(xs)), len(xs))
            while order:
                yield [(xs[i], ys[i]) for i in order[:size]]
                del order[:size]

        one_epoch
    """,
    "wrong-batches: labels mixed": {"zip(xs, ys": "zip(xs, reversed(ys)"},
    "shared-object": {
        "list(zip(xs, ys, strict=True))": "[(xs.pop(), ys.pop()) for _ in range(len(xs))]"
    },
    "wrong-batches: not once each": {"pairs[i : i + size]": "random.sample(pairs, size)"},
    "wrong-batches: wrong sizes": {
        "i : i + size": "i::size",
        "range(0, len(pairs), size)": "range(size)",
    },
    "none-used": {"random.shuffle": "pairs = random.shuffle"},
    "wrong-batches: not shuffled": {"random.shuffle(pairs)": ""},
}

write_decay = {
    "right": """
        def halving_rate(step, first, every):
            return first if step < every else halving_rate(step - every, first / 2, every)

        halving_rate
    """,
    "wrong-decay: no stairs": {"//": "/"},
    "wrong-decay: too early": {"(step // every)": "(step % every == 0)"},
    "unexplained": {"* 0.5 ** (step // every)": "/ (1 + step // every)"},
}

write_penalty = {
    "right": """
        def weight_penalty(model):
            everything = sum(p**2 for p in model.parameters())
            return everything - sum(n.b**2 for layer in model.layers for n in layer.neurons)

        weight_penalty
    """,
    "cut-graph": {"w * w": "w.data**2"},
    "wrong-penalty: biases included": {"in n.w": "in n.parameters()"},
    "wrong-penalty: hidden biases": {
        "for n in neurons for w in n.w": "for w in model.parameters()[:-1]"
    },
    "not-squared": {"w * w": "w", "n.w)": "n.w) ** 2"},
    "unexplained": {"model.layers": "model.layers[:1]"},
}

write_train = {
    "right": """
        def my_train(model, xs, ys, epochs, size, first, every, alpha):
            plan = [b for _ in range(epochs) for b in batches(xs, ys, size)]
            for step, batch in enumerate(plan):
                points, labels = zip(*batch)
                loss = hinge([model(x) for x in points], labels) + alpha * weight_penalty(model)
                loss.backward()
                for p in model.parameters():
                    p.data -= halving_rate(step, first, every) * p.grad
                    p.grad = 0

        my_train
    """,
    "not-written-yet": {"p.grad = 0.0": "model.zero_grad()"},
    "loop-order": {"loss.backward()": ""},
    "crashed: the guard of chapter 08": {"p.data -=": "p -="},
    "wrong-batches: wrong steps": {"range(epochs)": "range(1)"},
    "wrong-batches: not shuffled": {
        "step = 0": "step, plan = 0, list(batches(xs, ys, size))",
        "in batches(xs, ys, size)": "in plan",
    },
    "no-zero-grad": {"p.grad = 0.0": "pass"},
    "wrong-sign": {"-=": "+="},
    "wrong-penalty": {" + alpha * weight_penalty(model)": ""},
    "wrong-decay": {"step = 0": "step = 1"},
    "unexplained": {"halving_rate(step, first, every)": "first / (step + 1)"},
}

_HARMLESS = {
    "write_hinge": {
        "a product commutes": ["for y, s", "zip(labels, scores"],
        "the task gives lists of one length": [
            "len(scores)",
            "len(labels)",
            "strict=False",
            "labels)]",
        ],
    },
    "fuse_sum": {
        "a product commutes": ["for x, w", "zip(xs, ws"],
        "nothing reads the order of a node's inputs": ["(*xs, *ws, b)", "(*ws, b, *xs)"],
        "the task gives lists of one length": ["strict=False", "zip(ws, xs))"],
    },
    "write_batches": {
        "the task gives lists of one length": ["len(xs)", "len(ys)", "strict=False", "zip(xs, ys))"]
    },
    "write_train": {"the hinge has only their product": ["batch], scores)"]},
}
