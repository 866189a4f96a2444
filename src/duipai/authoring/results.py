"""Defines what making and exporting tell while they run, and what they return."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from duipai.model import Verdict
from duipai.toolchains.locate import Source
from duipai.workspace.model import Setup


@dataclass(frozen=True)
class Activity:
    """Tells what `make` or `export` is doing now."""

    description: str


OnEvent = Callable[[Setup | Activity], None]


@dataclass(frozen=True)
class MadeTest:
    """Holds one test of a new set, with each program's verdict on it."""

    name: str
    subtask: int
    seed: int | None  # None for a test that the setter wrote
    input_bytes: int
    verdicts: Mapping[str, Verdict]  # by the name of the program
    added_for: str | None = None  # the wrong solution that passed all the tests before it


@dataclass(frozen=True)
class MakeResult:
    """Says which tests `make` wrote, and where."""

    setup: Setup
    folder: Path
    tests: tuple[MadeTest, ...]
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class JudgedProgram:
    """Says how a program did on the finished package."""

    name: str
    verdict: Verdict
    score: float
    source: Source | None = None


@dataclass(frozen=True)
class ExportResult:
    """Says which zip `export` wrote, and how the solutions did on it."""

    path: Path
    target: str
    live: bool
    tests: int
    judged: tuple[JudgedProgram, ...]
    notes: tuple[str, ...] = ()  # what is left to do on the judge, and where it differs
