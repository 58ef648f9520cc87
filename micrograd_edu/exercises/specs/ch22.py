"""Exercises of chapter 22: GPT-2's layers, loading it, and writing text with a cache."""


# In a stub, `Tensor` and the other pieces mean the engine's. A stub's imports are the learner's.
# ruff: noqa: F821, F841, E501
# mypy: disable-error-code="name-defined"

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

import numpy as np

from micrograd_edu.checking import Spec, Wrong, cell
from micrograd_edu.checking.arrays import as_array
from micrograd_edu.checking.comparing import returned
from micrograd_edu.checking.gpt2 import (
    attended,
    block_of,
    checkpoints,
    gelu_of,
    logits_of,
    normed,
    standardised,
)
from micrograd_edu.checking.gradients import go_back, tensor_from
from micrograd_edu.checking.guards import guard_missing, judge_guards, raises
from micrograd_edu.checking.layers import normalised, softmax_of
from micrograd_edu.checking.slips import Slip, compare
from micrograd_edu.mistakes import Mistake
from micrograd_edu.pretrained import tiny_gpt2
from micrograd_edu.runtime.i18n import N_, _

_FLOAT32 = 1e-4  # how near two results are that both went through float32


def _one_node(out: Any, x: Any) -> None:
    if [*map(id, out._prev)] != [id(x)]:
        message = _(
            "The result should be one node, whose only input is `x`. Compute with `x.data`, make "
            "a `Tensor` with the inputs `(x,)`, and give it a closure."
        )
        raise Wrong(Mistake.INPUTS_NOT_RECORDED, message)


def _judge_rule(
    engine: Any, call: str, function: Any, x: Any, right: Callable[[Any], Any], *slips: Slip
) -> None:
    """Compare what the rule of `function(x)` adds with `right(upstream)`, and slips like it."""
    leaf = engine(x.copy())
    own, out = leaf._backward, tensor_from(function(leaf), engine)
    _one_node(out, leaf)
    if leaf._backward is not own:
        message = _("The closure belongs on `out`. On `x`, it replaces the rule that `x` had.")
        raise Wrong(Mistake.KEPT_ON_INPUT, message)
    function(engine(x + 1))  # what a call remembers must be its own
    upstream = np.random.default_rng(1).integers(1, 6, out.data.shape).astype(float)
    leaf.grad = np.ones(x.shape)
    go_back(out, upstream.copy())
    want = right(upstream)
    unset = _("Nothing was added. Set `out._backward` to a closure that adds to `x.grad`.")
    flat = _("The upstream gradient, `out.grad`, is missing from the rule.")
    erased = _("The rule replaces `x.grad`. Add to it with `+=`, since `x` may be used twice.")
    compare(
        _("what {call} adds to x.grad").format(call=call),
        leaf.grad - 1,
        want,
        (Mistake.BACKWARD_NOT_SET, 0 * want, unset),
        (Mistake.OVERWRITE, want - 1, erased),
        (Mistake.NO_UPSTREAM, right(np.ones(upstream.shape)), flat),
        *((mistake, partial(way, upstream), why) for mistake, way, why in slips),
        given={"x": x, "out.grad": upstream},
        tolerance=1e-5,
    )


def _reaches(compute: Callable[[Any], Any], right: Any, x: Any, engine: Any) -> None:
    """See that a gradient gets from `compute(leaf)` back to the leaf, by every path of `right`."""
    leaf, rng = engine(x.copy()), np.random.default_rng(0)
    out = tensor_from(compute(leaf), engine)
    upstream, way = rng.normal(size=out.data.shape), 1e-5 * rng.normal(size=x.shape)
    go_back(out, upstream.copy())
    slope = np.sum((right(x + way) - right(x - way)) * upstream) / 2
    if not np.isclose(np.sum(leaf.grad * way), slope, rtol=1e-3, atol=0):
        message = _(
            "The numbers are right, but the gradient does not get back by every path, and chapter "
            "23 needs it. Whatever is computed from `.data` is outside the graph."
        )
        raise Wrong(Mistake.CUT_GRAPH, message)


def _norm_rule(
    x: Any, gain: Any, up: Any, mean: int = 1, spread: int = 1, power: int = 1, add: Any = np.mean
) -> Any:
    """Return LayerNorm's gradient, or that with a path weighted otherwise."""
    y, g, s = standardised(x), gain * up, np.sqrt(x.var(-1, keepdims=True) + 1e-5)
    by_mean, by_spread = add(g, -1, keepdims=True), y * add(g * y, -1, keepdims=True)
    return (g - mean * by_mean - spread * by_spread) / s**power


def _with_the_rest(function: Any, rest: tuple[Any, ...], first: Any) -> Any:
    return function(first, *rest)


class WriteLayerNorm(Spec):
    difficulty, minutes = 3, 12
    builds, nodes = ("layer_norm",), "Tensor"
    hints = (
        N_("Every mean is `.mean(axis=-1, keepdims=True)`. Keep `y` and `s` for the closure."),
        N_("The gradient of `y` is `g = gain * out.grad`. The bias has a local slope of 1."),
        N_("Add up the three paths: `(g - mean(g) - y * mean(g * y)) / s`."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        rng = np.random.default_rng(0)
        for shape, size in ((3, 3), 1), ((2, 4), 1), ((2, 3, 4), 1), ((1, 3), 0.001):
            x = size * rng.permutation(np.prod(shape)).reshape(shape) ** 2 / 2
            gain, bias = np.arange(2.0, 2 + shape[-1]), np.linspace(0.5, -1, shape[-1])
            call, function = "my_layer_norm", partial(_with_the_rest, answer, (gain, bias))
            compare(
                f"{call}(x, gain, bias)",
                tensor_from(function(engine(x.copy())), engine),
                standardised(x) * gain + bias,
                *self._forward_slips(x, gain, bias),
                given={"x": x, "gain": gain, "bias": bias},
            )
            rule = partial(_norm_rule, x, gain)
            _judge_rule(engine, call, function, x, rule, *self._rule_slips(x, gain, bias))

    def _forward_slips(self, x: Any, gain: Any, bias: Any) -> list[Slip]:
        y, centred, wrong = standardised(x), x - x.mean(-1, keepdims=True), Mistake.WRONG_FORWARD
        mean = _("The mean is still there. Subtract it first, and measure the spread after that.")
        axis = _("Each row has a mean and a spread of its own: `axis=-1, keepdims=True`.")
        root = _("That divides by the variance. The spread is its square root.")
        tiny = _("Add `1e-5` to the variance, under the root. GPT-2 was trained with just that.")
        last = _("The last step multiplies by `gain`, and then adds `bias`.")
        spread, variance = x.std(-1, keepdims=True), x.var(-1, keepdims=True)
        ys = [
            (wrong, normalised(x), mean),
            (wrong, centred / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5), mean),
            *((Mistake.WRONG_AXIS, standardised(x, a), axis) for a in (None, 0, 1)),
            (Mistake.NO_ROOT, centred / (variance + 1e-5), root),
            *((Mistake.UNGUARDED_ZERO, centred / (spread + e), tiny) for e in (0, 1e-5)),
        ]
        return [
            *((mistake, way * gain + bias, why) for mistake, way, why in ys),
            *((wrong, way, last) for way in (y, y * gain, y + bias, (y + bias) * gain)),
        ]

    def _rule_slips(self, x: Any, gain: Any, bias: Any) -> list[Slip]:
        rule, path, slope = partial(_norm_rule, x, gain), Mistake.MISSING_PATH, Mistake.WRONG_SLOPE
        direct = _(
            "That is the direct path alone, as if the mean and the spread were constants. Each "
            "element of `x` moves both of them too."
        )
        mean = _("The path through the mean is missing.")
        spread = _("The path through the spread is missing.")
        sign = _("A larger mean or spread makes `y` smaller, so both paths are subtracted.")
        divide = _("All three paths are divided by the spread, once.")
        sums = _("An element has a share of `1 / n` in its row, so take means, and not sums.")
        every = _("The spread divides every `y` of the row, so its gradient is a sum over the row.")
        y, n = standardised(x), x.shape[-1]
        s = np.sqrt(x.var(-1, keepdims=True) + 1e-5)

        def alone(up: Any, share: float) -> Any:
            return rule(up, spread=0) - share * gain * up * y * y / s

        gains = _("The gradient passes the gain first. Use `gain * out.grad` in all three paths.")
        return [
            (path, partial(rule, mean=0, spread=0), direct),
            (path, partial(rule, mean=0), mean),
            (path, partial(rule, spread=0), spread),
            *(
                (slope, partial(rule, mean=m, spread=s), sign)
                for m, s in [(1, -1), (-1, 1), (-1, -1)]
            ),
            *((slope, partial(rule, power=p), divide) for p in (0, 2, -1)),
            (Mistake.NOT_AVERAGED, partial(rule, add=np.sum), sums),
            *(
                (Mistake.NOT_AVERAGED, partial(rule, mean=by_mean, spread=by_spread), sums)
                for by_mean, by_spread in [(1, n), (n, 1)]
            ),
            *((path, partial(alone, share=share), every) for share in (1, 1 / n)),
            (slope, partial(_norm_rule, x, 1), gains),
            (slope, lambda up: gain * _norm_rule(x, 1, up), gains),
        ]

    @cell
    def stub(self):
        def my_layer_norm(x, gain, bias):
            raise NotImplementedError

        return my_layer_norm


class WriteGelu(Spec):
    difficulty, minutes = 2, 8
    builds, nodes = ("gelu",), "Tensor"
    hints = (
        N_("It is a product of `0.5 * x` and `1 + t`, so its slope has two terms."),
        N_("The slope of `t` is `1 - t * t`, times the slope of what is inside the tanh."),
        N_("The slope of the inside is `c * (1 + 3 * 0.044715 * x * x)`."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        c, k, wrong = (2 / np.pi) ** 0.5, 0.044715, Mistake.WRONG_FORWARD
        half = _("The gate runs from 0 to 1, so it is half of `1 + t`.")
        inside = _("Inside the tanh, `c` is the root of `2 / np.pi`, and multiplies both terms.")
        for x in np.array([-1.5, 0.5, 2]), np.linspace(-4, 5, 12).reshape(2, 2, 3):
            compare(
                "my_gelu(x)",
                tensor_from(answer(engine(x.copy())), engine),
                gelu_of(x),
                (wrong, 2 * gelu_of(x), half),
                *((wrong, gelu_of(x, *way), inside) for way in [(0, c), (k / c, c), (k, c * c)]),
                given={"x": x},
            )
            t, inner = np.tanh(c * (x + k * x**3)), c * (1 + 3 * k * x**2)
            gate, bend = (1 + t) / 2, x * (1 - t**2) / 2
            product = _("`x` is in both factors of the product, and your slope has one term only.")
            chain = _("The slope of the tanh is multiplied by the slope of what is inside it.")
            cubic = _("The slope of the inside is off. That of `x**3` is `3 * x**2`; `c` stays.")
            halves = _("The gate is half of `1 + t`, so both terms of the slope are halved.")
            doubled = [m * gate + n * bend * inner for m, n in [(1, 2), (2, 1), (2, 2)]]
            insides = c, inner / c, *(c * (1 + n * k * x**p) for n, p in [(1, 2), (3, 3), (2, 2)])
            slopes = [
                *((Mistake.MISSING_PATH, way, product) for way in (gate, bend * inner)),
                (Mistake.WRONG_SLOPE, gate + bend, chain),
                *((Mistake.WRONG_SLOPE, way, halves) for way in doubled),
                *((Mistake.WRONG_SLOPE, gate + bend * way, cubic) for way in insides),
            ]
            slips = [(mistake, slope.__mul__, why) for mistake, slope, why in slopes]
            _judge_rule(engine, "my_gelu", answer, x, (gate + bend * inner).__mul__, *slips)

    @cell
    def stub(self):
        def my_gelu(x):
            raise NotImplementedError

        return my_gelu


class WriteFrozen(Spec):
    difficulty, minutes = 2, 7
    builds, nodes = ("Frozen",), "Tensor"
    hints = (
        N_("`np.asarray(w, dtype=np.float32)` converts only if it must, and else makes no copy."),
        N_("It is the rule of `@` for its left input alone: `out.grad @ w.T`."),
        N_("Call `.astype(np.float32)` on `x.data`, and on `out.grad`, before each `@`."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        rng = np.random.default_rng(0)
        bias = _("The bias is missing.")
        turned = _("Going back, the weights are transposed: `out.grad @ w.T`.")
        for shape, nout in ((2, 2), 2), ((2, 3), 4), ((2, 3, 4), 1):
            x, w = (rng.integers(-9, 9, size) / 2 for size in (shape, (shape[-1], nout)))
            b = np.arange(1.0, nout + 1)
            layer = self._made(answer, w, b)
            got = tensor_from(layer(engine(x.copy())), engine)
            given = {"x": x, "w": w, "b": b}
            compare("layer(x)", got, x @ w + b, (Mistake.NO_BIAS, x @ w, bias), given=given)
            slip = Mistake.TRANSPOSED, w.__rmatmul__, turned
            _judge_rule(engine, "layer(x)", layer, x, w.T.__rmatmul__, slip)
        # In float32 these two numbers cancel exactly, and in float64 they do not.
        pair = np.array([[1 + 1e-9, -1]])
        out = answer(np.ones((2, 2)), 0)(leaf := engine(pair))
        go_back(out, pair)
        for name, result in ("x.data", out.data), ("out.grad", leaf.grad):
            if result.any():
                message = _(
                    "`{name}` is float64 when it meets the weights, so NumPy converts the whole "
                    "matrix on every call. Make it float32 first."
                )
                raise Wrong(Mistake.WRONG_PRECISION, message.format(name=name))

    def _made(self, answer: Any, w: Any, b: Any) -> Any:
        layer = answer(w, b)
        for name in "wb":
            if not isinstance(array := getattr(layer, name, None), np.ndarray):
                message = _(
                    "`self.{name}` should be a plain array. A tensor would carry a gradient."
                )
                raise Wrong(Mistake.NOT_FROZEN, message.format(name=name))
            if array.dtype != np.float32:
                message = _("`self.{name}` is {kind}. Keep it as float32, in half the memory.")
                raise Wrong(Mistake.WRONG_PRECISION, message.format(name=name, kind=array.dtype))
        if not np.shares_memory(answer(small := w.astype(np.float32), b).w, small):
            message = _(
                "The weights were float32 already, and you copied them, which for GPT-2 takes "
                "500 MB more. `np.asarray` copies only if it must."
            )
            raise Wrong(Mistake.NOT_AS_ASKED, message)
        return layer

    @cell
    def stub(self):
        class MyFrozen:
            def __init__(self, w, b):
                raise NotImplementedError

            def __call__(self, x):
                raise NotImplementedError

        return MyFrozen


def _slips_of(compute: Callable[[str], Any], *table: tuple[Mistake, str, str]) -> list[Slip]:
    """Return a slip for each of the names, parted by commas, in each row of `table`."""
    return [(m, partial(compute, n), why) for m, names, why in table for n in names.split(", ")]


class WriteGpt2Block(Spec):
    difficulty, minutes = 3, 10
    builds, nodes = ("GPT2Block",), "Tensor"
    hints = (
        N_("`layer_norm(x, *self.norm_1)` passes the gain and the bias."),
        N_("`split_heads(..., 3 * n)` gives `n` heads of queries, then of keys, then of values."),
        N_("The keys are `qkv[:, n : 2 * n]`. Join what `attend` returns, mix it, and add `x`."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        bare = _("Each branch begins with a `layer_norm`, and one of them is missing.")
        norms = _("The heads' branch uses `norm_1`, and the feed-forward one `norm_2`.")
        path = _("Add each branch to `x` as it was before `layer_norm`, so the path stays clear.")
        thirds = _("The first third of the columns is queries, the second keys, the last values.")
        mix = _("What the heads found goes through `self.mix` before it is added.")
        order = _("The second branch reads `x` with the first branch added to it.")
        bend = _("Between `up` and `down` comes `gelu`. The weights were trained with no other.")
        table = [
            (Mistake.NOT_NORMALISED, "no norm 1, no norm 2", bare),
            (Mistake.WRONG_WIRING, "norm 1 twice, norm 2 twice, norms swapped", norms),
            (Mistake.WRONG_RESIDUAL, "no path 1, no path 2, normed path 1, normed path 2", path),
            (Mistake.WRONG_ROLES, "in turn, k first, v second", thirds),
            (Mistake.WRONG_HEADS, "no mix", mix),
            (Mistake.WRONG_WIRING, "old x", order),
            (Mistake.WRONG_ACTIVATION, "relu, no gelu", bend),
        ]
        for shape, heads in ((1, 3, 4), 2), ((2, 5, 12), 3):
            weights = tiny_gpt2(width=shape[-1], heads=heads)[1]
            x, block = np.random.default_rng(0).normal(size=shape), answer(weights, "h.1", heads)
            right = partial(block_of, weights=weights, name="h.1", heads=heads)
            slips = _slips_of(partial(block_of, x, weights, "h.1", heads), *table)
            try:
                got = tensor_from(block(engine(x.copy())), engine)
            except ValueError:
                with suppress(ValueError):
                    block(engine(x.copy()), self._attend_to_a_batch)
                raise
            compare("block(x)", got, right(x), *slips, tolerance=_FLOAT32)
        _reaches(block, right, x, engine)
        calls, qkv = list[str](), block.qkv

        def noted(name: str, result: Any) -> Any:
            calls.append(name)
            return result

        block.qkv = lambda x: noted("qkv", qkv(x))
        block(engine(x), lambda q, k, v: noted("attend", v))
        if calls != ["qkv", "attend"]:
            message = _(
                "Call `self.qkv` once, and then the argument `attend` once. We will put other "
                "things in their place."
            )
            raise Wrong(Mistake.NOT_AS_ASKED, message)

    def _attend_to_a_batch(self, q: Any, k: Any, v: Any) -> Any:
        if not len(k.data):
            message = _(
                "The keys are empty, with shape {shape}: you sliced the batch. The heads are on "
                "axis 1, so slice with `[:, start:end]`."
            )
            raise Wrong(Mistake.WRONG_AXIS, message.format(shape=k.data.shape))
        return q

    @cell
    def stub(self):
        def blend(q, k, v):
            return attention(q, k) @ v

        class MyBlock:
            def __init__(self, weights, name, heads):
                def pair(part):
                    return weights[f"{name}.{part}.weight"], weights[f"{name}.{part}.bias"]

                self.heads, self.norm_1, self.norm_2 = heads, pair("ln_1"), pair("ln_2")
                self.qkv, self.mix = Frozen(*pair("attn.c_attn")), Frozen(*pair("attn.c_proj"))
                self.up, self.down = Frozen(*pair("mlp.c_fc")), Frozen(*pair("mlp.c_proj"))

            def __call__(self, x, attend=blend):
                raise NotImplementedError

        return MyBlock


class WriteGpt2(Spec):
    difficulty, minutes = 2, 8
    builds, nodes = ("GPT2",), "Tensor"
    hints = (
        N_('Block number `i` is `GPT2Block(weights, f"h.{i}", config["n_head"])`.'),
        N_("The token table is `(vocabulary, width)`, so `scores` is `Frozen` with its `.T`."),
        N_("A block adds its own residuals, so the loop is just `x = block(x)`."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        blocks = _("Pass `x` through every block in turn, each getting what the last one gave.")
        twice = _("A block adds its input back by itself.")
        norm = _("One more `layer_norm`, with the weights of `ln_f`, comes before `scores`.")
        raw = _("Return the logits as they are, with no softmax.")
        table = [
            (Mistake.WRONG_WIRING, "first block, last block, no block", blocks),
            (Mistake.WRONG_RESIDUAL, "added twice", twice),
            (Mistake.NOT_NORMALISED, "no norm", norm),
        ]
        for sizes, tokens in (
            ((5, 4, 8, 2, 3), [[4, 0, 2]]),
            ((7, 2, 12, 3, 1), [[6, 1], [0, 0], [3, 5]]),
        ):
            (config, weights), ids = tiny_gpt2(*sizes), np.array(tokens)
            model, want = answer(config, weights), logits_of(ids, config, weights)
            slips = _slips_of(partial(logits_of, ids, config, weights), *table)
            slips.append((Mistake.SCORES_OR_PROBABILITIES, softmax_of(want), raw))
            got = tensor_from(model(ids), engine)
            compare("model(tokens)", got, want, *slips, tolerance=_FLOAT32)
        self._try_parts(model)
        start = weights["wte.weight"][[[2]]] + weights["wpe.weight"][1]
        compare("model.embed([[2]], 1)", model.embed([[2]], 1), start)
        bad = (
            "[[0, 7]]",
            "[[0, -1]]",
            "[[1, 2, 3]]",
            "[[1, 2]], 1",
            "[1]",
            "[[0.5]]",
            "np.ones((0, 1), int)",
        )
        judge_guards(ValueError, *(f"model.embed({tokens})" for tokens in bad), model=model)

        def from_vectors(x: Any) -> Any:
            model.embed = lambda *_tokens: x
            return model(ids)

        def right(x: Any) -> Any:
            return normed(block_of(x, weights, "h.0", 3), weights, "ln_f") @ weights["wte.weight"].T

        _reaches(from_vectors, right, as_array(model.embed(ids)), engine)

    def _try_parts(self, model: Any) -> None:
        kinds = {"blocks": list, "norm": (tuple, list), "scores": Callable, "context": int}
        for name, kind in kinds.items():
            if not isinstance(getattr(model, name, None), kind):  # type: ignore[arg-type]
                message = _("Keep `self.{name}` as the table says. Later pieces look for it.")
                raise Wrong(Mistake.MISSING_ATTRIBUTE, message.format(name=name))

    # fmt: off
    @cell
    def stub(self):
        def check_tokens(tokens, start, context, vocabulary):
            if tokens.ndim != 2 or tokens.dtype.kind not in "iu" or not tokens.size:
                raise ValueError("Tokens must be integers of shape (batch, time), and at least one.")
            if start + tokens.shape[1] > context:
                raise ValueError(f"Too many tokens: the model reads at most {context} at once.")
            if tokens.min() < 0 or tokens.max() >= vocabulary:
                raise ValueError(f"Tokens must be from 0 to {vocabulary - 1}. Is the tokeniser its own?")

        class MyGPT2:
            def __init__(self, config, weights):
                self.token, self.place = weights["wte.weight"], weights["wpe.weight"]
                self.context = len(self.place)
                raise NotImplementedError

            def embed(self, tokens, start=0):
                tokens = np.asarray(tokens)
                check_tokens(tokens, start, self.context, len(self.token))
                return Tensor(self.token[tokens] + self.place[start : start + tokens.shape[1]])

            def __call__(self, tokens):
                raise NotImplementedError

        return MyGPT2
    # fmt: on


class LoadGpt2(Spec):
    difficulty, minutes = 1, 4
    builds, nodes = ("load_gpt2",), "Tensor"
    hints = (
        N_("`read_weights(folder, config)` returns a dict of arrays. Make a new dict from it."),
        N_('`name.removeprefix("transformer.")` leaves a name that has no such prefix alone.'),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        config, weights = tiny_gpt2(5, 4, 4, 2, 1)
        halves = {name: array.astype(np.float16) for name, array in weights.items()}
        weights, tokens = {n: a.astype(np.float32) for n, a in halves.items()}, np.array([[4, 1]])
        want, files = logits_of(tokens, config, weights), dict[str, Any]()
        with TemporaryDirectory() as folder, checkpoints(files):
            Path(folder, "model.safetensors").touch()

            def load(weights: Any = weights, text: str = "", **options: Any) -> Any:
                Path(folder, "config.json").write_text(text or json.dumps(config | options))
                files["model.safetensors"] = weights
                return returned(answer(folder))

            prefixed = {f"transformer.{name}": array for name, array in weights.items()}
            try:
                model = load(layer_norm_epsilon=1e-5, activation_function="gelu_new")
            except KeyError:
                load(prefixed)
                message = _(
                    "It works only if the names begin with `transformer.`, and not all do. Leave "
                    "a name without that prefix as it is."
                )
                raise Wrong(Mistake.NOT_AS_ASKED, message) from None
            compare("model(tokens)", model(tokens), want, tolerance=_FLOAT32)
            try:
                model = load(prefixed)
            except KeyError:
                message = _(
                    "It fails on a checkpoint whose names begin with `transformer.`, as most do. "
                    "Take that prefix off."
                )
                raise Wrong(Mistake.NOT_AS_ASKED, message) from None
            compare("model(tokens)", model(tokens), want, tolerance=_FLOAT32)
            if not np.allclose(as_array(load(halves)(tokens)), as_array(model(tokens)), 1e-6, 1e-6):
                message = _(
                    "With a float16 checkpoint, `embed` adds in float16, and loses digits. Make "
                    "every array float32."
                )
                raise Wrong(Mistake.WRONG_PRECISION, message)
            for name, value in self._refused.items():
                if not raises(ValueError, f"load({name}={value!r})", {"load": load}):
                    raise guard_missing(json.dumps({name: value}))
            judge_guards(ValueError, "load(weights=None)", "load(text='[1]')", load=load)

    _refused = {
        "model_type": "bert",
        "n_layer": 2,
        "architectures": ["GPT2ForSequenceClassification"],
        "activation_function": "relu",
        "layer_norm_epsilon": 1e-6,
        "scale_attn_weights": False,
        "scale_attn_by_inverse_layer_idx": True,
        "add_cross_attention": True,
        "tie_word_embeddings": False,
        "pruned_heads": {"0": [1]},
        "quantization_config": {"bits": 8},
    }

    # fmt: off
    @cell
    def stub(self):
        import json
        import re
        from pathlib import Path

        def read_config(folder):
            try:
                config = dict(json.loads(Path(folder, "config.json").expanduser().read_bytes()))
            except (OSError, ValueError, TypeError) as error:
                raise ValueError(f"{folder}/config.json is missing or damaged. Fetch it again.") from error
            if config.get("model_type") != "gpt2":
                raise ValueError(f"{folder} holds a {config.get('model_type')!r} model, and not a GPT-2.")
            honoured = {
                "architectures": [["GPT2LMHeadModel"], ["GPT2DoubleHeadsModel"], ["GPT2Model"], None],
                "activation_function": ["gelu_new", "gelu_fast", "gelu_pytorch_tanh"],
                "layer_norm_epsilon": [1e-5],
                "scale_attn_weights": [True],
                "scale_attn_by_inverse_layer_idx": [False],
                "add_cross_attention": [False],
                "tie_word_embeddings": [True],
                "pruned_heads": [{}],
                "quantization_config": [None],
            }
            for name, values in honoured.items():
                if name in config and config[name] not in values:
                    raise ValueError(f"{folder} has {name}={config[name]!r}. This code needs {values[0]}.")
            return {"n_layer": 12, "n_head": 12, "n_embd": 768} | config

        def read_weights(folder, config):
            from safetensors import SafetensorError
            from safetensors.numpy import load_file

            if "bfloat16" in config.values():
                __import__("ml_dtypes")  # it teaches NumPy this kind of number
            weights = {}
            for path in sorted(Path(folder).expanduser().glob("model*.safetensors")):
                try:
                    found = load_file(path, backend="pread")
                except SafetensorError as error:
                    raise ValueError(f"{path} is damaged. Fetch it again.") from error
                if weights.keys() & found.keys():
                    raise ValueError(f"{path} repeats another file's weights. Keep one model a folder.")
                weights |= found
            count = sum(1 for name in weights if re.search("wte|wpe|ln_|c_(attn|proj|fc)", name))
            table = next((weights[name] for name in weights if "wte" in name), None)
            if count != 4 + 12 * config["n_layer"] or table.shape[1] != config["n_embd"]:
                raise ValueError(f"{folder} lacks the model.safetensors of its config. Fetch both again.")
            if "lm_head.weight" in weights and not np.array_equal(weights["lm_head.weight"], table):
                raise ValueError(f"{folder} has an lm_head of its own. This code needs tied weights.")
            return weights

        def my_load_gpt2(folder):
            config = read_config(folder)
            raise NotImplementedError

        return my_load_gpt2
    # fmt: on


class PickToken(Spec):
    difficulty, minutes = 2, 6
    builds, nodes = ("pick_token",), "Tensor"
    hints = (
        N_("`np.argsort(-logits)[:top]` is the tokens with the largest logits."),
        N_("Subtract the largest logit, divide by the temperature, take `exp`, and share out."),
        N_("`rng.choice(kept, p=chances)` returns one of `kept`, and not a place in it."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        logits = np.array([3.0, 2.0, 5.0, 3.5, 4.5])
        with np.errstate(all="ignore"):
            for given, temperature, top in (logits, 0, None), (-logits, 0, 3), (logits, 1, 1):
                self._likeliest(answer, given, temperature, top)
            for options in (1, None), (2, None), (1, 2), (0.5, 3), (3, 9):
                self._shares(answer, logits, *options)
            try:
                self._likeliest(answer, 1000 * logits, 0.01, None)
            except (ValueError, Wrong):
                message = _(
                    "With large logits or a low temperature, `exp` overflows. Subtract the "
                    "largest logit first."
                )
                raise Wrong(Mistake.OVERFLOW, message) from None
        first, second, by_default = (
            [answer(logits, np.random.default_rng(seed), *options) for seed in range(30)]
            for options in [(1.0, None), (1.0, None), ()]
        )
        if first != second:
            message = _("Draw from the given `rng`, so that its seed decides the text.")
            raise Wrong(Mistake.OTHER_DICE, message)
        compare("my_pick(logits, rng)", by_default, first)
        names = {"pick": answer, "logits": logits, "rng": np.random.default_rng(0)}
        lines = "pick(logits, rng, -0.5)", "pick(logits, rng, 0, 0)", "pick(logits, rng, 1, -1)"
        more = "pick(logits[None], rng, 0)", "pick(np.append(logits, np.nan), rng, 0)"
        judge_guards(ValueError, *lines, *more, **names)

    def _likeliest(self, answer: Any, logits: Any, temperature: float, top: int | None) -> None:
        call = f"my_pick(logits, rng, {temperature}, {top})"
        try:
            got = returned(answer(logits.copy(), np.random.default_rng(0), temperature, top))
        except (ValueError, ZeroDivisionError) as error:
            if temperature or "nan" not in str(error).lower():
                raise
            message = _("A temperature of 0 cannot be a divisor. Return the likeliest token.")
            raise Wrong(Mistake.UNGUARDED_ZERO, message) from None
        if type(got) is not int:
            message = _("Return a plain `int`, and not `{kind}`.")
            raise Wrong(Mistake.NOT_AS_ASKED, message.format(kind=type(got).__name__))
        least = _("That is the least likely token. `argsort` puts the smallest first.")
        place = _("That is a place among the kept tokens. Return the token that stands there.")
        slips = (Mistake.WRONG_TOP, logits.argmin(), least), (Mistake.WRONG_DRAW, 0, place)
        if top == 1:
            seen = {answer(logits.copy(), np.random.default_rng(s), 1, 1) for s in range(12)}
            if len(seen) > 1:
                message = _("With `top=1` only the likeliest token may come, but {seen} did.")
                raise Wrong(Mistake.WRONG_TOP, message.format(seen=sorted(seen)))
        compare(call, got, logits.argmax(), *slips, given={"logits": logits})

    def _shares(self, answer: Any, logits: Any, temperature: float, top: int | None) -> None:
        def chances(temperature: float, top: int | None) -> Any:
            return softmax_of(
                logits / temperature - 1e9 * ((-logits).argsort().argsort() >= (top or 9))
            )

        rng, given, draws = np.random.default_rng(0), logits.copy(), 300
        drawn = [answer(given, rng, temperature, top) for _draw in range(draws)]
        if not np.array_equal(given, logits):
            raise Wrong(Mistake.IN_PLACE, _("It changed `logits`. Work on a new array."))
        got = np.bincount(drawn, minlength=len(logits)) / draws

        def fits(want: Any) -> bool:  # a right answer strays further once in many thousand times
            return bool(np.all(abs(got - want) <= 4.5 * np.sqrt(want * (1 - want) / draws)))

        if fits(want := chances(temperature, top)):
            return
        facts = _(
            "With logits {logits}, temperature {temperature} and top {top}, the tokens came with "
            "the shares {got}. They should be near {want}."
        ).format(
            logits=logits.tolist(),
            temperature=temperature,
            top=top,
            got=got.round(2).tolist(),
            want=want.round(2).tolist(),
        )
        divide = _("Divide the logits by the temperature, before the softmax.")
        for other in 1, 1 / temperature:
            if fits(chances(other, top)):
                raise Wrong(Mistake.WRONG_DRAW, facts, divide)
        raise Wrong(Mistake.UNEXPLAINED, facts)

    # fmt: off
    @cell
    def stub(self):
        def my_pick(logits, rng, temperature=1.0, top=None):
            if not temperature >= 0 or isinstance(top, float) or not (top is None or top >= 1):
                raise ValueError("The temperature must be 0 or more, and top None or an int, 1 or more.")
            if np.ndim(logits) != 1 or np.isnan(logits).any():
                raise ValueError("Give the logits of one position, with no nan. Did training diverge?")
            raise NotImplementedError

        return my_pick
    # fmt: on


def _all_released(nodes: list[Any]) -> None:
    if not all(raises(RuntimeError, "node._backward()", {"node": node}) for node in nodes):
        message = _(
            "A graph is left with its closures, so its memory is not freed. Take the numbers out "
            "with `release()`, in place of `.data`."
        )
        raise Wrong(Mistake.GRAPH_KEPT, message)


class WriteCache(Spec):
    difficulty, minutes = 3, 10
    builds, nodes = ("Cache",), "Tensor"
    hints = (
        N_("`np.concatenate([self.keys, k], axis=2)` puts the new keys after the old ones."),
        N_("The scores have a row for each new position, and a column for every position."),
        N_("With `old` positions before these, the future is `np.triu(ones, old + 1)`."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        rng = np.random.default_rng(0)
        for shape, counts in ((1, 1, 6, 3), (2, 3, 1)), ((2, 3, 4, 5), (1, 2, 1)):
            (q, k, v), cache, old = rng.normal(size=(3, *shape)).round(1), answer(), 0
            for new in counts:
                self._count(cache, old)
                fresh = [x[:, :, old : old + new] for x in (q, k, v)]
                seen = [x[:, :, : old + new] for x in (k, v)]
                nodes = [engine(x.copy(), (engine(0),)) for x in fresh]
                got = tensor_from(cache(*nodes), engine)
                call = _("cache(q, k, v), for {new} new after {old} old").format(new=new, old=old)
                want, slips = attended(fresh[0], *seen), self._slips(fresh, seen, old)
                compare(call, got, want, *slips, tolerance=_FLOAT32)
                _all_released(nodes)
                old += new
            self._count(cache, old)
        q, k = np.array([[30.0, 0], [-30, 30]]).reshape(2, 1, 1, 2, 1) * 2
        with np.errstate(all="ignore"):
            got = answer()(engine(q), engine(k), engine(k))
        huge = _("`exp` fails on scores so far from 0. Subtract each row's largest first.")
        slip = Mistake.OVERFLOW, np.array([np.nan, 0]).reshape(q.shape), huge
        compare("cache(q, k, k)", got, attended(q, k, k), slip, given={"q": q, "k": k})

    def _count(self, cache: Any, want: int) -> None:
        if (got := getattr(cache, "time", None)) != want:
            message = _("After {want} positions, `self.time` should be {want}, and is {got}.")
            raise Wrong(Mistake.WRONG_CACHE, message.format(want=want, got=got))

    def _slips(self, fresh: Any, seen: Any, old: int) -> list[Slip]:
        blend, mask = partial(attended, fresh[0], seen[0], seen[1]), Mistake.WRONG_MASK
        forgot = _("The earlier positions are forgotten. Attend to the old keys and the new.")
        corner = _(
            "The mask starts in the corner, as if the first new query stood at place 0. It "
            "stands after all the old positions, and may see them all."
        )
        leak = _("A new position sees a later one. Hide all that comes after its own column.")
        own = _("A new position cannot see itself. Its own key and value count too.")
        order = _("The new keys and values go after the old ones.")
        scale = _("Divide the scores by the square root of `size`, as in `attention`.")
        blank = fresh[0].copy()
        blank[:, :, 0] *= bool(old)  # in float32, a row that is all hidden has equal scores
        turned = [np.roll(x, -old, axis=2) for x in seen]
        return [
            (mask, blend(ahead=0), corner),
            *((mask, blend(ahead=ahead), leak) for ahead in (old + 1, 99)),
            (mask, blend(ahead=old - 1), own),
            (mask, attended(blank, seen[0], seen[1], old - 1), own),
            (Mistake.WRONG_CACHE, attended(*fresh), forgot),
            (Mistake.WRONG_CACHE, attended(fresh[0], *turned), order),
            (Mistake.WRONG_CACHE, attended(fresh[0], turned[0], seen[1]), order),
            (Mistake.WRONG_CACHE, attended(fresh[0], seen[0], turned[1]), order),
            (Mistake.UNSCALED_SCORES, blend(scale=False), scale),
        ]

    @cell
    def stub(self):
        class MyCache:
            def __init__(self):
                self.keys, self.values, self.time = None, None, 0

            def __call__(self, q, k, v):
                raise NotImplementedError

        return MyCache


class _Parts:
    """A tiny GPT-2 as `next_logits` meets it, which notes what its parts are given and give."""

    def __init__(self, engine: Any) -> None:
        self.config, self.weights = tiny_gpt2(5, 9, 4, 1, 2)
        self.engine, self.context = engine, 9
        self.token, self.place = self.weights["wte.weight"], self.weights["wpe.weight"]
        self.norm = self.weights["ln_f.weight"], self.weights["ln_f.bias"]
        self.blocks = [partial(self._block, i) for i in range(2)]
        self.caches = [SimpleNamespace(time=0, past=np.zeros((1, 0, 4))) for _block in self.blocks]
        self.nodes: list[Any] = []
        self.rows = 0

    def embed(self, tokens: Any, start: int = 0) -> Any:
        if np.ndim(tokens) != 2:
            message = _("`embed` takes a batch. Make one of a single row: `[tokens]`.")
            raise Wrong(Mistake.WRONG_SHAPE, message)
        if start != (time := self.caches[0].time):
            message = _("The new tokens stand from place {time} on, and you start at {start}.")
            raise Wrong(Mistake.NO_POSITIONS, message.format(time=time, start=start))
        tokens = np.asarray(tokens)
        return self.engine(self.token[tokens] + self.place[start : start + tokens.shape[1]])

    def _block(self, i: int, x: Any, attend: Any = None) -> Any:
        if attend is not self.caches[i]:
            message = _("Each block has keys of its own, so give it its own cache, as `attend`.")
            raise Wrong(Mistake.WRONG_CACHE, message)
        if x._prev:
            message = _(
                "A block's input still has inputs, which keep all the earlier blocks' arrays "
                "alive. Go on from a new leaf."
            )
            raise Wrong(Mistake.GRAPH_KEPT, message)
        attend.past = np.concatenate([attend.past, x.data], axis=1)
        out = block_of(attend.past, self.weights, f"h.{i}", 1)[:, attend.time :]
        attend.time = attend.past.shape[1]
        return self._node(out, x)

    def scores(self, x: Any) -> Any:
        self.rows = x.data.size // 4
        return self._node(x.data @ self.token.T, x)

    def _node(self, data: Any, x: Any) -> Any:
        self.nodes.append(self.engine(data, (x,)))
        return self.nodes[-1]


class WriteNextLogits(Spec):
    difficulty, minutes = 2, 7
    builds, nodes = ("GPT2.next_logits",), "Tensor"
    hints = (
        N_("Start from `__call__`. The first new token stands at place `caches[0].time`."),
        N_("`Tensor(block(x, cache).release())` is a new leaf, with no past."),
        N_("`x[0, -1:]` is the last position, as a matrix of one row."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        model, text = _Parts(engine), list[int]()
        first = _("Those are the logits after the first of these tokens. We want the last.")
        norm = _("The last `layer_norm` is missing.")
        for tokens in [4, 0, 2], [1], [3, 3]:
            got, text = returned(answer(model, tokens, model.caches)), text + tokens
            if not isinstance(got, np.ndarray) or got.ndim != 1:
                message = _("Return a plain array with one axis: a logit for each token.")
                raise Wrong(Mistake.WRONG_SHAPE, message)
            logits = partial(logits_of, np.array([text]), model.config, model.weights)
            compare(
                f"model.next_logits({tokens}, caches)",
                got,
                logits()[0, -1],
                (Mistake.WRONG_PLACE, logits()[0, -len(tokens)], first),
                (Mistake.NOT_NORMALISED, logits("no norm")[0, -1], norm),
                tolerance=_FLOAT32,
            )
            if model.rows > 1:
                message = _(
                    "`scores` got all {rows} positions. It is the largest layer, so pick the last "
                    "position before it."
                )
                raise Wrong(Mistake.NOT_AS_ASKED, message.format(rows=model.rows))
            _all_released(model.nodes)
        names = {"used": model.caches[0], "new": _Parts(engine).caches[0], "model": model}
        bad = "[used]", "[used] * 2", "[used, new]"
        lines = (f"next_logits(model, [1], {caches})" for caches in bad)
        judge_guards(ValueError, *lines, next_logits=answer, **names)

    @cell
    def stub(self):
        def my_next_logits(self, tokens, caches):
            if len({*map(id, caches)}) != len(self.blocks) or len({c.time for c in caches}) != 1:
                raise ValueError(
                    "Each block needs its own cache, all of one length. Make new ones."
                )
            raise NotImplementedError

        return my_next_logits


class _Plain:
    """A model with no cache, whose likeliest token depends on all that it reads."""

    context = 5

    def __init__(self, engine: Any) -> None:
        self.engine, self.blocks = engine, [None, None]
        self.read: list[list[int]] = []
        self.nodes: list[Any] = []

    @staticmethod
    def logits(text: list[int]) -> Any:
        return np.random.default_rng([len(text), *text]).normal(size=7)

    def _note(self, text: list[int]) -> None:
        if len(text) > self.context:
            message = _(
                "The model was given {count} tokens in all, and its context is {context}. Slide "
                "the window: it reads the last {context}, and any caches start afresh."
            )
            raise Wrong(Mistake.WRONG_LENGTH, message.format(count=len(text), context=self.context))
        self.read.append(text)

    def __call__(self, tokens: Any) -> Any:
        ((*text,),) = tokens.tolist()
        self._note(text)
        rows = [self.logits(text[: t + 1]) for t in range(len(text))]
        self.nodes.append(self.engine([rows], (self.engine(0),)))
        return self.nodes[-1]


class _Caching(_Plain):
    """The same model with `next_logits`. It counts the tokens that it has to work on."""

    work = 0

    def next_logits(self, tokens: Any, caches: Any) -> Any:
        if len(set(map(id, caches))) != len(self.blocks):
            message = _("Make a new `Cache()` for each of `model.blocks`.")
            raise Wrong(Mistake.SHARED_OBJECT, message)
        text = [*getattr(caches[0], "judged", []), *map(int, tokens)]
        self._note(text)
        for cache in caches:
            cache(*[self.engine(np.ones((1, 1, len(tokens), 1)))] * 3)
            cache.judged = text
        self.work += len(tokens)
        return self.logits(text)


class GenerateWithCache(Spec):
    difficulty, minutes = 3, 10
    builds, nodes = ("generate",), "Tensor"
    hints = (
        N_("There are three cases: no `next_logits`; new caches; caches that are in use."),
        N_("New caches read the whole window. After that, they need only `tokens[-1:]`."),
        N_("Make new caches at the first step, and whenever `len(tokens) > model.context`."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        for kind in _Plain, _Caching:
            for prompt, count in ([3, 1], 2), ([2], 0), ([6], 8), ([0, 1, 2, 3, 4], 2):
                self._try(answer, kind(engine), prompt, count)
            names = {"generate": answer, "model": kind(engine), "rng": np.random.default_rng(0)}
            bad = "[], 0", "[1] * 6, 1", "[[1]], 0", "[1.5], 1", "[1], -1"
            judge_guards(ValueError, *(f"generate(model, {x}, rng)" for x in bad), **names)
            self._try_the_dice(answer, partial(kind, engine))
        answer(model := _Caching(engine), [3, 1], 4, np.random.default_rng(0))
        if model.work != 5:
            message = _(
                "The text is right, but the caches save nothing. After a prompt of 2, four new "
                "tokens take 5 tokens through `next_logits`, and yours take {work}."
            )
            raise Wrong(Mistake.WRONG_CACHE, message.format(work=model.work))

    def _try(self, answer: Any, model: _Plain, prompt: list[int], count: int) -> None:
        given, want = [*prompt], [*prompt]
        got = returned(answer(model, given, count, np.random.default_rng(0), 0))
        if given != prompt:
            message = _("It added to the caller's list. Begin with a copy of `tokens`.")
            raise Wrong(Mistake.SHARED_OBJECT, message)
        if (
            not isinstance(got, list)
            or got[: len(prompt)] != prompt
            or len(got) != len(want) + count
        ):
            message = _("Return one list: the prompt, and then `count` new tokens.")
            raise Wrong(Mistake.NOT_AS_ASKED, message)
        for read in model.read[:count]:
            if read != (window := got[: len(want)][-model.context :]):
                message = _(
                    "To go on from {text}, the model should have read {window}, its caches "
                    "included. It has read {read}."
                )
                mistake = Mistake.WRONG_CACHE if type(model) is _Caching else Mistake.WRONG_LENGTH
                facts = message.format(text=got[: len(want)], window=window, read=read)
                raise Wrong(mistake, facts)
            want.append(int(model.logits(window).argmax()))
        compare(f"my_generate(model, {prompt}, {count}, rng, 0)", got, want)
        _all_released(model.nodes)

    def _try_the_dice(self, answer: Any, make: Callable[[], Any]) -> None:
        def text(seed: int, *options: Any) -> Any:
            return answer(make(), [1], 16, np.random.default_rng(seed), *options)

        usual, greedy = text(0), text(0, 0)
        if not (usual == text(0, 1.0, None) != text(1) and text(1, 9, 1) == greedy != usual):
            message = _("Hand `rng`, `temperature` and `top` on to `pick_token`.")
            raise Wrong(Mistake.WRONG_DRAW, message)

    # fmt: off
    @cell
    def stub(self):
        def check_prompt(tokens, count, context):
            if np.ndim(tokens) != 1:
                raise ValueError("A prompt is one flat list of tokens. For a text, use tokeniser.encode.")
            if not 1 <= len(tokens) <= context:
                raise ValueError(f"A prompt is a list of 1 to {context} tokens. Got {len(tokens)}.")
            if np.asarray(tokens).dtype.kind not in "iu" or count < 0:
                raise ValueError("Tokens are integers, and the count of new ones is 0 or more.")

        def my_generate(model, tokens, count, rng, temperature=1.0, top=None):
            check_prompt(tokens, count, model.context)
            raise NotImplementedError

        return my_generate
