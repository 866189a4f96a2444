"""Defines what a judge is given, and what it returns."""

from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from duipai.comparing.comparison import Comparison
from duipai.data import Data
from duipai.errors import BrokenProgramError
from duipai.judging.rulings import Ruling
from duipai.model import Limits, Request, Role, Run, Verdict

if TYPE_CHECKING:
    from duipai.judging.interaction import Played


class Origin(StrEnum):
    """Says where a test comes from."""

    GENERATED = "generated"
    EXPLORED = "explored"  # made up by duipai, from a shape or a lowered generator
    SAMPLE = "sample"
    SAVED = "saved"  # by an earlier search
    GIVEN = "given"  # to `duipai shrink`
    STORED = "stored"  # in a package


class Test(NamedTuple):
    """Holds one input, and all that is needed to judge a solution on it."""

    input: Data
    seed: int | None = None  # the programs' clocks and random numbers derive from it
    answer: Data | None = None  # without one, the input is validated and the reference answers it
    origin: Origin = Origin.GENERATED
    name: str = ""
    legal: bool = True  # the input is known to be one that the problem allows
    limits: Limits | None = None  # in place of the solution's; this takes a judge with fresh processes
    comparison: Comparison | None = None  # in place of the problem's checker
    points: float = 100  # a checker or an interactor may be told these three
    number: int = 1
    checker_arguments: tuple[str, ...] = ()

    @property
    def request(self) -> Request:
        return Request(self.input, self.seed)


class Outcome(NamedTuple):
    """Holds the verdict on a solution for one test, with the evidence."""

    verdict: Verdict
    run: Run  # the solution's
    answer: Data | None
    ruling: Ruling | None = None  # None if the solution did not end cleanly
    played: Played | None = None  # in an interactive problem
    printed: bytes = b""  # the start of the solution's stdout, where its output has to be a file


class Breakdown(NamedTuple):
    """A trusted program failed, so the solution was not judged. An illegal input blames the generator."""

    culprit: Role
    error: BrokenProgramError
    run: Run | None = None  # of a reference that did not end cleanly


def passed(result: Outcome | Breakdown) -> bool:
    return result[0] is Verdict.AC
