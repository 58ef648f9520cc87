"""GPT-2, with its weights frozen."""

import json
import re
from pathlib import Path

import numpy as np

from .language import attention, join_heads, split_heads
from .tensor import Tensor


def blend(q, k, v):
    return attention(q, k) @ v


def check_tokens(tokens, start, context, vocabulary):
    if tokens.ndim != 2 or tokens.dtype.kind not in "iu" or not tokens.size:
        raise ValueError("Tokens must be integers of shape (batch, time), and at least one.")
    if start + tokens.shape[1] > context:
        raise ValueError(f"Too many tokens: the model reads at most {context} at once.")
    if tokens.min() < 0 or tokens.max() >= vocabulary:
        raise ValueError(f"Tokens must be from 0 to {vocabulary - 1}. Is the tokeniser its own?")


def read_config(folder):
    try:
        config = dict(json.loads(Path(folder, "config.json").expanduser().read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise ValueError(f"{folder}/config.json is missing or damaged. Fetch it again.") from error
    if config.get("model_type") != "gpt2":
        raise ValueError(f"{folder} holds a {config.get('model_type')!r} model, and not a GPT-2.")
    honoured = {
        "architectures": [["GPT2LMHeadModel"], ["GPT2DoubleHeadsModel"], ["GPT2Model"], None],
        "activation_function": ["gelu_new", "gelu_fast", "gelu_pytorch_tanh"],
        "layer_norm_epsilon": [1e-5],
        "scale_attn_weights": [True],
        "scale_attn_by_inverse_layer_idx": [False],
        "add_cross_attention": [False],
        "tie_word_embeddings": [True],
        "pruned_heads": [{}],
        "quantization_config": [None],
    }
    for name, values in honoured.items():
        if name in config and config[name] not in values:
            raise ValueError(f"{folder} has {name}={config[name]!r}. This code needs {values[0]}.")
    return {"n_layer": 12, "n_head": 12, "n_embd": 768} | config


def read_weights(folder, config):
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    if "bfloat16" in config.values():
        __import__("ml_dtypes")  # it teaches NumPy this kind of number
    weights = {}
    for path in sorted(Path(folder).expanduser().glob("model*.safetensors")):
        try:
            found = load_file(path, backend="pread")
        except SafetensorError as error:
            raise ValueError(f"{path} is damaged. Fetch it again.") from error
        if weights.keys() & found.keys():
            raise ValueError(f"{path} repeats another file's weights. Keep one model a folder.")
        weights |= found
    count = sum(1 for name in weights if re.search("wte|wpe|ln_|c_(attn|proj|fc)", name))
    table = next((weights[name] for name in weights if "wte" in name), None)
    if count != 4 + 12 * config["n_layer"] or table.shape[1] != config["n_embd"]:
        raise ValueError(f"{folder} lacks the model.safetensors of its config. Fetch both again.")
    if "lm_head.weight" in weights and not np.array_equal(weights["lm_head.weight"], table):
        raise ValueError(f"{folder} has an lm_head of its own. This code needs tied weights.")
    return weights


def layer_norm(x, gain, bias):
    centred = x.data - x.data.mean(axis=-1, keepdims=True)
    spread = np.sqrt((centred * centred).mean(axis=-1, keepdims=True) + 1e-5)
    y = centred / spread
    out = Tensor(y * gain + bias, (x,), "layer_norm")

    def _backward():
        g = gain * out.grad
        by_mean = g.mean(axis=-1, keepdims=True)
        by_spread = y * (g * y).mean(axis=-1, keepdims=True)
        x.grad += (g - by_mean - by_spread) / spread

    out._backward = _backward
    return out


def gelu(x):
    a, c = x.data, (2 / np.pi) ** 0.5
    t = np.tanh(c * a * (1 + 0.044715 * a * a))
    out = Tensor(0.5 * a * (1 + t), (x,), "gelu")

    def _backward():
        inner = c * (1 + 3 * 0.044715 * a * a)
        x.grad += 0.5 * (1 + t + a * (1 - t * t) * inner) * out.grad

    out._backward = _backward
    return out


class Frozen:
    def __init__(self, w, b):
        self.w = np.asarray(w, dtype=np.float32)
        self.b = np.asarray(b, dtype=np.float32)

    def __call__(self, x):
        out = Tensor(x.data.astype(np.float32) @ self.w + self.b, (x,), "frozen")

        def _backward():
            x.grad += out.grad.astype(np.float32) @ self.w.T

        out._backward = _backward
        return out


class GPT2Block:
    def __init__(self, weights, name, heads):
        def pair(part):
            return weights[f"{name}.{part}.weight"], weights[f"{name}.{part}.bias"]

        self.heads, self.norm_1, self.norm_2 = heads, pair("ln_1"), pair("ln_2")
        self.qkv, self.mix = Frozen(*pair("attn.c_attn")), Frozen(*pair("attn.c_proj"))
        self.up, self.down = Frozen(*pair("mlp.c_fc")), Frozen(*pair("mlp.c_proj"))

    def __call__(self, x, attend=blend):
        n = self.heads
        qkv = split_heads(self.qkv(layer_norm(x, *self.norm_1)), 3 * n)
        x = x + self.mix(join_heads(attend(qkv[:, :n], qkv[:, n : 2 * n], qkv[:, 2 * n :])))
        return x + self.down(gelu(self.up(layer_norm(x, *self.norm_2))))


class GPT2:
    def __init__(self, config, weights):
        self.token, self.place = weights["wte.weight"], weights["wpe.weight"]
        self.context = len(self.place)
        names = [f"h.{i}" for i in range(config["n_layer"])]
        self.blocks = [GPT2Block(weights, name, config["n_head"]) for name in names]
        self.norm = weights["ln_f.weight"], weights["ln_f.bias"]
        self.scores = Frozen(self.token.T, 0)

    def embed(self, tokens, start=0):
        tokens = np.asarray(tokens)
        check_tokens(tokens, start, self.context, len(self.token))
        return Tensor(self.token[tokens] + self.place[start : start + tokens.shape[1]])

    def __call__(self, tokens):
        x = self.embed(tokens)
        for block in self.blocks:
            x = block(x)
        return self.scores(layer_norm(x, *self.norm))

    def next_logits(self, tokens, caches):
        if len({*map(id, caches)}) != len(self.blocks) or len({c.time for c in caches}) != 1:
            raise ValueError("Each block needs its own cache, all of one length. Make new ones.")
        x = self.embed([tokens], caches[0].time)
        for block, cache in zip(self.blocks, caches):
            x = Tensor(block(x, cache).release())
        return self.scores(layer_norm(x[0, -1:], *self.norm)).release()[0]


def load_gpt2(folder):
    config = read_config(folder)
    weights = {
        name.removeprefix("transformer."): np.asarray(array, dtype=np.float32)
        for name, array in read_weights(folder, config).items()
    }
    return GPT2(config, weights)


class Cache:
    def __init__(self):
        self.keys, self.values, self.time = None, None, 0

    def __call__(self, q, k, v):
        q, k, v = (x.release().astype(np.float32) for x in (q, k, v))
        new, size = q.shape[-2:]
        self.keys = np.concatenate([self.keys, k], axis=2) if self.time else k
        self.values = np.concatenate([self.values, v], axis=2) if self.time else v
        scores = q / size**0.5 @ self.keys.swapaxes(-1, -2)
        scores -= 1e9 * np.triu(np.ones((new, self.time + new)), self.time + 1)
        self.time += new
        grown = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return Tensor(grown @ self.values / grown.sum(axis=-1, keepdims=True))
