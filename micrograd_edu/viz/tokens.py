"""`show_tokens`: a text cut into coloured tokens. Used from chapter 20 on."""

from dataclasses import dataclass
from html import escape
from itertools import cycle
from typing import Any

from micrograd_edu.runtime.i18n import _
from micrograd_edu.viz import style
from micrograd_edu.viz.letters import labels_of

_MOST_LETTERS = 2000
# Faint enough for the theme's own text colour, light or dark, to be read on them.
_WASHES = tuple(f"{colour}38" for colour in (style.DATA, style.SERIES[4], style.POSITIVE))


def show_tokens(tokeniser: Any, text: str) -> "TokenStrip":
    """Show the pieces into which `tokeniser` cuts `text`, each above its token."""
    if len(text) > _MOST_LETTERS:
        message = _("That is too much to show. Pass a part of it, such as text[:{most}].")
        raise ValueError(message.format(most=_MOST_LETTERS))
    tokens = [*map(int, tokeniser.encode(text))]
    return TokenStrip(tokens, [spelling(tokeniser.pieces[token]) for token in tokens])


def spelling(piece: bytes) -> str:
    """Write a piece so that all of it shows: spaces, control characters and parts of letters."""
    return "".join(labels_of(piece.decode(errors="backslashreplace")))


@dataclass(repr=False)
class TokenStrip:
    """Tokens and their spellings, as an output of a cell or as a panel of a widget."""

    tokens: list[int]
    spellings: list[str]

    def __repr__(self) -> str:
        return f"{len(self.tokens)} tokens: {'|'.join(self.spellings)}"

    def _chips(self) -> list[tuple[str, int, str]]:
        return [*zip(self.spellings, self.tokens, cycle(_WASHES))]

    def for_browser(self) -> dict[str, Any]:
        return {"kind": "tokens", "chips": self._chips()}

    def _repr_html_(self) -> str:
        chips = "".join(
            '<span style="display:inline-block;margin:2px 1px;text-align:center">'
            f'<span style="display:block;padding:2px 4px;border-radius:4px;font-family:monospace;'
            f'font-size:15px;background-color:{wash}">{escape(text)}</span>'
            f'<span style="font-size:10px;padding:0 2px">{token}</span></span>'
            for text, token, wash in self._chips()
        )
        return f'<div class="tex2jax_ignore mathjax_ignore">{chips}</div>'
