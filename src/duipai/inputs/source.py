"""What every source of inputs offers."""

import time
from abc import ABC, abstractmethod
from collections import abc
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass, replace
from enum import Enum, auto
from threading import Event
from typing import NamedTuple, Self

from duipai.data import bytes_of, is_blank
from duipai.errors import BrokenProgramError
from duipai.inputs.seeds import seeds_for
from duipai.judging.model import Origin, Test
from duipai.runners.ladder import Ladder

_LEAST_DRAWN = 12  # however slow the generator, fewer would show too many rules that are not there


class Made(NamedTuple):
    """The tests for a range of indices. If the source broke, the last holds what it wrote until then."""

    tests: list[Test]
    error: BrokenProgramError | None = None

    def whole(self) -> list[Test]:
        """Return the tests, unless the source broke."""
        if self.error:
            raise self.error
        return self.tests


Make = Callable[[range], Made]


@dataclass(frozen=True, kw_only=True)
class InputSource(ABC):
    """A numbered sequence of tests. The source and an index name a test, so any worker can make it."""

    seed: int = 0  # of the search, and so of its first test

    @abstractmethod
    def open(self, stop: Event | None = None, *, fresh: bool = False) -> AbstractContextManager[Make]:
        """Open a function that makes tests and is not thread-safe.

        With `fresh`, no program stays resident.
        """

    @property
    def count(self) -> int | None:
        """How many tests there are, or None if they never end."""
        return None

    @property
    def is_chained(self) -> bool:
        """Whether each input depends on those before, so that one process must make them all in order."""
        return False

    @property
    def follows_seed(self) -> bool:
        """Whether the seed, and not the real clock, decides what it makes."""
        return True

    @property
    def identity(self) -> str:
        """A text that changes whenever what it makes may. It is empty if that cannot be known."""
        return ""

    @property
    def ladders(self) -> tuple[Ladder, ...]:
        """The programs that it runs."""
        return ()

    def starting_at(self, seed: int) -> Self:
        return replace(self, seed=seed)

    def make_afresh(self, indices: range) -> Made:
        """Make tests in new processes, to rule out a runner's fault."""
        with self.open(fresh=True) as make:
            return make(indices)


@dataclass(frozen=True, kw_only=True)
class ComputedSource(InputSource):
    """A source that computes each input from its seed, and runs no program."""

    @abstractmethod
    def input_for(self, seed: int) -> bytes: ...

    @contextmanager
    def open(self, stop: Event | None = None, *, fresh: bool = False) -> Iterator[Make]:
        yield lambda indices: Made(
            [Test(self.input_for(seed), seed) for seed in seeds_for(self.seed, indices)]
        )


class Venture(Enum):
    """How far a made-up input goes beyond what the user's programs were written for."""

    SMALL = auto()
    LARGE = auto()
    GUESSED = auto()  # small, but the problem's limits are not known


@dataclass(frozen=True, kw_only=True)
class ExploringSource(InputSource):
    """A source of inputs that neither the user nor their generator gave. An index may have no test."""

    legal: bool = True  # its inputs are known to be ones that the problem allows
    venture: Venture = Venture.SMALL

    @abstractmethod
    def input_at(self, index: int, seed: int) -> bytes | None: ...

    @contextmanager
    def open(self, stop: Event | None = None, *, fresh: bool = False) -> Iterator[Make]:
        yield lambda indices: Made(list(self.tests_at(indices).values()))

    def tests_at(self, indices: range) -> dict[int, Test]:
        return {
            index: Test(data, seed, origin=Origin.EXPLORED, legal=self.legal)
            for index, seed in zip(indices, seeds_for(self.seed, indices), strict=True)
            if (data := self.input_at(index, seed)) is not None
        }


@dataclass(frozen=True, kw_only=True)
class EmptyInputs(ComputedSource):
    """Gives empty inputs, to an interactor that draws its own test from the seed."""

    interactor_follows_seed: bool = True

    @property
    def follows_seed(self) -> bool:
        return self.interactor_follows_seed

    def input_for(self, seed: int) -> bytes:
        return b""


def draw_inputs(
    source: InputSource, seed: int, most: int, seconds: float, stop: Event | None = None
) -> abc.Generator[bytes]:
    """Yield the inputs that follow a seed's, for as long as there is time. Raises if the source breaks."""
    deadline, drawn, batch = time.monotonic() + seconds, 0, 1
    with source.starting_at(seed).open(stop) as make:
        while drawn < most and (drawn < _LEAST_DRAWN or time.monotonic() < deadline):
            tests = make(range(drawn + 1, drawn + 1 + batch)).whole()
            yield from (bytes_of(test.input) for test in tests if not is_blank(test.input))
            drawn, batch = drawn + batch, min(2 * batch, 32)


def draw_samples(
    source: InputSource, seed: int, stop: Event | None = None, seconds: float = 1.5
) -> list[bytes]:
    """Return enough inputs to learn a shape from."""
    from duipai.shapes.learn.learn import MOST_SAMPLES, enough_samples

    with closing(draw_inputs(source, seed, MOST_SAMPLES, seconds, stop)) as inputs:
        return enough_samples(inputs)
