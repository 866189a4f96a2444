"""Hands ranges of tests to workers, and takes their results in order, so that no job count changes them."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from time import perf_counter, sleep
from typing import NamedTuple

from duipai.i18n import _
from duipai.inputs.source import ExploringSource
from duipai.judging.model import Breakdown, Origin, Test
from duipai.search.confirm import confirm
from duipai.search.context import Context
from duipai.search.explorer import Tried
from duipai.search.plan import Lane, TurnPlan
from duipai.search.results import Failure, Suspected
from duipai.search.tally import Tally
from duipai.search.worker import Suspect, Unit, UnitResult, ladders_of, remote_search_job, search_job
from duipai.workers.local import local_pool
from duipai.workers.pool import Pool

_MOST_UNIT_TESTS = 1024
_MOST_UNITS_AHEAD = 32  # per slot of the pool, of a unit that is stuck
_TICK_SECONDS = 0.1
_PAUSE_SECONDS = 0.005


class _Submitted(NamedTuple):
    lane: Lane
    indices: range
    result: Future[UnitResult]


class Schedule:
    """Runs tests in the turns of a plan and counts them in a tally, until the plan ends or `is_enough`.

    A test that has begun by then still runs to its verdict. By default only the context's source is run.
    """

    def __init__(
        self,
        context: Context,
        tally: Tally,
        is_enough: Callable[[], bool],
        *,
        plan: TurnPlan | None = None,
        only_explores: bool = False,
        on_tick: Callable[[], None] = lambda: None,
        on_doubts: Callable[[Sequence[Tried]], None] = lambda _doubts: None,
        upheld: Callable[[Failure], Failure | None] = lambda failure: failure,
    ) -> None:
        self._context, self._tally, self._is_enough = context, tally, is_enough
        self._on_tick, self._on_doubts, self._upheld = on_tick, on_doubts, upheld
        plan = plan or TurnPlan(context, tally)
        self._own, self._turns = plan.own, plan.early_turns() if only_explores else iter(plan)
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
            partial(search_job, workspace, programs, source), workspace.settings.jobs, self._tally.turns.begin
        )

    def _confirmed(self, suspect: Suspect) -> Failure | tuple[Test, Breakdown] | None:
        try:
            self._context.on_event(Suspected(suspect.test.seed or 0))
            found = confirm(self._context, suspect)
            return self._upheld(found) if isinstance(found, Failure) else found
        except KeyboardInterrupt:
            if suspect.test.origin is Origin.EXPLORED:
                self._context.notes.append(_("The last test seemed to fail, and was being repeated."))
                raise
            self._tally.tests -= 1
            note = _("The next test seemed to fail, and was being repeated. --seed {seed} runs it again.")
            self._context.notes.append(note.format(seed=suspect.test.seed))
            raise

    def _first_suspect(self, pool: Pool) -> Suspect | None:
        in_order, running = deque[_Submitted](), dict[Future[UnitResult], _Submitted]()
        goes_on = True
        while True:
            if self._own.given and self._is_enough():
                goes_on = False
                while in_order and in_order[-1].result.cancel():
                    running.pop(in_order.pop().result)
            while goes_on and len(running) < pool.slots and len(in_order) < _MOST_UNITS_AHEAD * pool.slots:
                try:
                    turn = next(self._turns)
                except StopIteration:
                    turn, goes_on = None, False
                if not turn:
                    break
                in_order.append(self._submit(pool, *turn))
                running[in_order[-1].result] = in_order[-1]
            if not (in_order or goes_on):
                return None
            if not running:
                sleep(_PAUSE_SECONDS)
            for future in wait(running, _TICK_SECONDS, FIRST_COMPLETED).done:
                goes_on &= not future.result().suspect
                _fit_units(running.pop(future), pool)
            while in_order and in_order[0].result not in running:
                if suspect := self._count(in_order.popleft()):
                    for lane, _indices, _result in in_order:
                        lane.given = lane.done
                    return suspect
            if perf_counter() > self._next_tick:
                self._next_tick = perf_counter() + _TICK_SECONDS
                self._on_tick()

    def _submit(self, pool: Pool, lane: Lane, end: int) -> _Submitted:
        indices = range(lane.given, min(lane.given + lane.unit_tests, end))
        lane.given = indices.stop
        unit = Unit(indices, [ladder.methods for ladder in self._ladders], outgrown=self._tally.outgrown)
        if lane is not self._own:
            assert isinstance(lane.source, ExploringSource)
            unit = unit._replace(source=lane.source)
        elif self._chain:
            unit = unit._replace(made=self._chain(indices))
        return _Submitted(lane, indices, pool.submit(unit))

    def _count(self, submitted: _Submitted) -> Suspect | None:
        lane, indices, result = submitted
        counts, suspect, _seconds, doubts = result.result()
        (self._tally.add if lane is self._own else self._tally.add_explored)(counts)
        lane.done = indices.stop
        if suspect:
            lane.given = lane.done = suspect.position + 1
        elif doubts:
            self._on_doubts(doubts)
        return suspect


def _fit_units(finished: _Submitted, pool: Pool) -> None:
    """Make the lane's next units as long as the pool likes them."""
    lane, seconds = finished.lane, finished.result.result().seconds
    lane.seconds += seconds
    fitting = len(finished.indices) * pool.unit_seconds / max(seconds, 1e-6)
    lane.unit_tests = max(1, min(int(fitting), 2 * lane.unit_tests, _MOST_UNIT_TESTS))
