"""From what the user named to a program that can be run."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event
from typing import Any

from duipai.data import digest_of, scratch_folder
from duipai.errors import ConfigError
from duipai.i18n import _
from duipai.processes.base import Sandbox
from duipai.toolchains import c_family, native, sources
from duipai.toolchains.cache import key_of
from duipai.toolchains.confine import fitted, usable_in
from duipai.toolchains.languages import Language, fill, load_languages
from duipai.toolchains.locate import Source, split_command
from duipai.toolchains.program import EXECUTABLE_ENDINGS, Program, Runtime
from duipai.toolchains.recipe import Recipe
from duipai.toolchains.shims import without_shim
from duipai.toolchains.tools import Tool, find_tool, run_tool

_MOST_SOURCE_BYTES = 64 << 20


@dataclass(frozen=True)
class BuildSettings:
    compiler: str | None = None  # for C++
    cxxflags: str | None = None
    python: str | None = None
    languages: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)


class Builder:
    """Builds through the cache. Several threads may use one builder.

    With a sandbox, sources are compiled in it, and their programs run in it.
    """

    def __init__(
        self, settings: BuildSettings | None = None, stop: Event | None = None, sandbox: Sandbox | None = None
    ) -> None:
        self._settings = settings or BuildSettings()
        self._stop, self._sandbox = stop, sandbox
        self.languages = load_languages(self._settings.languages)

    @property
    def confines(self) -> bool:
        return self._sandbox is not None

    def language_of(self, path: Path) -> Language | None:
        return self.languages.get(path.suffix.lower())

    def build(
        self, source: Source, *, flags: Sequence[str] = (), include_folders: Sequence[Path] = ()
    ) -> Program:
        """Build with these flags after the usual ones. Raises CompileError if the compiler rejects it."""
        language = self.language_of(source.path)
        if source.home or not language:
            assert not self._sandbox, "only a source can be confined"
            return self._with_preload(self._ready_made(source))
        if source.path.stat().st_size > _MOST_SOURCE_BYTES:
            message = _("{name} is larger than 64 MiB, the limit for a source.").format(name=source.name)
            raise ConfigError(message, _("Check that it is the file you meant."))
        tool = self.tool_for(language, source.tool)
        if self._sandbox:
            tool = replace(tool, path=usable_in(self._sandbox, tool.path, language.name))
        flags = [*self._flags_for(language), *source.flags, *flags]
        # Contest flags often have -static, which changes no output but would shut our library out.
        # macOS cannot link that way, and on Windows we always do.
        flags = [flag for flag in flags if flag != "-static"]
        if source.linked and not language.dialect:
            raise ConfigError(
                _("{name} cannot be linked with {other}.").format(
                    name=source.name, other=source.linked[0].name
                ),
                _("Write the solution in C or C++."),
            )
        recipe = Recipe(source.path, language, tool, flags, include_folders, self._sandbox, source.linked)
        entry, facts = recipe.built()
        command = fill(language.run, recipe.placeholders(entry, facts.copy_name, facts.main), recipe.flags)
        if not os.path.isabs(command[0]):
            command[0] = self._require(
                [os.path.join(os.path.dirname(tool.path), command[0]), command[0]]
            ).path
        program = Program(
            source.name,
            tuple(command),
            source.arguments,
            source.path.parent,
            language.environment,
            Runtime(facts.runtime),
            key=key_of(entry.name, language.run, source.arguments),
            source=source.path,
            build_folder=entry,
            rewindable=facts.rewindable,
            may_defer_flushes=facts.may_defer_flushes,
            uses_chance=facts.uses_chance,
            uses_hashes=facts.uses_hashes,
            file_names=tuple(facts.file_names),
            notes=(c_family.stand_in_note(),) if facts.header_stood_in else (),
            sandbox=self._sandbox and fitted(self._sandbox, command, [entry]),
        )
        return self._with_preload(program)

    def tool_for(self, language: Language, named: str | None = None) -> Tool:
        chosen = named or {"cpp": self._settings.compiler, "python": self._settings.python}.get(language.name)
        if language.name != "python":
            return self._require([chosen] if chosen else language.tools)
        ours = [] if hasattr(sys, "frozen") else [sys.executable]  # a standalone duipai is no interpreter
        tool = self._require([chosen] if chosen else [*language.tools, *ours])
        return replace(tool, path=without_shim(tool.path))

    def _require(self, candidates: Sequence[str]) -> Tool:
        if tool := find_tool(candidates, self._stop):
            return tool
        names = ", ".join(dict.fromkeys(Path(name).name for name in candidates))
        raise ConfigError(
            _("No compiler or interpreter was found; looked for: {names}.").format(names=names),
            _("Install one and put it on PATH, or name it with --compiler, --python or in duipai.toml."),
        )

    def _flags_for(self, language: Language) -> list[str]:
        chosen = self._settings.cxxflags if language.name == "cpp" else None
        return list(language.flags) if chosen is None else split_command(chosen)

    def _ready_made(self, source: Source) -> Program:
        command = (str(source.path),)
        if source.home:
            classes = os.pathsep.join(filter(None, [str(source.home), os.environ.get("CLASSPATH")]))
            return Program(source.name, command, source.arguments, source.home, {"CLASSPATH": classes})
        if not _is_executable(source.path):
            raise ConfigError(
                _("{name} is neither an executable nor a source in a known language.").format(
                    name=source.name
                ),
                _("Use one of these endings, or make the file executable: {suffixes}").format(
                    suffixes=" ".join(self.languages)
                ),
            )
        symbols = native.imported_symbols(source.path, self._stop)
        content = source.path.read_bytes()
        is_script = content.startswith(b"#!")
        return Program(
            source.name,
            command,
            source.arguments,
            source.path.parent,
            runtime=Runtime.NATIVE if native.can_preload_into(symbols) else Runtime.OTHER,
            key=None if is_script else key_of(digest_of(content), source.arguments),
            rewindable=native.is_rewindable(symbols),
            file_names=tuple(
                sources.data_files_in(content.decode(errors="replace"))
                if is_script
                else sources.data_files_in_executable(content)
            ),
        )

    def _with_preload(self, program: Program) -> Program:
        if program.runtime is not Runtime.NATIVE or not native.CAN_PRELOAD or program.sandbox:
            return program
        library = native.preload_library(self.languages[".c"].tools, self._stop)
        return replace(program, preload=library) if library else replace(program, runtime=Runtime.OTHER)


def static_bytes(program: Program) -> int | None:
    """The size of a compiled program's global variables (data and bss), or None if it cannot be measured."""
    executable = Path(program.command[0])
    if executable.parent != program.build_folder or not (size := find_tool(["size", "llvm-size"])):
        return None
    command = [size.path, str(executable)]
    sandbox = program.sandbox and fitted(program.sandbox, command, [executable.parent])
    with scratch_folder() as folder:
        table = run_tool(command, Path(folder), None, sandbox).output
    row = re.search(rb"(?m)^\s*\d+\s+(\d+)\s+(\d+)\s", table)  # code, data, bss
    return int(row[1]) + int(row[2]) if row else None


def _is_executable(path: Path) -> bool:
    return path.suffix.lower() in EXECUTABLE_ENDINGS if os.name == "nt" else os.access(path, os.X_OK)
