"""Sparing a training loop from asking the system for its memory at every step. No calculus here.

A step's arrays are all freed together, and glibc gives the free end of its heap back to the system.
The next step then has every page mapped again, which takes as long as its arithmetic. One array
that outlives the graph, near that end, keeps the space below it ready for use.
"""

import weakref
from collections.abc import Sequence
from typing import Any

SMALL = 2**15  # bytes; a smaller array falls into a gap, far from the heap's end
LIMIT = 2**27  # bytes; the memory of a larger graph goes back to the system with it

_kept: list[Any] = []


def keep_last_gradient(inner: Sequence[Any]) -> None:
    """Hold one array of the pass through `inner`, until the next pass or until its leaf is gone."""
    _kept.clear()
    large = [node._grad for node in inner if node._grad is not None and node._grad.nbytes >= SMALL]
    if large and 2 * sum(node.data.nbytes for node in inner) <= LIMIT:  # data and gradients
        for leaf in inner[0]._prev:
            if leaf.requires_grad:
                _kept[:] = large[0], weakref.ref(leaf, lambda _: _kept.clear())
