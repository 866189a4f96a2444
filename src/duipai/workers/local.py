"""A pool on this machine. Each worker begins as a thread, and moves to a process if the job lasts."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from queue import LifoQueue
from threading import Lock
from typing import Any

from duipai.workers.pool import UNITS_PER_WORKER, Job, Link, Pool, ThreadedPool, Worker
from duipai.workers.process import WorkerProcess, can_start_workers

# Of a thread's own CPU time. One that mostly waits for slow programs would gain nothing from a process.
_THREAD_SECONDS = 0.2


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
        self.unit_seconds = 0.5 if sys.platform == "win32" else 0.04
        telling = Lock()

        def tell(message: object) -> None:
            with telling:
                on_message(message)

        may_move = jobs > 1 and can_start_workers()
        self._workers = [_MovingWorker(job, Link(self._stop, tell), may_move) for _index in range(jobs)]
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

    def __init__(self, job: Job, link: Link, may_move: bool) -> None:
        self._job, self._may_move = job, may_move
        self._here = Worker(job, link)
        self._busy_seconds = 0.0
        self.process: WorkerProcess | None = None

    def work(self, unit: object) -> Any:
        if self.process and self.process.ready:
            self._here.close()
            return self.process.work(unit)
        if self._may_move and not self.process and self._busy_seconds > _THREAD_SECONDS:
            self.process = WorkerProcess(self._job, self._here.link)
        started = time.thread_time()
        try:
            return self._here.work(unit)
        finally:
            self._busy_seconds += time.thread_time() - started

    def close(self) -> None:
        if self.process:
            self.process.close()
        self._here.close()
