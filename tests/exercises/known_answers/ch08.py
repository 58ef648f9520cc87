"""Known answers to chapter 08's exercises."""

write_mse = {
    "right": """
        def my_mse(predictions, targets):
            total = Value(0)
            for i, target in enumerate(targets):
                error = target - predictions[i]
                total += error * error / len(targets)
            return total

        my_mse
    """,
    "cut-graph": {"(p - t)": "(p.data - t)", "sum(squares)": "Value(sum(squares))"},
    "not-squared": {"(p - t) ** 2": "p - t", "sum(squares)": "sum(squares) ** 2"},
    "not-averaged": {" / len(squares)": ""},
    "unexplained": {"len(squares)": "3"},
}

predict_steps = {
    "right": "(1 / 4, -1 / 4)",
    "not-as-asked: one step": "[0.5, 0.5]",
    "wrong-sign": "[2.25, 2.75]",
    "stale-graph: old slope": "[0, -0.5]",
    "no-zero-grad: forgot leftover": "[0.25, 0.25]",
    "unexplained": "[0.75, 0.5]",
}

write_loop = {
    "right": """
        def my_descend(compute_loss, parameters, rate, steps):
            while steps:
                compute_loss().backward()
                for p in parameters:
                    p.data, p.grad = p.data - p.grad * rate, 0
                steps -= 1
            return compute_loss()

        my_descend
    """,
    "loop-order: no backward": {"loss.backward()": ""},
    "rebinds-name": {"p.data -=": "p -="},
    "loop-order: zeroed too late": {
        "loss = compute_loss()": "compute_loss().backward()",
        "loss.backward()": "",
    },
    "no-zero-grad": {"p.grad = 0.0": "pass"},
    "wrong-sign": {"-=": "+="},
    "stale-graph": {"loss = compute_loss()": "", "for _ in": "loss = compute_loss()\nfor _ in"},
    "unexplained: several parameters": {
        "p.data -=": "p.grad = 0.0\ncompute_loss().backward()\np.data -=",
        "loss = compute_loss()": "",
        "loss.backward()": "",
    },
    "unexplained": {"range(steps)": "range(steps - 1)"},
}

guard_parameters = {
    "right": {"not isinstance(other, Value)": "isinstance(other, (int, float))"},
    "rebinds-name": {"node.grad != 0": "node.grad > 0"},
    "not-as-asked: every leaf": {" and node.grad != 0": ""},
    "not-as-asked: every sum": {" and not isinstance(other, Value)": ""},
    "not-as-asked: nothing returned": {"return node": ""},
    "not-as-asked: wrong operator": {"other) * other": "other) + other"},
}

find_bounce = {
    "right": "2 / 10",
    "wrong-rate: not positive": "0",
    "wrong-rate: converges": "0.1",
    "wrong-rate: diverges": "1",
}

_HARMLESS = {
    "write_mse": {
        "a square has no sign": ["(t - p)", "for t, p", "zip(targets, predictions"],
        "the task gives lists of one length": [
            "len(predictions)",
            "len(targets)",
            "strict=False",
            "targets)]",
        ],
    },
    "write_loop": {
        "the task lists each parameter once": [
            "= dict.fromkeys",
            "= list(parameters)",
            "without parameters =",
        ]
    },
}
