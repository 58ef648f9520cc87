"""`time_limit`: stop an endless loop in a learner's code.

A watchdog thread raises `TookTooLong` inside the guarded thread. That needs no signals, so it works
on Windows and off the main thread, and no tracing, so the guarded code runs at full speed. It takes
effect between Python instructions: one long call into C, such as `time.sleep(60)`, ends first.
"""

import ctypes
import dis
import gc
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import Self

from micrograd_edu.runtime.errors import TookTooLong
from micrograd_edu.runtime.thread_clock import this_threads_clock

_DEBUGGERS = ("bdb", "pdb", "pydevd", "_pydevd_bundle", "debugpy")  # the last three: JupyterLab's


class time_limit:
    """Raise `TookTooLong` inside a `with` block once it has used `seconds` of CPU time.

    CPU time keeps a busy machine from causing a false alarm. A loop that mostly waits is stopped
    after 5 + 10 * `seconds` by the wall clock. Both clocks stop for a debugger and for `input()`.
    Limits nest, and `expired` tells whose time ran out.
    """

    def __init__(self, seconds: float) -> None:
        if not seconds > 0:
            raise ValueError(f"A time limit must be above 0 seconds, not {seconds}.")
        self.seconds = seconds
        self.expired = False
        self._inside = threading.Lock()  # held for as long as the block runs

    def __enter__(self) -> Self:
        if hasattr(self, "_thread"):
            raise RuntimeError("A time limit serves one block. Call time_limit() again.")
        self._thread = threading.get_ident()
        self._cpu_time, self._tick = this_threads_clock()
        self._excused = 0.0, 0.0  # CPU and wall seconds that do not count
        self._imports = self._count(_is_importing)
        self._pauses = self._count(_is_pausing)  # the block may itself be run from a debugger
        self._start = self._now()
        self.restart()
        self._inside.acquire()
        try:
            threading.Thread(target=self._watch, daemon=True).start()
        except BaseException:  # an outer limit ran out just now, and this block will never end
            self._inside.release()
            raise
        return self

    @property
    def __exit__(self) -> Callable[..., None]:
        # The lock's own method, fetched as the block begins. One written in Python could itself
        # be hit by TookTooLong, and leave the watchdog running.
        return self._inside.__exit__

    def restart(self, seconds: float | None = None) -> None:
        """Grant a new allowance, for the next of many short steps in one block."""
        allowed = self.seconds if seconds is None else seconds
        self._allow(allowed, time.thread_time(), time.monotonic())
        self.expired = False

    def _allow(self, seconds: float, cpu: float, wall: float) -> None:
        self._allowance = seconds, cpu - self._excused[0], wall - self._excused[1]

    def _now(self) -> tuple[float, float, int]:
        """Return the CPU time, the wall time, and the number of full garbage collections."""
        return self._cpu_time(), time.monotonic(), gc.get_stats()[-1]["collections"]

    def _watch(self) -> None:
        cpu, wall, sweeps = self._start
        while not self._inside.acquire(timeout=self._tick):
            last_cpu, last_wall, last_sweeps = cpu, wall, sweeps
            cpu, wall, sweeps = self._now()
            if sweeps != last_sweeps:  # collecting what earlier cells left can take seconds
                self._excused = self._excused[0] + cpu - last_cpu, self._excused[1]
                last_cpu = cpu
            allowance = seconds, cpu_start, wall_start = self._allowance
            cpu_excused, wall_excused = self._excused
            cpu_share = (cpu - cpu_excused - cpu_start) / seconds
            wall_share = (wall - wall_excused - wall_start) / (5 + 10 * seconds)
            if max(cpu_share, wall_share) < 0.5:
                continue  # no need to look yet: whoever is pausing will have the other half
            if self._count(_is_pausing) > self._pauses:
                self._excused = cpu_excused + cpu - last_cpu, wall_excused + wall - last_wall
            elif wall_share <= 1 and self._count(_is_importing) > self._imports:
                # A first import is slow but finite, and unsafe to cut short.
                self._excused = cpu_excused + cpu - last_cpu, wall_excused
            elif max(cpu_share, wall_share) > 1 and allowance is self._allowance:
                self._allow(0.1, cpu, wall)  # time to unwind; a bare `except:` then gets another
                if self._inside.locked():
                    self.expired = True
                    _raise_in(self._thread, TookTooLong)

    def _count(self, kind: Callable[[FrameType], bool]) -> int:
        """Count the frames of one `kind` that the guarded thread is in."""
        frame, count = _running_in(self._thread), 0
        while frame is not None:
            count += kind(frame)
            frame = frame.f_back
        return count


def _running_in(thread: int) -> FrameType | None:
    if thread == threading.get_ident():
        return sys._getframe()
    # Python 3.11.7 locks its list of threads here, and a collection under that lock can deadlock.
    collects = gc.isenabled()
    gc.disable()
    try:
        return sys._current_frames().get(thread)
    finally:
        if collects:
            gc.enable()


def _is_importing(frame: FrameType) -> bool:
    return frame.f_code.co_filename.startswith("<frozen importlib")


def _is_pausing(frame: FrameType) -> bool:
    """Tell whether `frame` is a debugger's, or is at a line that calls `input`."""
    if str(frame.f_globals.get("__name__")).partition(".")[0] in _DEBUGGERS:
        return True
    # In a terminal `input` has no frame of its own, so it is known by the line that calls it.
    return "input" in frame.f_code.co_names and any(
        step.argval == "input"
        and step.opname in ("LOAD_GLOBAL", "LOAD_NAME")
        and step.positions is not None
        and step.positions.lineno == frame.f_lineno
        for step in dis.get_instructions(frame.f_code)
    )


_raise_in = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_ulong, ctypes.py_object)(
    ("PyThreadState_SetAsyncExc", ctypes.pythonapi)
)
