"""What the user's old stress-testing loop says about the programs that it runs."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath

from duipai.folders import Folder
from duipai.judging.protocols import CasePart, HomemadeCall
from duipai.toolchains.locate import Source
from duipai.workspace.files import ProgramFile, is_executable
from duipai.workspace.homemade import call_of
from duipai.workspace.names import NameKind, trust_in
from duipai.workspace.scripts.transcript import (
    UNKNOWN,
    Command,
    ScriptFacts,
    TooLongError,
    is_pipe,
    without_pipes,
)

type Loader = Callable[[Path], ProgramFile]

_COMPILER = re.compile(r"(?:.*-)?(?:g\+\+|gcc|clang\+\+|clang|c\+\+|cc|rustc|fpc)(?:-[\d.]+)?")
_INTERPRETER = re.compile(r"(?:python|pypy)[\d.]*|py|java|node|mono|bash|sh")
_PREFIXES = {"time", "timeout", "gtimeout", "gtime", "env", "exec", "nice", "stdbuf", "call", "start", "wine"}
_COMPARERS = {"diff", "cmp", "fc", "comp", "colordiff", "test"}
_COPIERS = {"cat", "type", "tee", "echo", "printf"}
_FILTERS = {"head", "tail", "sort", "awk", "sed", "cut", "grep", "wc"}
_BINARY_SUFFIXES = (".exe", ".out", ".o", ".bin", ".e", ".x", ".run", ".elf")
_JUDGE_KINDS = (NameKind.CHECKER, NameKind.VALIDATOR, NameKind.INTERACTOR)
_TRUST_OF_KIND = {
    NameKind.REFERENCE: 3,
    NameKind.STANDARD: 2,
    NameKind.TRUSTED: 1,
    NameKind.SOLUTION: -1,
    NameKind.SUSPECT: -2,
}


@dataclass(eq=False)
class LoopStep:
    """One run of one of the user's programs."""

    file: ProgramFile | None  # None if it is missing, or is named only when the loop runs
    command: Command
    arguments: list[str] = field(default_factory=list)
    build: list[str] = field(default_factory=list)  # the arguments of its compiler
    given: list[LoopStep | None] = field(default_factory=list)  # whose output each argument is
    opens: list[LoopStep | None] = field(default_factory=list)  # the same for the files that it reads by name
    fed_by: LoopStep | None = None
    typed: str | None = None  # the text on its stdin, if the loop makes that itself
    is_compared: bool = False


@dataclass(frozen=True)
class OldLoop:
    """Says which programs the user's old loop runs, in which roles, and how it calls them."""

    script: ProgramFile
    sources: dict[Path, Source]  # each program, as the loop builds and calls it
    generator: ProgramFile | None = None
    typed: str = ""  # the generator's stdin, with `{seed}` in it
    answerers: tuple[ProgramFile, ...] = ()  # the most trusted comes first
    is_order_sure: bool = False  # something shows that the first of them is the reference
    has_lost_program: bool = False  # it runs a further answerer that cannot be found
    checker: ProgramFile | None = None
    checker_call: HomemadeCall | None = None  # if the checker is not called as testlib's are
    own_judge: str | None = None  # a program that judges the output but cannot be called as a checker
    ignores_spaces: bool = False


def read_loop(script: ProgramFile, load: Loader, suffixes: list[str]) -> OldLoop | None:
    """Return the loop in this file, if it runs the user's programs. Nothing is run here."""
    reader = _Reader(Folder(script.path.parent), load, suffixes)
    transcript = _transcript_of(script)
    for command in transcript.commands:
        reader.follow(command)
    return reader.loop(script, transcript.variables) if reader.steps else None


def _transcript_of(script: ProgramFile) -> ScriptFacts:
    if not (script.is_shell or script.is_batch or script.starts_programs):
        return ScriptFacts("")
    from duipai.workspace.scripts import c, python, shell

    transcript = ScriptFacts(script.text)
    with suppress(TooLongError, RecursionError):
        if script.language:
            (python.read_python if script.is_python else c.read_c)(transcript)
        else:
            (shell.read_batch if script.is_batch else shell.read_shell)(transcript)
    return transcript


@dataclass
class _Reader:
    """Follows the data from command to command."""

    folder: Folder
    load: Loader
    suffixes: list[str]
    steps: list[LoopStep] = field(default_factory=list)
    contents: dict[str, LoopStep | str] = field(default_factory=dict)  # of each file and pipe
    builds: dict[str, list[str]] = field(default_factory=dict)  # by the name of the executable
    filters: dict[LoopStep, str] = field(default_factory=dict)
    ignores_spaces: bool = False

    def __post_init__(self) -> None:
        self._find = cache(self._look_up)

    def follow(self, command: Command) -> None:
        first, *arguments = _without_prefixes(command.words) or [""]
        tool = _bare(first)
        stdin = self.contents.get(_file_name(command.stdin or ""))
        given = [self.contents.get(_file_name(word)) for word in arguments]
        outputs = [content for content in (stdin, *given) if isinstance(content, LoopStep)]
        result: LoopStep | str | None = next(iter(outputs), None)
        is_system = "/" not in first or first.startswith(("/usr/", "/bin/"))
        if _COMPILER.fullmatch(tool) or (UNKNOWN in tool and "-o" in arguments):
            self.builds[_output_of(arguments)] = arguments
        elif is_system and tool in _COMPARERS and len(arguments) > 1:
            self._compare(tool, arguments, outputs)
        elif step := self._step(first, arguments, command):
            step.given = [_step_of(self.contents.get(_file_name(word))) for word in step.arguments]
            step.fed_by, step.typed = _step_of(stdin), stdin if isinstance(stdin, str) else None
            self.steps.append(result := step)
            if step.file:
                step.opens = [_step_of(self.contents.get(name.lower())) for name in step.file.files_read]
                self.contents |= dict.fromkeys(map(_file_name, step.file.files_written), step)
        elif tool in _FILTERS and isinstance(result, LoopStep):
            self.filters[result] = tool
        elif tool in _COPIERS and not result:
            result = " ".join(word for word in arguments if not word.startswith(("-", "%")))
        if result:
            for name in (command.stdout, *(arguments if tool == "tee" else ())):
                self.contents[_file_name(name)] = result

    def loop(self, script: ProgramFile, variables: dict[str, str]) -> OldLoop:
        generator = next(filter(self._generates, self.steps), None)
        steps = [step for step in self.steps if not (generator and _same_program(step, generator))]
        judges = [step for step in steps if _judges(step, steps)]
        answerers = [step for step in steps if step not in judges]
        if len(compared := [step for step in answerers if step.is_compared]) > 1:
            answerers = compared
        checker = next((step for step in judges if _is_called_as_checker(step, answerers)), None)
        own_judges = [
            *(
                step.file.path.name
                for step in judges
                if step.file and step.file.name.kind is not NameKind.VALIDATOR
            ),
            *(self.filters[step] for step in answerers if step in self.filters and step.is_compared),
        ]
        found = {step.file: step for step in reversed(answerers) if step.file}
        trust = {file: _trust(file, step, checker, variables) for file, step in found.items()}
        # For want of evidence: a brute force is usually named after the solution, or is the shorter one.
        ranked = sorted(
            found,
            key=lambda file: (trust[file], _extends_another(file, found), -len(file.text)),
            reverse=True,
        )
        call = None
        if not checker and ranked and (judge := next(filter(_may_check, judges), None)):
            call = self._homemade_call(judge, generator, [found[file] for file in ranked])
            checker = judge if call else None
        sources = {step.file.path: self._source(step.file, step, step is generator)
                   for step in (*found.values(), generator, checker) if step and step.file}  # fmt: skip
        hands_over = script.writes_file or any(step.typed for step in answerers)
        makes_input = not generator and script.language and hands_over and script.varies
        return OldLoop(
            script,
            sources,
            script if makes_input else generator.file if generator else None,
            _with_seed(generator.typed) + "\n" if generator and generator.typed else "",
            tuple(ranked),
            len(ranked) > 1 and trust[ranked[0]] > trust[ranked[1]],
            any(not step.file for step in answerers),
            checker.file if checker else None,
            call,
            None if checker else next(iter(own_judges), None),
            self.ignores_spaces,
        )

    def _homemade_call(
        self, judge: LoopStep, generator: LoopStep | None, answerers: list[LoopStep]
    ) -> HomemadeCall | None:
        """Return how the loop calls its judge, if we can do so too. The most trusted answerer is first."""
        parts = {generator: CasePart.INPUT, answerers[0]: CasePart.ANSWER, answerers[-1]: CasePart.OUTPUT}
        known = {
            name: parts[writer]
            for name, writer in self.contents.items()
            if isinstance(writer, LoopStep) and writer in parts
        }
        shares_a_file = len({step.command.stdout for step in answerers}) < len(answerers)
        is_compared = any(step.is_compared for step in answerers)
        if not judge.file or shares_a_file or is_compared or UNKNOWN in "".join(judge.arguments):
            return None
        arguments = [_file_name(word) if _file_name(word) in known else word for word in judge.arguments]
        return call_of(judge.file, known, arguments, _file_name(judge.command.stdin or ""))

    def _compare(self, tool: str, arguments: list[str], outputs: list[LoopStep]) -> None:
        for step in outputs if len(set(outputs)) > 1 else ():
            step.is_compared = True
        switch = r"(?i)/w" if tool == "fc" else r"-[a-zA-Z]*[bw][a-zA-Z]*|--ignore-(?:all-space|space-change)"
        self.ignores_spaces |= tool in ("fc", "diff") and any(
            re.fullmatch(switch, word) for word in arguments
        )

    def _step(self, first: str, arguments: list[str], command: Command) -> LoopStep | None:
        """Return the run of a user's program, if the command is one."""
        if is_interpreted := bool(_INTERPRETER.fullmatch(_bare(first))):
            words = [word for word in arguments if not word.startswith("-") and word != "."]
            if not words or {"-c", "-m", "-e"} & set(arguments):
                return None
            is_class = _bare(first) == "java" and not self._is_source(words[0])
            first, arguments = words[0] + ".java" * is_class, arguments[arguments.index(words[0]) + 1 :]
        build = [] if is_interpreted else self.builds.get(_bare(first), [])
        written = next((word for word in build if self._is_source(word) and not self._is_grader(word)), first)
        is_tool = first in _COPIERS | _FILTERS | {"make", "rm", "cp", "mv", "del", "copy", "pause"}
        has_streams = command.stdin or not is_pipe(command.stdout)
        path = None if is_tool and (arguments or first in _COPIERS) else self._find(written)
        is_local = is_interpreted or build or re.search(rf"(?i)^\.\.?/|\.exe$|{UNKNOWN}", first)
        if path or (not is_tool and first != UNKNOWN and is_local) or (first == UNKNOWN and has_streams):
            return LoopStep(self.load(path) if path else None, command, arguments, build)
        return None

    def _is_source(self, word: str) -> bool:
        return PurePosixPath(word).suffix.lower() in self.suffixes

    def _is_grader(self, word: str) -> bool:
        path = self.folder.file(word)
        return path is not None and self.load(path).name.kind is NameKind.GRADER

    def _look_up(self, written: str) -> Path | None:
        """Return the source of a program, or else its executable.

        A build folder has its sources beside the loop.
        """
        if UNKNOWN in (name := PurePosixPath(written).name) or name.lower() == "a.out" or not name:
            return None
        for place in [written] if written.startswith("../") else [written, name]:
            stem = place.rpartition(".")[0] if place.lower().endswith(_BINARY_SUFFIXES) else place
            names = [place] if self._is_source(place) else [stem + suffix for suffix in self.suffixes]
            if path := next(filter(None, map(self.folder.file, names)), None):
                return Path(os.path.abspath(path))
        path = self.folder.file(written) or self.folder.file(f"{written}.exe")
        is_own = path and not os.path.isabs(written) and (is_executable(path) or path.suffix == ".sh")
        return Path(os.path.abspath(path)) if path and is_own else None

    def _generates(self, step: LoopStep) -> bool:
        if step.fed_by or any(step.given) or step.is_compared:
            return False
        readers = [other for other in self.steps if other.fed_by is step]
        if not step.file:
            return not step.command.stdin and bool(readers)
        is_named = step.file.name.kind is NameKind.GENERATOR and not step.command.stdin
        return is_named or step.file.makes_inputs or step.file.reads_nothing or len(readers) > 1

    def _source(self, file: ProgramFile, step: LoopStep, is_generator: bool) -> Source:
        arguments = [_with_seed(word) for word in step.arguments] if is_generator else []
        if arguments and not any("{seed}" in word for word in arguments):
            arguments.append("{seed}")  # or it would come first, and push the sizes aside
        arguments = [] if arguments == ["{seed}"] else arguments
        name = Path(os.path.relpath(file.path, self.folder.path)).as_posix()
        others = (self.folder.file(word) for word in step.build if self._is_source(word))
        return Source(
            " ".join([name, *arguments]),
            file.path,
            tuple(arguments),
            linked=tuple(path for path in map(_absolute, filter(None, others)) if path != file.path),
            flags=tuple(self._flags(step.build)) if file.language and file.language.dialect else (),
        )

    def _flags(self, build: list[str]) -> Iterator[str]:
        """Yield the flags that decide what the source means. We choose how it is optimised and checked."""
        for word, following in zip(build, [*build[1:], ""], strict=False):
            flag = word + following if word in ("-D", "-U", "-I") else word
            if UNKNOWN in without_pipes(flag):
                continue
            if flag.startswith("-I"):
                yield f"-I{self.folder.resolve(os.path.expanduser(flag[2:]))}"
            elif flag.startswith(("-D", "-U", "-std=")) and "_GLIBCXX" not in flag:
                yield flag


def _judges(step: LoopStep, steps: list[LoopStep]) -> bool:
    """Tell whether it looks at a test's outcome, instead of answering the test."""
    if step.is_compared:
        return False
    if any(source in steps for source in (step.fed_by, *step.given, *step.opens)):
        return True
    kind = step.file.name.kind if step.file else None
    keeps_output = step.command.label or not is_pipe(step.command.stdout)
    return kind in _JUDGE_KINDS and not (kind is NameKind.CHECKER and step.command.stdin and keeps_output)


def _may_check(judge: LoopStep) -> bool:
    return judge.file is not None and judge.file.name.kind is not NameKind.VALIDATOR


def _is_called_as_checker(step: LoopStep, answerers: list[LoopStep]) -> bool:
    """Tell whether its arguments are the input, the output and perhaps the answer."""
    if not step.file or step.file.testlib_role:
        return step.file is not None and step.file.testlib_role == NameKind.CHECKER.value
    if len(step.given) < 2 or step.given[0] in answerers or step.command.stdin:
        return False
    output = step.given[1]
    return not (output and output.file and output.file.name.kind is NameKind.REFERENCE)


def _trust(
    file: ProgramFile, step: LoopStep, checker: LoopStep | None, variables: dict[str, str]
) -> tuple[bool, int, int]:
    """Return how far the loop treats the program as the reference, by each of the names that it has there."""
    is_checked = checker is not None and checker.given[1:2] == [step]
    aliases = [
        name for name, value in variables.items() if PurePosixPath(value.strip(" '")).stem == file.path.stem
    ]
    label = " ".join(
        [file.path.stem, step.command.words[0], step.command.stdout, step.command.label, *aliases]
    )
    return not is_checked, _TRUST_OF_KIND.get(file.name.kind or NameKind.BYSTANDER, 0), trust_in(label)


def _extends_another(file: ProgramFile, others: dict[ProgramFile, LoopStep]) -> bool:
    return any(other is not file and other.path.stem.lower() in file.path.stem.lower() for other in others)


def _same_program(one: LoopStep, other: LoopStep) -> bool:
    return one is other or (one.file is not None and one.file == other.file)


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


def _file_name(written: str) -> str:
    return written.removeprefix("./").lower()


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))


def _step_of(content: LoopStep | str | None) -> LoopStep | None:
    return content if isinstance(content, LoopStep) else None


def _with_seed(word: str) -> str:
    return re.sub(f"{UNKNOWN}+", "{seed}", without_pipes(word))
