"""Search a subtask's inputs for one on which a known-wrong solution fails."""

import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from threading import Event

from duipai.generators.base import Generator
from duipai.model import SEEDS, Request
from duipai.search.confirming import Confirming
from duipai.search.plan import Plan
from duipai.search.sweep import Crew, Sweep
from duipai.search.tally import Tally
from duipai.search.worker import Worker
from duipai.trial.cast import Cast
from duipai.trial.outcomes import Breakdown


def defeating_input(
    cast: Cast, generators: Sequence[Generator], seed: int, seconds: float, jobs: int
) -> tuple[int, Request] | None:
    """The position of the first generator to give one in its share of the time, and the input."""
    for position, generator in enumerate(generators):
        if request := _search(Plan(generator, cast), seed, seconds / len(generators), jobs):
            return position, request
    return None


def _search(plan: Plan, seed: int, seconds: float, jobs: int) -> Request | None:
    tally, stop, deadline = Tally(), Event(), time.perf_counter() + seconds

    crew = Crew(lambda stop: Worker(plan, stop, tally.inputs), jobs)

    def is_enough() -> bool:
        return tally.only_repeats or (tally.tests > 0 and time.perf_counter() > deadline)

    with ExitStack() as stack:
        chain = stack.enter_context(closing(plan.generator.open(stop))) if plan.generator.chained else None
        while not is_enough():
            stop.clear()
            sweep = Sweep(seed, SEEDS, tally, is_enough, chain, stop)
            if not (suspect := sweep.run(crew, lambda: None)):
                break
            request, found = Confirming(plan, []).confirm(suspect)
            if isinstance(found, Breakdown):
                raise found.error
            if found:
                return request
    return None
