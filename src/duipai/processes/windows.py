"""Runs processes on Windows 10 and later: each program and all that it starts live in one job object."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple, Protocol, Self

from duipai.errors import DuipaiError
from duipai.i18n import _
from duipai.model import MIB
from duipai.processes.base import Exit, Launch, Usage

# Memory counts once it is touched, as on Linux. The job can only cap what is committed, which includes the
# untouched part of a large array, so its cap is just a backstop between two looks.
_UNTOUCHED_BYTES = 2048 * MIB
_DYING_SECONDS = 5
_LOCKED_SECONDS = 3
_LOCKED = (5, 32)  # ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION: a virus scanner is reading the new file
_QUARANTINED = (225, 226)  # ERROR_VIRUS_INFECTED, ERROR_VIRUS_DELETED
_EXCEPTIONS = {
    0x40000015: "STATUS_FATAL_APP_EXIT",
    0x80000003: "STATUS_BREAKPOINT",
    0xC0000005: "STATUS_ACCESS_VIOLATION",
    0xC0000017: "STATUS_NO_MEMORY",
    0xC000001D: "STATUS_ILLEGAL_INSTRUCTION",
    0xC000007B: "STATUS_INVALID_IMAGE_FORMAT",
    0xC000008E: "STATUS_FLOAT_DIVIDE_BY_ZERO",
    0xC0000094: "STATUS_INTEGER_DIVIDE_BY_ZERO",
    0xC0000095: "STATUS_INTEGER_OVERFLOW",
    0xC0000096: "STATUS_PRIVILEGED_INSTRUCTION",
    0xC00000FD: "STATUS_STACK_OVERFLOW",
    0xC000012D: "STATUS_COMMITMENT_LIMIT",
    0xC0000135: "STATUS_DLL_NOT_FOUND",
    0xC0000139: "STATUS_ENTRYPOINT_NOT_FOUND",
    0xC000013A: "STATUS_CONTROL_C_EXIT",
    0xC0000374: "STATUS_HEAP_CORRUPTION",
    0xC0000409: "STATUS_STACK_BUFFER_OVERRUN",
}


class Accounts(NamedTuple):
    """Holds the totals of all the processes that have been in a job."""

    cpu_seconds: float
    written_bytes: int
    running: int


class Job(Protocol):
    """Is a job object for one program. Closing it, as Windows does however we end, kills what is in it."""

    def create_process(self, launch: Launch) -> None:
        """Create the program inside the job, suspended."""

    def resume(self) -> None: ...

    def wait(self, seconds: float) -> int | None:
        """Return the program's exit code, if it ends within this time."""

    def accounts(self) -> Accounts: ...

    def peak_working_sets(self) -> list[int]:
        """Return the peaks of the program, even after its end, and of the running others.

        Unknown ones are 0.
        """

    def terminate(self) -> None: ...

    def close(self) -> None: ...


class WindowsProcess:
    """Runs a program in a job. It is created suspended, which is the slow part, and runs from `resume` on."""

    def __init__(self, launch: Launch, new_job: Callable[[int | None, int], Job]) -> None:
        limits = launch.limits
        self._peak_bytes = 0
        self._flooded = False
        # A job's totals are for its whole life, so a resident process is watched run by run instead.
        self._most_written_bytes = math.inf if launch.resident else 2 * limits.output_bytes
        is_timed = math.isfinite(limits.cpu_seconds) and not launch.resident
        user_seconds = math.ceil(limits.cpu_seconds) + 1 if is_timed else None
        self._job = new_job(user_seconds, limits.memory_bytes + _UNTOUCHED_BYTES)
        try:
            self._create(launch)
        except BaseException:
            self._job.close()
            raise

    def resume(self) -> Self:
        self._job.resume()
        return self

    def wait(self, seconds: float) -> bool:
        return self._job.wait(seconds) is not None

    def usage(self) -> Usage:
        accounts = self._job.accounts()
        # Nothing caps a file's size here, so bound all that is written: two streams, each up to the limit.
        if accounts.written_bytes > self._most_written_bytes:
            self._flooded = True
            self._job.terminate()
        return Usage(accounts.cpu_seconds, self._measure_peak())

    def finish(self) -> Exit:
        try:
            self._measure_peak()
            self._job.terminate()
            status = self._job.wait(_DYING_SECONDS)
            # Until they are gone, their files cannot be deleted.
            deadline = time.monotonic() + _DYING_SECONDS
            while (accounts := self._job.accounts()).running and time.monotonic() < deadline:
                time.sleep(0.001)
        finally:
            self._job.close()
        code, crash = read_exit_status(1 if status is None else status)
        crash = "SIGXFSZ" if self._flooded else crash
        return Exit(code, crash, accounts.cpu_seconds, self._peak_bytes or None)

    def _measure_peak(self) -> int:
        self._peak_bytes = max(self._peak_bytes, sum(self._job.peak_working_sets()))
        return self._peak_bytes

    def _create(self, launch: Launch) -> None:
        deadline = time.monotonic() + _LOCKED_SECONDS
        while True:
            try:
                return self._job.create_process(launch)
            except OSError as error:
                code = getattr(error, "winerror", None)
                if code not in _LOCKED or time.monotonic() > deadline:
                    hint = (
                        _("Antivirus software may be blocking it. Have it trust the program's folder.")
                        if code in (*_LOCKED, *_QUARANTINED)
                        else _("Check that it is a Windows program, and that its arrays are not gigabytes.")
                    )
                    message = _("Windows could not start {path}.").format(path=launch.command[0])
                    raise DuipaiError(message, hint, error.strerror or "") from None
            time.sleep(0.05)


def read_exit_status(status: int) -> tuple[int, str | None]:
    """Return the exit code as `main` would return it, and the name of the exception if it stands for one."""
    status &= 0xFFFFFFFF
    unnamed = f"0x{status:08X}" if status >> 16 == 0xC000 else None
    return status - (status >> 31 << 32), _EXCEPTIONS.get(status, unnamed)
