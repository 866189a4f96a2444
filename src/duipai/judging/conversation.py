"""Runs a solution and an interactor side by side, each held to its limits. It gives no verdict."""

import math
import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from threading import Event
from typing import Self

from duipai.judging.relay import Recorder, Relay, Transcript
from duipai.model import Limit, Request, Role, Run
from duipai.processes.base import Usage
from duipai.processes.supervise import TICK_SECONDS, Watched, first_exceeded, raise_if_stopped, start
from duipai.runners.fresh import FreshRunner, run_of, stderr_excerpt

# A program this long without a sign of life is waiting for the other one.
_SETTLED_SECONDS = 0.15
_BACKLOG_SECONDS = 1


class Party:
    """Runs one of the two programs, and holds it to its limits."""

    def __init__(self, runner: FreshRunner, request: Request) -> None:
        self._runner, self._request = runner, request
        self.run: Run | None = None  # once it has ended
        self.cut_short = False  # it was ended by us, within its limits
        self.usage = Usage(0, 0)

    def start(self, hears: Relay, speaks: Relay, closing: ExitStack) -> None:
        self.speaks = speaks
        self._errors = closing.enter_context((self._runner.private.scratch / "stderr").open("x+b"))
        streams = (hears.listener_end, speaks.speaker_end, self._errors.fileno())
        self._process = start(self._runner.launch(self._request, streams))
        self._started = time.perf_counter()
        closing.callback(self._end_early)

    def look(self, wait_seconds: float, excused_seconds: float = 0) -> None:
        """End it if it has exited or passed a limit. The excused time does not count as its own waiting."""
        if self.run:
            return
        if self._process.wait(wait_seconds):
            self.end(None)
            return
        self.usage = self._process.usage()
        if exceeded := self._exceeded(self.usage, time.perf_counter() - self._started - excused_seconds):
            self.end(exceeded)

    def _exceeded(self, usage: Usage, wall_seconds: float) -> Limit | None:
        written = max(self.speaks.collected_bytes, os.fstat(self._errors.fileno()).st_size)
        return first_exceeded(self._runner.limits, usage, wall_seconds, written)

    def end(self, exceeded: Limit | None) -> None:
        self.ended_at = time.perf_counter()
        ending = self._process.finish()
        self.usage = Usage(ending.cpu_seconds, ending.peak_bytes or 0, self.usage.queued_seconds)
        watched = Watched(ending, self.ended_at - self._started, self._exceeded(self.usage, 0) or exceeded)
        self.run = run_of(watched, b"", stderr_excerpt(self._errors))

    def _end_early(self) -> None:
        if self.run is None:
            self.cut_short = True
            self.end(None)


class Conversation:
    """Starts both programs on entry, and ends what is left of them on exit."""

    def __init__(self, solution: Party, interactor: Party, stuck_seconds: float, stop: Event | None) -> None:
        self.solution, self.interactor, self._stop = solution, interactor, stop
        self._stuck_seconds = stuck_seconds
        self._recorder = Recorder()
        self._signs_of_life: tuple[object, ...] = ()
        self._still_since = self._longest_step_seconds = self._step_start_seconds = 0.0
        self._turns, self._last_turn_at = 0, -math.inf

    def __enter__(self) -> Self:
        with ExitStack() as closing, ExitStack() as their_ends:
            relays = []
            for speaker in (Role.SOLUTION, Role.INTERACTOR):
                relays.append(relay := Relay(speaker, self._recorder))
                closing.callback(relay.close)
                their_ends.callback(os.close, relay.speaker_end)
                their_ends.callback(os.close, relay.listener_end)
            queries, replies = relays
            self.interactor.start(queries, replies, closing)
            self.solution.start(replies, queries, closing)
            self._closing = closing.pop_all()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._closing.close()

    def until_either_ends(self) -> None:
        self._watch(lambda: bool(self.solution.run or self.interactor.run))

    def wait_for(self, party: Party) -> Run:
        """Let it run to its end. If the other one has ended, it now gets to see that."""
        if party.run is None:
            (self.interactor if party is self.solution else self.solution).speaks.pass_on_end()
            self._watch(lambda: bool(party.run))
        assert party.run
        return party.run

    def settle_interactor(self) -> Run | None:
        """Let the interactor work through what the solution has said. None if it then waits for more."""
        # A solution that asks without listening can leave a backlog of minutes.
        has_had_time = self.solution.run and self.solution.run.exceeded
        deadline = time.perf_counter() + (_BACKLOG_SECONDS if has_had_time else self._stuck_seconds)
        self._watch(
            lambda: (
                bool(self.interactor.run)
                or self._still_seconds() > _SETTLED_SECONDS
                or time.perf_counter() > deadline
            )
        )
        return self.interactor.run

    def hang_up_on_solution(self) -> None:
        self.solution.speaks.hang_up()

    def transcript(self) -> Transcript:
        return self._recorder.transcript()

    @property
    def was_talking_at_end(self) -> bool:
        """Tell whether turns were still passing in the last quarter of the time that the solution ran."""
        assert self.solution.run
        return self.solution.ended_at - self._last_turn_at < self.solution.run.wall_seconds / 4

    def _excused_seconds(self) -> float:
        """Return the interactor's longest step, such as its start, plus its time waiting for a core.

        All other time counts against the solution's wall clock, or an endless one would have no bound.
        """
        usage = self.interactor.usage
        self._longest_step_seconds = max(
            self._longest_step_seconds, usage.cpu_seconds - self._step_start_seconds
        )
        if self._recorder.turns > self._turns and not self.solution.run:
            self._turns, self._last_turn_at = self._recorder.turns, time.perf_counter()
            self._step_start_seconds = usage.cpu_seconds
        return self._longest_step_seconds + usage.queued_seconds

    def _still_seconds(self) -> float:
        """Return how long it is since either program used the CPU, said anything or ended."""
        parties = (self.solution, self.interactor)
        signs = (self._recorder.turns, *((party.usage.cpu_seconds, not party.run) for party in parties))
        if signs != self._signs_of_life:
            self._signs_of_life, self._still_since = signs, time.perf_counter()
        return time.perf_counter() - self._still_since

    def _watch(self, done: Callable[[], bool]) -> None:
        solution, interactor = self.solution, self.interactor
        while not done():
            raise_if_stopped(self._stop)
            solution.look(TICK_SECONDS, self._excused_seconds())
            interactor.look(TICK_SECONDS if solution.run and not done() else 0)
            if not done() and self._still_seconds() > self._stuck_seconds:
                (interactor if solution.run else solution).end(Limit.WALL)
            for party in (solution, interactor):
                # One that closed its output and lives on means the other to see that.
                closed_at = party.speaks.closed_at
                if closed_at and not party.run and time.perf_counter() - closed_at > _SETTLED_SECONDS:
                    party.speaks.pass_on_end()
