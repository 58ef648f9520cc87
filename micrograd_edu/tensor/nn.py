"""Layers and multi-layer perceptrons made of `Tensor`s. Used in chapters 14 and 15."""

from __future__ import annotations

import math
from abc import ABCMeta
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from micrograd_edu import nn as scalar
from micrograd_edu.plumbing import arguments
from micrograd_edu.plumbing.careful import warn
from micrograd_edu.plumbing.state import held, held_parameters, is_leaf, matching
from micrograd_edu.tensor.engine import Operand, Tensor, as_tensor, operation

__all__ = ["MLP", "Linear", "Module"]

Seed = int | np.random.Generator | None


class _NotesItsTensors(ABCMeta):
    """Notes where a new model holds leaves. One that comes later is an input, or a result."""

    def __call__(cls, *args: Any, **options: Any) -> Any:
        model = super().__call__(*args, **options)
        vars(model)["_built_with"] = frozenset(path for path, t in held(model) if is_leaf(t))
        return model


class Module(metaclass=_NotesItsTensors):
    """Anything with tensors to train. A subclass defines `__call__` or `forward`."""

    _built_with: frozenset[str] = frozenset()

    def __call__(self, *args: Any, **options: Any) -> Any:
        if not hasattr(self, "forward"):
            raise TypeError(f"{type(self).__name__} computes nothing yet. Define its forward().")
        return self.forward(*args, **options)

    def parameters(self) -> list[Tensor]:
        """Return the tensors to train, frozen or not. By default, those in the attributes."""
        return held_parameters(self, Module)

    def zero_grad(self) -> None:
        """Forget the gradients of earlier backward passes."""
        for p in self.parameters():
            p.grad = None

    def state_dict(self) -> dict[str, Any]:
        """Return nested lists for `json.dump`: parameters by position, other leaves by name."""
        return {name: p.data.tolist() for name, p in (self._numbered() | self._buffers()).items()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Set the tensors from a `state_dict()`. One that does not fit changes nothing."""
        if not isinstance(state, Mapping):
            raise TypeError(f"Expected the dict from state_dict(), not a {type(state).__name__}.")
        loaded = {name: Tensor(numbers) for name, numbers in state.items()}
        shapes = {name: p.shape for name, p in loaded.items() if name not in self._built_with}
        own = matching(self._numbered, shapes)
        own_shapes = {name: p.shape for name, p in own.items()}
        if own_shapes != shapes:
            raise ValueError(
                f"This state has shapes {shapes}, but this model has {own_shapes}. "
                "Build the model with the sizes of the one that was saved."
            )
        buffers = self._buffers()
        if lacking := [name for name in buffers if name not in loaded]:
            warn(
                f"This state lacks {', '.join(lacking)}. Earlier releases saved only parameters, "
                "so those tensors keep their present numbers."
            )
        for name, p in (own | buffers).items():
            if name in loaded:
                p.data = loaded[name].data

    def _numbered(self) -> dict[str, Tensor]:
        return {str(i): p for i, p in enumerate(self.parameters())}

    def _buffers(self) -> dict[str, Tensor]:
        """Return the untrained tensors that began as leaves when the model was built, by path."""
        parameters = set(self.parameters())
        return {
            path: t
            for path, t in held(self)
            if path in self._built_with and isinstance(t, Tensor) and t not in parameters
        }


class Linear(Module):
    """`x @ w + b`: the weighted sums of `nout` neurons, for every row of `x` at once.

    Column j of `w` holds the weights of neuron j. They are drawn from within ±sqrt(6 / nin), so
    that sums stay about the same size from one ReLU layer to the next. The biases start at 0.
    """

    def __init__(self, nin: int, nout: int, *, seed: Seed = None) -> None:
        arguments.check_size("nin", nin)
        arguments.check_size("nout", nout)
        bound = math.sqrt(6 / nin)
        weights = _generator(seed).uniform(-bound, bound, (nin, nout))
        self.w = Tensor(weights, requires_grad=True, label="w")
        self.b = Tensor(np.zeros(nout), requires_grad=True, label="b")

    def __call__(self, x: Operand) -> Tensor:
        x = as_tensor(x)
        inputs, w = x.data, self.w.data
        nin, nout = w.shape
        if inputs.shape[-1:] != (nin,):
            raise ValueError(
                f"An input of shape {x.shape} does not fit weights of shape {w.shape}. "
                f"Pass {nin} numbers, or a row of {nin} for each example."
            )
        rows = inputs.reshape(-1, nin)  # one tall product is quicker than a stack of small ones
        total = rows @ w
        total += self.b.data  # one node for both steps saves an array on the way there and back
        return operation(
            "x@w+b",
            total.reshape(*inputs.shape[:-1], nout),
            (x, lambda grad: (grad.reshape(-1, nout) @ w.T).reshape(inputs.shape)),
            (self.w, lambda grad: rows.T @ grad.reshape(-1, nout)),
            (self.b, lambda grad: grad),
        )

    def parameters(self) -> list[Tensor]:
        return [self.w, self.b]

    def __repr__(self) -> str:
        return f"Linear{self.w.shape}"


class MLP(Module):
    """Linear layers of the sizes in `nouts`, each feeding the next.

    The last layer uses `output_activation`, and the others `activation`: "relu", "tanh",
    "sigmoid" or "linear".
    """

    def __init__(
        self,
        nin: int,
        nouts: Iterable[int],
        *,
        activation: str = "relu",
        output_activation: str = "linear",
        seed: Seed = None,
    ) -> None:
        sizes, self.activations = arguments.plan(nin, nouts, activation, output_activation)
        generator = _generator(seed)
        self.layers = [Linear(m, n, seed=generator) for m, n in zip(sizes, sizes[1:])]

    @staticmethod
    def from_scalar(model: scalar.MLP) -> MLP:
        """Return a network with the weights and activations of one that is made of `Value`s."""
        if not isinstance(model, scalar.MLP):
            raise TypeError(f"Expected a micrograd_edu.nn.MLP, made of Values, not {model!r}.")
        layers = [layer.neurons for layer in model.layers]
        twin = MLP(len(layers[0][0].w), [len(neurons) for neurons in layers])
        for i, (linear, neurons) in enumerate(zip(twin.layers, layers)):
            names = {neuron.activation if neuron.nonlin else "linear" for neuron in neurons}
            if len(names) > 1:
                raise ValueError(f"Layer {i} mixes {sorted(names)}. Give it one activation.")
            twin.activations[i] = names.pop()
            linear.w.data.T[:] = [[w.data for w in neuron.w] for neuron in neurons]
            linear.b.data[:] = [neuron.b.data for neuron in neurons]
        return twin

    def __call__(self, x: Operand) -> Tensor:
        out = as_tensor(x)
        for layer, activation in zip(self.layers, self.activations):
            out = layer(out)
            if activation != "linear":
                out = getattr(out, activation)()
        return out

    def parameters(self) -> list[Tensor]:
        return [p for layer in self.layers for p in layer.parameters()]

    def __repr__(self) -> str:
        steps = [f"{layer} {name}" for layer, name in zip(self.layers, self.activations)]
        return f"MLP of [{', '.join(steps).replace(' linear', '')}]"


def _generator(seed: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError) as error:
        raise type(error)(f"seed must be a whole number, 0 or more, not {seed!r}.") from None
