"""Judging an answer on the learner's engine, as that stands just before the exercise."""

from collections.abc import Callable
from functools import reduce
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from micrograd_edu import source
from micrograd_edu.checking import Spec, Verdict, failures, judging
from micrograd_edu.checking.output import silenced
from micrograd_edu.exercises import registry
from micrograd_edu.exercises.solutions import solution_of
from micrograd_edu.learner.engine import loaded
from micrograd_edu.learner.engine.names import provided
from micrograd_edu.learner.engine.pieces import Piece, choose
from micrograd_edu.learner.engine.stand_ins import blame, ours_before, run_what_runs
from micrograd_edu.learner.kernel import kernel
from micrograd_edu.mistakes import Mistake
from micrograd_edu.runtime.i18n import _


def judge(spec: Spec, answer: Any) -> Verdict:
    """Return the verdict on `answer`, with evidence where it fails."""
    pieces, engine = _engine_before(spec)
    verdict = _whose_fault(spec, answer, pieces, engine)
    if verdict.status not in ("wrong", "crashed"):
        return verdict
    nodes, names = _names_in(engine, spec, answer)
    return judging.explain(verdict, spec, solution_of(spec).code, answer, nodes, **names)


def _whose_fault(spec: Spec, answer: Any, pieces: list[Piece], engine: SimpleNamespace) -> Verdict:
    """Judge `answer`. Where it fails, find out whether its engine or its judge is to blame."""
    verdict = _judge_in(engine, spec, answer)
    if verdict.status not in ("wrong", "crashed") and verdict.error is None:
        return verdict
    if verdict.error is not None:  # a judge that fails on our solution too has failed by itself
        control = _quietly(_judge_in, ours_before(spec), spec, solution_of(spec).run())
        if not control.ok:
            return failures.our_failure(control.error or AssertionError(control.message))
        if verdict.status == "not checked":
            return verdict
    has_own = any(piece.theirs for piece in pieces)
    if has_own and _quietly(_judge_in, ours_before(spec), spec, answer).ok:
        message = _("This answer works with our pieces, but not with yours. {error}")
        error = failures.describe(verdict.error) if verdict.error else verdict.message
        advice = blame(verdict.error, ours_works=True) if verdict.error else None
        notes = (advice,) if advice else ()
        return Verdict(verdict.status, message.format(error=error), Mistake.EARLIER_PIECE, notes)
    if verdict.error is None or not pieces:
        return verdict
    if name := _attached_by_hand(spec, verdict.error):
        message = _(
            "`{name}` is attached to the class by hand, and only a checked answer joins your "
            "engine. Write it as a plain function, and it is kept with the answer that calls it."
        )
        return Verdict("wrong", message.format(name=name), Mistake.CANNOT_KEEP)
    if spec.nodes == "Value":
        finished = _quietly(judging.judge, spec, answer, _reference(spec))
    else:  # the reference `Tensor` is built differently, so ours from the last chapter serves
        whole = loaded.run(choose(registry.building(max(registry.chapters())), {}))
        finished = _quietly(_judge_in, whole, spec, answer)
    if finished.ok or finished.mistake == Mistake.UNFINISHED:
        lack = _("That needs something that your engine lacks. Here it has only {pieces}.")
        own = [piece for piece in pieces if piece.name.startswith(spec.nodes)]
        lack = lack.format(pieces=", ".join(f"`{piece.title}`" for piece in own))
        return Verdict("wrong", f"{verdict.message}\n{lack}", Mistake.NOT_WRITTEN_YET)
    return finished if finished.status == "wrong" and finished.error is None else verdict


def judge_source(spec: Spec, code: source.Code, *, on_ours: bool = False) -> Verdict:
    """Return the verdict on `code` once it is assembled, with no notebook around it."""
    before = registry.building(spec.chapter, spec)
    pieces = {p.name: p for p in (choose(before, {}) if on_ours else _engine_before(spec)[0])}
    pieces |= {name: Piece(name, spec, code, True) for name in spec.builds}
    try:
        engine = loaded.run(list(pieces.values()))
    except source.HasEffect as remedy:
        return Verdict("not checked", str(remedy))
    except loaded.FAILURES as error:
        return Verdict("crashed", f"{failures.describe(error)}.")
    parts = [reduce(getattr, name.split("."), engine) for name in spec.builds]
    answer = parts if len(parts) > 1 else parts[0]
    return _quietly(judging.judge, spec, answer, getattr(engine, spec.nodes))


def _engine_before(spec: Spec) -> tuple[list[Piece], SimpleNamespace]:
    return run_what_runs(registry.building(spec.chapter, spec), kernel.records())[:2]


def _judge_in(engine: SimpleNamespace, spec: Spec, answer: Any) -> Verdict:
    nodes, names = _names_in(engine, spec, answer)
    return judging.judge(spec, answer, nodes, **names)


def _names_in(engine: SimpleNamespace, spec: Spec, answer: Any) -> tuple[Any, dict[str, Any]]:
    """Return the class of nodes, and what the answer's other names for pieces mean."""
    meanings = provided(spec, answer).items()
    names = {name: getattr(engine, piece) if piece else engine for name, piece in meanings}
    nodes = names.pop(spec.nodes, None) or _reference(spec)  # before the engine has such a class
    return nodes, names


def _reference(spec: Spec) -> Any:
    return getattr(import_module("micrograd_edu"), spec.nodes)  # NumPy loads on demand


def _attached_by_hand(spec: Spec, error: BaseException) -> str | None:
    """Return the attribute that `error` misses, if `add_to` gave it to the chapter's class."""
    cls = getattr(kernel.chapter, spec.nodes, object)
    return error.name if isinstance(error, AttributeError) and error.name in vars(cls) else None


def _quietly(judge: Callable[..., Verdict], *arguments: Any) -> Verdict:
    """Run a judge a second time, without printing all that the answer prints again."""
    with silenced():
        return judge(*arguments)
