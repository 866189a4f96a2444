"""Search a subtask's inputs for one on which a known-wrong solution fails."""

import time
from collections.abc import Sequence

from duipai.inputs.base import Generator
from duipai.judging.cast import Cast
from duipai.judging.outcomes import Breakdown
from duipai.model import Request
from duipai.search.hunting import hunt, local_crew
from duipai.search.plan import Plan
from duipai.search.tally import Tally


def defeating_input(
    cast: Cast, generators: Sequence[Generator], seed: int, seconds: float, jobs: int
) -> tuple[int, Request] | None:
    """The position of the first generator to give one in its share of the time, and the input."""
    for position, generator in enumerate(generators):
        if request := _search(Plan(generator, cast), seed, seconds / len(generators), jobs):
            return position, request
    return None


def _search(plan: Plan, seed: int, seconds: float, jobs: int) -> Request | None:
    tally, deadline = Tally(), time.perf_counter() + seconds

    def is_enough() -> bool:
        return tally.only_repeats or (tally.tests > 0 and time.perf_counter() > deadline)

    if not (caught := hunt(plan, local_crew(plan, tally, jobs), tally, seed, is_enough, notes=[])):
        return None
    request, found = caught
    if isinstance(found, Breakdown):
        raise found.error
    return request
