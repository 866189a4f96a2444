"""The values that an audit returns: findings, and how much was checked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from duipai.i18n import _, in_a_row
from duipai.model import Request, Role
from duipai.text import decode


class FindingKind(StrEnum):
    UNDEFINED = "undefined-behaviour"
    CRASH = "crash"  # a failed assertion, an exception or a stack overflow
    SUSPECT = "suspect"  # the compiler warns of it
    STATE_NOT_RESET = "state-not-reset"
    NEVER_RAN = "never-ran"
    SAME_ANSWERS = "same-answers"


class Check(StrEnum):
    """A family of faults that a checked build can notice."""

    MEMORY = "memory"
    ARITHMETIC = "arithmetic"  # with the indices of plain arrays
    LIBRARY = "library"
    UNINITIALISED = "uninitialised"
    LINES = "lines"


class SourcePlace(NamedTuple):
    path: Path
    line: int | None = None


@dataclass(frozen=True)
class Finding:
    """Describes one fault of a program or blind spot of its tests, with the line if it is known."""

    kind: FindingKind
    role: Role
    file: str
    message: str
    line: int | None = None
    code: str = ""  # the text of that line
    request: Request | None = None  # the test that shows it, unless that is the failure's own
    saved: Path | None = None  # where that test's input was saved
    wraps_around: bool = False  # it is only an integer that overflows, as hashes do on purpose
    folder: Path | None = None  # in which the file lies

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def text(self) -> str:
        """The finding as the evidence of an error."""
        return f"{self.place}  {self.message}\n  {self.code}".strip()


@dataclass(frozen=True)
class Effort:
    """How much of one program's work was audited."""

    role: Role
    inputs: int
    checks: tuple[Check, ...]


@dataclass(frozen=True)
class AuditResult:
    """Holds what an audit found, and how much of each program it checked."""

    findings: tuple[Finding, ...] = ()
    efforts: tuple[Effort, ...] = ()
    notes: tuple[str, ...] = ()  # why a program was not audited


def up_to_source(calls: Sequence[SourcePlace], source: Path) -> list[SourcePlace]:
    """Cut a stack of calls, innermost first, after the first that lies in the program's own source."""
    last = next((at for at, call in enumerate(calls) if call.path == source), 0)
    return list(calls[: last + 1]) or [SourcePlace(source)]


def finding_at(calls: Sequence[SourcePlace], kind: FindingKind, role: Role, message: str) -> Finding:
    """Make a finding at the last of these places. If the first is another, as in a library, name it too."""
    inside, place = calls[0], calls[-1]
    if inside != place:
        message = in_a_row(message, _("(inside {place})").format(place=f"{inside.path.name}:{inside.line}"))
    code = source_lines(place.path).get(place.line, "") if place.line else ""
    return Finding(kind, role, place.path.name, message, place.line, code, folder=place.path.parent)


def source_lines(path: Path) -> dict[int, str]:
    """Return a file's lines by number, or none if an editor has moved it away meanwhile."""
    text = decode(path.read_bytes()) if path.is_file() else ""
    return dict(enumerate(map(str.strip, re.split(r"\r\n|\r|\n", text)), 1))
