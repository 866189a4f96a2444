"""A pool on this machine. Each worker begins as a thread, and moves to a process if that would help."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from queue import LifoQueue
from threading import Lock
from typing import Any

from duipai.workers.pool import UNITS_PER_WORKER, Job, Link, Pool, ThreadedPool, Worker
from duipai.workers.process import WorkerProcess, can_start_workers

# A move restarts the worker's programs. It pays once a thread has used this much CPU time of its own, and the
# threads together would keep the interpreter this busy.
_THREAD_SECONDS, _BUSY_SHARE = 0.1, 0.35


@contextmanager
def local_pool(
    job: Job, jobs: int, on_message: Callable[[object], None] = lambda _message: None
) -> Iterator[Pool]:
    """Yield a pool of `jobs` workers. Its threads call `on_message`, one at a time."""
    with closing(_LocalPool(job, jobs, on_message)) as pool:
        yield pool


class _LocalPool(ThreadedPool):
    def __init__(self, job: Job, jobs: int, on_message: Callable[[object], None]) -> None:
        super().__init__(jobs)
        self.slots = UNITS_PER_WORKER * jobs
        self.unit_seconds = 0.5 if sys.platform == "win32" else 0.1
        telling = Lock()

        def tell(message: object) -> None:
            with telling:
                on_message(message)

        least_share = _BUSY_SHARE / jobs if jobs > 1 and can_start_workers() else math.inf
        self._workers = [_MovingWorker(job, Link(self._stop, tell), least_share) for _index in range(jobs)]
        self._idle: LifoQueue[_MovingWorker] = LifoQueue()  # the one that worked last is the warmest
        for worker in self._workers:
            self._idle.put(worker)

    def close(self) -> None:
        with ExitStack() as closing_all:
            for worker in self._workers:
                closing_all.callback(worker.close)
            super().close()
            for process in self._processes():  # so that they all wind up at once
                process.dismiss()

    def _work(self, unit: object) -> Any:
        worker = self._idle.get()
        try:
            return worker.work(unit)
        finally:
            self._idle.put(worker)

    def _stop_workers(self) -> None:
        for process in self._processes():
            process.stop()

    def _processes(self) -> list[WorkerProcess]:
        return [process for worker in self._workers if (process := worker.process)]


class _MovingWorker:
    """Works in the calling thread until its process is ready, and again if that process dies."""

    def __init__(self, job: Job, link: Link, least_share: float) -> None:
        self._job, self._least_share = job, least_share
        self._here = Worker(job, link)
        self._cpu_seconds = self._wall_seconds = 0.0
        self.process: WorkerProcess | None = None

    def work(self, unit: object) -> Any:
        if self.process and self.process.ready:
            self._here.close()
            return self.process.work(unit)
        is_busy = self._cpu_seconds > max(_THREAD_SECONDS, self._least_share * self._wall_seconds)
        if is_busy and not self.process:
            self.process = WorkerProcess(self._job, self._here.link)
        cpu_before, started = time.thread_time(), time.perf_counter()
        try:
            return self._here.work(unit)
        finally:
            self._cpu_seconds += time.thread_time() - cpu_before
            self._wall_seconds += time.perf_counter() - started

    def close(self) -> None:
        if self.process:
            self.process.close()
        self._here.close()
