"""`explore_next_token`: the next token's odds, under a temperature and top-k (chapter 22)."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from micrograd_edu.runtime.i18n import N_, _
from micrograd_edu.viz import style
from micrograd_edu.viz.axes import Axis, linear_axis, multiples
from micrograd_edu.viz.chart import Chart, box, note
from micrograd_edu.viz.tokens import spelling
from micrograd_edu.viz.widgets.arguments import array_of, check_callable, softmax_of
from micrograd_edu.viz.widgets.controls import menu, slider, text_box
from micrograd_edu.viz.widgets.explorer import Explorer, Refusal, Scene

__all__ = ["explore_next_token"]

_MOST_TOKENS = 64  # of a prompt, since the model runs again as it is typed
_SHOWN, _LIKELY = 8, 40  # tokens with a bar each, and tokens that are not in the tail


def explore_next_token(
    logits_after: Callable[[list[int]], Any], tokeniser: Any, prompt: str
) -> Explorer:
    """Show the odds of the token after a prompt that can be retyped.

    `logits_after` takes a list of tokens, and returns a logit for each token of the vocabulary.
    """
    check_callable("logits_after", logits_after)
    if not isinstance(prompt, str):
        raise TypeError(_("Give the prompt as text, in quotes."))
    return _NextToken(logits_after, tokeniser, prompt)


class _NextToken(Explorer):
    def __init__(self, logits_after: Any, tokeniser: Any, prompt: str) -> None:
        self._tokeniser = tokeniser
        self._logits_after = lru_cache(1)(lambda *tokens: logits_after([*tokens]))
        tops = {k: str(k) for k in (None, 1000, 200, 40, 10, 5, 2, 1)}
        controls = {
            "prompt": text_box(_("prompt"), prompt),
            "temperature": slider(_("temperature"), multiples(0.1, 0.1, 2), 1),
            "top": menu("top", tops, None),
        }
        readouts = {
            "likeliest": (N_("likeliest token"), "data"),
            "tail": (N_("all but the 40 likeliest"), "data"),
        }
        super().__init__(_("Type a prompt, and cut off the tail"), controls, readouts)

    def _scene(self) -> Scene:
        prompt, temperature, top = (control.value for control in self._controls.values())
        tokens = self._tokeniser.encode(prompt)
        if not 1 <= len(tokens) <= _MOST_TOKENS:
            raise Refusal(_("Type a prompt of 1 to {most} tokens.").format(most=_MOST_TOKENS))
        logits = self._logits_after(*tokens)
        logits = array_of("logits_after(tokens)", logits, (len(self._tokeniser),))
        order = np.argsort(-logits, kind="stable")
        odds = np.zeros(len(order))  # from the likeliest down
        odds[:top] = softmax_of(logits[order[:top]] / temperature)
        names = [spelling(self._tokeniser.pieces[token]) for token in order[:_SHOWN]]
        tail = odds[_LIKELY:].sum()
        numbers = {"likeliest": f"{names[0]} {_percent(odds[0])}", "tail": _percent(tail)}
        if prompt.endswith(" "):
            message = _(
                "The prompt ends in a space. A token usually carries its space in front, so the "
                "model expects something unusual here."
            )
        elif top is None:
            message = _("Every token may be drawn. Raise the temperature, and watch the tail grow.")
        else:
            message = _("Only the likeliest tokens are kept, and they share all the probability.")
        groups = {f"{_LIKELY - _SHOWN} more": odds[_SHOWN:_LIKELY].sum(), "the rest": tail}
        rows = [(name, share, style.DATA) for name, share in zip(names, odds)]
        rows += [(name, share, style.MUTED) for name, share in groups.items()]
        return Scene([_bars(rows)], numbers, message)


def _percent(share: float) -> str:
    """Keep 0% for a token that cannot be drawn."""
    if 0 < share < 0.0095:
        return f"{share:.1%}" if share >= 0.001 else "<0.1%"
    return f"{share:.0%}"


def _bars(rows: list[tuple[str, Any, str]]) -> Chart:
    marks = []
    for row, (name, share, colour) in enumerate(rows):
        marks.append(box((0, 100 * share), (row - 0.35, row + 0.35), colour))
        ink, shift = (style.PAPER, -6) if share > 0.5 else (style.INK, 6)  # inside a long bar
        marks.append(note(f"{name}  {_percent(share)}", (100 * share, row), ink, shift=(shift, 0)))
    down = Axis(N_("next token"), (len(rows) - 0.5, -0.5))
    alt = _("The probability of each of the likeliest next tokens, and of the rest together.")
    return Chart(linear_axis(N_("probability, %"), (0, 100)), down, marks, alt, grid=False)
