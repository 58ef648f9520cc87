"""`Value` beside micrograd 0.1.0: its moons demo, and plain chains of + and *.

Every measurement runs in a new process, and counts CPU time. The garbage collector is on, except
in the column that shows its share.
"""

import gc
import sys
import time
import tracemalloc
from importlib import import_module
from typing import Any

from benchmarks.harness import in_own_process, print_table

OURS, THEIRS = "micrograd_edu", "micrograd"


def time_moons(package: str) -> tuple[float, float]:
    """Return the seconds for 100 steps, and the largest distance from a published loss."""
    from benchmarks import moons

    steps = moons.prepare(package)
    start = time.process_time()
    losses = list(steps)
    seconds = time.process_time() - start
    return seconds, max(abs(losses[k] - loss) for k, loss in moons.PUBLISHED.items())


def build_chain(package: str, nodes: int) -> Any:
    value = import_module(f"{package}.engine").Value
    x, a, b = value(1.0), value(0.5), value(0.25)
    for _ in range(nodes // 2):
        x = x * a + b
    return x


def time_chain(package: str, nodes: int, collect: bool = True) -> float:
    """Return the seconds a node to build a chain, run it backward and free it: best of three."""
    sys.setrecursionlimit(2 * nodes + 1000)  # micrograd's sort is recursive
    if not collect:
        gc.disable()
    repeats = max(1, 100_000 // nodes)
    timings = []
    for _ in range(3):
        start = time.process_time()
        for _ in range(repeats):
            build_chain(package, nodes).backward()
        gc.collect()
        timings.append(time.process_time() - start)
    return min(timings) / nodes / repeats


def weigh_chain(package: str, nodes: int) -> float:
    """Return the bytes a node that a chain holds when it is ready for its backward pass."""
    build_chain(package, 2)
    tracemalloc.start()
    _chain = build_chain(package, nodes)
    return tracemalloc.get_traced_memory()[0] / nodes


def main() -> None:
    runs = {package: in_own_process(time_moons, package) for package in (THEIRS, OURS)}
    print_table(
        "micrograd's moons demo, 100 steps",
        ["Engine", "Seconds", "Speed", "Distance from the published losses"],
        [
            [package, f"{seconds:.2f}", f"{runs[THEIRS][0] / seconds:.1f}×", f"{error:.0e}"]
            for package, (seconds, error) in runs.items()
        ],
    )
    if any(error > 1e-9 for _, error in runs.values()):
        raise SystemExit("An engine did not reproduce the published losses.")
    rows = []
    for nodes in (1_000, 10_000, 100_000, 1_000_000):
        ours, theirs = (in_own_process(time_chain, package, nodes) for package in (OURS, THEIRS))
        sizes = [f"{in_own_process(weigh_chain, package, nodes):.0f}" for package in (OURS, THEIRS)]
        times = [f"{t * 1e6:.1f}" for t in (ours, in_own_process(time_chain, OURS, nodes, False))]
        rows.append([f"{nodes:,}", f"{theirs / ours:.2f}×", *times, *sizes])
    print_table(
        "Chains of + and *",
        ["Nodes", "Speed", "µs a node", "With no collector", "Bytes a node", "micrograd's bytes"],
        rows,
    )
