"""The still picture that stands in for a widget wherever no kernel runs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from micrograd_edu.viz import style
from micrograd_edu.viz.canvas import plot
from micrograd_edu.viz.widgets.charts import Chart, Mark

_SHAPES = {"dot": ("o", 3.5), "disc": ("o", 5), "triangle": ("^", 5.5), "handle": ("o", 9)}


def still_html(charts: Sequence[Chart], text: str) -> str:
    """Return `charts` side by side in one `<img>`, with `text` in its description."""

    def draw(figure: Any) -> None:
        for axes, chart in zip(figure.subplots(1, len(charts), squeeze=False)[0], charts):
            _draw_chart(axes, chart)

    alt = " ".join(chart.alt for chart in charts)
    size = (6.4, 3.6) if len(charts) == 1 else (8.2, 3.8)
    return plot(draw, alt=alt, text=text, size=size)._repr_html_()


def _draw_chart(axes: Any, chart: Chart) -> None:
    for layer, mark in enumerate(chart.marks):
        if mark.runs:
            _draw_mark(axes, mark, zorder=2 + layer / 100, alpha=mark.opacity, label=mark.name)
    for axis, ticks in zip((axes.xaxis, axes.yaxis), chart.ticks()):
        axis.set_ticks([at for at, _text in ticks], [text for _at, text in ticks])
    axes.set(xlim=chart.xlim, ylim=chart.ylim, xlabel=chart.xlabel, ylabel=chart.ylabel)
    axes.grid(chart.grid)
    if any(mark.name and mark.runs for mark in chart.marks):
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, columnspacing=1)


def _draw_mark(axes: Any, mark: Mark, **shared: Any) -> None:
    if mark.kind == "area":
        outline = Path.make_compound_path(*(Path(run, closed=True) for run in mark.runs))
        axes.add_patch(PathPatch(outline, facecolor=mark.colour, linewidth=0, **shared))
        return
    gap = np.full((1, 2), np.nan)
    xs, ys = np.concatenate([part for run in mark.runs for part in (run, gap)]).T
    if mark.kind == "line":
        dashes = "--" if mark.dashed else "-"
        axes.plot(xs, ys, dashes, color=mark.colour, linewidth=0.8 * mark.width, **shared)
    else:
        marker, size = _SHAPES[mark.kind]
        fill = style.PAPER if mark.hollow else mark.colour
        axes.plot(xs, ys, marker, color=mark.colour, ms=size, markerfacecolor=fill, **shared)
