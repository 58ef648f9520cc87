"""Running assembled modules, and tracing an error in them back to a piece."""

import ast
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

from micrograd_edu import source
from micrograd_edu.checking.output import silenced
from micrograd_edu.learner.engine.assembly import Module, assemble
from micrograd_edu.learner.engine.origins import Origin
from micrograd_edu.learner.engine.pieces import Piece
from micrograd_edu.runtime import TookTooLong, time_limit
from micrograd_edu.source import HasEffect, Rehearsal
from micrograd_edu.taught import PACKAGE

FAILURES = (Exception, SystemExit, TookTooLong, HasEffect)  # what a kept answer can raise
_SECONDS = 2.0  # of CPU time, for one module's statements, imports apart
_modules: dict[str, Module] = {}  # by the file name that tracebacks show


def run(pieces: list[Piece], lasting: dict[str, type] | None = None) -> SimpleNamespace:
    """Run the modules made of `pieces`, and return their functions and classes.

    A class that grows, as `Value` does, is handed out as an empty subclass, which is kept in
    `lasting`. A later run only changes its base, so the notebook's names and nodes stay good.
    """
    growing = {piece.name.partition(".")[0] for piece in pieces if "." in piece.name}
    made: dict[str, Any] = {}
    rehearsed: dict[str, Any] = {}
    for module in assemble(pieces):
        text, title, name = module.source, f"{PACKAGE}/{module.name}.py", f"{PACKAGE}.{module.name}"
        _modules[source.on_record(text, title)] = module
        rehearsal = Rehearsal(name, **rehearsed)
        with _importing(name) as names, time_limit(_SECONDS):
            for statement, code in source.compiled(text, title):
                if isinstance(statement, ast.ImportFrom) and statement.level:
                    names.update({alias.name: made[alias.name] for alias in statement.names})
                    continue
                rehearsal.run(code)
                exec(code, names)
                if lasting is not None and (cls := getattr(statement, "name", "")) in growing:
                    names[cls] = _lasting(names[cls], lasting)
        for piece in (piece.name for piece in module.pieces if "." not in piece.name):
            made[piece], rehearsed[piece] = names[piece], rehearsal.names[piece]
    return SimpleNamespace(**made)


def run_helpers(helpers: Sequence[str], engine: SimpleNamespace) -> dict[str, Origin]:
    """Run the `helpers` of one answer, less any that cannot be loaded, and return them by name."""
    cell, rehearsal, made = "\n\n".join(helpers), Rehearsal("__main__"), dict[str, Origin]()
    with suppress(SyntaxError), _importing("__main__") as names:
        names.update(vars(engine))
        for statement, code in source.compiled(cell):
            with suppress(*FAILURES), time_limit(_SECONDS):
                rehearsal.run(code)
                exec(code, names)
                if not isinstance(statement, source.IMPORTS):
                    origin = Origin(source.text_of(statement, cell), cell, names)
                    made |= dict.fromkeys(source.names_bound(statement), origin)
    return made


@contextmanager
def _importing(name: str) -> Iterator[dict[str, Any]]:
    """Yield the names of a new module. What its imports print is dropped."""
    module = ModuleType(name)
    exported = sys.modules.get(name)
    sys.modules[name] = module  # where `@dataclass` looks for it
    try:
        with silenced():
            yield vars(module)
    finally:
        del sys.modules[name]
        if exported:
            sys.modules[name] = exported


def _lasting(cls: type, lasting: dict[str, type]) -> type:
    try:
        lasting[cls.__name__].__bases__ = (cls,)
    except (KeyError, TypeError):  # the first run, or a class that is laid out differently
        lasting[cls.__name__] = type(cls.__name__, (cls,), {"__module__": cls.__module__})
    return lasting[cls.__name__]


def piece_of(function: FunctionType) -> Piece | None:
    """Return the piece that `function` belongs to, if it is out of an assembled module."""
    module = _modules.get(function.__code__.co_filename)
    return module.block_at(function.__code__.co_firstlineno).piece if module else None


def is_assembled(thing: object) -> bool:
    """Tell whether `thing` is a function or a class out of an assembled module."""
    return isinstance(thing, (FunctionType, type)) and str(thing.__module__).startswith(
        f"{PACKAGE}."
    )


def culprit(error: BaseException) -> tuple[Piece, str] | None:
    """Return the learner's piece that was running last when `error` was raised, and its line."""
    frames = (
        [error.line] if isinstance(error, HasEffect) else traceback.extract_tb(error.__traceback__)
    )
    known = (frame for frame in reversed(frames) if frame.filename in _modules)
    blocks = [(_modules[f.filename].block_at(f.lineno or 0), f.line or "") for f in known]
    for block, line in blocks:
        if block.piece and block.piece.theirs:  # a helper is named after the piece that called it
            callers = (b.piece for b, _ in blocks if not b.serves and b.piece in block.serves)
            return next((piece for piece in callers if piece and piece.theirs), block.piece), line
    return None
