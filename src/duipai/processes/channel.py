"""Holds what we share with a resident process: a few files, and a pipe each way to say whose turn it is.

The process finds the pipes as its stdin and stdout. It opens each file by the path in DUIPAI_CHANNEL
followed by the file's number.
"""

import mmap
import os
import sys
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread

from duipai.processes.base import Launch, Process
from duipai.processes.supervise import start
from duipai.scratch import scratch_folder

if sys.platform == "win32":
    from duipai.processes.windows import read_exit_status as read_status
else:
    from duipai.processes.libc import memfd_create
    from duipai.processes.posix import is_readable, read_status

__all__ = ["ERRORS", "EXCHANGE", "INPUT", "OUTPUT", "OUTPUT_FILE", "Channel", "read_status"]

EXCHANGE, INPUT, OUTPUT, ERRORS, OUTPUT_FILE = range(202, 207)
IN_MEMORY = sys.platform == "linux"
_KEPT_IN_CACHE = getattr(os, "O_SHORT_LIVED", 0)


class Channel:
    """Holds the files and the pipes, and the process once it is started. `memory` shows the exchange file."""

    def __init__(self, exchange_bytes: int) -> None:
        with ExitStack() as closing:
            self._closing = closing
            self._prefix = "/proc/self/fd/" if IN_MEMORY else closing.enter_context(scratch_folder()) + os.sep
            self._files = {number: self._create(number) for number in range(EXCHANGE, OUTPUT_FILE + 1)}
            if sys.platform != "win32":  # there, this would write all the zeros, and mapping needs none
                os.ftruncate(self._files[EXCHANGE], exchange_bytes)
            self.memory = closing.enter_context(mmap.mmap(self._files[EXCHANGE], exchange_bytes))
            self._closing = closing.pop_all()

    def path(self, number: int) -> str:
        """Return the path by which the process opens this file."""
        return f"{self._prefix}{number}"

    def size(self, number: int) -> int:
        return os.fstat(self._files[number]).st_size

    def link(self, number: int, name: Path) -> None:
        """Give a file another name for the process to open. On Windows, only a hard link needs no rights."""
        (os.symlink if IN_MEMORY else os.link)(self.path(number), name)

    def start(self, launch: Launch) -> Process:
        """Start the process on this channel, in place of the launch's streams."""
        (go, self._go), (done, their_done) = os.pipe(), os.pipe()
        for descriptor in (go, self._go):  # with our copy of its end open, a signal never meets a broken pipe
            self._closing.callback(os.close, descriptor)
        self._done = _Listener(done)
        self._closing.callback(self._done.close)
        connected = replace(
            launch,
            streams=(go, their_done, self._files[ERRORS]),
            environment={**launch.environment, "DUIPAI_CHANNEL": self._prefix},
            inherited={**launch.inherited, **(self._files if IN_MEMORY else {})},
            resident=True,
        )
        try:
            process = start(connected)
        finally:
            os.close(their_done)  # so that the pipe closes when the process dies
        self._closing.callback(process.finish)
        return process

    def signal(self) -> None:
        os.write(self._go, b".")

    def wait(self, seconds: float) -> bool | None:
        """Return True if the process signals within this time, False if it has ended, and otherwise None."""
        byte = self._done.next_byte(seconds)
        return None if byte is None else bool(byte)

    def close(self) -> None:
        self._closing.close()

    def _create(self, number: int) -> int:
        if sys.platform != "win32" and IN_MEMORY:
            descriptor = memfd_create(str(number))
        else:
            descriptor = os.open(
                self.path(number), os.O_RDWR | os.O_CREAT | os.O_EXCL | _KEPT_IN_CACHE, 0o600
            )
        self._closing.callback(os.close, descriptor)
        return descriptor


if sys.platform == "win32":

    class _Listener:
        """Reads a pipe in a thread, since Windows cannot wait for one with a time limit."""

        def __init__(self, pipe: int) -> None:
            self._heard: SimpleQueue[bytes] = SimpleQueue()
            Thread(target=self._read, args=(pipe,), daemon=True).start()

        def next_byte(self, seconds: float) -> bytes | None:
            with suppress(Empty):
                return self._heard.get(timeout=seconds)
            return None

        def close(self) -> None:
            """The thread closes the pipe when the process is gone."""

        def _read(self, pipe: int) -> None:
            with open(pipe, "rb", buffering=0) as stream:
                while byte := stream.read(1):
                    self._heard.put(byte)
            self._heard.put(b"")

else:

    class _Listener:
        def __init__(self, pipe: int) -> None:
            self._pipe = pipe

        def next_byte(self, seconds: float) -> bytes | None:
            return os.read(self._pipe, 1) if is_readable(self._pipe, seconds) else None

        def close(self) -> None:
            os.close(self._pipe)
