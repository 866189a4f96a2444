"""What a search tells while it runs, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from duipai.audit.findings import AuditResult, Finding
from duipai.data import Data
from duipai.judging.model import Origin, Outcome, Test
from duipai.model import Verdict
from duipai.search.coverage import Coverage
from duipai.search.store import Saved
from duipai.search.tally import Summary
from duipai.workspace.model import Setup, TrialProgress


class Validity(StrEnum):
    """How a shrunk input is known to be legal."""

    VALIDATED = "validated"
    INFERRED = "inferred"
    GENERATED = "generated"
    LOWERED = "lowered"  # the generator made it, with smaller constants


@dataclass(frozen=True)
class Shrinkage:
    """Keeps the input that was found, and says how its small version is known to be legal."""

    original: bytes
    validity: Validity
    witness: str = ""  # the name of the validator, or the text of the inferred shape


class Suspected(NamedTuple):
    """A test seems to fail, and is being repeated in fresh processes."""

    seed: int


@dataclass(frozen=True)
class Shrinking:
    """How far shrinking has come."""

    original_tokens: int
    tokens: int
    runs: int = 0


@dataclass(frozen=True)
class Failure:
    """A test that the solution does not pass."""

    test: Test
    outcome: Outcome
    flaky: bool = False  # its result on this input changes with the clock or its own randomness
    maker: str | None = None  # the identity of the source that made the original input, if one did
    saved: Saved | None = None
    shrinkage: Shrinkage | None = None  # if there is one, `test` and `outcome` are those of the small input

    @property
    def input(self) -> Data:
        return self.test.input

    @property
    def seed(self) -> int:
        return self.test.seed or 0

    @property
    def origin(self) -> Origin:
        return self.test.origin


@dataclass(frozen=True)
class Lead:
    """A failure that is not sure: its input may be illegal, or its expected answer wrong."""

    failure: Failure
    question: str  # the one thing to check
    cause: Finding | None = None
    doubts_reference: bool = False  # the input is legal


class SearchEnding(StrEnum):
    """Says why a search stopped."""

    FAILURE = "failure"
    BOUND = "bound"  # the number of tests or the time that was asked for
    DRY = "dry"  # the generator has nothing new
    PASSED = "passed"  # the input that was given to be shrunk
    INTERRUPTED = "interrupted"


@dataclass(frozen=True)
class StressResult:
    """Holds all that a search found: its failure, leads and findings, and what it covered."""

    setup: Setup
    ending: SearchEnding
    summary: Summary
    failure: Failure | None = None
    notes: tuple[str, ...] = ()  # what weakens the result
    audit: AuditResult = field(default_factory=AuditResult)
    leads: tuple[Lead, ...] = ()
    coverage: Coverage = field(default_factory=Coverage)  # of a pass
    page: Path | None = None  # the failure as HTML, if that was asked for

    @property
    def verdict(self) -> Verdict:
        if self.failure:
            return self.failure.outcome.verdict
        return Verdict.INTERRUPTED if self.ending is SearchEnding.INTERRUPTED else Verdict.AC


@dataclass(frozen=True)
class Auditing:
    """The search is over. Its failure, if it has one, can be shown now: the audit will only add to it."""

    result: StressResult


SearchEvent = TrialProgress | Setup | Summary | Suspected | Shrinking | Finding | Lead | Auditing
OnEvent = Callable[[SearchEvent], None]
