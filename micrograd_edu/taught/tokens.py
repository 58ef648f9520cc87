"""Byte-pair encoding: from text to tokens, and back."""

import heapq
import json
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path


def tally_pairs(words):
    counts = Counter()
    for word, times in words.items():
        for pair in pairwise(word):
            counts[pair] += times
    return counts


def merge_pair(word, pair):
    merged, i = [], 0
    while i < len(word):
        if word[i : i + 2] == pair:
            merged.append(pair[0] + pair[1])
            i += 2
        else:
            merged.append(word[i])
            i += 1
    return tuple(merged)


def cut_words(text):
    for word in re.findall(r" ?\w{1,16}| ?[^\w\s]{1,16}|\s", text):
        yield tuple(bytes([number]) for number in word.encode())


def learn_merges(text, count):
    words = Counter(cut_words(text))
    counts, merges = tally_pairs(words), []
    while counts and len(merges) < count:
        best = max(counts, key=lambda pair: (counts[pair], pair))
        merges.append(best)
        old = {word: times for word, times in words.items() if best in pairwise(word)}
        new = {merge_pair(word, best): words.pop(word) for word in old}
        words.update(new)
        counts += tally_pairs(new)
        counts -= tally_pairs(old)  # this also drops the pairs that reach 0
    return merges


def apply_merges(word, ranks):
    pieces, waiting = [*word, None], []  # the None is also at place -1, so it marks both ends
    after = {i: i + 1 for i in range(-1, len(word))}
    before = {j: i for i, j in after.items()}

    def offer(i):
        if (pair := (pieces[i], pieces[after[i]])) in ranks:
            heapq.heappush(waiting, (ranks[pair], i, pair))

    for i in range(len(word)):
        offer(i)
    while waiting:
        _rank, i, pair = heapq.heappop(waiting)
        j = after[i]
        if (pieces[i], pieces[j]) == pair:  # unless another merge has taken one of the two
            pieces[i], pieces[j] = pair[0] + pair[1], None
            after[i], before[after[j]] = after[j], i
            offer(before[i])
            offer(i)
    return tuple(piece for piece in pieces if piece is not None)


class Tokeniser:
    def __init__(self, merges, pieces=None, cut=None):
        merges = list(merges)
        if not all(isinstance(pair[0], bytes) for pair in merges):
            raise ValueError("Merges are pairs of bytes, as learn_merges gives, and not of text.")
        self.cut = cut or cut_words
        self.pieces = pieces or [bytes([n]) for n in range(256)] + [a + b for a, b in merges]
        self.ids = {piece: token for token, piece in enumerate(self.pieces)}
        self.ranks = {pair: rank for rank, pair in enumerate(merges)}

    def __len__(self):
        return len(self.pieces)

    def encode(self, text):
        if half := re.search(r"[\ud800-\udfff]", text):
            raise ValueError(f"{half[0]!r} is half a letter, and has no bytes. Remove it.")
        tokens, known = [], {}
        for word in self.cut(text):
            if word not in known:
                known[word] = [self.ids[piece] for piece in apply_merges(word, self.ranks)]
            tokens += known[word]
        return tokens

    def decode(self, tokens):
        tokens = list(tokens)
        if strays := [token for token in tokens if not 0 <= token < len(self)]:
            raise ValueError(f"This tokeniser has {len(self)} tokens, and no {strays[0]}.")
        return b"".join(self.pieces[token] for token in tokens).decode(errors="replace")


def gpt2_letters():
    visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
    hidden = [number for number in range(256) if number not in visible]
    return {chr(n): n for n in visible} | {chr(256 + i): n for i, n in enumerate(hidden)}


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
        raise ValueError(f"{cause} ({error}). Check the path, or fetch them again.") from None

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
