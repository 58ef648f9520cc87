"""Exercises of chapter 15: cross-entropy, a layer, two optimisers and the training loop."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from functools import partial
from itertools import islice
from numbers import Real
from types import SimpleNamespace
from typing import Any

import numpy as np

from micrograd_edu.checking import Spec, Wrong, cell
from micrograd_edu.checking.arrays import as_array, is_loss, leaf, same, shown
from micrograd_edu.checking.comparing import as_number, close
from micrograd_edu.checking.gradients import judge_function, judge_gradients, tensor_from
from micrograd_edu.checking.guards import guard_missing, judge_guards, raises
from micrograd_edu.checking.layers import judge_dice, judge_parameters, leaves_of
from micrograd_edu.checking.rebinding import functions_in, names_read
from micrograd_edu.checking.slips import Slip, compare
from micrograd_edu.graph import topological_order
from micrograd_edu.mistakes import Mistake
from micrograd_edu.runtime.i18n import N_, _
from micrograd_edu.tensor import MLP, Tensor, cross_entropy


class PredictGradient(Spec):
    difficulty, minutes = 1, 2
    hints = (
        N_("Four equal scores share the probability equally, however large they are."),
        N_("Write down the four probabilities. Only the right class's entry then changes."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        got, want = as_array(answer).ravel(), np.array([0.25, 0.25, -0.75, 0.25])
        if same(got, want):
            return
        if same(got, [0.25] * 4):
            message = _(
                "Those are the probabilities. They would push every score down alike, so the right "
                "class needs one more term."
            )
            raise Wrong(Mistake.WRONG_SLOPE, message)
        if same(got, -want):
            message = _(
                "That is the way a step moves the scores. The gradient points the other way: "
                "raising the right score lowers the loss."
            )
            raise Wrong(Mistake.WRONG_SIGN, message)
        if same(np.sort(got), np.sort(want)):
            message = _("The numbers are right, but in the wrong places. Count classes from 0.")
            raise Wrong(Mistake.NOT_AS_ASKED, message)
        message = _(
            "The gradient is not {got}. Start from the four probabilities. The four gradients must "
            "add up to 0, because raising all the scores together changes nothing."
        )
        raise Wrong(Mistake.UNEXPLAINED, message.format(got=shown(got)))

    @cell
    def stub(self):
        gradient = [..., ..., ..., ...]
        return gradient

    @cell
    def solution(self):
        gradient = [0.25, 0.25, 0.25 - 1, 0.25]  # each probability is 1/4
        return gradient


def _borrows_the_loss(function: Any) -> bool:
    """Tell whether `function` reads a `cross_entropy` that was not written beside it."""
    for name in names_read(function.__code__):
        thing = function.__globals__.get(name)
        theirs = getattr(thing, "__module__", None) == function.__module__
        if thing is cross_entropy or (name == "cross_entropy" and not theirs):
            return True
    return False


def _loss(scores: Any, labels: Any, way: str = "(logs - right).mean()", shift: str = "top") -> Any:
    """Return the cross-entropy of arrays, or what another `way` or `shift` makes of it."""
    names = {"np": np, "scores": scores, "labels": labels, "rows": np.arange(len(labels))}
    names["top"] = scores.max(axis=1, keepdims=True)
    s = scores - eval(shift, names)
    names |= {"s": s, "e": np.exp(s), "logs": np.log(np.exp(s).sum(axis=1))}
    names |= {"right": s[names["rows"], labels], "p": np.exp(s) / np.exp(s).sum(1, keepdims=True)}
    return eval(way, names)


class BatchLoss(Spec):
    difficulty, minutes = 2, 8
    builds, nodes = ("cross_entropy",), "Tensor"
    hints = (
        N_("Follow `loss_of_one`, and do each of its steps along axis 1."),
        N_(
            "Each row needs its own largest score. `keepdims=True` keeps those as a column, which "
            "broadcasts across the rows."
        ),
        N_(
            "The logs of the sums and the picked scores both have shape `(n,)`. Subtract, and take "
            "the mean."
        ),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        if any(map(_borrows_the_loss, functions_in(answer))):
            message = _(
                "That calls the finished `cross_entropy`, which is what you are writing here. "
                "Build it from `exp`, `sum`, `log` and indexing."
            )
            raise Wrong(Mistake.BORROWED, message)

        def batch_loss(scores: Any, labels: Any) -> Any:  # its one number may have any shape
            return loss.sum() if is_loss(loss := answer(scores, labels)) else loss

        inputs: Any = {
            "scores": "rows classes",
            "labels": lambda sizes: np.arange(1, sizes["rows"] + 1) % sizes["classes"],
        }
        judge_function(engine, "batch_loss", batch_loss, _loss, *self._slips(), **inputs)
        self._try_extremes(batch_loss, engine)
        loss = answer(leaf(engine, np.eye(7, 2)), np.arange(7) % 2)
        if any(node.data.shape == (7, 7) for node in topological_order(loss)):
            message = _(
                "The loss comes out right, but 7 examples made a tensor of shape (7, 7), as when "
                "a column meets a row. Chapter 17's thousands of examples would need gigabytes. "
                "Give the logs of the sums and the picked scores the same shape, `(n,)`."
            )
            raise Wrong(Mistake.MISALIGNED, message)
        bad = [[0], [1]], [0], [0, -1], [True, False]
        lines = (f"batch_loss(two_rows, np.array({labels}))" for labels in bad)
        judge_guards(ValueError, *lines, batch_loss=answer, two_rows=leaf(engine, np.eye(2)))

    def _slips(self) -> Iterator[Slip]:
        sign = _("A sign is wrong. The loss is the log of the sum, minus the right class's score.")
        mean = _("Return the mean over the examples: one number, which does not grow with them.")
        picks = _("The index does not pair each row with its own label.")
        shift = _("One term is from the shifted scores, and the other from the unshifted ones.")
        axis = _("The sum does not go along each row, over the classes of one example.")
        step = _("The first term needs `exp`, `sum` and `log`: all three, in that order.")
        kind = _("A probability stands where its log belongs.")
        table: list[tuple[Mistake, str, *tuple[str, ...]]] = [
            (Mistake.WRONG_SIGN, sign, "right - logs", "logs + right", "-logs - right"),
            (Mistake.MISALIGNED, picks, "logs - s[:, labels]", "logs - s[labels, rows]"),
            (Mistake.MISALIGNED, picks, "logs[:, None] - s[labels]"),
            (Mistake.WRONG_FORWARD, shift, "logs - right - top.T", "logs + top.T - right"),
            (Mistake.WRONG_AXIS, axis, "np.log(e.sum(0)) - right", "np.log(e.sum()) - right"),
            (Mistake.WRONG_FORWARD, step, "e.sum(1) - right", "s.sum(1) - right"),
            (Mistake.SCORES_OR_PROBABILITIES, kind, "-p[rows, labels]", "p[rows, labels]"),
        ]
        for mistake, why, *ways in table:
            yield from ((mistake, partial(_loss, way=f"({way}).mean()"), why) for way in ways)
        for way in "logs - right", "(logs - right).sum()", "(logs - right).sum() / s.size":
            yield Mistake.NOT_AVERAGED, partial(_loss, way=way), mean
        why = _("The shift varies within a row. Look at the `axis` and `keepdims` of your `max`.")
        for tops in "top[:, 0]", "scores.max(0)":
            yield Mistake.MISALIGNED, partial(_loss, shift=tops), why

    def _try_extremes(self, batch_loss: Any, engine: Any) -> None:
        unshifted = _("`exp` of a large score is `inf`, so shift the scores first.")
        one_shift = _(
            "After a shift by the largest score of the whole batch, every `exp` in a low row "
            "rounds to 0."
        )
        too_little = _("The shift leaves a score far above 0. Subtract each row's largest.")
        rounded = _("A probability rounds to 0. Use the form that never computes one.")
        ways = ["-np.log(p[rows, labels]).mean()", "-(np.log(p) * np.eye(2)[labels]).sum(1).mean()"]
        ways += [f"-np.log(p[rows, labels] + 1e-{digits}).mean()" for digits in range(7, 21)]
        tiny = [(Mistake.UNGUARDED_ZERO, {"way": way}, rounded) for way in ways]
        # Each case adds one danger to those before it, since many slips end in the same `nan`.
        for rows, label, slips in [
            ([[1000, 999], [998, 1000]], 1, [(Mistake.OVERFLOW, {"shift": "0"}, unshifted)]),
            ([[1000, 999], [-999, -998]], 1, [(Mistake.OVERFLOW, {"shift": "1000"}, one_shift)]),
            ([[0, -2000], [1, 0]], 0, [(Mistake.OVERFLOW, {"shift": "-2000"}, too_little), *tiny]),
            ([[0, -2000], [1, 0]], 1, tiny),
        ]:
            scores, labels = leaf(engine, rows), np.array([label, label])
            given = {"scores": scores.data.copy(), "labels": labels}
            named = [(id, partial(_loss, **given, **how), why) for id, how, why in slips]
            with np.errstate(all="ignore"):
                loss, want = batch_loss(scores, labels), _loss(**given)
                compare("batch_loss(scores, labels)", loss, want, *named, given=given)
                loss.backward()
                want = _loss(**given, way="(p - np.eye(2)[labels]) / 2")
            compare("scores.grad", scores.grad, want, given=given)

    @cell
    def stub(self):
        def check_labels(scores, labels):
            shape, labels = scores.data.shape, np.asarray(labels)
            if len(shape) != 2 or labels.shape != shape[:1]:
                raise ValueError(
                    f"Scores (n, classes) need labels (n,). Got {shape} and {labels.shape}."
                )
            if labels.dtype.kind not in "iu" or np.any((labels < 0) | (labels >= shape[1])):
                raise ValueError(f"Labels must be integers from 0 to {shape[1] - 1}.")

        def batch_loss(scores, labels):
            check_labels(scores, labels)
            raise NotImplementedError  # replace this line

        return batch_loss


class WriteLinear(Spec):
    difficulty, minutes = 1, 4
    builds, nodes = ("Linear",), "Tensor"
    hints = (
        N_("`w` and `b` are tensors, made once, in `__init__`. `w` has a column for each neuron."),
        N_("Multiply the random array by 0.1 before you wrap it, so that `w` is a leaf."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        layer = answer(40, 50, np.random.default_rng(0))
        w, b = leaves_of(layer, engine, w=(40, 50), b=(50,))
        if abs(w.data.mean()) > 0.02 or abs(w.data.std() - 0.1) > 0.015 or b.data.any():
            message = _(
                "Biases start at 0, and weights are spread about 0 by 0.1. Your weights are spread "
                "about {mean:.2f} by {spread:.2f}, and your first bias is {bias:.2f}."
            ).format(mean=w.data.mean(), spread=w.data.std(), bias=b.data[0])
            raise Wrong(Mistake.NOT_AS_ASKED, message)
        judge_parameters(layer, {"w": w, "b": b})
        judge_dice(lambda rng: answer(3, 2, rng))
        layer, x = answer(3, 4, np.random.default_rng(0)), leaf(engine, [[1, -2, 3], [-4, 5, 6]])
        layer.b.data = np.array([-1.0, 0.5, 2.0, -3.0])
        leaves = {"x": x, "w": layer.w, "b": layer.b}
        want = x.data @ layer.w.data + layer.b.data
        bent = _("The layer stops at the weighted sums. It leaves ReLU or tanh to its caller.")
        compare(
            "layer(x)",
            tensor_from(layer(x), engine),
            want,
            (Mistake.NO_BIAS, want - layer.b.data, _("The biases are not added.")),
            *((Mistake.WRONG_ACTIVATION, y, bent) for y in (want.clip(0), np.tanh(want))),
            given={name: node.data for name, node in leaves.items()},
        )
        judge_gradients(lambda: layer(x), leaves)

    @cell
    def stub(self):
        class MyLinear:
            def __init__(self, nin, nout, rng):
                raise NotImplementedError

            def __call__(self, x):
                raise NotImplementedError

            def parameters(self):
                raise NotImplementedError

        return MyLinear

    @cell
    def solution(self):
        class MyLinear:
            def __init__(self, nin, nout, rng):
                self.w = Tensor(rng.normal(size=(nin, nout)) * 0.1)
                self.b = Tensor(np.zeros(nout))

            def __call__(self, x):
                return x @ self.w + self.b

            def parameters(self):
                return [self.w, self.b]

        return MyLinear


class WriteFit(Spec):
    difficulty, minutes = 2, 5
    builds, nodes = ("fit",), "Tensor"
    hints = (
        N_("It is the loop of chapter 08, with the optimiser doing the zeroing and the stepping."),
        N_("Compute the loss, zero, go backward, step, and `yield float(loss.data)`, in the loop."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        w, calls, seen = leaf(engine, [8.0]), list[str](), list[Any]()
        w.grad += 100  # left over from an earlier pass

        def compute_loss() -> Any:
            calls.append("compute_loss")
            return (w * w).sum()

        def step() -> None:
            calls.append("step")
            seen.append((w.grad.item(), 2 * w.data.item()))  # the gradient, and the right one
            w.data = w.data - 0.25 * w.grad

        optimiser = SimpleNamespace(lr=0.25, step=step, zero_grad=lambda: w.grad.fill(0))
        run = answer(optimiser, compute_loss, 3)
        losses: list[Any] = []
        with suppress(*[TypeError] if calls else []):  # a `return` leaves nothing to loop over
            losses += islice(run, 1) if isinstance(run, Iterator) else []
        if not losses or calls.count("step") > 1:
            message = _(
                "Hand each loss out with `yield` as soon as its step is taken, so that the caller "
                "can act between steps."
            )
            raise Wrong(Mistake.NOT_AS_ASKED, message)
        losses += islice(run, 5)
        if calls != ["compute_loss", "step"] * 3 or len(losses) != 3:
            message = _(
                "Each step needs one fresh loss and one `optimiser.step()`, and yields once. For 3 "
                "steps, the calls were {calls}, and {count} losses came out."
            )
            raise Wrong(Mistake.LOOP_ORDER, message.format(calls=calls[:8], count=len(losses)))
        if not all(isinstance(loss, Real) for loss in losses):
            message = _(
                "Yield a plain number, `float(loss.data)`. Even `loss.data` is an array, and a "
                "list of tensors would keep every step's graph alive."
            )
            raise Wrong(Mistake.NODE_FOR_NUMBER, message)
        for (got, want), old in zip(seen, [100, *(grad for grad, _right in seen)]):
            if got == want:
                continue
            facts = _("A step was taken with the gradient {got:g}, where it should be {want:g}.")
            facts = facts.format(got=got, want=want)
            if got == old + want:
                cause = _("Old gradients were added in. Zero them before every backward pass.")
                raise Wrong(Mistake.NO_ZERO_GRAD, facts, cause)
            if got in (0, old):
                cause = _("Zero the gradients, then go backward, and then step.")
                raise Wrong(Mistake.LOOP_ORDER, facts, cause)
            raise Wrong(Mistake.UNEXPLAINED, facts)
        if not same(losses, [64, 16, 4]):
            message = _("The steps are right, but the losses were 64, 16 and 4. You yielded {got}.")
            raise Wrong(Mistake.NOT_AS_ASKED, message.format(got=shown(losses)))
        optimiser.parameters = [w]
        names = {"fit": partial(answer, optimiser, compute_loss), "w": w, "deepcopy": deepcopy}
        for use in "w.data", "w.data = w.grad", "deepcopy(w)":
            if not raises(RuntimeError, f"losses = fit(3); {use}", names):
                raise guard_missing(f"losses = fit(...); {use}")
            if raises(Exception, "w.data; fit(1); list(fit(1)); w.data", names):
                message = _(
                    "The guard still refuses a parameter after its error, or after a loop. Here "
                    "it is, untouched:"
                )
                raise Wrong(Mistake.GUARD_MISSING, message)

    @cell
    def stub(self):
        def must_loop(losses, optimiser):  # until the loop starts, reading a parameter is an error
            kept = getattr(optimiser, "__dict__", {}).values()
            items = [p for x in kept if isinstance(x, (list, tuple, set, dict)) for p in x]
            kinds = {p: getattr(p, "_kind", type(p)) for p in items if hasattr(p, "_prev")}

            def unlock():
                for p, kind in kinds.items():
                    p.__class__ = kind

            def refuse(*args):
                unlock()
                raise RuntimeError(
                    "fit(...) has trained nothing. Loop over it, as list(fit(...)) does."
                )

            def fit_steps():
                unlock()
                yield from losses

            locked = {"data": property(refuse, refuse), "__reduce_ex__": refuse, "__slots__": ()}
            for p, kind in kinds.items():
                p.__class__ = type(kind.__name__, (kind,), {**locked, "_kind": kind})
            return fit_steps()

        def my_fit(optimiser, compute_loss, steps):
            def losses():
                raise NotImplementedError

            return must_loop(losses(), optimiser)

        return my_fit


# By step, parameter and element.
_GRADIENTS = np.array([[[2, -4], [1, 3]], [[-1, 5], [6, 2]], [[3, 1], [-2, 4]]], dtype=float)
_RATE = 0.1


def _moves(make: Any, engine: Any, gradients: Any = _GRADIENTS, slowing: float = 1.0) -> Any:
    """Return how far down an optimiser moves each element at each step, in units of its rate."""
    made = list[Any]()

    def subtract(p: Any, other: Any) -> Any:
        made.append(out := engine.__sub__(p, other))
        return out

    watched = type("Tensor", (engine,), {"__sub__": subtract, "__isub__": subtract})
    parameters = [leaf(watched, np.ones(np.shape(grad))) for grad in gradients[0]]
    optimiser, rate, moves = make(list(parameters), _RATE), _RATE, []
    for step in gradients:
        for p in parameters:
            p.grad += 1  # left over from an earlier pass
        optimiser.zero_grad()
        for p, grad in zip(parameters, step):
            if p.grad is not None and np.any(p.grad):
                message = _("After `zero_grad`, a parameter's `grad` is {got}.")
                raise Wrong(Mistake.NO_ZERO_GRAD, message.format(got=shown(p.grad)))
            if not (isinstance(p.grad, np.ndarray) and p.grad.shape == p.data.shape):
                message = _(
                    "`zero_grad` must leave each parameter with an array of zeros, in the shape of "
                    "its data. A plain 0 has no elements for indexing's rule to add to."
                )
                raise Wrong(Mistake.GRAD_SHAPE, message)
            p.grad += grad
        before = [p.data.copy() for p in parameters]
        with np.errstate(all="ignore"):
            optimiser.step()
        if made and all(same(p.data, old) for old, p in zip(before, parameters)):
            message = _("No parameter moved. Change `p.data`: `p -= ...` only makes a new node.")
            raise Wrong(Mistake.REBINDS_NAME, message)
        moves.append([(old - p.data) / rate for old, p in zip(before, parameters)])
        optimiser.lr = rate = rate * slowing
    return moves


def _judge_moves(make: Any, engine: Any, right: Any, slips: list[Slip]) -> None:
    """Try an optimiser against `right()`, its moves. A slip has the options that give its own."""
    got, again, want = np.array(_moves(make, engine)), _moves(make, engine), right()
    if not np.allclose(got, again, equal_nan=True):
        message = _(
            "Two new optimisers took different steps from the same gradients, so they share what "
            "they remember. Make it afresh in `__init__`, and keep it on `self`."
        )
        raise Wrong(Mistake.SHARED_OBJECT, message)
    if same(got, want):
        return _judge_in_use(make, engine, want)
    step, p, i = np.argwhere(~np.isclose(got, want, rtol=1e-6, atol=1e-6))[0]
    facts = _(
        "At a rate of 0.1, an element whose gradients so far were {gradients} changed by {got} in "
        "step {step}. It should change by {want}."
    ).format(
        gradients=shown(_GRADIENTS[: step + 1, p, i]),
        step=step + 1,
        got=shown(-_RATE * got[step, p, i]),
        want=shown(-_RATE * want[step, p, i]),
    )
    with np.errstate(all="ignore"):
        for mistake, moves, cause in [
            (Mistake.WRONG_SIGN, -want, _("That is uphill. Subtract the step.")),
            (Mistake.WRONG_RATE, want / _RATE, _("The step is not multiplied by the rate.")),
            *((mistake, right(**options), cause) for mistake, options, cause in slips),
        ]:
            if np.allclose(got.cumsum(0), moves.cumsum(0), rtol=1e-5, equal_nan=True):
                raise Wrong(mistake, facts, cause)
    raise Wrong(Mistake.UNEXPLAINED, facts)


def _judge_in_use(make: Any, engine: Any, want: Any) -> None:
    """Try a right optimiser as training will: with a falling rate, and with mixed shapes."""
    has_rate = hasattr(make([leaf(engine, [0.0])], _RATE), "lr")
    if not same(_moves(make, engine, slowing=0.5), want) or not has_rate:
        message = _(
            "Training lowers `optimiser.lr` as it goes. Keep the rate under that name, and "
            "multiply by it last, in every step."
        )
        raise Wrong(Mistake.WRONG_DECAY, message)
    _moves(make, engine, [[np.ones((2, 3)), np.ones(2)]] * 2)
    tied = leaf(engine, [0.0])
    optimiser = make([tied, tied], _RATE)
    tied.grad += 1
    optimiser.step()
    if not same(tied.data, [-_RATE]):
        raise guard_missing("parameters = [w, w]")
    lines = "Optimiser([w, w * 2], 0.1)", "Optimiser([], 0.1)"
    judge_guards(ValueError, *lines, Optimiser=make, w=tied)


def _momentum(keep: float = 0.9, new: float = 1, shared: bool = False, late: bool = False) -> Any:
    """Return the moves of momentum, or with other options, those of a slip."""
    velocities, moves = np.zeros(_GRADIENTS.shape[1:]), np.zeros(_GRADIENTS.shape)
    for step, p in np.ndindex(moves.shape[:2]):
        old = velocities[i := 0 if shared else p].copy()
        velocities[i] = keep * old + new * _GRADIENTS[step, p]
        moves[step, p] = old if late else velocities[i]
    return moves


def _adam(**changes: str) -> Any:
    """Return the moves of Adam. Each of `changes` replaces the line that sets that name."""
    lines = {
        "t": "step + 1",
        "m": "0.9 * m + 0.1 * g",
        "v": "0.999 * v + 0.001 * g**2",
        "mean": "m / (1 - 0.9**t)",
        "square": "v / (1 - 0.999**t)",
        "move": "mean / (square**0.5 + 1e-8)",
        "stored": "m, v",
    } | changes
    code = compile("\n".join(f"{name} = {line}" for name, line in lines.items()), __file__, "exec")
    stored, moves = [(0, 0), (0, 0)], np.zeros(_GRADIENTS.shape)
    for step, p in np.ndindex(moves.shape[:2]):
        names: Any = dict(zip("mv", stored[p]), g=_GRADIENTS[step, p], step=step, p=p)
        exec(code, names)
        stored[p], moves[step, p] = names["stored"], names["move"]
    return moves


class WriteMomentum(Spec):
    difficulty, minutes = 2, 7
    builds, nodes = ("Momentum",), "Tensor"
    hints = (
        N_("A velocity has to outlast the step, so keep a list of them, one for each parameter."),
        N_(
            "Loop with `enumerate`, and store the new velocity back, in `self.velocities[i]`. "
            "Then change `p.data`."
        ),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        plain = _("That is plain descent: no velocity from one step has any effect on the next.")
        shared = _("One parameter's gradient has moved another. Each needs its own velocity.")
        damped = _("The new gradient counts in full. Only the old velocity fades.")
        lasting = _("The old velocity does not fade. Multiply it by `momentum`.")
        late = _("The step uses the old velocity. Update the velocity first.")
        slips: list[Slip] = [
            (Mistake.WRONG_MEMORY, {"keep": 0}, plain),
            (Mistake.SHARED_OBJECT, {"shared": True}, shared),
            *((Mistake.WRONG_MEMORY, {"new": new}, damped) for new in (0.1, 0.9)),
            (Mistake.WRONG_MEMORY, {"keep": 1}, lasting),
            (Mistake.LOOP_ORDER, {"late": True}, late),
        ]
        _judge_moves(answer, engine, _momentum, slips)
        for momentum in 0.5, 0:
            moves = _moves(partial(answer, momentum=momentum), engine)
            if not same(moves, _momentum(momentum)):
                message = _("Use the `momentum` that is given. At 0, this is plain descent.")
                raise Wrong(Mistake.NOT_AS_ASKED, message)

    @cell
    def stub(self):
        def distinct_leaves(parameters):
            parameters = list(dict.fromkeys(parameters))
            if not parameters:
                raise ValueError(
                    "There are no parameters to train. Was a generator of them used up?"
                )
            if any(p._prev for p in parameters):
                raise ValueError(
                    "A parameter must be a leaf. Compute its array first, and wrap it last."
                )
            return parameters

        class MyMomentum:
            def __init__(self, parameters, lr, momentum=0.9):
                self.parameters = distinct_leaves(parameters)
                raise NotImplementedError

            def zero_grad(self):
                raise NotImplementedError

            def step(self):
                raise NotImplementedError

        return MyMomentum


class WriteAdam(Spec):
    difficulty, minutes = 3, 9
    builds, nodes = ("Adam",), "Tensor"
    hints = (
        N_("Start from your momentum class. Keep two lists now, and a count of the steps."),
        N_("Raise the count once in each `step`, before the loop, so that the first step is 1."),
        N_(
            "Store the means as they are. Divide copies of them by `1 - 0.9**t` and `1 - 0.999**t`."
        ),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        _judge_moves(answer, engine, _adam, [*self._slips()])
        still, faint = _moves(answer, engine, np.array([[[0.0, 1e-5]]]))[0][0]
        if still != 0 or not 0.95 < faint <= 1:
            message = _(
                "A gradient of 0 must give no step, and one of 0.00001 nearly a full one. Add "
                "`1e-8` to the divisor, after taking the square root."
            )
            raise Wrong(Mistake.UNGUARDED_ZERO, message)

    def _slips(self) -> Iterator[Slip]:
        why = _("Both means start at 0, so both need the bias correction.")
        for changes in {"mean": "m", "square": "v"}, {"mean": "m"}, {"square": "v"}:
            yield Mistake.NO_CORRECTION, changes, why
        why = _("The correction must follow `t`: 1 in the first step, and 1 more in each step.")
        for t in "0", "1", "step", "step + 2", "2 * step + p + 1":
            yield Mistake.NO_CORRECTION, {"t": t}, why
        why = _("The share is `1 - 0.9**t`. `(1 - 0.9) ** t` is another number.")
        yield Mistake.BRACKETS, {"mean": "m / 0.1**t", "square": "v / 0.001**t"}, why
        why = _("Each mean needs its own share: 0.9 for the first, and 0.999 for the squares.")
        yield Mistake.NO_CORRECTION, {"square": "v / (1 - 0.9**t)"}, why
        why = _("Divide by the square root of the mean square.")
        yield Mistake.NO_ROOT, {"move": "mean / (square + 1e-8)"}, why
        why = _("The second mean is of the gradient's square.")
        yield Mistake.NOT_SQUARED, {"v": "0.999 * v + 0.001 * g"}, why
        why = _(
            "The two means overwrite each other. `a = b = [...]` makes one list, with two names."
        )
        one_list = {"v": "(m := 0.999 * m + 0.001 * g**2)"}
        yield Mistake.SHARED_OBJECT, one_list, why
        why = _("Store both means for the next step, and store them without the correction.")
        for stored in "0, 0", "m, 0", "0, v", "mean, square", "mean, v", "m, square":
            yield Mistake.WRONG_MEMORY, {"stored": stored}, why

    @cell
    def stub(self):
        def distinct_leaves(parameters):
            parameters = list(dict.fromkeys(parameters))
            if not parameters:
                raise ValueError(
                    "There are no parameters to train. Was a generator of them used up?"
                )
            if any(p._prev for p in parameters):
                raise ValueError(
                    "A parameter must be a leaf. Compute its array first, and wrap it last."
                )
            return parameters

        class MyAdam:
            def __init__(self, parameters, lr):
                self.parameters = distinct_leaves(parameters)
                raise NotImplementedError

            def zero_grad(self):
                raise NotImplementedError

            def step(self):
                raise NotImplementedError

        return MyAdam


class LongSlope(Spec):
    difficulty, minutes = 2, 4
    hints = (
        N_("In the long run, each running quantity stops changing: its new value is its old one."),
        N_("Solve `velocity = 0.8 * velocity + 3`. For Adam, what are the means of 3 and of 9?"),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        plain, momentum, adam = map(as_number, answer)
        if min(plain, momentum, adam) < 0:
            message = _("The parameter does go down. Give the distances, without minus signs.")
            raise Wrong(Mistake.NOT_AS_ASKED, message)
        if not close(plain, 0.3, 1e-3):
            message = _(
                "Plain descent does not move {got:g}. Its step is the rate times the gradient."
            )
            raise Wrong(Mistake.UNEXPLAINED, message.format(got=plain))
        if any(close(momentum, 1.5 * (1 - 0.8**steps), 1e-3) for steps in (1, 2, 3)):
            message = _(
                "Momentum moves {got:g} in one of its first steps, but the velocity keeps growing. "
                "It settles when what fades in a step equals what the gradient adds."
            )
            raise Wrong(Mistake.WRONG_MEMORY, message.format(got=momentum))
        if not close(momentum, 1.5, 1e-3):
            message = _(
                "Momentum does not settle at {got:g}. Find the velocity that a step leaves "
                "unchanged, and multiply it by the learning rate."
            )
            raise Wrong(Mistake.UNEXPLAINED, message.format(got=momentum))
        if not close(adam, 0.1, 1e-3):
            message = _(
                "Adam does not move {got:g}. It divides the mean gradient by the square root of "
                "the mean square, and here the gradient never varies."
            )
            raise Wrong(Mistake.UNEXPLAINED, message.format(got=adam))

    @cell
    def stub(self):
        plain = ...
        momentum = ...
        adam = ...
        return [plain, momentum, adam]

    @cell
    def solution(self):
        plain = 0.1 * 3
        momentum = 0.1 * 15  # 15 = 0.8 * 15 + 3
        adam = 0.1 * 3 / 9**0.5
        return [plain, momentum, adam]


def _on(engine: Any, model: MLP) -> Any:
    """Return a network of two layers as a function of the tensors of `engine`."""
    w1, b1, w2, b2 = (leaf(engine, p.data) for p in model.parameters())
    return lambda x: (x @ w1 + b1).relu() @ w2 + b2


class FoolTheNetwork(Spec):
    difficulty, minutes = 3, 8
    nodes = "Tensor"
    hints = (
        N_("Make the image a tensor with one row, find the loss, and go backward."),
        N_(
            "The gradient has shape `(1, 64)`, so take its row 0. `np.sign` turns each slope into "
            "1, -1 or 0, and uphill is *with* the gradient."
        ),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        self._try(answer, engine, seed=0, label=3, size=0.2)
        self._try(answer, engine, seed=1, label=7, size=0.05)

    def _try(self, answer: Any, engine: Any, seed: int, label: int, size: float) -> None:
        model = MLP(64, [16, 10], seed=seed)
        model.parameters()[0].data[5] = 0  # a pixel with no gradient stays as it is
        image = np.random.default_rng(seed).uniform(-0.2, 1.2, 64).clip(0, 1)
        batch = Tensor([image], requires_grad=True)
        before = cross_entropy(model(batch), [label])
        before.backward()
        model.zero_grad()
        slopes, given = as_array(batch.grad)[0], image.copy()
        got = as_array(answer(_on(engine, model), given, label, size))
        want = (image + size * np.sign(slopes)).clip(0, 1)
        if got.shape != image.shape:
            message = _("Return 64 pixels, as in `image`. Your result has shape {shape}.")
            raise Wrong(Mistake.WRONG_SHAPE, message.format(shape=got.shape))
        if not same(given, image):
            message = _("Your function changed the image that it was given. Make a new array.")
            raise Wrong(Mistake.SHARED_OBJECT, message)
        if same(got, want):
            return
        if same(got.clip(0, 1), want):
            message = _(
                "Your pixels run from {low:.2f} to {high:.2f}. An image has none below 0 or above "
                "1."
            )
            raise Wrong(Mistake.NOT_AS_ASKED, message.format(low=got.min(), high=got.max()))
        if same(got.clip(0, 1), (image + size * slopes).clip(0, 1)):
            message = _(
                "You moved each pixel in proportion to its gradient. Move each by the whole of "
                "`size`, and take only the direction from the gradient."
            )
            raise Wrong(Mistake.NOT_AS_ASKED, message)
        if same(got.clip(0, 1), (image - size * np.sign(slopes)).clip(0, 1)):
            message = _(
                "The loss fell from {before:.2f} to {after:.2f}: you helped the network. Training "
                "steps against the gradient, and here we want the opposite."
            ).format(before=before.item(), after=cross_entropy(model([got]), [label]).item())
            raise Wrong(Mistake.WRONG_SIGN, message)
        if same(got.clip(0, 1), np.maximum(image, want)):
            message = _(
                "Pixels only rise, and none falls. Clip the pixels after they have moved, and not "
                "the move, which may be negative."
            )
            raise Wrong(Mistake.NOT_AS_ASKED, message)
        if same(got, image):
            message = _("No pixel moved. A `grad` is 0 until a backward pass reaches its tensor.")
            raise Wrong(Mistake.UNEXPLAINED, message)
        i = np.abs(got - want).argmax()
        message = _(
            "With `size = {size}`, pixel {pixel} is {start:.2f} and its gradient is {slope:.3f}. "
            "It should become {want:.2f}, but became {got:.2f}."
        ).format(size=size, pixel=i, start=image[i], slope=slopes[i], want=want[i], got=got[i])
        raise Wrong(Mistake.UNEXPLAINED, message)

    @cell
    def stub(self):
        def fool(model, image, label, size):
            raise NotImplementedError  # replace this line

        return fool

    @cell
    def solution(self):
        def fool(model, image, label, size):
            batch = Tensor([image])
            cross_entropy(model(batch), np.array([label])).backward()
            return np.clip(image + size * np.sign(batch.grad[0]), 0, 1)

        return fool
