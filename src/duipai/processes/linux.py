"""Runs processes on Linux."""

import fcntl
import os
import resource
import shlex
import signal
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cache

from duipai.processes import libc
from duipai.processes.base import Exit, Launch, Usage
from duipai.processes.posix import exec_command, is_readable, read_status, resource_limits, spawn_shell

_GATE, _PID, _STDIN, _LIFELINE = 3, 4, 5, 199
_ENOUGH_FILES = 1 << 16
_MARKER = "DUIPAI_PROCESS"
_running: set[int] = set()


class LinuxProcess:
    """Runs a program that a shell forks and leaves to us.

    Linux counts the memory of whoever called exec into a program's peak, so the caller has to be small.
    The shell's child waits at a gate while we set its limits.
    """

    def __init__(self, launch: Launch) -> None:
        libc.adopt_orphans()
        _allow_many_files()
        self._marker = f"{os.getpid()}.{id(self)}"
        with ExitStack() as closing:
            gate, open_gate = os.pipe()
            pid_reader, pid_writer = os.pipe()
            lifeline, self._lifeline = os.pipe()
            for descriptor in (gate, open_gate, pid_reader, pid_writer, lifeline):
                closing.callback(os.close, descriptor)
            stdin, stdout, stderr = launch.streams
            descriptors = {
                1: stdout,
                2: stderr,
                _GATE: gate,
                _PID: pid_writer,
                _STDIN: stdin,
                _LIFELINE: lifeline,
            }
            self._group = spawn_shell(self._script(launch), {**descriptors, **launch.inherited})
            _kill_on_close(lifeline, self._group)
            if status := os.waitpid(self._group, 0)[1]:
                os.close(self._lifeline)
                raise ChildProcessError(f"/bin/sh could not start {launch.command[0]} (status {status})")
            self._pid = int(os.read(pid_reader, 32))
            _running.add(self._pid)
            self._handle = libc.pidfd_open(self._pid)
            for kind, limit in resource_limits(launch).items():
                resource.prlimit(self._pid, kind, limit)
            os.write(open_gate, b"\n")

    def _script(self, launch: Launch) -> str:
        return (
            f"cd {shlex.quote(str(launch.folder))} || exit; "
            f"{{ read _ <&{_GATE} && {exec_command(launch, {_MARKER: self._marker})} "
            f"<&{_STDIN} {_STDIN}<&- {_GATE}<&- {_PID}>&-; }} & echo $! >&{_PID}"
        )

    def wait(self, seconds: float) -> bool:
        return is_readable(self._handle, seconds)

    def usage(self) -> Usage:
        return usage_of(tree_of(self._pid))

    def finish(self) -> Exit:
        os.kill(self._pid, signal.SIGKILL)
        with suppress(ProcessLookupError):
            os.killpg(self._group, signal.SIGKILL)
        _, status, usage = os.wait4(self._pid, 0)
        _running.discard(self._pid)
        usages = [usage, *self._reap_descendants()]
        os.close(self._handle)
        os.close(self._lifeline)
        cpu_seconds = sum(usage.ru_utime + usage.ru_stime for usage in usages)
        return Exit(*read_status(status), cpu_seconds, max(usage.ru_maxrss for usage in usages) * 1024)

    def _reap_descendants(self) -> Iterator[resource.struct_rusage]:
        with suppress(ChildProcessError):
            while True:
                yield os.wait4(-self._group, 0)[2]
        # One that left the group still became our child, and still carries the marker.
        marker = f"{_MARKER}={self._marker}\0".encode()
        while escaped := [
            pid
            for pid in map(int, _read_proc(f"self/task/{os.getpid()}/children").split())
            if pid not in _running and marker in _read_proc(f"{pid}/environ")
        ]:
            for pid in escaped:
                os.kill(pid, signal.SIGKILL)
                yield os.wait4(pid, 0)[2]


@cache
def has_pidfd() -> bool:
    """Tell whether this Linux has pidfd, as it does from 5.3 unless a sandbox hides it."""
    try:
        os.close(libc.pidfd_open(os.getpid()))
    except OSError:
        return False
    return True


@cache
def _allow_many_files() -> None:
    """Raise the usual limit of 1,024 descriptors, since each job holds some thirty."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _ENOUGH_FILES)), hard))


def _kill_on_close(reader: int, group: int) -> None:
    """Have the kernel kill the group when our end of the pipe closes, as it does even if we are killed."""
    fcntl.fcntl(reader, fcntl.F_SETOWN, -group)
    fcntl.fcntl(reader, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(reader, fcntl.F_SETFL, os.O_ASYNC)


def usage_of(pids: Iterable[int]) -> Usage:
    ticks = pages = queued_nanoseconds = 0
    for pid in pids:
        if fields := _read_proc(f"{pid}/stat").rpartition(b")")[2].split():
            ticks += sum(map(int, fields[11:15]))
            pages += int(fields[21])
        if fields := _read_proc(f"{pid}/schedstat").split():
            queued_nanoseconds = max(queued_nanoseconds, int(fields[1]))
    return Usage(ticks / os.sysconf("SC_CLK_TCK"), pages * resource.getpagesize(), queued_nanoseconds / 1e9)


def tree_of(pid: int) -> Iterator[int]:
    yield pid
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            for child in _read_proc(f"{pid}/task/{thread}/children").split():
                yield from tree_of(int(child))


def _read_proc(name: str) -> bytes:
    """Return the file's content, or nothing if its process has just gone."""
    try:
        with open(f"/proc/{name}", "rb", buffering=0) as file:
            return file.readall()
    except OSError:
        return b""
