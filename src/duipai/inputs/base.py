"""What every source of inputs offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from threading import Event
from typing import Protocol

from duipai.errors import BrokenProgramError
from duipai.model import Run


class Drawing(Protocol):
    """One thread's use of a generator."""

    def draw(self, seeds: Sequence[int]) -> list[Run]:
        """A run per seed, whose output is the input; none after the first that is not clean."""

    def close(self) -> None: ...


class Generator(Protocol):
    @property
    def chained(self) -> bool:
        """Each input depends on those before, so that all must be drawn in order from one drawing."""

    @property
    def follows_seed(self) -> bool: ...

    def open(self, stop: Event | None, *, fresh: bool = False) -> Drawing: ...

    def explain(self, run: Run) -> BrokenProgramError:
        """What went wrong in a run that is not clean."""

    def distrust_shortcuts(self) -> bool:
        """Draw more carefully from now on. Returns whether there was a way to."""


class OwnGenerator(ABC):
    """One that is no program of the user's, and so is never broken and needs nothing opened."""

    chained = False

    @abstractmethod
    def input_for(self, seed: int) -> bytes: ...

    def open(self, stop: Event | None, *, fresh: bool = False) -> Drawing:
        return self

    def draw(self, seeds: Sequence[int]) -> list[Run]:
        return [Run(self.input_for(seed)) for seed in seeds]

    def close(self) -> None:
        return

    def explain(self, run: Run) -> BrokenProgramError:
        raise AssertionError("every run is clean")

    def distrust_shortcuts(self) -> bool:
        return False


@dataclass(frozen=True)
class NoGenerator(OwnGenerator):
    """Gives empty inputs, to an interactor that draws its own."""

    follows_seed: bool

    def input_for(self, seed: int) -> bytes:
        return b""


def drawn_afresh(generator: Generator, seeds: Sequence[int]) -> list[Run]:
    """In fresh processes, and so the truth."""
    with closing(generator.open(None, fresh=True)) as drawing:
        return drawing.draw(seeds)
