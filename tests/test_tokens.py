"""The tokeniser that chapter 20 builds: against its definition, and against transformers."""

import json
from collections import Counter
from random import Random

import numpy as np
import pytest

from micrograd_edu import datasets, pretrained, viz
from micrograd_edu.taught import tokens
from micrograd_edu.taught.tokens import Tokeniser, learn_merges, load_tokeniser

AWKWARD = [
    "",
    " ",
    "Hello, world! It's 3.14159, isn't it? THEY'RE sure; we'll've gone.",
    "a  b   c    \n\n\n  d \t\te\r\n\r\nf  ",
    "<|endoftext|>",
    "one<|endoftext|> two <|endoftext|><|endoftext|>\n<|endoftext| <|ENDOFTEXT|>",
    "勾配は逆向きに流れます。ｶﾀｶﾅ　１２３ 한국어 中文",
    "Ωμέγα, привет, مرحبا ١٢٣, שלום, नमस्ते, สวัสดี",
    "naïve cafe\u0301 ½ x² Ⅷ snake_case __init__ Ġ Ċ",
    "🐈 👩‍👩‍👧 🇯🇵 ❤️\ufffd",
    "\0\x1c\x1f \x7f\x85\xa0\xad\u2028\u200b\ufeff\U0010ffff",
    "# ## #version: 0.2",
    "a" * 1001 + "=" * 333 + " " * 100 + "ab" * 500,
]


def slow_merges(text, count):
    words, merges = [*tokens.cut_words(text)], []
    while len(merges) < count and (counts := Counter(p for w in words for p in zip(w, w[1:]))):
        merges.append(max((n, pair) for pair, n in counts.items())[1])
        words = [tokens.merge_pair(word, merges[-1]) for word in words]
    return merges, [piece for word in words for piece in word]


@pytest.mark.parametrize("seed", range(20))
def test_learning_and_encoding_agree_with_counting_afresh_for_each_merge(seed):
    dice = Random(seed)
    text = "".join(dice.choices("aaab é\n", k=dice.randrange(200)))
    merges, pieces = slow_merges(text, 40)
    assert learn_merges(text, 40) == merges
    tokeniser = Tokeniser(merges)
    assert [tokeniser.pieces[token] for token in tokeniser.encode(text)] == pieces
    assert len(tokeniser) == len(set(tokeniser.pieces)) == 256 + len(merges)


def test_any_text_comes_back_whole():
    tokeniser = Tokeniser(learn_merges("".join(AWKWARD), 60))
    for text in AWKWARD:
        encoded = tokeniser.encode(text)
        assert tokeniser.decode(np.array(encoded, int)) == tokeniser.decode(iter(encoded)) == text


def test_a_letter_that_is_cut_off_is_marked_and_the_rest_is_kept():
    assert Tokeniser([]).decode(Tokeniser([]).encode("a猫")[:-1]) == "a\ufffd"


def test_a_lone_surrogate_and_a_foreign_token_are_refused():
    with pytest.raises(ValueError, match="ud83d.* is half a letter"):
        Tokeniser([]).encode("a\ud83d")
    for token in -1, 256:
        with pytest.raises(ValueError, match=f"has 256 tokens, and no {token}"):
            Tokeniser([]).decode([97, token])


def test_no_merge_is_passed_over_in_silence():
    assert Tokeniser(iter([(b"a", b"n"), (b"an", b"d")])).encode("band") == [98, 257]
    with pytest.raises(ValueError, match="pairs of bytes"):
        Tokeniser([("a", "n"), ("an", "d")])


def test_no_token_is_shown_as_a_blank():
    tokeniser = Tokeniser(learn_merges(text := " \n\xa0\u3000\u200b", 9))
    assert repr(viz.show_tokens(tokeniser, text)) == r"5 tokens: ␣|\n|\xa0|\u3000|\u200b"


def test_the_prose_is_frozen_in_two_languages():
    assert [len(datasets.prose(language)) for language in ("en", "ja")] == [192_094, 108_564]
    with pytest.raises(ValueError, match='"en" and "ja"'):
        datasets.prose("fr")


@pytest.fixture
def folder(tmp_path):
    spellings = ["<|endoftext|>", "Ġa", "##", "Ġan", "Ã©", *tokens.gpt2_letters()]
    ids = {spelling: spellings.index(spelling) for spelling in sorted(spellings)}
    (tmp_path / "vocab.json").write_text(json.dumps(ids, ensure_ascii=False), "utf-8")
    (tmp_path / "merges.txt").write_text("#version: 0.2\nĠ a\n# #\nĠa n\nÃ ©\n", "utf-8")
    return tmp_path


def test_a_made_up_vocabulary_gives_its_own_ids(folder):
    tokeniser = load_tokeniser(str(folder))
    assert tokeniser.encode("é an<|endoftext|> a##!") == [4, 3, 0, 1, 2, 5]
    assert len(tokeniser) == 261
    assert all(tokeniser.decode(tokeniser.encode(text)) == text for text in AWKWARD)


def test_files_saved_on_windows_load_alike(folder):
    clean = load_tokeniser(folder)
    for file in folder.iterdir():
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    loaded = load_tokeniser(folder)
    assert (loaded.pieces, loaded.ranks) == (clean.pieces, clean.ranks)


@pytest.mark.parametrize("name", ["vocab.json", "merges.txt"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: None,
        lambda data: b"",
        lambda data: data[:-2],
        lambda data: data[: data.rfind(b"\n", 0, -1) + 1],
        lambda data: data.replace("Ġa".encode(), b"ab"),
        lambda data: data.replace(b": 3,", b": 2,").replace(b"# #", b"# # #"),
        lambda data: b"<!DOCTYPE html>\n<p>Not found</p>",
        lambda data: b"[1, 2]",
    ],
)
def test_a_missing_or_damaged_file_is_refused_with_the_remedy(folder, name, damage):
    data = damage((folder / name).read_bytes())
    (folder / name).unlink() if data is None else (folder / name).write_bytes(data)
    with pytest.raises(ValueError, match="no whole vocab.json and merges.txt.*fetch them again"):
        load_tokeniser(folder)


@pytest.mark.repeat
def test_gpt2s_own_files_give_the_ids_that_transformers_does():
    transformers = pytest.importorskip("transformers")
    folder = pretrained.fetch_gpt2()
    ours, theirs = load_tokeniser(folder), transformers.AutoTokenizer.from_pretrained(folder)
    assert len(ours) == len(theirs) == 50_257
    dice, letters = Random(0), sorted(set("".join(AWKWARD))) + [" ", "'", "\n"] * 20
    texts = [*AWKWARD, datasets.prose("en"), datasets.prose("ja")]
    texts += ["".join(dice.choices(letters, k=30)) for _ in range(500)]
    texts.append("".join(dice.choices("etaoinshr", k=20_000)))
    for text in texts:
        encoded = ours.encode(text)
        assert encoded == theirs.encode(text), text[:100]
        assert ours.decode(encoded) == text
    cut_off = ours.encode("a 🐈")[:-1]
    assert ours.decode(cut_off) == theirs.decode(cut_off) == "a \ufffd"
    # What chapter 20 quotes.
    assert [ours.encode(piece) for piece in ("!", " the", " gradient")] == [[0], [262], [31312]]
    assert [*ours.ranks][:3] == learn_merges(datasets.prose(), 3)
