"""Defines what an operating system has to offer. Nothing here assumes fork or signals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from duipai.model import Limits


@dataclass(frozen=True)
class Sandbox:
    """Confines a program to the system's folders, a copy of its working folder, and what is named here."""

    bubblewrap: str
    init: Path  # the built sandbox_init.c
    hidden: tuple[Path, ...]  # even if they lie in a folder that is shown
    shown: tuple[Path, ...] = ()  # to read
    copied: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Launch:
    """Holds all that is needed to start a program."""

    command: Sequence[str]
    folder: Path
    streams: tuple[int, int, int]  # the descriptors that become stdin, stdout and stderr
    limits: Limits
    environment: Mapping[str, str] = field(default_factory=dict)  # on top of our own
    inherited: Mapping[int, int] = field(default_factory=dict)  # its descriptor: ours
    resident: bool = False  # it serves many runs, so the CPU limit is not for its whole life
    sandbox: Sandbox | None = None


class Usage(NamedTuple):
    """Holds what a running process tree has used so far."""

    cpu_seconds: float
    memory_bytes: int
    queued_seconds: float = 0  # ready to run with no core free, where the system tells


class Exit(NamedTuple):
    """Says how a process ended, and what its tree used."""

    exit_code: int
    crash: str | None
    cpu_seconds: float
    peak_bytes: int | None


class Process(Protocol):
    """Stands for a program with all that it starts. It dies with us, however we end."""

    def wait(self, seconds: float) -> bool:
        """Tell whether the program itself ended within this time."""

    def usage(self) -> Usage:
        """Return the CPU time so far and the memory now, of the whole tree."""

    def finish(self) -> Exit:
        """End whatever is left of the tree. Call it exactly once."""
