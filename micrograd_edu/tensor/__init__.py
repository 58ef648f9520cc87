"""The same engine over NumPy arrays, with its layers and loss. Built in chapters 14 and 15."""

from micrograd_edu.tensor.engine import Tensor, operation
from micrograd_edu.tensor.losses import cross_entropy, softmax
from micrograd_edu.tensor.nn import MLP, Linear, Module

__all__ = ["MLP", "Linear", "Module", "Tensor", "cross_entropy", "operation", "softmax"]
