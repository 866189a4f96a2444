"""Follows the data through a script's commands: which of the user's programs run, and what each is given."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath

from duipai.folders import Folder
from duipai.workspace.files import ProgramFile, is_executable
from duipai.workspace.names import NameKind
from duipai.workspace.scripts.facts import UNKNOWN, Command, ScriptFacts, TooLongError, is_pipe

type Loader = Callable[[Path], ProgramFile]

_COMPILER = re.compile(r"(?:.*-)?(?:g\+\+|gcc|clang\+\+|clang|c\+\+|cc|rustc|fpc)(?:-[\d.]+)?")
_INTERPRETER = re.compile(r"(?:python|pypy)[\d.]*|py|java|node|mono|bash|sh")
_PREFIXES = {"time", "timeout", "gtimeout", "gtime", "env", "exec", "nice", "stdbuf", "call", "start", "wine"}
_COMPARERS = {"diff", "cmp", "fc", "comp", "colordiff", "test"}
_COPIERS = {"cat", "type", "tee", "echo", "printf"}
_FILTERS = {"head", "tail", "sort", "awk", "sed", "cut", "grep", "wc"}
_TOOLS = _COPIERS | _FILTERS | {"make", "rm", "cp", "mv", "del", "copy", "pause"}
_BINARY_SUFFIXES = (".exe", ".out", ".o", ".bin", ".e", ".x", ".run", ".elf")
_IGNORES_SPACES = {"fc": r"(?i)/w", "diff": r"-[a-zA-Z]*[bw][a-zA-Z]*|--ignore-(?:all-space|space-change)"}


@dataclass(eq=False)
class LoopStep:
    """One run of one of the user's programs."""

    file: ProgramFile | None  # None if it is missing, or is named only when the loop runs
    command: Command
    arguments: list[str]
    build: list[str]  # the arguments of its compiler
    fed_by: LoopStep | None = None  # the step whose output is on its stdin
    given: list[LoopStep | None] = field(default_factory=list)  # the same for each argument
    opens: list[LoopStep | None] = field(default_factory=list)  # and for each file that it reads by name
    typed: str | None = None  # the text on its stdin, if the loop makes that itself
    filter: str | None = None  # a tool such as `sort`, through which its output passes to the comparison
    is_compared: bool = False

    @property
    def kind(self) -> NameKind | None:
        return self.file.name.kind if self.file else None


class DataFlow:
    """Holds the runs of the user's programs in one script, and what each file and pipe holds after them."""

    def __init__(self, script: ProgramFile, load: Loader, suffixes: Sequence[str]) -> None:
        self.folder, self._load, self._suffixes = Folder(script.path.parent), load, suffixes
        self.steps: list[LoopStep] = []
        self.contents: dict[str, LoopStep | str] = {}  # a step's output or a text, by `file_key`
        self.ignores_spaces = False
        self._builds: dict[str, list[str]] = {}  # the compiler's arguments, by the name of the executable
        self._filters: dict[str, tuple[LoopStep, str]] = {}  # whose output each file holds, and through what
        self._find = cache(self._look_up)
        facts = _facts_of(script)
        self.variables = facts.variables
        for command in facts.commands:
            self._follow(command)

    def is_source(self, word: str) -> bool:
        return PurePosixPath(word).suffix.lower() in self._suffixes

    def _follow(self, command: Command) -> None:
        first, *arguments = _without_prefixes(command.words) or [""]
        tool, stdin = _bare(first), self.contents.get(file_key(command.stdin or ""))
        read = filter(None, map(self._writer_of, [command.stdin or "", *arguments]))
        result: LoopStep | str | None = next(read, None)
        is_system = "/" not in first or first.startswith(("/usr/", "/bin/"))
        if _COMPILER.fullmatch(tool) or (UNKNOWN in tool and "-o" in arguments):
            self._builds[_output_of(arguments)] = arguments
        elif is_system and tool in _COMPARERS and len(arguments) > 1:
            self._compare(tool, [command.stdin or "", *arguments])
        elif step := self._step(first, arguments, command):
            step.typed = stdin if isinstance(stdin, str) else None
            self._add(result := step)
        elif tool in _FILTERS and isinstance(result, LoopStep):
            self._filters[file_key(command.stdout)] = result, tool
        elif tool in _COPIERS and not result:
            result = " ".join(word for word in arguments if not word.startswith(("-", "%")))
        if result:
            for name in (command.stdout, *(arguments if tool == "tee" else ())):
                self.contents[file_key(name)] = result

    def _add(self, step: LoopStep) -> None:
        step.fed_by = self._writer_of(step.command.stdin or "")
        step.given = list(map(self._writer_of, step.arguments))
        if step.file:
            step.opens = list(map(self._writer_of, step.file.files_read))
            self.contents |= dict.fromkeys(map(file_key, step.file.files_written), step)
        self.steps.append(step)

    def _writer_of(self, name: str) -> LoopStep | None:
        content = self.contents.get(file_key(name))
        return content if isinstance(content, LoopStep) else None

    def _compare(self, tool: str, words: list[str]) -> None:
        def naming(name: str) -> LoopStep | None:
            """A program may open a file in a way that we do not know, but it has to spell the name."""
            quoted = rf"""(?i)["']{re.escape(name)}["']"""
            steps = (step for step in self.steps if "." in name and step.file and step.file.shows(quoted))
            return next(steps, None)

        compared = {step for word in words if (step := self._writer_of(word) or naming(file_key(word)))}
        for step in compared if len(compared) > 1 else ():
            step.is_compared = True
        for step, name in filter(None, map(self._filters.get, map(file_key, words))):
            step.filter = name
        if switch := _IGNORES_SPACES.get(tool):
            self.ignores_spaces |= any(re.fullmatch(switch, word) for word in words)

    def _step(self, first: str, arguments: list[str], command: Command) -> LoopStep | None:
        """Return the run of a user's program, if the command is one."""
        if is_interpreted := bool(_INTERPRETER.fullmatch(_bare(first))):
            words = [word for word in arguments if not word.startswith("-") and word != "."]
            if not words or {"-c", "-m", "-e"} & set(arguments):
                return None
            is_class = _bare(first) == "java" and not self.is_source(words[0])
            first, arguments = words[0] + ".java" * is_class, arguments[arguments.index(words[0]) + 1 :]
        build = [] if is_interpreted else self._builds.get(_bare(first), [])
        written = next((word for word in build if self.is_source(word) and not self._is_grader(word)), first)
        is_tool = first in _TOOLS
        has_streams = command.stdin or not is_pipe(command.stdout)
        path = None if is_tool and (arguments or first in _COPIERS) else self._find(written)
        is_local = is_interpreted or build or re.search(rf"(?i)^\.\.?/|\.exe$|{UNKNOWN}", first)
        if path or (has_streams if first == UNKNOWN else is_local and not is_tool):
            return LoopStep(self._load(path) if path else None, command, arguments, build)
        return None

    def _is_grader(self, word: str) -> bool:
        path = self.folder.file(word)
        return path is not None and self._load(path).name.kind is NameKind.GRADER

    def _look_up(self, written: str) -> Path | None:
        """Return the source of a program, or else its executable. That of `build/a` may be `./a.cpp`."""
        if UNKNOWN in (name := PurePosixPath(written).name) or name.lower() == "a.out" or not name:
            return None
        for place in [written] if written.startswith("../") else [written, name]:
            stem = place.rpartition(".")[0] if place.lower().endswith(_BINARY_SUFFIXES) else place
            names = [place] if self.is_source(place) else [stem + suffix for suffix in self._suffixes]
            if path := next(filter(None, map(self.folder.file, names)), None):
                return Path(os.path.abspath(path))
        path = self.folder.file(written) or self.folder.file(f"{written}.exe")
        is_own = path and not os.path.isabs(written) and (is_executable(path) or path.suffix == ".sh")
        return Path(os.path.abspath(path)) if path and is_own else None


def file_key(written: str) -> str:
    """Return one spelling for all the ways in which a script may name a file."""
    return written.removeprefix("./").lower()


def _facts_of(script: ProgramFile) -> ScriptFacts:
    if not (script.is_shell or script.is_windows_script or script.starts_programs):
        return ScriptFacts("")
    from duipai.workspace.scripts import c, python, shell

    facts = ScriptFacts(script.text)
    with suppress(TooLongError, RecursionError):
        if script.language:
            (python.read_python if script.is_python else c.read_c)(facts)
        elif script.path.suffix.lower() == ".ps1":
            from duipai.workspace.scripts.powershell import read_powershell

            read_powershell(facts)
        else:
            (shell.read_batch if script.is_windows_script else shell.read_shell)(facts)
    return facts


def _without_prefixes(words: list[str]) -> list[str]:
    """Return the command that `time`, `timeout 2s` and their like would run."""
    while words and _bare(words[0]) in _PREFIXES and not words[0].startswith("."):
        words = words[1:]
        while words and re.fullmatch(rf"-.*|/[a-z]+|[\d.{UNKNOWN}]+[sm]?|\w+=.*|.*%.*|", words[0]):
            words = words[1:]
    return words


def _output_of(build: list[str]) -> str:
    joined = [word[2:] for word in build if word.startswith("-o") and word != "-o"]
    return _bare(build[build.index("-o") + 1] if "-o" in build[:-1] else next(iter(joined), "a.out"))


def _bare(program: str) -> str:
    """Return the name by which a program is known, wherever it lies and whatever the system."""
    return PurePosixPath(program).name.lower().removesuffix(".exe")
