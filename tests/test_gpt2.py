"""The taught GPT-2 and `generate`, on a tiny model, and fetching with no network."""

import gc
import hashlib
import json
import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from micrograd_edu import pretrained, viz
from micrograd_edu.checking.gpt2 import checkpoints
from micrograd_edu.notebook import skip_cells_that_need
from micrograd_edu.pretrained import NoWeights, fetch_gpt2, tiny_gpt2
from micrograd_edu.taught.generation import generate, pick_token
from micrograd_edu.taught.gpt2 import GPT2, Cache, gelu, layer_norm, load_gpt2
from micrograd_edu.taught.tensor import Tensor, tensor_gradcheck
from micrograd_edu.taught.tokens import Tokeniser
from micrograd_edu.taught.transformer import Transformer

MODELS = [GPT2(*tiny_gpt2()), Transformer(13, 10, 8, 2, 2, np.random.default_rng(0))]
each_model = pytest.mark.parametrize("model", MODELS, ids=["cache", "no cache"])


def test_the_rules_derived_by_hand_agree_with_nudging():
    x, (gain, bias) = (np.random.default_rng(0).normal(size=s) for s in [(2, 3, 5), (2, 5)])
    assert tensor_gradcheck(lambda x: gelu(layer_norm(x, gain, bias)), [x])


@each_model
def test_generating_equals_reading_the_whole_window_also_once_it_slides(model):
    want, rng = [3, 1, 4], np.random.default_rng(1)
    for _step in range(20):
        grown = np.exp(model(np.array([want[-10:]])).data[0, -1] / 3)
        want.append(rng.choice(13, p=grown / grown.sum()))
    assert generate(model, np.array(want[:3]), 20, np.random.default_rng(1), 3) == want
    assert len(set(want)) > 5


@each_model
def test_generating_leaves_no_tensor_for_the_collector(model):
    def tensors():
        return sum(type(thing) is Tensor for thing in gc.get_objects())

    gc.disable()
    try:
        before = tensors()
        generate(model, [1, 2], 12, None, 0)
        assert tensors() == before
    finally:
        gc.enable()


@each_model
@pytest.mark.parametrize(
    ("prompt", "why"),
    [
        ([], "1 to 10 tokens. Got 0"),
        ([1] * 11, "1 to 10 tokens. Got 11"),
        ("text", "use tokeniser.encode"),
        ([[1, 2]], "one flat list"),
        ([0.5], "Tokens are integers"),
    ],
)
def test_a_bad_prompt_is_refused(model, prompt, why):
    with pytest.raises(ValueError, match=why):
        generate(model, prompt, 1, None, 0)


def test_no_token_is_picked_from_many_positions_from_nan_or_by_a_share():
    for logits in np.eye(3), np.array([1, np.nan, 3]):
        with pytest.raises(ValueError, match="one position, with no nan"):
            pick_token(logits, None, 0)
    for top in 0, 0.9, 1.0:
        with pytest.raises(ValueError, match="top None or an int"):
            pick_token(np.ones(3), None, 1, top)


def test_caches_that_are_too_few_shared_or_out_of_step_are_refused():
    MODELS[0].next_logits([1], used := [Cache(), Cache()])
    for caches in [], [Cache()], [Cache()] * 2, [used[0], Cache()]:
        with pytest.raises(ValueError, match="its own cache"):
            MODELS[0].next_logits([1], caches)


def test_files_that_make_no_one_model_are_refused(tmp_path, monkeypatch):
    (config, weights), other = tiny_gpt2(), tiny_gpt2(seed=1)[1]

    def load(files, **options):
        (tmp_path / "config.json").write_text(json.dumps(config | options))
        for name in files:
            (tmp_path / f"{name}.safetensors").touch()
        with checkpoints({f"{name}.safetensors": held for name, held in files.items()}):
            return load_gpt2("~")

    for home in "HOME", "USERPROFILE":
        monkeypatch.setenv(home, str(tmp_path))
    with pytest.raises(ValueError, match="config.json is missing"):
        load_gpt2(tmp_path)
    unused = {"lm_head.weight": weights["wte.weight"].copy(), "h.0.attn.bias": np.tri(10)}
    assert np.array_equal(load({"model": weights | unused})([[1]]).data, MODELS[0]([[1]]).data)
    for lost in weights:
        with pytest.raises(ValueError, match="lacks the model.safetensors of its config"):
            load({"model": {name: weights[name] for name in weights.keys() - {lost}}})
    with pytest.raises(ValueError, match="lacks the model.safetensors of its config"):
        load({"model": weights}, n_embd=16, n_head=4)
    with pytest.raises(ValueError, match="has quantization_config="):
        load({"model": weights}, quantization_config={"bits": 8})
    with pytest.raises(ValueError, match="an lm_head of its own"):
        load({"model": weights | {"lm_head.weight": other["wte.weight"]}})
    with pytest.raises(ValueError, match="model_old.safetensors repeats"):
        load({"model": weights, "model_old": other})


def test_a_token_of_another_tokeniser_is_refused():
    with pytest.raises(ValueError, match="from 0 to 12"):
        generate(MODELS[0], [13], 1, None, 0)


def test_the_widget_cuts_the_tail_runs_the_model_once_and_refuses_an_empty_prompt():
    calls = []
    widget = viz.explore_next_token(
        lambda tokens: calls.append(tokens) or np.log(np.arange(1, 257)), Tokeniser([]), "hi"
    )
    assert f"all but the 40 likeliest: {216 * 217 / (256 * 257):.0%}" in repr(widget)
    widget.answer({"moved": {"top": 6}})
    assert repr(widget).endswith("50%\nall but the 40 likeliest: 0%")
    assert calls == [[104, 105]]
    widget.answer({"moved": {"prompt": ""}})
    assert "1 to 64 tokens" in widget._frame


def test_the_widget_tells_parts_of_letters_apart_and_says_0_only_of_what_is_cut_off():
    widget = viz.explore_next_token(lambda _: np.log(np.arange(1, 257)), Tokeniser([]), "hi")
    assert r"likeliest token: \xff 0.8%" in repr(widget)
    widget = viz.explore_next_token(lambda _: np.arange(256.0), Tokeniser([]), "hi")
    assert repr(widget).endswith("40 likeliest: <0.1%")


def test_heads_are_drawn_by_token_and_a_misfit_is_refused():
    assert repr(viz.plot_token_attention({"h": [[1, 0], [1, 0]]}, ["a", " b"])) == "h: a→a b→a"
    with pytest.raises(ValueError, match=r"shape \(1, 1\)"):
        viz.plot_token_attention({"h": np.eye(2)}, ["a"])


def test_cells_are_skipped_until_the_weights_have_come(monkeypatch, capsys):
    shell = SimpleNamespace(input_transformers_post=[], user_ns={})
    monkeypatch.setattr("IPython.core.getipython.get_ipython", lambda: shell)
    skip_cells_that_need("checkpoint", NoWeights("Offline."))
    (skip,) = shell.input_transformers_post
    lesson = ["model = None\nmodel = load(checkpoint)", "model(1)"]
    cells = [*lesson, "ex.gelu.check(f)", "checkpoint = fetch_gpt2()", *lesson]
    assert [skip([code]) != [code] for code in cells] == [True, True, *[False] * 4]
    assert capsys.readouterr().out == "Offline.\n"


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(pretrained, "PACKAGES", ["numpy", "not_installed_anywhere"])
    assert not pretrained.is_downloaded()
    with pytest.raises(NoWeights, match="%pip install huggingface_hub"):
        fetch_gpt2()


def test_a_folder_of_ones_own_needs_all_its_files(tmp_path, monkeypatch):
    monkeypatch.setattr(pretrained, "PACKAGES", [])
    for name in "config.json", "model-00001-of-00002.safetensors":
        (tmp_path / name).touch()
    with pytest.raises(NoWeights, match="lacks vocab.json, merges.txt. Copy"):
        fetch_gpt2(tmp_path)
    for name in "vocab.json", "merges.txt":
        (tmp_path / name).touch()
    assert fetch_gpt2(str(tmp_path)) == tmp_path


@pytest.mark.parametrize("second", [b"whole", b"cut"])
def test_the_size_comes_first_and_a_damaged_file_is_fetched_again(
    second, tmp_path, monkeypatch, capsys
):
    def download(_repository, name, revision, force_download):
        print("bar")
        (tmp_path / name).write_bytes(second if force_download else b"cut")
        return tmp_path / name

    hub = SimpleNamespace(hf_hub_download=download, try_to_load_from_cache=lambda *a, **k: None)
    monkeypatch.setitem(sys.modules, "huggingface_hub", hub)
    monkeypatch.setattr(pretrained, "PACKAGES", [])
    monkeypatch.setattr(pretrained, "SHA256", {"f": hashlib.sha256(b"whole").hexdigest()})
    if second == b"whole":
        assert fetch_gpt2() == tmp_path
    else:
        with pytest.raises(NoWeights, match="arrived damaged"):
            fetch_gpt2()
    size, _bar, damaged, _bar = capsys.readouterr().out.splitlines()
    assert "550 MB" in size and damaged.startswith("f is damaged")


@pytest.mark.repeat
def test_offline_it_says_what_to_do(tmp_path):
    pytest.importorskip("huggingface_hub")
    code = "from micrograd_edu.pretrained import fetch_gpt2; fetch_gpt2()"
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    run = subprocess.run([sys.executable, "-c", code], env=offline, capture_output=True, text=True)
    assert "NoWeights: Could not download config.json" in run.stderr.splitlines()[-1]
