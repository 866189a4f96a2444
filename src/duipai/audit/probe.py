"""An instrumented program, ready to be given inputs."""

from collections.abc import Sequence
from dataclasses import replace
from threading import Event

from duipai.comparing.named import LINES
from duipai.judging.bench import Bench
from duipai.judging.cast import Cast
from duipai.judging.outcomes import Outcome
from duipai.model import MIB, Limits, Request, Run
from duipai.runners.ladder import Ladder
from duipai.toolchains.program import Program

_LEAST_SECONDS = 2.0
_MEMORY_FACTOR = 3  # for shadow memory, red zones and larger stack frames
_QUARANTINE_BYTES = 512 * MIB  # freed memory is held back, to catch its use


def cast_with(program: Program, cast: Cast, stack_bytes: int | None = None) -> Cast:
    """The cast with an instrumented program in the solution's place, and limits to suit it."""
    usual = cast.solution.limits
    limits = Limits(
        max(_LEAST_SECONDS, usual.cpu_seconds),
        _MEMORY_FACTOR * usual.memory_bytes + _QUARANTINE_BYTES,
        usual.output_bytes,
        stack_bytes,
    )
    return replace(cast, solution=Ladder(program, limits, cast.solution.files))


class Probe:
    """Runs the solution of a cast, for one thread. Its output is not judged."""

    def __init__(self, cast: Cast, stop: Event | None) -> None:
        self._bench = Bench(cast if cast.interactor else Cast(cast.solution, LINES), stop)

    def run(self, requests: Sequence[Request]) -> list[Run]:
        """A run for each request, up to the first that fails."""
        if self._bench.cast.interactor:
            return [result.run for result in self._bench.judge(requests) if isinstance(result, Outcome)]
        return self._bench.solution.run(requests, until_failure=True)

    def close(self) -> None:
        self._bench.close()
