"""Finding the statement that made a thing: its definition, or else the last one to set its name."""

import ast
import builtins
import re
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from micrograd_edu import source
from micrograd_edu.checking.failures import is_learners
from micrograd_edu.learner.engine.likeness import alike, functions_within, node_of, text_around
from micrograd_edu.taught import PACKAGE


class Origin(NamedTuple):
    """A statement of `cell`, cut down to set one name, and the names that it ran among."""

    text: str
    cell: str
    scope: dict[str, Any]


def definition_of(thing: Any, cells: list[str]) -> Origin | None:
    """Return the `def`, `lambda` or `class` that Python says `thing` is from, with decorators."""
    for function in functions_within(thing):
        code, cell, scope = function.__code__, text_around(function), function.__globals__
        name = thing.__name__ if isinstance(thing, type) else code.co_name
        is_it = isinstance(thing, type) or thing is function or scope.get(name) is thing
        is_theirs = is_learners(code.co_filename) or code.co_filename.startswith(f"<{PACKAGE}/")
        if is_it and is_theirs and set(code.co_freevars) <= {"__class__"}:
            match node_of(function, name):
                case ast.Lambda(arguments, body):
                    text = f"def answer({ast.unparse(arguments)}):\n    return {ast.unparse(body)}"
                    return Origin(text, cell, scope)
                case ast.stmt() as node:
                    text = source.text_of(node, cell)
                    text = re.sub(r"(?m)^@(add_to\(|staticmethod).*\n", "", text)
                    return Origin(_wrappers(name, cells) + text, cell, scope)
    return None


def last_to_set(name: str, thing: Any, scope: dict[str, Any], cells: list[str]) -> Origin | None:
    """Return the last statement that can have set `name`, or else an import of `thing`."""
    usable = {*scope, *vars(builtins)} - {name}  # `n = n / 2` cannot stand alone
    home = str(getattr(thing, "__module__", "")).partition("._")[0]  # `pathlib._local` may go
    real = getattr(thing, "__name__", "") if callable(thing) else ""
    for cell in [*reversed(cells), f"from {home} import {real} as {name}"]:
        for text in reversed(list(_setting(name, thing, cell))):
            if usable.issuperset(source.names_needed(text, at_once=True)):
                return Origin(text, cell, scope)
    return None


def _wrappers(name: str, cells: list[str]) -> str:
    """Return each `f = deco(f)` since `f` was last defined, as the decorator that it is."""
    lines = ""
    for statement in (statement for cell in cells for statement in source.parsed(cell)):
        match statement:
            case ast.Assign([ast.Name(f)], ast.Call(deco, [ast.Name(g)], [])) if f == g == name:
                lines = f"@{ast.unparse(deco)}\n{lines}"
            case _ if name in source.names_set(statement):
                lines = ""
    return lines


def _setting(name: str, thing: Any, cell: str) -> Iterator[str]:
    """Yield what sets `name` in `cell`, without the rest of its line, which may be a secret."""
    for statement in source.parsed(cell):
        for node in source.run_now(statement):
            if isinstance(node, ast.ClassDef) and node.name == name:
                yield source.text_of(node, cell)
            elif isinstance(node, ast.ImportFrom):
                for alias in (a for a in node.names if (a.asname or a.name) in (name, "*")):
                    real = alias.name.replace("*", name)
                    if getattr(sys.modules.get(str(node.module)), real, NotImplemented) is thing:
                        yield f"from {node.module} import {real}"
        for target, value in _assignments(statement):
            is_other = isinstance(value, ast.Constant) and not alike(value.value, thing, {})
            if ast.unparse(target) == name and not is_other:  # as after a line that raised
                text = f"{name} = {ast.get_source_segment(cell, value)}"
                yield text if source.parsed(text) else f"{name} = {ast.unparse(value)}"


def _assignments(statement: ast.stmt) -> Iterator[tuple[ast.expr, ast.expr]]:
    match statement:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            yield from zip(targets, values)
        case ast.Assign(targets, value):
            yield from ((target, value) for target in targets)
        case ast.AnnAssign(annotated, _, ast.expr() as value):
            yield annotated, value
        case ast.Expr(ast.Call(ast.Attribute(_, "check"), [answer])):  # its parts need no names
            for i, part in enumerate(getattr(answer, "elts", [answer])):
                yield ast.Name(f"answer_{i}"), part
