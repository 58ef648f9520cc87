"""How long a diagnosis takes, for right, faulty and endlessly looping engines."""

import inspect
import time
from statistics import median
from typing import Any

from benchmarks.harness import in_own_process, print_table
from micrograd_edu import engine
from micrograd_edu.diagnosis import diagnose

RUNS = 3

# Name -> a line of engine.py, and what to put in its place.
EDITS = {
    "right (the reference)": ("", ""),
    "`*` overwrites": ("self.grad += other.data", "self.grad = other.data"),
    "order not reversed": ("in reversed(inner)", "in inner"),
    "endless loop in `*`": ("out = Value(self.data * other.data", "while True: (0"),
    "endless loop in the rule of `*`": ("self.grad += other.data * out.grad", "while True: pass"),
    "endless loop in `backward()`": ("self.grad += 1.0", "while True: pass"),
}


def first_diagnosis(name: str) -> tuple[float, float, int]:
    """Return the CPU and wall seconds of a process's first diagnosis, and its findings."""
    old, new = EDITS[name]
    source = inspect.getsource(engine)
    if old not in source:
        raise SystemExit(f"engine.py no longer holds {old!r}. Update EDITS.")
    scope: dict[str, Any] = {"__name__": "edited"}
    exec(source.replace(old, new, 1), scope)
    cpu, wall = time.process_time(), time.perf_counter()
    report = diagnose(scope["Value"])
    return time.process_time() - cpu, time.perf_counter() - wall, len(report.findings)


def main() -> None:
    rows = []
    for name in EDITS:
        cpu, wall, findings = zip(*(in_own_process(first_diagnosis, name) for _ in range(RUNS)))
        rows.append([name, findings[0], f"{median(cpu):.2f}", f"{median(wall):.2f}"])
    print_table(
        f"One diagnosis in a new process (median of {RUNS})",
        ["Engine", "Findings", "CPU seconds", "Wall seconds"],
        rows,
    )
