"""The finished reference that every chapter of the course checks its work against."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from micrograd_edu.engine import Value
from micrograd_edu.gradcheck import gradcheck
from micrograd_edu.nn import MLP, Layer, Neuron

if TYPE_CHECKING:
    from micrograd_edu.diagnosis import diagnose
    from micrograd_edu.dual import Dual
    from micrograd_edu.tensor import Tensor
    from micrograd_edu.viz import draw_dot, replay

__all__ = [
    "MLP",
    "Dual",
    "Layer",
    "Neuron",
    "Tensor",
    "Value",
    "diagnose",
    "draw_dot",
    "gradcheck",
    "replay",
]

# Loaded on first use, so that the scalar engine imports without NumPy or any plotting library.
_LAZY = {
    "Dual": "dual",
    "Tensor": "tensor",
    "diagnose": "diagnosis",
    "draw_dot": "viz",
    "replay": "viz",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
