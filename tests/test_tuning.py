"""Fine-tuning: PyTorch's gradients, the stop button, the adapter's file, and a learner's text."""

import signal
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from micrograd_edu import datasets, pretrained
from micrograd_edu.taught.gpt2 import GPT2, load_gpt2
from micrograd_edu.taught.tokens import Tokeniser, load_tokeniser
from micrograd_edu.taught.tuning import (
    LoRA,
    adapter_parameters,
    fused_cross_entropy,
    load_adapter,
    save_adapter,
    tune,
    with_adapters,
)
from tests.exercises.verdicts import cells_of
from tests.quick_notebook import Notebook

STORED = Path(__file__).parent / "released" / "stored" / "adapter-1.npz"
TEXT = [*range(13)] * 3


def tiny(**sizes):
    return GPT2(*pretrained.tiny_gpt2(**sizes))


def half_tuned(model, rank=2):
    """Return `model` with adapters in which `b` is not 0, so that `a` has a gradient too."""
    tuned = with_adapters(model, rank, rng := np.random.default_rng(0))
    for b in adapter_parameters(tuned)[1::2]:
        b.data = 0.02 * rng.normal(size=b.data.shape)
    return tuned


def arrays(model):
    return [p.data.copy() for p in adapter_parameters(model)]


def lesson_cell(start):
    (found,) = (c.source for c in cells_of(23) if c.source.startswith(start))
    return found


def assert_pytorchs_gradients(tuned, theirs, rows):
    """PyTorch runs in float64, since its own float32 is off by 0.1% on the real weights."""
    torch = pytest.importorskip("torch")
    leaves = [torch.tensor(x, requires_grad=True) for x in arrays(tuned)]
    for block, a, b in zip(theirs.transformer.h, leaves[::2], leaves[1::2], strict=True):
        block.attn.c_attn.register_forward_hook(lambda _, x, out, a=a, b=b: out + x[0] @ a @ b)
    tokens = torch.tensor(rows)
    logits = theirs.eval().double().requires_grad_(False)(tokens[:, :-1]).logits
    their_loss = torch.nn.functional.cross_entropy(logits.transpose(1, 2), tokens[:, 1:])
    their_loss.backward()
    loss = fused_cross_entropy(tuned(rows[:, :-1]), rows[:, 1:])
    loss.backward()
    assert loss.data == pytest.approx(their_loss.item(), abs=1e-4)
    for ours, leaf in zip(adapter_parameters(tuned), leaves, strict=True):
        want = leaf.grad.numpy()
        assert abs(ours.grad - want).max() < 5e-4 * abs(want).max()


@pytest.mark.repeat
def test_the_gradients_are_pytorchs_on_a_tiny_model():
    torch, transformers = map(pytest.importorskip, ["torch", "transformers"])
    config, weights = pretrained.tiny_gpt2(depth=3)
    theirs = transformers.GPT2LMHeadModel(transformers.GPT2Config(**config))
    theirs.transformer.load_state_dict({k: torch.tensor(v) for k, v in weights.items()})
    rows = np.random.default_rng(0).integers(13, size=(3, 9))
    assert_pytorchs_gradients(half_tuned(GPT2(config, weights)), theirs, rows)


@pytest.mark.repeat
def test_the_gradients_are_pytorchs_on_the_real_weights():
    transformers = pytest.importorskip("transformers")
    if not pretrained.is_downloaded():
        pytest.skip("GPT-2's weights are missing; `make gpt2` fetches them")
    folder = pretrained.fetch_gpt2()
    rows = np.array([load_tokeniser(folder).encode(datasets.prose()[:1000])[:65]])
    theirs = transformers.GPT2LMHeadModel.from_pretrained(folder)
    assert_pytorchs_gradients(half_tuned(load_gpt2(folder), 8), theirs, rows)


def test_an_interrupt_at_any_line_loses_no_step():
    model = tiny(depth=1)

    def run(steps, stop_at=None):
        """Tune, and send this process Ctrl-C's signal at a line. Return how many lines ran."""
        tuned, lines, shown = half_tuned(model), 0, []

        def trace(frame, event, _):
            nonlocal lines
            lines += event == "line"
            if lines == stop_at:
                sys.settrace(None)
                signal.raise_signal(signal.SIGINT)
            return trace

        def watch(losses, steps):
            return (shown.append(loss) or loss for loss in losses)

        losses, rng = None, np.random.default_rng(0)
        handler, tracer = signal.signal(signal.SIGINT, signal.default_int_handler), sys.gettrace()
        with suppress(KeyboardInterrupt):  # before the first step, it gets through
            sys.settrace(trace)
            losses = tune(tuned, TEXT, steps, rng, context=4, lr=0.05, watch=watch)
        sys.settrace(tracer)
        signal.signal(signal.SIGINT, handler)
        return tuned, losses, len(shown), lines

    after = [arrays(run(steps)[0]) for steps in range(3)]
    total, parts = run(2)[3], set()
    # The last lines are those of the second update, where an interrupt could do most harm.
    for stop_at in [*range(1, total - 40, total // 40), *range(total - 40, total - 5)]:
        tuned, losses, done, _lines = run(2, stop_at)
        assert losses is not None or done == 0
        for i, array in enumerate(arrays(tuned)):
            (step,) = (n for n in range(3) if np.array_equal(array, after[n][i]))
            assert step - done in (0, 1)
            parts.add(step - done)
    assert parts == {0, 1}


def test_by_default_each_step_is_reported(capsys):
    losses = tune(half_tuned(tiny()), TEXT, 2, np.random.default_rng(0), context=4)
    assert capsys.readouterr().out.splitlines()[1] == f"step 2 of 2: loss {losses[1]:.2f}"


def test_an_adapter_of_format_1_opens_and_is_what_saving_writes(tmp_path):
    config, weights = pretrained.tiny_gpt2()
    for i in 0, 1:  # no release of NumPy can change these, as it could random numbers
        weights[f"h.{i}.attn.c_attn.weight"] = np.arange(192).reshape(8, 24) / 64 - i
    tuned = load_adapter(STORED, GPT2(config, weights))
    assert np.array_equal(arrays(tuned)[::2], np.arange(32).reshape(2, 8, 2) / 3)
    assert np.array_equal(arrays(tuned)[1::2], -np.arange(96).reshape(2, 2, 24) / 7)
    save_adapter(path := tmp_path / "any name", tuned)
    with np.load(STORED) as old, np.load(path) as new:
        assert sorted(new) == ["a", "b", "model", "version"]
        assert all(np.array_equal(old[name], new[name]) for name in new)


def test_saving_overwrites_nothing_and_a_refusal_leaves_no_file(tmp_path):
    (path := tmp_path / "adapter.npz").write_text("precious")
    with pytest.raises(FileExistsError):
        save_adapter(path, half_tuned(tiny()))
    with pytest.raises(ValueError, match="no adapters"):
        save_adapter(tmp_path / "other.npz", tiny())
    block = (wider := half_tuned(tiny())).blocks[1]
    block.up = LoRA(block.up, 2, np.random.default_rng(0))
    with pytest.raises(ValueError, match="only adapters on qkv"):
        save_adapter(tmp_path / "other.npz", wider)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize("other", [{"seed": 1}, {"depth": 3}, {"width": 4}], ids=str)
def test_another_models_adapter_is_refused(other, tmp_path):
    save_adapter(path := tmp_path / "adapter.npz", half_tuned(tiny()))
    with pytest.raises(ValueError, match="tuned on other weights"):
        load_adapter(path, tiny(**other))


def test_a_damaged_file_is_refused_or_else_loads_whole(tmp_path):
    tuned, path = half_tuned(model := tiny()), tmp_path / "adapter.npz"
    save_adapter(path, tuned)
    whole, refused = path.read_bytes(), 0
    flipped = [whole[:i] + bytes([whole[i] ^ 4]) + whole[i + 1 :] for i in range(0, len(whole), 7)]
    damaged = [b"", b"{}", whole[:-1], whole[:500], *flipped]
    for content in damaged:
        path.write_bytes(content)
        try:
            assert all(map(np.array_equal, arrays(load_adapter(path, model)), arrays(tuned)))
        except ValueError as error:
            assert "is damaged, or no adapter" in str(error)
            refused += 1
    assert refused > 0.8 * len(damaged)  # the rest are in bytes that hold no data, such as a date
    np.savez(path, version=2)
    with pytest.raises(ValueError, match="has format 2"):
        load_adapter(path, model)


@pytest.fixture
def tune_on_file(tmp_path, monkeypatch):
    """Run the chapter's cells for a text of one's own, on a tiny model that reads bytes."""
    monkeypatch.chdir(tmp_path)
    notebook = Notebook(23, set_up=lesson_cell("from copy import copy\nfrom pathlib"))
    gpt2 = notebook.names["my"].GPT2(*pretrained.tiny_gpt2(256, 64, depth=1))
    notebook.names |= {"gpt2": gpt2, "tokeniser": Tokeniser([])}
    notebook.run(lesson_cell("def loss_on"))

    def run(content, adapter=None):
        Path("mine.txt").write_bytes(content)
        notebook.run(lesson_cell("own_dice"))
        notebook.run(lesson_cell("own_file").replace("None", "'mine.txt'"))
        notebook.run(lesson_cell("adapter_file").replace("None", repr(adapter)))
        return notebook.names

    return run


def test_a_learners_text_lowers_the_held_out_loss_and_its_adapter_is_kept(tune_on_file, capsys):
    text = "I took the café's last bun.\n" * 40
    names = tune_on_file(text.encode(), "mine.npz")
    before, after = (float(x.split()[-1]) for x in capsys.readouterr().out.splitlines()[:2])
    assert after < before - 0.2
    kept = arrays(names["my"].load_adapter("mine.npz", names["gpt2"]))
    from_windows = tune_on_file(text.replace("\n", "\r\n").encode("utf-16"))["own"]
    assert all(map(np.array_equal, kept, arrays(from_windows)))


def test_an_empty_tiny_or_outsized_text_is_refused(tune_on_file):
    for content, why in (b" \n", "is empty"), (b"Hello.", "6 tokens"), (b"a " * 11**7, "20 MB"):
        with pytest.raises(ValueError, match=why):
            tune_on_file(content)


def test_the_widget_of_ranks_finds_each_changes_rank():
    notebook = Notebook(23, set_up=lesson_cell("from copy import copy\nfrom pathlib"))
    widget = notebook.run(lesson_cell("def learn_change"))
    for change, rank, enough in (1, 1, False), (1, 2, True), (2, 1, True), (3, 12, False):
        widget.answer({"moved": {"change": change, "rank": rank - 1}})
        assert ("This rank is enough" in widget.get_state()["_frame"]) == enough
