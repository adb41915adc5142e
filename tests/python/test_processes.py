"""Exits, forks and signals, while other threads use a sketch."""

import subprocess
import sys

import pytest

START = """
import os, signal, sys, threading, time
import numpy as np
import sketchline

sketch, keys = sketchline.TopK(), np.arange(1_000_000)

def keep_doing(work):
    def loop():
        while True:
            work()
    threading.Thread(target=loop, daemon=True).start()
"""


def run(script, start=START):
    done = subprocess.run(
        [sys.executable, "-W", "ignore", "-c", start + script],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


@pytest.mark.parametrize(
    "work",
    [
        "sketch.update(keys[:5000])",
        "sketch.top()",
        "sketch.update(time.sleep(0.001) or str(key) for key in keys)",
    ],
)
def test_it_exits_while_a_daemon_thread_is_in_a_call(work):
    # The interpreter has begun to exit by the time that this is deleted, and lets the thread wake.
    slow_exit = "class Slow:\n  def __del__(self, sleep=time.sleep): sleep(0.2)\nsys.slow = Slow()"
    run(f"{slow_exit}\nkeep_doing(lambda: {work})\ntime.sleep(0.1)")


def test_a_forked_child_has_a_whole_sketch_that_it_can_write():
    totals = run("""
keep_doing(lambda: sketch.estimate(keys))
keep_doing(lambda: sketch.update(keys))
for _ in range(10):
    time.sleep(0.02)
    if os.fork() == 0:
        signal.alarm(20)
        sketch.add(1)
        print(sketch.total() % len(keys), flush=True)
        os._exit(0)
    assert os.wait()[1] == 0
""")
    assert totals == ["1"] * 10


def test_readers_let_a_writer_in():
    assert run("""
sketch.update(keys)
for _ in range(8):
    keep_doing(lambda: sketch.estimate(keys))
time.sleep(0.2)
signal.alarm(60)
for key in range(20):
    sketch.add(key)
print(sketch.total())
""") == ["1000020"]


def test_ctrl_c_interrupts_one_long_array():
    (total,) = run("""
signal.signal(signal.SIGALRM, signal.default_int_handler)
many = np.zeros(2_000_000_000, dtype=np.uint8)
signal.setitimer(signal.ITIMER_REAL, 0.1)
try:
    sketch.update(many)
    time.sleep(1)
except KeyboardInterrupt:
    print(sketch.total())
""")
    assert int(total) < 2_000_000_000


def test_pandas_needs_no_pyarrow():
    script = """
import sys
sys.modules["pyarrow"] = None
import pandas as pd
import sketchline

for values in ([1, 2, 2], [0.5, None, 2], ["a", None, "b"], pd.array([1, None, 2])):
    for source in (pd.Series(values), pd.DataFrame({"key": values})):
        users = sketchline.HyperLogLog()
        users.update(source)
        print(users.estimate())
"""
    assert run(script, start="") == ["2.0"] * 8
