"""Defines what judging reports: per test while it runs, and in all at the end."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from duipai.audit.findings import Finding
from duipai.comparing.difference import Difference
from duipai.data import Data
from duipai.formats.problem import Problem
from duipai.model import Verdict


@dataclass(frozen=True)
class FailedOutput:
    """Holds what a solution wrote on one test, for showing why it failed."""

    output: Data
    answer: Data | None
    errors: bytes  # the solution's stderr
    difference: Difference | None = None
    transcript: bytes | None = None
    hint: str = ""
    printed: bytes = b""  # the start of its stdout, where the output is a file


@dataclass(frozen=True)
class CaseResult:
    """Holds a solution's verdict on one test, with the time and memory that it used."""

    name: str
    verdict: Verdict
    share: float = 0  # of the test's points
    cpu_seconds: float | None = None  # None for a test that did not run
    wall_seconds: float | None = None
    peak_bytes: int | None = None
    message: str = ""
    evidence: FailedOutput | None = None  # every event has it; of the results, only the first failure

    @property
    def failed(self) -> bool:
        return self.verdict not in (Verdict.AC, Verdict.SKIPPED)


@dataclass(frozen=True)
class SubtaskResult:
    """Holds a solution's verdict and score on one subtask."""

    name: str
    verdict: Verdict
    score: float
    full_score: float
    tests: tuple[CaseResult, ...]
    counted: int  # how many of the first tests the judge itself would count
    blocked_by: tuple[str, ...] = ()  # the failed subtasks that it depends on


@dataclass(frozen=True)
class Crash:
    """Says why the first failed test crashed, and what it takes to see that again."""

    cause: Finding | None
    source: Path
    input: Path | None  # None if it is no file that lasts
    run_options: tuple[str, ...]


@dataclass(frozen=True)
class JudgeResult:
    """Holds a solution's verdict and score on a whole problem."""

    verdict: Verdict
    score: float
    full_score: float
    subtasks: tuple[SubtaskResult, ...]
    notes: tuple[str, ...] = ()
    compile_error: str = ""
    transcript: Path | None = None  # of the first failed test of an interactive problem
    crash: Crash | None = None

    @property
    def tests(self) -> list[CaseResult]:
        return [test for subtask in self.subtasks for test in subtask.tests]

    @property
    def first_failure(self) -> CaseResult | None:
        return next((test for test in self.tests if test.failed), None)


@dataclass(frozen=True)
class GradingStarted:
    """This event comes before the tests' results, and again if a derived time limit turns out larger."""

    problem: Problem
    program: str


OnEvent = Callable[[GradingStarted | CaseResult], None]
