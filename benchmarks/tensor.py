"""How fast is `Tensor`? Run `python -m benchmarks.tensor`; it also draws figures/ladder.png.

Method. A step is the forward pass, the loss, the backward pass and the update, in float64 on one
thread. All engines start from the same weights and batch, and the run stops unless their first
three losses agree to 1e-9, which checks gradients and updates too. Each engine has a process of its
own, with the garbage collector on. They take turns at short bursts of steps, timed by CPU time,
so that a slow spell of the machine falls on all alike. Each keeps its best burst, since noise only
ever adds time. An engine gets 30 turns, or as many as fit in 5 seconds. Memory is what
`tracemalloc` sees, which includes NumPy's arrays. PyTorch runs eagerly, and is left out when it is
not installed.
"""

import math
import multiprocessing
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.harness import in_own_process, print_table
from benchmarks.tensor_steps import ENGINES, Step, Work
from micrograd_edu import datasets, tensor
from micrograd_edu.viz import plot_bars

LADDER = Path(__file__).parent.parent / "figures" / "ladder.png"
TURNS = 30
BURST_SECONDS = 0.04
SECONDS_AN_ENGINE = 5

_step: Step  # in an engine's own process, its training step


def main() -> None:
    engines = [name for name in ENGINES if name != "PyTorch" or find_spec("torch")]
    if "PyTorch" not in engines:
        print("\nPyTorch is not installed, so it is left out, and the chart is not redrawn.")
    array_engines = [name for name in engines if name not in ("micrograd", "Value")]
    pixels, labels = datasets.digits()
    moons = _work(*datasets.moons(100), [16, 16, 1])
    small, large = (_work(pixels[:n], labels[:n], [128, 10]) for n in (128, 1280))

    ladder = _compare("Moons, 2-16-16-1, 100 points", moons, engines)
    small_times = _compare("Digits, 64-128-10, batch 128", small, array_engines)
    large_times = _compare("Digits, 64-128-10, batch 1,280", large, array_engines)
    _print_growth(small, large, small_times, large_times)
    if "PyTorch" in engines:
        speeds = {name: ladder["micrograd"] / seconds for name, seconds in ladder.items()}
        LADDER.parent.mkdir(exist_ok=True)
        xlabel = "speed of a training step on the moons (micrograd = 1)"
        plot_bars(speeds, xlabel=xlabel, log=True).save(LADDER)


def _work(xs: object, ys: object, sizes: list[int]) -> Work:
    inputs = np.array(xs)
    model = tensor.MLP(inputs.shape[1], sizes, seed=0)
    return Work(inputs, np.array(ys), [(layer.w.data, layer.b.data) for layer in model.layers])


def _compare(title: str, work: Work, engines: list[str]) -> dict[str, float]:
    """Print a table of the engines' times for one step, and return them in seconds."""
    best, spent = dict.fromkeys(engines, math.inf), dict.fromkeys(engines, 0.0)
    with ExitStack() as stack:
        # Unlike those of in_own_process, these processes stay alive from turn to turn.
        spawn = multiprocessing.get_context("spawn")
        homes = {name: stack.enter_context(ProcessPoolExecutor(1, spawn)) for name in engines}
        losses = {name: home.submit(_start, name, work).result() for name, home in homes.items()}
        for name in engines:
            if not np.allclose(losses[name], losses["Tensor"], rtol=1e-9, atol=0):
                raise RuntimeError(f"The losses of {name} and Tensor differ: {losses}")
        for name in engines * TURNS:
            if spent[name] < SECONDS_AN_ENGINE:
                seconds, steps = homes[name].submit(_burst).result()
                best[name], spent[name] = min(best[name], seconds / steps), spent[name] + seconds
    units = "Tensor", "NumPy by hand"
    rows = [
        [name, f"{seconds * 1e3:,.3f}", *(f"{seconds / best[unit]:,.2f}" for unit in units)]
        for name, seconds in best.items()
    ]
    print_table(title, ["Engine", "ms a step", "Time / Tensor's", "Time / NumPy's"], rows)
    return best


def _start(name: str, work: Work) -> list[float]:
    """Set this process up for one engine, and return its first losses."""
    global _step
    _step = ENGINES[name](work)
    threadpool_limits(1)
    return [_step(), _step(), _step()]


def _burst() -> tuple[float, int]:
    """Return seconds and steps. There are at least three steps, so garbage collection counts."""
    steps, start = 0, time.process_time()
    while (seconds := time.process_time() - start) < BURST_SECONDS or steps < 3:
        _step()
        steps += 1
    return seconds, steps


def _print_growth(
    small: Work, large: Work, small_times: dict[str, float], large_times: dict[str, float]
) -> None:
    def row(name: str, before: float, after: float) -> tuple[str, ...]:
        return name, f"{before:,.3f}", f"{after:,.3f}", f"{after / before:.2f}"

    _, small_peaks = in_own_process(_watch, small, 100)
    times, peaks = in_own_process(_watch, large, 1000)
    print_table(
        "Ten times the batch",
        ["Measure", "Batch 128", "Batch 1,280", "Ratio"],
        [
            *(
                row(f"{name}, ms a step", small_times[name] * 1e3, large_times[name] * 1e3)
                for name in ("NumPy by hand", "Tensor")
            ),
            row("Tensor, peak MB", small_peaks.max(), peaks[:100].max()),
        ],
    )
    print_table(
        "Tensor over 1,000 steps, batch 1,280, with memory tracing on",
        ["Measure", "First 100 steps", "Last 100 steps", "Ratio"],
        [
            row("Median ms a step", np.median(times[:100]), np.median(times[-100:])),
            row("Peak MB", peaks[:100].max(), peaks[-100:].max()),
        ],
    )


def _watch(work: Work, steps: int) -> tuple[Any, Any]:
    """Return each step's milliseconds and peak megabytes, counting what earlier steps left."""
    step, times, peaks = ENGINES["Tensor"](work), np.zeros(steps), np.zeros(steps)
    tracemalloc.start()
    for i in range(steps):
        tracemalloc.reset_peak()
        start = time.process_time()
        step()
        times[i] = (time.process_time() - start) * 1e3
        peaks[i] = tracemalloc.get_traced_memory()[1] / 1e6
    return times, peaks


if __name__ == "__main__":
    main()
