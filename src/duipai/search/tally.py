"""The running counts of a search, in bounded memory."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from duipai.data import Data, size_of
from duipai.model import Request
from duipai.search.turns import Turns, Wait

OnPasses = Callable[[Sequence[Request], Sequence[Data]], None]

MOST_EXAMPLES = 10
_THINNED_BYTES = 16 << 10
_LEAST_DRY_REPEATS = 2000
_DRY_REPEATS_PER_INPUT = 20  # one of equally likely inputs stays unseen for that long with chance e^-20


class Distinct:
    """Counts different hashes: exactly up to its capacity, and past that from a shrinking sample."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._sample: set[int] = set()
        self._mask = 0  # the sample holds the hashes in which these bits are zero

    def __contains__(self, digest: object) -> bool:
        return digest in self._sample

    def __len__(self) -> int:
        return len(self._sample) * (self._mask + 1)

    @property
    def exact(self) -> bool:
        return not self._mask

    def update(self, digests: Iterable[int]) -> None:
        mask = self._mask
        self._sample.update([digest for digest in digests if not digest & mask] if mask else digests)
        while len(self._sample) > self._capacity:
            self._mask = 2 * self._mask + 1
            self._sample = {digest for digest in self._sample if not digest & self._mask}


class Slowest(NamedTuple):
    cpu_seconds: float = 0
    seed: int = 0


@dataclass
class Counts:
    """What a stretch of tests came to."""

    inputs: list[int] = field(default_factory=list)  # a hash for every test, repeats included
    answers: set[int] = field(default_factory=set)
    slowest: Slowest = field(default_factory=Slowest)
    peak_bytes: int | None = None
    any_output: bool = False
    passed: Sequence[Request] = ()  # for the audit, with their answers
    passed_answers: Sequence[Data] = ()

    def thinned(self) -> Counts:
        """For a network: of the tests that passed, only the first few, the largest and the smallest."""
        sizes = [size_of(request.input) for request in self.passed]
        if not sizes:
            return self
        first = range(min(len(sizes), 1 + _THINNED_BYTES // (max(sizes) + 1)))
        kept = sorted({*first, sizes.index(max(sizes)), sizes.index(min(sizes))})
        answers = [self.passed_answers[at] for at in kept]
        return replace(self, passed=[self.passed[at] for at in kept], passed_answers=answers)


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


class Tally:
    def __init__(self, on_passes: OnPasses = lambda _requests, _answers: None) -> None:
        self._on_passes = on_passes
        self.inputs, self._answers = Distinct(300_000), Distinct(75_000)
        self.tests = self._repeats_in_a_row = 0
        self.any_output = False
        self.turns = Turns()
        self.examples: list[tuple[Request, Data]] = []  # the first tests that passed, with their answers
        self._slowest = Slowest()
        self._peak_bytes: int | None = None

    def add(self, counts: Counts) -> None:
        self._on_passes(counts.passed, counts.passed_answers)
        self.examples += islice(
            zip(counts.passed, counts.passed_answers, strict=True), MOST_EXAMPLES - len(self.examples)
        )
        known = len(self.inputs)
        self.inputs.update(counts.inputs)
        self._answers.update(counts.answers)
        self.tests += len(counts.inputs)
        self._repeats_in_a_row = (
            self._repeats_in_a_row + len(counts.inputs) if len(self.inputs) == known else 0
        )
        self.any_output |= counts.any_output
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
        )
