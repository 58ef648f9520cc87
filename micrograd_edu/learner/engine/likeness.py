"""Telling whether a statement, run afresh, gives what the notebook holds."""

import ast
import linecache
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from inspect import isdatadescriptor
from types import CodeType, FunctionType, MappingProxyType, ModuleType, UnionType
from typing import Any

from micrograd_edu import source

_ATOMS = (int, str, bytes, bool, type(None), CodeType, UnionType)
_CACHES = ("_abc_impl", "_value2member_map_")  # Python fills them as a class is used


def alike(old: Any, new: Any, seen: dict[tuple[int, int], Any] | None = None) -> bool:
    """Compare two things part by part, down to a function's defaults and a class's attributes."""
    seen = {} if seen is None else seen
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
    for cell in getattr(thing, "__closure__", None) or ():
        with suppress(ValueError):  # a variable that was never assigned
            held.append(cell.cell_contents)
    return [part for part in held if part is not None]


def _parts(thing: Any) -> list[Any]:
    if type(thing) in (list, tuple, dict, MappingProxyType):
        return list(thing.items() if hasattr(thing, "items") else thing)
    if isinstance(thing, FunctionType):
        node = node_of(thing, thing.__code__.co_name)  # a lambda is kept as a `def`, at the margin
        body = ast.unparse(node.body).removeprefix("return ").split() if node else thing.__code__
        return [body, thing.__defaults__, thing.__kwdefaults__, vars(thing), *_wrapped(thing)]
    if isinstance(thing, type):  # less what Python notes on a class, such as `__annotations__`
        members = [(k, v) for k, v in vars(thing).items() if k not in _CACHES]
        members = [(k, v) for k, v in members if k[:2] != "__" or isinstance(v, FunctionType)]
        return [thing.__name__, thing.__bases__, *members]
    if isdatadescriptor(thing) or isinstance(thing, cached_property):
        return _wrapped(thing)
    if hasattr(thing, "__wrapped__"):
        return _wrapped(thing)
    own, recipe = getattr(thing, "__dict__", None), thing.__reduce_ex__(4)  # as `copy` reads it
    return [own, *(list(part) if isinstance(part, Iterator) else part for part in recipe)]
