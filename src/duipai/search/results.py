"""What a search tells while it runs, and what it returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from duipai.audit.findings import AuditResult, Finding
from duipai.data import Data
from duipai.judging.outcomes import Outcome
from duipai.model import Limits, Request, Role, Verdict
from duipai.search.store import Saved
from duipai.search.tally import Summary


@dataclass(frozen=True)
class Lineup:
    """The programs were found, and are being built."""

    programs: Mapping[Role, str]
    comparison: str | None  # None where a checker program or nothing judges the output
    limits: Limits
    seed: int

    def name_of(self, role: Role) -> str:
        return self.programs.get(role, role.word)


class Origin(StrEnum):
    GENERATED = "generated"
    SAMPLE = "sample"
    SAVED = "saved"
    GIVEN = "given"  # to `duipai shrink`


class Validity(StrEnum):
    """How a shrunk input is known to be legal."""

    VALIDATED = "validated"
    INFERRED = "inferred"
    GENERATED = "generated"


@dataclass(frozen=True)
class Shrinkage:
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
    input: Data
    seed: int
    outcome: Outcome
    flaky: bool = False  # its result on this input changes with the clock or its own randomness
    origin: Origin = Origin.GENERATED
    origin_name: str = ""  # of the sample or the saved input
    drawn: bool = False  # by the generator, in this search or an earlier one
    saved: Saved | None = None
    shrinkage: Shrinkage | None = None  # if there is one, `input` and `outcome` are those of the small input

    @property
    def request(self) -> Request:
        return Request(self.input, self.seed)


class Ending(StrEnum):
    FAILURE = "failure"
    BOUND = "bound"  # the number of tests or the time that was asked for
    DRY = "dry"  # the generator has nothing new
    PASSED = "passed"  # the input that was given to be shrunk
    INTERRUPTED = "interrupted"


@dataclass(frozen=True)
class StressResult:
    lineup: Lineup
    ending: Ending
    summary: Summary
    failure: Failure | None = None
    notes: tuple[str, ...] = ()  # what weakens the result
    audit: AuditResult = field(default_factory=AuditResult)
    page: Path | None = None  # the failure as HTML, if that was asked for

    @property
    def verdict(self) -> Verdict:
        return self.failure.outcome.verdict if self.failure else Verdict.AC


@dataclass(frozen=True)
class Auditing:
    """The search is over. Its failure, if it has one, can be shown now: the audit will only add to it."""

    result: StressResult


SearchEvent = Lineup | Summary | Suspected | Shrinking | Finding | Auditing
OnEvent = Callable[[SearchEvent], None]
