"""Pictures of 8 by 8 digits, of a classifier's mix-ups, and of input gradients (chapter 15)."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from micrograd_edu.i18n import _
from micrograd_edu.viz import style
from micrograd_edu.viz.canvas import plot
from micrograd_edu.viz.picture import Picture
from micrograd_edu.viz.style import number

_SIDE = 8
_MOST_IMAGES = 100


def plot_digits(
    images: Any, labels: Iterable[Any], guesses: Iterable[Any] | None = None
) -> Picture:
    """Draw rows of 64 pixels as images, each titled with its label and any wrong guess."""
    squares = [_square(image) for image in images]
    labels = list(labels)
    guesses = labels if guesses is None else list(guesses)
    if not len(squares) == len(labels) == len(guesses):
        raise ValueError(f"Got {len(squares)} images. Pass as many labels, and as many guesses.")
    if len(squares) > _MOST_IMAGES:
        raise ValueError(f"{len(squares)} images are too many. Pass the first {_MOST_IMAGES}.")
    titles = [f"{a}" if a == b else f"{a} read as {b}" for a, b in zip(labels, guesses)]
    columns = 10 if guesses == labels else 6
    rows = max(1, math.ceil(len(squares) / columns))

    def draw(figure: Any) -> None:
        figure.get_layout_engine().set(w_pad=0.03, h_pad=0.05)
        for i, (square, title) in enumerate(zip(squares, titles)):
            _draw_image(figure.add_subplot(rows, columns, i + 1), square, title)
        if not squares:  # a model may get nothing wrong
            figure.text(0.5, 0.5, "no images", ha="center")

    return plot(
        draw,
        alt=_("Handwritten digits, each 8 by 8 pixels."),
        text=f"{len(titles)} images: {', '.join(titles)}",
        size=(6.4, rows * (6.4 / columns + 0.3)),
    )


def plot_confusion(labels: Iterable[int], guesses: Iterable[int]) -> Picture:
    """Count how often each digit (a row) was read as each digit (a column)."""
    labels, guesses = list(labels), list(guesses)
    if len(labels) != len(guesses):
        raise ValueError(f"Got {len(labels)} labels and {len(guesses)} guesses. Match them.")
    if not all(np.ndim(digit) == 0 and digit in range(10) for digit in labels + guesses):
        raise ValueError("Labels and guesses are digits, 0 to 9. From scores, take argmax(axis=1).")
    counts = np.zeros((10, 10), dtype=int)
    for label, guess in zip(labels, guesses):
        counts[int(label), int(guess)] += 1

    def draw(figure: Any) -> None:
        axes = figure.subplots()
        for (label, guess), count in np.ndenumerate(counts):
            if count:
                fill = style.DATA_TINT if label == guess else style.HIGHLIGHT
                axes.bar(guess, 1, width=1, bottom=label - 0.5, color=fill)
                axes.text(guess, label, count, ha="center", va="center")
        axes.set(xlabel="read as", ylabel="true digit", xticks=range(10), yticks=range(10))
        axes.set(xlim=(-0.5, 9.5), ylim=(9.5, -0.5), aspect="equal")
        edges = np.arange(-0.5, 10)
        axes.hlines(edges, -0.5, 9.5, color=style.RULE, linewidth=0.6)
        axes.vlines(edges, -0.5, 9.5, color=style.RULE, linewidth=0.6)

    errors = [f"{a} read as {b}: {n}" for (a, b), n in np.ndenumerate(counts) if n and a != b]
    return plot(
        draw,
        alt=_("Confusion matrix, with a row for each true digit and a column for each guess."),
        text="\n".join([f"{counts.trace()} of {len(labels)} right", *errors]),
        size=(4.6, 4.4),
    )


def plot_input_gradient(image: Any, gradients: Any) -> Picture:
    """Draw a digit beside the gradient of each of its pixels, or beside several by name."""
    named = gradients if isinstance(gradients, Mapping) else {"gradient": gradients}
    square, slopes = _square(image), {str(name): _square(g) for name, g in named.items()}
    if not slopes:
        raise ValueError("There is nothing to plot. Pass at least one gradient.")
    reach = max(np.abs(slope).max() for slope in slopes.values()) or 1.0

    def draw(figure: Any) -> None:
        from matplotlib.colors import LinearSegmentedColormap

        colours = LinearSegmentedColormap.from_list("", [style.INK, style.PAPER, style.GRAD])
        first, *others = figure.subplots(1, 1 + len(slopes))
        _draw_image(first, square, "image")
        for axes, (name, slope) in zip(others, slopes.items()):
            shown = _draw_image(axes, slope, name, cmap=colours, vmin=-reach, vmax=reach)
        figure.colorbar(shown, ax=others, label="gradient", shrink=0.8)

    def extremes(slope: Any) -> str:
        return f"from {number(slope.min(), 3)} to {number(slope.max(), 3)}"

    return plot(
        draw,
        alt=_("A handwritten digit, and the gradient of each of its pixels."),
        text="\n".join(f"{name}: {extremes(slope)}" for name, slope in slopes.items()),
        size=(min(3.0 + 2.0 * len(slopes), 8.6), 2.4),
    )


def _square(pixels: Any) -> Any:
    if pixels is None:
        raise ValueError("There is no gradient yet. Set requires_grad=True, and call backward().")
    array = np.array(pixels.data if hasattr(pixels, "_prev") else pixels, dtype=float)
    if array.size != _SIDE**2:
        raise ValueError(f"An image has 64 pixels, not shape {array.shape}. Pass one row for each.")
    return array.reshape(_SIDE, _SIDE)


def _draw_image(axes: Any, square: Any, title: str, **look: Any) -> Any:
    from matplotlib.colors import LinearSegmentedColormap

    ink = LinearSegmentedColormap.from_list("", [style.PAPER, style.DATA])
    axes.set(title=title, xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color=style.RULE)
    return axes.imshow(
        square, interpolation="nearest", **(look or {"cmap": ink, "vmin": 0, "vmax": 1})
    )
