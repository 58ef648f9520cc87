"""`explore_descent`: gradient descent from any start at any rate. Used in chapter 08."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Integral

import numpy as np

from micrograd_edu.engine import Value
from micrograd_edu.i18n import _
from micrograd_edu.viz import style
from micrograd_edu.viz.style import number
from micrograd_edu.viz.widgets import messages
from micrograd_edu.viz.widgets.base import Explorer, Scene, failure
from micrograd_edu.viz.widgets.calling import as_root, check_callable, gradients, height_or_nan
from micrograd_edu.viz.widgets.charts import Chart, Field, Mark, Span, dots, line, padded
from micrograd_edu.viz.widgets.controls import even_stops, finite, ladder, pair, slider, span

__all__ = ["explore_descent"]

Loss = Callable[[Value, Value], Value]
Point = tuple[float, float]

MAX_STEPS = 1000
_GRID = 48
_RUNGS = (1, 1.2, 1.5, 1.8, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9)


def explore_descent(
    loss: Loss, *, xlim: Span, ylim: Span, start: Point, rate: float, steps: int = 30
) -> Explorer:
    """Show `steps` steps down `loss(w, b)`, over a map that spans `xlim` in w and `ylim` in b."""
    check_callable("loss", loss)
    xlim, ylim, start = span("xlim", xlim), span("ylim", ylim), pair("start", start)
    if not (xlim[0] <= start[0] <= xlim[1] and ylim[0] <= start[1] <= ylim[1]):
        raise ValueError(f"start {start} is off the map. Move it, or widen xlim and ylim.")
    if finite("rate", rate) <= 0:
        raise ValueError(f"rate must be above 0, such as 0.1, not {rate!r}.")
    if not isinstance(steps, Integral) or not 1 <= steps <= MAX_STEPS:
        raise ValueError(f"steps must be a whole number from 1 to {MAX_STEPS}, not {steps!r}.")
    return _Descent(loss, xlim, ylim, start, float(rate), steps)


@dataclass
class _Run:
    """The points visited, the loss at each, and the error that cut the run short, if any."""

    path: list[Point] = field(default_factory=list)
    losses: list[float] = field(default_factory=list)
    error: Exception | None = None

    def verdict(self) -> str:
        """Return the message that says how the run went."""
        if isinstance(self.error, OverflowError):
            return messages.DIVERGES
        moves = np.diff(self.path, axis=0)
        lengths = np.hypot(*moves.T)
        if len(moves) < 3:
            return messages.DIVERGES if self.losses[-1] > self.losses[0] else messages.DESCENDING
        directions = moves / np.maximum(lengths, 1e-300)[:, None]
        if (
            lengths[0] <= 1e-12 * np.abs(self.path[0]).max()
        ):  # only rounding moves it off the bottom
            return messages.SETTLED
        visible = lengths[1:] > 0.002 * lengths[0]
        turns_back = visible & ((directions[1:] * directions[:-1]).sum(axis=1) < 0)
        zigzags = turns_back.sum() > 3
        if not visible[-1] and self.losses[-1] <= self.losses[0]:
            return messages.ZIGZAGS if zigzags else messages.SETTLED
        slack = 1e-9 * abs(self.losses[-3])
        # Two steps back is the same side of the valley.
        rising = self.losses[-1] > self.losses[-3] + slack and lengths[-1] > 1.001 * lengths[-3]
        if rising and (self.losses[-1] > self.losses[0] or (np.diff(self.losses[-6:]) > 0).all()):
            return messages.DIVERGES
        if self.losses[-1] > min(self.losses[:-1]) - slack and turns_back.any():
            return messages.BOUNCES
        return messages.ZIGZAGS if zigzags else messages.DESCENDING


def _descend(loss: Loss, start: Point, rate: float, steps: int) -> _Run:
    run, (x, y) = _Run(), start
    try:
        for _step in range(steps + 1):
            w, b = Value(x, label="w"), Value(y, label="b")
            out = as_root(loss(w, b))
            run.path.append((x, y))
            run.losses.append(out.data)
            grads = gradients(out)
            x, y = x - rate * grads.get(w, 0), y - rate * grads.get(b, 0)
            if math.isnan(x + y):
                raise ValueError(f"The gradient at ({w.data:g}, {b.data:g}) is undefined.")
            if max(abs(x), abs(y), abs(out.data)) > 1e100:
                raise OverflowError("The numbers are too large to go on.")
    except Exception as error:
        run.error = error
    return run


class _Descent(Explorer):
    def __init__(
        self, loss: Loss, xlim: Span, ylim: Span, start: Point, rate: float, steps: int
    ) -> None:
        self._loss, self._xlim, self._ylim, self._steps = loss, xlim, ylim, steps
        self._surface = _surface(loss, xlim, ylim)
        controls = {
            "rate": slider(_(messages.RATE), _rates(loss, start, rate), rate),
            "w": slider(_(messages.START_W), even_stops(*xlim), start[0]),
            "b": slider(_(messages.START_B), even_stops(*ylim), start[1]),
        }
        readouts = {
            "first": (messages.FIRST_LOSS, "data"),
            "last": (messages.LAST_LOSS, "data"),
            "w": (messages.LAST_W, ""),
            "b": (messages.LAST_B, ""),
        }
        super().__init__(_(messages.DESCENT_TITLE), controls, readouts)

    def _scene(self) -> Scene:
        run = _descend(self._loss, self._start(), self._controls["rate"].value, self._steps)
        if run.error and not run.path:
            raise run.error
        shown = zip(self._readouts, (run.losses[0], run.losses[-1], *run.path[-1]))
        numbers = {key: number(round(x, 9)) for key, x in shown}
        if run.error and not isinstance(run.error, OverflowError):
            return Scene(self._charts(run), numbers, failure(run.error), trouble=True)
        verdict = run.verdict()
        trouble = verdict in (messages.DIVERGES, messages.BOUNCES)
        return Scene(self._charts(run), numbers, _(verdict).format(steps=self._steps), trouble)

    def _backdrop(self) -> list[Chart]:
        return self._charts(_Run())

    def _start(self) -> Point:
        return self._controls["w"].value, self._controls["b"].value

    def _worth_drawing(self, path: list[Point]) -> list[Point]:
        """Cut a path short once it has left the map for good, or its leaps would cover the map."""
        (left, right), (bottom, top) = self._xlim, self._ylim
        inside = [i for i, (w, b) in enumerate(path) if left <= w <= right and bottom <= b <= top]
        return path[: max(inside, default=0) + 5]

    def _charts(self, run: _Run) -> list[Chart]:
        marks = [
            *self._surface,
            line(self._worth_drawing(run.path), style.GRAD, messages.PATH, width=1.5),
            dots("dot", run.path, style.GRAD),
            dots("disc", run.path[-1:], style.INK, messages.END, hollow=True),
            dots("handle", [self._start()], style.INK, messages.START),
        ]
        alt = _(messages.SURFACE_ALT)
        surface = Chart(alt, "w", "b", self._xlim, self._ylim, marks, ("w", "b"), grid=False)
        return [surface, _loss_chart(run.losses, self._steps)]


def _surface(loss: Loss, xlim: Span, ylim: Span) -> list[Mark]:
    """Return bands that darken with height, closer together near the bottom."""
    across, up = np.linspace(*xlim, _GRID), np.linspace(*ylim, _GRID)
    heights = np.array([[height_or_nan(loss, Value(w), Value(b)) for w in across] for b in up])
    known = heights[~np.isnan(heights)]
    if not known.size or not np.ptp(known):
        return []
    surface = Field(across, up, heights)
    levels = np.unique(known.min() + np.ptp(known) * np.linspace(0, 1, 11) ** 2.5).tolist()
    bands = enumerate(zip(levels, levels[1:]))
    return [
        *(surface.band(low, high, style.DATA, 0.02 + 0.045 * i) for i, (low, high) in bands),
        *(surface.contour(level, style.DATA, width=0.7, opacity=0.3) for level in levels[1:-1]),
    ]


def _rates(loss: Loss, start: Point, rate: float) -> list[float]:
    """Return rates from a crawl to well beyond the first that fails, which is found by trying."""
    failing = rate
    for _doubling in range(20):
        run = _descend(loss, start, failing, 12)
        if run.error or run.losses[-1] > run.losses[0]:
            break
        failing *= 2
    else:  # as on an endless slope
        failing = 25 * rate
    return ladder(min(rate / 3, failing / 300), 4 * failing, _RUNGS)


def _loss_chart(losses: list[float], steps: int) -> Chart:
    log = bool(losses) and min(losses) >= 0 and max(losses) > 30 * min(losses)
    heights = [math.log10(max(x, max(losses[0], 1e-200) * 1e-16)) if log else x for x in losses]
    heights = [min(max(height, -1e100), 1e100) for height in heights]
    points = list(enumerate(heights))
    return Chart(
        _(messages.LOSS_ALT),
        messages.STEP,
        messages.LOSS,
        (0, steps),
        padded(min(heights, default=0), max(heights, default=1)),
        [line(points, style.DATA, messages.LOSS), dots("dot", points, style.DATA)],
        log=log,
        counts=True,
    )
