"""Neurons, layers and multi-layer perceptrons made of `Value`s. Built in chapters 09 and 10."""

from __future__ import annotations

import random
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from types import MethodType
from typing import Any

from micrograd_edu.engine import Value

__all__ = ["MLP", "Layer", "Module", "Neuron", "weighted_sum"]

Inputs = Iterable[Value | float] | Value | float
Seed = int | random.Random | None

_ACTIVATIONS = {"relu": "ReLU", "tanh": "Tanh", "sigmoid": "Sigmoid", "linear": "Linear"}


def weighted_sum(weights: Sequence[Value], inputs: Sequence[Value], bias: Value) -> Value:
    """Return `bias + w[0]*x[0] + w[1]*x[1] + ...` as one graph node, not two for each weight."""
    if len(weights) != len(inputs):
        raise ValueError(
            f"Expected {len(weights)} inputs, one for each weight, but got {len(inputs)}. "
            "Pass one example at a time, or build the model for this many inputs."
        )
    total = bias.data
    for w, x in zip(weights, inputs):
        total += w.data * x.data
    out = Value(total, (*weights, *inputs, bias), "w·x+b")
    # A closure in all but name. It is one object where a closure is three, and a network makes
    # so many that the garbage collector's rounds are much of the training time.
    out._backward = MethodType(_weighted_sum_backward, out)
    return out


def _weighted_sum_backward(out: Value) -> None:
    upstream = out.grad
    if upstream:  # behind a ReLU that is off there is nothing to add
        operands = out._prev
        n = len(operands) // 2
        for w, x in zip(operands[:n], operands[n:]):
            w.grad += x.data * upstream
            x.grad += w.data * upstream
        operands[-1].grad += upstream


class Module:
    """Anything with parameters to train. A subclass defines `parameters()`."""

    def parameters(self) -> list[Value]:
        """Return every value that training may change."""
        return []

    def zero_grad(self) -> None:
        """Forget the gradients of earlier backward passes."""
        for p in self.parameters():
            p.grad = 0.0

    def state_dict(self) -> dict[str, float]:
        """Return each parameter's number by name, ready for `json.dump`."""
        return {name: float(p.data) for name, p in self._named_parameters().items()}

    def load_state_dict(self, state: Mapping[str, float]) -> None:
        """Set the parameters from a `state_dict()`. One that does not fit changes nothing."""
        named = self._named_parameters()
        if not isinstance(state, Mapping):
            raise TypeError(f"Expected the dict from state_dict(), not a {type(state).__name__}.")
        if named.keys() != state.keys():
            odd_one = min(map(str, named.keys() ^ state.keys()))
            raise ValueError(
                f"This state ({len(state)} numbers) does not fit this model ({len(named)} "
                f"parameters): only one of them has {odd_one!r}. "
                "Build the model with the sizes of the one that was saved."
            )
        for name, number in state.items():
            if not isinstance(number, Real):
                raise TypeError(f"Parameter {name!r} must be a number, but is {number!r}.")
        for name, p in named.items():
            p.data = float(state[name])

    def _named_parameters(self) -> dict[str, Value]:
        # Going by parameters() keeps the extra ones of a subclass, which get numbers for names.
        names = self._names()
        return {names.get(p, str(i)): p for i, p in enumerate(self.parameters())}

    def _names(self) -> dict[Value, str]:
        return {}


class Neuron(Module):
    """A weighted sum of `nin` inputs plus a bias, passed through an activation.

    `activation` is "relu", "tanh", "sigmoid" or "linear"; `nonlin=False` means "linear".
    Weights are drawn from -1 to 1, and so is the bias with `random_bias`; otherwise it is 0.
    With a `seed`, Python's shared random generator is left alone.
    """

    def __init__(
        self,
        nin: int,
        nonlin: bool = True,
        *,
        activation: str = "relu",
        random_bias: bool = False,
        seed: Seed = None,
    ) -> None:
        _check_size("nin", nin)
        if isinstance(nonlin, str):
            raise TypeError(f"nonlin is True or False. Write activation={nonlin!r} instead.")
        _check_activation(activation)
        uniform = (_generator(seed) or random).uniform
        self.w = [Value(uniform(-1, 1)) for _ in range(nin)]
        self.b = Value(uniform(-1, 1) if random_bias else 0.0)
        self.nonlin = nonlin and activation != "linear"
        self.activation = activation

    def __call__(self, x: Inputs) -> Value:
        total = weighted_sum(self.w, _as_values(x), self.b)
        out: Value = getattr(total, self.activation)() if self.nonlin else total
        return out

    def parameters(self) -> list[Value]:
        return [*self.w, self.b]

    def _names(self) -> dict[Value, str]:
        return {w: f"w.{i}" for i, w in enumerate(self.w)} | {self.b: "b"}

    def __repr__(self) -> str:
        return f"{_ACTIVATIONS[self.activation if self.nonlin else 'linear']}Neuron({len(self.w)})"


class Layer(Module):
    """`nout` neurons that read the same `nin` inputs. Further options go to each `Neuron`.

    Calling it gives a list of values, or a bare value when there is one neuron.
    """

    def __init__(self, nin: int, nout: int, *, seed: Seed = None, **options: Any) -> None:
        _check_size("nout", nout)
        generator = _generator(seed)
        self.neurons = [Neuron(nin, seed=generator, **options) for _ in range(nout)]

    def __call__(self, x: Inputs) -> Any:
        inputs = _as_values(x)
        outputs = [neuron(inputs) for neuron in self.neurons]
        return outputs if len(outputs) > 1 else outputs[0]

    def parameters(self) -> list[Value]:
        return [p for neuron in self.neurons for p in neuron.parameters()]

    def _names(self) -> dict[Value, str]:
        return _prefixed("neurons", self.neurons)

    def __repr__(self) -> str:
        return f"Layer of {self.neurons}"


class MLP(Module):
    """Layers of the sizes in `nouts`, each feeding the next.

    The last layer uses `output_activation`, and the others `activation`.
    """

    def __init__(
        self,
        nin: int,
        nouts: Iterable[int],
        *,
        activation: str = "relu",
        output_activation: str = "linear",
        random_bias: bool = False,
        seed: Seed = None,
    ) -> None:
        sizes, activations = _plan(nin, nouts, activation, output_activation)
        generator = _generator(seed)
        self.layers = [
            Layer(n_in, n_out, activation=name, random_bias=random_bias, seed=generator)
            for n_in, n_out, name in zip(sizes, sizes[1:], activations)
        ]

    def __call__(self, x: Inputs) -> Any:
        for layer in self.layers:
            x = layer(x)
        return x

    def parameters(self) -> list[Value]:
        return [p for layer in self.layers for p in layer.parameters()]

    def _names(self) -> dict[Value, str]:
        return _prefixed("layers", self.layers)

    def __repr__(self) -> str:
        return f"MLP of {self.layers}"


class _Wrapped(tuple[Value, ...]):
    """Inputs known to be Values, so that a layer's neurons need not each look again."""


def _as_values(x: Inputs) -> _Wrapped:
    if isinstance(x, _Wrapped):
        return x
    items = x if isinstance(x, Iterable) else [x]
    try:
        return _Wrapped([item if isinstance(item, Value) else Value(item) for item in items])
    except TypeError as error:
        raise TypeError(
            "A network takes one example at a time, as a list of numbers or Values. "
            "For many examples, write [model(x) for x in xs]."
        ) from error


def _generator(seed: Seed) -> random.Random | None:
    if seed is None or isinstance(seed, random.Random):
        return seed
    if not isinstance(seed, (int, Integral)):
        raise TypeError(f"seed must be a whole number, not {seed!r}.")
    return random.Random(int(seed))


def _check_size(name: str, size: int) -> None:
    if not isinstance(size, (int, Integral)) or size < 1:
        raise ValueError(f"{name} must be a whole number, 1 or more, not {size!r}.")


def _check_activation(name: str) -> None:
    if name not in _ACTIVATIONS:
        raise ValueError(f"Unknown activation {name!r}. Use one of {[*_ACTIVATIONS]}.")


def _plan(nin: int, nouts: Iterable[int], hidden: str, last: str) -> tuple[list[int], list[str]]:
    """Return a network's sizes, with its number of inputs first, and each layer's activation."""
    sizes = [nin, *nouts] if isinstance(nouts, Iterable) else [nin]
    if len(sizes) < 2:
        raise ValueError(f"nouts lists the layer sizes, as in MLP(2, [4, 1]); got {nouts!r}.")
    _check_activation(hidden)
    _check_activation(last)
    return sizes, [hidden] * (len(sizes) - 2) + [last]


def _prefixed(prefix: str, parts: Iterable[Module]) -> dict[Value, str]:
    return {
        p: f"{prefix}.{i}.{name}"
        for i, part in enumerate(parts)
        for p, name in part._names().items()
    }
