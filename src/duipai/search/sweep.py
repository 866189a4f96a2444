"""Hand ranges of tests to workers, and take their results in order, so that no job count changes them."""

import sys
import time
from collections.abc import Callable
from contextlib import closing
from threading import Condition, Event, Lock
from typing import NamedTuple, Protocol

from duipai.inputs.base import Drawing
from duipai.inputs.seeds import seeds_for
from duipai.processes.supervise import Stopped
from duipai.processes.threads import thread_pool
from duipai.search.tally import Tally
from duipai.search.worker import Suspect, Unit, UnitResult

# Long enough to hide the cost of a round trip, or on Windows to have runs to overlap; short enough to
# share work evenly.
_UNIT_SECONDS = 0.5 if sys.platform == "win32" else 0.04
_MOST_UNIT_TESTS = 512
_MOST_UNITS_AHEAD = 64  # per job, of a unit that is stuck
_TICK_SECONDS = 0.1


class Working(Protocol):
    def work(self, unit: Unit) -> UnitResult: ...

    def close(self) -> None: ...


class Crew(NamedTuple):
    """Who works on a search: threads here, or a cluster."""

    new_worker: Callable[[Event], Working]  # given the event that stops it
    size: int
    unit_seconds: float = _UNIT_SECONDS


class Sweep:
    """Runs the tests from the tally's count onwards, until one is suspect or `is_enough` says so.

    Threads suffice: the programs run in other processes, and each round trip carries a whole batch.
    """

    def __init__(
        self,
        search_seed: int,
        end: int,
        tally: Tally,
        is_enough: Callable[[], bool],
        chain: Drawing | None,
        stop: Event,
    ) -> None:
        self._search_seed, self._end, self._tally = search_seed, end, tally
        self._is_enough, self._chain = is_enough, chain
        self._next = tally.tests
        self._waiting: dict[int, UnitResult] = {}
        self._changed = Condition()
        self._drawing = Lock()  # a chained generator draws in the order of the units
        self._suspect: Suspect | None = None
        self._stop = stop

    def run(self, crew: Crew, on_tick: Callable[[], None]) -> Suspect | None:
        with thread_pool(crew.size, self._stop) as pool:
            threads = [pool.submit(self._serve, crew) for _job in range(crew.size)]
            while not self._stop.wait(_TICK_SECONDS):
                on_tick()
                if self._is_enough():
                    break
        for thread in threads:
            if not thread.cancelled():
                thread.result()
        return self._suspect

    def _serve(self, crew: Crew) -> None:
        try:
            with closing(crew.new_worker(self._stop)) as worker:
                size = 1
                while unit := self._take(size, crew.size):
                    started = time.perf_counter()
                    self._merge(unit, worker.work(unit))
                    fitting = len(unit.indices) * crew.unit_seconds / max(time.perf_counter() - started, 1e-6)
                    size = max(1, min(int(fitting), 2 * size, _MOST_UNIT_TESTS))
        except Stopped:
            pass
        except BaseException:
            self._stop.set()
            raise

    def _take(self, size: int, jobs: int) -> Unit | None:
        with self._drawing:
            with self._changed:
                while len(self._waiting) > _MOST_UNITS_AHEAD * jobs and not self._stop.is_set():
                    self._changed.wait(_TICK_SECONDS)
                indices = range(self._next, min(self._next + size, self._end))
                self._next += len(indices)
            if self._stop.is_set() or not indices:
                return None
            drawn = self._chain.draw(seeds_for(self._search_seed, indices)) if self._chain else None
            return Unit(self._search_seed, indices, drawn)

    def _merge(self, unit: Unit, result: UnitResult) -> None:
        with self._changed:
            self._waiting[unit.indices.start] = result
            if result.suspect:
                self._end = min(self._end, result.suspect.position + 1)
            while not self._stop.is_set() and self._tally.tests in self._waiting:
                counts, self._suspect = self._waiting.pop(self._tally.tests)
                self._tally.add(counts)
                if self._suspect or self._tally.tests >= self._end or self._is_enough():
                    self._stop.set()
            self._changed.notify_all()
