"""Exercises of chapter 18: attention, its heads, and a small GPT."""


# In a stub, `Tensor` means the engine's class.
# ruff: noqa: F821
# mypy: disable-error-code="name-defined"

from contextlib import suppress
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from micrograd_edu.checking import Spec, Wrong, cell
from micrograd_edu.checking.array_rules import Case, counting, judge_rules
from micrograd_edu.checking.arrays import as_array, same
from micrograd_edu.checking.attention import attention_weights, by_head, heads_joined, masked
from micrograd_edu.checking.comparing import returned
from micrograd_edu.checking.gradients import judge_gradients, name_the_crash, tensor_from
from micrograd_edu.checking.guards import judge_guards
from micrograd_edu.checking.layers import (
    judge_dice,
    judge_parameter_order,
    layers_of,
    linear_parts,
    normalised,
    softmax_of,
)
from micrograd_edu.checking.rebinding import with_methods
from micrograd_edu.checking.slips import Slip, compare, of_shape, side_by_side
from micrograd_edu.mistakes import Mistake
from micrograd_edu.runtime.i18n import N_, _


def _check_triangle(call: str, got: Any, want: Any) -> None:
    """Name what is wrong with the positions that the rows of `got` look at, if anything is."""
    looks = np.nan_to_num(got) > 0
    if not looks[..., 1, 0].any() and looks[..., 0, -1].any():
        why = _(
            "The past is hidden. Row `t` is the position that looks, so it keeps columns 0 to "
            "`t`: the lower triangle."
        )
    elif not looks[..., 1, 1].any() and looks[..., 1, 0].all():
        why = _(
            "The diagonal is hidden too. A position may look at itself: its own letter is known, "
            "and only the next one is to be guessed."
        )
    elif (np.triu(got, 1) > 1e-6).any():
        why = _(
            "A weight to the right of the diagonal is not 0, so a position sees letters that come "
            "after it, and could copy its answer."
        )
    else:
        return
    raise Wrong(Mistake.WRONG_MASK, side_by_side(f"`{call}`", got, want), why)


def _first_parameters(thing: Any, names: tuple[str, ...]) -> dict[str, Any]:
    """Return the first parameter of each layer, which is enough to see that gradients reach it."""
    return {name: getattr(thing, name).parameters()[0] for name in names}


class AverageThePast(Spec):
    difficulty, minutes = 1, 3
    hints = (
        N_("`np.tril(np.ones((time, time)))` has ones on and below the diagonal."),
        N_("Divide each row by its own sum: `.sum(axis=1, keepdims=True)`."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        by_column = _(
            "You divided column by column. Each row needs its own sum, kept as a column: "
            "`axis=1, keepdims=True`."
        )
        shares = _("Row `t` averages `t + 1` positions, so each gets a weight of `1 / (t + 1)`.")
        for time in 3, 5, 2:
            call, ones, counts = f"my_average({time})", np.tri(time), np.arange(1, time + 1)
            with np.errstate(all="ignore"):
                got, want = of_shape(call, answer(time), ones.shape), ones / counts[:, None]
            _check_triangle(call, got, want)
            divisors = 1, time, ones.sum(), counts[::-1, None], counts[:, None] + 1
            compare(
                call,
                got,
                want,
                *((Mistake.WRONG_AXIS, ones / sums, by_column) for sums in (counts, counts[::-1])),
                *((Mistake.NOT_AVERAGED, ones / divisor, shares) for divisor in divisors),
            )

    @cell
    def stub(self):
        def my_average(time):
            raise NotImplementedError

        return my_average

    @cell
    def solution(self):
        def my_average(time):
            seen = np.tril(np.ones((time, time)))
            return seen / seen.sum(axis=1, keepdims=True)

        return my_average


class StackedMatmul(Spec):
    difficulty, minutes = 2, 4
    builds, nodes = ("Tensor.__matmul__",), "Tensor"
    starts_from = True
    hints = (
        N_("`array.swapaxes(-1, -2)` transposes each matrix of a stack, and leaves their order."),
        N_("Pass each of the two products through `unbroadcast`, as the rule for `*` does."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        shapes = [
            ((2, 2), (2, 2)),
            ((2, 3), (3, 4)),
            ((2, 2, 2), (2, 2, 2)),
            ((2, 1, 2, 3), (2, 1, 3, 1)),
            ((2, 2, 3), (3, 1)),
            ((2, 1, 2, 3), (3, 4)),
            ((1, 3), (2, 3, 2)),
            ((2, 2, 1, 2), (2, 1, 2, 3)),
        ]
        cases = [Case("a @ b", a, b) for a, b in shapes]
        cases += [Case("a @ a", (2, 2, 2)), Case("a @ np.array([[2], [3]])", (2, 1, 2))]
        judge_rules(engine, answer, {"__matmul__": cases})
        tensor = with_methods(engine, __matmul__=answer)
        operands = {"matrix": tensor(np.eye(2)), "vector": tensor([5, 7])}
        judge_guards(ValueError, "matrix @ vector", "vector @ matrix", **operands)

    @cell
    def stub(self):
        def piled_up(stack, w):  # stack @ w. One tall product is faster than many small ones
            rows = stack.data.reshape(-1, stack.data.shape[-1])
            shape = *stack.data.shape[:-1], w.data.shape[1]
            out = Tensor((rows @ w.data).reshape(shape), (stack, w), "@")

            def _backward():
                grad = out.grad.reshape(-1, shape[-1])
                stack.grad += (grad @ w.data.T).reshape(stack.data.shape)
                w.grad += rows.T @ grad

            out._backward = _backward
            return out

        def my_matmul(self, other):
            other = other if isinstance(other, Tensor) else Tensor(other)
            if self.data.ndim < 2 or other.data.ndim < 2:
                raise ValueError("@ takes no vectors. Make a column with reshape(-1, 1), or a row.")
            if self.data.ndim > 2 and other.data.ndim == 2:
                return piled_up(self, other)
            raise NotImplementedError

        return my_matmul


_NAN = N_(
    "A `nan` arose. Infinity times 0 gives one, and so does a row with nothing left in it. Hide "
    "the future, and only the future, with a large plain number such as `1e9`."
)


def _runs(attention: Any, engine: Any) -> bool:
    """Tell whether an answer that fails on a plain matrix takes a stack of them."""
    for shape in (2, 3, 5), (2, 4, 3, 5):
        with suppress(ValueError, IndexError), np.errstate(all="ignore"):
            attention(engine(np.ones(shape)), engine(np.ones(shape)))
            return True
    return False


class WriteAttention(Spec):
    difficulty, minutes = 2, 7
    builds, nodes = ("attention",), "Tensor"
    hints = (
        N_("`time, size = keys.data.shape[-2:]` works for any number of leading axes."),
        N_("`np.triu(np.ones((time, time)), 1)` has ones exactly where the future is."),
        N_("Multiply, divide by `size**0.5`, subtract `1e9` times those ones, then `softmax`."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        rng = np.random.default_rng(0)
        for shape in (3, 5), (2, 3, 5), (2, 4, 3, 5), (3, 4, 2), (1, 9):
            try:
                self._try(answer, engine, *rng.normal(size=(2, *shape)).round(1))
            except (ValueError, IndexError) as error:
                if shape[-2:] != (3, 5) or (len(shape) == 2 and not _runs(answer, engine)):
                    raise
                message = _(
                    "For shape {shape} it raised `{error}`, though it runs with another number of "
                    "axes. Count the axes from the end: time is -2 and size is -1."
                )
                raise Wrong(Mistake.WRONG_AXIS, message.format(shape=shape, error=error)) from None
        self._try(answer, engine, np.array([[1.0], [0], [2]]), np.array([[1.0], [2], [0]]))
        with np.errstate(all="ignore"):  # the first query scores itself -60, and the future 60
            weights = as_array(answer(engine([[6.0], [0.0]]), engine([[-10.0], [10.0]])))
        if weights[0, 1] > 1e-6:
            message = _(
                "The mask holds for small scores, but a large one gets through it, and training "
                "could learn to use that. Lower the future by far more, such as `1e9`."
            )
            raise Wrong(Mistake.WRONG_MASK, message)

    def _try(self, answer: Any, engine: Any, q: Any, k: Any) -> None:
        call, want = "my_attention(queries, keys)", attention_weights(q, k)
        leaves = {"queries": engine(q.copy()), "keys": engine(k.copy())}
        with np.errstate(all="ignore"):
            out = answer(*leaves.values())
            got = of_shape(call, out, want.shape)
            try:
                compare(call, got, want, *self._slips(q, k), given={"queries": q, "keys": k})
            except Wrong as wrong:
                if wrong.mistake is Mistake.UNEXPLAINED and np.allclose(got.sum(axis=-1), 1):
                    _check_triangle(call, got, want)
                raise
            tensor_from(out, engine).sum().backward()
        if any(np.isnan(node.grad).any() for node in leaves.values()):
            raise Wrong(Mistake.WRONG_MASK, _(_NAN))
        judge_gradients(partial(answer, *leaves.values()), leaves, "my_attention")

    def _slips(self, q: Any, k: Any) -> list[Slip]:
        time, size = k.shape[-2:]
        seen, products, weights = (
            np.tri(time),
            q @ k.swapaxes(-1, -2),
            partial(attention_weights, q, k),
        )
        scores, mask = products / size**0.5, Mistake.WRONG_MASK
        unmasked, unscaled = softmax_of(scores), Mistake.UNSCALED_SCORES
        missing = _("The scale is missing. Divide the scores by the square root of `size`.")
        off = _(
            "The scale is off. Divide the scores by `size**0.5`, where `size` is the length of one "
            "key: the last axis."
        )
        late = _(
            "The mask comes after the softmax. By then the future has taken its share, and the "
            "rows no longer add up to 1. Mask the scores first."
        )
        weak = _(
            "A score of 0 hides nothing, since exp(0) is 1. The future needs a score far below "
            "all the others."
        )
        zeros = _(
            "The mask is made from the scores, so a score that happens to be 0 counts as the "
            "future. Make it from the positions alone, with `np.ones((time, time))`."
        )
        axis = _(
            "The softmax went over the wrong axis. Each row must add up to 1: a row for each "
            "query, and a column for each key."
        )
        swapped = _("Queries and keys have changed places. The queries go on the left of `@`.")
        twice = _("`softmax` is applied twice. It belongs once, after the mask.")
        lengths = {*k.shape, k.size} - {size}
        divisors = (
            size,
            size**2,
            size / 2,
            size * 2,
            2,
            size**-0.5,
            *lengths,
            *(n**0.5 for n in lengths),
        )
        by_column = softmax_of(masked(scores).swapaxes(-1, -2)).swapaxes(-1, -2)
        return [
            (unscaled, weights(1), missing),
            *((unscaled, partial(weights, divisor), off) for divisor in divisors),
            (unscaled, weights(1) / size**0.5, off),
            *((mask, way, late) for way in (unmasked * seen, masked(unmasked))),
            *((mask, weights(divisor, np.tril), weak) for divisor in (None, 1)),
            (mask, weights(mask=lambda s: s - 1e9 * (np.tril(s) == 0)), zeros),
            (mask, weights(mask=lambda s: s - 1e9 * (np.triu(s, 1) != 0)), zeros),
            (mask, np.full(scores.shape, np.nan), _(_NAN)),
            (Mistake.WRONG_AXIS, by_column, axis),
            (Mistake.WRONG_ROLES, attention_weights(k, q), swapped),
            (Mistake.SCORES_OR_PROBABILITIES, masked(scores), _("The last step is `softmax`.")),
            (Mistake.SCORES_OR_PROBABILITIES, softmax_of(weights()), twice),
            (Mistake.SCORES_OR_PROBABILITIES, softmax_of(masked(unmasked)), twice),
        ]

    @cell
    def stub(self):
        def my_attention(queries, keys):
            raise NotImplementedError

        return my_attention


class SplitAndJoin(Spec):
    difficulty, minutes = 2, 5
    builds, nodes = ("split_heads", "join_heads"), "Tensor"
    hints = (
        N_("`reshape` may safely cut the last axis in two: `(batch, time, heads, size)`."),
        N_("Then `transpose(1, 2)` puts heads before time. To join, undo the two steps in turn."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        split, join = answer
        for shape, heads in ((1, 2, 4), 2), ((2, 5, 12), 3), ((2, 1, 4), 1):
            x = counting(shape, 1, 1)
            self._try(engine, f"my_split(x, {heads})", split, x, by_head(x, heads), heads)
        for shape_by_head in (1, 2, 2, 2), (2, 3, 5, 4), (2, 1, 1, 4):
            x = counting(shape_by_head, 1, 1)
            self._try(engine, "my_join(x)", join, x, heads_joined(x))

    def _try(self, engine: Any, call: str, function: Any, x: Any, want: Any, *heads: int) -> None:
        node = engine(x.copy())
        out = function(node, *heads)
        in_order = _(
            "`reshape` alone keeps the numbers in their order, so numbers end up at another "
            "position. Heads and time change places only by `transpose`, while both are axes."
        )
        dealt = _(
            "The numbers of a position are dealt out to the heads in turn. Each head should have "
            "`size` neighbouring ones, so the axis of the heads comes before that of `size`."
        )
        if heads:
            in_turn = np.stack([x[..., head :: heads[0]] for head in range(heads[0])], axis=1)
        else:
            in_turn = np.moveaxis(x, 1, -1).reshape(want.shape)
        compare(
            call,
            of_shape(call, out, want.shape),
            want,
            (Mistake.WRONG_MOVE, x.reshape(want.shape), in_order),
            (Mistake.WRONG_HEADS, in_turn, dealt),
            given={"x": x},
        )
        tensor_from(out, engine)
        judge_gradients(lambda: function(node, *heads), {"x": node}, call.partition("(")[0])

    @cell
    def stub(self):
        def my_split(x, heads):
            raise NotImplementedError

        def my_join(x):
            raise NotImplementedError

        return [my_split, my_join]


def _called(layer: str) -> str:
    return f"self.{layer}" if layer else "x"


class WriteHeads(Spec):
    difficulty, minutes = 2, 10
    builds, nodes = ("Heads",), "Tensor"
    names = "query", "key", "value", "mix"
    hints = (
        N_("Follow the shapes. What takes `(batch, time, width)` to one matrix for each head?"),
        N_("Keep `heads` too: `split_heads` needs it for each of the three layers' outputs."),
        N_("With the three split, the result is `self.mix(join_heads(attention(q, k) @ v))`."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        rng = np.random.default_rng(0)
        for shape, heads in ((1, 3, 4), 2), ((2, 5, 12), 3):
            layer, x = answer(shape[-1], heads, rng), engine(rng.normal(size=shape))
            layers_of(layer, self.names)
            linear_parts(layer, **dict.fromkeys(self.names, (shape[-1], shape[-1])))
            right, *slips = self._ways(layer, x.data, heads)
            try:
                out = layer(x)
            except ValueError as error:
                name_the_crash("layer(x)", error, [slip for slip in slips if callable(slip[1])])
                raise
            compare("layer(x)", of_shape("layer(x)", out, shape), right, *slips)
            judge_parameter_order(layer, self.names, engine)
        tensor_from(out, engine)
        judge_gradients(lambda: layer(x), {"x": x, **_first_parameters(layer, self.names)})
        judge_dice(lambda rng: answer(4, 2, rng))

    def _ways(self, layer: Any, x: Any, heads: int) -> list[Any]:
        """Return the right output, and then each slip."""

        def linear(name: str, x: Any) -> Any:
            return x @ getattr(layer, name).w.data + getattr(layer, name).b.data if name else x

        def blend(
            roles: Any = self.names,
            x: Any = x,
            split: Any = lambda x: by_head(x, heads),
            weigh: Any = attention_weights,
            join: Any = heads_joined,
        ) -> Any:
            q, k, v = (split(linear(name, x)) for name in roles[:3])
            return linear(roles[3], join(weigh(q, k) @ v))

        def cut(whole: Any) -> Any:
            return whole.reshape(len(x), heads, x.shape[1], -1)

        def paste(parts: Any) -> Any:
            return parts.reshape(x.shape)

        def slips(mistake: Mistake, why: str, *changes: dict[str, Any]) -> list[Slip]:
            return [(mistake, partial(blend, **change), why) for change in changes]

        def with_whole_values() -> Any:
            q, k = (by_head(linear(name, x), heads) for name in self.names[:2])
            return linear("mix", heads_joined(attention_weights(q, k) @ linear("value", x)))

        unsplit = _("The values are not split. Each head blends only its own slice of them.")
        unjoined = _("`self.mix` takes vectors of length `width`, so join the heads first.")
        unmixed = _("The heads are joined, but never mixed. Pass them through `self.mix`.")
        one = _("That is one wide head. Split the queries, keys and values into `heads`.")
        moved = _(
            "The heads are split or joined by `reshape` alone, which moves numbers to other "
            "positions. Use `split_heads` and `join_heads`."
        )
        scale = _(
            "The scores are scaled wrongly. They are divided once, by the square root of one "
            "head's `size`, and not of `width`. The engine's `attention` does that for you."
        )
        unmasked = _("The heads can see the future. The engine's `attention` has the mask.")
        turned = _("The weights are transposed. Each row blends the values: `weights @ v`.")
        twice = _("`attention` returns weights that have been through `softmax` already.")
        extra = _("`Heads` neither normalises `x` nor adds it back. The GPT will do both.")
        role = _(
            "Your output is what comes of taking the queries from `{}`, the keys from `{}` and the "
            "values from `{}`, and mixing with `{}`. Each role has a layer of its own."
        )
        size, width, right = x.shape[-1] // heads, x.shape[-1], blend()
        divisors = 1, size, width, width**0.5, (size * width) ** 0.5, heads**0.5
        roles = [*product([*self.names[:3], ""], repeat=3), self.names[:3]]
        casts = [(*three, "mix") for three in roles] + [(*roles[-1], n) for n in roles[-1]]
        return [
            right,
            *slips(Mistake.WRONG_HEADS, unmixed, {"roles": (*self.names[:3], "")}),
            *slips(Mistake.WRONG_HEADS, unjoined, {"join": np.array}),
            (Mistake.WRONG_HEADS, with_whole_values, unsplit),
            *slips(Mistake.WRONG_HEADS, one, {"split": lambda x: by_head(x, 1)}),
            *slips(Mistake.WRONG_MOVE, moved, {"split": cut}, {"join": paste}),
            *slips(Mistake.WRONG_MOVE, moved, {"split": cut, "join": paste}),
            *slips(
                Mistake.UNSCALED_SCORES,
                scale,
                *({"weigh": partial(attention_weights, divisor=divisor)} for divisor in divisors),
            ),
            *slips(
                Mistake.WRONG_MASK, unmasked, {"weigh": partial(attention_weights, mask=np.array)}
            ),
            *slips(
                Mistake.TRANSPOSED,
                turned,
                {"weigh": lambda *qk: attention_weights(*qk).swapaxes(2, 3)},
            ),
            *slips(
                Mistake.SCORES_OR_PROBABILITIES,
                twice,
                {"weigh": lambda *qk: softmax_of(attention_weights(*qk))},
            ),
            *slips(Mistake.WRONG_RESIDUAL, extra, {"x": normalised(x)}),
            *((Mistake.WRONG_RESIDUAL, x + y, extra) for y in (right, blend(x=normalised(x)))),
            *(
                (Mistake.WRONG_ROLES, partial(blend, cast), role.format(*map(_called, cast)))
                for cast in casts
            ),
        ]

    @cell
    def stub(self):
        class MyHeads:
            def __init__(self, width, heads, rng):
                raise NotImplementedError

            def __call__(self, x):
                raise NotImplementedError

            def parameters(self):
                raise NotImplementedError

        return MyHeads


class _Watched:
    """Stands in for a layer, and notes what goes in and what comes out."""

    def __init__(self, layer: Any) -> None:
        self.layer, self.calls = layer, 0
        self.took: Any = None
        self.gave: Any = None

    def __call__(self, x: Any) -> Any:
        out, self.calls = self.layer(x), self.calls + 1
        self.took, self.gave = as_array(x).copy(), out.data.copy()
        return out


class WriteGpt(Spec):
    difficulty, minutes = 3, 12
    builds, nodes = ("GPT",), "Tensor"
    names = "letter", "place", "heads", "think", "scores"
    hints = (
        N_("The places are `np.arange(tokens.shape[1])`. Their vectors broadcast over the batch."),
        N_("The second line is `x = x + self.heads(normalise(x))`."),
        N_("`Residual` normalises and adds by itself, so it takes `x` as it is."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        rng = np.random.default_rng(0)
        trials = {(7, 5, 4, 2): [[0, 3, 1]], (5, 4, 12, 3): [[0, 3, 1, 4], [0, 2, 2, 0]]}
        for sizes, tokens in trials.items():
            model = answer(*sizes, rng)
            self._check_sizes(model, engine, *sizes)
            judge_parameter_order(model, self.names, engine)
            self._follow(model, engine, np.array(tokens))
        judge_dice(lambda rng: answer(3, 2, 4, 2, rng))
        judge_guards(
            ValueError, "two_places(np.array([[0, 1, 2]]))", two_places=answer(3, 2, 4, 2, rng)
        )

    def _check_sizes(self, model: Any, engine: Any, *sizes: int) -> None:
        letters, places, width, heads = sizes
        letter, place, layer, think, _scores = layers_of(model, self.names)
        for name, table, rows in ("letter", letter, letters), ("place", place, places):
            of_shape(f"self.{name}.table", table.table, (rows, width))
        linear_parts(model, scores=(width, letters))
        linear_parts(layer, query=(width, width))
        x = engine(np.random.default_rng(0).normal(size=(1, 3, width)))
        q, k, v = (by_head(part(x).data, heads) for part in (layer.query, layer.key, layer.value))
        if not same(
            layer(x).data, layer.mix(engine(heads_joined(attention_weights(q, k) @ v))).data
        ):
            message = _("`Heads` needs the number of `heads` that was passed in.")
            raise Wrong(Mistake.NOT_AS_ASKED, message)
        if (width, 4 * width) not in [p.data.shape for p in think.parameters()]:
            message = _("Give the `Residual` a hidden size of `4 * width`.")
            raise Wrong(Mistake.NOT_AS_ASKED, message)

    def _follow(self, model: Any, engine: Any, tokens: Any) -> None:
        """Follow `tokens` through the model, and name the first step that goes wrong."""
        parameters = _first_parameters(model, self.names)
        heads, think, scores = (_Watched(getattr(model, name)) for name in self.names[2:])
        model.heads, model.think, model.scores = heads, think, scores
        out = self._call(model, tokens)
        for name, part in zip(self.names[2:], (heads, think, scores)):
            if part.calls != 1:
                message = _("`self.{name}` should be called once, and is called {count} times.")
                raise Wrong(Mistake.WRONG_WIRING, message.format(name=name, count=part.calls))
        bare, places = model.letter.table.data[tokens], model.place.table.data
        x = bare + places[: tokens.shape[1]]
        raw = _("Both `heads` and `scores` take their input through `normalise`.")
        nowhere = _(
            "The heads are not told where each letter stands. Start from the letter's vector "
            "plus the vector of its place: 0, 1, 2 and so on, whatever the letter is."
        )
        order = _("The heads come first. `think` works on `x` with what they found added to it.")
        skip = _(
            "`think` should get `x` plus what the heads found. That `x` is the one from before "
            "`normalise`, so that the residual path stays clear (chapter 16)."
        )
        built_in = _("A `Residual` normalises its input and adds it back by itself.")
        lost = _("The output of `think` is not used. It becomes the new `x`.")
        misplaced = [
            0,
            places[0],
            places[tokens % len(places)],
            places[1 : tokens.shape[1] + 1],
            places[-1],
        ]
        starts = [lambda p=p: bare + p for p in misplaced] + [lambda: bare * (x - bare)]
        self._step(
            "self.heads(x)",
            heads.took,
            normalised(x),
            (Mistake.NOT_NORMALISED, x, raw),
            *((Mistake.NO_POSITIONS, lambda f=f: normalised(f()), nowhere) for f in starts),
            *((Mistake.NO_POSITIONS, start, nowhere) for start in starts),
            *((Mistake.WRONG_WIRING, y, order) for y in (think.gave, normalised(think.gave))),
        )
        found = heads.gave
        self._step(
            "self.think(x)",
            think.took,
            x + found,
            *((Mistake.WRONG_RESIDUAL, y, skip) for y in (found, x, normalised(x) + found)),
            (Mistake.WRONG_RESIDUAL, normalised(x + found), built_in),
        )
        self._step(
            "self.scores(x)",
            scores.took,
            normalised(think.gave),
            (Mistake.NOT_NORMALISED, think.gave, raw),
            (Mistake.WRONG_RESIDUAL, normalised(think.took + think.gave), built_in),
            (Mistake.WRONG_WIRING, normalised(think.took), lost),
        )
        as_they_are = _("Return the scores as they are. The loss and `sample` apply the softmax.")
        compare(
            "model(tokens)",
            of_shape("model(tokens)", out, scores.gave.shape),
            scores.gave,
            (Mistake.SCORES_OR_PROBABILITIES, softmax_of(scores.gave), as_they_are),
        )
        tensor_from(out, engine)
        judge_gradients(lambda: model(tokens), parameters)

    def _call(self, model: Any, tokens: Any) -> Any:
        try:
            return returned(model(tokens))
        except ValueError as error:
            try:
                model(np.zeros((len(tokens), len(model.place.table.data)), dtype=int))
            except ValueError:
                raise error from None
        message = _(
            "It runs on tokens that fill every place, and raises an error on fewer. Add the "
            "vectors of the first `time` places only."
        )
        raise Wrong(Mistake.WRONG_SHAPE, message)

    def _step(self, call: str, got: Any, want: Any, *slips: Slip) -> None:
        try:
            compare("x", got, want, *slips)
        except Wrong as wrong:
            where = _("The first layer that gets a wrong input is `{call}`.").format(call=call)
            raise Wrong(wrong.mistake, where, wrong.message) from None

    @cell
    def stub(self):
        class MyGPT:
            def __init__(self, letters, places, width, heads, rng):
                raise NotImplementedError

            def __call__(self, tokens):
                if tokens.shape[1] > (places := len(self.place.table.data)):
                    raise ValueError(f"Too long a word: {places} places hold {places - 1} letters.")
                raise NotImplementedError

            def parameters(self):
                raise NotImplementedError

        return MyGPT
