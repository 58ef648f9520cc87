"""`replay`: record a real backward pass, and step through it. Used from chapter 04 on.

`recording` watches the engine's own closures run, `judging` compares what they did with the chain
rule, `story` puts that into words, `scene` draws it, and `page` makes the HTML.
"""

from collections.abc import Iterable
from typing import Any

from micrograd_edu.viz.stepper.page import Replay
from micrograd_edu.viz.stepper.recording import record
from micrograd_edu.viz.stepper.story import tell

__all__ = ["replay"]


def replay(root: Any, *, order: Iterable[Any] | None = None) -> Replay:
    """Show the backward pass from `root` one node at a time, and mark where it first goes wrong.

    The pass is `root.backward()`, run from gradients of 0. With `order`, a list of nodes, it is
    `root.grad = 1` and then each node's `_backward()` in turn. Either way the graph is left as it
    was found. A graph above 60 nodes or 150 edges is refused.
    """
    return Replay(tell(record(root, order)))
