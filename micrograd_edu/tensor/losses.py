"""From scores to probabilities, and the loss for choosing among classes. Built in chapter 15."""

import numpy as np
from numpy.typing import ArrayLike

from micrograd_edu.tensor.engine import Operand, Tensor, as_tensor, operation
from micrograd_edu.tensor.shapes import Array, Shape, check_axis

__all__ = ["cross_entropy", "softmax"]


def softmax(scores: Operand, axis: int = -1) -> Tensor:
    """Turn scores into probabilities that add up to 1 along `axis`."""
    scores = as_tensor(scores)
    check_axis(scores.shape, axis)
    # Shifting all scores alike changes nothing, and with the largest at 0 exp cannot overflow.
    exps = (scores - scores.detach().max(axis, keepdims=True)).exp()
    return exps / exps.sum(axis, keepdims=True)


def cross_entropy(scores: Operand, labels: ArrayLike) -> Tensor:
    """Return the mean of -log(the probability that softmax gives the right class), as one node.

    `scores` has a row for each example and a column for each class; `labels` holds each row's
    right column. No probability is passed to log, so one that rounds to 0 does no harm.
    """
    scores = as_tensor(scores)
    labels = _checked(labels, scores.shape)
    count = len(labels)
    right = np.arange(count), labels
    shifted = scores.data - scores.data.max(axis=1, keepdims=True)
    exps = np.exp(shifted)
    totals = exps.sum(axis=1, keepdims=True)
    loss = (np.log(totals).sum() - shifted[right].sum()) / count

    def rule(grad: Array) -> Array:
        slope: Array = exps / totals  # each class's probability, less 1 for the right class
        slope[right] -= 1
        return slope * (grad / count)

    return operation("cross-entropy", loss, (scores, rule))


def _checked(labels: ArrayLike, shape: Shape) -> Array:
    labels = np.array(labels)
    if len(shape) != 2 or labels.shape != shape[:1] or 0 in shape:
        raise ValueError(
            f"Scores of shape {shape} do not fit labels of shape {labels.shape}. Pass scores as "
            "(examples, classes) and labels as (examples,), with at least one of each."
        )
    if labels.dtype.kind not in "iu":
        raise TypeError(
            f"Labels are class numbers, but these are of type {labels.dtype}. "
            "Pass integers, as in labels.astype(int)."
        )
    if labels.min() < 0 or labels.max() >= shape[1]:
        raise ValueError(
            f"The labels run from {labels.min()} to {labels.max()}, but scores of shape {shape} "
            f"have classes 0 to {shape[1] - 1}. Number the classes from 0, with a column for each."
        )
    return labels
