"""Runs one of a package's own programs for many tests at once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from duipai.formats.problem import StoredTest
from duipai.runners.fresh import FreshRunner
from duipai.runners.ladder import Ladder
from duipai.workers.local import local_pool
from duipai.workers.pool import Link, in_order

type _Work[T] = Callable[[FreshRunner, StoredTest], T]


def run_each[T](ladder: Ladder, work: _Work[T], tests: Sequence[StoredTest], jobs: int) -> list[T]:
    """Return what a picklable function returns for each test, given a runner of the program."""
    with local_pool(partial(_job, ladder, work), jobs) as pool:
        return list(in_order(pool, tests))


@contextmanager
def _job[T](ladder: Ladder, work: _Work[T], link: Link) -> Iterator[Callable[[StoredTest], T]]:
    with ladder.open_fresh(link.stop) as runner:
        yield partial(work, runner)
