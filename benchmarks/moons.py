"""The task of micrograd's demo notebook, for any package with micrograd's import paths."""

import random
from collections.abc import Iterator
from importlib import import_module
from typing import Any

import numpy as np
from sklearn.datasets import make_moons

PUBLISHED = {0: 0.8958441028683222, 99: 0.010978370135492717}  # the demo's loss, by step


def prepare(package: str) -> Iterator[float]:
    """Set the task up, and return an iterator that takes one training step for each loss."""
    value = import_module(f"{package}.engine").Value
    np.random.seed(1337)
    random.seed(1337)
    points, classes = make_moons(n_samples=100, noise=0.1)
    labels = 2 * classes - 1  # NumPy integers, as in the demo
    network = import_module(f"{package}.nn").MLP(2, [16, 16, 1])

    def step(k: int) -> float:
        scores = [network([value(x) for x in point]) for point in points]
        shortfalls = [(1 + -label * score).relu() for label, score in zip(labels, scores)]
        penalty = sum(p * p for p in network.parameters())
        loss: Any = sum(shortfalls) * (1 / len(points)) + 1e-4 * penalty
        network.zero_grad()
        loss.backward()
        for p in network.parameters():
            p.data -= (1 - 0.9 * k / 100) * p.grad
        return float(loss.data)

    return map(step, range(100))
