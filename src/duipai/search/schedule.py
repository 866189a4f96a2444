"""Hands ranges of tests to workers, and takes their results in order, so that no job count changes them."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from time import perf_counter

from duipai.i18n import _
from duipai.judging.model import Breakdown, Test
from duipai.model import SEEDS
from duipai.search.confirm import confirm
from duipai.search.context import Context
from duipai.search.results import Failure, Suspected
from duipai.search.tally import Tally
from duipai.search.worker import Suspect, Unit, UnitResult, ladders_of, remote_search_job, search_job
from duipai.workers.local import local_pool
from duipai.workers.pool import Pool

_MOST_UNIT_TESTS = 1024
_MOST_UNITS_AHEAD = 32  # per slot of the pool, of a unit that is stuck
_TICK_SECONDS = 0.1


class Schedule:
    """Runs a source's tests and counts them in a tally. It ends at `most_tests`, or when `is_enough` says so.

    A test that has begun by then still runs to its verdict.
    """

    def __init__(
        self,
        context: Context,
        tally: Tally,
        is_enough: Callable[[], bool],
        *,
        most_tests: int | None = None,
        on_tick: Callable[[], None] = lambda: None,
    ) -> None:
        self._context, self._tally, self._is_enough, self._on_tick = context, tally, is_enough, on_tick
        self._end = min(most_tests or SEEDS, context.source.count or SEEDS)
        self._ladders = ladders_of(context.programs, context.source)
        self._next_tick = perf_counter() + _TICK_SECONDS

    def first_failure(self) -> Failure | tuple[Test, Breakdown] | None:
        """Run tests until a failure repeats in a fresh process, or a trusted program breaks down."""
        source = self._context.source
        with ExitStack() as stack:
            self._chain = stack.enter_context(source.open()) if source.is_chained else None
            pool = stack.enter_context(self._open_pool())
            while suspect := self._first_suspect(pool):
                pool.call_off()
                self._tally.turns.forget_running()
                if found := self._confirmed(suspect):
                    return found
        return None

    def _open_pool(self) -> AbstractContextManager[Pool]:
        workspace, programs, source = self._context.workspace, self._context.programs, self._context.source
        if address := workspace.settings.cluster:
            from duipai.workers.dask import dask_pool

            job = partial(remote_search_job, workspace, source.seed if source.ladders else source)
            return dask_pool(address, job, workspace.files_needed())
        return local_pool(
            partial(search_job, programs, source), workspace.settings.jobs, self._tally.turns.begin
        )

    def _confirmed(self, suspect: Suspect) -> Failure | tuple[Test, Breakdown] | None:
        try:
            self._context.on_event(Suspected(suspect.test.seed or 0))
            return confirm(self._context, suspect)
        except KeyboardInterrupt:
            self._tally.tests -= 1
            note = _("The next test seemed to fail, and was being repeated. --seed {seed} runs it again.")
            self._context.notes.append(note.format(seed=suspect.test.seed))
            raise

    def _first_suspect(self, pool: Pool) -> Suspect | None:
        in_order: deque[Future[UnitResult]] = deque()
        running: set[Future[UnitResult]] = set()
        start, end, size = self._tally.tests, self._end, 1
        while True:
            if start and self._is_enough():
                end = start
                while in_order and in_order[-1].cancel():
                    running.discard(in_order.pop())
            while (
                start < end and len(running) < pool.slots and len(in_order) < _MOST_UNITS_AHEAD * pool.slots
            ):
                in_order.append(pool.submit(self._unit(range(start, min(start + size, end)))))
                running.add(in_order[-1])
                start = min(start + size, end)
            if not in_order:
                return None
            done, running = wait(running, _TICK_SECONDS, FIRST_COMPLETED)
            for counts, suspect, seconds in map(Future.result, done):
                fitting = len(counts.inputs) * pool.unit_seconds / max(seconds, 1e-6)
                size = max(1, min(int(fitting), 2 * size, _MOST_UNIT_TESTS))
                end = start if suspect else end
            while in_order and in_order[0] not in running:
                counts, suspect, _seconds = in_order.popleft().result()
                self._tally.add(counts)
                if suspect:
                    return suspect
            if perf_counter() > self._next_tick:
                self._next_tick = perf_counter() + _TICK_SECONDS
                self._on_tick()

    def _unit(self, indices: range) -> Unit:
        trusted = [ladder.methods for ladder in self._ladders]
        return Unit(indices, trusted, self._chain(indices) if self._chain else None)
