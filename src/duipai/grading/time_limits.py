"""Works out the time limits under which solutions get their declared results."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from duipai.formats.expectations import Expectation
from duipai.formats.problem import Problem
from duipai.grading.declared import differences
from duipai.grading.results import CaseResult
from duipai.grading.score import score
from duipai.model import Verdict

PATIENCE = 3  # a test that times out runs again for this many times its limit
_MOST_TRIES = 200
_NOISE_FACTOR, _NOISE_SECONDS = 1.2, 0.05


class Bound(NamedTuple):
    """Holds one end of the range of time limits, and the solution that sets it."""

    seconds: float
    solution: str
    is_exact: bool = True  # if not, the solution was stopped at this time


class TimeLimits(NamedTuple):
    """Holds the range of time limits from `least` to just below `most`. An open end is None."""

    least: Bound | None = None
    most: Bound | None = None

    @property
    def is_empty(self) -> bool:
        """Tell whether the two ends are crossed, or no further apart than two runs of one program may be."""
        least, most = self
        return bool(least and most and most.seconds < least.seconds * _NOISE_FACTOR + _NOISE_SECONDS)


def limits_for(
    name: str,
    expectations: Sequence[Expectation],
    problem: Problem,
    results: Sequence[CaseResult],
    limit: float,
) -> TimeLimits:
    """Find the limits that give one solution its declared result, from its results with `PATIENCE`.

    `limit` is the problem's time limit. The tests' own limits are taken to change in proportion with it.
    """
    times = [
        math.inf
        if result.verdict is Verdict.TLE
        else (result.cpu_seconds or 0) * limit / test.limits.cpu_seconds
        for test, result in zip(problem.tests, results, strict=True)
    ]

    def holds(seconds: float) -> bool:
        cut = [
            replace(result, verdict=Verdict.TLE, share=0) if time > seconds else result
            for result, time in zip(results, times, strict=True)
        ]
        return not differences(expectations, score(problem, cut))

    steps = sorted({0, limit, *filter(math.isfinite, times)})  # nothing changes between two of these
    tries = (steps.index(limit), len(steps) - 1, *range(0, len(steps), len(steps) // _MOST_TRIES + 1))
    if (start := next((k for k in tries if holds(steps[k])), None)) is None:
        return TimeLimits()  # its time is not what is amiss
    first = bisect_left(steps, True, hi=start, key=holds)
    end = bisect_left(steps, True, lo=start, key=lambda seconds: not holds(seconds))
    least = Bound(steps[first], name) if first else None
    if end < len(steps):
        return TimeLimits(least, Bound(steps[end], name))
    must_time_out = math.inf in times and not _holds_if_it_ends(expectations, problem, results)
    return TimeLimits(least, Bound(PATIENCE * limit, name, is_exact=False) if must_time_out else None)


def narrowest(ranges: Iterable[TimeLimits]) -> TimeLimits:
    """Return the limits that are in all of these ranges."""
    ranges = list(ranges)
    return TimeLimits(
        max((each.least for each in ranges if each.least), default=None),
        min((each.most for each in ranges if each.most), default=None),
    )


def _holds_if_it_ends(
    expectations: Sequence[Expectation], problem: Problem, results: Sequence[CaseResult]
) -> bool:
    ended = [replace(r, verdict=Verdict.AC, share=1) if r.verdict is Verdict.TLE else r for r in results]
    return not differences(expectations, score(problem, ended))
