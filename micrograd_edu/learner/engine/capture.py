"""Taking the code of an answer. What is kept is code, and never a value.

Each name that the answer reads is traced to one statement that the learner typed. That is kept if
it has no effect, and still gives what the name holds. Otherwise the answer is refused.
"""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate
from numbers import Number
from types import FunctionType, ModuleType
from typing import Any

from micrograd_edu import source
from micrograd_edu.learner.engine.likeness import alike, functions_within, text_around
from micrograd_edu.learner.engine.origins import Origin, definition_of, last_to_set
from micrograd_edu.runtime import TookTooLong, time_limit
from micrograd_edu.runtime.i18n import _
from micrograd_edu.source import Code, HasEffect, Rehearsal
from micrograd_edu.taught import PACKAGE


class CannotKeep(Exception):
    """The answer cannot stand without its notebook. The message says what to change."""


def capture(
    parts: Sequence[Any],
    names: Sequence[str],
    provided: Mapping[str, str],
    lent: Mapping[str, Origin] = {},
) -> Code:
    """Return the code of `parts`, renamed to the pieces `names`, such as "Value.__add__".

    `provided` maps each name in the notebook that stands for a piece of the engine to that piece.
    `lent` says where each helper is from that an earlier answer has lent to the notebook.
    """
    taker = _Taker(dict(zip(names, parts)), provided, lent)
    pieces = {name: taker.piece(parts[i], name, f"answer_{i}") for i, name in enumerate(names)}
    return Code(pieces, tuple(dict.fromkeys(taker.helpers)))


def cell_of(thing: Any) -> str:
    """Return the text of the cell or file that defined a function or a class, or ""."""
    own = (f for f in functions_within(thing) if f.__module__ == thing.__module__)
    return origin.cell if (origin := definition_of(thing, [])) else next(map(text_around, own), "")


def leans_on_the_course(name: str) -> CannotKeep:
    message = _(
        "It uses `{name}`, which belongs to the course. Your engine has to work without the "
        "course, so write that part yourself."
    )
    return CannotKeep(message.format(name=name))


def _not_a_constant(name: str) -> CannotKeep:
    message = _(
        "Only code is kept, and no `import`, `def`, `class` or plain assignment gives what "
        "`{name}` holds now: it changes, or comes from something else in the notebook. Make it "
        "inside the function, or write it out as a constant in this cell. If you have edited what "
        "it was made from, run its own cell again, with no `%%time`, or reload its file."
    )
    return CannotKeep(message.format(name=name))


class _Taker:
    """Follows the names that an answer reads, and collects a statement for each."""

    def __init__(
        self, parts: dict[str, Any], provided: Mapping[str, str], lent: Mapping[str, Origin]
    ) -> None:
        self.helpers: list[str] = []
        self._provided, self._lent, self._rehearsal = provided, lent, Rehearsal("__main__")
        self._taken = {**dict.fromkeys(provided.values(), self), **parts}  # by name in the engine

    def piece(self, part: Any, piece: str, unnamed: str) -> str:
        scopes = [function.__globals__ for function in functions_within(part)]
        self._scope = scope = max(scopes, key=lambda scope: "In" in scope, default={})
        own = (name for name in scope if name.strip("_0123456789"))  # `_3` is a cell's output
        name = next((name for name in own if scope[name] is part), unnamed)
        cells = [cell_of(part), *scope.get("In", [])]
        origin = definition_of(part, cells) or last_to_set(name, part, scope, cells)
        new = piece.rpartition(".")[2]
        return self._statement(part, new if name == unnamed else name, new, origin)

    def _take(self, name: str, user: Origin) -> str:
        """Keep what makes `name`, and return what it is called in the engine."""
        scope, thing, new = user.scope, user.scope.get(name), name
        if known := [k for k, taken in self._taken.items() if taken is thing and callable(thing)]:
            return known[0]
        is_builtin = name == "open" and hasattr(thing, "__wrapped__")  # IPython wraps it
        if name in self._provided or name not in scope or name.startswith("__") or is_builtin:
            return self._provided.get(name, name)
        is_module = isinstance(thing, ModuleType)
        home = str(thing.__module__ if isinstance(thing, (FunctionType, type)) else "")
        home = scope[name].__name__ if is_module else home
        is_method = home.startswith(f"{PACKAGE}.") and "." in getattr(thing, "__qualname__", "")
        if home.partition(".")[0] in ("micrograd_edu", PACKAGE) and not is_method:
            raise leans_on_the_course(name)
        if not (is_module or callable(thing)) and name in source.names_altered(user.text):
            raise _not_a_constant(name)
        while self._taken.get(new, thing) is not thing:
            new = f"my_{new}"
        cells = [user.cell, *scope.get("In", [])]
        if is_module:
            self.helpers += _imports_inside(home, name, user.text, "\n".join(cells))
        if new not in self._taken:
            self._taken[new] = thing
            origin = None if is_method else definition_of(thing, cells)  # the engine has a method
            if name in self._lent and self._lent[name].scope[name] is thing:
                origin = self._lent[name]
            origin = Origin(f"import {home} as {name}", "", {}) if is_module else origin
            origin = origin or last_to_set(name, thing, scope, cells)
            self.helpers.append(self._statement(thing, name, new, origin))
        return new

    def _statement(self, thing: Any, name: str, new: str, origin: Origin | None) -> str:
        """Return the text of `origin` as a statement that sets `new`, if it gives `thing`."""
        if not origin or (origin.scope is not self._scope and _is_setting(thing, origin.scope)):
            raise _not_a_constant(name)
        if "micrograd_edu" in source.modules_imported(origin.text):
            raise leans_on_the_course("micrograd_edu")
        running = source.names_needed(f"from __future__ import annotations\n{origin.text}")
        renames = {}
        for needed in source.names_needed(origin.text):
            before = list(self.helpers), dict(self._taken)
            try:
                renames[needed] = self._take(needed, origin)
            except CannotKeep:
                self.helpers[:], self._taken = before
                if needed in running:  # a type hint may go without
                    raise
        text = source.renamed(origin.text, {a: b for a, b in renames.items() if a != b}, new)
        try:
            with suppress(Exception, TookTooLong), time_limit(1.0):
                self._rehearsal.run(source.compiled(text)[0][1])
                ((statement, code),), names = source.compiled(origin.text), dict(origin.scope)
                exec(code, names)
                if alike(thing, names[min(source.names_bound(statement))], {}):
                    return text
        except HasEffect as remedy:
            raise CannotKeep(remedy) from None
        raise _not_a_constant(name)


def _is_setting(thing: Any, scope: dict[str, Any]) -> bool:
    """Tell whether `thing` is data of a script, which is where people put their tokens."""
    members = vars(thing).items() if isinstance(thing, type) else ()
    has_text = any(isinstance(value, str) and name[0] != "_" for name, value in members)
    return "__file__" in scope and (has_text or not (callable(thing) or isinstance(thing, Number)))


def _imports_inside(module: str, name: str, user: str, typed: str) -> Iterator[str]:
    """Yield the import of each module inside `module` that the text `user` needs."""
    for used in re.findall(rf"\b{name}((?:\.\w+)+)", user):
        for path in accumulate(re.findall(r"\.\w+", used)):
            if re.search(rf"(?m)^\s*{name}{path} *[-+*/]?=(?!=)", typed):  # a patched library
                raise _not_a_constant(name + path)
            if module + path in sys.modules and module + path in typed:
                yield f"import {module}{path}"
