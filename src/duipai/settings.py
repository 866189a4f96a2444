"""What the user asked for: the options of a call or a command line, on top of `duipai.toml`."""

import os
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypedDict, Unpack

from duipai.errors import ConfigError, suggest
from duipai.i18n import _
from duipai.model import FileIO, Limits, Role
from duipai.processes.threads import usable_cores
from duipai.text import decode
from duipai.toolchains.builder import BuildSettings
from duipai.toolchains.locating import Source, locate, split_command
from duipai.units import parse_bytes, parse_seconds

SETTINGS_FILE = "duipai.toml"
SEEDS = 1 << 31
ROLE_OPTIONS = {
    Role.GENERATOR: "gen",
    Role.REFERENCE: "ref",
    Role.SOLUTION: "sol",
    Role.CHECKER: "checker",
    Role.VALIDATOR: "validator",
    Role.INTERACTOR: "interactor",
}
_MOST_FILE_BYTES = 1 << 20
_MOST_JOBS = 256
MOST_MADE_TESTS = 10_000


class Options(TypedDict, total=False):
    """The command line's options as keyword arguments. None leaves one unset."""

    gen: str | Path | None
    ref: str | Path | None
    sol: str | Path | None
    checker: str | Path | None
    validator: str | Path | None
    interactor: str | Path | None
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
    stop_first: bool | None


@dataclass(frozen=True)
class SubtaskSettings:
    """One `[[subtasks]]` table."""

    score: int
    tests: int | None = None
    args: tuple[tuple[str, ...], ...] = ((),)  # for the generator; the tests take them in turn
    size: int | None = None
    max: Mapping[str, int] = field(default_factory=dict)  # upper bounds for names in the shape
    all_or_nothing: bool = True


@dataclass(frozen=True)
class Settings:
    folder: Path
    gen: str | None = None
    ref: str | None = None
    sol: str | None = None
    checker: str | None = None
    validator: str | None = None
    interactor: str | None = None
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
    jobs: int = field(default_factory=usable_cores)
    cluster: str | None = None  # the address of a Dask scheduler
    no_shrink: bool = False
    no_audit: bool = False
    stop_first: bool = False
    subtasks: tuple[SubtaskSettings, ...] = ()
    wrong: tuple[str, ...] = ()  # solutions that the tests must defeat
    languages: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    from_file: frozenset[str] = frozenset()  # the settings that duipai.toml decided

    @property
    def build(self) -> BuildSettings:
        return BuildSettings(self.compiler, self.cxxflags, self.python, self.languages)

    @property
    def file_hints(self) -> FileIO:
        return FileIO(self.input_file, self.output_file, required=False)

    def limits(self, otherwise: Limits = Limits()) -> Limits:  # noqa: B008 (it is frozen)
        return Limits(
            self.time_limit or otherwise.cpu_seconds,
            self.memory_limit or otherwise.memory_bytes,
            otherwise.output_bytes,
        )

    def source(self, role: Role) -> Source | None:
        """The program named for a role. A path counts from where it was written, and then from the other."""
        option = ROLE_OPTIONS[role]
        folders = [self.folder, Path.cwd()] if option in self.from_file else [Path.cwd(), self.folder]
        return locate(text, *folders) if (text := getattr(self, option)) else None


def load_settings(folder: str | Path, **options: Unpack[Options]) -> Settings:
    """The settings for the problem in this folder."""
    folder = Path(os.path.abspath(folder))
    if folder.is_file():
        message = _("{name} is a file, but a folder is needed here.").format(name=folder.name)
        raise ConfigError(
            message, _("Give the folder that holds the programs, and name the solution with --sol.")
        )
    if not folder.is_dir():
        message = _("There is no folder {folder}.").format(folder=folder)
        raise ConfigError(message, _("Give the folder that holds the programs, or see duipai --help."))
    given = {key: _parsed(key, value) for key, value in options.items() if value is not None}
    stored = _read_file(folder)
    if "ref" in given:
        stored.pop("no_ref", None)
    return Settings(folder, **(stored | given), from_file=frozenset(stored.keys() - given.keys()))


def _read_file(folder: Path) -> dict[str, Any]:
    path = next((path for path in folder.iterdir() if path.name.lower() == SETTINGS_FILE), None)
    if not path:
        return {}
    if path.stat().st_size > _MOST_FILE_BYTES:
        message = _("{name} is larger than 1 MiB, the limit for settings.").format(name=path.name)
        raise ConfigError(message, _("Check that it is the file you meant."))
    text = "\n".join(decode(path.read_bytes()).splitlines())
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ConfigError(
            _("{name} is not valid TOML: {reason}").format(name=path.name, reason=error),
            _("Put text in plain quotes, and a Windows path in single ones: sol = 'src\\a.cpp'"),
        ) from None
    values = {}
    for spelling, value in table.items():
        key = spelling.lower().replace("-", "_")
        key = "duration" if key == "for" else key
        try:
            values[key] = _parsed(key, value)
        except ConfigError as error:
            found = re.search(rf"(?m)^[ \t\[\"']*{re.escape(spelling)}\b", text)
            line = text.count("\n", 0, found.start() if found else 0) + 1
            raise ConfigError(f"{path.name}:{line}: {error.message}", error.hint) from None
    return values


def _parsed(key: str, value: object, parsers: Mapping[str, Callable[[object], object]] | None = None) -> Any:
    parsers = parsers or _PARSERS
    if key not in parsers:
        message = _("There is no setting {key}.").format(key=_spelled(key))
        raise ConfigError(message, suggest(_spelled(key), map(_spelled, parsers)))
    try:
        return parsers[key](value)
    except _Unusable as wanted:
        message = _("{key} cannot be {value}.").format(key=_spelled(key), value=repr(value))
        raise ConfigError(message, str(wanted)) from None


def _spelled(key: str) -> str:
    return "for" if key == "duration" else key.replace("_", "-")


class _Unusable(Exception):
    """Says what a setting takes instead."""


def _text(value: object) -> str:
    if not isinstance(value, str | Path) or "\0" in str(value):
        raise _Unusable(_("Give it text in quotes."))
    return str(value).strip()


def _file_name(value: object) -> str:
    if not re.fullmatch(r"[^/\\]*[^/\\.]", name := _text(value)):
        raise _Unusable(_("Give a file name without a folder, such as sum.in."))
    return name


def _switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise _Unusable(_("Give it true or false."))
    return value


def _whole(low: int, high: int) -> Callable[[object], int]:
    def parse(value: object) -> int:
        if type(value) is not int or not low <= value <= high:
            raise _Unusable(_("Give a whole number from {low} to {high}.").format(low=low, high=high))
        return value

    return parse


def _time_limit(value: object) -> float:
    seconds = parse_seconds(str(value))
    if seconds >= 100 and str(value).strip()[-1].isdigit():
        raise _Unusable(_("Add the unit: {value}ms or {value}s.").format(value=value))
    return seconds


def _memory_limit(value: object) -> int:
    if (size := parse_bytes(str(value))) >= 1 << 36:
        raise _Unusable(_("Give less than 64g, with a unit such as 256m."))
    return size


def _tables(value: object) -> object:
    if not (isinstance(value, Mapping) and all(isinstance(table, Mapping) for table in value.values())):
        raise _Unusable(_("Write a table for each language, such as [languages.cpp]."))
    return value


def _texts(value: object) -> tuple[str, ...]:
    return tuple(map(_text, value if isinstance(value, list) else [value]))


def _bounds(value: object) -> object:
    if not (isinstance(value, Mapping) and all(type(bound) is int for bound in value.values())):
        raise _Unusable(_("Give a whole number for each name, like this: max = { n = 1000 }"))
    return value


def _subtasks(value: object) -> tuple[SubtaskSettings, ...]:
    if not (isinstance(value, list) and all(isinstance(table, Mapping) for table in value)):
        raise _Unusable(_("Start each subtask with the line [[subtasks]]."))
    subtasks = tuple(_subtask(number, table) for number, table in enumerate(value, 1))
    if subtasks and (total := sum(subtask.score for subtask in subtasks)) != 100:
        message = _("The scores of the subtasks add up to {total}.").format(total=total)
        raise ConfigError(message, _("Make them add up to 100."))
    return subtasks


def _subtask(number: int, table: Mapping[str, object]) -> SubtaskSettings:
    given = {key.lower().replace("-", "_"): value for key, value in table.items()}
    try:
        if misplaced := next(
            (key for key in given if key in _PARSERS.keys() - _SUBTASK_PARSERS.keys()), None
        ):
            message = _("{key} is a setting of the whole problem.").format(key=_spelled(misplaced))
            raise ConfigError(message, _("Move it above the first [[subtasks]]."))
        values = {key: _parsed(key, value, _SUBTASK_PARSERS) for key, value in given.items()}
        if "score" not in values:
            raise ConfigError(_("The score is missing."), _("Add a line such as: score = 30"))
    except ConfigError as error:
        message = _("Subtask {number}: {reason}").format(number=number, reason=error.message)
        raise ConfigError(message, error.hint) from None
    return SubtaskSettings(**values)


_SUBTASK_PARSERS: dict[str, Callable[[object], object]] = {
    "score": _whole(1, 100),
    "tests": _whole(1, MOST_MADE_TESTS),
    "args": lambda value: tuple(tuple(split_command(text)) for text in _texts(value or "")),
    "size": _whole(1, 10**18),
    "max": _bounds,
    "all_or_nothing": _switch,
}
_PARSERS: dict[str, Callable[[object], object]] = {
    **dict.fromkeys([*ROLE_OPTIONS.values(), "compiler", "cxxflags", "python", "cluster"], _text),
    **dict.fromkeys(["no_ref", "no_shrink", "no_audit", "stop_first"], _switch),
    **dict.fromkeys(["input_file", "output_file"], _file_name),
    "tests": _whole(1, SEEDS),
    "seed": _whole(0, SEEDS - 1),
    "jobs": _whole(1, _MOST_JOBS),
    "duration": lambda value: parse_seconds(str(value)),
    "time_limit": _time_limit,
    "memory_limit": _memory_limit,
    "languages": _tables,
    "subtasks": _subtasks,
    "wrong": _texts,
}
