"""What runs on a Dask worker: it keeps a job's files and programs from one unit to the next."""

import asyncio
import atexit
import gc
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from threading import Condition, Event, Thread
from typing import NamedTuple

from duipai.i18n import set_language
from duipai.processes.supervise import Stopped
from duipai.scratch import scratch_folder
from duipai.workers.pack import pack, unpack
from duipai.workers.pool import Link, Worker

_IDLE_SECONDS = 120  # after which a client is taken to be gone; if it is not, it sends the files again
_sites: dict[str, _Site] = {}


class Piece(NamedTuple):
    """A folder, a file or a part of a large file, on its way to a worker."""

    place: str
    content: bytes | None  # None for a folder
    continues: bool = False  # the piece before it
    executable: bool = False


class _Site:
    """One client's job on this machine, with a worker for each thread that needs one."""

    def __init__(self, key: str) -> None:
        self._closing = ExitStack()
        self.folder = Path(self._closing.enter_context(scratch_folder()))
        self.job: bytes | None = None  # it comes after all the files
        self.used = time.monotonic()
        self._ended, self._changed = Event(), Condition()
        self._round = 0  # units from earlier rounds are called off
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self.keeper = Thread(target=self._close_when_left, args=[key], daemon=True)

    def work(self, unit: bytes, current: int) -> bytes | None:
        with self._changed:
            if self.job is None or self._ended.is_set():
                return None
            if current < self._round:
                raise Stopped
            worker = self._idle.pop() if self._idle else self._new_worker(self.job)
            worker.link.stop.clear()
            self._busy.add(worker)
        try:
            return pack(worker.work(unpack(unit)))
        finally:
            with self._changed:
                self._busy.remove(worker)
                self._idle.append(worker)
                self.used = time.monotonic()
                self._changed.notify_all()

    def call_off(self, next_round: int) -> None:
        with self._changed:
            self._round = next_round
            for worker in self._busy:
                worker.link.stop.set()
            self._changed.wait_for(lambda: not self._busy)

    def end(self) -> None:
        self._ended.set()

    def _new_worker(self, job: bytes) -> Worker:
        worker = Worker(unpack(job, self.folder), Link(Event(), lambda _message: None))
        return self._closing.enter_context(closing(worker))

    def _close_when_left(self, key: str) -> None:
        while not self._ended.wait(1):
            with self._changed:
                if not self._busy and time.monotonic() > self.used + _IDLE_SECONDS:
                    self.end()
        del _sites[key]
        self.call_off(self._round)
        self._closing.close()
        gc.collect()  # a large input is a file, which lasts while a cycle in the job refers to it


def begin(key: str, language: str) -> bool:
    """Make room for a job, and return whether it is still to be sent here."""
    set_language(language)
    if key not in _sites:
        _sites[key] = _Site(key)
        _sites[key].keeper.start()
    return _sites[key].job is None


def store(key: str, pieces: Sequence[Piece], job: bytes | None) -> None:
    """Write some of the job's files. The job itself comes with the last call."""
    site = _sites[key]
    for place, content, continues, executable in pieces:
        path = site.folder / place
        (path if content is None else path.parent).mkdir(parents=True, exist_ok=True)
        if content is not None:
            with path.open("ab" if continues else "wb") as file:
                file.write(content)
            path.chmod(0o755 if executable else 0o644)
    site.job, site.used = job, time.monotonic()


def work(key: str, unit: bytes, current: int) -> tuple[str, bytes | None]:
    """Return this worker's address, and the result unless the job is still to be sent here."""
    from distributed import get_worker

    site = _sites.get(key)
    return get_worker().address, site.work(unit, current) if site else None


async def call_off(key: str, next_round: int) -> None:
    """Stop the running units and wait for that, without holding up the worker's event loop."""
    if site := _sites.get(key):
        await asyncio.to_thread(site.call_off, next_round)


def end(key: str) -> None:
    if site := _sites.get(key):
        site.end()


@atexit.register
def _end_all() -> None:
    for site in list(_sites.values()):
        site.end()
        site.keeper.join()
