"""Describes a built program."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from duipai.processes.base import Sandbox
from duipai.toolchains.cache import key_of
from duipai.toolchains.reads import stamp_of

INSIDE = Path(__file__).with_name("inside")  # the sources that run inside the user's process
EXECUTABLE_ENDINGS = (".exe", ".com", ".bat", ".cmd")  # on Windows


class Runtime(StrEnum):
    """Says which of our code can run inside a program."""

    NATIVE = "native"
    PYTHON = "python"
    JVM = "jvm"
    OTHER = "other"

    @property
    def start_seconds(self) -> float:
        """Return a generous allowance of CPU time for a program that does nothing."""
        return {Runtime.NATIVE: 0.02, Runtime.PYTHON: 0.2}.get(self, 1.0)


@dataclass(frozen=True)
class Program:
    """Holds a command that can be run, with what its build has shown about it."""

    name: str  # as shown to the user
    command: tuple[str, ...]  # may hold {memory}, {stack} and {seed}
    arguments: tuple[str, ...] = ()  # the user's own; may hold {seed}
    home: Path = Path()  # the user's folder, where the program's data files are
    environment: Mapping[str, str] = field(default_factory=dict)
    runtime: Runtime = Runtime.OTHER  # OTHER: none of our code runs inside it
    key: str | None = None  # differs whenever the build does; None for a command that we cannot see into
    source: Path | None = None
    build_folder: Path | None = None
    preload: Path | None = None  # the library that seeds, connects and serves a native program
    rewindable: bool = False  # all its effects are known to be undoable
    may_defer_flushes: bool = False  # its output is the same if stdout is flushed only at the end
    uses_chance: bool = True  # it may read a clock or draw random numbers
    uses_hashes: bool = False  # its output may depend on the seed of Python's string hashes
    file_names: tuple[str, ...] = ()  # the data files that it mentions
    extra_files: tuple[Path, ...] = ()  # that a package places in its working folder
    files_read: tuple[Path, ...] = ()  # the user's headers, modules and libraries that are part of it
    notes: tuple[str, ...] = ()  # what the user should know about how it was built
    sandbox: Sandbox | None = None  # for code that is not trusted
    # Builds a minimal program in the same way. If that one cannot run either, this one is not to blame.
    build_example: Callable[[], Program] | None = field(default=None, compare=False, repr=False)

    @property
    def follows_seed(self) -> bool:
        """Tell whether the seed, and not the real clock, decides what it draws."""
        return self.runtime is not Runtime.OTHER or not self.uses_chance

    @property
    def results_key(self) -> str | None:
        """Return a key that changes with the program, the modules that it loads and its data files."""
        return self.key and key_of(self.key, [stamp_of(self.home / name) for name in self.file_names])

    def untimed(self) -> Program:
        """Return the program for runs that are trusted and not judged, and so are spared needless work."""
        deferring = {"DUIPAI_DEFER_FLUSH": "1"} if self.may_defer_flushes else {}
        return replace(self, environment={**self.environment, **deferring}, uses_hashes=False)
