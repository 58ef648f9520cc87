"""Telling whether a statement, run afresh, gives what the notebook holds."""

import ast
import linecache
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from inspect import getattr_static, isdatadescriptor
from types import CellType, CodeType, FunctionType, MappingProxyType, ModuleType, UnionType
from typing import Any

from micrograd_edu import source

_ATOMS = (int, str, bytes, bool, type(None), CodeType, re.Pattern, UnionType)
_NOTES = re.compile(r"_abc_impl|_value2member_map_|lock|__annotate\w+|__firstlineno__")  # Python's


def alike(old: Any, new: Any, seen: dict[tuple[int, int], Any]) -> bool:
    """Compare two things part by part, down to a function's defaults and a class's attributes."""
    if old is new or (id(old), id(new)) in seen:
        return True
    seen[id(old), id(new)] = old, new  # held, so that their ids stay theirs
    if not alike(type(old), type(new), seen) or isinstance(old, ModuleType):
        return False
    if type(old) in (float, complex):  # `==` gets nan and -0.0 wrong
        return repr(old) == repr(new)
    if type(old) in _ATOMS:
        return bool(old == new)
    olds, news = _parts(old), _parts(new)
    return len(olds) == len(news) and all(alike(a, b, seen) for a, b in zip(olds, news))


def functions_within(thing: Any, depth: int = 8) -> Iterator[FunctionType]:
    """Yield the functions in `thing` that have a source, those that a decorator has wrapped too."""
    if isinstance(thing, FunctionType) and text_around(thing):
        yield thing
    if depth and (callable(thing) or isinstance(thing, (classmethod, property))):
        for part in (*_wrapped(thing), *getattr(thing, "__dict__", {}).values()):
            if not isinstance(part, type):
                yield from functions_within(part, depth - 1)


def text_around(function: FunctionType) -> str:
    """Return the text of the cell or file that defined `function`, or ""."""
    return "".join(linecache.getlines(function.__code__.co_filename))


def node_of(function: FunctionType, name: str) -> Any:
    """Return the definition called `name` that is `function`, or is around it, or else None."""
    end = max((line or 0, column or 0) for _, line, _, column in function.__code__.co_positions())
    nodes = _definitions(text_around(function))
    named = (node for node in nodes if getattr(node, "name", "<lambda>") == name)
    return next((node for node in named if (node.end_lineno, node.end_col_offset) >= end), None)


@lru_cache(maxsize=64)
def _definitions(cell: str) -> list[Any]:
    nodes: Iterator[Any] = (n for statement in source.parsed(cell) for n in ast.walk(statement))
    found = (node for node in nodes if isinstance(node, (*source.DEFINITIONS, ast.Lambda)))
    return sorted(found, key=lambda node: (node.end_lineno, node.end_col_offset))


def _wrapped(thing: Any) -> list[Any]:
    held = [getattr(thing, name, None) for name in ("__wrapped__", "func", "fget", "fset")]
    cells = getattr(thing, "__closure__", None) or ()
    return held + [cell.cell_contents for cell in cells if cell != CellType()]  # unless unassigned


def _body(function: FunctionType) -> Any:
    """Return the words of `function`. A file may have been edited since it was imported."""
    code, node = function.__code__, node_of(function, function.__code__.co_name)
    is_file = node and "In" not in function.__globals__ and code.co_filename[0] != "<"
    codes = [compile(text_around(function), "", "exec") if is_file else code]
    for outer in codes:
        codes += (inner for inner in outer.co_consts if isinstance(inner, CodeType))
    words = ast.unparse(node.body).removeprefix("return ").split() if node else []  # or a lambda's
    return [code.co_varnames, words] if node and code in codes else code


def _parts(thing: Any) -> list[Any]:
    if type(thing) in (list, tuple, dict, MappingProxyType):
        return list(thing.items() if hasattr(thing, "items") else thing)
    own = getattr(thing, "__dict__", {})  # of which Python's notes, such as `__doc__`, may differ
    names = [k for k in own if k[:2] != "__" or isinstance(own[k], FunctionType | int | None)]
    members = [(name, own[name]) for name in names if not _NOTES.fullmatch(name)]
    if isinstance(thing, FunctionType):
        return [_body(thing), thing.__defaults__, thing.__kwdefaults__, members, *_wrapped(thing)]
    if isinstance(thing, type):
        return [thing.__name__, thing.__bases__, members]
    is_wrapper = isinstance(thing, cached_property) or getattr_static(thing, "__wrapped__", None)
    if is_wrapper or isdatadescriptor(thing):
        return [members, *_wrapped(thing)]
    recipe = thing.__reduce_ex__(4)  # as `copy` reads it
    return [own, *(list(part) if isinstance(part, Iterator) else part for part in recipe)]
