"""The build of one source file: its key in the cache, and the steps when it is not there."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from duipai.data import digest_of
from duipai.narrow import narrow_name
from duipai.processes.base import Sandbox
from duipai.text import decode, without_bom
from duipai.toolchains import c_family, native, sources, testlib
from duipai.toolchains.cache import cache_root, draft_entry, find_sealed, key_of, publish, sealed
from duipai.toolchains.complaints import compile_error, punctuation_hint
from duipai.toolchains.confine import fitted
from duipai.toolchains.languages import Language, fill
from duipai.toolchains.link import Linking, linking_for
from duipai.toolchains.program import INSIDE, Runtime
from duipai.toolchains.tools import Tool, ToolResult, run_tool

EXECUTABLE = "program.exe" if os.name == "nt" else "program"
_ENTRY_VERSION = 5


@dataclass(frozen=True)
class Facts:
    """What a build learned about its program, kept in the cache entry."""

    copy_name: str
    main: str
    runtime: str
    rewindable: bool
    uses_chance: bool
    file_names: list[str]
    header_stood_in: bool
    may_defer_flushes: bool
    uses_hashes: bool


class Built(NamedTuple):
    entry: Path
    facts: Facts


@dataclass(frozen=True)
class Recipe:
    path: Path
    language: Language
    tool: Tool
    flags: Sequence[str]
    include_folders: Sequence[Path] = ()
    sandbox: Sandbox | None = None  # in which the compiler reads the source
    linked: Sequence[Path] = ()

    def built(self) -> Built:
        entry = find_sealed("builds", self._key_with(self._known_includes())) or self._build()
        return Built(entry, Facts(**json.loads((entry / "facts.json").read_bytes())))

    def placeholders(self, folder: Path, copy_name: str, main: str) -> dict[str, str]:
        return {
            "tool": self.tool.path,
            "source": str(folder / copy_name),
            "original": str(self.path),
            "program": str(folder / EXECUTABLE),
            "folder": str(folder),
            "main": main,
            "inside": str(INSIDE),
            "host": str(self._host),
            "separator": os.pathsep,
        }

    @cached_property
    def _content(self) -> bytes:
        """Read once, so that the key and the build agree even if the user saves meanwhile."""
        return without_bom(self.path.read_bytes())

    @cached_property
    def _imports(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in sources.local_imports(self.path, self.language)}

    @cached_property
    def _linked(self) -> dict[str, bytes]:
        return {narrow_name(path.name): without_bom(path.read_bytes()) for path in self.linked}

    @cached_property
    def _host(self) -> Path | None:
        """Our classes for the program's process, in a language that compiles them."""
        if not self.language.host:
            return None
        command = fill(self.language.host, {"tool": self.tool.path, "inside": str(INSIDE)})
        contents = [Path(word).read_bytes() for word in command[1:] if os.path.isfile(word)]
        return self.tool.made_once("hosts", contents, lambda draft: run_tool(command, draft, self.tool.stop))

    @cached_property
    def _linking(self) -> Linking:
        if native.CAN_PRELOAD or not self.language.dialect:
            return Linking()
        return linking_for(self.tool, self.language.dialect, self.flags)

    @cached_property
    def _testlib(self) -> Path | None:
        if self.language.dialect == "c++" and testlib.is_included(self._content):
            return testlib.find_header(self.tool, self.flags, self._searched_folders)
        return None

    @cached_property
    def _key(self) -> str:
        # A source that includes none of its neighbours builds the same in every folder.
        searched = self._searched_folders if self._may_include_neighbours else ()
        recipe = (self.language, self.tool.identity, self.flags, self._host, self.include_folders, searched)
        manner = (self._linking, bool(self.sandbox), self.linked, self._linked)
        return key_of(_ENTRY_VERSION, self.path.name, self._content, self._imports, recipe, manner)

    @property
    def _may_include_neighbours(self) -> bool:
        lines = self._content.splitlines() if self.language.dialect else []
        return any(b"include" in line and b"<" not in line.partition(b'"')[0] for line in lines)

    @property
    def _searched_folders(self) -> list[Path]:
        return [*(path.parent for path in self.linked), self.path.parent, *self.include_folders]

    def _key_with(self, includes: Sequence[Path]) -> str:
        digests = [path.is_file() and digest_of(path) for path in includes]
        return key_of(self._key, digests) if includes else self._key

    @property
    def _includes_listing(self) -> Path:
        return cache_root() / "includes" / self._key

    def _known_includes(self) -> list[Path]:
        try:
            return [Path(name) for name in json.loads(self._includes_listing.read_bytes())]
        except OSError, ValueError:
            return []

    def _remember_includes(self, includes: Sequence[Path], draft: Path) -> None:
        listing = draft / "includes.json"
        listing.write_text(json.dumps([str(path) for path in includes]), encoding="utf-8")
        self._includes_listing.parent.mkdir(exist_ok=True)
        listing.replace(self._includes_listing)

    def _build(self) -> Path:
        started = time.time()
        text = decode(self._content)
        public, main = sources.java_classes(text) if self.language.runtime == Runtime.JVM else (None, None)
        copy_name = narrow_name(public or self.path.stem).lstrip("-") + self.path.suffix.lower()
        main = main or self.path.stem
        with draft_entry("builds") as draft:
            for name, content in self._imports.items():
                (draft / name).write_text(decode(content), encoding="utf-8", newline="")
            self._compile(draft, text, copy_name, main)
            facts = self._examine(draft, text, copy_name, main)
            (draft / "facts.json").write_text(json.dumps(asdict(facts)), encoding="utf-8")
            includes = [*c_family.included_files(draft), *filter(None, [self._testlib])]
            key = self._key_with(includes)
            if any(started <= path.stat().st_mtime <= time.time() for path in includes):
                key = key_of(key, started)  # saved during the build: good for this run only
            elif includes:
                self._remember_includes(includes, draft)
            return publish(sealed(draft), key)

    @property
    def _files_are_hooked(self) -> bool:
        """Whether every file that it opens is redirected as it runs. On macOS, file streams are not."""
        if self.language.runtime == Runtime.NATIVE:
            return native.CAN_PRELOAD or (self._linking.hooked and os.name == "nt")
        return self.language.runtime == Runtime.PYTHON

    def _compile(self, draft: Path, text: str, copy_name: str, main: str) -> None:
        values = self.placeholders(Path(), copy_name, main)
        complaints = []
        for content, flags in self._c_attempts() if self.language.dialect else self._attempts(text):
            (draft / copy_name).write_bytes(content)
            if not self.language.build:
                return
            objects = []
            for name, linked in self._linked.items():
                (draft / name).write_bytes(linked)
                objects.append(f"{name}.o")
                command = [self.tool.path, *flags, "-MF", f"{name}.d", "-c", name, "-o", objects[-1]]
                if not (result := self._run_compiler(command, draft)).succeeded:
                    raise compile_error(name, result.messages)
            result = self._run_compiler(fill(self.language.build, values, [*flags, *objects]), draft)
            if result.succeeded:
                return
            complaints.append(result.messages)
            if self.language.dialect and not c_family.may_build_as_older(result.messages):
                break
        # The last attempt is nearest to what the user wrote; but a C++ user wrote for the newest standard.
        shown = complaints[0] if self.language.dialect else complaints[-1]
        punctuation = "" if self.language.runtime == Runtime.PYTHON else punctuation_hint(text)
        hint = punctuation or (c_family.stand_in_note() if self._needs_stand_in else "")
        raise compile_error(self.path.name, shown, hint)

    def _run_compiler(self, command: list[str], draft: Path) -> ToolResult:
        headers = [header for path in self.linked for header in path.parent.glob("*.h*")]
        sandbox = self.sandbox and fitted(self.sandbox, command, [*self.include_folders, *headers])
        result = run_tool(command, draft, self.tool.stop, sandbox)
        if self.language.dialect and c_family.has_warnings(result.output):
            if not result.succeeded:  # they would bury the error, or with -Werror be taken for one
                return run_tool([*command, "-w"], draft, self.tool.stop, sandbox)
            (draft / c_family.WARNINGS_FILE).write_bytes(result.output)
        return result

    def _attempts(self, text: str) -> Iterator[tuple[bytes, Sequence[str]]]:
        if not self._files_are_hooked:
            text = sources.with_local_paths(text)
        for version in dict.fromkeys([sources.seeded(text, self.language), text]):
            yield version.encode(), self.flags

    def _c_attempts(self) -> Iterator[tuple[bytes, Sequence[str]]]:
        content = self._content  # C and C++ strings are bytes, so a judge compiles them as saved
        if not self._files_are_hooked:
            content = sources.with_local_paths(content.decode("latin-1")).encode("latin-1")
        search = [word for folder in self._searched_folders for word in ("-iquote", str(folder))]
        search += [word for folder in self.include_folders for word in ("-I", str(folder))]
        for standard in c_family.standards_to_try(self.tool, self.language, self.flags):
            flags = [*standard, *self.flags]
            headers = (
                testlib.header_flags(self.tool, flags, content, self._testlib)
                if self._testlib
                else c_family.header_flags(self.tool, flags, content)
            )
            flags = [*headers, *self._linking.flags, *flags, *search]
            yield content, [*flags, *c_family.WARNINGS, "-MMD", "-MF", c_family.DEPENDENCY_FILE]

    def _examine(self, draft: Path, text: str, copy_name: str, main: str) -> Facts:
        others = [
            *self._imports.values(),
            *self._linked.values(),
            *(path.read_bytes() for path in c_family.included_files(draft)),
        ]
        whole = "\n".join([text, *(content.decode(errors="replace") for content in others)])
        runtime, rewindable, deferrable, hashing = Runtime(self.language.runtime), False, False, False
        if runtime is Runtime.NATIVE and not (self._linking.hooked or self.sandbox):
            symbols = native.imported_symbols(draft / EXECUTABLE, self.tool.stop)
            runtime = runtime if native.can_preload_into(symbols) else Runtime.OTHER
            rewindable, deferrable = native.is_rewindable(symbols), native.may_defer_flushes(symbols)
        elif runtime is Runtime.PYTHON:
            from duipai.toolchains.scripts import is_rewindable_python, uses_hashes

            rewindable, hashing = is_rewindable_python(text), uses_hashes(whole)
        guessed_names = [] if self._files_are_hooked else sources.joined_inputs_in(whole)
        return Facts(
            copy_name,
            main,
            runtime,
            rewindable=rewindable,
            uses_chance=sources.mentions_chance(whole),
            file_names=[*sources.data_files_in(whole), *guessed_names],
            header_stood_in=self._needs_stand_in,
            may_defer_flushes=deferrable,
            uses_hashes=hashing,
        )

    @property
    def _needs_stand_in(self) -> bool:
        return bool(self.language.dialect) and c_family.needs_stand_in(self.tool, self.flags, self._content)
