"""Which language to speak, and the gettext catalogues in `locale/` that hold its messages.

Write `_("text {name}").format(name=...)`. Mark a message that is stored now and shown later with
`N_`, and pass it through `_` when it is shown.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "ja")
LOCALE = Path(__file__).parent / "locale"

_chosen: ContextVar[str | None] = ContextVar("language", default=None)


def language() -> str:
    """Return the language that `speaking`, MICROGRAD_EDU_LANG or the running notebook asks for."""
    # Jupyter Server gives each kernel the path of its notebook in JPY_SESSION_NAME.
    lang = (
        _chosen.get()
        or os.environ.get("MICROGRAD_EDU_LANG")
        or _notebook_language(os.environ.get("JPY_SESSION_NAME", ""))
    )
    if lang not in LANGUAGES:
        raise ValueError(f"No edition in {lang!r}. Set MICROGRAD_EDU_LANG to one of {LANGUAGES}.")
    return lang


@contextmanager
def speaking(lang: str) -> Iterator[None]:
    """Use `lang` inside a `with` block."""
    token = _chosen.set(lang)
    try:
        yield
    finally:
        _chosen.reset(token)


def _(message: str) -> str:
    """Translate `message`."""
    lang = language()
    return message if lang == "en" else catalogue(lang).get(message, message)


def N_(message: str) -> str:
    """Mark `message` for translation, and return it unchanged."""
    return message


@cache
def catalogue(lang: str) -> dict[str, str]:
    """Return every translated message. The .po files are read as they are: nothing to compile."""
    from babel.messages.pofile import read_po

    messages = {}
    for path in sorted((LOCALE / lang).glob("*.po")):
        with path.open("rb") as file:
            for entry in read_po(file):
                if entry.id and entry.string and not entry.fuzzy:
                    messages[str(entry.id)] = str(entry.string)
    return messages


@cache
def _notebook_language(path: str) -> str:
    try:
        lang = json.loads(Path(path).read_bytes())["metadata"]["micrograd_edu"]["lang"]
    except (OSError, ValueError, LookupError, TypeError):  # not a notebook, or not one of ours
        return "en"
    return str(lang) if lang in LANGUAGES else "en"
