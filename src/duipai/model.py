"""Defines the values that the layers pass to each other."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from duipai.data import Data
from duipai.i18n import _

MIB = 1 << 20
SEEDS = 1 << 31  # a seed is below this


class Role(StrEnum):
    GENERATOR = "generator"
    REFERENCE = "reference"
    SOLUTION = "solution"
    CHECKER = "checker"
    VALIDATOR = "validator"
    INTERACTOR = "interactor"

    @property
    def word(self) -> str:
        """Return the name of the role as it is shown to the user."""
        return {
            Role.GENERATOR: _("generator"),
            Role.REFERENCE: _("reference"),
            Role.SOLUTION: _("solution"),
            Role.CHECKER: _("checker"),
            Role.VALIDATOR: _("validator"),
            Role.INTERACTOR: _("interactor"),
        }[self]


class Verdict(StrEnum):
    AC = "AC"
    WA = "WA"
    RE = "RE"
    TLE = "TLE"
    MLE = "MLE"
    ILE = "ILE"
    OLE = "OLE"
    CE = "CE"
    UB = "UB"
    SKIPPED = "SKIPPED"
    INTERRUPTED = "INTERRUPTED"  # a search that was stopped before it had found anything


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float = 2.0
    memory_bytes: int = 512 * MIB
    output_bytes: int = 256 * MIB
    stack_bytes: int | None = None  # by default it may take all of the memory
    patience_seconds: float | None = None  # the limit on the wall clock, if not the usual one

    @property
    def wall_seconds(self) -> float:
        # A program stuck reading uses no CPU, so only the wall clock can stop it.
        return self.patience_seconds or 3 * self.cpu_seconds + 1

    def loosened(self) -> Limits:
        """Return the limits for a trusted program, which may be slow but must still end."""
        return Limits(
            max(30.0, 10 * self.cpu_seconds), max(2048 * MIB, 2 * self.memory_bytes), 4 * self.output_bytes
        )


class Limit(StrEnum):
    CPU = "cpu"
    WALL = "wall"
    MEMORY = "memory"
    OUTPUT = "output"


@dataclass(frozen=True)
class FileIO:
    """Names the files that a program reads and writes in place of stdin and stdout."""

    input_name: str | None = None
    output_name: str | None = None
    required: bool = True  # if not, whichever streams and files the program uses are connected
    only_these: bool = False  # if they are not required, the streams will do as well, but no other file


ANY_FILE_IO = FileIO(required=False)


# A search makes these two by the million, and a tuple is the cheapest thing to make.
class Request(NamedTuple):
    """Holds what one run is given. With a seed, the program's clocks and entropy derive from it."""

    input: Data = b""
    seed: int | None = None
    arguments: tuple[str, ...] = ()


class Run(NamedTuple):
    """Holds the facts of one run, with no verdict."""

    output: Data
    errors: bytes = b""  # stderr, with the middle cut out if it is long
    exit_code: int = 0
    cpu_seconds: float = 0
    wall_seconds: float = 0
    peak_bytes: int | None = None  # None where it cannot be measured
    crash: str | None = None  # the signal or exception that ended it, such as SIGSEGV
    exceeded: Limit | None = None
    output_missing: bool = False  # it should have written a file and did not
    # The rest is known only of a fresh process.
    files_written: tuple[str, ...] = ()
    output_file: str | None = None  # the written file that `output` came from, if not from stdout
    input_files: tuple[str, ...] = ()  # the names under which it opened the input
    read_stdin: bool = False  # it took something from stdin, which cannot show if the input is empty

    @property
    def clean(self) -> bool:
        return not (self.exit_code or self.crash or self.exceeded)
