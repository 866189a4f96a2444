"""Threads that each drive processes, and that all stop together."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from threading import Event


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def result_of[Result](future: Future[Result]) -> Result:
    """Wait for it in slices, since on Windows Ctrl-C does not interrupt a wait."""
    while not future.done():
        wait([future], 0.1)
    return future.result()


def as_finished[Result](futures: Iterable[Future[Result]]) -> Iterator[Result]:
    finished: SimpleQueue[Future[Result]] = SimpleQueue()
    pending = 0
    for future in futures:
        future.add_done_callback(finished.put)
        pending += 1
    while pending:
        with suppress(Empty):
            next_finished = finished.get(timeout=0.1)  # in slices, as above
            pending -= 1
            yield next_finished.result()


@contextmanager
def thread_pool(size: int, stop: Event) -> Iterator[ThreadPoolExecutor]:
    """A pool whose work is called off on leaving, also by Ctrl-C. Give `stop` to its builds and runners."""
    pool = ThreadPoolExecutor(size)
    try:
        yield pool
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
