"""`explore_tanh`: the slope of tanh, read from its height alone. Used in chapter 04."""

import math

import numpy as np

from micrograd_edu.engine import Value
from micrograd_edu.i18n import _
from micrograd_edu.viz import style
from micrograd_edu.viz.style import number
from micrograd_edu.viz.widgets import messages
from micrograd_edu.viz.widgets.base import Explorer, Scene
from micrograd_edu.viz.widgets.charts import Chart, dots, line, straight
from micrograd_edu.viz.widgets.controls import even_stops, slider

__all__ = ["explore_tanh"]

_XLIM = (-4.0, 4.0)
_YLIM = (-1.2, 1.2)
_NUDGE = 1e-5


def explore_tanh() -> Explorer:
    """Show tanh with a point to drag, beside its slope, 1 - height², drawn against height."""
    return _Tanh()


class _Tanh(Explorer):
    def __init__(self) -> None:
        readouts = {
            "height": (messages.HEIGHT, "data"),
            "formula": (messages.FROM_HEIGHT, "grad"),
            "engine": (messages.FROM_ENGINE, "grad"),
            "nudged": (messages.FROM_NUDGING, ""),
        }
        controls = {"x": slider(_(messages.POINT), even_stops(*_XLIM), 0.7)}
        super().__init__(_(messages.TANH_TITLE), controls, readouts)

    def _scene(self) -> Scene:
        x = Value(self._controls["x"].value)
        out = x.tanh()
        out.backward()
        nudged = (math.tanh(x.data + _NUDGE) - math.tanh(x.data - _NUDGE)) / (2 * _NUDGE)
        numbers = {
            "height": number(out.data),
            "formula": number(1 - out.data**2),
            "engine": number(x.grad),
            "nudged": number(nudged),
        }
        message = _(messages.TANH_FLAT if x.grad < 0.05 else messages.TANH_STEEP)
        return Scene(
            [_curve(x.data, out.data, x.grad), _rule(out.data, x.grad)],
            numbers,
            message.format(height=numbers["height"], slope=numbers["formula"]),
        )


def _curve(x: float, height: float, slope: float) -> Chart:
    curve = [(at, math.tanh(at)) for at in np.linspace(*_XLIM, 161)]
    marks = [
        line(curve, style.DATA, "tanh(x)", width=2.5),
        line([(x, height), (_XLIM[1], height)], style.MUTED, width=1.2, dashed=True),
        line(straight(x, height, slope, (x - 1.3, x + 1.3)), style.GRAD, messages.TANGENT),
        dots("handle", [(x, height)], style.DATA),
    ]
    return Chart(_(messages.TANH_ALT), "x", messages.HEIGHT, _XLIM, _YLIM, marks, ("x",))


def _rule(height: float, slope: float) -> Chart:
    """Height runs upwards here too, so that one level line joins the point to its slope."""
    arch = [(1 - t * t, t) for t in np.linspace(-1, 1, 81)]
    guide = [(0, height), (slope, height), (slope, _YLIM[0])]
    marks = [
        line(arch, style.GRAD, messages.FROM_HEIGHT, width=2.5),
        line(guide, style.MUTED, width=1.2, dashed=True),
        dots("disc", [(slope, height)], style.GRAD),
    ]
    return Chart(_(messages.RULE_ALT), messages.SLOPE, messages.HEIGHT, (0, 1.1), _YLIM, marks)
