"""Real processes: in a job object on Windows, and elsewhere in the way that macOS runs them."""

import ctypes
import os
import subprocess
import sys
from threading import Event, Timer

import psutil
import pytest
from support import SPIN, build, cpp, is_running, wait_until, write

from duipai.data import undo_text_mode
from duipai.model import MIB, Limit, Limits, Request
from duipai.processes.supervise import Stopped
from duipai.runners.fresh import FreshRunner

pytestmark = pytest.mark.usefixtures("not_linux", "folder")


def under_wine():
    return os.name == "nt" and hasattr(ctypes.windll.ntdll, "wine_get_version")


ACTOR = cpp(
    """
    int n = argc > 2 ? atoi(argv[2]) : 0;
    switch (argv[1][0]) {
        case 'e': printf("%d\\n", n); return n;
        case 'f': for (;;) puts("flood, flood, flood");
        case 'm': memset(kept = (char *)malloc(n << 20), 1, n << 20); usleep(300000); break;
        case 's': """
    + SPIN
    + """
        case 'w': for (;;) usleep(9000);
    }""",
    "#include <unistd.h>\nchar *volatile kept;",
)
# Starts a child, tells both their ids, and then waits or leaves.
PARENT = """import os, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
with os.fdopen(os.open(sys.argv[1], os.O_WRONLY | os.O_CREAT), "w") as file:
    print(os.getpid(), child.pid, file=file)
time.sleep(int(sys.argv[2]))
"""
DRIVER = """import signal, sys, threading
from duipai.model import Limits, Request
from duipai.processes import supervise
from duipai.runners.fresh import FreshRunner
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import locate

supervise.has_pidfd = lambda: False
signal.signal(signal.SIGINT, signal.default_int_handler)
program = Builder().build(locate("parent.py"))
interrupt = lambda: sys.stdin.buffer.raw.read(1) and signal.raise_signal(signal.SIGINT)
threading.Thread(target=interrupt, daemon=True).start()
with FreshRunner(program, Limits(300)) as runner:
    runner.run([Request(arguments=(sys.argv[1], "300"))])
"""


def act(*arguments, **limits):
    with FreshRunner(build(ACTOR), Limits(**limits)) as runner:
        return runner.run_one(Request(arguments=arguments))


def family(path):
    return [int(pid) for pid in wait_until(lambda: path.exists() and path.read_bytes().split())]


def is_gone(pid):
    return not (psutil.pid_exists(pid) and (os.name == "nt" or is_running(psutil.Process(pid))))


def test_output_and_exit_code():
    run = act("exit", "7")
    assert (run.output, run.exit_code, run.crash, run.exceeded) == (b"7\n", 7, None, None)


def test_memory_on_both_sides_of_the_limit():
    ballast = b"x" * (200 * MIB)  # ours, which must not be charged to it
    within = act("memory", "40", memory_bytes=64 * MIB)
    assert within.clean and 40 * MIB < within.peak_bytes < len(ballast)
    assert act("memory", "80", memory_bytes=64 * MIB).exceeded is Limit.MEMORY


@pytest.mark.skipif(under_wine(), reason="Wine keeps no CPU time for a job")
def test_spinning():
    assert act("spin", cpu_seconds=0.2).exceeded is Limit.CPU


def test_waiting_and_flooding():
    assert act("wait", cpu_seconds=0.2).exceeded is Limit.WALL
    assert act("flood", output_bytes=MIB // 8).exceeded is Limit.OUTPUT


def test_a_child_that_is_left_behind_is_ended(folder):
    with FreshRunner(build(PARENT, "parent.py"), Limits(30)) as runner:
        assert runner.run_one(Request(arguments=(str(folder / "ids"), "0"))).clean
    wait_until(lambda: all(map(is_gone, family(folder / "ids"))))


@pytest.mark.parametrize("ending", ["killed", "interrupted"])
def test_nothing_outlives_us(folder, tmp_path, ending):
    write({"parent.py": PARENT, "driver.py": DRIVER})
    (temporary := tmp_path / "temporary").mkdir()
    command = [sys.executable, "driver.py", folder / "ids"]
    environment = {**os.environ, "TMPDIR": str(temporary)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, env=environment) as driver:
        pids = family(folder / "ids")
        assert not any(map(is_gone, pids))
        if ending == "killed":
            driver.kill()
        else:
            assert b"KeyboardInterrupt" in driver.communicate(b".", timeout=60)[1]
            assert not any(temporary.iterdir())
    wait_until(lambda: all(map(is_gone, pids)))


def test_a_run_can_be_called_off():
    stop = Event()
    with FreshRunner(build(ACTOR), Limits(60), stop=stop) as runner, pytest.raises(Stopped):
        Timer(0.2, stop.set).start()
        runner.run([Request(arguments=("wait",))] * 3)


@pytest.mark.parametrize("before", [MIB - 2, MIB - 1, MIB])
def test_a_large_output_loses_exactly_the_added_carriage_returns(tmp_path, before):
    (path := tmp_path / "output").write_bytes(b"x" * before + b"\r\n\r\r\n" + b"y\r\n" * MIB + b"\r")
    assert undo_text_mode(path).read_bytes() == b"x" * before + b"\n\r\n" + b"y\n" * MIB + b"\r"
