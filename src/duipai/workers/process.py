"""A worker in a process of its own: both ends of the pair of pipes that it talks through.

Each message is a pickled pair of a kind and its content. We send the job, and then units and stops. The
worker says when it is ready, and answers each unit with any number of messages and one result or error.
"""

import copyreg
import gc
import io
import math
import os
import pickle
import sys
import tempfile
import traceback
from contextlib import ExitStack, closing, suppress
from enum import Enum, auto
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Lock, Thread
from typing import Any, NoReturn

from duipai.data import HeldFile
from duipai.errors import DuipaiError
from duipai.i18n import _, chosen_language, set_language
from duipai.model import MIB, Limits
from duipai.processes.base import Launch
from duipai.processes.supervise import raise_if_stopped, start
from duipai.text import decode
from duipai.workers.pool import Job, Link, Worker

# It gets our import path as arguments, since a variable would also reach the user's Python programs.
_SCRIPT = "import sys; sys.path[:] = sys.argv[1:]; from duipai.workers.process import serve; serve()"
_NO_LIMITS = Limits(cpu_seconds=math.inf, memory_bytes=1 << 50, output_bytes=1 << 50, stack_bytes=8 * MIB)
_is_interpreter = bool(sys.executable) and not hasattr(sys, "frozen")


class _Kind(Enum):
    JOB = auto()
    UNIT = auto()
    STOP = auto()
    READY = auto()
    MESSAGE = auto()
    RESULT = auto()
    ERROR = auto()


class _Pipes:
    """One end of the conversation. Any thread may send, and one at a time may receive."""

    def __init__(self, reader: int, writer: int) -> None:
        self.reader, self.writer = open(reader, "rb"), open(writer, "wb")  # noqa: SIM115
        self._sending = Lock()

    def send(self, kind: _Kind, content: object = None, unless: Event | None = None) -> None:
        """Raises Stopped if `unless` is set, so that a unit never overtakes the stop that is meant for it."""
        pickler = pickle.Pickler(pickled := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
        pickler.dispatch_table = {**copyreg.dispatch_table, HeldFile: HeldFile.hand_over}
        pickler.dump((kind, content))
        with self._sending:
            raise_if_stopped(unless)
            with suppress(OSError):  # the other end is gone, which the next `receive` finds out
                self.writer.write(pickled.getbuffer())
                self.writer.flush()

    def receive(self) -> tuple[_Kind, Any] | None:
        """Return the next message, or None if the other end is gone."""
        try:
            message: tuple[_Kind, Any] = pickle.load(self.reader)
        except EOFError, pickle.UnpicklingError:
            return None
        return message

    def hang_up(self) -> None:
        with self._sending, suppress(OSError):
            self.writer.close()


class WorkerProcess:
    """Our end. The process starts in the background, and takes units for as long as it is `ready`."""

    def __init__(self, job: Job, link: Link) -> None:
        self.ready, self._link = False, link
        with ExitStack() as undoing, ExitStack() as started:
            (their_reader, writer), (reader, their_writer) = os.pipe(), os.pipe()
            started.callback(os.close, their_reader)
            started.callback(os.close, their_writer)
            self._pipes = _Pipes(reader, writer)
            undoing.enter_context(self._pipes.reader)
            undoing.callback(self._pipes.hang_up)
            self._errors = undoing.enter_context(tempfile.TemporaryFile())
            command = [sys.executable, "-c", _SCRIPT, *map(str, sys.path)]
            streams = (their_reader, their_writer, self._errors.fileno())
            self._process = start(Launch(command, Path.cwd(), streams, _NO_LIMITS, resident=True))
            self._closing = undoing.pop_all()
        self._greeter = Thread(target=self._greet, args=[job], daemon=True)
        self._greeter.start()

    def work(self, unit: object) -> Any:
        self._pipes.send(_Kind.UNIT, unit, unless=self._link.stop)
        try:
            answer = self._next_answer()
        except BaseException:
            self.ready = False  # what is left of this answer would pass for the next one
            raise
        if answer is None:
            self.ready = False
            self._errors.seek(0)
            raise DuipaiError(
                _("A worker process of duipai was killed."),
                _("The machine may have run out of memory. Run again with a smaller -j."),
                decode(self._errors.read()[-2000:]).strip(),
            )
        kind, content = answer
        if kind is _Kind.ERROR:
            raise content
        return content

    def stop(self) -> None:
        if self.ready:
            self._pipes.send(_Kind.STOP)

    def dismiss(self) -> None:
        """Let the worker leave its job and exit, without waiting for that."""
        if self.ready:
            self._pipes.hang_up()

    def close(self) -> None:
        with self._closing:
            try:
                if self.ready:
                    self._pipes.hang_up()
                    self._next_answer()
            finally:
                self._process.finish()
                self._greeter.join()

    def _greet(self, job: Job) -> None:
        self._pipes.send(_Kind.JOB, (chosen_language(), job))
        self.ready = self._pipes.receive() is not None

    def _next_answer(self) -> tuple[_Kind, Any] | None:
        while (answer := self._pipes.receive()) and answer[0] is _Kind.MESSAGE:
            self._link.tell(answer[1])
        return answer


def can_start_workers() -> bool:
    """Whether our executable turns into a worker when asked. Somebody else's frozen program does not."""
    return _is_interpreter


def support_frozen() -> None:
    """A frozen build calls this first, as it has to stand in for the interpreter that runs a worker."""
    global _is_interpreter
    _is_interpreter = True
    if sys.argv[1:3] == ["-c", _SCRIPT]:
        serve()


def serve() -> NoReturn:
    """Be a worker, until the main process hangs up."""
    gc.set_threshold(50_000)  # a unit makes thousands of tuples, and none is part of a cycle
    # Moved off the standard streams, where a stray print or a program that we start could reach them.
    pipes = _Pipes(os.dup(0), os.dup(1))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if greeting := pipes.receive():
        language, job = greeting[1]
        set_language(language)
        link = Link(Event(), lambda message: pipes.send(_Kind.MESSAGE, message))
        with closing(Worker(job, link)) as worker:
            _work_through(pipes, worker)
    os._exit(0)  # the main process waits for this, so the interpreter's own winding up is skipped


def _work_through(pipes: _Pipes, worker: Worker) -> None:
    units: SimpleQueue[list[object]] = SimpleQueue()  # each in a list, so that an empty one can end them

    def listen() -> None:
        try:
            while order := pipes.receive():
                if order[0] is _Kind.STOP:
                    worker.link.stop.set()
                else:
                    worker.link.stop.clear()
                    units.put([order[1]])
        finally:
            units.put([])

    Thread(target=listen, daemon=True).start()
    pipes.send(_Kind.READY)
    while unit := units.get():
        try:
            pipes.send(_Kind.RESULT, worker.work(unit[0]))
        except Exception as error:
            error.add_note("".join(["In a worker process:\n", *traceback.format_tb(error.__traceback__)]))
            pipes.send(_Kind.ERROR, error)
