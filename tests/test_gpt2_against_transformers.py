"""Checkpoints as transformers writes them, and OpenAI's, give its logits and its greedy text."""

import json

import numpy as np
import pytest

from micrograd_edu import datasets, pretrained
from micrograd_edu.taught.generation import generate
from micrograd_edu.taught.gpt2 import Cache, load_gpt2
from micrograd_edu.taught.tokens import load_tokeniser

pytestmark = pytest.mark.repeat


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(scope="module")
def transformers(torch):
    return pytest.importorskip("transformers")


@pytest.fixture
def save(torch, transformers, tmp_path):
    def save(dtype="float32", kind="GPT2LMHeadModel", shard="1GB", **options):
        torch.manual_seed(0)
        sizes = {"vocab_size": 50, "n_positions": 40, "n_embd": 24, "n_head": 3, "n_layer": 3}
        config = transformers.GPT2Config(**sizes, **options, bos_token_id=None, eos_token_id=None)
        model = getattr(transformers, kind)(config)
        for parameter in model.parameters():
            torch.nn.init.normal_(parameter, std=0.5)
        model.to(getattr(torch, dtype)).save_pretrained(tmp_path, max_shard_size=shard)
        return tmp_path

    return save


@pytest.fixture
def agree(torch, transformers):
    def agree(folder, prompt, count):
        ours = load_gpt2(folder)
        theirs = transformers.GPT2LMHeadModel.from_pretrained(folder, dtype=torch.float32).eval()
        batch = np.array([prompt, prompt[::-1]])
        with torch.no_grad():
            logits = theirs(torch.tensor(batch)).logits.numpy()
        assert abs(ours(batch).release() - logits).max() < 0.001
        caches = [Cache() for _block in ours.blocks]
        for start, end in (0, 3), (3, 4), (4, len(prompt)):
            assert (
                abs(ours.next_logits(prompt[start:end], caches) - logits[0, end - 1]).max() < 0.001
            )
        text = theirs.generate(torch.tensor([prompt]), max_new_tokens=count, do_sample=False)
        assert generate(ours, prompt, count, None, 0) == text[0].tolist()

    return agree


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"dtype": "float16"},
        {"dtype": "bfloat16"},
        {"kind": "GPT2Model"},
        {"shard": "20KB"},
        {"n_inner": 10, "activation_function": "gelu_pytorch_tanh"},
        {"activation_function": "gelu_fast", "reorder_and_upcast_attn": True},
    ],
    ids=str,
)
def test_a_tiny_checkpoint(options, save, agree):
    agree(save(**options), [5, 49, 0, 7, 7, 21], 30)


def test_openais_weights(agree):
    if not pretrained.is_downloaded():
        pytest.skip("`make gpt2` fetches GPT-2")
    folder = pretrained.fetch_gpt2()
    agree(folder, load_tokeniser(folder).encode(datasets.prose()[:900])[:48], 40)


@pytest.mark.parametrize(
    "option",
    [
        {"activation_function": "gelu"},
        {"layer_norm_epsilon": 1e-6},
        {"scale_attn_weights": False},
        {"scale_attn_by_inverse_layer_idx": True},
        {"tie_word_embeddings": False},
        {"add_cross_attention": True},
    ],
    ids=str,
)
def test_an_option_that_would_change_the_logits_is_refused_by_name(option, save):
    with pytest.raises(ValueError, match=f"has {next(iter(option))}="):
        load_gpt2(save(**option))


def test_another_architecture_is_refused_by_name(save, tmp_path):
    with pytest.raises(ValueError, match="GPT2ForSequenceClassification"):
        load_gpt2(save(kind="GPT2ForSequenceClassification"))
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "gpt_neo"}))
    with pytest.raises(ValueError, match="holds a 'gpt_neo' model"):
        load_gpt2(tmp_path)


@pytest.mark.parametrize("name", ["config.json", "model.safetensors"])
def test_a_file_that_was_cut_short_is_named(name, save):
    path = save() / name
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match=f"{name} is .*damaged. Fetch it again"):
        load_gpt2(path.parent)
