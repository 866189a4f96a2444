"""A Dask pool for jobs that take only a stop event."""

from collections.abc import Callable, Collection, Iterator
from concurrent.futures import wait
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

from duipai.processes.supervise import raise_if_stopped
from duipai.workers.dask import dask_pool
from duipai.workers.pool import Link, Pool

_Job = Callable[[Event], AbstractContextManager[Callable[[Any], Any]]]


class Cluster:
    def __init__(self, pool: Pool) -> None:
        self._pool, self.slots = pool, pool.slots

    def work(self, unit: object, stop: Event) -> Any:
        future = self._pool.submit(unit)
        while not wait([future], 0.1).done:
            raise_if_stopped(stop)
        return future.result()


@contextmanager
def on_cluster(address: str, job: _Job, files: Collection[Path]) -> Iterator[Cluster]:
    with dask_pool(address, partial(_enter, job), files) as pool:
        yield Cluster(pool)


def _enter(job: _Job, link: Link) -> AbstractContextManager[Callable[[Any], Any]]:
    return job(link.stop)
