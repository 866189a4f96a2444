"""Runs a program in the fastest way that still gives the answers of a fresh process."""

import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from duipai.model import ANY_FILE_IO, FileIO, Limits, Request, Run
from duipai.runners.base import Runner
from duipai.runners.fresh import FreshRunner
from duipai.runners.methods import Method, methods_for
from duipai.toolchains.program import Program, Runtime

if TYPE_CHECKING:
    from duipai.runners.resident import ResidentRunner

_WARM_UP_RUNS = 2
_MOST_RETRIES = 5
_CHECKING_SHARE = 0.02  # of the running time goes into comparing with fresh runs
# Past this much CPU time per run, starting a process is too small a part to be worth saving.
# Importing a library such as NumPy counts as starting.
_WORTH_STAYING_SECONDS = {
    Runtime.NATIVE: 0.2 if sys.platform == "win32" else 0.015,
    Runtime.PYTHON: 1.0,
    Runtime.JVM: 2.0,
    Runtime.OTHER: 0,
}


@dataclass
class Ladder:
    """Holds a program and the methods still trusted for it. Threads share one, and each opens a runner."""

    program: Program
    limits: Limits
    files: FileIO = ANY_FILE_IO
    generating: bool = False
    methods: list[Method] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.methods = self.methods or methods_for(self.program, self.files)

    def open(self, stop: Event | None = None) -> FastRunner:
        return FastRunner(self, stop)

    def open_fresh(self, stop: Event | None = None) -> FreshRunner:
        return FreshRunner(self.program, self.limits, self.files, stop, generating=self.generating)

    def hurried(self, cpu_seconds: float) -> Ladder:
        """Return the ladder of the same program with at most this much time."""
        limits = replace(self.limits, cpu_seconds=min(cpu_seconds, self.limits.cpu_seconds))
        return replace(self, limits=limits)

    def distrust(self, method: Method) -> None:
        self.methods = [other for other in self.methods if other is not method or other is Method.FRESH]

    def step_down(self) -> bool:
        """Stop trusting the fastest method. Return whether there was one besides a fresh process."""
        method = self.methods[0]
        self.distrust(method)
        return method is not Method.FRESH


class FastRunner(Runner):
    """Begins with fresh runs, moves to a resident process that repeats them, and keeps checking it."""

    def __init__(self, ladder: Ladder, stop: Event | None) -> None:
        self._ladder = ladder
        self._fresh = ladder.open_fresh(stop)
        self._resident: ResidentRunner | None = None
        self._proven: Method | None = None
        self._recent: list[tuple[Request, Run]] = []
        self._checking_budget = 0.0
        self._tries_left = _MOST_RETRIES
        self.method = Method.FRESH  # of the last run

    @property
    def folder(self) -> Path:
        return self._fresh.folder

    def run(self, requests: Sequence[Request], *, until_failure: bool = False) -> list[Run]:
        runs: list[Run] = []
        while len(runs) < len(requests):
            answers = self._run_resident(requests[len(runs) :])
            if all(answers):  # only the last of a batch can be unclean
                runs += filter(None, answers[:-1])
                answers = answers[-1:]
            for answer in answers:
                runs.append(answer or self._run_fresh(requests[len(runs)]))
                if until_failure and not runs[-1].clean:
                    return runs
        return runs

    def close(self) -> None:
        self._dismiss()
        self._fresh.close()

    def _run_resident(self, requests: Sequence[Request]) -> list[Run | None]:
        """Return the runs of the first few requests, with None for each that needs a fresh process."""
        method = self.method = self._ladder.methods[0]
        if not (resident := self._resident if method is self._proven else self._prove(method)):
            return [None]
        started = time.perf_counter()
        runs = resident.run(requests)
        self._checking_budget += _CHECKING_SHARE * (time.perf_counter() - started)
        if not runs:  # the process died, which is our fault if the program does not
            run = self._run_fresh(requests[0])
            if run.clean:
                self._ladder.distrust(method)
            return [run]
        last = runs[-1]
        if (
            self._checking_budget > 0
            and last
            and last.clean
            and not self._agrees(requests[len(runs) - 1], last)
        ):
            self._ladder.distrust(method)
            return [None]
        return runs

    def _run_fresh(self, request: Request) -> Run:
        self.method = Method.FRESH
        run = self._fresh.run_one(request)
        if not (run.crash or run.exceeded) and self._ladder.methods[0] is not Method.FRESH:
            self._recent = [*self._recent[1 - _WARM_UP_RUNS :], (request, run)]
        return run

    def _prove(self, method: Method) -> ResidentRunner | None:
        """Start the method, if it is worth using and repeats the latest fresh runs."""
        self._dismiss()
        if method is Method.FRESH or len(self._recent) < _WARM_UP_RUNS:
            return None
        worth_seconds = _WORTH_STAYING_SECONDS[self._ladder.program.runtime]
        if all(run.cpu_seconds > worth_seconds for _, run in self._recent) or not all(
            isinstance(request.input, bytes) and isinstance(run.output, bytes)
            for request, run in self._recent
        ):
            return None
        from duipai.runners.resident import ResidentRunner

        self._resident = ResidentRunner(self._fresh, method)
        for request, truth in self._recent:
            match self._resident.run([request]):
                case [Run() as replayed] if _alike(replayed, truth):
                    continue
                case [None] if self._tries_left:  # these runs prove nothing, but the next ones may
                    self._tries_left -= 1
                    self._recent = []
                case _:
                    self._ladder.distrust(method)
            return None
        self._checking_budget = -self._recent[-1][1].wall_seconds
        self._proven = method
        return self._resident

    def _agrees(self, request: Request, run: Run) -> bool:
        truth = self._fresh.run_one(request)
        self._checking_budget -= truth.wall_seconds
        return _alike(run, truth)

    def _dismiss(self) -> None:
        if self._resident:
            self._resident.close()
        self._resident = self._proven = None


def _alike(first: Run, second: Run) -> bool:
    return (first.output, first.exit_code, first.crash) == (second.output, second.exit_code, second.crash)
