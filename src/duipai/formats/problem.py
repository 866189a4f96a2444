"""Defines the problem with stored tests, which is the one model that every layout is read into."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto
from pathlib import Path

from duipai.comparing.comparison import Comparison
from duipai.comparing.named import LINES
from duipai.data import Data
from duipai.errors import ConfigError
from duipai.formats.expectations import WORDS, Expectation
from duipai.i18n import _
from duipai.judging.protocols import CheckerProtocol, HomemadeCall, InteractorProtocol
from duipai.model import ANY_FILE_IO, FileIO, Limits, Verdict
from duipai.toolchains.locate import Source, locate

FULL_SCORE = 100
MOST_TESTS = 100_000
ONLINE_JUDGE = "-DONLINE_JUDGE"

Named = Path | str | Source  # a program: a file or a folder, a command, or one that is already located


@dataclass(frozen=True)
class Checker:
    """Names a program that judges an output, and the convention by which it is called."""

    source: Named
    protocol: CheckerProtocol | None = None  # None if no package states it
    call: HomemadeCall | None = None  # for the home-made protocol


@dataclass(frozen=True)
class Interactor:
    """Names a program that talks with the solution, and the convention by which it is called."""

    source: Named
    protocol: InteractorProtocol = InteractorProtocol.TESTLIB


@dataclass(frozen=True)
class Validator:
    """Names a program that says whether an input is legal."""

    source: Named
    valid_exit_code: int = 0


@dataclass(frozen=True)
class GeneratorCall:
    """Holds the generator call that makes an input which the package leaves out."""

    generator: Path
    arguments: tuple[str, ...]
    output_name: str | None = None  # of a generator that writes several tests as files


@dataclass(frozen=True)
class StoredTest:
    """Holds one test of a package: its files, its limits and what it is worth."""

    name: str
    input: Data
    answer: Data | None  # None if it is missing
    limits: Limits = field(default_factory=Limits)
    points: float = 0  # for passing it
    number: int = 1  # as the judge tells it to a checker
    comparison: Comparison | None = None  # in place of the problem's
    checker_arguments: tuple[str, ...] = ()
    validator_arguments: tuple[str, ...] = ()
    recipe: GeneratorCall | None = None  # if set, `input` is still to be made
    # By a validator's name without its ending, in place of `validator_arguments`.
    named_validator_arguments: tuple[tuple[str, tuple[str, ...]], ...] = ()


class Aggregation(StrEnum):
    """Says how the points of its tests make the score of a subtask."""

    SUM = "sum"
    MIN = "min"
    MAX = "max"
    PRODUCT = "product"  # of the shares that its tests earn
    ALL_OR_NOTHING = "all"  # as the minimum, but a partly right test earns nothing


class Dependence(Enum):
    """Says what a subtask asks of the subtasks that it needs."""

    ALL_PASSED = auto()
    SOME_POINTS = auto()  # a partial score is enough
    CAPS_SHARE = auto()  # it earns no larger a share of its points than they did


@dataclass(frozen=True)
class Subtask:
    """Groups tests that are scored together."""

    name: str
    points: float
    tests: tuple[StoredTest, ...]
    aggregation: Aggregation = Aggregation.SUM
    needs: tuple[str, ...] = ()  # subtasks that must pass for this one to score
    stops_at_failure: bool = False  # the tests after a failed one earn nothing
    advisory: bool = False  # its tests run, but have no say in the verdict
    dependence: Dependence = Dependence.ALL_PASSED
    penalty: float = 0  # taken off the total if it fails
    caps: Mapping[str, int] = field(default_factory=dict)  # upper bounds for names in the shape


@dataclass(frozen=True)
class Rules:
    """Says how one judge differs from the others in its builds, verdicts and scores."""

    ranking: tuple[Verdict, ...] = ()  # the last that occurs is the verdict; if empty, the first failure is
    renamed: Mapping[Verdict, Verdict] = field(default_factory=dict)
    missing_output_is_crash: bool = False  # whatever else happened; otherwise it is a wrong answer
    whole_points: bool = False  # partial points are rounded down
    pass_earns_all: bool = False  # whatever score the checker gives with it
    leaves_settled_subtasks: bool = False  # tests that cannot change the score do not count for the verdict
    refuses_points: bool = False  # from a checker, since nothing says what a test is worth
    accepted_score: float | None = None  # replaces the sum when every test passes
    flags: tuple[str, ...] = ()  # added to every build of a solution in C or C++
    cxxflags: tuple[str, ...] = ()  # the judge's standard and optimisation, unless the user states their own
    counts_static_memory: bool = False  # global arrays count in full, even where they are never touched
    ignores_case_of_files: bool = False  # the judge runs on Windows


@dataclass(frozen=True)
class Solution:
    """Names a solution that comes with the problem."""

    name: str  # as shown to the user
    source: Named
    declared: str  # in the package's own word, such as wrong_answer
    expectations: tuple[Expectation, ...]

    def source_in(self, folder: Path) -> Source:
        return located(self.source, folder, self.name)


@dataclass(frozen=True)
class Pace:
    """Stands for a time limit that is a multiple of the time of the slowest of these solutions."""

    solutions: tuple[Path, ...]
    multiplier: float
    resolution_seconds: float = 1


@dataclass(frozen=True)
class Problem:
    """Holds all that a package says about judging a solution."""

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
    noi_name: str = ""  # of a task whose tests are named as at NOI
    is_loose: bool = False  # names alone say which files are its tests
    root: Path | None = None  # the folder that was given, or that its zip was unpacked to
    notes: tuple[str, ...] = ()  # on what the judge would silently drop or ignore
    solutions: tuple[Solution, ...] = ()
    unread: tuple[Path, ...] = ()  # configuration files of an unknown layout, beside loose tests

    @property
    def tests(self) -> list[StoredTest]:
        return [test for subtask in self.subtasks for test in subtask.tests]

    @property
    def full_score(self) -> float:
        if self.rules.accepted_score is not None:
            return self.rules.accepted_score
        return sum(subtask.points for subtask in self.subtasks)

    def with_tests(self, tests: Sequence[StoredTest]) -> Problem:
        """Return the same problem with each test replaced by the one at its position."""
        remaining: Iterator[StoredTest] = iter(tests)
        subtasks = [replace(s, tests=tuple(next(remaining) for _old in s.tests)) for s in self.subtasks]
        return replace(self, subtasks=tuple(subtasks))


def shared_equally(tests: Sequence[StoredTest], points: float = FULL_SCORE) -> tuple[Subtask, ...]:
    """Make one subtask whose tests share the points, for a package that says nothing about scoring."""
    shares = (replace(test, points=points / len(tests), number=k) for k, test in enumerate(tests, 1))
    return (Subtask("", points, tuple(shares)),)


def subtask_of(name: str, points: float, tests: Sequence[StoredTest], way: Aggregation) -> Subtask:
    """Make a subtask whose tests count alike. Each is worth a share in a sum, and else all the points."""
    each = points / max(1, len(tests)) if way is Aggregation.SUM else points
    return Subtask(name, points, tuple(replace(test, points=each) for test in tests), way)


def with_indirect_needs(subtasks: tuple[Subtask, ...]) -> tuple[Subtask, ...]:
    """Return the subtasks, each of which also lists what it needs by way of others."""
    direct = {subtask.name: subtask.needs for subtask in subtasks}

    def needs_of(name: str) -> tuple[str, ...]:
        found = [name]
        for each in found:
            found += [other for other in direct.get(each, ()) if other not in found]
        return tuple(found[1:])

    return tuple(replace(subtask, needs=needs_of(subtask.name)) for subtask in subtasks)


def declared_as(words: Mapping[Source | None, str]) -> list[Solution]:
    """Make a solution of each program that is there, declared with a word such as "accepted"."""
    return [Solution(each.name, each, word, (WORDS[word],)) for each, word in words.items() if each]


def name_of(program: Named) -> str:
    return program if isinstance(program, str) else program.name


def located(program: Named, folder: Path, name: str = "") -> Source:
    """Return the source, folder of sources or command that a problem in this folder names."""
    if isinstance(program, Source):
        return program
    if isinstance(program, str):
        return locate(program, folder)
    if not program.exists():
        message = _("The file {name} is missing.").format(name=name or program.name)
        raise ConfigError(message, _("Add the file, or correct its name."))
    return Source(name or program.name, program)
