"""Plots of functions, curves and bars, for every chapter.

A series whose name mentions a slope or a gradient is drawn in the colour of gradients.
"""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from itertools import cycle
from typing import Any

from micrograd_edu.i18n import _
from micrograd_edu.viz import style
from micrograd_edu.viz.canvas import as_float, plain_log_ticks, plot
from micrograd_edu.viz.picture import Picture
from micrograd_edu.viz.style import number

Function = Callable[[float], Any]
Series = dict[str, list[float]]


def plot_function(
    f: Function | Mapping[str, Function],
    low: float,
    high: float,
    *,
    tangents: Iterable[float] = (),
    points: tuple[Iterable[float], Iterable[float]] = ((), ()),
    xlabel: str = "x",
    ylabel: str = "f(x)",
) -> Picture:
    """Plot `f`, or several functions by name, from `low` to `high`.

    The first function gets a tangent at each x in `tangents`. `points` is `(xs, ys)` to mark.
    """
    functions = dict(f) if isinstance(f, Mapping) else {ylabel: f}
    xs = [low + (high - low) * i / 200 for i in range(201)]
    series = _series({name: map(g, xs) for name, g in functions.items()}, ylabel, xs)
    first, h, reach = next(iter(functions.values())), 1e-6, (high - low) / 8
    touches = [
        (x, as_float(first(x)), round((as_float(first(x + h)) - as_float(first(x - h))) / h / 2, 6))
        for x in tangents
    ]

    def draw(figure: Any) -> None:
        axes = _draw_lines(figure, xs, series, xlabel, ylabel)
        axes.plot(*map(list, points), "o", color=style.INK, markersize=5)
        for x, y, slope in touches:
            axes.plot([x - reach, x + reach], [y - slope * reach, y + slope * reach], style.GRAD)
            axes.plot(x, y, "o", color=style.GRAD)
            axes.annotate(
                f"slope {number(slope, 3)}",
                (x, y),
                xytext=(-8 if slope > 0 else 8, 9),
                textcoords="offset points",
                ha="right" if slope > 0 else "left",
                color=style.GRAD,
            )

    lines = [f"slope {number(slope, 3)} at {xlabel} = {number(x)}" for x, _y, slope in touches]
    return plot(draw, alt=_alt(xlabel, ylabel), text="\n".join([_summary(xs, series), *lines]))


def plot_lines(
    lines: Iterable[Any] | Mapping[str, Iterable[Any]],
    x: Iterable[float] | None = None,
    *,
    xlabel: str = "step",
    ylabel: str = "loss",
    logx: bool = False,
    logy: bool = False,
) -> Picture:
    """Plot a list of numbers, or several lists by name, against `x` or against 0, 1, 2, ..."""
    xs = None if x is None else [float(item) for item in x]
    series = _series(lines, ylabel, xs)
    xs = xs or [*range(max(map(len, series.values())))]

    def draw(figure: Any) -> None:
        axes = _draw_lines(figure, xs, series, xlabel, ylabel)
        if logx:
            axes.set_xscale("log", nonpositive="mask")
            plain_log_ticks(axes.xaxis)
        elif all(item % 1 == 0 for item in xs):
            axes.xaxis.get_major_locator().set_params(integer=True)
        if logy:
            axes.set_yscale("log", nonpositive="mask")
            plain_log_ticks(axes.yaxis)

    return plot(draw, alt=_alt(xlabel, ylabel), text=_summary(xs, series, logy))


def plot_bars(bars: Mapping[str, Any], *, xlabel: str, log: bool = False) -> Picture:
    """Plot one horizontal bar for each name, with its number beside it."""
    heights = _series(bars.values(), xlabel, None)[xlabel]

    def draw(figure: Any) -> None:
        axes = figure.subplots()
        colour = style.GRAD if _is_gradient(xlabel) else style.DATA
        drawn = axes.barh([*map(str, bars)], heights, height=0.6, color=colour, log=log)
        axes.bar_label(drawn, [number(height, 3) for height in heights], padding=4)
        axes.margins(x=0.15)
        axes.invert_yaxis()
        axes.tick_params(axis="y", length=0, labelcolor=style.INK)
        axes.set_xlabel(xlabel)
        if log:
            smallest = min((height for height in heights if height > 0), default=1.0)
            axes.set_xlim(left=10 ** math.floor(math.log10(smallest / 1.5)))
            plain_log_ticks(axes.xaxis)

    return plot(
        draw,
        alt=_("Bar chart of {quantity}.").format(quantity=xlabel),
        text="\n".join(f"{name}: {number(height, 3)}" for name, height in zip(bars, heights)),
        size=(6.4, 0.9 + 0.38 * len(heights)),
    )


def _series(lines: Any, default_name: str, xs: list[float] | None) -> Series:
    named = lines if isinstance(lines, Mapping) else {default_name: lines}
    series = {str(name): [as_float(y) for y in ys] for name, ys in named.items()}
    if not series or not all(series.values()):
        raise ValueError("There is nothing to plot. Pass at least one number for each line.")
    for name, ys in series.items():
        if xs is not None and len(xs) != len(ys):
            raise ValueError(f"{name!r} has {len(ys)} numbers and x has {len(xs)}. Match them.")
    return series


def _is_gradient(name: str) -> bool:
    return bool(re.search(r"\b(slope|grad|gradient|derivative)s?\b", name))


def _draw_lines(figure: Any, xs: list[float], series: Series, xlabel: str, ylabel: str) -> Any:
    axes = figure.subplots()
    colours, dashes = cycle(style.SERIES), cycle(["-", "--", "-.", ":"])
    for name, ys in series.items():
        colour = style.GRAD if _is_gradient(name) else next(colours)
        marker = "o" if len(ys) <= 20 else ""
        # matplotlib cannot place ticks near the largest float, which a diverging run reaches.
        shown = [y if abs(y) < 1e150 else math.nan for y in ys]
        axes.plot(xs[: len(ys)], shown, next(dashes), color=colour, marker=marker, ms=4, label=name)
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.grid()
    if len(series) > 1:
        figure.legend(loc="outside upper center", ncols=min(len(series), 3))
    return axes


def _alt(xlabel: str, ylabel: str) -> str:
    return _("Plot of {y} against {x}.").format(x=xlabel, y=ylabel)


def _summary(xs: list[float], series: Series, logy: bool = False) -> str:
    def height(y: float) -> str:
        # On a linear axis, digits past the ninth decimal place are noise that varies by machine.
        return number(y if logy else round(y, 9), 3)

    def sample(ys: list[float]) -> str:
        picked = sorted({round(i * (len(ys) - 1) / 4) for i in range(5)})
        return ", ".join(f"{height(ys[i])} at {number(xs[i], 3)}" for i in picked)

    return "\n".join(f"{name}: {sample(ys)}" for name, ys in series.items())
