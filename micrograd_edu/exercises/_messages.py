"""What every exercise says, whatever its subject."""

from collections.abc import Sequence
from traceback import FrameSummary

from micrograd_edu.i18n import N_, _

HEADINGS = {
    "not attempted": N_("Not attempted yet."),
    "wrong": N_("Not yet right."),
    "crashed": N_("Your code did not finish."),
    "right": N_("Right."),
}
_LEVELS = (N_("Easy"), N_("Medium"), N_("Hard"))


def effort(difficulty: int, minutes: int) -> str:
    level = _(_LEVELS[difficulty - 1])
    return _("{level}, about {minutes} min").format(level=level, minutes=minutes)


def not_attempted(name: str) -> str:
    return _(
        "Complete the cell and run it again. For help, run `ex.{name}.hint()` "
        "or `ex.{name}.solution()` in a new cell."
    ).format(name=name)


def hints(name: str, texts: Sequence[str], shown: int) -> str:
    lines = [
        _("Hint {number} of {count}: {text}").format(number=i, count=len(texts), text=_(text))
        for i, text in enumerate(texts[:shown], 1)
    ]
    if shown < len(texts):
        return "\n".join([*lines, _("Run this again for the next hint.")])
    return "\n".join([*lines, _("`ex.{name}.solution()` shows an answer.").format(name=name)])


def crashed(error: BaseException, frame: FrameSummary) -> str:
    return _("Line {number}, `{line}`, raised {error}").format(
        number=frame.lineno, line=frame.line or frame.name, error=_describe(error)
    )


def endless(frame: FrameSummary | None) -> str:
    if frame is None:
        return _("The check ran for too long, and was stopped. Does a loop never end?")
    return _(
        "It ran for too long, and was stopped at line {number}, `{line}`. Does a loop never end?"
    ).format(number=frame.lineno, line=frame.line or frame.name)


def unusable(error: BaseException) -> str:
    return _(
        "The check could not use this answer ({error}). Keep the names and arguments that the "
        "cell came with, and see that each function returns its result."
    ).format(error=_describe(error))


def not_a_number(got: object) -> str:
    return _("The check needs a plain number here, and got a `{kind}`.").format(
        kind=type(got).__name__
    )


def nothing_returned() -> str:
    return _(
        "The check needs a result, and got `None`. If a function gave it, is `return` missing?"
    )


def _describe(error: BaseException) -> str:
    headline = f"{type(error).__name__}: {error}".removesuffix(": ")
    return "\n".join([headline, *getattr(error, "__notes__", ())])
