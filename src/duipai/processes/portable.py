"""Runs processes on macOS, the BSDs, and a Linux too old for pidfd."""

import os
import resource
import shlex
import signal
import sys
import time
from contextlib import suppress
from functools import cache
from threading import Event, Lock, Thread

import psutil

from duipai.processes.base import Exit, Launch, Usage
from duipai.processes.posix import exec_command, read_status, resource_limits, spawn_shell

_starting = Lock()
_REGISTER = 9
# Told of each group that starts and ends, it kills the rest when its input closes, as it does even if we
# are killed.
_WATCHDOG = """
awk '$1 == "+" { live[$2] } $1 == "-" { delete live[$2] } END { for (group in live) print group }' |
while read group; do kill -s KILL -- "-$group"; done
"""
_ULIMITS = {  # the option, and the size of its unit
    resource.RLIMIT_CORE: ("-c", 1),
    resource.RLIMIT_CPU: ("-t", 1),
    resource.RLIMIT_FSIZE: ("-f", 512),
    resource.RLIMIT_STACK: ("-s", 1024),
}
_CENSUS_SECONDS = 0.1  # finding the descendants means asking every process on the machine for its parent


class PortableProcess:
    """Runs a shell that sets the limits and becomes the program."""

    def __init__(self, launch: Launch) -> None:
        descriptors = {**dict(enumerate(launch.streams)), _REGISTER: _watchdog(), **launch.inherited}
        self._pid = spawn_shell(_script(launch), descriptors)
        self._tree: set[psutil.Process] = set()
        self._census_due = time.monotonic() + _CENSUS_SECONDS
        self._seen = Usage(0, 0)
        self._ended = Event()
        Thread(target=self._reap, daemon=True).start()

    def wait(self, seconds: float) -> bool:
        return self._ended.wait(seconds)

    def usage(self) -> Usage:
        cpu_seconds, memory_bytes = 0.0, 0
        for process in self._members():
            with suppress(psutil.Error), process.oneshot():
                cpu_seconds += sum(process.cpu_times()[:4])
                memory_bytes += process.memory_info().rss
        self._seen = Usage(
            max(self._seen.cpu_seconds, cpu_seconds), max(self._seen.memory_bytes, memory_bytes)
        )
        return Usage(self._seen.cpu_seconds, memory_bytes)

    def finish(self) -> Exit:
        with suppress(ProcessLookupError, PermissionError):  # macOS says the latter of a group of zombies
            os.killpg(self._pid, signal.SIGKILL)
        for process in self._tree:  # some may have left the group
            with suppress(psutil.Error):
                process.kill()
        self._ended.wait()
        os.write(_watchdog(), b"- %d\n" % self._pid)
        cpu_seconds = max(self._totals.ru_utime + self._totals.ru_stime, self._seen.cpu_seconds)
        peak_bytes = max(own_peak_bytes(self._totals.ru_maxrss), self._seen.memory_bytes)
        return Exit(*read_status(self._status), cpu_seconds, peak_bytes or None)

    def _reap(self) -> None:
        _pid, self._status, self._totals = os.wait4(self._pid, 0)
        self._ended.set()

    def _members(self) -> set[psutil.Process]:
        with suppress(psutil.Error):
            program = psutil.Process(self._pid)
            self._tree.add(program)
            if time.monotonic() > self._census_due:
                self._census_due = time.monotonic() + _CENSUS_SECONDS
                self._tree.update(program.children(recursive=True))
        self._tree = {process for process in self._tree if process.is_running()}
        return self._tree


def own_peak_bytes(ru_maxrss: int) -> int:
    """Return a child's peak memory, or 0 if the figure may be ours: all but macOS count what called exec."""
    if sys.platform == "darwin":
        return ru_maxrss
    return ru_maxrss << 10 if ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss else 0


def _script(launch: Launch) -> str:
    # A limit that the system refuses is still watched.
    limits = "".join(
        f"ulimit -S {_ULIMITS[kind][0]} {-(-soft // _ULIMITS[kind][1])} 2>/dev/null; "
        for kind, (soft, _hard) in resource_limits(launch).items()
    )
    folder = str(launch.folder)
    command = exec_command(launch, {"PWD": folder})
    return f"echo + $$ >&{_REGISTER}; {limits}cd {shlex.quote(folder)} && {command} {_REGISTER}>&-"


def _watchdog() -> int:
    with _starting:  # or two threads could each start one, and a program could inherit its pipe
        return _start_watchdog()


@cache
def _start_watchdog() -> int:
    reader, writer = os.pipe()
    with open(os.devnull, "wb") as nowhere:
        spawn_shell(_WATCHDOG, {0: reader, 1: nowhere.fileno(), 2: nowhere.fileno()})
    os.close(reader)
    return writer
