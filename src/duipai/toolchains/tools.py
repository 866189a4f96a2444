"""Compilers and interpreters: find one, tell it from another, and run it within bounds."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import NamedTuple

from duipai.errors import CompileError
from duipai.i18n import _
from duipai.model import MIB, Limit, Limits
from duipai.narrow import narrow_path
from duipai.processes.base import Launch, Sandbox
from duipai.processes.supervise import run_to_end
from duipai.text import decode
from duipai.toolchains.cache import draft_entry, find_sealed, key_of, making_alone, publish, sealed

_LIMITS = Limits(cpu_seconds=120, memory_bytes=4096 * MIB, output_bytes=1024 * MIB)
_MOST_MESSAGE_BYTES = 64 << 10
_SEARCH_PATHS = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "SDKROOT")


class ToolResult(NamedTuple):
    succeeded: bool
    output: bytes

    @property
    def messages(self) -> str:
        """A compiler speaks in the system's code page, and quotes the source as it was saved."""
        return decode(self.output)


@dataclass(frozen=True)
class Tool:
    path: str
    stop: Event | None = None

    @property
    def identity(self) -> str:
        """Changes when the tool is upgraded or replaced, and costs no process to learn."""
        file = os.stat(self.path)
        search_paths = [os.environ.get(name) for name in _SEARCH_PATHS]
        return key_of(self.path, os.path.realpath(self.path), file.st_size, file.st_mtime_ns, search_paths)

    def run(self, arguments: Sequence[str], folder: Path) -> ToolResult:
        return run_tool([self.path, *arguments], folder, self.stop)

    def made_once(self, kind: str, depends_on: object, make: Callable[[Path], object]) -> Path:
        """The cache entry that `make` fills the first time that this tool is asked for it."""
        key = key_of(kind, self.identity, depends_on)
        if entry := find_sealed(kind, key):
            return entry
        with draft_entry(kind) as draft, making_alone(key, self.stop):
            if entry := find_sealed(kind, key):
                return entry
            make(draft)
            return publish(sealed(draft), key)

    def accepts(self, flags: Sequence[str], dialect: str, code: str = "int main() { return 0; }") -> bool:
        """Whether this C or C++ compiler builds the code with these flags. The answer is cached."""

        def probe(draft: Path) -> None:
            (draft / "probe").write_text(code, encoding="utf-8")
            if self.run([*flags, "-x", dialect, "probe", "-o", "probe.exe"], draft).succeeded:
                (draft / "accepted").touch()

        return (self.made_once("probes", (flags, dialect, code), probe) / "accepted").exists()


def find_tool(candidates: Sequence[str], stop: Event | None = None) -> Tool | None:
    tools = (Tool(os.path.abspath(path), stop) for path in _matches(candidates) if path)
    return next((tool for tool in tools if not _is_store_stub(tool)), None)


def _matches(candidates: Sequence[str]) -> Iterator[str | None]:
    if sys.platform == "win32":
        from duipai.toolchains.installs import executables

        return executables(candidates)
    return map(shutil.which, candidates)


def _is_store_stub(tool: Tool) -> bool:
    """Windows comes with a python.exe that only advertises the Store, where the Store's own would be."""
    path = Path(tool.path)
    return path.parent.name.lower() == "windowsapps" and not tool.run(["--version"], Path.cwd()).succeeded


def _environment(command: Sequence[str], folder: Path) -> dict[str, str]:
    # A compiler that is killed leaves its temporary files behind.
    variables = {"TMPDIR": narrow_path(str(folder))}
    if sys.platform == "win32":
        # The parts of a compiler find each other and their DLLs through PATH.
        search = [os.path.dirname(command[0]), os.environ.get("PATH", "")]
        variables |= {"TMP": variables["TMPDIR"], "PATH": os.pathsep.join(search)}
    return variables


def run_tool(
    command: Sequence[str], folder: Path, stop: Event | None, sandbox: Sandbox | None = None
) -> ToolResult:
    with open(os.devnull, "rb") as nothing, tempfile.TemporaryFile() as log:
        streams = (nothing.fileno(), log.fileno(), log.fileno())
        words = list(map(narrow_path, command))
        launch = Launch(words, folder, streams, _LIMITS, _environment(command, folder), sandbox=sandbox)
        ending, _wall_seconds, exceeded = run_to_end(launch, stop)
        log.seek(0)
        output = log.read(_MOST_MESSAGE_BYTES)
    if exceeded:
        limit = {Limit.MEMORY: _("memory limit"), Limit.OUTPUT: _("output limit")}.get(
            exceeded, _("time limit")
        )
        raise CompileError(
            _("{tool} was stopped: it passed its {limit}.").format(tool=command[0], limit=limit),
            _("Look for a huge initialised array or an endless template or #include."),
            decode(output)[:1000],
        )
    return ToolResult(not (ending.exit_code or ending.crash), output)
