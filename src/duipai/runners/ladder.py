"""The fastest way to run a program that still gives the answers of a fresh process."""

import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from duipai.data import size_of
from duipai.model import ANY_FILE_IO, FileIO, Limits, Request, Run
from duipai.runners.base import Runner
from duipai.runners.fresh import FreshRunner
from duipai.runners.methods import Method, methods_for
from duipai.toolchains.program import Program, Runtime

if TYPE_CHECKING:
    from duipai.runners.overlap import OverlappingRunner
    from duipai.runners.resident import Resident

_WARM_UP_RUNS = 2
_CHECKING_SHARE = 0.02  # of the running time goes into comparing with fresh runs
# Past this much CPU time per run, starting a process is too small a part to be worth saving.
# Importing a library such as NumPy counts as starting.
_WORTH_STAYING_SECONDS = {Runtime.NATIVE: 0.015, Runtime.PYTHON: 1.0, Runtime.JVM: 2.0, Runtime.OTHER: 0}


@dataclass
class Ladder:
    """A program and the methods still trusted for it. Threads share a ladder, and each opens a runner."""

    program: Program
    limits: Limits
    files: FileIO = ANY_FILE_IO
    generating: bool = False
    methods: list[Method] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.methods = self.methods or methods_for(self.program)

    def open(self, stop: Event | None = None) -> FastRunner | OverlappingRunner:
        if sys.platform == "win32":
            from duipai.runners.overlap import OverlappingRunner

            return OverlappingRunner(self.open_fresh, stop)
        return FastRunner(self, stop)

    def open_fresh(self, stop: Event | None = None) -> FreshRunner:
        return FreshRunner(self.program, self.limits, self.files, stop, generating=self.generating)

    def hurried(self, cpu_seconds: float) -> Ladder:
        """The same program with at most this much time."""
        limits = replace(self.limits, cpu_seconds=min(cpu_seconds, self.limits.cpu_seconds))
        return replace(self, limits=limits)

    def distrust(self, method: Method) -> None:
        self.methods = [other for other in self.methods if other is not method or other is Method.FRESH]

    def step_down(self) -> bool:
        """Stop trusting the fastest method. Returns whether there was one besides a fresh process."""
        method = self.methods[0]
        self.distrust(method)
        return method is not Method.FRESH


class FastRunner(Runner):
    """Begins with fresh runs, moves to a resident process that repeats them, and keeps checking it."""

    def __init__(self, ladder: Ladder, stop: Event | None) -> None:
        self._ladder = ladder
        self._fresh = ladder.open_fresh(stop)
        self._resident: Resident | None = None
        self._proven: Method | None = None
        self._recent: list[tuple[Request, Run]] = []
        self._checking_budget = 0.0
        self.method = Method.FRESH  # of the last run

    @property
    def folder(self) -> Path:
        return self._fresh.folder

    def run(self, requests: Sequence[Request], *, until_failure: bool = False) -> list[Run]:
        runs: list[Run] = []
        while len(runs) < len(requests):
            runs += self._run_some(requests[len(runs) :])
            if until_failure and not runs[-1].clean:
                break
        return runs

    def close(self) -> None:
        self._dismiss()
        self._fresh.close()

    def _run_some(self, requests: Sequence[Request]) -> list[Run]:
        method = self.method = self._ladder.methods[0]
        if method is Method.FRESH or not (method is self._proven or self._prove(method)):
            return [self._run_fresh(requests[0])]
        started = time.perf_counter()
        runs = self._resident_for(method, requests[0]).run(requests)
        self._checking_budget += _CHECKING_SHARE * (time.perf_counter() - started)
        if not runs:
            return [self._explain_silence(method, requests[0])]
        if (
            self._checking_budget > 0
            and runs[-1].clean
            and not self._agrees(requests[len(runs) - 1], runs[-1])
        ):
            self._ladder.distrust(method)
            return [self._run_fresh(requests[0])]
        return runs

    def _run_fresh(self, request: Request) -> Run:
        self.method = Method.FRESH
        run = self._fresh.run_one(request)
        if not (run.crash or run.exceeded) and self._ladder.methods[0] is not Method.FRESH:
            self._recent = [*self._recent[1 - _WARM_UP_RUNS :], (request, run)]
        return run

    def _prove(self, method: Method) -> bool:
        """Whether the method is worth using, and repeats the latest fresh runs."""
        self._dismiss()
        worth_seconds = _WORTH_STAYING_SECONDS[self._ladder.program.runtime]
        if len(self._recent) < _WARM_UP_RUNS or all(
            run.cpu_seconds > worth_seconds for _, run in self._recent
        ):
            return False
        if not all(
            isinstance(request.input, bytes) and isinstance(run.output, bytes)
            for request, run in self._recent
        ):
            return False
        for request, truth in self._recent:
            replayed = self._resident_for(method, request).run([request])
            if not (replayed and _alike(replayed[0], truth)):
                self._ladder.distrust(method)
                return False
        self._checking_budget = -self._recent[-1][1].wall_seconds
        self._proven = method
        return True

    def _agrees(self, request: Request, run: Run) -> bool:
        truth = self._fresh.run_one(request)
        self._checking_budget -= truth.wall_seconds
        return _alike(run, truth)

    def _explain_silence(self, method: Method, request: Request) -> Run:
        """The process died, or the data is too large for it. A clean, small run puts the blame on us."""
        run = self._run_fresh(request)
        if run.clean and isinstance(request.input, bytes) and size_of(run.output) < 1 << 20:
            self._ladder.distrust(method)
        return run

    def _resident_for(self, method: Method, request: Request) -> Resident:
        resident = self._resident
        if not (resident and resident.alive and resident.argument_count == len(request.arguments)):
            from duipai.runners.resident import Resident

            self._dismiss()
            resident = self._resident = Resident(self._fresh, method, request)
        return resident

    def _dismiss(self) -> None:
        if self._resident:
            self._resident.close()
        self._resident = None


def _alike(first: Run, second: Run) -> bool:
    return (first.output, first.exit_code, first.crash) == (second.output, second.exit_code, second.crash)
