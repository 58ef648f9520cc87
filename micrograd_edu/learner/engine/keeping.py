"""Letting a right answer into the learner's engine."""

import ast
from dataclasses import replace
from typing import Any

from micrograd_edu import source
from micrograd_edu.checking import Spec, Verdict
from micrograd_edu.checking.failures import describe
from micrograd_edu.checking.rebinding import functions_in
from micrograd_edu.exercises import registry
from micrograd_edu.learner.engine import loaded
from micrograd_edu.learner.engine.capture import CannotKeep, capture, cell_of, leans_on_the_course
from micrograd_edu.learner.engine.judging import judge_source
from micrograd_edu.learner.engine.names import provided
from micrograd_edu.learner.engine.pieces import Piece, choose, parts_of
from micrograd_edu.learner.folder.records import Record, Standing
from micrograd_edu.learner.kernel import kernel
from micrograd_edu.mistakes import Mistake
from micrograd_edu.runtime.i18n import _
from micrograd_edu.source import Code

_DEBUGGING = ("breakpoint", "set_trace", "input", "print", "display")


def admit(exercise: Spec, answer: Any, verdict: Verdict) -> tuple[Verdict, Code | None]:
    """Take the source of a right answer, and see that the source is right as well."""
    parts = parts_of(exercise, answer)
    try:
        _refuse_ours(parts, exercise)
        if not any(map(cell_of, filter(callable, parts))):
            note = _(
                "It is not kept, since Python has no source for it. Write it with `def` or "
                "`class`, in a cell that does not begin with a magic such as `%%time`."
            )
            return replace(verdict, notes=(note,)), None
        lent = kernel.chapter.helpers.origins if kernel.chapter else {}
        code = capture(parts, exercise.builds, provided(exercise, answer), lent)
        if not (trial := judge_source(exercise, code)).ok:
            message = _(
                "Away from this notebook it fails. {failure} Move all that it relies on into this "
                "cell, as plain functions, classes, imports and assignments."
            )
            failure = f"{describe(trial.error)}." if trial.error else trial.message
            raise CannotKeep(message.format(failure=failure))
    except CannotKeep as reason:
        message = _("This works here, but cannot join your engine. {reason}").format(reason=reason)
        return Verdict("wrong", message, Mistake.CANNOT_KEEP), None
    if not kernel.remembers:
        return verdict, None
    kernel.answers.update(zip(exercise.builds, parts))
    notes = [*_on_constants(code, parts), *_on_debugging(code)]
    if kernel.chapter and exercise.builds == (exercise.nodes,):
        scope = next(functions_in(answer)).__globals__
        if scope.get(exercise.nodes) is answer:  # the lesson needs the class with all its methods
            scope[exercise.nodes] = getattr(kernel.chapter, exercise.nodes)
    return replace(verdict, notes=tuple(notes)), code


def where_it_runs(exercise: Spec, code: Code) -> list[str]:
    """Say that a kept answer is in the engine, and where another of the learner's runs instead."""
    standings, everything = kernel.records().standings(), list(registry.exercises().values())
    later = everything[everything.index(exercise) + 1 :]
    pieces = (p for e in reversed(later) if e.id in standings for p in choose([e], standings))
    replacing = {p.name: p for p in pieces if p.theirs and p.code != code}
    others = [replacing[name] for name in exercise.builds if name in replacing]
    here = [p.name for p in others if p.exercise.chapter == exercise.chapter]
    titles = ", ".join(f"`{n.removeprefix('Value.')}`" for n in exercise.builds if n not in here)
    if not others:
        return [_("Now in your engine: {pieces}.").format(pieces=titles)]
    notes = [_("Now in this chapter's engine: {pieces}.").format(pieces=titles)] if titles else []
    note = _("From chapter {chapter:02} on, `{piece}` is your answer to `{name}`, not this one.")
    return notes + [
        note.format(chapter=p.exercise.chapter, piece=p.title, name=p.exercise.name) for p in others
    ]


def _on_constants(code: Code, parts: list[Any]) -> list[str]:
    """Name the constants from other cells, since one may be the lesson's, and read by accident."""
    own = [statement for part in parts for statement in source.parsed(cell_of(part))]
    constants = [s for text in code.helpers for s in source.parsed(text) if type(s) is ast.Assign]
    names = set[str]().union(*map(source.names_bound, constants))
    names = names.difference(*map(source.names_bound, own))
    note = _("Kept with it, from other cells, and fixed from now on: {names}.")
    return [note.format(names=", ".join(f"`{name}`" for name in sorted(names)))] if names else []


def _on_debugging(code: Code) -> list[str]:
    """Warn of a line left over from debugging, which training would run thousands of times."""
    text = "\n".join([*code.helpers, *code.pieces.values()])
    calls = (node.func for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Call))
    called = {getattr(call, "id", None) or getattr(call, "attr", None) for call in calls}
    if not (name := next((name for name in _DEBUGGING if name in called), None)):
        return []
    note = _(
        "Its call of `{name}` is kept too, and later chapters may run it thousands of times. If "
        "it was for debugging, take it out and check again."
    )
    return [note.format(name=name)]


def carry_forward(exercise: Spec, record: Record) -> list[Spec]:
    """Credit a kept answer to each later exercise that it solves too, and return those."""
    assert record.code is not None
    standings, solved = kernel.records().standings(), []
    everything = list(registry.exercises().values())
    for later in everything[everything.index(exercise) + 1 :]:
        if not later.builds or standings.get(later.id, Standing()).is_solved_here:
            continue
        covered = set(later.builds) <= record.code.pieces.keys()
        if covered and judge_source(later, record.code).ok:
            kernel.records().add(replace(record, exercise=later.id, carried_from=exercise.name))
            solved.append(later)
    return solved


def as_cell(exercise: Spec, earlier: list[Piece]) -> str:
    """Return `earlier` pieces as a cell of `exercise`, under the names that its stub uses."""
    stub, names = exercise.stub_answer, exercise.names_in_the_stub
    texts = [text for piece in earlier for text in piece.code.helpers]
    texts += [source.renamed(p.code.pieces[p.name], {}, defines=names[p.name]) for p in earlier]
    return exercise.as_cell(replace(stub, code="\n\n\n".join(dict.fromkeys(texts)) + "\n"))


def _refuse_ours(parts: list[Any], exercise: Spec) -> None:
    """Refuse code of the course's that is handed in as it is, as in `check(Value.tanh)`."""
    for part, name in zip(parts, exercise.builds):
        classes = part.__mro__ if isinstance(part, type) else [part]
        function = next(functions_in(classes), None)
        piece = loaded.piece_of(function) if function else None
        home = str(getattr(part, "__module__", "")).partition(".")[0]
        if home == "micrograd_edu" or (loaded.is_assembled(part) and piece and not piece.theirs):
            raise leans_on_the_course(name)
