"""What people type at a tensor, and a judge that runs it on an engine and on PyTorch.

An idiom is a few lines that end in an expression. It may use the leaves of `LEAVES`, the constants
of `CONSTANTS`, `np`, `math`, and what an `Engine` offers. If the result takes a gradient, the judge
runs a backward pass from it, and compares the leaves' gradients too.

After `# means:` stands what PyTorch runs instead, where it refuses something that has one plain
meaning. Anything else that PyTorch refuses must be refused.
"""

import ast
import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from types import SimpleNamespace

import numpy as np

LEAVES = {
    "x": [[1.0, -2, 3], [4, 5, -6]],
    "y": [[1.0, 5, 5], [7, 7, -6]],
    "v": [0.5, -1.0, 2.0],
    "w": [1.0, 2.0],
    "m": [[1.0, 2, 0], [-1, 3, 4], [2, -5, 1]],
    "s": np.random.default_rng(0).normal(size=(2, 3, 4)).tolist(),
}
CONSTANTS = {"c": [[3.0, 0, 1], [2, 8, 3]], "d": [[3.0, 1, 1], [0, 8, 4]]}

# Each line is an idiom.
LINES = {
    "arithmetic": """
        x + y
        x - v
        x * v
        x / y
        2 - x
        1 / x
        -x
        x**2
        x**0
        (x * 0) ** 0
        x**-1
        2**x
        (x * x) ** y
        x * x + x
        x + w.reshape(2, 1)
        x + w
        x // 2
        x % 2
        np.float64(2) * x  # means: 2 * x
        np.ones(3) + x  # means: 1 + x
        np.ones(3) - x  # means: 1 - x
        x * [1, 2, 3]  # means: x * new([1, 2, 3])
        x - [1, 2, 3]  # means: x - new([1, 2, 3])
        x / np.array([1, 2, 4])  # means: x / new([1, 2, 4])
        x - np.array([1, 2, 4], dtype=np.uint8)  # means: x - new([1, 2, 4])
        x * True
        sum([x, y, x])
        sum(x)
        math.prod([x, y])
    """,
    "functions": """
        x.tanh()
        x.sigmoid()
        (x * 1000).sigmoid()
        x.relu()
        (x - 1).relu()
        x.exp()
        (x * x).log()
        abs(x)
        x.abs().sqrt()
        x.pow(2)
        x.clamp(-1, 2)
        x.clone()
        s.softmax(1)
        F.softmax(x * 1000, dim=-1)
        F.log_softmax(x * 1000, dim=1)
        F.rms_norm(s, [3, 4], s[0])
        F.layer_norm(x, (3,), y[0], y[1], 0.1)
        x.masked_fill(x < 0, 9)
        s.masked_fill(new([1, 0, 0, 1]) == 0, -math.inf).softmax(dim=-1)
        x.masked_fill(x < 0, v[0])
    """,
    "products": """
        x @ m
        m @ v
        v @ m
        x @ v
        v @ v
        x @ s
        s @ s[0, 0]
        v @ s
        s @ s.transpose(1, 2)
        s.mT @ x.T
        x.matmul(y.T)
        x @ y
        np.ones((2, 2)) @ x  # means: new(np.ones((2, 2))) @ x
        m @ np.ones(3)  # means: m @ new(np.ones(3))
    """,
    "reductions": """
        x.sum()
        x.sum(0)
        x.sum(-1)
        x.sum(1, True)
        x.sum(axis=1, keepdims=True)
        x.sum(dim=0, keepdim=True)
        s.sum((0, 2))
        s.sum([0, -1])
        m.mean(1)
        s.mean(dim=(0, 2))
        s.mean(-1, keepdim=True)
        x.sum(2)
        x.sum(dim=())
        y.max()
        x.min()
        y.max(dim=1).values
        y.max(dim=1).indices
        x.max(1)[0]
        x.max(1).values
        x.max(1, keepdim=True)[0]
        x.max(axis=1)  # means: x.amax(1)
        s.min(dim=-1, keepdim=True).indices
        x.max(y)
        x.argmax()
        x.argmax(1)
        x.argmin(dim=0, keepdim=True)
        x.var()
        x.var(1, False)
        s.var(dim=(0, 1), correction=0)
        x.std()
        s.std(dim=1, keepdim=True)
        max(v)
        sorted(v)
    """,
    "shapes": """
        x.reshape(3, 2)
        x.reshape((-1,))
        x.reshape(4, 2)
        x.view(1, 6)
        s.view(s.size(0), -1)
        s.flatten(1)
        x.flatten()
        x.T
        s.mT
        x.transpose(0, 1)
        s.transpose(0, 2)
        s.transpose(-2, -1).contiguous().view(2, -1)
        s.permute(2, 0, 1)
        x.unsqueeze(-1)
        x[:, None].squeeze(1)
        x.squeeze(0)
        F.cat([x, y, x])
        F.cat((x, y[:, :1]), dim=-1)
        F.stack([x, y], 1)
        F.stack([x.sum()] * 2)
        tuple(x.shape)
        x.size(-1)
        x.numel()
        x.ndim
        len(x)
    """,
    "indexing": """
        x[0]
        x[-1, -1]
        x[:, 1:]
        s[..., ::2]
        v[::-1]  # means: v.flip(0)
        x[[1, 1, 0]]
        x[np.array([[0, 1], [1, 1]])]
        x[range(2), [2, 0]]
        x[new([1, 1]).long()]
        x[np.arange(2), x.argmax(1)]
        x[np.array([True, False])]
        s[:, 0, [1, 2]]
        s[0, :, [1, 2]]
        s[0, ..., [1, 2, 3]]
        s[[0, 1], :, 0]
        s[[0, 1], :, [1, 2]]
        x[5]
        list(x)
        list(reversed(v))
        list(x.sum())
    """,
    "comparing": """
        x == y
        x != y
        x < y
        x >= y
        x == x
        x == 1
        1 != x
        x == v
        x == None
        x.eq(y)
        x[x == y]
        x[x > 0]
        x[(x > 0) & (x < 5)]
        x[~(x > 0)]
        x * (x != 3)
        x * (x != y)
        (x == y) * x
        x * (x > 0).float()
        x.masked_fill(x == y, 0)
        (x == y).sum()
        (x == y).all()
        (x == y).float().sum()
        (m > 0).transpose(0, 1)
        (x.argmax(1) == new([2, 0])).float().mean()
        np.mean(c == d)  # means: (c == d).double().mean()
        np.sum(c != d)  # means: (c != d).sum()
        np.array([2, 0]) == new([2, 1])  # means: new([2, 0]) == new([2, 1])
        x.sum() == x.sum()
        x.sum() > 0
        bool(new(0.0))
        bool(new([2.0]))
        bool(x)
        bool(x == y)
        any(new([0.0, 0.0]))
        5 in x
        9 in x
        x in [x, y]
        y in [x, y]
        len({x, y, x})
        {x: 1, y: 2}[y]
        leaf(x.tolist()) in {x}
    """,
    "leaving the graph": """
        x.sum().item()
        x.item()
        float(c.sum())
        int(c.sum())
        f"{x.mean():.3f}"
        x.tolist()
        x.detach().numpy()
        x * x.detach()
        (x * 2).is_leaf
        (c * 2).requires_grad
        np.asarray(c)
        np.array([c, d])
        np.argmax(c)
        np.argmax(c, axis=1)
        np.argsort(c)
        np.shape(c)
        np.ndim(c)
        np.size(c)  # means: c.numel()
        np.exp(x)  # means: x.exp()
        np.mean(x)  # means: x.mean()
        np.sum(x)  # means: x.sum()
        np.max(c)  # means: c.max()
        np.std(c)  # means: c.std(correction=0)
        np.dot(x, m)  # means: x @ m
        np.transpose(x)  # means: x.T
        np.where(c, 1, 0)
        np.concatenate([x, y])  # means: F.cat([x, y])
        np.stack([x, y])  # means: F.stack([x, y])
        np.zeros_like(c)
        np.array_equal(c, c * 1)
        np.allclose(c, d)
    """,
    "other spellings": """
        x[x != 1].sum()
        (x * (x == 1)).sum()
        x * (1 == x)
        x * x.eq(y)
        (x > 0).sum()
        (x == 1).any()
        x[0, 0] in x
        x.sum(1)
        x.max()
        x.max(dim=1)[0]
        s.min(dim=1)[0]
        x[0].max(dim=0)[0]
        x.argmax().item()
        (x.argmax(dim=1) == new([2, 1])).sum().item()
        x.var(1)
        s.var(-1, unbiased=False, keepdim=True)
        y.std(1)
        x.abs()
        x.view(3, 2)
        x.view(-1)
        x.view((1, 6))
        s.flatten(0, 1)
        s.permute((1, -1, 0))
        x.unsqueeze(1)
        x.unsqueeze(dim=0)
        x[None].squeeze()
        x[new([[0, 1], [1, 1]]).long()]
        s[:, -1, :]
        s[..., :2]
        x[x > 99]
        F.softmax(s, dim=0)
        s.log_softmax(-1)
        F.rms_norm(s, (4,))
        F.layer_norm(s, (4,))
        F.cross_entropy(x, labels([1, 0]), ignore_index=0)
        x.size()
        x.size(dim=-1)
        float(x.detach().sum())
        x.is_leaf
        (new([1.0]) * 2).requires_grad_().is_leaf
    """,
    "labels": """
        F.cross_entropy(x, labels([2, 0]))
        F.cross_entropy(x * 1000, labels([1, 2]))
        F.cross_entropy(x, labels([2, -100]))
        F.cross_entropy(x, labels([[2], [0]]))
        F.cross_entropy(x, labels([2]))
        F.cross_entropy(x, labels([2, -1]))
        F.cross_entropy(x, labels([2, 3]))
    """,
}

# Blank lines part these idioms.
PROGRAMS = {
    "passes": """
        (w * w).sum().backward(); (w * 3).sum().backward(); w.grad

        h = w * 3; h.sum().backward(); (h * h).sum().backward(); w.grad

        loss = (w * w).sum(); loss.backward(); loss.backward(); w.grad

        loss = (w * w).sum(); loss.backward(retain_graph=True); loss.backward(); w.grad

        (x * 2).backward(); x.grad

        (w * w).backward(new([1.0, 2.0])); w.grad

        (w + w).sum().backward(); w.grad = None; (w * 3).sum().backward(); w.grad

        (x + y).sum().backward(); x.grad *= 0; y.grad

        w.requires_grad = False; (x.T * w).sum()

        h = w * 2; h.requires_grad = False; (h * w).sum()

        loss = (x * c).sum(); c.requires_grad = True; loss.backward(); c.grad is None

        with no_grad(): h = w * 2
        h * w
    """,
    "shared memory": """
        a = np.ones(2); p, q = leaf(a), leaf(a); p.data -= 1; q

        a = np.array([1.0, 2.0]); loss = (w * new(a)).sum(); a[:] = 100; loss

        i = np.array([0, 0]); picked = v[i]; i[:] = 2; picked  # means: v[[0, 0]]

        h = w.detach(); h *= 2; w

        w.detach()[0] = 5; w

        h = w.detach().clone(); h *= 2; [h, w]

        flat = c.reshape(-1); flat *= 2; c

        h = c.T.contiguous(); h *= 2; [c, h]

        h = c.contiguous(); h *= 2; c

        h = c.T.clone(); r = h.reshape(-1); r *= 2; h

        h = x.T.contiguous(); h *= 2; h

        c[0], c[1] = c[1], c[0]; c

        c[[0, 0]] += 1; c
    """,
    "a change before the pass": """
        loss = (w * w).sum(); w.data -= 1; loss  # means: (w * w).sum()

        loss = (w * w).sum(); w.data[0] = 9; loss  # means: (w * w).sum()

        loss = (w * w).sum(); w.data = w.data * 2; loss  # means: (w * w).sum()

        loss = (x.T @ x).sum(); x.data *= -1; loss  # means: (x.T @ x).sum()

        loss = (x * c).sum(); c *= 2; loss  # means: (x * c).sum()

        loss = (x * c).sum(); c.data[0] = 7; loss  # means: (x * c).sum()

        loss = (w * w).sum()
        with no_grad(): w -= 1
        loss  # means: (w * w).sum()

        h = w.exp(); loss = (h * h).sum()
        with no_grad(): h *= 2
        loss  # means: (w.exp() ** 2).sum()

        h = x.exp(); loss = (h * h).sum()
        with no_grad(): h.view(-1)[0] = 0
        loss  # means: (x.exp() ** 2).sum()

        first, second = (w * w).sum(), (w * w).sum()
        first.backward(); SGD([w], 0.25).step(); w.grad = None
        second  # means: (w * w).sum()
    """,
    "in place": """
        for b in [c, d]: b *= 0.9
        [c, d]

        for b in [c, d]: b **= 2
        [c, d]

        for b in [c, d]: b += x
        c * d

        c.data = np.array([1, 2]); c /= 2; c  # means: new([0.5, 1])

        for row in c: row /= 2
        c

        for b in [c]: b @= new(np.eye(3) * 2)
        c  # means: c * 2

        (w * w).sum().backward()
        for p in [w]: p -= 0.1 * p.grad
        w.tolist()

        for p in [w]: p *= 0.9
        w

        for row in x: row *= 0.9
        x

        (w * w).sum().backward()
        with no_grad():
            for p in [w]: p -= 0.1 * p.grad
        w.tolist()

        (w * w).sum().backward(); w.data -= 0.1 * w.grad; w.tolist()

        with no_grad(): x[0] *= 2
        x

        with no_grad(): x[x < 0] = 0
        x

        with no_grad(): x[:, [0, 2]] += 1
        x

        x[0] = 1; x

        c[0] = 1; c[1, 1] += 2; c

        c[0] = v; c * c

        h = x * 2; h[0] = 0; h * h

        h = x * 2; h[:, 1] += w; h * h

        h = x * 2; h[h < 0] *= 0.1; h * h

        total = 0
        for row in x: total += (row * row).sum()
        total

        total = new(0.0)
        for row in x: total += (row * row).sum()
        total / 2

        h = x * 2; other = h; h += y; other * h

        h = x * 2; before = h + 1; h += y; before * h

        h = x * 2; h += h.sum(0); h -= 1; h /= 2; h * h

        hs = [x * 2, y * 2]
        for h in hs: h += v
        hs[0] * hs[1]

        h = x * 2; row = h[0]; row += v; h * 1

        h = x * 2; flat = h.view(-1); h += y; flat.tolist()

        h = (x * 2).view(-1); h += 1; h * h

        h = v * 2; h += x; h

        with no_grad():
            for e in v: e *= 2
        v

        h = x * 2; before = h + 1; h[0, 1] += v[2]; h[1] -= h[0]; before * h

        h = x * 2; row = h[0]; row += v; h[1] = row; h

        g = x * 2; h = g.T; h[0] += w; h * h

        g = x * 2; h = g.T; h[0] += w; g * g

        h = x * 2; h[0][1] = 5; h * h

        h = x * 1
        for _ in range(3): h += (h * 1).tanh()
        h

        before = c * x; c = c * 1; later = c + x; c += y; before * later * c

        out = new(np.zeros((2, 3)))
        for i in range(2): out[i] = x[i] * y[1 - i]
        out * out

        c[0] += v; c * c

        h = v * v; total = h[0]; total += h[1]; total += h[2]; total * h

        h = s * 2; state = new(np.zeros((3, 4)))
        for t in range(2): row = h[t]; row += state; state = row.tanh()
        state * h

        h = (s.permute(2, 0, 1) * 2); part = h[1:, :, ::2]; other = h.mT; part += 1; part += w
        other * other + h.mT

        h = x.sum() * 2; one = h.view(1); one += w[:1]; h * h

        h = x + 1; x.data -= 1; h
    """,
    "optimisers": """
        step = SGD([w], 0.1, momentum=0.9)
        for _ in range(3): step.zero_grad(); (w * w).sum().backward(); step.step()
        w.tolist()

        step = Adam([w, v], 0.1)
        for _ in range(3): step.zero_grad(); (w * w).sum().backward(); step.step()
        [w, v]

        (w * w).sum().backward(); SGD([w, w], 0.25).step()
        w.tolist()  # means: (w * w).sum().backward(); [0.5, 1.0]

        (w * w).sum().backward(); SGD(iter([w]), 0.25).step(); w.tolist()

        SGD([w * 2], 0.1).step()
    """,
}


def _dedented(text):
    return "\n".join(line[8:] for line in text.strip("\n").rstrip().split("\n"))


IDIOMS = [idiom for text in LINES.values() for idiom in _dedented(text).split("\n")]
IDIOMS += [idiom for text in PROGRAMS.values() for idiom in _dedented(text).split("\n\n")]


@dataclass(frozen=True)
class Engine:
    """How to make tensors. `names` may hold `F`, `no_grad`, `SGD` and `Adam`."""

    leaf: Callable  # takes a gradient
    new: Callable  # a constant
    labels: Callable = np.array
    names: dict = field(default_factory=dict)


def pytorch():
    import torch

    def new(numbers):
        return torch.tensor(numbers, dtype=torch.float64)

    functions = SimpleNamespace(**vars(torch.nn.functional), cat=torch.cat, stack=torch.stack)
    optimisers = {"SGD": torch.optim.SGD, "Adam": torch.optim.Adam}
    names = {"F": functions, "no_grad": torch.no_grad, **optimisers}
    return Engine(lambda numbers: new(numbers).requires_grad_(), new, torch.tensor, names)


@dataclass(frozen=True)
class Verdict:
    """`kind` is "same", "refused" (with the `error`), "warned" or "silent"."""

    kind: str
    error: Exception | None = None
    pytorch_refuses: bool = False
    detail: str = ""


def judge(idiom, engine):
    """Run `idiom` on `engine` and on PyTorch, and say how they compare."""
    code, _, meaning = idiom.partition("  # means: ")
    theirs, _ = _outcome(meaning or code, pytorch())
    ours, warned = _outcome(code, engine)
    refuses = isinstance(theirs, Exception)
    if refuses and meaning:
        raise theirs
    if isinstance(ours, Exception):
        return Verdict("refused", ours, refuses, repr(ours))
    if not refuses and _alike(ours, theirs):
        return Verdict("same")
    return Verdict("warned" if warned else "silent", None, refuses, f"{ours} for {theirs!r}")


def _outcome(code, engine):
    """Return the result with the leaves' gradients, or the error; and whether it warned."""
    leaves = {name: engine.leaf(numbers) for name, numbers in LEAVES.items()}
    names = {name: engine.new(numbers) for name, numbers in CONSTANTS.items()}
    names |= {"np": np, "math": math, **vars(engine), **engine.names, **leaves}
    *steps, last = ast.parse(code).body
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            exec(compile(ast.Module(steps, []), "<idiom>", "exec"), names)
            out = eval(ast.unparse(last), names)
            result = _numbers(out)
            if hasattr(out, "backward") and getattr(out, "requires_grad", True):
                upstream = np.cos(1 + np.arange(np.size(result))).reshape(np.shape(result))
                (out * engine.new(upstream)).sum().backward()
        except Exception as error:
            return error, False
    grads = [
        np.zeros(np.shape(LEAVES[name])).tolist() if x.grad is None else x.grad.tolist()
        for name, x in leaves.items()
    ]
    return [result, grads], any(issubclass(w.category, UserWarning) for w in caught)


def _numbers(thing):
    if isinstance(thing, (list, tuple)):
        return [_numbers(item) for item in thing]
    if hasattr(thing, "tolist"):
        return thing.tolist()
    return thing.data.tolist() if hasattr(thing, "backward") else thing


def _alike(ours, theirs):
    if isinstance(theirs, list):
        fits = isinstance(ours, list) and len(ours) == len(theirs)
        return fits and all(map(_alike, ours, theirs))
    if isinstance(theirs, (int, float)) and isinstance(ours, (int, float)):
        return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-12)
    return type(ours) is type(theirs) and ours == theirs
