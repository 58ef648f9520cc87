"""Reading the graph of any micrograd-style class, for pictures: its nodes, and names for them."""

from collections import deque
from typing import Any

from micrograd_edu.viz.style import number


class TooLarge(ValueError):
    """The graph has more nodes or edges than a picture can hold."""


def inputs_of(node: Any) -> list[Any]:
    """Return the inputs of `node`, in an order that is the same on every run."""
    if isinstance(node._prev, (set, frozenset)):
        return sorted(node._prev, key=lambda child: _fingerprint(child, 3))
    return list(node._prev)


def label_of(node: Any) -> str:
    """Return the label of `node`, or "" if it has none."""
    return str(getattr(node, "label", None) or "")


def collect(root: Any, max_nodes: int, max_edges: int, depth: int | None = None) -> list[Any]:
    """Return the nodes within `depth` steps of `root`, farthest first.

    Raises `TooLarge` the moment a limit is passed, without walking the rest of the graph.
    """
    found, queue, edges = {id(root): root}, deque([(root, 0)]), 0
    while queue:
        node, distance = queue.popleft()
        missing = [name for name in ("data", "_prev", "_op") if not hasattr(node, name)]
        if missing:
            raise TypeError(
                f"A {type(node).__name__} is not a graph node: it has no {missing[0]}. "
                "Pass one Value, whose inputs are all Values with data, _prev and _op."
            )
        if distance == depth:
            continue
        edges += len(node._prev)
        if edges > max_edges:
            raise TooLarge(f"This graph has more than {max_edges} edges")
        for child in reversed(inputs_of(node)):
            if id(child) not in found:
                found[id(child)] = child
                queue.append((child, distance + 1))
        if len(found) > max_nodes:
            raise TooLarge(f"This graph has more than {max_nodes} nodes")
    return list(reversed(found.values()))


def _fingerprint(node: Any, depth: int) -> tuple[Any, ...]:
    inputs = list(getattr(node, "_prev", ()))[:8] if depth else []
    own = [number(getattr(node, name, ""), 17) for name in ("_op", "data", "grad")]
    return (label_of(node), *own, sorted(_fingerprint(child, depth - 1) for child in inputs))
