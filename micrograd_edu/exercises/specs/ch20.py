"""Exercises of chapter 20: byte-pair encoding, from counting pairs to GPT-2's files."""

# In a stub, names such as `cut_words` mean the engine's pieces.
# ruff: noqa: B007, F821
# mypy: disable-error-code="name-defined"

import json
import re
from collections import Counter, UserDict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise, product
from pathlib import Path
from random import Random
from typing import Any, ClassVar

from micrograd_edu.checking import Spec, Wrong, cell
from micrograd_edu.checking.comparing import returned
from micrograd_edu.checking.guards import guard_missing, judge_guards
from micrograd_edu.checking.rebinding import rebound
from micrograd_edu.checking.untouched import same_code
from micrograd_edu.mistakes import Mistake
from micrograd_edu.runtime.i18n import N_, _
from micrograd_edu.taught import tokens as ours

Slip = tuple[Mistake, Any, str]  # what it is, the result that it leads to, and why
Trial = tuple[str, Any, Any, Iterable[Slip]]  # a call, what it gave, and what it should give


def _facts(call: str, got: Any, want: Any) -> str:
    """Say how `got` differs from `want`, or return "" if it does not."""
    if not isinstance(returned(got), type(want)):
        message = _("`{call}` should give a `{want}`, and gives a `{got}`.")
        message = message.format(call=call, want=type(want).__name__, got=type(got).__name__)
        raise Wrong(Mistake.NOT_AS_ASKED, message)
    facts = _("`{call}` gives `{got}`, and should give `{want}`.")
    return "" if got == want else facts.format(call=call, got=repr(got), want=repr(want))


def _judge(trials: Iterable[Trial]) -> None:
    """Report the first trial that fails, and name a slip if it alone fits all the trials so far."""
    suspects = None
    for call, got, want, slips in trials:
        facts = _facts(call, got, want)
        fitting = {(mistake, why) for mistake, result, why in slips if result == got}
        suspects = fitting if suspects is None else suspects & fitting
        if facts and len(suspects) == 1:
            ((mistake, why),) = suspects
            raise Wrong(mistake, facts, why)
        if facts:
            raise Wrong(Mistake.UNEXPLAINED, facts)


def _compare(call: str, got: Any, want: Any, *slips: Slip) -> None:
    _judge([(call, got, want, slips)])


def _bytes_of(text: str) -> tuple[bytes, ...]:
    return tuple(bytes([number]) for number in text.encode())


class WriteTally(Spec):
    difficulty, minutes = 1, 4
    builds = ("tally_pairs",)
    hints = (
        N_("`words.items()` gives each word with the number of times that it occurs."),
        N_("For each `pair` in `pairwise(word)`, add that number to `counts[pair]`."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        _judge(self._trials(answer))

    def _trials(self, answer: Any) -> Iterator[Trial]:
        trials: list[dict[Any, int]] = [
            {tuple("ants"): 1},
            {tuple("ant"): 3},
            {tuple("an"): 2, tuple("tan"): 5},
            {tuple("nana"): 3},
            {tuple("aaa"): 2},
            {(b"an", b"t"): 2, (b"a",): 7, (b"a", b"nt"): 3},
            {},
        ]
        for words in trials:
            call, given, want = f"my_tally({words})", dict(words), ours.tally_pairs(words)
            yield call, answer(given), want, self._slips(words, want)
            if given != words:
                raise Wrong(Mistake.IN_PLACE, _("Leave `words` as it is. The caller needs it."))

    def _slips(self, words: dict[Any, int], right: Counter[Any]) -> list[Slip]:
        def tally(pairs_in: Any) -> Counter[Any]:
            return Counter(p for word, n in words.items() for p in [*pairs_in(word)] * n)

        once = _("Each word is counted once. Add the number of times that it occurs, and not 1.")
        apart = _("Neighbouring pairs overlap: a piece ends one pair, and begins the next.")
        short = _("The last pair of the word is left out. Three pieces make two pairs.")
        last = _("A later count replaces an earlier one. Add to it, with `+=`.")
        joined = _("Keep each pair as a tuple. Once joined, it no longer says where the cut was.")
        again = _("A pair that comes twice in one word counts twice.")
        miscounts = [
            (Counter(pair for word in words for pair in pairwise(word)), once),
            (tally(lambda word: zip(word[::2], word[1::2])), apart),
            (tally(lambda word: pairwise(word[:-1])), short),
            ({pair: n for word, n in words.items() for pair in pairwise(word)}, last),
            ({a + b: n for (a, b), n in right.items()}, joined),
            (tally(lambda word: set(pairwise(word))), again),
        ]
        return [(Mistake.PAIRS_MISCOUNTED, result, why) for result, why in miscounts]

    @cell
    def stub(self):
        def my_tally(words):
            raise NotImplementedError

        return my_tally


class WriteMerge(Spec):
    difficulty, minutes = 2, 6
    builds = ("merge_pair",)
    hints = (
        N_("Walk along the word with a `while` loop and an index, so that you can take two steps."),
        N_("`word[i : i + 2] == pair` is safe even at the last piece, where the slice is shorter."),
        N_("On a match, append `pair[0] + pair[1]` and move on by 2. Otherwise move on by 1."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        _judge(self._trials(answer))

    def _trials(self, answer: Any) -> Iterator[Trial]:
        trials = [
            (tuple("bands"), ("a", "n")),
            (tuple("anoan"), ("a", "n")),
            (tuple("nab"), ("a", "n")),
            (tuple("aaa"), ("a", "a")),
            (tuple("aaaa"), ("a", "a")),
            (("a", "nd", "an", "d"), ("an", "d")),
            (tuple("abb"), ("a", "b")),
            (tuple("aaba"), ("a", "b")),
            (tuple("acdb"), ("a", "b")),
            ((b"\xc3", b"\xa9", b"!"), (b"\xc3", b"\xa9")),
            (("a",), ("a", "a")),
        ]
        for word, pair in trials:
            call, want = f"my_merge({word}, {pair})", ours.merge_pair(word, pair)
            try:
                got = answer(word, pair)
            except IndexError:
                if word[-1] != pair[0]:
                    raise
                message = _(
                    "`{call}` raises an `IndexError`. That word ends with the first half of the "
                    "pair, and there is no piece after it to look at."
                )
                raise Wrong(Mistake.WRONG_MERGE, message.format(call=call)) from None
            yield call, got, want, self._slips(word, pair, want)

    def _slips(self, word: Any, pair: Any, right: Any) -> list[Slip]:
        joined, places = pair[0] + pair[1], [i for i, p in enumerate(pairwise(word)) if p == pair]
        alike = [i for i, (a, b) in enumerate(pairwise(word)) if a + b == joined]
        first = places[0] if places else len(word)

        def merged(at: Iterable[int], skips: bool = True) -> tuple[Any, ...]:
            starts = set(at)
            kept = [i for i in range(len(word)) if i in starts or not (skips and i - 1 in starts)]
            return tuple(joined if i in starts else word[i] for i in kept)

        twice = _("A piece is used twice. After a merge, step past both halves.")
        lost = _("The last piece is lost. It begins no pair, but still belongs to the word.")
        once = _("Only the first match is merged. Go on to the end of the word.")
        spelt = _("Compare the two pieces, and not their joined text: the cut has to match too.")
        backwards = _("Where matches overlap, the one on the left wins. Work from the left.")
        slips = [
            (merged(places, skips=False), twice),
            (merged(places), twice),
            (right[:-1] if right[-1] == word[-1] else right, lost),
            (merged([first]), once),
            (right if alike == places else merged(alike), spelt),
            (merged(places[::-2]) if pair[0] == pair[1] else right, backwards),
        ]
        return [(Mistake.WRONG_MERGE, result, why) for result, why in slips]

    @cell
    def stub(self):
        def my_merge(word, pair):
            raise NotImplementedError

        return my_merge


class WriteCutWords(Spec):
    difficulty, minutes = 1, 3
    builds = ("cut_words",)
    hints = (
        N_("A loop over `word.encode()` gives numbers from 0 to 255."),
        N_("`bytes([number])` is the one byte with that number. Mind the square brackets."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        numbers = _("These are numbers, and `+` would add them up. Make each into `bytes` again.")
        letters = _("These are still letters. Take the bytes of the word, with `encode()`.")
        whole = _("A letter may take several bytes, and each of them is a piece of its own.")
        spaces = _("A space belongs to the word after it. Without it, the text cannot come back.")
        for text in "on", "né", "a b":
            words = [b"".join(word).decode() for word in ours.cut_words(text)]
            got = [*returned(answer(text))]
            if got == [tuple(map(bytes, word.encode())) for word in words]:
                message = _("`bytes(3)` is three zeros. The byte number 3 is `bytes([3])`.")
                raise Wrong(Mistake.LETTERS_FOR_BYTES, message)
            for word in got[:1]:
                _compare(f"next(my_cut({text!r}))", word, word if type(word) is tuple else ())
            _compare(
                f"list(my_cut({text!r}))",
                got,
                [*map(_bytes_of, words)],
                (Mistake.LETTERS_FOR_BYTES, [tuple(word.encode()) for word in words], numbers),
                (Mistake.LETTERS_FOR_BYTES, [*map(tuple, words)], letters),
                (Mistake.LETTERS_FOR_BYTES, [tuple(map(str.encode, w)) for w in words], whole),
                (Mistake.WRONG_CUT, [*map(_bytes_of, text.split())], spaces),
            )
        text = f"It's  x_1,\r\n\t猫 🐈 {'o' * 17} {'!' * 17}"
        if [*answer(text)] != [*ours.cut_words(text)]:
            raise guard_missing(f"my_cut({text!r})")

    @cell
    def stub(self):
        def my_cut(text):
            for word in re.findall(r" ?\w{1,16}| ?[^\w\s]{1,16}|\s", text):
                yield ...  # the pieces of `word`, as a tuple

        return my_cut


def _learned(text: str, count: int, slip: str) -> list[Any]:
    """Return the merges that a learner gets who makes this `slip`."""
    words = Counter([_bytes_of(text)] if slip == "uncut" else ours.cut_words(text))
    words = Counter(set(words)) if slip == "distinct" else words
    counts, merges = ours.tally_pairs(words), list[Any]()
    while counts and len(merges) < count:
        most = (min if slip == "rarest" else max)(counts.values())
        tied = [pair for pair in counts if counts[pair] == most]
        best = {"first": tied[0], "least": min(tied)}.get(slip, max(tied))
        merges.append(best)
        old = {word: times for word, times in words.items() if best in pairwise(word)}
        new = {ours.merge_pair(word, best): times for word, times in old.items()}
        if slip == "both kept":
            words.update(new)
        elif slip != "words kept":
            words = Counter({word: n for word, n in words.items() if word not in old} | new)
        counts += ours.tally_pairs({} if slip in ("none added", "best dropped") else new)
        counts -= ours.tally_pairs({} if slip in ("none taken", "best dropped") else old)
        if slip == "best dropped":
            del counts[best]
    return merges


class WriteLearnMerges(Spec):
    difficulty, minutes = 3, 12
    builds = ("learn_merges",)
    hints = (
        N_("`max(counts, key=lambda pair: (counts[pair], pair))` settles ties as asked."),
        N_("Put the words with `best in pairwise(word)` in a dict, and then merge each of them."),
        N_("Swap them in `words`. Add the tally of the new ones, and subtract that of the old."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        trials = [
            ("to to to and band", 1),
            ("an an an and and to to,", 4),
            ("cd,ef,ab", 1),
            ("banana band nab nab and ééé aaaa", 12),
            ("an", 0),
        ]
        _judge(
            (f"my_learn{case}", answer(*case), ours.learn_merges(*case), self._slips(*case))
            for case in trials
        )
        self._runs_out(answer)
        self._counts_once(answer)

    def _slips(self, text: str, count: int) -> Iterator[Slip]:
        tie = _("Of pairs with equal counts, take the greatest: compare `(count, pair)`.")
        unseen = _("The pairs that a merge creates are never counted. Tally the merged words.")
        slips = {
            "rarest": (Mistake.PAIRS_MISCOUNTED, _("That is the rarest pair. Take the commonest.")),
            "distinct": (
                Mistake.PAIRS_MISCOUNTED,
                _("Each word counts only once. Keep the number of times that it occurs."),
            ),
            "uncut": (Mistake.WRONG_CUT, _("A pair spans two words. Start from `cut_words`.")),
            "first": (Mistake.NOT_AS_ASKED, tie),
            "least": (Mistake.NOT_AS_ASKED, tie),
            "none taken": (
                Mistake.STALE_COUNTS,
                _("Pairs that a merge has used up are still counted. Subtract the old tally."),
            ),
            "none added": (Mistake.STALE_COUNTS, unseen),
            "best dropped": (Mistake.STALE_COUNTS, unseen),
            "words kept": (
                Mistake.STALE_COUNTS,
                _("The counts change, but `words` does not. Put the merged words in it."),
            ),
            "both kept": (
                Mistake.STALE_COUNTS,
                _("A merged word is still there in its old form too. Take that one out."),
            ),
        }
        extra = _("The pairs are right, but there should be `count` of them.")
        yield from ((mistake, _learned(text, count, s), why) for s, (mistake, why) in slips.items())
        yield from ((Mistake.NOT_AS_ASKED, _learned(text, count + n, ""), extra) for n in (-1, 1))

    def _runs_out(self, answer: Any) -> None:
        for text in "ant", "":
            with suppress(ValueError, IndexError):
                if answer(text, 5) == ours.learn_merges(text, 5):
                    continue
            message = _(
                "`my_learn({text!r}, 5)` runs out of pairs. It should then stop, and return the "
                "merges that it has. A pair with a count of 0 is no pair."
            )
            raise Wrong(Mistake.STALE_COUNTS, message.format(text=text))

    def _counts_once(self, answer: Any) -> None:
        tallied: list[Any] = []

        def watched(words: Any) -> Any:
            tallied.extend(words)
            return ours.tally_pairs(words)

        text = "".join(f"{a}{b}\n" for a, b in product("abcdef", "uvwxyz"))
        rebound(answer, tally_pairs=watched)(text, 20)
        if len(tallied) > 10 * 36:
            message = _(
                "The merges are right, but all the words are tallied again after each. On a long "
                "text that takes minutes. Tally only the words that the merge changes."
            )
            raise Wrong(Mistake.NEEDLESS_WORK, message)

    @cell
    def stub(self):
        def my_learn(text, count):
            raise NotImplementedError

        return my_learn


class _Ranks(UserDict[Any, int]):
    """The ranks of some merges, which count how often they are looked at."""

    def __init__(self, merges: Iterable[Any]) -> None:
        super().__init__({pair: rank for rank, pair in enumerate(merges)})
        self.looks = 0

    def __contains__(self, pair: object) -> bool:
        self.looks += 1
        return pair in self.data

    def __getitem__(self, pair: Any) -> int:
        self.looks += 1
        return self.data[pair]

    def __iter__(self) -> Iterator[Any]:
        self.looks += len(self.data)
        return iter(self.data)


def _replayed(word: Any, ranks: dict[Any, int], choose: Any, rounds: int = 99) -> Any:
    """Return `word` after some `rounds` of merging the known pair that `choose` picks."""
    while rounds and (known := [pair for pair in pairwise(word) if pair in ranks]):
        word, rounds = ours.merge_pair(word, choose(known)), rounds - 1
    return word


class WriteApplyMerges(Spec):
    difficulty, minutes = 2, 6
    builds = ("apply_merges",)
    hints: ClassVar[tuple[str, ...]] = (
        N_("List the word's pairs that are in `ranks`. If there are none, the word is finished."),
        N_("`min(pairs, key=ranks.get)` is the one learned first. Merge it, and look again."),
    )

    def _trials(self, answer: Any) -> Iterator[Trial]:
        trials = {
            "toy": "o y",
            "stay": "a y,s t",
            "ant": "a n,n t",
            "cab": "c a,a b",
            "ban": "a n,b a",
            "bands": "a n,an d,b an",
            "stop": "s t,t o",
            "abcd": "c d,a b,ab cd",
            "dcba": "d c,b a,dc ba",
            "aaaaa": "a a,aa a",
            "banana": "a n,an a,b an,ban ana",
            "abcde": "b c,bc d,a bcd,abcd e",
            "abc": "a b,b c,ab c,c a",
            "bca": "c a,b c",
            "x": "a n",
        }
        for letters, merges in trials.items():
            word, ranks = tuple(letters), _Ranks(tuple(m.split()) for m in merges.split(",")).data
            call, want = f"my_apply({word}, {ranks})", ours.apply_merges(word, ranks)
            yield call, answer(word, dict(ranks)), want, self._slips(word, ranks)

    def judge(self, answer: Any, engine: Any) -> None:
        _judge(self._trials(answer))
        many = _Ranks(product(_bytes_of("abcdefghijklmnopqrstuvwxyz"), repeat=2))
        _compare("my_apply(word, ranks)", answer(_bytes_of("bab"), many), (b"b", b"ab"))
        if many.looks >= len(many):
            message = _(
                "The pieces are right, but every merge is tried on the word. GPT-2 has 50,000, "
                "and a word has only a few pairs. Look those up in `ranks`."
            )
            raise Wrong(Mistake.NEEDLESS_WORK, message)

    def _slips(self, word: Any, ranks: dict[Any, int]) -> list[Slip]:
        def earliest(known: Any) -> Any:
            return min(known, key=ranks.__getitem__)

        zero = _("The merge of rank 0 is skipped. As a condition, 0 is false: test with `in`.")
        once = _("It stops too soon. A merge makes new pairs, so go on until none is in `ranks`.")
        left = _("Pairs are merged from left to right. The one with the lowest rank goes first.")
        late = _("The highest rank goes first. Rank 0 was learned first, so take the lowest.")
        spelt = _("The pairs are compared by their spelling. Compare their ranks, with `key=`.")
        old = {pair: rank for pair, rank in ranks.items() if pair in pairwise(word)}
        results = [
            (_replayed(word, {p: rank for p, rank in ranks.items() if rank}, earliest), zero),
            (_replayed(word, ranks, earliest, rounds=1), once),
            (_replayed(word, old, earliest), once),
            (_replayed(word, ranks, lambda known: known[0]), left),
            (_replayed(word, ranks, lambda known: max(known, key=ranks.__getitem__)), late),
            (_replayed(word, ranks, min), spelt),
        ]
        return [(Mistake.MERGE_ORDER, result, why) for result, why in results]

    @cell
    def stub(self):
        def my_apply(word, ranks):
            raise NotImplementedError

        return my_apply

    @cell
    def solution(self):
        def my_apply(word, ranks):
            while known := [pair for pair in pairwise(word) if pair in ranks]:
                word = merge_pair(word, min(known, key=ranks.get))
            return word

        return my_apply


class WriteTokeniser(Spec):
    difficulty, minutes = 2, 10
    builds = ("Tokeniser",)
    merges = [(b"a", b"n"), (b"n", b" "), (b"an", b"d"), (b"\xc3", b"\xa9"), (b"b", b"an")]
    merges += [(b"a", b"b")]  # first by the alphabet, and last by rank
    hints = (
        N_("Make two dicts once, with `enumerate`: from piece to token, and from pair to rank."),
        N_("To encode, pass each word of `self.cut(text)` through `apply_merges`, and look up."),
        N_('To decode, join all the pieces with `b"".join` first, and then `decode` them once.'),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        tokeniser, right = answer(list(self.merges)), ours.Tokeniser(self.merges)
        self._check_pieces(tokeniser, right.pieces)
        _compare("len(tokeniser)", len(tokeniser), len(right))
        try:
            for text in "band", "in bands é", "an an an", "aban", "":
                self._encodes(tokeniser, right, text)
        except (TypeError, AttributeError):
            rebound(answer, apply_merges=self._apply_with_a_dict)(list(self.merges)).encode(text)
            raise
        self._decodes(tokeniser)
        pieces = [b"b", b"ab", b"a"]
        other = answer([(b"a", b"b")], list(pieces), lambda text: [_bytes_of(text[::-1])])
        with suppress(KeyError, IndexError, ValueError):
            if (other.encode("baa"), other.decode([1, 0]), len(other)) == ([2, 1], "abb", 3):
                judge_guards(
                    ValueError,
                    r"tokeniser.encode('\ud83d')",
                    "tokeniser.decode([-1])",
                    "tokeniser.decode([len(tokeniser)])",
                    "Tokeniser([(b'a', b'b'), ('a', 'n')])",
                    tokeniser=tokeniser,
                    Tokeniser=answer,
                )
                return
        message = _(
            "It works with the defaults, but not when `pieces` and `cut` are passed in. Take "
            "every token from its place in `self.pieces`, and every word from `self.cut`."
        )
        raise Wrong(Mistake.WRONG_TOKEN, message)

    def _apply_with_a_dict(self, word: Any, ranks: Any) -> Any:
        if ranks == self.merges:
            message = _(
                "`apply_merges` got the list of merges. It takes a dict from each pair to its rank."
            )
            raise Wrong(Mistake.MERGE_ORDER, message)
        return ours.apply_merges(word, ranks)

    def _check_pieces(self, tokeniser: Any, want: list[bytes]) -> None:
        got = getattr(tokeniser, "pieces", None)
        if not isinstance(got, list):
            message = _("Keep a list in `self.pieces`. The chapter looks for it by that name.")
            raise Wrong(Mistake.MISSING_ATTRIBUTE, message)
        if got[:256] != want[:256]:
            message = _("`pieces` should begin with all 256 bytes: `bytes([0])` to `bytes([255])`.")
            raise Wrong(Mistake.WRONG_TOKEN, message)
        unjoined = _("A piece is the two halves of a merge, joined with `+`.")
        slip = Mistake.WRONG_TOKEN, self.merges, unjoined
        _compare("tokeniser.pieces[256:]", got[256:], want[256:], slip)

    def _encodes(self, tokeniser: Any, right: Any, text: str) -> None:
        want, words = right.encode(text), [*ours.cut_words(text)]
        uncut = ours.Tokeniser(self.merges, cut=lambda text: [_bytes_of(text)])
        by_word = [right.encode(b"".join(word).decode()) for word in words]
        pieces = [right.pieces[token] for token in want]
        _compare(
            f"tokeniser.encode({text!r})",
            tokeniser.encode(text),
            want,
            (Mistake.WRONG_TOKEN, pieces, _("These are pieces. A token is a piece's number.")),
            (Mistake.WRONG_TOKEN, by_word, _("Return one flat list for all the words.")),
            (Mistake.WRONG_TOKEN, [*text.encode()], _("No merge is applied to the words.")),
            (Mistake.WRONG_CUT, uncut.encode(text), _("A piece spans two words. Cut them first.")),
        )

    def _decodes(self, tokeniser: Any) -> None:
        apart = _("Each piece is decoded alone, but a letter may span two. Join the bytes first.")
        dropped = _('Half a letter is dropped in silence. Show it, with `errors="replace"`.')
        trials = {(98, 258, 0): "band\0", (0xC3, 0xBC): "ü", (256, 0xC3): "an\ufffd", (): ""}
        for tokens, want in trials.items():
            call = f"tokeniser.decode({[*tokens]})"
            try:
                got = tokeniser.decode([*tokens])
            except UnicodeDecodeError:
                stops = _('A model may stop in the middle of a letter. Use `errors="replace"`.')
                facts = _("`{call}` raises a `UnicodeDecodeError`.").format(call=call)
                why = apart if want == "ü" else stops
                raise Wrong(Mistake.LETTERS_FOR_BYTES, facts, why) from None
            split = [(Mistake.LETTERS_FOR_BYTES, text, apart) for text in ("\ufffd\ufffd", "")]
            _compare(call, got, want, *split, (Mistake.LETTERS_FOR_BYTES, "an", dropped))

    @cell
    def stub(self):
        class MyTokeniser:
            def __init__(self, merges, pieces=None, cut=None):
                merges = list(merges)
                if not all(isinstance(pair[0], bytes) for pair in merges):
                    raise ValueError(
                        "Merges are pairs of bytes, as learn_merges gives, and not of text."
                    )
                self.cut = cut or cut_words
                self.pieces = pieces or ...

            def __len__(self):
                return len(self.pieces)

            def encode(self, text):
                if half := re.search(r"[\ud800-\udfff]", text):
                    raise ValueError(f"{half[0]!r} is half a letter, and has no bytes. Remove it.")
                raise NotImplementedError

            def decode(self, tokens):
                tokens = list(tokens)
                if strays := [token for token in tokens if not 0 <= token < len(self)]:
                    raise ValueError(f"This tokeniser has {len(self)} tokens, and no {strays[0]}.")
                raise NotImplementedError

        return MyTokeniser


class WriteGpt2Letters(Spec):
    difficulty, minutes = 2, 6
    builds = ("gpt2_letters", "load_tokeniser")
    hints = (
        N_("List the visible bytes first. The hidden ones are the rest of `range(256)`, in order."),
        N_("`enumerate(hidden)` counts them from 0. Number `i` is written as `chr(256 + i)`."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        letters, load = answer
        self._check_letters(returned(letters()))
        if not same_code(load, self.stub_answer.run()[1]):
            message = _(
                "`gpt2_letters` is right, but `load_tokeniser` has been changed. Here is the cell "
                "as it came, to copy it from:"
            )
            raise Wrong(Mistake.GUARD_MISSING, message)

    def _check_letters(self, got: Any) -> None:
        want = ours.gpt2_letters()
        if not isinstance(got, dict) or {(type(k), type(v)) for k, v in got.items()} != {
            (str, int)
        }:
            message = _("Return a dict from each letter to its byte's number, as in `'a': 97`.")
            raise Wrong(Mistake.NOT_AS_ASKED, message)
        if got.get(chr(256 + 127)) == 127:
            message = _(
                "A hidden byte is moved up by 256. That fits bytes 0 to 32, but 127 is the next "
                "hidden one, and gets the next letter, `chr(289)`. Count the hidden bytes."
            )
            raise Wrong(Mistake.WRONG_SPELLING, message)
        for letter, number in want.items():
            if got.get(letter) != number:
                message = _("Byte {number} is written as `chr({code})`, and yours has `{got}`.")
                found = [f"chr({ord(x[0])})" for x in got if x and got[x] == number]
                message = message.format(number=number, code=ord(letter), got=(*found, None)[0])
                if found and (got.get(chr(number)) == number) != (letter == chr(number)):
                    why = _("Check the ends of the three visible ranges. Both ends belong to each.")
                    raise Wrong(Mistake.WRONG_SPELLING, message, why)
                raise Wrong(Mistake.WRONG_SPELLING, message)
        if extra := [*got.keys() - want.keys()]:
            message = _("Each byte has one letter, 256 in all. `{letter!r}` is not among them.")
            raise Wrong(Mistake.WRONG_SPELLING, message.format(letter=min(extra)))

    @cell
    def stub(self):
        def gpt2_letters():
            raise NotImplementedError

        def load_tokeniser(folder):
            letters, folder = gpt2_letters(), Path(folder).expanduser()

            def piece(spelling):
                return bytes(letters[letter] for letter in spelling)

            try:
                ids = json.loads((folder / "vocab.json").read_bytes())
                pieces = [piece(spelling) for spelling in sorted(ids, key=ids.get)]
                lines = (folder / "merges.txt").read_text("utf-8-sig").splitlines()
                rows = [line.split() for line in lines if line and not line.startswith("#version")]
                merges = [(piece(left), piece(right)) for left, right in rows]
                made = {bytes([number]) for number in range(256)} | {a + b for a, b in merges}
                marks = {p for p in pieces if p not in made and re.fullmatch(rb"<.+>|\[.+\]", p)}
                if {*pieces} != made | marks or {*ids.values()} != {*range(len(ids))}:
                    raise ValueError("the two files do not list the same tokens")
            except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
                cause = f"{folder} has no whole vocab.json and merges.txt of GPT-2"
                raise ValueError(
                    f"{cause} ({error}). Check the path, or fetch them again."
                ) from None

            def cut(text):
                import regex  # unlike re, it tells the letters of every script from the numbers

                pattern = r"'(?:[stmd]|re|ve|ll)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
                parts = [text.encode()]
                for part in regex.split(rb"(\L<marks>)", *parts, marks=marks) if marks else parts:
                    if part in marks:  # such as <|endoftext|>, which is one token and is never cut
                        yield (part,)
                    else:
                        for word in regex.findall(pattern, part.decode()):
                            yield tuple(bytes([number]) for number in word.encode())

            return Tokeniser(merges, pieces, cut)

        return [gpt2_letters, load_tokeniser]


def _one_sided(word: Any, ranks: dict[Any, int], left: bool) -> Any:
    """Return `word` as merged by a heap that hears of a new pair only on the left, or the right."""
    pieces, pushed = [*word], [True] * len(word)  # for the pair that begins at each piece
    while heap := [
        (ranks[pair], i) for i, pair in enumerate(pairwise(pieces)) if pushed[i] and pair in ranks
    ]:
        i = min(heap)[1]
        pieces[i : i + 2], pushed[i : i + 2] = [pieces[i] + pieces[i + 1]], [not left]
        pushed[i - 1] = left  # at -1 this is the last piece, which begins no pair
    return tuple(pieces)


class ApplyWithAHeap(WriteApplyMerges):
    difficulty, minutes = 3, 20
    optional = True
    hints = (
        N_("Leave each piece at its first place, and keep two dicts: the place after, and before."),
        N_("Push `(rank, place, pair)` for each known pair. A merge makes two new pairs at most."),
        N_("A popped entry may be out of date. Skip it unless that pair still stands there."),
    )

    def judge(self, answer: Any, engine: Any) -> None:
        super().judge(answer, engine)
        dice = Random(0)
        learned = _Ranks(ours.learn_merges("".join(dice.choices("abc", k=300)), 25)).data
        for letters in ("".join(dice.choices("abc", k=length)) for length in range(4, 30)):
            pieces = _bytes_of(letters)
            want = ours.apply_merges(pieces, learned)
            _compare(f"my_fast_apply({pieces}, {learned})", answer(pieces, learned), want)
        word: Any = tuple(map(chr, range(256, 656)))
        ranks = _Ranks([*zip(word[::2], word[1::2])][::-1])
        _compare("my_apply(word, ranks)", answer(word, ranks), ours.apply_merges(word, ranks.data))
        if ranks.looks > 25 * len(word):
            message = _(
                "The pieces are right, but a word of {length} took {looks:,} looks at `ranks`. "
                "After a merge, look only at the two pairs beside it."
            )
            raise Wrong(Mistake.NEEDLESS_WORK, message.format(length=len(word), looks=ranks.looks))

    def _slips(self, word: Any, ranks: dict[Any, int]) -> list[Slip]:
        before = _(
            "The pair that a merged piece makes with the one before it is missed. Push that pair, "
            "and see that the link back jumps every gap."
        )
        after = _(
            "The pair that a merged piece makes with the one after it is missed. Push that pair, "
            "and see that the link forward jumps every gap."
        )
        return [
            *super()._slips(word, ranks),
            (Mistake.MERGE_ORDER, _one_sided(word, ranks, left=False), before),
            (Mistake.MERGE_ORDER, _one_sided(word, ranks, left=True), after),
        ]

    @cell
    def stub(self):
        def my_fast_apply(word, ranks):
            raise NotImplementedError

        return my_fast_apply
