"""Running the learner's engine, with ours standing in for what is missing or does not load."""

from collections.abc import Container
from contextlib import suppress
from types import SimpleNamespace

from micrograd_edu import source
from micrograd_edu.checking import Spec
from micrograd_edu.checking.failures import describe
from micrograd_edu.exercises.registry import building
from micrograd_edu.learner.engine import loaded
from micrograd_edu.learner.engine.pieces import Piece, choose
from micrograd_edu.learner.folder.records import Records, Standing
from micrograd_edu.runtime.i18n import _


def ours_before(spec: Spec) -> SimpleNamespace:
    """Return the course's own engine just before an exercise, whatever the learner wrote."""
    return loaded.run(choose(building(spec.chapter, spec), {}))


def run_what_runs(
    exercises: list[Spec],
    records: Records,
    lasting: dict[str, type] | None = None,
    without: Container[str] = (),
) -> tuple[list[Piece], SimpleNamespace, list[str]]:
    """Run the learner's engine, with ours for any answer that no longer loads, and say which."""
    standings = {id: s for id, s in records.standings().items() if id not in without}
    notices: list[str] = []
    while True:
        pieces = choose(exercises, standings)
        try:
            return pieces, loaded.run(pieces, lasting), notices
        except loaded.FAILURES as error:
            if not any(piece.theirs for piece in pieces):
                raise
            found = loaded.culprit(error)
            id = found[0].exercise.id if found else _suspect(exercises, standings)
            del standings[id]
            notices.append(_why_not(id, error))


def _why_not(id: str, error: BaseException) -> str:
    if isinstance(error, source.HasEffect):
        notice = _("Ours stands in for your answer to `{exercise}`. {remedy} Then check it again.")
        return notice.format(exercise=id, remedy=error)
    notice = _("Your answer to `{exercise}` no longer loads ({error}), so ours stands in.")
    return notice.format(exercise=id, error=describe(error))


def _suspect(exercises: list[Spec], standings: dict[str, Standing]) -> str:
    """Return the exercise without whose answer the engine loads, or else the last one answered."""
    answered = {p.exercise for p in choose(exercises, standings) if p.theirs}
    suspects = [exercise.id for exercise in reversed(exercises) if exercise in answered]
    for id in suspects:
        with suppress(*loaded.FAILURES):
            loaded.run(choose(exercises, {**standings, id: Standing()}))
            return id
    return suspects[0]


def blame(error: BaseException, *, ours_works: bool = False) -> str | None:
    """Say which kept answer `error` arose in and, if it is at fault, how to do without it.

    Bad input makes a right piece raise too. So it takes an error that no input explains, or the
    same input working with our pieces.
    """
    if not (found := loaded.culprit(error)):
        return None
    piece, line = found
    if not (ours_works or isinstance(error, (RecursionError, NameError, ImportError))):
        return _(
            "This came up in `{piece}`, at `{line}`. That piece passed its check, so look first "
            "at what it was given."
        ).format(piece=piece.title, line=line)
    return _(
        "This arose in your own `{piece}`, at `{line}`. It is your answer to `{name}` in chapter "
        "{chapter:02}. If the fault is in that answer, mend it there, or let ours stand in: run "
        "`from micrograd_edu.exercises import ch{chapter:02}; ch{chapter:02}.{name}.set_aside()`."
    ).format(piece=piece.title, line=line, name=piece.exercise.name, chapter=piece.exercise.chapter)
