"""The build of one source file: its key in the cache, and the steps when it is not there."""

import codecs
import json
import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from duipai.data import digest_of
from duipai.errors import CompileError
from duipai.i18n import _
from duipai.narrow import narrow_name
from duipai.processes.base import Sandbox
from duipai.text import decode
from duipai.toolchains import c_family, native, sources, testlib
from duipai.toolchains.cache import cache_root, draft_entry, find_entry, key_of, publish
from duipai.toolchains.confining import fitted
from duipai.toolchains.languages import Language, fill
from duipai.toolchains.linking import Linking, linking_for
from duipai.toolchains.program import INSIDE, Runtime
from duipai.toolchains.tools import Tool, run_tool

EXECUTABLE = "program.exe" if os.name == "nt" else "program"
_ENTRY_VERSION = 2
_MOST_MESSAGE_LINES = 20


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

    def built(self) -> Built:
        entry = find_entry("builds", self._key_with(self._known_includes())) or self._build()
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
        return self.path.read_bytes()

    @cached_property
    def _imports(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in sources.local_imports(self.path, self.language)}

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
        if self.language.dialect == "c++" and testlib.is_included(self._content.replace(b"\0", b"")):
            return testlib.find_header(self.tool, self.flags, self._searched_folders)
        return None

    @cached_property
    def _key(self) -> str:
        # A source that includes none of its neighbours builds the same in every folder.
        searched = (
            self._searched_folders if self.language.dialect and b"include" in self._quoting_lines else ()
        )
        recipe = (self.language, self.tool.identity, self.flags, self._host, self.include_folders, searched)
        manner = (self._linking, bool(self.sandbox))
        return key_of(_ENTRY_VERSION, self.path.name, self._content, self._imports, recipe, manner)

    @property
    def _quoting_lines(self) -> bytes:
        lines = self._content.replace(b"\0", b"").splitlines()
        return b"".join(line for line in lines if b"<" not in line.partition(b'"')[0])

    @property
    def _searched_folders(self) -> list[Path]:
        return [self.path.parent, *self.include_folders]

    def _key_with(self, includes: Sequence[Path]) -> str:
        digests = [path.is_file() and digest_of(path) for path in includes]
        return key_of(self._key, digests) if includes else self._key

    def _known_includes(self) -> list[Path]:
        listing = cache_root() / "includes" / self._key
        return [Path(name) for name in json.loads(listing.read_bytes())] if listing.exists() else []

    def _build(self) -> Path:
        started = time.time()
        text = self._content.decode(errors="replace") if self._keeps_bytes else decode(self._content)
        public, main = sources.java_classes(text) if self.language.runtime == Runtime.JVM else (None, None)
        copy_name = narrow_name(public or self.path.stem).lstrip("-") + self.path.suffix.lower()
        main = main or self.path.stem
        with draft_entry("builds") as draft:
            for name, content in self._imports.items():
                (draft / name).write_text(decode(content), encoding="utf-8", newline="")
            self._compile(draft, text, copy_name, main)
            facts = self._examine(draft, text, copy_name, main)
            (draft / "facts.json").write_text(json.dumps(asdict(facts)), encoding="utf-8")
            if not (includes := [*c_family.included_files(draft), *filter(None, [self._testlib])]):
                return publish(draft, self._key)
            key = self._key_with(includes)
            if any(started <= path.stat().st_mtime <= time.time() for path in includes):
                return publish(draft, key_of(key, started))  # saved during the build: good for this run only
            listing = draft / "includes.json"
            listing.write_text(json.dumps([str(path) for path in includes]), encoding="utf-8")
            (cache_root() / "includes").mkdir(exist_ok=True)
            listing.replace(cache_root() / "includes" / self._key)
            return publish(draft, key)

    @property
    def _keeps_bytes(self) -> bool:
        """C and C++ strings are bytes, so a judge compiles them as saved. No compiler reads UTF-16."""
        return bool(self.language.dialect) and not self._content.startswith((codecs.BOM_LE, codecs.BOM_BE))

    def _compile(self, draft: Path, text: str, copy_name: str, main: str) -> None:
        values = self.placeholders(Path(), copy_name, main)
        complaints = []
        for content, flags in self._c_attempts(text) if self.language.dialect else self._attempts(text):
            (draft / copy_name).write_bytes(content)
            if not self.language.build:
                return
            command = fill(self.language.build, values, flags)
            sandbox = self.sandbox and fitted(self.sandbox, command, self.include_folders)
            result = run_tool(command, draft, self.tool.stop, sandbox)
            if result.succeeded:
                return
            complaints.append(result.messages)
            if self.language.dialect and not c_family.may_build_as_older(result.messages):
                break
        # The last attempt is nearest to what the user wrote; but a C++ user wrote for the newest standard.
        shown = complaints[0] if self.language.dialect else complaints[-1]
        raise CompileError(
            _("{name} does not compile.").format(name=self.path.name),
            c_family.stand_in_note()
            if self._needs_stand_in
            else _("Mend the first error above, and run again."),
            "\n".join(line[:300] for line in shown.strip().splitlines()[:_MOST_MESSAGE_LINES]),
        )

    def _attempts(self, text: str) -> Iterator[tuple[bytes, Sequence[str]]]:
        redirected = (
            (Runtime.NATIVE, Runtime.PYTHON) if native.CAN_PRELOAD else (Runtime.PYTHON,)
        )  # as they run
        if self.language.runtime not in redirected:
            text = sources.with_local_paths(text)
        for version in dict.fromkeys([sources.seeded(text, self.language), text]):
            yield version.encode(), self.flags

    def _c_attempts(self, text: str) -> Iterator[tuple[bytes, Sequence[str]]]:
        content = self._content if self._keeps_bytes else text.encode()
        # On macOS, file streams pass the hooks by.
        if not (native.CAN_PRELOAD or (self._linking.hooked and os.name == "nt")):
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
            yield content, [*flags, "-w", "-MMD", "-MF", c_family.DEPENDENCY_FILE]

    def _examine(self, draft: Path, text: str, copy_name: str, main: str) -> Facts:
        others = [*self._imports.values(), *(path.read_bytes() for path in c_family.included_files(draft))]
        whole = "\n".join([text, *(content.decode(errors="replace") for content in others)])
        runtime, rewindable, deferrable = Runtime(self.language.runtime), False, False
        if runtime is Runtime.NATIVE and not (self._linking.hooked or self.sandbox):
            symbols = native.imported_symbols(draft / EXECUTABLE, self.tool.stop)
            runtime = runtime if native.can_preload_into(symbols) else Runtime.OTHER
            rewindable, deferrable = native.is_rewindable(symbols), native.may_defer_flushes(symbols)
        elif runtime is Runtime.PYTHON:
            from duipai.toolchains.scripts import is_rewindable_python

            rewindable = is_rewindable_python(text)
        chance, files = sources.mentions_chance(whole), sources.data_files_in(whole)
        return Facts(copy_name, main, runtime, rewindable, chance, files, self._needs_stand_in, deferrable)

    @property
    def _needs_stand_in(self) -> bool:
        return bool(self.language.dialect) and c_family.needs_stand_in(self.tool, self.flags, self._content)
