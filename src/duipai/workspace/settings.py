"""What the user asked for: the options of a call or a command line, on top of `duipai.toml`."""

import json
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypedDict, Unpack

from duipai.errors import ConfigError, suggest
from duipai.folders import SETTINGS_FILE, Folder
from duipai.i18n import _
from duipai.model import MIB, FileIO, Limits, Role
from duipai.text import decode
from duipai.toolchains.builder import BuildSettings
from duipai.toolchains.locate import Source, locate
from duipai.workspace.setting_values import ROLE_OPTIONS, SubtaskSettings, parse_setting

_MOST_FILE_BYTES = 1 << 20
_USUAL_COMPARISONS = ("lines", "tokens", "exact", "float", "float:1e-6")


class Options(TypedDict, total=False):
    """The command line's options as keyword arguments. None leaves one unset."""

    gen: str | Path | None
    ref: str | Path | None
    sol: str | Path | None
    checker: str | Path | None
    validator: str | Path | None
    interactor: str | Path | None
    statement: str | Path | None
    no_ref: bool | None
    tests: int | None
    duration: str | float | None  # --for
    time_limit: str | float | None
    memory_limit: str | int | None
    input_file: str | None
    output_file: str | None
    compiler: str | None
    cxxflags: str | None
    python: str | None
    seed: int | None
    jobs: int | None
    cluster: str | None
    no_shrink: bool | None
    no_audit: bool | None
    no_explore: bool | None
    stop_first: bool | None
    noi: bool | None


@dataclass(frozen=True)
class Settings:
    """Holds the options and `duipai.toml` of one folder, merged and checked."""

    folder: Path
    problem: str | None = None  # the one that the user asks for among several, as in `duipai C`
    gen: str | None = None
    ref: str | None = None
    sol: str | None = None
    checker: str | None = None
    validator: str | None = None
    interactor: str | None = None
    statement: str | None = None
    no_ref: bool = False
    tests: int | None = None
    duration: float | None = None
    time_limit: float | None = None
    memory_limit: int | None = None
    input_file: str | None = None
    output_file: str | None = None
    compiler: str | None = None
    cxxflags: str | None = None
    python: str | None = None
    seed: int | None = None
    jobs: int = field(default_factory=lambda: os.process_cpu_count() or 1)
    cluster: str | None = None  # the address of a Dask scheduler
    no_shrink: bool = False
    no_audit: bool = False
    no_explore: bool = False
    stop_first: bool = False
    noi: bool = False  # stored tests are judged by the rules of NOI
    subtasks: tuple[SubtaskSettings, ...] = ()
    wrong: tuple[str, ...] = ()  # solutions that the tests must defeat
    solutions: Mapping[str, str] = field(default_factory=dict)  # what is declared about each file
    languages: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    from_file: Mapping[str, Path] = field(default_factory=dict)  # the folder of the file that set a key

    @property
    def build(self) -> BuildSettings:
        given_here = [] if self.cxxflags is None or "cxxflags" in self.from_file else [Path.cwd()]
        folders = (*given_here, self.folder)
        return BuildSettings(self.compiler, self.cxxflags, self.python, self.languages, folders)

    @property
    def file_hints(self) -> FileIO:
        """The files of a trusted program: these names are connected, and so is any other."""
        return FileIO(self.input_file, self.output_file, required=False)

    @property
    def solution_files(self) -> FileIO:
        """The files of a solution: where the user names one, no other name will do."""
        return replace(self.file_hints, only_these=bool(self.input_file or self.output_file))

    @property
    def run_options(self) -> tuple[str, ...]:
        """The settings that change how a program is built or run, as options for the current folder."""
        values = {
            "time_limit": self.time_limit and f"{self.time_limit:g}s",
            "memory_limit": self.memory_limit and f"{self.memory_limit / MIB:g}m",
            **{
                key: getattr(self, key)
                for key in ("input_file", "output_file", "compiler", "cxxflags", "python")
            },
        }
        needed = {key: text for key, text in values.items() if text and self.from_file.get(key) != Path.cwd()}
        return tuple(
            word for key, text in needed.items() for word in (f"--{key.replace('_', '-')}", str(text))
        )

    def limits(self, otherwise: Limits = Limits()) -> Limits:  # noqa: B008 (it is frozen)
        return Limits(
            self.time_limit or otherwise.cpu_seconds,
            self.memory_limit or otherwise.memory_bytes,
            otherwise.output_bytes,
        )

    def source(self, role: Role) -> Source | None:
        """Return the program named for a role.

        A path counts from where it was written, and then from the other.
        """
        option = ROLE_OPTIONS[role]
        folders = [home, Path.cwd()] if (home := self.from_file.get(option)) else [Path.cwd(), self.folder]
        words = _USUAL_COMPARISONS if role is Role.CHECKER else ()
        return locate(text, *folders, words=words) if (text := getattr(self, option)) else None


def load_settings(folder: str | Path, **options: Unpack[Options]) -> Settings:
    """Return the settings for the problem in this folder."""
    folder = existing_folder(folder)
    if unknown := next((key for key in options if key not in Options.__annotations__), None):
        message = _("There is no setting {key}.").format(key=unknown)
        raise ConfigError(message, suggest(unknown, Options.__annotations__))
    given = {key: parse_setting(key, value) for key, value in options.items() if value is not None}
    stored = _read_file(folder)
    if "ref" in given:
        stored.pop("no_ref", None)
    return Settings(folder, **(stored | given), from_file=dict.fromkeys(stored.keys() - given.keys(), folder))


def load_problem_settings(path: str | Path, **options: Unpack[Options]) -> Settings:
    """Return the settings for a folder, or for a problem in it, named by its solution or its letter."""
    path = Path(os.path.abspath(path))
    if path.is_dir() or not path.parent.is_dir():
        return load_settings(path, **options)
    return replace(load_settings(path.parent, **options), problem=path.name)


def existing_folder(given: str | Path) -> Path:
    folder = Path(os.path.abspath(given))
    if folder.is_file():
        message = _("{name} is a file, but a folder is needed here.").format(name=folder.name)
        raise ConfigError(
            message, _("Give the folder that holds the programs. --gen, --ref and --sol name them.")
        )
    if not folder.is_dir():
        message = _("There is no folder {folder}.").format(folder=folder)
        raise ConfigError(message, _("Give the folder that holds the programs, or see duipai --help."))
    return folder


def settings_file(folder: Path) -> Path | None:
    return Folder(folder).file(SETTINGS_FILE)


def can_keep(folder: Path, options: Iterable[str]) -> bool:
    """Tell whether `duipai.toml` has none of these yet."""
    return not _read_file(folder).keys() & options


def keep_in_file(folder: Path, options: Mapping[str, str]) -> None:
    """Add settings to `duipai.toml`. They go first, where they are in no table."""
    path = settings_file(folder) or folder / SETTINGS_FILE
    lines = "".join(f"{key} = {json.dumps(text, ensure_ascii=False)}\n" for key, text in options.items())
    path.write_bytes((lines + (decode(path.read_bytes()) if path.exists() else "")).encode())


def _read_file(folder: Path) -> dict[str, Any]:
    path = settings_file(folder)
    if not path:
        return {}
    if path.stat().st_size > _MOST_FILE_BYTES:
        message = _("{name} is larger than 1 MiB, the limit for settings.").format(name=path.name)
        raise ConfigError(message, _("Check that it is the file you meant."))
    text = "\n".join(decode(path.read_bytes()).splitlines())
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise _syntax_error(path.name, text, error) from None
    values = {}
    for spelling, value in table.items():
        key = spelling.lower().replace("-", "_")
        key = "duration" if key == "for" else key
        try:
            values[key] = parse_setting(key, value)
        except ConfigError as error:
            found = re.search(rf"(?m)^[ \t\[\"']*{re.escape(spelling)}\b", text)
            line = text.count("\n", 0, found.start() if found else 0) + 1
            raise ConfigError(f"{path.name}:{line}: {error.message}", error.hint) from None
    return values


def _syntax_error(name: str, text: str, error: Exception) -> ConfigError:
    place = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1 if place else -1][:200]
    if "\\" in line:
        hint = _("Put a Windows path in single quotes: sol = 'src\\a.cpp'")
    else:
        hint = _('Write each setting with plain quotes, like this: time-limit = "1s"')
    return ConfigError(_("{name} is not valid TOML: {reason}").format(name=name, reason=error), hint, line)
