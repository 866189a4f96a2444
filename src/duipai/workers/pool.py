"""The interface of a pool of workers, and the parts that the local pool and the Dask pool share."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack
from itertools import islice
from threading import Event
from typing import Any, NamedTuple, Protocol

from duipai.processes.supervise import Stopped, raise_if_stopped
from duipai.processes.threads import result_of

UNITS_PER_WORKER = 2  # one runs while the other waits
_AHEAD_PER_SLOT = 8  # results wait in memory for the slowest before them


class Link(NamedTuple):
    """A worker's tie to the main process."""

    stop: Event  # set while the running units are called off, and cleared before later units
    tell: Callable[[object], None]  # hands a small picklable message to the local pool's `on_message`


# A job is picklable. Each worker enters it once, and calls what it yields with one unit at a time.
Job = Callable[[Link], AbstractContextManager[Callable[[Any], Any]]]


class Pool(Protocol):
    """Workers that all do the same job."""

    slots: int  # how many units to keep submitted, so that every worker is busy
    unit_seconds: float  # how long a unit should take, to hide its round trip

    def submit(self, unit: object) -> Future[Any]:
        """Queue a picklable unit. Whatever the job returns or raises for it arrives through the future."""

    def call_off(self) -> None:
        """Cancel the waiting units, stop the running ones and wait for that. The pool stays usable."""


def in_order(
    pool: Pool, units: Iterable[object], redo: Callable[[Any], object] = lambda _result: None
) -> Iterator[Any]:
    """Yield the result of each unit. Where `redo` gives a unit for a result, that runs alone in its place."""
    futures = map(pool.submit, units)
    pending = deque(islice(futures, _AHEAD_PER_SLOT * pool.slots))
    while pending:
        result = result_of(pending.popleft())
        if (again := redo(result)) is not None:
            while wait(pending, 0.1).not_done:
                pass
            result = result_of(pool.submit(again))
        yield result
        pending.extend(islice(futures, 1))


class Worker:
    """Enters a job at its first unit, and again after a unit was stopped halfway. Not thread-safe."""

    def __init__(self, job: Job, link: Link) -> None:
        self.link, self._job = link, job
        self._entered = ExitStack()
        self._do: Callable[[Any], Any] | None = None

    def work(self, unit: object) -> Any:
        raise_if_stopped(self.link.stop)
        if self._do is None:
            self._do = self._entered.enter_context(self._job(self.link))
        try:
            return self._do(unit)
        except Stopped:
            self.close()
            raise

    def close(self) -> None:
        self._do = None
        self._entered.close()


class ThreadedPool(Pool):
    """A pool in which a thread of the main process sees each unit through, wherever it runs."""

    def __init__(self, threads: int) -> None:
        self._stop = Event()
        self._threads = ThreadPoolExecutor(threads)
        self._pending: set[Future[Any]] = set()

    def submit(self, unit: object) -> Future[Any]:
        future = self._threads.submit(self._work, unit)
        self._pending.add(future)
        future.add_done_callback(self._pending.discard)
        return future

    def call_off(self) -> None:
        self._stop.set()
        if running := [future for future in self._pending.copy() if not future.cancel()]:
            self._stop_workers()
        while wait(running, 0.1).not_done:  # in slices, since on Windows Ctrl-C does not interrupt a wait
            pass
        self._stop.clear()

    def close(self) -> None:
        self.call_off()
        self._threads.shutdown()

    def _work(self, unit: object) -> Any:
        """Have a worker do the unit, and return the result."""
        raise NotImplementedError

    def _stop_workers(self) -> None:
        """Pass the stop on to the workers in other processes."""
        raise NotImplementedError
