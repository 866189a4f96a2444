"""Fresh processes, each created while the one before it runs. On Windows, creating one is most of a run."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from threading import Event

from duipai.model import Request, Run
from duipai.processes.base import Launch
from duipai.processes.supervise import Watched, prepare, watch
from duipai.processes.threads import result_of
from duipai.runners.base import Runner
from duipai.runners.fresh import FreshRunner


class OverlappingRunner(Runner):
    """Two fresh runners take turns. One program runs at a time, in the order of the requests."""

    def __init__(self, open_fresh: Callable[[Event], FreshRunner], stop: Event | None) -> None:
        self._called_off = _Either(stop)
        self._lanes = [open_fresh(self._called_off), open_fresh(self._called_off)]
        self._latest = self._lanes[0]
        self._pool = ThreadPoolExecutor(len(self._lanes))

    @property
    def folder(self) -> Path:
        return self._latest.folder

    def run(self, requests: Sequence[Request], *, until_failure: bool = False) -> list[Run]:
        runs: list[Run] = []
        pending: deque[Future[Run]] = deque()
        turns = [Event() for _turn in range(len(requests) + 1)]
        turns[0].set()
        try:
            while len(runs) < len(requests) and not (until_failure and runs and not runs[-1].clean):
                for at in range(len(runs) + len(pending), min(len(runs) + 2, len(requests))):
                    lane = self._lanes[at % 2]
                    pending.append(self._pool.submit(_run_in_turn, lane, requests[at], *turns[at : at + 2]))
                self._latest = self._lanes[len(runs) % 2]
                runs.append(result_of(pending[0]))
                pending.popleft()
        finally:
            self._called_off.set()
            wait(pending)
            self._called_off.clear()
        return runs

    def close(self) -> None:
        self._pool.shutdown()
        for lane in self._lanes:
            lane.close()


def _run_in_turn(lane: FreshRunner, request: Request, own_turn: Event, next_turn: Event) -> Run:
    def execute(launch: Launch, stop: Event | None) -> Watched:
        let_run = prepare(launch)
        own_turn.wait()
        watched = watch(let_run(), launch, stop)
        next_turn.set()
        return watched

    try:
        return lane.run_one(request, execute)
    finally:
        next_turn.set()


class _Either(Event):
    """An event that also counts as set while another one is."""

    def __init__(self, other: Event | None) -> None:
        super().__init__()
        self._other = other

    def is_set(self) -> bool:
        return super().is_set() or bool(self._other and self._other.is_set())
