"""On a worker: a job's files and built programs, kept from one unit of work to the next."""

import atexit
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from threading import Condition, Event, Lock, Thread
from typing import Any, NamedTuple

from duipai.data import scratch_folder
from duipai.i18n import set_language
from duipai.workers.pack import pack, unpack

# Called once on each worker. Several threads then call what it yields, each with a unit.
Job = Callable[[Event], AbstractContextManager[Callable[[Any], Any]]]

_IDLE_SECONDS = 120  # after which a client is taken to be gone; if it is not, it sends the files again
_sites: dict[str, "_Site"] = {}


class Piece(NamedTuple):
    place: str
    content: bytes | None  # None for a folder
    continues: bool = False  # the piece before it
    executable: bool = False


class _Site:
    def __init__(self, key: str) -> None:
        self._closing = ExitStack()
        self.folder = Path(self._closing.enter_context(scratch_folder()))
        self.job: bytes | None = None  # it comes after all the files
        self.stop = Event()
        self.used = time.monotonic()
        self._do: Callable[[Any], Any] | None = None
        self._opening, self._changed, self._busy = Lock(), Condition(), 0
        self.keeper = Thread(target=self._close_when_left, args=[key], daemon=True)

    def work(self, unit: bytes) -> bytes | None:
        with self._changed:
            if self.job is None or self.stop.is_set():
                return None
            self._busy += 1
        try:
            with self._opening:
                self._do = self._do or self._closing.enter_context(unpack(self.job, self.folder)(self.stop))
            return pack(self._do(unpack(unit)))
        finally:
            with self._changed:
                self._busy, self.used = self._busy - 1, time.monotonic()
                self._changed.notify_all()

    def _close_when_left(self, key: str) -> None:
        while not self.stop.wait(1):
            with self._changed:
                if not self._busy and time.monotonic() > self.used + _IDLE_SECONDS:
                    self.stop.set()
        del _sites[key]
        with self._changed:
            self._changed.wait_for(lambda: not self._busy)
        self._closing.close()


def begin(key: str, language: str) -> bool:
    """Whether the job is still to be sent here."""
    set_language(language)
    if key not in _sites:
        _sites[key] = _Site(key)
        _sites[key].keeper.start()
    return _sites[key].job is None


def store(key: str, pieces: Sequence[Piece], job: bytes | None) -> None:
    site = _sites[key]
    for place, content, continues, executable in pieces:
        path = site.folder / place
        (path if content is None else path.parent).mkdir(parents=True, exist_ok=True)
        if content is not None:
            with path.open("ab" if continues else "wb") as file:
                file.write(content)
            path.chmod(0o755 if executable else 0o644)
    site.job, site.used = job, time.monotonic()


def work(key: str, unit: bytes) -> tuple[str, bytes | None]:
    """This worker's address, and the result unless the job is still to be sent here."""
    from distributed import get_worker

    site = _sites.get(key)
    return get_worker().address, site.work(unit) if site else None


def end(key: str) -> None:
    if site := _sites.get(key):
        site.stop.set()


@atexit.register
def _end_all() -> None:
    for site in list(_sites.values()):
        site.stop.set()
        site.keeper.join()
