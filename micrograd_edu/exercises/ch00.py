"""The warm-up exercise of chapter 00."""

from typing import Any

from micrograd_edu.exercises._exercise import Exercise
from micrograd_edu.exercises._judging import close
from micrograd_edu.exercises._spec import Spec, cell
from micrograd_edu.i18n import N_

__all__ = ["warm_up"]


class WarmUp(Spec):
    difficulty, minutes = 1, 1
    hints = (
        N_("Subtract first, then square the result."),
        N_("Python squares `x` with `x**2`. Put brackets round the subtraction."),
    )
    said = {
        "not-squared": N_(
            "`squared_error({guess}, {target})` gave {got:g}, and should give {want:g}. "
            "You have the difference. It still needs squaring."
        ),
        "brackets": N_(
            "`squared_error({guess}, {target})` gave {got:g}, and should give {want:g}. "
            "Python works out `**` before `-`, so the subtraction has to be in brackets."
        ),
        "caret": N_(
            "`squared_error({guess}, {target})` gave {got:g}, and should give {want:g}. "
            "In Python `^` works on bits. A power is written `**`."
        ),
        "unexplained": N_(
            "`squared_error({guess}, {target})` gave {got:g}, and should give {want:g}: "
            "the difference of the two, multiplied by itself."
        ),
    }

    def judge(self, answer: Any) -> None:
        for guess, target in [(2, 7), (9, 3), (-1, 3), (0.5, 2)]:
            got, miss = answer(guess, target), guess - target
            if close(got, miss**2):
                continue
            slips: dict[str, list[float]] = {
                "not-squared": [miss, -miss],
                "brackets": [guess - target**2, target - guess**2],
                "caret": [int(miss) ^ 2, int(-miss) ^ 2],
            }
            mistake = next((name for name, gives in slips.items() if got in gives), "unexplained")
            raise self.wrong(mistake, guess=guess, target=target, got=float(got), want=miss**2)

    @cell
    def stub(self):
        def squared_error(guess, target):
            raise NotImplementedError  # replace this line

        return squared_error

    @cell
    def solution(self):
        def squared_error(guess, target):
            return (guess - target) ** 2

        return squared_error

    @cell
    def also_right(self):
        def squared_error(guess, target):
            miss = target - guess
            return miss * miss

        return squared_error

    @cell
    def wrong_not_squared(self):
        return lambda guess, target: abs(guess - target)

    @cell
    def wrong_brackets(self):
        return lambda guess, target: guess - target**2

    @cell
    def wrong_caret(self):
        return lambda guess, target: (guess - target) ^ 2

    @cell
    def wrong_unexplained(self):
        return lambda guess, target: 25


warm_up = Exercise(WarmUp)
