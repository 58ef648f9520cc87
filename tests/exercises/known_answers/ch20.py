"""Known answers to chapter 20's exercises."""

write_tally = {
    "right": """
        def tally(words):
            return Counter(p for word in words for p in list(zip(word, word[1:])) * words[word])

        tally
    """,
    "pairs-miscounted: once": {"+= times": "+= 1"},
    "pairs-miscounted: apart": {"pairwise(word)": "zip(word[::2], word[1::2])"},
    "pairs-miscounted: short": {"pairwise(word)": "pairwise(word[:-1])"},
    "pairs-miscounted: replaced": {"+=": "="},
    "pairs-miscounted: joined": {"counts[pair]": "counts[pair[0] + pair[1]]"},
    "pairs-miscounted: once a word": {"pairwise(word)": "set(pairwise(word))"},
    "not-as-asked": {"return counts": "return dict(counts)"},
    "in-place": {"return counts": "words.clear()\nreturn counts"},
    "unexplained": {"+= times": "+= times + 1"},
}

write_merge = {
    "right": """
        def merge(word, pair):
            done = []
            for piece in word:
                if done and (done[-1], piece) == pair:
                    done[-1] += piece
                else:
                    done.append(piece)
            return tuple(done)

        merge
    """,
    "wrong-merge: no skip": {"i += 2": "i += 1"},
    "wrong-merge: last lost": {"len(word)": "len(word) - 1"},
    "wrong-merge: first only": {"i += 2": "return tuple(merged) + word[i + 2 :]"},
    "wrong-merge: by spelling": {
        "word[i : i + 2] == pair": "word[i + 1 :] and word[i] + word[i + 1] == pair[0] + pair[1]"
    },
    "wrong-merge: past the end": {
        "word[i : i + 2] == pair": "word[i] == pair[0] and word[i + 1] == pair[1]"
    },
    "wrong-merge: from the right": {
        "merged, i =": "word = word[::-1]\nmerged, i =",
        "== pair": "== pair[::-1]",
        "tuple(merged)": "tuple(merged[::-1])",
    },
    "not-as-asked": {"tuple(merged)": "merged"},
}

write_cut_words = {
    "right": r"""
        def cut(text):
            words = map(str.encode, re.findall(r" ?\w{1,16}| ?[^\w\s]{1,16}|\s", text))
            return [tuple(word[i : i + 1] for i in range(len(word))) for word in words]

        cut
    """,
    "letters-for-bytes: numbers": {"bytes([number])": "number"},
    "letters-for-bytes: zeros": {"[number]": "number"},
    "letters-for-bytes: letters": {"bytes([number]) for number in word.encode()": "word"},
    "letters-for-bytes: whole": {
        "bytes([number]) for number in word.encode()": "map(str.encode, word)"
    },
    "wrong-cut": {"word.encode": "word.strip().encode"},
    "not-as-asked": {"tuple": "list"},
    "guard-missing": {r"\w{1,16}": r"\w+"},
}

_BEST = "max(counts, key=lambda pair: (counts[pair], pair))"
write_learn_merges = {
    "right": """
        def learn(text, count):
            words, merges = dict(Counter(cut_words(text))), []
            counts = tally_pairs(words)
            for _ in range(count):
                most, best = max(((n, pair) for pair, n in counts.items()), default=(0, None))
                if not most:
                    break
                merges.append(best)
                for word in [w for w in words if best in zip(w, w[1:])]:
                    times, merged = words.pop(word), merge_pair(word, best)
                    words[merged] = times
                    counts.subtract(tally_pairs({word: times}))
                    counts.update(tally_pairs({merged: times}))
            return merges

        learn
    """,
    "pairs-miscounted: rarest": {_BEST: "max(counts, key=lambda pair: (-counts[pair], pair))"},
    "pairs-miscounted: distinct": {"cut_words(text)": "set(cut_words(text))"},
    "wrong-cut": {"cut_words(text)": "[sum(cut_words(text), ())]"},
    "not-as-asked: ties": {_BEST: "counts.most_common(1)[0][0]"},
    "not-as-asked: one more": {"< count": "<= count"},
    "stale-counts: none taken": {"counts -= tally_pairs(old)": "pass"},
    "stale-counts: none added": {"counts += tally_pairs(new)": "pass"},
    "stale-counts: words kept": {"words.pop(word)": "words[word]", "words.update(new)": "pass"},
    "stale-counts: both kept": {"words.pop(word)": "words[word]"},
    "stale-counts: runs out": {"counts and ": ""},
    "needless-work": {"counts -= tally_pairs(old)": "counts = tally_pairs(words)"},
}

_EARLIEST = "min(known, key=ranks.get)"
write_apply_merges = {
    "right": """
        def apply(word, ranks):
            known = ranks.keys() & zip(word, word[1:])
            if not known:
                return word
            return apply(merge_pair(word, sorted(known, key=lambda p: ranks[p])[0]), ranks)

        apply
    """,
    "merge-order: rank 0": {"if pair in ranks": "if ranks.get(pair)"},
    "merge-order: once": {"while": "if"},
    "merge-order: leftmost": {_EARLIEST: "known[0]"},
    "merge-order: latest": {"min(": "max("},
    "merge-order: by spelling": {_EARLIEST: "min(known)"},
    "needless-work": {"in pairwise(word) if pair in ranks": "in ranks if pair in pairwise(word)"},
}

_JOINED = 'b"".join(self.pieces[token] for token in tokens).decode(errors="replace")'
write_tokeniser = {
    "right": """
        class Coder:
            def __init__(self, merges, pieces=None, cut=None):
                if any(str in map(type, pair) for pair in merges):
                    raise ValueError("No bytes.")
                self.cut = cut or cut_words
                self.pieces = pieces or [*(bytes([n]) for n in range(256)), *map(b"".join, merges)]
                self.order = dict(zip(merges, range(len(merges))))
                self.number = dict(zip(self.pieces, range(len(self))))

            def __len__(self):
                return len(self.pieces)

            def encode(self, text):
                text.encode()
                return [self.number[p] for w in self.cut(text) for p in apply_merges(w, self.order)]

            def decode(self, tokens):
                if any(token not in range(len(self)) for token in tokens):
                    raise ValueError("No such token.")
                return str(b"".join(map(self.pieces.__getitem__, tokens)), "utf-8", "replace")

        Coder
    """,
    "missing-attribute": {
        "self.ranks = {": "self.pieces = dict(enumerate(self.pieces))\nself.ranks = {"
    },
    "wrong-token: 255 bytes": {"range(256)": "range(255)"},
    "wrong-token: unjoined": {"[a + b for a, b in merges]": "merges"},
    "wrong-token: pieces": {"self.ids[piece]": "piece"},
    "wrong-token: nested": {"tokens += known[word]": "tokens.append(known[word])"},
    "wrong-token: no merges": {"apply_merges(word, self.ranks)": "word"},
    "merge-order": {"{pair: rank for rank, pair in enumerate(merges)}": "merges"},
    "wrong-token: own cut": {"self.cut(text)": "cut_words(text)"},
    "wrong-cut": {"self.cut(text)": "[sum(self.cut(text), ())] * bool(text)"},
    "letters-for-bytes: apart": {
        _JOINED: '"".join(self.pieces[t].decode(errors="replace") for t in tokens)'
    },
    "letters-for-bytes: apart and strict": {
        _JOINED: '"".join(self.pieces[t].decode() for t in tokens)'
    },
    "letters-for-bytes: strict": {'errors="replace"': ""},
    "letters-for-bytes: ignored": {'"replace"': '"ignore"'},
    "guard-missing": {"0 <= token": "token"},
}

write_gpt2_letters = {
    "right": {
        "return {chr(n): n for n in visible} | {chr(256 + i): n for i, n in enumerate(hidden)}": (
            "return dict(zip(map(chr, visible + list(range(256, 324))), visible + hidden))"
        )
    },
    "not-as-asked": {"chr(n): n for": "n: chr(n) for"},
    "wrong-spelling: moved up": {"256 + i": "256 + n"},
    "wrong-spelling: one short": {"range(33, 127)": "range(33, 126)"},
    "wrong-spelling: too many": {"for n in visible}": "for n in range(256)}"},
    "guard-missing": {"{*pieces} != made | marks or ": ""},
}

apply_with_a_heap = {
    "right": """
        def fast(word, ranks):
            text, ends = word[0][:0].join(word), {}
            for piece in word:
                start = next(reversed(ends.values()), 0)
                ends[start] = start + len(piece)
            starts, heap = {end: start for start, end in ends.items()}, []

            def offer(cut):
                if cut in starts and cut in ends:
                    a, z = starts[cut], ends[cut]
                    if (text[a:cut], text[cut:z]) in ranks:
                        heapq.heappush(heap, (ranks[text[a:cut], text[cut:z]], a, cut, z))

            for cut in ends:
                offer(cut)
            while heap:
                _, a, cut, z = heapq.heappop(heap)
                if ends.get(a) == cut and ends.get(cut) == z:
                    del starts[cut], ends[cut]
                    ends[a], starts[z] = z, a
                    offer(a)
                    offer(z)
            return tuple(text[a:z] for a, z in ends.items())

        fast
    """,
    "merge-order": {"(ranks[pair], i, pair)": "(-ranks[pair], i, pair)"},
    "merge-order: none before": {"offer(before[i])": "pass"},
    "merge-order: none after": {"offer(before[i])": "offer(before[i])\ncontinue"},
    "needless-work": {"offer(before[i])": "[offer(k) for k in range(len(word)) if pieces[k]]"},
}

_HARMLESS = {
    "write_merge": {"a pair has two halves": ["pair[-1]"]},
    "write_tokeniser": {
        "tokens that are a list already": ["tokens = tokens", "without tokens = list(tokens)"],
        "merges that are a list already": ["merges = merges", "without merges = list(merges)"],
        "both halves are of one kind": ["isinstance(pair["],
        "only the words of an error differ": ["strays := [self", "strays := [tokens", "(half :="],
        "there is a token for each piece": ["len(self.ids)"],
        "a word may be merged each time that it comes": [" not in known", "if word not in "],
    },
    "write_gpt2_letters": {
        "a dict has no order to keep": [
            "*range(33, 127), *range(174",
            "[*range(161",
            "} | {chr(n)",
        ],
        "the dict is the same": ["range(174, 257)", "range(255)"],
    },
    "apply_with_a_heap": {
        "a pair has two halves": ["pair[-1]"],
        "the heap sorts what it is offered": ["moved offer(i)"],
        "a link past the end is never followed": ["range(-2,", "range(-1, len(pieces))"],
        "`after[i]` has just been set to `after[j]`": ["before[after[i]]"],
    },
}
