"""Exercises of chapter 23: the loss as one node, LoRA, and tuning a GPT-2 with it."""

# In a stub, `Tensor` means the engine's class.
# ruff: noqa: F821, F841
# mypy: disable-error-code="name-defined"

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from inspect import signature
from numbers import Real
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.linalg import multi_dot

from micrograd_edu.checking import Spec, Wrong, cell
from micrograd_edu.checking.arrays import as_array, leaf, same
from micrograd_edu.checking.comparing import returned, same_nodes
from micrograd_edu.checking.gradients import go_back, judge_gradients, tensor_from
from micrograd_edu.checking.guards import guard_missing, judge_guards, raises
from micrograd_edu.checking.layers import judge_dice, judge_parameters, softmax_of
from micrograd_edu.checking.output import silenced
from micrograd_edu.checking.rebinding import rebound
from micrograd_edu.checking.slips import Slip, compare
from micrograd_edu.graph import topological_order
from micrograd_edu.mistakes import Mistake
from micrograd_edu.pretrained import tiny_gpt2
from micrograd_edu.runtime.i18n import N_, _
from micrograd_edu.taught import gpt2, optim, tuning


def _tiny(engine: Any, **sizes: int) -> Any:
    """Return our GPT-2, tiny and with random weights, on tensors of the class `engine`."""
    return rebound(gpt2.GPT2, Tensor=engine)(*tiny_gpt2(**sizes))


def _adapted(engine: Any, model: Any, rank: int = 2) -> Any:
    return rebound(tuning.with_adapters, Tensor=engine)(model, rank, np.random.default_rng(0))


def _numbers(model: Any) -> Any:
    """Return all the numbers of a model's adapters, in one row."""
    layers = [block.qkv for block in model.blocks]
    return np.concatenate([np.ravel(p.data) for layer in layers for p in (layer.a, layer.b)])


def _short_rule_slips(p: Any, hot: Any, upstream: float) -> Iterator[Slip]:
    """Yield what goes wrong in the gradient of a mean cross-entropy, given its probabilities."""
    share = upstream * p.shape[-1] / p.size
    mean = _("The loss is a mean over all the positions, so divide by their number, once.")
    for divisor in 1, *p.shape, p.size, (upstream / share) ** 2:
        yield Mistake.NOT_AVERAGED, (p - hot) * upstream / divisor, mean
    lost = _("Those are the local slopes. Multiply them by the upstream gradient.")
    for divisor in upstream / share, 1:
        yield Mistake.NO_UPSTREAM, (p - hot) / divisor, lost
    sign = _("A sign is wrong. Raising the target's score lowers the loss, and no other does.")
    for slopes in hot - p, p + hot:
        yield Mistake.WRONG_SIGN, slopes * share, sign
    first = _("Only the log of the sum is counted. The target's own score adds a slope of -1.")
    second = _(
        "Only the target gets a gradient. But every score is in the sum of the softmax, so each "
        "gets its probability."
    )
    late = _("The -1 is a local slope too, so it is scaled just as the probabilities are.")
    yield Mistake.WRONG_SLOPE, p * share, first
    yield Mistake.WRONG_SLOPE, -hot * share, second
    yield Mistake.WRONG_SLOPE, (p - 1) * hot * share, second
    for one in 1, upstream, share / upstream:
        yield Mistake.WRONG_SLOPE, p * share - hot * one, late
    every = _("The 1 is taken from every score. Take it only from each row's target.")
    yield Mistake.WRONG_SLOPE, (p - 1) * share, every


class ShortRuleByHand(Spec):
    difficulty, minutes = 1, 3
    hints = (
        N_("In each row, take 1 from the target's probability, and leave the others."),
        N_("Each row's loss is half of the mean, and the upstream gradient is 10. So times 5."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        p, hot = np.array([[0.5, 0.3, 0.2], [0.1, 0.3, 0.6]]), np.eye(3)[:2]
        if same(got := as_array(answer), (p - hot) * 5):
            return
        for mistake, numbers, why in _short_rule_slips(p, hot, 10):
            if np.shape(got) == p.shape and np.allclose(got, numbers, atol=0.006):  # as rounded
                raise Wrong(mistake, why)
        message = _(
            "That is not it yet. Give two rows of three numbers. Each row adds up to 0, and only "
            "its target's entry is negative."
        )
        raise Wrong(Mistake.UNEXPLAINED, message)

    @cell
    def stub(self):
        logits_grad = [[..., ..., ...], [..., ..., ...]]
        return logits_grad

    @cell
    def solution(self):
        # Probability less one-hot, times 10 for the upstream gradient, over 2 positions.
        logits_grad = [[-2.5, 1.5, 1.0], [0.5, -3.5, 3.0]]
        return logits_grad


class FuseCrossEntropy(Spec):
    difficulty, minutes = 3, 10
    builds, nodes = ("fused_cross_entropy",), "Tensor"
    hints = (
        N_(
            "The forward pass is chapter 15's, on plain arrays: shift each row, and take the log "
            "of its sum of `exp`s, less the target's shifted score. Then the mean."
        ),
        N_("Keep the `exp`s and their sums: one divided by the other is the probabilities."),
        N_(
            "In the closure, take 1 from the probabilities at `[right]`, multiply by "
            "`out.grad / len(rows)`, reshape like the logits, and add that to `logits.grad`."
        ),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        rng = np.random.default_rng(0)
        self._try(answer, engine, np.array([[[2.0, 1, -1], [0, 3, 1]]]), [[1, 2]])
        self._try(answer, engine, rng.normal(size=(2, 3, 4)).round(1), [[1, 3, 0], [2, 2, 1]])
        self._try(answer, engine, np.array([[[1000.0, 999], [-999, -997]]]), [[1, 1]])
        self._try(answer, engine, np.array([[[0.0, -2000], [1, 0]]]), [[1, 0]])
        logits, targets = leaf(engine, rng.normal(size=(1, 2, 3))), np.array([[2, 0]])
        judge_gradients(partial(answer, logits, targets), {"logits": logits}, "my_loss")
        bad = [[0], [1]], [[0]], [[0, -1]], [[0, 3]], [[True, False]]
        lines = (f"my_loss(two_places, np.array({targets}))" for targets in bad)
        judge_guards(ValueError, *lines, my_loss=answer, two_places=logits)

    def _try(self, answer: Any, engine: Any, numbers: Any, labels: Any) -> None:
        logits, targets = leaf(engine, numbers), np.array(labels)
        given, hot = {"logits": numbers, "targets": targets}, np.eye(numbers.shape[-1])[targets]
        with np.errstate(all="ignore"):
            out = tensor_from(answer(logits, targets.copy()), engine)
            if not np.array_equal(logits.data, numbers):
                message = _(
                    "`logits.data` has changed. `rows` is the same memory in another shape, so "
                    "`rows -= ...` writes into the logits. Make a new array."
                )
                raise Wrong(Mistake.IN_PLACE, message)
            want, slips = self._losses(numbers, hot).mean(), self._slips(numbers, hot)
            compare("my_loss(logits, targets)", out, want, *slips, given=given)
            self._check_the_node(out, logits)
            p, logits.grad = softmax_of(numbers), np.zeros(numbers.shape)
            go_back(out, np.array(5.0))
            if not np.any(logits.grad):
                message = _("Nothing reaches `logits.grad`. Set `out._backward` to your closure.")
                raise Wrong(Mistake.BACKWARD_NOT_SET, message)
            raw = _("The `exp`s are not probabilities yet. Divide each row by its own sum.")
            grown = np.exp(numbers - numbers.max(axis=-1, keepdims=True))
            compare(
                "logits.grad",
                logits.grad,
                (p - hot) * 5 / targets.size,
                *_short_rule_slips(p, hot, 5),
                (Mistake.SCORES_OR_PROBABILITIES, (grown - hot) * 5 / targets.size, raw),
                given=given | {"out.grad": np.array(5)},
            )

    def _check_the_node(self, out: Any, logits: Any) -> None:
        if not any(node is logits for node in topological_order(out)):
            message = _("The loss does not list `logits` as its input, so no gradient gets there.")
            raise Wrong(Mistake.INPUTS_NOT_RECORDED, message)
        if not same_nodes(list(out._prev), [logits]):
            message = _(
                "The loss is right, but it is not one node with `logits` as its only input. "
                "Compute with the plain array `rows`, and make one `Tensor` at the end."
            )
            raise Wrong(Mistake.NOT_FUSED, message)

    def _losses(self, logits: Any, hot: Any, shift: Any = None) -> Any:
        shifted = logits - (logits.max(axis=-1, keepdims=True) if shift is None else shift)
        return np.log(np.exp(shifted).sum(axis=-1)) - (shifted * hot).sum(axis=-1)

    def _slips(self, logits: Any, hot: Any) -> Iterator[Slip]:
        losses, tops = self._losses(logits, hot), logits.max(axis=-1).mean()
        right, p = (logits * hot).sum(-1).mean() - tops, (softmax_of(logits) * hot).sum(axis=-1)
        mean = _("Return the mean over the positions: one number, which does not grow with them.")
        for result in losses.sum(), losses.ravel(), losses.sum() / len(logits):
            yield Mistake.NOT_AVERAGED, result, mean
        sign = _("A sign is wrong. The loss is the log of the sum, minus the target's score.")
        for result in -losses.mean(), losses.mean() + 2 * right:
            yield Mistake.WRONG_SIGN, result, sign
        shift = _("One term is from the shifted scores, and the other from the unshifted ones.")
        for result in losses.mean() - tops, losses.mean() + tops:
            yield Mistake.WRONG_FORWARD, result, shift
        large = _("`exp` overflows, or a whole row rounds to 0. Shift each row by its own largest.")
        for by in 0, logits.max():
            grown = np.exp(logits - by)
            yield Mistake.OVERFLOW, self._losses(logits, hot, by).mean(), large
            if np.isnan(grown / grown.sum(axis=-1, keepdims=True)).any():
                yield Mistake.OVERFLOW, np.nan, large
        rounded = _("A probability rounds to 0. Use the form that never takes the log of one.")
        for tiny in 0, *(10.0**-digits for digits in range(7, 21)):
            yield Mistake.UNGUARDED_ZERO, -np.log(p + tiny).mean(), rounded

    @cell
    def stub(self):
        def check_targets(logits, targets):
            *shape, vocabulary = logits.data.shape
            if targets.shape != tuple(shape) or targets.dtype.kind not in "iu":
                raise ValueError(f"Logits {logits.data.shape} need integer targets {tuple(shape)}.")
            if np.any((targets < 0) | (targets >= vocabulary)):
                raise ValueError(f"Targets must be from 0 to {vocabulary - 1}.")

        def my_loss(logits, targets):
            check_targets(logits, targets)
            rows = logits.data.reshape(targets.size, -1)  # a row for each position
            right = np.arange(len(rows)), targets.flatten()  # rows[right]: each target's score
            raise NotImplementedError  # replace this line

        return my_loss


class AdapterGradients(Spec):
    difficulty, minutes = 2, 5
    hints = (
        N_("Name the middle: `h = x @ a`. Then the output gains `h @ b`, which is one `@`."),
        N_("That `@` gives `b` its gradient, and `h` the gradient `upstream @ b.T`."),
        N_("Now use the rule again for `h = x @ a`, with the gradient of `h` as the upstream."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        rng = np.random.default_rng(1)
        for n, nin, rank, nout in (2, 2, 2, 2), (3, 4, 2, 5):
            shapes = {"x": (n, nin), "a": (nin, rank), "b": (rank, nout), "upstream": (n, nout)}
            given = {name: rng.integers(-4, 6, shape) / 2 for name, shape in shapes.items()}
            pair = returned(answer(*(array.copy() for array in given.values())))
            if not isinstance(pair, (tuple, list)) or len(pair) != 2:
                message = _("Return two arrays: the gradient of `a`, and then that of `b`.")
                raise Wrong(Mistake.NOT_AS_ASKED, message)
            self._compare(pair[0], pair[1], given)

    def _compare(self, a_grad: Any, b_grad: Any, given: dict[str, Any]) -> None:
        x, a, b, up = given.values()
        for_a, for_b = x.T @ up @ b.T, (x @ a).T @ up
        order = _("The two have changed places. Return the gradient of `a` first.")
        whole = _(
            "That is the gradient of the whole change, `a @ b`. Each factor's gradient also "
            "passes through the other factor."
        )
        turned = _("A transpose is missing, or one too many. Check the shapes with unequal sizes.")
        lost = _("The upstream gradient is not used. It is a factor of both gradients.")
        for name, got, want, other, turns, flat in (
            ("b_grad", b_grad, for_b, for_a, [(x, a, up), (a, x.T, up)], (a.T, x.T)),
            ("a_grad", a_grad, for_a, for_b, [(x.T, up, b), (x, up, b.T)], (x.T, b.T)),
        ):
            compare(
                name,
                got,
                want,
                (Mistake.WRONG_TARGET, other, order),
                (Mistake.WRONG_SLOPE, x.T @ up, whole),
                (Mistake.TRANSPOSED, want.T, turned),
                *((Mistake.TRANSPOSED, partial(multi_dot, way), turned) for way in turns),
                (Mistake.NO_UPSTREAM, partial(multi_dot, flat), lost),
                given=given,
            )

    @cell
    def stub(self):
        def my_gradients(x, a, b, upstream):
            raise NotImplementedError

        return my_gradients

    @cell
    def solution(self):
        def my_gradients(x, a, b, upstream):
            h = x @ a
            h_grad = upstream @ b.T
            return x.T @ h_grad, h.T @ upstream

        return my_gradients


class WriteLora(Spec):
    difficulty, minutes = 2, 6
    builds, nodes = ("LoRA",), "Tensor"
    hints = (
        N_("`nin, nout = frozen.w.shape`. Then `a` is `(nin, rank)`, and `b` is `(rank, nout)`."),
        N_("Draw `a` as `Linear` draws its weights. `b` starts as zeros. Both are tensors."),
        N_("Add `x @ self.a @ self.b` to what the frozen layer gives. Python goes left to right."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        rng, frozen_class = np.random.default_rng(0), rebound(gpt2.Frozen, Tensor=engine)

        def frozen(nin: int, nout: int) -> Any:  # halves, which float32 holds exactly
            return frozen_class(rng.integers(-3, 4, (nin, nout)) / 2, np.arange(nout) / 2)

        self._check_the_start(answer, engine, frozen(100, 9), 20)
        judge_dice(partial(answer, frozen(3, 4), 2))
        for rows, nin, rank, nout in ((2,), 3, 2, 3), ((2, 3), 5, 2, 7):
            layer = answer(base := frozen(nin, nout), rank, rng)
            self._check_the_parts(layer, engine, base, rank)
            layer.a.data, layer.b.data = (
                rng.integers(1, 5, p.data.shape) / 2 for p in (layer.a, layer.b)
            )
            self._check_a_call(layer, engine, rng.integers(-4, 5, (*rows, nin)) / 2)

    def _check_the_parts(self, layer: Any, engine: Any, frozen: Any, rank: int) -> None:
        if getattr(layer, "frozen", None) is not frozen:
            message = _("Keep the very layer that was passed in, as `self.frozen`.")
            raise Wrong(Mistake.NOT_AS_ASKED, message)
        nin, nout = layer.frozen.w.shape
        for name, shape in ("a", (nin, rank)), ("b", (rank, nout)):
            if not isinstance(part := getattr(layer, name, None), engine) or part._prev:
                message = _(
                    "`self.{name}` must be a leaf: compute its array first, and wrap it in "
                    "`Tensor` last."
                )
                raise Wrong(Mistake.NOT_A_LEAF, message.format(name=name))
            if part.data.shape != shape:
                message = _(
                    "For weights of shape {w} and rank {rank}, `self.{name}` should have shape "
                    "{want}, and has {got}."
                )
                sizes = {"w": (nin, nout), "rank": rank, "want": shape, "got": part.data.shape}
                raise Wrong(Mistake.WRONG_SHAPE, message.format(name=name, **sizes))
        judge_parameters(layer, {"self.a": layer.a, "self.b": layer.b})
        if layer.parameters()[0] is not layer.a:
            raise Wrong(Mistake.NOT_AS_ASKED, _("List `a` before `b`. Saving relies on the order."))

    def _check_the_start(self, answer: Any, engine: Any, frozen: Any, rank: int) -> None:
        layer = answer(frozen, rank, np.random.default_rng(0))
        self._check_the_parts(layer, engine, frozen, rank)
        a, b = layer.a.data, layer.b.data
        if not (a.any() or b.any()):
            message = _(
                "`a` and `b` both start at 0. Each is a factor of the other's gradient, so "
                "neither would ever move."
            )
            raise Wrong(Mistake.ADAPTER_START, message)
        if a.any() and b.any():
            message = _(
                "`a @ b` is not 0 at the start, so the adapter changes the model before it has "
                "learned anything. Start `b` at 0."
            )
            raise Wrong(Mistake.ADAPTER_START, message)
        if not (0.085 < a.std() < 0.115 and abs(a.mean()) < 0.02):
            message = _(
                "Draw `a` around 0 with a spread of `nin**-0.5`, so that `x @ a` is about as large "
                "as `x`. For 100 inputs that is 0.1. Yours has mean {mean:.2g}, spread {got:.2g}."
            )
            raise Wrong(Mistake.WRONG_SCALE, message.format(mean=a.mean(), got=a.std()))

    def _check_a_call(self, layer: Any, engine: Any, numbers: Any) -> None:
        x, a, b, w = leaf(engine, numbers), layer.a.data, layer.b.data, layer.frozen.w
        old, change = numbers @ w + layer.frozen.b, numbers @ a @ b
        alone = _("The frozen layer is left out. The adapter's output is added to that layer's.")
        unused = _("That is the frozen layer alone. Add the adapter's output to it.")
        after = _("The adapter reads the frozen layer's output. Both should read the same `x`.")
        bias = _("The frozen layer's bias is missing. Call the layer, which adds it.")
        slips: list[Slip] = [
            (Mistake.WRONG_WIRING, change, alone),
            (Mistake.WRONG_WIRING, old, unused),
            (Mistake.WRONG_WIRING, lambda: old + old @ a @ b, after),
            (Mistake.NO_BIAS, numbers @ w + change, bias),
        ]
        out = tensor_from(layer(x), engine)
        compare("layer(x)", out, old + change, *slips, given={"x": numbers, "a": a, "b": b})
        if numbers.ndim == 3 and any(node.data.shape == w.shape for node in topological_order(out)):
            message = _(
                "The numbers are right, but the graph holds a tensor as large as the frozen "
                "weights, with a gradient to match. That is the cost that LoRA avoids. Leave `w` "
                "to the frozen layer, and multiply by `a` first and then by `b`."
            )
            raise Wrong(Mistake.WIDE_PRODUCT, message)
        judge_gradients(lambda: layer(x), {"a": layer.a, "b": layer.b})
        x.grad = np.zeros(numbers.shape)  # float32 is too coarse to nudge `x`
        go_back(layer(x), np.ones(old.shape))
        if not same(x.grad, np.ones(old.shape) @ (w + a @ b).T):
            message = _(
                "`x` does not get its gradient along both paths, and the adapters of earlier "
                "blocks need it. Give the tensor `x` itself to each path, and not its `data`."
            )
            raise Wrong(Mistake.CUT_GRAPH, message)

    @cell
    def stub(self):
        class MyLoRA:
            def __init__(self, frozen, rank, rng):
                raise NotImplementedError

            def __call__(self, x):
                raise NotImplementedError

            def parameters(self):
                raise NotImplementedError

        return MyLoRA


class AttachAdapters(Spec):
    difficulty, minutes = 2, 6
    builds, nodes = ("with_adapters", "adapter_parameters"), "Tensor"
    hints = (
        N_("Whatever you assign to needs a copy of its own: the model, and each of its blocks."),
        N_("`tuned.blocks` must be a new list, of `copy(block)` for each block."),
        N_("Then set each new block's `qkv` to a `LoRA` around its old `qkv`."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        attach, parameters = answer
        model, rng = _tiny(engine, depth=3), np.random.default_rng(0)
        blocks, layers = [*model.blocks], [block.qkv for block in model.blocks]
        tuned = returned(attach(model, 3, rng))
        if model.blocks != blocks or [block.qkv for block in blocks] != layers:
            message = _(
                "The model that was passed in has changed. A `copy` shares all that is inside it, "
                "so the list of blocks, and each block, needs a copy too."
            )
            raise Wrong(Mistake.SHARED_OBJECT, message)
        adapters = [block.qkv for block in getattr(tuned, "blocks", [])]
        if len(adapters) != 3 or not all(hasattr(layer, "frozen") for layer in adapters):
            message = _("Return the new model, in which every block's `qkv` is a `LoRA`.")
            raise Wrong(Mistake.NOT_AS_ASKED, message)
        if not np.shares_memory(tuned.scores.w, model.scores.w):
            message = _(
                "The frozen weights are copied, which takes another 500 MB in GPT-2. They never "
                "change, so share them: use `copy`, and not `deepcopy`."
            )
            raise Wrong(Mistake.NOT_AS_ASKED, message)
        if [layer.frozen for layer in adapters] != layers or adapters[0].a.data.shape[1] != 3:
            message = _("Each block needs a `LoRA` of the given rank, around its own `qkv`.")
            raise Wrong(Mistake.WRONG_WIRING, message)
        wanted = [p for layer in adapters for p in (layer.a, layer.b)]
        if not (isinstance(got := parameters(tuned), list) and same_nodes(got, wanted)):
            message = _("`my_parameters` should give one flat list: `a` and `b`, block by block.")
            raise Wrong(Mistake.WRONG_PARAMETERS, message)
        judge_dice(lambda rng: attach(model, 1, rng).blocks[-1].qkv)
        parameters(attach(_tiny(engine, depth=1), 1, rng))
        lines = "my_attach(tuned, 2, rng)", "my_attach(model, 0, rng)", "my_parameters(model)"
        names = {"my_attach": attach, "my_parameters": parameters, "rng": rng}
        judge_guards(ValueError, *lines, tuned=tuned, model=model, **names)

    @cell
    def stub(self):
        from copy import copy

        def my_attach(model, rank, rng):
            if rank < 1 or hasattr(model.blocks[0].qkv, "frozen"):
                raise ValueError("Give a rank of 1 or more, and a model that has no adapters yet.")
            tuned = copy(model)
            raise NotImplementedError

        def my_parameters(model):
            if not hasattr(model.blocks[0].qkv, "frozen"):
                raise ValueError("This model has no adapters. Get one from with_adapters.")
            raise NotImplementedError

        return my_attach, my_parameters


_TEXT = [5, 11, 2, 8, 0, 12, 3, 7, 1, 10, 4, 9, 6]  # no token comes twice, so each tells the next
_RATE = 0.05


class _Reader:
    """A model with adapters, which notes the tokens that it is given."""

    def __init__(self, engine: Any) -> None:
        self.model, self.read = _adapted(engine, _tiny(engine, depth=1)), list[Any]()
        self.blocks, self.context = self.model.blocks, self.model.context

    def __call__(self, tokens: Any) -> Any:
        self.read.append(np.array(tokens))
        return self.model(tokens)


class _Stop(KeyboardInterrupt):
    """The stop button, as the judge presses it."""


class WriteTune(Spec):
    difficulty, minutes = 2, 6
    builds, nodes = ("tune",), "Tensor"
    hints = (
        N_("Make one `Adam` over `adapter_parameters(model)`, outside `step`."),
        N_("`random_windows(tokens, context, 1, rng)` gives one row of `context + 1` tokens."),
        N_(
            "The model reads `rows[:, :-1]`, and the targets are `rows[:, 1:]`. Then zero, go "
            "backward, step, and return `float(loss.data)`."
        ),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        def run(seed: int, **watch: Any) -> Any:
            model, rng = _Reader(engine), np.random.default_rng(seed)
            return model, answer(model, list(_TEXT), 4, rng, context=3, lr=_RATE, **watch)

        model, losses = run(0, watch=lambda losses, steps: losses)
        if not isinstance(losses, list) or not all(isinstance(x, Real) for x in losses):
            message = _(
                "`step` should return a plain number, `float(loss.data)`. A tensor in `losses` "
                "keeps its whole graph alive, which is 400 MB a step in GPT-2."
            )
            raise Wrong(Mistake.NODE_FOR_NUMBER, message)
        windows = [[_TEXT[start : start + 3]] for start in range(len(_TEXT) - 3)]
        read = [tokens.tolist() for tokens in model.read]
        if len(read) != 4 or not all(tokens in windows for tokens in read):
            message = _(
                "In each step, the model should read one window of `context` tokens, once. With 4 "
                "steps and a context of 3, it read {read}."
            )
            raise Wrong(Mistake.WRONG_BATCHES, message.format(read=str(read)[:120]))
        if read == read[:1] * 4:
            message = _(
                "Every step reads the same window, which the adapter would learn by heart. Draw a "
                "new one inside `step`."
            )
            raise Wrong(Mistake.WRONG_BATCHES, message)
        self._compare(engine, model, losses)
        with silenced():  # by default, it prints its progress
            (twin, again), (_other, others) = run(0), run(1)
        if (again and [x.tolist() for x in twin.read] != read) or same(others, losses):
            raise Wrong(Mistake.OTHER_DICE, _("Draw the windows with the given `rng`."))
        defaults = [signature(answer).parameters[name].default for name in ("context", "lr")]
        if again != losses or defaults != [64, 0.003]:
            raise guard_missing("my_tune(model, tokens, steps, rng)")

        def stop_after_one(losses: Any, steps: Any) -> Iterator[Any]:
            if isinstance(steps, int) and steps == 4:
                yield next(iter(losses))
            raise _Stop

        with suppress(_Stop):
            model, first = run(0, watch=stop_after_one)
            if len(model.read) == 1 and same(first, losses[:1]):
                return
        raise guard_missing("KeyboardInterrupt")

    def _compare(self, engine: Any, model: _Reader, losses: list[Any]) -> None:
        want, numbers = self._replay(engine, model.read)
        if np.allclose(_numbers(model), numbers, atol=1e-4):
            compare("losses", losses, np.array(want), tolerance=1e-4)
            return
        itself = _(
            "Each target is the token that was just read. It should be the one after: the row "
            "without its first token."
        )
        still = _("The adapters never move. Zero the gradients, then go backward, and then step.")
        piled = _("Old gradients are added in. Zero them before every backward pass.")
        forgets = _("Each step makes a new Adam, which forgets its running means. Make one, first.")
        rate = _("The steps are of the default size. Give Adam the `lr` that was passed in.")
        for mistake, slip, why in (
            (Mistake.WRONG_PLACE, {"ahead": 0}, itself),
            (Mistake.LOOP_ORDER, {"lr": 0}, still),
            (Mistake.NO_ZERO_GRAD, {"zeroes": False}, piled),
            (Mistake.WRONG_MEMORY, {"remembers": False}, forgets),
            (Mistake.WRONG_RATE, {"lr": 0.003}, rate),
        ):
            if np.allclose(_numbers(model), self._replay(engine, model.read, **slip)[1], atol=1e-4):
                raise Wrong(mistake, why)
        message = _("The adapters do not end up where four steps of Adam on those windows lead.")
        raise Wrong(Mistake.UNEXPLAINED, message)

    def _replay(
        self,
        engine: Any,
        windows: list[Any],
        ahead: int = 1,
        lr: float = _RATE,
        zeroes: bool = True,
        remembers: bool = True,
    ) -> tuple[list[float], Any]:
        """Return the losses of tuning on `windows`, perhaps with a slip, and the adapters after."""
        model, loss_of = _Reader(engine), rebound(tuning.fused_cross_entropy, Tensor=engine)
        adam, losses = None, []
        for tokens in windows:
            if not (adam and remembers):
                adam = optim.Adam(tuning.adapter_parameters(model), lr)
            targets = np.array([[_TEXT[_TEXT.index(token) + ahead] for token in tokens[0]]])
            loss = loss_of(model(tokens), targets)
            if zeroes:
                adam.zero_grad()
            loss.backward()
            adam.step()
            losses.append(float(loss.data))
        return losses, _numbers(model)

    @cell
    def stub(self):
        import sys
        from contextlib import suppress

        def print_losses(losses, steps):  # a notebook has viz.watch for this
            for done, loss in enumerate(losses, 1):
                sys.stdout.write(f"step {done} of {steps}: loss {loss:.2f}\n")
                yield loss

        def my_tune(model, tokens, steps, rng, context=64, lr=0.003, watch=print_losses):
            def step():
                raise NotImplementedError

            losses = []
            with suppress(KeyboardInterrupt):  # the model keeps what it has learned so far
                for loss in watch((step() for _step in range(steps)), steps):
                    losses.append(loss)
            return losses

        return my_tune


class LoadTheAdapter(Spec):
    difficulty, minutes = 2, 5
    builds, nodes = ("save_adapter", "load_adapter"), "Tensor"
    hints = (
        N_("Compare `made_for` with `fingerprint(model)` before anything else."),
        N_("The rank is the last axis of `a`. Any `rng` will do, since its numbers are replaced."),
        N_("`a[i]` and `b[i]` go into the `data` of the adapter in block `i`."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        save, load = answer
        model, rng = _tiny(engine), np.random.default_rng(0)
        for rank in 3, 1:
            tuned = _adapted(engine, model, rank)
            for p in tuning.adapter_parameters(tuned):
                p.data = rng.normal(size=p.data.shape)
            with TemporaryDirectory() as folder:
                path = str(Path(folder, "adapter.npz"))
                self._check_saving(save, path, tuned, model)
                self._compare(returned(load(path, model)), tuned, rank)
                if not raises(ValueError, "f()", {"f": partial(load, path, _tiny(engine, seed=1))}):
                    message = _(
                        "It loads an adapter onto other weights of the same shapes, where it is "
                        "only noise. Raise a `ValueError` if the fingerprints differ."
                    )
                    raise Wrong(Mistake.FILE_UNCHECKED, message)
                Path(path).write_bytes(Path(path).read_bytes()[:-30])
                judge_guards(
                    ValueError, "load(damaged, model)", load=load, damaged=path, model=model
                )

    def _check_saving(self, save: Any, path: str, tuned: Any, model: Any) -> None:
        wider = tuning.with_adapters(model, 1, np.random.default_rng(0))
        wider.blocks[0].up = wider.blocks[0].qkv
        judge_guards(ValueError, "save(path, lora_on_up)", save=save, path=path, lora_on_up=wider)
        save(path, tuned)
        judge_guards(OSError, "save(old_file, tuned)", save=save, old_file=path, tuned=tuned)
        with suppress(ValueError):
            if same(_numbers(tuning.load_adapter(path, model)), _numbers(tuned)):
                return
        raise guard_missing("load_adapter(path, model)")

    def _compare(self, loaded: Any, tuned: Any, rank: int) -> None:
        layers = [block.qkv for block in getattr(loaded, "blocks", [])]
        if len(layers) != 2 or not all(hasattr(layer, "frozen") for layer in layers):
            raise Wrong(Mistake.NOT_AS_ASKED, _("Return the model that `with_adapters` makes."))
        for i, (layer, block) in enumerate(zip(layers, tuned.blocks)):
            for name in "ab":
                got, want = getattr(layer, name), getattr(block.qkv, name).data
                if isinstance(got, np.ndarray):
                    message = _(
                        "A bare array has replaced a tensor. Assign to the tensor's `data`."
                    )
                    raise Wrong(Mistake.NUMBER_FOR_NODE, message)
                if np.shape(got.grad) != want.shape:
                    message = _(
                        "The adapters are not built with the saved rank, which is {rank} here. "
                        "Read it from the shape of `a`."
                    )
                    raise Wrong(Mistake.WRONG_SHAPE, message.format(rank=rank))
                if not np.array_equal(got.data, want):
                    message = _("`{name}` of block {i} does not hold its saved numbers.")
                    raise Wrong(Mistake.NOT_KEPT_WHOLE, message.format(name=name, i=i))

    @cell
    def stub(self):
        import io
        import zipfile
        import zlib

        def fingerprint(model):  # tells one model's frozen qkv weights from another's
            layers = [getattr(block.qkv, "frozen", block.qkv) for block in model.blocks]
            return [zlib.crc32(layer.w.astype("<f4", order="C")) for layer in layers]

        def my_save(path, model):
            layers = [layer for block in model.blocks for layer in vars(block).values()]
            if sum(hasattr(layer, "frozen") for layer in layers) > len(model.blocks):
                raise ValueError("It saves only adapters on qkv. Save all with np.savez.")
            arrays, packed = [p.data for p in adapter_parameters(model)], io.BytesIO()
            np.savez(packed, version=1, model=fingerprint(model), a=arrays[::2], b=arrays[1::2])
            with open(path, "xb") as file:
                file.write(packed.getvalue())

        def read_adapter(path):
            def array(name):  # read() tests the checksum
                return np.load(io.BytesIO(zipfile.ZipFile(file).read(f"{name}.npy")))

            with open(path, "rb") as file:
                try:
                    if (version := int(array("version"))) == 1:
                        return array("model").tolist(), array("a"), array("b")
                except Exception as error:  # a damaged zip file can fail in many ways
                    raise ValueError(f"{path} is damaged, or no adapter. Try a copy.") from error
            raise ValueError(f"{path} has format {version}. Load it with the code that saved it.")

        def my_load(path, model):
            made_for, a, b = read_adapter(path)
            raise NotImplementedError

        return my_save, my_load
