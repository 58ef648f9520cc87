"""Watching the attributes of nodes for a while, and putting everything back afterwards."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import CellType
from typing import Any

_FIELDS = ("data", "grad", "_prev", "_backward")

Hook = Callable[[Any, str, Any], Any]


@contextmanager
def watched(nodes: Iterable[Any], on_get: Hook, on_set: Hook) -> Iterator[None]:
    """Pass whatever is read from `nodes` through `on_get`, and what is stored through `on_set`.

    Each node joins a subclass of its own class meanwhile, so the class itself, and every other
    object of it, is never touched. On the way out the nodes get their attributes back.
    """
    spies: dict[type, type] = {}
    with ExitStack() as stack:
        for node in nodes:
            cls = type(node)
            if cls not in spies:
                spies[cls] = _spy(cls, on_get, on_set)
            fields = {name: getattr(node, name) for name in _FIELDS if hasattr(node, name)}
            stack.callback(_restore, node, cls, dict(getattr(node, "__dict__", {})), fields)
            object.__setattr__(node, "__class__", spies[cls])
        yield


@contextmanager
def swapped(cells: list[tuple[CellType, Any]]) -> Iterator[None]:
    """Give each of a closure's cells the value that it is paired with, inside a `with` block."""
    with ExitStack() as stack:
        for cell, value in cells:
            stack.callback(setattr, cell, "cell_contents", cell.cell_contents)
            cell.cell_contents = value
        yield


def captured(function: Any) -> list[tuple[CellType, Any]]:
    """Return the cells of a closure, each with the value that it holds."""
    cells = []
    for cell in getattr(function, "__closure__", None) or ():
        with suppress(ValueError):  # a variable that was never assigned
            cells.append((cell, cell.cell_contents))
    return cells


def _spy(cls: Any, on_get: Hook, on_set: Hook) -> type:
    def get(node: Any, name: str) -> Any:
        value = cls.__getattribute__(node, name)
        return on_get(node, name, value) if name in _FIELDS else value

    def set_(node: Any, name: str, value: Any) -> None:
        cls.__setattr__(node, name, on_set(node, name, value))

    members = {"__slots__": (), "__getattribute__": get, "__setattr__": set_}
    return type(cls.__name__, (cls,), members)


def _restore(node: Any, cls: type, attributes: dict[str, Any], fields: dict[str, Any]) -> None:
    object.__setattr__(node, "__class__", cls)
    for name, value in fields.items():
        if getattr(node, name, None) is not value:
            with suppress(AttributeError):  # a read-only property, which nobody has changed
                setattr(node, name, value)
    if hasattr(node, "__dict__"):
        node.__dict__.clear()
        node.__dict__.update(attributes)
