"""Turns what the user named into a program that can be run."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event
from typing import Any

from duipai.data import digest_of
from duipai.errors import ConfigError
from duipai.i18n import _
from duipai.processes.base import Sandbox
from duipai.scratch import scratch_folder
from duipai.text import without_bom
from duipai.toolchains import native, sources
from duipai.toolchains.c_family import HEADER_SUFFIXES, CRecipe
from duipai.toolchains.cache import key_of
from duipai.toolchains.cargo import CargoRecipe, manifest_for
from duipai.toolchains.confine import usable_in, with_toolchain
from duipai.toolchains.flags import anchored
from duipai.toolchains.languages import Language, load_languages
from duipai.toolchains.locate import Source, split_command
from duipai.toolchains.program import EXECUTABLE_ENDINGS, Program, Runtime
from duipai.toolchains.reads import stamp_of
from duipai.toolchains.recipe import Recipe, with_preload
from duipai.toolchains.tools import (
    INCLUDE_PATHS,
    Tool,
    find_tool,
    folders_on,
    python_behind,
    require_tool,
    run_tool,
)

_MOST_SOURCE_BYTES = 64 << 20


@dataclass(frozen=True)
class BuildSettings:
    """Holds the user's choices of tools and flags."""

    compiler: str | None = None  # for C++
    cxxflags: str | None = None
    python: str | None = None
    languages: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    folders: Sequence[Path] = ()  # from which relative paths in flags count, besides the source's own


class Builder:
    """Builds programs through the cache. Several threads may use one builder.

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
            return with_preload(self._ready_made(source), self.languages[".c"].tools, self._stop)
        if source.path.stat().st_size > _MOST_SOURCE_BYTES:
            message = _("{name} is larger than 64 MiB, the limit for a source.").format(name=source.name)
            raise ConfigError(message, _("Check that it is the file you meant."))
        tool = self.tool_for(language, source.tool)
        if self._sandbox:
            tool = replace(tool, path=usable_in(self._sandbox, tool.path, language.name))
        folders = [*self._settings.folders, *([] if self._sandbox else [source.path.parent])]
        words = anchored([*self._flags_for(language), *source.flags, *flags], folders, language)
        # Contest flags often have -static, which changes no output but would shut our library out.
        # macOS cannot link that way, and on Windows we always do.
        words = [word for word in words if word != "-static"]
        has_manifest = language.name == "rust" and not self._sandbox and manifest_for(source.path)
        kind = CRecipe if language.dialect else CargoRecipe if has_manifest else Recipe
        content, c_compilers = without_bom(source.path.read_bytes()), self.languages[".c"].tools
        for pattern, replacement in source.edits:
            content = re.sub(pattern, replacement, content)
        recipe = kind(source, content, language, tool, words, c_compilers, include_folders, self._sandbox)
        # A caller that adds flags, such as a sanitizer's, deals with a program that they keep from starting.
        return replace(recipe.build(), build_example=None if flags else recipe.example_builder())

    def tool_for(self, language: Language, named: str | None = None) -> Tool:
        """Return the language's compiler or interpreter: the one named, or else the first installed."""
        chosen = named or {"cpp": self._settings.compiler, "python": self._settings.python}.get(language.name)
        if language.name != "python":
            return require_tool([chosen] if chosen else language.tools, self._stop)
        ours = [] if hasattr(sys, "frozen") else [sys.executable]  # a standalone duipai is no interpreter
        tool = require_tool([chosen] if chosen else [*language.tools, *ours], self._stop)
        # A version manager's shim starts slowly, and in a private folder would not see `.python-version`.
        return (
            replace(tool, path=python_behind(tool.path)) if Path(tool.path).parent.name == "shims" else tool
        )

    def identity_of(self, language: Language) -> str:
        """Return a value that changes with the tool, and with any library that the settings point it to."""
        flags = anchored(self._flags_for(language), self._settings.folders, language)
        variables = INCLUDE_PATHS if language.dialect else ["PYTHONPATH"] * (language.name == "python")
        places = [Path(name) for name in (*flags, *folders_on(variables)) if os.path.isabs(name)]
        # A library's folder may also hold tests and contestants' sources, which are no part of it.
        suffixes = (*HEADER_SUFFIXES, "", ".a", ".so") if language.dialect else language.suffixes
        files = [*places, *(path for place in places for path in place.rglob("*") if path.suffix in suffixes)]
        return key_of(self.tool_for(language).identity, sorted(stamp_of(it) for it in files if it.is_file()))

    def files_needed(self, source: Source, include_folders: Sequence[Path] = ()) -> set[Path]:
        """Return the user's files that a program cannot be built or run without, and its folder."""
        program = self.build(source, include_folders=include_folders)
        paths = [*program.files_read, *(Path(word) for word in source.arguments if os.path.isabs(word))]
        paths += [program.home / name for name in program.file_names]
        if not source.home:  # a command on PATH is not the user's
            paths += [source.path, source.path.with_name("testlib.h")]
        return {program.home, *(Path(os.path.abspath(path)) for path in paths if os.path.isfile(path))}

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


def static_bytes(program: Program) -> int | None:
    """Return the size of a compiled program's global variables, or None if it cannot be measured."""
    executable = Path(program.command[0])
    if executable.parent != program.build_folder or not (size := find_tool(["size", "llvm-size"])):
        return None
    command = [size.path, str(executable)]
    sandbox = program.sandbox and with_toolchain(program.sandbox, command, [executable.parent])
    with scratch_folder() as folder:
        table = run_tool(command, Path(folder), None, sandbox).output
    row = re.search(rb"(?m)^\s*\d+\s+(\d+)\s+(\d+)\s", table)  # code, data, bss
    return int(row[1]) + int(row[2]) if row else None


def _is_executable(path: Path) -> bool:
    return path.suffix.lower() in EXECUTABLE_ENDINGS if os.name == "nt" else os.access(path, os.X_OK)
