"""A resident process stays, and runs the program once per request: by forking, or by rewinding itself.

It answers only for runs that a fresh process would end in the same way. For any other it gives None, and
the ladder asks a fresh process.
"""

import os
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path

from duipai.data import MOST_BYTES_HELD, size_of
from duipai.errors import DuipaiError
from duipai.model import Limit, Request, Run
from duipai.processes.base import Usage
from duipai.processes.channel import ERRORS, INPUT, OUTPUT, OUTPUT_FILE, Channel
from duipai.processes.supervise import TICK_SECONDS, first_exceeded, raise_if_stopped
from duipai.runners.exchange import EXCHANGE_BYTES, Exchange
from duipai.runners.fresh import FreshRunner
from duipai.runners.launch import hash_seed_for
from duipai.runners.methods import Method
from duipai.scratch import scratch_folder
from duipai.toolchains.mingw import HARMLESS_IMPORTS
from duipai.toolchains.program import Runtime

_SERVER_ENVIRONMENT = {
    "LD_BIND_NOW": "1",  # or each run would look its symbols up again
    "GLIBC_TUNABLES": "glibc.pthread.rseq=0",  # the kernel writes to that area, so we must not
}
if sys.platform == "win32":
    _SERVER_ENVIRONMENT = {"DUIPAI_HARMLESS": HARMLESS_IMPORTS}
_JVM_OPTIONS = (
    "-XX:+IgnoreUnrecognizedVMOptions",  # Java 8 has no modules to open
    "--add-opens=java.base/java.io=ALL-UNNAMED",
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
    "-XX:TieredStopAtLevel=1",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",  # the fresh runs have verified the same classes
    "duipai.Server",
)
# A fresh process also pays for starting and for cold code, so nearer to the limit only it can tell.
_SAFE_SHARE_OF_TIME = 0.5
_MOST_RUNS = 50_000  # by one process, so that what each leaves in the system stays small


class _Strayed(Exception):
    """Some run of a batch may differ from a fresh one, and the process cannot tell which."""


class ResidentRunner:
    """Keeps the processes that stand in for a fresh runner, and replaces each one that ends.

    A process cannot change its number of arguments or its hash seed, so there is one for each pair.
    """

    def __init__(self, fresh: FreshRunner, method: Method) -> None:
        self._fresh, self._method = fresh, method
        self._residents: dict[tuple[int, int | None], Resident] = {}
        self._one_by_one = 0  # how many more requests get a batch of their own

    def run(self, requests: Sequence[Request]) -> list[Run | None]:
        """Return the runs of the first few requests, or no run if the process fails on the first."""
        if self._one_by_one:
            self._one_by_one -= 1
            requests = requests[:1]
        if not self._fresh.program.uses_hashes:
            return self._run_alike(requests, None)
        groups = defaultdict(list)
        for position, request in enumerate(requests):
            groups[hash_seed_for(request)].append(position)
        runs: dict[int, Run | None] = {}
        end = len(requests)
        for hash_seed, members in groups.items():
            if positions := [position for position in members if position < end]:
                answered = self._run_alike([requests[position] for position in positions], hash_seed)
                runs.update(zip(positions, answered, strict=False))
                if answered and answered[-1] and not answered[-1].clean:
                    end = positions[len(answered) - 1] + 1
                elif len(answered) < len(positions):
                    end = positions[len(answered)]
        return [runs[position] for position in range(end)]

    def close(self) -> None:
        while self._residents:
            self._residents.popitem()[1].close()

    def _run_alike(self, requests: Sequence[Request], hash_seed: int | None) -> list[Run | None]:
        key = (len(requests[0].arguments), hash_seed)
        if key not in self._residents:
            try:
                self._residents[key] = Resident(self._fresh, self._method, requests[0])
            except OSError, DuipaiError:  # as where the temporary folder's file system has no links
                return []
        resident = self._residents[key]
        try:
            runs = resident.run(requests)
        except _Strayed:
            self._residents.pop(key).close()
            self._one_by_one = len(requests) - 1
            return self._run_alike(requests[:1], hash_seed) if self._one_by_one else []
        if not resident.alive:
            self._residents.pop(key).close()
        return runs


class Resident:
    """Runs one process with a fresh runner's program, its limits and what it has learned about files."""

    def __init__(self, fresh: FreshRunner, method: Method, example: Request) -> None:
        self._limits = replace(fresh.limits, output_bytes=min(fresh.limits.output_bytes, MOST_BYTES_HELD))
        self._stop, self._private = fresh.stop, fresh.private
        self._output_name = self._private.output_name
        self._ignores_console = self._private.ignores_console
        self.alive, self._runs_left = False, _MOST_RUNS
        with ExitStack() as closing:
            self._folder = Path(closing.enter_context(scratch_folder()))
            self._channel = Channel(EXCHANGE_BYTES)
            closing.callback(self._channel.close)
            self._exchange = Exchange(
                self._channel.memory, fresh.program.arguments, self._limits.output_bytes
            )
            self._start(fresh, method, example)
            self._wait()
            self._closing = closing.pop_all()

    def run(self, requests: Sequence[Request]) -> list[Run | None]:
        """Return the runs of as many of the requests as make a batch and end before the process does."""
        if not self.alive:
            return []
        if not self._exchange.send(requests):
            return [None]
        self._channel.signal()
        stopped = self._wait()
        runs, files = self._exchange.receive()
        self._runs_left -= len(runs)
        self.alive &= self._runs_left > 0
        if self._has_strayed(runs, stopped):
            raise _Strayed
        trusted = self._trusted(runs, files)
        if stopped and len(trusted) == self._finished:
            too_slow = stopped.exceeded in (Limit.CPU, Limit.WALL)
            trusted.append(stopped if too_slow else None)
        return trusted

    def close(self) -> None:
        self._closing.close()

    def _start(self, fresh: FreshRunner, method: Method, example: Request) -> None:
        self._private.lay_out_twin(self._folder, partial(self._channel.link, INPUT))
        if self._output_name:
            self._channel.link(OUTPUT_FILE, self._folder / self._output_name)
        self._names = set(os.listdir(self._folder))
        launch = fresh.launch(example, (0, 1, 2), self._channel.path(INPUT), logged=False)
        command = list(launch.command)
        if fresh.program.runtime is Runtime.JVM:
            main = len(command) - len(fresh.program.arguments) - len(example.arguments) - 1
            command[main:main] = _JVM_OPTIONS
        # What runs before the server does must not follow the seed of one request.
        environment = {name: value for name, value in launch.environment.items() if name != "DUIPAI_SEED"}
        if input_names := self._private.input_files():
            environment["DUIPAI_INPUT_NAME"] = input_names[0]
        if self._output_name:
            environment["DUIPAI_OUTPUT_NAME"] = self._output_name
        launch = replace(
            launch,
            command=command,
            folder=self._folder,
            limits=self._limits,
            environment={**environment, **_SERVER_ENVIRONMENT, "DUIPAI_SERVE": method},
        )
        self._process = self._channel.start(launch)

    def _wait(self) -> Run | None:
        """Wait for the batch to end. If a run passes a limit first, return that run."""
        self._finished = -1
        since, before = 0.0, Usage(0, 0)
        while (signalled := self._channel.wait(2 * TICK_SECONDS)) is None:
            raise_if_stopped(self._stop)
            finished, usage, now = self._exchange.finished(), self._process.usage(), time.perf_counter()
            if finished != self._finished:
                self._finished, since, before = finished, now, usage
            queued_seconds = usage.queued_seconds - before.queued_seconds
            used = Usage(usage.cpu_seconds - before.cpu_seconds, usage.memory_bytes, queued_seconds)
            written = max(map(self._channel.size, (OUTPUT, ERRORS, OUTPUT_FILE)))
            if exceeded := first_exceeded(self._limits, used, now - since, written):
                self.alive = False
                return Run(b"", b"", 0, used.cpu_seconds, now - since, usage.memory_bytes, exceeded=exceeded)
        self.alive = signalled
        return None

    def _has_strayed(self, runs: Sequence[Run], stopped: Run | None) -> bool:
        """Say whether a run of the batch changed the folder in a new way, or may have taken too much memory.

        A process that cannot tell each run's peak, as a JVM, still holds at least what any of them took.
        """
        if not (self._names ^ set(os.listdir(self._folder))) <= self._private.other_files:
            return True
        if not runs or runs[-1].peak_bytes:
            return False
        held = stopped.peak_bytes if stopped else self._process.usage().memory_bytes
        return (held or 0) > self._limits.memory_bytes

    def _trusted(self, runs: list[Run], files: list[bytes]) -> list[Run | None]:
        """Return the runs as a fresh process would give them, with None for each that it might not."""
        if not runs:
            return []
        trusted: list[Run | None] = list(runs)
        last = runs[-1]
        if self._output_name:
            trusted = [
                Run(filed, *run[1:]) if filed and (self._ignores_console or not run.output) else None
                for run, filed in zip(runs, files, strict=True)
            ]
        longest = max(size_of(last.output), len(last.errors), len(files[-1]))
        if longest >= self._limits.output_bytes or last.crash == "SIGXFSZ":
            trusted[-1] = None
        cpu_limit, memory_limit = self._limits.cpu_seconds, self._limits.memory_bytes
        safe_seconds = _SAFE_SHARE_OF_TIME * cpu_limit
        most_bytes = max(filter(None, map(attrgetter("peak_bytes"), runs)), default=0)
        if most_bytes > memory_limit:
            self.alive = False  # a rewound process would show this peak for ever
        if most_bytes > memory_limit or max(map(attrgetter("cpu_seconds"), runs)) > safe_seconds:
            for position, run in enumerate(runs):
                if (run.peak_bytes or 0) > memory_limit:
                    return [*trusted[:position], None]
                if run.cpu_seconds > safe_seconds:
                    trusted[position] = None
        return trusted
