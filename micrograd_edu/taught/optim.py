"""Optimisers, and the loop that drives them."""

import numpy as np


def must_loop(losses, optimiser):  # until the loop starts, reading a parameter is an error
    kept = getattr(optimiser, "__dict__", {}).values()
    items = [p for x in kept if isinstance(x, (list, tuple, set, dict)) for p in x]
    kinds = {p: getattr(p, "_kind", type(p)) for p in items if hasattr(p, "_prev")}

    def unlock():
        for p, kind in kinds.items():
            p.__class__ = kind

    def refuse(*args):
        unlock()
        raise RuntimeError("fit(...) has trained nothing. Loop over it, as list(fit(...)) does.")

    def fit_steps():
        unlock()
        yield from losses

    locked = {"data": property(refuse, refuse), "__reduce_ex__": refuse, "__slots__": ()}
    for p, kind in kinds.items():
        p.__class__ = type(kind.__name__, (kind,), {**locked, "_kind": kind})
    return fit_steps()


def distinct_leaves(parameters):
    parameters = list(dict.fromkeys(parameters))
    if not parameters:
        raise ValueError("There are no parameters to train. Was a generator of them used up?")
    if any(p._prev for p in parameters):
        raise ValueError("A parameter must be a leaf. Compute its array first, and wrap it last.")
    return parameters


def fit(optimiser, compute_loss, steps):
    def losses():
        for _step in range(steps):
            loss = compute_loss()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            yield float(loss.data)

    return must_loop(losses(), optimiser)


class Momentum:
    def __init__(self, parameters, lr, momentum=0.9):
        self.parameters = distinct_leaves(parameters)
        self.lr, self.momentum = lr, momentum
        self.velocities = [0.0 for p in self.parameters]

    def zero_grad(self):
        for p in self.parameters:
            p.grad = np.zeros(p.data.shape)

    def step(self):
        for i, p in enumerate(self.parameters):
            self.velocities[i] = self.momentum * self.velocities[i] + p.grad
            p.data -= self.lr * self.velocities[i]


class Adam:
    def __init__(self, parameters, lr):
        self.parameters = distinct_leaves(parameters)
        self.lr, self.steps = lr, 0
        self.means = [0.0 for p in self.parameters]
        self.squares = [0.0 for p in self.parameters]

    def zero_grad(self):
        for p in self.parameters:
            p.grad = np.zeros(p.data.shape)

    def step(self):
        self.steps += 1
        for i, p in enumerate(self.parameters):
            self.means[i] = 0.9 * self.means[i] + 0.1 * p.grad
            self.squares[i] = 0.999 * self.squares[i] + 0.001 * p.grad**2
            mean = self.means[i] / (1 - 0.9**self.steps)
            square = self.squares[i] / (1 - 0.999**self.steps)
            p.data -= self.lr * mean / (np.sqrt(square) + 1e-8)
