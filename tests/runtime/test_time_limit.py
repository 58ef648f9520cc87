import gc
import io
import pdb
import subprocess
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from micrograd_edu.runtime import TookTooLong, time_limit


def spins():
    while True:
        pass


def swallows():
    while True:
        try:  # noqa: SIM105
            sum(range(100))
        except Exception:
            pass


def swallows_once():
    try:
        spins()
    except BaseException:
        spins()


def hoards():
    items = [0]
    for item in items:
        items.append(item)


@pytest.mark.parametrize("loop", [spins, swallows, swallows_once, hoards])
def test_an_endless_loop_is_stopped_inside_itself(loop):
    with pytest.raises(TookTooLong) as caught, time_limit(0.02):
        loop()
    assert loop.__name__ in [frame.name for frame in traceback.extract_tb(caught.tb)]


@pytest.mark.parametrize("thread_clock", [True, False])
def test_off_the_main_thread_with_and_without_a_thread_clock(thread_clock, monkeypatch):
    if not thread_clock:
        monkeypatch.delattr(time, "pthread_getcpuclockid", raising=False)

    def work():
        with time_limit(0.02):
            spins()

    with ThreadPoolExecutor(1) as pool:
        assert isinstance(pool.submit(work).exception(), TookTooLong)


@pytest.mark.parametrize(("outer", "inner"), [(0.02, 60), (60, 0.02)])
def test_limits_nest_and_tell_whose_time_ran_out(outer, inner):
    with pytest.raises(TookTooLong), time_limit(outer) as first, time_limit(inner) as second:
        spins()
    assert (first.expired, second.expired) == (outer < inner, inner < outer)


def test_waiting_is_not_counted():
    with time_limit(0.05) as limit:
        time.sleep(0.15)
    assert not limit.expired


def test_the_watchdog_ends_with_the_block():
    before = set(threading.enumerate())
    with time_limit(60):
        (watchdog,) = set(threading.enumerate()) - before
    watchdog.join(10)
    assert not watchdog.is_alive()


@pytest.mark.parametrize("seconds", [0, -1, float("nan")])
def test_a_limit_must_be_positive(seconds):
    with pytest.raises(ValueError, match="above 0"):
        time_limit(seconds)


def test_a_slow_import_is_not_cut_short(tmp_path, monkeypatch):
    (tmp_path / "slow_to_import.py").write_text(
        "import time\nend = time.thread_time() + 0.1\nwhile time.thread_time() < end: pass\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    with time_limit(0.02) as limit:
        __import__("slow_to_import")
    assert not limit.expired


@pytest.fixture
def hurried(monkeypatch):
    """The wall clock runs a hundred times too fast, so that 0.2 s is a long wait."""
    clock = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: 100 * clock())


class SlowTypist(io.StringIO):
    """Polls while it waits, and so uses CPU time, as a kernel does."""

    def readline(self):
        end = time.thread_time() + 0.3
        while time.thread_time() < end:
            pass
        return super().readline()


def asks():
    return input()


def breaks():
    pdb.Pdb(nosigint=True, readrc=False).set_trace()
    return "continue"


@pytest.mark.parametrize("pause", [asks, breaks])
def test_the_clocks_stop_for_a_person_and_then_go_on(pause, hurried, monkeypatch):
    monkeypatch.setattr("sys.stdin", SlowTypist("continue\n"))
    typed = None
    with pytest.raises(TookTooLong), time_limit(0.2):
        typed = pause()
        spins()
    assert typed == "continue"


def test_a_loop_beside_an_input_is_stopped(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("3\n"))
    with pytest.raises(TookTooLong), time_limit(0.02):
        count = input()
        while count:
            pass


def test_a_limit_holds_when_it_is_set_at_a_debuggers_prompt():
    typed, shown = io.StringIO("with time_limit(0.02): spins()\ncontinue\n"), io.StringIO()
    debugger = pdb.Pdb(stdin=typed, stdout=shown, nosigint=True, readrc=False)
    debugger.runcall(lambda: None)
    assert "TookTooLong" in shown.getvalue()


def test_a_loop_that_waits_is_stopped(hurried):
    with pytest.raises(TookTooLong), time_limit(0.2):
        while True:
            time.sleep(0.01)


@pytest.mark.parametrize("platform", ["linux", "windows", "macos"])
def test_a_busy_neighbour_is_not_counted_and_a_loop_is(platform, monkeypatch):
    if platform != "linux":
        monkeypatch.delattr(time, "pthread_getcpuclockid", raising=False)
    if platform == "macos":
        # macOS numbers threads from the oldest. On Linux psutil sorts their ids as text, so a new
        # thread can come first, and its place in that list will not do as a number.
        listed, numbers = psutil.Process.threads, {}
        monkeypatch.setattr(
            psutil.Process,
            "threads",
            lambda self: [
                t._replace(id=numbers.setdefault(t.id, -len(numbers))) for t in listed(self)
            ],
        )
    neighbour = threading.Thread(target=SlowTypist().readline)
    with time_limit(0.1) as limit:
        neighbour.start()
        neighbour.join()
    assert not limit.expired
    end = time.thread_time() + 2  # the wall clock would allow more
    with pytest.raises(TookTooLong), time_limit(0.02):
        while time.thread_time() < end:
            pass


def test_collecting_other_codes_objects_does_not_count():
    others = [[] for _ in range(1_000_000)]
    with time_limit(0.02) as limit:
        for _ in range(3):
            gc.collect()
            time.sleep(0.03)
    assert others and not limit.expired


LITTERING = """
import gc, time
from micrograd_edu.runtime import time_limit

class Litter:
    def __init__(self):
        self.cycle = self
    def __del__(self):
        time.sleep(0.001)  # the last watchdog ends meanwhile

def at_depth(n):
    if n:
        return at_depth(n - 1)
    with time_limit(5):
        pass

for threshold in range(200):
    gc.set_threshold(threshold % 40 + 1)
    Litter()
    at_depth(3)
"""


@pytest.mark.repeat
def test_a_garbage_collection_as_a_limit_begins_does_not_deadlock():
    subprocess.run([sys.executable, "-c", LITTERING], check=True, timeout=120)
