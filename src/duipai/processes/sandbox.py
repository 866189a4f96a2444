"""Runs a confined process on Linux.

Its time, memory and ending are its own, not those of what confines it.
"""

import os
import re
import signal
import socket
import stat
import struct
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import cache

from duipai.errors import DuipaiError
from duipai.i18n import _
from duipai.processes.base import Exit, Launch, Sandbox, Usage
from duipai.processes.bubblewrap import INIT, bubblewrap_command
from duipai.processes.libc import memfd_create
from duipai.processes.linux import LinuxProcess, tree_of, usage_of
from duipai.processes.posix import is_readable, read_status
from duipai.processes.sandbox_files import WORK, SandboxFiles

MOST_TASKS = 128  # processes and threads
_CHANNEL = 9
_REPORT = struct.Struct("3l")
_CREDENTIALS = struct.Struct("3i")
_ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/bin:/bin",
    "HOME": "/tmp",
    "LANG": "C.UTF-8",
    "GOMAXPROCS": "4",  # Go's compiler would start more threads on a large machine than are allowed
}


class SandboxError(DuipaiError):
    """The sandbox cannot be set up, which is no fault of the program."""


class SandboxedProcess:
    """Runs bubblewrap, with `sandbox_init.c` as process 1 and the program as its child."""

    def __init__(self, launch: Launch, sandbox: Sandbox) -> None:
        self._seen_seconds = 0.0
        with ExitStack() as undoing:
            self._files = SandboxFiles(launch.folder, sandbox.copied, launch.limits.output_bytes)
            undoing.enter_context(closing(self._files))
            self._channel, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
            undoing.enter_context(self._channel)
            self._channel.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, True)
            with theirs, ExitStack() as started:
                confined = replace(
                    launch,
                    command=self._command(launch, sandbox),
                    streams=_streams_for(launch, started),
                    environment={},
                    inherited={_CHANNEL: theirs.fileno()},
                )
                undoing.callback(LinuxProcess(confined).finish)
            self._init = self._await_init(launch)
            self._files.bring_in(self._init)
            self._channel.send(b"\0")
            self._closing = undoing.pop_all()

    def wait(self, seconds: float) -> bool:
        return self._has_reported(seconds) or self._files.are_too_many()

    def usage(self) -> Usage:
        usage = usage_of(pid for pid in tree_of(self._init) if pid != self._init)
        self._seen_seconds = max(self._seen_seconds, usage.cpu_seconds)
        return usage

    def finish(self) -> Exit:
        with self._closing:
            if not self._has_reported(0):
                with suppress(ProcessLookupError):
                    os.kill(self._init, signal.SIGTERM)
            if not (report := self._channel.recv(_REPORT.size)):  # process 1 was itself killed
                return Exit(*read_status(signal.SIGKILL), self._seen_seconds, None)
            status, microseconds, peak_kib = _REPORT.unpack(report)
            status = status if self._files.take_out() else signal.SIGXFSZ
        # The kernel forgets the time of a child whose parent ignores SIGCHLD.
        return Exit(*read_status(status), max(microseconds / 1e6, self._seen_seconds), peak_kib << 10)

    def _command(self, launch: Launch, sandbox: Sandbox) -> list[str]:
        variables = {**_ENVIRONMENT, **launch.environment}
        return [
            *("env", "-i", *(self._files.translated(f"{name}={value}") for name, value in variables.items())),
            *bubblewrap_command(sandbox, WORK),
            *(INIT, str(_CHANNEL), str(MOST_TASKS + _tasks_counted_too())),
            *map(self._files.translated, launch.command),
        ]

    def _await_init(self, launch: Launch) -> int:
        """Return the id of process 1 as we know it, which the kernel attaches to its first message."""
        ready, attached, *_rest = self._channel.recvmsg(1, socket.CMSG_SPACE(_CREDENTIALS.size))
        if ready:
            return int(_CREDENTIALS.unpack(attached[0][2])[0])
        complaint = b""
        with suppress(OSError):  # a pipe cannot be read back
            complaint = os.pread(launch.streams[2], 1000, 0)
        raise SandboxError(
            _("The sandbox cannot be set up."),
            _(
                "Allow bubblewrap to make user namespaces. From Ubuntu 24.04 on, AppArmor forbids that: "
                "give /usr/bin/bwrap a profile with the rule userns, or until the next restart run "
                "sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
            ),
            complaint.decode(errors="replace").strip(),
        )

    def _has_reported(self, seconds: float) -> bool:
        return is_readable(self._channel.fileno(), seconds)


def _streams_for(launch: Launch, closing_later: ExitStack) -> tuple[int, int, int]:
    """Return the program's streams. Its input is a copy, since it could write to that through /dev/stdin."""
    stdin, stdout, stderr = launch.streams
    if stat.S_ISREG(os.fstat(stdin).st_mode):
        original, stdin = stdin, memfd_create("input")
        closing_later.callback(os.close, stdin)
        offset = 0
        while sent := os.sendfile(stdin, original, offset, 1 << 30):
            offset += sent
        os.lseek(stdin, 0, os.SEEK_SET)
    for stream in (stdin, stdout, stderr):  # it may run as another user, and open /dev/stdout
        if not stat.S_ISCHR(os.fstat(stream).st_mode):
            os.fchmod(stream, 0o666)
    return stdin, stdout, stderr


@cache
def _tasks_counted_too() -> int:
    """Before 5.14, Linux counts all of a user's tasks against the cap, and not only those in the sandbox."""
    if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) >= (5, 14):
        return 0
    with open("/proc/loadavg", encoding="ascii") as load:
        return 2 * int(load.read().split()[3].partition("/")[2])
