"""A process that stays, and runs the program once per request: by forking, or by rewinding itself."""

import time
from collections.abc import Sequence
from dataclasses import replace

from duipai.data import size_of
from duipai.model import Limit, Request, Run
from duipai.processes.base import Usage
from duipai.processes.channel import INPUT, OUTPUT, Channel
from duipai.processes.supervise import TICK_SECONDS, first_exceeded, raise_if_stopped
from duipai.runners import exchange
from duipai.runners.fresh import FreshRunner
from duipai.runners.launch import arguments_for
from duipai.runners.methods import Method
from duipai.toolchains.program import Runtime

_SERVER_ENVIRONMENT = {
    "LD_BIND_NOW": "1",  # or each run would look its symbols up again
    "GLIBC_TUNABLES": "glibc.pthread.rseq=0",  # the kernel writes to that area, so we must not
}
_JVM_OPTIONS = ("--add-opens=java.base/java.io=ALL-UNNAMED", "-XX:TieredStopAtLevel=1", "duipai.Server")


class Resident:
    """Stands in for a fresh runner, whose program, limits and knowledge of files it takes."""

    def __init__(self, fresh: FreshRunner, method: Method, example: Request) -> None:
        self._program, self._limits, self._stop = fresh.program, fresh.limits, fresh.stop
        self._stream_bytes = min(self._limits.output_bytes, exchange.STREAM_BYTES)
        self.argument_count = len(example.arguments)
        self.alive = False
        self._channel = Channel(exchange.EXCHANGE_BYTES)
        self._exchange = exchange.Exchange(self._channel.memory)
        try:
            self._start(fresh, method, example)
            self.alive = self._wait() is None and self.alive
        except BaseException:
            self.close()
            raise

    def run(self, requests: Sequence[Request]) -> list[Run]:
        """Runs for the first few requests: at least one, unless the process cannot give a true one."""
        if not (self.alive and self._exchange.send(self._program, requests)):
            return []
        self._channel.signal()
        stopped = self._wait()
        runs = self._exchange.receive()
        for index, run in enumerate(runs):
            if run.crash == "SIGXFSZ" or size_of(run.output) + len(run.errors) >= self._stream_bytes:
                return runs[:index]
            if (
                run.cpu_seconds > self._limits.cpu_seconds
                or (run.peak_bytes or 0) > self._limits.memory_bytes
            ):
                self.alive = False  # a rewound process would show this peak for ever
                usage = Usage(run.cpu_seconds, run.peak_bytes or 0)
                return [*runs[:index], run._replace(exceeded=first_exceeded(self._limits, usage, 0))]
        return [*runs, stopped] if stopped and len(runs) == self._finished else runs

    def close(self) -> None:
        self.alive = False
        self._channel.close()

    def _start(self, fresh: FreshRunner, method: Method, example: Request) -> None:
        input_path, output_path = map(self._channel.path, (INPUT, OUTPUT))
        launch = fresh.launch(example._replace(seed=None), (0, 1, 2), input_path)
        command = list(launch.command)
        if self._program.runtime is Runtime.JVM:
            main = len(command) - len(arguments_for(self._program, example)) - 1
            command[main:main] = _JVM_OPTIONS
        launch = replace(
            launch,
            command=command,
            folder=fresh.private.linked_twin(input_path, output_path),
            limits=replace(launch.limits, output_bytes=self._stream_bytes),
            environment={**launch.environment, **_SERVER_ENVIRONMENT, "DUIPAI_SERVE": method},
        )
        self._process = self._channel.start(launch)
        self.alive = True

    def _wait(self) -> Run | None:
        """Wait for the batch to end. Returns the run that passed a limit, if one did."""
        self._finished = -1
        since, before = 0.0, Usage(0, 0)
        while (signalled := self._channel.wait(2 * TICK_SECONDS)) is None:
            raise_if_stopped(self._stop)
            finished, usage, now = self._exchange.finished(), self._process.usage(), time.perf_counter()
            if finished != self._finished:
                self._finished, since, before = finished, now, usage
            # A JVM bounds its own heap, and what it holds belongs to no single run.
            memory = 0 if self._program.runtime is Runtime.JVM else usage.memory_bytes
            queued_seconds = usage.queued_seconds - before.queued_seconds
            used = Usage(usage.cpu_seconds - before.cpu_seconds, memory, queued_seconds)
            exceeded: Limit | None = first_exceeded(self._limits, used, now - since)
            if exceeded:
                self.alive = False
                return Run(b"", b"", 0, used.cpu_seconds, now - since, memory or None, exceeded=exceeded)
        self.alive = signalled
        return None
