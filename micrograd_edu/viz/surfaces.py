"""Maps of the plane: a loss surface with paths on it (chapter 08), and decision boundaries."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from micrograd_edu.i18n import _
from micrograd_edu.viz import style
from micrograd_edu.viz.canvas import as_float, plot
from micrograd_edu.viz.picture import Picture
from micrograd_edu.viz.style import number

Model = Callable[[list[float]], Any]
Path = Iterable[Sequence[float]]
Span = tuple[float, float]

_GRID = 32  # points along each side; a scalar model runs once for every one of them


def plot_descent(
    loss: Callable[[float, float], Any],
    paths: Path | Mapping[str, Path],
    *,
    xlim: Span,
    ylim: Span,
    xlabel: str = "w",
    ylabel: str = "b",
) -> Picture:
    """Draw the contours of `loss(x, y)`, and a path of `(x, y)` points, or several by name."""
    named = paths if isinstance(paths, Mapping) else {"path": paths}
    routes = {str(name): _points(path, "A path") for name, path in named.items()}
    across, up, heights = _sample(lambda point: loss(*point), xlim, ylim, 2 * _GRID)

    def draw(figure: Any) -> None:
        axes = figure.subplots()
        levels = heights.min() + (np.ptp(heights) or 1) * np.linspace(0, 1, 11) ** 2.5
        filled = axes.contourf(across, up, heights, levels, cmap="Blues", alpha=0.45)
        figure.colorbar(filled, label="loss", format=lambda x, _position: number(x, 2))
        colours = (style.GRAD, style.INK, style.NEGATIVE, style.POSITIVE)
        for i, (name, route) in enumerate(routes.items()):
            look = {"color": colours[i % 4], "marker": "os^D"[i % 4], "ms": 3.5, "lw": 1.2}
            axes.plot(*route.clip(-1e6, 1e6).T, label=name, **look)
            axes.annotate(
                "start",
                route[0],
                xytext=(-8, 0),
                textcoords="offset points",
                ha="right",
                va="center",
            )
        axes.set(xlim=xlim, ylim=ylim, xlabel=xlabel, ylabel=ylabel)
        if len(routes) > 1:
            figure.legend(loc="outside upper center", ncols=len(routes))

    def at(point: Any) -> str:
        return f"({number(round(point[0], 9), 3)}, {number(round(point[1], 9), 3)})"

    return plot(
        draw,
        alt=_("Contour map of the loss over {x} and {y}.").format(x=xlabel, y=ylabel),
        text="\n".join(
            f"{name}: {len(route) - 1} steps from {at(route[0])} to {at(route[-1])}"
            for name, route in routes.items()
        ),
        size=(6.4, 4.2),
    )


def plot_boundary(
    model: Model | Mapping[str, Model] | None,
    xs: Iterable[Sequence[float]],
    ys: Iterable[float],
    *,
    held_out: tuple[Iterable[Sequence[float]], Iterable[float]] | None = None,
) -> Picture:
    """Draw labelled points over the regions where `model([x1, x2])` is above and below 0.

    Several models by name stand side by side, and None draws the points alone.
    The points of `held_out=(xs, ys)` are hollow.
    """
    models = dict(model) if isinstance(model, Mapping) else {"": model}
    groups = {"": _labelled(xs, ys)} | ({"held out": _labelled(*held_out)} if held_out else {})
    every_point = np.concatenate([points for points, _labels in groups.values()])
    xlim, ylim = zip(every_point.min(axis=0) - 0.4, every_point.max(axis=0) + 0.4)

    def draw(figure: Any) -> None:
        panels = figure.subplots(1, len(models), sharey=True, squeeze=False)[0]
        for axes, (title, f) in zip(panels, models.items()):
            if f is not None:
                _draw_regions(axes, *_sample(f, xlim, ylim, _GRID))
            for group, (points, positive) in groups.items():
                _draw_points(axes, points[positive], "^", style.POSITIVE, "label 1", group)
                _draw_points(axes, points[~positive], "o", style.NEGATIVE, "label -1", group)
            axes.set(title=title, xlabel="x1", xlim=xlim, ylim=ylim)
        panels[0].set_ylabel("x2")
        handles, names = panels[0].get_legend_handles_labels()
        columns = 2 if len(models) == 1 else 4
        figure.legend(handles, names, loc="outside upper center", ncols=columns)

    def score(title: str, f: Model | None, group: str) -> str:
        points, positive = groups[group]
        name = f"{title} {group}".strip() or "points"
        if f is None:
            return f"{name}: {positive.sum()} labelled 1, {(~positive).sum()} labelled -1"
        right = sum((as_float(f(p)) > 0) == label for p, label in zip(points.tolist(), positive))
        return f"{name}: {right} of {len(points)} on the right side"

    return plot(
        draw,
        alt=_("Points of two classes in the plane, and the regions that a model gives to each.")
        if model is not None
        else _("Points of two classes in the plane."),
        text="\n".join(score(title, f, group) for title, f in models.items() for group in groups),
        size=(5.2, 4.0) if len(models) == 1 else (min(3.6 * len(models), 8.6), 3.5),
    )


def _points(points: Iterable[Sequence[float]], what: str) -> Any:
    rows = [[as_float(x) for x in point] for point in points]
    if not rows or any(len(row) != 2 for row in rows):
        raise ValueError(f"{what} must be a list of points with two numbers each, like [[0, 1]].")
    return np.array(rows)


def _labelled(xs: Iterable[Sequence[float]], ys: Iterable[float]) -> tuple[Any, Any]:
    points, positive = _points(xs, "xs"), np.array([y > 0 for y in ys])
    if len(points) != len(positive):
        raise ValueError(f"Got {len(points)} points and {len(positive)} labels. Match them.")
    return points, positive


def _sample(f: Model, xlim: Span, ylim: Span, n: int) -> tuple[Any, Any, Any]:
    across, up = np.linspace(*xlim, n), np.linspace(*ylim, n)
    heights = [[as_float(f([x, y])) for x in across.tolist()] for y in up.tolist()]
    return across, up, np.array(heights)


def _draw_regions(axes: Any, across: Any, up: Any, scores: Any) -> None:
    reach = np.abs(scores).max() + 1
    colours = [style.NEGATIVE, style.POSITIVE]
    axes.contourf(across, up, scores, [-reach, 0, reach], colors=colours, alpha=0.16)
    if scores.min() < 0 < scores.max():
        axes.contour(across, up, scores, [0], colors=style.INK, linewidths=1.2)


def _draw_points(axes: Any, points: Any, marker: str, colour: str, name: str, group: str) -> None:
    size = 10 if len(points) < 5 else 5
    fill = "none" if group else colour
    label = f"{name}, {group}" if group else name
    axes.plot(*points.T, marker, color=colour, markerfacecolor=fill, markersize=size, label=label)
