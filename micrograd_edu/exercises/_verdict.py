"""How verdicts and hints look, in a notebook and in a terminal."""

import re
from dataclasses import dataclass
from html import escape
from typing import Literal

from micrograd_edu.exercises._messages import HEADINGS
from micrograd_edu.i18n import _

Status = Literal["not attempted", "wrong", "crashed", "right"]

_MARKS = {
    "not attempted": ("○", "#8c959f"),
    "wrong": ("✗", "#d55e00"),
    "crashed": ("!", "#d55e00"),
    "right": ("✓", "#009e73"),
}


def _card(heading: str, text: str, colour: str) -> str:
    body = re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)).replace("\n", "<br>")
    return (
        f'<div style="border-left: 4px solid {colour}; padding: 6px 12px; line-height: 1.5">'
        f"<strong>{escape(heading)}</strong> {body}</div>"
    )


@dataclass(frozen=True, repr=False)
class Verdict:
    """The result of a check. `mistake` is the id of what went wrong, if anything did."""

    status: Status
    message: str
    mistake: str | None = None

    @property
    def ok(self) -> bool:
        return self.status == "right"

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return f"{self._heading()} {self.message}".strip()

    def _repr_html_(self) -> str:
        return _card(self._heading(), self.message, _MARKS[self.status][1])

    def _heading(self) -> str:
        return f"{_MARKS[self.status][0]} {_(HEADINGS[self.status])}"


@dataclass(frozen=True, repr=False)
class Note:
    """A few lines of help."""

    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return _card("", self.text, "#56b4e9")
