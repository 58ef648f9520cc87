"""A chart as plain data, which the browser draws live and matplotlib draws as a still."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import contourpy
import numpy as np
from matplotlib.ticker import MaxNLocator

from micrograd_edu.i18n import _
from micrograd_edu.viz import style

Span = tuple[float, float]
Points = Iterable[Sequence[float]]


@dataclass
class Mark:
    """A "line", an "area", or a point shape: "dot", "disc", "triangle" or "handle".

    Each of `runs` is a list of points. A mark with a `name`, marked by `N_`, is in the legend.
    """

    kind: str
    runs: list[Any]
    colour: str
    name: str = ""
    width: float = 2
    dashed: bool = False
    hollow: bool = False
    opacity: float = 1


@dataclass
class Chart:
    """Axes and their marks. `alt` is translated already; the axis labels are marked by `N_`.

    `drags` names the sliders that the pointer moves: across, and then perhaps up.
    With `log`, heights are powers of ten.
    """

    alt: str
    xlabel: str
    ylabel: str
    xlim: Span
    ylim: Span
    marks: list[Mark]
    drags: tuple[str, ...] = ()
    grid: bool = True
    log: bool = False
    counts: bool = False  # whether x takes whole numbers only

    def ticks(self) -> list[list[tuple[float, str]]]:
        """Return the places and the labels of the ticks, across and then up."""
        across, up = _ticks(self.xlim, self.counts), _ticks(self.ylim, self.log)
        return [
            [(x, style.number(x, 6)) for x in across],
            [(y, style.number(10**y if self.log else y, 6)) for y in up],
        ]

    def for_browser(self) -> dict[str, Any]:
        """Return the chart for chart.js, with each point as a share of the width and height."""
        corner = np.array([self.xlim[0], self.ylim[0]])
        size = np.array([self.xlim[1], self.ylim[1]]) - corner
        return {
            "kind": "chart",
            "alt": self.alt,
            "labels": [_(self.xlabel), _(self.ylabel)],
            "ticks": [
                [((at - corner[i]) / size[i], text) for at, text in ticks]
                for i, ticks in enumerate(self.ticks())
            ],
            "grid": self.grid,
            "drags": self.drags,
            "marks": [
                vars(mark)
                | {"name": mark.name and _(mark.name)}
                | {"runs": [_within_reach((run - corner) / size).tolist() for run in mark.runs]}
                for mark in self.marks
            ],
        }


def line(points: Points, colour: str, name: str = "", **look: Any) -> Mark:
    """Return a line through `points`, with a gap wherever one is not finite."""
    runs: list[list[Sequence[float]]] = [[]]
    for point in points:
        if all(map(_drawable, point)):
            runs[-1].append(point)
        else:
            runs.append([])
    return Mark("line", [np.array(run) for run in runs if run], colour, name, **look)


def dots(kind: str, points: Points, colour: str, name: str = "", **look: Any) -> Mark:
    """Return one shape at each of `points`."""
    kept = [point for point in points if all(map(_drawable, point))]
    return Mark(kind, [np.array(kept)] if kept else [], colour, name, **look)


def straight(x: float, y: float, slope: float, xlim: Span) -> Points:
    """Return points along the line through (x, y) that has this slope."""
    return [(at, y + slope * (at - x)) for at in (xlim[0], x, xlim[1])]


class Field:
    """Heights on a grid, from which to cut contour lines and bands."""

    def __init__(self, across: Any, up: Any, heights: Any) -> None:
        self._contours: Any = contourpy.contour_generator(across, up, heights)

    def band(self, low: float, high: float, colour: str, opacity: float) -> Mark:
        outlines = [
            ring
            for points, starts in zip(*self._contours.filled(low, high))
            for ring in np.split(points, starts[1:-1])
        ]
        return Mark("area", outlines, colour, opacity=opacity)

    def contour(self, level: float, colour: str, **look: Any) -> Mark:
        return Mark("line", self._contours.lines(level), colour, **look)


def padded(low: float, high: float) -> Span:
    """Return a range with a little room around `low` and `high`, even if they are equal."""
    room = max(0.08 * (high - low), 1e-9 * abs(high)) if high > low else max(1, abs(high) / 10)
    return low - room, high + room


def _drawable(x: float) -> bool:
    return math.isfinite(x) and abs(x) < 1e150


def _ticks(limits: Span, whole: bool) -> list[float]:
    low, high = limits
    locator = MaxNLocator(7, steps=[1, 2, 5, 10], integer=whole)
    slack = (high - low) * 1e-9
    return [float(x) for x in locator.tick_values(low, high) if low - slack <= x <= high + slack]


def _within_reach(shares: Any) -> Any:
    """Pull far points in, keeping their direction: browsers drop lines with huge coordinates."""
    reach = np.abs(shares).max(axis=1, keepdims=True)
    return (shares / np.maximum(reach / 1000, 1)).round(4)
