"""Exercises of chapter 08: a loss, the training loop, and the learning rate."""

import math
from itertools import product
from typing import Any

from micrograd_edu.checking import Spec, Wrong, cell
from micrograd_edu.checking.comparing import as_number, close
from micrograd_edu.checking.rebinding import with_methods
from micrograd_edu.mistakes import Mistake
from micrograd_edu.runtime.i18n import N_, _


class WriteMse(Spec):
    difficulty, minutes = 1, 4
    builds = ("mse",)
    hints = (
        N_("`zip(predictions, targets)` pairs each prediction with its target."),
        N_("Square each difference, then take the `sum` and divide by the `len`. Avoid `.data`."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        cut_graph = _(
            "A gradient cannot flow from your result back to every prediction. `.data` is a plain "
            "number with no graph behind it: do the arithmetic on the `Value`s themselves."
        )
        for errors, targets in ([1, -2, 5], [2.0, 1.0, -3.0]), ([3, -1], [0.5, 4.0]):
            predictions = [engine(t + e) for t, e in zip(targets, errors)]
            loss = answer(list(predictions), targets)
            if not isinstance(loss, engine):
                as_number(loss)
                raise Wrong(Mistake.CUT_GRAPH, cut_graph)
            self._judge_number(loss.data, errors)
            loss.backward()
            if not all(close(p.grad, 2 * e / len(errors)) for p, e in zip(predictions, errors)):
                raise Wrong(Mistake.CUT_GRAPH, cut_graph)

    def _judge_number(self, got: float, errors: list[int]) -> None:
        n, total, squares = len(errors), sum(errors), sum(e * e for e in errors)
        if close(got, squares / n):
            return
        facts = _("For the errors {errors} you gave {got:g}, and the loss is {want:g}.")
        facts = facts.format(errors=errors, got=got, want=squares / n)
        if any(close(got, x) for x in (total / n, -total / n, total**2 / n, (total / n) ** 2)):
            cause = _(
                "Errors of opposite sign have cancelled. Each one must be squared before they are "
                "added."
            )
            raise Wrong(Mistake.NOT_SQUARED, facts, cause)
        if close(got, squares):
            cause = _(
                "That is the sum of the squares, which grows with the number of examples. The loss "
                "is their mean."
            )
            raise Wrong(Mistake.NOT_AVERAGED, facts, cause)
        raise Wrong(Mistake.UNEXPLAINED, facts, _("Take the mean of their squares."))

    @cell
    def stub(self):
        def my_mse(predictions, targets):
            raise NotImplementedError  # replace this line

        return my_mse


class PredictSteps(Spec):
    difficulty, minutes = 1, 3
    hints = (
        N_("The slope of `w**2` is `2*w`, so the first gradient is 2."),
        N_("The first step ends at 0.5. What is the slope there, and what is still in `w.grad`?"),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        zeroed, not_zeroed = answer
        if as_number(zeroed) == 0.5:
            raise Wrong(
                Mistake.NOT_AS_ASKED,
                _("0.5 is where the first step ends. Take one more from there."),
            )
        if zeroed == 2.25:
            message = _("{got:g} is uphill from 1. A step subtracts `rate * w.grad`.")
            raise Wrong(Mistake.WRONG_SIGN, message.format(got=zeroed))
        if zeroed == 0:
            message = _(
                "You get 0 by using the first gradient, 2, for both steps. The second backward "
                "pass starts from the new `w`, where the slope is different."
            )
            raise Wrong(Mistake.STALE_GRAPH, message)
        if not close(zeroed, 0.25):
            message = _(
                "With zeroing, `w` does not end at {got:g}. In each step, work out the slope "
                "`2*w`, and subtract 0.25 times it from `w`."
            )
            raise Wrong(Mistake.UNEXPLAINED, message.format(got=zeroed))
        if not close(not_zeroed, -0.25):
            message = _(
                "The first number is right. Without zeroing, `w` does not end at {got:g}: the "
                "second backward pass adds its slope to what the first left in `w.grad`."
            )
            raise Wrong(Mistake.NO_ZERO_GRAD, message.format(got=not_zeroed))

    @cell
    def stub(self):
        with_zeroing = ...
        without_zeroing = ...
        return [with_zeroing, without_zeroing]

    @cell
    def solution(self):
        # The first step ends at 1 - 0.25 * 2 = 0.5, where the slope is 1.
        with_zeroing = 0.5 - 0.25 * 1
        without_zeroing = 0.5 - 0.25 * (2 + 1)
        return [with_zeroing, without_zeroing]


def _watched(engine: Any, data: float) -> Any:
    """Return a parameter that notes what is written to it, for several faults leave it unmoved."""

    class Watched(engine):  # type: ignore[misc]
        assigned, gradients = False, 0

        def __setattr__(self, name: str, value: Any) -> None:
            if name == "data" and hasattr(self, "data"):
                self.assigned = True
            elif name == "grad" and value:
                self.gradients += 1
            super().__setattr__(name, value)

    Watched.__name__ = engine.__name__  # the name that Python's errors give the learner
    return Watched(data)


class WriteLoop(Spec):
    difficulty, minutes = 2, 7
    builds = ("descend",)
    hints = (
        N_("All four parts go inside `for _ in range(steps):`, starting with `compute_loss()`."),
        N_("Zeroing and updating each need a loop over `parameters`, with `backward()` between."),
        N_("The update changes `p.data`, by `rate` times `p.grad`, in the downhill direction."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        self._judge_one_parameter(answer, engine)
        w, b = engine(1.0), engine(2.0)
        answer(lambda: (w * b - 1) ** 2, [w, b], 0.1, 3)
        want_w, want_b = 1.0, 2.0
        for _step in range(3):
            move = 0.1 * 2 * (want_w * want_b - 1)
            want_w, want_b = want_w - move * want_b, want_b - move * want_w
        if not (close(w.data, want_w) and close(b.data, want_b)):
            message = _(
                "One parameter works. But three steps on `(w*b - 1)**2` from `w` = 1, `b` = 2 at "
                "rate 0.1 gave ({w:.4g}, {b:.4g}), and should give ({want_w:.4g}, {want_b:.4g}). "
                "In each of the `steps` steps, zero every parameter, run one backward pass, then "
                "update every parameter by `rate` times its gradient."
            )
            message = message.format(w=w.data, b=b.data, want_w=want_w, want_b=want_b)
            raise Wrong(Mistake.UNEXPLAINED, message)

    def _judge_one_parameter(self, answer: Any, engine: Any) -> None:
        w = _watched(engine, 1.0)
        losses = []

        def compute_loss() -> Any:
            losses.append(w**2)
            return losses[-1]

        stale = _(
            "The loss was computed once for two steps. A graph holds the numbers it was built "
            "from, so every step needs a forward pass of its own."
        )
        try:
            answer(compute_loss, [w], 0.25, 2)
        except RuntimeError as error:  # the reference refuses a second pass through one graph
            if len(losses) == 1 and "released" in str(error):
                raise Wrong(Mistake.STALE_GRAPH, stale) from None
            raise
        # Chapter 07's class allows that pass, and on w**2 it may even give the right number.
        if len(losses) == 1 and w.gradients and (w.gradients > 1 or w.data <= 0):
            raise Wrong(Mistake.STALE_GRAPH, stale)
        if close(w.data, 0.25):
            return
        if not w.gradients:
            message = _(
                "No parameter ever received a gradient. `compute_loss()` is only the forward pass: "
                "the backward pass has to be run on what it returns."
            )
            raise Wrong(Mistake.LOOP_ORDER, message)
        if not w.assigned:
            message = _(
                "From `w` = 1 with the loss `w**2`, `w` never moved, because nothing was assigned "
                "to `w.data`. A line like `p -= ...` builds a new `Value` and points the name `p` "
                "at it. The parameter itself stays as it was."
            )
            raise Wrong(Mistake.REBINDS_NAME, message)
        if w.data == 1:
            message = _(
                "From `w` = 1 with the loss `w**2`, every update moved `w` by 0. The gradient was "
                "wiped after `backward()` computed it and before the update could use it."
            )
            raise Wrong(Mistake.LOOP_ORDER, message)
        facts = _("Two steps on `w**2` from 1 at rate 0.25 gave {got:g}, and should give 0.25.")
        facts = facts.format(got=w.data)
        if w.data > 1:
            cause = _(
                "The loss went up: the gradient points uphill, and a step must go the other way."
            )
            raise Wrong(Mistake.WRONG_SIGN, facts, cause)
        if close(w.data, -0.25):
            cause = _(
                "The second step used the gradient 2 + 1: the first step's was still in `w.grad`. "
                "Set every `grad` back to 0 before each backward pass."
            )
            raise Wrong(Mistake.NO_ZERO_GRAD, facts, cause)
        raise Wrong(
            Mistake.UNEXPLAINED, facts, _("Each step subtracts `rate` times the gradient, once.")
        )

    @cell
    def stub(self):
        def my_descend(compute_loss, parameters, rate, steps):
            raise NotImplementedError  # replace this line

        return my_descend


class GuardParameters(Spec):
    difficulty, minutes = 1, 3
    builds = ("Value.__iadd__", "Value.__isub__", "Value.__imul__", "Value.__itruediv__")
    hints = (
        N_("A leaf has an empty `_prev`. A plain number is anything that is not a `Value`."),
        N_("Join the three tests with `and`. If all hold, `raise TypeError(...)` in your words."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        names = (piece.removeprefix("Value.") for piece in self.builds)
        value = with_methods(engine, **dict(zip(names, answer)))
        for case in product("-+*/", (True, False), (4, -0.5, 0), ("0.5", "2", "Value(2)")):
            self._try(value, *case)

    def _try(self, value: Any, op: str, is_leaf: bool, grad: float, other: str) -> None:
        start = "Value(6)" if is_leaf else "Value(2) * 3"
        code = f"p = {start}; p.grad = {grad}; p {op}= {other}"
        old = value(6) if is_leaf else value(6, (value(2), value(3)), "*")
        old.grad, names = grad, {"Value": value, "p": old}
        is_step = is_leaf and grad != 0 and other != "Value(2)"
        try:
            exec(f"p {op}= {other}", names)
        except TypeError as error:
            if is_step:
                return
            if "unsupported operand" in str(error):
                message = _("`unless_parameter` has to end by returning `node`.")
                raise Wrong(Mistake.NOT_AS_ASKED, message) from None
            message = _("`{code}` is refused. Raise the error only where all three tests hold.")
            raise Wrong(Mistake.NOT_AS_ASKED, message.format(code=code)) from None
        if is_step:
            message = _("`{code}` raised no `TypeError`, so the step would be lost in silence.")
            raise Wrong(Mistake.REBINDS_NAME, message.format(code=code))
        want = eval(f"6 {op} {other}", {"Value": float})
        if old.data != 6 or not close(getattr(names["p"], "data", math.nan), want):
            message = _(
                "`{code}` should make a new node of {want:g}, and leave the old one as it is."
            )
            raise Wrong(Mistake.NOT_AS_ASKED, message.format(code=code, want=want))

    @cell
    def stub(self):
        def unless_parameter(node, other):
            raise NotImplementedError  # replace this line

        def my_iadd(self, other):
            return unless_parameter(self, other) + other

        def my_isub(self, other):
            raise NotImplementedError  # and this one

        def my_imul(self, other):
            return unless_parameter(self, other) * other

        def my_idiv(self, other):
            return unless_parameter(self, other) / other

        return [my_iadd, my_isub, my_imul, my_idiv]


class FindBounce(Spec):
    difficulty, minutes = 2, 4
    hints = (
        N_("The slope of `5 * w**2` is `10*w`. Write down where one step from `w` = 1 ends."),
        N_("It ends at `1 - 10*rate`. Which other `w` has the same loss as 1?"),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        rate = as_number(answer)
        if not rate > 0:
            message = _("A rate of {rate:g} never steps downhill. Choose one above 0.")
            raise Wrong(Mistake.WRONG_RATE, message.format(rate=rate))
        w = 1 - rate * 10
        if close(w, -1):
            return
        facts = _("At rate {rate:g}, one step takes `w` from 1 to {w:.6g}.").format(rate=rate, w=w)
        if w > -1:
            cause = _("That is nearer to 0, so the loss falls. The step has to be longer.")
            raise Wrong(Mistake.WRONG_RATE, facts, cause)
        cause = _("That is further from 0, so the loss grows. The step has to be shorter.")
        raise Wrong(Mistake.WRONG_RATE, facts, cause)

    @cell
    def stub(self):
        bouncing_rate = ...
        return bouncing_rate

    @cell
    def solution(self):
        bouncing_rate = 0.2  # 1 - 0.2 * 10 = -1, and from there back to 1
        return bouncing_rate
