"""Threads that each drive processes, and that all stop together."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def thread_pool(size: int, stop: Event) -> Iterator[ThreadPoolExecutor]:
    """A pool whose work is called off on leaving, also by Ctrl-C. Give `stop` to its builds and runners."""
    pool = ThreadPoolExecutor(size)
    try:
        yield pool
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
