"""Rules that turn gradients into steps. Built in chapters 08 and 15."""

from collections.abc import Iterable
from typing import Any

__all__ = ["SGD"]


class SGD:
    """Gradient descent: move each parameter against its gradient, by `lr` times its size."""

    def __init__(self, parameters: Iterable[Any], lr: float) -> None:
        self.parameters = list(parameters)
        self.lr = lr

    def zero_grad(self) -> None:
        """Forget the gradients of earlier backward passes."""
        for p in self.parameters:
            p.grad = 0.0

    def step(self) -> None:
        """Update every parameter once."""
        for p in self.parameters:
            p.data -= self.lr * p.grad
