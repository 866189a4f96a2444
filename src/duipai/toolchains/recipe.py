"""Builds one source into a program, through the cache, as its entry in the table of languages says."""

import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import Self

from duipai.errors import CompileError, ConfigError, DuipaiError
from duipai.i18n import _
from duipai.narrow import narrow_name
from duipai.processes.base import Sandbox
from duipai.text import decode
from duipai.toolchains import native, sources
from duipai.toolchains.cache import cache_root, cached, draft_entry, key_of, reads_of
from duipai.toolchains.confine import with_toolchain
from duipai.toolchains.diagnostics import compile_error, errors_in, punctuation_hint
from duipai.toolchains.flags import states
from duipai.toolchains.graders import grader_among, module_name
from duipai.toolchains.languages import Language, fill
from duipai.toolchains.link import Linking
from duipai.toolchains.locate import Source
from duipai.toolchains.program import INSIDE, Program, Runtime
from duipai.toolchains.reads import Reads, RunLog, listed_by_compiler, own_reads
from duipai.toolchains.tools import Tool, ToolResult, require_tool, run_tool, search_paths

EXECUTABLE = "program.exe" if os.name == "nt" else "program"
_ASKS_FOR_STANDARD = r"__cplusplus|__cpp_|__STDC_VERSION__"
_ENTRY_VERSION = 7


@dataclass(frozen=True)
class Facts:
    """Says what a build learned about its program. It is kept in the cache entry."""

    start_name: str  # the copy that the program starts from
    main: str
    runtime: str
    rewindable: bool
    uses_chance: bool
    file_names: list[str]
    may_defer_flushes: bool
    uses_hashes: bool


@dataclass(frozen=True)
class Recipe:
    """Holds all that goes into one build."""

    source: Source
    content: bytes  # read once, so that the key and the build agree even if the user saves meanwhile
    language: Language
    tool: Tool
    flags: Sequence[str]
    c_compilers: Sequence[str]  # for the library that is preloaded into a native program
    include_folders: Sequence[Path] = ()
    sandbox: Sandbox | None = None  # in which the compiler and the program run

    def build(self) -> Program:
        """Return the program. A faulty source raises CompileError, and a faulty tool DuipaiError."""
        entry = cached("builds", self._key(), self._make, self.tool.stop)
        facts = Facts(**json.loads((entry / "facts.json").read_bytes()))
        values = self._placeholders(entry, facts.start_name, facts.main)
        command = fill(self.language.run, values, flags=self.flags)
        if not os.path.isabs(command[0]):
            beside_tool = os.path.join(os.path.dirname(self.tool.path), command[0])
            command[0] = require_tool([beside_tool, command[0]], self.tool.stop).path
        program = Program(
            self.source.name,
            tuple(command),
            self.source.arguments,
            self.path.parent,
            self.language.environment,
            Runtime(facts.runtime),
            key=key_of(entry.name, self.language.run, self.source.arguments),
            source=self.path,
            build_folder=entry,
            rewindable=facts.rewindable,
            may_defer_flushes=facts.may_defer_flushes,
            uses_chance=facts.uses_chance,
            uses_hashes=facts.uses_hashes,
            file_names=tuple(facts.file_names),
            files_read=(*self._imports, *self.source.linked, *reads_of(entry).own_files),
            notes=self._notes(),
            sandbox=self.sandbox and with_toolchain(self.sandbox, command, [entry]),
        )
        if program.runtime is Runtime.PYTHON and not self.sandbox:
            return _with_run_log(program, entry)
        return with_preload(program, self.c_compilers, self.tool.stop)

    def example_builder(self) -> Callable[[], Program] | None:
        """Return a function that builds the language's example in the same way. It can be pickled."""
        return replace(self._example(), tool=Tool(self.tool.path)).build if self.language.example else None

    @property
    def path(self) -> Path:
        return self.source.path

    # What goes into the build

    def _key(self) -> str:
        """Return the key of all that is known before the build. The files that it reads are added later."""
        texts = {str(path.relative_to(self.path.parent)): text for path, text in self._imports.items()}
        # A build that reads nothing beside its copies is the same in every folder.
        in_place = not self.sandbox and {"{in_place}", "{original}"} & set(self.language.build)
        place = (self.path.name, bool(in_place) and self.path.parent, bool(self.sandbox))
        manner = (self.language, self.tool.identity, self.flags, self._host)
        return key_of(_ENTRY_VERSION, self.content, texts, self._linked, place, manner)

    @cached_property
    def _imports(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in sources.local_imports(self.path, self.language)}

    @cached_property
    def _linked(self) -> dict[str, bytes]:
        return {narrow_name(path.name): path.read_bytes() for path in self.source.linked}

    @cached_property
    def _text(self) -> str:
        return decode(self.content)

    @cached_property
    def _host(self) -> Path | None:
        """Return the folder of our classes for the program's process, in a language that compiles them."""
        if not self.language.host:
            return None
        command = fill(self.language.host, {"tool": self.tool.path, "inside": str(INSIDE)})

        def make(draft: Path) -> None:
            if not (result := run_tool(command, draft, self.tool.stop)).succeeded:
                raise self.tool.broken(result)

        contents = [Path(word).read_bytes() for word in command[1:] if os.path.isfile(word)]
        return self.tool.made_once("hosts", contents, make)

    @cached_property
    def _linked_texts(self) -> dict[str, str]:
        return {name: decode(content) for name, content in self._linked.items()}

    @cached_property
    def _copy_name(self) -> str:
        """Return the name to build the source under: its public class's, or what a grader imports."""
        if self.language.runtime == Runtime.JVM:
            stem = sources.java_classes(self._text)[0] or self.path.stem
        else:
            stem = module_name(self.path, self._text, self._linked_texts, self.language)
        return narrow_name(stem).lstrip("-") + self.path.suffix.lower()

    @cached_property
    def _start(self) -> tuple[str, str]:
        """Return the copy that the program starts from, and Java's main class."""
        grader = grader_among(self._linked_texts, self._text, self.language)
        text = self._linked_texts[grader] if grader else self._text
        main = sources.java_classes(text)[1] if self.language.runtime == Runtime.JVM else None
        return grader or self._copy_name, main or self.path.stem

    def _placeholders(self, folder: Path, start_name: str, main: str) -> dict[str, str]:
        originals = {narrow_name(path.name): path for path in self.source.linked}
        return {
            "tool": self.tool.path,
            "source": str(folder / start_name),
            "in_place": str(folder / start_name),
            "original": str(originals.get(start_name, self.path)),
            "program": str(folder / EXECUTABLE),
            "folder": str(folder),
            "main": main,
            "inside": str(INSIDE),
            "host": str(self._host),
            "separator": os.pathsep,
        }

    def _example(self, *flags: str) -> Self:
        path = cache_root() / f"duipai_example{self.language.suffixes[0]}"
        source, content = Source(path.name, path), self.language.example.encode()
        return replace(self, source=source, content=content, flags=[*flags, *self.flags], include_folders=())

    # The build

    def _make(self, draft: Path) -> Reads:
        if not (result := self._compile_as_some_standard(draft)).succeeded:
            raise self._refusal(result)
        reads = self._reads(draft)
        (draft / "facts.json").write_text(json.dumps(asdict(self._examine(draft, reads))), encoding="utf-8")
        return reads

    def _compile_as_some_standard(self, draft: Path) -> ToolResult:
        """Compile as the first standard that accepts the source, or else report the fewest errors."""
        stated = states(self.language.standard_option, self.flags)
        standards = [] if stated else self.language.standards
        choices = [f"{self.language.standard_option}={name}".split() for name in standards]
        usable = filter(self._has_standard, choices)
        first = self._compile(draft, preferred := next(usable, []))
        if first.succeeded or (last := next(filter(self._has_standard, reversed(choices)), [])) == preferred:
            return first
        # An error under both the first and the last standard is one under those between, which are slow
        # to try. Only a source that asks which standard it has can single one of them out.
        last_result = self._compile(draft, last)
        is_shared = set(errors_in(first.messages)[:1]) & set(errors_in(last_result.messages))
        if is_shared and not re.search(_ASKS_FOR_STANDARD, self._text):
            return first
        results = [first]
        for standard in usable:
            is_known = standard == last and (len(results) == 1 or not last_result.succeeded)
            results.append(last_result if is_known else self._compile(draft, standard))
            if results[-1].succeeded:
                return results[-1]
        return min(results, key=lambda result: len(errors_in(result.messages)))

    def _has_standard(self, standard: Sequence[str]) -> bool:
        with suppress(DuipaiError):
            return bool(not self.language.example or self._example(*standard).build())
        return False

    def _compile(self, draft: Path, standard: Sequence[str]) -> ToolResult:
        if self._linked and not (self.language.imports or "{sources}" in self.language.build):
            message = _("{name} cannot be linked with {other}.")
            raise ConfigError(
                message.format(name=self.source.name, other=self.source.linked[0].name),
                _("Write the solution in C or C++."),
            )
        result = ToolResult(succeeded=True, output=b"")
        for copies in self._versions():
            for name, text in copies.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(text.encode())
            values = self._placeholders(Path(), *self._start)
            if self._is_as_saved(copies):
                values["in_place"] = str(self.path)
            names, flags = [self._copy_name, *self._linked], [*standard, *self.flags]
            command = fill(self.language.build, values, flags=flags, sources=names)
            if not command or (result := self._run(command, draft)).succeeded:
                break
        return result

    def _versions(self) -> Iterator[dict[str, str]]:
        """Yield the copies by name: made to follow the seed, then as written in case that broke them."""
        texts = {
            str(path.relative_to(self.path.parent)): decode(content)
            for path, content in self._imports.items()
            if self._needs_copy(path, content)
        }
        texts |= self._linked_texts
        texts[self._copy_name] = self._text
        if not self._files_are_hooked:
            texts = {name: sources.with_local_paths(text) for name, text in texts.items()}
        yield (seeded := {name: sources.seeded(text, self.language) for name, text in texts.items()})
        if seeded != texts:
            yield texts

    def _needs_copy(self, module: Path, content: bytes) -> bool:
        """Tell whether a module is copied.

        A Python one in UTF-8 is not, so that its `__file__` stays true.
        """
        if self.language.runtime != Runtime.PYTHON or self.sandbox:
            return True
        return module.parent == self.path.parent and decode(content).encode() != content

    def _is_as_saved(self, copies: dict[str, str]) -> bool:
        """Tell whether the user's own file can be built, so that its paths to other files hold."""
        is_alone = not (self.sandbox or self._linked) and os.path.isfile(self.path)
        return is_alone and copies[self._copy_name].encode() == self.content == self.path.read_bytes()

    def _run(self, command: Sequence[str], draft: Path, shown: Sequence[Path] = ()) -> ToolResult:
        sandbox = self.sandbox and with_toolchain(self.sandbox, command, shown)
        return run_tool(command, draft, self.tool.stop, sandbox)

    def _refusal(self, result: ToolResult) -> DuipaiError:
        """Return the error for a failed build. Raises another if the tool would have failed on any source."""
        if not any(name in result.messages for name in (self._copy_name, self.path.name, *self._linked)):
            if self.path == self._example().path:
                return self.tool.broken(result)
            if self.language.example:
                with suppress(CompileError):
                    self._example()._make_once_more()
        punctuation = (
            "" if self.language.runtime == Runtime.PYTHON else punctuation_hint(self.path.name, self._text)
        )
        return compile_error(self.path.name, result.messages, punctuation or "\n".join(self._notes()))

    def _make_once_more(self) -> None:
        """Build without the cache, which cannot tell whether the tool works now."""
        with draft_entry("builds") as draft:
            self._make(draft)

    # What the build shows

    def _reads(self, draft: Path) -> Reads:
        named = (word for word in self.flags if os.path.isabs(word))
        return own_reads([*listed_by_compiler(draft), *named])

    def _notes(self) -> tuple[str, ...]:
        return ()

    @property
    def _linking(self) -> Linking:
        """Return what of our code is linked into the program, where it cannot be preloaded."""
        return Linking()

    @property
    def _files_are_hooked(self) -> bool:
        """Tell whether every file that it opens is redirected as it runs. On macOS, file streams are not."""
        if self.language.runtime == Runtime.NATIVE:
            return native.CAN_PRELOAD or (self._linking.hooked and os.name == "nt")
        return self.language.runtime == Runtime.PYTHON

    def _other_texts(self, reads: Reads) -> list[bytes]:
        """Return the user's other code that is part of the program."""
        return [*self._imports.values(), *self._linked.values(), *map(Path.read_bytes, reads.own_files)]

    def _examine(self, draft: Path, reads: Reads) -> Facts:
        whole = "\n".join([self._text, *(text.decode(errors="replace") for text in self._other_texts(reads))])
        runtime, rewindable = Runtime(self.language.runtime), self._linking.rewinds
        deferrable = hashing = False
        if runtime is Runtime.NATIVE and not (self._linking.hooked or self.sandbox):
            symbols = native.imported_symbols(draft / EXECUTABLE, self.tool.stop)
            runtime = runtime if native.can_preload_into(symbols) else Runtime.OTHER
            rewindable, deferrable = native.is_rewindable(symbols), native.may_defer_flushes(symbols)
        elif runtime is Runtime.PYTHON:
            from duipai.toolchains.scripts import is_rewindable_python, uses_hashes

            rewindable, hashing = not self._linked and is_rewindable_python(self._text), uses_hashes(whole)
        guessed_names = [] if self._files_are_hooked else sources.guessed_inputs_in(whole)
        return Facts(
            *self._start,
            runtime,
            rewindable=rewindable,
            uses_chance=sources.mentions_chance(whole),
            file_names=[*sources.data_files_in(whole), *guessed_names],
            may_defer_flushes=deferrable,
            uses_hashes=hashing,
        )


def with_preload(program: Program, c_compilers: Sequence[str], stop: Event | None) -> Program:
    """Return the program with the library that seeds, connects and serves it, if it can take one."""
    if program.runtime is not Runtime.NATIVE or not native.CAN_PRELOAD or program.sandbox:
        return program
    library = native.preload_library(c_compilers, stop)
    return replace(program, preload=library) if library else replace(program, runtime=Runtime.OTHER)


def _with_run_log(program: Program, entry: Path) -> Program:
    """Return a Python program whose key also covers the modules that its runs load, however they do it."""
    variables = search_paths(["PYTHONPATH"])
    path = entry / f"{key_of(program.home, variables)}.log"
    log = RunLog.open(path)
    return replace(
        program,
        environment={**variables, **program.environment, "DUIPAI_READS": str(path)},
        key=key_of(program.key, log.version),
        files_read=(*program.files_read, *log.files),
    )
