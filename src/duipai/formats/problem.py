"""A problem with stored tests: the one model that every layout is read into."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from duipai.comparing.comparison import Comparison
from duipai.comparing.named import LINES
from duipai.data import Data
from duipai.judging.protocols import CheckerProtocol, InteractorProtocol
from duipai.model import ANY_FILE_IO, FileIO, Limits, Verdict
from duipai.toolchains.locate import Source

FULL_SCORE = 100
MOST_TESTS = 100_000

Named = Path | str | Source  # a program: a file or a folder, a command, or one that is already located


@dataclass(frozen=True)
class Checker:
    source: Named
    protocol: CheckerProtocol | None = None  # None if no package states it
    full_score: int | None = None  # what it rates every test out of, whatever the test is worth


@dataclass(frozen=True)
class Interactor:
    source: Named
    protocol: InteractorProtocol = InteractorProtocol.TESTLIB


@dataclass(frozen=True)
class Validator:
    source: Named
    valid_exit_code: int = 0


@dataclass(frozen=True)
class Recipe:
    """How to make an input that the package leaves out."""

    generator: Path
    arguments: tuple[str, ...]
    output_name: str | None = None  # of a generator that writes several tests as files


@dataclass(frozen=True)
class StoredTest:
    name: str
    input: Data
    answer: Data | None  # None if it is missing
    limits: Limits = field(default_factory=Limits)
    points: float = 0  # for passing it
    number: int = 1  # as the judge tells it to a checker
    comparison: Comparison | None = None  # in place of the problem's
    checker_arguments: tuple[str, ...] = ()
    validator_arguments: tuple[str, ...] = ()
    recipe: Recipe | None = None  # if set, `input` is still to be made


class Aggregation(StrEnum):
    """How the points of its tests make the score of a subtask."""

    SUM = "sum"
    MIN = "min"
    MAX = "max"


@dataclass(frozen=True)
class Subtask:
    name: str
    points: float
    tests: tuple[StoredTest, ...]
    aggregation: Aggregation = Aggregation.SUM
    needs: tuple[str, ...] = ()  # subtasks that must pass for this one to score
    stops_at_failure: bool = False  # the tests after a failed one earn nothing
    advisory: bool = False  # its tests run, but have no say in the verdict


@dataclass(frozen=True)
class Rules:
    """What differs between judges once every test has run."""

    ranking: tuple[Verdict, ...] = ()  # the last that occurs is the verdict; if empty, the first failure is
    renamed: Mapping[Verdict, Verdict] = field(default_factory=dict)
    missing_output_is_crash: bool = False  # whatever else happened; otherwise it is a wrong answer
    whole_points: bool = False  # partial points are rounded down
    pass_earns_all: bool = False  # whatever score the checker gives with it
    leaves_settled_subtasks: bool = False  # tests that cannot change the score do not count for the verdict
    refuses_points: bool = False  # from a checker, since nothing says what a test is worth
    accepted_score: float | None = None  # replaces the sum when every test passes


@dataclass(frozen=True)
class Pace:
    """A time limit that is not stored: a multiple of the time of the slowest of these solutions."""

    solutions: tuple[Path, ...]
    multiplier: float
    resolution_seconds: float = 1


@dataclass(frozen=True)
class Problem:
    layout: str  # as shown to the user
    folder: Path
    subtasks: tuple[Subtask, ...]
    rules: Rules = field(default_factory=Rules)
    comparison: Comparison = LINES  # used where there is no checker
    checker: Checker | None = None
    interactor: Interactor | None = None
    validators: tuple[Validator, ...] = ()
    reference: Path | None = None  # makes the answers that are missing
    files: FileIO = ANY_FILE_IO
    program_folders: tuple[Path, ...] = ()  # where a checker and the like are known by their names
    grader: tuple[Path, ...] = ()  # sources to link with a solution of their language, and headers
    solution_files: tuple[Path, ...] = ()  # placed beside the solution, to build and to run
    judge_files: tuple[Path, ...] = ()  # the same for the package's own programs
    time_factors: Mapping[str, float] = field(default_factory=dict)  # by the suffix of the solution
    memory_factors: Mapping[str, float] = field(default_factory=dict)
    pace: Pace | None = None
    is_loose: bool = False  # names alone say which files are its tests
    root: Path | None = None  # the folder that was given, or that its zip was unpacked to
    notes: tuple[str, ...] = ()  # what the judge would silently drop or ignore

    @property
    def tests(self) -> list[StoredTest]:
        return [test for subtask in self.subtasks for test in subtask.tests]

    @property
    def full_score(self) -> float:
        if self.rules.accepted_score is not None:
            return self.rules.accepted_score
        return sum(subtask.points for subtask in self.subtasks)

    def with_tests(self, tests: Sequence[StoredTest]) -> Problem:
        """The same problem with each test replaced by the one at its position."""
        remaining: Iterator[StoredTest] = iter(tests)
        subtasks = [replace(s, tests=tuple(next(remaining) for _old in s.tests)) for s in self.subtasks]
        return replace(self, subtasks=tuple(subtasks))


def shared_equally(tests: Sequence[StoredTest], points: float = FULL_SCORE) -> tuple[Subtask, ...]:
    """The scoring of a package that says nothing about it."""
    shares = (replace(test, points=points / len(tests), number=k) for k, test in enumerate(tests, 1))
    return (Subtask("", points, tuple(shares)),)


def name_of(program: Named) -> str:
    return program if isinstance(program, str) else program.name
