"""Work on many tests at once, with the results in order."""
# ruff: noqa: UP047

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from threading import Condition, Event, local
from typing import Protocol, TypeVar

from duipai.processes.threads import result_of, thread_pool

_AHEAD_PER_JOB = 16  # results wait in memory for the slowest before them


class _Closable(Protocol):
    def close(self) -> None: ...


_Tool = TypeVar("_Tool", bound=_Closable)
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@contextmanager
def in_order(
    open_tool: Callable[[Event], _Tool],
    work: Callable[[_Tool, _Item], _Result],
    items: Iterable[_Item],
    jobs: int,
) -> Iterator[Iterator[_Result]]:
    """Each thread opens a tool of its own. Leaving the block calls off the work that remains."""
    stop, own = Event(), local()
    with ExitStack() as tools, thread_pool(jobs, stop) as pool:

        def task(item: _Item) -> _Result:
            if not hasattr(own, "tool"):
                own.tool = tools.enter_context(closing(open_tool(stop)))
            return work(own.tool, item)

        yield _results((pool.submit(task, item) for item in items), _AHEAD_PER_JOB * jobs)


def _results(futures: Iterator[Future[_Result]], ahead: int) -> Iterator[_Result]:
    pending = deque(islice(futures, ahead))
    while pending:
        yield result_of(pending.popleft())
        pending.extend(islice(futures, 1))


class Floor:
    """Many may run together, or one alone. One that waits to be alone keeps newcomers out."""

    def __init__(self) -> None:
        self._changed = Condition()
        self._running = self._wanting_quiet = 0

    @contextmanager
    def taken(self, *, alone: bool) -> Iterator[None]:
        with self._changed:
            self._wanting_quiet += alone
            self._changed.wait_for(lambda: not (self._running if alone else self._wanting_quiet))
            self._running += 1
        try:
            yield
        finally:
            with self._changed:
                self._running -= 1
                self._wanting_quiet -= alone
                self._changed.notify_all()
