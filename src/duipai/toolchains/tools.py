"""Finds compilers and interpreters, learns what they can do, and runs them within limits."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from threading import Event, Lock
from typing import NamedTuple

from duipai.errors import CompileError, ConfigError, DuipaiError
from duipai.i18n import _, in_a_list
from duipai.model import MIB, Limit, Limits
from duipai.narrow import narrow_path
from duipai.processes.base import Launch, Sandbox
from duipai.processes.supervise import run_to_end
from duipai.text import decode
from duipai.toolchains.cache import cached, key_of
from duipai.toolchains.eviction import EntryKind
from duipai.toolchains.reads import stamp_of

_LIMITS = Limits(cpu_seconds=120, memory_bytes=4096 * MIB, output_bytes=1024 * MIB)
_MOST_OUTPUT_BYTES, _MOST_MESSAGE_BYTES = 16 * MIB, 64 << 10
INCLUDE_PATHS = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")
_SEARCH_PATHS = (*INCLUDE_PATHS, "LIBRARY_PATH", "SDKROOT")
_EMPTY_PROGRAM = "int main() { return 0; }"

_asking = Lock()


class ToolResult(NamedTuple):
    """Says how a tool ended, and what it printed on stdout and stderr."""

    succeeded: bool
    output: bytes

    @property
    def messages(self) -> str:
        """Return the output as text.

        A compiler speaks in the system's code page, and quotes sources as saved.
        """
        return "".join(map(decode, self.output[:_MOST_MESSAGE_BYTES].splitlines(keepends=True)))


@dataclass(frozen=True)
class Tool:
    """Stands for a compiler or an interpreter. Setting `stop` interrupts whatever it is doing for us."""

    path: str
    stop: Event | None = None

    @property
    def identity(self) -> str:
        """Return a value that changes when the tool is upgraded or replaced, without running it."""
        real_path = os.path.realpath(self.path)
        return key_of(self.path, real_path, stamp_of(real_path), search_paths(_SEARCH_PATHS))

    @property
    def is_clang(self) -> bool:
        """Tell whether this compiler is Clang, which is what macOS calls g++."""
        return "clang version" in self._description

    @property
    def system_folders(self) -> list[str]:
        """Return the folders that hold this C or C++ compiler's own headers."""
        listed = map(os.path.abspath, re.findall(r"(?m)^ (\S[^\r\n]*)", self._description))
        users = folders_on(INCLUDE_PATHS)
        return [folder for folder in listed if folder not in users and os.path.isdir(folder)]

    def run(self, arguments: Sequence[str], folder: Path) -> ToolResult:
        return run_tool([self.path, *arguments], folder, self.stop)

    def made_once(self, kind: EntryKind, depends_on: object, make: Callable[[Path], object]) -> Path:
        """Return the cache entry that `make` fills the first time that this tool is asked for it."""
        return cached(kind, key_of(kind, self.identity, depends_on), make, self.stop)

    def accepts(self, flags: Sequence[str], dialect: str, code: str = _EMPTY_PROGRAM) -> bool:
        """Tell whether this C or C++ compiler builds the code with these flags. The answer is cached."""

        def build(draft: Path, flags: Sequence[str], code: str) -> ToolResult:
            (draft / "probe").write_text(code, encoding="utf-8")
            return self.run([*flags, "-x", dialect, "probe", "-o", "probe.exe"], draft)

        def probe(draft: Path) -> None:
            if build(draft, flags, code).succeeded:
                (draft / "accepted").touch()
            # A compiler that refuses everything, as on a full disk, has given no answer worth keeping.
            elif not (result := build(draft, ["-c"], _EMPTY_PROGRAM)).succeeded:
                raise self.broken(result)
            (draft / "probe.exe").unlink(missing_ok=True)

        return (self.made_once("probes", (flags, dialect, code), probe) / "accepted").exists()

    def broken(self, result: ToolResult) -> DuipaiError:
        """Return the error for a failure that no source of the user's is to blame for."""
        return DuipaiError(
            _("{tool} cannot build even a minimal program.").format(tool=self.path),
            _("Check its flags, and that it works in this terminal. `duipai doctor` tests it."),
            result.messages.strip()[:1000],
        )

    @cached_property
    def _description(self) -> str:
        """Return what a C or C++ compiler says of its version and of where it looks for headers."""

        def ask(draft: Path) -> None:
            (draft / "empty").touch()
            results = [self.run(["-v", "-E", "-x", dialect, "empty"], draft) for dialect in ("c", "c++")]
            if not any(result.succeeded for result in results):
                raise self.broken(results[0])
            (draft / "said").write_text("\n".join(result.messages for result in results), encoding="utf-8")

        return (self.made_once("probes", "description", ask) / "said").read_text(encoding="utf-8")


def folders_on(variables: Sequence[str]) -> list[str]:
    """Return the folders that these environment variables list, as whole paths."""
    values = filter(None, map(os.environ.get, variables))
    return [os.path.abspath(folder) for value in values for folder in value.split(os.pathsep)]


def search_paths(variables: Sequence[str]) -> dict[str, str]:
    """Return these variables with whole paths, since tools and programs run in folders of their own."""
    return {name: os.pathsep.join(folders) for name in variables if (folders := folders_on([name]))}


def find_tool(candidates: Sequence[str], stop: Event | None = None) -> Tool | None:
    """Return the first of these programs that is installed."""
    tools = (Tool(os.path.abspath(path), stop) for path in _matches(candidates) if path)
    return next((tool for tool in tools if not _is_store_stub(tool)), None)


def require_tool(candidates: Sequence[str], stop: Event | None) -> Tool:
    if tool := find_tool(candidates, stop):
        return tool
    names = in_a_list(dict.fromkeys(Path(name).name for name in candidates))
    raise ConfigError(
        _("No compiler or interpreter was found; looked for: {names}.").format(names=names),
        _("Install one and put it on PATH, or name it with --compiler, --python or in duipai.toml."),
    )


def python_behind(path: str) -> str:
    """Return the interpreter that a stand-in starts, such as pyenv's shim or a virtual environment's link."""
    with _asking:  # or each of the programs that are built side by side would ask
        return _ask_python(path, Path.cwd())


@cache
def _ask_python(path: str, folder: Path) -> str:
    asked = run_tool([path, "-Ic", "import os, sys; os.write(1, os.fsencode(sys.executable))"], folder, None)
    return answer if os.path.isfile(answer := os.fsdecode(asked.output)) else path


def _matches(candidates: Sequence[str]) -> Iterator[str | None]:
    if sys.platform == "win32":
        from duipai.toolchains.installs import executables

        return executables(candidates)
    return map(shutil.which, candidates)


def _is_store_stub(tool: Tool) -> bool:
    """Tell whether this is the python.exe that comes with Windows, and only advertises the Store."""
    path = Path(tool.path)
    return path.parent.name.lower() == "windowsapps" and not tool.run(["--version"], Path.cwd()).succeeded


def _environment(command: Sequence[str], folder: Path) -> dict[str, str]:
    # A compiler that is killed leaves its temporary files behind.
    variables = {"TMPDIR": narrow_path(str(folder)), **search_paths(_SEARCH_PATHS)}
    if sys.platform == "win32":
        # The parts of a compiler find each other and their DLLs through PATH.
        search = [os.path.dirname(command[0]), os.environ.get("PATH", "")]
        variables |= {"TMP": variables["TMPDIR"], "PATH": os.pathsep.join(search)}
    return variables


def run_tool(
    command: Sequence[str],
    folder: Path,
    stop: Event | None,
    sandbox: Sandbox | None = None,
    limits: Limits = _LIMITS,
) -> ToolResult:
    """Run a command in a folder, and return all that it printed. Raises CompileError if it passes a limit."""
    with open(os.devnull, "rb") as nothing, tempfile.TemporaryFile() as log:
        streams = (nothing.fileno(), log.fileno(), log.fileno())
        words = list(map(narrow_path, command))
        launch = Launch(words, folder, streams, limits, _environment(command, folder), sandbox=sandbox)
        ending, _wall_seconds, exceeded = run_to_end(launch, stop)
        log.seek(0)
        output = log.read(_MOST_OUTPUT_BYTES)
    if exceeded:
        limit = {Limit.MEMORY: _("memory limit"), Limit.OUTPUT: _("output limit")}.get(
            exceeded, _("time limit")
        )
        raise CompileError(
            _("{tool} was stopped: it passed its {limit}.").format(tool=command[0], limit=limit),
            _("Look for a huge initialised array or an endless template or #include."),
            decode(output[:1000]),
        )
    return ToolResult(not (ending.exit_code or ending.crash), output)
