"""Fine-tuning with LoRA."""

import io
import sys
import zipfile
import zlib
from contextlib import suppress
from copy import copy

import numpy as np

from .optim import Adam
from .tensor import Tensor
from .transformer import random_windows


def check_targets(logits, targets):
    *shape, vocabulary = logits.data.shape
    if targets.shape != tuple(shape) or targets.dtype.kind not in "iu":
        raise ValueError(f"Logits {logits.data.shape} need integer targets {tuple(shape)}.")
    if np.any((targets < 0) | (targets >= vocabulary)):
        raise ValueError(f"Targets must be from 0 to {vocabulary - 1}.")


def print_losses(losses, steps):  # a notebook has viz.watch for this
    for done, loss in enumerate(losses, 1):
        sys.stdout.write(f"step {done} of {steps}: loss {loss:.2f}\n")
        yield loss


def fingerprint(model):  # tells one model's frozen qkv weights from another's
    layers = [getattr(block.qkv, "frozen", block.qkv) for block in model.blocks]
    return [zlib.crc32(layer.w.astype("<f4", order="C")) for layer in layers]


def read_adapter(path):
    def array(name):  # read() tests the checksum
        return np.load(io.BytesIO(zipfile.ZipFile(file).read(f"{name}.npy")))

    with open(path, "rb") as file:
        try:
            if (version := int(array("version"))) == 1:
                return array("model").tolist(), array("a"), array("b")
        except Exception as error:  # a damaged zip file can fail in many ways
            raise ValueError(f"{path} is damaged, or no adapter. Try a copy.") from error
    raise ValueError(f"{path} has format {version}. Load it with the code that saved it.")


def fused_cross_entropy(logits, targets):
    check_targets(logits, targets)
    rows = logits.data.reshape(targets.size, -1)  # a row for each position
    right = np.arange(len(rows)), targets.flatten()  # rows[right]: each target's score
    shifted = rows - rows.max(axis=1, keepdims=True)
    grown = np.exp(shifted)
    totals = grown.sum(axis=1, keepdims=True)
    out = Tensor(np.log(totals).mean() - shifted[right].mean(), (logits,), "cross-entropy")

    def _backward():
        share = out.grad / len(rows)
        grad = grown * (share / totals)
        grad[right] -= share
        logits.grad += grad.reshape(logits.data.shape)

    out._backward = _backward
    return out


class LoRA:
    def __init__(self, frozen, rank, rng):
        nin, nout = frozen.w.shape
        self.frozen = frozen
        self.a = Tensor(rng.normal(size=(nin, rank)) * nin**-0.5)
        self.b = Tensor(np.zeros((rank, nout)))

    def __call__(self, x):
        return self.frozen(x) + x @ self.a @ self.b

    def parameters(self):
        return [self.a, self.b]


def with_adapters(model, rank, rng):
    if rank < 1 or hasattr(model.blocks[0].qkv, "frozen"):
        raise ValueError("Give a rank of 1 or more, and a model that has no adapters yet.")
    tuned = copy(model)
    tuned.blocks = [copy(block) for block in model.blocks]
    for block in tuned.blocks:
        block.qkv = LoRA(block.qkv, rank, rng)
    return tuned


def adapter_parameters(model):
    if not hasattr(model.blocks[0].qkv, "frozen"):
        raise ValueError("This model has no adapters. Get one from with_adapters.")
    return [p for block in model.blocks for p in block.qkv.parameters()]


def tune(model, tokens, steps, rng, context=64, lr=0.003, watch=print_losses):
    optimiser = Adam(adapter_parameters(model), lr)

    def step():
        rows = random_windows(tokens, context, 1, rng)
        loss = fused_cross_entropy(model(rows[:, :-1]), rows[:, 1:])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        return float(loss.data)

    losses = []
    with suppress(KeyboardInterrupt):  # the model keeps what it has learned so far
        for loss in watch((step() for _step in range(steps)), steps):
            losses.append(loss)
    return losses


def save_adapter(path, model):
    layers = [layer for block in model.blocks for layer in vars(block).values()]
    if sum(hasattr(layer, "frozen") for layer in layers) > len(model.blocks):
        raise ValueError("It saves only adapters on qkv. Save all with np.savez.")
    arrays, packed = [p.data for p in adapter_parameters(model)], io.BytesIO()
    np.savez(packed, version=1, model=fingerprint(model), a=arrays[::2], b=arrays[1::2])
    with open(path, "xb") as file:
        file.write(packed.getvalue())


def load_adapter(path, model):
    made_for, a, b = read_adapter(path)
    if made_for != fingerprint(model):
        raise ValueError(f"{path} was tuned on other weights. Load the model that it belongs to.")
    tuned = with_adapters(model, a.shape[-1], np.random.default_rng())
    for i, block in enumerate(tuned.blocks):
        block.qkv.a.data[...], block.qkv.b.data[...] = a[i], b[i]
    return tuned
