"""The running counts of a search, in bounded memory."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import NamedTuple

from duipai.data import Data, size_of
from duipai.judging.model import Breakdown, Origin, Test
from duipai.model import Role
from duipai.search.coverage import Coverage
from duipai.search.explorer import Outgrown

OnPasses = Callable[[Sequence[Test], Sequence[Data]], None]

MOST_EXAMPLES = 10
_MOST_GENERATED, _MOST_GENERATED_BYTES = 300, 60_000
_THINNED_BYTES = 16 << 10
_EARLY_TESTS, _LATER_TESTS_KEPT = 5000, 24  # of each unit; by then the audit has more than it can run
_LONG_SECONDS = 1  # a whole batch of quick runs takes far less
_LEAST_DRY_REPEATS = 2000
_DRY_REPEATS_PER_INPUT = 20  # one of equally likely inputs stays unseen for that long with chance e^-20


class DistinctCounter:
    """Counts different hashes: exactly up to its capacity, and past that from a shrinking sample."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self.sample: set[int] = set()
        self._mask = 0  # the sample holds the hashes in which these bits are zero

    def __len__(self) -> int:
        return len(self.sample) * (self._mask + 1)

    @property
    def exact(self) -> bool:
        return not self._mask

    def update(self, digests: Iterable[int]) -> None:
        mask = self._mask
        self.sample.update([digest for digest in digests if not digest & mask] if mask else digests)
        while len(self.sample) > self._capacity:
            self._mask = 2 * self._mask + 1
            self.sample = {digest for digest in self.sample if not digest & self._mask}


class Slowest(NamedTuple):
    cpu_seconds: float = 0
    seed: int = 0
    is_explored: bool = False  # so that its seed does not make it again


@dataclass
class Counts:
    """What a stretch of tests came to."""

    inputs: list[int] = field(default_factory=list)  # a hash for every test, repeats included
    answers: set[int] = field(default_factory=set)
    slowest: Slowest = field(default_factory=Slowest)
    peak_bytes: int | None = None
    any_output: bool = False
    any_undecided: bool = False  # an output that only a checker could judge
    passed: Sequence[Test] = ()  # for the audit, with their answers
    passed_answers: Sequence[Data] = ()
    examples: Sequence[tuple[Test, Data]] = ()  # the first tests that passed with an answer, legal or not
    # The rest is of inputs that duipai made up.
    excuse: Breakdown | None = None  # a fault of the reference, for which a difference did not count
    unanswered: int = 0  # tests on which the solution ran alone
    rejected: int = 0  # inputs on which it did not run, and which are no tests
    obstacle: tuple[Test, Breakdown] | None = None  # the first reason for either
    coverage: Coverage = field(default_factory=Coverage)

    def thinned(self, first_index: int) -> Counts:
        """Return a copy that is cheap to send: it keeps the first few passed tests, the largest and the
        smallest.
        """
        sizes = [size_of(test.input) for test in self.passed]
        if not sizes:
            return self
        most = len(sizes) if first_index < _EARLY_TESTS else _LATER_TESTS_KEPT
        first = range(min(len(sizes), most, 1 + _THINNED_BYTES // (max(sizes) + 1)))
        kept = sorted({*first, sizes.index(max(sizes)), sizes.index(min(sizes))})
        answers = [self.passed_answers[at] for at in kept]
        examples = self.examples[: len(first)] if first_index < _EARLY_TESTS else ()
        return replace(
            self, passed=[self.passed[at] for at in kept], passed_answers=answers, examples=examples
        )


class NowRunning(NamedTuple):
    """A worker's message that it begins to run a program, or with no role that it has finished."""

    worker: int
    role: Role | None


class Wait(NamedTuple):
    role: Role
    seconds: float


class Turns:
    """Tracks which programs the workers are waiting for. A turn that was cut short stays on record."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._running: dict[int, tuple[Role, float]] = {}
        self._seconds: defaultdict[Role, float] = defaultdict(float)

    def begin(self, turn: object) -> None:
        assert isinstance(turn, NowRunning)
        now = time.perf_counter()
        with self._lock:
            if last := self._running.pop(turn.worker, None):
                self._seconds[last[0]] += now - last[1]
            if turn.role:
                self._running[turn.worker] = turn.role, now

    def forget_running(self) -> None:
        with self._lock:
            self._running.clear()

    @property
    def longest(self) -> Wait | None:
        """The running turn, if one is long."""
        with self._lock:
            waits = [Wait(role, time.perf_counter() - since) for role, since in self._running.values()]
        longest = max(waits, key=lambda wait: wait.seconds, default=None)
        return longest if longest and longest.seconds > _LONG_SECONDS else None

    def share_of(self, role: Role) -> float:
        with self._lock:
            return self._seconds[role] / (sum(self._seconds.values()) or 1)


@dataclass(frozen=True)
class Summary:
    tests: int = 0
    distinct: int = 0
    distinct_answers: int = 0
    estimated: bool = False  # a distinct count has outgrown its record
    seconds: float = 0
    slowest: Slowest = field(default_factory=Slowest)
    peak_bytes: int | None = None
    waiting: Wait | None = None  # for a program that is taking long over one input
    explored: int = 0  # tests from other sources than the search's own


class Tally:
    """Adds up the counts of a search's units, which must come in the order of their tests."""

    def __init__(self, on_passes: OnPasses = lambda _tests, _answers: None) -> None:
        self._on_passes = on_passes
        self.inputs, self._answers = DistinctCounter(300_000), DistinctCounter(75_000)
        self.tests = self._repeats_in_a_row = 0
        self.any_output = self.any_undecided = False
        self.turns = Turns()
        self.examples: list[tuple[Test, Data]] = []  # the first tests that passed, with their answers
        self.explored = self.unanswered = self.rejected = 0
        self.obstacle: tuple[Test, Breakdown] | None = None
        self.excuse: Breakdown | None = None
        self.outgrown: tuple[Outgrown, ...] = ()  # where the reference is no longer believed
        self.coverage = Coverage()
        self.generated: list[Data] = []  # the generator's first inputs that passed
        self._generated_bytes = 0
        self._slowest = Slowest()
        self._peak_bytes: int | None = None

    def add(self, counts: Counts) -> None:
        self._on_passes(counts.passed, counts.passed_answers)
        self.examples += counts.examples[: MOST_EXAMPLES - len(self.examples)]
        known = len(self.inputs)
        self.inputs.update(counts.inputs)
        self._answers.update(counts.answers)
        self.tests += len(counts.inputs)
        self._repeats_in_a_row = (
            self._repeats_in_a_row + len(counts.inputs) if len(self.inputs) == known else 0
        )
        self.any_output |= counts.any_output
        self.unanswered, self.rejected = self.unanswered + counts.unanswered, self.rejected + counts.rejected
        self.obstacle = self.obstacle or counts.obstacle
        self._keep_generated(counts.passed)
        self._add_usage(counts)

    def add_explored(self, counts: Counts) -> None:
        """Add a unit from another source than the search's own."""
        self._on_passes(counts.passed, ())
        self.explored += len(counts.inputs)
        self._add_usage(counts)

    def _keep_generated(self, tests: Sequence[Test]) -> None:
        for test in tests[: _MOST_GENERATED - len(self.generated)]:
            if test.origin is Origin.GENERATED and self._generated_bytes < _MOST_GENERATED_BYTES:
                self.generated.append(test.input)
                self._generated_bytes += size_of(test.input)

    def _add_usage(self, counts: Counts) -> None:
        self.coverage |= counts.coverage
        self.any_undecided |= counts.any_undecided
        self.excuse = self.excuse or counts.excuse
        self._slowest = max(self._slowest, counts.slowest)
        self._peak_bytes = max(self._peak_bytes or 0, counts.peak_bytes or 0) or None

    @property
    def only_repeats(self) -> bool:
        return self._repeats_in_a_row >= max(_LEAST_DRY_REPEATS, _DRY_REPEATS_PER_INPUT * len(self.inputs))

    def summary(self, seconds: float) -> Summary:
        distinct = min(len(self.inputs), self.tests)
        answers = min(len(self._answers), self.tests)
        estimated = not (self.inputs.exact and self._answers.exact)
        return Summary(
            self.tests,
            distinct,
            answers,
            estimated,
            seconds,
            self._slowest,
            self._peak_bytes,
            self.turns.longest,
            self.explored,
        )
