"""matplotlib in the course's look, without pyplot and without touching the user's settings."""

import io
import logging
from collections.abc import Callable
from typing import Any

from micrograd_edu.viz import style
from micrograd_edu.viz.picture import Picture

# Its one-off notice about building a font cache would show in red under a learner's first plot.
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)

_LOOK: dict[Any, Any] = {
    "axes.edgecolor": style.MUTED,
    "axes.labelcolor": style.INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "figure.constrained_layout.h_pad": 0.1,
    "figure.constrained_layout.w_pad": 0.1,
    "font.size": 10.5,
    "grid.color": style.RULE,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "lines.linewidth": 2,
    "savefig.dpi": 130,
    "svg.hashsalt": "micrograd_edu",  # fixed element ids: the same plot gives the same bytes
    "text.color": style.INK,
    "text.parse_math": False,  # a $ in a user's label is a dollar sign
    "xtick.color": style.MUTED,
    "ytick.color": style.MUTED,
}
_NO_DATES: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None},
    "png": {"Software": None},
}


def plot(
    draw: Callable[[Any], object], *, alt: str, text: str, size: tuple[float, float] = (6.4, 3.4)
) -> Picture:
    """Return the picture that `draw(figure)` paints on a figure of `size` inches."""
    import matplotlib.style
    from matplotlib.figure import Figure

    with matplotlib.style.context(["default", _LOOK]):
        figure = Figure(figsize=size, layout="constrained", facecolor=style.PAPER)
        draw(figure)

    def render(file_format: str) -> bytes:
        buffer = io.BytesIO()
        with matplotlib.style.context(["default", _LOOK]):
            figure.savefig(buffer, format=file_format, metadata=_NO_DATES.get(file_format))
        return buffer.getvalue()

    return Picture(render, alt, text)


def plain_log_ticks(axis: Any) -> None:
    """Label a logarithmic axis the way Python prints numbers."""
    axis.set_major_formatter(lambda x, _: f"{x:g}")
    low, high = axis.get_view_interval()
    if high > 1000 * low:
        axis.set_ticks([], minor=True)  # dozens of them, slow to draw and no help in reading
    axis.set_minor_formatter(lambda x, _: f"{x:.3g}" if high < 10 * low else "")


def as_float(x: Any) -> float:
    """Return the number in `x`, which is a number or holds one in `data`."""
    return float(x.data if hasattr(x, "_prev") else x)
