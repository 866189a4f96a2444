"""Runs threads that each drive processes, and that all stop together."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from threading import Event


def result_of[Result](future: Future[Result]) -> Result:
    """Wait for it in slices, since on Windows Ctrl-C does not interrupt a wait."""
    while not future.done():
        wait([future], 0.1)
    return future.result()


@contextmanager
def thread_pool(size: int, stop: Event) -> Iterator[ThreadPoolExecutor]:
    """Yield a pool whose work is called off on leaving, also by Ctrl-C.

    Give `stop` to its builds and runners.
    """
    pool = ThreadPoolExecutor(size)
    try:
        yield pool
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
