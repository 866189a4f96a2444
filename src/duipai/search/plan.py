"""Decides whose turn it is among the sources of a search.

The turns are fixed counts, so a seed repeats at any number of jobs. The clock only cuts short a turn that
lasts far longer than usual, so that no source is starved by slow programs. The next round makes up for it.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from math import ceil, inf, isqrt
from time import perf_counter

from duipai.inputs.source import ExploringSource, InputSource
from duipai.model import SEEDS
from duipai.runners.methods import Method
from duipai.search.context import Context
from duipai.search.tally import Tally
from duipai.toolchains.program import Runtime

_LEAST_TESTS = 100  # a shorter search is not explored, since the user wants it over at once
_FULL_ROUND_TESTS = 1200  # a search of fewer explores in proportion
_FIRST_SHARE = 0.2  # of a round's tests come before any exploring
_FIRST_SECONDS, _HEAD_START_SECONDS = 1.0, 5.0  # for those, and for the first hundred of them
_SHAPE_START_SECONDS = 15.0  # for the first hundred of a shape, since only large inputs wait for them
_ROUND_SECONDS, _LANE_SECONDS, _OWED_SECONDS = 2.0, 1.0, 3.0
_EXPLORING_SHARE, _EXPLORING_ADVANCE_SECONDS = 0.8, 3.0  # against the time of the search's own source


@dataclass(eq=False)
class Lane:
    """A source, its part in each round, and how far the search has come in it."""

    source: InputSource
    first: int = 0  # tests in the first round
    later: int = 0  # and in rounds 1, 4, 9 and so on, since what exploring finds it mostly finds early
    essential: int = 0  # tests that come at the first round's pace, and that a long search never leaves out
    given: int = 0  # to workers
    done: int = 0
    seconds: float = 0
    unit_tests: int = 1

    def end_of_round(self, number: int) -> int:
        essential = min(self.essential, (number + 1) * self.first)
        return max(self.first, essential) + isqrt(number) * self.later

    @property
    def is_full(self) -> bool:
        """Whether a test is under way that may fill a turn by itself."""
        return self.given > self.done and 2 * self.seconds >= self.done * _LANE_SECONDS


type Turn = tuple[Lane, int] | None  # a lane and the index that it may go up to; None is a pause


class TurnPlan:
    """Yields a turn each time that a worker is free, until `most_tests` of the search's own have run."""

    def __init__(
        self,
        context: Context,
        tally: Tally,
        most_tests: int | None = None,
        other_lanes: Callable[[], Sequence[Lane] | None] = tuple,
    ) -> None:
        """`other_lanes` returns those that are worth running now, or None while they are being prepared."""
        self.own = Lane(context.source)
        self._tally, self._most = tally, most_tests or SEEDS
        self._other_lanes = other_lanes if self._most >= _LEAST_TESTS else tuple
        self._pace = _tests_in_a_round(context)

    def __iter__(self) -> Iterator[Turn]:
        started = perf_counter()
        opening = self._open_with_shape if isinstance(self.own.source, ExploringSource) else self._open
        first_share = yield from opening()
        for number in count():
            while self._has_more and self._other_lanes() is None:
                yield self.own, self._own_end
            if not self._has_more:
                break
            lanes = self._other_lanes() or ()
            for lane in lanes:
                allowed = _EXPLORING_SHARE * self.own.seconds + _EXPLORING_ADVANCE_SECONDS
                spent = min(sum(each.seconds for each in lanes), lane.seconds * len(lanes))
                if spent < allowed and not lane.is_full:
                    for turn in _leg(lane, lane.end_of_round(number), _LANE_SECONDS):
                        yield None if lane.is_full else turn
            yield from self._own_leg(int((number + 1 + first_share) * self._pace), _ROUND_SECONDS)
        yield from self._own_rest()
        yield from self._what_is_owed(perf_counter() - started)

    def _open(self) -> Generator[Turn, None, float]:
        """Yield the turns that come before any exploring, and return their share of a round."""
        started = perf_counter()
        yield from self._own_leg(_LEAST_TESTS, _HEAD_START_SECONDS)
        yield from self._own_leg(int(_FIRST_SHARE * self._pace), started + _FIRST_SECONDS - perf_counter())
        return _FIRST_SHARE

    def _open_with_shape(self) -> Generator[Turn, None, float]:
        """A shape's small inputs show the most bugs, so their turn is long, and longer on a busy machine."""
        started = perf_counter()
        yield from self._own_leg(_LEAST_TESTS, _SHAPE_START_SECONDS)
        head_start = perf_counter() - started
        seconds = min(max(_FIRST_SECONDS, 3 * head_start), _HEAD_START_SECONDS)
        yield from self._own_leg(self._pace, seconds - head_start)
        return 1

    def early_turns(self) -> Iterator[Turn]:
        """Yield a round of exploring alone, for a search whose own tests do not end."""
        return self._what_is_owed(_HEAD_START_SECONDS)

    def _what_is_owed(self, seconds: float) -> Iterator[Turn]:
        """Yield the turns that the other lanes missed in a search that took only so many seconds."""
        while (lanes := self._other_lanes()) is None:
            yield None
        share = min(1, self._most / _FULL_ROUND_TESTS)
        for lane in lanes:
            owed = ceil(share * max(lane.first, lane.essential))
            # The search's own tests were no fewer, so their time grows with the machine's load as this does.
            yield from _leg(lane, owed, seconds + _OWED_SECONDS + lane.essential)

    def _own_rest(self) -> Iterator[Turn]:
        """Wait for the last tests. A validator may reject some, and others then take their place."""
        while self._has_more or self.own.done < self.own.given:
            yield (self.own, self._own_end) if self._has_more else None

    def _own_leg(self, end: int, seconds: float) -> Iterator[Turn]:
        for _turn in _leg(self.own, end, seconds):
            if not self._has_more:
                break
            yield self.own, min(end, self._own_end)

    @property
    def _own_end(self) -> int:
        return min(self.own.done + self._most - self._tally.tests, _end_of(self.own.source))

    @property
    def _has_more(self) -> bool:
        is_dry = self._tally.only_repeats and self.own.source.follows_seed
        return self.own.given < self._own_end and not is_dry


def _leg(lane: Lane, end: int, seconds: float = inf) -> Iterator[Turn]:
    end, deadline = min(end, _end_of(lane.source)), perf_counter() + seconds
    while lane.given < end and perf_counter() < deadline:
        yield lane, end


def _end_of(source: InputSource) -> int:
    return SEEDS if source.count is None else source.count


def _tests_in_a_round(context: Context) -> int:
    """Return about what a second allows, judged by the kinds of program and not by the clock."""
    ladders = [*context.source.ladders, *context.programs.by_role.values()]
    if context.programs.interactor or any(each.methods[0] is Method.FRESH for each in ladders):
        return 500
    return 100_000 if all(each.program.runtime is Runtime.NATIVE for each in ladders) else 2000
