"""What a search tells while it runs, and what it returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from duipai.data import Data
from duipai.model import Limits, Role, Verdict
from duipai.search.store import Saved
from duipai.search.tally import Summary
from duipai.trial.bench import Outcome


@dataclass(frozen=True)
class Lineup:
    """The programs were found, and are being built."""

    programs: Mapping[Role, str]
    comparison: str | None  # None where a checker program or nothing judges the output
    limits: Limits
    seed: int


class Origin(StrEnum):
    GENERATED = "generated"
    SAMPLE = "sample"
    SAVED = "saved"


@dataclass(frozen=True)
class Failure:
    input: Data
    seed: int
    outcome: Outcome
    flaky: bool = False  # its result on this input changes with the clock or its own randomness
    origin: Origin = Origin.GENERATED
    origin_name: str = ""  # of the sample or the saved input
    saved: Saved | None = None


class Ending(StrEnum):
    FAILURE = "failure"
    BOUND = "bound"  # the number of tests or the time that was asked for
    DRY = "dry"  # the generator has nothing new
    INTERRUPTED = "interrupted"


@dataclass(frozen=True)
class StressResult:
    lineup: Lineup
    ending: Ending
    summary: Summary
    failure: Failure | None = None
    notes: tuple[str, ...] = ()  # what weakens the result

    @property
    def verdict(self) -> Verdict:
        return self.failure.outcome.verdict if self.failure else Verdict.AC


SearchEvent = Lineup | Summary
OnEvent = Callable[[SearchEvent], None]
