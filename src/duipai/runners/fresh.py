"""Runs a program in a new process each time. Every faster way has to give the same results as this one."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from threading import Event
from typing import BinaryIO

from duipai.data import Data, head_of, take_file, undo_text_mode
from duipai.errors import CompileError, DuipaiError
from duipai.i18n import _
from duipai.model import ANY_FILE_IO, FileIO, Limit, Limits, Request, Run
from duipai.processes.base import Launch
from duipai.processes.supervise import Watched, raise_if_stopped, run_to_end
from duipai.runners.base import Runner
from duipai.runners.folder import PrivateFolder
from duipai.runners.launch import launch_for
from duipai.text import printable
from duipai.toolchains.program import Program

_KEPT_ERROR_BYTES = 32 << 10
_KEPT_UNFINISHED_BYTES = 1 << 20  # of the output of a run that passed a limit
_LEAST_FREE_BYTES = 64 << 10


class FreshRunner(Runner):
    """Runs a program in a new process each time.

    With `generating`, the program draws a test: its clocks repeat for a seed, and what it writes is an input.
    """

    def __init__(
        self,
        program: Program,
        limits: Limits,
        files: FileIO = ANY_FILE_IO,
        stop: Event | None = None,
        *,
        generating: bool = False,
    ) -> None:
        self.program, self.limits, self.stop = program, limits, stop
        self.private = PrivateFolder(program, files, generating)
        self._mode = {"DUIPAI_GENERATING": "1"} if generating else {}
        self._can_start = False

    @property
    def folder(self) -> Path:
        return self.private.path

    def run(self, requests: Sequence[Request], *, until_failure: bool = False) -> list[Run]:
        runs = []
        for request in requests:
            runs.append(self.run_one(request))
            if until_failure and not runs[-1].clean:
                break
        return runs

    def run_one(self, request: Request) -> Run:
        raise_if_stopped(self.stop)
        input_path = (
            request.input.absolute() if isinstance(request.input, Path) else self._stored(request.input)
        )
        self.private.prepare(request.input)
        with (
            open(input_path if self.private.uses_stdin else os.devnull, "rb", buffering=0) as stdin,
            self._new_file("stdout") as stdout,
            self._new_file("stderr") as stderr,
        ):
            streams = (stdin.fileno(), stdout.fileno(), stderr.fileno())
            watched = run_to_end(self.launch(request, streams, str(input_path)), self.stop)
            run = self._collect(watched, stdout, stderr_excerpt(stderr), read_stdin=stdin.tell() > 0)
        if self.private.adopt_data_files(run.read_stdin) or (
            not run.exceeded and self.private.allow_commands()
        ):
            return self.run_one(request)
        return run

    def launch(
        self,
        request: Request,
        streams: tuple[int, int, int],
        input_path: str = os.devnull,
        *,
        logged: bool = True,
    ) -> Launch:
        """Say how to start the program on streams of the caller's own, such as pipes or a terminal."""
        environment = self.private.environment(input_path, logged=logged) | self._mode
        return launch_for(self.program, request, self.folder, streams, self.limits, environment)

    def close(self) -> None:
        self.private.close()

    def _collect(self, watched: Watched, stdout: BinaryIO, errors: bytes, read_stdin: bool) -> Run:
        if not watched.exceeded:
            _require_room(self.private.scratch)
        if watched.ending.exit_code:
            _require_build(self.program)
        if not (self._can_start or watched.exceeded):
            if watched.ending.exit_code or watched.ending.crash:
                _require_runtime(self.program, self.limits, self.stop)
            self._can_start = True
        written = self.private.written(read_stdin)
        file = self.private.output_file(printed=stdout.seek(0, os.SEEK_END) > 0)
        stdout.close()
        missing = not (file or self.private.uses_stdout)
        path = file or self.private.scratch / "stdout"
        too_long = path.stat().st_size > self.limits.output_bytes
        exceeded = Limit.OUTPUT if too_long and watched.exceeded is not Limit.MEMORY else watched.exceeded
        if exceeded:
            output: Data = head_of(path, _KEPT_UNFINISHED_BYTES)
        else:
            output = b"" if missing else take_file(path)
        run = run_of(watched, undo_text_mode(output) if sys.platform == "win32" else output, errors)
        return run._replace(
            exceeded=exceeded,
            output_missing=missing,
            files_written=written,
            output_file=self.private.output_name,
            input_files=self.private.input_files(),
            read_stdin=read_stdin,
        )

    def _stored(self, content: bytes) -> Path:
        with self._new_file("stdin") as file:
            file.write(content)
        return self.private.scratch / "stdin"

    def _new_file(self, name: str) -> BinaryIO:
        # Truncating instead would make some file systems write the old content to disk.
        path = self.private.scratch / name
        path.unlink(missing_ok=True)
        return path.open("x+b")


def _require_room(scratch: Path) -> None:
    """Refuse a full disk: programs ignore a write that fails, so a right output would look wrong."""
    space = shutil.disk_usage(scratch)
    if space.total and space.free < _LEAST_FREE_BYTES:
        raise DuipaiError(
            _("The temporary folder {folder} is full.").format(folder=scratch.parent),
            _("Free some space, or set TMPDIR to another folder."),
        )


def _require_build(program: Program) -> None:
    """Refuse a build that has been deleted, since its program would seem to have crashed."""
    if program.build_folder and not program.build_folder.exists():
        message = _("The build of {name} was deleted from the cache while it was in use.")
        raise DuipaiError(message.format(name=program.name), _("Run again."))


def _require_runtime(program: Program, limits: Limits, stop: Event | None) -> None:
    """Refuse a runtime on which a minimal program fails too, since that is no fault of this program."""
    try:
        example = program.build_example and program.build_example()
    except CompileError:  # the user's flags suit only the user's sources
        return
    if not example:
        return
    with FreshRunner(example, limits, stop=stop) as runner:
        run = runner.run_one(Request(b"1\n"))
    if not (run.clean or run.exceeded):
        raise DuipaiError(
            _("{name} cannot be run here: even a minimal program fails to start.").format(name=program.name),
            _("Check the memory limit and `ulimit -a`. `duipai doctor` tests the installation."),
            printable(head_of(run.output, 500) + run.errors[:500]).strip() or run.crash or "",
        )


def run_of(watched: Watched, output: bytes | Path, errors: bytes) -> Run:
    ending, wall_seconds, exceeded = watched
    return Run(
        output,
        errors,
        ending.exit_code,
        ending.cpu_seconds,
        wall_seconds,
        ending.peak_bytes,
        ending.crash,
        exceeded,
    )


def stderr_excerpt(file: BinaryIO) -> bytes:
    """Return what a program wrote to stderr, or the start and the end if it is long."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    if size <= 2 * _KEPT_ERROR_BYTES:
        return file.read(size)
    start = file.read(_KEPT_ERROR_BYTES)
    file.seek(size - _KEPT_ERROR_BYTES)
    return start + b"\n...\n" + file.read(_KEPT_ERROR_BYTES)
