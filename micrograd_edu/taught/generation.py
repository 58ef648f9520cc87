"""Writing text, a token at a time."""

import numpy as np

from .gpt2 import Cache


def check_prompt(tokens, count, context):
    if np.ndim(tokens) != 1:
        raise ValueError("A prompt is one flat list of tokens. For a text, use tokeniser.encode.")
    if not 1 <= len(tokens) <= context:
        raise ValueError(f"A prompt is a list of 1 to {context} tokens. Got {len(tokens)}.")
    if np.asarray(tokens).dtype.kind not in "iu" or count < 0:
        raise ValueError("Tokens are integers, and the count of new ones is 0 or more.")


def generate(model, tokens, count, rng, temperature=1.0, top=None):
    check_prompt(tokens, count, model.context)
    tokens = [int(token) for token in tokens]
    for step in range(count):
        window = tokens[-model.context :]
        if not hasattr(model, "next_logits"):
            logits = model(np.array([window])).release()[0, -1]
        elif step == 0 or len(tokens) > model.context:
            caches = [Cache() for _block in model.blocks]
            logits = model.next_logits(window, caches)
        else:
            logits = model.next_logits(tokens[-1:], caches)
        tokens.append(pick_token(logits, rng, temperature, top))
    return tokens


def pick_token(logits, rng, temperature=1.0, top=None):
    if not temperature >= 0 or isinstance(top, float) or not (top is None or top >= 1):
        raise ValueError("The temperature must be 0 or more, and top None or an int, 1 or more.")
    if np.ndim(logits) != 1 or np.isnan(logits).any():
        raise ValueError("Give the logits of one position, with no nan. Did training diverge?")
    if temperature == 0:
        return int(np.argmax(logits))
    kept = np.arange(len(logits)) if top is None else np.argsort(-logits)[:top]
    grown = np.exp((logits[kept] - logits.max()) / temperature)
    return int(rng.choice(kept, p=grown / grown.sum()))
