"""What each setting may be, whether it comes from a call, the command line or `duipai.toml`."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

from duipai.errors import ConfigError, suggest
from duipai.formats.expectations import WORDS, parse_expectation
from duipai.i18n import _
from duipai.model import SEEDS, Role
from duipai.toolchains.locate import split_command
from duipai.units import parse_bytes, parse_seconds

ROLE_OPTIONS = {
    Role.GENERATOR: "gen",
    Role.REFERENCE: "ref",
    Role.SOLUTION: "sol",
    Role.CHECKER: "checker",
    Role.VALIDATOR: "validator",
    Role.INTERACTOR: "interactor",
}
_MOST_JOBS = 256
MOST_MADE_TESTS = 10_000


@dataclass(frozen=True)
class SubtaskSettings:
    """One `[[subtasks]]` table."""

    score: int
    tests: int | None = None
    args: tuple[tuple[str, ...], ...] = ((),)  # for the generator; the tests take them in turn
    size: int | None = None
    max: Mapping[str, int] = field(default_factory=dict)  # upper bounds for names in the shape
    all_or_nothing: bool = True
    gen: tuple[str, ...] = ()  # in place of the problem's generator; the tests take them in turn
    needs: tuple[int, ...] = ()  # earlier subtasks that must pass for this one to score


def parse_setting(
    key: str, value: object, parsers: Mapping[str, Callable[[object], object]] | None = None
) -> Any:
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


def _solutions(value: object, stem: str = "") -> dict[str, str]:
    if not isinstance(value, Mapping):
        raise _Unusable(_('Under the line [solutions], write each like this: "std.cpp" = "accepted"'))
    declared: dict[str, str] = {}
    for key, entry in value.items():
        name = stem + key.replace("\\", "/")
        if isinstance(entry, Mapping):  # TOML reads an unquoted std.cpp as a table
            declared |= _solutions(entry, f"{name}.")
            continue
        word = entry if isinstance(entry, str) else f"scores {entry}"
        if not parse_expectation(word):
            choices = [*WORDS, "scores 30", "scores 30..60", "passes 1 2"]
            raise ConfigError(
                _("{key} cannot be {value}.").format(key=name, value=repr(entry)), suggest(word, choices)
            )
        if (path := PureWindowsPath(_text(name))).anchor or ".." in path.parts:
            raise _Unusable(_("A package can only use files in its own folder."))
        declared[name] = word
    return declared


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
        values = {key: parse_setting(key, value, _SUBTASK_PARSERS) for key, value in given.items()}
        if "score" not in values:
            raise ConfigError(_("The score is missing."), _("Add a line such as: score = 30"))
        if max(values.get("needs", ()), default=0) >= number:
            raise ConfigError(
                _("It can only need earlier subtasks."), _("Write their numbers: needs = [1, 2]")
            )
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
    "gen": _texts,
    "needs": lambda value: tuple(map(_whole(1, 100), value if isinstance(value, list) else [value])),
    "all_or_nothing": _switch,
}
_PARSERS: dict[str, Callable[[object], object]] = {
    **dict.fromkeys(
        [*ROLE_OPTIONS.values(), "compiler", "cxxflags", "python", "cluster", "statement"], _text
    ),
    **dict.fromkeys(["no_ref", "no_shrink", "no_audit", "no_explore", "stop_first", "noi"], _switch),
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
    "solutions": _solutions,
}
